//! What an observer can read of a running function, and of a closure. None of it runs JavaScript.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use pancake_parser::ast::{FunctionKind, Holder, Place, StringId, Variable};
use rustc_hash::FxHasher;

use crate::heap::{CellKind, ClosureCell, Frame, ObjectCell, Raw, RecordCell};
use crate::{Key, Location, Object, StackFrame, Value, Word, heap_stats};

/// A frame, for as long as the event that lends it.
#[derive(Clone, Copy)]
pub struct LiveFrame<'a>(Frame, PhantomData<&'a ()>);

pub struct NamedValue {
    pub name: String,
    pub value: Value,
    /// It belongs to a function around this one.
    pub is_captured: bool,
}

impl<'a> LiveFrame<'a> {
    pub(crate) fn new(frame: Frame) -> LiveFrame<'a> {
        LiveFrame(frame, PhantomData)
    }

    pub fn function(self) -> Object {
        self.0.function().handle()
    }

    pub fn receiver(self) -> Value {
        visible(self.0.slot(0).raw()).unwrap_or_default()
    }

    pub fn describe(self) -> StackFrame {
        self.0.describe()
    }

    pub fn caller(self) -> Option<LiveFrame<'a>> {
        self.0.caller().map(LiveFrame::new)
    }

    /// `None` for a native function.
    pub fn location(self) -> Option<Location> {
        self.0.function().location(self.0.position().get())
    }

    /// When it has just been called: the arguments, as far as it has parameters for them.
    pub fn arguments(self) -> Vec<Value> {
        let kept = self.0.function().as_closure().map_or(u32::MAX, |it| it.code.function().parameter_count);
        (1..=self.0.argument_count().min(kept)).filter_map(|slot| visible(self.0.slot(slot).raw())).collect()
    }

    /// The variables that exist at the point of an [`Event::Statement`](crate::Event::Statement),
    /// or one past it once that statement is over.
    pub fn variables(self, point: u32) -> Vec<NamedValue> {
        let Some(closure) = self.0.function().as_closure() else { return Vec::new() };
        let function = closure.code.function();
        // Those of a CommonJS file are `require` and its kin, which the program did not declare.
        let hidden =
            if function.kind == FunctionKind::TopLevel { 1..function.parameter_count + 1 } else { 0..0 };
        let is_shown = |variable: &&Variable| {
            variable.points.contains(&point)
                && !matches!(variable.place, Place::Direct(Holder::Slot(slot)) if hidden.contains(&slot.0))
        };
        let mut own: Vec<&Variable> = function.variables.iter().filter(is_shown).collect();
        own.sort_by_key(|variable| (is_captured(variable), variable.points.start));
        let found = own.into_iter().filter_map(|variable| closure.read(variable, |it| Some(self.0.held(it))));
        let globals = (function.kind == FunctionKind::TopLevel).then(|| closure.declared_globals());
        found.chain(globals.into_iter().flatten()).collect()
    }
}

fn is_captured(variable: &Variable) -> bool {
    let holder = match variable.place {
        Place::Direct(holder) | Place::Cell { record: holder, .. } => holder,
        Place::Import(_) => return true,
    };
    matches!(holder, Holder::Capture(_))
}

/// The word as a value, unless it is a dead zone or something of the evaluator's.
fn visible(word: Raw) -> Option<Value> {
    let is_internal =
        word.header().is_some_and(|it| matches!(it.kind, CellKind::Record | CellKind::Internal));
    (word != Raw::EMPTY && !is_internal).then(|| word.root())
}

impl ClosureCell {
    fn name_of(&self, name: StringId) -> String {
        String::from_utf16_lossy(self.code.unit().script.string(name))
    }

    fn outer(&self, holder: Holder) -> Option<Raw> {
        if let Holder::Capture(index) = holder { Some(self.capture(index)) } else { None }
    }

    fn word_of(&self, variable: &Variable, held: impl Fn(Holder) -> Option<Raw>) -> Option<Raw> {
        Some(match variable.place {
            Place::Direct(holder) => held(holder)?,
            Place::Cell { record, index } => RecordCell::checked_field(held(record)?, index as usize)?.raw(),
            Place::Import(index) => self.code.unit().module.link()?.get().import(index).raw(),
        })
    }

    fn read(&self, variable: &Variable, held: impl Fn(Holder) -> Option<Raw>) -> Option<NamedValue> {
        let word = self.word_of(variable, held)?;
        Some(NamedValue {
            name: self.name_of(variable.name),
            value: visible(word)?,
            is_captured: is_captured(variable),
        })
    }

    fn declared_globals(&self) -> impl Iterator<Item = NamedValue> {
        let (unit, realm) = (self.code.unit().get(), self.code.realm);
        let globals = &unit.script.globals;
        let names =
            globals.functions.iter().chain(&globals.variables).chain(globals.lexicals.iter().map(|it| &it.0));
        names.filter_map(move |&name| {
            let value = match realm.lexical(unit.key(name)) {
                Some(lexical) => visible(lexical.field().raw())?,
                None => realm.global_this().peek(&Key::from_word(unit.key(name)))?,
            };
            Some(NamedValue { name: self.name_of(name), value, is_captured: false })
        })
    }
}

impl ObjectCell {
    /// The outer variables that a closure uses, if it was compiled with its statements marked.
    pub fn captured_variables(&self) -> Vec<NamedValue> {
        let Some(closure) = self.as_closure() else { return Vec::new() };
        let variables = closure.code.function().variables.iter().filter(|it| !it.points.is_empty());
        variables.filter_map(|variable| closure.read(variable, |it| closure.outer(it))).collect()
    }

    /// Where a function's source starts. `None` for a native one.
    pub fn definition(&self) -> Option<Location> {
        self.location(self.as_closure()?.code.function().source.start)
    }

    /// Where its last character is.
    pub fn ending(&self) -> Option<Location> {
        let closure = self.as_closure()?;
        let text = &closure.code.unit().get().file.source.text[..closure.code.function().source.end as usize];
        self.location(text.trim_end().len().saturating_sub(1) as u32)
    }

    /// The bytes of a function's source.
    pub fn source_length(&self) -> usize {
        self.as_closure().map_or(0, |closure| closure.code.function().source.len())
    }

    /// How many properties it has that are no elements.
    pub fn named_key_count(&self) -> usize {
        self.materialize();
        self.shape().len() as usize
    }

    /// Changes when a closure's captures, or the first properties or elements of a plain object or a dense array do.
    pub fn fingerprint(&self) -> Option<u64> {
        const LOOKED_AT: usize = 32;
        let mut hasher = FxHasher::default();
        // A freed cell's address may come back as another value.
        heap_stats().collections.hash(&mut hasher);
        if let Some(closure) = self.as_closure() {
            let variables = closure.code.function().variables.iter().filter(|it| is_captured(it));
            variables
                .for_each(|variable| closure.word_of(variable, |it| closure.outer(it)).hash(&mut hasher));
            return Some(hasher.finish());
        }
        let is_plain = matches!(self.header.kind, CellKind::Ordinary | CellKind::Array);
        if !is_plain
            || self.named_key_count() > LOOKED_AT
            || self.next_index(self.dense().len() as u32).is_some()
        {
            return None;
        }
        self.shape().for_each(|key, slot, _| (key, self.slot(slot).raw()).hash(&mut hasher));
        self.dense().iter().take(LOOKED_AT).for_each(|element| element.raw().hash(&mut hasher));
        self.dense().len().hash(&mut hasher);
        Some(hasher.finish())
    }

    /// Whether it is the code of a whole script, module or `eval`.
    pub fn is_top_level(&self) -> bool {
        self.as_closure().is_some_and(|closure| closure.code.function().kind == FunctionKind::TopLevel)
    }
}
