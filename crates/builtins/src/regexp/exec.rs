//! Running a regular expression, and the arrays that report a match.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use pancake_eval::{
    Assumptions, Attributes, Call, Completion, Field, Handle, JsString, Key, Layout, Object, Units, Value,
    Vm, WellKnown, key, trace_fields,
};
use pancake_regexp::{Input, Matcher, Regex, Stop};

use super::compiled::{Cache, Compiled};
use super::{PROTOTYPE, REGEXP, RegExp, prototype};

/// Where each group matched. The first is the whole match.
pub(super) type Captures = [Option<Range<usize>>];

/// What a realm keeps for its regular expressions.
#[derive(Default)]
pub(super) struct State {
    matcher: Cell<Option<Box<Matcher>>>,
    pub cache: Cache,
    /// The last match, which is also what `RegExp.$1` and the like report.
    pub subject: Field<Option<JsString>>,
    pub captures: RefCell<Vec<Option<Range<usize>>>>,
    /// `RegExp.input`
    pub input: Field<Option<JsString>>,
    pub instances: Layout,
    results: Layout,
    untouched: Assumptions,
}

trace_fields!(State { subject, input, instances, results });

impl State {
    #[inline]
    pub fn of(vm: &Vm) -> Handle<State> {
        vm.realm().state()
    }

    /// The compiled form of an object, if nothing that the spec would read from it has been changed,
    /// so that reading can be skipped.
    pub fn plain(&self, vm: &Vm, object: &Object) -> Option<Rc<Compiled>> {
        let examine = |assume: &Assumptions| {
            let (prototype, class) = (vm.intrinsic(&PROTOTYPE), vm.intrinsic(&REGEXP));
            assume.has_method(&prototype, key!("exec"), exec)
                && assume.has_method(&prototype, WellKnown::Match.key(), super::symbols::match_)
                && assume.has_value(&prototype, key!("constructor"), &class)
                && assume.has_getter(&class, WellKnown::Species.key(), crate::return_this)
                && assume.has_getter(&prototype, key!("flags"), prototype::flags)
                && prototype::FLAGS
                    .iter()
                    .all(|flag| assume.has_getter(&prototype, &flag.name.into(), flag.getter))
        };
        self.instances.first_value(object)?.as_int()?;
        object.payload::<RegExp>().filter(|_| self.untouched.hold(examine)).map(RegExp::regex)
    }

    /// Looks for a match from `start`. Its range is returned, and its groups are in `captures`.
    pub fn find(
        &self,
        vm: &Vm,
        regex: &Regex,
        subject: &JsString,
        start: usize,
        sticky: bool,
    ) -> Completion<Option<Range<usize>>> {
        let input = match subject.units() {
            Units::Latin1(bytes) => Input::Latin1(bytes),
            Units::Utf16(units) => Input::Utf16(units),
        };
        let (mut matcher, mut polled) = (self.matcher.take().unwrap_or_default(), Ok(()));
        let found = matcher.find(regex, input, start, sticky, &mut || {
            polled = vm.poll();
            polled.is_err()
        });
        let whole = if found == Ok(true) { matcher.capture(0) } else { None };
        if whole.is_some() {
            let mut captures = self.captures.borrow_mut();
            captures.clear();
            captures.extend((0..regex.capture_count()).map(|group| matcher.capture(group)));
            let subject = Some(subject.clone());
            self.subject.set(&subject);
            self.input.set(&subject);
        }
        self.matcher.set(Some(matcher));
        polled?;
        if found == Err(Stop::TooComplex) {
            Err(vm.range_error("Regular expression too complex"))
        } else {
            Ok(whole)
        }
    }

    pub fn last_index(&self, vm: &Vm, object: &Object) -> Completion<u64> {
        vm.to_length(
            &self.instances.first_value(object).map_or_else(|| vm.get(object, key!("lastIndex")), Ok)?,
        )
    }

    pub fn set_last_index(&self, vm: &Vm, object: &Object, index: u64) -> Completion<()> {
        let index = index.into();
        self.instances
            .set_first_value(object, &index)
            .map_or_else(|| vm.set(object, key!("lastIndex"), &index), Ok)
    }

    /// <https://tc39.es/ecma262/#sec-regexpbuiltinexec>, short of making the array.
    pub fn run(
        &self,
        vm: &Vm,
        object: &Object,
        regexp: &RegExp,
        subject: &JsString,
    ) -> Completion<Option<Rc<Compiled>>> {
        let last_index = self.last_index(vm, object)?;
        let regex = regexp.regex();
        let (sticky, is_stateful) =
            (regex.flags().sticky(), regex.flags().sticky() || regex.flags().global());
        let found =
            self.find(vm, &regex, subject, if is_stateful { last_index as usize } else { 0 }, sticky)?;
        if is_stateful {
            self.set_last_index(vm, object, found.as_ref().map_or(0, |found| found.end as u64))?;
        }
        Ok(found.map(|_| regex))
    }

    fn run_for_array(
        &self,
        vm: &Vm,
        object: &Object,
        regexp: &RegExp,
        subject: &JsString,
    ) -> Completion<Option<Object>> {
        Ok(self.run(vm, object, regexp, subject)?.map(|regex| self.match_array(vm, &regex, subject)))
    }

    /// The array for the last match.
    fn match_array(&self, vm: &Vm, regex: &Regex, subject: &JsString) -> Object {
        let captures = self.captures.borrow();
        let model = || {
            let model = vm.new_array([]);
            [key!("index"), key!("input"), key!("groups")]
                .iter()
                .for_each(|key| model.insert(key, 0, Attributes::ALL));
            model
        };
        let index = captures[0].as_ref().map_or(0, |whole| whole.start).into();
        let groups = named_groups(regex, &captures, |range| subject.slice(range).into());
        let array =
            self.results.new_array(model, captures.len() as u32, &[&index, subject.as_value(), &groups]);
        array.append_to_new(texts(subject, &captures));
        if regex.flags().has_indices() {
            let pair = |range: Range<usize>| vm.new_array([range.start.into(), range.end.into()]).into();
            let indices =
                vm.new_array(captures.iter().map(|range| range.clone().map(pair).unwrap_or_default()));
            indices.insert(key!("groups"), named_groups(regex, &captures, pair), Attributes::ALL);
            array.insert(key!("indices"), indices, Attributes::ALL);
        }
        array
    }

    /// <https://tc39.es/ecma262/#sec-regexpexec>
    pub fn exec(&self, vm: &Vm, object: &Object, subject: &JsString) -> Completion<Option<Object>> {
        self.exec_by(vm, &vm.get(object, key!("exec"))?, object, subject)
    }

    fn exec_by(
        &self,
        vm: &Vm,
        method: &Value,
        object: &Object,
        subject: &JsString,
    ) -> Completion<Option<Object>> {
        if !method.is_callable() {
            let regexp = object.payload().ok_or_else(|| vm.not_a_function(method))?;
            return self.run_for_array(vm, object, regexp, subject);
        }
        match vm.call_with(method, object.as_value(), [subject.as_value()])? {
            result if result.is_object() || result.is_null() => Ok(result.as_object().cloned()),
            other => Err(vm.type_error(format!("{} is not an object or null", vm.describe(&other)))),
        }
    }

    /// Moves `lastIndex` on if the match was empty, and gives the matched text.
    pub fn step_past(
        &self,
        vm: &Vm,
        object: &Object,
        result: &Object,
        subject: &JsString,
        unicode: bool,
    ) -> Completion<JsString> {
        let matched = vm.to_string(&vm.get_index(result, 0)?)?;
        if matched.is_empty() {
            self.set_last_index(
                vm,
                object,
                advance(subject, self.last_index(vm, object)? as usize, unicode) as u64,
            )?;
        }
        Ok(matched)
    }
}

/// <https://tc39.es/ecma262/#sec-advancestringindex>
pub(super) fn advance(subject: &JsString, index: usize, unicode: bool) -> usize {
    index
        + 1
        + usize::from(unicode && subject.units().code_point_at(index).is_some_and(|point| point > 0xFFFF))
}

/// The text of each group, or `undefined`.
pub(super) fn texts(subject: &JsString, captures: &Captures) -> impl ExactSizeIterator<Item = Value> {
    captures.iter().map(|range| range.clone().map(|range| subject.slice(range).into()).unwrap_or_default())
}

/// The `groups` object, or `undefined` if no group has a name.
pub(super) fn named_groups(
    regex: &Regex,
    captures: &Captures,
    show: impl Fn(Range<usize>) -> Value,
) -> Value {
    if regex.group_names().is_empty() {
        return Value::UNDEFINED;
    }
    let groups = Object::with_prototype(None);
    for group in regex.group_names() {
        let range = group.indices.iter().find_map(|&index| captures[index].clone());
        groups.insert(
            &Key::from_units(Units::Utf16(&group.name)),
            range.map(&show).unwrap_or_default(),
            Attributes::ALL,
        );
    }
    groups.into()
}

pub(super) fn exec(vm: &Vm, call: Call) -> Completion<Value> {
    let (regexp, object) = (vm.this_payload(call, "RegExp")?, prototype::this_object(vm, call)?);
    Ok(State::of(vm)
        .run_for_array(vm, object, regexp, &vm.to_string(call.arg(0))?)?
        .map_or(Value::NULL, Value::from))
}

pub(super) fn test(vm: &Vm, call: Call) -> Completion<Value> {
    let (object, subject) = (prototype::this_object(vm, call)?, vm.to_string(call.arg(0))?);
    let (state, method) = (State::of(vm), vm.get(object, key!("exec"))?);
    Ok(Value::from(
        match object.payload().filter(|_| method.as_object().is_some_and(|method| method.is_native(exec))) {
            Some(regexp) => state.run(vm, object, regexp, &subject)?.is_some(),
            None => state.exec_by(vm, &method, object, &subject)?.is_some(),
        },
    ))
}
