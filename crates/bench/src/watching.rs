//! What it costs to watch a run, and how fast the search for races goes.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::Outcome;
use crate::engine::{Engine, Role, measure};
use crate::report::{print_header, print_row};
use crate::suites;

/// About 100,000 steps at the detail of calls.
const TRACED: &str = "async function step(n) { const item = { n }; await null; return Math.abs(item.n); }
    (async () => { let total = 0; for (let i = 0; i < 7000; i++) total += await step(i); console.log(total); })();";

fn best_time(runs: u32, command: &mut Command) -> Outcome<Duration> {
    let times = (0..runs).map(|_| Ok(measure(command.stderr(Stdio::null()), 0)?.time));
    Ok(times.collect::<Outcome<Vec<_>>>()?.into_iter().min().unwrap_or_default())
}

pub fn tracing(pancake: &Engine, scratch: &Path, runs: u32) -> Outcome<()> {
    print_header(&["tracing", "Seconds", "× the plain run"]);
    let mut plain = None;
    for options in [
        "",
        "--warn-blocking 1000",
        "--why-alive",
        "trace -o out",
        "trace --json -o out",
        "view --no-open -o out",
    ] {
        let mut command = Command::new(&pancake.program);
        let time = best_time(
            runs,
            command.current_dir(scratch).args(options.split_whitespace()).args(["-e", TRACED]),
        )?;
        let name = format!("`pancake {}`", options.trim_end_matches("-o out").trim_end()).replace(" `", "`");
        print_row([
            name,
            format!("{:.3}", time.as_secs_f64()),
            format!("{:.1}", time.div_duration_f64(*plain.get_or_insert(time))),
        ]);
    }
    println!();
    Ok(())
}

/// Programs that never fail run all their schedules, so only those are timed.
pub fn exploring(engines: &[Engine], runs: u32) -> Outcome<()> {
    const SCHEDULES: u32 = 500;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../js-tests/fixtures/races/safe");
    let node = engines.iter().find(|engine| engine.role == Role::Node);
    print_header(&["exploring", "Schedules a second, on one core", "Reruns a second on node"]);
    for program in suites::folder("exploring", &folder)? {
        let mut search = Command::new(&engines[0].program);
        search.args(["explore", "--jobs", "1", "--runs", &SCHEDULES.to_string()]).arg(&program.path);
        let rate = f64::from(SCHEDULES) / best_time(1, &mut search)?.as_secs_f64();
        let rerun =
            node.map(|node| best_time(runs, Command::new(&node.program).arg(&program.path))).transpose()?;
        print_row([
            program.name,
            format!("{rate:.0}"),
            rerun.map(|time| format!("{:.0}", 1.0 / time.as_secs_f64())).unwrap_or_default(),
        ]);
    }
    println!();
    Ok(())
}
