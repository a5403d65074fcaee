//! A value as text for people, exactly as Node's `util.inspect` writes it.
//!
//! An object goes through three stages: [`outline`] decides what it is called and what is in it,
//! [`entries`] writes each thing in it, and [`layout`] arranges those on lines.
//!
//! What must stay true:
//! - No proxy trap runs, and no getter but the few that name an object, unless the options ask.
//! - Time and memory follow the size of the text, which is bounded whatever the value.

mod entries;
mod error;
mod layout;
mod name;
mod options;
mod outline;
mod primitive;

use pancake_builtins::fundamental::proxy::Proxy;
use pancake_eval::{Call, Completion, Intrinsic, Key, Member, Object, Property, Value, Vm, key};

use self::layout::Frame;
pub(crate) use self::name::is_standard_class;
pub use self::options::{Compact, InspectOptions, Sorting};
pub(crate) use self::outline::kind_name;
use self::outline::{Outline, Sketch};
pub(crate) use self::primitive::grouped;
use super::style::{self, paint};
use crate::api::class::export;

pub(crate) static INSPECT: Intrinsic = Intrinsic::function("inspect", 2, call_inspect).with_members(&[
    Member::computed("custom", |realm| {
        Property::data(custom_key(realm.vm()).to_value(), pancake_eval::Attributes::ALL)
    }),
    Member::accessor("defaultOptions", options::defaults, options::set_defaults),
    export("colors", &style::COLORS),
    export("styles", &style::STYLES),
]);

/// Each level copies the text of those below it, so there has to be a limit.
const MOST_LEVELS: usize = 1000;
/// Once one level has this much text, no further object is opened.
const LEVEL_BUDGET: usize = 1 << 27;

pub fn inspect(vm: &Vm, value: &Value, options: &InspectOptions) -> Completion<String> {
    Inspector::new(vm, options).value(value)
}

/// `inspect(value, options)` or `inspect(value, showHidden, depth, colors)`
fn call_inspect(vm: &Vm, call: Call) -> Completion<Value> {
    let mut options = InspectOptions::current(vm)?;
    for (position, name) in [(2, "depth"), (3, "colors")] {
        if !call.arg(position).is_undefined() {
            options.set(vm, &name.into(), call.arg(position))?;
        }
    }
    options.show_hidden = call.arg(1).as_boolean().unwrap_or(options.show_hidden);
    text_value(vm, inspect(vm, call.arg(0), &options.with(vm, call.arg(1))?)?)
}

pub(crate) fn text_value(vm: &Vm, text: String) -> Completion<Value> {
    vm.check_string_length(text.len() as u64)?;
    Ok(text.into())
}

fn custom_key(vm: &Vm) -> Key {
    Key::from(&vm.registered_symbol(&"nodejs.util.inspect.custom".into()))
}

/// What is behind any number of proxies. `None` if one of them is revoked.
pub(crate) fn behind_proxies(object: &Object) -> Option<Object> {
    let mut object = object.clone();
    while let Some(parts) = object.payload().map(Proxy::parts) {
        object = parts?.0;
    }
    Some(object)
}

struct Inspector<'a> {
    vm: &'a Vm,
    options: &'a InspectOptions,
    custom_key: Option<Key>,
    /// The objects that are open, outermost first.
    ancestors: Vec<Object>,
    /// The objects that turned out to contain themselves, in the order of their numbers.
    circular: Vec<Object>,
    /// How many brackets are open.
    level: usize,
    /// The level of the object that was opened last, which tells how much is nested in this one.
    latest_level: usize,
    indent: usize,
    written_by_level: Vec<usize>,
    /// The text of all primitives so far. One long string may be shown any number of times.
    primitive_bytes: u64,
    is_spent: bool,
}

impl<'a> Inspector<'a> {
    fn new(vm: &'a Vm, options: &'a InspectOptions) -> Inspector<'a> {
        Inspector {
            vm,
            options,
            custom_key: None,
            ancestors: Vec::new(),
            circular: Vec::new(),
            level: 0,
            latest_level: 0,
            indent: 0,
            written_by_level: Vec::new(),
            primitive_bytes: 0,
            is_spent: false,
        }
    }

    fn paint(&self, text: impl Into<String>, style: &str) -> String {
        if self.options.colors { paint(self.vm, &text.into(), style) } else { text.into() }
    }

    fn is_too_deep(&self) -> bool {
        self.is_spent || self.options.depth.is_some_and(|depth| self.level as f64 > depth)
    }

    fn value(&mut self, value: &Value) -> Completion<String> {
        self.vm.poll()?;
        let Some(given) = value.as_object() else {
            let text = self.primitive(value);
            self.primitive_bytes += text.len() as u64;
            return self.vm.check_string_length(self.primitive_bytes).map(|()| text);
        };
        if self.options.show_proxy
            && let Some(parts) = given.payload().and_then(Proxy::parts)
        {
            return self.proxy(parts);
        }
        let Some(object) = behind_proxies(given) else { return Ok(self.paint("<Revoked Proxy>", "special")) };
        if let Some(text) = self.custom(&object, value)? {
            return Ok(text);
        }
        if !self.ancestors.contains(&object) {
            return self.object(&object);
        }
        if !self.circular.contains(&object) {
            self.circular.push(object.clone());
        }
        Ok(self.paint(format!("[Circular *{}]", self.reference(&object).unwrap_or(0)), "special"))
    }

    /// A value that stands inside brackets.
    fn inner(&mut self, value: &Value) -> Completion<String> {
        self.indented(2, value)
    }

    fn indented(&mut self, columns: usize, value: &Value) -> Completion<String> {
        self.indent += columns;
        let text = self.value(value);
        self.indent -= columns;
        text
    }

    fn reference(&self, object: &Object) -> Option<usize> {
        self.circular.iter().position(|other| other == object).map(|index| index + 1)
    }

    fn indent_lines(&self, text: String) -> String {
        if self.indent == 0 { text } else { text.replace('\n', &self.new_line(0)) }
    }

    fn new_line(&self, further: usize) -> String {
        format!("\n{}", " ".repeat(self.indent + further))
    }

    /// What the object's own `inspect.custom` makes of it, unless that leaves it to us.
    fn custom(&mut self, object: &Object, this: &Value) -> Completion<Option<String>> {
        if !self.options.custom_inspect {
            return Ok(None);
        }
        let vm = self.vm;
        let method = vm.get(object, self.custom_key.get_or_insert_with(|| custom_key(vm)))?;
        if !method.as_object().is_some_and(|method| method.is_callable() && !method.is_native(call_inspect)) {
            return Ok(None);
        }
        // A prototype has the method for the sake of its instances.
        if let Some(class) = name::own_constructor(vm, object)?
            && vm.get(&class, key!("prototype"))?.as_object() == Some(object)
        {
            return Ok(None);
        }
        let depth = self.options.depth.map_or(Value::NULL, |depth| (depth - self.level as f64).into());
        let arguments = [depth, self.options.to_object(vm)?.into(), vm.intrinsic(&INSPECT).into()];
        let result = vm.call(&method, this, &arguments)?;
        match result.as_string() {
            Some(text) => Ok(Some(self.indent_lines(text.to_string()))),
            None if result.same_value(this) => Ok(None),
            None => self.value(&result).map(Some),
        }
    }

    fn proxy(&mut self, (target, handler): (Object, Object)) -> Completion<String> {
        if self.is_too_deep() || self.level >= MOST_LEVELS {
            return Ok(self.paint("Proxy [Array]", "special"));
        }
        self.level += 1;
        let parts =
            [target, handler].iter().map(|part| self.inner(part.as_value())).collect::<Completion<_>>();
        let text = parts.map(|parts| self.arrange(&Frame::list("Proxy "), parts, None));
        self.level -= 1;
        text
    }

    fn object(&mut self, object: &Object) -> Completion<String> {
        let name = self.name(object)?;
        let mut outline = match self.outline(object, &name)? {
            Sketch::Finished(text) => return Ok(text),
            Sketch::Open(outline) => outline,
        };
        if self.is_too_deep() {
            return Ok(self.paint(name.abbreviation(object), "special"));
        }
        if self.level >= MOST_LEVELS {
            let reason = "Inspection interrupted prematurely. Maximum call stack size exceeded.";
            return Ok(self.paint(format!("[{}: {reason}]", name.of_object(object).trim_end()), "special"));
        }
        self.level += 1;
        self.latest_level = self.level;
        self.ancestors.push(object.clone());
        let text = self.open(object, &mut outline);
        self.ancestors.pop();
        self.level -= 1;
        text.inspect(|text| self.spend(text.len()))
    }

    fn open(&mut self, object: &Object, outline: &mut Outline) -> Completion<String> {
        let mut entries = self.contents(object, &outline.contents)?;
        let first_property = entries.len();
        for key in &outline.keys {
            entries.push(self.own_property(object, key, outline.frame.is_list)?);
        }
        for (key, property) in &outline.inherited {
            let entry = self.property(object, key, property, false)?;
            entries.push(if self.options.colors { format!("\x1b[2m{entry}\x1b[22m") } else { entry });
        }
        if !matches!(self.options.sorting, Sorting::Off) {
            self.sort(&mut entries[if outline.frame.is_list { first_property } else { 0 }..])?;
        }
        if let Some(number) = self.reference(object) {
            let Frame { base, open, .. } = &mut outline.frame;
            let marked = if self.options.compact == Compact::Dense { open } else { base };
            let space = if marked.is_empty() { "" } else { " " };
            *marked = format!("{}{space}{marked}", self.paint(format!("<ref *{number}>"), "special"));
        }
        self.vm.check_string_length(entries.iter().map(|entry| entry.len() as u64).sum())?;
        Ok(self.arrange(&outline.frame, entries, Some(object)))
    }

    fn sort(&self, entries: &mut [String]) -> Completion<()> {
        let Sorting::By(compare) = &self.options.sorting else {
            entries.sort_by(|left, right| left.encode_utf16().cmp(right.encode_utf16()));
            return Ok(());
        };
        // A program's comparison may be inconsistent, which Rust's own sort does not tolerate.
        let array = self.vm.new_array(entries.iter().map(|entry| entry.as_str().into()));
        self.vm.call_method(array.as_value(), key!("sort"), std::slice::from_ref(compare))?;
        for (entry, index) in entries.iter_mut().zip(0..) {
            *entry = self.vm.to_string(&self.vm.get_index(&array, index)?)?.to_string();
        }
        Ok(())
    }

    fn spend(&mut self, bytes: usize) {
        if self.written_by_level.len() <= self.level {
            self.written_by_level.resize(self.level + 1, 0);
        }
        self.written_by_level[self.level] += bytes;
        self.is_spent |= self.written_by_level[self.level] > LEVEL_BUDGET;
    }
}

/// `1 more item`, `2 more items`
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
