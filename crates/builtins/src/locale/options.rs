//! The `options` argument. <https://tc39.es/ecma402/#sec-getoption>

use std::ops::RangeInclusive;

use pancake_eval::{Completion, Key, Object, Thrown, Value, Vm, key};

use super::unsupported;

pub(super) type Word = Option<&'static str>;

pub(super) struct Options<'a> {
    pub vm: &'a Vm,
    object: Option<Object>,
}

impl<'a> Options<'a> {
    pub fn new(vm: &'a Vm, value: &Value) -> Completion<Self> {
        Ok(Options { vm, object: (!value.is_undefined()).then(|| vm.to_object(value)).transpose()? })
    }

    pub fn value(&self, name: &Key) -> Completion<Option<Value>> {
        let value = self.object.as_ref().map(|object| self.vm.get(object, name)).transpose()?;
        Ok(value.filter(|value| !value.is_undefined()))
    }

    pub fn flag(&self, name: &Key) -> Completion<Option<bool>> {
        Ok(self.value(name)?.map(|value| value.to_boolean()))
    }

    pub fn text(&self, name: &Key) -> Completion<Option<String>> {
        self.value(name)?.map(|value| Ok(self.vm.to_string(&value)?.to_string())).transpose()
    }

    /// An option that must be one of the words that we honour.
    pub fn word(&self, name: &Key, honoured: &[&'static str]) -> Completion<Word> {
        self.value(name)?.map(|value| self.choose(name, &value, honoured)).transpose()
    }

    /// As [`Self::word`], where the first word is the default.
    pub fn word_or_first(&self, name: &Key, honoured: &[&'static str]) -> Completion<&'static str> {
        Ok(self.word(name, honoured)?.unwrap_or(honoured[0]))
    }

    pub fn choose(&self, name: &Key, value: &Value, honoured: &[&'static str]) -> Completion<&'static str> {
        let given = self.vm.to_string(value)?;
        let word = honoured.iter().copied().find(|&word| given == *word);
        word.ok_or_else(|| unsupported(self.vm, format!("value {given} for option {name}")))
    }

    /// It has no effect where there is no choice among locales.
    pub fn locale_matcher(&self) -> Completion<Word> {
        self.word(key!("localeMatcher"), &["lookup", "best fit"])
    }

    pub fn number(&self, name: &Key, range: RangeInclusive<i32>) -> Completion<Option<i32>> {
        let Some(value) = self.value(name)? else { return Ok(None) };
        let number = self.vm.to_number(&value)?;
        let fits = number >= f64::from(*range.start()) && number <= f64::from(*range.end());
        if fits { Ok(Some(number as i32)) } else { Err(self.out_of_range(name)) }
    }

    pub fn out_of_range(&self, name: &Key) -> Thrown {
        self.vm.range_error(format!("{name} value is out of range."))
    }
}
