//! Runs the programs in `js-tests/` and `examples/`. `js-tests/README.md` gives their format.

mod common;

use std::path::Path;

use libtest_mimic::{Arguments, Failed, Trial};

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let is_stressed = std::env::var_os("PANCAKE_GC_STRESS").is_some_and(|value| !value.is_empty());
    let mut trials = Vec::new();
    for folder in ["js-tests", "examples"] {
        let entries = walkdir::WalkDir::new(root.join(folder)).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| entry.file_name() != "fixtures") {
            let path = entry.unwrap().into_path();
            if path
                .extension()
                .is_some_and(|found| ["js", "mjs", "cjs", "ts"].iter().any(|case| found == *case))
            {
                let name = path.strip_prefix(&root).unwrap().to_string_lossy().into_owned();
                trials.push(Trial::test(name, move || check(&path, is_stressed)));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn check(path: &Path, is_stressed: bool) -> Result<(), Failed> {
    let source = String::from_utf8_lossy(&std::fs::read(path)?).into_owned();
    let comments =
        || source.lines().map_while(|line| line.trim_start_matches('\u{FEFF}').strip_prefix("// "));
    let setting = |name: &str| comments().find_map(|line| line.strip_prefix(name)).map(str::trim);
    let expected_code: i32 = setting("exit:").unwrap_or("0").parse()?;
    let expected = std::fs::read_to_string(path.with_extension("out"))?;

    let mut command = common::pancake();
    command
        .current_dir(path.parent().unwrap())
        .args(setting("flags:").unwrap_or_default().split_whitespace());
    if is_stressed {
        command.args(["--gc-stress", setting("gc-stress:").unwrap_or("1")]);
    }
    let run = common::run(command.arg(path.file_name().unwrap()), "");
    if run.code == Some(expected_code) && run.stdout == expected {
        return Ok(());
    }
    let same = expected.lines().zip(run.stdout.lines()).take_while(|(wanted, got)| wanted == got).count();
    let [wanted, got] = [&expected, &run.stdout].map(|text| text.lines().nth(same).unwrap_or("(the end)"));
    let (line, code, stderr) = (same + 1, run.code, run.stderr);
    Err(format!(
        "line {line}\nwanted: {wanted}\ngot:    {got}\nexit: wanted {expected_code}, got {code:?}\n{stderr}"
    )
    .into())
}
