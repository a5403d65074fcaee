//! <https://tc39.es/ecma262/#sec-regexp.escape>

use pancake_eval::{Call, Completion, StringBuilder, Value, Vm, is_whitespace};

pub(super) fn escape(vm: &Vm, call: Call) -> Completion<Value> {
    let string = call.arg(0).as_string().ok_or_else(|| vm.type_error("RegExp.escape requires a string"))?;
    let mut text = StringBuilder::new();
    let by_number = |unit: u32| if unit < 256 { format!("\\x{unit:02x}") } else { format!("\\u{unit:04x}") };
    for decoded in char::decode_utf16(string.units().iter()) {
        text.push_str(&match decoded {
            Err(lone) => by_number(lone.unpaired_surrogate().into()),
            // It could otherwise extend an escape that comes before it.
            Ok(first) if text.is_empty() && first.is_ascii_alphanumeric() => by_number(first.into()),
            Ok(syntax) if "^$\\.*+?()[]{}|/".contains(syntax) => format!("\\{syntax}"),
            Ok(control @ '\t'..='\r') => format!("\\{}", char::from(b"tnvfr"[control as usize - 9])),
            Ok(other)
                if ",-=<>#&!%:;@~'`\"".contains(other) || u16::try_from(other).is_ok_and(is_whitespace) =>
            {
                by_number(other.into())
            }
            Ok(other) => other.into(),
        });
    }
    text.finish(vm).map(Value::from)
}
