//! Runs swc, and works around the valid programs that it rejects.
//!
//! A tree that comes out may still be invalid: the early errors are left to [`crate::lower`].

mod messages;
mod tokens;
#[cfg(feature = "typescript")]
pub(crate) mod typescript;

use std::borrow::Cow;
use std::ops::Range;
use std::thread;

use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::{EsVersion, ModuleItem, Program};
use swc_ecma_parser::error::{Error, SyntaxError};
use swc_ecma_parser::{EsSyntax, Lexer, Parser, StringInput, Syntax};

pub(crate) use messages::{AWAIT_OUTSIDE_ASYNC, unexpected};
use tokens::{GuardedLexer, STACK_PER_TOKEN};

use crate::{ParseError, ParseErrorKind, stack_address};

/// Each `f() = 1` is found by a parse that fails, so there cannot be any number of them.
const MAX_ASSIGNED_CALLS: usize = 100;
const THREAD_STACK: Range<usize> = (1 << 20)..(1 << 30);

/// The bytes of a span. swc counts from 1, since its 0 means "nowhere".
pub(crate) fn bytes(span: Span) -> Range<u32> {
    span.lo.0.saturating_sub(1)..span.hi.0.saturating_sub(1)
}

pub(crate) fn start(span: Span) -> u32 {
    bytes(span).start
}

/// swc's tree, and how to drop it safely.
pub(crate) struct Parsed {
    pub items: Vec<ModuleItem>,
    /// The size of the stack that it was parsed on, if the caller's was too small.
    stack: Option<usize>,
}

impl Drop for Parsed {
    fn drop(&mut self) {
        if let Some(size) = self.stack
            && on_new_stack(size, || self.items.clear()).is_none()
        {
            std::mem::forget(std::mem::take(&mut self.items));
        }
    }
}

fn on_new_stack<T: Send>(size: usize, work: impl FnOnce() -> T + Send) -> Option<T> {
    let builder = thread::Builder::new().stack_size(THREAD_STACK.start + size);
    thread::scope(|scope| builder.spawn_scoped(scope, work).ok()?.join().ok())
}

enum Failure {
    Invalid(ParseError),
    /// With the stack that dropping the tree so far would have taken.
    OutOfStack(usize),
}

pub(crate) fn parse(text: &str, is_module: bool, stack_limit: usize) -> Result<Parsed, ParseError> {
    let error = match parse_with_room(text, is_module, stack_limit) {
        Err(error) if !is_module && error.kind == ParseErrorKind::Invalid && text.contains("await") => error,
        result => return result,
    };
    // In a script `await` is a name, so a top-level `await` fails at whatever follows it.
    match parse_with_room(text, true, stack_limit) {
        Ok(_) => {
            let before = &text[..error.span.start as usize];
            let span = before.rfind("await").map_or(error.span, |at| at as u32..at as u32 + 5);
            Err(ParseError { kind: ParseErrorKind::ModuleSyntax, message: AWAIT_OUTSIDE_ASYNC.into(), span })
        }
        Err(further)
            if further.span.start > error.span.start && further.kind == ParseErrorKind::Incomplete =>
        {
            Err(further)
        }
        Err(_) => Err(error),
    }
}

fn parse_with_room(text: &str, is_module: bool, stack_limit: usize) -> Result<Parsed, ParseError> {
    let mut stack = None;
    let mut result = parse_with_repairs(text, is_module, stack_limit);
    // If it is not nesting that fills the stack, it is a long chain, which gets a thread of its own.
    if let Err(Failure::OutOfStack(to_drop)) = result
        && to_drop > stack_address().saturating_sub(stack_limit) / 2
    {
        let size = text.len().saturating_mul(2 * STACK_PER_TOKEN).clamp(THREAD_STACK.start, THREAD_STACK.end);
        let retry = || parse_with_repairs(text, is_module, stack_address().saturating_sub(size));
        result = on_new_stack(size, retry).unwrap_or(result);
        stack = Some(size);
    }
    match result {
        Ok(items) => Ok(Parsed { items, stack }),
        Err(Failure::Invalid(error)) => Err(error),
        Err(Failure::OutOfStack(_)) => Err(ParseError::too_deep(0)),
    }
}

fn parse_with_repairs(source: &str, is_module: bool, stack_limit: usize) -> Result<Vec<ModuleItem>, Failure> {
    let syntax = Syntax::Es(EsSyntax {
        import_attributes: true,
        explicit_resource_management: true,
        allow_super_outside_method: true,
        allow_return_outside_function: true,
        ..EsSyntax::default()
    });
    let mut text = Cow::Borrowed(source);
    let mut assigned_calls = Vec::new();
    loop {
        let input = StringInput::new(&text, BytePos(1), BytePos(1 + text.len() as u32));
        let lexer = Lexer::new(syntax, EsVersion::EsNext, input, None);
        let mut parser = Parser::new_from(GuardedLexer::new(lexer, &assigned_calls, stack_limit));
        let result = match is_module {
            true => parser.parse_module().map(Program::Module),
            false => parser.parse_script().map(Program::Script),
        };
        if let Some(needed) = parser.input().iter().exhausted {
            return Err(Failure::OutOfStack(needed));
        }
        let recovered = parser.take_errors().into_iter().filter(|error| !is_ours_to_judge(error));
        let recovered = recovered.min_by_key(|error| error.span().lo);
        drop(parser);
        let error = match (result, recovered) {
            (Ok(Program::Module(module)), None) => return Ok(module.body),
            (Ok(Program::Script(script)), None) => {
                return Ok(script.body.into_iter().map(Into::into).collect());
            }
            (Err(fatal), Some(error)) if fatal.span().lo <= error.span().lo => fatal,
            (_, Some(error)) | (Err(error), None) => error,
        };
        let error = without_labels(error);
        if *error.kind() == SyntaxError::InvalidAssignTarget
            && text[..bytes(error.span()).end as usize].ends_with(')')
            && !assigned_calls.contains(&error.span().hi)
            && assigned_calls.len() < MAX_ASSIGNED_CALLS
        {
            assigned_calls.push(error.span().hi);
        } else if let Some(masked) = mask_mixed_surrogates(&text) {
            text = Cow::Owned(masked);
        } else {
            return Err(Failure::Invalid(messages::translate(&error, source)));
        }
    }
}

fn without_labels(mut error: Error) -> Error {
    while let SyntaxError::WithLabel { inner, .. } = error.kind() {
        error = (**inner).clone();
    }
    error
}

/// Whether lowering makes this check itself, because swc's is wrong at times or badly worded.
fn is_ours_to_judge(error: &Error) -> bool {
    use SyntaxError::*;
    let is_placement = matches!(
        error.kind(),
        DeclNotAllowed
            | UsingDeclNotAllowed
            | InvalidNewTarget
            | VarInitializerInForInHead
            | DuplicateLabel(_)
    );
    let is_strictness = matches!(
        error.kind(),
        WithInStrict | EvalAndArgumentsInStrict | InvalidIdentInStrict(_) | TS1100 | TS1102
    );
    let is_jump = matches!(error.kind(), TS1105 | TS1107 | TS1115 | TS1116);
    let is_target = matches!(error.kind(), TS2406 | NotSimpleAssign);
    is_placement || is_strictness || is_jump || is_target
}

/// swc rejects `"\ud83d\u{de00}"`. Literals are read from the real source, so any stand-in will do.
fn mask_mixed_surrogates(text: &str) -> Option<String> {
    let mut masked = None;
    for (at, _) in text.match_indices("\\u{") {
        if let [.., b'\\', b'u', b'd' | b'D', _, _, _] = text.as_bytes()[..at] {
            masked.get_or_insert_with(|| text.to_owned()).replace_range(at..=at, "_");
        }
    }
    masked
}
