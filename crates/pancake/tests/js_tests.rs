//! Runs the programs in `js-tests/` and `examples/`. `js-tests/README.md` gives their format.

mod common;

use std::collections::{HashMap, VecDeque};
use std::path::Path;

use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::Value;

/// The loop's cases must print the same in each.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Plain,
    Traced,
    Virtual,
}

fn main() {
    let root = common::root();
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
                let is_loop_case = name.starts_with("js-tests/loop");
                let modes = [Mode::Plain, Mode::Traced, Mode::Virtual];
                for mode in modes.into_iter().filter(|&mode| is_loop_case || mode == Mode::Plain) {
                    let (name, path) = (
                        if mode == Mode::Plain { name.clone() } else { format!("{name} ({mode:?})") },
                        path.clone(),
                    );
                    trials.push(Trial::test(name, move || check(&path, mode, is_stressed)));
                }
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn check(path: &Path, mode: Mode, is_stressed: bool) -> Result<(), Failed> {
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
    let trace = tempfile::NamedTempFile::new()?;
    match mode {
        Mode::Plain => &mut command,
        Mode::Traced => {
            command.args(["trace", "--json", "--heap", "--max-steps", "50000", "-o"]).arg(trace.path())
        }
        Mode::Virtual => command.arg("--virtual-time"),
    };
    let run = common::run(command.arg(path.file_name().unwrap()), "");
    if run.code == Some(expected_code) && run.stdout == expected {
        return if mode == Mode::Traced {
            replay(&std::fs::read_to_string(trace)?, &expected)
        } else {
            Ok(())
        };
    }
    let same = expected.lines().zip(run.stdout.lines()).take_while(|(wanted, got)| wanted == got).count();
    let [wanted, got] = [&expected, &run.stdout].map(|text| text.lines().nth(same).unwrap_or("(the end)"));
    let (line, code, stderr) = (same + 1, run.code, run.stderr);
    Err(format!(
        "line {line}\nwanted: {wanted}\ngot:    {got}\nexit: wanted {expected_code}, got {code:?}\n{stderr}"
    )
    .into())
}

/// Checks that each pop has its push, and that each queue is first in, first out.
fn replay(trace: &str, stdout: &str) -> Result<(), Failed> {
    let (mut stack, mut queues, mut printed) =
        (Vec::new(), HashMap::<String, VecDeque<Value>>::new(), String::new());
    for line in trace.lines() {
        let event: Value = serde_json::from_str(line)?;
        let queue = queues.entry(event["queue"].to_string()).or_default();
        match event["event"].as_str().unwrap_or_default() {
            "push" => stack.push(event["frame"].clone()),
            "pop" if stack.pop().as_ref() != Some(&event["frame"]) => {
                return Err(format!("unbalanced: {line}").into());
            }
            "enqueue" => queue.push_back(event["id"].clone()),
            "dequeue" if !stack.is_empty() || queue.pop_front().as_ref() != Some(&event["id"]) => {
                return Err(format!("out of turn: {line}").into());
            }
            "print" if event["stream"] == "stdout" => printed += event["output"].as_str().unwrap_or_default(),
            "limit" => return Ok(()),
            "end" if stack.is_empty() && printed == stdout => return Ok(()),
            _ => {}
        }
    }
    Err("the trace does not end with an empty stack and all that was printed".into())
}
