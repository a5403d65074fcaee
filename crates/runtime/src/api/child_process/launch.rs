//! From a plan, as `js/types/child_process.d.ts` describes it, to a running child.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::sync::{Arc, mpsc};
use std::thread;

use command_fds::{CommandFdExt, FdMapping};
use nix::errno::Errno;
use nix::sys::signal::Signal;
use pancake_eval::{Completion, Value, Vm, key};
use process_wrap::std::{CommandWrap, CommandWrapper, ProcessSession};
use shared_child::SharedChild;
use shared_child::unix::SharedChildExt;

use crate::State;
use crate::api::checks::texts;
use crate::api::class::record;
use crate::api::process::environment;
use crate::permissions::Access;
use crate::system_error::errno_of;

/// The thread that waits for a child does nothing else.
const WAITER_STACK: usize = 128 << 10;

#[derive(Clone)]
pub struct Child(Arc<SharedChild>);

impl Child {
    pub fn id(&self) -> u32 {
        self.0.id()
    }

    /// Once the child is reaped this does nothing, since its id may be another's by then.
    pub fn signal(&self, signal: Option<Signal>) -> io::Result<()> {
        self.0.send_signal(signal.map_or(0, |signal| signal as i32))
    }

    /// How it ended. One of the two is `null`.
    pub fn code_and_signal(&self) -> [Value; 2] {
        let status = self.0.try_wait().ok().flatten();
        let signal = status.and_then(|status| status.signal()).map(Signal::try_from);
        let name = signal.map(|signal| signal.map_or("", Signal::as_str).into());
        [
            status.and_then(|status| status.code()).map_or(Value::NULL, Value::from),
            name.unwrap_or(Value::NULL),
        ]
    }
}

/// `{ errno, code }`
pub fn failure(vm: &Vm, error: &io::Error) -> Value {
    let errno = errno_of(error);
    record(vm, [("errno", (-(errno as i32)).into()), ("code", format!("{errno:?}").into())]).into()
}

/// For each of the child's descriptors, our end if it is a pipe.
pub type Pipes = Vec<Option<UnixStream>>;

/// `on_exit` is called on another thread. If the child does not start, its pipes are at their end.
pub fn launch(
    vm: &Vm,
    plan: &Value,
    on_exit: impl FnOnce() + Send + 'static,
) -> Completion<(Pipes, io::Result<Child>)> {
    Access::Processes.require(vm, "node:child_process")?;
    crate::net::begin_unscheduled(vm, "a child process");
    let get = |key| vm.get_from_value(plan, key);
    let mut command = Command::new(vm.to_string(&get(key!("file"))?)?.to_string());
    if let [first, rest @ ..] = &texts(vm, &get(key!("args"))?)?[..] {
        command.arg0(first).args(rest);
    }
    command.env_clear().envs(environment::pairs(vm, &get(key!("env"))?)?);
    if let Some(folder) = get(key!("cwd"))?.as_string() {
        command.current_dir(folder.to_string());
    }
    if let Some(user) = get(key!("uid"))?.as_number() {
        command.uid(user as u32);
    }
    if let Some(group) = get(key!("gid"))?.as_number() {
        command.gid(group as u32);
    }
    let (is_detached, stdio) =
        (get(key!("detached"))?.to_boolean(), vm.iterable_to_list(&get(key!("stdio"))?)?);
    // What we have printed comes before what the child prints.
    State::of(vm).flush(vm)?;
    let mut pipes = Vec::new();
    let child =
        attach(vm, &mut command, &stdio, &mut pipes).and_then(|()| start(command, is_detached, on_exit));
    Ok((pipes, child))
}

fn attach(vm: &Vm, command: &mut Command, stdio: &[Value], pipes: &mut Pipes) -> io::Result<()> {
    let mut mappings = Vec::new();
    for (child_fd, wanted) in (0..).zip(stdio) {
        let (ours, theirs): (_, Option<OwnedFd>) = match wanted.as_number() {
            Some(number) => {
                let (file, _) = State::of(vm).descriptors.find(vm, number as i32).ok_or(Errno::EBADF)?;
                (None, Some(File::try_clone(&file)?.into()))
            }
            None if wanted.is_nullish() => (None, None),
            None => UnixStream::pair().map(|(ours, theirs)| (Some(ours), Some(theirs.into())))?,
        };
        pipes.push(ours);
        let standard = |end: Option<OwnedFd>| end.map_or_else(Stdio::null, Stdio::from);
        match child_fd {
            0 => _ = command.stdin(standard(theirs)),
            1 => _ = command.stdout(standard(theirs)),
            2 => _ = command.stderr(standard(theirs)),
            _ => mappings.extend(theirs.map(|parent_fd| FdMapping { parent_fd, child_fd })),
        }
    }
    // Mapping needs a `fork`, which a large heap makes slow.
    if !mappings.is_empty() {
        command.fd_mappings(mappings).map_err(io::Error::other)?;
    }
    Ok(())
}

fn start(
    mut command: Command,
    is_detached: bool,
    on_exit: impl FnOnce() + Send + 'static,
) -> io::Result<Child> {
    if is_detached {
        ProcessSession.pre_spawn(&mut command, &CommandWrap::with_new("", |_| ()))?;
    }
    // The thread comes first, so that no child is ever without one.
    let (sender, started) = mpsc::channel::<Child>();
    thread::Builder::new().stack_size(WAITER_STACK).spawn(move || {
        if let Ok(child) = started.recv() {
            let _ = child.0.wait();
            on_exit();
        }
    })?;
    let child = Child(Arc::new(SharedChild::spawn(&mut command)?));
    let _ = sender.send(child.clone());
    Ok(child)
}
