//! The resolved AST as S-expressions, for tests and for people.

use crate::ast::{Function, FunctionId, Holder, Kind, NodeId, Place, Script, StringId, VariableId};

impl Script {
    /// A function's body on one line. `%1` is a slot and `^1` a capture; a variable is its name,
    /// then `@` and its record if it is in a cell, then `?` if the access is checked.
    ///
    /// This recurses without a check, so it is no use on a tree that is thousands deep.
    pub fn outline(&self, function: FunctionId) -> String {
        let function = &self.functions[function.index()];
        self.outline_node(function, function.body)
    }

    fn outline_node(&self, function: &Function, id: NodeId) -> String {
        let text = |name: StringId| String::from_utf16_lossy(self.string(name));
        let holder = |holder| match holder {
            Holder::Slot(slot) => format!("%{}", slot.0),
            Holder::Capture(index) => format!("^{index}"),
        };
        let variable = |id: VariableId, checked| {
            let variable = &function.variables[id.index()];
            let place = match variable.place {
                Place::Direct(Holder::Slot(_)) => String::new(),
                Place::Direct(capture) => holder(capture),
                Place::Cell { record, .. } => format!("@{}", holder(record)),
                Place::Import(index) => format!("@import{index}"),
            };
            format!("{}{place}{}", text(variable.name), if checked { "?" } else { "" })
        };
        let head = match self.node(id).kind {
            Kind::Undefined => "undefined".into(),
            Kind::Boolean(value) => value.to_string(),
            Kind::Number(value) => value.to_string(),
            Kind::String(value) => format!("{:?}", text(value)),
            Kind::Temporary(slot) => format!("%{}", slot.0),
            Kind::SetTemporary(slot) => format!("%{}=", slot.0),
            Kind::Variable { id, checked } => variable(id, checked),
            Kind::SetVariable { id, checked } => variable(id, checked) + "=",
            Kind::Global(name) => format!("::{}", text(name)),
            Kind::SetGlobal { name, .. } => format!("::{}=", text(name)),
            Kind::Get(name) => format!(".{}", text(name)),
            Kind::Set { name, .. } => format!(".{}=", text(name)),
            Kind::Unary(operator) => format!("{operator:?}"),
            Kind::Binary(operator) | Kind::Compound { operator, .. } => {
                format!("{operator:?}{}", if let Kind::Binary(_) = self.node(id).kind { "" } else { "=" })
            }
            Kind::Logical(operator) => format!("{operator:?}"),
            Kind::Closure(function) => format!("fn{}", function.0),
            Kind::Sequence => "do".into(),
            Kind::Suspend { reason, into, .. } => format!("{reason:?}>%{}", into.0),
            Kind::StepIterator { into, .. } | Kind::StepKeys { into, .. } => format!("Step>%{}", into.0),
            Kind::ThrowError { class, .. } => format!("{class:?}Error"),
            Kind::Labeled(label) => format!("L{}:", label.0),
            Kind::Jump(label) => format!("Jump:L{}", label.0),
            other => format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
        };
        let children: Vec<_> =
            self.children(id).iter().map(|&child| self.outline_node(function, child)).collect();
        if children.is_empty() { head } else { format!("({head} {})", children.join(" ")) }
    }
}
