//! The library, as an embedder uses and misuses it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::Read;
use std::net::TcpListener;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::task::{Poll, Waker};
use std::time::Duration;
use std::{future, panic, thread};

use pancake::{CapturedOutput, Clock, Error, FromJs, Options, Permissions, Runtime, Value, VirtualClock};
use serde::{Deserialize, Serialize};

fn eval<T: FromJs>(runtime: &Runtime, source: &str) -> T {
    runtime
        .eval(source)
        .and_then(|value| value.wait()?.to())
        .unwrap_or_else(|error| panic!("{source}: {error}"))
}

fn message<T>(result: pancake::Result<T>) -> String {
    match result.err().expect("it fails") {
        Error::Uncaught(uncaught) => uncaught.message,
        other => other.to_string(),
    }
}

#[test]
fn modules_await_and_each_is_new() {
    let runtime = Runtime::default();
    for number in [1, 2] {
        let source = format!("export default await new Promise((done) => setTimeout(done, 1, {number}))");
        assert_eq!(runtime.eval_module(&source).unwrap().get("default").unwrap().to::<u8>().unwrap(), number);
    }
    assert!(matches!(runtime.eval_module("await new Promise(() => {})"), Err(Error::Unsettled)));
    assert_eq!(message(runtime.eval_module("await 0; throw new Error('late')")), "late");
    assert_eq!(message(runtime.eval_module("throw new Error('early')")), "early");
    assert_eq!(eval::<u8>(&runtime, "1"), 1);
}

#[test]
fn a_file_needs_no_permission_but_its_imports_do() {
    let folder = tempfile::tempdir().unwrap();
    let main = folder.path().join("main.mjs");
    std::fs::write(&main, "export const { n } = await import('./other.mjs').catch(() => ({ n: 0 }))")
        .unwrap();
    std::fs::write(folder.path().join("other.mjs"), "export const n = 5").unwrap();
    for (modules, wanted) in [(None, 0), (Some(folder.path().into()), 5)] {
        let permissions = Permissions { modules, ..Permissions::default() };
        let runtime = Runtime::new(Options { permissions, ..Options::default() });
        assert_eq!(runtime.run_file(&main).unwrap().get("n").unwrap().to::<u8>().unwrap(), wanted);
        assert_eq!(runtime.eval_module("import './other.mjs'").is_ok(), wanted == 5);
    }
}

#[test]
fn the_environment_is_empty_until_granted() {
    let count = "Object.keys(process.env).length";
    assert_eq!(eval::<usize>(&Runtime::default(), count), 0);
    let permissions = Permissions { environment: true, ..Permissions::default() };
    let granted = Runtime::new(Options { permissions, ..Options::default() });
    assert_eq!(eval::<usize>(&granted, count), std::env::vars_os().count());
}

#[test]
fn errors_carry_the_stack() {
    fn is_portable(_: &(impl std::error::Error + Send + Sync)) {}
    let error = Runtime::default().eval("function inner() { null.x }\ninner()").unwrap_err();
    is_portable(&error);
    let Error::Uncaught(uncaught) = error else { panic!("{error}") };
    assert!(uncaught.stack.unwrap().contains("at inner ([eval]:1:"));
}

#[test]
fn methods_and_constructors() {
    let runtime = Runtime::default();
    let map = runtime.global("Map").unwrap().construct(([("a", 1)],)).unwrap();
    assert_eq!(map.call_method("set", ("b", &map)).unwrap(), map);
    assert_eq!(map.inspect().unwrap(), "<ref *1> Map(2) { 'a' => 1, 'b' => [Circular *1] }");
    assert_eq!(runtime.eval("Math.max").unwrap().call(&[1, 9, 3][..]).unwrap().to::<u8>().unwrap(), 9);
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Dot,
    Circle(f64),
    Line(i8, i8),
    Box { corners: BTreeMap<u32, Option<String>>, area: u64 },
}

#[test]
fn serde_goes_both_ways() {
    let runtime = Runtime::default();
    let corners = [(1, None), (2, Some("é😀".into()))].into();
    let shapes = vec![
        Shape::Dot,
        Shape::Circle(f64::INFINITY),
        Shape::Line(-1, 1),
        Shape::Box { corners, area: u64::MAX },
    ];
    runtime.set_global("shapes", &shapes).unwrap();
    assert_eq!(eval::<Vec<Shape>>(&runtime, "shapes"), shapes);
    assert_eq!(eval::<String>(&runtime, "typeof shapes[3].Box.area + shapes[1].Circle"), "bigintInfinity");
    assert_eq!(eval::<(Vec<u8>, Vec<u8>)>(&runtime, "[Buffer.from('a'), new Set([2])]"), (vec![97], vec![2]));
    assert_eq!(
        eval::<BTreeMap<u8, String>>(&runtime, "new Map([[1, new Date(0)]])")[&1],
        "1970-01-01T00:00:00.000Z"
    );
    assert!(eval::<f64>(&runtime, "-0").is_sign_negative());
    assert!(runtime.value(f64::from_bits(u64::MAX)).unwrap().to::<f64>().unwrap().is_nan());
    runtime.set_global("odd", BTreeMap::from([("__proto__", [1])])).unwrap();
    assert!(eval::<bool>(&runtime, "Object.hasOwn(odd, '__proto__')"));
}

#[test]
fn what_does_not_convert_is_an_error() {
    let runtime = Runtime::new(Options { max_heap: 8 << 20, ..Options::default() });
    let any = |source| runtime.eval(source).unwrap().to::<serde_json::Value>();
    assert!(message(any("{ const a = []; a.push(a); a }")).contains("cycle"));
    assert_eq!(message(any("({ get a() { throw new Error('getter') } })")), "getter");
    assert!(matches!(
        any("{ let a = []; for (let i = 0; i < 99; i++) a = [a, a]; a }"),
        Err(Error::OutOfMemory(_))
    ));
    assert_eq!(
        message(runtime.eval("({ a: [1, 2.5] })").unwrap().to::<BTreeMap<String, Vec<u8>>>()),
        "invalid type: floating point `2.5`, expected u8, in element 1, in \"a\""
    );
    assert!(runtime.eval("[1, 2, 3]").unwrap().to::<(u8, u8)>().is_err());
    let deep = (0..200).fold(serde_json::json!(0), |inner, _| serde_json::Value::Array(vec![inner]));
    assert!(matches!(runtime.value(deep), Err(Error::Conversion(_))));
}

#[test]
fn closures_throw_and_pass_exceptions_on() {
    let runtime = Runtime::default();
    let apply = |function: Value, number: Option<u8>| Ok(function.call((number.ok_or("no number")?,))?);
    runtime.set_global("apply", runtime.function("apply", apply).unwrap()).unwrap();
    let caught = |call| eval::<String>(&runtime, &format!("try {{ {call} }} catch (e) {{ String(e) }}"));
    assert_eq!(eval::<u8>(&runtime, "apply((n) => n + 1, 1)"), 2);
    assert_eq!(caught("apply(Number)"), "Error: no number");
    assert_eq!(
        caught("apply(Number, 'x')"),
        "TypeError: invalid type: string \"x\", expected u8, in argument 2"
    );
    assert_eq!(caught("apply(() => { throw Symbol('mine') }, 1)"), "Symbol(mine)");
    assert!(caught("(function again() { apply(again, 1) })()").starts_with("RangeError"));
}

#[test]
fn a_closure_cannot_swallow_a_stop_and_its_panic_comes_out() {
    let runtime = Runtime::new(Options { max_heap: 8 << 20, ..Options::default() });
    let swallow = |function: Value| Ok(function.call(()).is_ok());
    runtime.set_global("swallow", runtime.function("swallow", swallow).unwrap()).unwrap();
    assert!(matches!(runtime.eval("swallow(() => process.exit(3)); globalThis.on = 1"), Err(Error::Exit(3))));
    assert!(matches!(runtime.eval("swallow(() => Buffer.alloc(1e9)); on = 1"), Err(Error::OutOfMemory(_))));

    let fail =
        runtime.function("fail", || -> Result<(), pancake::BoxError> { panic!("on purpose") }).unwrap();
    runtime.set_global("fail", fail).unwrap();
    let run = panic::AssertUnwindSafe(|| runtime.eval("try { swallow(fail) } finally { on = 1 }"));
    assert_eq!(panic::catch_unwind(run).unwrap_err().downcast_ref(), Some(&"on purpose"));
    assert_eq!(eval::<String>(&runtime, "typeof on"), "undefined");
}

#[test]
fn misuse_is_an_error() {
    let (first, second) = (Runtime::default(), Runtime::default());
    let object = first.eval("({ n: 1 })").unwrap();
    assert!(matches!(second.set_global("stolen", &object), Err(Error::Misuse(_))));

    let (foreign, refusals) = (object.clone(), Rc::new(Cell::new(0)));
    let reenter =
        move |own: Value| Ok([own.wait(), foreign.get("n")].map(|it| matches!(it, Err(Error::Misuse(_)))));
    second.set_global("reenter", second.function("reenter", reenter).unwrap()).unwrap();
    let (globals, count) = (second.globals(), refusals.clone());
    second.observe(move |_| {
        count.set(count.get() + u32::from(matches!(globals.get("x"), Err(Error::Misuse(_)))))
    });
    assert_eq!(eval::<[bool; 2]>(&second, "reenter({})"), [true; 2]);
    assert!(refusals.get() > 0);

    drop(first);
    assert!(matches!(object.get("n"), Err(Error::Misuse(_))));
}

#[test]
fn futures_become_promises() {
    let runtime = Runtime::default();
    let (sender, wakers) = mpsc::channel::<Waker>();
    thread::spawn(move || wakers.iter().for_each(Waker::wake));
    let slow = move |mut polls: u8| {
        let sender = sender.clone();
        future::poll_fn(move |context| {
            sender.send(context.waker().clone())?;
            polls = polls.checked_sub(1).ok_or("too few")?;
            if polls == 0 { Poll::Ready(Ok("done")) } else { Poll::Pending }
        })
    };
    runtime.set_global("slow", runtime.async_function("slow", slow).unwrap()).unwrap();
    let all = "Promise.allSettled([slow(5), slow(0), slow('x')]).then((all) => all.map((it) => it.value ?? it.reason.name))";
    assert_eq!(eval::<Vec<String>>(&runtime, all), ["done", "Error", "TypeError"]);

    let never = runtime.async_function("never", future::pending::<Result<(), pancake::BoxError>>).unwrap();
    assert!(matches!(never.call(()).unwrap().wait(), Err(Error::Unsettled)));
}

#[test]
fn the_loop_steps_on_a_virtual_clock() {
    let clock = Rc::new(VirtualClock::new(Duration::ZERO, 1));
    let runtime = Runtime::new(Options { clock: clock.clone(), ..Options::default() });
    runtime.eval("var n = 0; for (const hours of [1, 2]) setTimeout(() => n++, hours * 3600e3)").unwrap();
    let count = || runtime.global("n").unwrap().to::<u8>().unwrap();
    assert_eq!((runtime.poll().unwrap(), count()), (true, 0));
    clock.skip(Duration::from_secs(3601));
    assert_eq!((runtime.poll().unwrap(), count()), (true, 1));
    assert_eq!((runtime.step().unwrap(), count()), (false, 2));
}

#[test]
fn the_time_out_stops_built_ins_that_repeat_long_work() {
    let runtime = Runtime::new(Options { timeout: Some(Duration::from_millis(300)), ..Options::default() });
    let texts = "const [a, b] = ['a', 'b'].map((end) => 'x'.repeat(1e7) + end), all = Array(1e6).fill(a);";
    for endless in [
        "all.sort()",
        "all.indexOf(b)",
        "all.includes(b)",
        "Object.assign({}, ...Array(1e5).fill(all))",
        "[].concat(...Array(1e5).fill(Array(4e4)))",
    ] {
        assert!(
            matches!(runtime.eval(&format!("{{ {texts} {endless} }}")), Err(Error::Timeout(_))),
            "{endless}"
        );
    }
}

#[test]
fn a_runtime_goes_on_after_a_limit() {
    let runtime = Runtime::new(Options { timeout: Some(Duration::from_millis(500)), ..Options::default() });
    let flood = "(function again() { queueMicrotask(again) })()";
    assert!(matches!(runtime.eval(flood), Err(Error::Timeout(_))));
    assert_eq!(eval::<u8>(&runtime, "1"), 1);

    let output = Arc::new(CapturedOutput::default());
    let runtime = Runtime::new(Options { max_heap: 8 << 20, output: output.clone(), ..Options::default() });
    for runaway in ["{ const all = []; for (;;) all.push({}) }", "for (;;) console.log('x'.repeat(9999))"] {
        assert!(matches!(runtime.eval(runaway), Err(Error::OutOfMemory(_))));
        output.take(pancake::Stream::Stdout);
        assert_eq!(eval::<u32>(&runtime, "Array.from({ length: 5e4 }, () => ({})).length"), 50_000);
    }
}

#[test]
fn closures_are_dropped_when_collected_or_with_their_runtime() {
    let (runtime, witness) = (Runtime::new(Options { expose_gc: true, ..Options::default() }), Rc::new(()));
    let make = || {
        let captured = (witness.clone(), runtime.globals());
        let work = move || {
            let (captured, mut waker) = (captured.clone(), None);
            future::poll_fn(move |context| {
                waker.replace((context.waker().clone(), captured.clone()));
                Poll::<Result<(), pancake::BoxError>>::Pending
            })
        };
        runtime.async_function("f", work).unwrap()
    };
    drop(make());
    runtime.eval("gc()").and_then(|_| runtime.eval("")).unwrap();
    assert_eq!(Rc::strong_count(&witness), 1);
    runtime.set_global("f", make()).and_then(|()| runtime.eval("f()")).unwrap();
    assert!(Rc::strong_count(&witness) > 2);
    drop(runtime);
    assert_eq!(Rc::strong_count(&witness), 1);
}

#[test]
fn dropping_closes_sockets_and_ends_workers() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let permissions = Permissions { network: true, ..Permissions::default() };
    let runtime = Runtime::new(Options { permissions, ..Options::default() });
    runtime.set_global("port", listener.local_addr().unwrap().port()).unwrap();
    let source = r#"
        import { once } from 'node:events';
        import { connect } from 'node:net';
        import { Worker } from 'node:worker_threads';
        await once(connect(port, '127.0.0.1'), 'connect');
        const code = `require('net').connect(${port}, '127.0.0.1', () => {
            require('worker_threads').parentPort.postMessage(0);
            for (;;);
        })`;
        await once(new Worker(code, { eval: true }), 'message');"#;
    runtime.eval_module(source).unwrap();
    drop(runtime);
    for connection in listener.incoming().take(2) {
        let mut connection = connection.unwrap();
        connection.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        assert_eq!(connection.read(&mut [0]).unwrap(), 0);
    }
}

#[test]
fn small_stacks_are_safe() {
    let deep = [
        "(function again() { again() })()",
        "eval('['.repeat(1e5))",
        "JSON.parse('['.repeat(1e5))",
        "(function again() { new RegExp('(a|b)*c').exec('ab'); console.assert(new Date().toString()); again() })()",
    ];
    for kilobytes in [64, 128, 200, 256, 512] {
        let run = move || deep.iter().for_each(|source| assert!(Runtime::default().eval(source).is_err()));
        thread::Builder::new().stack_size(kilobytes << 10).spawn(run).unwrap().join().unwrap();
    }
    let run = || eval::<String>(&Runtime::default(), "[1, 2].map((n) => n * 2).join()");
    assert_eq!(thread::Builder::new().stack_size(512 << 10).spawn(run).unwrap().join().unwrap(), "2,4");
}

#[test]
fn a_runtime_can_live_in_a_thread_local() {
    thread_local! {
        static EAGER: Runtime = Runtime::default();
        static LATE: RefCell<Option<(Runtime, Value)>> = const { RefCell::new(None) };
    }
    let busy = "for (let i = 0; i < 1e6; i++) [i].concat(); setTimeout(() => {}, 1e6)";
    thread::spawn(move || EAGER.with(|runtime| drop(runtime.eval(busy).unwrap()))).join().unwrap();
    let late = move || {
        LATE.with_borrow_mut(|place| {
            let runtime = Runtime::default();
            let value = runtime.eval(busy).unwrap();
            *place = Some((runtime, value));
        });
    };
    thread::spawn(late).join().unwrap();
}
