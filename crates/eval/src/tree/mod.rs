use crate::call::Flow;
use crate::heap::Frame;
#[derive(Default)]
pub(crate) struct Arena;
impl Arena {
    pub fn size(&self) -> usize {
        0
    }
}
pub(crate) struct Cache;
crate::trace_fields!(Cache {});
#[derive(Clone, Copy)]
pub(crate) struct Node;
impl Node {
    pub fn unbuilt() -> Node {
        Node
    }
    pub fn run(self, frame: Frame) -> Flow {
        Err(frame.vm().type_error("The evaluator has no tree"))
    }
}
