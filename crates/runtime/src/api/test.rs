//! `pancake:test`: the settings of `node:test`, and its tally, which outlives a program that crashes.

use std::cell::RefCell;
use std::time::Duration;

use pancake_eval::{Call, Completion, Intrinsic, Value, Vm, trace_fields};

use super::checks::text;
use super::class::record;
use super::method;
use crate::{State, Stream};

#[derive(Clone, Default)]
pub struct TestSettings {
    /// Whoever runs the file prints the summary. As in Node, `only` then counts only if asked for.
    pub is_supervised: bool,
    pub runs_only_marked: bool,
    pub name_patterns: Vec<String>,
    /// For runs whose output is compared.
    pub hides_durations: bool,
}

const COUNTS: [&str; 7] = ["tests", "suites", "pass", "fail", "cancelled", "skipped", "todo"];

#[derive(Default)]
pub struct TestTally {
    counts: [u64; COUNTS.len()],
    /// The report of each failure.
    pub failures: Vec<String>,
    /// The name of the test that began last.
    pub latest: Option<String>,
}

#[derive(Default)]
struct Testing(RefCell<TestSettings>, RefCell<TestTally>);

trace_fields!(Testing {});

impl TestSettings {
    pub fn apply(self, vm: &Vm) {
        vm.realm().state::<Testing>().0.replace(self);
    }
}

impl TestTally {
    pub fn take(vm: &Vm) -> TestTally {
        vm.realm().state::<Testing>().1.take()
    }

    pub fn is_empty(&self) -> bool {
        self.counts.iter().all(|&count| count == 0)
    }

    /// Adds one to a line of the summary.
    pub fn count(&mut self, line: &str) {
        COUNTS.iter().position(|&name| name == line).into_iter().for_each(|at| self.counts[at] += 1);
    }

    pub fn add(&mut self, other: TestTally) {
        self.counts.iter_mut().zip(other.counts).for_each(|(sum, count)| *sum += count);
        self.failures.extend(other.failures);
    }

    pub fn summary(&self, duration: Option<Duration>) -> String {
        let mut text: String =
            COUNTS.iter().zip(self.counts).map(|(name, count)| format!("ℹ {name} {count}\n")).collect();
        text.extend(duration.map(|time| format!("ℹ duration_ms {}\n", time.as_nanos() as f64 / 1e6)));
        if !self.failures.is_empty() {
            text += &format!("\n✖ failing tests:\n\n{}", self.failures.join("\n"));
        }
        text
    }
}

pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("begin", 1, |vm, call| note(vm, call, |tally, name| tally.latest = Some(name))),
    method("count", 1, |vm, call| note(vm, call, |tally, line| tally.count(&line))),
    method("fail", 1, |vm, call| note(vm, call, |tally, report| tally.failures.push(report))),
    method("now", 0, |vm, _| Ok((State::of(vm).clock.peek().as_secs_f64() * 1e3).into())),
    method("print", 1, |vm, call| print(vm, &text(vm, call, 0)?)),
    method("printSummary", 0, print_summary),
    method("settings", 0, settings),
]);

fn note(vm: &Vm, call: Call, change: fn(&mut TestTally, String)) -> Completion<Value> {
    let (given, testing) = (text(vm, call, 0)?, vm.realm().state::<Testing>());
    change(&mut testing.1.borrow_mut(), given);
    Ok(Value::UNDEFINED)
}

/// Not through `process.stdout`, which tests replace.
fn print(vm: &Vm, text: &str) -> Completion<Value> {
    State::of(vm).write(vm, Stream::Stdout, text.as_bytes()).map(|()| Value::UNDEFINED)
}

fn print_summary(vm: &Vm, _: Call) -> Completion<Value> {
    let shows_duration = !vm.realm().state::<Testing>().0.borrow().hides_durations;
    print(vm, &TestTally::take(vm).summary(shows_duration.then(|| State::of(vm).clock.peek())))
}

fn settings(vm: &Vm, _: Call) -> Completion<Value> {
    let settings = vm.realm().state::<Testing>().0.borrow().clone();
    let fields = [
        ("isSupervised", settings.is_supervised.into()),
        ("runsOnlyMarked", settings.runs_only_marked.into()),
        ("namePatterns", vm.new_array(settings.name_patterns.into_iter().map(Value::from)).into()),
        ("hidesDurations", settings.hides_durations.into()),
    ];
    Ok(record(vm, fields).into())
}
