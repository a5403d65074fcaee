//! Running the `pancake` binary, with a time-out.

// Each test file uses some of it.
#![allow(dead_code)]

use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use wait_timeout::ChildExt;

const TIME_LIMIT: Duration = Duration::from_secs(120);

pub struct Run {
    /// `None` if a signal or the time-out ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// The top of the repository.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn pancake() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pancake"));
    command.env("PANCAKE_HISTORY", "").env_remove("FORCE_COLOR");
    command
}

pub fn run(command: &mut Command, input: &str) -> Run {
    // Unlike pipes, files never fill up, so nothing has to read them meanwhile.
    let [mut stdin, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile().unwrap());
    stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
    command.stdin(stdin).stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
    let mut child = command.spawn().unwrap();
    if child.wait_timeout(TIME_LIMIT).unwrap().is_none() {
        child.kill().unwrap();
    }
    let code = child.wait().unwrap().code();
    let [stdout, stderr] = [stdout, stderr].map(|mut file| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
        String::from_utf8_lossy(&bytes).into_owned()
    });
    Run { code, stdout, stderr }
}
