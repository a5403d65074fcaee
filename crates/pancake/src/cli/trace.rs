//! `pancake trace` and `pancake view`: where a trace goes, and in what form.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use pancake::{Entry, StandardOutput, Stream};
use pancake_eval::Vm;
use pancake_inspect::trace::{
    self, ChromeSink, Detail, JsonSink, PageSink, Recorder, Settings, Sink, TextSink,
};
use pancake_runtime::OutputWriter;
use pancake_runtime::console::has_colors;

use crate::arguments::{Arguments, Command, TraceFormat};
use crate::{Outcome, say};

/// A browser holds all of a page's steps at once.
const MOST_STEPS_VIEWED: u64 = 200_000;

/// The file that was asked for, or for a page, a new temporary one.
fn create_output(
    arguments: &Arguments,
    input: Option<&Path>,
) -> Result<Option<(PathBuf, File)>, Box<dyn Error>> {
    let Some(path) = &arguments.tracing.output else {
        let temporary = || {
            tempfile::Builder::new()
                .prefix("pancake-")
                .suffix(".html")
                .tempfile()?
                .keep()
                .map_err(io::Error::from)
        };
        return Ok((arguments.command == Command::View)
            .then(temporary)
            .transpose()?
            .map(|(file, path)| (path, file)));
    };
    let is_source = path
        .extension()
        .is_some_and(|it| ["js", "mjs", "cjs", "ts", "mts", "cts"].iter().any(|source| it == *source));
    let existing = path.canonicalize().ok();
    if existing.is_some() && (is_source || existing == input.and_then(|input| input.canonicalize().ok())) {
        return Err(format!("will not write over {}, which is a program or the input", path.display()).into());
    }
    let file = File::create(path).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    Ok(Some((path.clone(), file)))
}

fn show_page(path: &Path, opens: bool) {
    say(&format!("pancake: wrote {}\n", path.display()));
    if let Some(error) = opens.then(|| opener::open_browser(path)).and_then(Result::err) {
        say(&format!("pancake: cannot start a browser ({error}); open the file in one\n"));
    }
}

pub struct Trace {
    recorder: Rc<Recorder>,
    path: Option<PathBuf>,
    /// For a page, whether to open it.
    opens: Option<bool>,
    most_steps: u64,
}

impl Trace {
    pub fn start(vm: &Vm, arguments: &Arguments, entry: &Entry) -> Result<Trace, Box<dyn Error>> {
        let (tracing, is_page) = (&arguments.tracing, arguments.command == Command::View);
        let (input, name) = match entry {
            Entry::File(path) => (Some(&**path), path.file_name().unwrap_or_default().to_string_lossy()),
            Entry::Text { name, .. } => (None, (*name).into()),
        };
        let usual = Settings::default();
        let detail =
            tracing.detail.unwrap_or(if is_page || tracing.heap { Detail::Statements } else { usual.detail });
        if tracing.heap && (detail != Detail::Statements || tracing.format != TraceFormat::Json) {
            return Err("--heap needs --json, and statements as the detail".into());
        }
        let most_steps =
            tracing.most_steps.unwrap_or(if is_page { MOST_STEPS_VIEWED } else { usual.most_steps });
        let heap = tracing.heap || (is_page && detail == Detail::Statements);
        let (path, file) = create_output(arguments, input)?.unzip();
        let has_colors = file.is_none() && has_colors(vm, Stream::Stderr).unwrap_or(false);
        let writer: Box<dyn Write> = file
            .map_or(Box::new(OutputWriter(Arc::new(StandardOutput), Stream::Stderr)), |file| {
                Box::new(BufWriter::with_capacity(64 << 10, file))
            });
        let sink: Box<dyn Sink> = match tracing.format {
            _ if is_page => Box::new(PageSink::new(writer)),
            TraceFormat::Text => Box::new(TextSink::new(writer, has_colors)),
            TraceFormat::Json => Box::new(JsonSink(writer)),
            TraceFormat::Chrome => Box::new(ChromeSink::new(writer)),
        };
        let recorder = Recorder::start(
            vm,
            &name,
            Settings { detail, heap, unfolds: tracing.unfolds, most_steps, ..usual },
            sink,
        );
        Ok(Trace { recorder, path, opens: is_page.then_some(!tracing.stays_closed), most_steps })
    }

    pub fn finish(self, vm: &Vm, code: i32) -> Result<(), Box<dyn Error>> {
        let met_limit = match self.recorder.finish(vm, Some(code)) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(()),
            finished => finished.map_err(|error| format!("cannot write the trace: {error}"))?,
        };
        let Some(path) = self.path else { return Ok(()) };
        if met_limit {
            say(&format!(
                "pancake: the trace stops at its limit of {} steps; --max-steps raises it\n",
                self.most_steps
            ));
        }
        self.opens.inspect(|&opens| show_page(&path, opens));
        Ok(())
    }
}

/// Whether `view` has been given a saved trace, and not a program.
pub fn is_saved(path: &Path) -> bool {
    let mut start = Vec::new();
    let file = File::open(path).ok().filter(|_| path.is_file());
    let is_read = file.is_some_and(|file| file.take(16).read_to_end(&mut start).is_ok());
    path.extension().is_some_and(|it| it == "json" || it == "jsonl" || it == "ndjson")
        || (is_read && String::from_utf8_lossy(&start).contains("{\"event\":"))
}

pub fn view_saved(arguments: &Arguments, input: &Path) -> Outcome {
    let unreadable = |error: &dyn Error| format!("cannot read {}: {error}", input.display());
    let bytes = fs::read(input).map_err(|error| unreadable(&error))?;
    let records = trace::read(&String::from_utf8_lossy(&bytes)).map_err(|error| unreadable(&error))?;
    let (path, file) = create_output(arguments, Some(input))?.expect("a page always goes to a file");
    let mut page = PageSink::new(BufWriter::new(file));
    records.iter().try_for_each(|record| page.write(record)).and_then(|()| page.finish())?;
    show_page(&path, !arguments.tracing.stays_closed);
    Ok(0)
}
