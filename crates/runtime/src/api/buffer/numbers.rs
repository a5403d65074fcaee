//! `readUInt16LE`, `writeDoubleBE` and all their kin.

use pancake_builtins::binary::Span;
use pancake_eval::{Call, Completion, ElementType, Member, Thrown, Value, Vm};

use super::{out_of_bounds, this};
use crate::api::method;
use crate::errors::{invalid_type, out_of_range};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Unsigned,
    Signed,
    /// A float or a BigInt.
    Element(ElementType),
}

#[derive(Clone, Copy)]
struct Format {
    kind: Kind,
    /// 0 if the call gives it, after the offset.
    size: usize,
    is_big_endian: bool,
}

macro_rules! accessors {
    ($name:expr, $kind:expr, $size:expr, $is_big_endian:expr) => {{
        const FORMAT: Format = Format { kind: $kind, size: $size, is_big_endian: $is_big_endian };
        Member::group(&[
            method(concat!("read", $name), 0, |vm, call| read(vm, call, FORMAT)),
            method(concat!("write", $name), 1, |vm, call| write(vm, call, FORMAT)),
        ])
    }};
    ($($name:literal)|+, $kind:expr, $size:expr) => {
        Member::group(&[$(
            accessors!(concat!($name, "LE"), $kind, $size, false),
            accessors!(concat!($name, "BE"), $kind, $size, true),
        )+])
    };
}

pub const METHODS: &[Member] = &[
    accessors!("UInt8", Kind::Unsigned, 1, false),
    accessors!("Uint8", Kind::Unsigned, 1, false),
    accessors!("Int8", Kind::Signed, 1, false),
    accessors!("UInt16" | "Uint16", Kind::Unsigned, 2),
    accessors!("UInt32" | "Uint32", Kind::Unsigned, 4),
    accessors!("UInt" | "Uint", Kind::Unsigned, 0),
    accessors!("Int16", Kind::Signed, 2),
    accessors!("Int32", Kind::Signed, 4),
    accessors!("Int", Kind::Signed, 0),
    accessors!("Float", Kind::Element(ElementType::Float32), 4),
    accessors!("Double", Kind::Element(ElementType::Float64), 8),
    accessors!("BigInt64", Kind::Element(ElementType::BigInt64), 8),
    accessors!("BigUInt64" | "BigUint64", Kind::Element(ElementType::BigUint64), 8),
];

#[cold]
fn bad_index(vm: &Vm, name: &str, value: &Value, least: usize, most: Option<usize>) -> Thrown {
    match (value.as_number(), most) {
        (None, _) => invalid_type(vm, name, "of type number", value),
        (Some(number), _) if number.floor() != number => out_of_range(vm, name, "an integer", value),
        (_, None) => out_of_bounds(vm, None),
        (_, Some(most)) => out_of_range(vm, name, &format!(">= {least} and <= {most}"), value),
    }
}

#[inline]
fn index(vm: &Vm, name: &str, value: &Value, least: usize, most: Option<usize>) -> Completion<usize> {
    let whole = value
        .as_number()
        .map(|number| (number as usize, number))
        .filter(|&(index, number)| index as f64 == number);
    let index = whole.map(|(index, _)| index).filter(|&index| index >= least && Some(index) <= most);
    index.ok_or_else(|| bad_index(vm, name, value, least, most))
}

impl Format {
    #[inline]
    fn size(self, vm: &Vm, given: &Value) -> Completion<usize> {
        if self.size == 0 { index(vm, "byteLength", given, 1, Some(6)) } else { Ok(self.size) }
    }

    #[inline]
    fn place<'a>(self, vm: &Vm, call: Call<'a>, offset: &Value, size: usize) -> Completion<Span<'a>> {
        let (span, zero) = (this(vm, call)?, Value::from(0));
        let offset = if offset.is_undefined() && self.size != 0 { &zero } else { offset };
        let offset = index(vm, "offset", offset, 0, span.length.checked_sub(size))?;
        Ok(Span { offset: span.offset + offset, length: size, ..span })
    }

    /// Turns the low `size` bytes to or from little-endian order.
    #[inline]
    fn order(self, bits: u64, size: usize) -> u64 {
        if self.is_big_endian { bits.swap_bytes() >> (64 - size * 8) } else { bits }
    }
}

fn read(vm: &Vm, call: Call, format: Format) -> Completion<Value> {
    let (size, mut bytes) = (format.size(vm, call.arg(1))?, [0; 8]);
    let place = format.place(vm, call, call.arg(0), size)?;
    place.bytes.read(place.offset, &mut bytes[..size]);
    let (bits, spare) = (format.order(u64::from_le_bytes(bytes), size), 64 - size * 8);
    Ok(match format.kind {
        Kind::Unsigned => bits.into(),
        Kind::Signed => ((bits << spare) as i64 >> spare).into(),
        Kind::Element(of) => of.decode(bits),
    })
}

fn write(vm: &Vm, call: Call, format: Format) -> Completion<Value> {
    let size = format.size(vm, call.arg(2))?;
    let bits = match format.kind {
        Kind::Element(of) => element_bits(vm, of, call.arg(0))?,
        kind => integer_bits(vm, vm.to_number(call.arg(0))?, kind == Kind::Signed, size)?,
    };
    let place = format.place(vm, call, call.arg(1), size)?;
    place.write(&format.order(bits, size).to_le_bytes()[..size]);
    Ok((call.arg(1).as_number().unwrap_or(0.0) as usize + size).into())
}

fn integer_bits(vm: &Vm, number: f64, is_signed: bool, size: usize) -> Completion<u64> {
    let power = size * 8 - usize::from(is_signed);
    let (least, most) = (if is_signed { -1i64 << power } else { 0 }, (1i64 << power) - 1);
    if number < least as f64 || number > most as f64 {
        let range = match size {
            ..=4 => format!(">= {least} and <= {most}"),
            _ if is_signed => format!(">= -(2 ** {power}) and < 2 ** {power}"),
            _ => format!(">= 0 and < 2 ** {power}"),
        };
        return Err(out_of_range(vm, "value", &range, &number.into()));
    }
    Ok(number as i64 as u64)
}

fn element_bits(vm: &Vm, of: ElementType, value: &Value) -> Completion<u64> {
    let value = vm.to_element(of, value)?;
    let bits = of.encode(&value);
    if of.is_big_int() && !of.decode(bits).strict_equals(&value) {
        let is_signed = of == ElementType::BigInt64;
        let range = if is_signed { ">= -(2n ** 63n) and < 2n ** 63n" } else { ">= 0n and < 2n ** 64n" };
        return Err(out_of_range(vm, "value", range, &value));
    }
    Ok(bits)
}
