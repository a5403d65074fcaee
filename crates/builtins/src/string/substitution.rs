//! Building the result of a `replace`, whether the pattern was a string or a regular expression.

use std::ops::Range;

use pancake_eval::{Completion, JsString, Key, StringBuilder, Units, Value, Vm};

use super::search::find;

pub(crate) struct Replacer<'a> {
    subject: &'a JsString,
    replacement: Replacement,
    text: StringBuilder,
    /// How much of the subject is in `text`, or has been replaced.
    done: usize,
}

pub(crate) enum Replacement {
    Function(Value),
    /// It has no `$`.
    Literal(JsString),
    Template(JsString),
}

impl Replacement {
    pub fn new(vm: &Vm, value: &Value) -> Completion<Replacement> {
        if value.is_callable() {
            return Ok(Replacement::Function(value.clone()));
        }
        let text = vm.to_string(value)?;
        Ok(if text.units().iter().any(|unit| unit == u16::from(b'$')) {
            Replacement::Template(text)
        } else {
            Replacement::Literal(text)
        })
    }
}

impl<'a> Replacer<'a> {
    pub fn new(subject: &'a JsString, replacement: Replacement) -> Replacer<'a> {
        Replacer { subject, replacement, text: StringBuilder::with_capacity(subject.len() + 16), done: 0 }
    }

    /// Replaces one match. If it is needed, `captures` gives the matched text, then the groups,
    /// and apart from those the object of named groups or `undefined`.
    pub fn replace(
        &mut self,
        vm: &Vm,
        range: Range<usize>,
        captures: impl FnOnce() -> (Vec<Value>, Value),
    ) -> Completion<()> {
        let kept = self.text.len();
        self.text.push_units(self.subject.units().slice(self.done.min(range.start)..range.start));
        match &self.replacement {
            Replacement::Literal(literal) => self.text.push(literal),
            Replacement::Template(template) => self.expand(vm, &template.clone(), &range, captures())?,
            Replacement::Function(function) => {
                let (mut arguments, groups) = captures();
                arguments.extend([range.start.into(), self.subject.into()]);
                arguments.extend((!groups.is_undefined()).then_some(groups));
                self.text.push(&vm.to_string(&vm.call(function, &Value::UNDEFINED, &arguments)?)?);
            }
        }
        // Only an `exec` of the program's own can go backwards. Such a match is ignored.
        if range.start < self.done {
            self.text.truncate(kept)
        } else {
            self.done = range.end
        }
        self.text.check(vm)
    }

    pub fn finish(mut self, vm: &Vm) -> Completion<Value> {
        self.text
            .push_units(self.subject.units().slice(self.done.min(self.subject.len())..self.subject.len()));
        self.text.finish(vm).map(Value::from)
    }

    /// <https://tc39.es/ecma262/#sec-getsubstitution>
    fn expand(
        &mut self,
        vm: &Vm,
        template: &JsString,
        range: &Range<usize>,
        (captures, groups): (Vec<Value>, Value),
    ) -> Completion<()> {
        let groups = if groups.is_undefined() { None } else { Some(vm.to_object(&groups)?) };
        let (units, subject) = (template.units(), self.subject.units());
        let ascii = |index| units.get(index).and_then(|unit| u8::try_from(unit).ok());
        let digit = |index| ascii(index).filter(u8::is_ascii_digit).map(|digit| usize::from(digit - b'0'));
        // Known at the start, so that each `$<` after it does not search to the end.
        let last_bracket =
            groups.as_ref().and_then(|_| (0..units.len()).rfind(|&at| ascii(at) == Some(b'>')));
        let mut index = 0;
        vm.poll()?;
        while index < units.len() {
            let two_digits = digit(index + 1).zip(digit(index + 2)).map(|(tens, ones)| (tens * 10 + ones, 3));
            let group = two_digits
                .filter(|&(group, _)| group < captures.len())
                .or_else(|| Some((digit(index + 1)?, 2)));
            let mut push_value = |value: &Value| {
                if value.is_undefined() {
                    Ok(())
                } else {
                    vm.to_string(value).map(|text| self.text.push(&text))
                }
            };
            let (literal, length): (Option<Units>, usize) = match (ascii(index), ascii(index + 1), group) {
                (Some(b'$'), Some(b'$'), _) => (Some(Units::Latin1(b"$")), 2),
                (Some(b'$'), Some(b'`'), _) => (Some(subject.slice(0..range.start)), 2),
                (Some(b'$'), Some(b'\''), _) => {
                    (Some(subject.slice(range.end.min(subject.len())..subject.len())), 2)
                }
                (Some(b'$'), Some(b'&'), _) => push_value(&captures[0]).map(|()| (None, 2))?,
                (Some(b'$'), _, Some((group @ 1.., length))) if group < captures.len() => {
                    push_value(&captures[group]).map(|()| (None, length))?
                }
                (Some(b'$'), Some(b'<'), _)
                    if let Some(groups) = &groups
                        && last_bracket > Some(index)
                        && let Some(end) = find(template, &">".into(), index) =>
                {
                    push_value(&vm.get(groups, &Key::from_units(units.slice(index + 2..end)))?)?;
                    (None, end + 1 - index)
                }
                _ => (Some(units.slice(index..index + 1)), 1),
            };
            literal.into_iter().for_each(|literal| self.text.push_units(literal));
            index += length;
        }
        Ok(())
    }
}
