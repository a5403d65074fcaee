//! Compiled patterns. Programs build the same expressions again and again, so recent ones are kept.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use pancake_eval::{Completion, Held, Vm};
use pancake_regexp::{Flags, Regex};
use rustc_hash::FxHashMap;

const MOST_KEPT: usize = 256;
const MOST_KEPT_BYTES: usize = 4 << 20;
const STACK_FOR_COMPILING: usize = 384 << 10;

/// A pattern whose memory counts towards the heap limit.
pub(super) struct Compiled {
    regex: Regex,
    _held: Held,
}

impl Deref for Compiled {
    type Target = Regex;

    #[inline]
    fn deref(&self) -> &Regex {
        &self.regex
    }
}

type Source = (Vec<u16>, Flags);

#[derive(Default)]
pub(super) struct Cache {
    patterns: RefCell<FxHashMap<Source, Rc<Compiled>>>,
    bytes: Cell<usize>,
}

impl Cache {
    pub fn compile(&self, vm: &Vm, pattern: Vec<u16>, flags: Flags) -> Completion<Rc<Compiled>> {
        let source = (pattern, flags);
        if let Some(known) = self.patterns.borrow().get(&source) {
            return Ok(known.clone());
        }
        vm.require_stack(STACK_FOR_COMPILING)?;
        let regex = Regex::new(&source.0, flags).map_err(|error| vm.syntax_error(error))?;
        let bytes = regex.size() + size_of_val(&source.0[..]);
        let compiled = Rc::new(Compiled { regex, _held: Held::new(bytes) });
        let mut patterns = self.patterns.borrow_mut();
        if patterns.len() == MOST_KEPT || self.bytes.get() > MOST_KEPT_BYTES {
            patterns.clear();
            self.bytes.set(0);
        }
        patterns.insert(source, compiled.clone());
        self.bytes.set(self.bytes.get() + bytes);
        Ok(compiled)
    }
}
