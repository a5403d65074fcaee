//! Received headers and trailers as objects. They stay the text that the decoder has checked until
//! a program asks for them.

use indexmap::IndexMap;
use pancake_eval::{Attributes, Call, Completion, Key, Object, Units, Value, Vm};
use rustc_hash::FxBuildHasher;

use super::{latin1, string};

/// Of several of these, only the first counts.
const SINGLE: &str = "age authorization content-length content-type etag expires from host if-modified-since \
    if-unmodified-since last-modified location max-forwards proxy-authorization referer retry-after server \
    user-agent";

fn fields(lines: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', lines).filter_map(move |end| {
        let line = &lines[std::mem::replace(&mut start, end + 1)..end];
        let colon = line.iter().position(|&byte| byte == b':')?;
        Some((&line[..colon], line[colon + 1..].trim_ascii()))
    })
}

pub fn lowercase_key(name: &[u8]) -> Key {
    match [0; 40].get_mut(..name.len()) {
        Some(short) => {
            short.copy_from_slice(name);
            short.make_ascii_lowercase();
            Key::from_units(Units::Latin1(short))
        }
        None => Key::from_units(Units::Latin1(&name.to_ascii_lowercase())),
    }
}

fn grouped(lines: &[u8]) -> IndexMap<Key, Vec<&[u8]>, FxBuildHasher> {
    let mut groups: IndexMap<_, Vec<_>, _> = IndexMap::default();
    fields(lines).for_each(|(name, value)| groups.entry(lowercase_key(name)).or_default().push(value));
    groups
}

fn list<'a>(vm: &Vm, texts: impl IntoIterator<Item = &'a [u8]>) -> Value {
    vm.new_array(texts.into_iter().map(string).collect::<Vec<_>>()).into()
}

/// `rawHeaders`
pub fn raw(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(list(vm, fields(latin1(call.arg(0))).flat_map(|(name, value)| [name, value])))
}

/// `headersDistinct`
pub fn distinct(vm: &Vm, call: Call) -> Completion<Value> {
    let object = Object::with_prototype(None);
    for (key, values) in grouped(latin1(call.arg(0))) {
        object.insert(&key, list(vm, values), Attributes::ALL);
    }
    Ok(object.into())
}

/// `headers`
pub fn merged(vm: &Vm, call: Call) -> Completion<Value> {
    let (lines, joins_all) = (latin1(call.arg(0)), call.arg(1).to_boolean());
    let (object, mut has_lists) = (vm.new_object_with_capacity(8), false);
    for (name, value) in fields(lines).filter(|(name, _)| !name.eq_ignore_ascii_case(b"__proto__")) {
        let key = lowercase_key(name);
        if object.ordinary_get_own(&key).is_some() {
            has_lists = true;
        } else {
            has_lists |= name.eq_ignore_ascii_case(b"set-cookie");
            object.insert(&key, string(value), Attributes::ALL);
        }
    }
    for (key, values) in if has_lists { grouped(lines) } else { IndexMap::default() } {
        let value = match key.to_string().as_str() {
            "set-cookie" => list(vm, values),
            "cookie" => string(&values.join(&b"; "[..])),
            name if name == "__proto__" || values.len() == 1 => continue,
            name if !joins_all && SINGLE.split(' ').any(|single| single == name) => continue,
            _ => string(&values.join(&b", "[..])),
        };
        object.insert(&key, value, Attributes::ALL);
    }
    Ok(object.into())
}
