//! Carries the scopes around a direct `eval` from one parse to the next.

use std::rc::Rc;

use super::layout::{Captured, Captures};
use super::{BindingId, BindingKind, BindingObject, Context, ScopeDraft, Scopes, VarScope};
use crate::ast::{FunctionId, Holder, Script, StringId};

/// What the text of a direct `eval` can see.
#[derive(Debug)]
pub struct EvalSite {
    /// Outermost first, each with where the calling function holds its record.
    scopes: Vec<(Rc<OuterScope>, Option<Holder>)>,
    pub(crate) context: Context,
    pub(crate) var_scope: VarScope,
}

#[derive(Debug)]
pub(super) struct OuterScope {
    bindings: Vec<OuterBinding>,
}

#[derive(Debug)]
struct OuterBinding {
    name: Box<[u16]>,
    kind: BindingKind,
    cell: Option<u32>,
}

#[derive(Debug)]
pub(super) struct SiteDraft {
    function: FunctionId,
    scopes: Vec<usize>,
    context: Context,
    var_scope: VarScope,
}

impl Scopes {
    /// Notes a direct `eval` here, and gives its index among the script's sites. Of the bindings
    /// that every function has, it sees only those in `implicit`.
    pub fn add_eval_site(
        &mut self,
        function: FunctionId,
        context: Context,
        var_scope: VarScope,
        implicit: &[BindingId],
    ) -> u32 {
        for &scope in &self.open {
            self.scopes[scope].seen_by_eval = true;
        }
        for &id in implicit {
            let binding = &mut self[id];
            binding.shared = true;
            binding.assigned |= binding.kind.is_mutable();
            binding.escapes += 1;
        }
        self.eval_sites.push(SiteDraft { function, scopes: self.open.clone(), context, var_scope });
        self.eval_sites.len() as u32 - 1
    }

    /// Opens the scopes around a site again. `as_object` says whether a name is that of a
    /// [`BindingObject`], and if so whether it is a `with`'s.
    pub fn reopen(
        &mut self,
        site: &EvalSite,
        mut intern: impl FnMut(&[u16]) -> StringId,
        as_object: impl Fn(StringId) -> Option<bool>,
    ) {
        for (scope, record) in &site.scopes {
            self.push(ScopeDraft {
                record: *record,
                description: Some(scope.clone()),
                ..ScopeDraft::default()
            });
            for outer in &scope.bindings {
                let name = intern(&outer.name);
                let binding = self.declare(name, outer.kind);
                self[binding].cell = outer.cell;
                self[binding].assigned = outer.kind.is_mutable();
                self.objects.extend(as_object(name).map(|is_with| BindingObject { binding, is_with }));
            }
        }
    }

    pub(super) fn finish_eval_sites(&mut self, script: &mut Script, captures: &mut Captures) {
        for SiteDraft { function, scopes, context, var_scope } in std::mem::take(&mut self.eval_sites) {
            let scopes = scopes.into_iter().map(|scope| {
                let record = self.scopes[scope].record;
                let holder = record.map(|_| self.reach(function, Captured::Record(scope), script, captures));
                (self.describe(scope, script), holder)
            });
            let site = EvalSite { scopes: scopes.collect(), context, var_scope };
            script.eval_sites.push(Rc::new(site));
        }
    }

    fn describe(&mut self, scope: usize, script: &Script) -> Rc<OuterScope> {
        let ScopeDraft { description, bindings, .. } = &mut self.scopes[scope];
        let describe = || {
            let bindings = bindings.iter().map(|id| &self.bindings[id.0 as usize]);
            let bindings = bindings
                .filter(|binding| binding.cell.is_some() || matches!(binding.kind, BindingKind::Import(_)))
                .map(|binding| OuterBinding {
                    name: script.string(binding.name).into(),
                    kind: binding.kind,
                    cell: binding.cell,
                });
            Rc::new(OuterScope { bindings: bindings.collect() })
        };
        description.get_or_insert_with(describe).clone()
    }
}
