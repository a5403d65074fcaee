//! Tests that get simpler nodes than their operators would: `x === undefined`, `x == null`,
//! `typeof x === "string"` and `instanceof`.

use pancake_parser::ast::{BinaryOperator, Kind, NodeId, UnaryOperator};

use super::builder::{Builder, both, specialize};
use super::cache::Cache;
use super::node::{Argument, Node, Operation};
use super::operators::slow_binary;
use super::sink::{Sink, emit};
use crate::call::Flow;
use crate::heap::{Frame, Raw};
use crate::value::TYPE_NAMES;
use crate::{Core, Key, WellKnown, Word, key};

trait Predicate: 'static {
    fn holds(&self, value: Raw) -> bool;
}

/// For a constant that equals only its own word.
struct Is(Raw);
struct IsNullish;
/// An index into [`TYPE_NAMES`].
struct HasType(usize);

impl Predicate for Is {
    #[inline(always)]
    fn holds(&self, value: Raw) -> bool {
        value == self.0
    }
}

impl Predicate for IsNullish {
    #[inline(always)]
    fn holds(&self, value: Raw) -> bool {
        value.is_nullish()
    }
}

impl Predicate for HasType {
    #[inline(always)]
    fn holds(&self, value: Raw) -> bool {
        value.type_index() == self.0
    }
}

struct Test<P, T, const WANTED: bool> {
    predicate: P,
    operand: T,
}

impl<P: Predicate, T: Operation, const WANTED: bool> Operation for Test<P, T, WANTED> {
    const IS_LEAF: bool = T::IS_LEAF;
    const IS_BOOLEAN: bool = true;

    #[inline(always)]
    fn quick(&'static self, frame: Frame) -> Option<Raw> {
        Some(Raw::boolean(self.predicate.holds(self.operand.quick(frame)?) == WANTED))
    }

    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        Ok(Raw::boolean(self.predicate.holds(self.operand.value(frame)?) == WANTED))
    }
}

struct TypeOf {
    operand: Argument,
    names: [Raw; TYPE_NAMES.len()],
}

impl Operation for TypeOf {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        Ok(self.names[self.operand.get(frame)?.type_index()])
    }
}

struct InstanceOf<L, R> {
    value: L,
    class: R,
    has_instance: Cache,
    prototype: Cache,
    /// `Function.prototype[Symbol.hasInstance]`
    usual: Raw,
}

impl<L: Operation, R: Operation> Operation for InstanceOf<L, R> {
    const IS_BOOLEAN: bool = true;

    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let (value, class) = both(&self.value, &self.class, frame)?;
        instance_of(frame, value, class, [&self.has_instance, &self.prototype], self.usual)
    }
}

#[inline(never)]
fn instance_of(
    frame: Frame,
    value: Raw,
    class: Raw,
    [has_instance, prototype]: [&'static Cache; 2],
    usual: Raw,
) -> Flow {
    let quick = || {
        // A bound function has no `prototype`, unless it is given one, which would not count.
        let class = class.as_object().filter(|class| class.is_constructor())?;
        let is_bound = class.as_native().is_some_and(|native| native.is_bound());
        let prototype =
            prototype.try_to_read(frame, class).filter(|prototype| prototype.is_object() && !is_bound)?;
        (has_instance.try_to_read(frame, class)? == usual).then_some(())?;
        value.as_object().map_or(Some(false), |object| object.try_to_find_ancestor(prototype))
    };
    match quick() {
        Some(answer) => Ok(Raw::boolean(answer)),
        None => slow_binary(frame, value, class, BinaryOperator::InstanceOf, prototype.position),
    }
}

impl Builder {
    fn test(&mut self, predicate: impl Predicate, operand: NodeId, wanted: bool, sink: Sink) -> Node {
        let operand = self.operand(operand);
        let sink = match sink {
            Sink::Branch(yes, no) if !wanted => Sink::Branch(no, yes),
            _ if !wanted => {
                return specialize!(self, operand, [Local], |operand| emit!(
                    self,
                    sink,
                    Test::<_, _, false> { predicate, operand }
                ));
            }
            _ => sink,
        };
        specialize!(self, operand, [Local, Linked, Field], |operand| {
            emit!(self, sink, Test::<_, _, true> { predicate, operand }, Branch)
        })
    }

    pub fn nullish_test(&mut self, operand: NodeId, wanted: bool, sink: Sink) -> Node {
        self.test(IsNullish, operand, wanted, sink)
    }

    pub fn type_of(&mut self, id: NodeId, sink: Sink) -> Node {
        let names = TYPE_NAMES.map(|name| self.code.keep(Key::from(name).word()));
        let operand = self.argument(self.children(id)[0]);
        emit!(self, sink, TypeOf { operand, names }, Store)
    }

    /// The node for a binary operator, if it is one of this module's tests.
    pub fn predicate(&mut self, id: NodeId, operator: BinaryOperator, sink: Sink) -> Option<Node> {
        let [left, right] = self.fixed_children(id);
        let (is_strict, wanted) = match operator {
            BinaryOperator::StrictEqual => (true, true),
            BinaryOperator::StrictNotEqual => (true, false),
            BinaryOperator::Equal => (false, true),
            BinaryOperator::NotEqual => (false, false),
            BinaryOperator::InstanceOf => return Some(self.instance_of(id, sink)),
            _ => return None,
        };
        let (operand, constant) =
            self.constant(right).map(|word| (left, word)).or_else(|| Some((right, self.constant(left)?)))?;
        let type_name =
            constant.as_string().filter(|_| self.kind(operand) == Kind::Unary(UnaryOperator::TypeOf));
        let type_index = type_name
            .and_then(|name| TYPE_NAMES.iter().position(|known| crate::JsString::of(name) == **known));
        if let Some(index) = type_index {
            Some(self.test(HasType(index), self.children(operand)[0], wanted, sink))
        } else if is_strict && !constant.is_number() && !constant.is_string() && !constant.is_big_int() {
            Some(self.test(Is(constant), operand, wanted, sink))
        } else {
            constant.is_nullish().then(|| self.nullish_test(operand, wanted, sink))
        }
    }

    fn instance_of(&mut self, id: NodeId, sink: Sink) -> Node {
        let [value, class] = self.fixed_children(id);
        let (value, class) = (self.operand_before(value, &[class]), self.operand(class));
        let (class, usual) = (self.linking_constants(class), self.code.realm.core(Core::HasInstance).raw());
        let [has_instance, prototype] =
            [WellKnown::HasInstance.key(), key!("prototype")].map(|key| self.cache(key.word(), id));
        specialize!(self, value, [Local], |value| specialize!(self, class, [Linked], |class| {
            emit!(self, sink, InstanceOf { value, class, has_instance, prototype, usual }, Branch)
        }))
    }
}
