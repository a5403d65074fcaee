//! Programs that print random nested values, with `console.log`, `console.table`, `%` specifiers
//! and the options of `util.inspect`. Errors get fixed stacks, since real ones name the engine's files.

use fastrand::Rng;

use crate::Program;

const PRELUDE: &str = r#"'use strict';
const { inspect } = require('node:util');
Error.stackTraceLimit = 0;
class Point {}
class List extends Array {}
class Registry extends Map {}
class Failure extends Error {}
class ParseError extends SyntaxError {}
class Named extends Error { name = 'Named'; }
class Tagged { get [Symbol.toStringTag]() { return 'Label'; } }
const add = Object.assign;
const bare = (object) => Object.setPrototypeOf(object, null);
const framed = (error, count) => {
  for (let line = 1; line <= count; line++) error.stack += `\n    at step${line} (/app/main.js:${line}:1)`;
  return error;
};
const looped = (object, wrap) => add(object, { self: wrap(object) });
const rejected = (reason) => { const promise = Promise.reject(reason); promise.catch(() => {}); return promise; };
const custom = (part) => ({ [inspect.custom]: (depth, options, show) => `Custom<${depth}, ${show(part, options)}>` });
const parameters = function () { return arguments; };
"#;

const NUMBERS: &str = "0 1 -1 7 42 255 1000 -12345 1234567 0.5 3.14159 1e21 NaN Infinity 10n -123456789n";
const CONSTANTS: &str = "null|undefined|true|false|Symbol()|Symbol('mark')|Symbol.iterator|new Date(0)|new Date(NaN)|\
    /a+b/gi|new RegExp('/\\n')|new Number(-7)|new String('boxed')|new Boolean(false)|Object(5n)|Object(Symbol('s'))|\
    (() => {})|(function named() {})|(async function run() {})|(function* walk() {})|(async function* () {})|\
    (class {})|(class Shape extends Point {})|Math.max|new WeakSet()|new WeakMap()|new Promise(() => {})|\
    new ArrayBuffer(3)|new DataView(new ArrayBuffer(4), 1)|new SharedArrayBuffer(120)|[].values()|new Point()|[]|({})";
const WORDS: &[&str] = &[
    "a",
    "id",
    "name",
    "pancake",
    "maple syrup",
    "it's",
    "\\\"quoted\\\"",
    "`",
    "${",
    "\\n",
    "\\t",
    "\\\\",
    "\\x1b",
    "\\ud800",
    "é",
    "日本語",
    "🥞",
    "a rather longer run of words",
    "0",
    "12",
    "$",
    "_private",
    "",
];
const OPTIONS: &str = "depth: 0|depth: 1|depth: 4|depth: null|colors: true|compact: false|compact: true|compact: 1|\
    compact: 5|breakLength: 30|breakLength: 120|breakLength: Infinity|sorted: true|maxArrayLength: 0|\
    maxArrayLength: 8|maxArrayLength: null|maxStringLength: 5|showProxy: true|getters: true|getters: 'get'|\
    customInspect: false|showHidden: true";

pub fn generate(random: &mut Rng) -> Program {
    let mut writer = Writer(random);
    let source = PRELUDE.to_string() + &writer.several(8..16, "", Writer::statement);
    Program { source, extension: "cjs" }
}

struct Writer<'a>(&'a mut Rng);

impl Writer<'_> {
    fn one_of(&mut self, choices: &str, separator: char) -> String {
        self.0.choice(choices.split(separator).collect::<Vec<_>>()).unwrap_or_default().into()
    }

    fn several(
        &mut self,
        count: std::ops::Range<usize>,
        separator: &str,
        mut write: impl FnMut(&mut Self) -> String,
    ) -> String {
        (0..self.0.usize(count)).map(|_| write(self)).collect::<Vec<_>>().join(separator)
    }

    fn statement(&mut self) -> String {
        let depth = self.0.u32(1..5);
        let value = self.value(depth);
        match self.0.u32(0..12) {
            0..4 => {
                let options = self.several(1..4, ", ", |it| it.one_of(OPTIONS, '|'));
                format!("console.log(inspect({value}, {{ {options} }}));\n")
            }
            4 => format!("console.log('<%{}>', {value}, {});\n", self.one_of("s O c", ' '), self.value(1)),
            5 => format!("console.table([{}]);\n", self.several(0..4, ", ", |it| it.object(2))),
            6 => format!("console.group(); console.log({value}); console.groupEnd();\n"),
            _ => format!("console.log({value});\n"),
        }
    }

    fn string(&mut self) -> String {
        let most = if self.0.u32(0..8) == 0 { 30 } else { 3 };
        format!("\"{}\"", self.several(1..most, "", |it| WORDS[it.0.usize(..WORDS.len())].into()))
    }

    fn leaf(&mut self) -> String {
        match self.0.u32(0..3) {
            0 => self.one_of(NUMBERS, ' '),
            1 => self.string(),
            _ => self.one_of(CONSTANTS, '|'),
        }
    }

    fn values(&mut self, depth: u32) -> String {
        self.several(0..5, ", ", |it| it.value(depth - 1))
    }

    fn pairs(&mut self, depth: u32) -> String {
        self.several(0..4, ", ", |it| format!("[{}, {}]", it.value(depth / 2), it.value(depth - 1)))
    }

    fn object(&mut self, depth: u32) -> String {
        let property = |it: &mut Self| match it.0.u32(0..16) {
            0 => format!("[Symbol('key')]: {}", it.value(depth - 1)),
            1 => it.one_of(
                "get size() { return 3; }|set size(_) {}|get both() { return [1]; }, set both(_) {}",
                '|',
            ),
            2..5 => format!("{}: {}", it.string(), it.value(depth - 1)),
            _ => format!(
                "{}: {}",
                it.one_of("a b x y id kind value children description", ' '),
                it.value(depth - 1)
            ),
        };
        format!("({{ {} }})", self.several(0..6, ", ", property))
    }

    fn long_list(&mut self) -> String {
        let (count, scale) = (if self.0.bool() { 5..30 } else { 5..130 }, 10_i64.pow(self.0.u32(1..9)));
        match self.0.u32(0..5) {
            0 => format!("[{}]", self.several(count, ", ", Self::leaf)),
            1 => format!(
                "[{}]",
                self.several(count, ", ", |it| format!("'{}'", "é日x".repeat(it.0.usize(..4))))
            ),
            2 => format!("[{}]", self.several(count, ", ", |it| it.one_of("||1|22|'x'", '|'))),
            kind => {
                let list = format!("[{}]", self.several(count, ", ", |it| it.0.i64(-2..scale).to_string()));
                let class =
                    self.one_of("new Uint8Array|new Int32Array|new Float64Array|new Set|List.from", '|');
                if kind == 3 { list } else { format!("{class}({list})") }
            }
        }
    }

    fn error(&mut self, depth: u32) -> String {
        let class = self.one_of("Error TypeError Failure ParseError Named AggregateError", ' ');
        let errors =
            if class == "AggregateError" { format!("[{}], ", self.values(depth)) } else { String::new() };
        let cause = match self.0.u32(0..4) {
            0 => format!("cause: {}", self.value(depth - 1)),
            1 if depth > 1 => format!("cause: {}", self.error(depth - 1)),
            _ => String::new(),
        };
        format!("framed(new {class}({errors}{}, {{ {cause} }}), {})", self.string(), self.0.u32(0..7))
    }

    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.leaf();
        }
        match self.0.u32(0..30) {
            0..4 => self.leaf(),
            4..10 => self.object(depth),
            10..14 => format!("[{}]", self.values(depth)),
            14..16 => self.long_list(),
            16 => format!("new {}([{}])", self.one_of("Map Registry", ' '), self.pairs(depth)),
            17 => format!("new Set([{}])", self.values(depth)),
            18 => format!("new Map([{}]).{}()", self.pairs(depth), self.one_of("keys values entries", ' ')),
            19 => format!("new Set([{}]).{}()", self.values(depth), self.one_of("values entries", ' ')),
            20 => self.error(depth),
            21 => format!("add({}, {{ code: {} }})", self.error(depth), self.value(depth - 1)),
            22 | 23 => {
                let base = "new Point()|new Tagged()|[1, 2]|new Map([[1, 2]])|new Date(0)|/x/|function f() {}|\
                    class K {}|new Number(1)|new Uint8Array(2)|Object.create(null)|Object.create(Object.create(null))";
                format!("add({}, {{ extra: {} }})", self.one_of(base, '|'), self.value(depth - 1))
            }
            24 => format!(
                "bare({})",
                if self.0.bool() { self.object(depth) } else { format!("[{}]", self.values(depth)) }
            ),
            25 => format!("{}({})", self.one_of("Promise.resolve rejected", ' '), self.value(depth - 1)),
            26 => format!(
                "looped({}, (it) => {})",
                self.object(depth),
                self.one_of("it|[it]|new Set([it])", '|')
            ),
            27 => format!("new Proxy({}, {{}})", self.object(depth)),
            28 => format!("parameters({})", self.values(depth)),
            _ => format!("custom({})", self.value(depth - 1)),
        }
    }
}
