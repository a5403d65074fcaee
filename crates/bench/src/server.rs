//! A hello server under `wrk`, on loopback.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::Outcome;
use crate::engine::{Engine, Role};
use crate::report::{print_header, print_row};

const SECONDS: u32 = 5;

/// It is ended when it is dropped.
struct Server(Child, String);

impl Server {
    fn start(engine: &Engine) -> Outcome<Server> {
        let program = Path::new(env!("CARGO_MANIFEST_DIR")).join("servers/hello.js");
        let mut server =
            Server(Command::new(&engine.program).arg(program).stdout(Stdio::piped()).spawn()?, String::new());
        BufReader::new(server.0.stdout.as_mut().ok_or("the output is not piped")?)
            .read_line(&mut server.1)?;
        Ok(server)
    }

    /// Requests a second, and how many failed.
    fn load(&self, connections: u32, seconds: u32) -> Outcome<(f64, u64)> {
        // wrk needs a descriptor for each connection.
        let mut command = Command::new("sh");
        command.args(["-c", "ulimit -n \"$(ulimit -Hn)\"; exec wrk \"$@\"", "sh", "-t1", "--timeout", "10s"]);
        command.args([
            format!("-c{connections}"),
            format!("-d{seconds}s"),
            format!("http://127.0.0.1:{}/", self.1.trim()),
        ]);
        let report = String::from_utf8(command.output()?.stdout)?;
        let after = |label| report.lines().find_map(|line| line.trim().strip_prefix(label));
        let rate = after("Requests/sec:").ok_or("wrk gave no rate")?.trim().parse()?;
        let errors = [after("Socket errors:"), after("Non-2xx or 3xx responses:")].into_iter().flatten();
        Ok((
            rate,
            errors.flat_map(|line| line.split([' ', ','])).filter_map(|word| word.parse::<u64>().ok()).sum(),
        ))
    }

    fn resident_megabytes(&self) -> Outcome<u64> {
        let listing = Command::new("ps").args(["-o", "rss=", "-p", &self.0.id().to_string()]).output()?;
        Ok(String::from_utf8(listing.stdout)?.trim().parse::<u64>()? >> 10)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub fn run(engines: &[Engine], runs: u32) -> Outcome<()> {
    let engines: Vec<&Engine> =
        engines.iter().filter(|it| matches!(it.role, Role::Pancake | Role::Node)).collect();
    if Command::new("wrk").arg("-v").output().is_err() {
        eprintln!("pancake-bench: wrk is not installed, so the server is left out");
        return Ok(());
    }
    print_header(&[
        "server",
        "Requests a second, each",
        "× node",
        "Errors, each",
        "MB after warming up, each",
        "MB at the end, each",
    ]);
    for connections in [50, 10_000] {
        let servers = engines.iter().map(|engine| Server::start(engine)).collect::<Outcome<Vec<_>>>()?;
        let warm = |server: &Server| server.load(connections, 2).and_then(|_| server.resident_megabytes());
        let before = servers.iter().map(warm).collect::<Outcome<Vec<_>>>()?;
        let (mut rates, mut errors) = (vec![0.0f64; servers.len()], vec![0; servers.len()]);
        for (index, server) in (0..runs).flat_map(|_| servers.iter().enumerate()) {
            let (rate, failed) = server.load(connections, SECONDS)?;
            (rates[index], errors[index]) = (rates[index].max(rate), errors[index] + failed);
        }
        let after = servers.iter().map(Server::resident_megabytes).collect::<Outcome<Vec<_>>>()?;
        let each = |numbers: Vec<u64>| numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(" / ");
        let ratio = rates.get(1).map(|peer| format!("{:.2}", rates[0] / peer)).unwrap_or_default();
        let rates = each(rates.iter().map(|&rate| rate as u64).collect());
        print_row([
            format!("{connections} connections"),
            rates,
            ratio,
            each(errors),
            each(before),
            each(after),
        ]);
    }
    println!();
    Ok(())
}
