//! The engines, and one timed run of a program as a whole process.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

use crate::Outcome;
use crate::suites::Program;

/// Has Node run a file as a classic script, as the other engines do.
const NODE_LAUNCHER: &str =
    "require('vm').runInThisContext(require('fs').readFileSync(process.argv[2], 'utf8'), process.argv[2]);";

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Pancake,
    Interpreter,
    /// The peer for programs that time the event loop.
    FullNode,
}

pub struct Engine {
    pub name: &'static str,
    role: Role,
    program: PathBuf,
    arguments: Vec<OsString>,
}

#[derive(Clone)]
pub struct Measurement {
    pub time: Duration,
    pub peak_bytes: u64,
    pub output: String,
}

impl Engine {
    /// Pancake first, then the peers that can be started.
    pub fn available(pancake: PathBuf, node: PathBuf, qjs: PathBuf, scratch: &Path) -> Outcome<Vec<Engine>> {
        let launcher = scratch.join("launcher.cjs");
        std::fs::write(&launcher, NODE_LAUNCHER)?;
        let engine = |name, role, program, arguments| Engine { name, role, program, arguments };
        let mut engines = vec![
            engine("Pancake", Role::Pancake, pancake, vec!["--script".into()]),
            engine("QuickJS", Role::Interpreter, qjs, vec!["--script".into()]),
            engine(
                "node --jitless",
                Role::Interpreter,
                node.clone(),
                vec!["--jitless".into(), launcher.clone().into()],
            ),
            engine("node", Role::FullNode, node, vec![launcher.into()]),
        ];
        engines.retain(|engine| {
            engine.role == Role::Pancake || Command::new(&engine.program).arg("-h").output().is_ok()
        });
        Ok(engines)
    }

    pub fn is_peer_for(&self, program: &Program) -> bool {
        self.role == Role::Pancake || (self.role == Role::FullNode) == program.times_the_loop()
    }

    pub fn run(&self, program: &Program) -> Outcome<Measurement> {
        let start = Instant::now();
        let mut command = Command::new(&self.program);
        command
            .args(&self.arguments)
            .arg(&program.path)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().map_err(|error| format!("{}: {error}", self.program.display()))?;
        let output = std::io::read_to_string(child.stdout.take().ok_or("the output is not piped")?)?;
        let ended = child.wait4()?;
        if !ended.status.success() {
            return Err(
                format!("{} failed on {}: {}", self.name, program.path.display(), ended.status).into()
            );
        }
        Ok(Measurement { time: start.elapsed(), peak_bytes: ended.rusage.maxrss, output })
    }
}
