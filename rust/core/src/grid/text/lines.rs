//! Splits text into map rows, and keeps each row's position for error messages.

use std::iter::Peekable;

use super::{MAX_SIDE, Problem, TextError};

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub text: &'a str,
    number: usize,
    /// The number of characters that were cut from the front.
    indent: usize,
}

impl Line<'_> {
    pub const FIRST: Self = Self {
        text: "",
        number: 1,
        indent: 0,
    };

    pub fn error(&self, offset: usize, problem: Problem) -> TextError {
        TextError {
            line: self.number,
            column: self.indent + offset + 1,
            problem,
        }
    }

    fn leading(&self, character: char) -> usize {
        self.text.len() - self.text.trim_start_matches(character).len()
    }

    fn unindent(&mut self, count: usize) {
        self.text = self.text.get(count..).unwrap_or_default();
        self.indent += count;
    }
}

/// Splits `text` into lines without leading tabs or trailing white space. Blank lines at the start
/// are skipped.
pub(super) fn split(text: &str) -> Peekable<impl Iterator<Item = Line<'_>>> {
    text.trim_start_matches('\u{feff}')
        .split('\n')
        .flat_map(|line| line.trim_end_matches('\r').split('\r'))
        .zip(1..)
        .map(|(text, number)| {
            let mut line = Line {
                text: text.trim_end_matches([' ', '\t']),
                number,
                indent: 0,
            };
            line.unindent(line.leading('\t'));
            line
        })
        .skip_while(|line| line.text.is_empty())
        .peekable()
}

/// Drops blank lines at both ends and removes the indentation that all rows share.
pub(super) fn rows<'a>(lines: impl Iterator<Item = Line<'a>>) -> Result<Vec<Line<'a>>, TextError> {
    let mut lines = lines.skip_while(|line| line.text.is_empty());
    let mut rows: Vec<Line> = lines.by_ref().take(MAX_SIDE).collect();
    if let Some(extra) = lines.find(|line| !line.text.is_empty()) {
        return Err(extra.error(0, Problem::TooLarge));
    }
    while rows.pop_if(|row| row.text.is_empty()).is_some() {}
    let filled = rows.iter().filter(|row| !row.text.is_empty());
    let shared = filled.map(|row| row.leading(' ')).min().unwrap_or(0);
    for row in &mut rows {
        row.unindent(shared);
    }
    Ok(rows)
}
