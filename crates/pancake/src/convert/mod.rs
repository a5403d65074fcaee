//! Copying between Rust and JavaScript with serde. The shapes are JSON's, and also `undefined`,
//! `NaN`, BigInts, bytes, `Map`s and `Set`s.

mod read;
mod write;

use std::fmt::Display;
use std::rc::Rc;

use pancake_eval::{Held, Value as Word};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::gate::Core;
use crate::{Error, Result, Value};

/// As deep as `serde_json` goes. Rust drops, compares and prints what is read by recursion.
const DEEPEST: usize = 128;

/// A [`Value`], or anything that serde can serialize.
pub trait ToJs {
    #[doc(hidden)]
    fn to_js(&self, core: &Rc<Core>) -> Result<Word>;
}

/// A [`Value`], or anything that serde can deserialize.
pub trait FromJs: Sized {
    #[doc(hidden)]
    fn from_js(core: &Rc<Core>, word: &Word) -> Result<Self>;
}

impl<T: Serialize> ToJs for T {
    fn to_js(&self, core: &Rc<Core>) -> Result<Word> {
        self.serialize(write::Writer { core, depth: 0 })
    }
}

impl ToJs for Value {
    fn to_js(&self, core: &Rc<Core>) -> Result<Word> {
        self.word_for(core)
    }
}

impl ToJs for &Value {
    fn to_js(&self, core: &Rc<Core>) -> Result<Word> {
        self.word_for(core)
    }
}

impl<T: DeserializeOwned> FromJs for T {
    fn from_js(core: &Rc<Core>, word: &Word) -> Result<T> {
        T::deserialize(read::Reader { core, value: word.clone(), depth: 0, copied: &Held::default().into() })
    }
}

impl FromJs for Value {
    fn from_js(core: &Rc<Core>, word: &Word) -> Result<Value> {
        Ok(core.value(word.clone()))
    }
}

/// Goes one level down. It is also where a long conversion meets the limits.
fn descend(core: &Core, depth: usize) -> Result<usize> {
    if depth >= DEEPEST {
        return Err(Error::Conversion(format!("the value has a cycle, or is over {DEEPEST} levels deep")));
    }
    core.check(core.vm().poll()).map(|()| depth + 1)
}

impl Error {
    /// Says where in a larger value a conversion failed.
    pub(crate) fn within(self, place: impl Display) -> Error {
        match self {
            Error::Conversion(problem) if problem.len() < 200 => {
                Error::Conversion(format!("{problem}, in {place}"))
            }
            other => other,
        }
    }
}
