//! `PerformanceMark` and `PerformanceMeasure`.

use pancake_eval::{
    Call, Completion, Field, Intrinsic, Member, Payload, Trace, Tracer, Value, Vm, charge, key,
};

use crate::api::class::{Printer, getter, instance, printed_form};
use crate::api::clone::Message;
use crate::api::{illegal_constructor, method};
use crate::errors::{option, require_this};

const FIELDS: &[&str] = &["name", "entryType", "startTime", "duration", "detail"];

pub static ENTRY: Intrinsic = Intrinsic::constructor("PerformanceEntry", 0, illegal_constructor, &PROTOTYPE);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &ENTRY),
    getter("name", |vm, call| Ok(this(vm, call)?.name.as_str().into())),
    getter("entryType", |vm, call| Ok(this(vm, call)?.kind.name().into())),
    getter("startTime", |vm, call| Ok(this(vm, call)?.start.into())),
    getter("duration", |vm, call| Ok(this(vm, call)?.duration.into())),
    getter("detail", |vm, call| Ok(this(vm, call)?.detail.get())),
    method("toJSON", 0, |vm, call| Printer(vm, call).properties(FIELDS)),
    printed_form(|vm, call| Printer(vm, call).class_with(FIELDS, 1.0)),
]);

pub static MARK: Intrinsic =
    Intrinsic::constructor("PerformanceMark", 1, construct_mark, &MARK_PROTOTYPE).extending(&ENTRY);

static MARK_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Member::object("constructor", &MARK), Member::tag("PerformanceMark")])
        .extending(&PROTOTYPE);

pub static MEASURE: Intrinsic =
    Intrinsic::constructor("PerformanceMeasure", 0, illegal_constructor, &MEASURE_PROTOTYPE)
        .extending(&ENTRY);

static MEASURE_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Member::object("constructor", &MEASURE), Member::tag("PerformanceMeasure")])
        .extending(&PROTOTYPE);

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Mark,
    Measure,
}

impl Kind {
    pub fn name(self) -> &'static str {
        if self == Kind::Mark { "mark" } else { "measure" }
    }

    pub fn prototype(self) -> &'static Intrinsic {
        if self == Kind::Mark { &MARK_PROTOTYPE } else { &MEASURE_PROTOTYPE }
    }
}

pub struct Entry {
    pub kind: Kind,
    pub start: f64,
    name: String,
    duration: f64,
    detail: Field,
}

impl Trace for Entry {
    fn trace(&self, tracer: &mut Tracer) {
        self.detail.trace(tracer);
        tracer.count(self.name.len());
    }
}

impl Payload for Entry {}

impl Entry {
    pub fn new(
        vm: &Vm,
        kind: Kind,
        name: String,
        (start, duration): (f64, f64),
        options: &Value,
    ) -> Completion<Entry> {
        let detail = match option(vm, options, key!("detail"))? {
            detail if detail.is_nullish() => Value::NULL,
            detail => Message::write(vm, &detail, &[])?.read(vm)?,
        };
        charge(name.len());
        Ok(Entry { kind, start, name, duration, detail: Field::new(&detail) })
    }

    /// What is not given matches anything.
    pub fn is(&self, name: Option<&str>, kind: Option<&str>) -> bool {
        name.is_none_or(|name| name == self.name) && kind.is_none_or(|kind| kind == self.kind.name())
    }
}

fn this<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Entry> {
    require_this(vm, call, "PerformanceEntry")
}

fn construct_mark(vm: &Vm, call: Call) -> Completion<Value> {
    instance(vm, call, &MARK_PROTOTYPE, super::new_mark(vm, call)?)
}
