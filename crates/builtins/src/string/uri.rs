//! <https://tc39.es/ecma262/#sec-uri-handling-functions>, and `escape` and `unescape`.

use pancake_eval::{Call, Completion, ErrorKind, Member, StringBuilder, Thrown, Units, Value, Vm};

pub(super) const FUNCTIONS: &[Member] = &[
    Member::method("decodeURI", 1, |vm, call| decode(vm, call, RESERVED)),
    Member::method("decodeURIComponent", 1, |vm, call| decode(vm, call, b"")),
    Member::method("encodeURI", 1, |vm, call| encode(vm, call, RESERVED)),
    Member::method("encodeURIComponent", 1, |vm, call| encode(vm, call, b"")),
    Member::method("escape", 1, escape),
    Member::method("unescape", 1, unescape),
];

const RESERVED: &[u8] = b";/?:@&=+$,#";
const PERCENT: Option<u16> = Some(b'%' as u16);

fn malformed(vm: &Vm) -> Thrown {
    vm.throw_error(ErrorKind::Uri, "URI malformed")
}

fn push_hex(text: &mut StringBuilder, prefix: &str, value: u16, digits: u32) {
    text.push_str(prefix);
    (0..digits)
        .rev()
        .for_each(|place| text.push_unit(b"0123456789ABCDEF"[usize::from(value >> (place * 4) & 15)].into()));
}

/// The value of `digits` hexadecimal digits at `start`.
pub(crate) fn read_hex(units: Units, start: usize, digits: usize) -> Option<u16> {
    (start..start + digits).try_fold(0, |value, at| {
        Some(value << 4 | char::from_u32(units.get(at)?.into())?.to_digit(16)? as u16)
    })
}

fn encode(vm: &Vm, call: Call, kept: &[u8]) -> Completion<Value> {
    let (string, mut text) = (vm.to_string(call.arg(0))?, StringBuilder::new());
    for decoded in char::decode_utf16(string.units().iter()) {
        for byte in decoded.map_err(|_| malformed(vm))?.encode_utf8(&mut [0; 4]).bytes() {
            let is_kept =
                byte.is_ascii_alphanumeric() || b"-_.!~*'()".contains(&byte) || kept.contains(&byte);
            if is_kept { text.push_unit(byte.into()) } else { push_hex(&mut text, "%", byte.into(), 2) }
        }
    }
    text.finish(vm).map(Value::from)
}

fn decode(vm: &Vm, call: Call, kept: &[u8]) -> Completion<Value> {
    let (string, mut text) = (vm.to_string(call.arg(0))?, StringBuilder::new());
    let (units, mut index) = (string.units(), 0);
    let escaped = |at| read_hex(units, at + 1, 2).filter(|_| units.get(at) == PERCENT).map(|byte| byte as u8);
    while index < units.len() {
        if units.get(index) != PERCENT {
            text.push_unit(units.at(index));
            index += 1;
            continue;
        }
        let first = escaped(index).ok_or_else(|| malformed(vm))?;
        let (count, mut bytes) = ((first.leading_ones() as usize).clamp(1, 4), [0; 4]);
        for (offset, byte) in bytes[..count].iter_mut().enumerate() {
            *byte = escaped(index + offset * 3).ok_or_else(|| malformed(vm))?;
        }
        let character = std::str::from_utf8(&bytes[..count]).map_err(|_| malformed(vm))?;
        if kept.contains(&first) {
            text.push_units(units.slice(index..index + 3))
        } else {
            text.push_str(character)
        }
        index += count * 3;
    }
    text.finish(vm).map(Value::from)
}

fn escape(vm: &Vm, call: Call) -> Completion<Value> {
    let (string, mut text) = (vm.to_string(call.arg(0))?, StringBuilder::new());
    for unit in string.units().iter() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii_alphanumeric() || b"@*_+-./".contains(&byte) => text.push_unit(unit),
            Ok(_) => push_hex(&mut text, "%", unit, 2),
            Err(_) => push_hex(&mut text, "%u", unit, 4),
        }
    }
    text.finish(vm).map(Value::from)
}

fn unescape(vm: &Vm, call: Call) -> Completion<Value> {
    let (string, mut text) = (vm.to_string(call.arg(0))?, StringBuilder::new());
    let (units, mut index) = (string.units(), 0);
    while let Some(unit) = units.get(index) {
        let escaped = match units.get(index + 1) {
            _ if Some(unit) != PERCENT => None,
            Some(0x75) => read_hex(units, index + 2, 4).zip(Some(6)),
            _ => read_hex(units, index + 1, 2).zip(Some(3)),
        };
        let (unit, length) = escaped.unwrap_or((unit, 1));
        text.push_unit(unit);
        index += length;
    }
    text.finish(vm).map(Value::from)
}
