//! The REPL, through a pipe and through a pseudo-terminal.

mod common;

use common::{pancake, run};

/// All that follows the greeting, without the prompts.
fn piped(input: &str) -> String {
    let session = run(pancake().arg("-i"), input);
    assert_eq!((session.code, &*session.stderr), (Some(0), ""));
    session.stdout.split_once('\n').unwrap().1.replace("... ", "").replace("> ", "")
}

#[test]
fn statements_go_on_over_lines_and_outlive_errors() {
    let input = "let a = [\n1,\n]\nmissing\n_error.name\n{ a }\n_.a\n{ b:\n1, c: 2 }\n(\n.break\n{ let z }\n";
    let expected = "undefined\nUncaught ReferenceError: missing is not defined\n'ReferenceError'\n\
        { a: [ 1 ] }\n[ 1 ]\n{ b: 1, c: 2 }\nundefined\n";
    assert_eq!(piped(input), expected);
    assert!(piped("1 +* 2\n3\n").ends_with("\n3\n"));
}

#[test]
fn top_level_await_keeps_its_declarations() {
    let input = "const a = await new Promise((done) => setTimeout(done, 5, 2))\nawait a + 1\n\
        await Promise.reject(4)\nawait new Promise(() => {})\n(async () => await a)().constructor.name\n";
    assert_eq!(
        piped(input),
        "undefined\n3\nUncaught 4\nNothing is left that could finish this await.\n'Promise'\n"
    );
}

#[test]
fn a_session_can_be_saved_and_loaded() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my session.js").display().to_string();
    piped(&format!("function twice(n) {{\n  return n * 2\n}}\n.save {path}\n"));
    assert_eq!(piped(&format!(".load {path}\ntwice(4)\n.exit\n5\n")), "undefined\n8\n");
    assert!(piped(".help\n").contains(".save"));
}

#[cfg(unix)]
mod terminal {
    use std::path::Path;

    use rexpect::session::{PtySession, spawn_command};

    /// The editor turns bracketed paste on when it takes the terminal.
    const EDITING: &str = "\x1b[?2004h";

    fn start(history: &Path) -> PtySession {
        let mut command = super::pancake();
        command.env("TERM", "xterm").env("PANCAKE_HISTORY", history).env_remove("NO_COLOR");
        let mut terminal = spawn_command(command, Some(60_000)).unwrap();
        terminal.exp_string(EDITING).unwrap();
        terminal
    }

    fn press(terminal: &mut PtySession, keys: &str, expected: &[&str]) {
        terminal.send(keys).and_then(|_| terminal.flush()).unwrap();
        expected.iter().for_each(|text| drop(terminal.exp_string(text).unwrap()));
    }

    #[test]
    fn a_timer_prints_above_the_line_being_typed() {
        let mut terminal = start(Path::new(""));
        press(&mut terminal, "void setInterval(() => console.log('ti' + 'ck'), 50)\r", &[EDITING]);
        press(&mut terminal, "half", &["half", "tick", "> half"]);
    }

    #[test]
    fn control_c_stops_a_runaway_and_keeps_the_variables() {
        let mut terminal = start(Path::new(""));
        for runaway in [
            "for (;;);",
            "(async () => { for (;;) await 0 })()",
            "await new Promise(() => setTimeout(Object, 1e6))",
        ] {
            press(
                &mut terminal,
                &format!("var kept = 20; console.log('go' + 'ing'); {runaway}\r"),
                &["going"],
            );
            press(&mut terminal, "\x03", &["Interrupted", EDITING]);
        }
        press(
            &mut terminal,
            "void setInterval(() => { console.log('stu' + 'ck'); for (;;); }, 50)\r",
            &["stuck"],
        );
        press(&mut terminal, "\x03", &["Interrupted", EDITING]);
        for change in ["on", "off"] {
            let line = format!("process.{change}('SIGINT', Object); console.log('go' + 'ing'); for (;;);\r");
            press(&mut terminal, &line, &["going"]);
            press(&mut terminal, "\x03", &["Interrupted", EDITING]);
        }
        press(&mut terminal, "kept * 333\r", &["6660", EDITING]);
    }

    #[test]
    fn completion_runs_no_getter() {
        let mut terminal = start(Path::new(""));
        press(
            &mut terminal,
            "let runs = 700, o = { get trap() { runs++; return o }, pancakes: 1 }\r",
            &[EDITING],
        );
        press(&mut terminal, "o.trap.pan\t\x15o.pan\t + runs + 76\r", &["777"]);
    }

    #[test]
    fn a_paste_is_highlighted_run_whole_and_kept_in_the_history() {
        let folder = tempfile::tempdir().unwrap();
        let history = folder.path().join("history");
        let mut terminal = start(&history);
        press(
            &mut terminal,
            "\x1b[200~let n = [111]\n  .pop() * 3; n\x1b[201~\r",
            &["\x1b[35mlet", "333", EDITING],
        );
        press(&mut terminal, "\x04", &[]);
        terminal.exp_eof().unwrap();
        press(&mut start(&history), "\x1b[A\r", &["333"]);
    }
}
