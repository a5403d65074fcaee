//! Programs that nest timers, immediates, ticks, promises, thenables and `await`.
//!
//! Node leaves open whether a timer or an immediate comes first, and the order of timers whose
//! delays differ, so a [`Rule`] says what a callback may schedule. A program is several stages, each
//! with its own rule and each begun only when the loop has run dry.

use fastrand::Rng;

use crate::Program;

/// What may be scheduled, besides ticks and microtasks, with the order still certain.
#[derive(Clone, Copy)]
enum Rule {
    Nothing,
    Immediates,
    /// Timers that all have this delay.
    Timers(u32),
    /// Inside a timer's callback: its immediates run before any timer that is set from now on.
    InTimer(u32),
}

const PRELUDE: &str = "
const storage = new AsyncLocalStorage();
const log = (label, value) => console.log(label, String(value), storage.getStore() ?? '-');
const cancels = [], saved = [Promise.resolve('first')];
const cancel = (index) => cancels[index % cancels.length]?.();
const save = (promise) => (saved.push(promise), promise);
process.on('unhandledRejection', (reason) => log('unhandled', reason));
process.on('rejectionHandled', () => console.log('handled late'));
process.on('beforeExit', () => stages.shift()?.());
process.on('exit', (code) => console.log('exit', code));
";

pub fn generate(rng: &mut Rng) -> Program {
    let is_module = rng.bool();
    let mut writer = Writer { rng, labels: 0, budget: 0 };
    let mut source = String::new();
    for (names, module) in [
        ("AsyncLocalStorage", "async_hooks"),
        ("setTimeout as sleep, setImmediate as pause", "timers/promises"),
    ] {
        source += &if is_module {
            format!("import {{ {names} }} from 'node:{module}';\n")
        } else {
            format!("const {{ {} }} = require('node:{module}');\n", names.replace(" as", ":"))
        };
    }
    let stages: String =
        (0..writer.rng.u32(1..=3)).map(|_| format!("() => {{\n{}}},\n", writer.stage())).collect();
    writer.budget = 30;
    let rule = if writer.rng.bool() { Rule::Immediates } else { Rule::Timers(writer.rng.u32(0..=2)) };
    let main = writer.block(rule, is_module);
    source += &format!("{PRELUDE}const stages = [\n{stages}];\n{main}");
    Program { source, extension: if is_module { "mjs" } else { "cjs" } }
}

struct Writer<'a> {
    rng: &'a mut Rng,
    labels: u32,
    /// How many more constructs this stage may have.
    budget: u32,
}

impl Writer<'_> {
    fn label(&mut self) -> u32 {
        self.labels += 1;
        self.labels
    }

    fn stage(&mut self) -> String {
        self.budget = 30;
        let delay = self.rng.u32(1..=2);
        match self.rng.u32(0..4) {
            0 => format!("setImmediate({});\n", self.callback(Rule::Immediates)),
            1 => format!("setTimeout({}, {delay});\n", self.callback(Rule::Timers(delay))),
            2 => format!("setTimeout({}, {delay});\n", self.callback(Rule::InTimer(delay))),
            // Set in order of delay, they fire in that order however long the setting takes.
            _ => [0, 1, 1, 2, 3, 3]
                .map(|delay| format!("setTimeout({}, {delay});\n", self.callback(Rule::Nothing)))
                .concat(),
        }
    }

    fn block(&mut self, rule: Rule, can_await: bool) -> String {
        let mut block = String::new();
        for _ in 0..self.rng.u32(1..=4).min(self.budget) {
            // Siblings share what is left, so that the first does not take it all.
            let kept = self.budget / 2;
            self.budget = (self.budget - kept).saturating_sub(1);
            block += &self.statement(rule, can_await);
            self.budget += kept;
        }
        block
    }

    /// Statements that begin by logging `value`.
    fn body(&mut self, rule: Rule, can_await: bool) -> String {
        format!("log({}, value);\n{}", self.label(), self.block(rule, can_await))
    }

    fn callback(&mut self, rule: Rule) -> String {
        let is_async = self.rng.u32(0..4) == 0;
        format!("{}(value) => {{\n{}}}", if is_async { "async " } else { "" }, self.body(rule, is_async))
    }

    /// A function whose outcome settles a promise.
    fn handler(&mut self, rule: Rule) -> String {
        let is_async = self.rng.bool();
        let body = self.body(rule, is_async);
        let ending = match self.rng.u32(0..5) {
            0 => format!("throw {}", self.label()),
            1 if is_async => format!("return await {}", self.value(rule)),
            _ => format!("return {}", self.value(rule)),
        };
        format!("{}(value) => {{\n{body}{ending};\n}}", if is_async { "async " } else { "" })
    }

    fn statement(&mut self, rule: Rule, can_await: bool) -> String {
        let label = self.label();
        let text = match self.rng.u32(0..if can_await { 17 } else { 13 }) {
            0 | 1 => format!("process.nextTick({}, {label})", self.callback(rule)),
            2 => format!("queueMicrotask({})", self.callback(rule)),
            3..=6 => self.task(rule),
            7 => format!("storage.run({label}, {})", self.callback(rule)),
            8 => format!("cancel({label})"),
            9 => format!("save({})", self.promise(rule)),
            // Nothing waits for its result, so no promise can come to wait for itself.
            10 => {
                let rule = if let Rule::InTimer(_) = rule { Rule::Nothing } else { rule };
                format!(
                    "saved[{label} % saved.length].then({}, {})",
                    self.callback(rule),
                    self.callback(rule)
                )
            }
            11 | 12 => {
                format!("{}.then({}, {})", self.promise(rule), self.callback(rule), self.callback(rule))
            }
            13 => {
                let (first, second) = (self.value(rule), self.value(rule));
                let source = if self.rng.bool() {
                    format!("[{first}, {second}]")
                } else {
                    format!(
                        "(async function* () {{ try {{ yield {first}; yield* [{second}]; }} finally {{ log({label}, 'closed'); }} }})()"
                    )
                };
                let end = if self.rng.bool() { " break;" } else { "" };
                format!(
                    "try {{ for await (const item of {source}) {{ log({label}, item);{end} }} }} catch (error) {{ log({label}, error); }}"
                )
            }
            _ => format!(
                "try {{ log({label}, await {}); }} catch (error) {{ log({label}, error); }}",
                self.value(rule)
            ),
        };
        text + ";\n"
    }

    /// Sets a timer or an immediate that a later statement may cancel.
    fn task(&mut self, rule: Rule) -> String {
        let (kind, arguments) = match rule {
            Rule::Nothing => return format!("log({}, 'now')", self.label()),
            Rule::Immediates => ("Immediate", self.callback(rule)),
            Rule::InTimer(delay) if self.rng.bool() => ("Immediate", self.callback(Rule::Timers(delay))),
            Rule::Timers(delay) | Rule::InTimer(delay) => {
                let callback = self.callback(Rule::Timers(delay));
                if self.rng.u32(0..4) == 0 {
                    let twice = format!(
                        "function () {{ if (++runs === 2) clearInterval(this); ({callback})(runs); }}"
                    );
                    return format!("{{ let runs = 0; setInterval({twice}, {delay}); }}");
                }
                ("Timeout", format!("{callback}, {delay}"))
            }
        };
        format!("cancels.push(clear{kind}.bind(null, set{kind}({arguments}, {})))", self.label())
    }

    /// Anything that a promise can be resolved with.
    fn value(&mut self, rule: Rule) -> String {
        let label = self.label();
        match self.rng.u32(0..5) {
            0 | 1 => label.to_string(),
            2 => format!(
                "({{ then(resolve, reject) {{ log({label}, 'then'); {}; }} }})",
                self.settlement(rule)
            ),
            _ => self.promise(rule),
        }
    }

    /// Calls `resolve` or `reject`, now or later.
    fn settlement(&mut self, rule: Rule) -> String {
        let call = if self.rng.u32(0..4) == 0 {
            format!("reject({})", self.label())
        } else {
            format!("resolve({})", self.value(Rule::Nothing))
        };
        match (self.rng.u32(0..4), rule) {
            (0, _) => format!("process.nextTick(() => {call})"),
            (1, _) => format!("queueMicrotask(() => {call})"),
            (2, Rule::Immediates) => format!("setImmediate(() => {call})"),
            (2, Rule::Timers(delay)) => format!("setTimeout(() => {call}, {delay})"),
            _ => call,
        }
    }

    /// It always settles. Under `InTimer` it does so before the callback's jobs are over.
    fn promise(&mut self, rule: Rule) -> String {
        let label = self.label();
        if self.budget == 0 {
            return format!(
                "Promise.{}({label})",
                if self.rng.u32(0..5) == 0 { "reject" } else { "resolve" }
            );
        }
        self.budget -= 1;
        match (self.rng.u32(0..10), rule) {
            (0, _) => format!("Promise.resolve({})", self.value(rule)),
            (1, _) => format!("new Promise((resolve, reject) => {{ {}; }})", self.settlement(rule)),
            (2, _) => format!("{}.catch({})", self.promise(rule), self.handler(rule)),
            (3, _) => format!("{}.finally({})", self.promise(rule), self.handler(rule)),
            (4, _) => {
                let combinator = ["all", "allSettled", "race", "any"][self.rng.usize(0..4)];
                format!("Promise.{combinator}([{}, {}])", self.value(rule), self.value(rule))
            }
            (5, _) => format!(
                "(async (value) => {{\n{}return {};\n}})({label})",
                self.body(rule, true),
                self.value(rule)
            ),
            (6 | 7, Rule::Immediates) => format!("pause({label})"),
            (6 | 7, Rule::Timers(delay)) => format!("sleep({delay}, {label})"),
            _ => format!("{}.then({})", self.promise(rule), self.handler(rule)),
        }
    }
}
