//! The programs to time. Each does fixed work and prints a result.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Outcome;

pub struct Program {
    pub suite: String,
    pub name: String,
    pub path: PathBuf,
    pub kind: Kind,
}

/// How a program is run, and which peers it has.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A classic script, against the interpreters.
    Script,
    /// It uses the host, and is timed against Node with its JIT.
    Host,
    /// Typed into the REPL, against Node.
    Repl,
    /// Run as it is, against every peer.
    Start,
}

fn sorted_entries(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

pub fn folder(suite: &str, folder: &Path) -> Outcome<Vec<Program>> {
    let scripts = sorted_entries(folder)?
        .into_iter()
        .filter(|path| path.extension().is_some_and(|ending| ending == "js"));
    let kind = match suite {
        "loop" => Kind::Host,
        "start" => Kind::Start,
        _ => Kind::Script,
    };
    Ok(scripts.map(|path| Program { suite: suite.into(), name: stem(&path), path, kind }).collect())
}

/// Each folder of `programs/` is a suite.
pub fn own() -> Outcome<Vec<Program>> {
    let mut programs = Vec::new();
    for suite in sorted_entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("programs"))? {
        programs.extend(folder(&stem(&suite), &suite)?);
    }
    Ok(programs)
}

const OCTANE: &[(&str, &[&str])] = &[
    ("richards", &["richards"]),
    ("deltablue", &["deltablue"]),
    ("crypto", &["crypto"]),
    ("raytrace", &["raytrace"]),
    ("earley-boyer", &["earley-boyer"]),
    ("regexp", &["regexp"]),
    ("splay", &["splay"]),
    ("navier-stokes", &["navier-stokes"]),
    ("pdfjs", &["pdfjs"]),
    ("mandreel", &["mandreel"]),
    ("gameboy", &["gbemu-part1", "gbemu-part2"]),
    ("code-load", &["code-load"]),
    ("box2d", &["box2d"]),
    ("zlib", &["zlib", "zlib-data"]),
    ("typescript", &["typescript", "typescript-input", "typescript-compiler"]),
];

/// zlib expects a JavaScript shell's globals.
const OCTANE_PRELUDE: &str =
    "var print = console.log, read = function () { throw new Error('no files'); };\n";

/// A quarter of the iterations of Octane's deterministic mode. A benchmark throws if its check fails.
const OCTANE_DRIVER: &str = "
BenchmarkSuite.ResetRNG();
BenchmarkSuite.suites.forEach(function (suite) {
  suite.benchmarks.forEach(function (benchmark) {
    benchmark.Setup();
    for (var i = 0; i < benchmark.deterministicIterations / 4; i++) benchmark.run();
    benchmark.TearDown();
    console.log(benchmark.name + ' passed');
  });
});
";

/// Writes each of Octane's programs to `scratch` as one script.
pub fn octane(folder: &Path, scratch: &Path) -> Outcome<Vec<Program>> {
    let assemble = |&(name, files): &(&str, &[&str])| {
        let path = scratch.join(format!("{name}.js"));
        let mut script = File::create(&path)?;
        script.write_all(OCTANE_PRELUDE.as_bytes())?;
        for file in ["base"].iter().chain(files).map(|file| folder.join(format!("{file}.js"))) {
            io::copy(
                &mut File::open(&file).map_err(|error| format!("{}: {error}", file.display()))?,
                &mut script,
            )?;
            script.write_all(b"\n")?;
        }
        script.write_all(OCTANE_DRIVER.as_bytes())?;
        Ok(Program { suite: "octane".into(), name: name.into(), path, kind: Kind::Script })
    };
    OCTANE.iter().map(assemble).collect()
}
