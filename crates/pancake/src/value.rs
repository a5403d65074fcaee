//! A JavaScript value that Rust holds.

use std::fmt;
use std::rc::{Rc, Weak};

use pancake_eval::{Completion, Exception, Promise, PromiseState, Value as Word, key};
use pancake_runtime::console::{InspectOptions, inspect};

use crate::gate::Core;
use crate::{Arguments, Error, FromJs, Result, ToJs};

/// It survives collections for as long as it is held, and clones refer to the same object.
///
/// It belongs to one runtime. Giving an object to another, or using a value whose runtime has been
/// dropped, is an [`Error::Misuse`].
#[derive(Clone)]
pub struct Value {
    word: Word,
    owner: Weak<Core>,
}

impl Core {
    pub(crate) fn value(self: &Rc<Self>, word: Word) -> Value {
        Value { word, owner: Rc::downgrade(self) }
    }

    pub(crate) fn wrap(self: &Rc<Self>, outcome: Completion<Word>) -> Result<Value> {
        self.check(outcome).map(|word| self.value(word))
    }

    /// `await`, from outside.
    pub(crate) fn settle(&self, value: &Word) -> Result<Word> {
        let (vm, promise) = (self.vm(), self.vm().new_promise());
        let ignore = vm.new_function(key!(""), 0, |_, _| Ok(Word::UNDEFINED));
        vm.perform_then(&promise, ignore.as_value(), ignore.as_value(), None);
        self.check(vm.resolve_promise(&promise, value))?;
        let state = || promise.payload().map(Promise::state);
        self.run_while(|| matches!(state(), Some(PromiseState::Pending)))?;
        match state() {
            Some(PromiseState::Fulfilled(value)) => Ok(value),
            Some(PromiseState::Rejected(value)) => {
                self.check(Err(Exception { value, location: None }.rethrow()))
            }
            _ => Err(Error::Unsettled),
        }
    }
}

impl Value {
    fn owner(&self) -> Result<Rc<Core>> {
        self.owner.upgrade().ok_or(Error::Misuse("the value's runtime has been dropped"))
    }

    pub(crate) fn word_for(&self, core: &Rc<Core>) -> Result<Word> {
        if self.word.is_object() && self.owner.as_ptr() != Rc::as_ptr(core) {
            return Err(Error::Misuse("the value belongs to another runtime"));
        }
        Ok(self.word.clone())
    }

    /// A copy, as any type that serde can deserialize.
    ///
    /// ```
    /// let runtime = pancake::Runtime::default();
    /// let pairs: Vec<(String, u32)> = runtime.eval("Object.entries({ a: 1 })")?.to()?;
    /// assert_eq!(pairs, [("a".to_string(), 1)]);
    /// # Ok::<(), pancake::Error>(())
    /// ```
    pub fn to<T: FromJs>(&self) -> Result<T> {
        let core = self.owner()?;
        core.enter(|| T::from_js(&core, &self.word))
    }

    /// `value[name]`
    pub fn get(&self, name: &str) -> Result<Value> {
        let core = self.owner()?;
        core.enter(|| core.wrap(core.vm().get_from_value(&self.word, &name.into())))
    }

    /// `value[name] = new`, as in strict code.
    pub fn set(&self, name: &str, new: impl ToJs) -> Result<()> {
        let core = self.owner()?;
        let object = self.word.as_object().ok_or(Error::Misuse("only an object can be given a property"))?;
        core.enter(|| core.check(core.vm().set(object, &name.into(), &new.to_js(&core)?)))
    }

    /// Calls it with a tuple of arguments, and runs the microtasks.
    pub fn call(&self, arguments: impl Arguments) -> Result<Value> {
        let core = self.owner()?;
        core.run_task(|| core.wrap(core.vm().call(&self.word, &Word::UNDEFINED, &arguments.list(&core)?)))
    }

    /// `value[name](...arguments)`
    pub fn call_method(&self, name: &str, arguments: impl Arguments) -> Result<Value> {
        let core = self.owner()?;
        core.run_task(|| core.wrap(core.vm().call_method(&self.word, &name.into(), &arguments.list(&core)?)))
    }

    /// `new value(...arguments)`
    pub fn construct(&self, arguments: impl Arguments) -> Result<Value> {
        let core = self.owner()?;
        core.run_task(|| core.wrap(core.vm().construct(&self.word, &arguments.list(&core)?).map(Word::from)))
    }

    /// `await value`: runs the loop until a promise has settled, and no longer.
    ///
    /// ```
    /// let runtime = pancake::Runtime::default();
    /// let later = runtime.eval("(text) => new Promise((resolve) => setTimeout(resolve, 1, text))")?;
    /// assert_eq!(later.call(("done",))?.wait()?.to::<String>()?, "done");
    /// # Ok::<(), pancake::Error>(())
    /// ```
    pub fn wait(&self) -> Result<Value> {
        let core = self.owner()?;
        core.enter_alone(|| core.settle(&self.word).map(|word| core.value(word)))
    }

    /// As the REPL shows it.
    pub fn inspect(&self) -> Result<String> {
        let core = self.owner()?;
        core.enter(|| core.check(inspect(core.vm(), &self.word, &InspectOptions::default())))
    }

    /// `typeof value`
    pub fn type_of(&self) -> &'static str {
        self.word.type_of()
    }

    /// Whether it is `null` or `undefined`.
    pub fn is_nullish(&self) -> bool {
        self.word.is_nullish()
    }
}

/// `===`
impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        self.word.strict_equals(&other.word)
    }
}

/// A short form, which runs no JavaScript.
impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.owner.upgrade() {
            Some(core) => formatter.write_str(&core.vm().describe(&self.word)),
            None => write!(formatter, "<{} of a dropped runtime>", self.type_of()),
        }
    }
}
