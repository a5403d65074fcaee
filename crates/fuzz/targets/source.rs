//! No source text may panic, crash or outrun its limits.

#![no_main]

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use pancake::{CapturedOutput, Options, Runtime, VirtualClock};

libfuzzer_sys::fuzz_target!(|source: &str| {
    // The length stands in for a switch, so that any script is a seed.
    pancake::set_stress_interval(if source.len().is_multiple_of(16) { 5 } else { 0 });
    let runtime = Runtime::new(Options {
        output: Arc::new(CapturedOutput::default()),
        clock: Rc::new(VirtualClock::new(Duration::ZERO, 1)),
        timeout: Some(Duration::from_millis(40)),
        max_heap: 32 << 20,
        ..Options::default()
    });
    let is_module = source.starts_with("import") || source.starts_with("export");
    let _ = if is_module { runtime.eval_module(source) } else { runtime.eval(source) };
    let _ = runtime.run_loop();
});
