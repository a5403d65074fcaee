//! Making nodes, strings and temporaries.

use rustc_hash::FxHashMap;

use super::Lowerer;
use crate::ast::{
    BinaryOperator, ErrorClass, ITERATOR_SLOTS, Kind, Member, Node, NodeId, Slot, StringId, UnaryOperator,
};

/// Names that every script has ids for. Hidden variables have names that no program can write.
pub(super) mod known {
    use crate::ast::StringId;

    macro_rules! known {
        ($($name:ident = $text:literal,)*) => {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Order { $($name,)* }
            $(pub const $name: StringId = StringId(Order::$name as u32);)*
            pub(super) const ALL: &[&str] = &[$($text,)*];
        };
    }

    known! {
        EMPTY = "",
        THIS = "this",
        NEW_TARGET = "new.target",
        ARGUMENTS = "arguments",
        WITH = "<with>",
        EVAL_VARS = "<eval>",
    }
}

pub(super) struct Strings {
    pub list: Vec<Box<[u16]>>,
    well_formed: FxHashMap<Box<str>, StringId>,
    ill_formed: FxHashMap<Box<[u16]>, StringId>,
}

impl Strings {
    pub fn new() -> Strings {
        let well_formed = FxHashMap::with_capacity_and_hasher(24, Default::default());
        let mut strings =
            Strings { list: Vec::with_capacity(24), well_formed, ill_formed: FxHashMap::default() };
        for text in known::ALL {
            strings.intern(text);
        }
        strings
    }

    fn intern(&mut self, text: &str) -> StringId {
        if let Some(&id) = self.well_formed.get(text) {
            return id;
        }
        let id = StringId(self.list.len() as u32);
        self.list.push(match text.is_ascii() {
            true => text.bytes().map(u16::from).collect(),
            false => text.encode_utf16().collect(),
        });
        self.well_formed.insert(text.into(), id);
        id
    }

    pub fn intern_units(&mut self, units: &[u16]) -> StringId {
        match String::from_utf16(units) {
            Ok(text) => self.intern(&text),
            Err(_) => *self.ill_formed.entry(units.into()).or_insert_with(|| {
                self.list.push(units.into());
                StringId(self.list.len() as u32 - 1)
            }),
        }
    }
}

pub(super) struct Tree {
    pub nodes: Vec<Node>,
    pub children: Vec<NodeId>,
}

const UNDEFINED: NodeId = NodeId(0);

impl Tree {
    pub fn new(source_length: usize) -> Tree {
        let expected = 16 + source_length / 16;
        let mut tree = Tree { nodes: Vec::with_capacity(expected), children: Vec::with_capacity(expected) };
        tree.close_node(Kind::Undefined, 0, 0);
        tree
    }

    /// Adds a node that owns the children from `first_child` on.
    fn close_node(&mut self, kind: Kind, position: u32, first_child: usize) -> NodeId {
        let suspends = matches!(kind, Kind::Suspend { .. })
            || self.children[first_child..].iter().any(|child| self.nodes[child.index()].suspends);
        let children = first_child as u32..self.children.len() as u32;
        self.nodes.push(Node { kind, position, children, suspends });
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// A flat `Sequence` with no idle `Undefined`, or its only child.
    fn sequence(&mut self, nodes: &[NodeId], position: u32, has_value: bool) -> NodeId {
        let first_child = self.children.len();
        for (index, &id) in nodes.iter().enumerate() {
            let is_result = has_value && index == nodes.len() - 1;
            let Node { kind, children, .. } = &self.nodes[id.index()];
            match kind {
                Kind::Undefined | Kind::Temporary(_) if !is_result => {}
                Kind::Sequence => {
                    self.children.extend_from_within(children.start as usize..children.end as usize);
                    let is_idle =
                        |last: &mut NodeId| matches!(self.nodes[last.index()].kind, Kind::Temporary(_));
                    self.children.pop_if(|last| !is_result && is_idle(last));
                }
                _ => self.children.push(id),
            }
        }
        match self.children.len() - first_child {
            0 => UNDEFINED,
            1 => self.children.remove(first_child),
            _ => self.close_node(Kind::Sequence, position, first_child),
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn intern(&self, text: &str) -> StringId {
        self.strings.borrow_mut().intern(text)
    }

    pub(super) fn intern_units(&self, units: &[u16]) -> StringId {
        self.strings.borrow_mut().intern_units(units)
    }

    /// For messages.
    pub(super) fn spelling(&self, id: StringId) -> String {
        String::from_utf16_lossy(&self.strings.borrow().list[id.index()])
    }

    pub(super) fn node_at(&self, position: u32, kind: Kind, children: &[NodeId]) -> NodeId {
        let mut tree = self.tree.borrow_mut();
        let first_child = tree.children.len();
        tree.children.extend_from_slice(children);
        tree.close_node(kind, position, first_child)
    }

    pub(super) fn node(&self, kind: Kind, children: &[NodeId]) -> NodeId {
        self.node_at(self.position, kind, children)
    }

    pub(super) fn leaf(&self, kind: Kind) -> NodeId {
        self.node(kind, &[])
    }

    pub(super) fn kind(&self, id: NodeId) -> Kind {
        self.tree.borrow().nodes[id.index()].kind
    }

    pub(super) fn suspends(&self, id: NodeId) -> bool {
        self.tree.borrow().nodes[id.index()].suspends
    }

    /// A node's kind, position and children.
    pub(super) fn parts(&self, id: NodeId) -> (Kind, u32, Vec<NodeId>) {
        let tree = self.tree.borrow();
        let Node { kind, position, ref children, .. } = tree.nodes[id.index()];
        (kind, position, tree.children[children.start as usize..children.end as usize].to_vec())
    }

    /// The nodes in turn, with the last one's value.
    pub(super) fn sequence(&self, nodes: &[NodeId]) -> NodeId {
        match nodes {
            &[only] => only,
            _ => self.tree.borrow_mut().sequence(nodes, self.position, true),
        }
    }

    /// The nodes in turn, as a statement.
    pub(super) fn block(&self, nodes: &[NodeId]) -> NodeId {
        self.tree.borrow_mut().sequence(nodes, self.position, false)
    }

    /// `result`, after whatever is waiting in `before`.
    pub(super) fn after(&self, before: &mut Vec<NodeId>, result: NodeId) -> NodeId {
        if before.is_empty() {
            return result;
        }
        before.push(result);
        self.sequence(&std::mem::take(before))
    }

    pub(super) fn undefined(&self) -> NodeId {
        UNDEFINED
    }

    pub(super) fn boolean(&self, value: bool) -> NodeId {
        self.leaf(Kind::Boolean(value))
    }

    pub(super) fn number(&self, value: impl Into<f64>) -> NodeId {
        self.leaf(Kind::Number(value.into()))
    }

    pub(super) fn string(&self, id: StringId) -> NodeId {
        self.leaf(Kind::String(id))
    }

    pub(super) fn unary(&self, operator: UnaryOperator, operand: NodeId) -> NodeId {
        self.node(Kind::Unary(operator), &[operand])
    }

    pub(super) fn is_nullish(&self, value: NodeId) -> NodeId {
        self.unary(UnaryOperator::IsNullish, value)
    }

    pub(super) fn equals(&self, left: NodeId, right: NodeId) -> NodeId {
        self.node(Kind::Binary(BinaryOperator::StrictEqual), &[left, right])
    }

    pub(super) fn branch(&self, test: NodeId, then: NodeId, otherwise: NodeId) -> NodeId {
        self.node(Kind::If, &[test, then, otherwise])
    }

    pub(super) fn when(&self, test: NodeId, then: NodeId) -> NodeId {
        self.branch(test, then, UNDEFINED)
    }

    pub(super) fn unless(&self, test: NodeId, otherwise: NodeId) -> NodeId {
        self.branch(test, UNDEFINED, otherwise)
    }

    pub(super) fn repeat_while(&self, test: NodeId, body: NodeId) -> NodeId {
        self.node(Kind::Loop { test_first: true }, &[test, body, UNDEFINED])
    }

    pub(super) fn get(&self, object: NodeId, name: &str) -> NodeId {
        self.node(Kind::Get(self.intern(name)), &[object])
    }

    /// `CreateDataPropertyOrThrow`
    pub(super) fn define(&self, object: NodeId, key: NodeId, value: NodeId) -> NodeId {
        self.node(Kind::Define { member: Member::Value, enumerable: true }, &[object, key, value])
    }

    pub(super) fn throw_error(&self, class: ErrorClass, message: &str) -> NodeId {
        self.leaf(Kind::ThrowError { class, message: self.intern(message) })
    }

    pub(super) fn temporary(&self, slot: Slot) -> NodeId {
        self.leaf(Kind::Temporary(slot))
    }

    pub(super) fn store(&self, slot: Slot, value: NodeId) -> NodeId {
        self.node(Kind::SetTemporary(slot), &[value])
    }

    /// Evaluates a value as part of `before`, and gives a node that can be read any number of times.
    pub(super) fn hold(&mut self, value: NodeId, before: &mut Vec<NodeId>) -> NodeId {
        use Kind::{Boolean, Hole, Null, Number, String, Undefined};
        if matches!(self.kind(value), Undefined | Null | Boolean(_) | Number(_) | String(_) | Hole) {
            return value;
        }
        let slot = self.new_temporary();
        before.push(self.store(slot, value));
        self.temporary(slot)
    }

    pub(super) fn new_temporary(&mut self) -> Slot {
        self.new_temporaries(1)
    }

    pub(super) fn new_iterator(&mut self) -> Slot {
        self.new_temporaries(ITERATOR_SLOTS)
    }

    fn new_temporaries(&mut self, count: u32) -> Slot {
        let first = self.function.next_temporary;
        self.function.next_temporary += count;
        self.function.temporaries_end = self.function.temporaries_end.max(first + count);
        Slot(first)
    }

    /// One level of recursion, whose temporaries are free again afterwards.
    pub(super) fn nested<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> super::Lowered<T>,
    ) -> super::Lowered<T> {
        self.check_stack()?;
        let (temporary, position) = (self.function.next_temporary, self.position);
        let result = lower(self);
        (self.function.next_temporary, self.position) = (temporary, position);
        result
    }
}
