//! What an embedder can rely on from the collector.

use pancake::{Options, Runtime};
use pancake_eval::heap_stats;

const CYCLES: &str = "
    const map = new WeakMap(), ring = { text: 'x'.repeat(100000) };
    ring.self = ring;
    map.set(ring, () => map);
    (async () => { await new Promise((resolve) => setTimeout(resolve, 1000, ring)); })();";

#[test]
fn dropping_a_runtime_frees_all_that_it_made() {
    let live_after_one = || {
        Runtime::new(Options::default()).eval(CYCLES).unwrap();
        heap_stats().live_bytes
    };
    let first = live_after_one();
    (0..20).for_each(|_| assert_eq!(live_after_one(), first));
}

#[test]
fn a_value_held_by_rust_survives_collections() {
    let runtime = Runtime::new(Options { expose_gc: true, ..Options::default() });
    let held = runtime.eval("({ inner: { n: 7 } })").unwrap();
    runtime.eval("gc(); Array.from({ length: 1000 }, () => ({})); gc()").unwrap();
    assert_eq!(held.get("inner").unwrap().get("n").unwrap().to::<u32>().unwrap(), 7);
}

#[test]
fn ten_thousand_runtimes_leave_memory_flat() {
    let resident_after = |count| {
        for _ in 0..count {
            let runtime = Runtime::default();
            let (captured, ballast) = (runtime.globals(), vec![1u8; 10_000]);
            let function = runtime.function("f", move || Ok((captured.type_of(), ballast.len()))).unwrap();
            runtime.set_global("f", function).unwrap();
            runtime.eval("const ring = [f()]; ring.push(ring); setTimeout(f, 1e6, ring)").unwrap();
            runtime.poll().unwrap();
        }
        Runtime::default().eval("process.memoryUsage.rss()").unwrap().to::<f64>().unwrap()
    };
    let (early, late) = (resident_after(1000), resident_after(9000));
    assert!(late - early < 4e6, "it grew from {early} to {late} bytes");
}

#[test]
fn threads_that_had_a_runtime_leave_nothing_behind() {
    let resident_after = |count| {
        for _ in 0..count {
            let run =
                || Runtime::default().eval("String.fromCharCode(...Array(256).keys()).split('')").map(drop);
            std::thread::spawn(run).join().unwrap().unwrap();
        }
        Runtime::default().eval("process.memoryUsage.rss()").unwrap().to::<f64>().unwrap()
    };
    let (early, late) = (resident_after(100), resident_after(1000));
    assert!(late - early < 4e6, "it grew from {early} to {late} bytes");
}
