//! The options of `util.inspect`, and their form as a JavaScript object.

use pancake_eval::{Attributes, Call, Completion, Field, Key, Object, Value, Vm, key, trace_fields};

use crate::api::class::record;
use crate::console::style::paint;
use crate::errors::require_object;

#[derive(Clone)]
pub struct InspectOptions {
    /// How many levels of nested objects are opened, if not all.
    pub depth: Option<f64>,
    pub colors: bool,
    pub show_hidden: bool,
    pub show_proxy: bool,
    pub custom_inspect: bool,
    pub numeric_separator: bool,
    pub max_array_length: f64,
    pub max_string_length: f64,
    pub break_length: f64,
    pub compact: Compact,
    pub sorting: Sorting,
    /// `true`, or `"get"` or `"set"` for only those without or with a setter.
    pub getters: Value,
    /// Options that mean nothing to us, which are passed on to `inspect.custom`.
    pub others: Vec<(Key, Value)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Compact {
    /// Every entry has its own line.
    Off,
    /// An object may take one line if it has no more levels than this.
    Levels(f64),
    /// Brackets share their lines with entries.
    Dense,
}

#[derive(Clone)]
pub enum Sorting {
    Off,
    Alphabetical,
    By(Value),
}

impl Default for InspectOptions {
    fn default() -> InspectOptions {
        InspectOptions {
            depth: Some(2.0),
            colors: false,
            show_hidden: false,
            show_proxy: false,
            custom_inspect: true,
            numeric_separator: false,
            max_array_length: 100.0,
            max_string_length: 10_000.0,
            break_length: 80.0,
            compact: Compact::Levels(3.0),
            sorting: Sorting::Off,
            getters: Value::FALSE,
            others: Vec::new(),
        }
    }
}

/// `inspect.defaultOptions`, once the program has asked for it.
#[derive(Default)]
struct Defaults(Field);

trace_fields!(Defaults { 0 });

impl InspectOptions {
    /// The defaults, with the program's changes to them.
    pub fn current(vm: &Vm) -> Completion<InspectOptions> {
        InspectOptions::default().with(vm, &vm.realm().state::<Defaults>().0.get())
    }

    /// Takes in the properties of `given`, if it is an object.
    pub fn with(mut self, vm: &Vm, given: &Value) -> Completion<InspectOptions> {
        if let Some(given) = given.as_object() {
            for key in vm.enumerable_own_keys(given)? {
                self.set(vm, &key, &vm.get(given, &key)?)?;
            }
        }
        Ok(self)
    }

    pub(super) fn set(&mut self, vm: &Vm, key: &Key, value: &Value) -> Completion<()> {
        let limit = || if value.is_nullish() { Ok(f64::INFINITY) } else { vm.to_number(value) };
        let is_on = value.to_boolean();
        match key.to_string().as_str() {
            "depth" => self.depth = (!value.is_null()).then(limit).transpose()?,
            "colors" => self.colors = is_on,
            "showHidden" => self.show_hidden = is_on,
            "showProxy" => self.show_proxy = is_on,
            "customInspect" => self.custom_inspect = is_on,
            "numericSeparator" => self.numeric_separator = is_on,
            "maxArrayLength" => self.max_array_length = limit()?,
            "maxStringLength" => self.max_string_length = limit()?,
            "breakLength" => self.break_length = vm.to_number(value)?,
            "compact" if value.as_boolean() == Some(true) => self.compact = Compact::Dense,
            "compact" => {
                self.compact = value.as_number().filter(|&n| n >= 1.0).map_or(Compact::Off, Compact::Levels)
            }
            "sorted" if value.is_callable() => self.sorting = Sorting::By(value.clone()),
            "sorted" => self.sorting = if is_on { Sorting::Alphabetical } else { Sorting::Off },
            "getters" => self.getters = value.clone(),
            "stylize" => {}
            _ => self.others.push((key.clone(), value.clone())),
        }
        Ok(())
    }

    fn entries(&self) -> [(&'static str, Value); 12] {
        let compact = match self.compact {
            Compact::Levels(levels) => levels.into(),
            other => (other == Compact::Dense).into(),
        };
        let sorted = match &self.sorting {
            Sorting::By(compare) => compare.clone(),
            other => matches!(other, Sorting::Alphabetical).into(),
        };
        [
            ("showHidden", self.show_hidden.into()),
            ("depth", self.depth.map_or(Value::NULL, Value::from)),
            ("colors", self.colors.into()),
            ("customInspect", self.custom_inspect.into()),
            ("showProxy", self.show_proxy.into()),
            ("maxArrayLength", self.max_array_length.into()),
            ("maxStringLength", self.max_string_length.into()),
            ("breakLength", self.break_length.into()),
            ("compact", compact),
            ("sorted", sorted),
            ("getters", self.getters.clone()),
            ("numericSeparator", self.numeric_separator.into()),
        ]
    }

    /// What `inspect.custom` is given.
    pub(super) fn to_object(&self, vm: &Vm) -> Completion<Object> {
        let stylize = match self.colors {
            true => vm.new_function(key!("stylizeWithColor"), 2, stylize),
            false => vm.new_function(key!("stylizeNoColor"), 1, |_, call| Ok(call.arg(0).clone())),
        };
        let object = record(vm, [("stylize", stylize.into())].into_iter().chain(self.entries()));
        self.others.iter().try_for_each(|(key, value)| vm.create_data_property(&object, key, value))?;
        Ok(object)
    }
}

fn stylize(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(paint(vm, &vm.to_string(call.arg(0))?.to_string(), &vm.to_string(call.arg(1))?.to_string()).into())
}

pub(super) fn defaults(vm: &Vm, _: Call) -> Completion<Value> {
    let defaults = vm.realm().state::<Defaults>();
    if defaults.0.get().is_undefined() {
        let object = vm.new_object();
        for (name, value) in InspectOptions::default().entries() {
            object.insert(&name.into(), value, Attributes::WRITABLE | Attributes::ENUMERABLE);
        }
        object.ordinary_prevent_extensions();
        defaults.0.set(object.as_value());
    }
    Ok(defaults.0.get())
}

pub(super) fn set_defaults(vm: &Vm, call: Call) -> Completion<Value> {
    let given = require_object(vm, "options", call.arg(0))?;
    let defaults = vm.to_object(&defaults(vm, call)?)?;
    vm.for_each_enumerable(given, |_| true, |key, value| vm.set(&defaults, key, &value))?;
    Ok(Value::UNDEFINED)
}
