//! The `locales` argument. <https://tc39.es/ecma402/#sec-canonicalizelocalelist>

use icu_locale::{Locale, LocaleCanonicalizer};
use indexmap::IndexSet;
use pancake_eval::{Completion, Value, Vm};

use super::unsupported;

const DEFAULT: &str = "en-US";

/// Visits each locale in its canonical form. All must be well formed.
fn for_each(vm: &Vm, locales: &Value, mut visit: impl FnMut(Locale)) -> Completion<()> {
    let mut parse = |tag: &Value| {
        let tag = vm.to_string(tag)?.to_string();
        // Well formed and no language's name, so it is the customary way to ask for the default.
        if tag != "default" {
            let mut locale =
                tag.parse().map_err(|_| vm.range_error(format!("Invalid language tag: {tag}")))?;
            // The search for aliases is slow beside one comparison in a sort.
            if tag != DEFAULT && tag != "en" {
                LocaleCanonicalizer::new_common().canonicalize(&mut locale);
            }
            visit(locale);
        }
        Ok(())
    };
    if locales.is_undefined() {
        return Ok(());
    }
    if locales.as_string().is_some() {
        return parse(locales);
    }
    let list = vm.to_object(locales)?;
    for index in 0..vm.length_of_array_like(&list)? {
        vm.poll()?;
        if let Some(tag) = vm.get_index_if_present(&list, index)? {
            if tag.as_string().is_none() && !tag.is_object() {
                return Err(vm.type_error("Language ID should be string or object."));
            }
            parse(&tag)?;
        }
    }
    Ok(())
}

/// `None` is the default.
pub(super) fn first_locale(vm: &Vm, locales: &Value) -> Completion<Option<Locale>> {
    let mut first = None;
    for_each(vm, locales, |locale| first = first.take().or(Some(locale)))?;
    Ok(first)
}

/// An array of the tags that pass a test, each once.
pub(super) fn filter(vm: &Vm, locales: &Value, keep: fn(&Locale) -> bool) -> Completion<Value> {
    let mut tags = IndexSet::new();
    for_each(vm, locales, |locale| tags.extend(keep(&locale).then(|| locale.to_string())))?;
    Ok(vm.new_array(tags.into_iter().map(Value::from)).into())
}

pub(super) fn has_language(locale: &Locale) -> bool {
    !locale.id.language.is_unknown()
}

/// The tag that `resolvedOptions` shows where any language will do.
pub(super) fn resolved(locale: Option<&Locale>) -> String {
    locale.filter(|locale| has_language(locale)).map_or_else(|| DEFAULT.into(), Locale::to_string)
}

pub(super) fn as_us_english(locale: &Locale) -> Option<&'static str> {
    [DEFAULT, "en", "en-Latn-US"].into_iter().find(|tag| locale.normalizing_eq(tag))
}

/// Gives the tag that `resolvedOptions` shows.
pub(super) fn require_us_english(vm: &Vm, locales: &Value) -> Completion<&'static str> {
    match first_locale(vm, locales)? {
        Some(locale) if locale != Locale::UNKNOWN => as_us_english(&locale).ok_or_else(|| {
            unsupported(vm, format!("locale {locale}: numbers and dates are formatted in en-US only"))
        }),
        _ => Ok(DEFAULT),
    }
}
