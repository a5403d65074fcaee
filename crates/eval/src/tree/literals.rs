//! Making objects, arrays, regular expressions and strings from literals.

use std::cell::Cell;

use pancake_parser::ast::{Kind, Member, NodeId, StringId};

use super::builder::{Builder, both, specialize};
use super::cache::Cache;
use super::node::{Argument, Node, Operation};
use super::render::Site;
use super::sink::{Sink, emit};
use crate::call::Flow;
use crate::heap::{CellKind, Frame, Link, ObjectCell, Raw, StringCell, inline_capacity_for};
use crate::object::lookup::Finding;
use crate::object::{Family, MAX_SHARED_KEYS, Shape};
use crate::{
    Attributes, Completion, Descriptor, JsString, Key, Object, Property, StringBuilder, Value, Vm, Word, key,
    number,
};

struct ObjectLiteral {
    shape: Link<Shape>,
    values: &'static [Argument],
}

impl Operation for ObjectLiteral {
    #[inline(never)]
    fn run(&'static self, frame: Frame) -> Flow {
        let object = ObjectCell::create(CellKind::Ordinary, self.shape);
        object.reserve_slots(self.values.len() as u32);
        object.raw().held_during(|| {
            for (slot, value) in (0..).zip(self.values) {
                object.slot(slot).set_raw(value.get(frame)?);
            }
            Ok(object.raw())
        })
    }
}

/// A literal with too many keys to share a shape.
struct DictionaryLiteral(&'static [(Raw, Argument)]);

impl Operation for DictionaryLiteral {
    fn run(&'static self, frame: Frame) -> Flow {
        let object = frame.vm().new_object();
        for &(key, value) in self.0 {
            object.add_slot(key, value.get(frame)?, Attributes::ALL, 0);
        }
        Ok(object.word())
    }
}

/// Defines an enumerable data property with a constant key, as a class field does.
struct DefineField<T> {
    object: T,
    value: Argument,
    cache: Cache,
}

impl<T: Operation> Operation for DefineField<T> {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let (object, value) = both(&self.object, &self.value, frame)?;
        self.cache
            .quick_write(object, value)
            .map_or_else(|| define_field(frame, object, value, &self.cache), Ok)?;
        Ok(object)
    }
}

#[inline(never)]
fn define_field(frame: Frame, target: Raw, value: Raw, cache: &'static Cache) -> Completion<()> {
    let (object, key) = (Object::from_word(target), cache.key.get());
    let shape = object.shape();
    let is_plain = shape.family == Family::Plain && !shape.is_dictionary() && shape.len() < MAX_SHARED_KEYS;
    let find = || {
        if is_plain && shape.find(key).is_none() {
            Finding::Add(shape.with_key(key, Attributes::ALL))
        } else {
            Finding::Unknown
        }
    };
    match cache.finding(frame, &object, find) {
        Finding::Add(grown) if object.try_to_add(grown, value) => Ok(()),
        _ => frame.at(cache.position).create_data_property(&object, &Key::from_word(key), &value.root()),
    }
}

struct ArrayLiteral {
    shape: Link<Shape>,
    elements: &'static [Argument],
}

impl Operation for ArrayLiteral {
    #[inline(never)]
    fn run(&'static self, frame: Frame) -> Flow {
        let array = ObjectCell::create_array(self.shape, self.elements.len() as u32);
        array.raw().held_during(|| {
            for element in self.elements {
                array.push_dense(element.get(frame)?);
            }
            Ok(array.raw())
        })
    }
}

/// Each element has a site if it is to be spread.
struct SpreadingArray(&'static [(Argument, Option<Site>)]);

impl Operation for SpreadingArray {
    fn run(&'static self, frame: Frame) -> Flow {
        let (vm, realm) = (frame.vm(), frame.closure().code.realm);
        let array = vm.new_array([]);
        for &(element, spread) in self.0 {
            let value = element.get(frame)?;
            match (spread, value.as_object()) {
                (None, _) => array.append(vm, value)?,
                (_, Some(source)) if realm.iterates_plainly(value) && source.is_whole_list() => {
                    vm.check_list_length(array.dense().len() + source.dense().len())?;
                    array.extend_dense(source, 0..source.dense_length());
                }
                (Some(site), _) => site
                    .get_iterator(frame, &value.root())?
                    .for_each(vm, |item| array.append(vm, item.word()))?,
            }
        }
        Ok(array.word())
    }
}

/// An untagged template.
struct Concatenate {
    parts: &'static [Argument],
    position: u32,
}

impl Operation for Concatenate {
    fn run(&'static self, frame: Frame) -> Flow {
        /// A longer part is joined by a rope, so that wrapping a growing string does not copy it.
        const LONGEST_COPIED: usize = 256;
        let (mut joined, mut text) = (JsString::empty(), StringBuilder::with_capacity(64));
        for part in self.parts {
            let value = part.get(frame)?.root();
            if let Some(number) = value.as_number() {
                number::with_text(number, |digits| text.push_str(digits));
                continue;
            }
            let vm = frame.at(self.position);
            match vm.to_string(&value)? {
                short if short.len() <= LONGEST_COPIED => text.push(&short),
                long => {
                    joined = joined.concat(vm, &std::mem::take(&mut text).finish(vm)?)?.concat(vm, &long)?
                }
            }
        }
        let vm = frame.at(self.position);
        joined.concat(vm, &text.finish(vm)?).map(|joined| joined.word())
    }
}

struct RegExpLiteral {
    pattern: &'static StringCell,
    flags: &'static StringCell,
    /// What each evaluation copies. The code keeps it alive.
    model: Cell<Option<&'static ObjectCell>>,
    position: u32,
}

impl Operation for RegExpLiteral {
    fn run(&'static self, frame: Frame) -> Flow {
        let vm = frame.at(self.position);
        let model = match self.model.get() {
            Some(model) => model.handle(),
            None => {
                let model =
                    (vm.library.create_regexp)(vm, &JsString::of(self.pattern), &JsString::of(self.flags))?;
                self.model.set(frame.closure().code.keep(model.word()).as_object());
                model
            }
        };
        Ok((vm.library.copy_regexp)(vm, &model).word())
    }
}

/// <https://tc39.es/ecma262/#sec-gettemplateobject>
fn template_object(vm: &Vm, frame: Frame, index: usize) -> Value {
    let unit = frame.closure().code.unit();
    if unit.templates[index].raw() == Raw::UNDEFINED {
        let (template, string) = (&unit.script.templates[index], |id: StringId| unit.string(id).raw().root());
        let raw = vm.new_array(template.raw.iter().copied().map(string));
        let cooked = vm.new_array(template.cooked.iter().map(|text| text.map(string).unwrap_or_default()));
        raw.lock(true);
        cooked.insert(key!("raw"), raw, Attributes::NONE);
        cooked.lock(true);
        unit.templates[index].set(cooked.as_value());
    }
    unit.templates[index].get()
}

fn define(vm: &Vm, [object, key, value]: &[Value; 3], member: Member, enumerable: bool) -> Completion<()> {
    let (object, key) = (vm.to_object(object)?, vm.to_key(key)?);
    let half = Descriptor { enumerable: Some(enumerable), configurable: Some(true), ..Descriptor::default() };
    let new = match member {
        Member::Value if enumerable => return vm.create_data_property(&object, &key, value),
        Member::Value => Property::data(value.clone(), Attributes::HIDDEN).into(),
        Member::Getter => Descriptor { get: Some(value.clone()), ..half },
        Member::Setter => Descriptor { set: Some(value.clone()), ..half },
    };
    vm.define_or_throw(&object, &key, &new)
}

/// `{ ...source }`, or what is left for a rest pattern.
struct CopyProperties {
    /// `None` for a new, empty object.
    target: Option<Argument>,
    source: Argument,
    excluded: &'static [Argument],
    position: u32,
}

impl Operation for CopyProperties {
    fn run(&'static self, frame: Frame) -> Flow {
        let target = self.target.map(|target| target.get(frame).map(Object::from_word)).transpose()?;
        let source = self.source.get(frame)?.root();
        let excluded = self.excluded.iter().map(|key| frame.vm().to_key(&key.get(frame)?.root()));
        let excluded = excluded.collect::<Completion<Vec<Key>>>()?;
        let vm = frame.at(self.position);
        let prototype = frame.closure().code.realm.object_shape().prototype_word();
        let whole = source.as_object().filter(|_| target.is_none() && excluded.is_empty());
        if let Some(copy) = whole.and_then(|source| source.try_to_copy(prototype)) {
            return Ok(copy.raw());
        }
        let target = target.unwrap_or_else(|| vm.new_object());
        vm.copy_data_properties(&target, &source, &excluded).map(|()| target.word())
    }
}

impl Builder {
    pub fn object_literal(&mut self, id: NodeId, sink: Sink) -> Node {
        let pairs = self.children(id).chunks_exact(2);
        let member = |pair: &[NodeId]| match self.kind(pair[0]) {
            Kind::String(name) => (self.key(name), self.argument(pair[1])),
            _ => unreachable!("the keys of a literal are strings"),
        };
        let members: Vec<_> = pairs.map(member).collect();
        if members.len() > MAX_SHARED_KEYS as usize {
            return emit!(self, sink, DictionaryLiteral(self.code.arena.slice(&members)));
        }
        let (keys, values): (Vec<Raw>, Vec<Argument>) = members.into_iter().unzip();
        let mut shape = self.code.realm.object_shape();
        if !keys.is_empty() {
            shape = Shape::root(
                shape.prototype_word(),
                Family::Plain,
                inline_capacity_for(keys.len().max(2) as u32),
            );
        }
        let shape = keys.into_iter().fold(shape, |shape, key| shape.with_key(key, Attributes::ALL));
        self.code.keep(shape.raw());
        emit!(self, sink, ObjectLiteral { shape, values: self.code.arena.slice(&values) }, Store)
    }

    pub fn array_literal(&mut self, id: NodeId, sink: Sink) -> Node {
        let children = self.children(id);
        if children.iter().all(|&child| self.kind(child) != Kind::Spread) {
            let elements = self.arguments(children);
            return emit!(self, sink, ArrayLiteral { shape: self.code.realm.array_shape(), elements }, Store);
        }
        let element = |&child: &NodeId| match (self.kind(child), self.children(child)) {
            (Kind::Spread, &[iterable]) => (self.argument(iterable), Some(self.site(child, iterable))),
            _ => (self.argument(child), None),
        };
        let elements: Vec<_> = children.iter().map(element).collect();
        emit!(self, sink, SpreadingArray(self.code.arena.slice(&elements)))
    }

    pub fn concatenate(&mut self, id: NodeId, sink: Sink) -> Node {
        let parts = self.arguments(self.children(id));
        emit!(self, sink, Concatenate { parts, position: self.position(id) })
    }

    pub fn literal_operation(&mut self, id: NodeId, sink: Sink) -> Option<Node> {
        let (children, position) = (self.children(id), self.position(id));
        Some(match self.kind(id) {
            Kind::RegExp { pattern, flags } => {
                let (pattern, flags) = (self.unit.string(pattern), self.unit.string(flags));
                emit!(self, sink, RegExpLiteral { pattern, flags, model: Cell::new(None), position })
            }
            Kind::TemplateObject(index) => {
                self.general(id, sink, move |vm, frame, []| Ok(template_object(vm, frame, index as usize)))
            }
            Kind::Define { member: Member::Value, enumerable: true }
                if let Kind::String(name) = self.kind(children[1])
                    && self.key(name).is_string() =>
            {
                let (object, value) =
                    (self.operand_before(children[0], &children[1..]), self.argument(children[2]));
                let cache = self.cache(self.key(name), id);
                specialize!(self, object, [Local], |object| emit!(
                    self,
                    sink,
                    DefineField { object, value, cache },
                    Then
                ))
            }
            Kind::Define { member, enumerable } => self.general(id, sink, move |vm, _, operands| {
                define(vm, operands, member, enumerable).map(|()| operands[0].clone())
            }),
            Kind::SetLiteralPrototype => self.general(id, sink, |vm, _, [object, prototype]| {
                if prototype.is_object() || prototype.is_null() {
                    vm.to_object(object)?.ordinary_set_prototype(prototype.as_object());
                }
                Ok(object.clone())
            }),
            Kind::CopyProperties => {
                let is_new = self.kind(children[0]) == Kind::Object && self.children(children[0]).is_empty();
                let target = (!is_new).then(|| self.argument(children[0]));
                let (source, excluded) = (self.argument(children[1]), self.arguments(&children[2..]));
                emit!(self, sink, CopyProperties { target, source, excluded, position })
            }
            _ => return None,
        })
    }
}
