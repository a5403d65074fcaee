//! A saved trace is refused, or it can be written again, and its text cannot leave its place in a page.

#![no_main]

use pancake_inspect::trace::{self, JsonSink, PageSink, Record, Sink};

fn write_all(records: &[Record], mut sink: impl Sink) {
    records.iter().try_for_each(|record| sink.write(record)).and_then(|()| sink.finish()).unwrap();
}

fn count_tags(records: &[Record]) -> usize {
    let mut page = Vec::new();
    write_all(records, PageSink::new(&mut page));
    page.iter().filter(|&&byte| byte == b'<').count()
}

static TAGS: std::sync::OnceLock<usize> = std::sync::OnceLock::new();

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(records) = trace::read(text) else { return };
    let mut json = Vec::new();
    write_all(&records, JsonSink(&mut json));
    assert_eq!(trace::read(str::from_utf8(&json).unwrap()).unwrap().len(), records.len());
    let tags = count_tags(&records);
    assert_eq!(tags, *TAGS.get_or_init(|| tags));
});
