//! Properties and their descriptors.

use std::ops::BitOr;

use crate::heap::{Link, Raw};
use crate::{Field, Value, Word, trace_fields};

/// Whether a property is writable, enumerable and configurable.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Attributes(u8);

impl Attributes {
    pub const NONE: Attributes = Attributes(0);
    pub const WRITABLE: Attributes = Attributes(1);
    pub const ENUMERABLE: Attributes = Attributes(2);
    pub const CONFIGURABLE: Attributes = Attributes(4);
    /// What assignment gives a new property.
    pub const ALL: Attributes = Attributes(7);
    /// What built-in methods have: all but enumerable.
    pub const HIDDEN: Attributes = Attributes(5);
    /// The slot holds an [`Accessor`].
    pub(crate) const ACCESSOR: Attributes = Attributes(8);

    #[inline]
    const fn has(self, flag: Attributes) -> bool {
        self.0 & flag.0 != 0
    }

    #[inline]
    pub const fn is_writable(self) -> bool {
        self.has(Attributes::WRITABLE)
    }

    #[inline]
    pub const fn is_enumerable(self) -> bool {
        self.has(Attributes::ENUMERABLE)
    }

    #[inline]
    pub const fn is_configurable(self) -> bool {
        self.has(Attributes::CONFIGURABLE)
    }

    #[inline]
    pub(crate) const fn is_accessor(self) -> bool {
        self.has(Attributes::ACCESSOR)
    }

    /// With `flag` turned on or off.
    pub const fn with(self, flag: Attributes, on: bool) -> Attributes {
        Attributes(if on { self.0 | flag.0 } else { self.0 & !flag.0 })
    }
}

impl BitOr for Attributes {
    type Output = Attributes;

    fn bitor(self, other: Attributes) -> Attributes {
        self.with(other, true)
    }
}

/// What an accessor property's slot holds. Each half is a function or `undefined`.
pub(crate) struct Accessor {
    pub get: Field,
    pub set: Field,
}

trace_fields!(Accessor { get, set });

impl Accessor {
    pub fn of<'a>(word: Raw) -> &'a Accessor {
        word.downcast().expect("the attributes said that this is an accessor")
    }
}

/// An own property: a complete descriptor.
#[derive(Clone)]
pub struct Property {
    pub content: Content,
    pub attributes: Attributes,
}

#[derive(Clone)]
pub enum Content {
    Data(Value),
    /// Each is a function or `undefined`.
    Accessor {
        get: Value,
        set: Value,
    },
}

impl Property {
    pub fn data(value: impl Into<Value>, attributes: Attributes) -> Property {
        Property { content: Content::Data(value.into()), attributes }
    }

    pub fn accessor(get: Value, set: Value, attributes: Attributes) -> Property {
        Property {
            content: Content::Accessor { get, set },
            attributes: attributes.with(Attributes::WRITABLE, false),
        }
    }

    /// The value of a data property.
    pub fn value(&self) -> Option<&Value> {
        if let Content::Data(value) = &self.content { Some(value) } else { None }
    }

    pub(crate) fn from_stored((word, attributes): (Raw, Attributes)) -> Property {
        if !attributes.is_accessor() {
            return Property::data(word.root(), attributes);
        }
        let Accessor { get, set } = Accessor::of(word);
        Property::accessor(get.get(), set.get(), attributes.with(Attributes::ACCESSOR, false))
    }

    pub(crate) fn to_stored(&self) -> (Raw, Attributes) {
        match &self.content {
            Content::Data(value) => (value.word(), self.attributes),
            Content::Accessor { get, set } => {
                let accessor = Link::new(Accessor { get: Field::new(get), set: Field::new(set) });
                (accessor.raw(), self.attributes | Attributes::ACCESSOR)
            }
        }
    }
}

/// <https://tc39.es/ecma262/#sec-property-descriptor-specification-type>
#[derive(Clone, Default)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub get: Option<Value>,
    pub set: Option<Value>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl Descriptor {
    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// Whether it may be applied to a property that exists.
    ///
    /// <https://tc39.es/ecma262/#sec-validateandapplypropertydescriptor>
    pub fn is_compatible_with(&self, current: &Property) -> bool {
        let keeps = |new: &Option<Value>, old: &Value| new.as_ref().is_none_or(|new| new.same_value(old));
        let attributes = current.attributes;
        let keeps_content = match &current.content {
            Content::Accessor { get, set } => {
                !self.is_data() && keeps(&self.get, get) && keeps(&self.set, set)
            }
            Content::Data(_) if self.is_accessor() => false,
            Content::Data(value) => {
                attributes.is_writable() || (self.writable != Some(true) && keeps(&self.value, value))
            }
        };
        let keeps_attributes = self.configurable != Some(true)
            && self.enumerable.is_none_or(|new| new == attributes.is_enumerable());
        attributes.is_configurable() || (keeps_content && keeps_attributes)
    }

    /// The property that results from applying it to `current`, or from completing it.
    pub fn applied_to(&self, current: Option<&Property>) -> Property {
        let old = current.map_or(Attributes::NONE, |current| current.attributes);
        let attributes = Attributes::NONE
            .with(Attributes::WRITABLE, self.writable.unwrap_or(old.is_writable()))
            .with(Attributes::ENUMERABLE, self.enumerable.unwrap_or(old.is_enumerable()))
            .with(Attributes::CONFIGURABLE, self.configurable.unwrap_or(old.is_configurable()));
        let or = |new: &Option<Value>, old: Option<&Value>| new.as_ref().or(old).cloned().unwrap_or_default();
        match current.map(|current| &current.content) {
            Some(Content::Accessor { get, set }) if !self.is_data() => {
                Property::accessor(or(&self.get, Some(get)), or(&self.set, Some(set)), attributes)
            }
            _ if self.is_accessor() => {
                Property::accessor(or(&self.get, None), or(&self.set, None), attributes)
            }
            _ => Property::data(or(&self.value, current.and_then(Property::value)), attributes),
        }
    }
}

impl From<Property> for Descriptor {
    fn from(Property { content, attributes }: Property) -> Descriptor {
        let content = match content {
            Content::Data(value) => Descriptor {
                value: Some(value),
                writable: Some(attributes.is_writable()),
                ..Descriptor::default()
            },
            Content::Accessor { get, set } => {
                Descriptor { get: Some(get), set: Some(set), ..Descriptor::default() }
            }
        };
        Descriptor {
            enumerable: Some(attributes.is_enumerable()),
            configurable: Some(attributes.is_configurable()),
            ..content
        }
    }
}
