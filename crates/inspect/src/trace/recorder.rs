//! Turns the engine's events into records: here, those of the stack. [`super::work`] has the rest.
//!
//! What must stay true:
//! - Recording runs no JavaScript, keeps no object alive, and takes none of the program's time.
//! - A frame is shown if the reader wrote it, or called it. What a library does inside is folded.
//! - Every shown push has its pop, and every change to a queue is recorded, folded or not.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::time::Instant;

use pancake_eval::{Event, Exit, LiveFrame, Location, Observer, Probes, SourceFile, Vm};
use pancake_runtime::{EventLoop, is_library};
use rustc_hash::FxHashMap;

use super::heap::{Heap, refers_to_more};
use super::values::is_worth_showing;
use super::work::Schedule;
use super::{
    Detail, Entry, FrameKind, Happening, Leaving, Position, Record, Shown, Sink, VERSION, sentences,
};
use crate::names::{file_name, function_label, function_name, is_own_function, name_as_called};

#[derive(Clone)]
pub struct Settings {
    pub detail: Detail,
    /// Whether to record variables and objects. It needs [`Detail::Statements`].
    pub heap: bool,
    /// Whether to show what libraries and the host do inside.
    pub unfolds: bool,
    pub most_steps: u64,
    /// In a REPL, which prints and waits for input on its own account. That is left out.
    pub is_interactive: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            detail: Detail::Calls,
            heap: false,
            unfolds: false,
            most_steps: 1_000_000,
            is_interactive: false,
        }
    }
}

/// Records that are no steps count towards the limit too, at this many to a step.
const RECORDS_PER_STEP: u64 = 20;

pub(super) struct OpenFrame {
    /// `None` if it is folded.
    pub shown: Option<ShownFrame>,
    pub is_own: bool,
    /// Whether the innermost JavaScript at or below it is a library's.
    pub is_in_library: bool,
}

pub(super) struct ShownFrame {
    id: u64,
    pub name: String,
    pub subject: String,
    /// The last of its arguments that is a function of the reader's.
    pub callback: Option<Shown>,
    /// Where its variables were last looked at, and what they were.
    point: Option<u32>,
    variables: Vec<Entry>,
}

pub(super) struct Recording {
    sink: Box<dyn Sink>,
    pub settings: Settings,
    /// The first that the sink gave. Recording stops there.
    error: Option<io::Error>,
    pub steps: u64,
    records: u64,
    is_over: bool,
    time: f64,
    /// By address. Holding each file keeps its address from being used again.
    files: FxHashMap<*const SourceFile, (usize, Rc<SourceFile>)>,
    pub stack: Vec<OpenFrame>,
    last_frame: u64,
    /// The shown frame that has just left the stack at an `await`.
    pub just_suspended: Option<u64>,
    /// The async function whose end was the last step.
    pub just_finished: Option<String>,
    pub heap: Heap,
    pub schedule: Schedule,
}

pub struct Recorder(RefCell<Recording>);

impl Recorder {
    /// Records from now until `finish`.
    pub fn start(vm: &Vm, program: &str, settings: Settings, sink: Box<dyn Sink>) -> Rc<Recorder> {
        let start = Happening::Start { version: VERSION, program: program.into(), detail: settings.detail };
        let mut recording = Recording {
            sink,
            heap: Heap::new(settings.heap),
            settings,
            error: None,
            steps: 0,
            records: 0,
            is_over: false,
            time: 0.0,
            files: FxHashMap::default(),
            stack: Vec::new(),
            last_frame: 0,
            just_suspended: None,
            just_finished: None,
            schedule: Schedule::default(),
        };
        recording.note(start);
        let recorder = Rc::new(Recorder(RefCell::new(recording)));
        vm.add_observer(recorder.clone());
        recorder
    }

    /// Ends the trace, with the exit code if the program has ended. It says whether the limit was met.
    pub fn finish(&self, vm: &Vm, code: Option<i32>) -> io::Result<bool> {
        vm.remove_observer(self);
        let recording = &mut *self.0.borrow_mut();
        let met_limit = std::mem::take(&mut recording.is_over);
        if let Some(code) = code {
            recording.settings.most_steps = u64::MAX / RECORDS_PER_STEP;
            if !met_limit {
                recording.list_unfinished();
            }
            recording.step(Happening::End { code }, None, sentences::end(code));
        }
        recording.error.take().map_or_else(|| recording.sink.finish(), Err).map(|()| met_limit)
    }
}

impl Observer for Recorder {
    fn probes(&self) -> Probes {
        if self.0.borrow().settings.detail == Detail::Statements { Probes::Statements } else { Probes::Calls }
    }

    fn on_event(&self, vm: &Vm, event: &Event) {
        let (began, event_loop) = (Instant::now(), EventLoop::of(vm));
        let mut recording = self.0.borrow_mut();
        recording.time = event_loop.clock().peek().as_micros() as f64 / 1000.0;
        recording.record(vm, event);
        let is_over = recording.is_over || recording.error.is_some();
        drop(recording);
        if is_over {
            vm.remove_observer(self);
        }
        event_loop.clock().leave_out(began.elapsed());
    }
}

impl Recording {
    fn record(&mut self, vm: &Vm, event: &Event) {
        match *event {
            Event::Print { .. } | Event::Wait { .. }
                if self.settings.is_interactive && vm.is_stack_empty() => {}
            Event::Sleep(None) if self.settings.is_interactive => {}
            Event::Push { frame, is_resumed } => self.push(vm, frame, is_resumed),
            Event::Pop { frame, ref exit } => self.pop(vm, frame, exit),
            Event::Statement { frame, point, end } => self.statement(vm, frame, point, end),
            Event::Print { is_error, bytes } => self.print(vm, is_error, bytes),
            Event::Sleep(_) => {
                self.sleep();
                self.error = self.error.take().or(self.sink.flush().err());
            }
            _ => self.record_work(vm, event),
        }
    }

    fn write(&mut self, event: Happening, at: Option<Position>, text: Option<String>) {
        if self.is_over || self.error.is_some() {
            return;
        }
        let most = self.settings.most_steps;
        self.is_over =
            (text.is_some() && self.steps >= most) || self.records >= most.saturating_mul(RECORDS_PER_STEP);
        let (event, at, text) = match self.is_over {
            true => (Happening::Limit { steps: most }, None, Some(sentences::limit(most))),
            false => (event, at, text),
        };
        self.records += 1;
        self.steps += u64::from(text.is_some());
        let step = text.is_some().then_some(self.steps);
        self.error = self.sink.write(&Record { event, step, time: self.time, at, text }).err();
    }

    /// Records something that is no step.
    pub fn note(&mut self, event: Happening) {
        self.note_at(event, None);
    }

    pub fn note_at(&mut self, event: Happening, at: Option<Position>) {
        match self.schedule.held_back() {
            // A position may be needed before the job is over, and so may its file.
            Some(held) if !matches!(event, Happening::Source { .. }) => held.push((event, at)),
            _ => self.write(event, at, None),
        }
    }

    pub fn step(&mut self, event: Happening, at: Option<Position>, text: String) {
        (self.schedule.has_said_sleep, self.just_finished) = (false, None);
        self.write(event, at, Some(text));
    }

    pub fn is_folded(&self, file: &SourceFile) -> bool {
        !self.settings.unfolds && is_library(file)
    }

    pub fn position(&mut self, location: &Location) -> Position {
        let count = self.files.len();
        let (file, _) =
            *self.files.entry(Rc::as_ptr(&location.file)).or_insert((count, location.file.clone()));
        if file == count {
            let (name, source) = (file_name(&location.file), location.file.source.text.clone());
            self.note(Happening::Source { file, name, source });
        }
        Position { file, line: location.line(), column: location.column() }
    }

    /// Where the innermost code that is not folded is.
    pub fn here(&mut self, vm: &Vm) -> Option<Position> {
        let location = vm.locations().find(|location| !self.is_folded(&location.file))?;
        Some(self.position(&location))
    }

    /// The innermost shown frame.
    pub fn top(&self) -> Option<(&OpenFrame, &ShownFrame)> {
        self.stack.iter().rev().find_map(|frame| Some((frame, frame.shown.as_ref()?)))
    }

    pub fn is_in_library(&self) -> bool {
        self.stack.last().map_or(!self.schedule.is_running_shown(), |frame| frame.is_in_library)
    }

    fn push(&mut self, vm: &Vm, frame: LiveFrame, is_resumed: bool) {
        let (function, location) = (frame.function(), frame.location());
        let is_own = location.as_ref().is_some_and(|at| !self.is_folded(&at.file));
        let is_in_library = if location.is_some() { !is_own } else { self.is_in_library() };
        let site = frame
            .caller()
            .and_then(LiveFrame::location)
            .filter(|_| self.stack.last().is_some_and(|it| it.is_own));
        let is_job = self.stack.is_empty() && !is_in_library && self.schedule.is_running_callback();
        let is_accessor = || {
            function
                .function_name()
                .is_some_and(|it| it.len() > 4 && (it.slice(0..4) == *"get " || it.slice(0..4) == *"set "))
        };
        let is_named = || function.function_name().is_some_and(|name| !name.is_empty());
        let mut open = OpenFrame { shown: None, is_own, is_in_library };
        let is_called_by_own = site.is_some() && !is_accessor() && !function.is_top_level();
        if !(is_own || is_called_by_own || (is_job && is_named())) {
            return self.stack.push(open);
        }

        self.reveal_job();
        let name = match &site {
            Some(site) if !is_own => name_as_called(vm, frame, site),
            _ => function_name(vm, &function),
        };
        let label = if is_own { function_label(vm, &function) } else { name.clone() };
        let file = location.as_ref().filter(|_| function.is_top_level()).map(|at| file_name(&at.file));
        let subject = sentences::subject(&label, file.as_deref());
        let resumed = self.schedule.take_resumed_frame().filter(|_| is_resumed);
        let id = resumed.unwrap_or_else(|| {
            self.last_frame += 1;
            self.last_frame
        });
        let passed = if is_resumed || file.is_some() { Vec::new() } else { frame.arguments() };
        let callback =
            passed.iter().rfind(|it| !is_own && is_own_function(it)).map(|it| self.heap.held(vm, it));
        if self.settings.detail >= Detail::Calls {
            let arguments: Vec<Shown> = passed.iter().take(8).map(|it| self.heap.passing(vm, it)).collect();
            let is_package = location.as_ref().is_some_and(|at| !at.file.name.starts_with("node:"));
            let kind = if is_own {
                FrameKind::Function
            } else if is_package {
                FrameKind::Library
            } else {
                FrameKind::Host
            };
            let resumes = is_resumed && (file.is_none() || resumed.is_some());
            let at = if is_own { location.filter(|_| resumes).or(function.definition()) } else { site }
                .map(|at| self.position(&at));
            let text = sentences::push(&subject, &arguments, resumes);
            self.look_at_variables(vm, frame.caller());
            self.step(
                Happening::Push { name: name.clone(), label, frame: id, kind, arguments, resumes },
                at,
                text,
            );
        }
        open.shown = Some(ShownFrame { id, name, subject, callback, point: None, variables: Vec::new() });
        self.stack.push(open);
    }

    fn pop(&mut self, vm: &Vm, frame: LiveFrame, exit: &Exit) {
        let (how, value) = match exit {
            Exit::Return(value) => (Leaving::Return, Some(value).filter(|value| !value.is_undefined())),
            Exit::Throw(value) => (Leaving::Throw, Some(value)),
            Exit::Await(value) => (Leaving::Await, Some(value)),
            Exit::Yield(value) => (Leaving::Yield, Some(value)),
            Exit::Start => (Leaving::Start, None),
            Exit::Stop => (Leaving::Stop, None),
        };
        let shown = self.stack.last_mut().and_then(|open| open.shown.as_mut());
        self.just_suspended = shown.as_ref().map(|shown| shown.id).filter(|_| how == Leaving::Await);
        if let Some(shown) = shown {
            shown.point = shown.point.map(|point| point + u32::from(how == Leaving::Return));
            self.look_at_variables(vm, Some(frame));
        }
        let Some(shown) = self.stack.pop().and_then(|open| open.shown) else { return };
        self.heap.may_have_garbage |= refers_to_more(&shown.variables, &[]);
        self.schedule.has_shown_frame = true;
        if self.settings.detail >= Detail::Calls {
            let value = value.filter(|_| how != Leaving::Return || !frame.function().is_top_level());
            let value = value.map(|value| self.heap.passing(vm, value));
            let ending =
                frame.function().ending().filter(|at| how == Leaving::Return && !self.is_folded(&at.file));
            let at = ending.map(|at| self.position(&at)).or_else(|| self.here(vm));
            let text = sentences::pop(&shown.subject, how, value.as_ref());
            self.step(Happening::Pop { name: shown.name, frame: shown.id, how, value }, at, text);
            let is_async = frame.function().function_info().is_some_and(|it| it.is_async && !it.is_generator);
            self.just_finished =
                (is_async && matches!(how, Leaving::Return | Leaving::Throw)).then_some(shown.subject);
        }
    }

    fn statement(&mut self, vm: &Vm, frame: LiveFrame, point: u32, end: u32) {
        let own = self.stack.last_mut().filter(|open| open.is_own).and_then(|open| open.shown.as_mut());
        let (Some(shown), Some(location)) = (own, frame.location()) else { return };
        shown.point = Some(point);
        let id = shown.id;
        self.look_at_variables(vm, Some(frame));
        self.sweep(vm);
        let at = self.position(&location);
        let (source, end) = (&location.file.source.text, location.line_range().end.min(end as usize));
        let end = source.floor_char_boundary(end.min(location.offset as usize + 300));
        let text = sentences::statement(at.line, &source[location.offset as usize..end]);
        self.step(Happening::Statement { frame: id }, Some(at), text);
    }

    fn print(&mut self, vm: &Vm, is_error: bool, bytes: &[u8]) {
        self.reveal_job();
        let output = String::from_utf8_lossy(bytes).into_owned();
        let text = sentences::print(self.top().map(|(_, shown)| &*shown.subject), &output);
        let (stream, at) = (if is_error { "stderr" } else { "stdout" }.into(), self.here(vm));
        self.step(Happening::Print { stream, output }, at, text);
    }

    /// Records what has changed in the variables of the innermost frames, and in the heap.
    /// `innermost` is the frame at the top of `self.stack`.
    fn look_at_variables(&mut self, vm: &Vm, innermost: Option<LiveFrame>) {
        /// A callee can assign to its callers' variables, but deep recursion must stay linear.
        const MOST_FRAMES: usize = 12;
        const MOST_VARIABLES: usize = 60;
        if !self.settings.heap {
            return;
        }
        let frames = std::iter::successors(innermost, |frame| frame.caller());
        for (index, frame) in (0..self.stack.len()).rev().zip(frames).take(MOST_FRAMES) {
            let Some(point) = self.stack[index].shown.as_ref().and_then(|shown| shown.point) else {
                continue;
            };
            let variables =
                frame.variables(point).into_iter().filter(|it| is_worth_showing(vm, it)).take(MOST_VARIABLES);
            let variables: Vec<Entry> = variables
                .map(|it| Entry {
                    name: it.name,
                    value: self.heap.held(vm, &it.value),
                    captured: it.is_captured,
                })
                .collect();
            let Some(shown) = self.stack[index].shown.as_mut().filter(|it| it.variables != variables) else {
                continue;
            };
            self.heap.may_have_garbage |= refers_to_more(&shown.variables, &variables);
            shown.variables = variables.clone();
            let frame = shown.id;
            self.note(Happening::Variables { frame, variables });
        }
        self.look_at_heap(vm);
    }

    pub fn look_at_heap(&mut self, vm: &Vm) {
        self.heap.changes(vm).into_iter().for_each(|object| self.note(Happening::Object(object)));
    }

    /// Call it only at a safe point.
    pub fn sweep(&mut self, vm: &Vm) {
        let dead = self.heap.sweep(vm);
        let event = Happening::Sweep { objects: dead.iter().map(|object| object.id).collect() };
        // Callbacks and promises die all the time, and their deaths teach nothing.
        if dead.iter().any(|object| object.kind != "function" && object.kind != "promise") {
            self.step(event, None, sentences::sweep(&dead));
        } else if !dead.is_empty() {
            self.note(event);
        }
    }
}
