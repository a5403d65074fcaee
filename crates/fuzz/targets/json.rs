//! `JSON.parse` takes what serde_json takes, and what `JSON.stringify` writes reads back the same.

#![no_main]

use pancake::{Runtime, Value};

/// It gives whether the text is JSON, and throws if the ways to read and write it disagree.
const CHECK: &str = "(text) => {
    let value;
    try { value = JSON.parse(text); } catch { return false; }
    try {
        const written = JSON.stringify(value);
        const others = [JSON.parse(text, (_, item) => item), JSON.parse(JSON.stringify(value, (_, item) => item, 1))];
        if (others.some((other) => JSON.stringify(other) !== written)) throw new Error(written);
    } catch (error) {
        if (!(error instanceof RangeError)) throw error;
    }
    return true;
}";

thread_local! {
    static CHECKER: &'static Value = {
        let runtime = Box::leak(Box::new(Runtime::default()));
        Box::leak(Box::new(runtime.eval(CHECK).unwrap()))
    };
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let is_json: bool = CHECKER.with(|check| check.call((text,))).unwrap().to().unwrap();
    // Skipping a value checks its grammar, and not the range of its numbers or its surrogates.
    let is_valid = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    assert!(is_json == is_valid || text.matches(['[', '{']).count() > 1000);
});
