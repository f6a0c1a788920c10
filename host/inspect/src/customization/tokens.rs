//! A Lua script as tokens, with enough of its structure to look for signs in it.
//!
//! The lexer is the Lua plugin's. Nothing is checked here: the plugin judges the syntax.

use std::ops::Range;

use rilua::compiler::lexer::Lexer;
use rilua::compiler::token::Token as Lexed;

const KEYWORDS: [&str; 22] = [
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if", "in",
    "local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while",
];

pub(super) struct Token {
    /// As written, so a string has its quotes.
    pub text: String,
    pub line: usize,
    /// The bracket or block that it is in.
    pub parent: Option<usize>,
    /// The token after it, or after all that it opens.
    pub next: usize,
}

pub(super) struct Script {
    pub tokens: Vec<Token>,
}

impl Script {
    pub(super) fn read(source: &str) -> Self {
        let (mut tokens, mut open) = (Vec::<Token>::new(), Vec::new());
        for (text, line) in words(source) {
            let (parent, next) = (open.last().copied(), tokens.len() + 1);
            let opens = matches!(&*text, "(" | "[" | "{" | "function" | "if" | "do");
            let closed = open.pop_if(|_| is_closer(&text));
            open.extend(opens.then_some(next - 1));
            tokens.push(Token {
                text,
                line,
                parent,
                next,
            });
            if let Some(opener) = closed {
                tokens[opener].next = next;
            }
        }
        Self { tokens }
    }

    /// A token's text, which is empty beyond either end.
    pub(super) fn text(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &token.text)
    }

    pub(super) fn before(&self, at: usize) -> &str {
        self.text(at.wrapping_sub(1))
    }

    /// Whether the tokens from here on are these, which are given with spaces between.
    pub(super) fn reads(&self, at: usize, words: &str) -> bool {
        (words.split(' ').zip(at..)).all(|(word, at)| self.text(at) == word)
    }

    pub(super) fn is_name(&self, at: usize) -> bool {
        let text = self.text(at);
        text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && !KEYWORDS.contains(&text)
    }

    /// Whether this names a variable, rather than a field or a label.
    pub(super) fn is_variable(&self, at: usize) -> bool {
        let is_key = self.is_in(at, "{") && self.text(at + 1) == "=";
        let is_label =
            self.before(at) == "goto" || self.before(at) == "::" && self.text(at + 1) == "::";
        self.is_name(at) && !is_key && !is_label && !matches!(self.before(at), "." | ":")
    }

    pub(super) fn is_in(&self, at: usize, opener: &str) -> bool {
        (self.tokens[at].parent).is_some_and(|parent| self.text(parent) == opener)
    }

    /// What is between a string's quotes, with its escapes as written.
    pub(super) fn string(&self, at: usize) -> Option<&str> {
        let text = self.text(at);
        let quote = match text.starts_with(['"', '\'']) {
            true => 1,
            false => long_bracket(text)?,
        };
        text.get(quote..text.len() - quote)
    }

    /// The expression, or the field of a constructor, that starts here.
    pub(super) fn expression(&self, start: usize) -> Range<usize> {
        let (mut at, mut after_value) = (start, false);
        while let Some(Token { text, next, .. }) = self.tokens.get(at) {
            let is_word = text.starts_with(|c: char| c.is_alphanumeric() || c == '_');
            let is_operator = matches!(&**text, "and" | "or" | "not");
            if matches!(&**text, "," | ";")
                || is_closer(text)
                || after_value && is_word && !is_operator
            {
                break;
            }
            after_value = is_word && !is_operator
                || *next > at + 1
                || *text == "..."
                || self.string(at).is_some();
            at = *next;
        }
        start..at
    }

    /// The expressions, with commas between, that start here.
    pub(super) fn list(&self, start: usize) -> Vec<Range<usize>> {
        let (mut all, mut one) = (Vec::new(), self.expression(start));
        while !one.is_empty() {
            let (end, in_table) = (one.end, self.is_in(start, "{"));
            all.push(one);
            if !(self.text(end) == "," || in_table && self.text(end) == ";") {
                break;
            }
            one = self.expression(end + 1);
        }
        all
    }

    /// The names, with commas between, that start here.
    pub(super) fn names(&self, start: usize) -> Vec<usize> {
        let follows = |at: &usize| self.is_name(*at) && (*at == start || self.before(*at) == ",");
        (start..).step_by(2).take_while(follows).collect()
    }
}

fn is_closer(text: &str) -> bool {
    matches!(text, ")" | "]" | "}" | "end")
}

/// Each token as written, with its first line, as far as the script can be read.
fn words(source: &str) -> Vec<(String, usize)> {
    let mut lexer = Lexer::new(source.trim_start_matches('\u{feff}').as_bytes(), "");
    let mut words = Vec::<(String, usize)>::new();
    while let Ok((token, _)) = lexer.next() {
        let text = match (token, words.last_mut()) {
            (Lexed::Eos, _) => break,
            // Karmada's Lua has labels, and Lua 5.1 has not.
            (Lexed::Char(b':'), Some((last, _))) if last == ":" => {
                last.push(':');
                continue;
            }
            (Lexed::Str(_) | Lexed::Number(_), _) => lexer.last_token_text().into(),
            (other, _) => other.to_string(),
        };
        let line = (lexer.line() as usize).saturating_sub(text.matches('\n').count());
        words.push((text, line));
    }
    words
}

/// The length of an opening `[[` or `[==[`.
fn long_bracket(text: &str) -> Option<usize> {
    let rest = text.strip_prefix('[')?.trim_start_matches('=');
    Some(text.len() - rest.strip_prefix('[')?.len())
}
