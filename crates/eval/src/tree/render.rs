//! Showing an expression in a message such as `a.b is not a function`.

use pancake_parser::ast::{Function, Kind, NodeId, Script};

use super::builder::Builder;
use crate::heap::Frame;

/// Where an operation is, and the operand to blame if it fails.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub position: u32,
    operand: NodeId,
}

impl Builder {
    pub fn site(&self, id: NodeId, operand: NodeId) -> Site {
        Site { position: self.position(id), operand }
    }
}

impl Site {
    /// The operand as source, unless it is a temporary or something long.
    #[cold]
    pub fn text(self, frame: Frame) -> Option<String> {
        let code = frame.closure().code;
        render(&code.unit().script, code.function(), self.operand, 16)
    }
}

fn render(script: &Script, function: &Function, id: NodeId, depth: u32) -> Option<String> {
    let text = |id| String::from_utf16_lossy(script.string(id));
    let child = |index: usize| {
        let shown = depth
            .checked_sub(1)
            .and_then(|depth| render(script, function, script.children(id)[index], depth));
        shown.unwrap_or_else(|| "(intermediate value)".into())
    };
    Some(match script.node(id).kind {
        Kind::Undefined => "undefined".into(),
        Kind::Null => "null".into(),
        Kind::Boolean(value) => value.to_string(),
        Kind::Number(value) => crate::number::with_text(value, str::to_owned),
        Kind::String(value) => format!("\"{}\"", text(value)),
        Kind::Variable { id, .. } => text(function.variables[id.index()].name),
        Kind::Global(name) | Kind::GetBinding { name, .. } => text(name),
        Kind::Get(name) => format!("{}.{}", child(0), text(name)),
        Kind::GetKeyed => format!("{}[{}]", child(0), child(1)),
        Kind::GetPrivate => format!("{}.{}", child(0), child(1)),
        Kind::Call | Kind::CallMethod | Kind::CallWithThis | Kind::Apply => format!("{}(...)", child(0)),
        Kind::SetTemporary(_) if depth > 0 => {
            return render(script, function, script.children(id)[0], depth - 1);
        }
        _ => return None,
    })
}
