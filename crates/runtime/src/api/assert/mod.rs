//! `node:assert` and `node:assert/strict`.

mod error;
mod message;
mod throws;

use pancake_builtins::regexp::RegExp;
use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm, key};

use self::error::{ASSERTION_ERROR, Failure};
use super::class::export;
use super::method;
use super::util::equality::Strictness::{self, Loose, Partial, Strict};
use super::util::equality::is_deep_equal;
use crate::console::{InspectOptions, inspect, is_error};
use crate::errors::{invalid_type, require_arguments};

pub static ASSERT: Intrinsic = Intrinsic::function("ok", 0, ok).with_members(&[
    method("equal", 3, |vm, call| compare(vm, call, "==", Test::Loose, true)),
    method("notEqual", 3, |vm, call| compare(vm, call, "!=", Test::Loose, false)),
    method("deepEqual", 3, |vm, call| compare(vm, call, "deepEqual", Test::Deep(Loose), true)),
    method("notDeepEqual", 3, |vm, call| compare(vm, call, "notDeepEqual", Test::Deep(Loose), false)),
    Member::group(&SHARED),
]);

pub static STRICT: Intrinsic = Intrinsic::function("strict", 0, ok).with_members(&[
    export("equal", &SAME),
    export("notEqual", &NOT_SAME),
    export("deepEqual", &ALIKE),
    export("notDeepEqual", &NOT_ALIKE),
    Member::group(&SHARED),
]);

static SHARED: [Member; 13] = [
    export("AssertionError", &ASSERTION_ERROR),
    export("ok", &ASSERT),
    method("fail", 1, fail),
    export("deepStrictEqual", &ALIKE),
    export("notDeepStrictEqual", &NOT_ALIKE),
    export("strictEqual", &SAME),
    export("notStrictEqual", &NOT_SAME),
    method("partialDeepStrictEqual", 3, |vm, call| {
        compare(vm, call, "partialDeepStrictEqual", Test::Deep(Partial), true)
    }),
    method("match", 3, |vm, call| check_match(vm, call, true)),
    method("doesNotMatch", 3, |vm, call| check_match(vm, call, false)),
    Member::group(throws::FUNCTIONS),
    method("ifError", 1, if_error),
    export("strict", &STRICT),
];

static SAME: Intrinsic =
    Intrinsic::function("strictEqual", 3, |vm, call| compare(vm, call, "strictEqual", Test::Same, true));
static NOT_SAME: Intrinsic = Intrinsic::function("notStrictEqual", 3, |vm, call| {
    compare(vm, call, "notStrictEqual", Test::Same, false)
});
static ALIKE: Intrinsic = Intrinsic::function("deepStrictEqual", 3, |vm, call| {
    compare(vm, call, "deepStrictEqual", Test::Deep(Strict), true)
});
static NOT_ALIKE: Intrinsic = Intrinsic::function("notDeepStrictEqual", 3, |vm, call| {
    compare(vm, call, "notDeepStrictEqual", Test::Deep(Strict), false)
});

enum Test {
    Loose,
    Same,
    Deep(Strictness),
}

fn compare(vm: &Vm, call: Call, operator: &str, test: Test, wanted: bool) -> Completion<Value> {
    require_arguments(vm, call, &["actual", "expected"])?;
    let (actual, expected) = (call.arg(0), call.arg(1));
    let is_equal = match test {
        Test::Loose => actual.same_value(expected) || vm.loosely_equals(actual, expected)?,
        Test::Same => actual.same_value(expected),
        Test::Deep(strictness) => is_deep_equal(vm, actual, expected, strictness)?,
    };
    if is_equal == wanted {
        return Ok(Value::UNDEFINED);
    }
    Failure::new(actual, expected, operator).raise(vm, call, call.arg(2))
}

fn ok(vm: &Vm, call: Call) -> Completion<Value> {
    if call.arg(0).to_boolean() {
        return Ok(Value::UNDEFINED);
    }
    let explanation = match call.args() {
        [] => Some("No value argument passed to `assert.ok()`".into()),
        _ => call_text(vm, call)
            .map(|text| format!("The expression evaluated to a falsy value:\n\n  {text}\n")),
    };
    Failure { explanation, ..Failure::new(call.arg(0), &Value::TRUE, "==") }.raise(vm, call, call.arg(1))
}

/// The source of the call that is running, as far as its line goes.
fn call_text(vm: &Vm, call: Call) -> Option<String> {
    // `t.assert` of `node:test` calls it on the program's behalf.
    let mut places = vm.stack_frames(Some(call.callee()), 3).into_iter().filter_map(|frame| frame.location);
    let location = places.find(|place| !place.file.name.starts_with("node:"))?;
    let (source, line) = (&location.file.source.text, location.line_range());
    let before = source.get(line.start..location.offset as usize)?;
    let start = before.trim_end_matches(|c: char| c.is_alphanumeric() || "_$.".contains(c)).len();
    let text = source[line.start + start..line.end].trim_end();
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    let end = text.find(|c| {
        match (c, quote) {
            _ if std::mem::take(&mut is_escaped) => {}
            ('\\', _) => is_escaped = true,
            (_, Some(mark)) => quote = quote.filter(|_| c != mark),
            ('\'' | '"' | '`', None) => quote = Some(c),
            ('(', None) => depth += 1,
            (')', None) => {
                return {
                    depth -= 1;
                    depth <= 0
                };
            }
            _ => {}
        }
        false
    });
    Some(end.map_or(text, |end| &text[..=end]).into())
}

fn fail(vm: &Vm, call: Call) -> Completion<Value> {
    Failure::new(&Value::UNDEFINED, &Value::UNDEFINED, "fail").explained("Failed").raise(
        vm,
        call,
        call.arg(0),
    )
}

fn shown(vm: &Vm, value: &Value) -> Completion<String> {
    inspect(vm, value, &InspectOptions::current(vm)?)
}

fn is_match(vm: &Vm, pattern: &Value, text: &Value) -> Completion<bool> {
    Ok(!vm.call_method(pattern, key!("exec"), std::slice::from_ref(text))?.is_null())
}

fn mismatch(vm: &Vm, verb: &str, pattern: &Value, text: &Value) -> Completion<String> {
    let (pattern, text) = (shown(vm, pattern)?, shown(vm, text)?);
    Ok(format!("The input {verb} match the regular expression {pattern}. Input:\n\n{text}\n"))
}

fn check_match(vm: &Vm, call: Call, wanted: bool) -> Completion<Value> {
    let (text, pattern) = (call.arg(0), call.arg(1));
    if pattern.payload::<RegExp>().is_none() {
        return Err(invalid_type(vm, "regexp", "an instance of RegExp", pattern));
    }
    let explanation = if text.as_string().is_none() {
        let (kind, text) = (text.type_of(), shown(vm, text)?);
        format!("The \"string\" argument must be of type string. Received type {kind} ({text})")
    } else if is_match(vm, pattern, text)? == wanted {
        return Ok(Value::UNDEFINED);
    } else {
        mismatch(vm, if wanted { "did not" } else { "was expected to not" }, pattern, text)?
    };
    let operator = if wanted { "match" } else { "doesNotMatch" };
    Failure::new(text, pattern, operator).explained(explanation).raise(vm, call, call.arg(2))
}

fn if_error(vm: &Vm, call: Call) -> Completion<Value> {
    let value = call.arg(0);
    if value.is_nullish() {
        return Ok(Value::UNDEFINED);
    }
    let text = match value.as_object().map(|it| vm.get(it, key!("message"))).transpose()? {
        Some(message) if message.as_string().is_some_and(|text| !text.is_empty()) => {
            vm.to_string(&message)?.to_string()
        }
        _ if is_error(vm, value)? => class_name(vm, value)?,
        _ => shown(vm, value)?,
    };
    let message = format!("ifError got unwanted exception: {text}");
    Failure::new(value, &Value::NULL, "ifError").raise(vm, call, &message.into())
}

fn text_of(vm: &Vm, value: &Value, key: &pancake_eval::Key) -> Completion<String> {
    let property = if value.is_nullish() { Value::UNDEFINED } else { vm.get_from_value(value, key)? };
    Ok(vm.to_string(&property)?.to_string())
}

fn class_name(vm: &Vm, value: &Value) -> Completion<String> {
    text_of(vm, &vm.get_from_value(value, key!("constructor"))?, key!("name"))
}
