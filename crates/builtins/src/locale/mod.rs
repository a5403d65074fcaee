//! The locale-sensitive methods of ECMA-402, without `Intl` itself.
//!
//! Strings compare and change case in any language. Numbers and dates are written in US English,
//! which is also the default locale. A locale or option that cannot be honoured is a `RangeError`
//! that names it, never a string in some other form.

mod case;
mod collate;
pub(crate) mod date;
mod date_pattern;
mod decimal;
pub(crate) mod number;
mod options;
mod zone_name;

use std::fmt::Display;

use icu_locale_core::Locale;
use pancake_eval::{Completion, Key, Member, Thrown, Value, Vm};

pub(crate) const STRING_METHODS: &[Member] = &[
    Member::method("localeCompare", 1, collate::locale_compare),
    Member::method("toLocaleLowerCase", 0, case::to_lower_case),
    Member::method("toLocaleUpperCase", 0, case::to_upper_case),
];

pub(crate) fn unsupported(vm: &Vm, what: impl Display) -> Thrown {
    vm.range_error(format!("Unsupported {what}"))
}

/// The first of a `locales` argument, all of which must be well formed. `None` is the default.
///
/// <https://tc39.es/ecma402/#sec-canonicalizelocalelist>
fn first_locale(vm: &Vm, locales: &Value) -> Completion<Option<Locale>> {
    let parse = |tag: &Value| match vm.to_string(tag)?.to_string().as_str() {
        // Well formed and no language's name, so it is the customary way to ask for the default.
        "default" => Ok(None),
        tag => tag.parse().map(Some).map_err(|_| vm.range_error(format!("Invalid language tag: {tag}"))),
    };
    if locales.is_undefined() {
        return Ok(None);
    }
    if locales.as_string().is_some() {
        return parse(locales);
    }
    let (list, mut first) = (vm.to_object(locales)?, None);
    for index in (0..vm.length_of_array_like(&list)?).map(Key::from) {
        vm.poll()?;
        if vm.has_property(&list, &index)? {
            let tag = vm.get(&list, &index)?;
            if tag.as_string().is_none() && !tag.is_object() {
                return Err(vm.type_error("Language ID should be string or object."));
            }
            first = first.or(parse(&tag)?);
        }
    }
    Ok(first)
}

fn require_us_english(vm: &Vm, locales: &Value) -> Completion<()> {
    match first_locale(vm, locales)? {
        Some(locale)
            if !["en", "en-US", "en-Latn-US", "und"].iter().any(|tag| locale.normalizing_eq(tag)) =>
        {
            Err(unsupported(vm, format!("locale {locale}: numbers and dates are formatted in en-US only")))
        }
        _ => Ok(()),
    }
}
