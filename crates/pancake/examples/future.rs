//! Gives JavaScript an async function whose work is done on another thread.

use std::sync::{Arc, OnceLock};
use std::task::Poll;
use std::{future, thread};

use pancake::Runtime;

/// Any channel or executor's join handle would do as well.
async fn on_a_thread(work: impl FnOnce() -> u64 + Send + 'static) -> u64 {
    let (result, waker) =
        (Arc::new(OnceLock::new()), future::poll_fn(|it| Poll::Ready(it.waker().clone())).await);
    let theirs = result.clone();
    thread::spawn(move || {
        theirs.get_or_init(work);
        waker.wake();
    });
    future::poll_fn(|_| result.get().copied().map_or(Poll::Pending, Poll::Ready)).await
}

fn main() -> pancake::Result<()> {
    let runtime = Runtime::default();
    let sum = |last: u64| async move { Ok(on_a_thread(move || (1..=last).sum()).await) };
    runtime.set_global("sum", runtime.async_function("sum", sum)?)?;
    let sums: Vec<u64> = runtime.eval("Promise.all([10, 1000, 100000].map((n) => sum(n)))")?.wait()?.to()?;
    println!("{sums:?}");
    Ok(())
}
