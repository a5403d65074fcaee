//! What keeps a program alive, where each thing was made, and which `await`s never finished.

use std::cell::RefCell;
use std::fmt::Write;
use std::rc::Rc;

use pancake_eval::{Event, Observer, Vm, Work};
use pancake_runtime::{EventLoop, Waiting, is_library};
use rustc_hash::FxHashMap;

use crate::names::{function_and_place, function_label, own_stack, place, printable};

const MOST_FRAMES: usize = 5;
const MOST_LISTED: usize = 30;

type Stack = Rc<[String]>;

#[derive(Default)]
struct Notes {
    /// Where each wait was made, and whether it repeats.
    origins: FxHashMap<u64, (Stack, bool)>,
    /// A library may start its I/O from a later job, so jobs carry their origins too.
    queued: FxHashMap<(&'static str, u64), Stack>,
    running: Stack,
    /// The functions that wait at an `await`, by their ids.
    awaits: FxHashMap<u64, String>,
    /// Those that were freed while they waited.
    lost: Vec<String>,
    /// Where the program was when it was interrupted.
    busy: Vec<String>,
}

#[derive(Default)]
pub struct WhyAlive(RefCell<Notes>);

impl Notes {
    fn origin(&self, vm: &Vm) -> Stack {
        let stack = own_stack(vm, MOST_FRAMES);
        if stack.is_empty() { self.running.clone() } else { stack.into() }
    }

    fn begin_await(&mut self, vm: &Vm, work: &Work) -> Option<()> {
        let awaiter = work.awaiter.as_ref()?;
        let at = awaiter.location.as_ref().filter(|at| !is_library(&at.file))?;
        let text =
            format!("`{}`, at {}", printable(&function_label(vm, work.callback.as_object()?)), place(at));
        self.lost.extend(self.awaits.insert(awaiter.id, text));
        Some(())
    }
}

impl Observer for WhyAlive {
    fn on_event(&self, vm: &Vm, event: &Event) {
        let notes = &mut *self.0.borrow_mut();
        match event {
            Event::Wait { id, repeats, .. } => drop(notes.origins.insert(*id, (notes.origin(vm), *repeats))),
            Event::Cancel { wait } => drop(notes.origins.remove(wait)),
            Event::React(work) => drop(notes.begin_await(vm, work)),
            Event::Enqueue { queue, id, work, .. } => {
                // One that never waited may have the id of one that was freed while it did.
                let ended = work.awaiter.as_ref().and_then(|awaiter| notes.awaits.remove(&awaiter.id));
                notes.lost.extend(ended.filter(|_| work.promise.is_none()));
                let origin = match work.wait.and_then(|wait| Some((wait, notes.origins.get(&wait)?))) {
                    Some((_, (origin, true))) => origin.clone(),
                    Some((wait, _)) => notes.origins.remove(&wait).unwrap_or_default().0,
                    None if crate::names::is_own_function(&work.callback) => return,
                    None => notes.origin(vm),
                };
                notes.queued.insert((queue, *id), origin);
            }
            Event::Dequeue { queue, id } => {
                notes.running = notes.queued.remove(&(queue, *id)).unwrap_or_default()
            }
            Event::Sample => notes.busy = own_stack(vm, MOST_FRAMES),
            Event::Idle => notes.busy.clear(),
            _ => {}
        }
    }
}

fn describe(vm: &Vm, waiting: &Waiting) -> String {
    let callback = waiting.callback.as_object().filter(|_| crate::names::is_own_function(&waiting.callback));
    let callback = callback.map(|it| format!(" for {}", function_and_place(vm, it))).unwrap_or_default();
    let due = waiting.due_in.map(|due| format!(", due in {} ms", due.as_millis())).unwrap_or_default();
    format!("{}{callback}{due}", waiting.what)
}

/// Items that read alike are given once, with their number.
fn section(heading: &str, items: impl Iterator<Item = String>) -> String {
    let (mut order, mut counts) = (Vec::new(), FxHashMap::<String, usize>::default());
    for item in items {
        *counts.entry(item).or_insert_with_key(|item| {
            order.push(item.clone());
            0
        }) += 1;
    }
    let mut text = if order.is_empty() { String::new() } else { format!("{heading}\n") };
    for item in order.iter().take(MOST_LISTED) {
        let count = if counts[item] > 1 { format!("{} times: ", counts[item]) } else { String::new() };
        let _ = writeln!(text, "  - {count}{item}");
    }
    if order.len() > MOST_LISTED {
        let _ = writeln!(text, "  - and {} more", order.len() - MOST_LISTED);
    }
    text
}

/// All that the loop waits for now.
pub fn describe_loop(vm: &Vm, is_listed: impl Fn(&Waiting) -> bool) -> String {
    let waiting = EventLoop::of(vm).waiting();
    let line =
        |it: &Waiting| describe(vm, it) + if it.keeps_alive { "" } else { " (does not keep the loop alive)" };
    let text = section("The loop is waiting for:", waiting.iter().filter(|it| is_listed(it)).map(line));
    if text.is_empty() { "The loop is waiting for nothing.\n".into() } else { text }
}

impl WhyAlive {
    pub fn start(vm: &Vm) -> Rc<WhyAlive> {
        let watch = Rc::new(WhyAlive::default());
        vm.add_observer(watch.clone());
        watch
    }

    /// For when the program has been interrupted, or else has ended.
    pub fn report(&self, vm: &Vm, was_interrupted: bool) -> String {
        let notes = self.0.borrow();
        let frames =
            |stack: &[String]| stack.iter().map(|frame| format!("\n      at {frame}")).collect::<String>();
        let with_origin = |waiting: &Waiting| {
            describe(vm, waiting)
                + &notes.origins.get(&waiting.id).map(|it| frames(&it.0)).unwrap_or_default()
        };
        let mut text = String::new();
        if was_interrupted {
            let (event_loop, busy) = (EventLoop::of(vm), frames(&notes.busy));
            let busy = (!busy.is_empty()).then(|| format!("JavaScript that is still running{busy}"));
            let waiting = event_loop.waiting();
            let items: Vec<String> =
                busy.into_iter().chain(waiting.iter().filter(|it| it.keeps_alive).map(with_origin)).collect();
            let ready = items.is_empty().then(|| "callbacks that keep queueing others".into());
            text = section("The process was kept alive by:", items.into_iter().chain(ready));
        }
        let mut awaits: Vec<String> = notes.awaits.values().chain(&notes.lost).cloned().collect();
        awaits.sort();
        let heading =
            if was_interrupted { "These were still at an await:" } else { "These never got past an await:" };
        text + &section(heading, awaits.into_iter())
    }
}
