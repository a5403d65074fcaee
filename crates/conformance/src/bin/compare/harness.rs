//! Runs each program as a process of its own on both engines, and reports where they part.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use indicatif::ProgressBar;
use wait_timeout::ChildExt;

use crate::{Fallible, Options};

const TIMEOUT: Duration = Duration::from_secs(20);

/// Whether all agreed. If not, the programs that differed are kept, with both outputs.
pub fn compare(options: &Options) -> Fallible<bool> {
    let mut folder = tempfile::Builder::new().prefix("pancake-compare-").tempdir()?;
    let (next, lines, differing) = (AtomicU64::new(0), AtomicU64::new(0), AtomicU64::new(0));
    let progress = ProgressBar::new(options.count);
    let work = || -> Fallible<()> {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in indices.take_while(|&index| index < options.count) {
            let seed = options.seed.wrapping_add(index);
            let program = options.program(seed);
            let path = folder.path().join(format!("{seed}.{}", program.extension));
            fs::write(&path, program.source)?;
            let (wanted, got) =
                (run(&options.node, &path, "node")?, run(&options.pancake, &path, "pancake")?);
            lines.fetch_add(wanted.lines().count() as u64 - 1, Ordering::Relaxed);
            // A program that fails on Node is the generator's fault, and must not count as agreeing.
            if wanted == got && wanted.ends_with(SUCCESS) {
                [program.extension, "node", "pancake"]
                    .iter()
                    .try_for_each(|kind| fs::remove_file(path.with_extension(kind)))?;
            } else {
                differing.fetch_add(1, Ordering::Relaxed);
                progress.suspend(|| report(&path, &wanted, &got));
            }
            progress.inc(1);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..options.jobs).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
    })?;
    progress.finish_and_clear();
    let (count, differing) = (options.count, differing.into_inner());
    println!("{} of {count} programs agree ({} lines of output)", count - differing, lines.into_inner());
    folder.disable_cleanup(differing > 0);
    Ok(differing == 0)
}

const SUCCESS: &str = "(success)";

/// The standard output, and then a line that says how the program ended.
fn run(engine: &Path, program: &Path, name: &str) -> Fallible<String> {
    let output = program.with_extension(name);
    let mut command = Command::new(engine);
    command.arg(program).env_remove("FORCE_COLOR").stdin(Stdio::null()).stderr(Stdio::null());
    let spawned = command.stdout(File::create(&output)?).spawn();
    let mut child = spawned.map_err(|error| format!("cannot run {}: {error}", engine.display()))?;
    let ending = match child.wait_timeout(TIMEOUT)? {
        Some(status) if status.success() => SUCCESS.into(),
        Some(status) => format!("({status})"),
        None => child.kill().and_then(|()| child.wait()).map(|_| "(timed out)".to_string())?,
    };
    Ok(format!("{}{ending}", String::from_utf8_lossy(&fs::read(output)?)))
}

fn report(program: &Path, wanted: &str, got: &str) {
    let same = wanted.lines().zip(got.lines()).take_while(|(wanted, got)| wanted == got).count();
    let at = same.min(wanted.lines().count() - 1);
    let [wanted, got] = [wanted, got].map(|text| text.lines().nth(at).unwrap_or("(the end)"));
    println!("{}: line {}\n  node:    {wanted}\n  pancake: {got}", program.display(), at + 1);
}
