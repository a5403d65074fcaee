//! `--virtual-time`, `--seed` and `pancake explore`. None of this depends on real time.

mod common;

use std::fs;
use std::path::PathBuf;

use common::{Run, pancake, root, run};

fn programs(kind: &str) -> Vec<PathBuf> {
    let folder = fs::read_dir(root().join("js-tests/fixtures/races").join(kind)).unwrap();
    folder.map(|entry| entry.unwrap().path()).collect()
}

fn evaluate(options: &[&str], source: &str) -> Run {
    run(pancake().args(options).args(["-e", source]), "")
}

#[test]
fn every_racy_program_is_found_and_replays() {
    for program in programs("racy") {
        let found = run(pancake().args(["explore", "--runs", "100"]).arg(&program), "");
        assert!(found.stdout.contains("two callbacks run in the other order"), "{}", found.stdout);
        assert_eq!(found.code, Some(1));
        let seed = found.stdout.lines().next().unwrap().rsplit(' ').next().unwrap();
        let shrunk = found.stdout.split("--delays ").nth(1).unwrap().split(' ').next().unwrap();
        for (delays, code) in [(&[][..], 1), (&["--delays", shrunk], 1), (&["--delays", "none"], 0)] {
            let replay = run(pancake().args(["--seed", seed]).args(delays).arg(&program), "");
            assert_eq!(replay.code, Some(code), "{} {delays:?}", program.display());
        }
    }
}

#[test]
fn no_safe_program_fails() {
    for program in programs("safe") {
        let searched = run(pancake().args(["explore", "--runs", "120"]).arg(&program), "");
        assert!(searched.stdout.starts_with("No failure in 120 schedules"), "{}", searched.stdout);
    }
}

#[test]
fn a_seed_gives_one_run_traced_or_not() {
    let source = "const server = require('http').createServer((_, response) => response.end()).listen(0, async () => {
        const { port } = server.address();
        await Promise.all([1, 2, 3].map(async (n) => { await fetch(`http://localhost:${port}`); console.log(n, Date.now()) }));
        console.log(port, Math.random(), performance.now());
        server.close();
    })";
    let output = |options: &[&str]| evaluate(options, source).stdout;
    let first = output(&["--seed", "6"]);
    assert_eq!(first.lines().count(), 4);
    assert_eq!(first, output(&["--seed", "6"]));
    assert_eq!(first, output(&["trace", "--json", "--heap", "--seed", "6"]));
    assert_ne!(first, output(&["--seed", "12"]));
}

#[test]
fn schedules_keep_the_rules() {
    let source = fs::read_to_string(root().join("js-tests/fixtures/schedule-rules.js")).unwrap();
    let searched = evaluate(&["explore", "--runs", "120"], &source);
    assert!(searched.stdout.starts_with("No failure"), "{}", searched.stdout);
}

#[test]
fn a_run_that_never_ends_is_a_failure() {
    let source = "let late = false; const timer = setTimeout(() => (late = true), 50);
        const server = require('net').createServer().listen(0);
        require('fs').stat('.', () => late || server.close())";
    let searched = evaluate(&["explore"], source);
    assert!(
        searched.stdout.contains("It never ends.") && searched.stdout.contains("a server on"),
        "{}",
        searched.stdout
    );
    assert!(evaluate(&["explore", "--timeout", "200"], "for (;;);").stdout.contains("does not end in time"));
}

#[test]
fn other_output_fails_only_when_asked() {
    let source =
        "require('fs').stat('.', () => console.log('file')); setTimeout(() => console.log('timer'), 20)";
    let lenient = evaluate(&["explore", "--runs", "20"], source);
    assert!(lenient.code == Some(0) && lenient.stdout.contains("printed something different"));
    assert_eq!(evaluate(&["explore", "--runs", "20", "--same-output"], source).code, Some(1));
}

#[test]
fn each_run_has_an_empty_temporary_folder() {
    let source = "require('fs').writeFileSync(require('os').tmpdir() + '/taken', '', { flag: 'wx' })";
    assert_eq!(evaluate(&["explore", "--seeds", "5..15"], source).code, Some(0));
}

#[test]
fn a_child_runs_for_real_and_can_reach_the_programs_server() {
    let source = "const server = require('net').createServer((socket) => socket.end('hello')).listen(0, '127.0.0.1', () => {
        const code = `require('net').connect(${server.address().port}, '127.0.0.1').pipe(process.stdout)`;
        require('child_process').execFile(process.execPath, ['-e', code], (_, text) => {
            require('assert').equal(text, 'hello');
            server.close();
        });
    })";
    let searched = evaluate(&["explore", "--runs", "1", "--seed", "2"], source);
    assert!(
        searched.stdout.starts_with("No failure") && searched.stdout.contains("a child process"),
        "{}",
        searched.stdout
    );
}

#[test]
fn a_day_of_timers_ends_on_time() {
    let source = "const start = Date.now(); let ticks = 0;
        const timer = setInterval(() => ++ticks < 86400 || (clearInterval(timer), console.log(Date.now() - start)), 1000)";
    assert_eq!(evaluate(&["--virtual-time"], source).stdout, "86400000\n");
}
