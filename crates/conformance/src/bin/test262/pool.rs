//! Sharing the tests among worker processes. A worker runs many, and is replaced when one of them
//! crashes it or runs too long.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;

use indicatif::{ProgressBar, ProgressStyle};

use crate::metadata::Metadata;
use crate::worker::{CRASHED, PASSED};
use crate::{Fallible, Options};

pub const TIMED_OUT: &str = "TIMEOUT";

pub struct Outcome {
    pub path: String,
    pub features: Vec<String>,
    pub failure: Option<String>,
}

struct Worker {
    process: Child,
    requests: ChildStdin,
    replies: Receiver<String>,
}

impl Worker {
    fn start(root: &Path, options: &Options) -> io::Result<Worker> {
        let mut process = Command::new(std::env::current_exe()?)
            .args(["--worker", "--gc-stress", &options.gc_stress.to_string()])
            .arg(root)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let requests = process.stdin.take().expect("it is piped");
        let lines = BufReader::new(process.stdout.take().expect("it is piped")).lines();
        let (sender, replies) = mpsc::channel();
        thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Ok(Worker { process, requests, replies })
    }

    fn ask(&mut self, path: &str, options: &Options) -> io::Result<String> {
        self.requests.write_all(format!("{path}\n").as_bytes())?;
        Ok(match self.replies.recv_timeout(options.timeout) {
            Ok(reply) => reply,
            Err(RecvTimeoutError::Timeout) => format!("{TIMED_OUT} after {:?}", options.timeout),
            Err(RecvTimeoutError::Disconnected) => format!("{CRASHED} {}", self.process.wait()?),
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // These fail only if it has already ended.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The outcomes, sorted by path, of those tests that have a wanted feature.
pub fn run_all(root: &Path, paths: &[String], options: &Options) -> Fallible<Vec<Outcome>> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")?;
    let progress = ProgressBar::new(paths.len() as u64).with_style(style);
    let next = AtomicUsize::new(0);
    let drive = || -> io::Result<Vec<Outcome>> {
        let (mut worker, mut outcomes) = (Worker::start(root, options)?, Vec::new());
        while let Some(path) = paths.get(next.fetch_add(1, Ordering::Relaxed)) {
            progress.inc(1);
            let source = std::fs::read_to_string(root.join("test").join(path))?;
            let features = Metadata::parse(&source).unwrap_or_default().features;
            if !options.features.is_empty() && !options.features.iter().any(|name| features.contains(name)) {
                continue;
            }
            let reply = worker.ask(path, options)?;
            if reply.starts_with(CRASHED) || reply.starts_with(TIMED_OUT) {
                worker = Worker::start(root, options)?;
            }
            outcomes.push(Outcome {
                path: path.clone(),
                features,
                failure: (reply != PASSED).then_some(reply),
            });
        }
        Ok(outcomes)
    };
    let shares: io::Result<Vec<_>> = thread::scope(|scope| {
        let drivers: Vec<_> = (0..options.jobs).map(|_| scope.spawn(drive)).collect();
        drivers.into_iter().map(|driver| driver.join().expect("drivers do not panic")).collect()
    });
    progress.finish_and_clear();
    let mut outcomes: Vec<Outcome> = shares?.into_iter().flatten().collect();
    outcomes.sort_by(|left, right| left.path.cmp(&right.path));
    Ok(outcomes)
}
