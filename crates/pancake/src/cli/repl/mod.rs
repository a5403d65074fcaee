//! The REPL.
//!
//! Reading a line blocks, so [`input`] does it on another thread, and this one goes on turning the
//! event loop. Between turns, when the stack is empty, it serves that thread's [`Request`]s.

mod complete;
mod highlight;
mod input;
mod screen;
mod session;

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};

use pancake::{Format, Options, Runtime, Stream};
use pancake_eval::{Completion, Failure, Stop};
use pancake_runtime::Completer;

use self::screen::Screen;
use self::session::{Next, Session};
use crate::arguments::Arguments;
use crate::run::{options, start};

/// What the loop calls the wait for a line.
const PROMPT: &str = "the prompt";

enum Request {
    Line(String, Sender<Next>),
    /// The text before the cursor. The reply is where its last word starts, and what it could become.
    Complete(String, Sender<(usize, Vec<String>)>),
    /// Ctrl-C at the prompt.
    Cancel(Sender<Next>),
    End,
}

/// An operation that keeps the loop alive at the prompt. Ending it wakes the loop.
#[derive(Clone, Default)]
struct Doorbell(Arc<Mutex<Option<Completer<()>>>>);

impl Doorbell {
    fn arm(&self, runtime: &Runtime) -> Completion<()> {
        let (host, mut bell) = (runtime.host(), self.0.lock().unwrap_or_else(PoisonError::into_inner));
        if bell.is_none() {
            *bell = Some(host.event_loop().begin_operation(host.vm(), PROMPT, |_, ()| Ok(()))?);
        }
        Ok(())
    }

    fn ring(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}

pub fn run(arguments: &Arguments, code: Option<String>) -> i32 {
    let screen = Arc::new(Screen::new());
    let (runtime, _) =
        start(arguments, Options { output: screen.clone(), has_input: false, ..options(arguments) });
    let (host, doorbell, (sender, requests)) = (runtime.host(), Doorbell::default(), mpsc::channel());
    host.define_require("[repl]");
    let serve = || {
        arguments.includes.iter().try_for_each(|path| host.run_file(path, Some(Format::Script)).map(drop))?;
        code.map(|code| host.run_text("[eval]", code, Some(Format::Script))).transpose()?;
        let version = env!("CARGO_PKG_VERSION");
        host.write(Stream::Stdout, &format!("Welcome to Pancake {version}. Type .help for help.\n"))?;
        input::start(screen.clone(), sender, doorbell.clone(), runtime.interrupter())
            .map_err(|error| host.vm().throw(format!("Cannot read input: {error}")))?;
        serve(&runtime, &requests, &doorbell)
    };
    let outcome = serve();
    screen.restore();
    runtime.exit(outcome)
}

fn serve(runtime: &Runtime, requests: &Receiver<Request>, doorbell: &Doorbell) -> Completion<()> {
    let (host, mut session) = (runtime.host(), Session::new(runtime));
    let (vm, event_loop) = (host.vm(), host.event_loop());
    let step = |session: &mut Session| {
        doorbell.arm(runtime)?;
        vm.poll()?;
        host.run_jobs(Ok(()))?;
        session.reply_if_done(event_loop.is_alive_besides(vm, 1))?;
        match requests.try_recv() {
            Ok(Request::Line(line, reply)) => session.enter(&line, reply),
            Ok(Request::Complete(text, reply)) => {
                complete::complete(host, &text).map(|found| drop(reply.send(found)))
            }
            Ok(Request::Cancel(reply)) => session.enter(".break", reply),
            Ok(Request::End) => session.end(),
            Err(_) => event_loop.turn(vm),
        }
    };
    while !session.has_ended() {
        match step(&mut session).map_err(|thrown| thrown.into_failure()) {
            Ok(()) => {}
            Err(Failure::Exception(exception)) => session.report(exception)?,
            Err(Failure::Stop(Stop::Interrupted)) => {
                event_loop.discard_jobs(vm);
                session.interrupt()?;
            }
            Err(exit) => return Err(exit.raise()),
        }
    }
    Ok(())
}
