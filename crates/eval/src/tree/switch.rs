//! `switch`. Its bodies are part of the surrounding chain, so choosing a case is one jump.

use pancake_parser::ast::{Kind, NodeId};

use super::builder::{Builder, after};
use super::chains::{Rest, Target};
use super::node::{Argument, Node, Operation};
use super::sink::Next;
use crate::call::Flow;
use crate::heap::{Frame, Raw};
use crate::value::intern;

/// The value as the constant that it would equal: a whole number as an int32, a string as its atom.
#[inline(never)]
fn canonical(value: Raw) -> Raw {
    let number = value.as_number().map(|number| Raw::number(number + 0.0));
    number.or_else(|| value.as_string().map(|string| intern(string).raw())).unwrap_or(value)
}

/// The cases are int32s that lie close together.
struct Table {
    value: Argument,
    lowest: i32,
    cases: &'static [Next],
    default: Next,
}

impl Operation for Table {
    fn run(&'static self, frame: Frame) -> Flow {
        let value = self.value.get(frame)?;
        let int = value.as_int().or_else(|| value.as_number().and_then(|_| canonical(value).as_int()));
        let case = int.and_then(|int| self.cases.get(int.wrapping_sub(self.lowest) as u32 as usize));
        case.unwrap_or(&self.default).run(frame)
    }
}

/// The cases are constants that equal only their own words, in a table with open addressing.
struct Hashed {
    value: Argument,
    cases: &'static [Option<(Raw, Next)>],
    default: Next,
}

fn first_place(word: Raw, size: usize) -> usize {
    (word.bits().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) as usize & (size - 1)
}

impl Operation for Hashed {
    fn run(&'static self, frame: Frame) -> Flow {
        let mut value = self.value.get(frame)?;
        if !value.is_int() && !value.as_string().is_some_and(|string| string.is_atom()) {
            value = canonical(value);
        }
        let mut place = first_place(value, self.cases.len());
        loop {
            match self.cases[place] {
                Some((case, next)) if case == value => return next.run(frame),
                Some(_) => place = (place + 1) & (self.cases.len() - 1),
                None => return self.default.run(frame),
            }
        }
    }
}

struct Sequential {
    value: Argument,
    cases: &'static [(Node, Next)],
    default: Next,
}

impl Sequential {
    #[inline(never)]
    fn choose(&'static self, frame: Frame) -> crate::Completion<Next> {
        let value = self.value.get(frame)?;
        for (test, next) in self.cases {
            if value.strict_equals(after(value, test, frame)?) {
                return Ok(*next);
            }
        }
        Ok(self.default)
    }
}

impl Operation for Sequential {
    fn run(&'static self, frame: Frame) -> Flow {
        self.choose(frame)?.run(frame)
    }
}

impl Builder {
    pub fn switch(&mut self, id: NodeId, rest: Rest) -> Rest {
        let (&value, clauses) = self.children(id).split_first().expect("a switch has a value");
        let (mut cases, mut default) = (Vec::new(), rest);
        self.with_target(Target::Break, rest, |builder| {
            clauses.rchunks_exact(2).fold(rest, |following, clause| {
                let body = builder.statement(clause[1], following);
                if builder.kind(clause[0]) == Kind::Hole {
                    default = body
                } else {
                    cases.push((clause[0], body))
                }
                body
            })
        });
        cases.reverse();
        let value = self.argument(value);
        let is_exact = |word: &Raw| !word.is_big_int() && !word.as_number().is_some_and(f64::is_nan);
        let constant = |&(test, body): &(NodeId, Rest)| {
            Some((canonical(self.constant(test).filter(is_exact)?), body.next))
        };
        let node = match cases.iter().map(constant).collect::<Option<Vec<_>>>() {
            Some(constants) => self.constant_switch(value, &constants, default.next),
            None => {
                let tests: Vec<_> = cases.iter().map(|&(test, body)| (self.value(test), body.next)).collect();
                self.node(Sequential { value, cases: self.code.arena.slice(&tests), default: default.next })
            }
        };
        self.before(node, cases.iter().map(|&(_, body)| body).chain([default]))
    }

    fn constant_switch(&self, value: Argument, cases: &[(Raw, Next)], default: Next) -> Node {
        let ints: Option<Vec<i32>> = cases.iter().map(|(case, _)| case.as_int()).collect();
        let range = ints.as_ref().and_then(|ints| Some((*ints.iter().min()?, *ints.iter().max()?)));
        if let Some((lowest, highest)) =
            range.filter(|&(low, high)| high.abs_diff(low) as usize <= cases.len() * 8 + 32)
        {
            let mut table = vec![default; highest.abs_diff(lowest) as usize + 1];
            // Of two equal cases, the first wins.
            for (int, &(_, next)) in
                ints.into_iter().flatten().zip(cases).collect::<Vec<_>>().into_iter().rev()
            {
                table[int.abs_diff(lowest) as usize] = next;
            }
            return self.node(Table { value, lowest, cases: self.code.arena.slice(&table), default });
        }
        let mut table = vec![None; (cases.len() * 3).next_power_of_two()];
        for &(case, next) in cases {
            let start = first_place(self.code.keep(case), table.len());
            let free = (start..table.len()).chain(0..start).find(|&place| table[place].is_none());
            table[free.expect("most of the table is free")] = Some((case, next));
        }
        self.node(Hashed { value, cases: self.code.arena.slice(&table), default })
    }
}
