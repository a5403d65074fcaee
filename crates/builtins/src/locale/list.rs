//! Lists in US English. <https://tc39.es/ecma402/#listformat-objects>

use pancake_eval::{Call, Completion, Intrinsic, JsString, Member, StringBuilder, Value, Vm, key};

use super::options::Options;
use super::parts::{LITERAL, part};
use super::service::{Record, Service, construct, this};
use super::tags::require_us_english;

pub(super) static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("ListFormat", 0, construct::<ListFormat>, &PROTOTYPE)
        .with_members(ListFormat::STATICS);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CONSTRUCTOR),
    Member::group(ListFormat::COMMON),
    Member::method("format", 1, format),
    Member::method("formatToParts", 1, format_to_parts),
]);

struct ListFormat {
    locale: &'static str,
    kind: &'static str,
    style: &'static str,
}

impl Service for ListFormat {
    const TAG: &str = "Intl.ListFormat";

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn read(vm: &Vm, locales: &Value, options: &Value) -> Completion<ListFormat> {
        let (locale, options) = (require_us_english(vm, locales)?, Options::new(vm, options)?);
        options.locale_matcher()?;
        let kind = options.word_or_first(key!("type"), &["conjunction", "disjunction", "unit"])?;
        Ok(ListFormat {
            locale,
            kind,
            style: options.word_or_first(key!("style"), &["long", "short", "narrow"])?,
        })
    }

    fn resolve(&self, _: &Vm, resolved: &Record) {
        resolved.add(key!("locale"), self.locale).add(key!("type"), self.kind).add(key!("style"), self.style);
    }
}

impl ListFormat {
    /// What comes before the element at `index` of `count`.
    fn separator(&self, index: usize, count: usize) -> &'static str {
        let last = match (self.kind, self.style) {
            _ if index == 0 => return "",
            ("unit", "narrow") => return " ",
            ("unit", _) | ("conjunction", "narrow") => return ", ",
            _ if index + 1 < count => return ", ",
            ("conjunction", "short") => ", & ",
            ("conjunction", _) => ", and ",
            _ => ", or ",
        };
        // A pair has no comma.
        if count == 2 { &last[1..] } else { last }
    }
}

/// <https://tc39.es/ecma402/#sec-createstringlistfromiterable>
fn strings(vm: &Vm, iterable: &Value) -> Completion<Vec<JsString>> {
    let mut strings = Vec::new();
    if !iterable.is_undefined() {
        vm.iterate(iterable, |value| {
            let refuse =
                || vm.type_error(format!("Iterable yielded {} which is not a string", vm.describe(&value)));
            strings.push(value.as_string().ok_or_else(refuse)?.clone());
            vm.check_list_length(strings.len())
        })?;
    }
    Ok(strings)
}

fn format(vm: &Vm, call: Call) -> Completion<Value> {
    let (format, elements) = (this::<ListFormat>(vm, call)?, strings(vm, call.arg(0))?);
    let mut text = StringBuilder::new();
    for (index, element) in elements.iter().enumerate() {
        text.push_str(format.separator(index, elements.len()));
        text.push(element);
        text.check(vm)?;
    }
    text.finish(vm).map(Value::from)
}

fn format_to_parts(vm: &Vm, call: Call) -> Completion<Value> {
    let (format, elements) = (this::<ListFormat>(vm, call)?, strings(vm, call.arg(0))?);
    let mut parts = Vec::new();
    for (index, element) in elements.iter().enumerate() {
        vm.poll()?;
        parts.extend((index > 0).then(|| part(vm, LITERAL, format.separator(index, elements.len()), None)));
        parts.push(part(vm, "element", element.clone(), None));
    }
    Ok(vm.new_array(parts).into())
}
