//! Case, normal forms and well-formedness.

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use pancake_eval::{Call, Completion, JsString, Member, StringBuilder, Units, Value, Vm};

use super::this_string;

pub(super) const METHODS: &[Member] = &[
    Member::method("isWellFormed", 0, is_well_formed),
    Member::method("normalize", 0, normalize),
    Member::method("toLowerCase", 0, |vm, call| lower_case(vm, this_string(vm, call)?)),
    Member::method("toUpperCase", 0, |vm, call| upper_case(vm, this_string(vm, call)?)),
    Member::method("toWellFormed", 0, |vm, call| Ok(this_string(vm, call)?.to_string().into())),
];

/// Changes each well-formed stretch of a string, and keeps the lone surrogates between them.
pub(crate) fn map_text(vm: &Vm, string: &JsString, change: impl Fn(&str) -> String) -> Completion<Value> {
    let (mut changed, mut stretch) = (StringBuilder::with_capacity(string.len()), String::new());
    for decoded in char::decode_utf16(string.units().iter()) {
        match decoded {
            Ok(character) => stretch.push(character),
            Err(lone) => {
                changed.push_str(&change(&std::mem::take(&mut stretch)));
                changed.push_unit(lone.unpaired_surrogate());
            }
        }
    }
    changed.push_str(&change(&stretch));
    changed.finish(vm).map(Value::from)
}

#[inline]
fn change_case(
    vm: &Vm,
    string: JsString,
    of_latin1: impl Fn(u8) -> u8,
    of_text: fn(&str) -> String,
) -> Completion<Value> {
    let Units::Latin1(bytes) = string.units() else { return map_text(vm, &string, of_text) };
    // In upper case, `µ`, `ß` and `ÿ` are no single Latin-1 letters.
    if !bytes.is_ascii() && memchr::memchr3(0xB5, 0xDF, 0xFF, bytes).is_some() {
        return map_text(vm, &string, of_text);
    }
    if bytes.iter().all(|&byte| of_latin1(byte) == byte) {
        return Ok(string.into());
    }
    Ok(JsString::from_units(Units::Latin1(&bytes.iter().map(|&byte| of_latin1(byte)).collect::<Vec<_>>()))
        .into())
}

pub(crate) fn lower_case(vm: &Vm, string: JsString) -> Completion<Value> {
    let lower = |byte: u8| byte + 32 * u8::from(matches!(byte, b'A'..=b'Z' | 0xC0..=0xD6 | 0xD8..=0xDE));
    change_case(vm, string, lower, str::to_lowercase)
}

pub(crate) fn upper_case(vm: &Vm, string: JsString) -> Completion<Value> {
    let upper = |byte: u8| byte - 32 * u8::from(matches!(byte, b'a'..=b'z' | 0xE0..=0xF6 | 0xF8..=0xFE));
    change_case(vm, string, upper, str::to_uppercase)
}

fn is_well_formed(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(char::decode_utf16(this_string(vm, call)?.units().iter()).all(|decoded| decoded.is_ok()).into())
}

fn normalize(vm: &Vm, call: Call) -> Completion<Value> {
    let string = this_string(vm, call)?;
    let form = if call.arg(0).is_undefined() { "NFC".into() } else { vm.to_string(call.arg(0))?.to_string() };
    let change: fn(&str) -> String = match form.as_str() {
        "NFC" => |text| ComposingNormalizerBorrowed::new_nfc().normalize(text).into(),
        "NFKC" => |text| ComposingNormalizerBorrowed::new_nfkc().normalize(text).into(),
        "NFD" => |text| DecomposingNormalizerBorrowed::new_nfd().normalize(text).into(),
        "NFKD" => |text| DecomposingNormalizerBorrowed::new_nfkd().normalize(text).into(),
        _ => return Err(vm.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD.")),
    };
    if matches!(string.units(), Units::Latin1(bytes) if bytes.is_ascii()) {
        return Ok(string.into());
    }
    // In these forms one character can become eighteen, so long text is measured first.
    if form.starts_with("NFK") && string.len() > 1 << 18 {
        let characters = char::decode_utf16(string.units().iter()).flatten();
        let mut decomposed = DecomposingNormalizerBorrowed::new_nfkd().normalize_iter(characters);
        decomposed
            .try_fold(0, |bytes, character| vm.check_size(bytes).map(|()| bytes + character.len_utf8()))?;
    }
    map_text(vm, &string, change)
}
