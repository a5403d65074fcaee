//! Values, the heap, objects, frames, the executable tree, promises and module records.
//!
//! This crate knows no clock, file or terminal (see [`Host`]), and no standard library beyond the
//! few objects that the language itself makes (see [`Library`]).

mod call;
mod code;
mod coroutine;
mod error;
mod error_stack;
mod function;
mod heap;
mod intrinsic;
mod jobs;
mod limits;
mod live_frame;
mod module;
mod object;
mod observer;
mod ops;
mod promise;
mod realm;
mod script;
mod source;
mod stack_trace;
mod tree;
mod value;
mod vm;

pub use coroutine::{AsyncGenerator, Generator, GeneratorStep};
pub use error::{Completion, ErrorKind, Exception, Failure, Stop, Thrown};
pub use function::{FunctionInfo, NativeFn, NativeFunction, StepFn};
pub use heap::{
    Bytes, Call, ElementType, Field, Handle, HeapStats, ObjectCell, Trace, Tracer, Units, WeakField,
    WeakTable, Word, charge, heap_bytes_in_use, heap_stats, relax_stress_every, set_stress_interval,
};
pub use intrinsic::{Intrinsic, Member};
pub use jobs::CleanupFn;
pub use limits::{Held, Limit, set_heap_limit};
pub use live_frame::{LiveFrame, NamedValue};
pub use module::{Module, ModuleRecord, ModuleRequest, ModuleStatus, Namespace};
pub use object::{
    ArrayBuffer, Assumptions, Attributes, Content, DenseArray, Descriptor, Exotic, Layout, MAX_DENSE_LENGTH,
    Object, Payload, Property, TypedArray, Wrapper,
};
pub use observer::{Awaiter, Event, Exit, Observer, Probes, Work};
pub use ops::{Hint, IteratorRecord, LONGEST_CHAIN, MAX_ARGUMENTS, Resources};
pub use pancake_parser::ast::Resumption;
pub use pancake_parser::{ParseError, ParseErrorKind, Source};
pub use promise::{Capability, Promise, PromiseState, Rejection};
pub use realm::{Core, Library, Realm, RealmData};
pub use script::CompileError;
pub use source::{Location, SourceFile};
pub use stack_trace::StackFrame;
pub use value::{
    BigInt, JsString, Key, MAX_BIG_INT_BITS, MAX_STRING_LENGTH, StringBuilder, Symbol, Type, Value,
    WellKnown, is_whitespace, number,
};
pub use vm::{Engine, Host, Interrupter, Vm, WaitCallback, Wake};
