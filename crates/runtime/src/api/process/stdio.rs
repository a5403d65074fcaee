//! `process.stdout` and `process.stderr`. Their writes never wait, so they are no streams yet.

use pancake_eval::{Attributes, Call, Completion, Intrinsic, Member, Property, Realm, Value, Vm};

use crate::api::{events, method};
use crate::errors::{invalid_type, unsupported};
use crate::{State, Stream};

pub static STDOUT: Intrinsic = Intrinsic::object(&[
    method("write", 3, |vm, call| write(vm, call, Stream::Stdout)),
    Member::constant("fd", 1.0).with(Attributes::ALL),
    Member::computed("isTTY", |realm| is_terminal(realm, Stream::Stdout)),
])
.extending(&events::PROTOTYPE);

pub static STDERR: Intrinsic = Intrinsic::object(&[
    method("write", 3, |vm, call| write(vm, call, Stream::Stderr)),
    Member::constant("fd", 2.0).with(Attributes::ALL),
    Member::computed("isTTY", |realm| is_terminal(realm, Stream::Stderr)),
])
.extending(&events::PROTOTYPE);

fn is_terminal(realm: &Realm, stream: Stream) -> Property {
    let is_terminal = State::of(realm.vm()).output.is_terminal(stream);
    Property::data(if is_terminal { Value::TRUE } else { Value::UNDEFINED }, Attributes::ALL)
}

fn write(vm: &Vm, call: Call, stream: Stream) -> Completion<Value> {
    let (state, chunk) = (State::of(vm), call.arg(0));
    let encoding = call.arg(1).as_string().map(|name| name.to_string().to_ascii_lowercase());
    let bytes = match (chunk.as_string(), chunk.as_object().and_then(|object| object.as_typed_array())) {
        (Some(text), _) => match encoding.as_deref() {
            None | Some("utf8" | "utf-8") => text.to_string().into_bytes(),
            Some(other) => return Err(unsupported(vm, &format!("writing to standard streams as {other}"))),
        },
        (_, Some(array)) => match array.length() {
            Some(length) => array.bytes().to_vec(array.byte_offset(), length * array.element_type.size()),
            None => Vec::new(),
        },
        _ => return Err(invalid_type(vm, "chunk", "of type string or an instance of TypedArray", chunk)),
    };
    state.write(vm, stream, &bytes)?;
    if let Some(callback) = call.args_from(1).iter().find(|argument| argument.is_callable()) {
        state.event_loop.next_tick(vm, "a write", callback, &[Value::NULL]);
    }
    Ok(Value::TRUE)
}
