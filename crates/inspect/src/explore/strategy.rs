//! From a seed to delays. Seeds take the strategies in turn, so that a few runs try them all.
//!
//! A delay depends on the seed and on which work it is, never on the order of asking. It uses only
//! whole numbers, so that it is the same on every machine.

use pancake_runtime::{Choice, Lateness};

/// In milliseconds.
pub const LONGEST_DELAY: u32 = 4000;

/// SplitMix64's finaliser, over two numbers.
pub fn mix(first: u64, second: u64) -> u64 {
    let bits =
        first.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(second).wrapping_add(0x6A09_E667_F3BC_C909);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = mix(self.0, 1);
        (self.0 % u64::from(bound.max(1))) as u32
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == 0
    }

    /// From 1 to about two seconds, with each doubling as likely as the next.
    fn magnitude(&mut self) -> u32 {
        let power = 1 << self.below(11);
        power + self.below(power)
    }
}

#[derive(Clone, Copy)]
enum Strategy {
    /// All work is late, by up to so many milliseconds.
    Everywhere { scale: u32 },
    /// As in PCT, each chain of work has a priority, which changes at a few random points. The
    /// low ones are slow. Two seeds in a row share their priorities, one of them upside down.
    Priorities { draw: u64, is_inverted: bool, scale: u32 },
    /// Of the chains that a task starts, each is much quicker than the one before, or much slower.
    Overtaking { is_inverted: bool, scale: u32, has_quick_network: bool },
    /// One piece of work in so many is late, often just past one of the program's timers.
    Sparse { rarity: u32 },
}

/// Work that follows from one start, step after step.
#[derive(Clone, Copy, Default)]
pub struct Chain {
    pub id: u64,
    /// How many things its task had scheduled before it.
    pub place: u32,
}

#[derive(Clone, Copy)]
pub struct Plan {
    seed: u64,
    strategy: Strategy,
    /// One task in so many starts a new chain. 0 is none.
    change_rarity: u32,
}

impl Plan {
    pub fn new(seed: u64) -> Plan {
        const STRATEGIES: u64 = 6;
        let (round, mut dice) = (seed / STRATEGIES, Dice(mix(seed, 0)));
        let (is_even_round, mut change_rarity) = (round.is_multiple_of(2), 0);
        let strategy = match seed % STRATEGIES {
            0 if is_even_round => Strategy::Everywhere { scale: 100 + dice.below(400) },
            0 => Strategy::Everywhere { scale: 2 * dice.magnitude() },
            turn @ (1 | 2) => Strategy::Priorities {
                draw: mix(round, 0),
                is_inverted: turn == 2,
                scale: 200 << dice.below(4),
            },
            turn @ (3 | 5) => Strategy::Overtaking {
                is_inverted: turn == 5,
                scale: 150 << dice.below(4),
                has_quick_network: is_even_round,
            },
            _ if is_even_round => Strategy::Sparse { rarity: 2 << dice.below(3) },
            _ => {
                change_rarity = 3 << dice.below(3);
                Strategy::Priorities { draw: mix(seed, 1), is_inverted: false, scale: 20 + dice.magnitude() }
            }
        };
        Plan { seed, strategy, change_rarity }
    }

    /// Whether this task leaves the chain of the one that scheduled it.
    pub fn starts_chain(&self, task: u64) -> bool {
        self.change_rarity != 0 && Dice(mix(self.seed, task)).one_in(self.change_rarity)
    }

    pub fn delay(&self, id: u64, chain: Chain, choice: &Choice) -> u32 {
        let mut dice = Dice(mix(self.seed, id));
        // A late timer holds up everything, which undoes more races than it makes.
        if choice.lateness == Lateness::Timer {
            return if self.seed.is_multiple_of(3) && dice.one_in(4) { dice.magnitude() / 8 + 1 } else { 0 };
        }
        let delay = match self.strategy {
            Strategy::Everywhere { scale } => dice.below(scale + 1),
            Strategy::Priorities { draw, is_inverted, scale }
                if Dice(mix(draw, chain.id)).one_in(2) != is_inverted =>
            {
                dice.below(scale + 1)
            }
            Strategy::Overtaking { is_inverted, scale, has_quick_network } => {
                // Past a few steps the delays would be all alike, so the pattern starts again.
                let place = chain.place % 6;
                // One exchange has many arrivals, so with long delays it would never beat a timer.
                let scale =
                    if has_quick_network && choice.lateness == Lateness::Arrival { scale / 8 } else { scale };
                let longest = if is_inverted { scale * place / 5 } else { scale / 3u32.pow(place) };
                longest - dice.below(longest / 2)
            }
            Strategy::Sparse { rarity } if dice.one_in(rarity) => {
                let timers = (choice.timers)();
                match timers.get(dice.below(timers.len() as u32 + 1) as usize) {
                    Some(timer) if timer.as_millis() < LONGEST_DELAY.into() => {
                        timer.as_millis() as u32 + dice.magnitude() / 8 + 1
                    }
                    _ => dice.magnitude(),
                }
            }
            _ => 0,
        };
        delay.min(LONGEST_DELAY)
    }
}
