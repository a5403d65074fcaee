//! What a search found, in words.

use std::fmt::Write;
use std::io;

use pancake_inspect::explore::{
    Explanation, Findings, Mention, Run, Schedule, Search, Verdict, explain, shrink,
};
use pancake_inspect::printable;

use crate::arguments::{Action, Arguments};

pub fn unscheduled_note(kinds: &[&str]) -> String {
    format!("a seed cannot schedule {}. That ran for real, so a replay may differ.", kinds.join(" or "))
}

fn indented(text: &str) -> String {
    const MOST_LINES: usize = 30;
    let lines: Vec<&str> = text.trim_end().lines().collect();
    lines[lines.len().saturating_sub(MOST_LINES)..]
        .iter()
        .map(|line| format!("    {}", printable(line)).trim_end().to_owned() + "\n")
        .collect()
}

fn first_difference(usual: &str, other: &str) -> String {
    let same = usual.lines().zip(other.lines()).take_while(|(usual, other)| usual == other).count();
    let line = |text: &str| text.lines().nth(same).map_or("(nothing)".into(), printable);
    format!("    line {} is usually: {}\n    in this run it is: {}\n", same + 1, line(usual), line(other))
}

fn describe_failure(run: &Run, usual: &Run) -> String {
    match run.verdict {
        Verdict::Passed => {
            format!("It prints something different:\n{}", first_difference(&usual.stdout, &run.stdout))
        }
        Verdict::Exited(code) => {
            let output = if run.stderr.is_empty() { &run.stdout } else { &run.stderr };
            format!(
                "It exits with code {code}{}\n{}",
                if output.is_empty() { "." } else { ":" },
                indented(output)
            )
        }
        Verdict::NeverEnded => format!("It never ends.\n{}{}", indented(&run.waiting), indented(&run.stderr)),
        Verdict::TimedOut => {
            format!("It does not end in time:\n{}", indented(&run.stderr))
        }
    }
}

fn describe_mention(lead: &str, mention: &Mention) -> String {
    let at = mention.at.as_ref().map(|(place, source)| format!("{:1$}{place}  {source}\n", "", lead.len()));
    format!("{lead}{}\n{}", mention.what, at.unwrap_or_default())
}

fn describe_cause(explanation: &Explanation) -> String {
    let mut text = String::from(match explanation.delays.len() {
        0 => "It needs no delay: the seed's Math.random is enough.\n",
        1 => "One delay is enough:\n",
        _ => "These delays are enough:\n",
    });
    text.extend(explanation.delays.iter().map(|delay| describe_mention("  - ", delay)));
    if let Some([first, second]) = &explanation.swapped {
        text += "\nThen two callbacks run in the other order than in a passing run:\n";
        text +=
            &(describe_mention("  now first:     ", first) + &describe_mention("  usually first: ", second));
    }
    text
}

/// The words of a command that name the program, quoted for a shell.
fn program_words(arguments: &Arguments) -> String {
    let mut words: Vec<String> =
        arguments.includes.iter().flat_map(|path| ["--include".into(), path.display().to_string()]).collect();
    words.extend(
        arguments
            .format
            .map(|format| if format == pancake::Format::Module { "--module" } else { "--script" }.into()),
    );
    words.extend(arguments.is_sandboxed.then(|| "--sandbox".into()));
    words.extend(arguments.expose_gc.then(|| "--expose-gc".into()));
    words.extend(arguments.tests.runs_only_marked.then(|| "--test-only".into()));
    words.extend(
        arguments.tests.name_patterns.iter().flat_map(|it| ["--test-name-pattern".into(), it.clone()]),
    );
    match &arguments.action {
        Action::File(path) => words.push(path.display().to_string()),
        Action::Eval(code) => words.extend(["-e".into(), code.clone()]),
        _ => words.push("-".into()),
    }
    words.extend(
        arguments.program.iter().skip(usize::from(!matches!(arguments.action, Action::Eval(_)))).cloned(),
    );
    printable(&shell_words::join(words))
}

fn describe_race(
    search: &Search,
    findings: &Findings,
    schedule: &Schedule,
    failed: &Run,
    (runner, program): (&str, &str),
) -> io::Result<String> {
    let (seed, runs) = (schedule.seed, findings.runs);
    let mut text = format!("Found a failure on run {runs}, with --seed {seed}\n\n");
    let shrunk = shrink(search, findings)?;
    let explained =
        shrunk.map(|shrunk| Ok::<_, io::Error>((explain(search, findings, &shrunk)?, shrunk))).transpose()?;
    let Some((explanation, shrunk)) = explained.filter(|(explanation, _)| explanation.is_confirmed) else {
        let _ = write!(
            text,
            "{}\nIt did not fail again on a replay, so it depends on something besides the schedule.\n",
            describe_failure(failed, &findings.usual)
        );
        return Ok(text + &format!("\nTry it:  {runner} --seed {seed} {program}\n"));
    };
    let options = format!("--seed {seed} --delays {}", shrunk.delays.unwrap_or_default());
    let _ = write!(
        text,
        "{}\n{}\n",
        describe_failure(&explanation.replay, &findings.usual),
        describe_cause(&explanation)
    );
    let _ = write!(
        text,
        "It failed again on a replay.\n  Replay it:  {runner} {options} {program}\n  Watch it:   pancake view {options} {program}\n"
    );
    Ok(text)
}

pub fn describe(
    arguments: &Arguments,
    search: &Search,
    findings: &Findings,
    seconds: f64,
) -> io::Result<String> {
    let seeds = &search.seeds;
    let (program, fails_anyway) = (program_words(arguments), findings.usual.verdict != Verdict::Passed);
    let runner = if arguments.explores_tests { "pancake test" } else { "pancake" };
    let mut report = match &findings.failure {
        Some((schedule, run)) => describe_race(search, findings, schedule, run, (runner, &program))?,
        None if fails_anyway => format!(
            "The program fails with no delay at all.\n\n{}\n  Replay it:  {runner} --seed {} --delays none {program}\n",
            describe_failure(&findings.usual, &findings.usual),
            seeds.start
        ),
        None => format!(
            "No failure in {} schedules (seeds {}..{}, {seconds:.1} s).\n",
            findings.runs, seeds.start, seeds.end
        ),
    };
    if let Some((count, seed, output)) = findings.other_output.as_ref().filter(|_| findings.failure.is_none())
    {
        let difference = first_difference(&findings.usual.stdout, output);
        let _ = write!(
            report,
            "\n{count} of them printed something different, first seed {seed}. --same-output makes that a failure.\n{difference}"
        );
    }
    if !findings.unscheduled.is_empty() {
        let _ = write!(report, "\nNote: {}\n", unscheduled_note(&findings.unscheduled));
    }
    Ok(report)
}
