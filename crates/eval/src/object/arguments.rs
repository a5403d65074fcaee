//! The `arguments` object. It is an ordinary one unless its aliasing of parameters can be seen.

use std::cell::RefCell;

use super::{Accessor, Family, Shape};
use crate::heap::{CellKind, Link, ObjectCell, Raw, RecordCell};
use crate::realm::RealmData;
use crate::{
    Attributes, Completion, Content, Core, Descriptor, Exotic, Field, Key, Object, Payload, Property, Vm,
    WellKnown, Word, key, trace_fields,
};

pub(crate) struct MappedArguments {
    /// The record that holds the parameters, once the function has made it.
    record: Field,
    /// The cell that each element still aliases.
    cells: RefCell<Vec<Option<u32>>>,
}

trace_fields!(MappedArguments { record });

impl Payload for MappedArguments {
    fn exotic(&self) -> Option<&dyn Exotic> {
        Some(self)
    }
}

fn shape_for(realm: Link<RealmData>, family: Family, inline_capacity: u8, callee: Attributes) -> Link<Shape> {
    Shape::root(realm.object_shape().prototype_word(), family, inline_capacity)
        .with_key(key!("length").word(), Attributes::HIDDEN)
        .with_key(key!("callee").word(), callee)
        .with_key(WellKnown::Iterator.key().word(), Attributes::HIDDEN)
}

/// `mapped` is as in [`pancake_parser::ast::Arguments`].
pub(crate) fn create_arguments<'a>(
    realm: Link<RealmData>,
    callee: Raw,
    values: &[Field],
    mapped: Option<&[Option<u32>]>,
) -> &'a ObjectCell {
    let (object, callee) = match mapped {
        None => {
            let shape = realm
                .strict_arguments_shape
                .get_or(|| shape_for(realm, Family::Plain, 3, Attributes::ACCESSOR));
            let thrower = || Field::from_raw(realm.core(Core::ThrowTypeError).raw());
            let accessor = Link::new(Accessor { get: thrower(), set: thrower() });
            (ObjectCell::create_list(CellKind::Arguments, shape, values.len() as u32), accessor.raw())
        }
        Some([]) => {
            let shape = realm
                .sloppy_arguments_shape
                .get_or(|| shape_for(realm, Family::Plain, 3, Attributes::HIDDEN));
            (ObjectCell::create_list(CellKind::Arguments, shape, values.len() as u32), callee)
        }
        Some(cells) => {
            let cells = RefCell::new(cells.iter().copied().take(values.len()).collect());
            let shape = shape_for(realm, Family::Indexed, 0, Attributes::HIDDEN);
            let payload = MappedArguments { record: Field::default(), cells };
            let object = ObjectCell::create_with_payload(CellKind::Payload, shape, payload);
            object.reserve_slots(3);
            (object, callee)
        }
    };
    object.slot(0).set_raw(Raw::int(values.len() as i32));
    object.slot(1).set_raw(callee);
    object.slot(2).set_raw(realm.core(Core::ArrayValues).raw());
    values.iter().for_each(|value| object.push_dense(value.raw()));
    object
}

impl ObjectCell {
    /// Tells a mapped `arguments` where the parameters are.
    pub(crate) fn map_arguments(&self, record: Raw) {
        if let Some(mapped) = self.payload::<MappedArguments>() {
            mapped.record.set_raw(record);
        }
    }
}

impl MappedArguments {
    fn alias(&self, key: &Key) -> Option<&Field> {
        let cell = (*self.cells.borrow().get(key.as_index()? as usize)?)?;
        self.record.raw().is_cell().then(|| RecordCell::of(self.record.raw()).field(cell as usize))
    }

    fn unmap(&self, key: &Key) {
        if let Some(cell) = self.cells.borrow_mut().get_mut(key.as_index().unwrap_or(u32::MAX) as usize) {
            *cell = None;
        }
    }
}

/// <https://tc39.es/ecma262/#sec-arguments-exotic-objects>
impl Exotic for MappedArguments {
    fn is_numeric_only(&self) -> bool {
        true
    }

    fn get_own_property(&self, _: &Vm, object: &Object, key: &Key) -> Completion<Option<Property>> {
        Ok(object.ordinary_get_own(key).map(|stored| match self.alias(key) {
            Some(parameter) => Property { content: Content::Data(parameter.get()), ..stored },
            None => stored,
        }))
    }

    fn define_own_property(&self, _: &Vm, object: &Object, key: &Key, new: &Descriptor) -> Completion<bool> {
        let Some(parameter) = self.alias(key) else { return Ok(object.ordinary_define_own(key, new)) };
        let mut stored = new.clone();
        if new.value.is_none() && new.writable == Some(false) {
            stored.value = Some(parameter.get());
        }
        if !object.ordinary_define_own(key, &stored) {
            return Ok(false);
        }
        if let Some(value) = &new.value {
            parameter.set(value);
        }
        if new.is_accessor() || new.writable == Some(false) {
            self.unmap(key);
        }
        Ok(true)
    }

    fn delete(&self, _: &Vm, object: &Object, key: &Key) -> Completion<bool> {
        let is_deleted = object.ordinary_delete(key);
        if is_deleted {
            self.unmap(key);
        }
        Ok(is_deleted)
    }
}
