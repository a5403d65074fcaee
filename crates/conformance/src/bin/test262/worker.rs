//! A worker process. It reads a test's path from each line of its input, runs the test in a fresh
//! runtime, and answers with a line: [`PASSED`], or what went wrong.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use pancake_eval::{Completion, Failure, Promise, PromiseState, SourceFile, Thrown, Vm, set_stress_interval};
use pancake_runtime::{CapturedOutput, Options, Permissions, Runtime, STACK_SIZE, Stream};

use crate::Fallible;
use crate::metadata::Metadata;

pub const PASSED: &str = "ok";
pub const CRASHED: &str = "CRASH";

pub fn serve(root: PathBuf, gc_stress: u32) -> Fallible<()> {
    std::panic::set_hook(Box::new(|panic| {
        reply(&format!("{CRASHED} {panic}"));
        std::process::exit(101);
    }));
    let serve = move || {
        let mut suite = Suite { root, harness: HashMap::new() };
        set_stress_interval(gc_stress);
        pancake_eval::relax_stress_every(500);
        for path in std::io::stdin().lines().map_while(Result::ok) {
            reply(suite.run(&path).err().as_deref().unwrap_or(PASSED));
        }
    };
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(serve)?;
    thread.join().map_err(|_| "the worker panicked".into())
}

fn reply(text: &str) {
    let line: String = text.chars().take(300).map(|c| if c.is_control() { ' ' } else { c }).collect();
    println!("{}", line.trim_end());
}

fn read(path: &Path) -> Result<String, String> {
    std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))
}

struct Suite {
    root: PathBuf,
    harness: HashMap<String, Rc<SourceFile>>,
}

impl Suite {
    fn run(&mut self, path: &str) -> Result<(), String> {
        let path = self.root.join("test").join(path);
        let source = read(&path)?;
        let metadata = Metadata::parse(&source)?;
        let harness = self.harness_for(&metadata)?;
        let run = |text: String| {
            let file = SourceFile::new(path.to_string_lossy(), text);
            Test { metadata: &metadata, harness: &harness, path: &path, file }.run()
        };
        if !metadata.has_flag("onlyStrict") {
            run(source.clone())?;
        }
        if !["noStrict", "module", "raw"].iter().any(|flag| metadata.has_flag(flag)) {
            run(format!("\"use strict\";{source}")).map_err(|message| format!("(strict) {message}"))?;
        }
        Ok(())
    }

    fn harness_for(&mut self, metadata: &Metadata) -> Result<Vec<Rc<SourceFile>>, String> {
        let always = ["assert.js", "sta.js"].into_iter().filter(|_| !metadata.has_flag("raw"));
        let done = metadata.has_flag("async").then_some("doneprintHandle.js");
        let mut files = Vec::new();
        for name in always.chain(done).chain(metadata.includes.iter().map(String::as_str)) {
            if !self.harness.contains_key(name) {
                let file = SourceFile::new(name, read(&self.root.join("harness").join(name))?);
                self.harness.insert(name.into(), file);
            }
            files.push(self.harness[name].clone());
        }
        Ok(files)
    }
}

/// One run of a test: strict or sloppy.
struct Test<'a> {
    metadata: &'a Metadata,
    harness: &'a [Rc<SourceFile>],
    path: &'a Path,
    file: Rc<SourceFile>,
}

impl Test<'_> {
    fn run(&self) -> Result<(), String> {
        let output = Arc::new(CapturedOutput::default());
        let runtime = Runtime::new(Options {
            output: output.clone(),
            test262_host: true,
            permissions: Permissions { files: true, ..Permissions::default() },
            can_block: !self.metadata.has_flag("CanBlockIsFalse"),
            ..Options::default()
        });
        let mut phase = "harness";
        let thrown = self.execute(&runtime, &mut phase).err().map(|thrown| describe(runtime.vm(), thrown));
        match (thrown, &self.metadata.negative) {
            (Some((name, _)), Some(wanted)) if name == wanted.error_type && phase == wanted.phase => Ok(()),
            (thrown, Some(wanted)) => {
                let got = thrown.map_or("nothing".into(), |(_, text)| format!("in {phase}, {text}"));
                Err(format!("expected a {} in {}; got {got}", wanted.error_type, wanted.phase))
            }
            (Some((_, text)), None) if phase == "runtime" => Err(text),
            (Some((_, text)), None) => Err(format!("in {phase}, {text}")),
            (None, None) if self.metadata.has_flag("async") => check_async(&output.take(Stream::Stdout)),
            (None, None) => Ok(()),
        }
    }

    /// Keeps `phase` up to date, in test262's words.
    fn execute(&self, runtime: &Runtime, phase: &mut &str) -> Completion<()> {
        let vm = runtime.vm();
        self.harness.iter().try_for_each(|file| runtime.run_script(file.clone()).map(drop))?;
        *phase = "parse";
        if !self.metadata.has_flag("module") {
            let script = vm.realm().compile_script(self.file.clone()).map_err(|error| error.throw(vm))?;
            *phase = "runtime";
            vm.run_script(&script)?;
            return runtime.run_loop();
        }
        let module = runtime.compile_module_file(self.path)?;
        *phase = "resolution";
        module.link(vm)?;
        *phase = "runtime";
        let evaluation = module.evaluate(vm)?;
        runtime.run_loop()?;
        match evaluation.payload().map(Promise::state) {
            Some(PromiseState::Fulfilled(_)) => Ok(()),
            Some(PromiseState::Rejected(reason)) => Err(vm.throw(reason)),
            _ => Err(vm.throw("the module never finished")),
        }
    }
}

fn check_async(output: &str) -> Result<(), String> {
    match output.lines().find_map(|line| line.strip_prefix("Test262:AsyncTestFailure:")) {
        Some(message) => Err(format!("async: {message}")),
        None if output.lines().any(|line| line == "Test262:AsyncTestComplete") => Ok(()),
        None => Err("$DONE was never called".into()),
    }
}

/// The name of the thrown value's constructor, and a message.
fn describe(vm: &Vm, thrown: Thrown) -> (String, String) {
    let exception = match thrown.into_failure() {
        Failure::Exception(exception) => exception,
        Failure::Stop(stop) => return (String::new(), format!("{stop:?}")),
    };
    let name = exception.value.as_object().and_then(|object| object.constructor_name());
    let text = vm.attempt(vm.to_string(&exception.value)).ok().and_then(Result::ok);
    let text = text.map_or_else(|| vm.describe(&exception.value), |text| text.to_string());
    let place = exception.location.map(|location| {
        format!(" (at {}:{})", location.file.name.rsplit('/').next().unwrap_or_default(), location.line())
    });
    (name.map(|name| name.to_string()).unwrap_or_default(), text + &place.unwrap_or_default())
}
