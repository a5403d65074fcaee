//! <https://tc39.es/ecma262/#sec-finalization-registry-objects>

use std::cell::{Cell, RefCell};

use indexmap::IndexMap;
use pancake_eval::{
    Call, Completion, Field, Intrinsic, Member, Object, Payload, Trace, Tracer, Value, Vm, WeakField,
    WeakTable, charge, trace_fields,
};
use rustc_hash::FxBuildHasher;

use super::weak::require_weak;

pub(super) static FINALIZATION_REGISTRY: Intrinsic = Intrinsic::constructor(CLASS, 1, construct, &PROTOTYPE);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &FINALIZATION_REGISTRY),
    Member::method("register", 2, register),
    Member::method("unregister", 1, unregister),
    Member::tag(CLASS),
]);

const CLASS: &str = "FinalizationRegistry";

struct Registration {
    target: WeakField,
    held: Field,
}

trace_fields!(Registration { target, held });

/// Names the registrations that share a token, or that have none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct GroupId(u64);

const WITHOUT_TOKEN: GroupId = GroupId(0);

impl Trace for GroupId {
    fn trace(&self, _: &mut Tracer) {}
}

#[derive(Default)]
struct Registry {
    callback: Field,
    /// Grouped, so that unregistering need not search. No group is empty.
    groups: RefCell<IndexMap<GroupId, Vec<Registration>, FxBuildHasher>>,
    /// Each token's group, as a number.
    tokens: WeakTable,
    token_count: Cell<u64>,
}

trace_fields!(Registry { callback, groups, tokens });

impl Payload for Registry {}

impl Registry {
    fn group_of(&self, token: &Value) -> Option<GroupId> {
        Some(GroupId(self.tokens.get(token)?.as_number()? as u64))
    }

    fn new_group(&self, token: &Value) -> GroupId {
        self.token_count.set(self.token_count.get() + 1);
        self.tokens.insert(token, &self.token_count.get().into());
        GroupId(self.token_count.get())
    }

    /// Removes a group's next registration from `index` on whose target has died, for its held value.
    fn take_dead(&self, id: GroupId, index: &mut usize) -> Option<Value> {
        let mut groups = self.groups.borrow_mut();
        let group = groups.get_mut(&id)?;
        *index += group.get(*index..)?.iter().position(|registration| registration.target.get().is_none())?;
        let held = group.swap_remove(*index).held.get();
        if group.is_empty() {
            groups.swap_remove(&id);
        }
        Some(held)
    }
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let new_target = vm.require_new(call)?;
    vm.require_callable(call.arg(0))?;
    let prototype = vm.prototype_from_constructor(new_target, &PROTOTYPE)?;
    let registry = Registry { callback: Field::new(call.arg(0)), ..Registry::default() };
    let registry = Object::with_payload(Some(&prototype), registry);
    vm.add_finalization_registry(&registry, clean_up);
    Ok(registry.into())
}

fn require_token<'a>(vm: &Vm, token: &'a Value) -> Completion<&'a Value> {
    require_weak(vm, token, "as unregister token")
}

fn register(vm: &Vm, call: Call) -> Completion<Value> {
    let registry: &Registry = vm.this_payload(call, CLASS)?;
    let (target, held, token) =
        (require_weak(vm, call.arg(0), "as target to register")?, call.arg(1), call.arg(2));
    if target.same_value(held) {
        return Err(
            vm.type_error("FinalizationRegistry.prototype.register: target and holdings must not be same")
        );
    }
    let id = if token.is_undefined() {
        WITHOUT_TOKEN
    } else {
        registry.group_of(require_token(vm, token)?).unwrap_or_else(|| registry.new_group(token))
    };
    let registration = Registration { target: WeakField::new(target), held: Field::new(held) };
    registry.groups.borrow_mut().entry(id).or_default().push(registration);
    charge(size_of::<Registration>());
    Ok(Value::UNDEFINED)
}

fn unregister(vm: &Vm, call: Call) -> Completion<Value> {
    let registry: &Registry = vm.this_payload(call, CLASS)?;
    let id = registry.group_of(require_token(vm, call.arg(0))?);
    Ok(id.and_then(|id| registry.groups.borrow_mut().swap_remove(&id)).is_some().into())
}

/// Takes one registration at a time, as the callback may unregister others.
fn clean_up(vm: &Vm, object: &Object) -> Completion<()> {
    let registry: &Registry = object.payload().expect("only registries are given this function");
    let ids: Vec<GroupId> = registry.groups.borrow().keys().copied().collect();
    for id in ids {
        let mut index = 0;
        while let Some(held) = registry.take_dead(id, &mut index) {
            vm.call_with(&registry.callback.get(), &Value::UNDEFINED, [&held])?;
        }
    }
    Ok(())
}
