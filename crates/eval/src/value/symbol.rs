//! Symbols, and the private names that are stored like them.

use std::cell::Cell;
use std::fmt;

use super::narrowing;
use crate::heap::{CellKind, Raw, keep_for_thread};
use crate::{Field, JsString, Key, Word, trace_fields};

narrowing! {
    /// A JavaScript symbol.
    Symbol
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Plain,
    /// From `Symbol.for`.
    Registry,
    Private,
}

struct SymbolData {
    description: Field<Option<JsString>>,
    origin: Origin,
}

trace_fields!(SymbolData { description });

impl Symbol {
    fn create(description: Option<JsString>, origin: Origin) -> Symbol {
        Symbol::from_word(Raw::boxed(
            CellKind::Symbol,
            SymbolData { description: Field::new(&description), origin },
        ))
    }

    pub fn new(description: Option<JsString>) -> Symbol {
        Symbol::create(description, Origin::Plain)
    }

    pub(crate) fn registered(description: JsString) -> Symbol {
        Symbol::create(Some(description), Origin::Registry)
    }

    /// A key that programs cannot list, and that proxies and prototypes play no part in.
    pub fn private(description: JsString) -> Symbol {
        Symbol::create(Some(description), Origin::Private)
    }

    fn data(&self) -> &SymbolData {
        self.word().downcast().expect("a symbol holds its data")
    }

    pub fn description(&self) -> Option<JsString> {
        self.data().description.get()
    }

    pub fn is_registered(&self) -> bool {
        self.data().origin == Origin::Registry
    }

    pub fn is_private(&self) -> bool {
        self.data().origin == Origin::Private
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let description = self.description().unwrap_or_else(JsString::empty);
        if self.is_private() {
            write!(formatter, "{description}")
        } else {
            write!(formatter, "Symbol({description})")
        }
    }
}

macro_rules! well_known {
    ($($variant:ident $name:literal)*) => {
        /// <https://tc39.es/ecma262/#sec-well-known-symbols>
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum WellKnown { $($variant),* }

        impl WellKnown {
            pub const ALL: &[WellKnown] = &[$(WellKnown::$variant),*];

            /// Its name as a property of `Symbol`.
            pub const fn name(self) -> &'static str {
                match self { $(WellKnown::$variant => $name),* }
            }
        }
    };
}

well_known! {
    AsyncDispose "asyncDispose" AsyncIterator "asyncIterator" Dispose "dispose" HasInstance "hasInstance"
    IsConcatSpreadable "isConcatSpreadable" Iterator "iterator" Match "match" MatchAll "matchAll"
    Replace "replace" Search "search" Species "species" Split "split" ToPrimitive "toPrimitive"
    ToStringTag "toStringTag" Unscopables "unscopables"
}

impl WellKnown {
    #[inline]
    pub fn key(self) -> &'static Key {
        const COUNT: usize = WellKnown::ALL.len();
        thread_local!(static KEYS: [Cell<Option<&'static Key>>; COUNT] = const { [const { Cell::new(None) }; COUNT] });
        KEYS.with(|keys| keys[self as usize].get().unwrap_or_else(|| self.create(&keys[self as usize])))
    }

    #[cold]
    fn create(self, known: &Cell<Option<&'static Key>>) -> &'static Key {
        let symbol = Symbol::new(Some(format!("Symbol.{}", self.name()).as_str().into()));
        let key = keep_for_thread(Key::from(&symbol));
        known.set(Some(key));
        key
    }
}
