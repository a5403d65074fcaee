//! One Markdown table per suite, printed a row at a time.

use crate::engine::{Engine, Measurement};
use crate::suites::Program;

pub struct Table {
    /// For each peer, the logarithms of its time over Pancake's.
    log_ratios: Vec<Vec<f64>>,
}

pub fn print_row(cells: impl IntoIterator<Item = impl std::fmt::Display>) {
    println!("|{}", cells.into_iter().map(|cell| format!(" {cell} |")).collect::<String>());
}

pub fn print_header(cells: &[impl std::fmt::Display]) {
    print_row(cells);
    print_row(cells.iter().map(|_| "---"));
}

impl Table {
    pub fn start(sample: &Program, engines: &[Engine]) -> Table {
        let peers = || engines[1..].iter().filter(|engine| engine.is_peer_for(sample));
        let mut header = vec![sample.suite.clone(), "Pancake, s".into()];
        header.extend(peers().map(|peer| format!("× {}", peer.name)));
        header.extend(["Peak MB, each", "Collector", "Longest pause, ms"].map(String::from));
        print_header(&header);
        Table { log_ratios: peers().map(|_| Vec::new()).collect() }
    }

    /// Pancake's run comes first. A ratio over 1 means that Pancake is faster.
    pub fn add_row(&mut self, name: &str, runs: &[Option<Measurement>]) {
        let runs: Vec<&Measurement> = runs.iter().flatten().collect();
        let seconds = runs[0].time.as_secs_f64();
        let mut cells = vec![name.to_owned(), format!("{seconds:.*}", if seconds < 0.01 { 4 } else { 3 })];
        for (run, log_ratios) in runs[1..].iter().zip(&mut self.log_ratios) {
            let ratio = run.time.div_duration_f64(runs[0].time);
            log_ratios.push(ratio.ln());
            cells.push(format!("{ratio:.2}"));
        }
        cells.push(runs.iter().map(|run| (run.peak_bytes >> 20).to_string()).collect::<Vec<_>>().join(" / "));
        let [all, longest] = runs[0].collecting.unwrap_or_default();
        cells.push(format!("{:.0}%", 100.0 * all.div_duration_f64(runs[0].time)));
        cells.push(format!("{:.0}", longest.as_secs_f64() * 1000.0));
        print_row(cells);
    }

    pub fn finish(self) {
        let mean =
            |logs: &Vec<f64>| format!("**{:.2}**", (logs.iter().sum::<f64>() / logs.len() as f64).exp());
        let means = self.log_ratios.iter().map(mean);
        print_row(
            ["Geometric mean".into(), String::new()]
                .into_iter()
                .chain(means)
                .chain([const { String::new() }; 3]),
        );
        println!();
    }
}
