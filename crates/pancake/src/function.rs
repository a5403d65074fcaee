//! Rust closures as JavaScript functions.
//!
//! A closure may capture values, which are roots. Inside the heap it would keep itself alive, so it
//! lives in its runtime's table, and the function's cell only says when it is no longer needed.

use std::cell::RefCell;
use std::collections::HashMap;
use std::pin::Pin;
use std::rc::{Rc, Weak};

use pancake_eval::{Call, Completion, Handle, Value as Word, Vm, trace_fields};

use crate::gate::Core;
use crate::{FromJs, Result, ToJs, Value};

/// What a Rust function fails with: `?` takes any error, and `Err("text".into())` makes one.
pub type BoxError = Box<dyn std::error::Error>;

type Body = dyn Fn(&Rc<Core>, &[Word]) -> Result<Word, BoxError>;

/// Its result is converted once it is over, when the runtime is at hand.
pub type Pending = Pin<Box<dyn Future<Output = Result<Box<dyn ToJs>, BoxError>>>>;

#[derive(Default)]
pub struct Functions {
    bodies: RefCell<HashMap<usize, Rc<Body>>>,
    collected: Rc<RefCell<Vec<usize>>>,
}

impl Functions {
    /// Drops the closures of the functions that have been collected.
    pub fn sweep(&self) {
        for address in self.collected.take() {
            let body = self.bodies.borrow_mut().remove(&address);
            drop(body);
        }
    }
}

/// What the function's cell holds.
struct Ticket {
    core: Weak<Core>,
    body: Weak<Body>,
    collected: Rc<RefCell<Vec<usize>>>,
}

trace_fields!(Ticket {});

impl Drop for Ticket {
    fn drop(&mut self) {
        self.collected.borrow_mut().push(self.body.as_ptr().addr());
    }
}

impl Core {
    pub(crate) fn add_function(
        self: &Rc<Self>,
        name: &str,
        body: impl Fn(&Rc<Core>, &[Word]) -> Result<Word, BoxError> + 'static,
    ) -> Result<Value> {
        self.enter(|| {
            self.functions.sweep();
            let (body, collected): (Rc<Body>, _) = (Rc::new(body), self.functions.collected.clone());
            let ticket =
                Handle::new(Ticket { core: Rc::downgrade(self), body: Rc::downgrade(&body), collected });
            self.functions.bodies.borrow_mut().insert(Rc::as_ptr(&body).addr(), body);
            Ok(self.value(self.vm().new_closure(&name.into(), 0, call_body, &ticket).into()))
        })
    }
}

fn call_body(vm: &Vm, call: Call) -> Completion<Word> {
    // Rust and JavaScript may call each other without end, and the closure needs room of its own.
    vm.poll()?;
    let ticket = call.captures::<Ticket>();
    let Some((core, body)) = ticket.core.upgrade().zip(ticket.body.upgrade()) else {
        return Err(vm.type_error("The runtime has been dropped"));
    };
    core.call_out(|| body(&core, call.args()))
}

/// A closure such as `|a: f64, b: Option<String>| Ok(..)`, whose arguments are [`FromJs`] and whose
/// result is [`ToJs`].
pub trait Function<Arguments>: 'static {
    #[doc(hidden)]
    fn invoke(&self, core: &Rc<Core>, arguments: &[Word]) -> Result<Word, BoxError>;
}

/// A closure such as `|url: String| async move { Ok(..) }`.
pub trait AsyncFunction<Arguments>: 'static {
    #[doc(hidden)]
    fn begin(&self, core: &Rc<Core>, arguments: &[Word]) -> Result<Pending>;
}

/// A tuple of up to six values that are [`ToJs`], such as `()` or `("text",)`, or a slice of them.
pub trait Arguments {
    #[doc(hidden)]
    fn list(&self, core: &Rc<Core>) -> Result<Vec<Word>>;
}

impl<T: ToJs> Arguments for &[T] {
    fn list(&self, core: &Rc<Core>) -> Result<Vec<Word>> {
        self.iter().map(|argument| argument.to_js(core)).collect()
    }
}

fn argument<T: FromJs>(core: &Rc<Core>, arguments: &[Word], index: usize) -> Result<T> {
    let converted = core.enter(|| T::from_js(core, &arguments.get(index).cloned().unwrap_or_default()));
    converted.map_err(|error| error.within(format_args!("argument {}", index + 1)))
}

macro_rules! arity {
    ($($type:ident $index:tt)*) => {
        #[allow(unused_variables)]
        impl<$($type: ToJs),*> Arguments for ($($type,)*) {
            fn list(&self, core: &Rc<Core>) -> Result<Vec<Word>> {
                Ok(vec![$(self.$index.to_js(core)?),*])
            }
        }

        #[allow(unused_variables)]
        impl<Body, Output: ToJs, $($type: FromJs),*> Function<($($type,)*)> for Body
        where
            Body: Fn($($type),*) -> Result<Output, BoxError> + 'static,
        {
            fn invoke(&self, core: &Rc<Core>, arguments: &[Word]) -> Result<Word, BoxError> {
                let output = self($(argument(core, arguments, $index)?),*)?;
                Ok(core.enter(|| output.to_js(core))?)
            }
        }

        #[allow(unused_variables)]
        impl<Body, Work, Output: ToJs + 'static, $($type: FromJs),*> AsyncFunction<($($type,)*)> for Body
        where
            Body: Fn($($type),*) -> Work + 'static,
            Work: Future<Output = Result<Output, BoxError>> + 'static,
        {
            fn begin(&self, core: &Rc<Core>, arguments: &[Word]) -> Result<Pending> {
                let work = self($(argument(core, arguments, $index)?),*);
                Ok(Box::pin(async { Ok(Box::new(work.await?) as Box<dyn ToJs>) }))
            }
        }
    };
}

arity!();
arity!(A 0);
arity!(A 0 B 1);
arity!(A 0 B 1 C 2);
arity!(A 0 B 1 C 2 D 3);
arity!(A 0 B 1 C 2 D 3 E 4);
arity!(A 0 B 1 C 2 D 3 E 4 F 5);
