//! Printing the failures, the tables and the figures.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};

use crate::Options;
use crate::known::KnownFailures;
use crate::metadata::excluded_feature;
use crate::pool::{Outcome, TIMED_OUT};
use crate::worker::CRASHED;

/// How many surprises are printed without `--verbose`.
const MOST_LISTED: usize = 20;

#[derive(Default)]
struct Tally {
    passed: usize,
    total: usize,
}

impl Tally {
    fn add(&mut self, outcome: &Outcome) {
        self.passed += usize::from(outcome.failure.is_none());
        self.total += 1;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // Rounded down, so that only a full pass shows 100.
        let percent = (self.passed * 10_000).checked_div(self.total).unwrap_or(0) as f64 / 100.0;
        write!(
            formatter,
            "{:>7} {:>7} {:>7} {percent:>7.2}%",
            self.total,
            self.passed,
            self.total - self.passed
        )
    }
}

fn print_table<'a>(title: &str, rows: impl Iterator<Item = (&'a str, &'a Outcome)>) -> io::Result<()> {
    let mut tallies = BTreeMap::<&str, Tally>::new();
    rows.for_each(|(name, outcome)| tallies.entry(name).or_default().add(outcome));
    writeln!(io::stdout(), "\n{title:<52}   tests  passed  failed")?;
    tallies.iter().try_for_each(|(name, tally)| writeln!(io::stdout(), "{name:<52} {tally}"))
}

fn folder(path: &str, depth: usize) -> &str {
    path.match_indices('/').take(depth).last().map_or("", |(end, _)| &path[..end])
}

/// Whether the failures are exactly the known ones.
pub fn print(outcomes: &[Outcome], known: &KnownFailures, options: &Options) -> io::Result<bool> {
    let mut out = io::stdout();
    let is_surprise = |outcome: &&Outcome| outcome.failure.is_some() != known.contains(&outcome.path);
    let is_listed =
        |outcome: &&Outcome| is_surprise(outcome) || options.is_verbose && outcome.failure.is_some();
    let most = if options.is_verbose { usize::MAX } else { MOST_LISTED };
    for outcome in outcomes.iter().filter(is_listed).take(most) {
        match &outcome.failure {
            Some(message) => writeln!(out, "FAIL {}: {message}", outcome.path)?,
            None => writeln!(out, "PASS {}: it is listed as failing", outcome.path)?,
        }
    }

    print_table("Folder", outcomes.iter().map(|outcome| (folder(&outcome.path, options.depth), outcome)))?;
    if options.shows_features {
        let rows =
            outcomes.iter().flat_map(|test| test.features.iter().map(move |name| (name.as_str(), test)));
        print_table("Feature", rows)?;
    }
    let aimed_at = outcomes.iter().filter(|outcome| excluded_feature(&outcome.features).is_none());
    let all = outcomes.iter().map(|outcome| ("All tests", outcome));
    print_table("Total", all.chain(aimed_at.map(|outcome| ("Without the excluded features", outcome))))?;

    let failures = || outcomes.iter().filter_map(|outcome| outcome.failure.as_ref());
    let count = |kind| failures().filter(|message| message.starts_with(kind)).count();
    let (failed, passed): (Vec<_>, Vec<_>) =
        outcomes.iter().filter(is_surprise).partition(|outcome| outcome.failure.is_some());
    writeln!(out, "\n{} crashes, {} time-outs", count(CRASHED), count(TIMED_OUT))?;
    writeln!(out, "{} new failures, {} passes that are listed as failing", failed.len(), passed.len())?;
    Ok(failed.is_empty() && passed.is_empty())
}
