//! A value as text for people, in the style of Node's `util.inspect`. It runs no getters.

use pancake_eval::{Completion, Content, Key, Object, Promise, PromiseState, Type, Value, Vm, key};

pub struct InspectOptions {
    /// How many levels of nested objects are opened.
    pub depth: usize,
}

impl Default for InspectOptions {
    fn default() -> InspectOptions {
        InspectOptions { depth: 2 }
    }
}

const LINE_WIDTH: usize = 76;
const MOST_ELEMENTS: u32 = 100;

pub fn inspect(vm: &Vm, value: &Value, options: &InspectOptions) -> Completion<String> {
    Inspector { vm, options, ancestors: Vec::new() }.value(value)
}

struct Inspector<'a> {
    vm: &'a Vm,
    options: &'a InspectOptions,
    ancestors: Vec<Object>,
}

impl Inspector<'_> {
    fn value(&mut self, value: &Value) -> Completion<String> {
        Ok(match value.classify() {
            Type::Number(number) if number == 0.0 && number.is_sign_negative() => "-0".into(),
            Type::String(text) => quote(&text.to_string()),
            Type::BigInt(digits) => format!("{}n", **digits),
            Type::Object(object) if self.ancestors.contains(object) => "[Circular]".into(),
            Type::Object(object) => self.object(object)?,
            _ => self.vm.describe(value),
        })
    }

    fn object(&mut self, object: &Object) -> Completion<String> {
        self.vm.poll()?;
        let class =
            object.constructor_name().map_or("Object: null prototype".into(), |name| name.to_string());
        let base = self.base(object, &class);
        let is_deep = self.ancestors.len() > self.options.depth;
        self.ancestors.push(object.clone());
        let entries = if is_deep { Vec::new() } else { self.entries(object)? };
        self.ancestors.pop();
        let (open, close) = if object.is_array() { ('[', ']') } else { ('{', '}') };
        let prefix = match base {
            Some(base) if entries.is_empty() => return Ok(base),
            Some(base) => base + " ",
            None if is_deep && !self.vm.enumerable_own_keys(object)?.is_empty() => {
                return Ok(format!("[{class}]"));
            }
            None if class == "Object" || class == "Array" => String::new(),
            None if class.contains(':') => format!("[{class}] "),
            None => class + " ",
        };
        let width = prefix.len() + entries.iter().map(|entry| entry.len() + 2).sum::<usize>();
        Ok(if entries.is_empty() {
            format!("{prefix}{open}{close}")
        } else if width <= LINE_WIDTH
            && !prefix.contains('\n')
            && !entries.iter().any(|entry| entry.contains('\n'))
        {
            format!("{prefix}{open} {} {close}", entries.join(", "))
        } else {
            format!("{prefix}{open}\n  {}\n{close}", entries.join(",\n").replace('\n', "\n  "))
        })
    }

    /// What stands for a function or an error, before any properties.
    fn base(&self, object: &Object, class: &str) -> Option<String> {
        let text = |key| Some(object.peek(key)?.as_string()?.to_string());
        if object.is_error() {
            let stack = text(key!("stack")).unwrap_or_else(|| class.into());
            // A subclass that sets no `name` is still shown by its own.
            let is_subclass = class.ends_with("Error") && stack.starts_with("Error");
            let stack = if is_subclass { stack.replacen("Error", class, 1) } else { stack };
            return Some(if stack.contains("\n    at ") { stack } else { format!("[{stack}]") });
        }
        let is_class = object.function_info().is_some_and(|info| info.is_class);
        object.is_callable().then(|| match object.function_name().filter(|name| !name.is_empty()) {
            Some(name) if is_class => format!("[class {name}]"),
            Some(name) => format!("[{class}: {name}]"),
            None => format!("[{} (anonymous)]", if is_class { "class" } else { class }),
        })
    }

    fn entries(&mut self, object: &Object) -> Completion<Vec<String>> {
        let mut entries = Vec::new();
        match object.payload().map(Promise::state) {
            Some(PromiseState::Pending) => entries.push("<pending>".into()),
            Some(PromiseState::Fulfilled(value)) => entries.push(self.value(&value)?),
            Some(PromiseState::Rejected(reason)) => {
                entries.push(format!("<rejected> {}", self.value(&reason)?))
            }
            None if object.is_array() => self.elements(object, &mut entries)?,
            None => {}
        }
        for key in if object.is_array() { object.named_keys() } else { self.vm.own_keys(object)? } {
            if let Some(value) = self.property(object, &key)? {
                entries.push(format!("{}: {value}", key_text(&key)));
            }
        }
        Ok(entries)
    }

    fn elements(&mut self, array: &Object, entries: &mut Vec<String>) -> Completion<()> {
        let (mut index, length) = (0, self.vm.length_of_array_like(array)? as u32);
        let plural = |count: u32| if count == 1 { "" } else { "s" };
        while index < length && entries.len() < MOST_ELEMENTS as usize {
            let holes = array.next_index(index).unwrap_or(length) - index;
            match holes {
                0 => entries.extend(self.property(array, &index.into())?),
                _ => entries.push(format!("<{holes} empty item{}>", plural(holes))),
            }
            index += holes.max(1);
        }
        let left = length - index;
        entries.extend((left > 0).then(|| format!("... {left} more item{}", plural(left))));
        Ok(())
    }

    /// `None` unless it is enumerable.
    fn property(&mut self, object: &Object, key: &Key) -> Completion<Option<String>> {
        let property =
            self.vm.get_own_property(object, key)?.filter(|found| found.attributes.is_enumerable());
        let text = property.map(|property| match property.content {
            Content::Data(value) => self.value(&value),
            Content::Accessor { get, .. } if get.is_undefined() => Ok("[Setter]".into()),
            Content::Accessor { set, .. } if set.is_undefined() => Ok("[Getter]".into()),
            Content::Accessor { .. } => Ok("[Getter/Setter]".into()),
        });
        text.transpose()
    }
}

fn key_text(key: &Key) -> String {
    let text = key.to_string();
    let is_word = text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_word || key.is_symbol() { text } else { quote(&text) }
}

fn quote(text: &str) -> String {
    let mark = ['\'', '"', '`'].into_iter().find(|&mark| !text.contains(mark)).unwrap_or('\'');
    let escape = |c: char| match c {
        '\n' | '\t' | '\r' | '\\' => c.escape_default().to_string(),
        _ if c == mark => format!("\\{c}"),
        _ if c.is_control() => format!("\\x{:02X}", c as u32),
        _ => c.to_string(),
    };
    format!("{mark}{}{mark}", text.chars().map(escape).collect::<String>())
}
