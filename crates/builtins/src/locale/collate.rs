//! <https://tc39.es/ecma402/#collator-objects>

use std::cell::RefCell;

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering, CollationType};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_locale::Locale;
use icu_locale::extensions::unicode::Value as Keyword;
use pancake_eval::{Call, Completion, Intrinsic, JsString, Member, Units, Value, Vm, key};

use super::options::{Options, Word};
use super::service::{Record, Service, bind, construct, with_bound};
use super::tags::{self, first_locale};
use super::unsupported;
use crate::string::this_string;

pub(super) static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("Collator", 0, construct::<Collator>, &PROTOTYPE).with_members(Collator::STATICS);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CONSTRUCTOR),
    Member::group(Collator::COMMON),
    Member::getter("compare", |vm, call| bind::<Collator>(vm, call, 2, bound_compare)),
]);

struct Collator {
    locale: String,
    settings: Settings,
    rules: CollatorBorrowed<'static>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Settings {
    is_search: bool,
    preferences: CollatorPreferences,
    sensitivity: Word,
    ignores_punctuation: Option<bool>,
}

thread_local! {
    /// A sort asks for the same collator at every comparison.
    static LAST: RefCell<Option<(Settings, CollatorBorrowed<'static>)>> = const { RefCell::new(None) };
}

impl Settings {
    fn read(vm: &Vm, locale: Option<&Locale>, options: &Value) -> Completion<Settings> {
        if locale.is_none() && options.is_undefined() {
            return Ok(Settings::default());
        }
        let options = Options::new(vm, options)?;
        let mut preferences = locale.map(CollatorPreferences::from).unwrap_or_default();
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
            is_search,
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
        CollatorBorrowed::try_new(self.preferences, options)
            .map_err(|error| unsupported(vm, format!("collation: {error}")))
    }
}

pub(super) fn locale_compare(vm: &Vm, call: Call) -> Completion<Value> {
    let (left, right) = (this_string(vm, call)?, vm.to_string(call.arg(0))?);
    let settings = Settings::read(vm, first_locale(vm, call.arg(1))?.as_ref(), call.arg(2))?;
    LAST.with_borrow_mut(|last| {
        let (_, collator) = match last {
            Some(known) if known.0 == settings => known,
            _ => last.insert((settings, settings.collator(vm)?)),
        };
        Ok(compare(collator, &left, &right))
    })
}

fn bound_compare(vm: &Vm, call: Call) -> Completion<Value> {
    let (left, right) = (vm.to_string(call.arg(0))?, vm.to_string(call.arg(1))?);
    with_bound(call, |collator: &Collator| Ok(compare(&collator.rules, &left, &right)))
}

fn compare(collator: &CollatorBorrowed, left: &JsString, right: &JsString) -> Value {
    let order = match (left.units(), right.units()) {
        (Units::Latin1(left), Units::Latin1(right)) => collator.compare_latin1(left, right),
        (Units::Latin1(left), Units::Utf16(right)) => collator.compare_latin1_utf16(left, right),
        (Units::Utf16(left), Units::Latin1(right)) => collator.compare_latin1_utf16(right, left).reverse(),
        (Units::Utf16(left), Units::Utf16(right)) => collator.compare_utf16(left, right),
    };
    (order as i32).into()
}

impl Service for Collator {
    const TAG: &str = "Intl.Collator";
    const NEEDS_NEW: bool = false;

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn supports(locale: &Locale) -> bool {
        tags::has_language(locale)
    }

    fn read(vm: &Vm, locales: &Value, options: &Value) -> Completion<Collator> {
        let locale = first_locale(vm, locales)?;
        let settings = Settings::read(vm, locale.as_ref(), options)?;
        Ok(Collator { locale: tags::resolved(locale.as_ref()), settings, rules: settings.collator(vm)? })
    }

    fn resolve(&self, _: &Vm, resolved: &Record) {
        let (settings, rules) = (self.settings, self.rules.resolved_options());
        resolved
            .add(key!("locale"), self.locale.as_str())
            .add(key!("usage"), if settings.is_search { "search" } else { "sort" })
            .add(key!("sensitivity"), settings.sensitivity.unwrap_or("variant"))
            .add(key!("ignorePunctuation"), rules.alternate_handling == AlternateHandling::Shifted)
            .add(
                key!("collation"),
                settings.preferences.collation_type.map_or("default", |kind| kind.as_str()),
            )
            .add(key!("numeric"), rules.numeric == CollationNumericOrdering::True)
            .add(key!("caseFirst"), rules.case_first.as_str());
    }
}
