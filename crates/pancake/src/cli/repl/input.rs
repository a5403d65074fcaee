//! The thread that reads lines: with an editor from a terminal, and plainly from a pipe.

use std::borrow::Cow;
use std::cell::Cell;
use std::io::{self, BufRead};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use pancake::{Interrupter, Output, Stream};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context, Editor};

use super::screen::Screen;
use super::session::Next;
use super::{Doorbell, Request, highlight};

/// JavaScript that does not answer a key for this long is taken to be running away.
const PATIENCE: Duration = Duration::from_millis(500);

/// The way to JavaScript's thread.
#[derive(Clone)]
struct Link {
    requests: Sender<Request>,
    doorbell: Doorbell,
    interrupter: Interrupter,
}

impl Link {
    fn send(&self, request: Request) {
        let _ = self.requests.send(request);
        self.doorbell.ring();
    }

    fn ask<T>(&self, request: impl FnOnce(Sender<T>) -> Request) -> Receiver<T> {
        let (reply, answer) = mpsc::channel();
        self.send(request(reply));
        answer
    }

    /// `None` if the REPL has ended.
    fn enter(&self, line: String) -> Option<Next> {
        self.ask(|reply| Request::Line(line, reply)).recv().ok()
    }

    fn interrupt(&self) {
        self.interrupter.interrupt();
        self.doorbell.ring();
    }

    /// Whether it had to stop a callback.
    fn cancel(&self) -> bool {
        let answer = self.ask(Request::Cancel);
        let is_stuck = answer.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout);
        if is_stuck {
            self.interrupt();
            let _ = answer.recv();
        }
        is_stuck
    }
}

pub fn start(
    screen: Arc<Screen>,
    requests: Sender<Request>,
    doorbell: Doorbell,
    interrupter: Interrupter,
) -> io::Result<()> {
    let link = Link { requests, doorbell, interrupter };
    // While a statement runs the editor does not have the terminal, so Ctrl-C is a signal.
    if Screen::can_edit() {
        let link = link.clone();
        pancake_runtime::on_ctrl_c(move |_| {
            link.interrupt();
            true
        })?;
    }
    let read = move || {
        let outcome =
            if Screen::can_edit() { edit_lines(&screen, &link) } else { read_lines(&screen, &link) };
        if let Err(error) = outcome {
            let _ = screen.write(Stream::Stderr, format!("pancake: cannot read input: {error}\n").as_bytes());
        }
        link.send(Request::End);
    };
    thread::Builder::new().spawn(read).map(drop)
}

fn prompt(next: Next) -> &'static str {
    match next {
        Next::Statement => "> ",
        Next::Continuation => "... ",
    }
}

fn read_lines(screen: &Screen, link: &Link) -> rustyline::Result<()> {
    let (mut lines, mut next) = (io::stdin().lock().split(b'\n'), Some(Next::Statement));
    while let Some(wanted) = next
        && screen.write(Stream::Stdout, prompt(wanted).as_bytes()).is_ok()
        && let Some(line) = lines.next()
    {
        next = link.enter(String::from_utf8_lossy(&line?).into_owned());
    }
    Ok(())
}

/// `PANCAKE_HISTORY` names another file, or none if it is empty.
fn history_file() -> Option<PathBuf> {
    match std::env::var_os("PANCAKE_HISTORY") {
        Some(path) => (!path.is_empty()).then(|| path.into()),
        None => std::env::home_dir().map(|home| home.join(".pancake_history")),
    }
}

fn edit_lines(screen: &Screen, link: &Link) -> rustyline::Result<()> {
    let config = Config::builder().completion_type(CompletionType::List).max_history_size(1000)?.build();
    let mut editor = Editor::<Assistant, FileHistory>::with_config(config)?;
    editor.set_helper(Some(Assistant { link: link.clone(), has_text: Cell::new(false) }));
    if let Ok(printer) = editor.create_external_printer() {
        screen.print_through(printer);
    }
    // There is no history on the first run, and a read-only home is no reason to refuse to work.
    let history = history_file();
    let _ = history.as_ref().map(|path| editor.load_history(path));

    let (mut next, mut statement, mut is_leaving) = (Next::Statement, String::new(), false);
    loop {
        screen.is_editing.store(true, SeqCst);
        let line = editor.readline(prompt(next));
        screen.is_editing.store(false, SeqCst);
        let was_leaving = std::mem::take(&mut is_leaving);
        match line {
            Ok(line) => {
                statement += &line;
                let Some(answer) = link.enter(line) else { return Ok(()) };
                next = answer;
                if next == Next::Continuation {
                    statement.push('\n');
                } else if editor.add_history_entry(std::mem::take(&mut statement))? {
                    let _ = history.as_ref().map(|path| editor.append_history(path));
                }
            }
            Err(ReadlineError::Interrupted) => {
                let was_typing = editor.helper().is_some_and(|assistant| assistant.has_text.take())
                    || next == Next::Continuation;
                is_leaving = !link.cancel() && !was_typing;
                if is_leaving && was_leaving {
                    return Ok(());
                } else if is_leaving {
                    screen.write(Stream::Stdout, b"(To leave, press Ctrl-C again or Ctrl-D)\n")?;
                }
                (next, statement) = (Next::Statement, String::new());
            }
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(error),
        }
    }
}

/// What the editor consults as the user types.
struct Assistant {
    link: Link,
    has_text: Cell<bool>,
}

impl rustyline::completion::Completer for Assistant {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let answer = self.link.ask(|reply| Request::Complete(line[..cursor].into(), reply));
        Ok(answer.recv_timeout(PATIENCE).unwrap_or_default())
    }
}

impl Highlighter for Assistant {
    fn highlight<'a>(&self, line: &'a str, _: usize) -> Cow<'a, str> {
        let is_wanted = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        if is_wanted { highlight::highlight(line).into() } else { line.into() }
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl rustyline::hint::Hinter for Assistant {
    type Hint = String;

    /// There are no hints, but this is told of every change to the line, and Ctrl-C is not.
    fn hint(&self, line: &str, _: usize, _: &Context) -> Option<String> {
        self.has_text.set(!line.is_empty());
        None
    }
}

impl rustyline::validate::Validator for Assistant {}

impl rustyline::Helper for Assistant {}
