//! Finding one string in another, in linear time.

use memchr::memmem;
use pancake_eval::{Call, Completion, JsString, Member, Units, Value, Vm};

use super::{clamped, this_string};
use crate::index_or_minus_one;
use crate::regexp::is_regexp;

pub(super) const METHODS: &[Member] = &[
    Member::method("endsWith", 1, ends_with),
    Member::method("includes", 1, includes),
    Member::method("indexOf", 1, index_of),
    Member::method("lastIndexOf", 1, last_index_of),
    Member::method("startsWith", 1, starts_with),
];

/// The first match, or with `backwards` the last.
fn locate(text: Units, wanted: Units, backwards: bool) -> Option<usize> {
    let find = |text: &[u8], wanted: &[u8]| match (wanted, backwards) {
        (&[byte], false) => memchr::memchr(byte, text),
        (_, false) => memmem::find(text, wanted),
        (_, true) => memmem::rfind(text, wanted),
    };
    match (text, wanted) {
        (Units::Latin1(text), Units::Latin1(wanted)) => find(text, wanted),
        (Units::Latin1(text), Units::Utf16(wanted)) => {
            find(text, &wanted.iter().map(|&unit| u8::try_from(unit).ok()).collect::<Option<Vec<_>>>()?)
        }
        (Units::Utf16(text), _) if wanted.len() == 1 && !backwards => {
            text.iter().position(|&unit| unit == wanted.at(0))
        }
        (Units::Utf16(text), _) => {
            let wanted = wanted.to_utf16();
            let at = find(bytemuck::cast_slice(text), bytemuck::cast_slice(&wanted))?;
            // Bytes can also match from the middle of a unit. Trying again after each such match
            // would take quadratic time.
            if at % 2 == 0 {
                Some(at / 2)
            } else if backwards {
                let reversed: Vec<_> = wanted.into_iter().rev().collect();
                find_units(text.iter().rev(), &reversed).map(|offset| text.len() - offset - reversed.len())
            } else {
                find_units(text.iter(), &wanted)
            }
        }
    }
}

/// Knuth, Morris and Pratt's search. `wanted` is not empty.
#[cold]
fn find_units<'a>(mut text: impl Iterator<Item = &'a u16>, wanted: &[u16]) -> Option<usize> {
    // For each prefix of `wanted`, the length of the longest shorter one that it ends with.
    let mut borders = vec![0u32; wanted.len()];
    let extend = |borders: &[u32], mut matched: usize, unit: u16| {
        while matched > 0 && wanted[matched] != unit {
            matched = borders[matched - 1] as usize;
        }
        matched + usize::from(wanted[matched] == unit)
    };
    for index in 1..wanted.len() {
        borders[index] = extend(&borders, borders[index - 1] as usize, wanted[index]) as u32;
    }
    let mut matched = 0;
    let last = text.position(|&unit| {
        matched = extend(&borders, matched, unit);
        matched == wanted.len()
    })?;
    Some(last + 1 - wanted.len())
}

/// <https://tc39.es/ecma262/#sec-stringindexof>
pub fn find(text: &JsString, wanted: &JsString, start: usize) -> Option<usize> {
    let rest = (start <= text.len()).then(|| text.units().slice(start..text.len()))?;
    locate(rest, wanted.units(), false).map(|offset| start + offset)
}

fn index_of(vm: &Vm, call: Call) -> Completion<Value> {
    let (text, wanted) = (this_string(vm, call)?, vm.to_string(call.arg(0))?);
    Ok(index_or_minus_one(find(&text, &wanted, clamped(vm, call.arg(1), text.len(), 0)?)))
}

fn last_index_of(vm: &Vm, call: Call) -> Completion<Value> {
    let (text, wanted) = (this_string(vm, call)?, vm.to_string(call.arg(0))?);
    let start = Some(vm.to_number(call.arg(1))?)
        .filter(|start| !start.is_nan())
        .map_or(usize::MAX, |start| start as usize);
    let end = start.saturating_add(wanted.len()).min(text.len());
    Ok(index_or_minus_one(locate(text.units().slice(0..end), wanted.units(), true)))
}

/// `this` and the first argument, for the methods that refuse a regular expression.
fn operands(vm: &Vm, call: Call, method: &str) -> Completion<(JsString, JsString)> {
    let text = this_string(vm, call)?;
    if is_regexp(vm, call.arg(0))? {
        return Err(vm.type_error(format!(
            "First argument to String.prototype.{method} must not be a regular expression"
        )));
    }
    Ok((text, vm.to_string(call.arg(0))?))
}

fn includes(vm: &Vm, call: Call) -> Completion<Value> {
    let (text, wanted) = operands(vm, call, "includes")?;
    Ok(find(&text, &wanted, clamped(vm, call.arg(1), text.len(), 0)?).is_some().into())
}

fn starts_with(vm: &Vm, call: Call) -> Completion<Value> {
    let (text, wanted) = operands(vm, call, "startsWith")?;
    let start = clamped(vm, call.arg(1), text.len(), 0)?;
    Ok((text.units().slice(start..text.len().min(start + wanted.len())) == wanted.units()).into())
}

fn ends_with(vm: &Vm, call: Call) -> Completion<Value> {
    let (text, wanted) = operands(vm, call, "endsWith")?;
    let end = clamped(vm, call.arg(1), text.len(), text.len())?;
    Ok((text.units().slice(end.saturating_sub(wanted.len())..end) == wanted.units()).into())
}
