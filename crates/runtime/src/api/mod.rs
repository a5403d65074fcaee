//! What the host adds to the language: the globals here, and the modules in [`crate::modules`].

pub mod performance;
pub mod test262;

use pancake_eval::{Attributes, Call, Completion, Member, Value, Vm, key};

use crate::{State, console};

/// Every run makes these, so anything large is an `Intrinsic`, which costs nothing until it is used.
static GLOBALS: &[Member] = &[
    Member::object("console", &console::CONSOLE),
    Member::object("performance", &performance::PERFORMANCE).with(Attributes::ALL),
];

pub fn install(vm: &Vm) {
    let (state, realm, global) = (State::of(vm), vm.realm(), vm.global_this());
    global.insert(key!("global"), &global, Attributes::ALL);
    realm.define_members(&global, GLOBALS);
    if state.options.expose_gc {
        realm.define_members(&global, &[Member::method("gc", 0, collect_garbage)]);
    }
    if state.options.test262_host {
        realm.define_members(&global, test262::GLOBALS);
    }
}

fn collect_garbage(vm: &Vm, _: Call) -> Completion<Value> {
    vm.collect_garbage();
    Ok(Value::UNDEFINED)
}
