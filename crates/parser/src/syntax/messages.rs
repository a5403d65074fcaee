//! swc's errors, in the words that V8 would use.

use swc_common::Spanned;
use swc_ecma_ast::Ident;
use swc_ecma_parser::error::{Error, SyntaxError};

use super::bytes;
use crate::text::skip_trivia;
use crate::{ParseError, ParseErrorKind};

pub(crate) const AWAIT_OUTSIDE_ASYNC: &str =
    "await is only valid in async functions and the top level bodies of modules";
const INVALID_TOKEN: &str = "Invalid or unexpected token";

const KEYWORDS: &str = "break case catch class const continue debugger default delete do else export \
    extends false finally for function if import in instanceof new null return super switch this throw \
    true try typeof var void while with";

/// Longest first. Any other punctuator is one character.
const PUNCTUATORS: &str = ">>>= ... === !== **= <<= >>= >>> &&= ||= ??= => == != <= >= && || ?? ?. ++ -- \
    += -= *= /= %= &= |= ^= << >> **";

pub(super) fn translate(error: &Error, text: &str) -> ParseError {
    use ParseErrorKind::{Incomplete, Invalid, ModuleSyntax};
    use SyntaxError::*;
    let span = bytes(error.span());
    let from_error = text.get(span.start as usize..).unwrap_or("");
    let (kind, message) = match error.kind() {
        Eof | UnterminatedTpl => return unexpected(text, text.len() as u32),
        Unexpected { .. }
        | UnexpectedTokenWithSuggestions { .. }
        | Expected(..)
        | ExpectedIdent
        | ExpectedSemi
        | ExpectedSemiForExprStmt { .. }
        | UnexpectedChar { .. }
        | Hash
        | TS1003
        | TS1005
        | TS1109 => return unexpected(text, span.start),
        UnterminatedBlockComment => (Incomplete, INVALID_TOKEN),
        UnterminatedStrLit if from_error.trim_end_matches(['\r', '\n']).ends_with('\\') => {
            (Incomplete, INVALID_TOKEN)
        }
        UnterminatedStrLit
        | IdentAfterNum
        | InvalidIdentChar
        | ExpectedDigit { .. }
        | NumLitTerminatedWithExp => (Invalid, INVALID_TOKEN),
        ImportExportInScript | NonTopLevelImportExport if from_error.starts_with("export") => {
            (ModuleSyntax, "Unexpected token 'export'")
        }
        ImportExportInScript => (ModuleSyntax, "Cannot use import statement outside a module"),
        ImportMetaInScript => (ModuleSyntax, "Cannot use 'import.meta' outside a module"),
        TopLevelAwaitInScript => (ModuleSyntax, AWAIT_OUTSIDE_ASYNC),
        AwaitInFunction => (Invalid, AWAIT_OUTSIDE_ASYNC),
        InvalidIdentInAsync => (Invalid, "Unexpected reserved word"),
        AssignProperty => (Invalid, "Invalid shorthand property initializer"),
        UnterminatedRegExp => (Invalid, "Invalid regular expression: missing /"),
        DuplicatedRegExpFlags(_) | UnknownRegExpFlags => (Invalid, "Invalid regular expression flags"),
        InvalidAssignTarget => (Invalid, "Invalid left-hand side in assignment"),
        InvalidPat => (Invalid, "Invalid destructuring assignment target"),
        ConstDeclarationsRequireInitialization => (Invalid, "Missing initializer in const declaration"),
        PatVarWithoutInit => (Invalid, "Missing initializer in destructuring declaration"),
        LineBreakInThrow => (Invalid, "Illegal newline after throw"),
        DuplicateConstructor => (Invalid, "A class may only have one constructor"),
        MultipleDefault { .. } => (Invalid, "More than one default clause in switch statement"),
        NonLastRestParam | CommaAfterRestElement => (Invalid, "Rest element must be last element"),
        other => return ParseError { kind: Invalid, message: other.msg().into_owned(), span },
    };
    ParseError { kind, message: message.into(), span }
}

/// The error for a token that does not belong: the first at or after `offset`.
pub(crate) fn unexpected(text: &str, offset: u32) -> ParseError {
    let start = skip_trivia(text, offset);
    let rest = &text[start as usize..];
    let Some(first) = rest.chars().next() else {
        let message = "Unexpected end of input".into();
        return ParseError { kind: ParseErrorKind::Incomplete, message, span: start..start };
    };
    let word = &rest[..rest.find(|c| !Ident::is_valid_continue(c)).unwrap_or(rest.len())];
    let character = &rest[..first.len_utf8()];
    let (token, message) = match first {
        '0'..='9' => (word, "Unexpected number".into()),
        '"' | '\'' => (character, "Unexpected string".into()),
        '`' => (character, "Unexpected template string".into()),
        '@' | '#' | '\\' => (character, INVALID_TOKEN.into()),
        _ if KEYWORDS.split(' ').any(|keyword| keyword == word) => {
            (word, format!("Unexpected token '{word}'"))
        }
        _ if Ident::is_valid_start(first) => (word, format!("Unexpected identifier '{word}'")),
        _ if first.is_ascii_punctuation() => {
            let token = PUNCTUATORS.split(' ').find(|token| rest.starts_with(token)).unwrap_or(character);
            (token, format!("Unexpected token '{token}'"))
        }
        _ => (character, format!("{INVALID_TOKEN}: {}", describe_stray(first))),
    };
    ParseError { kind: ParseErrorKind::Invalid, message, span: start..start + token.len() as u32 }
}

/// Names a character that word processors and web pages put in code, and that is hard to spot.
fn describe_stray(character: char) -> String {
    let code = format!("U+{:04X}", u32::from(character));
    match character {
        '\u{2018}'..='\u{201B}' => format!("{character} ({code}) is a curly quote; use a straight ' instead"),
        '\u{201C}'..='\u{201F}' => {
            format!("{character} ({code}) is a curly quote; use a straight \" instead")
        }
        '\u{2010}'..='\u{2015}' | '\u{2212}' => format!("{character} ({code}) is a dash; use - instead"),
        '\u{2026}' => format!("{character} ({code}) is an ellipsis; use ... instead"),
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' => {
            format!("{code} is an invisible character")
        }
        _ if character.is_control() => format!("{code} is a control character"),
        _ => format!("{character} ({code}) is not JavaScript punctuation"),
    }
}
