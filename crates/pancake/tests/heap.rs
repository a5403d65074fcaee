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
    assert_eq!(runtime.get(&runtime.get(&held, "inner").unwrap(), "n").unwrap().as_number(), Some(7.0));
}
