//! A trace in Chrome's format, which Perfetto opens: frames within tasks, and an arrow to each task
//! from where it was scheduled.
//!
//! <https://docs.google.com/document/d/1CvAClvFfyA5R-PhYUmn5OOQtYMH4h6I0nSsKchNAySU>

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{Happening, Job, Record, Sink};

/// An arrow starts and ends within a slice, and slices need an order, so no two events share a time.
const SHORTEST_STEP: f64 = 1.0;

struct Ready {
    name: String,
    /// When it was scheduled, if that was within a slice.
    origin: Option<f64>,
}

pub struct ChromeSink<W> {
    writer: W,
    has_begun: bool,
    /// Microseconds.
    now: f64,
    open_frames: usize,
    is_in_task: bool,
    /// When each wait began, its name and whether it repeats.
    waits: FxHashMap<u64, (f64, String, bool)>,
    ready: FxHashMap<(String, u64), Ready>,
    arrows: u64,
}

fn name_of(job: &Job) -> String {
    job.callback
        .as_ref()
        .map_or_else(|| job.cause.clone(), |callback| format!("{}: {}", job.cause, callback.text))
}

impl<W: Write> ChromeSink<W> {
    pub fn new(writer: W) -> ChromeSink<W> {
        ChromeSink {
            writer,
            has_begun: false,
            now: 0.0,
            open_frames: 0,
            is_in_task: false,
            waits: FxHashMap::default(),
            ready: FxHashMap::default(),
            arrows: 0,
        }
    }

    fn emit(&mut self, time: f64, mut event: Value) -> io::Result<()> {
        (event["pid"], event["tid"], event["ts"]) = (1.into(), 1.into(), time.into());
        let separator =
            if std::mem::replace(&mut self.has_begun, true) { ",\n" } else { "{\"traceEvents\":[\n" };
        write!(self.writer, "{separator}{event}")
    }

    fn end_task(&mut self) -> io::Result<()> {
        let open = std::mem::take(&mut self.open_frames) + usize::from(std::mem::take(&mut self.is_in_task));
        (0..open).try_for_each(|_| self.emit(self.now + SHORTEST_STEP / 2.0, json!({ "ph": "E" })))
    }

    fn begin_task(&mut self, queue: &str, ready: Ready) -> io::Result<()> {
        self.is_in_task = true;
        self.emit(self.now, json!({ "ph": "B", "cat": queue, "name": ready.name }))?;
        let Some(origin) = ready.origin else { return Ok(()) };
        self.arrows += 1;
        self.emit(origin, json!({ "ph": "s", "cat": "cause", "name": "schedules", "id": self.arrows }))?;
        self.emit(
            self.now,
            json!({ "ph": "f", "bp": "e", "cat": "cause", "name": "schedules", "id": self.arrows }),
        )
    }

    fn end_wait(&mut self, wait: u64) -> io::Result<()> {
        let Some((_, name, _)) = self.waits.remove(&wait) else { return Ok(()) };
        self.emit(self.now, json!({ "ph": "e", "cat": "waiting", "name": name, "id": wait }))
    }
}

impl<W: Write> Sink for ChromeSink<W> {
    fn write(&mut self, record: &Record) -> io::Result<()> {
        let is_step = record.step.is_some();
        let ends_task = match &record.event {
            Happening::Enqueue { queue, wait, .. } => {
                wait.is_some() && queue != "microtask" && self.open_frames == 0
            }
            event => matches!(event, Happening::Dequeue { .. } | Happening::Empty | Happening::Sleep),
        };
        if ends_task {
            self.end_task()?;
        }
        if is_step {
            self.now = f64::max(self.now + SHORTEST_STEP, (record.time * 1000.0).round());
        }
        let now = self.now;
        match &record.event {
            Happening::Start { program, .. } => {
                self.emit(now, json!({ "ph": "M", "name": "thread_name", "args": { "name": program } }))?;
                self.begin_task("main", Ready { name: "main script".into(), origin: None })
            }
            Happening::Push { label, .. } => {
                self.open_frames += 1;
                self.emit(
                    now,
                    json!({ "ph": "B", "cat": "call", "name": label, "args": { "step": record.step } }),
                )
            }
            Happening::Pop { .. } if self.open_frames > 0 => {
                self.open_frames -= 1;
                self.emit(now, json!({ "ph": "E" }))
            }
            Happening::Print { output, .. } => self.emit(
                now,
                json!({ "ph": "i", "s": "t", "cat": "print", "name": "print", "args": { "output": output } }),
            ),
            Happening::Wait { wait, job, repeats, .. } if is_step => {
                self.waits.insert(*wait, (now, name_of(job), *repeats));
                self.emit(now, json!({ "ph": "b", "cat": "waiting", "name": name_of(job), "id": wait }))
            }
            Happening::Cancel { wait } => self.end_wait(*wait),
            Happening::Enqueue { queue, id, job, wait } => {
                let waited = wait.and_then(|wait| Some((wait, self.waits.get(&wait)?)));
                let origin =
                    waited.map(|(_, it)| it.0).or((self.is_in_task || self.open_frames > 0).then_some(now));
                let ended = waited.filter(|(_, it)| !it.2).map(|(wait, _)| wait);
                self.ready.insert((queue.clone(), *id), Ready { name: name_of(job), origin });
                ended.map_or(Ok(()), |wait| self.end_wait(wait))
            }
            Happening::Dequeue { queue, id } => match self.ready.remove(&(queue.clone(), *id)) {
                Some(ready) if is_step => self.begin_task(queue, ready),
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }

    fn finish(&mut self) -> io::Result<()> {
        self.end_task()?;
        let mut open: Vec<u64> = self.waits.keys().copied().collect();
        open.sort_unstable();
        open.into_iter().try_for_each(|wait| self.end_wait(wait))?;
        self.writer.write_all(b"\n]}\n")?;
        self.flush()
    }
}
