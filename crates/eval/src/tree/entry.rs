//! How a call starts: building the tree, and what only some functions need before their body.

use pancake_parser::ast::{Function, FunctionKind};

use super::builder::Builder;
use super::node::{Node, Operation};
use crate::call::Flow;
use crate::heap::{Frame, ObjectCell, Raw, charge};
use crate::object::create_arguments;

pub(super) struct Unbuilt;

impl Operation for Unbuilt {
    fn run(&'static self, frame: Frame) -> Flow {
        frame.reclaim_arguments();
        let (closure, vm) = (frame.closure(), frame.vm());
        let mut builder = Builder::new(closure);
        let (code, function) = (builder.code, builder.function);
        frame.position().set(function.source.start);
        if function.kind == FunctionKind::TopLevel {
            builder.prepare_top_level_record();
        }
        let body = builder.function_body();
        if builder.is_incomplete {
            return Err(vm.stack_overflow());
        }
        let is_module = function.kind == FunctionKind::TopLevel && builder.script.module.is_some();
        let body = builder.probing_calls(body, is_module);
        code.body.set(body);
        code.frame_size.set(builder.frame_size);

        let start = match (function.is_generator, function.is_async) {
            _ if is_module => Start::Module,
            (true, is_async) => Start::Generator { is_async },
            (false, true) => Start::Async,
            (false, false) => Start::Body(body),
        };
        let reads_call =
            function.rest.is_some() || function.arguments.is_some() || function.new_target.is_some();
        if reads_call {
            code.entry.node.set(builder.node(ReadCall { function, start }));
        } else {
            code.entry.node.set(if let Start::Body(body) = start { body } else { builder.node(start) });
            code.entry.parameters.set(function.parameter_count);
            code.entry.slots.set(builder.frame_size);
        }
        let skipped = builder.coercion.filter(|&(coercion, _)| coercion == code.entry.node.get());
        code.entry
            .node_for_objects
            .set(skipped.map_or(code.entry.node.get(), |(_, next)| builder.as_node(next)));
        charge(code.arena.size());
        frame.enter(closure, frame.argument_count())
    }
}

#[derive(Clone, Copy)]
enum Start {
    Body(Node),
    Generator { is_async: bool },
    Async,
    Module,
}

impl Operation for Start {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        match *self {
            Start::Body(body) => body.run(frame),
            Start::Generator { is_async } => frame.start_generator(is_async),
            Start::Async => frame.start_async(),
            Start::Module => frame.start_module(),
        }
    }
}

/// Opens the frame of a function that looks at surplus arguments or `new.target`.
struct ReadCall {
    function: &'static Function,
    start: Start,
}

impl Operation for ReadCall {
    fn run(&'static self, frame: Frame) -> Flow {
        let (code, function, passed) = (frame.closure().code, self.function, frame.arguments());
        frame.reclaim_arguments();
        if !frame.fits(code.frame_size.get()) {
            return Err(frame.vm().stack_overflow());
        }
        let rest = function.rest.map(|slot| {
            let surplus = passed.get(function.parameter_count as usize..).unwrap_or_default();
            let array = ObjectCell::create_array(code.realm.array_shape(), surplus.len() as u32);
            surplus.iter().for_each(|argument| array.push_dense(argument.raw()));
            (slot, array.raw())
        });
        let arguments = function.arguments.as_ref().map(|arguments| {
            (
                arguments.slot,
                create_arguments(code.realm, frame.callee(), passed, arguments.mapped.as_deref()).raw(),
            )
        });
        let new_target = function.new_target.map(|slot| (slot, frame.result().raw()));
        frame.open(1 + frame.argument_count().min(function.parameter_count), code.frame_size.get());
        let fill = |filling: Option<(pancake_parser::ast::Slot, Raw)>| {
            filling.map(|(slot, value)| frame.slot(slot.0).set_raw(value))
        };
        fill(rest);
        fill(arguments);
        fill(new_target);
        self.start.run(frame)
    }
}
