//! The completions come from the help, and the help from the options that exist.

mod common;

use common::{pancake, run};

#[test]
fn every_option_that_is_offered_exists() {
    let script = run(pancake().args(["completions", "fish"]), "").stdout;
    let names: Vec<&str> =
        script.lines().filter_map(|line| line.split_once(" -l ")?.1.split(' ').next()).collect();
    let help = run(pancake().arg("--help"), "").stdout;
    assert_eq!(names.len(), help.lines().filter(|line| line.get(6..8) == Some("--")).count());
    for name in names {
        let is_known = |command: &str| {
            let ran = run(pancake().args([command, &format!("--{name}"), "--help", "--help"]), "");
            !ran.stderr.contains("invalid option")
        };
        assert!(["trace", "view", "explore", "test"].into_iter().any(is_known), "--{name}");
    }
}

#[test]
fn each_shell_gets_the_commands_and_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        let script = run(pancake().args(["completions", shell]), "").stdout;
        assert!(script.contains("explore") && script.contains("max-heap"), "{script}");
    }
    assert_eq!(run(pancake().args(["completions", "other"]), "").code, Some(9));
}
