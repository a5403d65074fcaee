//! Running a whole program as a process does: to its exit code, with errors on standard error.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use pancake_eval::{Completion, Thrown, Value};
use pancake_runtime::console;

use crate::{Error, Format, Runtime, Stream, report};

#[derive(Clone)]
pub enum Entry {
    File(PathBuf),
    /// Source that has no file. Stack traces show the name.
    Text {
        name: &'static str,
        bytes: Vec<u8>,
    },
}

#[derive(Clone)]
pub struct Program {
    pub entry: Entry,
    /// `None` chooses by Node's rules.
    pub format: Option<Format>,
    /// Classic scripts that run first.
    pub includes: Vec<PathBuf>,
    /// Whether to print the entry's value at the end, as `-p` does.
    pub prints_value: bool,
}

/// The absolute path of a file that can be read.
pub fn find_file(path: &Path) -> Result<PathBuf, Error> {
    let found = pancake_runtime::Runtime::find_entry(path);
    let reason = match File::open(found.as_deref().unwrap_or(path)) {
        _ if found.is_none() && path.is_dir() => "it is a folder, with no index.js".into(),
        Err(error) if error.kind() == ErrorKind::NotFound => "there is no such file".into(),
        Err(error) => error.to_string(),
        // If it was not found it is no regular file: a pipe, say.
        Ok(_) => return Ok(found.unwrap_or_else(|| path.into())),
    };
    Err(Error::Unreadable { path: path.into(), reason })
}

impl Program {
    /// The same, with the absolute path of each file, if they can all be read.
    pub fn located(mut self) -> Result<Program, Error> {
        let entry = if let Entry::File(path) = &mut self.entry { Some(path) } else { None };
        for path in self.includes.iter_mut().chain(entry) {
            *path = find_file(path)?;
        }
        Ok(self)
    }
}

impl Runtime {
    /// Gives the exit code. It fails, before running anything, only if a file cannot be read.
    pub fn run_program(&self, program: Program) -> Result<i32, Error> {
        let program = program.located()?;
        let prints_value = program.prints_value;
        let run = || {
            let mut value = None;
            self.host.run_jobs(self.start(program).map(|result| value = Some(result)))?;
            self.host.run_until_exit()?;
            let Some(value) = value.filter(|_| prints_value) else { return Ok(()) };
            self.host.write(Stream::Stdout, &(console::format(self.host.vm(), &[value])? + "\n"))
        };
        Ok(self.exit(run()))
    }

    fn start(&self, program: Program) -> Completion<Value> {
        for path in &program.includes {
            self.host.run_file(path, Some(Format::Script))?;
        }
        match program.entry {
            Entry::File(path) => self.host.run_file(&path, program.format),
            Entry::Text { name, bytes } => {
                if program.format.is_none() {
                    self.host.define_require(name);
                }
                self.host.run_text(name, self.host.decode(name, &bytes)?, program.format)
            }
        }
    }

    /// Emits `exit`, reports the error that ended the program, if any, and gives the exit code.
    pub fn exit(&self, outcome: Completion<()>) -> i32 {
        let ending = self.host.exit(outcome);
        if let Some(exception) = ending.uncaught {
            let report = format!("{}\n", report::describe(&self.host, exception));
            let _ = self.host.write(Stream::Stderr, &report).map_err(Thrown::into_failure);
        }
        ending.code
    }
}
