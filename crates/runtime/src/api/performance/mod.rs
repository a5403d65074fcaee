//! `performance` and `node:perf_hooks`. Every time is read from the runtime's clock.

mod entry;
mod observer;

use std::cell::RefCell;

use pancake_eval::{
    Attributes, Call, Completion, ErrorKind, Field, Intrinsic, Member, Object, Trace, Tracer, Value, Vm, key,
};
use rustc_hash::FxHashMap;

use self::entry::{Entry, Kind};
use super::class::{export, getter, lacking, record};
use super::dom_exception::throw_dom_exception;
use super::{illegal_constructor, method};
use crate::State;
use crate::errors::{invalid_type, option, require_arguments, throw_coded};

pub static GLOBALS: &[Member] = &[
    export("performance", &PERFORMANCE),
    Member::object("Performance", &CLASS),
    Member::object("PerformanceEntry", &entry::ENTRY),
    Member::object("PerformanceMark", &entry::MARK),
    Member::object("PerformanceMeasure", &entry::MEASURE),
    Member::object("PerformanceObserver", &observer::OBSERVER),
];

pub static MODULE: Intrinsic = Intrinsic::object(&[
    export("Performance", &CLASS),
    export("PerformanceEntry", &entry::ENTRY),
    export("PerformanceMark", &entry::MARK),
    export("PerformanceMeasure", &entry::MEASURE),
    export("PerformanceObserver", &observer::OBSERVER),
    export("performance", &PERFORMANCE),
    lacking("createHistogram"),
    lacking("monitorEventLoopDelay"),
]);

static PERFORMANCE: Intrinsic = Intrinsic::object(&[]).extending(&PROTOTYPE);

static CLASS: Intrinsic = Intrinsic::constructor("Performance", 0, illegal_constructor, &PROTOTYPE);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CLASS),
    method("clearMarks", 0, |vm, call| clear(vm, call, Kind::Mark)),
    method("clearMeasures", 0, |vm, call| clear(vm, call, Kind::Measure)),
    method("getEntries", 0, |vm, _| select(vm, recorded(vm), &Value::UNDEFINED, &Value::UNDEFINED)),
    method("getEntriesByName", 1, |vm, call| by_name(vm, call, recorded(vm))),
    method("getEntriesByType", 1, |vm, call| by_type(vm, call, recorded(vm))),
    method("mark", 1, mark),
    method("measure", 1, measure),
    method("now", 0, now),
    getter("timeOrigin", |vm, _| Ok(time_origin(vm))),
    method("toJSON", 0, |vm, _| Ok(record(vm, [("timeOrigin", time_origin(vm))]).into())),
    lacking("eventLoopUtilization").with(Attributes::HIDDEN),
    lacking("timerify").with(Attributes::HIDDEN),
    Member::tag("Performance"),
]);

#[derive(Default)]
struct Timeline {
    entries: RefCell<Vec<Field>>,
    /// The time of the latest mark of each name.
    marks: RefCell<FxHashMap<String, f64>>,
}

impl Trace for Timeline {
    fn trace(&self, tracer: &mut Tracer) {
        self.entries.trace(tracer);
        tracer.count(self.marks.borrow().keys().map(|name| size_of::<(String, f64)>() + name.len()).sum());
    }
}

pub fn milliseconds(vm: &Vm) -> f64 {
    State::of(vm).clock.elapsed().as_nanos() as f64 / 1e6
}

pub fn now(vm: &Vm, _: Call) -> Completion<Value> {
    Ok(milliseconds(vm).into())
}

fn time_origin(vm: &Vm) -> Value {
    (State::of(vm).time_origin.as_secs_f64() * 1000.0).into()
}

fn recorded(vm: &Vm) -> Vec<Value> {
    vm.realm().state::<Timeline>().entries.borrow().iter().map(Field::get).collect()
}

fn text_if_given(vm: &Vm, value: &Value) -> Completion<Option<String>> {
    (!value.is_undefined()).then(|| Ok(vm.to_string(value)?.to_string())).transpose()
}

/// The entries of that name and type, where either is given, earliest first.
fn select(vm: &Vm, mut entries: Vec<Value>, name: &Value, kind: &Value) -> Completion<Value> {
    let (name, kind) = (text_if_given(vm, name)?, text_if_given(vm, kind)?);
    entries.retain(|it| it.payload().is_some_and(|it: &Entry| it.is(name.as_deref(), kind.as_deref())));
    let start = |entry: &Value| entry.payload().map_or(0.0, |entry: &Entry| entry.start);
    entries.sort_by(|left, right| start(left).total_cmp(&start(right)));
    Ok(vm.new_array(entries).into())
}

fn by_name(vm: &Vm, call: Call, entries: Vec<Value>) -> Completion<Value> {
    require_arguments(vm, call, &["name"])?;
    select(vm, entries, call.arg(0), call.arg(1))
}

fn by_type(vm: &Vm, call: Call, entries: Vec<Value>) -> Completion<Value> {
    require_arguments(vm, call, &["type"])?;
    select(vm, entries, &Value::UNDEFINED, call.arg(0))
}

fn clear(vm: &Vm, call: Call, kind: Kind) -> Completion<Value> {
    let (name, timeline) = (text_if_given(vm, call.arg(0))?, vm.realm().state::<Timeline>());
    let is_cleared = |entry: &Entry| entry.is(name.as_deref(), Some(kind.name()));
    timeline.entries.borrow_mut().retain(|entry| !entry.get().payload().is_some_and(is_cleared));
    if kind == Kind::Mark {
        timeline.marks.borrow_mut().retain(|other, _| name.as_ref().is_some_and(|name| name != other));
    }
    Ok(Value::UNDEFINED)
}

fn add(vm: &Vm, entry: Entry) -> Value {
    let entry = Value::from(Object::with_payload(Some(&vm.intrinsic(entry.kind.prototype())), entry));
    vm.realm().state::<Timeline>().entries.borrow_mut().push(Field::new(&entry));
    observer::announce(vm, &entry);
    entry
}

fn timestamp(vm: &Vm, name: &str, value: &Value) -> Completion<f64> {
    match value.as_number() {
        Some(time) if time < 0.0 => {
            let message = format!("{time} is not a valid timestamp");
            Err(throw_coded(vm, ErrorKind::Type, "ERR_PERFORMANCE_INVALID_TIMESTAMP", message))
        }
        time => time.ok_or_else(|| invalid_type(vm, name, "of type number", value)),
    }
}

/// From the arguments `(name, { startTime, detail })`.
fn new_mark(vm: &Vm, call: Call) -> Completion<Entry> {
    require_arguments(vm, call, &["name"])?;
    let (name, given) = (vm.to_string(call.arg(0))?.to_string(), option(vm, call.arg(1), key!("startTime"))?);
    let start = if given.is_nullish() { milliseconds(vm) } else { timestamp(vm, "startTime", &given)? };
    vm.realm().state::<Timeline>().marks.borrow_mut().insert(name.clone(), start);
    Entry::new(vm, Kind::Mark, name, (start, 0.0), call.arg(1))
}

fn mark(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(add(vm, new_mark(vm, call)?))
}

/// A time, or the name of a mark.
fn moment(vm: &Vm, value: &Value) -> Completion<Option<f64>> {
    if value.as_number().is_some() {
        return timestamp(vm, "time", value).map(Some);
    }
    let find = |name: String| {
        let time = vm.realm().state::<Timeline>().marks.borrow().get(&name).copied();
        let message = format!("The \"{name}\" performance mark has not been set");
        time.ok_or_else(|| throw_dom_exception(vm, "SyntaxError", &message))
    };
    text_if_given(vm, value)?.map(find).transpose()
}

/// `measure(name, startMark, endMark)` or `measure(name, { start, end, duration, detail })`
fn measure(vm: &Vm, call: Call) -> Completion<Value> {
    let name = crate::errors::require_string(vm, "name", call.arg(0))?;
    let (options, first) = match call.arg(1).is_object() || call.arg(1).is_nullish() {
        true => (call.arg(1), option(vm, call.arg(1), key!("start"))?),
        false => (&Value::UNDEFINED, call.arg(1).clone()),
    };
    let (start, duration) = (moment(vm, &first)?, moment(vm, &option(vm, options, key!("duration"))?)?);
    let end = moment(vm, call.arg(2))?.or(moment(vm, &option(vm, options, key!("end"))?)?);
    let span = match (start, end, duration) {
        (Some(_), Some(_), Some(_)) => {
            let message = "Must not have options.start, options.end, and options.duration specified";
            return Err(throw_coded(vm, ErrorKind::Type, "ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS", message));
        }
        (Some(start), None, Some(duration)) => (start, duration),
        (None, Some(end), Some(duration)) => (end - duration, duration),
        _ => (start.unwrap_or(0.0), end.unwrap_or_else(|| milliseconds(vm)) - start.unwrap_or(0.0)),
    };
    Ok(add(vm, Entry::new(vm, Kind::Measure, name, span, options)?))
}
