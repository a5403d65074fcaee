//! `pancake completions SHELL`. The commands and options are read from the help, so the two agree.

use crate::arguments::HELP;

/// A line of the help such as `  -o, --output FILE      Write there`.
struct Row {
    names: Vec<&'static str>,
    takes_value: bool,
    summary: &'static str,
}

fn rows(is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = Row> {
    let sections = HELP.split("\n\n").filter(move |section| is_wanted(section));
    // A row is an option, or has a gap before its summary. The rest is prose.
    let is_row = |line: &&str| line.get(6..8) == Some("--") || line.trim().contains("  ");
    sections.flat_map(str::lines).filter(is_row).filter_map(|line| {
        let is_name = |word: &&str| word.starts_with('-');
        let is_value = |word: &&str| word.chars().all(|letter| letter.is_ascii_uppercase() || letter == '.');
        let mut words = line.split_whitespace().peekable();
        let mut names = vec![words.next()?.trim_end_matches(',')];
        names.extend(words.next_if(is_name));
        let value = words.next_if(is_value);
        let summary = line.split_once(value.unwrap_or(names[names.len() - 1]))?.1.trim();
        Some(Row { names, takes_value: value.is_some(), summary })
    })
}

pub fn script(shell: &str) -> Result<String, &'static str> {
    let commands: Vec<Row> = rows(|section| section.starts_with("Commands")).collect();
    let options: Vec<Row> = rows(|section| section.starts_with("Options")).collect();
    let names = |rows: &[Row]| rows.iter().flat_map(|row| row.names.clone()).collect::<Vec<_>>().join(" ");
    let (command_names, option_names) = (names(&commands), names(&options));
    Ok(match shell {
        "bash" => format!(
            r#"_pancake() {{
  local word=${{COMP_WORDS[COMP_CWORD]}}
  if [[ $word == -* ]]; then
    COMPREPLY=($(compgen -W '{option_names}' -- "$word"))
  elif ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W '{command_names}' -f -- "$word")
  fi
}}
complete -o default -o filenames -F _pancake pancake
"#
        ),
        "zsh" => format!(
            r#"#compdef pancake
_pancake() {{
  if [[ $PREFIX == -* ]]; then
    compadd -- {option_names}
  else
    ((CURRENT == 2)) && compadd -- {command_names}
    _files
  fi
}}
if [[ $funcstack[1] == _pancake ]]; then _pancake "$@"; else compdef _pancake pancake; fi
"#
        ),
        "fish" => commands.iter().chain(&options).map(fish_line).collect(),
        _ => return Err("it should be bash, zsh or fish"),
    })
}

fn fish_line(row: &Row) -> String {
    let flag = |name: &&str| match (name.strip_prefix("--"), name.strip_prefix('-')) {
        (Some(long), _) => format!(" -l {long}"),
        (_, Some(short)) => format!(" -s {short}"),
        _ => format!(" -n __fish_use_subcommand -a {name}"),
    };
    let flags: String = row.names.iter().map(flag).collect();
    let value = if row.takes_value && row.names[0].starts_with('-') { " -r" } else { "" };
    format!("complete -c pancake{flags}{value} -d {}\n", shell_words::quote(row.summary))
}
