//! Finding one string in another, in linear time.

use memchr::memmem;
use pancake_eval::{Call, Completion, JsString, Member, Units, Value, Vm};

use super::{clamped, this_string};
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
            let [text, wanted]: [&[u8]; 2] = [text, &wanted].map(bytemuck::cast_slice);
            let mut window = 0..text.len();
            loop {
                // A match of the bytes counts only if it starts on a unit.
                match window.start + find(&text[window.clone()], wanted)? {
                    at if at % 2 == 0 => return Some(at / 2),
                    at if backwards => window.end = at + wanted.len() - 1,
                    at => window.start = at + 1,
                }
            }
        }
    }
}

/// <https://tc39.es/ecma262/#sec-stringindexof>
pub fn find(text: &JsString, wanted: &JsString, start: usize) -> Option<usize> {
    let rest = (start <= text.len()).then(|| text.units().slice(start..text.len()))?;
    locate(rest, wanted.units(), false).map(|offset| start + offset)
}

fn position_or_minus_one(position: Option<usize>) -> Value {
    position.map_or((-1).into(), Value::from)
}

fn index_of(vm: &Vm, call: Call) -> Completion<Value> {
    let (text, wanted) = (this_string(vm, call)?, vm.to_string(call.arg(0))?);
    Ok(position_or_minus_one(find(&text, &wanted, clamped(vm, call.arg(1), text.len(), 0)?)))
}

fn last_index_of(vm: &Vm, call: Call) -> Completion<Value> {
    let (text, wanted) = (this_string(vm, call)?, vm.to_string(call.arg(0))?);
    let start = Some(vm.to_number(call.arg(1))?)
        .filter(|start| !start.is_nan())
        .map_or(usize::MAX, |start| start as usize);
    let end = start.saturating_add(wanted.len()).min(text.len());
    Ok(position_or_minus_one(locate(text.units().slice(0..end), wanted.units(), true)))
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
