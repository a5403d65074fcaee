//! <https://tc39.es/ecma262/#sec-set-objects>

use pancake_eval::{Call, Completion, Intrinsic, Member, Value, Vm};

use super::table::{self, Stored};
use super::{fill_set, iterator, set_algebra};

pub(super) static SET: Intrinsic =
    Intrinsic::constructor("Set", 0, construct, &PROTOTYPE).with_members(&[crate::SPECIES]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &SET),
    Member::method("has", 1, table::has::<()>),
    Member::method("add", 1, table::insert::<()>),
    Member::method("delete", 1, table::delete::<()>),
    Member::method("clear", 0, table::clear::<()>),
    Member::method("entries", 0, iterator::entries::<()>),
    Member::method("forEach", 1, table::for_each::<()>),
    Member::getter("size", table::size::<()>),
    Member::object("values", &VALUES),
    Member::object("keys", &VALUES),
    Member::group(set_algebra::METHODS),
    Member::tag("Set"),
    Member::object("@@iterator", &VALUES),
]);

static VALUES: Intrinsic = Intrinsic::function("values", 0, iterator::values::<()>);

static ITERATOR_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Member::iterator_next(iterator::step::<()>), Member::tag(<()>::ITERATOR_CLASS)])
        .extending(&crate::control::iterator::PROTOTYPE);

impl Stored for () {
    const CLASS: &str = "Set";
    const ITERATOR_CLASS: &str = "Set Iterator";

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn iterator_prototype() -> &'static Intrinsic {
        &ITERATOR_PROTOTYPE
    }

    fn store(_: &Value) {}

    #[inline]
    fn load(&self, key: &Value) -> Value {
        key.clone()
    }
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    fill_set(vm, table::construct_empty::<()>(vm, call)?, call.arg(0))
}
