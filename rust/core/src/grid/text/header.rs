//! Reads the four header lines of a Moving AI map.

use std::iter::Peekable;

use super::lines::Line;
use super::{Cell, MAX_SIDE, Problem, TextError};

pub(super) struct Header<'a> {
    width: usize,
    height: usize,
    last_line: Line<'a>,
}

impl<'a> Header<'a> {
    /// Takes the header from `lines`, if they start with one.
    pub fn read(
        lines: &mut Peekable<impl Iterator<Item = Line<'a>>>,
    ) -> Result<Option<Self>, TextError> {
        let opens = |line: &Line| line.text.split_whitespace().next() == Some("type");
        let Some(mut last_line) = lines.next_if(opens) else {
            return Ok(None);
        };
        let (mut width, mut height) = (None, None);
        let side = |word: &str| word.parse().ok().filter(|n| (1..=MAX_SIDE).contains(n));
        for line in lines.filter(|line| !line.text.is_empty()) {
            last_line = line;
            let words: Vec<&str> = line.text.split_whitespace().take(3).collect();
            match (words.as_slice(), width, height) {
                (["width", n], None, _) if side(n).is_some() => width = side(n),
                (["height", n], _, None) if side(n).is_some() => height = side(n),
                (["map"], Some(width), Some(height)) => {
                    return Ok(Some(Self {
                        width,
                        height,
                        last_line,
                    }));
                }
                _ => break,
            }
        }
        Err(last_line.error(0, Problem::BadHeader))
    }

    pub fn check(&self, rows: &[Line], cells: &[Vec<Cell>]) -> Result<(), TextError> {
        for (row, cells) in rows.iter().zip(cells) {
            let (expected, found) = (self.width, cells.len());
            if found != expected {
                let problem = Problem::WrongWidth { expected, found };
                return Err(row.error(found.min(expected), problem));
            }
        }
        let (expected, found) = (self.height, rows.len());
        if found != expected {
            let line = rows.get(expected).or(rows.last());
            let problem = Problem::WrongHeight { expected, found };
            return Err(line.unwrap_or(&self.last_line).error(0, problem));
        }
        Ok(())
    }
}
