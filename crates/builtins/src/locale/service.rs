//! What the classes of `Intl`, which the spec calls services, have in common.

use icu_locale::Locale;
use pancake_eval::{
    Attributes, Call, Completion, Field, Handle, Intrinsic, Key, Member, NativeFn, Object, Payload, Trace,
    Tracer, Value, Vm, charge, key,
};

use super::options::Options;
use super::tags;

pub(super) trait Service: Sized + 'static {
    /// With `Intl.` before it.
    const TAG: &'static str;
    const NEEDS_NEW: bool = true;

    const STATICS: &'static [Member] = &[Member::method("supportedLocalesOf", 1, |vm, call| {
        let supported = tags::filter(vm, call.arg(0), Self::supports)?;
        Options::new(vm, call.arg(1))?.locale_matcher()?;
        Ok(supported)
    })];

    const COMMON: &'static [Member] = &[
        Member::method("resolvedOptions", 0, |vm, call| {
            let resolved = Record::new(vm);
            this::<Self>(vm, call)?.resolve(vm, &resolved);
            Ok(resolved.into())
        }),
        Member::tag(Self::TAG),
    ];

    fn prototype() -> &'static Intrinsic;

    fn read(vm: &Vm, locales: &Value, options: &Value) -> Completion<Self>;

    /// Fills the result of `resolvedOptions`.
    fn resolve(&self, vm: &Vm, resolved: &Record);

    fn supports(locale: &Locale) -> bool {
        tags::as_us_english(locale).is_some()
    }
}

struct Instance<T> {
    service: Box<T>,
    /// `format` or `compare`, once it has been read.
    bound: Field<Option<Object>>,
}

impl<T> Trace for Instance<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.bound.trace(tracer);
    }
}

impl<T: 'static> Payload for Instance<T> {}

pub(super) fn construct<T: Service>(vm: &Vm, call: Call) -> Completion<Value> {
    let prototype = if T::NEEDS_NEW || call.new_target().is_some() {
        vm.prototype_from_constructor(vm.require_new(call)?, T::prototype())?
    } else {
        vm.intrinsic(T::prototype())
    };
    let service = Box::new(T::read(vm, call.arg(0), call.arg(1))?);
    charge(size_of::<T>());
    Ok(Object::with_payload(Some(&prototype), Instance { service, bound: Field::new(&None) }).into())
}

pub(super) fn this<'a, T: Service>(vm: &Vm, call: Call<'a>) -> Completion<&'a T> {
    vm.this_payload::<Instance<T>>(call, T::TAG).map(|instance| &*instance.service)
}

/// The getter of a function that works apart from its object. `body` finds that by [`with_bound`].
pub(super) fn bind<T: Service>(vm: &Vm, call: Call, length: u32, body: NativeFn) -> Completion<Value> {
    let Instance { bound, .. } = vm.this_payload::<Instance<T>>(call, T::TAG)?;
    let function = (bound.get())
        .unwrap_or_else(|| vm.new_closure(key!(""), length, body, &Handle::new(Field::new(call.this()))));
    bound.set(&Some(function.clone()));
    Ok(function.into())
}

pub(super) fn with_bound<T: Service>(
    call: Call,
    body: impl FnOnce(&T) -> Completion<Value>,
) -> Completion<Value> {
    let owner = call.captures::<Field>().get();
    body(&owner.payload::<Instance<T>>().expect("`bind` checked the class").service)
}

/// A plain object that is being filled.
pub(super) struct Record(Object);

impl Record {
    pub fn new(vm: &Vm) -> Record {
        Record(vm.new_object())
    }

    pub fn add(&self, name: &Key, value: impl Into<Value>) -> &Record {
        self.0.insert(name, value, Attributes::ALL);
        self
    }

    pub fn add_some(&self, name: &Key, value: Option<impl Into<Value>>) -> &Record {
        value.map_or(self, |value| self.add(name, value))
    }
}

impl From<Record> for Value {
    fn from(record: Record) -> Value {
        record.0.into()
    }
}
