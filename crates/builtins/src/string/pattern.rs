//! The methods that take a pattern. One that is an object does the work itself, through a symbol.

use pancake_eval::{Call, Completion, JsString, Member, Value, Vm, WellKnown, key};

use super::search::find;
use super::substitution::{Replacement, Replacer};
use super::{require_this, this_string};
use crate::regexp;

pub(super) const METHODS: &[Member] = &[
    Member::method("match", 1, |vm, call| with_regexp(vm, call, WellKnown::Match, "")),
    Member::method("matchAll", 1, match_all),
    Member::method("replace", 2, |vm, call| replace(vm, call, false)),
    Member::method("replaceAll", 2, replace_all),
    Member::method("search", 1, |vm, call| with_regexp(vm, call, WellKnown::Search, "")),
    Member::method("split", 2, split),
];

/// Calls the pattern's own method with `this` and `N - 1` more arguments, if it has one.
#[inline]
fn delegate<const N: usize>(vm: &Vm, call: Call, symbol: WellKnown) -> Completion<Option<Value>> {
    let (this, pattern) = (require_this(vm, call)?, call.arg(0));
    let method = if pattern.is_object() { vm.get_method(pattern, symbol.key())? } else { None };
    let arguments = std::array::from_fn::<_, N, _>(|index| if index == 0 { this } else { call.arg(index) });
    method.map(|method| vm.call_with(&method, pattern, arguments)).transpose()
}

/// Any other pattern is made into a regular expression.
fn with_regexp(vm: &Vm, call: Call, symbol: WellKnown, flags: &str) -> Completion<Value> {
    if let Some(result) = delegate::<1>(vm, call, symbol)? {
        return Ok(result);
    }
    let text = this_string(vm, call)?;
    vm.call_method(regexp::create(vm, call.arg(0), &flags.into())?.as_value(), symbol.key(), &[text.into()])
}

fn require_global(vm: &Vm, call: Call, method: &str) -> Completion<()> {
    require_this(vm, call)?;
    if regexp::is_regexp(vm, call.arg(0))? {
        let flags = vm.get_from_value(call.arg(0), key!("flags"))?;
        if flags.is_nullish() || find(&vm.to_string(&flags)?, &"g".into(), 0).is_none() {
            return Err(
                vm.type_error(format!("String.prototype.{method} called with a non-global RegExp argument"))
            );
        }
    }
    Ok(())
}

fn match_all(vm: &Vm, call: Call) -> Completion<Value> {
    require_global(vm, call, "matchAll")?;
    with_regexp(vm, call, WellKnown::MatchAll, "g")
}

fn replace_all(vm: &Vm, call: Call) -> Completion<Value> {
    require_global(vm, call, "replaceAll")?;
    replace(vm, call, true)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.replace>
fn replace(vm: &Vm, call: Call, is_all: bool) -> Completion<Value> {
    if let Some(result) = delegate::<2>(vm, call, WellKnown::Replace)? {
        return Ok(result);
    }
    let (text, wanted) = (this_string(vm, call)?, vm.to_string(call.arg(0))?);
    let replacement = Replacement::new(vm, call.arg(1))?;
    let Some(first) = find(&text, &wanted, 0) else { return Ok(text.into()) };
    let mut replacer = Replacer::new(&text, replacement);
    let following =
        |&previous: &usize| if is_all { find(&text, &wanted, previous + wanted.len().max(1)) } else { None };
    for start in std::iter::successors(Some(first), following) {
        replacer
            .replace(vm, start..start + wanted.len(), || (vec![Value::from(&wanted)], Value::UNDEFINED))?;
    }
    replacer.finish(vm)
}

/// The second argument of `split`.
pub(crate) fn split_limit(vm: &Vm, limit: &Value) -> Completion<usize> {
    Ok(if limit.is_undefined() { u32::MAX } else { vm.to_uint32(limit)? } as usize)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.split>
fn split(vm: &Vm, call: Call) -> Completion<Value> {
    if let Some(result) = delegate::<2>(vm, call, WellKnown::Split)? {
        return Ok(result);
    }
    let (text, limit, separator) =
        (this_string(vm, call)?, split_limit(vm, call.arg(1))?, vm.to_string(call.arg(0))?);
    if separator.is_empty() {
        vm.check_list_length(text.len().min(limit))?;
        return Ok(vm
            .new_array(text.units().iter().take(limit).map(|unit| JsString::from_unit(unit).into()))
            .into());
    }
    let (mut pieces, mut start) = (Vec::with_capacity(16), 0);
    while pieces.len() < limit && start <= text.len() {
        vm.check_list_length(pieces.len())?;
        let end =
            find(&text, &separator, start).filter(|_| !call.arg(0).is_undefined()).unwrap_or(text.len());
        pieces.push(text.slice(start..end).into());
        start = end + separator.len();
    }
    Ok(vm.new_array(pieces).into())
}
