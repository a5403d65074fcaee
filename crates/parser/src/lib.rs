//! JavaScript source to a small resolved AST. No swc type leaves this crate.

pub mod ast;
mod lower;
mod outline;
mod scope;
mod syntax;
#[cfg(test)]
mod tests;
mod text;

use std::ops::Range;

use ast::{EvalSite, Script};
#[cfg(feature = "typescript")]
pub use syntax::typescript::{StripError, strip_types};

/// What a source text is meant to be.
#[derive(Clone, Copy, Debug)]
pub enum Goal<'a> {
    Script,
    /// A script that may `await` at its top level, as in a REPL. If it does, it is async.
    Interactive,
    Module,
    /// The body of a sloppy function with these parameters, as a CommonJS file is.
    FunctionBody(&'a [&'a str]),
    IndirectEval,
    /// The top level's captures are taken from the function that holds the site.
    DirectEval(&'a EvalSite),
    /// What `new Function` puts together: one function expression, which the top level returns.
    /// Its name is not bound inside it, and its body's `{` must be at this byte, or else the
    /// parameters or the body were not valid alone.
    DynamicFunction {
        body_start: u32,
    },
}

/// Source text. That of an `eval` may hold lone surrogates, which `str` cannot.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// With U+FFFD in place of each lone surrogate.
    pub text: String,
    /// The byte offset and code unit of each lone surrogate, in order.
    pub lone_surrogates: Vec<(u32, u16)>,
}

impl Source {
    pub fn from_utf16(units: &[u16]) -> Source {
        let mut source = Source::default();
        for decoded in char::decode_utf16(units.iter().copied()) {
            source.text.push(decoded.unwrap_or_else(|lone| {
                source.lone_surrogates.push((source.text.len() as u32, lone.unpaired_surrogate()));
                char::REPLACEMENT_CHARACTER
            }));
        }
        source
    }

    /// The exact code units of a range of bytes.
    pub fn utf16(&self, bytes: Range<u32>) -> Vec<u16> {
        let mut units = Vec::with_capacity(bytes.len());
        let mut done = bytes.start as usize;
        let first = self.lone_surrogates.partition_point(|&(at, _)| at < bytes.start);
        for &(at, unit) in self.lone_surrogates[first..].iter().take_while(|&&(at, _)| at < bytes.end) {
            units.extend(self.text[done..at as usize].encode_utf16());
            units.push(unit);
            done = at as usize + char::REPLACEMENT_CHARACTER.len_utf8();
        }
        units.extend(self.text[done..bytes.end as usize].encode_utf16());
        units
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The lowest address that the native stack may reach.
    pub stack_limit: usize,
    /// Puts a [`Kind::Statement`](ast::Kind::Statement) before each statement, for a trace.
    pub marks_statements: bool,
}

impl From<String> for Source {
    fn from(text: String) -> Source {
        Source { text, lone_surrogates: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    pub kind: ParseErrorKind,
    pub message: String,
    /// Bytes of the source.
    pub span: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParseErrorKind {
    Invalid,
    /// More text could make it valid, so a REPL should read on.
    Incomplete,
    /// It has `import`, `export`, `import.meta` or a top-level `await`, and the goal was no module.
    ModuleSyntax,
    /// It nests deeper than the stack allows.
    TooDeep,
}

impl ParseError {
    fn too_deep(position: u32) -> ParseError {
        let message = "Maximum call stack size exceeded".into();
        ParseError { kind: ParseErrorKind::TooDeep, message, span: position..position }
    }
}

/// Parses and resolves a source text, keeping the native stack above the address `stack_limit`.
pub fn parse(source: &Source, goal: Goal<'_>, options: Options) -> Result<Script, ParseError> {
    let stack_limit = options.stack_limit;
    if i32::try_from(source.text.len()).is_err() {
        let message = "The source is larger than 2 GiB".into();
        return Err(ParseError { kind: ParseErrorKind::Invalid, message, span: 0..0 });
    }
    let mut parsed = match (syntax::parse(&source.text, matches!(goal, Goal::Module), stack_limit), goal) {
        (Err(error), Goal::Interactive) if error.kind == ParseErrorKind::ModuleSyntax => {
            let parsed = syntax::parse(&source.text, true, stack_limit)?;
            if parsed.items.iter().any(|item| item.is_module_decl()) {
                return Err(error);
            }
            parsed
        }
        (parsed, _) => parsed?,
    };
    lower::lower(&mut parsed.items, source, goal, options).map_err(|error| *error)
}

#[inline(always)]
fn stack_address() -> usize {
    let local = 0u8;
    std::ptr::from_ref(&local).addr()
}
