//! Formatted text that knows what each stretch of it is, so `format` and `formatToParts` share their code.

use pancake_eval::{Value, Vm, key};

use super::service::Record;

pub(super) const LITERAL: &str = "literal";

#[derive(Default)]
pub(super) struct Parts {
    pub text: String,
    /// The `type` of each part, and its length in bytes.
    spans: Vec<(&'static str, usize)>,
}

impl Parts {
    pub fn of(kind: &'static str, text: &str) -> Parts {
        let mut parts = Parts::default();
        parts.push(kind, text);
        parts
    }

    /// Empty text makes no part, and text of the last part's kind extends it.
    pub fn push(&mut self, kind: &'static str, text: &str) {
        self.text += text;
        match self.spans.last_mut() {
            Some((last, length)) if *last == kind => *length += text.len(),
            _ if text.is_empty() => {}
            _ => self.spans.push((kind, text.len())),
        }
    }

    /// The separator is left out if either side is empty.
    pub fn join(mut self, separator: &str, other: Parts) -> Parts {
        if self.text.is_empty() {
            return other;
        }
        if !other.text.is_empty() {
            self.push(LITERAL, separator);
            self.text += &other.text;
            self.spans.extend(other.spans);
        }
        self
    }

    /// `unit` is for the number in a relative time.
    pub fn to_array(&self, vm: &Vm, unit: Option<&str>) -> Value {
        let mut rest = self.text.as_str();
        let parts = self.spans.iter().map(|&(kind, length)| {
            let text;
            (text, rest) = rest.split_at(length);
            part(vm, kind, text, unit.filter(|_| kind != LITERAL))
        });
        vm.new_array(parts).into()
    }
}

pub(super) fn part(vm: &Vm, kind: &str, text: impl Into<Value>, unit: Option<&str>) -> Value {
    let part = Record::new(vm);
    part.add(key!("type"), kind).add(key!("value"), text).add_some(key!("unit"), unit);
    part.into()
}
