//! The only source of time and chance. `Date`, `performance`, timers and `Math.random` all read it,
//! so replacing it makes a run repeatable.

use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant, SystemTime};

pub trait Clock {
    /// Time since the runtime started. It never goes back.
    fn elapsed(&self) -> Duration;

    /// As `elapsed`, for the loop and its observers: the reading itself takes no time.
    fn peek(&self) -> Duration {
        self.elapsed()
    }

    /// An observer has just spent this long, which the program must not see.
    fn leave_out(&self, _spent: Duration) {}

    /// Time since 1970.
    fn wall_time(&self) -> Duration;

    fn random(&self) -> u64;

    /// The loop has nothing to do for this long. True if the clock is virtual, and has jumped.
    fn skip(&self, _idle: Duration) -> bool {
        false
    }
}

/// SplitMix64.
struct Random(Cell<u64>);

impl Random {
    fn next(&self) -> u64 {
        self.0.set(self.0.get().wrapping_add(0x9E37_79B9_7F4A_7C15));
        let bits = self.0.get();
        let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^ (bits >> 31)
    }
}

pub struct SystemClock {
    start: Instant,
    left_out: Cell<Duration>,
    random: Random,
}

impl Default for SystemClock {
    fn default() -> SystemClock {
        SystemClock {
            start: Instant::now(),
            left_out: Cell::default(),
            random: Random(Cell::new(RandomState::new().hash_one(0))),
        }
    }
}

impl Clock for SystemClock {
    fn elapsed(&self) -> Duration {
        self.start.elapsed().saturating_sub(self.left_out.get())
    }

    fn leave_out(&self, spent: Duration) {
        self.left_out.set(self.left_out.get() + spent);
    }

    fn wall_time(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(self.left_out.get())
    }

    fn random(&self) -> u64 {
        self.random.next()
    }
}

/// Jumps instead of sleeping, and gives the same readings and random numbers on every run.
pub struct VirtualClock {
    start: Duration,
    elapsed: Cell<Duration>,
    random: Random,
}

impl VirtualClock {
    /// Each reading takes this long, so that a busy wait ends.
    const READING: Duration = Duration::from_micros(1);

    /// `start` is the time since 1970.
    pub fn new(start: Duration, seed: u64) -> VirtualClock {
        VirtualClock { start, elapsed: Cell::default(), random: Random(Cell::new(seed)) }
    }
}

impl Clock for VirtualClock {
    fn elapsed(&self) -> Duration {
        self.elapsed.replace(self.elapsed.get() + VirtualClock::READING)
    }

    fn peek(&self) -> Duration {
        self.elapsed.get()
    }

    fn wall_time(&self) -> Duration {
        self.start + self.elapsed()
    }

    fn random(&self) -> u64 {
        self.random.next()
    }

    fn skip(&self, idle: Duration) -> bool {
        self.elapsed.set(self.elapsed.get() + idle);
        true
    }
}
