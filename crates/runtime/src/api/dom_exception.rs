//! <https://webidl.spec.whatwg.org/#idl-DOMException>

use pancake_builtins::fundamental::error;
use pancake_eval::{
    Attributes, Call, Completion, Field, Intrinsic, JsString, Member, Object, Payload, Thrown, Value, Vm,
    key, trace_fields,
};

use super::class::{attach, attached, getter};
use crate::errors::invalid_this;

pub static DOM_EXCEPTION: Intrinsic =
    Intrinsic::constructor("DOMException", 0, construct, &PROTOTYPE).with_members(&CONSTANTS);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &DOM_EXCEPTION),
    getter("name", |vm, call| Ok(this(vm, call)?.0.into())),
    getter("message", |vm, call| Ok(this(vm, call)?.1.into())),
    getter("code", code),
    Member::group(&CONSTANTS),
    Member::tag("DOMException"),
])
.extending(&error::PROTOTYPE);

/// The legacy codes from 1 up: each one's constant, and the name that has it, if any does.
const CODES: [(&str, Option<&str>); 25] = [
    ("INDEX_SIZE_ERR", Some("IndexSizeError")),
    ("DOMSTRING_SIZE_ERR", None),
    ("HIERARCHY_REQUEST_ERR", Some("HierarchyRequestError")),
    ("WRONG_DOCUMENT_ERR", Some("WrongDocumentError")),
    ("INVALID_CHARACTER_ERR", Some("InvalidCharacterError")),
    ("NO_DATA_ALLOWED_ERR", None),
    ("NO_MODIFICATION_ALLOWED_ERR", Some("NoModificationAllowedError")),
    ("NOT_FOUND_ERR", Some("NotFoundError")),
    ("NOT_SUPPORTED_ERR", Some("NotSupportedError")),
    ("INUSE_ATTRIBUTE_ERR", Some("InUseAttributeError")),
    ("INVALID_STATE_ERR", Some("InvalidStateError")),
    ("SYNTAX_ERR", Some("SyntaxError")),
    ("INVALID_MODIFICATION_ERR", Some("InvalidModificationError")),
    ("NAMESPACE_ERR", Some("NamespaceError")),
    ("INVALID_ACCESS_ERR", Some("InvalidAccessError")),
    ("VALIDATION_ERR", None),
    ("TYPE_MISMATCH_ERR", Some("TypeMismatchError")),
    ("SECURITY_ERR", Some("SecurityError")),
    ("NETWORK_ERR", Some("NetworkError")),
    ("ABORT_ERR", Some("AbortError")),
    ("URL_MISMATCH_ERR", Some("URLMismatchError")),
    ("QUOTA_EXCEEDED_ERR", Some("QuotaExceededError")),
    ("TIMEOUT_ERR", Some("TimeoutError")),
    ("INVALID_NODE_TYPE_ERR", Some("InvalidNodeTypeError")),
    ("DATA_CLONE_ERR", Some("DataCloneError")),
];

static CONSTANTS: [Member; CODES.len()] = {
    let (mut members, mut index) = ([Member::group(&[]); CODES.len()], 0);
    while index < CODES.len() {
        members[index] = Member::constant(CODES[index].0, index as f64 + 1.0).with(Attributes::ENUMERABLE);
        index += 1;
    }
    members
};

struct Details {
    name: Field<JsString>,
    message: Field<JsString>,
}

trace_fields!(Details { name, message });

impl Payload for Details {}

fn create(vm: &Vm, prototype: &Object, name: &JsString, message: &JsString) -> Completion<Object> {
    let exception = vm.new_bare_error(prototype);
    attach(vm, &exception, Details { name: Field::new(name), message: Field::new(message) });
    vm.capture_stack(&exception, None)?;
    Ok(exception)
}

pub fn new_dom_exception(vm: &Vm, name: &str, message: &str) -> Completion<Object> {
    create(vm, &vm.intrinsic(&PROTOTYPE), &name.into(), &message.into())
}

#[cold]
pub fn throw_dom_exception(vm: &Vm, name: &str, message: &str) -> Thrown {
    new_dom_exception(vm, name, message).map_or_else(|thrown| thrown, |exception| vm.throw(exception))
}

/// `None` unless the value is a `DOMException`.
pub fn name_and_message(vm: &Vm, value: &Value) -> Option<(JsString, JsString)> {
    attached::<Details>(vm, value).payload().map(|it: &Details| (it.name.get(), it.message.get()))
}

fn this(vm: &Vm, call: Call) -> Completion<(JsString, JsString)> {
    name_and_message(vm, call.this()).ok_or_else(|| invalid_this(vm, "DOMException"))
}

/// `new DOMException(message, name)` or `new DOMException(message, { name, cause })`
fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let prototype = vm.prototype_from_constructor(vm.require_new(call)?, &PROTOTYPE)?;
    let text = |value: &Value, default: &str| {
        if value.is_undefined() { Ok(default.into()) } else { vm.to_string(value) }
    };
    let (message, options) = (text(call.arg(0), "")?, call.arg(1).as_object());
    let name = options.map_or_else(|| Ok(call.arg(1).clone()), |options| vm.get(options, key!("name")))?;
    let exception = create(vm, &prototype, &text(&name, "Error")?, &message)?;
    if let Some(options) = options
        && vm.has_property(options, key!("cause"))?
    {
        exception.insert(key!("cause"), vm.get(options, key!("cause"))?, Attributes::HIDDEN);
    }
    Ok(exception.into())
}

fn code(vm: &Vm, call: Call) -> Completion<Value> {
    let (name, _) = this(vm, call)?;
    let position = CODES.iter().position(|(_, other)| other.is_some_and(|other| name == *other));
    Ok(position.map_or(0, |index| index + 1).into())
}
