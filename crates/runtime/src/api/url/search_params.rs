//! <https://url.spec.whatwg.org/#interface-urlsearchparams>

use std::cell::RefCell;

use pancake_builtins::control::iterator;
use pancake_eval::{
    Call, Completion, ErrorKind, Field, Intrinsic, Member, Object, Payload, Trace, Tracer, Value, Vm, charge,
    key,
};
use url::form_urlencoded;

use super::{Url, text};
use crate::api::buffer::check_text_length;
use crate::api::class::{Printer, export, getter, instance, printed_form};
use crate::api::method;
use crate::api::pairs::{self, ENTRIES, KEYS, PairIterator, Pairs, VALUES};
use crate::console::style::strip_controls;
use crate::errors::{require_arguments, require_this, throw_coded};

pub static SEARCH_PARAMS: Intrinsic = Intrinsic::constructor("URLSearchParams", 0, construct, &PROTOTYPE);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &SEARCH_PARAMS),
    getter("size", |vm, call| Ok(SearchParams::of(vm, call)?.list.borrow().len().into())),
    method("append", 2, |vm, call| {
        let pair = new_pair(vm, call)?;
        change(vm, call, |list| list.push(pair))
    }),
    method("delete", 1, |vm, call| {
        let is_named = matcher(vm, call, call.arg(1))?;
        change(vm, call, |list| list.retain(|pair| !is_named(pair)))
    }),
    method("get", 1, |vm, call| Ok(find(vm, call, &Value::UNDEFINED, 1)?.pop().unwrap_or(Value::NULL))),
    method("getAll", 1, |vm, call| Ok(vm.new_array(find(vm, call, &Value::UNDEFINED, usize::MAX)?).into())),
    method("has", 1, |vm, call| Ok((!find(vm, call, call.arg(1), 1)?.is_empty()).into())),
    method("set", 2, set),
    method("sort", 0, |vm, call| {
        change(vm, call, |list| list.sort_by(|left, right| left.0.encode_utf16().cmp(right.0.encode_utf16())))
    }),
    export("entries", &ITERATE),
    method("forEach", 1, pairs::for_each::<SearchParams>),
    method("keys", 0, pairs::iterate::<SearchParams, KEYS>),
    method("values", 0, pairs::iterate::<SearchParams, VALUES>),
    method("toString", 0, |vm, call| {
        let query = SearchParams::of(vm, call)?.serialize();
        check_text_length(vm, query.len()).map(|()| query.into())
    }),
    printed_form(print),
    Member::tag("URLSearchParams"),
    Member::object("@@iterator", &ITERATE),
]);

static ITERATE: Intrinsic = Intrinsic::function("entries", 0, pairs::iterate::<SearchParams, ENTRIES>);

static ITERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::iterator_next(pairs::step::<SearchParams>),
    printed_form(print_iterator),
    Member::tag("URLSearchParams Iterator"),
])
.extending(&iterator::PROTOTYPE);

type Pair = (String, String);

#[derive(Default)]
pub struct SearchParams {
    list: RefCell<Vec<Pair>>,
    /// The `URL` whose query this is, if any.
    url: Field,
}

impl Trace for SearchParams {
    fn trace(&self, tracer: &mut Tracer) {
        self.url.trace(tracer);
        tracer.count(self.list.borrow().iter().map(size).sum());
    }
}

impl Payload for SearchParams {}

fn size((name, value): &Pair) -> usize {
    size_of::<Pair>() + name.len() + value.len()
}

impl SearchParams {
    pub fn of_url(vm: &Vm, url: &Value) -> Value {
        let params = SearchParams { url: Field::new(url), ..SearchParams::default() };
        Object::with_payload(Some(&vm.intrinsic(&PROTOTYPE)), params).into()
    }

    pub fn read(&self, query: &str) {
        self.list.replace(form_urlencoded::parse(query.as_bytes()).into_owned().collect());
        charge(self.list.borrow().iter().map(size).sum());
    }

    pub fn serialize(&self) -> String {
        form_urlencoded::Serializer::new(String::new()).extend_pairs(self.list.borrow().iter()).finish()
    }
}

impl Pairs for SearchParams {
    const CLASS: &str = "URLSearchParams";

    fn iterator_prototype() -> &'static Intrinsic {
        &ITERATOR_PROTOTYPE
    }

    fn pair(&self, index: usize) -> Option<[Value; 2]> {
        self.list.borrow().get(index).map(|(name, value)| [name.as_str().into(), value.as_str().into()])
    }
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let object = instance(vm, call, &PROTOTYPE, SearchParams::default())?;
    let params: &SearchParams = object.payload().expect("it was just made");
    if let Some(source) = call.arg(0).as_object() {
        let message = "Each query pair must be an iterable [name, value] tuple";
        let refuse = |_| throw_coded(vm, ErrorKind::Type, "ERR_INVALID_TUPLE", message);
        pairs::read_pairs(vm, source, refuse, |name, value| {
            to_pair(vm, name, value).map(|pair| params.list.borrow_mut().push(pair))
        })?;
    } else if !call.arg(0).is_nullish() {
        let query = text(vm, call.arg(0))?;
        params.read(query.strip_prefix('?').unwrap_or(&query));
    }
    Ok(object)
}

fn change(vm: &Vm, call: Call, edit: impl FnOnce(&mut Vec<Pair>)) -> Completion<Value> {
    let params = SearchParams::of(vm, call)?;
    edit(&mut params.list.borrow_mut());
    params.url.get().payload::<Url>().inspect(|url| url.is_query_stale.set(true));
    Ok(Value::UNDEFINED)
}

fn to_pair(vm: &Vm, name: &Value, value: &Value) -> Completion<Pair> {
    Ok((text(vm, name)?, text(vm, value)?)).inspect(|pair| charge(size(pair)))
}

fn new_pair(vm: &Vm, call: Call) -> Completion<Pair> {
    require_arguments(vm, call, &["name", "value"])?;
    to_pair(vm, call.arg(0), call.arg(1))
}

/// Tests for the call's name, and for the value unless that is `undefined`.
fn matcher(vm: &Vm, call: Call, value: &Value) -> Completion<impl Fn(&Pair) -> bool + use<>> {
    require_arguments(vm, call, &["name"])?;
    let (name, value) =
        (text(vm, call.arg(0))?, (!value.is_undefined()).then(|| text(vm, value)).transpose()?);
    Ok(move |pair: &Pair| pair.0 == name && value.as_ref().is_none_or(|value| pair.1 == *value))
}

fn find(vm: &Vm, call: Call, value: &Value, most: usize) -> Completion<Vec<Value>> {
    let is_named = matcher(vm, call, value)?;
    let list = SearchParams::of(vm, call)?.list.borrow();
    Ok(list.iter().filter(|pair| is_named(pair)).take(most).map(|(_, value)| value.as_str().into()).collect())
}

fn set(vm: &Vm, call: Call) -> Completion<Value> {
    let pair = new_pair(vm, call)?;
    change(vm, call, |list| {
        let first = list.iter().position(|(name, _)| *name == pair.0).unwrap_or(list.len());
        list.retain(|(name, _)| *name != pair.0);
        list.insert(first, pair);
    })
}

fn print(vm: &Vm, call: Call) -> Completion<Value> {
    let (params, printer) = (SearchParams::of(vm, call)?, Printer(vm, call));
    if printer.is_too_deep() {
        return printer.stylize("[Object]", "special");
    }
    let show = |[name, value]: [Value; 2]| {
        Ok(format!("{} => {}", printer.show(&name, 1.0)?, printer.show(&value, 1.0)?))
    };
    let items = (0..).map_while(|index| params.pair(index)).map(show).collect::<Completion<Vec<_>>>()?;
    let length = strip_controls(&items.join(", ")).encode_utf16().count();
    let room = printer.option(key!("breakLength"))?.as_number().unwrap_or(80.0);
    Ok(braced(&printer.class_name(), &items, length as f64 > room))
}

fn print_iterator(vm: &Vm, call: Call) -> Completion<Value> {
    let (iterator, printer) =
        (require_this::<PairIterator>(vm, call, "URLSearchParamsIterator")?, Printer(vm, call));
    if printer.is_too_deep() {
        return printer.stylize("[Object]", "special");
    }
    let items: Vec<_> =
        (iterator.position.get()..).map_while(|index| iterator.item::<SearchParams>(vm, index)).collect();
    let is_long = printer.show(vm.new_array(items.clone()).as_value(), 1.0)?.contains('\n');
    let items = items.iter().map(|item| printer.show(item, 1.0)).collect::<Completion<Vec<_>>>()?;
    Ok(braced("URLSearchParams Iterator", &items, is_long))
}

fn braced(name: &str, items: &[String], is_long: bool) -> Value {
    match items {
        [] => format!("{name} {{}}").into(),
        _ if is_long => format!("{name} {{\n  {} }}", items.join(",\n  ")).into(),
        _ => format!("{name} {{ {} }}", items.join(", ")).into(),
    }
}
