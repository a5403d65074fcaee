//! The checked-in list of failing tests, each with its reason.

use std::collections::BTreeMap;
use std::path::Path;

use crate::Fallible;
use crate::metadata::excluded_feature;
use crate::pool::Outcome;

#[derive(Default)]
pub struct KnownFailures {
    comments: Vec<String>,
    reasons: BTreeMap<String, String>,
}

impl KnownFailures {
    pub fn read(path: &Path) -> Fallible<KnownFailures> {
        let text = std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let mut known = KnownFailures::default();
        for line in text.lines().filter(|line| !line.is_empty()) {
            if line.starts_with('#') {
                known.comments.push(line.into());
                continue;
            }
            let (test, reason) = line.split_once(": ").ok_or_else(|| format!("{line} has no reason"))?;
            known.reasons.insert(test.into(), reason.into());
        }
        Ok(known)
    }

    pub fn contains(&self, test: &str) -> bool {
        self.reasons.contains_key(test)
    }

    /// Keeps the reasons that are there. A new entry starts with its message.
    pub fn update(&mut self, outcomes: &[Outcome]) {
        for outcome in outcomes {
            let Some(message) = &outcome.failure else {
                self.reasons.remove(&outcome.path);
                continue;
            };
            let reason = excluded_feature(&outcome.features)
                .map_or_else(|| message.clone(), |feature| format!("{feature} is not implemented"));
            self.reasons.entry(outcome.path.clone()).or_insert(reason);
        }
    }

    pub fn write(&self, path: &Path) -> Fallible<()> {
        let entries = self.reasons.iter().map(|(test, reason)| format!("{test}: {reason}"));
        let text: String = self.comments.iter().cloned().chain(entries).map(|line| line + "\n").collect();
        Ok(std::fs::write(path, text)?)
    }
}
