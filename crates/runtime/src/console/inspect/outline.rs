//! What kind of thing an object is, and so which brackets, contents and properties it is shown with.

use pancake_builtins::binary::data_view::DataView;
use pancake_builtins::collections::{Map, MapIterator, Set, SetIterator, WeakMap, WeakSet};
use pancake_builtins::control::iterator::IterationKind;
use pancake_builtins::regexp::RegExp;
use pancake_builtins::time::date::Date;
use pancake_eval::{
    ArrayBuffer, Completion, Key, Namespace, Object, Promise, Property, Value, WellKnown, Wrapper, key,
};

use super::layout::Frame;
use super::name::Name;
use super::{InspectOptions, Inspector};
use crate::console::is_error;

pub(super) enum Sketch {
    /// There is nothing in it to list.
    Finished(String),
    Open(Outline),
}

pub(super) struct Outline {
    pub frame: Frame,
    pub contents: Contents,
    pub keys: Vec<Key>,
    pub inherited: Vec<(Key, Property)>,
}

/// What an object holds besides its properties.
pub(super) enum Contents {
    Nothing,
    Elements(usize),
    TypedElements,
    /// The first of a collection's items, and how many it has in all.
    Items(Vec<(Value, Value)>, usize, ItemForm),
    Unknown,
    Bytes,
    View,
    Outcome,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ItemForm {
    Key,
    Value,
    Arrow,
    Pair,
}

/// What the engine knows an object to be, whatever its prototype says.
pub(crate) fn kind_name(object: &Object) -> &'static str {
    let value = object.as_value();
    match () {
        () if object.is_array() => "Array",
        () if object.is_callable() => "Function",
        () if object.is_error() => "Error",
        () if value.payload::<Map>().is_some() => "Map",
        () if value.payload::<Set>().is_some() => "Set",
        () if value.payload::<WeakMap>().is_some() => "WeakMap",
        () if value.payload::<WeakSet>().is_some() => "WeakSet",
        () if value.payload::<Date>().is_some() => "Date",
        () if value.payload::<RegExp>().is_some() => "RegExp",
        () if value.payload::<Promise>().is_some() => "Promise",
        () if value.payload::<DataView>().is_some() => "DataView",
        () if value.payload::<Namespace>().is_some() => "Module",
        () => match value.payload::<ArrayBuffer>() {
            Some(buffer) if buffer.is_shared => "SharedArrayBuffer",
            Some(_) => "ArrayBuffer",
            None => "Object",
        },
    }
}

impl Inspector<'_> {
    pub(super) fn outline(&mut self, object: &Object, name: &Name) -> Completion<Sketch> {
        let (mut keys, inherited) = (self.keys(object)?, self.inherited(object)?);
        let mut style = "";
        let (frame, contents) = match self.collection(object, name)? {
            Some(found) => found,
            None => match self.base(object, name, &mut keys)? {
                Some((base, base_style)) => {
                    style = base_style;
                    (Frame { base, ..Frame::record("") }, Contents::Nothing)
                }
                None => self.container(object, name),
            },
        };
        let is_empty = matches!(contents, Contents::Nothing) && keys.is_empty() && inherited.is_empty();
        Ok(if is_empty && frame.base.is_empty() {
            Sketch::Finished([&frame.open, frame.close()].concat())
        } else if is_empty || (style == "regexp" && self.is_too_deep()) {
            Sketch::Finished(self.paint(frame.base, style))
        } else {
            Sketch::Open(Outline { frame, contents, keys, inherited })
        })
    }

    /// The properties to list. Elements are not among them, for there may be very many.
    fn keys(&self, object: &Object) -> Completion<Vec<Key>> {
        let has_elements = object.as_typed_array().is_some()
            || object.payload().is_some_and(|it: &Wrapper| it.primitive().as_string().is_some())
            || (object.is_array() && self.is_iterable(object)?);
        let mut keys = if has_elements { object.named_keys() } else { self.vm.own_keys(object)? };
        if object.payload::<Namespace>().is_some() {
            keys.retain(|key| self.options.show_hidden || !key.is_symbol());
        } else if !self.options.show_hidden {
            let is_listed = |key: &Key| match object.exotic() {
                None => object.ordinary_get_own(key).is_some_and(|found| self.is_listed(&found)),
                Some(_) => matches!(
                    self.vm.attempt(self.vm.get_own_property(object, key)),
                    Ok(Ok(Some(found))) if self.is_listed(&found)
                ),
            };
            keys.retain(is_listed);
        }
        Ok(keys)
    }

    /// A collection that has been given some other prototype is shown as a plain object.
    fn is_iterable(&self, object: &Object) -> Completion<bool> {
        Ok(object.ordinary_prototype().is_none()
            || self.vm.has_property(object, WellKnown::Iterator.key())?)
    }

    fn collection(&self, object: &Object, name: &Name) -> Completion<Option<(Frame, Contents)>> {
        if !self.is_iterable(object)? {
            return Ok(None);
        }
        let most = if self.is_too_deep() { 0 } else { self.options.max_array_length as usize };
        let table = |items: &mut dyn Iterator<Item = (Value, Value)>, size, form| {
            let contents = if size == 0 {
                Contents::Nothing
            } else {
                Contents::Items(items.take(most).collect(), size, form)
            };
            (Frame::record(&name.prefix(kind_name(object), Some(size))), contents)
        };
        let iterator = |items: &mut dyn Iterator<Item = (Value, Value)>, kind, class: &str| {
            let (form, noun) = match kind {
                IterationKind::Keys => (ItemForm::Key, "Iterator"),
                IterationKind::Values => (ItemForm::Value, "Iterator"),
                IterationKind::Entries => (ItemForm::Pair, "Entries"),
            };
            let first: Vec<_> = items.take(most).collect();
            let size = first.len() + items.count();
            (Frame::record(&format!("[{class} {noun}] ")), Contents::Items(first, size, form))
        };
        Ok(Some(if object.is_array() {
            let length = self.vm.length_of_array_like(object)? as usize;
            let is_plain = name.is("Array") && name.tag.is_empty();
            let prefix = if is_plain { String::new() } else { name.prefix("Array", Some(length)) };
            (Frame::list(&prefix), if length == 0 { Contents::Nothing } else { Contents::Elements(length) })
        } else if let Some(array) = object.as_typed_array() {
            let length = array.length().unwrap_or(0);
            let is_empty = length == 0 && !self.options.show_hidden;
            let prefix = name.prefix(&format!("{:?}Array", array.element_type), Some(length));
            (Frame::list(&prefix), if is_empty { Contents::Nothing } else { Contents::TypedElements })
        } else if let Some(map) = object.payload::<Map>() {
            table(&mut map.iter(), map.len(), ItemForm::Arrow)
        } else if let Some(set) = object.payload::<Set>() {
            table(&mut set.iter(), set.len(), ItemForm::Key)
        } else if let Some(items) = object.payload::<MapIterator>() {
            iterator(&mut items.remaining(), items.kind(), "Map")
        } else if let Some(items) = object.payload::<SetIterator>() {
            iterator(&mut items.remaining(), items.kind(), "Set")
        } else {
            return Ok(None);
        }))
    }

    /// The text that stands for the object before any properties, and its style.
    fn base(
        &mut self,
        object: &Object,
        name: &Name,
        keys: &mut Vec<Key>,
    ) -> Completion<Option<(String, &'static str)>> {
        let vm = self.vm;
        let titled = |kind: &str, text: &str| {
            let prefix = name.prefix(kind, None);
            if prefix.trim_end() == kind { text.into() } else { prefix + text }
        };
        Ok(Some(if object.is_callable() {
            (self.function(object, name)?, "special")
        } else if name.is("Object") {
            return Ok(None);
        } else if let Some(regexp) = object.payload::<RegExp>() {
            (titled("RegExp", &format!("/{}/{}", regexp.source(vm)?, regexp.flags())), "regexp")
        } else if let Some(date) = object.payload::<Date>() {
            (titled("Date", date.to_iso_string().as_deref().unwrap_or("Invalid Date")), "date")
        } else if is_error(vm, object.as_value())? {
            (self.error(object, name, keys)?, "")
        } else if let Some(wrapper) = object.payload::<Wrapper>() {
            self.boxed(&wrapper.primitive(), name)
        } else {
            return Ok(None);
        }))
    }

    fn container(&self, object: &Object, name: &Name) -> (Frame, Contents) {
        if name.is("Object") {
            let prefix = match () {
                () if object.is_arguments() => "[Arguments] ".into(),
                () if name.tag.is_empty() => String::new(),
                () => name.prefix("Object", None),
            };
            return (Frame::record(&prefix), Contents::Nothing);
        }
        let weak = |items: Vec<_>, form| {
            let size = items.len();
            Contents::Items(
                items.into_iter().take(self.options.max_array_length as usize).collect(),
                size,
                form,
            )
        };
        let kind = kind_name(object);
        let contents = match kind {
            "ArrayBuffer" | "SharedArrayBuffer" => Contents::Bytes,
            "DataView" => Contents::View,
            "Promise" => Contents::Outcome,
            "WeakMap" | "WeakSet" if !self.options.show_hidden => Contents::Unknown,
            "WeakMap" => weak(object.payload().map(WeakMap::entries).unwrap_or_default(), ItemForm::Arrow),
            "WeakSet" => weak(object.payload().map(WeakSet::entries).unwrap_or_default(), ItemForm::Key),
            "Module" => Contents::Items(Vec::new(), 0, ItemForm::Key),
            _ => Contents::Nothing,
        };
        (Frame::record(&name.prefix(kind, None)), contents)
    }

    fn function(&self, function: &Object, name: &Name) -> Completion<String> {
        let (vm, info) = (self.vm, function.function_info());
        let own_name = self.text(&vm.get(function, key!("name"))?)?;
        let class = |usual: &str| name.class.clone().filter(|class| class != usual);
        if info.as_ref().is_some_and(|info| info.is_class) {
            let is_named = !own_name.is_empty() && vm.has_own_property(function, key!("name"))?;
            let own_name = if is_named { &own_name } else { "(anonymous)" };
            let class = class("Function").map(|class| format!(" [{class}]")).unwrap_or_default();
            let parent = match vm.get_prototype_of(function)? {
                Some(parent) => vm.get(&parent, key!("name"))?,
                None => "[null prototype]".into(),
            };
            let parent =
                if parent.to_boolean() { format!(" extends {}", self.text(&parent)?) } else { "".into() };
            return Ok(format!("[class {own_name}{class}{}{parent}]", name.tag_suffix()));
        }
        let kind = match info.map(|info| (info.is_async, info.is_generator)) {
            Some((true, true)) => "AsyncGeneratorFunction",
            Some((true, false)) => "AsyncFunction",
            Some((false, true)) => "GeneratorFunction",
            _ => "Function",
        };
        let orphan = if name.class.is_none() { " (null prototype)" } else { "" };
        let is_anonymous =
            own_name.is_empty() || (name.class.is_none() && function.function_name().is_none());
        let own_name = if is_anonymous { " (anonymous)".into() } else { format!(": {own_name}") };
        let class = class(kind).map(|class| format!(" {class}")).unwrap_or_default();
        Ok(format!("[{kind}{orphan}{own_name}]{class}{}", name.tag_suffix()))
    }

    fn boxed(&self, primitive: &Value, name: &Name) -> (String, &'static str) {
        let style = primitive.type_of();
        let kind = if style == "bigint" { "BigInt".into() } else { style[..1].to_uppercase() + &style[1..] };
        let class = match name.is(&kind) {
            true => String::new(),
            false => format!(" ({})", name.class.as_deref().unwrap_or("null prototype")),
        };
        let plain = InspectOptions { colors: false, ..self.options.clone() };
        let text = Inspector { indent: self.indent, ..Inspector::new(self.vm, &plain) }.primitive(primitive);
        (format!("[{kind}{class}: {text}]{}", name.tag_suffix()), style)
    }
}
