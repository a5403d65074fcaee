//! The text of each thing in an object: its elements, items and properties.

use pancake_eval::{
    ArrayBuffer, Attributes, Completion, Content, Key, Namespace, Object, Promise, PromiseState, Property,
    TypedArray, Value,
};

use super::layout::Frame;
use super::outline::{Contents, ItemForm, kind_name};
use super::{Compact, Inspector, counted};
use crate::console::style::width;

fn more_items(count: usize) -> Option<String> {
    (count > 0).then(|| format!("... {}", counted(count, "more item")))
}

impl Inspector<'_> {
    pub(super) fn contents(&mut self, object: &Object, contents: &Contents) -> Completion<Vec<String>> {
        Ok(match contents {
            Contents::Elements(length) => self.elements(object, *length as u32)?,
            Contents::Items(items, size, form) => {
                let mut entries =
                    items.iter().map(|item| self.item(item, *form)).collect::<Completion<Vec<_>>>()?;
                // The order of a weak collection is an accident of the heap.
                if kind_name(object).starts_with("Weak") {
                    entries.sort();
                }
                entries.extend(more_items(size - items.len()));
                entries
            }
            Contents::Unknown => vec![self.paint("<items unknown>", "special")],
            Contents::View => self.slots(object, &["byteLength", "byteOffset", "buffer"])?,
            Contents::TypedElements if let Some(array) = object.as_typed_array() => {
                self.typed(object, array)?
            }
            Contents::Bytes if let Some(buffer) = object.payload() => {
                [vec![self.bytes(buffer)], self.slots(object, &["byteLength"])?].concat()
            }
            Contents::Outcome if let Some(promise) = object.payload::<Promise>() => {
                vec![match promise.state() {
                    PromiseState::Pending => self.paint("<pending>", "special"),
                    PromiseState::Fulfilled(value) => self.inner(&value)?,
                    PromiseState::Rejected(reason) => {
                        self.paint("<rejected>", "special") + " " + &self.inner(&reason)?
                    }
                }]
            }
            _ => Vec::new(),
        })
    }

    fn elements(&mut self, array: &Object, length: u32) -> Completion<Vec<String>> {
        let (mut entries, mut index) = (Vec::new(), 0);
        while index < length && entries.len() < self.options.max_array_length as usize {
            if let Some(element) = array.ordinary_get_own(&index.into()) {
                entries.push(self.content(array, &element.content, 2)?);
                index += 1;
            } else {
                let next = array.next_index(index).unwrap_or(length).clamp(index + 1, length);
                entries.push(
                    self.paint(format!("<{}>", counted((next - index) as usize, "empty item")), "undefined"),
                );
                index = next;
            }
        }
        entries.extend(more_items((length - index) as usize));
        Ok(entries)
    }

    fn typed(&mut self, object: &Object, array: &TypedArray) -> Completion<Vec<String>> {
        let length = array.length().unwrap_or(0);
        let shown = length.min(self.options.max_array_length as usize);
        let mut entries =
            (0..shown).map(|index| self.value(&array.element(index))).collect::<Completion<Vec<_>>>()?;
        entries.extend(more_items(length - shown));
        if self.options.show_hidden {
            entries.extend(self.slots(object, &["BYTES_PER_ELEMENT", "length", "byteLength", "byteOffset"])?);
            // Its bytes have just been shown.
            let (buffer, label) = (array.buffer(), self.paint("[buffer]", "string"));
            let size = self.paint(array.bytes().len().to_string(), "number");
            entries.push(format!("{label}: {} {{ [byteLength]: {size} }}", kind_name(&buffer)));
        }
        Ok(entries)
    }

    fn bytes(&self, buffer: &ArrayBuffer) -> String {
        if buffer.is_detached() {
            return self.paint("(detached)", "special");
        }
        let length = buffer.bytes.len();
        let shown = buffer.bytes.to_vec(0, length.min(self.options.max_array_length as usize));
        let mut text = shown.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ");
        if shown.len() < length {
            text += &format!(" ... {}", counted(length - shown.len(), "more byte"));
        }
        format!("{}: <{text}>", self.paint("[Uint8Contents]", "special"))
    }

    /// Inherited accessors that say what a binary object is.
    fn slots(&mut self, object: &Object, names: &[&str]) -> Completion<Vec<String>> {
        let slot = |&name: &&str| {
            let value = self.vm.attempt(self.vm.get(object, &name.into()))?.unwrap_or_default();
            Ok(format!("{}: {}", self.paint(format!("[{name}]"), "string"), self.inner(&value)?))
        };
        names.iter().map(slot).collect()
    }

    fn item(&mut self, (key, value): &(Value, Value), form: ItemForm) -> Completion<String> {
        match form {
            ItemForm::Key => self.inner(key),
            ItemForm::Value => self.inner(value),
            ItemForm::Arrow => Ok(self.inner(key)? + " => " + &self.inner(value)?),
            ItemForm::Pair => {
                let pair = vec![self.inner(key)?, self.inner(value)?];
                self.indent += 2;
                let text = self.arrange(&Frame::list(""), pair, None);
                self.indent -= 2;
                Ok(text)
            }
        }
    }

    pub(super) fn own_property(
        &mut self,
        object: &Object,
        key: &Key,
        is_in_list: bool,
    ) -> Completion<String> {
        let property = match self.vm.attempt(self.vm.get_own_property(object, key))? {
            Ok(Some(property)) => property,
            Ok(None) => Property::data(self.vm.get(object, key)?, self.attributes_of_inherited(key)),
            Err(_) if object.payload::<Namespace>().is_some() => {
                return Ok(format!("{}: {}", self.key(key), self.paint("<uninitialized>", "special")));
            }
            Err(error) => return Err(self.vm.throw(error)),
        };
        self.property(object, key, &property, is_in_list)
    }

    fn attributes_of_inherited(&self, key: &Key) -> Attributes {
        if key.is_symbol() { Attributes::HIDDEN } else { Attributes::ALL }
    }

    pub(super) fn property(
        &mut self,
        object: &Object,
        key: &Key,
        property: &Property,
        is_in_list: bool,
    ) -> Completion<String> {
        let may_hang = self.options.compact == Compact::Dense && !is_in_list && property.value().is_some();
        let value = self.content(object, &property.content, if may_hang { 3 } else { 2 })?;
        let name = self.key(key);
        let name = if property.attributes.is_enumerable() { name } else { format!("[{name}]") };
        Ok(if may_hang && self.options.break_length < width(&value) as f64 {
            [&name, ":", &self.new_line(3), &value].concat()
        } else {
            [&name, ": ", &value].concat()
        })
    }

    fn content(&mut self, object: &Object, content: &Content, indent: usize) -> Completion<String> {
        let (get, has_setter) = match content {
            Content::Data(value) => return self.indented(indent, value),
            Content::Accessor { get, set } => (get, !set.is_undefined()),
        };
        let label = match (get.is_undefined(), has_setter) {
            (true, false) => return self.value(get),
            (true, true) => "Setter",
            (false, true) => "Getter/Setter",
            (false, false) => "Getter",
        };
        let (wanted, kind) = (&self.options.getters, if has_setter { "set" } else { "get" });
        let is_run = wanted.as_boolean() == Some(true) || wanted.as_string().is_some_and(|it| *it == *kind);
        if !is_run || get.is_undefined() {
            return Ok(self.paint(format!("[{label}]"), "special"));
        }
        let text = match self.vm.attempt(self.vm.call(get, object.as_value(), &[]))? {
            Ok(value) if value.is_object() => {
                return Ok(self.paint(format!("[{label}]"), "special") + " " + &self.inner(&value)?);
            }
            Ok(value) => self.inner(&value)?,
            Err(error) => format!("<Inspection threw ({})>", self.inner(&error)?),
        };
        Ok(format!("{} {text}{}", self.paint(format!("[{label}:"), "special"), self.paint("]", "special")))
    }
}
