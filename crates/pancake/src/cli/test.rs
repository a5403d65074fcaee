//! `pancake test`: finds test files, and runs or searches each in a runtime of its own.

use std::error::Error;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::time::Instant;

use globset::GlobBuilder;
use pancake::{Entry, Options, Output, Runtime, StandardOutput, Stream};
use pancake_inspect::printable;
use pancake_runtime::TestTally;
use walkdir::WalkDir;

use crate::arguments::{Action, Arguments};
use crate::run::{options, program, start, warn_of_unscheduled};
use crate::{Outcome, explore, say};

const EXTENSIONS: [&str; 6] = ["js", "cjs", "mjs", "ts", "cts", "mts"];

/// <https://nodejs.org/docs/latest-v24.x/api/test.html#running-tests-from-the-command-line>
fn is_test_file(path: &Path) -> bool {
    let stem = path.file_stem().and_then(OsStr::to_str).unwrap_or_default();
    let is_named = stem == "test"
        || stem.starts_with("test-")
        || [".test", "-test", "_test"].iter().any(|ending| stem.ends_with(ending));
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
        && (is_named || path.iter().any(|folder| folder == "test"))
}

/// Packages and hidden entries are left out.
fn files_under(folder: &Path) -> walkdir::Result<Vec<PathBuf>> {
    let is_left_out = |name: &OsStr| name == "node_modules" || name.as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    entries
        .filter_entry(|entry| entry.depth() == 0 || !is_left_out(entry.file_name()))
        .filter(|entry| entry.as_ref().map_or(true, |entry| entry.path().is_file()))
        .map(|entry| Ok(entry?.into_path()))
        .collect()
}

fn without_dot(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

/// The files that one word of the command line means: a file, a folder or a glob.
fn files_named(word: &Path) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let is_glob = |text: &OsStr| text.to_string_lossy().contains(['*', '?', '[', '{']);
    let mut files = Vec::new();
    if word.is_dir() {
        // The folders above the one that is searched have no say.
        let above = word.parent().filter(|_| word.is_absolute()).unwrap_or(Path::new(""));
        files = files_under(word)?;
        files.retain(|file| is_test_file(file.strip_prefix(above).unwrap_or(file)));
    } else if word.exists() {
        files.push(word.into());
    } else if is_glob(word.as_os_str()) {
        let glob = GlobBuilder::new(&without_dot(word).to_string_lossy()).literal_separator(true).build()?;
        let folder = Path::new(".").join(word.iter().take_while(|part| !is_glob(part)).collect::<PathBuf>());
        let matcher = glob.compile_matcher();
        files = if folder.is_dir() { files_under(&folder)? } else { files };
        files.retain(|file| matcher.is_match(without_dot(file)));
    } else {
        return Err(format!("cannot test {}: there is no such file or folder", word.display()).into());
    }
    if files.is_empty() {
        let rule =
            "They are named like a.test.js, a-test.js, a_test.js or test-a.js, or are in a test folder";
        return Err(format!("found no test files in '{}'. {rule}", word.display()).into());
    }
    Ok(files.iter().map(|file| without_dot(file)).collect())
}

fn print(text: &str) -> std::io::Result<()> {
    StandardOutput.write(Stream::Stdout, text.as_bytes()).and_then(|()| StandardOutput.flush())
}

/// Tells a search which test to blame, since standard error is what it shows of a failed run.
pub fn blame(runtime: &Runtime, output: &dyn Output) {
    const MOST_LINES: usize = 25;
    let tally = TestTally::take(runtime.host().vm());
    let report = match (tally.failures.first(), tally.latest) {
        (Some(first), _) => first.lines().take(MOST_LINES).map(|line| format!("{line}\n")).collect(),
        (None, Some(name)) => format!("The last test to start was: {name}\n"),
        (None, None) => return,
    };
    let _ = output.write(Stream::Stderr, report.as_bytes());
}

/// Gives its tally, and whether it passed.
fn run_file(arguments: &Arguments, file: &Path) -> Result<(TestTally, bool), Box<dyn Error>> {
    let options = Options { has_input: false, timeout: arguments.timeout, ..options(arguments) };
    let (runtime, seeded) = start(arguments, options);
    let code = runtime.run_program(program(arguments, Entry::File(file.into()))).unwrap_or_else(|error| {
        say(&format!("pancake: {error}\n"));
        1
    });
    warn_of_unscheduled(seeded);
    // A file counts as a test itself if it has none, or fails outside them.
    let (mut tally, name) = (TestTally::take(runtime.host().vm()), printable(&file.to_string_lossy()));
    if code != 0 && tally.failures.is_empty() {
        print(&format!("✖ {name}\n"))?;
        tally.failures.push(format!("test at {name}:1:1\n✖ {name}\n  'it exited with code {code}'\n"));
        ["tests", "fail"].into_iter().for_each(|line| tally.count(line));
    } else if tally.is_empty() {
        print(&format!("✔ {name}\n"))?;
        ["tests", "pass"].into_iter().for_each(|line| tally.count(line));
    }
    Ok((tally, code == 0))
}

pub fn run(arguments: &Arguments) -> Outcome {
    StandardOutput.protect_from_signals();
    let here = [PathBuf::from(".")];
    let words = if arguments.test_paths.is_empty() { &here[..] } else { &arguments.test_paths };
    let mut files = words.iter().map(|word| files_named(word)).collect::<Result<Vec<_>, _>>()?.concat();
    files.sort();
    files.dedup();

    let (home, began) = (std::env::current_dir()?, Instant::now());
    let (mut total, mut failed) = (TestTally::default(), 0);
    for file in &files {
        // The last file may have left it elsewhere.
        std::env::set_current_dir(&home)?;
        let program = vec![home.join(file).to_string_lossy().into_owned()];
        let arguments = Arguments { action: Action::File(file.clone()), program, ..arguments.clone() };
        if arguments.explores_tests {
            print(&format!("▶ {}\n", printable(&file.to_string_lossy())))?;
            failed += usize::from(explore::run(&arguments, Entry::File(file.clone()))? != 0);
            print("\n")?;
        } else {
            let (tally, has_passed) = run_file(&arguments, file)?;
            total.add(tally);
            failed += usize::from(!has_passed);
        }
    }
    print(&match arguments.explores_tests {
        true => format!("ℹ files {}\nℹ pass {}\nℹ fail {failed}\n", files.len(), files.len() - failed),
        false => total.summary(Some(began.elapsed())),
    })?;
    Ok(i32::from(failed > 0))
}
