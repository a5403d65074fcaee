//! Nodes, and the arena that they live in.
//!
//! The arena lends `'static` references. They are sound because they are stored only in the same
//! arena, in its code, or in lists that drop them when that code dies; and a frame keeps the code
//! that it runs alive.

#![allow(unsafe_code)]

use std::ptr::NonNull;

use bumpalo::Bump;

use crate::call::Flow;
use crate::heap::{Frame, Raw};

/// Something that a node, or part of one, does.
pub(super) trait Operation: 'static {
    /// Whether `quick` is worth trying. A node made only of leaves needs no native frame.
    const IS_LEAF: bool = false;
    /// Whether the value is the same, and stays alive, after evaluating the operands to its right.
    const IS_STABLE: bool = false;
    const IS_BOOLEAN: bool = false;

    /// The common case, which calls nothing. On `None` it has done nothing, and `run` starts over.
    #[inline(always)]
    fn quick(&'static self, _frame: Frame) -> Option<Raw> {
        None
    }

    /// Every case.
    fn run(&'static self, frame: Frame) -> Flow;

    /// What a parent calls for an operand.
    #[inline(always)]
    fn value(&'static self, frame: Frame) -> Flow {
        if Self::IS_LEAF {
            self.quick(frame).map_or_else(|| run_outlined(self, frame), Ok)
        } else {
            self.run(frame)
        }
    }
}

#[inline(never)]
fn run_outlined<T: Operation + ?Sized>(operation: &'static T, frame: Frame) -> Flow {
    operation.run(frame)
}

type EntryPoint = unsafe fn(Node, Frame) -> Flow;

#[repr(C)]
struct Stored<T> {
    entry: EntryPoint,
    operation: T,
}

/// A thin pointer to an entry point and the operation that follows it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Node(NonNull<EntryPoint>);

/// # Safety
/// The node must be a `Stored<T>`.
unsafe fn enter<T: Operation>(node: Node, frame: Frame) -> Flow {
    // SAFETY: the caller's promise.
    unsafe { node.0.cast::<Stored<T>>().as_ref() }.operation.value(frame)
}

impl Node {
    #[inline(always)]
    pub fn run(self, frame: Frame) -> Flow {
        // SAFETY: a node is made only with the entry point for its own type.
        unsafe { self.0.as_ref()(self, frame) }
    }

    /// The entry of code whose tree is not built yet.
    pub fn unbuilt() -> Node {
        static NODE: Stored<super::entry::Unbuilt> =
            Stored { entry: enter::<super::entry::Unbuilt>, operation: super::entry::Unbuilt };
        Node(NonNull::from(&NODE).cast())
    }
}

/// A node, or a slot of the frame, told apart at run time: for operands too many to specialise on.
#[derive(Clone, Copy)]
pub(super) struct Argument(usize);

impl Argument {
    pub fn slot(index: u32) -> Argument {
        Argument((index as usize) << 32 | 1)
    }

    pub fn node(node: Node) -> Argument {
        Argument(node.0.as_ptr() as usize)
    }

    #[inline(always)]
    pub fn get(self, frame: Frame) -> Flow {
        if self.0 & 1 != 0 {
            return Ok(frame.slot((self.0 >> 32) as u32).raw());
        }
        // SAFETY: an even word is the address of a node.
        Node(unsafe { NonNull::new_unchecked(self.0 as *mut EntryPoint) }).run(frame)
    }
}

impl Operation for Node {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        Node::run(*self, frame)
    }
}

impl Operation for Argument {
    #[inline(always)]
    fn run(&'static self, frame: Frame) -> Flow {
        self.get(frame)
    }
}

/// Keeps the compiler from merging two branches into one computed jump, which predicts worse.
#[inline(always)]
pub(super) fn keep_branch() {
    // SAFETY: it has no instructions.
    unsafe { std::arch::asm!("", options(nomem, nostack, preserves_flags)) }
}

/// Nothing in it is ever dropped.
#[derive(Default)]
pub(crate) struct Arena(Bump);

impl Arena {
    pub fn size(&self) -> usize {
        self.0.allocated_bytes()
    }

    pub(super) fn keep<T>(&self, value: T) -> &'static T {
        const { assert!(!std::mem::needs_drop::<T>()) };
        // SAFETY: see the module's header.
        unsafe { &*std::ptr::from_ref(self.0.alloc(value)) }
    }

    pub(super) fn slice<T: Copy>(&self, values: &[T]) -> &'static [T] {
        // SAFETY: see the module's header.
        unsafe { &*std::ptr::from_ref(self.0.alloc_slice_copy(values)) }
    }

    #[inline]
    pub(super) fn node<T: Operation>(&self, operation: T) -> Node {
        Node(NonNull::from(self.keep(Stored { entry: enter::<T>, operation })).cast())
    }
}
