//! The three seams of the loop: its clock, its operations and its observer.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use pancake_eval::{Event, Failure, Observer, SourceFile, Stop};
use pancake_runtime::{CapturedOutput, Options, Phase, Runtime, Stream, VirtualClock};

fn virtual_runtime(seed: u64) -> (Runtime, Arc<CapturedOutput>) {
    let (clock, output) =
        (Rc::new(VirtualClock::new(Duration::from_secs(5), seed)), Arc::<CapturedOutput>::default());
    (Runtime::new(Options { clock, output: output.clone(), ..Options::default() }), output)
}

fn start(runtime: &Runtime, source: &str) {
    runtime.run_script(SourceFile::new("test", source.to_owned())).unwrap();
}

fn virtual_output(seed: u64, source: &str) -> String {
    let (runtime, output) = virtual_runtime(seed);
    start(&runtime, source);
    runtime.run_loop().unwrap();
    output.take(Stream::Stdout)
}

#[test]
fn a_virtual_clock_jumps_and_all_its_readers_agree() {
    let source =
        "setTimeout(() => console.log(Date.now(), performance.now() | 0, process.hrtime()[0]), 86400000)";
    assert_eq!(virtual_output(0, source), "86405000 86400000 86400\n");
}

#[test]
fn endless_immediates_reach_a_virtual_timer() {
    let source = "let waits = true; setTimeout(() => console.log(waits = false), 5);
        (function spin() { if (waits) setImmediate(spin) })()";
    assert_eq!(virtual_output(0, source), "false\n");
}

#[test]
fn the_seed_decides_random_numbers() {
    let [first, again, other] = [1, 1, 2].map(|seed| virtual_output(seed, "console.log(Math.random())"));
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn a_stream_keeps_its_order_and_holds_up_no_other() {
    let (runtime, output) = virtual_runtime(0);
    let (vm, event_loop) = (runtime.vm(), runtime.event_loop());
    let (stream, (release, released)) = (Some(event_loop.new_stream()), mpsc::channel());
    let log = |vm: &pancake_eval::Vm, text: &str| vm.eval(&format!("console.log('{text}')").into()).map(drop);
    event_loop.start_operation(vm, "slow", stream, move || released.recv().unwrap(), log).unwrap();
    event_loop.start_operation(vm, "quick", stream, || "second", log).unwrap();
    let unblock = move |vm: &pancake_eval::Vm, text| log(vm, text).map(|()| release.send("first").unwrap());
    event_loop.start_operation(vm, "other", None, || "unrelated", unblock).unwrap();
    start(&runtime, "setTimeout(() => console.log('timer'), 3600000)");
    runtime.run_loop().unwrap();
    assert_eq!(output.take(Stream::Stdout), "unrelated\nfirst\nsecond\ntimer\n");
}

#[derive(Default)]
struct Recorder(RefCell<Vec<String>>);

impl Observer for Recorder {
    fn on_event(&self, _: &pancake_eval::Vm, event: &Event) {
        self.0.borrow_mut().extend(match event {
            Event::Enqueue { queue, id, cause, .. } => Some(format!("+{queue} {id} {cause}")),
            Event::Dequeue { queue, id } => Some(format!("-{queue} {id}")),
            _ => None,
        });
    }
}

#[test]
fn the_observer_sees_every_queue_in_the_order_of_the_phases() {
    let ((runtime, _), recorder) = (virtual_runtime(0), Rc::<Recorder>::default());
    let (vm, event_loop) = (runtime.vm(), runtime.event_loop());
    vm.add_observer(recorder.clone());
    event_loop.defer(vm, Phase::Close, "closing", |_| Ok(()));
    event_loop.begin_operation(vm, "reading", |_, ()| Ok(())).unwrap().complete(());
    drop(event_loop.begin_operation(vm, "abandoned", |_, ()| unreachable!()).unwrap());
    start(
        &runtime,
        "const f = () => {}; setTimeout(f, 50); setImmediate(f); queueMicrotask(f); process.nextTick(f)",
    );
    runtime.run_loop().unwrap();
    let expected = "+close 0 closing, +immediate 0 setImmediate, +microtask 0 queueMicrotask, \
        +tick 0 process.nextTick, -tick 0, -microtask 0, +completion 0 reading, -completion 0, -immediate 0, \
        -close 0, +timer 0 setTimeout, -timer 0";
    assert_eq!(recorder.0.borrow().join(", "), expected);
}

#[test]
fn an_interrupt_ends_a_blocked_wait() {
    let (runtime, _) = virtual_runtime(0);
    let interrupter = runtime.vm().interrupter().clone();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(50));
        interrupter.interrupt();
    });
    let source = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)";
    let failure =
        runtime.run_script(SourceFile::new("test", source.to_owned())).err().unwrap().into_failure();
    assert!(matches!(failure, Failure::Stop(Stop::Interrupted)));
}
