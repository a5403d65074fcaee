//! The command line, and its errors for people.

mod common;

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use common::{Run, pancake, run};

fn in_folder(files: &[(&str, &[u8])], arguments: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    run(pancake().current_dir(&folder).args(arguments), "")
}

fn file(bytes: &[u8]) -> Run {
    in_folder(&[("main.js", bytes)], &["main.js"])
}

#[test]
fn code_comes_from_options_or_standard_input() {
    let stdout = |arguments: &[&str], input| run(pancake().args(arguments), input).stdout;
    assert_eq!(stdout(&["-e", "console.log(process.argv.slice(1))", "a", "-b"], ""), "[ 'a', '-b' ]\n");
    assert_eq!(stdout(&["-p", "typeof require"], ""), "function\n");
    assert_eq!(stdout(&["-pe", "-1"], ""), "-1\n");
    assert_eq!(stdout(&[], "console.log(await 1)"), "1\n");
    assert_eq!(stdout(&["-", "x"], "console.log(process.argv[2])"), "x\n");
    assert!(stdout(&["--help"], "").starts_with("Usage: pancake"));
    assert_eq!(run(pancake().arg("--nonsense"), "").code, Some(9));
}

#[test]
fn standard_input_is_a_stream() {
    let input = "línea\n".repeat(30_000);
    let stdout = |code| run(pancake().args(["-e", code]), &input).stdout;
    assert_eq!(stdout("process.stdin.pipe(process.stdout)"), input);
    let count = "Array.fromAsync(require('readline').createInterface(process.stdin))
        .then((lines) => console.log(lines.length, new Set(lines)))";
    assert_eq!(stdout(count), "30000 Set(1) { 'línea' }\n");
}

#[test]
fn paused_input_does_not_keep_the_program_alive() {
    let code = "process.stdin.resume(); setTimeout(() => process.stdin.pause())";
    let mut child = pancake().args(["-e", code]).stdin(Stdio::piped()).spawn().unwrap();
    let _still_open = child.stdin.take();
    assert!(child.wait().unwrap().success());
}

#[test]
fn options_and_package_json_choose_the_format() {
    let main: (_, &[u8]) = ("main.js", b"var a; console.log('a' in globalThis, typeof this, typeof b)");
    assert_eq!(in_folder(&[main], &["main", "--module"]).stdout, "false object undefined\n");
    assert_eq!(in_folder(&[main], &["--module", "main.js"]).stdout, "false undefined undefined\n");
    let package: (_, &[u8]) = ("package.json", br#"{ "type": "module" }"#);
    assert_eq!(in_folder(&[main, package], &["main.js"]).stdout, "false undefined undefined\n");
    let arguments = ["--script", "--include", "b.js", "main.js"];
    assert_eq!(in_folder(&[main, ("b.js", b"let b = 1")], &arguments).stdout, "true object number\n");
}

#[test]
fn an_uncaught_error_shows_its_place_its_code_and_its_stack() {
    for ending in ["f()", "await Promise.resolve().then(f)"] {
        let failed = file(format!("function f() {{\n  null.x;\n}}\n{ending}").as_bytes());
        assert_eq!(failed.code, Some(1));
        assert!(
            failed.stderr.contains("main.js:2:8\n2 |   null.x;\n  |        ^\n\nTypeError: "),
            "{}",
            failed.stderr
        );
        assert!(failed.stderr.contains("\n    at f ("));
    }
}

#[test]
fn the_frame_of_a_minified_line_is_short() {
    let failed = file(format!("{0}missing;{0}", "1+1;".repeat(10_000)).as_bytes());
    assert!(failed.stderr.contains("main.js:1:40001\n") && failed.stderr.len() < 800, "{}", failed.stderr);
}

#[test]
fn errors_name_their_cause() {
    assert!(
        file(b"function Test262Error() {} throw new Test262Error()").stderr.contains("Uncaught Test262Error")
    );
    assert!(file("console.log(“hi”)".as_bytes()).stderr.contains("curly quote"));
    assert!(file(b"require('node:dgram')").stderr.contains("Pancake does not have node:dgram"));
    assert_eq!(in_folder(&[], &["gone.js"]).stderr, "pancake: cannot read gone.js: there is no such file\n");
    assert_eq!(in_folder(&[], &["."]).stderr, "pancake: cannot read .: it is a folder, with no index.js\n");
}

#[test]
fn source_runs_however_it_was_saved() {
    let text = "\u{FEFF}console.log(`é\r\n`.length, 'é')\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(file(text.as_bytes()).stdout, "2 é\n");
    assert_eq!(file(&utf16).stdout, "2 é\n");
    let latin1 = file(b"console.log('\xE9')");
    assert_eq!(latin1.stdout, "\u{FFFD}\n");
    assert!(latin1.stderr.contains("is not valid UTF-8"));
}

#[test]
fn output_keeps_its_order_across_both_streams_up_to_an_exit() {
    let source = "for (let i = 0; i < 9999; i++) (i % 100 ? console.log : console.error)(i); process.exit()";
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut child =
        pancake().args(["-e", source]).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    let mut output = String::new();
    reader.read_to_string(&mut output).unwrap();
    assert!(child.wait().unwrap().success());
    assert!(output.lines().eq((0..9999).map(|number| number.to_string())));
}

#[test]
fn output_appears_during_a_long_computation() {
    let source = "for (let i = 0; i <= 100; i++) console.log(i); for (;;);";
    let mut child = pancake().args(["-e", source]).stdout(Stdio::piped()).spawn().unwrap();
    let last = BufReader::new(child.stdout.take().unwrap()).lines().nth(100);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(last.unwrap().unwrap(), "100");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let mut command = pancake();
    let mut child = command
        .args(["-e", "for (;;) console.log(1)"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn a_global_that_only_node_has_is_named_as_missing() {
    assert!(
        file(b"new WebSocket('')")
            .stderr
            .contains("Pancake does not have WebSocket. See docs/node-compatibility.md")
    );
    assert!(!file(b"WebSockets").stderr.contains("Pancake does not have"));
}
