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

fn ascii(string: &JsString) -> Option<&[u8]> {
    if let Units::Latin1(bytes) = string.units() { bytes.is_ascii().then_some(bytes) } else { None }
}

#[inline]
fn change_case(
    vm: &Vm,
    string: JsString,
    of_ascii: impl Fn(&[u8]) -> Vec<u8>,
    of_text: fn(&str) -> String,
) -> Completion<Value> {
    match ascii(&string).map(|bytes| (bytes, of_ascii(bytes))) {
        Some((bytes, changed)) if bytes == changed => Ok(string.into()),
        Some((_, changed)) => Ok(JsString::from_units(Units::Latin1(&changed)).into()),
        None => map_text(vm, &string, of_text),
    }
}

pub(crate) fn lower_case(vm: &Vm, string: JsString) -> Completion<Value> {
    change_case(vm, string, <[u8]>::to_ascii_lowercase, str::to_lowercase)
}

pub(crate) fn upper_case(vm: &Vm, string: JsString) -> Completion<Value> {
    change_case(vm, string, <[u8]>::to_ascii_uppercase, str::to_uppercase)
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
    if ascii(&string).is_some() { Ok(string.into()) } else { map_text(vm, &string, change) }
}
