//! Calls and `new`. Arguments are evaluated straight into the callee's frame.

use pancake_parser::ast::{Kind, NodeId};

use super::builder::{Builder, after, specialize};
use super::cache::Cache;
use super::elements::keyed_method;
use super::node::{Argument, Node, Operation};
use super::properties::Get;
use super::render::Site;
use super::sink::{Sink, emit};
use crate::call::Flow;
use crate::heap::{Frame, ObjectCell, Raw};
use crate::{Completion, Core, Thrown, Value, Word, key};

/// What is called, and how.
pub(super) trait Callee: 'static {
    /// The function, and `this` or else the new target.
    fn find(&'static self, frame: Frame) -> Completion<(Raw, Raw)>;
}

struct Plain<T>(T);

impl<T: Operation> Callee for Plain<T> {
    #[inline(always)]
    fn find(&'static self, frame: Frame) -> Completion<(Raw, Raw)> {
        Ok((self.0.value(frame)?, Raw::UNDEFINED))
    }
}

impl<T: Operation> Callee for Get<T> {
    #[inline(always)]
    fn find(&'static self, frame: Frame) -> Completion<(Raw, Raw)> {
        let object = self.object.value(frame)?;
        let method = match self.cache.quick_read(object) {
            Some(method) => method,
            None if T::IS_STABLE => self.cache.read_slowly(frame, object)?,
            None => object.held_during(|| self.cache.read_slowly(frame, object))?,
        };
        Ok((method, object))
    }
}

struct Keyed([Argument; 2], u32);

impl Callee for Keyed {
    #[inline(always)]
    fn find(&'static self, frame: Frame) -> Completion<(Raw, Raw)> {
        keyed_method(frame, &self.0, self.1)
    }
}

struct Explicit([Argument; 2]);

impl Callee for Explicit {
    #[inline(always)]
    fn find(&'static self, frame: Frame) -> Completion<(Raw, Raw)> {
        let function = self.0[0].get(frame)?;
        Ok((function, after(function, &self.0[1], frame)?))
    }
}

/// The callee of `new`, which is its own new target.
struct Constructor<T>(T);

impl<T: Operation> Callee for Constructor<T> {
    #[inline(always)]
    fn find(&'static self, frame: Frame) -> Completion<(Raw, Raw)> {
        self.0.value(frame).map(|constructor| (constructor, constructor))
    }
}

trait Arguments: 'static {
    /// Whether they are so few that the stack's slack has room for them.
    const ARE_FEW: bool;

    fn list(&self) -> &[Argument];

    /// Pushes the callee's frame with the arguments in it, has `enter` run it, and pops it.
    #[inline(always)]
    fn call(
        &self,
        frame: Frame,
        [callee, this, new_target]: [Raw; 3],
        enter: impl FnOnce(Frame, u32) -> Flow,
    ) -> Flow {
        let arguments = self.list();
        if !Self::ARE_FEW && !Frame::has_room(arguments.len()) {
            return Err(frame.vm().stack_overflow());
        }
        let inner = Frame::push(Some(frame), callee, this, new_target, arguments.len());
        let mut result = Ok(Raw::UNDEFINED);
        for (index, argument) in arguments.iter().enumerate() {
            result = argument.get(frame);
            let Ok(value) = result else { break };
            inner.slot(1 + index as u32).set_raw(value);
        }
        let result = result.and_then(|_| enter(inner, arguments.len() as u32));
        inner.pop(Some(frame));
        result
    }
}

impl<const N: usize> Arguments for [Argument; N] {
    const ARE_FEW: bool = true;

    #[inline(always)]
    fn list(&self) -> &[Argument] {
        self
    }
}

impl Arguments for &'static [Argument] {
    const ARE_FEW: bool = false;

    #[inline(always)]
    fn list(&self) -> &[Argument] {
        self
    }
}

impl Site {
    #[cold]
    fn refuse(self, frame: Frame, callee: Raw, what: &str) -> Thrown {
        let text = self.text(frame).unwrap_or_else(|| frame.vm().describe(&callee.root()));
        frame.at(self.position).type_error(format!("{text} is not a {what}"))
    }

    #[inline(never)]
    fn call_other(&self, frame: Frame, inner: Frame) -> Flow {
        inner
            .enter_other(|| frame.vm())
            .unwrap_or_else(|| Err(self.refuse(frame, inner.callee(), "function")))
    }

    #[inline(never)]
    fn construct_other(&self, frame: Frame, inner: Frame) -> Flow {
        let is_constructor = inner.callee().as_object().is_some_and(ObjectCell::is_constructor);
        if is_constructor {
            self.call_other(frame, inner)
        } else {
            Err(self.refuse(frame, inner.callee(), "constructor"))
        }
    }
}

struct Call<C, A> {
    callee: C,
    arguments: A,
    site: Site,
}

impl<C: Callee, A: Arguments> Operation for Call<C, A> {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let (callee, this) = self.callee.find(frame)?;
        self.arguments.call(
            frame,
            [callee, this, Raw::UNDEFINED],
            #[inline(always)]
            |inner, count| {
                frame.position().set(self.site.position);
                match inner.callee().as_object().and_then(ObjectCell::as_closure) {
                    Some(closure) => inner.enter(closure, count),
                    None => self.site.call_other(frame, inner),
                }
            },
        )
    }
}

struct New<C, A> {
    call: Call<C, A>,
    prototype: Cache,
}

impl<C: Callee, A: Arguments> Operation for New<C, A> {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let (callee, target) = self.call.callee.find(frame)?;
        let construct = |inner, count| construct(frame, inner, count, &self.call.site, &self.prototype);
        self.call.arguments.call(frame, [callee, Raw::UNDEFINED, target], construct)
    }
}

#[inline(never)]
fn construct(frame: Frame, inner: Frame, count: u32, site: &Site, prototype: &'static Cache) -> Flow {
    frame.position().set(site.position);
    let constructor = inner.callee().as_object().filter(|callee| callee.is_constructor());
    let (Some(closure), Some(target)) =
        (constructor.and_then(ObjectCell::as_closure), inner.result().raw().as_object())
    else {
        return site.construct_other(frame, inner);
    };
    let instance = inner.construct(closure, count, prototype.try_to_read(frame, target))?;
    closure.learn_from(instance);
    Ok(instance)
}

impl Builder {
    pub fn call(&mut self, id: NodeId, sink: Sink) -> Node {
        let (kind, children) = (self.kind(id), self.children(id));
        let (callee, site) = (children[0], self.site(id, children[0]));
        let arguments = self
            .arguments(&children[if matches!(kind, Kind::CallWithThis | Kind::Construct) { 2 } else { 1 }..]);
        macro_rules! by_count {
            (|$arguments:ident| $body:expr) => {
                match *arguments {
                    [] => by_count!(@with $arguments = [Argument::slot(0); 0], $body),
                    [a] => by_count!(@with $arguments = [a], $body),
                    [a, b] => by_count!(@with $arguments = [a, b], $body),
                    [a, b, c] => by_count!(@with $arguments = [a, b, c], $body),
                    _ => by_count!(@with $arguments = arguments, $body),
                }
            };
            (@with $name:ident = $value:expr, $body:expr) => {{
                let $name = $value;
                $body
            }};
        }
        macro_rules! calling {
            ($callee:expr) => {{
                let callee = $callee;
                by_count!(|arguments| emit!(
                    self,
                    sink,
                    Call { callee, arguments, site },
                    Then,
                    Store,
                    Branch
                ))
            }};
        }
        let prototype = self.cache(key!("prototype").word(), id);
        match (kind, self.kind(callee)) {
            (Kind::Call, _) => {
                let callee = self.operand(callee);
                let callee = self.linking_constants(callee);
                specialize!(self, callee, [Local, Linked, Captured], |callee| calling!(Plain(callee)))
            }
            (Kind::CallMethod, Kind::Get(name)) => {
                let (object, cache) =
                    (self.operand(self.children(callee)[0]), self.cache(self.key(name), callee));
                let object = self.linking_constants(object);
                specialize!(self, object, [Local, Linked, Field], |object| calling!(Get { object, cache }))
            }
            (Kind::CallMethod, _) => {
                let callee = Keyed(
                    self.fixed_children(callee).map(|child| self.argument(child)),
                    self.position(callee),
                );
                emit!(self, sink, Call { callee, arguments, site }, Then)
            }
            (Kind::New, _) => {
                let callee = Constructor(self.argument(callee));
                by_count!(|arguments| emit!(
                    self,
                    sink,
                    New { call: Call { callee, arguments, site }, prototype },
                    Store
                ))
            }
            (Kind::CallWithThis, _) if let Some(method) = self.private_method(callee, children[1]) => {
                calling!(method)
            }
            _ => {
                let callee = Explicit([self.argument(callee), self.argument(children[1])]);
                match kind {
                    Kind::Construct => {
                        emit!(self, sink, New { call: Call { callee, arguments, site }, prototype }, Store)
                    }
                    _ => emit!(self, sink, Call { callee, arguments, site }, Then),
                }
            }
        }
    }

    /// A call with a spread, or one that may be a direct `eval`.
    pub fn call_with_array(&mut self, id: NodeId, sink: Sink) -> Node {
        let (kind, site, script) = (self.kind(id), self.site(id, self.children(id)[0]), self.script);
        self.general(id, sink, move |vm, frame, [callee, this, array]| {
            let arguments = array.word().as_object().expect("the parser passes an array");
            let (this, new_target) = match kind {
                Kind::Eval(index) if callee.word() == frame.closure().code.realm.core(Core::Eval).raw() => {
                    let text = arguments.dense_element(0).map_or(Value::UNDEFINED, |text| text.get());
                    let site = &script.eval_sites[index as usize];
                    return text
                        .as_string()
                        .map_or_else(|| Ok(text.clone()), |text| vm.eval_directly(text, site, frame));
                }
                Kind::ConstructWithArray if callee.is_constructor() => (Raw::UNDEFINED, this.word()),
                Kind::ConstructWithArray => return Err(site.refuse(frame, callee.word(), "constructor")),
                _ if callee.is_callable() => (this.word(), Raw::UNDEFINED),
                _ => return Err(site.refuse(frame, callee.word(), "function")),
            };
            vm.invoke_with_elements(callee.word(), this, new_target, arguments).map(Raw::root)
        })
    }
}
