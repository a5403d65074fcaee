//! `spawnSync`: feeds and drains a child's pipes on JavaScript's thread, until they close and it exits.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::Signal;
use pancake_eval::{Call, Completion, Value, Vm, key};

use super::launch::{Child, failure, launch};
use crate::api::buffer::{Encoding, new_buffer, require_data};
use crate::api::class::record;
use crate::api::process::signals;
use crate::system_error::During;

/// An interrupt waits no longer than this.
const LONGEST_SLEEP: Duration = Duration::from_millis(50);

struct Pipe<'a> {
    /// `None` once it is done with.
    socket: Option<UnixStream>,
    /// What is left to write, if this is the child's input.
    input: Option<&'a [u8]>,
    output: Vec<u8>,
}

impl Pipe<'_> {
    fn interest(&self) -> Option<PollFd<'_>> {
        let flags = if self.input.is_some() { PollFlags::POLLOUT } else { PollFlags::POLLIN };
        Some(PollFd::new(self.socket.as_ref()?.as_fd(), flags))
    }

    fn step(&mut self) -> io::Result<()> {
        let Some(socket) = &mut self.socket else { return Ok(()) };
        let is_done = match &mut self.input {
            Some([]) => Ok(true),
            Some(input) => {
                socket.write(input).map(|count| *input = &input[count..]).map(|()| input.is_empty())
            }
            None => {
                const SHARE: u64 = 64 << 10;
                socket.take(SHARE).read_to_end(&mut self.output).map(|count| (count as u64) < SHARE)
            }
        };
        match is_done {
            Ok(false) => Ok(()),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => Ok(()),
            done => {
                self.socket.take().inspect(|socket| drop(socket.shutdown(Shutdown::Both)));
                done.map(drop)
            }
        }
    }
}

struct Limits {
    /// It is a limit on another process, which no clock of ours advances, so it is in real time.
    deadline: Option<Instant>,
    most_bytes: f64,
    signal: Option<Signal>,
}

/// `spawnSync(plan, { input, timeout, maxBuffer, killSignal })`
pub fn spawn(vm: &Vm, call: Call) -> Completion<Value> {
    let get = |key| vm.get_from_value(call.arg(1), key);
    let input = require_data(vm, "options.input", &get(key!("input"))?, Encoding::Utf8)?;
    let timeout = get(key!("timeout"))?.as_number().filter(|&millis| millis > 0.0);
    let limits = Limits {
        deadline: timeout.and_then(|millis| Instant::now().checked_add(Duration::from_millis(millis as u64))),
        most_bytes: get(key!("maxBuffer"))?.as_number().unwrap_or(f64::INFINITY),
        signal: signals::signal_or_probe(vm, &get(key!("killSignal"))?)?,
    };
    // The child's exit shows as the end of one more pipe.
    let (exit, herald) = UnixStream::pair().during("socketpair").map_err(|error| error.throw(vm))?;
    let (sockets, child) = launch(vm, call.arg(0), move || drop(herald))?;
    let child = match child {
        Ok(child) => child,
        Err(error) => return Ok(record(vm, [("failure", failure(vm, &error))]).into()),
    };
    let is_piped: Vec<bool> = sockets.iter().map(Option::is_some).collect();
    let pipe =
        |(index, socket)| Pipe { socket, input: (index == 0).then_some(&input[..]), output: Vec::new() };
    let mut pipes: Vec<Pipe> = sockets.into_iter().chain([Some(exit)]).enumerate().map(pipe).collect();
    let error = pump(vm, &child, &mut pipes, &limits).inspect_err(|_| drop(child.signal(limits.signal)))?;
    let output = pipes.iter().zip(is_piped).map(|(pipe, is_piped)| match is_piped && pipe.input.is_none() {
        true => new_buffer(vm, &pipe.output).map(Value::from),
        false => Ok(Value::NULL),
    });
    let (output, [status, signal]) = (output.collect::<Completion<Vec<_>>>()?, child.code_and_signal());
    let failure = error.map(|error| failure(vm, &error)).unwrap_or_default();
    let output = vm.new_array(output).into();
    let pid = child.id().into();
    Ok(record(
        vm,
        [("failure", failure), ("status", status), ("signal", signal), ("output", output), ("pid", pid)],
    )
    .into())
}

/// Gives the first thing that went wrong. The last pipe is the one that closes on exit.
fn pump(vm: &Vm, child: &Child, pipes: &mut [Pipe], limits: &Limits) -> Completion<Option<io::Error>> {
    let mut sockets = pipes.iter().filter_map(|pipe| pipe.socket.as_ref());
    let (mut error, mut is_killed) = (sockets.try_for_each(|it| it.set_nonblocking(true)).err(), false);
    loop {
        let mut interests: Vec<PollFd> = pipes.iter().filter_map(Pipe::interest).collect();
        if interests.is_empty() {
            return Ok(error);
        }
        let left = || Some(limits.deadline?.saturating_duration_since(Instant::now()));
        let sleep = left().filter(|_| !is_killed).unwrap_or(LONGEST_SLEEP).min(LONGEST_SLEEP);
        let _ = poll(&mut interests, PollTimeout::from(sleep.as_millis() as u8 + 1));
        vm.poll()?;
        for pipe in pipes.iter_mut() {
            error = error.or(pipe.step().err());
        }
        let received = pipes.iter().map(|pipe| pipe.output.len()).sum();
        vm.check_size(received)?;
        let is_full = received as f64 > limits.most_bytes;
        if !is_killed && (is_full || left() == Some(Duration::ZERO)) {
            is_killed = true;
            error = error.or(Some(if is_full { Errno::ENOBUFS } else { Errno::ETIMEDOUT }.into()));
            let _ = child.signal(limits.signal);
            // The child's own children may keep these open.
            pipes.iter_mut().rev().skip(1).for_each(|pipe| pipe.socket = None);
        }
    }
}
