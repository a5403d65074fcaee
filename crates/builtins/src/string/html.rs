//! <https://tc39.es/ecma262/#sec-additional-properties-of-the-string.prototype-object>

use pancake_eval::{Call, Completion, Member, StringBuilder, Value, Vm};

use super::this_string;

pub(super) const METHODS: &[Member] = &[
    Member::method("anchor", 1, |vm, call| element(vm, call, "a", Some("name"))),
    Member::method("big", 0, |vm, call| element(vm, call, "big", None)),
    Member::method("blink", 0, |vm, call| element(vm, call, "blink", None)),
    Member::method("bold", 0, |vm, call| element(vm, call, "b", None)),
    Member::method("fixed", 0, |vm, call| element(vm, call, "tt", None)),
    Member::method("fontcolor", 1, |vm, call| element(vm, call, "font", Some("color"))),
    Member::method("fontsize", 1, |vm, call| element(vm, call, "font", Some("size"))),
    Member::method("italics", 0, |vm, call| element(vm, call, "i", None)),
    Member::method("link", 1, |vm, call| element(vm, call, "a", Some("href"))),
    Member::method("small", 0, |vm, call| element(vm, call, "small", None)),
    Member::method("strike", 0, |vm, call| element(vm, call, "strike", None)),
    Member::method("sub", 0, |vm, call| element(vm, call, "sub", None)),
    Member::method("sup", 0, |vm, call| element(vm, call, "sup", None)),
];

/// <https://tc39.es/ecma262/#sec-createhtml>
fn element(vm: &Vm, call: Call, tag: &str, attribute: Option<&str>) -> Completion<Value> {
    let (content, mut html) = (this_string(vm, call)?, StringBuilder::new());
    html.push_str(&format!("<{tag}"));
    if let Some(attribute) = attribute {
        html.push_str(&format!(" {attribute}=\""));
        for unit in vm.to_string(call.arg(0))?.units().iter() {
            if unit == u16::from(b'"') { html.push_str("&quot;") } else { html.push_unit(unit) }
        }
        html.push_str("\"");
    }
    html.push_str(">");
    html.push(&content);
    html.push_str(&format!("</{tag}>"));
    html.finish(vm).map(Value::from)
}
