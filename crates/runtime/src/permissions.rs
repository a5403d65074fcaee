//! What a program may reach outside its runtime.
//!
//! Each is checked where a native function meets the system, so no JavaScript can get round it.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use pancake_eval::{Attributes, Completion, ErrorKind, Object, Value, Vm, key};

use crate::errors::coded_error;
use crate::{Phase, State};

/// By default nothing is granted. Workers get what their parent has.
#[derive(Clone, Debug, Default)]
pub struct Permissions {
    /// `node:fs`, and modules from anywhere.
    pub files: bool,
    /// Connecting, listening and looking names up. A Unix socket also needs `files`.
    pub network: bool,
    /// Starting processes, which can then do anything; signals; and changing this process's working
    /// directory, mask and terminal mode.
    pub processes: bool,
    /// The process's environment variables, and facts about its user and machine.
    pub environment: bool,
    /// Without `files`, the one folder that modules may come from.
    pub modules: Option<PathBuf>,
}

impl Permissions {
    pub fn all() -> Permissions {
        Permissions { files: true, network: true, processes: true, environment: true, modules: None }
    }

    /// Judges where a path really leads or, if to nothing, the nearest folder above it that exists.
    /// So the answer does not tell which files there are elsewhere.
    pub(crate) fn may_load(&self, path: &Path) -> bool {
        let is_within = |folder: &PathBuf| {
            let real = path.ancestors().find_map(|path| path.canonicalize().ok());
            Some(real?.starts_with(folder.canonicalize().ok()?))
        };
        self.files || self.modules.as_ref().and_then(is_within).unwrap_or(false)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Access {
    Files,
    Network,
    Processes,
    Environment,
}

impl Access {
    /// Whether it is granted, its name in [`Permissions`], and the nearest of Node's names.
    fn row(self, vm: &Vm) -> (bool, &'static str, &'static str) {
        let granted = &State::of(vm).options.permissions;
        match self {
            Access::Files => (granted.files, "files", "FileSystem"),
            Access::Network => (granted.network, "network", "Net"),
            Access::Processes => (granted.processes, "processes", "ChildProcess"),
            Access::Environment => (granted.environment, "environment", "Environment"),
        }
    }

    pub fn is_granted(self, vm: &Vm) -> bool {
        self.row(vm).0
    }

    /// `what` is the API or the resource that was asked for.
    #[cold]
    pub fn denial(self, vm: &Vm, what: impl Display) -> Object {
        let (_, name, node_name) = self.row(vm);
        let message = format!(
            "Access to this API has been restricted: {what} needs the '{name}' permission, which a sandbox lacks"
        );
        let error = coded_error(vm, ErrorKind::Error, "ERR_ACCESS_DENIED", message);
        error.insert(key!("permission"), node_name, Attributes::ALL);
        error
    }

    /// Tells a callback in a later turn, as a real failure would, when the caller's listeners are in place.
    pub fn deny_later(self, vm: &Vm, what: &'static str, callback: &Value) {
        let (denial, callback) = (self.denial(vm, what), callback.clone());
        let tell = move |vm: &Vm| vm.call(&callback, &Value::UNDEFINED, &[denial.into()]).map(drop);
        State::of(vm).event_loop.defer(vm, Phase::Pending, what, tell);
    }

    pub fn require(self, vm: &Vm, what: &str) -> Completion<()> {
        if self.is_granted(vm) { Ok(()) } else { Err(vm.throw(self.denial(vm, what))) }
    }
}

pub fn require_loadable(vm: &Vm, path: &Path) -> Completion<()> {
    let state = State::of(vm);
    if state.options.permissions.may_load(path) || state.modules.entries.borrow().contains(path) {
        return Ok(());
    }
    Err(vm.throw(Access::Files.denial(vm, format_args!("loading {}", path.display()))))
}
