//! Node's encodings: the ways to read text as bytes, and bytes as text.

use std::borrow::Cow;
use std::sync::LazyLock;

use data_encoding::{BASE64, BASE64_NOPAD, BASE64URL_NOPAD, HEXLOWER, HEXLOWER_PERMISSIVE};
use pancake_eval::{Call, Completion, ErrorKind, JsString, MAX_STRING_LENGTH, Units, Value, Vm};

use crate::api::dom_exception::throw_dom_exception;
use crate::errors::{require_arguments, throw_coded};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Encoding {
    Utf8,
    Utf16,
    Latin1,
    Ascii,
    Base64,
    Base64Url,
    Hex,
}

/// An encoding's first name is the one that it reports.
const NAMES: &[(&str, Encoding)] = &[
    ("utf8", Encoding::Utf8),
    ("utf-8", Encoding::Utf8),
    ("hex", Encoding::Hex),
    ("base64", Encoding::Base64),
    ("base64url", Encoding::Base64Url),
    ("latin1", Encoding::Latin1),
    ("binary", Encoding::Latin1),
    ("ascii", Encoding::Ascii),
    ("utf16le", Encoding::Utf16),
    ("utf-16le", Encoding::Utf16),
    ("ucs2", Encoding::Utf16),
    ("ucs-2", Encoding::Utf16),
];

impl Encoding {
    /// `None` unless the value is a string that names one.
    pub fn named(name: &Value) -> Option<Encoding> {
        let name = utf8(name.as_string()?);
        NAMES.iter().find(|(other, _)| other.eq_ignore_ascii_case(&name)).map(|&(_, encoding)| encoding)
    }

    /// The encoding that an argument names; UTF-8 if it is left out.
    pub fn of(vm: &Vm, name: &Value) -> Completion<Encoding> {
        if !name.to_boolean() {
            return Ok(Encoding::Utf8);
        }
        let name = vm.to_string(name)?;
        Encoding::named(name.as_value()).ok_or_else(|| {
            throw_coded(vm, ErrorKind::Type, "ERR_UNKNOWN_ENCODING", format!("Unknown encoding: {name}"))
        })
    }

    pub fn name(self) -> &'static str {
        NAMES.iter().find(|&&(_, other)| other == self).expect("every encoding has a name").0
    }

    /// The bytes that the text stands for. As in Node, no text is refused.
    pub fn encode(self, text: &JsString) -> Cow<'_, [u8]> {
        match self {
            Encoding::Utf8 => match utf8(text) {
                Cow::Borrowed(text) => text.as_bytes().into(),
                Cow::Owned(text) => text.into_bytes().into(),
            },
            Encoding::Utf16 => text.units().iter().flat_map(u16::to_le_bytes).collect(),
            Encoding::Latin1 | Encoding::Ascii => low_bytes(text),
            Encoding::Base64 | Encoding::Base64Url => {
                let symbols = low_bytes(text);
                let symbols =
                    symbols.iter().take_while(|&&byte| byte != b'=').filter_map(|&byte| match byte {
                        b'-' => Some(b'+'),
                        b'_' => Some(b'/'),
                        _ => is_base64(byte).then_some(byte),
                    });
                from_base64(&symbols.collect::<Vec<_>>()).into()
            }
            Encoding::Hex => {
                let digits = low_bytes(text);
                let count = digits.iter().take_while(|digit| digit.is_ascii_hexdigit()).count();
                HEXLOWER_PERMISSIVE.decode(&digits[..count & !1]).expect("these are pairs of digits").into()
            }
        }
    }

    pub fn decode(self, vm: &Vm, bytes: &[u8]) -> Completion<JsString> {
        let length = match self {
            Encoding::Hex => bytes.len() * 2,
            Encoding::Base64 | Encoding::Base64Url => bytes.len().div_ceil(3) * 4,
            Encoding::Utf16 => bytes.len() / 2,
            _ => bytes.len(),
        };
        check_text_length(vm, length)?;
        let narrow = |bytes: &[u8]| JsString::from_units(Units::Latin1(bytes));
        Ok(match self {
            Encoding::Utf8 => (&*encoding_rs::UTF_8.decode_without_bom_handling(bytes).0).into(),
            Encoding::Utf16 => {
                bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect::<Vec<_>>()[..].into()
            }
            Encoding::Latin1 => narrow(bytes),
            Encoding::Ascii => narrow(&bytes.iter().map(|byte| byte & 0x7f).collect::<Vec<_>>()),
            Encoding::Base64 => narrow(BASE64.encode(bytes).as_bytes()),
            Encoding::Base64Url => narrow(BASE64URL_NOPAD.encode(bytes).as_bytes()),
            Encoding::Hex => narrow(HEXLOWER.encode(bytes).as_bytes()),
        })
    }

    /// The longest start of `bytes` that fits in `room` and splits no character.
    pub fn fit(self, bytes: &[u8], room: usize) -> &[u8] {
        let end = match self {
            _ if bytes.len() <= room => bytes.len(),
            Encoding::Utf8 => (0..=room).rfind(|&end| bytes[end] & 0xc0 != 0x80).unwrap_or(0),
            Encoding::Utf16 => room & !1,
            _ => room,
        };
        &bytes[..end]
    }
}

pub fn check_text_length(vm: &Vm, length: usize) -> Completion<()> {
    if length > MAX_STRING_LENGTH {
        let message = format!("Cannot create a string longer than {MAX_STRING_LENGTH:#x} characters");
        return Err(throw_coded(vm, ErrorKind::Error, "ERR_STRING_TOO_LONG", message));
    }
    vm.check_size(length)
}

/// A lone surrogate becomes U+FFFD. ASCII is not copied.
pub fn utf8(text: &JsString) -> Cow<'_, str> {
    match text.units() {
        Units::Latin1(bytes) => encoding_rs::mem::decode_latin1(bytes),
        Units::Utf16(units) => String::from_utf16_lossy(units).into(),
    }
}

fn low_bytes(text: &JsString) -> Cow<'_, [u8]> {
    match text.units() {
        Units::Latin1(bytes) => bytes.into(),
        Units::Utf16(units) => units.iter().map(|&unit| unit as u8).collect(),
    }
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')
}

/// Takes unpadded symbols, and drops the bits that make no whole byte.
fn from_base64(symbols: &[u8]) -> Vec<u8> {
    static FORGIVING: LazyLock<data_encoding::Encoding> = LazyLock::new(|| {
        let mut specification = BASE64_NOPAD.specification();
        specification.check_trailing_bits = false;
        specification.encoding().expect("it is still base64")
    });
    let length = symbols.len() - usize::from(symbols.len() % 4 == 1);
    FORGIVING.decode(&symbols[..length]).expect("the caller checked the symbols")
}

fn binary_string(vm: &Vm, call: Call) -> Completion<Vec<u8>> {
    require_arguments(vm, call, &["input"])?;
    let bytes: Result<_, _> = vm.to_string(call.arg(0))?.units().iter().map(u8::try_from).collect();
    bytes.map_err(|_| throw_dom_exception(vm, "InvalidCharacterError", "Invalid character"))
}

/// <https://html.spec.whatwg.org/#dom-btoa>
pub(super) fn btoa(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(Encoding::Base64.decode(vm, &binary_string(vm, call)?)?.into())
}

/// <https://infra.spec.whatwg.org/#forgiving-base64-decode>
pub(super) fn atob(vm: &Vm, call: Call) -> Completion<Value> {
    let mut text = binary_string(vm, call)?;
    text.retain(|byte| !byte.is_ascii_whitespace());
    let unpadded = text.strip_suffix(b"==").or_else(|| text.strip_suffix(b"="));
    let symbols = unpadded.filter(|_| text.len().is_multiple_of(4)).unwrap_or(&text);
    let problem = match symbols.len() % 4 {
        _ if !symbols.iter().copied().all(is_base64) => "Invalid character",
        1 => "The string to be decoded is not correctly encoded.",
        _ => return Ok(Encoding::Latin1.decode(vm, &from_base64(symbols))?.into()),
    };
    Err(throw_dom_exception(vm, "InvalidCharacterError", problem))
}
