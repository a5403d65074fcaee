//! The standard streams of `process`. Writes never wait, and take no part in the streams' queueing.
//!
//! What most programs use of them is here. They become streams, in `js/tty.js`, when more is asked.

use pancake_eval::{Attributes, Call, Completion, Intrinsic, Member, Property, Realm, Value, Vm};

use crate::api::buffer::{Encoding, require_data};
use crate::api::class::accessor;
use crate::api::{events, method, tty};
use crate::modules::{layer, stand_in};
use crate::{State, Stream};

pub const MEMBERS: &[Member] = &[
    Member::computed("stdin", |realm| as_stream(realm, &STDIN, "adoptInput")),
    Member::computed("stdout", |realm| as_stream(realm, &STDOUT, "adoptOutput")),
    Member::computed("stderr", |realm| as_stream(realm, &STDERR, "adoptOutput")),
];

static STDIN: Intrinsic = Intrinsic::object(&identity::<0>()).extending(&events::PROTOTYPE);
static STDOUT: Intrinsic =
    Intrinsic::object(&[Member::group(&identity::<1>()), Member::group(&output::<1>())])
        .extending(&events::PROTOTYPE);
static STDERR: Intrinsic =
    Intrinsic::object(&[Member::group(&identity::<2>()), Member::group(&output::<2>())])
        .extending(&events::PROTOTYPE);

fn as_stream(realm: &Realm, which: &'static Intrinsic, adopter: &'static str) -> Property {
    let stream = realm.intrinsic(which);
    stand_in::inherit_later(&stream, "tty", adopter);
    Property::data(stream, Attributes::ALL)
}

const fn identity<const FD: i32>() -> [Member; 2] {
    [
        Member::constant("fd", FD as f64).with(Attributes::ALL),
        Member::computed("isTTY", |realm| {
            let is_terminal = tty::is_terminal(realm.vm(), FD);
            Property::data(if is_terminal { Value::TRUE } else { Value::UNDEFINED }, Attributes::ALL)
        }),
    ]
}

const fn output<const FD: i32>() -> [Member; 4] {
    [
        method("write", 3, |vm, call| write(vm, call, if FD == 1 { Stream::Stdout } else { Stream::Stderr })),
        Member::computed("_isStdio", |_| Property::data(true, Attributes::ALL)),
        accessor(
            "columns",
            |vm, _| Ok(tty::size(vm, FD).map(|[columns, _]| columns).unwrap_or_default()),
            |vm, call| layer::settle(vm, call.this(), "columns", call.arg(0).clone()),
        ),
        accessor(
            "rows",
            |vm, _| Ok(tty::size(vm, FD).map(|[_, rows]| rows).unwrap_or_default()),
            |vm, call| layer::settle(vm, call.this(), "rows", call.arg(0).clone()),
        ),
    ]
}

fn write(vm: &Vm, call: Call, stream: Stream) -> Completion<Value> {
    let encoding =
        if call.arg(1).as_string().is_some() { Encoding::of(vm, call.arg(1))? } else { Encoding::Utf8 };
    let (state, bytes) = (State::of(vm), require_data(vm, "chunk", call.arg(0), encoding)?);
    state.write(vm, stream, &bytes)?;
    if let Some(callback) = call.args_from(1).iter().find(|argument| argument.is_callable()) {
        state.event_loop.next_tick(vm, "a write", callback, &[Value::NULL]);
    }
    Ok(Value::TRUE)
}
