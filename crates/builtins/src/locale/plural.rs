//! English plurals. <https://tc39.es/ecma402/#pluralrules-objects>

use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm, key};

use super::decimal::Decimal;
use super::digits::Digits;
use super::options::Options;
use super::service::{Record, Service, construct, this};
use super::tags::require_us_english;

pub(super) static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("PluralRules", 0, construct::<PluralRules>, &PROTOTYPE)
        .with_members(PluralRules::STATICS);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CONSTRUCTOR),
    Member::group(PluralRules::COMMON),
    Member::method("select", 1, select),
]);

struct PluralRules {
    locale: &'static str,
    kind: &'static str,
    digits: Digits,
}

impl Service for PluralRules {
    const TAG: &str = "Intl.PluralRules";

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn read(vm: &Vm, locales: &Value, options: &Value) -> Completion<PluralRules> {
        let (locale, options) = (require_us_english(vm, locales)?, Options::new(vm, options)?);
        options.locale_matcher()?;
        let kind = options.word_or_first(key!("type"), &["cardinal", "ordinal"])?;
        options.word(key!("notation"), &["standard"])?;
        Ok(PluralRules { locale, kind, digits: Digits::read(&options, Digits::USUAL, false)? })
    }

    fn resolve(&self, vm: &Vm, resolved: &Record) {
        let categories: &[&str] =
            if self.kind == "ordinal" { &["one", "two", "few", "other"] } else { &["one", "other"] };
        resolved.add(key!("locale"), self.locale).add(key!("type"), self.kind);
        self.digits.resolve_counts(resolved);
        resolved.add(key!("pluralCategories"), vm.new_array(categories.iter().map(|&name| name.into())));
        self.digits.resolve_rounding(resolved);
    }
}

fn select(vm: &Vm, call: Call) -> Completion<Value> {
    let (rules, number) = (this::<PluralRules>(vm, call)?, vm.to_number(call.arg(0))?);
    if !number.is_finite() {
        return Ok("other".into());
    }
    let number = rules.digits.round(Decimal::from_number(number));
    let shows_fraction = *rules.digits.places(&number).start() < 0;
    let category = match (rules.kind, number.digit(0)) {
        ("cardinal", 1) if number.magnitude() == 0 && !shows_fraction => "one",
        // 1st, 22nd and 33rd, but 11th.
        ("ordinal", last @ 1..=3) if number.last_place() == 0 && number.digit(1) != 1 => {
            ["one", "two", "few"][usize::from(last) - 1]
        }
        _ => "other",
    };
    Ok(category.into())
}
