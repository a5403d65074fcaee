//! This thread's two stacks: the frames of running functions, and the native stack beneath them.
//!
//! Frames are runs of words in one block that never moves:
//!
//! ```text
//! | caller | argument count, position | result | callee | this | arguments, then locals ...
//!                                                        ^ a `Frame` points here, at slot 0
//! ```
//!
//! What must stay true:
//! - Every word below the top is a value or is odd, so the collector marks them all alike.
//! - A call's header is written before its arguments are evaluated, straight into their slots.
//! - `SLACK` words past the limit absorb the small pushes made between two checks.

use std::cell::{Cell, OnceCell};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::{ClosureCell, Field, ObjectCell, Raw, Trace, Tracer, charge};
use crate::Value;

/// About three times what Node's stack holds.
const STACK_WORDS: usize = 400_000;
const SLACK: usize = 4096;
const HEADER_WORDS: usize = 4;
/// Native stack left for what runs between two checks, and for making the RangeError.
const NATIVE_RESERVE: usize = 192 << 10;

struct Stacks {
    /// The native stack limit, or `usize::MAX` to send the next check to its slow path.
    guard: AtomicUsize,
    native_limit: Cell<usize>,
    frame: Cell<Option<Frame>>,
    base: Cell<*mut Raw>,
    top: Cell<*mut Raw>,
    limit: Cell<*mut Raw>,
}

/// What must be undone when the thread ends.
struct Owner {
    _words: Vec<Raw>,
    waker: Waker,
}

impl Drop for Owner {
    fn drop(&mut self) {
        *self.waker.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
        STACKS.with(|stacks| {
            [&stacks.base, &stacks.top, &stacks.limit].iter().for_each(|word| word.set(std::ptr::null_mut()));
        });
    }
}

thread_local! {
    static STACKS: Stacks = const {
        Stacks {
            guard: AtomicUsize::new(usize::MAX),
            native_limit: Cell::new(0),
            frame: Cell::new(None),
            base: Cell::new(std::ptr::null_mut()),
            top: Cell::new(std::ptr::null_mut()),
            limit: Cell::new(std::ptr::null_mut()),
        }
    };
    static OWNER: OnceCell<Owner> = const { OnceCell::new() };
}

/// Makes a thread stop at its next safe point, from any thread.
#[derive(Clone)]
pub(crate) struct Waker(Arc<Mutex<Option<usize>>>);

impl Waker {
    pub fn wake(&self) {
        if let Some(guard) = *self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            // SAFETY: the thread withdraws the address, under this lock, before it ends.
            unsafe { &*(guard as *const AtomicUsize) }.store(usize::MAX, Ordering::SeqCst);
        }
    }
}

pub(crate) struct NativeStack;

impl NativeStack {
    /// Sets this thread's stacks up, if that has not been done.
    pub fn prepare() -> Waker {
        let create = |stacks: &Stacks| {
            let mut words = Vec::<Raw>::with_capacity(STACK_WORDS + SLACK);
            stacks.base.set(words.as_mut_ptr());
            stacks.top.set(words.as_mut_ptr());
            stacks.limit.set(words.as_mut_ptr().wrapping_add(STACK_WORDS));
            let room = stacker::remaining_stack().unwrap_or(512 << 10);
            stacks.native_limit.set(NativeStack::pointer() - room + NATIVE_RESERVE);
            Owner { _words: words, waker: Waker(Arc::new(Mutex::new(Some(stacks.guard.as_ptr() as usize)))) }
        };
        OWNER.with(|owner| owner.get_or_init(|| STACKS.with(create)).waker.clone())
    }

    #[inline(always)]
    fn pointer() -> usize {
        let pointer;
        // Taking a local's address instead would give every node a stack frame and no tail call.
        #[cfg(target_arch = "x86_64")]
        // SAFETY: only reads a register.
        unsafe {
            std::arch::asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags));
        }
        #[cfg(not(target_arch = "x86_64"))]
        {
            let local = 0u8;
            pointer = &raw const local as usize;
        }
        pointer
    }

    pub fn limit() -> usize {
        STACKS.with(|stacks| stacks.native_limit.get())
    }

    /// Bytes left above the limit.
    pub fn room() -> usize {
        NativeStack::pointer().saturating_sub(NativeStack::limit())
    }

    /// Whether either stack is too full to go deeper.
    #[inline]
    pub fn is_exhausted() -> bool {
        NativeStack::pointer() < NativeStack::limit() || !Frame::has_room(0)
    }

    /// The one test of a safe point: the stack is low, or a poll was requested.
    #[inline(always)]
    pub fn needs_attention() -> bool {
        NativeStack::pointer() < STACKS.with(|stacks| stacks.guard.load(Ordering::Relaxed))
    }

    pub fn request_poll() {
        STACKS.with(|stacks| stacks.guard.store(usize::MAX, Ordering::Relaxed));
    }

    pub fn acknowledge_poll() {
        STACKS.with(|stacks| stacks.guard.store(stacks.native_limit.get(), Ordering::SeqCst));
    }
}

pub(super) fn trace(tracer: &mut Tracer) {
    let (base, top) = STACKS.with(|stacks| (stacks.base.get(), stacks.top.get()));
    if !base.is_null() {
        // SAFETY: every word below the top is initialised.
        unsafe { std::slice::from_raw_parts(base.cast::<Field>(), top.offset_from_unsigned(base)) }
            .trace(tracer);
    }
}

#[repr(C)]
struct FrameHeader {
    /// With its low bit set.
    caller: Cell<usize>,
    /// The argument count, above a bit for `new` and a low bit of 1; the position in the other half.
    site: [Cell<u32>; 2],
    /// `new.target` on entry; later the value of a return or suspension, or a jump's label.
    result: Field,
    callee: Field,
}

const COUNT_HALF: usize = cfg!(target_endian = "big") as usize;

/// A call that is running, or whose arguments are being evaluated.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Frame(NonNull<Field>);

impl Frame {
    #[inline(always)]
    pub fn current() -> Option<Frame> {
        STACKS.with(|stacks| stacks.frame.get())
    }

    #[inline(always)]
    pub fn has_room(words: usize) -> bool {
        STACKS.with(|stacks| stacks.top.get() as usize + words * 8 < stacks.limit.get() as usize)
    }

    /// Starts a call with `count` arguments, all `undefined` so far. Past a handful of them, the
    /// caller has checked [`Self::has_room`].
    #[inline(always)]
    pub fn push(caller: Option<Frame>, callee: Raw, this: Raw, new_target: Raw, count: usize) -> Frame {
        STACKS.with(|stacks| {
            let start = stacks.top.get();
            let mut site = [0; 2];
            site[COUNT_HALF] = (count as u32) << 2 | u32::from(new_target != Raw::UNDEFINED) << 1 | 1;
            // SAFETY: the words are within the block or its slack, and all are written.
            unsafe {
                start.cast::<FrameHeader>().write(FrameHeader {
                    caller: Cell::new(caller.map_or(0, |frame| frame.0.as_ptr() as usize) | 1),
                    site: site.map(Cell::new),
                    result: Field::from_raw(new_target),
                    callee: Field::from_raw(callee),
                });
                let slots = start.add(HEADER_WORDS);
                slots.write(this);
                (1..=count).for_each(|index| slots.add(index).write(Raw::UNDEFINED));
                stacks.top.set(slots.add(1 + count));
                Frame(NonNull::new_unchecked(slots.cast()))
            }
        })
    }

    #[inline(always)]
    pub fn make_current(self) {
        STACKS.with(|stacks| stacks.frame.set(Some(self)));
    }

    /// Ends the topmost call, whether or not it got to run.
    #[inline(always)]
    pub fn pop(self, caller: Option<Frame>) {
        STACKS.with(|stacks| {
            stacks.top.set(self.0.as_ptr().cast::<Raw>().wrapping_sub(HEADER_WORDS));
            stacks.frame.set(caller);
        });
    }

    /// Whether the frame can have `slots` slots.
    #[inline(always)]
    pub fn fits(self, slots: u32) -> bool {
        self.0.as_ptr().wrapping_add(slots as usize).cast() < STACKS.with(|stacks| stacks.limit.get())
    }

    /// Gives the topmost frame `slots` slots, which it `fits`, and clears all but the first `kept`.
    #[inline(always)]
    pub fn open(self, kept: u32, slots: u32) {
        // SAFETY: the frame fits, and clearing four at a time overshoots only into free words or slack.
        unsafe {
            let (mut next, end) =
                (self.0.add(kept as usize).cast::<Raw>(), self.0.add(slots as usize).cast());
            loop {
                next.cast().write([Raw::UNDEFINED; 4]);
                next = next.add(4);
                if next >= end {
                    break;
                }
                // Most frames need one round; this keeps the loop from being unrolled for many.
                std::arch::asm!("", options(nomem, nostack, preserves_flags));
            }
            STACKS.with(|stacks| stacks.top.set(end.as_ptr()));
        }
    }

    /// Undoes an `open` that kept all the arguments.
    #[inline(always)]
    pub fn reclaim_arguments(self) {
        let end = self.0.as_ptr().wrapping_add(1 + self.argument_count() as usize);
        STACKS.with(|stacks| stacks.top.set(end.cast()));
    }

    #[inline(always)]
    fn header<'a>(self) -> &'a FrameHeader {
        // SAFETY: the header precedes slot 0, and a `Frame` is not used once it is popped.
        unsafe { self.0.sub(HEADER_WORDS).cast().as_ref() }
    }

    pub fn caller(self) -> Option<Frame> {
        NonNull::new((self.header().caller.get() & !1) as *mut Field).map(Frame)
    }

    /// A slot that the call passed, or that the resolved AST counted.
    #[inline(always)]
    pub fn slot<'a>(self, index: u32) -> &'a Field {
        // SAFETY: `push` or `open` made room for it.
        unsafe { self.0.add(index as usize).as_ref() }
    }

    #[inline(always)]
    pub fn argument_count(self) -> u32 {
        self.header().site[COUNT_HALF].get() >> 2
    }

    pub fn is_construct(self) -> bool {
        self.header().site[COUNT_HALF].get() & 2 != 0
    }

    /// The arguments, until `open` reuses their slots.
    #[inline(always)]
    pub fn arguments<'a>(self) -> &'a [Field] {
        // SAFETY: `push` made room for them.
        unsafe { std::slice::from_raw_parts(self.0.add(1).as_ptr(), self.argument_count() as usize) }
    }

    /// The byte of source at which the function last made a call or took a slow path.
    #[inline(always)]
    pub fn position<'a>(self) -> &'a Cell<u32> {
        &self.header().site[1 - COUNT_HALF]
    }

    #[inline(always)]
    pub fn result<'a>(self) -> &'a Field {
        &self.header().result
    }

    #[inline(always)]
    pub fn callee(self) -> Raw {
        self.header().callee.raw()
    }

    /// The callee of a frame that is running.
    #[inline(always)]
    pub fn function<'a>(self) -> &'a ObjectCell {
        // SAFETY: only an object gets to run.
        unsafe { self.callee().object_unchecked() }
    }

    /// The callee of a frame that a node is running in.
    #[inline(always)]
    pub fn closure<'a>(self) -> &'a ClosureCell {
        debug_assert!(self.function().as_closure().is_some());
        // SAFETY: nodes run only in the frames of closures.
        unsafe { self.function().header.cast() }
    }
}

/// What a native function was called with. It lends the words of its frame without rooting them.
#[derive(Clone, Copy)]
pub struct Call<'a>(Frame, PhantomData<&'a Value>);

impl<'a> Call<'a> {
    #[inline(always)]
    pub(crate) fn new(frame: Frame) -> Call<'a> {
        Call(frame, PhantomData)
    }

    #[inline(always)]
    fn lend(fields: &'a [Field]) -> &'a [Value] {
        // SAFETY: the two have one layout. The frame keeps the words alive, and a native function's
        // frame never changes.
        unsafe { std::slice::from_raw_parts(fields.as_ptr().cast(), fields.len()) }
    }

    #[inline(always)]
    fn lend_one(field: &'a Field) -> &'a Value {
        &Call::lend(std::slice::from_ref(field))[0]
    }

    #[inline(always)]
    pub fn this(self) -> &'a Value {
        Call::lend_one(self.0.slot(0))
    }

    #[inline(always)]
    pub fn args(self) -> &'a [Value] {
        Call::lend(self.0.arguments())
    }

    /// An argument, or `undefined` if there are too few.
    #[inline(always)]
    pub fn arg(self, index: usize) -> &'a Value {
        static UNDEFINED: Raw = Raw::UNDEFINED;
        // SAFETY: the two have one layout, and `undefined` needs no root.
        self.args().get(index).unwrap_or(unsafe { &*(&raw const UNDEFINED).cast() })
    }

    #[inline]
    pub fn args_from(self, index: usize) -> &'a [Value] {
        self.args().get(index..).unwrap_or_default()
    }

    /// `None` unless called with `new`.
    #[inline]
    pub fn new_target(self) -> Option<&'a crate::Object> {
        Call::lend_one(self.0.result()).as_object()
    }

    pub fn callee(self) -> &'a crate::Object {
        Call::lend_one(&self.0.header().callee).as_object().expect("only an object gets to run")
    }
}

/// The callee and slots of a suspended function. Empty while it runs, and when it has finished.
#[derive(Default)]
pub(crate) struct SavedFrame {
    words: std::cell::RefCell<Vec<Field>>,
    pub position: Cell<u32>,
}

crate::trace_fields!(SavedFrame { words });

/// A word at a time: after `memcpy`'s wide stores, reading a single slot would stall.
///
/// # Safety
/// Both must have room for `count` words.
#[inline(always)]
unsafe fn copy_words(from: *const Field, to: *mut Field, count: usize) {
    // SAFETY: the caller's promise. Being volatile keeps the loop from becoming a `memcpy`.
    (0..count).for_each(|index| unsafe { to.add(index).write_volatile(from.add(index).read()) });
}

impl SavedFrame {
    #[inline]
    pub fn save(&self, frame: Frame) {
        let count = frame.closure().code.frame_size.get() as usize + 1;
        let mut words = self.words.borrow_mut();
        if words.capacity() == 0 {
            charge(count * 8);
            words.reserve_exact(count);
        }
        // SAFETY: the callee precedes the slots, of which the frame was opened with this many. The
        // vector has had room for them since the first time.
        unsafe {
            copy_words(frame.0.sub(1).as_ptr(), words.as_mut_ptr(), count);
            words.set_len(count);
        }
        self.position.set(frame.position().get());
    }

    /// Moves the function back to the top of the stack, if there is room.
    #[inline]
    pub fn restore(&self) -> Option<Frame> {
        let mut words = self.words.borrow_mut();
        let (callee, slots) = words.split_first().filter(|_| Frame::has_room(words.len()))?;
        let frame = Frame::push(Frame::current(), callee.raw(), Raw::UNDEFINED, Raw::UNDEFINED, 0);
        // SAFETY: there is room, and the top goes just past the copy.
        unsafe {
            copy_words(slots.as_ptr(), frame.0.as_ptr(), slots.len());
            STACKS.with(|stacks| stacks.top.set(frame.0.add(slots.len()).as_ptr().cast()));
        }
        frame.position().set(self.position.get());
        words.clear();
        Some(frame)
    }

    /// The callee and `this`, while it is suspended.
    pub fn callee_and_this(&self) -> Option<[Raw; 2]> {
        self.words.borrow().first_chunk().map(|words: &[Field; 2]| words.each_ref().map(Field::raw))
    }

    pub fn discard(&self) {
        self.words.take();
    }
}
