//! Writes the program for a lowered pattern.
//!
//! Each part is compiled knowing `follow`: what must come next for the rest of the pattern to match.
//! That lets forks and runs drop the choices that are bound to fail. Inside a lookbehind the next
//! unit says nothing, so there every choice is kept.

use std::ops::Range;

use crate::ast::{Quantifier, UNBOUNDED};
use crate::lower::{Expr, Kind};
use crate::program::{Op, Program, Run, Set};
use crate::units::Units;

/// From this many alternatives on, a jump table is worth its kilobyte.
const MIN_SWITCH: usize = 6;
/// Holds the place of an instruction until its target is known.
const PENDING: Op = Op::Jump(u32::MAX);

pub(crate) fn compile(root: &Expr, sets: Vec<Set>, capture_count: usize) -> Program {
    let program = Program { sets, register_count: capture_count * 2, ..Program::default() };
    let mut compiler = Compiler { program, backward: false };
    compiler.expr(root, &Units::ALL);
    compiler.emit(Op::Match);
    shorten_jumps(&mut compiler.program.ops);
    compiler.program
}

/// Replaces a jump with its target where that does not depend on its own address.
fn shorten_jumps(ops: &mut [Op]) {
    for at in (0..ops.len()).rev() {
        if let Op::Jump(target) = ops[at]
            && let target @ (Op::Jump(_) | Op::Fork { .. } | Op::Match) = ops[target as usize]
        {
            ops[at] = target;
        }
    }
}

struct Compiler {
    program: Program,
    backward: bool,
}

// The methods that `expr` calls are not inlined, to keep the frames of the recursion small.
impl Compiler {
    fn here(&self) -> u32 {
        self.program.ops.len() as u32
    }

    fn emit(&mut self, op: Op) -> u32 {
        self.program.ops.push(op);
        self.here() - 1
    }

    fn patch(&mut self, at: u32, op: Op) {
        self.program.ops[at as usize] = op;
    }

    fn register(&mut self) -> u32 {
        self.program.register_count += 1;
        self.program.register_count as u32 - 1
    }

    #[inline(never)]
    fn fork(&mut self, first: (u32, &Units), second: (u32, &Units)) -> Op {
        self.program.guards.push(if self.backward { [Units::ALL; 2] } else { [*first.1, *second.1] });
        Op::Fork { guards: self.program.guards.len() as u32 - 1, first: first.0, second: second.0 }
    }

    fn expr(&mut self, expr: &Expr, follow: &Units) {
        let backward = self.backward;
        let op = match &expr.kind {
            Kind::Literal(units) => self.literal(units),
            Kind::Set(set) if backward => Op::SetBackward(*set),
            Kind::Set(set) => Op::Set(*set),
            Kind::Assertion(assertion) => Op::Assert(*assertion),
            Kind::BackReference { target, case } => {
                Op::BackReference { target: *target, case: *case, backward }
            }
            Kind::Capture { index, body } => {
                self.emit(Op::Save(index * 2 + u32::from(backward)));
                self.expr(body, follow);
                Op::Save(index * 2 + u32::from(!backward))
            }
            Kind::Sequence(parts) => return self.sequence(parts, follow),
            Kind::Alternatives(parts) => return self.alternatives(parts, follow),
            Kind::Look { behind, negated, body } => match body.kind {
                Kind::Set(set) => Op::Peek { set, behind: *behind, negated: *negated },
                _ => return self.look(*behind, *negated, body),
            },
            Kind::Repeat { quantifier, groups, body } => match body.kind {
                Kind::Set(set) if !backward => self.run(set, *quantifier, follow),
                _ => return self.repeat(*quantifier, groups, body, follow),
            },
        };
        self.emit(op);
    }

    #[inline(never)]
    fn literal(&mut self, units: &[u16]) -> Op {
        if let ([unit], false) = (units, self.backward) {
            return Op::Unit(*unit);
        }
        let (start, length) = (self.program.literals.len() as u32, units.len() as u32);
        self.program.literals.extend(units);
        if self.backward { Op::LiteralBackward { start, length } } else { Op::Literal { start, length } }
    }

    #[inline(never)]
    fn sequence(&mut self, parts: &[Expr], follow: &Units) {
        if self.backward {
            return parts.iter().rev().for_each(|part| self.expr(part, follow));
        }
        let mut follows = vec![*follow; parts.len()];
        for index in (1..parts.len()).rev() {
            follows[index - 1] = parts[index].before(follows[index]);
        }
        parts.iter().zip(&follows).for_each(|(part, follow)| self.expr(part, follow));
    }

    #[inline(never)]
    fn alternatives(&mut self, parts: &[Expr], follow: &Units) {
        let switch = (parts.len() >= MIN_SWITCH && !self.backward).then(|| self.emit(PENDING));
        let mut starts = Vec::with_capacity(parts.len());
        for (index, part) in parts.iter().enumerate() {
            // Every alternative but the last has a fork before it and a jump after.
            let more = index + 1 < parts.len();
            starts.push(self.here());
            self.program.ops.extend(more.then_some(PENDING));
            self.expr(part, follow);
            self.program.ops.extend(more.then_some(PENDING));
        }
        self.link_alternatives(parts, &starts, follow);
        if let Some(at) = switch {
            self.link_switch(at, parts, &starts, follow);
        }
    }

    #[inline(never)]
    fn link_alternatives(&mut self, parts: &[Expr], starts: &[u32], follow: &Units) {
        let mut later = Units::NONE;
        for index in (1..parts.len()).rev() {
            later = later | parts[index].before(*follow);
            let (start, next) = (starts[index - 1], starts[index]);
            let fork = self.fork((start + 1, &parts[index - 1].before(*follow)), (next, &later));
            self.patch(start, fork);
            self.patch(next - 1, Op::Jump(self.here()));
        }
    }

    #[inline(never)]
    fn link_switch(&mut self, at: u32, parts: &[Expr], starts: &[u32], follow: &Units) {
        // A unit that suits no alternative goes to the last one, and fails there.
        let mut table = [starts[starts.len() - 1]; Units::SLOTS];
        let mut taken = Units::NONE;
        for (part, &start) in parts.iter().zip(starts) {
            let wanted = part.before(*follow);
            wanted.without(taken).slots().for_each(|slot| table[slot] = start);
            taken = taken | wanted;
        }
        self.patch(at, Op::Switch(self.program.switches.len() as u32));
        self.program.switches.push(table);
    }

    #[inline(never)]
    fn look(&mut self, behind: bool, negated: bool, body: &Expr) {
        let start = self.emit(PENDING);
        let outer = std::mem::replace(&mut self.backward, behind);
        self.expr(body, &Units::ALL);
        self.backward = outer;
        self.emit(Op::LookEnd { negated });
        self.patch(start, Op::LookStart { otherwise: negated.then_some(self.here()) });
    }

    #[inline(never)]
    fn run(&mut self, set: u32, Quantifier { min, max, greedy }: Quantifier, follow: &Units) -> Op {
        let index = self.program.runs.len() as u32;
        self.program.runs.push(Run { set, min, optional: max - min, follow: *follow });
        if min == max || self.program.sets[set as usize].units() & *follow == Units::NONE {
            Op::PossessiveRun(index)
        } else if greedy {
            Op::GreedyRun(index)
        } else {
            Op::LazyRun(index)
        }
    }

    /// <https://tc39.es/ecma262/#sec-runtime-semantics-repeatmatcher-abstract-operation>
    #[inline(never)]
    fn repeat(&mut self, quantifier: Quantifier, groups: &Range<u32>, body: &Expr, follow: &Units) {
        let Quantifier { min, max, greedy } = quantifier;
        if (min, max) == (1, 1) {
            return self.expr(body, follow);
        }
        let mark = (body.through != Units::NONE).then(|| self.register());
        let needs_counter = min > 1 || (min == 1 && mark.is_some()) || (max != 1 && max != UNBOUNDED);
        let counter = needs_counter.then(|| self.register());

        let head = if let Some(counter) = counter {
            self.emit(Op::StartCount(counter));
            self.emit(Op::CheckCount { counter, min, max })
        } else {
            if min == 1 {
                self.emit(Op::Jump(self.here() + 2));
            }
            self.here()
        };
        let fork_at = self.emit(PENDING);
        self.program.ops.extend(mark.map(Op::Save));
        if max > 1 && !groups.is_empty() {
            self.emit(Op::Clear { start: groups.start * 2, end: groups.end * 2 });
        }
        self.expr(body, &if max > 1 { *follow | body.first } else { *follow });
        self.program.ops.extend(mark.map(|mark| match counter {
            Some(counter) => Op::CheckCountedProgress { mark, counter, min },
            None => Op::CheckProgress { mark },
        }));
        let limit = if max == UNBOUNDED { min } else { max };
        self.program.ops.extend(counter.map(|counter| Op::Count { counter, limit }));
        if max > 1 {
            self.emit(Op::Jump(head));
        }

        let (again, leave) = ((fork_at + 1, &body.first), (self.here(), follow));
        let fork = if greedy { self.fork(again, leave) } else { self.fork(leave, again) };
        self.patch(fork_at, fork);
    }
}
