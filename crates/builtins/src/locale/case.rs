//! <https://tc39.es/ecma402/#sec-transform-case>

use icu_casemap::CaseMapper;
use icu_locale::LanguageIdentifier;
use pancake_eval::{Call, Completion, JsString, Value, Vm};

use super::tags::first_locale;
use crate::string::{this_string, unicode};

fn change_case(
    vm: &Vm,
    call: Call,
    tailored: impl Fn(&str, &LanguageIdentifier) -> String,
    plain: fn(&Vm, JsString) -> Completion<Value>,
) -> Completion<Value> {
    let string = this_string(vm, call)?;
    match first_locale(vm, call.arg(0))? {
        Some(locale) if matches!(locale.id.language.as_str(), "az" | "el" | "lt" | "tr") => {
            unicode::map_text(vm, &string, |text| tailored(text, &locale.id))
        }
        _ => plain(vm, string),
    }
}

pub(super) fn to_lower_case(vm: &Vm, call: Call) -> Completion<Value> {
    change_case(
        vm,
        call,
        |text, id| CaseMapper::new().lowercase_to_string(text, id).into(),
        unicode::lower_case,
    )
}

pub(super) fn to_upper_case(vm: &Vm, call: Call) -> Completion<Value> {
    change_case(
        vm,
        call,
        |text, id| CaseMapper::new().uppercase_to_string(text, id).into(),
        unicode::upper_case,
    )
}
