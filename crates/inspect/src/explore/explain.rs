//! Says in the program's own terms what a shrunk schedule does: which calls are late, and which two
//! callbacks then run in the other order.

use std::cell::RefCell;
use std::io;
use std::rc::{Rc, Weak};

use pancake_eval::{Event, LiveFrame, Location, Observer, Probes, Vm};
use pancake_runtime::{Choice, Lateness, is_library};
use rustc_hash::FxHashMap;

use super::run::Runner;
use super::{Delays, Findings, Run, Schedule, Search, SeededScheduler};
use crate::names::{function_label, name_as_called, place, printable, shortened};

/// Something at a line of the program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub what: String,
    /// The file, line and column, and the source of that line.
    pub at: Option<(String, String)>,
}

impl Mention {
    fn new(what: String, at: &Location) -> Mention {
        let line = shortened(at.file.source.text[at.line_range()].trim(), 100);
        Mention { what, at: Some((place(at), printable(&line))) }
    }
}

pub struct Explanation {
    /// The replay of the shrunk schedule, and whether it failed again.
    pub replay: Run,
    pub is_confirmed: bool,
    pub delays: Vec<Mention>,
    /// The callback that came first when it failed, and the one that comes first when it passes.
    pub swapped: Option<[Mention; 2]>,
}

#[derive(Default)]
struct Notes {
    /// For each frame, the call of an API by the program's own code that it is within.
    stack: Vec<Option<Rc<Mention>>>,
    /// The last such call of the running task, or else the one that led to the task.
    origin: Option<Rc<Mention>>,
    wait_origins: FxHashMap<u64, Option<Rc<Mention>>>,
    job_origins: FxHashMap<(&'static str, u64), Option<Rc<Mention>>>,
    /// The tasks that ran the program's own code, in order, each with the first that it ran.
    tasks: Vec<(u64, Mention)>,
    delays: FxHashMap<u32, (Lateness, &'static str, Option<Rc<Mention>>)>,
}

struct Story {
    scheduler: Weak<SeededScheduler>,
    notes: Rc<RefCell<Notes>>,
}

impl Notes {
    fn current_call(&self) -> Option<Rc<Mention>> {
        self.stack.last().cloned().flatten().or_else(|| self.origin.clone())
    }
}

impl Story {
    fn push(&self, vm: &Vm, frame: LiveFrame, is_resumed: bool, notes: &mut Notes) {
        let own = |frame: LiveFrame| frame.location().filter(|at| !is_library(&at.file));
        let task = self.scheduler.upgrade().map_or(0, |scheduler| scheduler.running_task());
        let call = match (own(frame), frame.caller().and_then(own)) {
            (Some(at), _) => {
                if notes.tasks.last().is_none_or(|&(last, _)| last != task) {
                    let name = printable(&function_label(vm, &frame.function()));
                    let what = if is_resumed {
                        format!("`{name}`, going on after an await")
                    } else {
                        format!("`{name}`")
                    };
                    notes.tasks.push((task, Mention::new(what, &at)));
                }
                None
            }
            (None, Some(site)) => {
                Some(Rc::new(Mention::new(printable(&name_as_called(vm, frame, &site)), &site)))
            }
            (None, None) => notes.stack.last().cloned().flatten(),
        };
        notes.stack.push(call);
    }
}

impl Observer for Story {
    fn probes(&self) -> Probes {
        Probes::Calls
    }

    fn on_event(&self, vm: &Vm, event: &Event) {
        let notes = &mut *self.notes.borrow_mut();
        match *event {
            Event::Push { frame, is_resumed } => self.push(vm, frame, is_resumed, notes),
            Event::Pop { .. } => drop(notes.stack.pop()),
            Event::Wait { id, .. } => drop(notes.wait_origins.insert(id, notes.current_call())),
            Event::Enqueue { queue, id, ref work, .. } => {
                let origin = work
                    .wait
                    .map_or_else(|| notes.current_call(), |wait| notes.wait_origins.get(&wait)?.clone());
                notes.job_origins.insert((queue, id), origin);
            }
            Event::Dequeue { queue, id } => notes.origin = notes.job_origins.remove(&(queue, id)).flatten(),
            _ => {}
        }
    }
}

fn tell(runner: &Runner, schedule: &Schedule) -> io::Result<(Run, Notes)> {
    let notes = Rc::<RefCell<Notes>>::default();
    let run = runner.run_watched(schedule, |vm, scheduler| {
        vm.add_observer(Rc::new(Story { scheduler: Rc::downgrade(scheduler), notes: notes.clone() }));
        let notes = notes.clone();
        scheduler.listener.replace(Some(Box::new(move |id, choice: &Choice| {
            let call = notes.borrow().current_call();
            notes.borrow_mut().delays.insert(id, (choice.lateness, choice.cause, call));
        })));
    })?;
    Ok((run, notes.take()))
}

fn describe_delay(notes: &Notes, &(id, delay): &(u32, u32)) -> Option<Mention> {
    let (lateness, cause, call) = notes.delays.get(&id)?;
    let name = call.as_ref().map_or_else(|| cause.to_string(), |call| format!("`{}`", call.what));
    let what = match lateness {
        Lateness::Effect => format!("{name} takes effect {delay} ms late"),
        Lateness::Rest => format!("{name} opens its file, and fills it {delay} ms late"),
        Lateness::Report => format!("{name} is reported {delay} ms late"),
        Lateness::Arrival if call.is_some() => format!("{delay} ms of delay for {cause}, from {name}"),
        Lateness::Arrival => format!("{delay} ms of delay for {cause}"),
        Lateness::Timer if *cause == "a timer" => {
            return Some(Mention { what: format!("a timer is {delay} ms late"), at: None });
        }
        Lateness::Timer => {
            return Some(Mention {
                what: "the first immediates come before the first timer".into(),
                at: None,
            });
        }
    };
    Some(Mention { what, at: call.as_ref().and_then(|call| call.at.clone()) })
}

/// At the first place where the two orders differ, what each ran.
fn first_swap(failing: &Notes, passing: &Notes) -> Option<[Mention; 2]> {
    let index = failing.tasks.iter().zip(&passing.tasks).position(|((one, _), (other, _))| one != other)?;
    let mut pair = [failing.tasks[index].1.clone(), passing.tasks[index].1.clone()];
    if pair[0] == pair[1] {
        pair[0].what += ", for later work";
        pair[1].what += ", for earlier work";
    }
    Some(pair)
}

pub fn explain(search: &Search, findings: &Findings, shrunk: &Schedule) -> io::Result<Explanation> {
    let runner = findings.runner(search.subject);
    let (replay, failing) = tell(&runner, shrunk)?;
    let delays = shrunk.delays.clone().unwrap_or_default().0;
    // The nearest passing run differs least. With a millisecond less, only effects may have swapped.
    let nearly = delays
        .iter()
        .enumerate()
        .map(|(index, &(id, delay))| (id, delay - u32::from(index + 1 == delays.len())));
    let without_last = delays[..delays.len().saturating_sub(1)].to_vec();
    let mut swapped = None;
    for delays in [nearly.collect(), without_last, Vec::new()] {
        let (run, passing) = tell(&runner, &Schedule { seed: shrunk.seed, delays: Some(Delays(delays)) })?;
        swapped = first_swap(&failing, &passing).filter(|_| !search.is_failure(&run, &findings.usual));
        if swapped.is_some() {
            break;
        }
    }
    let is_confirmed = search.is_failure(&replay, &findings.usual);
    let delays = delays.iter().filter_map(|delay| describe_delay(&failing, delay)).collect();
    Ok(Explanation { replay, is_confirmed, delays, swapped })
}
