//! Programs that time loading and the REPL. They are too large to keep, so they are written when needed.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::Outcome;
use crate::suites::{Kind, Program};

fn write_functions(file: &mut impl Write, count: u32) -> Outcome<()> {
    for n in 0..count {
        writeln!(
            file,
            "function total{n}(items, options = {{}}) {{\n  const {{ limit = {n}, label }} = options;\n  let sum = 0;\n  \
             for (const item of items) {{\n    if (item.price > limit && item.kind !== 'gift{n}') sum += item.price * 2;\n  }}\n  \
             return {{ sum, text: `${{label}}: ${{sum}}`, large: items.filter((item) => item.size > {n}) }};\n}}"
        )?;
    }
    Ok(())
}

/// 5 MB of functions, of which one runs.
fn large_file(path: &Path) -> Outcome<()> {
    let mut file = BufWriter::new(File::create(path)?);
    write_functions(&mut file, 16_000)?;
    Ok(writeln!(file, "console.log(total7([]).sum);")?)
}

/// 200 packages of six files each.
fn package_tree(main: &Path) -> Outcome<()> {
    for package in 0..200 {
        let folder = main.with_file_name(format!("node_modules/package{package}"));
        fs::create_dir_all(folder.join("lib"))?;
        fs::write(folder.join("package.json"), r#"{ "version": "1.0.0", "main": "lib/0.js" }"#)?;
        for part in 0..6 {
            let mut file = BufWriter::new(File::create(folder.join(format!("lib/{part}.js")))?);
            write_functions(&mut file, 8)?;
            let next = if part < 5 { format!("require('./{}')", part + 1) } else { "0".into() };
            writeln!(file, "module.exports = total1([]).sum + 1 + {next};")?;
        }
    }
    Ok(fs::write(
        main,
        "let n = 0; for (let i = 0; i < 200; i++) n += require('package' + i); console.log(n);",
    )?)
}

/// A thousand statements.
fn repl_input(path: &Path) -> Outcome<()> {
    let lines: String = (0..500).map(|n| format!("var item{n} = {{ n: {n} }}\n[item{n}.n + 1]\n")).collect();
    Ok(fs::write(path, lines)?)
}

pub fn programs(scratch: &Path) -> Outcome<Vec<Program>> {
    let make = |suite: &str, name: &str, kind, write: fn(&Path) -> Outcome<()>| {
        let path = scratch.join(format!("{name}.js"));
        write(&path).map(|()| Program { suite: suite.into(), name: name.into(), path, kind })
    };
    Ok(vec![
        make("start", "large-file", Kind::Start, large_file)?,
        make("loading", "package-tree", Kind::Host, package_tree)?,
        make("loading", "repl", Kind::Repl, repl_input)?,
    ])
}
