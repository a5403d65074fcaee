//! The tokens that swc's parser sees: its lexer's, watched and mended.
//!
//! swc has no depth limit, and dropping its tree recurses, even inside it when it meets an error.
//! So this wrapper ends the input while there is still stack to drop what has been built. It also
//! respells the few valid forms that swc rejects; [`crate::lower`] knows each respelling.

use swc_common::{BytePos, Span};
use swc_ecma_ast::{EsVersion, Ident};
use swc_ecma_parser::error::{Error, SyntaxError};
use swc_ecma_parser::input::Tokens;
use swc_ecma_parser::unstable::{Token, TokenAndSpan, TokenFlags, TokenValue};
use swc_ecma_parser::{Context, Lexer, SyntaxFlags};

use crate::stack_address;

/// Dropping a chain takes about 50 bytes of stack for each of its tokens, when optimised.
pub(super) const STACK_PER_TOKEN: usize = 128;

/// Progress through `for (var a = 1 in b)`, which swc is given as `for (var a = 1; b;)`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum ForIn {
    #[default]
    No,
    Name,
    /// With how many `?`s lack their `:`, since an `in` between the two is an operator.
    Initializer(u32),
    Subject,
}

/// An open bracket, and a bound in tokens on the depth of the tree inside it.
#[derive(Clone, Copy, Default)]
struct Bracket {
    /// Tokens since the last comma or semicolon.
    run: usize,
    longest_run: usize,
    deepest_child: usize,
    is_arrow_body: bool,
    for_in: ForIn,
}

#[derive(Clone)]
pub(super) struct GuardedLexer<'a> {
    lexer: Lexer<'a>,
    /// The ends of the calls that are assigned to. Each is followed by a `.name` of no width.
    assigned_calls: &'a [BytePos],
    stack_limit: usize,
    /// Tokens to give before the lexer's next, last first.
    pending: Vec<TokenAndSpan>,
    previous: TokenAndSpan,
    bracket: Bracket,
    outer_brackets: Vec<Bracket>,
    after_arrow_body: bool,
    /// Set, to the stack that the tree would need, once the input has been cut short.
    pub(super) exhausted: Option<usize>,
}

impl<'a> GuardedLexer<'a> {
    pub(super) fn new(lexer: Lexer<'a>, assigned_calls: &'a [BytePos], stack_limit: usize) -> Self {
        GuardedLexer {
            lexer,
            assigned_calls,
            stack_limit,
            pending: Vec::new(),
            previous: TokenAndSpan::new(Token::Eof, Span::default(), false),
            bracket: Bracket::default(),
            outer_brackets: Vec::new(),
            after_arrow_body: false,
            exhausted: None,
        }
    }

    /// A token of no width, just after the previous one.
    fn made_up(&self, token: Token) -> TokenAndSpan {
        TokenAndSpan::new(token, self.previous.span.shrink_to_hi(), false)
    }

    fn open(&mut self, is_arrow_body: bool) {
        self.outer_brackets.push(self.bracket);
        self.bracket = Bracket { is_arrow_body, ..Bracket::default() };
    }

    fn close(&mut self) {
        let Some(outer) = self.outer_brackets.pop() else { return };
        let inner = std::mem::replace(&mut self.bracket, outer);
        let depth = inner.run.max(inner.longest_run) + inner.deepest_child;
        self.bracket.deepest_child = outer.deepest_child.max(depth);
        self.after_arrow_body = inner.is_arrow_body;
    }

    fn watch(&mut self, mut next: TokenAndSpan) -> TokenAndSpan {
        let after_arrow_body = std::mem::take(&mut self.after_arrow_body);
        self.bracket.run += 1;
        if self.bracket.for_in != ForIn::No {
            self.mend_for_in(&mut next);
        }
        match next.token {
            Token::LParen | Token::LBracket | Token::TemplateHead => self.open(false),
            Token::LBrace => self.open(self.previous.token == Token::Arrow),
            Token::RParen | Token::RBracket | Token::RBrace => self.close(),
            Token::Comma | Token::Semi => {
                self.bracket.longest_run = self.bracket.longest_run.max(self.bracket.run);
                self.bracket.run = 0;
            }
            // No operator can follow an arrow's body, so the line break ends the statement.
            Token::Slash | Token::DivEq | Token::Plus | Token::Minus
                if after_arrow_body && next.had_line_break =>
            {
                self.pending.push(next);
                next = self.made_up(Token::Semi);
            }
            Token::Ident if self.lexer.token_flags().contains(TokenFlags::UNICODE) => {
                self.check_escapes(&mut next)
            }
            Token::Ident => {}
            token if token.is_word() => self.mend_keyword(&mut next),
            _ => {}
        }
        self.previous = next;
        next
    }

    fn mend_for_in(&mut self, next: &mut TokenAndSpan) {
        let is_name =
            matches!(self.previous.token, Token::Var | Token::Dot | Token::OptionalChain | Token::Hash);
        self.bracket.for_in = match (self.bracket.for_in, next.token) {
            (ForIn::Name, Token::Eq) => ForIn::Initializer(0),
            (ForIn::Name, Token::In | Token::Of) if !is_name => ForIn::No,
            (ForIn::Name | ForIn::Initializer(_), Token::Comma | Token::Semi) => ForIn::No,
            (ForIn::Initializer(open), Token::QuestionMark) => ForIn::Initializer(open + 1),
            (ForIn::Initializer(open), Token::Colon) => ForIn::Initializer(open.saturating_sub(1)),
            (ForIn::Initializer(0), Token::In) if !is_name => {
                next.token = Token::Semi;
                ForIn::Subject
            }
            (ForIn::Subject, Token::RParen) => {
                self.pending.push(*next);
                self.close();
                *next = self.made_up(Token::Semi);
                return;
            }
            (unchanged, _) => unchanged,
        };
    }

    /// swc allows `_` among an escape's digits, and escapes for some characters that no name may hold.
    fn check_escapes(&mut self, name: &mut TokenAndSpan) {
        let Some(TokenValue::Word(word)) = self.lexer.get_token_value() else { return };
        let has_separator = self
            .lexer
            .read_string(name.span)
            .split('{')
            .skip(1)
            .any(|escape| escape.split('}').next().is_some_and(|digits| digits.contains('_')));
        if has_separator
            || !word.starts_with(Ident::is_valid_start)
            || !word.chars().all(Ident::is_valid_continue)
        {
            let error = Error::new(name.span, SyntaxError::InvalidIdentChar);
            self.lexer.set_token_value(Some(TokenValue::Error(error)));
            name.token = Token::Error;
        }
    }

    fn mend_keyword(&mut self, next: &mut TokenAndSpan) {
        match next.token {
            // A word with an escape is never a keyword. Whether it may be a name is checked later.
            _ if self.is_escaped(next) => next.token = Token::Ident,
            // An `else if` chain deepens across semicolons.
            Token::Else => self.bracket.deepest_child += 2,
            Token::Var if self.previous.token == Token::LParen => self.bracket.for_in = ForIn::Name,
            // swc parses `using` wrongly in a `for` and before `in`, but `const` has the same grammar.
            Token::Using if self.starts_using(false) => next.token = Token::Const,
            Token::Await if self.starts_using(true) => {
                next.span.hi = self.lexer.next_token().span.hi;
                next.token = Token::Const;
            }
            _ => {}
        }
    }

    fn is_escaped(&self, word: &TokenAndSpan) -> bool {
        matches!(self.lexer.get_token_value(), Some(TokenValue::Word(_)))
            && self.lexer.read_string(word.span).contains('\\')
    }

    /// Whether `name =` comes next, or `using name =` after an `await`.
    fn starts_using(&mut self, after_await: bool) -> bool {
        let (position, errors) = (self.lexer.checkpoint_save(), self.lexer.diagnostic_checkpoint_save());
        let has_keyword = !after_await || {
            let next = self.lexer.next_token();
            next.token == Token::Using && !next.had_line_break && !self.is_escaped(&next)
        };
        let found = has_keyword && {
            let name = self.lexer.next_token();
            name.token.is_word() && !name.had_line_break && self.lexer.next_token().token == Token::Eq
        };
        self.lexer.checkpoint_load(position);
        self.lexer.diagnostic_checkpoint_load(errors);
        found
    }
}

macro_rules! forward {
    ($(fn $name:ident(&self) -> $result:ty;)*) => {$(
        fn $name(&self) -> $result {
            self.lexer.$name()
        }
    )*};
    ($(fn $name:ident(&mut self $(, $argument:ident: $type:ty)*) $(-> $result:ty)?;)*) => {$(
        fn $name(&mut self $(, $argument: $type)*) $(-> $result)? {
            Tokens::$name(&mut self.lexer $(, $argument)*)
        }
    )*};
}

impl<'a> Tokens for GuardedLexer<'a> {
    type Checkpoint = <Lexer<'a> as Tokens>::Checkpoint;

    fn first_token(&mut self) -> TokenAndSpan {
        let first = self.lexer.first_token();
        self.watch(first)
    }

    fn next_token(&mut self) -> TokenAndSpan {
        let needed = (self.bracket.run + self.bracket.deepest_child) * STACK_PER_TOKEN;
        if self.exhausted.is_some() || stack_address().saturating_sub(needed) < self.stack_limit {
            self.exhausted.get_or_insert(needed);
            return self.made_up(Token::Eof);
        }
        if let Some(next) = self.pending.pop() {
            if next.token == Token::Ident {
                self.lexer.set_token_value(Some(TokenValue::Word("".into())));
            }
            self.previous = next;
            return next;
        }
        if self.previous.token == Token::RParen && self.assigned_calls.contains(&self.previous.span.hi) {
            self.pending.push(self.made_up(Token::Ident));
            return self.made_up(Token::Dot);
        }
        let next = self.lexer.next_token();
        self.watch(next)
    }

    fn rescan_template_token(&mut self, start: BytePos, start_with_back_tick: bool) -> TokenAndSpan {
        self.previous = self.lexer.rescan_template_token(start, start_with_back_tick);
        if self.previous.token == Token::TemplateMiddle {
            self.open(false);
        }
        self.previous
    }

    /// Hides `"use strict"`, which swc both misses and imagines. We work strictness out ourselves.
    fn read_string(&self, span: Span) -> &str {
        match self.lexer.read_string(span) {
            "\"use strict\"" | "'use strict'" => "''",
            text => text,
        }
    }

    fn update_token_flags(&mut self, update: impl FnOnce(&mut TokenFlags)) {
        self.lexer.update_token_flags(update);
    }

    forward! {
        fn ctx(&self) -> Context;
        fn syntax(&self) -> SyntaxFlags;
        fn target(&self) -> EsVersion;
        fn checkpoint_save(&self) -> Self::Checkpoint;
        fn start_pos(&self) -> BytePos;
        fn end_pos(&self) -> BytePos;
        fn has_errors(&self) -> bool;
        fn diagnostic_checkpoint_save(&self) -> (usize, usize);
        fn token_flags(&self) -> TokenFlags;
        fn clone_token_value(&self) -> Option<TokenValue>;
        fn get_token_value(&self) -> Option<&TokenValue>;
    }

    forward! {
        fn set_ctx(&mut self, context: Context);
        fn ctx_mut(&mut self) -> &mut Context;
        fn checkpoint_load(&mut self, checkpoint: Self::Checkpoint);
        fn set_expr_allowed(&mut self, allow: bool);
        fn set_next_regexp(&mut self, start: Option<BytePos>);
        fn add_error(&mut self, error: Error);
        fn add_module_mode_error(&mut self, error: Error);
        fn take_errors(&mut self) -> Vec<Error>;
        fn diagnostic_checkpoint_load(&mut self, checkpoint: (usize, usize));
        fn take_script_module_errors(&mut self) -> Vec<Error>;
        fn take_token_value(&mut self) -> Option<TokenValue>;
        fn set_token_value(&mut self, value: Option<TokenValue>);
        fn scan_jsx_token(&mut self) -> TokenAndSpan;
        fn scan_jsx_open_el_terminal_token(&mut self) -> TokenAndSpan;
        fn rescan_jsx_open_el_terminal_token(&mut self, reset: BytePos) -> TokenAndSpan;
        fn rescan_jsx_token(&mut self, reset: BytePos) -> TokenAndSpan;
        fn rescan_type_gt(&mut self, span: Span) -> TokenAndSpan;
        fn scan_jsx_identifier(&mut self, start: BytePos) -> TokenAndSpan;
        fn scan_jsx_attribute_value(&mut self) -> TokenAndSpan;
    }
}
