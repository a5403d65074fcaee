//! The names that `import` can take from a CommonJS file.
//!
//! Linking needs them before the file runs. As in Node, they are those that a few fixed spellings
//! assign, whether or not that code ever runs.

#[derive(Default)]
pub struct Exports<'a> {
    pub names: Vec<&'a str>,
    /// Specifiers of the files whose names it passes on.
    pub passed_on: Vec<&'a str>,
}

/// `text` has already been parsed, so it is valid.
pub fn find(text: &str) -> Exports<'_> {
    let (mut tokens, mut exports) = (Tokens { rest: text, previous: "" }, Exports::default());
    // For each open bracket, whether it is a template's `${`, or the `(` of a statement's head.
    let mut brackets = Vec::new();
    let mut required = Vec::new();
    loop {
        let (before, token) = (tokens.previous, tokens.next());
        let mut ahead = tokens;
        match token {
            "" => return exports,
            "{" | "(" => brackets.push(token == "(" && matches!(before, "if" | "for" | "while")),
            ")" if brackets.pop() == Some(true) => tokens.previous = ";",
            "`" | "}" if token == "`" || brackets.pop() == Some(true) => {
                brackets.extend(tokens.skip_template_text().then_some(true));
            }
            "__exportStar" | "__export" if ahead.take(&["("]) => exports.passed_on.extend(ahead.required()),
            _ if before == "." => {}
            "exports" => exports.names.extend(ahead.assigned_member()),
            "module" if ahead.take(&[".", "exports"]) => match ahead.take(&["="]) {
                true => exports.replace(ahead),
                false => exports.names.extend(ahead.assigned_member()),
            },
            "Object" if ahead.take(&[".", "defineProperty", "("]) => {
                exports.names.extend(ahead.defined_name())
            }
            // Babel's `export *` copies the keys of a variable that holds a module.
            "var" | "let" | "const" if brackets.is_empty() => {
                let name = ahead.next();
                if ahead.take(&["="]) {
                    ahead.take(&["_interopRequireWildcard", "("]);
                    required.extend(ahead.required().map(|specifier| (name, specifier)));
                }
            }
            "Object" if brackets.is_empty() && ahead.take(&[".", "keys", "("]) => {
                let name = ahead.next();
                if ahead.take(&[")", ".", "forEach", "(", "function"]) {
                    exports.passed_on.extend(required.iter().rfind(|row| row.0 == name).map(|row| row.1));
                }
            }
            _ => {}
        }
    }
}

impl<'a> Exports<'a> {
    /// What follows `module.exports =`. An object literal is read up to its first complex value.
    fn replace(&mut self, mut tokens: Tokens<'a>) {
        self.passed_on.clear();
        self.passed_on.extend(tokens.required());
        let mut separator = "{";
        while tokens.take(&[separator]) {
            separator = ",";
            if tokens.take(&[".", ".", "."]) {
                match tokens.required() {
                    Some(specifier) => self.passed_on.push(specifier),
                    None => drop(tokens.next()),
                }
                continue;
            }
            let key = tokens.next();
            let Some(name) = unquote(key).or(is_name(key).then_some(key)) else { return };
            if tokens.take(&[":"]) && !is_name(tokens.next()) {
                return;
            }
            self.names.push(name);
        }
    }
}

fn unquote(token: &str) -> Option<&str> {
    token.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])
}

fn is_word_part(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || matches!(character, '_' | '$')
        || !(character.is_ascii() || character.is_whitespace())
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| is_word_part(first) && !first.is_ascii_digit())
}

/// Words, strings, regular expressions, runs of `=` and single characters, and then `""`.
#[derive(Clone, Copy)]
struct Tokens<'a> {
    rest: &'a str,
    previous: &'a str,
}

impl<'a> Tokens<'a> {
    fn next(&mut self) -> &'a str {
        loop {
            self.rest = self.rest.trim_start();
            self.rest = match self.rest.as_bytes() {
                [b'/', b'/', ..] | [b'#', b'!', ..] => self.rest.split_once('\n').map_or("", |parts| parts.1),
                [b'/', b'*', ..] => self.rest[2..].split_once("*/").map_or("", |parts| parts.1),
                _ => break,
            };
        }
        let run =
            |belongs: fn(char) -> bool| self.rest.find(|next| !belongs(next)).unwrap_or(self.rest.len());
        let length = match self.rest.as_bytes().first() {
            Some(&quote @ (b'"' | b'\'')) => self.literal_length(quote),
            Some(b'/') if self.expects_operand() => self.literal_length(b'/'),
            Some(b'=') => run(|next| next == '='),
            _ => run(is_word_part).max(self.rest.len().min(1)),
        };
        (self.previous, self.rest) = self.rest.split_at(length);
        self.previous
    }

    fn expects_operand(&self) -> bool {
        const KEYWORDS: [&str; 9] =
            ["return", "typeof", "case", "else", "in", "of", "void", "yield", "await"];
        let ends_operand = |last| is_word_part(last) || matches!(last, ')' | ']' | '"' | '\'' | '`');
        !self.previous.ends_with(ends_operand) || KEYWORDS.contains(&self.previous)
    }

    /// It stops at the line's end, so taking a division for a regular expression costs one line.
    fn literal_length(&self, closer: u8) -> usize {
        let (mut bytes, mut in_class) = (self.rest.bytes().enumerate().skip(1), false);
        while let Some((at, byte)) = bytes.next() {
            match byte {
                b'\\' => drop(bytes.next()),
                b'[' | b']' if closer == b'/' => in_class = byte == b'[',
                _ if byte == b'\n' || (byte == closer && !in_class) => return at + 1,
                _ => {}
            }
        }
        self.rest.len()
    }

    /// Whether the text ends in `${`.
    fn skip_template_text(&mut self) -> bool {
        let mut characters = self.rest.chars();
        let is_open = loop {
            match characters.next() {
                Some('\\') => drop(characters.next()),
                Some('$') if characters.as_str().starts_with('{') => break characters.next().is_some(),
                Some('`') | None => break false,
                Some(_) => {}
            }
        };
        (self.previous, self.rest) = (if is_open { "{" } else { "`" }, characters.as_str());
        is_open
    }

    /// Passes these tokens, if they all come next.
    fn take(&mut self, expected: &[&str]) -> bool {
        let mut ahead = *self;
        let found = expected.iter().all(|&token| ahead.next() == token);
        if found {
            *self = ahead;
        }
        found
    }

    /// `require('specifier')`
    fn required(&mut self) -> Option<&'a str> {
        self.take(&["require", "("]).then(|| unquote(self.next()))?.filter(|_| self.take(&[")"]))
    }

    /// `.name` or `['name']`
    fn member(&mut self) -> Option<&'a str> {
        if self.take(&["."]) {
            return Some(self.next());
        }
        self.take(&["["]).then(|| unquote(self.next()))?.filter(|_| self.take(&["]"]))
    }

    /// Node takes a comparison for an assignment too.
    fn assigned_member(mut self) -> Option<&'a str> {
        self.member().filter(|_| self.next().starts_with('='))
    }

    /// `exports, 'name', {...}`, with a value or with a getter that only returns a variable or its member.
    fn defined_name(mut self) -> Option<&'a str> {
        self.take(&["module", "."]);
        let name = self.take(&["exports", ","]).then(|| unquote(self.next()))??;
        self.take(&[",", "{"]).then_some(())?;
        self.take(&["enumerable", ":", "true", ","]);
        if self.take(&["value", ":"]) {
            return Some(name);
        }
        self.take(&["get"]).then_some(())?;
        self.take(&[":", "function"]);
        self.take(&["get"]);
        (self.take(&["(", ")", "{", "return"]) && is_name(self.next())).then_some(())?;
        self.member();
        self.take(&[";"]);
        self.take(&["}"]).then_some(name)
    }
}
