//! `Event` and `CustomEvent`: <https://dom.spec.whatwg.org/#interface-event>

use std::cell::Cell;

use pancake_eval::{
    Attributes, Call, Completion, Field, Intrinsic, JsString, Key, Member, Object, Payload, Value, Vm, key,
    trace_fields,
};

use crate::api::class::{Printer, accessor, getter, instance, printed_form};
use crate::api::{method, performance};
use crate::errors::{option, require_arguments, require_this};

pub static EVENT: Intrinsic =
    Intrinsic::constructor("Event", 1, |vm, call| construct(vm, call, &PROTOTYPE), &PROTOTYPE)
        .with_members(PHASES);

const PHASES: &[Member] = &[
    Member::constant("NONE", 0.0).with(Attributes::ENUMERABLE),
    Member::constant("CAPTURING_PHASE", 1.0).with(Attributes::ENUMERABLE),
    Member::constant("AT_TARGET", 2.0).with(Attributes::ENUMERABLE),
    Member::constant("BUBBLING_PHASE", 3.0).with(Attributes::ENUMERABLE),
];

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &EVENT),
    method("initEvent", 1, initialize),
    method("stopImmediatePropagation", 0, |vm, call| {
        this(vm, call)?.skips_listeners.set(true);
        stop_propagation(vm, call, true)
    }),
    method("preventDefault", 0, cancel),
    getter("target", |vm, call| Ok(this(vm, call)?.target.get())),
    getter("currentTarget", |vm, call| Ok(this(vm, call)?.current_target().unwrap_or(Value::NULL))),
    getter("srcElement", |vm, call| Ok(this(vm, call)?.target.get())),
    getter("type", |vm, call| Ok(this(vm, call)?.kind.get().into())),
    getter("cancelable", |vm, call| Ok(this(vm, call)?.is_cancelable.get().into())),
    getter("defaultPrevented", |vm, call| Ok(this(vm, call)?.is_cancelled.get().into())),
    getter("timeStamp", |vm, call| Ok(this(vm, call)?.time_stamp.into())),
    method("composedPath", 0, |vm, call| Ok(vm.new_array(this(vm, call)?.current_target()).into())),
    getter("returnValue", |vm, call| Ok((!this(vm, call)?.is_cancelled.get()).into())),
    getter("bubbles", |vm, call| Ok(this(vm, call)?.bubbles.get().into())),
    getter("composed", |vm, call| Ok(this(vm, call)?.is_composed.into())),
    getter("eventPhase", |vm, call| Ok(if this(vm, call)?.is_in_flight.get() { 2 } else { 0 }.into())),
    accessor(
        "cancelBubble",
        |vm, call| Ok(this(vm, call)?.is_stopped.get().into()),
        |vm, call| stop_propagation(vm, call, call.arg(0).to_boolean()),
    ),
    method("stopPropagation", 0, |vm, call| stop_propagation(vm, call, true)),
    getter("isTrusted", |vm, call| Ok(this(vm, call)?.is_trusted.into())),
    printed_form(|vm, call| match Printer(vm, call) {
        printer if printer.is_too_deep() => Ok(printer.class_name().into()),
        printer => printer.class_with(&["type", "defaultPrevented", "cancelable", "timeStamp"], 1.0),
    }),
    Member::tag("Event"),
]);

pub static CUSTOM_EVENT: Intrinsic = Intrinsic::constructor(
    "CustomEvent",
    1,
    |vm, call| construct(vm, call, &CUSTOM_PROTOTYPE),
    &CUSTOM_PROTOTYPE,
)
.extending(&EVENT);

static CUSTOM_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CUSTOM_EVENT),
    getter("detail", |vm, call| Ok(this(vm, call)?.detail.get())),
    Member::tag("CustomEvent"),
])
.extending(&PROTOTYPE);

pub static MESSAGE_EVENT: Intrinsic =
    Intrinsic::constructor("MessageEvent", 1, construct_message, &MESSAGE_PROTOTYPE).extending(&EVENT);

static MESSAGE_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &MESSAGE_EVENT),
    getter("data", |vm, call| Ok(this(vm, call)?.detail.get())),
    getter("origin", |vm, call| message_field(vm, call, key!("origin"), || "".into())),
    getter("lastEventId", |vm, call| message_field(vm, call, key!("lastEventId"), || "".into())),
    getter("source", |vm, call| message_field(vm, call, key!("source"), || Value::NULL)),
    getter("ports", |vm, call| message_field(vm, call, key!("ports"), || vm.new_array([]).into())),
    Member::tag("MessageEvent"),
])
.extending(&PROTOTYPE);

pub struct Event {
    pub(super) kind: Field<JsString>,
    pub(super) target: Field,
    /// A `CustomEvent`'s `detail`, or a `MessageEvent`'s `data`.
    detail: Field,
    /// The other fields of a `MessageEvent`, if it has any.
    fields: Field<Option<Object>>,
    time_stamp: f64,
    is_trusted: bool,
    is_composed: bool,
    bubbles: Cell<bool>,
    is_cancelable: Cell<bool>,
    is_stopped: Cell<bool>,
    pub(super) is_cancelled: Cell<bool>,
    pub(super) is_in_flight: Cell<bool>,
    pub(super) skips_listeners: Cell<bool>,
    pub(super) is_in_passive_listener: Cell<bool>,
}

trace_fields!(Event { kind, target, detail, fields });

impl Payload for Event {}

impl Event {
    fn new(vm: &Vm, kind: &JsString) -> Event {
        Event {
            kind: Field::new(kind),
            target: Field::new(&Value::NULL),
            detail: Field::new(&Value::NULL),
            fields: Field::default(),
            time_stamp: performance::milliseconds(vm),
            is_trusted: false,
            is_composed: false,
            bubbles: false.into(),
            is_cancelable: false.into(),
            is_stopped: false.into(),
            is_cancelled: false.into(),
            is_in_flight: false.into(),
            skips_listeners: false.into(),
            is_in_passive_listener: false.into(),
        }
    }

    /// An event that the host fires.
    pub fn trusted(vm: &Vm, kind: &str) -> Object {
        Object::with_payload(
            Some(&vm.intrinsic(&PROTOTYPE)),
            Event { is_trusted: true, ..Event::new(vm, &kind.into()) },
        )
    }

    /// A `MessageEvent` that the host fires.
    pub fn message(vm: &Vm, kind: &str, data: &Value, ports: Vec<Value>) -> Object {
        let event = Event { is_trusted: true, detail: Field::new(data), ..Event::new(vm, &kind.into()) };
        let object = Object::with_payload(Some(&vm.intrinsic(&MESSAGE_PROTOTYPE)), event);
        if let Some(event) = object.payload::<Event>().filter(|_| !ports.is_empty()) {
            event.fields().insert(key!("ports"), vm.new_array(ports), Attributes::ALL);
        }
        object
    }

    fn fields(&self) -> Object {
        let fields = self.fields.get().unwrap_or_else(|| Object::with_prototype(None));
        self.fields.set(&Some(fields.clone()));
        fields
    }

    fn current_target(&self) -> Option<Value> {
        self.is_in_flight.get().then(|| self.target.get())
    }
}

fn this<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Event> {
    require_this(vm, call, "Event")
}

fn construct(vm: &Vm, call: Call, prototype: &'static Intrinsic) -> Completion<Value> {
    require_arguments(vm, call, &["type"])?;
    let (kind, flag) = (vm.to_string(call.arg(0))?, |key| Ok(option(vm, call.arg(1), key)?.to_boolean()));
    let (bubbles, is_cancelable) = (flag(key!("bubbles"))?.into(), flag(key!("cancelable"))?.into());
    let is_composed = flag(key!("composed"))?;
    let detail = match prototype {
        _ if std::ptr::eq(prototype, &PROTOTYPE) => Value::NULL,
        _ if std::ptr::eq(prototype, &MESSAGE_PROTOTYPE) => option(vm, call.arg(1), key!("data"))?,
        _ => option(vm, call.arg(1), key!("detail"))?,
    };
    let detail = if detail.is_undefined() { Value::NULL } else { detail };
    let event =
        Event { bubbles, is_cancelable, is_composed, detail: Field::new(&detail), ..Event::new(vm, &kind) };
    instance(vm, call, prototype, event)
}

fn construct_message(vm: &Vm, call: Call) -> Completion<Value> {
    let event = construct(vm, call, &MESSAGE_PROTOTYPE)?;
    for key in [key!("origin"), key!("lastEventId"), key!("source"), key!("ports")] {
        let value = match option(vm, call.arg(1), key)? {
            absent if absent.is_undefined() => continue,
            ports if key == key!("ports") => vm.new_array(vm.iterable_to_list(&ports)?).into(),
            source if key == key!("source") => source,
            text => vm.to_string(&text)?.into(),
        };
        event.payload::<Event>().inspect(|event| event.fields().insert(key, value, Attributes::ALL));
    }
    Ok(event)
}

fn message_field(vm: &Vm, call: Call, key: &Key, usual: impl FnOnce() -> Value) -> Completion<Value> {
    let fields = this(vm, call)?.fields();
    if fields.ordinary_get_own(key).is_none() {
        fields.insert(key, usual(), Attributes::ALL);
    }
    vm.get(&fields, key)
}

fn initialize(vm: &Vm, call: Call) -> Completion<Value> {
    require_arguments(vm, call, &["type"])?;
    let event = this(vm, call)?;
    if !event.is_in_flight.get() {
        event.kind.set(&vm.to_string(call.arg(0))?);
        event.bubbles.set(call.arg(1).to_boolean());
        event.is_cancelable.set(call.arg(2).to_boolean());
    }
    Ok(Value::UNDEFINED)
}

fn cancel(vm: &Vm, call: Call) -> Completion<Value> {
    let event = this(vm, call)?;
    if event.is_cancelable.get() && !event.is_in_passive_listener.get() {
        event.is_cancelled.set(true);
    }
    Ok(Value::UNDEFINED)
}

fn stop_propagation(vm: &Vm, call: Call, on: bool) -> Completion<Value> {
    this(vm, call)?.is_stopped.update(|was| was || on);
    Ok(Value::UNDEFINED)
}
