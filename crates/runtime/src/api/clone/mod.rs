//! `structuredClone`: <https://html.spec.whatwg.org/#structured-cloning>
//!
//! A value is written to a [`Message`], which holds nothing of any heap and so may go to another
//! thread, and is then read from it.

pub mod marks;
mod read;
mod write;

use std::sync::Arc;

use pancake_builtins::fundamental::error;
use pancake_eval::{
    Bytes, Call, Completion, ElementType, Held, Intrinsic, JsString, Thrown, Units, Value, Vm, key,
};

use super::dom_exception::throw_dom_exception;
use super::event_target::channel::End;
use crate::errors::{invalid_type, option, require_arguments};

/// Flat, so that dropping a deep one does not recurse.
pub struct Message {
    tokens: Vec<Token>,
    /// Those that were transferred. They are the first objects that `Token::Again` counts.
    ports: Vec<End>,
    /// Until it is read, it counts against its sender.
    _held: Held,
}

impl Message {
    /// `[kind, text]`, with a character for each byte. It needs no heap.
    pub fn report(kind: &str, bytes: &[u8]) -> Message {
        let (kind, text) = (Token::Latin1(kind.as_bytes().into()), Token::Latin1(bytes.into()));
        let tokens = vec![Token::Array { length: 2 }, Token::Number(0.0), kind, Token::Number(1.0), text];
        Message::new(tokens, Vec::new())
    }

    fn new(tokens: Vec<Token>, ports: Vec<End>) -> Message {
        let size = size_of::<Message>() + tokens.iter().map(Token::size).sum::<usize>();
        Message { tokens, ports, _held: Held::new(size) }
    }

    pub fn ports(&self) -> &[End] {
        &self.ports
    }

    pub fn refuse(vm: &Vm, message: &str) -> Thrown {
        throw_dom_exception(vm, "DataCloneError", message)
    }
}

const _: fn(Message) -> Box<dyn Send> = |message| Box::new(message);

enum Token {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    BigInt(Box<num_bigint::BigInt>),
    Latin1(Box<[u8]>),
    Utf16(Box<[u16]>),
    /// An object that has been seen, by its place in the order in which objects begin.
    Again(usize),
    /// These five are followed by keys and values (a set by values alone), and then by `End`.
    Object,
    Array {
        length: u64,
    },
    Map,
    Set,
    Error {
        class: usize,
    },
    End,
    /// Followed by its primitive.
    Wrapper,
    /// Followed by the parts that `web/blob` makes it from.
    Blob,
    Date(f64),
    /// Followed by its pattern and its flags.
    RegExp,
    /// Followed by its name, its message and its stack.
    DomException,
    Memory {
        bytes: Arc<Bytes>,
        is_shared: bool,
        is_resizable: bool,
    },
    /// Followed by its memory. With no element type it is a `DataView`.
    View {
        of: Option<ElementType>,
        offset: usize,
        length: Option<usize>,
    },
}

impl Token {
    fn size(&self) -> usize {
        size_of::<Token>()
            + match self {
                Token::BigInt(digits) => digits.bits() as usize / 8,
                Token::Latin1(text) => text.len(),
                Token::Utf16(text) => text.len() * 2,
                Token::Memory { bytes, is_shared: false, .. } => bytes.len(),
                _ => 0,
            }
    }
}

impl From<&JsString> for Token {
    fn from(text: &JsString) -> Token {
        match text.units() {
            Units::Latin1(bytes) => Token::Latin1(bytes.into()),
            Units::Utf16(units) => Token::Utf16(units.into()),
        }
    }
}

/// An error of any other name becomes the first.
static ERRORS: [(&str, &Intrinsic); 7] = [
    ("Error", &error::PROTOTYPE),
    ("EvalError", &error::EVAL_ERROR_PROTOTYPE),
    ("RangeError", &error::RANGE_ERROR_PROTOTYPE),
    ("ReferenceError", &error::REFERENCE_ERROR_PROTOTYPE),
    ("SyntaxError", &error::SYNTAX_ERROR_PROTOTYPE),
    ("TypeError", &error::TYPE_ERROR_PROTOTYPE),
    ("URIError", &error::URI_ERROR_PROTOTYPE),
];

pub fn structured_clone(vm: &Vm, call: Call) -> Completion<Value> {
    require_arguments(vm, call, &["value"])?;
    let transfer = transfer_list(vm, &option(vm, call.arg(1), key!("transfer"))?)?;
    Message::write(vm, call.arg(0), &transfer)?.read(vm)
}

pub fn transfer_list(vm: &Vm, list: &Value) -> Completion<Vec<Value>> {
    match list {
        absent if absent.is_undefined() => Ok(Vec::new()),
        list if list.is_object() => vm.iterable_to_list(list),
        other => Err(invalid_type(vm, "options.transfer", "an instance of Array", other)),
    }
}
