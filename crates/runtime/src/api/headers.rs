//! <https://fetch.spec.whatwg.org/#headers-class>

use std::cell::RefCell;

use indexmap::IndexMap;
use pancake_builtins::control::iterator;
use pancake_eval::{Call, Completion, Intrinsic, Member, Object, Payload, Trace, Tracer, Value, Vm, charge};

use super::checks::text;
use super::class::{Printer, export, instance, printed_form, record};
use super::method;
use super::pairs::{self, ENTRIES, KEYS, Pairs, VALUES};
use crate::errors::invalid_type;

pub static HEADERS: Intrinsic = Intrinsic::constructor("Headers", 0, construct, &PROTOTYPE);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &HEADERS),
    method("append", 2, |vm, call| write(vm, call, "append")),
    method("delete", 1, |vm, call| {
        let (headers, name) = named(vm, call, "delete")?;
        headers.change(vm)?.shift_remove(&name);
        Ok(Value::UNDEFINED)
    }),
    method("get", 1, |vm, call| {
        let (headers, name) = named(vm, call, "get")?;
        Ok(headers.fields.borrow().get(&name).map_or(Value::NULL, |field| field.combined().into()))
    }),
    method("has", 1, |vm, call| {
        let (headers, name) = named(vm, call, "has")?;
        Ok(headers.fields.borrow().contains_key(&name).into())
    }),
    method("set", 2, |vm, call| write(vm, call, "set")),
    method("getSetCookie", 0, |vm, call| {
        let fields = Headers::of(vm, call)?.fields.borrow();
        Ok(vm
            .new_array(fields.get(SET_COOKIE).iter().flat_map(|it| &it.values).map(|it| it.as_str().into()))
            .into())
    }),
    method("keys", 0, pairs::iterate::<Headers, KEYS>),
    method("values", 0, pairs::iterate::<Headers, VALUES>),
    export("entries", &ITERATE),
    method("forEach", 1, pairs::for_each::<Headers>),
    printed_form(print),
    Member::object("@@iterator", &ITERATE),
    Member::tag("Headers"),
]);

static ITERATE: Intrinsic = Intrinsic::function("entries", 0, pairs::iterate::<Headers, ENTRIES>);

static ITERATOR_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Member::iterator_next(pairs::step::<Headers>), Member::tag("Headers Iterator")])
        .extending(&iterator::PROTOTYPE);

/// For `fetch`, through `pancake:web`.
pub const INTERNALS: &[Member] = &[
    method("fixedHeaders", 1, |vm, call| {
        let headers = Headers::default();
        for [name, value] in vm.iterable_to_list(call.arg(0))?.as_chunks().0 {
            headers.write(vm, "append", name, value)?;
        }
        Ok(Headers { is_fixed: true, ..headers }.into_value(vm))
    }),
    method("copyHeaders", 1, |vm, call| {
        let Headers { fields, is_fixed, .. } = given(vm, call)?;
        Ok(Headers { fields: fields.clone(), is_fixed: *is_fixed, ..Headers::default() }.into_value(vm))
    }),
    method("headerList", 1, |vm, call| {
        let pair =
            |field: &HeaderField| vm.new_array([field.name.as_str().into(), field.combined().into()]).into();
        Ok(vm.new_array(given(vm, call)?.fields.borrow().values().map(pair).collect::<Vec<Value>>()).into())
    }),
    method("isToken", 1, |vm, call| Ok(is_token(text(vm, call, 0)?.as_bytes()).into())),
];

fn given<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Headers> {
    call.arg(0).payload().ok_or_else(|| invalid_type(vm, "headers", "an instance of Headers", call.arg(0)))
}

/// The one field whose values cannot be joined.
const SET_COOKIE: &str = "set-cookie";

#[derive(Clone)]
struct HeaderField {
    /// As it was first written.
    name: String,
    values: Vec<String>,
}

impl HeaderField {
    /// The name is also its key.
    fn size(&self) -> usize {
        size_of::<HeaderField>()
            + 2 * self.name.len()
            + self.values.iter().map(|value| size_of::<String>() + value.len()).sum::<usize>()
    }

    fn combined(&self) -> String {
        self.values.join(if self.name.eq_ignore_ascii_case("cookie") { "; " } else { ", " })
    }
}

/// Every character in it is below U+0100, and stands for one byte.
#[derive(Default)]
pub struct Headers {
    /// By name in lower case.
    fields: RefCell<IndexMap<String, HeaderField>>,
    /// What iteration gives. A change empties it.
    sorted: RefCell<Vec<[String; 2]>>,
    /// Those of a response that was received cannot be changed.
    is_fixed: bool,
}

impl Trace for Headers {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count(self.fields.borrow().values().map(HeaderField::size).sum());
    }
}

impl Payload for Headers {}

impl Headers {
    fn into_value(self, vm: &Vm) -> Value {
        Object::with_payload(Some(&vm.intrinsic(&PROTOTYPE)), self).into()
    }

    fn change(&self, vm: &Vm) -> Completion<std::cell::RefMut<'_, IndexMap<String, HeaderField>>> {
        if self.is_fixed {
            return Err(vm.type_error("immutable"));
        }
        self.sorted.take();
        Ok(self.fields.borrow_mut())
    }

    /// Does what the method of this name does: `set` or `append`.
    fn write(&self, vm: &Vm, action: &str, name: &Value, value: &Value) -> Completion<()> {
        let (name, value) = (header_name(vm, action, name)?, byte_string(vm, value)?);
        let value = value.trim_matches([' ', '\t', '\r', '\n']);
        if value.contains(['\0', '\r', '\n']) {
            return Err(vm.type_error(format!("Headers.{action}: \"{value}\" is an invalid header value.")));
        }
        charge(size_of::<HeaderField>() + name.len() + value.len());
        let (mut fields, key) = (self.change(vm)?, name.to_ascii_lowercase());
        match fields.get_mut(&key).filter(|_| action == "append") {
            Some(field) => field.values.push(value.into()),
            None => drop(fields.insert(key, HeaderField { name, values: vec![value.into()] })),
        }
        Ok(())
    }
}

impl Pairs for Headers {
    const CLASS: &str = "Headers";

    fn iterator_prototype() -> &'static Intrinsic {
        &ITERATOR_PROTOTYPE
    }

    fn pair(&self, index: usize) -> Option<[Value; 2]> {
        let mut sorted = self.sorted.borrow_mut();
        if sorted.is_empty() {
            for (name, field) in self.fields.borrow().iter() {
                let values = if name == SET_COOKIE { field.values.clone() } else { vec![field.combined()] };
                sorted.extend(values.into_iter().map(|value| [name.clone(), value]));
            }
            sorted.sort_by(|[left, _], [right, _]| left.cmp(right));
        }
        Some(sorted.get(index)?.each_ref().map(|text| text.as_str().into()))
    }
}

fn byte_string(vm: &Vm, value: &Value) -> Completion<String> {
    let text = vm.to_string(value)?;
    if let Some((index, unit)) = text.units().iter().enumerate().find(|&(_, unit)| unit > 255) {
        return Err(vm.type_error(format!(
            "Cannot convert argument to a ByteString because the character at index {index} has a value of \
             {unit} which is greater than 255."
        )));
    }
    Ok(text.to_string())
}

/// <https://www.rfc-editor.org/rfc/rfc9110#name-tokens>
pub fn is_token(text: &[u8]) -> bool {
    let is_allowed = |byte: &u8| matches!(byte, b'^'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'#'..=b'\'' | b'!' | b'*' | b'+' | b'-' | b'.' | b'|' | b'~');
    !text.is_empty() && text.iter().all(is_allowed)
}

fn header_name(vm: &Vm, action: &str, value: &Value) -> Completion<String> {
    let name = byte_string(vm, value)?;
    if !is_token(name.as_bytes()) {
        return Err(vm.type_error(format!("Headers.{action}: \"{name}\" is an invalid header name.")));
    }
    Ok(name)
}

fn this<'a>(vm: &Vm, call: Call<'a>, action: &str, wanted: usize) -> Completion<&'a Headers> {
    let (found, plural) = (call.args().len(), if wanted > 1 { "s" } else { "" });
    if found < wanted {
        let only = if found > 0 { "only " } else { "" };
        return Err(vm.type_error(format!(
            "Headers.{action}: {wanted} argument{plural} required, but {only}{found} found."
        )));
    }
    Headers::of(vm, call)
}

fn named<'a>(vm: &Vm, call: Call<'a>, action: &str) -> Completion<(&'a Headers, String)> {
    Ok((this(vm, call, action, 1)?, header_name(vm, action, call.arg(0))?.to_ascii_lowercase()))
}

fn write(vm: &Vm, call: Call, action: &str) -> Completion<Value> {
    this(vm, call, action, 2)?.write(vm, action, call.arg(0), call.arg(1)).map(|()| Value::UNDEFINED)
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let object = instance(vm, call, &PROTOTYPE, Headers::default())?;
    let headers: &Headers = object.payload().expect("it was just made");
    if let Some(source) = call.arg(0).as_object() {
        let refuse = |length| {
            vm.type_error(format!(
                "Headers constructor: expected name/value pair to be length 2, found {length}."
            ))
        };
        pairs::read_pairs(vm, source, refuse, |name, value| headers.write(vm, "append", name, value))?;
    } else if !call.arg(0).is_undefined() {
        return Err(vm.type_error(
            "Headers constructor: Argument 1 could not be converted to one of: sequence<sequence<ByteString>>, \
             record<ByteString, ByteString>.",
        ));
    }
    Ok(object)
}

fn print(vm: &Vm, call: Call) -> Completion<Value> {
    let headers = Headers::of(vm, call)?;
    let fields = record(
        vm,
        headers.fields.borrow().values().map(|field| (field.name.as_str(), field.combined().into())),
    );
    Ok(format!("Headers {}", Printer(vm, call).show(fields.as_value(), 0.0)?).into())
}
