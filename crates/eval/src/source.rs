//! Source texts, and places in them.

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;

use pancake_parser::Source;
use pancake_parser::ast::Script;

pub struct SourceFile {
    /// As stack traces show it: a path, a URL, or something like `[eval]`.
    pub name: String,
    pub source: Source,
    /// The file that ran the `eval` or `new Function` that this is the text of.
    pub origin: Option<Rc<SourceFile>>,
    lines: OnceCell<Lines>,
    pub(crate) reused: Option<OnceCell<Rc<Script>>>,
}

struct Lines {
    starts: Vec<u32>,
    /// After each character that is not ASCII: its end, and how many more bytes than UTF-16 code
    /// units the text has up to there. A bundle may be one line, too long to count along.
    surplus: Vec<(u32, u32)>,
}

impl Lines {
    fn units_before(&self, offset: u32) -> u32 {
        let passed = &self.surplus[..self.surplus.partition_point(|&(end, _)| end <= offset)];
        offset - passed.last().map_or(0, |&(_, surplus)| surplus)
    }
}

fn surplus_of(text: &str) -> Vec<(u32, u32)> {
    let wide = if text.is_ascii() { "" } else { text }.char_indices().filter(|(_, it)| !it.is_ascii());
    let running = wide.scan(0, |surplus, (at, character)| {
        *surplus += (character.len_utf8() - character.len_utf16()) as u32;
        Some(((at + character.len_utf8()) as u32, *surplus))
    });
    running.collect()
}

impl SourceFile {
    pub fn new(name: impl Into<String>, source: impl Into<Source>) -> Rc<SourceFile> {
        Rc::new(SourceFile::plain(name.into(), source.into()))
    }

    /// One that is parsed once, however many runtimes compile it. They must all do so in one way.
    pub fn reusable(name: String, text: String) -> Rc<SourceFile> {
        Rc::new(SourceFile { reused: Some(OnceCell::new()), ..SourceFile::plain(name, text.into()) })
    }

    fn plain(name: String, source: Source) -> SourceFile {
        SourceFile { name, source, origin: None, lines: OnceCell::new(), reused: None }
    }

    pub(crate) fn evaluated(source: Source, by: Option<Rc<SourceFile>>) -> Rc<SourceFile> {
        let origin = by.map(|file| file.origin.clone().unwrap_or(file));
        Rc::new(SourceFile { origin, ..SourceFile::plain("<anonymous>".into(), source) })
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| {
            let bytes = self.source.text.as_bytes();
            // 0xE2 leads the line and paragraph separators.
            let ends = memchr::memchr3_iter(b'\n', b'\r', 0xE2, bytes).filter_map(|at| match bytes[at..] {
                [b'\r', b'\n', ..] => None,
                [0xE2, 0x80, 0xA8 | 0xA9, ..] => Some(at + 3),
                [0xE2, ..] => None,
                _ => Some(at + 1),
            });
            Lines {
                starts: std::iter::once(0).chain(ends.map(|at| at as u32)).collect(),
                surplus: surplus_of(&self.source.text),
            }
        })
    }
}

#[derive(Clone)]
pub struct Location {
    pub file: Rc<SourceFile>,
    /// Bytes from the start.
    pub offset: u32,
}

impl Location {
    /// Counted from 1.
    pub fn line(&self) -> u32 {
        self.file.lines().starts.partition_point(|&start| start <= self.offset) as u32
    }

    /// The bytes of the line, with its terminator.
    pub fn line_range(&self) -> std::ops::Range<usize> {
        let (starts, line) = (&self.file.lines().starts, self.line() as usize);
        starts[line - 1] as usize..starts.get(line).map_or(self.file.source.text.len(), |&end| end as usize)
    }

    /// Counted from 1, in UTF-16 code units.
    pub fn column(&self) -> u32 {
        let (lines, offset) =
            (self.file.lines(), self.file.source.text.floor_char_boundary(self.offset as usize));
        1 + lines.units_before(offset as u32) - lines.units_before(self.line_range().start as u32)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file.name, self.line(), self.column())
    }
}
