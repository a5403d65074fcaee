//! Lifts suspensions out of expressions, so that only statements need to be resumable.
//!
//! Whatever an expression evaluates before a suspension is moved into temporaries, which are part
//! of the frame and so survive it. Subtrees with no suspension are left alone.

use super::{Lowered, Lowerer};
use crate::ast::{BinaryOperator, Kind, LogicalOperator, NodeId, Slot, UnaryOperator};

impl Lowerer<'_> {
    pub(super) fn isolate_suspensions(&mut self, body: NodeId) -> Lowered<NodeId> {
        self.function.next_temporary = self.function.temporaries_end;
        self.as_statement(body, None)
    }

    /// The node as a statement, which leaves its value in `result` if there is one.
    fn as_statement(&mut self, node: NodeId, result: Option<Slot>) -> Lowered<NodeId> {
        if !self.suspends(node) && result.is_none() {
            return Ok(node);
        }
        self.nested(|this| {
            let mut out = Vec::new();
            match result {
                None => this.lift_statement(node, &mut out)?,
                Some(slot) => {
                    let value = this.lift(node, &mut out)?;
                    out.push(this.store(slot, value));
                }
            }
            Ok(this.block(&out))
        })
    }

    fn statements(&mut self, nodes: &[NodeId]) -> Lowered<Vec<NodeId>> {
        nodes.iter().map(|&node| self.as_statement(node, None)).collect()
    }

    fn lift_statement(&mut self, node: NodeId, out: &mut Vec<NodeId>) -> Lowered<()> {
        let (kind, position, mut children) = self.parts(node);
        self.position = position;
        match kind {
            Kind::Sequence => {
                out.extend(self.statements(&children)?);
                return Ok(());
            }
            Kind::Scope(_) | Kind::Labeled(_) | Kind::Closing(_) | Kind::TryCatch(_) | Kind::TryFinally => {
                children = self.statements(&children)?;
            }
            Kind::If => {
                children = [vec![self.lift(children[0], out)?], self.statements(&children[1..])?].concat()
            }
            Kind::Suspend { .. } => children[0] = self.lift(children[0], out)?,
            Kind::Switch => self.lift_switch(&mut children, out)?,
            Kind::Loop { test_first } if self.suspends(children[0]) || self.suspends(children[2]) => {
                let simple = self.with_head_in_body(test_first, &children, out);
                return self.lift_statement(simple, out);
            }
            Kind::Loop { .. } => children[1] = self.as_statement(children[1], None)?,
            _ => {
                let value = self.lift(node, out)?;
                out.push(value);
                return Ok(());
            }
        }
        out.push(self.node_at(position, kind, &children));
        Ok(())
    }

    /// The same loop with its test and update at the start of its body, where `continue` finds them.
    fn with_head_in_body(&mut self, test_first: bool, parts: &[NodeId], out: &mut Vec<NodeId>) -> NodeId {
        let (test, body, update) = (parts[0], parts[1], parts[2]);
        let check = self.unless(test, self.leaf(Kind::Break));
        let (between, always) =
            if test_first { (update, check) } else { (self.block(&[update, check]), self.undefined()) };
        let mut skip_first = between;
        if between != self.undefined() {
            let has_run = self.new_temporary();
            out.push(self.store(has_run, self.boolean(false)));
            skip_first =
                self.branch(self.temporary(has_run), between, self.store(has_run, self.boolean(true)));
        }
        self.repeat_while(self.boolean(true), self.block(&[skip_first, always, body]))
    }

    /// If tests suspend, they run beforehand and the `Switch` is on the number of the one that matched.
    fn lift_switch(&mut self, children: &mut [NodeId], out: &mut Vec<NodeId>) -> Lowered<()> {
        children[0] = self.lift(children[0], out)?;
        let tests = (1..children.len()).step_by(2);
        if tests.clone().any(|index| self.suspends(children[index])) {
            let (value, matched) = (self.hold(children[0], out), self.new_temporary());
            out.push(self.store(matched, self.number(0)));
            children[0] = self.temporary(matched);
            for index in tests.clone() {
                if self.kind(children[index]) != Kind::Hole {
                    let number = self.number(index as u32);
                    let test = self.when(self.equals(value, children[index]), self.store(matched, number));
                    out.push(self.as_statement(self.unless(children[0], test), None)?);
                    children[index] = number;
                }
            }
        }
        for index in tests {
            children[index + 1] = self.as_statement(children[index + 1], None)?;
        }
        Ok(())
    }

    /// Adds statements to `out`, and gives a node with no suspension to evaluate right after them.
    fn lift(&mut self, node: NodeId, out: &mut Vec<NodeId>) -> Lowered<NodeId> {
        if !self.suspends(node) {
            return Ok(node);
        }
        self.check_stack()?;
        let (kind, position, mut children) = self.parts(node);
        self.position = position;
        let last = children.iter().rposition(|&child| self.suspends(child)).unwrap_or(0);
        match kind {
            Kind::Sequence => {
                let result = children.pop().unwrap_or(self.undefined());
                out.extend(self.statements(&children)?);
                return self.lift(result, out);
            }
            Kind::Labeled(_)
            | Kind::Closing(_)
            | Kind::TryCatch(_)
            | Kind::TryFinally
            | Kind::Switch
            | Kind::Loop { .. }
            | Kind::Suspend { .. } => {
                self.lift_statement(node, out)?;
                return Ok(self.undefined());
            }
            Kind::Scope(_) => return self.lift_branches(kind, children, 0, out),
            Kind::If if last > 0 => {
                children[0] = self.lift(children[0], out)?;
                return self.lift_branches(kind, children, 1, out);
            }
            Kind::Logical(operator) if last > 0 => return self.lift_logical(operator, &children, out),
            Kind::Compound { operator, strict } if last > 0 => {
                return self.lift_compound(operator, strict, &children, out);
            }
            Kind::CallMethod if last > 0 => {
                let (get, get_position, mut operands) = self.parts(children[0]);
                operands[0] = self.lift_and_hold(operands[0], out)?;
                children.splice(..1, [self.node_at(get_position, get, &operands), operands[0]]);
                return self.lift(self.node_at(position, Kind::CallWithThis, &children), out);
            }
            Kind::Array if children[..last].iter().any(|&child| self.kind(child) == Kind::Spread) => {
                return self.lift_array(&children, out);
            }
            _ => {}
        }
        for child in &mut children[..last] {
            if kind == Kind::Concatenate && !matches!(self.kind(*child), Kind::String(_)) {
                *child = self.node_at(position, Kind::Unary(UnaryOperator::ToString), &[*child]);
            }
            *child = self.lift_and_hold(*child, out)?;
        }
        children[last] = self.lift(children[last], out)?;
        Ok(self.node_at(position, kind, &children))
    }

    fn lift_and_hold(&mut self, node: NodeId, out: &mut Vec<NodeId>) -> Lowered<NodeId> {
        let value = self.lift(node, out)?;
        Ok(self.hold(value, out))
    }

    /// A node whose result is that of one of its children from `first` on.
    fn lift_branches(
        &mut self,
        kind: Kind,
        mut children: Vec<NodeId>,
        first: usize,
        out: &mut Vec<NodeId>,
    ) -> Lowered<NodeId> {
        let result = self.new_temporary();
        for branch in &mut children[first..] {
            *branch = self.as_statement(*branch, Some(result))?;
        }
        out.push(self.node(kind, &children));
        Ok(self.temporary(result))
    }

    fn lift_logical(
        &mut self,
        operator: LogicalOperator,
        operands: &[NodeId],
        out: &mut Vec<NodeId>,
    ) -> Lowered<NodeId> {
        let slot = self.new_temporary();
        let result = self.temporary(slot);
        out.push(self.as_statement(operands[0], Some(slot))?);
        for &operand in &operands[1..] {
            let next = self.as_statement(operand, Some(slot))?;
            out.push(match operator {
                LogicalOperator::And => self.when(result, next),
                LogicalOperator::Or => self.unless(result, next),
                LogicalOperator::Coalesce => self.when(self.is_nullish(result), next),
            });
        }
        Ok(result)
    }

    fn lift_compound(
        &mut self,
        operator: BinaryOperator,
        strict: bool,
        children: &[NodeId],
        out: &mut Vec<NodeId>,
    ) -> Lowered<NodeId> {
        let position = self.position;
        let (get, get_position, mut operands) = self.parts(children[0]);
        for operand in &mut operands {
            *operand = self.lift_and_hold(*operand, out)?;
        }
        if let [object, key] = operands[..] {
            self.convert_key_once(object, key, out);
        }
        let old = self.node_at(get_position, get, &operands);
        operands.push(self.lift(self.node_at(position, Kind::Binary(operator), &[old, children[1]]), out)?);
        let set =
            if let Kind::Get(name) = get { Kind::Set { name, strict } } else { Kind::SetKeyed { strict } };
        Ok(self.node_at(position, set, &operands))
    }

    /// An array with a spread before a suspension is built an element at a time, since spreading a
    /// saved copy would iterate twice.
    fn lift_array(&mut self, elements: &[NodeId], out: &mut Vec<NodeId>) -> Lowered<NodeId> {
        let plain = elements.iter().take_while(|&&element| !self.suspends(element)).count();
        let array = self.hold(self.node(Kind::Array, &elements[..plain]), out);
        let (iterator, into) = (self.new_iterator(), self.new_temporary());
        let length = self.get(array, "length");
        let end = self.unary(UnaryOperator::ToPropertyKey, length);
        for &element in &elements[plain..] {
            let step = match self.parts(element) {
                (Kind::Hole, ..) => {
                    self.node(Kind::Update { increment: true, prefix: true, strict: true }, &[length])
                }
                (Kind::Spread, position, iterable) => {
                    let append = self.define(array, end, self.temporary(into));
                    let turns = self.repeat_while(self.leaf(Kind::StepIterator { iterator, into }), append);
                    self.block(&[self.node_at(position, Kind::OpenIterator(iterator), &iterable), turns])
                }
                _ => self.define(array, end, element),
            };
            out.push(self.as_statement(step, None)?);
        }
        Ok(array)
    }
}
