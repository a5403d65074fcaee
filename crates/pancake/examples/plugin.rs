//! Runs a plugin that may be faulty: with serde values in and out, its console captured, and limits.

use std::sync::Arc;
use std::time::Duration;

use pancake::{CapturedOutput, Options, Runtime, Stream};
use serde::{Deserialize, Serialize};

#[derive(Serialize)]
struct Order {
    item: &'static str,
    count: u32,
}

#[derive(Debug, Deserialize)]
struct Quote {
    cents: u64,
}

const PLUGIN: &str = "
    export function quote({ item, count }) {
        console.log('quoting', item);
        while (item === 'moon') {}
        return { cents: price(item) * count };
    }";

fn main() -> pancake::Result<()> {
    let output = Arc::new(CapturedOutput::default());
    let runtime = Runtime::new(Options {
        output: output.clone(),
        timeout: Some(Duration::from_millis(200)),
        max_heap: 32 << 20,
        ..Options::default()
    });
    let price =
        |item: String| if item == "syrup" { Ok(450) } else { Err(format!("no {item} in stock").into()) };
    runtime.set_global("price", runtime.function("price", price)?)?;

    let quote = runtime.eval_module(PLUGIN)?.get("quote")?;
    for item in ["syrup", "jam", "moon"] {
        match quote.call((Order { item, count: 3 },)).and_then(|quote| quote.to::<Quote>()) {
            Ok(quote) => println!("{item}: {} cents", quote.cents),
            Err(error) => println!("{item}: {error}"),
        }
    }
    print!("It printed:\n{}", output.take(Stream::Stdout));
    Ok(())
}
