//! How a regular expression serves the string methods. Each has the spec's steps, which call `exec`
//! and read properties, and beside them a path for a [`State::plain`] expression, which makes no
//! result arrays.

use std::ops::Range;

use pancake_eval::{Call, Completion, JsString, MAX_ARGUMENTS, Object, Value, Vm, key};
use pancake_regexp::Regex;

use super::exec::{State, advance, named_groups, texts};
use super::prototype::this_object;
use super::{REGEXP, RegExp};
use crate::string::pattern::split_limit;
use crate::string::substitution::{Replacement, Replacer};

/// The `flags` property of any object.
pub(super) struct Letters(pub JsString);

impl Letters {
    pub fn of(vm: &Vm, object: &Object) -> Completion<Letters> {
        vm.to_string(&vm.get(object, key!("flags"))?).map(Letters)
    }

    pub fn has(&self, letter: u8) -> bool {
        self.0.units().iter().any(|unit| unit == u16::from(letter))
    }

    pub fn is_unicode(&self) -> bool {
        self.has(b'u') || self.has(b'v')
    }
}

impl State {
    /// Visits every match of a plain, global expression, and leaves its `lastIndex` at 0.
    fn for_each_match(
        &self,
        vm: &Vm,
        (object, regex): (&Object, &Regex),
        subject: &JsString,
        mut visit: impl FnMut(Range<usize>) -> Completion<()>,
    ) -> Completion<()> {
        self.set_last_index(vm, object, 0)?;
        let mut start = 0;
        while let Some(found) = self.find(vm, regex, subject, start, regex.flags().sticky())? {
            start = if found.is_empty() {
                advance(subject, found.end, regex.flags().full_unicode())
            } else {
                found.end
            };
            visit(found)?;
            vm.poll()?;
        }
        Ok(())
    }

    /// The spec's loop over all the matches of a global expression: each result and its text.
    fn results(
        &self,
        vm: &Vm,
        object: &Object,
        subject: &JsString,
        flags: &Letters,
    ) -> Completion<Vec<(Object, JsString)>> {
        self.set_last_index(vm, object, 0)?;
        let mut results = Vec::new();
        while let Some(result) = self.exec(vm, object, subject)? {
            vm.check_list_length(results.len())?;
            let matched = self.step_past(vm, object, &result, subject, flags.is_unicode())?;
            results.push((result, matched));
        }
        Ok(results)
    }
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.match%>
pub(super) fn match_(vm: &Vm, call: Call) -> Completion<Value> {
    let (object, subject, state) = (this_object(vm, call)?, vm.to_string(call.arg(0))?, State::of(vm));
    let first = || Ok(state.exec(vm, object, &subject)?.map_or(Value::NULL, Value::from));
    let mut matches: Vec<Value> = Vec::new();
    match state.plain(vm, object) {
        Some(regex) if regex.flags().global() => {
            state.for_each_match(vm, (object, &regex), &subject, |found| {
                vm.check_list_length(matches.len()).map(|()| matches.push(subject.slice(found).into()))
            })?
        }
        Some(_) => return first(),
        None => match Letters::of(vm, object)? {
            flags if flags.has(b'g') => matches.extend(
                state.results(vm, object, &subject, &flags)?.into_iter().map(|(_, text)| text.into()),
            ),
            _ => return first(),
        },
    }
    Ok(if matches.is_empty() { Value::NULL } else { vm.new_array(matches).into() })
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.replace%>
pub(super) fn replace(vm: &Vm, call: Call) -> Completion<Value> {
    let (object, subject, state) = (this_object(vm, call)?, vm.to_string(call.arg(0))?, State::of(vm));
    let replacement = Replacement::new(vm, call.arg(1))?;
    if let (Some(regex), Some(regexp)) = (state.plain(vm, object), object.payload::<RegExp>()) {
        // All are found first, as a function that replaces one may use this expression itself.
        let mut matches = Vec::new();
        let mut keep = || {
            vm.check_list_length(matches.len()).map(|()| matches.extend_from_slice(&state.captures.borrow()))
        };
        if regex.flags().global() {
            state.for_each_match(vm, (object, &regex), &subject, |_| keep())?;
        } else if state.run(vm, object, regexp, &subject)?.is_some() {
            keep()?;
        }
        if matches.is_empty() {
            return Ok(subject.into());
        }
        let mut replacer = Replacer::new(&subject, replacement);
        for captures in matches.chunks_exact(regex.capture_count()) {
            replacer.replace(vm, captures[0].clone().unwrap_or_default(), || {
                // A replacing function may read `RegExp.$1`.
                state.subject.set(&Some(subject.clone()));
                captures.clone_into(&mut state.captures.borrow_mut());
                let mut values = Vec::with_capacity(captures.len() + 3);
                values.extend(texts(&subject, captures));
                (values, named_groups(&regex, captures, |range| subject.slice(range).into()))
            })?;
        }
        return replacer.finish(vm);
    }
    let results = match Letters::of(vm, object)? {
        flags if flags.has(b'g') => {
            state.results(vm, object, &subject, &flags)?.into_iter().map(|(result, _)| result).collect()
        }
        _ => Vec::from_iter(state.exec(vm, object, &subject)?),
    };
    let mut replacer = Replacer::new(&subject, replacement);
    for result in results {
        let count = vm.length_of_array_like(&result)?;
        if count > MAX_ARGUMENTS {
            return Err(vm.range_error("Too many captures"));
        }
        let matched = vm.to_string(&vm.get_index(&result, 0)?)?;
        let start = (vm.to_integer(&vm.get(&result, key!("index"))?)? as usize).min(subject.len());
        let mut captures = vec![Value::from(&matched)];
        for index in 1..count {
            let capture = vm.get_index(&result, index)?;
            captures.push(if capture.is_undefined() { capture } else { vm.to_string(&capture)?.into() });
        }
        let groups = vm.get(&result, key!("groups"))?;
        if groups.is_null() && !call.arg(1).is_callable() {
            vm.to_object(&groups)?;
        }
        replacer.replace(vm, start..start + matched.len(), || (captures, groups))?;
    }
    replacer.finish(vm)
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.search%>
pub(super) fn search(vm: &Vm, call: Call) -> Completion<Value> {
    let (object, subject, state) = (this_object(vm, call)?, vm.to_string(call.arg(0))?, State::of(vm));
    if let Some(regex) = state.plain(vm, object) {
        return Ok(state
            .find(vm, &regex, &subject, 0, regex.flags().sticky())?
            .map_or((-1).into(), |found| found.start.into()));
    }
    let exchange_last_index = |new: &Value| {
        let old = vm.get(object, key!("lastIndex"))?;
        if old.same_value(new) { Ok(old) } else { vm.set(object, key!("lastIndex"), new).map(|()| old) }
    };
    let previous = exchange_last_index(&0.into())?;
    let result = state.exec(vm, object, &subject)?;
    exchange_last_index(&previous)?;
    result.map_or(Ok((-1).into()), |result| vm.get(&result, key!("index")))
}

/// Splits at the separators that `find` gives. It is asked for one at a position, or may skip to
/// the next that there is. `add_groups` adds the groups of the last one found.
fn split_with(
    vm: &Vm,
    subject: &JsString,
    (limit, unicode): (usize, bool),
    mut find: impl FnMut(usize) -> Completion<Option<Range<usize>>>,
    mut add_groups: impl FnMut(&mut Vec<Value>) -> Completion<()>,
) -> Completion<Value> {
    if limit == 0 || (subject.is_empty() && find(0)?.is_some_and(|found| found.start == 0)) {
        return Ok(vm.new_array([]).into());
    }
    let (mut pieces, mut start, mut position) = (Vec::new(), 0, 0);
    while position < subject.len() && pieces.len() < limit {
        vm.poll()?;
        vm.check_list_length(pieces.len())?;
        match find(position)? {
            Some(found) if found.start >= subject.len() => break,
            Some(found) if found.end.min(subject.len()) != start => {
                pieces.push(subject.slice(start.min(found.start)..found.start).into());
                add_groups(&mut pieces)?;
                (start, position) = (found.end.min(subject.len()), found.end);
            }
            _ => position = advance(subject, position, unicode),
        }
    }
    pieces.push(subject.slice(start..subject.len()).into());
    pieces.truncate(limit);
    Ok(vm.new_array(pieces).into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.split%>
pub(super) fn split(vm: &Vm, call: Call) -> Completion<Value> {
    let (object, subject, state) = (this_object(vm, call)?, vm.to_string(call.arg(0))?, State::of(vm));
    if let Some(regex) = state.plain(vm, object).filter(|_| !call.arg(1).is_object()) {
        let find = |position| {
            Ok(state.find(vm, &regex, &subject, position, false)?.or(Some(usize::MAX..usize::MAX)))
        };
        let add_groups = |pieces: &mut Vec<Value>| {
            pieces.extend(texts(&subject, &state.captures.borrow()[1..]));
            Ok(())
        };
        return split_with(
            vm,
            &subject,
            (split_limit(vm, call.arg(1))?, regex.flags().full_unicode()),
            find,
            add_groups,
        );
    }
    let (class, flags) = (vm.species_constructor(object, &REGEXP)?, Letters::of(vm, object)?);
    let sticky = if flags.has(b'y') { flags.0.clone() } else { flags.0.concat(vm, &"y".into())? };
    let splitter = vm.construct(class.as_value(), &[object.into(), sticky.into()])?;
    let (limit, last) = (split_limit(vm, call.arg(1))?, std::cell::Cell::new(None));
    let find = |position: usize| {
        if subject.is_empty() {
            return Ok(state.exec(vm, &splitter, &subject)?.map(|_| 0..0));
        }
        state.set_last_index(vm, &splitter, position as u64)?;
        let Some(result) = state.exec(vm, &splitter, &subject)? else { return Ok(None) };
        last.set(Some(result));
        Ok(Some(position..state.last_index(vm, &splitter)? as usize))
    };
    let add_groups = |pieces: &mut Vec<Value>| {
        let Some(result) = last.take().filter(|_| pieces.len() < limit) else { return Ok(()) };
        for index in (1..vm.length_of_array_like(&result)?).take(limit - pieces.len()) {
            vm.check_list_length(pieces.len())?;
            pieces.push(vm.get_index(&result, index)?);
        }
        Ok(())
    };
    split_with(vm, &subject, (limit, flags.is_unicode()), find, add_groups)
}
