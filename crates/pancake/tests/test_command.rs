//! `pancake test`.

mod common;

use std::fs;

use common::{Run, pancake, run};
use tempfile::TempDir;

fn project(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, source) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("const {{ test }} = require('node:test');\n{source}")).unwrap();
    }
    folder
}

fn test(folder: &TempDir, words: &[&str]) -> Run {
    run(pancake().current_dir(folder).arg("test").args(words), "")
}

/// Each result, without its duration.
fn results(run: &Run) -> Vec<&str> {
    let lines = run.stdout.lines().take_while(|line| !line.starts_with("ℹ tests"));
    lines.filter(|line| line.starts_with(['✔', '✖'])).map(|line| line.split(" (").next().unwrap()).collect()
}

#[test]
fn files_are_found_by_nodes_rules() {
    let folder = project(&[
        ("a.test.js", "globalThis.leak = 1; process.chdir('/'); test('a')"),
        ("lib/b_test.cjs", "test('b', (t) => t.assert.equal(globalThis.leak, undefined))"),
        ("lib/other.js", "test('other')"),
        ("node_modules/x/x.test.js", "test('package')"),
        ("test/deep/c.ts", "test('c' as string)"),
    ]);
    let all = test(&folder, &[]);
    assert_eq!((results(&all), all.code), (vec!["✔ a", "✔ b", "✔ c"], Some(0)));
    assert_eq!(all.stdout.matches("ℹ tests").count(), 1);
    assert_eq!(results(&test(&folder, &["test", "lib"])), ["✔ b", "✔ c"]);
    assert_eq!(results(&test(&folder, &["**/o*.js"])), ["✔ other"]);
    for (word, problem) in [("none", "no such file"), ("*.mjs", "found no test files")] {
        let refused = test(&folder, &[word]);
        assert!(refused.stderr.contains(problem) && refused.code == Some(1), "{}", refused.stderr);
    }
}

#[test]
fn a_file_that_crashes_stalls_or_exits_fails_alone() {
    let folder = project(&[
        ("a.test.js", "throw new Error('at the top')"),
        ("b.test.js", "test('stalls', () => new Promise(() => {})); test('goes on')"),
        ("c.test.js", "test('exits', () => process.exit(0))"),
        ("d.test.js", "test('passes')"),
    ]);
    let all = test(&folder, &[]);
    assert_eq!(results(&all), ["✖ a.test.js", "✖ stalls", "✔ goes on", "✖ exits", "✔ passes"]);
    assert!(all.stderr.contains("at the top"));
    for file in ["a.test.js", "b.test.js", "c.test.js"] {
        assert_eq!(test(&folder, &[file]).code, Some(1), "{file}");
    }
}

#[test]
fn options_choose_tests_and_the_clock() {
    let source = "test.only('one'); test('a day', () => new Promise((end) => setTimeout(end, 864e5)))";
    let folder = project(&[("test.js", source)]);
    assert_eq!(results(&test(&folder, &["--virtual-time"])), ["✔ one", "✔ a day"]);
    assert_eq!(results(&test(&folder, &["--test-only"])), ["✔ one"]);
    assert_eq!(results(&test(&folder, &["--seed", "1", "--test-name-pattern", "/DAY/i"])), ["✔ a day"]);
    assert_eq!(test(&folder, &["--runs", "5"]).code, Some(9));
}

#[test]
fn a_search_names_the_test_and_its_replay_fails() {
    let read = "const read = require('fs').promises.readFile(__filename)";
    let racy = format!(
        "test('fine'); test('is read in time', async (t) => {{
            let text; {read}.then((it) => text = it);
            await new Promise((end) => setTimeout(end, 50));
            t.assert.ok(text);
        }})"
    );
    let folder = project(&[
        ("a.test.js", &format!("test('safe', () => {{ {read}; return read }})")),
        ("b.test.js", &racy),
    ]);
    let found = test(&folder, &["--explore", "--runs", "50", "--same-output"]);
    assert!(found.stdout.starts_with("▶ a.test.js\nNo failure in 50 schedules"), "{}", found.stdout);
    assert!(found.stdout.contains("✖ is read in time") && found.code == Some(1), "{}", found.stdout);
    let command =
        found.stdout.lines().find_map(|line| line.strip_prefix("  Replay it:  pancake test ")).unwrap();
    let replay = test(&folder, &command.split(' ').collect::<Vec<_>>());
    assert_eq!(results(&replay), ["✔ fine", "✖ is read in time"]);
}
