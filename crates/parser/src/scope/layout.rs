//! Gives bindings their places: slots and cells in their own function, captures in the others.

use rustc_hash::FxHashMap;

use super::{BindingId, BindingKind, Passed, Scopes};
use crate::ast::{CellStart, FunctionId, Holder, Place, Record, Scope, Script, Slot, Variable};

/// A word that closures pass inward.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Captured {
    Record(usize),
    Copy(BindingId),
}

pub(super) type Captures = FxHashMap<(FunctionId, Captured), Holder>;

impl Scopes {
    /// Lays out the scopes of a finished function from `first_slot`, and counts its slots.
    /// Scopes that are never open together share slots.
    pub fn lay_out(&mut self, function: FunctionId, first_slot: u32) -> (Vec<Scope>, u32) {
        let mut slot_count = first_slot;
        let mut scopes = Vec::with_capacity(self.functions[function.index()].scopes.len());
        for &index in &self.functions[function.index()].scopes {
            let draft = &self.scopes[index];
            let mut next = match draft.parent {
                Some(parent) if !scopes.is_empty() && !draft.holds_vars => self.scopes[parent].end_slot,
                _ => slot_count,
            };
            let mut allocate = || {
                next += 1;
                Slot(next - 1)
            };
            let mut dead_zone = Vec::new();
            let mut cells = Vec::with_capacity(draft.cell_count as usize);
            for id in &draft.bindings {
                let binding = &mut self.bindings[id.0 as usize];
                if !binding.is_used() || matches!(binding.kind, BindingKind::Import(_) | BindingKind::Global)
                {
                    continue;
                }
                binding.slot = match binding.passed {
                    Passed::In(slot) => Some(slot),
                    Passed::No if binding.cell.is_some() => None,
                    Passed::No | Passed::OnRequest => Some(allocate()),
                };
                match (binding.cell, binding.slot) {
                    (Some(_), Some(slot)) => cells.push(CellStart::From(slot)),
                    (Some(_), None) if binding.kind == BindingKind::Var => cells.push(CellStart::Undefined),
                    (Some(_), None) => cells.push(CellStart::DeadZone),
                    (None, slot) => dead_zone.extend(slot.filter(|_| binding.checked)),
                }
            }
            let record = (!cells.is_empty()).then(|| Record { slot: allocate(), cells });
            self.scopes[index].record = record.as_ref().map(|record| Holder::Slot(record.slot));
            self.scopes[index].end_slot = next;
            slot_count = slot_count.max(next);
            scopes.push(Scope { dead_zone, record });
        }
        (scopes, slot_count)
    }

    /// Fills in every function's variables and captures, and the sites of direct `eval`s.
    pub fn link(mut self, script: &mut Script) {
        let mut captures = Captures::default();
        for (index, draft) in self.functions.iter().enumerate() {
            let function = FunctionId(index as u32);
            let variables = draft.variables.iter().map(|&id| {
                let binding = &self[id];
                let mut reach = |captured| self.reach(function, captured, script, &mut captures);
                let place = match (binding.kind, binding.cell) {
                    (BindingKind::Import(index), _) => Place::Import(index),
                    (_, Some(index)) => Place::Cell { record: reach(Captured::Record(binding.scope)), index },
                    (_, None) => Place::Direct(reach(Captured::Copy(id))),
                };
                let is_constant = match (binding.kind, place) {
                    (_, Place::Import(_)) => false,
                    (_, Place::Direct(Holder::Capture(_))) => true,
                    (BindingKind::Var, _) => !binding.assigned && !binding.initialized,
                    _ => !binding.assigned,
                };
                let is_outer = binding.function != Some(function) && !binding.points.is_empty();
                let points = if is_outer { 0..u32::MAX } else { binding.points.clone() };
                Variable { name: binding.name, place, is_constant, points }
            });
            script.functions[index].variables = variables.collect();
        }
        self.finish_eval_sites(script, &mut captures);
    }

    /// Where a function finds a word, which every function on the way to it then captures.
    pub(super) fn reach(
        &self,
        function: FunctionId,
        captured: Captured,
        script: &mut Script,
        captures: &mut Captures,
    ) -> Holder {
        let (owner, at_home) = match captured {
            Captured::Record(scope) => (self.scopes[scope].function, self.scopes[scope].record),
            Captured::Copy(id) => (self[id].function, self[id].slot.map(Holder::Slot)),
        };
        let mut holder = at_home.expect("whatever is used has a place");
        let mut path = Vec::new();
        let mut current = Some(function);
        while let Some(function) = current.filter(|_| current != owner) {
            if let Some(&known) = captures.get(&(function, captured)) {
                holder = known;
                break;
            }
            path.push(function);
            current = self.functions[function.index()].parent;
        }
        for function in path.into_iter().rev() {
            let list = &mut script.functions[function.index()].captures;
            list.push(holder);
            holder = Holder::Capture(list.len() as u32 - 1);
            captures.insert((function, captured), holder);
        }
        holder
    }
}
