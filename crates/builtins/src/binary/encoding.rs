//! `Uint8Array` to and from base64 and hex: <https://tc39.es/proposal-arraybuffer-base64/spec/>
//!
//! Decoding is ours, since the spec says just how much is read and written before an error or a
//! full target.

use data_encoding::{BASE64, BASE64_NOPAD, BASE64URL, BASE64URL_NOPAD, Encoding, HEXLOWER};
use pancake_eval::{
    Attributes, Call, Completion, ElementType, JsString, Key, Member, TypedArray, Units, Value, Vm, key,
};

use super::typed_array::{as_typed_array, valid_length};
use super::{Span, new_uint8_array};

pub(super) const STATICS: &[Member] = &[
    Member::method("fromBase64", 1, |vm, call| create(vm, call, Format::base64)),
    Member::method("fromHex", 1, |vm, call| create(vm, call, Format::hex)),
];

pub(super) const METHODS: &[Member] = &[
    Member::method("toBase64", 0, to_base64),
    Member::method("setFromBase64", 1, |vm, call| overwrite(vm, call, Format::base64)),
    Member::method("toHex", 0, |vm, call| encode(vm, call, this(vm, call)?, &HEXLOWER)),
    Member::method("setFromHex", 1, |vm, call| overwrite(vm, call, Format::hex)),
];

fn this<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a TypedArray> {
    let array = as_typed_array(call.this()).filter(|array| array.element_type == ElementType::Uint8);
    array.ok_or_else(|| vm.incompatible_receiver(call, "Uint8Array"))
}

fn option(vm: &Vm, options: &Value, name: &Key) -> Completion<Value> {
    match options.as_object() {
        Some(options) => vm.get(options, name),
        None if options.is_undefined() => Ok(Value::UNDEFINED),
        None => Err(vm.type_error("The options must be an object")),
    }
}

/// An option that is one of some strings, of which the first is the default.
fn choice<T: Copy>(vm: &Vm, options: &Value, name: &Key, choices: &[(&str, T)]) -> Completion<T> {
    let value = option(vm, options, name)?;
    let is_chosen =
        |text: &str| value.is_undefined() || value.as_string().is_some_and(|value| *value == *text);
    let chosen = choices.iter().find(|(text, _)| is_chosen(text)).map(|&(_, meaning)| meaning);
    chosen.ok_or_else(|| vm.type_error(format!("Invalid {name} option: {}", vm.describe(&value))))
}

fn is_url_alphabet(vm: &Vm, options: &Value) -> Completion<bool> {
    choice(vm, options, key!("alphabet"), &[("base64", false), ("base64url", true)])
}

fn encode(vm: &Vm, call: Call, array: &TypedArray, encoding: &Encoding) -> Completion<Value> {
    vm.check_string_length(encoding.encode_len(valid_length(vm, call, array)?) as u64)?;
    let text = encoding.encode(&Span::of_array(array).to_vec(vm)?);
    Ok(JsString::from_units(Units::Latin1(text.as_bytes())).into())
}

fn to_base64(vm: &Vm, call: Call) -> Completion<Value> {
    let (array, options) = (this(vm, call)?, call.arg(0));
    let encoding =
        match (is_url_alphabet(vm, options)?, option(vm, options, key!("omitPadding"))?.to_boolean()) {
            (false, false) => BASE64,
            (false, true) => BASE64_NOPAD,
            (true, false) => BASE64URL,
            (true, true) => BASE64URL_NOPAD,
        };
    encode(vm, call, array, &encoding)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LastChunk {
    Loose,
    Strict,
    StopBeforePartial,
}

#[derive(Clone, Copy)]
enum Format {
    Hex,
    Base64 { is_url: bool, last_chunk: LastChunk },
}

type ReadFormat = fn(&Vm, options: &Value) -> Completion<Format>;

impl Format {
    fn hex(_: &Vm, _: &Value) -> Completion<Format> {
        Ok(Format::Hex)
    }

    fn base64(vm: &Vm, options: &Value) -> Completion<Format> {
        const HANDLINGS: &[(&str, LastChunk)] = &[
            ("loose", LastChunk::Loose),
            ("strict", LastChunk::Strict),
            ("stop-before-partial", LastChunk::StopBeforePartial),
        ];
        let is_url = is_url_alphabet(vm, options)?;
        Ok(Format::Base64 { is_url, last_chunk: choice(vm, options, key!("lastChunkHandling"), HANDLINGS)? })
    }
}

/// What has been decoded so far, which counts even if an error follows.
struct Decoder {
    bytes: Vec<u8>,
    read: usize,
    limit: usize,
}

/// The value of each Latin-1 character as a digit, or `u8::MAX`.
const fn digit_values(last_two: [u8; 2]) -> [u8; 256] {
    let digits = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    let (mut values, mut value) = ([u8::MAX; 256], 0);
    while value < 64 {
        values[if value < 62 { digits[value] } else { last_two[value - 62] } as usize] = value as u8;
        value += 1;
    }
    values
}

impl Decoder {
    fn new(limit: usize) -> Decoder {
        Decoder { bytes: Vec::new(), read: 0, limit }
    }

    fn decode(&mut self, vm: &Vm, text: Units, format: Format) -> Completion<()> {
        self.bytes.reserve(self.limit.min(text.len()));
        match format {
            Format::Hex => self.hex(text).ok_or("Input string must contain hex characters in even length"),
            Format::Base64 { is_url, last_chunk } => self.base64(text, is_url, last_chunk),
        }
        .map_err(|message| vm.syntax_error(message))
    }

    fn hex(&mut self, text: Units) -> Option<()> {
        let digit = |index| char::from_u32(text.at(index).into())?.to_digit(16);
        while self.read < text.len() && self.bytes.len() < self.limit && text.len().is_multiple_of(2) {
            self.bytes.push((digit(self.read)? << 4 | digit(self.read + 1)?) as u8);
            self.read += 2;
        }
        text.len().is_multiple_of(2).then_some(())
    }

    /// Adds the bytes of up to four digits.
    #[inline]
    fn push_chunk(&mut self, chunk: u32, digits: usize, read: usize) {
        self.bytes.extend_from_slice(&(chunk << (32 - 6 * digits)).to_be_bytes()[..digits - 1]);
        self.read = read;
    }

    fn base64(&mut self, text: Units, is_url: bool, last_chunk: LastChunk) -> Result<(), &'static str> {
        const BAD_CHARACTER: &str = "Found a character that cannot be part of a valid base64 string";
        const INCOMPLETE: &str = "The base64 input ends in the middle of a chunk";
        const PADDING: u16 = b'=' as u16;
        let values = if is_url { &const { digit_values(*b"-_") } } else { &const { digit_values(*b"+/") } };
        let mut rest = text.iter().enumerate().filter(|(_, unit)| !matches!(unit, 9 | 10 | 12 | 13 | 32));
        let (mut chunk, mut digits) = (0, 0);
        let is_padded = loop {
            let room = self.limit - self.bytes.len();
            if room == 0 {
                return Ok(());
            }
            let Some((index, unit)) = rest.next() else { break false };
            let Some(&value @ ..64) = values.get(usize::from(unit)) else {
                if unit != PADDING || digits < 2 {
                    return Err(BAD_CHARACTER);
                }
                match if digits == 2 { rest.next() } else { Some((index, unit)) } {
                    Some((_, PADDING)) => break true,
                    Some(_) => return Err(BAD_CHARACTER),
                    None if last_chunk == LastChunk::Loose => return Err(INCOMPLETE),
                    None => break false,
                }
            };
            if digits > room {
                return Ok(());
            }
            (chunk, digits) = (chunk << 6 | u32::from(value), digits + 1);
            if digits == 4 {
                self.push_chunk(chunk, digits, index + 1);
                (chunk, digits) = (0, 0);
            }
        };
        let spare_bits = chunk & ((1 << (6 * digits % 8)) - 1);
        match last_chunk {
            _ if digits == 0 => self.read = text.len(),
            _ if rest.next().is_some() => return Err(BAD_CHARACTER),
            LastChunk::StopBeforePartial if !is_padded => {}
            _ if digits == 1 => return Err(INCOMPLETE),
            LastChunk::Strict if !is_padded => return Err(INCOMPLETE),
            LastChunk::Strict if spare_bits != 0 => {
                return Err("The base64 input ends with non-zero padding bits");
            }
            _ => self.push_chunk(chunk, digits, text.len()),
        }
        Ok(())
    }
}

fn text_argument<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a JsString> {
    call.arg(0).as_string().ok_or_else(|| vm.type_error("The input argument must be a string"))
}

fn create(vm: &Vm, call: Call, read_format: ReadFormat) -> Completion<Value> {
    let (text, format) = (text_argument(vm, call)?, read_format(vm, call.arg(1))?);
    let mut decoder = Decoder::new(usize::MAX);
    decoder.decode(vm, text.units(), format)?;
    new_uint8_array(vm, None, &decoder.bytes).map(Value::from)
}

fn overwrite(vm: &Vm, call: Call, read_format: ReadFormat) -> Completion<Value> {
    let (array, text, format) = (this(vm, call)?, text_argument(vm, call)?, read_format(vm, call.arg(1))?);
    let mut decoder = Decoder::new(valid_length(vm, call, array)?);
    let (span, outcome) = (Span::of_array(array), decoder.decode(vm, text.units(), format));
    span.write(&decoder.bytes);
    outcome?;
    let result = vm.new_object();
    result.insert(key!("read"), decoder.read, Attributes::ALL);
    result.insert(key!("written"), decoder.bytes.len(), Attributes::ALL);
    Ok(result.into())
}
