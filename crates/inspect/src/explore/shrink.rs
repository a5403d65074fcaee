//! Cuts a failing schedule down to the fewest and shortest delays that still fail in the same way.

use std::io;
use std::time::{Duration, Instant};

use super::run::Runner;
use super::{Delays, Findings, Run, Schedule, Search};

/// A slow program gets a longer schedule, not a longer wait.
const PATIENCE: Duration = Duration::from_secs(20);

type List = Vec<(u32, u32)>;

struct Shrinker<'a> {
    search: &'a Search<'a>,
    runner: Runner<'a>,
    usual: &'a Run,
    failed: &'a Run,
    seed: u64,
    began: Instant,
}

impl Shrinker<'_> {
    fn fails(&self, delays: &[(u32, u32)]) -> io::Result<bool> {
        if self.began.elapsed() > PATIENCE {
            return Ok(false);
        }
        let run = self.runner.run(&Schedule { seed: self.seed, delays: Some(Delays(delays.to_vec())) })?;
        Ok(run.verdict == self.failed.verdict && self.search.is_failure(&run, self.usual))
    }

    /// Delta debugging: takes out ever smaller parts.
    fn remove(&self, mut delays: List) -> io::Result<List> {
        let mut size = delays.len();
        while size > 0 {
            let (before, mut start) = (delays.len(), 0);
            while start < delays.len() {
                let rest = [&delays[..start], &delays[(start + size).min(delays.len())..]].concat();
                if self.fails(&rest)? { delays = rest } else { start += size }
            }
            size = if size == 1 && delays.len() < before { 1 } else { size / 2 };
        }
        Ok(delays)
    }

    /// Two delays in one chain can often be one that is as long as both.
    fn merge(&self, delays: &List) -> io::Result<Option<List>> {
        const MOST_TRIED: usize = 12;
        let indices = 0..delays.len().min(MOST_TRIED);
        for (from, into) in indices.clone().flat_map(|from| indices.clone().map(move |into| (from, into))) {
            let mut merged = delays.clone();
            merged[into].1 += delays[from].1;
            merged.remove(from);
            if from != into && self.fails(&merged)? {
                return Ok(Some(merged));
            }
        }
        Ok(None)
    }

    fn shorten(&self, mut delays: List) -> io::Result<List> {
        for index in 0..delays.len() {
            let (mut passing, mut failing) = (0, delays[index].1);
            while failing - passing > 1 {
                delays[index].1 = u32::midpoint(passing, failing);
                if self.fails(&delays)? { failing = delays[index].1 } else { passing = delays[index].1 }
            }
            delays[index].1 = failing;
        }
        Ok(delays)
    }
}

/// `None` if there is no failure, or it does not replay.
pub fn shrink(search: &Search, findings: &Findings) -> io::Result<Option<Schedule>> {
    let Some((Schedule { seed, .. }, failed)) = &findings.failure else { return Ok(None) };
    let (runner, usual) = (findings.runner(search.subject), &findings.usual);
    let shrinker = Shrinker { search, runner, usual, failed, seed: *seed, began: Instant::now() };
    if !shrinker.fails(&failed.delays.0)? {
        return Ok(None);
    }
    let mut delays = shrinker.remove(failed.delays.0.clone())?;
    while let Some(merged) = shrinker.merge(&delays)? {
        delays = shrinker.remove(merged)?;
    }
    let shortest = shrinker.shorten(delays)?;
    Ok(Some(Schedule { seed: *seed, delays: Some(Delays(shrinker.remove(shortest)?)) }))
}
