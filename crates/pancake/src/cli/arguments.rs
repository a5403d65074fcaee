//! The command line. Options come before the file; what follows it belongs to the program.

use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::prelude::*;
use pancake::Format;

pub const HELP: &str = "\
Usage: pancake [OPTIONS] [FILE | -] [ARGUMENTS...]

Runs FILE as CommonJS or an ES module, by Node's rules. With no file, runs
standard input, or starts the REPL if that is a terminal.

Options:
  -e, --eval CODE      Run CODE
  -p, --print CODE     Run CODE and print its value
  -i, --interactive    Start the REPL, even if input is a pipe
      --script         Run the code as a classic global script
      --module         Run the code as an ES module
      --include FILE   Run a classic script first; may repeat
      --expose-gc      Add gc()
      --gc-stress N    Collect garbage at every Nth safe point
      --test262-host   Add $262 and print
  -h, --help           Print this help
  -v, --version        Print the version

Examples:
  pancake server.js --port 8080
  pancake -p '[1, 2, 3].map((n) => n * 2)'
  echo 'console.log(1)' | pancake
";

#[derive(Default)]
pub enum Action {
    /// The REPL on a terminal, and otherwise standard input.
    #[default]
    Unstated,
    File(PathBuf),
    Eval(String),
    Stdin,
    Help,
    Version,
}

#[derive(Default)]
pub struct Arguments {
    pub action: Action,
    pub format: Option<Format>,
    pub includes: Vec<PathBuf>,
    pub prints_value: bool,
    pub is_interactive: bool,
    pub expose_gc: bool,
    pub test262_host: bool,
    pub gc_stress: u32,
    /// The words that were Pancake's own options.
    pub own: Vec<String>,
    /// The file and all after it.
    pub program: Vec<String>,
}

pub fn parse(words: &[OsString]) -> Result<Arguments, lexopt::Error> {
    let text = |word: &OsString| word.to_string_lossy().into_owned();
    let (mut parser, mut parsed) = (lexopt::Parser::from_args(words), Arguments::default());
    while let Some(argument) = parser.next()? {
        match argument {
            Short('e') | Long("eval") => parsed.action = Action::Eval(parser.value()?.string()?),
            Short('p') | Long("print") => {
                parsed.prints_value = true;
                // Its code may come from `-e`, as in `-pe` and `-p -e`, or from standard input.
                let attached = parser.optional_value();
                let takes_next = attached.as_ref().is_none_or(|rest| rest == "e");
                let mut next = || parser.try_raw_args()?.next_if(|word| word != "-e" && word != "--eval");
                if let Some(code) = if takes_next { next() } else { attached } {
                    parsed.action = Action::Eval(code.string()?);
                }
            }
            Short('i') | Long("interactive") => parsed.is_interactive = true,
            Long("script") => parsed.format = Some(Format::Script),
            Long("module") => parsed.format = Some(Format::Module),
            Long("include") => parsed.includes.push(parser.value()?.into()),
            Long("expose-gc") => parsed.expose_gc = true,
            Long("gc-stress") => parsed.gc_stress = parser.value()?.parse()?,
            Long("test262-host") => parsed.test262_host = true,
            Short('h') | Long("help") => return Ok(Arguments { action: Action::Help, ..parsed }),
            Short('v') | Long("version") => return Ok(Arguments { action: Action::Version, ..parsed }),
            Value(mut first) => {
                match parsed.action {
                    Action::Unstated if first == "-" => parsed.action = Action::Stdin,
                    Action::Unstated => {
                        parsed.action = Action::File(first.clone().into());
                        first = std::path::absolute(&first).map_or(first, OsString::from);
                    }
                    _ => {}
                }
                parsed.program =
                    std::iter::once(first).chain(parser.raw_args()?).map(|word| text(&word)).collect();
            }
            _ => return Err(argument.unexpected()),
        }
    }
    parsed.own = words[..words.len() - parsed.program.len()].iter().map(text).collect();
    Ok(parsed)
}
