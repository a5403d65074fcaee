//! Arithmetic, comparison and the logical operators. The fast cases are numbers and strings; the
//! rest is in [`crate::ops`].

use pancake_parser::ast::{BinaryOperator, Kind, LogicalOperator, NodeId, UnaryOperator};

use super::builder::{Builder, Operand, both, specialize};
use super::node::{Argument, Node, Operation};
use super::sink::{Next, Sink, emit};
use super::variables::{Constant, Linked};
use crate::call::Flow;
use crate::heap::{Frame, Raw, StringCell};
use crate::limits::longest_string;
use crate::ops::{on_bits, on_numbers};
use crate::{Units, Value};

/// The operators that get nodes of their own, as numbers, which a const parameter must be.
pub(super) mod operator {
    use super::BinaryOperator::{self, *};

    pub const ALL: [BinaryOperator; 19] = [
        Add,
        Subtract,
        Multiply,
        Divide,
        Remainder,
        BitAnd,
        BitOr,
        BitXor,
        ShiftLeft,
        ShiftRight,
        ShiftRightUnsigned,
        Less,
        LessOrEqual,
        Greater,
        GreaterOrEqual,
        Equal,
        StrictEqual,
        NotEqual,
        StrictNotEqual,
    ];
    /// The first of the comparisons.
    pub const LESS: usize = 11;
}

/// A number as an int32, unless it is too large to convert without a call.
#[inline(always)]
fn bits_of(value: Raw) -> Option<i32> {
    value
        .as_int()
        .or_else(|| value.as_number().filter(|number| number.abs() < 9e18).map(|number| number as i64 as i32))
}

#[inline(always)]
fn arithmetic(
    operator: BinaryOperator,
    a: Raw,
    b: Raw,
    exact: impl Fn(i32, i32) -> Option<i32>,
) -> Option<Raw> {
    if let Some((a, b)) = a.as_ints(b) {
        return Some(
            exact(a, b).map_or_else(|| Raw::double(on_numbers(operator, a.into(), b.into())), Raw::int),
        );
    }
    Some(Raw::double(on_numbers(operator, a.as_number()?, b.as_number()?)))
}

/// The cases of an operator that need no call. Inlined with a constant operator, it is that one's code.
#[inline(always)]
pub(super) fn quick_binary(operator: BinaryOperator, a: Raw, b: Raw) -> Option<Raw> {
    use BinaryOperator::*;
    let numbers = || Some((a.as_number()?, b.as_number()?));
    let compare = |ints: fn(&i32, &i32) -> bool, doubles: fn(&f64, &f64) -> bool| match a.as_ints(b) {
        Some((a, b)) => Some(Raw::boolean(ints(&a, &b))),
        None => numbers().map(|(a, b)| Raw::boolean(doubles(&a, &b))),
    };
    // Loose equality is strict between values of one type.
    let is_alike =
        || a.as_ints(b).is_some() || (a.is_object() && b.is_object()) || (a.is_string() && b.is_string());
    match operator {
        Add => arithmetic(operator, a, b, i32::checked_add),
        Subtract => arithmetic(operator, a, b, i32::checked_sub),
        // A zero product may be -0.
        Multiply => {
            arithmetic(operator, a, b, |a, b| a.checked_mul(b).filter(|&product| product != 0 || a | b >= 0))
        }
        Divide if a.as_ints(b).is_some() => numbers().map(|(a, b)| Raw::number(a / b)),
        Divide => numbers().map(|(a, b)| Raw::double(a / b)),
        Remainder => a
            .as_ints(b)
            .filter(|&(a, b)| a >= 0 && b > 0)
            .map(|(a, b)| Raw::int((a as u32 % b as u32) as i32)),
        BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight | ShiftRightUnsigned => {
            let (a, b) = a.as_ints(b).or_else(|| Some((bits_of(a)?, bits_of(b)?)))?;
            let bits = on_bits(operator, a, b);
            Some(if operator == ShiftRightUnsigned {
                Raw::unsigned(bits as u32)
            } else {
                Raw::int(bits as i32)
            })
        }
        Less => compare(i32::lt, f64::lt),
        LessOrEqual => compare(i32::le, f64::le),
        Greater => compare(i32::gt, f64::gt),
        GreaterOrEqual => compare(i32::ge, f64::ge),
        Equal | NotEqual if !is_alike() => {
            numbers().map(|(a, b)| Raw::boolean((a == b) == (operator == Equal)))
        }
        Equal | StrictEqual => a.quick_equals(b).map(Raw::boolean),
        NotEqual | StrictNotEqual => a.quick_equals(b).map(|equal| Raw::boolean(!equal)),
        Exponent | In | InstanceOf => None,
    }
}

#[inline(never)]
pub(super) fn slow_binary(frame: Frame, a: Raw, b: Raw, operator: BinaryOperator, position: u32) -> Flow {
    match (operator, a.as_string(), b.as_string()) {
        (BinaryOperator::Add, Some(a), Some(b)) if a.len() + b.len() <= longest_string() => {
            Ok(a.concat(b).raw())
        }
        // As in a computed key. The digits need no string of their own.
        (BinaryOperator::Add, Some(a), None)
            if let Some(int) = b.as_int()
                && (1..=20).contains(&a.len()) =>
        {
            let mut buffer = itoa::Buffer::new();
            let digits = Units::Latin1(buffer.format(int).as_bytes());
            Ok(StringCell::join([a.units(), digits], a.len() + digits.len(), a.is_wide()).raw())
        }
        (BinaryOperator::StrictEqual, ..) => Ok(Raw::boolean(a.strict_equals(b))),
        (BinaryOperator::StrictNotEqual, ..) => Ok(Raw::boolean(!a.strict_equals(b))),
        (BinaryOperator::Remainder | BinaryOperator::Exponent, ..)
            if let (Some(a), Some(b)) = (a.as_number(), b.as_number()) =>
        {
            Ok(Raw::number(on_numbers(operator, a, b)))
        }
        _ => frame.at(position).binary(operator, &a.root(), &b.root()).map(Value::into_raw),
    }
}

/// Any operator, chosen at run time.
#[inline(never)]
pub(super) fn any_binary(frame: Frame, a: Raw, b: Raw, operator: BinaryOperator, position: u32) -> Flow {
    macro_rules! quick_among {
        ($($name:ident)*) => {
            match operator {
                $(BinaryOperator::$name => quick_binary(BinaryOperator::$name, a, b),)*
                _ => None,
            }
        };
    }
    let quick = quick_among!(Add Subtract Multiply Divide Remainder BitAnd BitOr BitXor ShiftLeft ShiftRight ShiftRightUnsigned);
    quick.map_or_else(|| slow_binary(frame, a, b, operator, position), Ok)
}

pub(super) struct Binary<const OPERATOR: usize, L, R> {
    pub left: L,
    pub right: R,
    pub position: u32,
}

impl<const OPERATOR: usize, L: Operation, R: Operation> Operation for Binary<OPERATOR, L, R> {
    const IS_LEAF: bool = L::IS_LEAF && R::IS_LEAF;
    const IS_BOOLEAN: bool = OPERATOR >= operator::LESS;

    #[inline(always)]
    fn quick(&'static self, frame: Frame) -> Option<Raw> {
        quick_binary(const { operator::ALL[OPERATOR] }, self.left.quick(frame)?, self.right.quick(frame)?)
    }

    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let (operator, (a, b)) = (const { operator::ALL[OPERATOR] }, both(&self.left, &self.right, frame)?);
        quick_binary(operator, a, b).map_or_else(|| slow_binary(frame, a, b, operator, self.position), Ok)
    }
}

const UNARY: [UnaryOperator; 5] = {
    use UnaryOperator::*;
    [Negate, BitNot, ToNumber, Not, RequireCoercible]
};

struct Unary<const OPERATOR: usize, T> {
    operand: T,
    position: u32,
}

impl<const OPERATOR: usize, T> Unary<OPERATOR, T> {
    #[inline(always)]
    fn apply(value: Raw) -> Option<Raw> {
        match const { UNARY[OPERATOR] } {
            UnaryOperator::Negate => match value.as_int() {
                Some(int) if int != 0 && int != i32::MIN => Some(Raw::int(-int)),
                _ => value.as_number().map(|number| Raw::double(-number)),
            },
            UnaryOperator::BitNot => bits_of(value).map(|bits| Raw::int(!bits)),
            UnaryOperator::ToNumber => value.is_number().then_some(value),
            UnaryOperator::Not => value.quick_truth().map(|truth| Raw::boolean(!truth)),
            _ => (!value.is_nullish()).then_some(value),
        }
    }
}

#[inline(never)]
fn slow_unary(frame: Frame, value: Raw, operator: UnaryOperator, position: u32) -> Flow {
    frame.at(position).unary(operator, &value.root()).map(Value::into_raw)
}

impl<const OPERATOR: usize, T: Operation> Operation for Unary<OPERATOR, T> {
    const IS_LEAF: bool = T::IS_LEAF;

    #[inline(always)]
    fn quick(&'static self, frame: Frame) -> Option<Raw> {
        Self::apply(self.operand.quick(frame)?)
    }

    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let value = self.operand.value(frame)?;
        Self::apply(value).map_or_else(|| slow_unary(frame, value, UNARY[OPERATOR], self.position), Ok)
    }
}

/// The unary operators that lowering adds. Their operand nearly always needs no converting.
struct Conversion {
    operator: UnaryOperator,
    operand: Argument,
    position: u32,
}

impl Operation for Conversion {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let value = self.operand.get(frame)?;
        let quick = match self.operator {
            UnaryOperator::ToNumeric => value.is_number().then_some(value),
            UnaryOperator::ToString => value.is_string().then_some(value),
            UnaryOperator::ToObject | UnaryOperator::RequireIteratorResult => {
                value.is_object().then_some(value)
            }
            UnaryOperator::Increment => quick_binary(BinaryOperator::Add, value, Raw::int(1)),
            UnaryOperator::Decrement => quick_binary(BinaryOperator::Subtract, value, Raw::int(1)),
            _ => None,
        };
        quick.map_or_else(|| slow_unary(frame, value, self.operator, self.position), Ok)
    }
}

/// An operator with no node of its own.
struct RareBinary([Argument; 2], BinaryOperator, u32);

impl Operation for RareBinary {
    fn run(&'static self, frame: Frame) -> Flow {
        let (a, b) = both(&self.0[0], &self.0[1], frame)?;
        slow_binary(frame, a, b, self.1, self.2)
    }
}

/// Whether the left operand of a logical operator is its result.
#[inline(always)]
fn decides(operator: LogicalOperator, value: Raw) -> bool {
    match operator {
        LogicalOperator::Coalesce => !value.is_nullish(),
        _ => value.is_truthy() == (operator == LogicalOperator::Or),
    }
}

struct Logical<T> {
    left: T,
    operator: LogicalOperator,
    right: Node,
}

impl<T: Operation> Operation for Logical<T> {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        let value = self.left.value(frame)?;
        if decides(self.operator, value) { Ok(value) } else { self.right.run(frame) }
    }
}

struct LongLogical {
    operator: LogicalOperator,
    tested: &'static [Argument],
    last: Node,
}

impl Operation for LongLogical {
    fn run(&'static self, frame: Frame) -> Flow {
        for operand in self.tested {
            let value = operand.get(frame)?;
            if decides(self.operator, value) {
                return Ok(value);
            }
        }
        self.last.run(frame)
    }
}

/// A logical operator with more operands than this is one node, instead of one for each.
const MOST_BRANCHES: usize = 16;

impl Builder {
    pub fn binary(&mut self, id: NodeId, operator: BinaryOperator, sink: Sink) -> Node {
        if let Some(node) = self.predicate(id, operator, sink) {
            return node;
        }
        let ([left, right], position) = (self.fixed_children(id), self.position(id));
        let (operator, sink) = match (operator, sink) {
            (BinaryOperator::NotEqual, Sink::Branch(yes, no)) => {
                (BinaryOperator::Equal, Sink::Branch(no, yes))
            }
            (BinaryOperator::StrictNotEqual, Sink::Branch(yes, no)) => {
                (BinaryOperator::StrictEqual, Sink::Branch(no, yes))
            }
            unchanged => unchanged,
        };
        let Some(index) = operator::ALL.iter().position(|&known| known == operator) else {
            let left = self.operand_before(left, &[right]);
            let operands = [Argument::node(self.operand_node(left, Sink::Value)), self.argument(right)];
            return emit!(self, sink, RareBinary(operands, operator, position));
        };
        let (left, right) = (self.operand_before(left, &[right]), self.operand(right));
        let (left, right) = (self.linking_constants(left), self.linking_constants(right));
        macro_rules! nodes {
            ($lefts:tt $rights:tt $fused:ident: $($index:literal)*) => {
                match index {
                    $($index => specialize!(self, left, $lefts, |left| specialize!(self, right, $rights, |right| {
                        emit!(self, sink, Binary::<$index, _, _> { left, right, position }, $fused)
                    })),)*
                    _ => unreachable!("the arms below cover every operator"),
                }
            };
        }
        match index {
            0..=2 => nodes!([Local, Linked, Field] [Local, Int, Linked, Field] Store: 0 1 2),
            3..=10 => nodes!([Local, Field] [Local, Int, Linked] Store: 3 4 5 6 7 8 9 10),
            11..=16 => nodes!([Local, Linked, Field] [Local, Int, Linked, Field] Branch: 11 12 13 14 15 16),
            _ => nodes!([Local] [Local, Int] Store: 17 18),
        }
    }

    /// A constant as a linked variable, for operations with no variant for constants.
    pub fn linking_constants(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Constant(constant) if constant.0 != Raw::EMPTY => {
                Operand::Linked(Linked::constant(self, constant.0))
            }
            other => other,
        }
    }

    pub fn unary(&mut self, id: NodeId, operator: UnaryOperator, sink: Sink) -> Node {
        let (child, position) = (self.children(id)[0], self.position(id));
        macro_rules! node {
            ($index:literal) => {{
                let operand = self.operand(child);
                specialize!(self, operand, [Local], |operand| emit!(
                    self,
                    sink,
                    Unary::<$index, _> { operand, position },
                    Store
                ))
            }};
        }
        match (operator, sink) {
            (UnaryOperator::Not, Sink::Branch(yes, no)) => self.expression(child, Sink::Branch(no, yes)),
            (UnaryOperator::IsNullish, _) => self.nullish_test(child, true, sink),
            (UnaryOperator::PrototypeOf, _) => {
                let object = self.argument(child);
                emit!(self, sink, super::classes::PrototypeOf(object))
            }
            (UnaryOperator::TypeOf, _) => self.type_of(id, sink),
            (UnaryOperator::ToPropertyKey, _) if let Kind::String(name) = self.kind(child) => {
                self.operand_node(Operand::Constant(Constant(self.key(name))), sink)
            }
            (UnaryOperator::Negate, _) => node!(0),
            (UnaryOperator::BitNot, _) => node!(1),
            (UnaryOperator::ToNumber, _) => node!(2),
            (UnaryOperator::Not, _) => node!(3),
            (UnaryOperator::RequireCoercible, _) => node!(4),
            _ => {
                let operand = self.argument(child);
                emit!(self, sink, Conversion { operator, operand, position }, Store)
            }
        }
    }

    fn logical_pair(&mut self, left: NodeId, operator: LogicalOperator, right: Node) -> Node {
        // A test that decides has a known result, so it can be a branch.
        if self.is_boolean(left) && operator != LogicalOperator::Coalesce {
            let decided = Next(Some(self.node(Constant(Raw::boolean(operator == LogicalOperator::Or)))));
            let [yes, no] = if operator == LogicalOperator::Or {
                [decided, Next(Some(right))]
            } else {
                [Next(Some(right)), decided]
            };
            return self.expression(left, Sink::Branch(yes, no));
        }
        let left = self.operand(left);
        specialize!(self, left, [Local, Field], |left| self.node(Logical { left, operator, right }))
    }

    fn is_boolean(&self, id: NodeId) -> bool {
        use BinaryOperator::*;
        matches!(
            self.kind(id),
            Kind::Unary(UnaryOperator::Not)
                | Kind::Binary(
                    Less | LessOrEqual
                        | Greater
                        | GreaterOrEqual
                        | Equal
                        | NotEqual
                        | StrictEqual
                        | StrictNotEqual
                )
        )
    }

    pub fn logical(&mut self, operands: &[NodeId], operator: LogicalOperator, sink: Sink) -> Node {
        let (&last, tested) = operands.split_last().expect("it has two or more operands");
        let decided = match (operator, sink) {
            (LogicalOperator::And, Sink::Branch(_, decided) | Sink::Then(decided))
            | (LogicalOperator::Or, Sink::Branch(decided, _) | Sink::Then(decided)) => Some(decided),
            _ => None,
        };
        if operands.len() > MOST_BRANCHES {
            let (tested, last) = (self.arguments(tested), self.value(last));
            return self.consume(self.node(LongLogical { operator, tested, last }), sink);
        }
        let Some(decided) = decided else {
            let last = self.value(last);
            let whole = tested.iter().rfold(last, |right, &left| self.logical_pair(left, operator, right));
            return self.consume(whole, sink);
        };
        let last = self.expression(last, sink);
        tested.iter().rfold(last, |undecided, &operand| {
            let undecided = Next(Some(undecided));
            let is_and = operator == LogicalOperator::And;
            self.expression(
                operand,
                if is_and { Sink::Branch(undecided, decided) } else { Sink::Branch(decided, undecided) },
            )
        })
    }
}
