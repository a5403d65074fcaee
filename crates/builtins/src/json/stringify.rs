//! <https://tc39.es/ecma262/#sec-json.stringify>

use indexmap::{IndexMap, IndexSet};
use pancake_eval::{
    Completion, JsString, Key, Object, StringBuilder, Thrown, Type, Units, Value, Vm, Wrapper, key, number,
};
use rustc_hash::FxBuildHasher;

use super::RawJson;

struct Writer<'a> {
    vm: &'a Vm,
    text: StringBuilder,
    replacer: Option<&'a Value>,
    allowed_keys: Option<&'a [Key]>,
    gap: JsString,
    /// The objects being written, each with the key that led to it.
    open: IndexMap<Object, Key, FxBuildHasher>,
}

/// `None` if the value has no JSON form.
pub fn stringify(vm: &Vm, value: &Value, replacer: &Value, space: &Value) -> Completion<Option<JsString>> {
    let allowed_keys = match replacer.as_object() {
        Some(list) if !list.is_callable() && vm.is_array(replacer)? => Some(key_list(vm, list)?),
        _ => None,
    };
    let gap = match unwrapped(vm, space.clone())?.classify() {
        Type::Number(count) => " ".repeat((count as usize).min(10)).as_str().into(),
        Type::String(text) => text.slice(0..text.len().min(10)),
        _ => JsString::empty(),
    };
    let (replacer, text) = (replacer.is_callable().then_some(replacer), StringBuilder::with_capacity(128));
    let mut writer =
        Writer { vm, text, replacer, allowed_keys: allowed_keys.as_deref(), gap, open: IndexMap::default() };
    let is_written = writer.member(&super::holder_of(vm, value), key!(""), value.clone())?;
    is_written.then(|| writer.text.finish(vm)).transpose()
}

fn key_list(vm: &Vm, list: &Object) -> Completion<Vec<Key>> {
    let mut keys = IndexSet::<Key, FxBuildHasher>::default();
    for index in 0..vm.length_of_array_like(list)? {
        vm.poll()?;
        let item = vm.get_index(list, index)?;
        if matches!(Wrapper::unwrap(&item).classify(), Type::String(_) | Type::Number(_)) {
            keys.insert(Key::from(&vm.to_string(&item)?));
        }
    }
    Ok(keys.into_iter().collect())
}

/// A wrapper object as its primitive, converted as the program may have arranged.
#[inline]
fn unwrapped(vm: &Vm, value: Value) -> Completion<Value> {
    let Some(primitive) = value.payload().map(Wrapper::primitive) else { return Ok(value) };
    Ok(match primitive.classify() {
        Type::Number(_) => vm.to_number(&value)?.into(),
        Type::String(_) => vm.to_string(&value)?.into(),
        Type::Symbol(_) => value,
        _ => primitive,
    })
}

impl Writer<'_> {
    #[inline]
    fn push(&mut self, ascii: &str) {
        self.text.push_units(Units::Latin1(ascii.as_bytes()));
    }

    /// <https://tc39.es/ecma262/#sec-serializejsonproperty>. Says whether it wrote anything.
    fn member(&mut self, holder: &Object, key: &Key, mut value: Value) -> Completion<bool> {
        let vm = self.vm;
        if value.is_object() || value.as_big_int().is_some() {
            let to_json = vm.get_from_value(&value, key!("toJSON"))?;
            if to_json.is_callable() {
                value = vm.call_with(&to_json, &value, [&key.to_value()])?;
            }
        }
        if let Some(replacer) = self.replacer {
            value = vm.call_with(replacer, holder.as_value(), [&key.to_value(), &value])?;
        }
        match unwrapped(vm, value)?.classify() {
            Type::String(string) => self.quote(string.units()),
            Type::Number(number) if number.is_finite() => {
                number::with_text(number, |digits| self.push(digits))
            }
            Type::Number(_) | Type::Null => self.push("null"),
            Type::Boolean(value) => self.push(if value { "true" } else { "false" }),
            Type::BigInt(_) => return Err(vm.type_error("Do not know how to serialize a BigInt")),
            Type::Object(raw) if raw.payload::<RawJson>().is_some() => {
                self.text.push(&vm.to_string(&vm.get(raw, key!("rawJSON"))?)?);
            }
            Type::Object(object) if !object.is_callable() => self.container(object, key)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn new_line(&mut self) {
        if !self.gap.is_empty() {
            self.push("\n");
            (0..self.open.len()).for_each(|_| self.text.push(&self.gap));
        }
    }

    /// Writes what comes before a member, in a container whose contents began at `start`.
    #[inline]
    fn separate(&mut self, start: usize) -> Completion<()> {
        if self.text.len() > start {
            self.text.push_unit(b','.into());
        }
        self.new_line();
        self.text.check(self.vm).and_then(|()| self.vm.poll())
    }

    fn container(&mut self, object: &Object, key: &Key) -> Completion<()> {
        let vm = self.vm;
        if let (start, Some(_)) = self.open.insert_full(object.clone(), key.clone()) {
            return Err(self.circular(start, key));
        }
        let is_array = vm.is_array(object.as_value())?;
        self.text.push_unit(if is_array { b'[' } else { b'{' }.into());
        let start = self.text.len();
        if is_array {
            for index in 0..vm.length_of_array_like(object)? {
                self.separate(start)?;
                if !self.member(object, &index.into(), vm.get_index(object, index)?)? {
                    self.push("null");
                }
            }
        } else {
            let own_keys =
                if self.allowed_keys.is_some() { Vec::new() } else { vm.enumerable_own_keys(object)? };
            for key in self.allowed_keys.unwrap_or(&own_keys) {
                let before = self.text.len();
                self.separate(start)?;
                match key.as_name() {
                    Some(name) => self.quote(name.units()),
                    None => self.push(&format!("\"{key}\"")),
                }
                self.push(if self.gap.is_empty() { ":" } else { ": " });
                if !self.member(object, key, vm.get(object, key)?)? {
                    self.text.truncate(before);
                }
            }
        }
        self.open.pop();
        if self.text.len() > start {
            self.new_line();
        }
        self.text.push_unit(if is_array { b']' } else { b'}' }.into());
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-quotejsonstring>
    fn quote(&mut self, units: Units) {
        let is_special = |unit: u16| matches!(unit, 0..0x20 | 0x22 | 0x5C | 0xD800..0xE000);
        let find = |from: usize| match units {
            Units::Latin1(bytes) => bytes[from..].iter().position(|&byte| is_special(byte.into())),
            Units::Utf16(units) => units[from..].iter().position(|&unit| is_special(unit)),
        };
        self.text.push_unit(b'"'.into());
        let mut done = 0;
        while let Some(at) = find(done).map(|offset| done + offset) {
            self.text.push_units(units.slice(done..at));
            let code_point = units.code_point_at(at).unwrap_or_default();
            match b"\"\\\x08\x0C\n\r\t".iter().position(|&short| u32::from(short) == code_point) {
                Some(index) => self.text.push_units(Units::Latin1(&[b'\\', b"\"\\bfnrt"[index]])),
                None if code_point > 0xFFFF => self.text.push_code_point(code_point),
                None => self.push(&format!("\\u{code_point:04x}")),
            }
            done = at + 1 + usize::from(code_point > 0xFFFF);
        }
        self.text.push_units(units.slice(done..units.len()));
        self.text.push_unit(b'"'.into());
    }

    #[cold]
    fn circular(&self, start: usize, closing: &Key) -> Thrown {
        let class =
            |object: &Object| object.constructor_name().map_or("Object".into(), |name| name.to_string());
        let way = |key: &Key| {
            key.as_index().map_or_else(|| format!("property '{key}'"), |index| format!("index {index}"))
        };
        let mut message = "Converting circular structure to JSON".to_owned();
        for (index, (object, key)) in self.open.iter().enumerate().skip(start) {
            message += &match index - start {
                0 => format!("\n    --> starting at object with constructor '{}'", class(object)),
                step if step == 1 || index == self.open.len() - 1 => {
                    format!("\n    |     {} -> object with constructor '{}'", way(key), class(object))
                }
                2 => "\n    |     ...".into(),
                _ => continue,
            };
        }
        self.vm.type_error(format!("{message}\n    --- {} closes the circle", way(closing)))
    }
}
