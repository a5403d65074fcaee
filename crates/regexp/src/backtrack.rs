//! The backtracking machine: one attempt to match at one position.
//!
//! One stack holds the choices not yet tried and, between them, the old values of registers. Failing
//! pops it back to the latest choice, which undoes every write made since.

use std::ops::Range;

use crate::ast::Assertion;
use crate::case::{Case, KELVIN, LONG_S};
use crate::input::{CodeUnit, char_at, char_before, has_at, splits_pair};
use crate::program::{Op, Program, Target};
use crate::units::Units;
use crate::{MAX_BACKTRACK_BYTES, Regex, Stop};

/// The value of a register that holds no position.
pub(crate) const UNSET: u32 = u32::MAX;

const MAX_FRAMES: usize = MAX_BACKTRACK_BYTES / size_of::<Frame>();
/// How much of the stack is kept between matches.
const KEPT_FRAMES: usize = 1 << 16;
/// How many steps pass between calls of the interrupt hook. A step is a choice or a character scanned.
const POLL_INTERVAL: usize = 1 << 16;

#[derive(Clone, Copy, Debug)]
enum Frame {
    Restore {
        register: u32,
        value: u32,
    },
    Resume {
        pc: u32,
        at: u32,
    },
    /// The greedy run just before `pc` ended at `at`, and may end as early as `floor`.
    GiveBack {
        pc: u32,
        at: u32,
        floor: u32,
    },
    /// The lazy run just before `pc` ended at `at`, and may take `left` more characters.
    TakeMore {
        pc: u32,
        at: u32,
        left: u32,
    },
    /// The start of an unfinished lookaround.
    Look {
        at: u32,
        otherwise: Option<u32>,
    },
}

#[derive(Debug, Default)]
pub(crate) struct Machine {
    registers: Vec<u32>,
    stack: Vec<Frame>,
    steps: usize,
}

impl Machine {
    #[inline]
    pub fn capture(&self, index: usize) -> Option<Range<usize>> {
        let (start, end) = (self.registers[index * 2], self.registers[index * 2 + 1]);
        (start != UNSET && end != UNSET).then_some(start as usize..end as usize)
    }

    #[inline]
    pub fn release_memory(&mut self) {
        if self.stack.capacity() > KEPT_FRAMES {
            self.stack = Vec::new();
        }
    }

    #[inline(always)]
    fn push(&mut self, frame: Frame) -> Result<(), Stop> {
        if self.stack.len() == self.stack.capacity() {
            self.grow()?;
        }
        self.stack.push(frame);
        Ok(())
    }

    #[cold]
    fn grow(&mut self) -> Result<(), Stop> {
        let length = self.stack.len();
        if length >= MAX_FRAMES {
            return Err(Stop::TooComplex);
        }
        self.stack.try_reserve_exact(length.max(64).min(MAX_FRAMES - length)).map_err(|_| Stop::TooComplex)
    }

    #[inline(always)]
    fn write(&mut self, register: u32, value: u32) -> Result<(), Stop> {
        let value = std::mem::replace(&mut self.registers[register as usize], value);
        // With no choice to return to, the old value can never be needed.
        if self.stack.is_empty() { Ok(()) } else { self.push(Frame::Restore { register, value }) }
    }

    #[inline(always)]
    fn spend(&mut self, steps: usize, interrupt: &mut dyn FnMut() -> bool) -> Result<(), Stop> {
        self.steps += steps;
        if self.steps < POLL_INTERVAL { Ok(()) } else { self.poll(interrupt) }
    }

    #[cold]
    fn poll(&mut self, interrupt: &mut dyn FnMut() -> bool) -> Result<(), Stop> {
        self.steps = 0;
        if interrupt() { Err(Stop::Interrupted) } else { Ok(()) }
    }

    pub fn attempt<U: CodeUnit>(
        &mut self,
        regex: &Regex,
        text: &[U],
        start: usize,
        interrupt: &mut dyn FnMut() -> bool,
    ) -> Result<bool, Stop> {
        let program = &regex.program;
        if self.registers.len() < program.register_count {
            self.registers.resize(program.register_count, UNSET);
        }
        if regex.capture_count > 1 {
            self.registers[2..regex.capture_count * 2].fill(UNSET);
        }
        self.stack.clear();

        let ops = &program.ops[..];
        let (mut pc, mut at) = (0, start);
        loop {
            let op = &ops[pc as usize];
            pc += 1;
            // The position after the instruction, or `None` if it failed.
            let next = match *op {
                Op::Unit(wanted) => {
                    text.get(at).is_some_and(|&unit| unit.into() == u32::from(wanted)).then_some(at + 1)
                }
                Op::Literal { start, length } => {
                    let literal = &program.literals[start as usize..][..length as usize];
                    has_at(text, at, literal).then_some(at + literal.len())
                }
                Op::LiteralBackward { start, length } => {
                    let literal = &program.literals[start as usize..][..length as usize];
                    at.checked_sub(literal.len()).filter(|&from| has_at(text, from, literal))
                }
                Op::Set(set) => program.sets[set as usize].step(text, at),
                Op::SetBackward(set) => program.sets[set as usize].step_back(text, at),
                Op::PossessiveRun(run) | Op::GreedyRun(run) | Op::LazyRun(run) => {
                    let run = &program.runs[run as usize];
                    let set = &program.sets[run.set as usize];
                    match set.take(text, at, run.min) {
                        Err(reached) => {
                            self.steps += reached - at;
                            None
                        }
                        Ok(floor) if matches!(op, Op::LazyRun(_)) => {
                            self.steps += floor - at;
                            self.take_more(program, text, pc, floor, run.optional)?
                        }
                        Ok(floor) => {
                            let end = set.skip(text, floor, run.optional);
                            self.spend(end - at, interrupt)?;
                            if end == floor || matches!(op, Op::PossessiveRun(_)) {
                                Some(end)
                            } else {
                                self.give_back(program, text, pc, end, floor)?
                            }
                        }
                    }
                }
                Op::Assert(assertion) => holds(assertion, text, at).then_some(at),
                Op::Peek { set, behind, negated } => {
                    let set = &program.sets[set as usize];
                    let found = if behind { set.step_back(text, at) } else { set.step(text, at) };
                    (found.is_some() != negated).then_some(at)
                }
                Op::BackReference { target, case, backward } => {
                    let captured = &text[self.referenced(regex, target)];
                    self.spend(captured.len(), interrupt)?;
                    match_again(captured, text, at, case, backward, regex.flags.full_unicode())
                }
                Op::Jump(target) => {
                    pc = target;
                    continue;
                }
                Op::Fork { guards, first, second } => {
                    self.spend(1, interrupt)?;
                    let [first_guard, second_guard] = &program.guards[guards as usize];
                    let slot = Units::slot_at(text, at);
                    if first_guard.has(slot) {
                        if second_guard.has(slot) {
                            self.push(Frame::Resume { pc: second, at: at as u32 })?;
                        }
                        pc = first;
                        continue;
                    }
                    pc = second;
                    second_guard.has(slot).then_some(at)
                }
                Op::Switch(table) => {
                    pc = program.switches[table as usize][Units::slot_at(text, at)];
                    continue;
                }
                Op::Save(register) => {
                    self.write(register, at as u32)?;
                    continue;
                }
                Op::Clear { start, end } => {
                    for register in start..end {
                        if self.registers[register as usize] != UNSET {
                            self.write(register, UNSET)?;
                        }
                    }
                    continue;
                }
                Op::StartCount(counter) => {
                    self.write(counter, 0)?;
                    continue;
                }
                Op::CheckCount { counter, min, max } => {
                    self.spend(1, interrupt)?;
                    let count = self.registers[counter as usize];
                    if count < min {
                        pc += 1;
                    } else if let (true, Op::Fork { first, second, .. }) = (count == max, ops[pc as usize]) {
                        // The way out is the branch that jumps over the body.
                        pc = first.max(second);
                    }
                    continue;
                }
                Op::Count { counter, limit } => {
                    let count = self.registers[counter as usize];
                    if count < limit {
                        self.write(counter, count + 1)?;
                    }
                    continue;
                }
                Op::CheckProgress { mark } => (self.registers[mark as usize] != at as u32).then_some(at),
                Op::CheckCountedProgress { mark, counter, min } => {
                    let is_required = self.registers[counter as usize] < min;
                    (is_required || self.registers[mark as usize] != at as u32).then_some(at)
                }
                Op::LookStart { otherwise } => {
                    self.push(Frame::Look { at: at as u32, otherwise })?;
                    continue;
                }
                Op::LookEnd { negated: false } => Some(self.commit_look()),
                Op::LookEnd { negated: true } => {
                    self.undo_look();
                    None
                }
                Op::Match => {
                    self.registers[..2].copy_from_slice(&[start as u32, at as u32]);
                    return Ok(true);
                }
            };
            match next {
                Some(next) => at = next,
                None => match self.backtrack(program, text, interrupt)? {
                    Some(choice) => (pc, at) = choice,
                    None => return Ok(false),
                },
            }
        }
    }

    /// Returns to the latest choice, and gives the instruction and position to go on from.
    #[inline(always)]
    fn backtrack<U: CodeUnit>(
        &mut self,
        program: &Program,
        text: &[U],
        interrupt: &mut dyn FnMut() -> bool,
    ) -> Result<Option<(u32, usize)>, Stop> {
        self.spend(1, interrupt)?;
        while let Some(frame) = self.stack.pop() {
            let (pc, next) = match frame {
                Frame::Restore { register, value } => {
                    self.registers[register as usize] = value;
                    continue;
                }
                Frame::Look { otherwise: None, .. } => continue,
                Frame::Resume { pc, at } | Frame::Look { at, otherwise: Some(pc) } => (pc, Some(at as usize)),
                Frame::GiveBack { pc, at, floor } => {
                    (pc, self.give_back(program, text, pc, at as usize - 1, floor as usize)?)
                }
                Frame::TakeMore { pc, at, left } => match program.run_before(pc).1.step(text, at as usize) {
                    Some(next) => (pc, self.take_more(program, text, pc, next, left - 1)?),
                    None => continue,
                },
            };
            if let Some(at) = next {
                return Ok(Some((pc, at)));
            }
        }
        Ok(None)
    }

    /// Ends a greedy run at the last place in `floor..=at` that suits what follows.
    #[inline(always)]
    fn give_back<U: CodeUnit>(
        &mut self,
        program: &Program,
        text: &[U],
        pc: u32,
        mut at: usize,
        floor: usize,
    ) -> Result<Option<usize>, Stop> {
        let (run, set) = program.run_before(pc);
        while !run.follow.allows(text, at) || (set.joins_pairs && splits_pair(text, at)) {
            if at == floor {
                return Ok(None);
            }
            at -= 1;
        }
        if at > floor {
            self.push(Frame::GiveBack { pc, at: at as u32, floor: floor as u32 })?;
        }
        Ok(Some(at))
    }

    /// Ends a lazy run at the first place from `at` on that suits what follows.
    fn take_more<U: CodeUnit>(
        &mut self,
        program: &Program,
        text: &[U],
        pc: u32,
        mut at: usize,
        mut left: u32,
    ) -> Result<Option<usize>, Stop> {
        let (run, set) = program.run_before(pc);
        while !run.follow.allows(text, at) {
            let Some(next) = set.step(text, at).filter(|_| left > 0) else { return Ok(None) };
            (at, left) = (next, left - 1);
            self.steps += 1;
        }
        if left > 0 {
            self.push(Frame::TakeMore { pc, at: at as u32, left })?;
        }
        Ok(Some(at))
    }

    /// Drops the choices made inside a lookaround that matched, and returns where it started.
    fn commit_look(&mut self) -> usize {
        let (base, at) = self.innermost_look();
        let mut kept = base;
        for index in base..self.stack.len() {
            if let frame @ Frame::Restore { .. } = self.stack[index] {
                self.stack[kept] = frame;
                kept += 1;
            }
        }
        self.stack.truncate(if base == 0 { 0 } else { kept });
        at
    }

    /// Undoes everything since the start of the innermost lookaround.
    fn undo_look(&mut self) {
        let (base, _) = self.innermost_look();
        for frame in self.stack.drain(base..).rev() {
            if let Frame::Restore { register, value } = frame {
                self.registers[register as usize] = value;
            }
        }
    }

    /// Its place on the stack, and its position in the input.
    fn innermost_look(&self) -> (usize, usize) {
        let found = self.stack.iter().enumerate().rev().find_map(|(index, frame)| match frame {
            Frame::Look { at, .. } => Some((index, *at as usize)),
            _ => None,
        });
        found.expect("a lookaround's frame stays until it ends")
    }

    /// The text that a back reference stands for. A group that took no part stands for none.
    fn referenced(&self, regex: &Regex, target: Target) -> Range<usize> {
        let capture = match target {
            Target::Group(index) => self.capture(index as usize),
            Target::Name(name) => {
                regex.names[name as usize].indices.iter().find_map(|&index| self.capture(index))
            }
        };
        capture.unwrap_or(0..0)
    }
}

#[inline(always)]
fn holds<U: CodeUnit>(assertion: Assertion, text: &[U], at: usize) -> bool {
    let unit = |at: usize| text.get(at).map(|&unit| unit.into());
    let ends_line = |at| matches!(unit(at), None | Some(0x0A | 0x0D | 0x2028 | 0x2029));
    match assertion {
        Assertion::InputStart => at == 0,
        Assertion::InputEnd => at == text.len(),
        Assertion::LineStart => ends_line(at.wrapping_sub(1)),
        Assertion::LineEnd => ends_line(at),
        Assertion::WordBoundary { negated, folded } => {
            let is_word = |at| match unit(at) {
                Some(0x30..=0x39 | 0x41..=0x5A | 0x5F | 0x61..=0x7A) => true,
                Some(LONG_S | KELVIN) => folded,
                _ => false,
            };
            (is_word(at.wrapping_sub(1)) != is_word(at)) != negated
        }
    }
}

/// Matches captured text again from `at`, and returns the other end of that match.
#[inline(never)]
fn match_again<U: CodeUnit>(
    captured: &[U],
    text: &[U],
    mut at: usize,
    case: Case,
    backward: bool,
    unicode: bool,
) -> Option<usize> {
    let read = |text, at| if backward { char_before(text, at, unicode) } else { char_at(text, at, unicode) };
    let mut captured_at = if backward { captured.len() } else { 0 };
    while let Some((wanted, captured_next)) = read(captured, captured_at) {
        let (found, next) = read(text, at)?;
        if found != wanted && case.canonicalize(found) != case.canonicalize(wanted) {
            return None;
        }
        (captured_at, at) = (captured_next, next);
    }
    Some(at)
}
