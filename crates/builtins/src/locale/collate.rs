//! <https://tc39.es/ecma402/#sup-String.prototype.localeCompare>

use std::cell::RefCell;

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering, CollationType};
use icu_collator::{Collator, CollatorBorrowed, CollatorPreferences};
use icu_locale_core::extensions::unicode::Value as Keyword;
use pancake_eval::{Call, Completion, Units, Value, Vm, key};

use super::options::{Options, Word};
use super::{first_locale, unsupported};
use crate::string::this_string;

#[derive(Clone, Copy, Default, PartialEq)]
struct Settings {
    preferences: CollatorPreferences,
    sensitivity: Word,
    ignores_punctuation: Option<bool>,
}

thread_local! {
    /// A sort asks for the same collator at every comparison.
    static LAST: RefCell<Option<(Settings, CollatorBorrowed<'static>)>> = const { RefCell::new(None) };
}

impl Settings {
    fn read(vm: &Vm, locales: &Value, options: &Value) -> Completion<Settings> {
        if locales.is_undefined() && options.is_undefined() {
            return Ok(Settings::default());
        }
        let (locale, options) = (first_locale(vm, locales)?, Options::new(vm, options)?);
        let mut preferences = locale.as_ref().map(CollatorPreferences::from).unwrap_or_default();
        // The library has no tailorings for searching. English needs none for its own script.
        let is_search = options.word(key!("usage"), &["sort", "search"])? == Some("search");
        if let Some(locale) = locale.filter(|locale| is_search && locale.id.language.as_str() != "en") {
            return Err(unsupported(vm, format!("value search for option usage in locale {locale}")));
        }
        options.locale_matcher()?;
        if let Some(name) = options.text(key!("collation"))?.filter(|name| name != "default") {
            let kind = name.parse::<Keyword>().ok().and_then(|name| CollationType::try_from(&name).ok());
            preferences.collation_type =
                Some(kind.ok_or_else(|| unsupported(vm, format!("collation {name}")))?);
        }
        if let Some(is_numeric) = options.flag(key!("numeric"))? {
            preferences.numeric_ordering = Some(if is_numeric {
                CollationNumericOrdering::True
            } else {
                CollationNumericOrdering::False
            });
        }
        if let Some(first) = options.word(key!("caseFirst"), &["upper", "lower", "false"])? {
            preferences.case_first = Some(match first {
                "upper" => CollationCaseFirst::Upper,
                "lower" => CollationCaseFirst::Lower,
                _ => CollationCaseFirst::False,
            });
        }
        let sensitivity = options.word(key!("sensitivity"), &["base", "accent", "case", "variant"])?;
        Ok(Settings {
            preferences,
            sensitivity,
            ignores_punctuation: options.flag(key!("ignorePunctuation"))?,
        })
    }

    fn collator(self, vm: &Vm) -> Completion<CollatorBorrowed<'static>> {
        let mut options = CollatorOptions::default();
        options.strength = self.sensitivity.map(|sensitivity| match sensitivity {
            "base" | "case" => Strength::Primary,
            "accent" => Strength::Secondary,
            _ => Strength::Tertiary,
        });
        options.case_level = (self.sensitivity == Some("case")).then_some(CaseLevel::On);
        options.alternate_handling = (self.ignores_punctuation).map(|ignores| {
            if ignores { AlternateHandling::Shifted } else { AlternateHandling::NonIgnorable }
        });
        Collator::try_new(self.preferences, options)
            .map_err(|error| unsupported(vm, format!("collation: {error}")))
    }
}

pub(super) fn locale_compare(vm: &Vm, call: Call) -> Completion<Value> {
    let (left, right) = (this_string(vm, call)?, vm.to_string(call.arg(0))?);
    let settings = Settings::read(vm, call.arg(1), call.arg(2))?;
    LAST.with_borrow_mut(|last| {
        let (_, collator) = match last {
            Some(known) if known.0 == settings => known,
            _ => last.insert((settings, settings.collator(vm)?)),
        };
        let order = match (left.units(), right.units()) {
            (Units::Latin1(left), Units::Latin1(right)) => collator.compare_latin1(left, right),
            (Units::Latin1(left), Units::Utf16(right)) => collator.compare_latin1_utf16(left, right),
            (Units::Utf16(left), Units::Latin1(right)) => {
                collator.compare_latin1_utf16(right, left).reverse()
            }
            (Units::Utf16(left), Units::Utf16(right)) => collator.compare_utf16(left, right),
        };
        Ok((order as i32).into())
    })
}
