//! What the REPL does with a line: commands, statements that go on, results and errors.

use std::rc::Rc;
use std::sync::mpsc::Sender;

use pancake::{Error, Runtime, Stream};
use pancake_eval::{
    Attributes, CompileError, Completion, Exception, Key, Object, ParseErrorKind, Promise, PromiseState,
    Property, SourceFile, Value, key,
};
use pancake_inspect::describe_loop;
use pancake_inspect::trace::{Recorder, Settings, TextSink};
use pancake_runtime::OutputWriter;
use pancake_runtime::console::{InspectOptions, has_colors, inspect};

pub const COMMANDS: &[(&str, &str)] = &[
    (".break", "Abandon an unfinished statement"),
    (".exit", "Leave the REPL"),
    (".help", "Print this help"),
    (".load", "Run a file in this session: .load FILE"),
    (".loop", "List what the loop is waiting for"),
    (".save", "Save what this session has run: .save FILE"),
    (".trace", "Start or stop telling each step; or trace one statement: .trace CODE"),
];

const KEYS: &str = "Tab completes a name. Ctrl-C stops a statement, and Ctrl-D leaves.\n\
    _ is the last value, and _error the last error.\n";

/// What the prompt asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Statement,
    Continuation,
}

pub struct Session<'a> {
    runtime: &'a Runtime,
    /// The lines so far of a statement that goes on.
    unfinished: String,
    /// All that has been run, for `.save`.
    statements: Vec<String>,
    /// The input thread waits for this before it prompts again.
    reply: Option<Sender<Next>>,
    /// The promise of a statement that has a top-level `await`.
    awaited: Option<Object>,
    /// What `_` and `_error` were last set to here. Once the program sets one, it is the program's.
    remembered: [Value; 2],
    trace: Option<Rc<Recorder>>,
    /// Whether tracing stops when the next line is entered.
    traces_once: bool,
    has_ended: bool,
}

impl Session<'_> {
    pub fn new(runtime: &Runtime) -> Session<'_> {
        let mut session = Session {
            runtime,
            unfinished: String::new(),
            statements: Vec::new(),
            reply: None,
            awaited: None,
            remembered: Default::default(),
            trace: None,
            traces_once: false,
            has_ended: false,
        };
        session.remember(0, key!("_"), &Value::UNDEFINED);
        session
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    fn print(&self, text: &str) -> Completion<()> {
        self.runtime.host().write(Stream::Stdout, text)
    }

    pub fn enter(&mut self, line: &str, reply: Sender<Next>) -> Completion<()> {
        self.reply = Some(reply);
        if self.unfinished.is_empty() && std::mem::take(&mut self.traces_once) {
            self.set_tracing(false)?;
        }
        let (word, rest) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        let is_like_command =
            word.strip_prefix('.').is_some_and(|name| name.starts_with(char::is_alphabetic));
        match (word, rest.trim()) {
            (".break", "") => self.unfinished.clear(),
            (".exit", "") => self.has_ended = true,
            (".help", "") => {
                let lines: String =
                    COMMANDS.iter().map(|(name, help)| format!("{name:<8} {help}\n")).collect();
                return self.print(&format!("{lines}\n{KEYS}"));
            }
            // Inside a statement, any other such line is a method call.
            _ if !self.unfinished.is_empty() => return self.read_on(line),
            (".loop", "") => {
                return self.print(&describe_loop(self.runtime.host().vm(), |waiting| {
                    waiting.what != super::PROMPT
                }));
            }
            (".trace", "") => {
                let is_on = self.trace.is_none();
                self.set_tracing(is_on)?;
                return self.print(if is_on {
                    "Tracing is on. .trace turns it off.\n"
                } else {
                    "Tracing is off.\n"
                });
            }
            (".trace", code) => {
                self.traces_once = self.trace.is_none();
                self.set_tracing(true)?;
                return self.read_on(code);
            }
            (".load" | ".save", "") => return self.print(&format!("{word} needs the name of a file\n")),
            (".load", path) => return self.load(path),
            (".save", path) => return self.save(path),
            ("", _) => {}
            _ if is_like_command => return self.print(&format!("There is no command {word}. Try .help\n")),
            _ => return self.read_on(line),
        }
        Ok(())
    }

    fn set_tracing(&mut self, on: bool) -> Completion<()> {
        let (host, vm) = (self.runtime.host(), self.runtime.host().vm());
        if let Some(trace) = self.trace.take_if(|_| !on) {
            // Its output is the screen's, whose errors the next write reports.
            let _ = trace.finish(vm, None);
        } else if on && self.trace.is_none() {
            let sink =
                TextSink::new(OutputWriter(host.output(), Stream::Stdout), has_colors(vm, Stream::Stdout)?);
            let settings = Settings { most_steps: 10_000, is_interactive: true, ..Settings::default() };
            self.trace = Some(Recorder::start(vm, "REPL", settings, Box::new(sink)));
        }
        Ok(())
    }

    /// The input is over, so a statement that is unfinished never will be.
    pub fn end(&mut self) -> Completion<()> {
        self.has_ended = true;
        let text = std::mem::take(&mut self.unfinished);
        if text.is_empty() { Ok(()) } else { self.run(self.compile(&text), &text) }
    }

    fn load(&mut self, path: &str) -> Completion<()> {
        match std::fs::read(path) {
            Ok(bytes) => {
                let text = self.runtime.host().decode(path, &bytes)?;
                self.run(self.compile_as(path, text.clone()), &text)
            }
            Err(error) => self.print(&format!("Cannot load {path}: {error}\n")),
        }
    }

    fn save(&self, path: &str) -> Completion<()> {
        self.print(&match std::fs::write(path, self.statements.concat()) {
            Ok(()) => format!("Session saved to {path}\n"),
            Err(error) => format!("Cannot save to {path}: {error}\n"),
        })
    }

    fn read_on(&mut self, line: &str) -> Completion<()> {
        let text = std::mem::take(&mut self.unfinished) + line + "\n";
        match self.compile(&text) {
            Err(failed) if failed.error.kind == ParseErrorKind::Incomplete => {
                self.unfinished = text;
                Ok(())
            }
            compiled => self.run(compiled, &text),
        }
    }

    fn compile_as(&self, name: &str, text: String) -> Result<Object, CompileError> {
        self.runtime.host().vm().realm().compile_interactive(SourceFile::new(name, text))
    }

    /// What starts with a brace is an object if it can be one, and otherwise a block.
    fn compile(&self, text: &str) -> Result<Object, CompileError> {
        let name = format!("REPL{}", self.statements.len() + 1);
        let as_written = || self.compile_as(&name, text.into());
        if !text.trim_start().starts_with('{') {
            return as_written();
        }
        self.compile_as(&name, format!("({text})")).or_else(|_| as_written()).map_err(|as_block| {
            let as_object = self.compile_as(&name, format!("({text}")).err();
            let is_unfinished = |failed: &CompileError| failed.error.kind == ParseErrorKind::Incomplete;
            as_object.filter(is_unfinished).unwrap_or(as_block)
        })
    }

    fn run(&mut self, compiled: Result<Object, CompileError>, text: &str) -> Completion<()> {
        let vm = self.runtime.host().vm();
        let script = compiled.map_err(|error| error.throw(vm))?;
        self.statements.push(format!("{}\n", text.trim_end()));
        let value = vm.run_script(&script)?;
        match value.as_object().filter(|_| script.function_info().is_some_and(|info| info.is_async)) {
            Some(promise) => {
                vm.perform_then(promise, &Value::UNDEFINED, &Value::UNDEFINED, None);
                self.awaited = Some(promise.clone());
                Ok(())
            }
            None => self.show(&value),
        }
    }

    fn show(&mut self, value: &Value) -> Completion<()> {
        self.remember(0, key!("_"), value);
        let vm = self.runtime.host().vm();
        let colors = has_colors(vm, pancake_runtime::Stream::Stdout)?;
        let options = InspectOptions { colors, show_proxy: true, ..InspectOptions::current(vm)? };
        self.print(&(inspect(vm, value, &options)? + "\n"))
    }

    fn remember(&mut self, index: usize, name: &Key, value: &Value) {
        let global = self.runtime.host().vm().global_this();
        let is_ours =
            |found: Property| found.value().is_some_and(|held| held.same_value(&self.remembered[index]));
        if global.ordinary_get_own(name).is_none_or(is_ours) {
            global.ordinary_define_own(name, &Property::data(value.clone(), Attributes::HIDDEN).into());
            self.remembered[index] = value.clone();
        }
    }

    /// Lets the next prompt appear, unless an `await` can still finish.
    pub fn reply_if_done(&mut self, is_loop_alive: bool) -> Completion<()> {
        if let Some(promise) = self.awaited.take() {
            match promise.payload().map(Promise::state) {
                Some(PromiseState::Fulfilled(value)) => self.show(&value)?,
                Some(PromiseState::Rejected(value)) => self.report(Exception { value, location: None })?,
                _ if is_loop_alive => {
                    self.awaited = Some(promise);
                    return Ok(());
                }
                _ => self.print("Nothing is left that could finish this await.\n")?,
            }
        }
        let next = if self.unfinished.is_empty() { Next::Statement } else { Next::Continuation };
        if let Some(reply) = self.reply.take() {
            self.runtime.host().flush()?;
            let _ = reply.send(next);
        }
        Ok(())
    }

    pub fn report(&mut self, exception: Exception) -> Completion<()> {
        self.remember(1, key!("_error"), &exception.value);
        let Err(Error::Uncaught(uncaught)) = self.runtime.check::<()>(Err(exception.rethrow())) else {
            return Ok(());
        };
        // The user has just typed the code, so its frame helps only to point at bad syntax.
        let description = uncaught.description.strip_prefix("Uncaught ").unwrap_or(&uncaught.description);
        let frame = uncaught
            .code_frame
            .as_ref()
            .filter(|_| description.starts_with("SyntaxError") && !description.contains('\n'));
        // Nor does a frame for the statement itself.
        let is_useful = |line: &&str| !line.starts_with("    at REPL") || line.ends_with('{');
        let lines: Vec<&str> = description.lines().filter(is_useful).collect();
        self.print(&format!("{}Uncaught {}\n", frame.map_or("", String::as_str), lines.join("\n")))
    }

    pub fn interrupt(&mut self) -> Completion<()> {
        self.awaited = None;
        self.print("Interrupted\n")
    }
}
