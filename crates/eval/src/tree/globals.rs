//! Names that are looked up at run time: globals, and those that `with` or `eval` may bind.

use std::cell::Cell;

use pancake_parser::ast::{Kind, NodeId, StringId};

use super::builder::Builder;
use super::node::Node;
use super::sink::Sink;
use super::variables::{Linked, Located, Name, Variable};
use crate::call::Flow;
use crate::heap::{Frame, Raw, flag};
use crate::object::lookup::{self, Dependent};
use crate::{Completion, Field, Key, Object, Thrown, Value, Vm, WellKnown, Word};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// Not a global.
    Lexical,
    Read,
    /// Under `typeof`.
    ReadOrUndefined,
    /// May also read.
    Write {
        strict: bool,
    },
}

/// Where a global points until it is found.
fn unlinked() -> &'static Field {
    thread_local!(static UNLINKED: &'static Field = crate::heap::keep_for_thread(Field::from_raw(Raw::EMPTY)));
    UNLINKED.with(|field| *field)
}

impl Dependent for Linked {
    fn forget(&self) {
        self.field.set(unlinked());
    }
}

#[cold]
fn not_defined(vm: &Vm, key: &Key) -> Thrown {
    vm.reference_error(format!("{key} is not defined"))
}

impl Linked {
    /// Points at the global's field, if it has one that plain reads or writes may use.
    fn link(&'static self, frame: Frame) -> Completion<Option<&'static Field>> {
        let (code, is_write) = (frame.closure().code, matches!(self.name.access, Access::Write { .. }));
        let global = code.realm.global_this().word().as_object().expect("the global object is one");
        let field = match code.realm.lexical(self.name.key) {
            _ if self.name.access == Access::Lexical => return Err(self.name.dead_zone(frame)),
            Some(lexical) if lexical.field().raw() == Raw::EMPTY => return Err(self.name.dead_zone(frame)),
            Some(lexical) if lexical.is_const && is_write => return Ok(None),
            Some(lexical) => lexical.field(),
            None => match global.shape().find(self.name.key) {
                Some((slot, found)) if !found.is_accessor() && (found.is_writable() || !is_write) => {
                    global.set_flags(flag::WATCHED);
                    lookup::add_dependent(self, code.raw());
                    global.slot(slot)
                }
                _ => return Ok(None),
            },
        };
        self.field.set(field);
        Ok(Some(field))
    }
}

impl Variable for Linked {
    #[inline(always)]
    fn field(&self, _: Frame) -> &Field {
        self.field.get()
    }

    fn name(&self) -> &Name {
        self.name
    }

    #[cold]
    #[inline(never)]
    fn read_slowly(&'static self, frame: Frame) -> Flow {
        let constant = || frame.closure().code.realm.lexical(self.name.key).map(|lexical| lexical.field());
        if let Some(field) = self.link(frame)?.or_else(constant) {
            return Ok(field.raw());
        }
        let (vm, key) = (frame.at(self.name.position), Key::from_word(self.name.key));
        let global = vm.global_this();
        match vm.has_property(&global, &key)? {
            true => vm.get(&global, &key).map(Value::into_raw),
            false if self.name.access == Access::ReadOrUndefined => Ok(Raw::UNDEFINED),
            false => Err(not_defined(vm, &key)),
        }
    }

    #[cold]
    #[inline(never)]
    fn write_slowly(&'static self, frame: Frame, value: Raw) -> Completion<()> {
        if let Some(field) = self.link(frame)? {
            field.set_raw(value);
            return Ok(());
        }
        let (vm, key) = (frame.at(self.name.position), Key::from_word(self.name.key));
        if vm.realm().lexical(self.name.key).is_some() {
            return Err(vm.type_error("Assignment to constant variable."));
        }
        set_binding(
            vm,
            &vm.global_this(),
            &key,
            &value.root(),
            self.name.access == Access::Write { strict: true },
        )
    }
}

/// <https://tc39.es/ecma262/#sec-object-environment-records-setmutablebinding-n-v-s>
fn set_binding(vm: &Vm, object: &Object, key: &Key, value: &Value, strict: bool) -> Completion<()> {
    if !vm.has_property(object, key)? && strict {
        return Err(not_defined(vm, key));
    }
    vm.set_on_value(object.as_value(), key, value, strict)
}

/// <https://tc39.es/ecma262/#sec-object-environment-records-hasbinding-n>
fn has_binding(vm: &Vm, object: &Object, key: &Key, is_with: bool) -> Completion<bool> {
    let has = vm.has_property(object, key)?;
    if has
        && is_with
        && let Some(unscopables) = vm.get(object, WellKnown::Unscopables.key())?.as_object()
    {
        return Ok(!vm.get(unscopables, key)?.to_boolean());
    }
    Ok(has)
}

impl Builder {
    pub fn linked_global(&self, name: StringId, position: u32, access: Access) -> Linked {
        Linked {
            field: Cell::new(unlinked()),
            name: self.code.arena.keep(Name { key: self.key(name), position, access }),
        }
    }

    pub fn global(&self, name: StringId, position: u32) -> Linked {
        self.linked_global(name, position, Access::Read)
    }

    /// The value of a top-level `const` that has one, or of a global such as `NaN`.
    pub fn constant_global(&self, name: StringId) -> Option<Raw> {
        let (realm, key) = (self.code.realm, self.key(name));
        if let Some(lexical) = realm.lexical(key) {
            return Some(lexical.field().raw()).filter(|&value| lexical.is_const && value != Raw::EMPTY);
        }
        realm
            .global_this()
            .find_own(key)
            .filter(|&(_, found)| found == crate::Attributes::NONE)
            .map(|(value, _)| value)
    }

    pub fn set_global(&mut self, id: NodeId, name: StringId, strict: bool, sink: Sink) -> Node {
        let global = self.linked_global(name, self.position(id), Access::Write { strict });
        self.assign(Located::Linked(global), self.children(id)[0], true, sink)
    }

    pub fn name_operation(&mut self, id: NodeId, sink: Sink) -> Option<Node> {
        let unit = self.unit;
        let key = move |name| Key::from_word(unit.key(name));
        Some(match self.kind(id) {
            Kind::GlobalOrUndefined(name) => self.consume(
                self.node(self.linked_global(name, self.position(id), Access::ReadOrUndefined)),
                sink,
            ),
            Kind::DeleteGlobal(name) => self.general(id, sink, move |vm, _, []| {
                Ok((vm.realm().lexical(unit.key(name)).is_none()
                    && vm.delete(&vm.global_this(), &key(name))?)
                .into())
            }),
            Kind::InitializeGlobal(name) => self.general(id, sink, move |vm, _, [value]| {
                vm.realm().lexical(unit.key(name)).inspect(|lexical| lexical.field().set(value));
                Ok(value.clone())
            }),
            Kind::InitializeGlobalFunction(name) | Kind::HoistGlobalFunction(name) => {
                self.general(id, sink, move |vm, _, [function]| {
                    if vm.realm().lexical(unit.key(name)).is_none() {
                        vm.set_on_value(vm.global_this().as_value(), &key(name), function, false)?;
                    }
                    Ok(Value::UNDEFINED)
                })
            }
            Kind::HasBinding { name, is_with } => self.general(id, sink, move |vm, _, [object]| {
                has_binding(vm, &vm.to_object(object)?, &key(name), is_with).map(Value::from)
            }),
            Kind::GetBinding { name, strict } => self.general(id, sink, move |vm, _, [object]| {
                let (object, key) = (vm.to_object(object)?, key(name));
                match vm.has_property(&object, &key)? {
                    true => vm.get(&object, &key),
                    false if strict => Err(not_defined(vm, &key)),
                    false => Ok(Value::UNDEFINED),
                }
            }),
            Kind::SetBinding { name, strict } => self.general(id, sink, move |vm, _, [object, value]| {
                set_binding(vm, &vm.to_object(object)?, &key(name), value, strict).map(|()| value.clone())
            }),
            Kind::NewBindings => self.general(id, sink, |_, _, []| Ok(Object::with_prototype(None).into())),
            _ => return None,
        })
    }
}
