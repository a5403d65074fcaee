//! The one sentence that explains each step. Code stands between backticks.

use super::{HeapObject, Job, Leaving, Shown, WaitKind};
use crate::names::shortened;

pub const EMPTY: &str = "The stack is empty.";
pub const SLEEP: &str = "Nothing is ready to run, so the loop sleeps.";

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().map(|first| first.to_uppercase().chain(characters).collect()).unwrap_or_default()
}

fn code(value: &Shown) -> String {
    if value.kind == "promise" && value.text.starts_with("promise #") {
        value.text.clone()
    } else {
        format!("`{}`", value.text)
    }
}

/// A frame, as the subject of a sentence.
pub fn subject(label: &str, top_level_of: Option<&str>) -> String {
    top_level_of.map_or_else(|| format!("`{label}`"), |file| format!("The top level of {file}"))
}

pub fn push(subject: &str, arguments: &[Shown], resumes: bool) -> String {
    if resumes {
        return format!("{subject} is pushed back onto the stack, and goes on from where it stopped.");
    }
    let listed: Vec<String> = arguments.iter().take(3).map(code).collect();
    let more = if arguments.len() > 3 { ", …" } else { "" };
    match listed.is_empty() {
        true => format!("{subject} is pushed onto the stack."),
        false => format!("{subject} is pushed onto the stack, with {}{more}.", listed.join(", ")),
    }
}

pub fn pop(subject: &str, how: Leaving, value: Option<&Shown>) -> String {
    let value = value.map(|value| format!(" {}", code(value))).unwrap_or_default();
    match how {
        Leaving::Return if value.is_empty() => format!("{subject} is popped off the stack."),
        Leaving::Return => format!("{subject} returns{value} and is popped off the stack."),
        Leaving::Throw => format!("{subject} throws{value} and is popped off the stack."),
        Leaving::Await => format!("{subject} awaits{value}, so it is suspended and popped off the stack."),
        Leaving::Yield => format!("{subject} yields{value}, so it is suspended and popped off the stack."),
        Leaving::Start => format!("{subject} gives a generator and is popped; its body has not run yet."),
        Leaving::Stop => format!("{subject} is popped off the stack, because the program is stopping."),
    }
}

pub fn statement(line: u32, source: &str) -> String {
    format!("Line {line} runs: `{}`", shortened(source.trim(), 70))
}

pub fn print(by: Option<&str>, output: &str) -> String {
    let text = shortened(output.strip_suffix('\n').unwrap_or(output), 70).replace('\n', "\\n");
    format!("{} prints `{text}`.", by.unwrap_or("The program"))
}

/// What a job will run.
pub fn job(job: &Job) -> String {
    match &job.callback {
        Some(callback) if job.frame.is_some() => format!("the rest of `{}`", callback.text),
        Some(callback) => format!("`{}`", callback.text),
        None if job.promise.is_some() => "a job that passes the result on".into(),
        None => format!("the callback for {}", cause(job)),
    }
}

/// A cause is an API, or else a phrase.
fn cause(job: &Job) -> String {
    if job.cause.ends_with("thenable") {
        return "resolving one promise with another".into();
    }
    let is_phrase = job.cause.contains(' ') && !job.cause.starts_with("new ");
    if is_phrase { job.cause.clone() } else { format!("`{}`", job.cause) }
}

pub fn wait(kind: WaitKind, waiting: &Job, delay: Option<u32>, repeats: bool) -> String {
    let (cause, what, delay) = (capitalised(&cause(waiting)), job(waiting), delay.unwrap_or(0));
    let then = if waiting.callback.is_some() { format!(", and {what} waits for it") } else { String::new() };
    match kind {
        WaitKind::Timer if waiting.callback.is_none() => format!("{cause} starts a timer of {delay} ms."),
        WaitKind::Timer if repeats => format!("{cause} hands {what} to the timers, to run every {delay} ms."),
        WaitKind::Timer => format!("{cause} hands {what} to the timers, to wait {delay} ms."),
        WaitKind::Io if repeats => format!("The loop starts to watch {}.", self::cause(waiting)),
        WaitKind::Io => format!("{cause} goes on in the background{then}."),
        WaitKind::Promise if waiting.callback.is_none() => {
            format!("Another promise now follows promise #{}.", waiting.promise.unwrap_or(0))
        }
        WaitKind::Promise => {
            format!("{} waits for promise #{}.", capitalised(&what), waiting.promise.unwrap_or(0))
        }
    }
}

pub fn cancel(kind: WaitKind, waiting: &Job) -> String {
    match kind {
        WaitKind::Timer if waiting.callback.is_some() => {
            format!("The timer for {} is cleared.", job(waiting))
        }
        WaitKind::Timer => "The timer is cleared.".into(),
        _ => format!("The loop stops waiting for {}.", cause(waiting)),
    }
}

pub fn settle(promise: u64, owner: Option<&str>, state: &str, value: &Shown) -> String {
    let with = if value.kind == "undefined" { String::new() } else { format!(" with {}", code(value)) };
    let whose = owner
        .filter(|it| it.starts_with('`'))
        .map(|owner| format!(", the result of {owner},"))
        .unwrap_or_default();
    format!("Promise #{promise}{whose} is {state}{with}.")
}

fn queue_name(queue: &str) -> &'static str {
    match queue {
        "tick" => "tick queue",
        "microtask" => "microtask queue",
        _ => "callback queue",
    }
}

/// `reason` is the engine's word for why it is ready.
pub fn enqueue(queue: &str, ready: &Job, reason: &str, waited: Option<WaitKind>) -> String {
    let (what, place) = (job(ready), queue_name(queue));
    let state = if reason.ends_with("rejected") { "rejected" } else { "fulfilled" };
    let because = match (waited, ready.promise) {
        (Some(WaitKind::Timer), _) => return format!("The timer comes due, and {what} enters the {place}."),
        (Some(WaitKind::Io), _) if ready.cause.starts_with("a ") && ready.cause != reason => {
            let news = match reason {
                "connecting" => "An attempt to connect is over",
                "sending" => "A connection can send again",
                "receiving" => "Something has arrived on a connection",
                "a new connection" => "A server has a new connection",
                _ => "A connection has failed",
            };
            return format!("{news}, so a job for it enters the {place}.");
        }
        (Some(WaitKind::Io), _) if ready.callback.is_none() => {
            return format!("{} has finished, so its result enters the {place}.", capitalised(&cause(ready)));
        }
        (Some(WaitKind::Io), _) => format!("{} has finished", capitalised(&cause(ready))),
        (Some(WaitKind::Promise), Some(promise)) => format!("Promise #{promise} has been {state}"),
        (_, Some(promise)) => format!("Promise #{promise} is already {state}"),
        _ if reason == "await" => "The awaited value is no promise".into(),
        _ if reason.ends_with("thenable") => {
            return "A promise was resolved with another, so a job to follow that one enters the microtask queue.".into();
        }
        _ if queue == "immediate" => {
            return format!(
                "{} puts {what} in the {place}, for the check phase.",
                capitalised(&cause(ready))
            );
        }
        _ => return format!("{} puts {what} in the {place}.", capitalised(&cause(ready))),
    };
    format!("{because}, so {what} enters the {place}.")
}

/// `origin` is the step at which it was scheduled, if that was shown.
pub fn dequeue(queue: &str, ready: &Job, origin: Option<u64>) -> String {
    let phase = match queue {
        "tick" | "microtask" => String::new(),
        "timer" => ", in its timers phase".into(),
        "completion" => ", in its poll phase".into(),
        "immediate" => ", in its check phase".into(),
        other => format!(", in its {other} phase"),
    };
    let step = origin.map(|step| format!(" at step {step}")).unwrap_or_default();
    let what = match ready {
        Job { folded: true, .. } => "a job of a library".into(),
        Job { callback: None, .. } => "a job".into(),
        _ => job(ready),
    };
    format!(
        "The loop takes {what} from the {}{phase}; it comes from {}{step}.",
        queue_name(queue),
        cause(ready)
    )
}

pub fn sweep(objects: &[HeapObject]) -> String {
    let name = |object: &HeapObject| format!("{} #{}", object.label, object.id);
    let mut names: Vec<String> = objects.iter().filter(|it| it.kind != "function").map(name).collect();
    if names.len() > 3 {
        names = vec![format!("{} objects", objects.len())];
    }
    let them = if objects.len() == 1 { "it" } else { "them" };
    format!("Nothing refers to {} any more, so the collector frees {them}.", names.join(" or "))
}

pub fn unfinished(waiting: &Job) -> String {
    let name = waiting.callback.as_ref().map_or("", |callback| &callback.text);
    format!("`{name}` never got past this `await`: promise #{} did not settle.", waiting.promise.unwrap_or(0))
}

pub fn limit(steps: u64) -> String {
    format!(
        "The trace stops here, at its limit of {steps} steps; the program runs on. --max-steps raises it."
    )
}

pub fn end(code: i32) -> String {
    match code {
        0 => "The program ends.".into(),
        130 => "The program is interrupted.".into(),
        code => format!("The program ends with exit code {code}."),
    }
}
