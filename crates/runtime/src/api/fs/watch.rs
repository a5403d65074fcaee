//! `pancake:watch`: changes to files, from one inotify instance for each runtime.

use std::cell::{Cell, RefCell};
use std::os::fd::{AsFd, AsRawFd};
use std::path::PathBuf;
use std::rc::{Rc, Weak};

use mio::unix::SourceFd;
use nix::sys::inotify::{AddWatchFlags as Flags, InitFlags, Inotify, WatchDescriptor};
use pancake_eval::{Call, Completion, Intrinsic, Value, Vm, trace_fields};
use rustc_hash::FxHashMap;

use crate::EventLoop;
use crate::api::checks::text;
use crate::api::method;
use crate::event_loop::{Readiness, Watch, Watcher};
use crate::permissions::Access;
use crate::system_error::During;

pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("add", 2, add),
    method("keepAlive", 1, |vm, call| {
        current(vm).inspect(|changes| changes.watch.keep_alive(call.arg(0).to_boolean()));
        Ok(Value::UNDEFINED)
    }),
    method("remove", 1, remove),
]);

const CHANGES: Flags = Flags::IN_ATTRIB.union(Flags::IN_MODIFY);
const RENAMES: Flags = Flags::IN_CREATE
    .union(Flags::IN_DELETE)
    .union(Flags::IN_DELETE_SELF)
    .union(Flags::IN_MOVE)
    .union(Flags::IN_MOVE_SELF);

struct Changes {
    watch: Watch,
    inotify: Inotify,
    watched: RefCell<FxHashMap<i32, WatchDescriptor>>,
    is_ready: Cell<bool>,
    listener: Value,
}

#[derive(Default)]
struct Current(RefCell<Weak<Changes>>);

trace_fields!(Current {});

fn current(vm: &Vm) -> Option<Rc<Changes>> {
    vm.realm().state::<Current>().0.borrow().upgrade().filter(|changes| changes.watch.is_open())
}

impl Watcher for Changes {
    fn watch(&self) -> &Watch {
        &self.watch
    }

    fn describe(&self) -> String {
        "changes to files".into()
    }

    fn expects_news(&self) -> bool {
        false
    }

    fn notice(&self, readiness: Readiness) {
        self.is_ready.set(self.is_ready.get() || readiness.readable);
    }

    fn next_step(&self) -> Option<&'static str> {
        self.is_ready.get().then_some("fs.watch")
    }

    fn run(&self, vm: &Vm) -> Completion<()> {
        let events = self.inotify.read_events().unwrap_or_default();
        self.is_ready.set(!events.is_empty());
        self.watch.wake(vm);
        let described = events.iter().map(|event| {
            let kind = if CHANGES.contains(event.mask) { "change" } else { "rename" };
            let name = event.name.as_ref().map(|name| (*name.to_string_lossy()).into());
            vm.new_array([event.wd.as_raw().into(), Value::from(kind), name.unwrap_or_default()]).into()
        });
        vm.call(&self.listener, &Value::UNDEFINED, &[vm.new_array(described).into()]).map(drop)
    }
}

fn open(vm: &Vm, listener: &Value) -> Completion<Rc<Changes>> {
    let inotify = Inotify::init(InitFlags::IN_NONBLOCK | InitFlags::IN_CLOEXEC);
    let inotify = inotify.during("watch").map_err(|error| error.throw(vm))?;
    let changes = EventLoop::of(vm).add_watcher(vm, "fs.watch", |watch| Changes {
        watch,
        inotify,
        watched: RefCell::default(),
        is_ready: Cell::new(false),
        listener: listener.clone(),
    });
    let registered = changes.watch.register(&mut SourceFd(&changes.inotify.as_fd().as_raw_fd()));
    registered.during("watch").map_err(|error| error.throw(vm)).inspect_err(|_| changes.watch.close(vm))?;
    vm.realm().state::<Current>().0.replace(Rc::downgrade(&changes));
    Ok(changes)
}

fn add(vm: &Vm, call: Call) -> Completion<Value> {
    Access::Files.require(vm, "fs.watch")?;
    let path = PathBuf::from(text(vm, call, 0)?);
    let changes = current(vm).map_or_else(|| open(vm, call.arg(1)), Ok)?;
    let added = changes.inotify.add_watch(&path, CHANGES | RENAMES);
    let added = added.on("watch", &path).map_err(|error| error.throw(vm))?;
    changes.watched.borrow_mut().insert(added.as_raw(), added);
    Ok(added.as_raw().into())
}

fn remove(vm: &Vm, call: Call) -> Completion<Value> {
    let Some(changes) = current(vm) else { return Ok(Value::UNDEFINED) };
    let removed = call.arg(0).as_int().and_then(|id| changes.watched.borrow_mut().remove(&id));
    // The system has already dropped the watch of a deleted file.
    let _ = removed.map(|descriptor| changes.inotify.rm_watch(descriptor));
    if changes.watched.borrow().is_empty() {
        changes.watch.close(vm);
    }
    Ok(Value::UNDEFINED)
}
