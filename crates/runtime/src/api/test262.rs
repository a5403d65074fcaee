//! `$262` and `print`, as test262's `INTERPRETING.md` defines them.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use num_bigint::BigInt;
use pancake_eval::{
    ArrayBuffer, Bytes, Call, Completion, Interrupter, Intrinsic, Member, Object, Realm, Source, SourceFile,
    Value, Vm, key,
};

use crate::sync::lock;
use crate::{Options, Runtime, STACK_SIZE, State, Stream};

pub static GLOBALS: &[Member] = &[Member::object("$262", &HOST), Member::method("print", 1, print)];

static HOST: Intrinsic = Intrinsic::object(&[
    Member::getter("global", |vm, _| Ok(vm.global_this().into())),
    Member::method("createRealm", 0, create_realm),
    Member::method("evalScript", 1, eval_script),
    Member::method("detachArrayBuffer", 1, detach_array_buffer),
    Member::method("gc", 0, super::collect_garbage),
    Member::object("agent", &AGENT),
]);

static AGENT: Intrinsic = Intrinsic::object(&[
    Member::method("start", 1, start),
    Member::method("broadcast", 2, broadcast),
    Member::method("receiveBroadcast", 1, receive_broadcast),
    Member::method("report", 1, report),
    Member::method("getReport", 0, get_report),
    Member::method("sleep", 1, sleep),
    Member::method("leaving", 0, leaving),
    Member::method("monotonicNow", 0, super::performance::now),
]);

fn print(vm: &Vm, call: Call) -> Completion<Value> {
    let words: Completion<Vec<_>> =
        call.args().iter().map(|word| Ok(vm.to_string(word)?.to_string())).collect();
    State::of(vm).write(vm, Stream::Stdout, (words?.join(" ") + "\n").as_bytes())?;
    Ok(Value::UNDEFINED)
}

fn create_realm(vm: &Vm, _: Call) -> Completion<Value> {
    let realm: Realm = vm.new_realm();
    realm.define_members(&realm.global_this(), GLOBALS);
    Ok(realm.intrinsic(&HOST).into())
}

fn eval_script(vm: &Vm, call: Call) -> Completion<Value> {
    let source = Source::from_utf16(&vm.to_string(call.arg(0))?.units().to_utf16());
    let script = vm.realm().compile_script(SourceFile::new("[evalScript]", source));
    vm.run_script(&script.map_err(|error| error.throw(vm))?)
}

fn buffer_argument<'a>(vm: &Vm, call: Call<'a>, is_shared: bool) -> Completion<&'a ArrayBuffer> {
    let buffer = call.arg(0).payload::<ArrayBuffer>().filter(|buffer| buffer.is_shared == is_shared);
    buffer.ok_or_else(|| {
        vm.type_error(if is_shared { "Not a SharedArrayBuffer" } else { "Not an ArrayBuffer" })
    })
}

fn detach_array_buffer(vm: &Vm, call: Call) -> Completion<Value> {
    buffer_argument(vm, call, false)?.detach();
    Ok(Value::NULL)
}

/// What one runtime knows of the agents, each of which is another runtime on a thread of its own.
#[derive(Default)]
pub struct Agents {
    reports: RefCell<Reports>,
    started: RefCell<Vec<Agent>>,
    /// In an agent, what it gave to `receiveBroadcast`.
    receiver: RefCell<Option<Value>>,
}

type Reports = Arc<Mutex<VecDeque<Vec<u16>>>>;

struct Agent {
    broadcasts: Sender<Broadcast>,
    interrupter: Interrupter,
}

impl Drop for Agent {
    fn drop(&mut self) {
        self.interrupter.interrupt();
    }
}

struct Broadcast {
    bytes: Arc<Bytes>,
    is_resizable: bool,
    id: Result<i32, BigInt>,
    /// The sender waits until every agent has dropped this.
    receipt: Sender<()>,
}

fn start(vm: &Vm, call: Call) -> Completion<Value> {
    let (state, source) = (State::of(vm), vm.to_string(call.arg(0))?.to_string());
    let (reports, output) = (state.agents.reports.borrow().clone(), state.output.clone());
    let ((broadcasts, inbox), (announce, running)) = (mpsc::channel(), mpsc::channel());
    let run = move || {
        let runtime = Runtime::new(Options { output, test262_host: true, ..Options::default() });
        State::of(runtime.vm()).agents.reports.replace(reports);
        let _ = announce.send(runtime.vm().interrupter().clone());
        if let Err(thrown) = run_agent(&runtime, source, &inbox)
            && let Ok(error) = runtime.vm().catch(thrown)
        {
            // A test that waits for a report then fails with this, and not with a time-out.
            let _ =
                runtime.vm().to_string(&error).map(|text| push_report(runtime.vm(), text.units().to_utf16()));
        }
    };
    let spawned = thread::Builder::new().stack_size(STACK_SIZE).spawn(run);
    let interrupter = spawned.ok().and_then(|_| running.recv().ok());
    let interrupter = interrupter.ok_or_else(|| vm.range_error("Cannot start another agent"))?;
    state.agents.started.borrow_mut().push(Agent { broadcasts, interrupter });
    Ok(Value::UNDEFINED)
}

fn run_agent(runtime: &Runtime, source: String, inbox: &Receiver<Broadcast>) -> Completion<()> {
    let vm = runtime.vm();
    runtime.run_script(SourceFile::new("[agent]", source))?;
    runtime.run_loop()?;
    let receiver = || State::of(vm).agents.receiver.borrow().clone();
    while let Some(receiver) = receiver()
        && let Ok(Broadcast { bytes, is_resizable, id, receipt }) = inbox.recv()
    {
        drop(receipt);
        let class = vm.get(&vm.global_this(), key!("SharedArrayBuffer"))?;
        let prototype = vm.get_from_value(&class, key!("prototype"))?;
        let buffer = Object::with_payload(prototype.as_object(), ArrayBuffer::new(bytes, true, is_resizable));
        vm.call(&receiver, &Value::UNDEFINED, &[buffer.into(), id.map_or_else(Value::from, Value::from)])?;
        runtime.run_loop()?;
    }
    Ok(())
}

fn broadcast(vm: &Vm, call: Call) -> Completion<Value> {
    let buffer = buffer_argument(vm, call, true)?;
    let id = match call.arg(1).as_big_int() {
        Some(id) => Err(BigInt::clone(id)),
        None => Ok(vm.to_int32(call.arg(1))?),
    };
    let (receipt, receipts) = mpsc::channel();
    State::of(vm).agents.started.borrow_mut().retain(|agent| {
        let (bytes, is_resizable) = (buffer.bytes.clone(), buffer.is_resizable);
        agent
            .broadcasts
            .send(Broadcast { bytes, is_resizable, id: id.clone(), receipt: receipt.clone() })
            .is_ok()
    });
    drop(receipt);
    let _ = receipts.recv();
    Ok(Value::UNDEFINED)
}

fn receive_broadcast(vm: &Vm, call: Call) -> Completion<Value> {
    vm.require_callable(call.arg(0))?;
    State::of(vm).agents.receiver.replace(Some(call.arg(0).clone()));
    Ok(Value::UNDEFINED)
}

fn leaving(vm: &Vm, _: Call) -> Completion<Value> {
    State::of(vm).agents.receiver.take();
    Ok(Value::UNDEFINED)
}

fn with_reports<T>(vm: &Vm, change: impl FnOnce(&mut VecDeque<Vec<u16>>) -> T) -> T {
    change(&mut lock(&State::of(vm).agents.reports.borrow()))
}

fn push_report(vm: &Vm, text: Vec<u16>) {
    with_reports(vm, |reports| reports.push_back(text));
}

fn report(vm: &Vm, call: Call) -> Completion<Value> {
    push_report(vm, vm.to_string(call.arg(0))?.units().to_utf16());
    Ok(Value::UNDEFINED)
}

fn get_report(vm: &Vm, _: Call) -> Completion<Value> {
    let text = with_reports(vm, VecDeque::pop_front);
    Ok(text.map_or(Value::NULL, |text| pancake_eval::JsString::from(text.as_slice()).into()))
}

fn sleep(vm: &Vm, call: Call) -> Completion<Value> {
    thread::sleep(Duration::try_from_secs_f64(vm.to_number(call.arg(0))? / 1000.0).unwrap_or_default());
    Ok(Value::UNDEFINED)
}
