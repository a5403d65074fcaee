//! Walking the resolved AST: which node each kind becomes, and how operands are specialised.

use pancake_parser::ast::{self, Function, Holder, Kind, NodeId, Place, Script, Slot, StringId};

use super::chains::Chains;
use super::elements::Index;
use super::node::{Argument, Node, Operation};
use super::properties::Get;
use super::sink::{Next, Sink, emit};
use super::variables::{Captured, Constant, Int, Linked, Local};
use crate::call::Flow;
use crate::code::{Code, Unit};
use crate::heap::{ClosureCell, Frame, Link, NativeStack, Raw};
use crate::{Completion, Value, Vm};

/// A node that checks the stack goes in at least this often, downwards and along a chain.
pub(super) const CHECK_INTERVAL: u32 = 48;

pub(super) struct Builder {
    pub code: Link<Code>,
    pub unit: Link<Unit>,
    pub script: &'static Script,
    pub function: &'static Function,
    /// The only closure that will run this tree, if there is just one.
    pub closure: Option<&'static ClosureCell>,
    /// The record of a top level's first scope, which exists already, and its slot.
    pub known_record: Option<(Slot, Raw)>,
    pub frame_size: u32,
    pub chains: Chains,
    /// The node that coerces `this`, and what follows it.
    pub coercion: Option<(Node, Next)>,
    depth: u32,
    /// The native stack ran out, so the tree is not to be used.
    pub is_incomplete: bool,
}

/// An expression that a parent may make part of its own node.
pub(super) enum Operand {
    Local(Local),
    Int(Int),
    Constant(Constant),
    Linked(Linked),
    Captured(Captured),
    Field(Get<Local>),
    Index(Index),
    Node(Node),
}

/// Runs `$body` with `$name` as the operand in its own type if that is listed, or else as a node.
macro_rules! specialize {
    ($builder:expr, $operand:expr, [$($kind:ident),*], |$name:ident| $body:expr) => {
        match $operand {
            $($crate::tree::builder::Operand::$kind($name) => $body,)*
            other => {
                let $name = $builder.operand_node(other, $crate::tree::sink::Sink::Value);
                $body
            }
        }
    };
}
pub(super) use specialize;

/// Evaluates two operands in order.
#[inline(always)]
pub(super) fn both<A: Operation, B: Operation>(
    a: &'static A,
    b: &'static B,
    frame: Frame,
) -> Completion<(Raw, Raw)> {
    if A::IS_STABLE {
        let second = b.value(frame)?;
        return Ok((a.value(frame)?, second));
    }
    let first = a.value(frame)?;
    Ok((first, after(first, b, frame)?))
}

/// Evaluates an operand, keeping an earlier one alive.
#[inline(always)]
pub(super) fn after<T: Operation>(earlier: Raw, operand: &'static T, frame: Frame) -> Flow {
    match if T::IS_LEAF { operand.quick(frame) } else { None } {
        Some(value) => Ok(value),
        None if earlier.is_cell() => earlier.held_during(|| operand.value(frame)),
        None => operand.value(frame),
    }
}

impl Frame {
    /// Notes where the function is, on the way into something that may throw or call.
    #[inline]
    pub(super) fn at<'a>(self, position: u32) -> &'a Vm {
        self.position().set(position);
        self.vm()
    }
}

struct CheckStack(Node);

impl Operation for CheckStack {
    fn run(&'static self, frame: Frame) -> Flow {
        if NativeStack::is_exhausted() { Err(frame.vm().stack_overflow()) } else { self.0.run(frame) }
    }
}

/// Evaluates its children and hands them, rooted, to a function: for all that is not hot.
struct General<F, const N: usize> {
    children: [Argument; N],
    position: u32,
    action: F,
}

impl<F: Fn(&Vm, Frame, &[Value; N]) -> Completion<Value> + 'static, const N: usize> Operation
    for General<F, N>
{
    fn run(&'static self, frame: Frame) -> Flow {
        let mut values = [Value::UNDEFINED; N];
        for (value, child) in values.iter_mut().zip(self.children) {
            *value = child.get(frame)?.root();
        }
        (self.action)(frame.at(self.position), frame, &values).map(Value::into_raw)
    }
}

impl Builder {
    pub fn new(closure: &'static ClosureCell) -> Builder {
        let (code, unit) = (closure.code, closure.code.unit());
        Builder {
            code,
            unit,
            script: &unit.get().script,
            function: code.get().function(),
            closure: code.is_private.then_some(closure),
            known_record: None,
            frame_size: code.function().slot_count,
            chains: Chains::default(),
            coercion: None,
            depth: 0,
            is_incomplete: false,
        }
    }

    #[inline]
    pub fn node<T: Operation>(&self, operation: T) -> Node {
        self.code.arena.node(operation)
    }

    pub fn kind(&self, id: NodeId) -> Kind {
        self.script.node(id).kind
    }

    pub fn position(&self, id: NodeId) -> u32 {
        self.script.node(id).position
    }

    pub fn children(&self, id: NodeId) -> &'static [NodeId] {
        self.script.children(id)
    }

    pub fn fixed_children<const N: usize>(&self, id: NodeId) -> [NodeId; N] {
        self.children(id).try_into().expect("the kind fixes the number of children")
    }

    /// The key for a name. The unit keeps it alive.
    pub fn key(&self, name: StringId) -> Raw {
        self.unit.key(name)
    }

    /// A slot of the tree's own, past those of the AST.
    pub fn new_slot(&mut self) -> u32 {
        self.frame_size += 1;
        self.frame_size - 1
    }

    pub fn checking_stack(&self, node: Node) -> Node {
        self.node(CheckStack(node))
    }

    /// Builds something one level down, or gives `otherwise` if the native stack has no room.
    pub fn nested<T>(&mut self, otherwise: T, build: impl FnOnce(&mut Builder) -> T) -> T {
        if NativeStack::is_exhausted() {
            self.is_incomplete = true;
            return otherwise;
        }
        self.depth += 1;
        let built = build(self);
        self.depth -= 1;
        built
    }

    pub fn value(&mut self, id: NodeId) -> Node {
        self.expression(id, Sink::Value)
    }

    pub fn expression(&mut self, id: NodeId, sink: Sink) -> Node {
        let node = self.nested(Node::unbuilt(), |builder| match builder.simple_operand(id) {
            Some(operand) => builder.operand_node(operand, sink),
            None => builder.compound_expression(id, sink),
        });
        if (self.depth + 1).is_multiple_of(CHECK_INTERVAL) { self.checking_stack(node) } else { node }
    }

    pub fn operand(&mut self, id: NodeId) -> Operand {
        self.simple_operand(id).unwrap_or_else(|| Operand::Node(self.value(id)))
    }

    /// An operand that is evaluated before `later`. A local is read last, unless they may assign it.
    pub fn operand_before(&mut self, id: NodeId, later: &[NodeId]) -> Operand {
        match self.operand(id) {
            Operand::Local(local) if self.may_assign(later, Slot(local.0), &mut 200) => {
                Operand::Node(self.node(local))
            }
            operand => operand,
        }
    }

    pub fn argument(&mut self, id: NodeId) -> Argument {
        match self.operand(id) {
            Operand::Local(local) => Argument::slot(local.0),
            operand => Argument::node(self.operand_node(operand, Sink::Value)),
        }
    }

    pub fn arguments(&mut self, ids: &[NodeId]) -> &'static [Argument] {
        let arguments: Vec<Argument> = ids.iter().map(|&id| self.argument(id)).collect();
        self.code.arena.slice(&arguments)
    }

    pub fn operand_node(&self, operand: Operand, sink: Sink) -> Node {
        match operand {
            Operand::Local(local) => emit!(self, sink, local, Store, Branch),
            Operand::Int(int) => emit!(self, sink, Constant(Raw::int(int.0)), Store, Branch),
            Operand::Constant(constant) => emit!(self, sink, constant, Store, Branch),
            Operand::Linked(linked) => emit!(self, sink, linked, Store, Branch),
            Operand::Captured(captured) => emit!(self, sink, captured, Store, Branch),
            Operand::Field(field) => emit!(self, sink, field, Store, Branch),
            Operand::Index(index) => self.consume(index.general, sink),
            Operand::Node(node) => self.consume(node, sink),
        }
    }

    /// The slot that a node reads, if that is all it does.
    pub fn slot_read_by(&self, id: NodeId) -> Option<u32> {
        match self.kind(id) {
            Kind::Temporary(slot) => Some(slot.0),
            Kind::Variable { id, checked: false } => self.slot_of(id),
            _ => None,
        }
    }

    pub fn slot_of(&self, variable: ast::VariableId) -> Option<u32> {
        match self.function.variables[variable.index()].place {
            Place::Direct(Holder::Slot(slot)) => Some(slot.0),
            _ => None,
        }
    }

    /// Says yes once it has looked at `budget` nodes.
    pub fn may_assign(&self, nodes: &[NodeId], slot: Slot, budget: &mut u32) -> bool {
        let is_the_slot = |variable| self.slot_of(variable) == Some(slot.0);
        nodes.iter().any(|&id| {
            *budget = budget.saturating_sub(1);
            let assigns = match self.kind(id) {
                Kind::SetTemporary(into) => into == slot,
                // These write slots of their own choosing.
                Kind::OpenIterator(_) | Kind::StepIterator { .. } | Kind::Scope(_) | Kind::TryCatch(_) => {
                    true
                }
                Kind::SetVariable { id, .. } => is_the_slot(id),
                Kind::Update { .. } => {
                    matches!(self.kind(self.children(id)[0]), Kind::Variable { id, .. } if is_the_slot(id))
                }
                _ => false,
            };
            assigns || *budget == 0 || self.may_assign(self.children(id), slot, budget)
        })
    }

    fn simple_operand(&mut self, id: NodeId) -> Option<Operand> {
        if let Some(word) = self.constant(id) {
            return Some(
                word.as_int().map_or(Operand::Constant(Constant(word)), |int| Operand::Int(Int(int))),
            );
        }
        match self.kind(id) {
            Kind::Temporary(slot) => Some(Operand::Local(Local(slot.0))),
            Kind::Variable { id: variable, checked } => {
                Some(self.variable(variable, checked, self.position(id)))
            }
            Kind::Global(name) => Some(Operand::Linked(self.global(name, self.position(id)))),
            Kind::Get(name) if !self.is_length(name) => {
                let object = Local(self.slot_read_by(self.children(id)[0])?);
                Some(Operand::Field(Get { object, cache: self.cache(self.key(name), id) }))
            }
            _ => None,
        }
    }

    /// The node's value, if it is the same whenever this tree runs.
    pub fn constant(&self, id: NodeId) -> Option<Raw> {
        match self.kind(id) {
            Kind::Undefined => Some(Raw::UNDEFINED),
            Kind::Null => Some(Raw::NULL),
            Kind::Hole => Some(Raw::EMPTY),
            Kind::Boolean(value) => Some(Raw::boolean(value)),
            Kind::Number(value) => Some(Raw::number(value)),
            Kind::String(text) => Some(self.unit.string(text).raw()),
            Kind::BigInt(index) => {
                Some(self.code.keep(Value::from(self.script.big_ints[index as usize].clone()).into_raw()))
            }
            Kind::GlobalThis => Some(Value::from(self.code.realm.global_this()).into_raw()),
            Kind::Variable { id, .. } => self.constant_variable(id),
            Kind::Global(name) => self.constant_global(name),
            _ => None,
        }
    }

    /// A node that evaluates the `N` children of `id`, and acts on them.
    pub fn general<const N: usize>(
        &mut self,
        id: NodeId,
        sink: Sink,
        action: impl Fn(&Vm, Frame, &[Value; N]) -> Completion<Value> + 'static,
    ) -> Node {
        let children = self.fixed_children::<N>(id).map(|child| self.argument(child));
        self.consume(self.node(General { children, position: self.position(id), action }), sink)
    }

    fn compound_expression(&mut self, id: NodeId, sink: Sink) -> Node {
        match self.kind(id) {
            Kind::SetTemporary(slot) => self.set_slot(slot.0, self.children(id)[0], sink),
            Kind::SetVariable { id: variable, checked } => self.set_variable(id, variable, checked, sink),
            Kind::SetGlobal { name, strict } => self.set_global(id, name, strict, sink),
            Kind::Unary(operator) => self.unary(id, operator, sink),
            Kind::Binary(operator) => self.binary(id, operator, sink),
            Kind::Logical(operator) => self.logical(self.children(id), operator, sink),
            Kind::Update { .. } | Kind::Compound { .. } => self.modify(id, sink),
            Kind::Get(name) => self.get(id, name, sink),
            Kind::Set { name, strict } => self.set(id, name, strict, sink),
            Kind::GetKeyed => self.get_keyed(id, sink),
            Kind::SetKeyed { strict } => self.set_keyed(id, strict, sink),
            Kind::Delete { strict } => self.delete(id, strict, sink),
            Kind::Call | Kind::CallMethod | Kind::CallWithThis | Kind::New | Kind::Construct => {
                self.call(id, sink)
            }
            Kind::Apply | Kind::ConstructWithArray | Kind::Eval(_) => self.call_with_array(id, sink),
            Kind::Object => self.object_literal(id, sink),
            Kind::Array => self.array_literal(id, sink),
            Kind::Closure(function) => self.closure(function, sink),
            Kind::Concatenate => self.concatenate(id, sink),
            Kind::Sequence | Kind::If | Kind::Scope(_) => self.control_expression(id, sink),
            _ => None
                .or_else(|| self.scope_operation(id, sink))
                .or_else(|| self.name_operation(id, sink))
                .or_else(|| self.literal_operation(id, sink))
                .or_else(|| self.class_operation(id, sink))
                .or_else(|| self.iterator_operation(id, sink))
                .or_else(|| self.exception_operation(id, sink))
                .unwrap_or_else(|| self.statement_as_expression(id, sink)),
        }
    }
}
