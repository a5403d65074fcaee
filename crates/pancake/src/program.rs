//! Running a whole program as a process does: to its exit code, with errors on standard error.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use pancake_eval::{Completion, Limit, Stop, Thrown, Value};
use pancake_runtime::{Ending, console};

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
    /// Gives the exit code. It fails only before running anything, as when a file cannot be read.
    pub fn run_program(&self, program: Program) -> Result<i32, Error> {
        let program = program.located()?;
        let prints_value = program.prints_value;
        let run = || {
            let mut value = None;
            self.core.host.run_jobs(self.start(program).map(|result| value = Some(result)))?;
            self.core.host.run_until_exit()?;
            let Some(value) = value.filter(|_| prints_value) else { return Ok(()) };
            self.core.host.write(Stream::Stdout, &(console::format(self.core.host.vm(), &[value])? + "\n"))
        };
        let mut code = None;
        let outcome = self.core.enter_alone(|| Ok(*code.insert(self.exit(run()))));
        // A limit that ended the program has been reported.
        code.map_or(outcome, Ok)
    }

    fn start(&self, program: Program) -> Completion<Value> {
        for path in &program.includes {
            self.core.host.run_file(path, Some(Format::Script))?;
        }
        match program.entry {
            Entry::File(path) => self.core.host.run_file(&path, program.format),
            Entry::Text { name, bytes } => {
                if program.format.is_none() {
                    self.core.host.define_require(name);
                }
                self.core.host.run_text(name, self.core.host.decode(name, &bytes)?, program.format)
            }
        }
    }

    /// Emits `exit`, reports the error that ended the program, if any, and gives the exit code.
    #[doc(hidden)]
    pub fn exit(&self, outcome: Completion<()>) -> i32 {
        let ending = self.core.host.exit(outcome);
        let say = |text: &str| drop(self.core.host.write(Stream::Stderr, text).map_err(Thrown::into_failure));
        if let Some(exception) = ending.uncaught {
            say(&format!("{}\n", report::describe(&self.core.host, &exception)));
        }
        // It may also have been reached in an `exit` listener, or in a getter of the error's.
        let limit = self.core.vm().interrupter().halted_by();
        limit.inspect(|&limit| say(&limit_report(limit))).map_or(ending.code, Ending::code_for)
    }
}

#[doc(hidden)]
pub fn limit_report(limit: Limit) -> String {
    let option = if matches!(limit, Limit::Time(_)) { "--timeout" } else { "--max-heap" };
    format!("pancake: {}, which {option} sets\n", Error::from(Stop::Limit(limit)))
}
