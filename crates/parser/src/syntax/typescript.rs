//! TypeScript to JavaScript, by writing spaces over the types, so that every position stays true.

use std::ops::Range;
use std::sync::mpsc::{self, Sender};

use swc_common::errors::{DiagnosticBuilder, Emitter, HANDLER, Handler};
use swc_common::sync::Lrc;
use swc_common::{BytePos, SourceMap};
use swc_ecma_ast::EsVersion;
use swc_ecma_parser::{Lexer, Parser, StringInput, Syntax, TsSyntax};
use swc_ts_fast_strip::{ErrorCode, Options, operate};

use super::tokens::{GuardedLexer, STACK_PER_TOKEN};
use super::{on_new_stack, start};
use crate::{ParseError, stack_address};

/// The stripper has no depth limit. It gets only what a guarded parse fits in a trial stack, and
/// `MARGIN` times that room, since it also walks the tree.
const TRIAL_STACK: Range<usize> = (8 << 20)..(128 << 20);
const MARGIN: usize = 8;

pub struct StripError {
    /// It is valid TypeScript that would need new code, as an `enum` does.
    pub is_unsupported: bool,
    pub message: String,
    /// A byte of the source.
    pub position: u32,
}

struct Problems(Sender<(String, u32)>);

impl Emitter for Problems {
    fn emit(&mut self, problem: &mut DiagnosticBuilder<'_>) {
        let _ = self.0.send((problem.message(), problem.span.primary_span().map_or(0, start)));
    }
}

pub fn strip_types(text: &str) -> Result<String, StripError> {
    let trial = text.len().saturating_mul(STACK_PER_TOKEN).clamp(TRIAL_STACK.start, TRIAL_STACK.end);
    let stripped = on_new_stack(MARGIN * trial, || fits_stack(text, trial).then(|| strip(text)));
    stripped.flatten().unwrap_or_else(|| {
        Err(StripError { is_unsupported: false, message: ParseError::too_deep(0).message, position: 0 })
    })
}

fn syntax() -> TsSyntax {
    TsSyntax { decorators: true, ..TsSyntax::default() }
}

fn fits_stack(text: &str, size: usize) -> bool {
    let Ok(length) = i32::try_from(text.len()) else { return false };
    let input = StringInput::new(text, BytePos(1), BytePos(1 + length as u32));
    let lexer = Lexer::new(Syntax::Typescript(syntax()), EsVersion::EsNext, input, None);
    let mut parser = Parser::new_from(GuardedLexer::new(lexer, &[], stack_address() - size));
    drop(parser.parse_program());
    parser.input().iter().exhausted.is_none()
}

fn strip(text: &str) -> Result<String, StripError> {
    let (sender, problems) = mpsc::channel();
    let handler = Handler::with_emitter(true, false, Box::new(Problems(sender)));
    let options =
        Options { parser: syntax(), deprecated_ts_module_as_error: Some(true), ..Options::default() };
    let output =
        HANDLER.set(&handler, || operate(&Lrc::new(SourceMap::default()), &handler, text.into(), options));
    output.map(|output| output.code).map_err(|error| {
        let (message, position) = problems.try_recv().unwrap_or((error.message, 0));
        StripError { is_unsupported: matches!(error.code, ErrorCode::UnsupportedSyntax), message, position }
    })
}
