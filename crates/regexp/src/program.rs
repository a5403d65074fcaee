//! The instructions of the backtracking machine, and the tables they refer to.
//!
//! Registers `2n` and `2n + 1` hold the start and end of capture `n`. Those of loops come after.

use crate::ast::Assertion;
use crate::case::Case;
use crate::charset::{CharSet, MAX_CHAR};
use crate::input::{CodeUnit, char_at, char_before};
use crate::units::{Scanner, Units};

#[derive(Debug, Default)]
pub(crate) struct Program {
    pub ops: Vec<Op>,
    pub literals: Vec<u16>,
    pub sets: Vec<Set>,
    pub runs: Vec<Run>,
    /// For each fork, what its first and its second branch need to come next.
    pub guards: Vec<[Units; 2]>,
    /// For each switch, where to go for each slot of [`Units`].
    pub switches: Vec<[u32; Units::SLOTS]>,
    pub register_count: usize,
}

impl Program {
    /// Roughly the memory that it holds, in bytes.
    pub fn size(&self) -> usize {
        let Program { ops, literals, sets, runs, guards, switches, .. } = self;
        let sets = sets.iter().map(|set| size_of::<Set>() + size_of_val(set.chars.ranges()));
        sets.sum::<usize>()
            + size_of_val(&ops[..])
            + size_of_val(&literals[..])
            + size_of_val(&runs[..])
            + size_of_val(&guards[..])
            + size_of_val(&switches[..])
    }

    /// The run whose instruction comes just before `pc`, and its set.
    #[inline(always)]
    pub fn run_before(&self, pc: u32) -> (&Run, &Set) {
        let (Op::GreedyRun(index) | Op::LazyRun(index)) = self.ops[pc as usize - 1] else {
            unreachable!("only a greedy or lazy run is resumed")
        };
        let run = &self.runs[index as usize];
        (run, &self.sets[run.set as usize])
    }
}

/// An instruction either fails, which resumes the latest choice, or goes on to the next unless it
/// names another.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    Unit(u16),
    Literal {
        start: u32,
        length: u32,
    },
    LiteralBackward {
        start: u32,
        length: u32,
    },
    Set(u32),
    SetBackward(u32),
    /// Takes as many characters as it can, and gives none back.
    PossessiveRun(u32),
    GreedyRun(u32),
    LazyRun(u32),
    Assert(Assertion),
    /// A lookaround of one character.
    Peek {
        set: u32,
        behind: bool,
        negated: bool,
    },
    BackReference {
        target: Target,
        case: Case,
        backward: bool,
    },
    Jump(u32),
    /// Goes to `first`, and on failure to `second`, leaving out a branch that its guard refuses.
    Fork {
        guards: u32,
        first: u32,
        second: u32,
    },
    /// Jumps over the alternatives that cannot start with the next unit.
    Switch(u32),
    /// Stores the position in a register.
    Save(u32),
    /// Unsets a range of registers.
    Clear {
        start: u32,
        end: u32,
    },
    /// Zeroes a loop's counter.
    StartCount(u32),
    /// Skips the fork that follows if the counter is below `min`, and leaves the loop at `max`.
    CheckCount {
        counter: u32,
        min: u32,
        max: u32,
    },
    /// Adds one to a counter that is below `limit`.
    Count {
        counter: u32,
        limit: u32,
    },
    /// Fails if the position is still the one in `mark`.
    CheckProgress {
        mark: u32,
    },
    /// The same, once the counter has reached `min`.
    CheckCountedProgress {
        mark: u32,
        counter: u32,
        min: u32,
    },
    /// Starts a lookaround. If its body fails, a negative one goes on at `otherwise`.
    LookStart {
        otherwise: Option<u32>,
    },
    LookEnd {
        negated: bool,
    },
    Match,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Target {
    Group(u32),
    /// An index into the pattern's group names.
    Name(u32),
}

/// A repeat of one character, going forward.
#[derive(Debug)]
pub(crate) struct Run {
    pub set: u32,
    pub min: u32,
    /// How many more than `min` it may take.
    pub optional: u32,
    /// What the rest of the pattern needs to come next.
    pub follow: Units,
}

/// A set of characters, ready for matching.
#[derive(Debug)]
pub(crate) struct Set {
    /// Exact for Latin-1 only.
    outside: Scanner,
    chars: CharSet,
    /// Whether a surrogate pair must be read as one character to get the right answer.
    pub joins_pairs: bool,
}

impl Set {
    pub fn new(chars: CharSet, unicode: bool) -> Set {
        Set {
            outside: Scanner::new(Units::ALL.without(Units::of(chars.ranges()))),
            joins_pairs: unicode && (chars.overlaps((0xD800, 0xDFFF)) || chars.overlaps((0x10000, MAX_CHAR))),
            chars,
        }
    }

    /// The units that a member can start with.
    pub fn units(&self) -> Units {
        Units::ALL.without(self.outside.units)
    }

    #[inline(always)]
    fn contains(&self, value: u32) -> bool {
        if value < 0x100 { !self.outside.units.has(value as usize) } else { self.chars.contains(value) }
    }

    /// Where the member that starts at `at` ends.
    #[inline(always)]
    pub fn step<U: CodeUnit>(&self, text: &[U], at: usize) -> Option<usize> {
        let (value, end) = char_at(text, at, self.joins_pairs)?;
        self.contains(value).then_some(end)
    }

    /// Where the member that ends at `at` starts.
    #[inline(always)]
    pub fn step_back<U: CodeUnit>(&self, text: &[U], at: usize) -> Option<usize> {
        let (value, start) = char_before(text, at, self.joins_pairs)?;
        self.contains(value).then_some(start)
    }

    /// Where exactly `count` members that start at `at` end, or else where they ran out.
    #[inline(always)]
    pub fn take<U: CodeUnit>(&self, text: &[U], mut at: usize, count: u32) -> Result<usize, usize> {
        for _ in 0..count {
            at = self.step(text, at).ok_or(at)?;
        }
        Ok(at)
    }

    /// Where up to `limit` members that start at `at` end.
    #[inline(always)]
    pub fn skip<U: CodeUnit>(&self, text: &[U], at: usize, limit: u32) -> usize {
        if U::WIDE && self.joins_pairs {
            return self.take(text, at, limit).unwrap_or_else(|end| end);
        }
        let rest = &text[at..];
        let rest = &rest[..rest.len().min(limit as usize)];
        let length = match U::latin1(rest) {
            Some(bytes) => self.outside.find(bytes),
            None => rest.iter().position(|&unit| !self.contains(unit.into())),
        };
        at + length.unwrap_or(rest.len())
    }
}
