//! Keeps the docs true: their listings are the files that they name, and their `console` blocks are
//! what the commands print. `PANCAKE_UPDATE_DOCS=1` rewrites both.

mod common;

use std::fs;

use common::{pancake, root, run};

fn output_of(command: &str) -> String {
    let words: Vec<&str> = command.strip_prefix("$ pancake ").unwrap().split(' ').collect();
    let ran = run(pancake().current_dir(root()).args(&words), "");
    if words[0] == "trace" { ran.stderr } else { ran.stdout }
}

fn refreshed(page: &str) -> String {
    let mut parts: Vec<String> = page.split("```").map(String::from).collect();
    for index in (1..parts.len()).step_by(2) {
        let listed =
            parts[index - 1].lines().last().and_then(|line| line.strip_prefix("<!-- ")?.strip_suffix(" -->"));
        if let Some(path) = listed {
            let source = fs::read_to_string(root().join(path)).unwrap();
            parts[index] = format!("js\n{source}");
        } else if let Some(command) =
            parts[index].strip_prefix("console\n").and_then(|block| block.lines().next())
        {
            parts[index] = format!("console\n{command}\n{}", output_of(command));
        }
    }
    parts.join("```")
}

#[test]
fn listings_and_outputs_are_current() {
    for name in ["README.md", "docs/event-loop.md", "docs/finding-races.md"] {
        let page = fs::read_to_string(root().join(name)).unwrap();
        let current = refreshed(&page);
        if std::env::var_os("PANCAKE_UPDATE_DOCS").is_some() {
            fs::write(root().join(name), current).unwrap();
        } else {
            let difference = page.lines().zip(current.lines()).find(|(written, real)| written != real);
            assert!(page == current, "{name} is out of date: {difference:#?}");
        }
    }
}
