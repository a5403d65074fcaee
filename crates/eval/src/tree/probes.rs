//! The nodes that tell an observer of calls and statements. Only an observed run has them.

use std::ops::Range;

use super::builder::Builder;
use super::chains::Rest;
use super::node::{Node, Operation};
use super::sink::Next;
use crate::call::Flow;
use crate::heap::{Frame, Raw};
use crate::{Event, Exit, Failure, LiveFrame, Probes, Vm};

struct CallProbe {
    body: Node,
    /// The slots in which a suspended call keeps its place.
    bookmarks: Range<u32>,
    /// A module's first run only makes its functions.
    is_module: bool,
}

impl Operation for CallProbe {
    fn run(&'static self, frame: Frame) -> Flow {
        let is_resumed = self.bookmarks.clone().any(|slot| frame.slot(slot).raw() != Raw::UNDEFINED);
        if !is_resumed {
            frame.position().set(frame.closure().code.function().source.start);
        }
        if self.is_module && !is_resumed {
            return self.body.run(frame);
        }
        frame.run_observed(frame.vm(), is_resumed, || self.body.run(frame))
    }
}

struct StatementProbe {
    point: u32,
    position: u32,
    end: u32,
    next: Next,
}

impl Operation for StatementProbe {
    fn run(&'static self, frame: Frame) -> Flow {
        frame.at(self.position).observe(|| Event::Statement {
            frame: LiveFrame::new(frame),
            point: self.point,
            end: self.end,
        });
        self.next.run(frame)
    }
}

impl Frame {
    #[cold]
    #[inline(never)]
    pub(crate) fn run_observed(self, vm: &Vm, is_resumed: bool, run: impl FnOnce() -> Flow) -> Flow {
        let frame = LiveFrame::new(self);
        vm.observe(|| Event::Push { frame, is_resumed });
        let result = run().map_err(|thrown| thrown.into_failure());
        let exit = match result {
            Ok(Raw::START) => Exit::Start,
            Ok(Raw::AWAIT) => Exit::Await(self.result().get()),
            Ok(word) if word.is_suspension() => Exit::Yield(self.result().get()),
            Ok(word) => Exit::Return(self.returned(word).root()),
            Err(Failure::Exception(ref exception)) => Exit::Throw(exception.value.clone()),
            Err(Failure::Stop(_)) => Exit::Stop,
        };
        // The event roots the result, in case an observer collects.
        vm.observe(|| Event::Pop { frame, exit });
        result.map_err(Failure::raise)
    }
}

impl Builder {
    fn probes(&self) -> Probes {
        self.code.realm.vm().probes()
    }

    pub fn probing_calls(&self, body: Node, is_module: bool) -> Node {
        let is_probed = self.probes() >= Probes::Calls;
        self.code.is_probed.set(is_probed);
        let bookmarks = self.function.slot_count..self.frame_size;
        if is_probed { self.node(CallProbe { body, bookmarks, is_module }) } else { body }
    }

    pub fn probing_statement(&self, point: u32, position: u32, end: u32, rest: Rest) -> Rest {
        self.before(self.node(StatementProbe { point, position, end, next: rest.next }), [rest])
    }
}
