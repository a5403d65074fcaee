//! The engines, and one timed run of a program as a whole process.

use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

use crate::Outcome;
use crate::suites::{Kind, Program};

/// Has Node run a file as a classic script, as the other engines do.
const NODE_LAUNCHER: &str =
    "require('vm').runInThisContext(require('fs').readFileSync(process.argv[2], 'utf8'), process.argv[2]);";

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Pancake,
    QuickJs,
    Jitless,
    Node,
}

pub struct Engine {
    pub name: &'static str,
    pub role: Role,
    pub program: PathBuf,
    scratch: PathBuf,
}

#[derive(Clone)]
pub struct Measurement {
    pub time: Duration,
    pub peak_bytes: u64,
    /// A hash, since a child's peak memory is never counted as less than this process's.
    pub output: u64,
    /// Pancake's time in the collector, and its longest pause.
    pub collecting: Option<[Duration; 2]>,
}

impl Engine {
    /// Pancake first, then the peers that can be started.
    pub fn available(pancake: PathBuf, node: PathBuf, qjs: PathBuf, scratch: &Path) -> Outcome<Vec<Engine>> {
        std::fs::write(scratch.join("launcher.cjs"), NODE_LAUNCHER)?;
        let engine = |name, role, program| Engine { name, role, program, scratch: scratch.into() };
        let mut engines = vec![
            engine("Pancake", Role::Pancake, pancake),
            engine("QuickJS", Role::QuickJs, qjs),
            engine("node --jitless", Role::Jitless, node.clone()),
            engine("node", Role::Node, node),
        ];
        engines.retain(|engine| {
            engine.role == Role::Pancake || Command::new(&engine.program).arg("-h").output().is_ok()
        });
        Ok(engines)
    }

    pub fn is_peer_for(&self, program: &Program) -> bool {
        match (self.role, program.kind) {
            (Role::Pancake, _) | (_, Kind::Start) => true,
            (role, Kind::Script) => role != Role::Node,
            (role, Kind::Host | Kind::Repl) => role == Role::Node,
        }
    }

    fn command(&self, program: &Program) -> Outcome<Command> {
        let mut command = Command::new(&self.program);
        command.args((self.role == Role::Jitless).then_some("--jitless"));
        command.args((self.role == Role::Pancake).then_some("--gc-stats"));
        command.env("PANCAKE_HISTORY", "").env("NODE_REPL_HISTORY", "").stdin(Stdio::null());
        match (program.kind, self.role) {
            (Kind::Repl, _) => command.arg("-i").stdin(File::open(&program.path)?),
            (Kind::Script, Role::Jitless) => {
                command.arg(self.scratch.join("launcher.cjs")).arg(&program.path)
            }
            (Kind::Script, _) => command.arg("--script").arg(&program.path),
            _ => command.arg(&program.path),
        };
        Ok(command)
    }

    pub fn run(&self, program: &Program) -> Outcome<Measurement> {
        let (mut command, errors) = (self.command(program)?, self.scratch.join("stderr"));
        let greeting = if program.kind != Kind::Repl { 0 } else { 1 + usize::from(self.role == Role::Node) };
        let measured = measure(command.stderr(File::create(&errors)?), greeting);
        let errors = std::fs::read_to_string(errors)?;
        let measured =
            measured.map_err(|error| format!("{} on {}: {error}\n{errors}", self.name, program.name))?;
        Ok(Measurement { collecting: collector_times(&errors), ..measured })
    }
}

/// Reads what `--gc-stats` prints.
fn collector_times(errors: &str) -> Option<[Duration; 2]> {
    let words: Vec<&str> = errors.lines().last()?.split([' ', ',']).collect();
    let mut times =
        words.windows(2).filter(|pair| pair[1] == "ms").filter_map(|pair| pair[0].parse::<f64>().ok());
    Some([times.next()?, times.next()?].map(|time| Duration::from_secs_f64(time / 1000.0)))
}

/// Runs a command to its end. The first lines of its output may be a greeting, and are left out.
pub fn measure(command: &mut Command, greeting: usize) -> Outcome<Measurement> {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let mut output =
        BufReader::with_capacity(64 << 10, child.stdout.take().ok_or("the output is not piped")?);
    let mut hasher = DefaultHasher::new();
    (0..greeting).try_for_each(|_| output.skip_until(b'\n').map(drop))?;
    while let bytes @ [_, ..] = output.fill_buf()? {
        let count = bytes.len();
        hasher.write(bytes);
        output.consume(count);
    }
    let ended = child.wait4()?;
    if !ended.status.success() {
        return Err(ended.status.to_string().into());
    }
    Ok(Measurement {
        time: start.elapsed(),
        peak_bytes: ended.rusage.maxrss,
        output: hasher.finish(),
        collecting: None,
    })
}
