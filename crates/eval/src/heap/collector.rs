//! When to collect, and marking.
//!
//! The crate walks its cells newest first and traces the rooted ones. Each of those only joins a
//! work list. The sentinel, allocated first and so traced last, then marks from that list and the
//! frames without recursion, settles weak tables and clears weak references. The crate marks once
//! more after that, which its sweep ignores, and so do we.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::mem::ManuallyDrop;
use std::time::{Duration, Instant};

use gc::{Finalize, Gc};
use rustc_hash::FxHashMap;

use super::{Header, NativeStack, Raw, stack};
use crate::limits;

/// Bytes that may be allocated between collections, however little is alive. A collection walks
/// every cell, which is quick only while they fit the processor's cache.
const MIN_BUDGET: usize = 4 << 20;

/// The most that a growing heap is granted beyond its own size.
const MOST_EXTRA_BUDGET: usize = 64 << 20;

/// The mark of a cell that is not yet reached and is the key of some weak table entry.
const AWAITED: u8 = u8::MAX;

struct Heap {
    /// Bytes left until a collection is due.
    budget: Cell<isize>,
    /// What the budget was when it was last set.
    granted: Cell<usize>,
    /// The mark of this collection, or else the last. New cells have 0.
    epoch: Cell<u8>,
    is_marking: Cell<bool>,
    stress_interval: Cell<u32>,
    safe_points: Cell<u32>,
    /// Forced collections until the interval doubles, and how many that is each time. 0 is never.
    patience: Cell<(u32, u32)>,
    stats: Cell<HeapStats>,
}

thread_local! {
    static HEAP: Heap = const {
        Heap {
            // The first allocation overdraws this, which sets the heap up.
            budget: Cell::new(0),
            granted: Cell::new(0),
            epoch: Cell::new(0),
            is_marking: Cell::new(false),
            stress_interval: Cell::new(0),
            safe_points: Cell::new(0),
            patience: Cell::new((0, 0)),
            stats: Cell::new(HeapStats { collections: 0, live_bytes: 0, time: Duration::ZERO, longest: Duration::ZERO }),
        }
    };
    static ROOTS: RefCell<Vec<*const Header>> = const { RefCell::new(Vec::new()) };
    static SENTINEL: ManuallyDrop<Cell<Option<Gc<Sentinel>>>> = const { ManuallyDrop::new(Cell::new(None)) };
}

/// Figures for this thread's heap.
#[derive(Clone, Copy, Debug)]
pub struct HeapStats {
    pub collections: u64,
    /// What the last collection found alive, with strings, elements and buffers.
    pub live_bytes: usize,
    /// Spent collecting, in all.
    pub time: Duration,
    pub longest: Duration,
}

impl fmt::Display for HeapStats {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [all, longest] = [self.time, self.longest].map(|time| time.as_secs_f64() * 1000.0);
        write!(
            formatter,
            "{} collections took {all:.1} ms, and the longest {longest:.1} ms",
            self.collections
        )
    }
}

pub fn heap_stats() -> HeapStats {
    HEAP.with(|heap| heap.stats.get())
}

/// What the last collection found alive, and all that has been allocated since.
pub fn heap_bytes_in_use() -> usize {
    HEAP.with(|heap| (heap_stats().live_bytes + heap.granted.get()).saturating_add_signed(-heap.budget.get()))
}

/// Collects at every `interval`th safe point, to expose a missing root. 0 turns that off.
pub fn set_stress_interval(interval: u32) {
    HEAP.with(|heap| heap.stress_interval.set(interval));
    NativeStack::request_poll();
}

/// Doubles the stress interval after every so many of its collections, so that long programs end.
pub fn relax_stress_every(collections: u32) {
    HEAP.with(|heap| heap.patience.set((collections, collections)));
}

/// Counts memory that a cell has just acquired towards the next collection.
#[inline(always)]
pub fn charge(bytes: usize) {
    let budget = HEAP.with(|heap| {
        heap.budget.set(heap.budget.get().wrapping_sub(bytes as isize));
        heap.budget.get()
    });
    if budget < 0 {
        overdraw();
    }
}

#[cold]
fn overdraw() {
    HEAP.with(|heap| {
        if heap.epoch.get() != 0 {
            return NativeStack::request_poll();
        }
        heap.epoch.set(1);
        heap.budget.set(heap.budget.get() + heap.grant(0, 0));
        gc::configure(|config| {
            config.threshold = usize::MAX;
            // The crate's collection at thread exit would run after our thread-locals are gone.
            config.leak_on_drop = true;
        });
        SENTINEL.with(|sentinel| sentinel.set(Some(Gc::new(Sentinel))));
        // Made now, it outlasts any thread-local that holds an engine.
        ROOTS.with(|_| {});
    });
}

/// Asked at each safe point that was requested.
pub(crate) fn is_collection_due() -> bool {
    HEAP.with(|heap| {
        (heap.stress_interval.get() != 0 && heap.count_stressed_safe_point()) || heap.budget.get() < 0
    })
}

impl Heap {
    /// The budget for a heap with this much alive: as much again, or twice that while so much of what
    /// is new survives that collecting gains little.
    fn grant(&self, live_bytes: usize, live_before: usize) -> isize {
        let is_growing = live_bytes.saturating_sub(live_before) * 5 > self.granted.get() * 2;
        let wanted = live_bytes + if is_growing { live_bytes.min(MOST_EXTRA_BUDGET) } else { 0 };
        self.granted.set(wanted.max(MIN_BUDGET).min(limits::headroom(live_bytes)));
        self.granted.get() as isize
    }

    /// Says whether this is one to collect at.
    fn count_stressed_safe_point(&self) -> bool {
        NativeStack::request_poll();
        self.safe_points.set((self.safe_points.get() + 1) % self.stress_interval.get());
        let is_due = self.safe_points.get() == 0;
        match self.patience.get() {
            (1, all) if is_due => {
                self.stress_interval.update(|interval| interval.saturating_mul(2));
                self.patience.set((all, all));
            }
            (left @ 2.., all) if is_due => self.patience.set((left - 1, all)),
            _ => {}
        }
        is_due
    }
}

/// Collects now. The caller must be at a safe point, as code outside this crate always is.
pub fn collect() {
    charge(1);
    let (start, live_before) = (Instant::now(), heap_stats().live_bytes);
    HEAP.with(|heap| {
        heap.epoch.set(heap.epoch.get() % (AWAITED - 1) + 1);
        heap.is_marking.set(true);
        gc::force_collect();
        let mut stats = heap.stats.get();
        stats.collections += 1;
        stats.live_bytes += limits::held_bytes();
        let pause = start.elapsed();
        (stats.time, stats.longest) = (stats.time + pause, stats.longest.max(pause));
        heap.stats.set(stats);
        heap.budget.set(heap.grant(stats.live_bytes, live_before));
    });
}

/// As the thread ends. If nothing else is left, the sentinel goes too.
pub(super) fn collect_for_the_last_time() {
    collect();
    if heap_stats().live_bytes == 0 {
        drop(SENTINEL.with(|sentinel| sentinel.take()));
        gc::force_collect();
    }
}

pub(super) fn note_root(header: &Header) {
    if HEAP.with(|heap| heap.is_marking.get()) {
        ROOTS.with_borrow_mut(|roots| roots.push(header));
    }
}

struct Sentinel;

impl Finalize for Sentinel {}

// SAFETY: it owns no `Gc`; tracing it marks all that is reachable.
unsafe impl gc::Trace for Sentinel {
    unsafe fn trace(&self) {
        if HEAP.with(|heap| heap.is_marking.replace(false)) {
            mark_everything();
        }
    }
    unsafe fn root(&self) {}
    unsafe fn unroot(&self) {}
    fn finalize_glue(&self) {}
}

fn mark_everything() {
    let mut tracer = Tracer {
        epoch: HEAP.with(|heap| heap.epoch.get()),
        work: Vec::with_capacity(1024),
        awaited: FxHashMap::default(),
        weak_holders: Vec::new(),
        live_bytes: 0,
    };
    tracer.work.append(&mut ROOTS.take());
    stack::trace(&mut tracer);
    tracer.drain();
    for holder in std::mem::take(&mut tracer.weak_holders) {
        // SAFETY: it was reached by this collection, and nothing has run since that could move it.
        unsafe { (*holder).prune(&tracer) };
    }
    crate::value::prune_atoms(&tracer);
    crate::object::prune_tables(&tracer);
    HEAP.with(|heap| heap.stats.set(HeapStats { live_bytes: tracer.live_bytes, ..heap.stats.get() }));
}

/// Holds words weakly, and forgets those that a collection did not reach.
pub(crate) trait Prune {
    fn prune(&self, tracer: &Tracer);
}

/// The state of a collection, which [`Trace`](super::Trace) passes along.
pub struct Tracer {
    epoch: u8,
    /// Cells that are reachable and may not have been visited.
    work: Vec<*const Header>,
    /// Weak table values, by the address of the key that they wait for.
    awaited: FxHashMap<usize, Vec<Raw>>,
    weak_holders: Vec<*const dyn Prune>,
    live_bytes: usize,
}

impl Tracer {
    /// Counts memory that the cell being traced holds outside itself.
    #[inline(always)]
    pub fn count(&mut self, bytes: usize) {
        self.live_bytes += bytes;
    }

    pub(super) fn epoch(&self) -> u8 {
        self.epoch
    }

    #[inline(always)]
    pub(crate) fn mark(&mut self, word: Raw) {
        // Looking at its mark now would wait for memory. `drain` fetches ahead.
        self.work.extend(word.header().map(std::ptr::from_ref));
    }

    /// As `mark`, for a cell that many others share, and that is therefore at hand.
    #[inline(always)]
    pub(crate) fn mark_shared(&mut self, word: Raw) {
        word.header().inspect(|header| self.mark_cell(header));
    }

    #[inline(always)]
    pub(super) fn mark_cell(&mut self, header: &Header) {
        if header.mark.get() != self.epoch {
            self.work.push(header);
        }
    }

    pub(crate) fn is_live(&self, word: Raw) -> bool {
        word.header().is_none_or(|header| header.mark.get() == self.epoch)
    }

    /// Marks `value` if, or as soon as, `key` is marked.
    pub(super) fn mark_with_key(&mut self, key: Raw, value: Raw) {
        match key.header() {
            Some(header) if header.mark.get() != self.epoch => {
                header.mark.set(AWAITED);
                self.awaited.entry(header.address()).or_default().push(value);
            }
            _ => self.mark(value),
        }
    }

    /// Has `holder` pruned once marking is over.
    pub(crate) fn prune_later(&mut self, holder: &(impl Prune + 'static)) {
        self.weak_holders.push(holder as &dyn Prune);
    }

    fn drain(&mut self) {
        /// How many cells are being fetched from memory while one is visited.
        const AHEAD: usize = 8;
        let (mut coming, mut count) = ([std::ptr::null::<Header>(); AHEAD], 0);
        for place in (0..AHEAD).cycle() {
            let newest = self.work.pop().inspect(|&header| prefetch(header));
            if newest.is_none() && count == 0 {
                return;
            }
            let header = std::mem::replace(&mut coming[place], newest.unwrap_or_default());
            count = count + usize::from(newest.is_some()) - usize::from(!header.is_null());
            if header.is_null() {
                continue;
            }
            // SAFETY: nothing is swept until marking is over.
            let header = unsafe { &*header };
            let before = header.mark.replace(self.epoch);
            if before == self.epoch {
                continue;
            }
            if before == AWAITED {
                for value in self.awaited.remove(&header.address()).unwrap_or_default() {
                    self.mark(value);
                }
            }
            header.keep();
            header.trace(self);
        }
    }
}

#[inline(always)]
fn prefetch(_header: *const Header) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it reads nothing.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // The crate's own header comes first, and may be in the line before.
        _mm_prefetch::<_MM_HINT_T0>(_header.cast::<i8>().wrapping_sub(super::cell::OVERHEAD));
        _mm_prefetch::<_MM_HINT_T0>(_header.cast::<i8>().wrapping_add(40));
    }
}
