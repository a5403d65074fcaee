//! Steps through three hours of timers in an instant, and watches the loop as it goes.

use std::rc::Rc;
use std::time::Duration;

use pancake::{Clock, Event, Options, Runtime, VirtualClock};

fn main() -> pancake::Result<()> {
    let clock = Rc::new(VirtualClock::new(Duration::ZERO, 1));
    let runtime = Runtime::new(Options { clock: clock.clone(), ..Options::default() });
    runtime.observe(|event| {
        if let Event::Enqueue { queue, cause, .. } = event {
            println!("{cause} adds to the {queue} queue");
        }
    });
    runtime
        .eval("for (const hours of [1, 2, 3]) setTimeout(() => queueMicrotask(() => {}), hours * 3600e3)")?;
    while runtime.step()? {
        println!("{} minutes have passed", clock.peek().as_secs() / 60);
    }
    Ok(())
}
