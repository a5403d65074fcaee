//! `pancake trace`, `--warn-blocking` and `--why-alive`.

mod common;

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use common::{Run, pancake, root, run};
use serde_json::Value;

/// The run, and the text that it wrote to its `-o` file.
fn written(command: &[&str], source: &str) -> (Run, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("main.js"), source).unwrap();
    let ran = run(pancake().current_dir(&folder).args(command).args(["-o", "out", "main.js"]), "");
    (ran, fs::read_to_string(folder.path().join("out")).unwrap())
}

fn parsed(trace: &str) -> Vec<Value> {
    trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn events(options: &[&str], source: &str) -> Vec<Value> {
    parsed(&written(&[&["trace", "--json"], options].concat(), source).1)
}

fn of_kind<'a>(events: &'a [Value], kind: &'a str) -> impl DoubleEndedIterator<Item = &'a Value> {
    events.iter().filter(move |event| event["event"] == kind)
}

#[test]
fn frames_are_named_as_they_were_called() {
    let source = "function first() { console.log(1) } first(); setTimeout(console.log); new Map(); [1].at(0)";
    let names: Vec<_> = of_kind(&events(&[], source), "push").map(|push| push["name"].clone()).collect();
    assert_eq!(
        names,
        ["(top level)", "first", "console.log", "setTimeout", "new Map", "Array.at", "console.log"]
    );
}

#[test]
fn libraries_are_folded_unless_asked_for() {
    let source = "require('stream').Readable.from(['a']).on('data', function heard() {})";
    let pushes = |options| {
        of_kind(&events(options, source), "push").map(|it| it["name"].to_string()).collect::<Vec<_>>()
    };
    let (folded, all) = (pushes(&[]), pushes(&["--all"]));
    assert_eq!(
        folded,
        ["(top level)", "require", "Readable.from", "Readable.on", "heard"].map(|it| format!("{it:?}"))
    );
    assert!(all.len() > 50);
}

#[test]
fn watching_runs_no_getter_and_no_trap() {
    let source = "const say = () => console.log('ran');
        const traps = new Proxy({}, { get: () => say });
        const values = [new Proxy({}, traps), new Proxy(() => {}, traps), { get a() { say() }, get constructor() { say() } },
            Object.create(new Proxy({}, traps)), Object.defineProperty(new Error(), 'message', { get: say }),
            Object.defineProperty(() => {}, 'name', { get: say }), Object.defineProperty([], 0, { get: say })];
        function keep(value) { const held = { value }; return value }
        for (const value of values) keep(value);";
    let (ran, trace) = written(&["trace", "--json", "--heap"], source);
    assert_eq!((ran.code, &*ran.stdout), (Some(0), ""));
    assert!(trace.contains("(getter)"));
}

#[test]
fn the_heap_shows_aliases_changes_and_deaths() {
    let events =
        events(&["--heap"], "let a = { n: 1 };\nlet b = a;\nb.n = 2;\na = b = null;\nconsole.log(0);");
    let both =
        of_kind(&events, "variables").find(|it| it["variables"].as_array().unwrap().len() == 2).unwrap();
    let id = &both["variables"][0]["value"]["object"];
    assert!(id.is_number() && *id == both["variables"][1]["value"]["object"]);
    let values: Vec<_> =
        of_kind(&events, "object").map(|it| it["entries"][0]["value"]["text"].clone()).collect();
    assert_eq!(values, ["1", "2"]);
    assert_eq!(of_kind(&events, "sweep").next().unwrap()["objects"][0], *id);
}

#[test]
fn a_variable_shows_only_in_its_scope() {
    let events = events(&["--heap"], "{ const a = 1; a; }\n{ const b = 2; b; }\n0;");
    let names = |it: &Value| {
        it["variables"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect::<String>()
    };
    assert_eq!(of_kind(&events, "variables").map(names).collect::<Vec<_>>(), ["a", "", "b", ""]);
}

#[test]
fn a_trace_ends_properly_after_an_error_or_at_its_limit() {
    let crashed = events(&[], "setTimeout(function fail() { throw new Error('no') })");
    assert_eq!(of_kind(&crashed, "pop").next_back().unwrap()["how"], "throw");
    assert_eq!(crashed.last().unwrap()["code"], 1);

    let (ran, trace) = written(
        &["trace", "--json", "--max-steps", "10"],
        "for (let i = 0; i < 1e5; i++) (() => {})(); console.log('on')",
    );
    let kinds: Vec<_> = parsed(&trace).iter().rev().take(2).map(|it| it["event"].clone()).collect();
    assert_eq!((&*ran.stdout, kinds), ("on\n", vec!["end".into(), "limit".into()]));
    assert!(ran.stderr.contains("--max-steps"));
}

#[test]
fn a_programs_text_stays_text() {
    let source = "console.log('</script><!--<script>\\x1b[2J')";
    let page = written(&["view", "--no-open"], source).1;
    assert!(page.contains("\\u003c/script>\\u003c!--") && !page.contains("<!--<script>"));
    assert!(!written(&["trace"], source).1.contains('\x1b'));
}

#[test]
fn a_saved_trace_opens_and_a_bad_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let view = |text: &str| {
        fs::write(folder.path().join("saved.jsonl"), text).unwrap();
        run(pancake().current_dir(&folder).args(["view", "--no-open", "-o", "page.html", "saved.jsonl"]), "")
    };
    let saved = fs::read_to_string(root().join("js-tests/fixtures/traces/version-1.jsonl")).unwrap();
    for text in [saved.clone(), format!("\u{feff}{}\r\n", saved.replace('\n', "\r\n"))] {
        assert_eq!(view(&text).code, Some(0));
        let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
        let embedded = page
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(&line[line.find("{\"event\"")?..]).ok());
        assert_eq!(embedded.collect::<Vec<_>>(), parsed(&saved));
    }
    assert_eq!(view(&saved[..saved.len() - 10]).code, Some(0));
    assert!(view(&saved.replacen("\"version\":1", "\"version\":99", 1)).stderr.contains("version 99"));
    assert!(view(&saved.replacen("\"push\"", "push", 1)).stderr.contains("line 3"));
    assert!(view("[]").stderr.contains("it is no trace"));
}

#[test]
fn a_trace_does_not_write_over_a_program() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("main.js"), "1").unwrap();
    assert_eq!(
        run(pancake().current_dir(&folder).args(["trace", "-o", "main.js", "main.js"]), "").code,
        Some(1)
    );
    assert_eq!(fs::read_to_string(folder.path().join("main.js")).unwrap(), "1");
}

#[test]
fn chromes_format_nests_and_has_an_arrow_to_each_task() {
    let trace: Value = serde_json::from_str(
        &written(&["trace", "--chrome"], "setTimeout(() => queueMicrotask(() => {}))").1,
    )
    .unwrap();
    let (mut open, mut arrows) = (VecDeque::new(), HashMap::<String, String>::new());
    for event in trace["traceEvents"].as_array().unwrap() {
        match event["ph"].as_str().unwrap() {
            "B" => open.push_back(event["ts"].as_f64().unwrap()),
            "E" => assert!(open.pop_back().unwrap() < event["ts"].as_f64().unwrap()),
            end @ ("s" | "f") => arrows.entry(event["id"].to_string()).or_default().push_str(end),
            _ => {}
        }
    }
    assert!(open.is_empty());
    assert_eq!(arrows.into_values().collect::<Vec<_>>(), ["sf", "sf"]);
}

#[test]
fn a_blocking_callback_is_named() {
    let source = "function spin() { const end = Date.now() + 600; while (Date.now() < end); }\nsetTimeout(function slow() { spin() })";
    let warnings = run(pancake().args(["--warn-blocking", "300", "-e", source]), "").stderr;
    assert!(
        warnings.contains("`slow` ([eval]:2:12), a callback for setTimeout, blocked the loop for"),
        "{warnings}"
    );
}

#[test]
fn awaits_that_never_finished_are_listed() {
    let source =
        "async function stuck() { await new Promise(() => {}) }\nstuck(); stuck(); (async () => await 1)()";
    let report = run(pancake().args(["--why-alive", "-e", source]), "").stderr;
    assert_eq!(report, "These never got past an await:\n  - 2 times: `stuck`, at [eval]:1:26\n");
}

#[cfg(unix)]
#[test]
fn ctrl_c_says_what_kept_it_alive_and_ends_the_trace() {
    let folder = tempfile::tempdir().unwrap();
    let source = "function start() { setInterval(function poll() {}, 1e6) }\nstart(); setTimeout(() => {}, 1e6).unref();
        require('net').createServer().listen(0, '127.0.0.1', () => console.log('ready'))";
    let mut command = pancake();
    command.current_dir(&folder).args(["trace", "--json", "-o", "out", "--why-alive", "-e", source]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    run(pancake().args(["-e", &format!("process.kill({}, 'SIGINT')", child.id())]), "");
    let output = child.wait_with_output().unwrap();
    let report = String::from_utf8(output.stderr).unwrap();
    assert!(report.contains("a server on 127.0.0.1:") && report.contains("\n      at [eval]:3:"), "{report}");
    assert!(
        report.contains("setInterval for `poll`") && report.contains("at start ([eval]:1:20)"),
        "{report}"
    );
    assert!(!report.contains("setTimeout"));
    assert_eq!(parsed(&fs::read_to_string(folder.path().join("out")).unwrap()).last().unwrap()["code"], 130);
}

#[test]
fn the_repl_traces_functions_that_have_already_run() {
    let input = "function f() { return 1 }\nf()\n.trace f()\nf()\nvoid setTimeout(f, 1e6)\n.loop\n.exit\n";
    let session = run(pancake().arg("-i"), input).stdout;
    assert_eq!(session.matches("`f` is pushed").count(), 1, "{session}");
    assert!(session.contains("The loop is waiting for:\n  - setTimeout for `f`"), "{session}");
}
