//! Reads and writes grids as text. `#` is a wall, `.` or a space is floor, and `1` to `9` is floor
//! with that cost. Moving AI `.map` files can also be read.

mod header;
mod lines;

use glam::IVec2;

use crate::grid::{Grid, Region};
use header::Header;
use lines::Line;

const MAX_SIDE: usize = Region::MAX_SIDE as usize;

/// Extra wall and floor characters. They take priority over the standard ones.
#[derive(Clone, Debug, Default)]
pub struct Legend {
    /// Each of these characters is a wall.
    pub walls: String,
    /// Each of these characters is floor.
    pub floors: String,
}

/// The position and cause of an error in a text map.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {problem}")]
pub struct TextError {
    /// The line, counted from 1.
    pub line: usize,
    /// The column in characters, counted from 1.
    pub column: usize,
    /// The cause of the error.
    pub problem: Problem,
}

/// The cause of a [`TextError`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    /// There is nothing but white space.
    #[error("the text has no rows")]
    Empty,
    /// A character is neither a wall nor floor.
    #[error("{0:?} is neither a wall nor a floor character")]
    UnknownCharacter(char),
    /// There are more rows or columns than [`Region::MAX_SIDE`].
    #[error("a map has at most {MAX_SIDE} rows and {MAX_SIDE} columns")]
    TooLarge,
    /// A line of a Moving AI header is missing or malformed.
    #[error("the header needs `height N` and `width N`, with N from 1 to {MAX_SIDE}, then `map`")]
    BadHeader,
    /// A row is not as long as the header says.
    #[error("the header says width {expected}, but this row has {found} cells")]
    #[allow(missing_docs)]
    WrongWidth { expected: usize, found: usize },
    /// There are not as many rows as the header says.
    #[error("the header says height {expected}, but there are {found} rows")]
    #[allow(missing_docs)]
    WrongHeight { expected: usize, found: usize },
}

/// Reads a map. Its first row and column are cell (0, 0), and short rows are padded with walls.
pub fn parse(text: &str, legend: &Legend) -> Result<Grid, TextError> {
    let mut lines = lines::split(text);
    let header = Header::read(&mut lines)?;
    let rows = lines::rows(lines)?;
    let alphabet = Alphabet::new(legend, header.is_some());
    let cells = rows
        .iter()
        .map(|row| alphabet.read(row))
        .collect::<Result<Vec<_>, _>>()?;
    if let Some(header) = header {
        header.check(&rows, &cells)?;
    }
    build(&cells).ok_or(Line::FIRST.error(0, Problem::Empty))
}

/// Reads a map from the bytes of a file, in UTF-8 or, with a byte order mark, UTF-16.
pub fn parse_bytes(bytes: &[u8], legend: &Legend) -> Result<Grid, TextError> {
    parse(&encoding_rs::UTF_8.decode(bytes).0, legend)
}

/// Writes a map that [`parse`] reads back. Costs are rounded to the nearest of 1 to 9.
pub fn write(grid: &Grid) -> String {
    let region = grid.region();
    let mut text = String::new();
    for cell in region.cells() {
        if cell.x == region.origin().x && cell != region.origin() {
            text.push('\n');
        }
        text.push(match grid.cost(cell).round() as u8 {
            _ if grid.is_solid(cell) => '#',
            0 | 1 => '.',
            cost => char::from(b'0' + cost.min(9)),
        });
    }
    text
}

/// A cell's cost, or [`WALL`].
type Cell = u8;
const WALL: Cell = 0;
const FLOOR: Cell = 1;

struct Alphabet {
    ascii: [Option<Cell>; 128],
    others: std::collections::HashMap<char, Cell>,
}

impl Alphabet {
    fn new(legend: &Legend, moving_ai: bool) -> Self {
        let mut alphabet = Self {
            ascii: [None; 128],
            others: Default::default(),
        };
        alphabet.define("#".chars(), WALL);
        alphabet.define(". ".chars(), FLOOR);
        for cost in 1..=9 {
            alphabet.define([char::from(b'0' + cost)], cost);
        }
        if moving_ai {
            alphabet.define("@OTW".chars(), WALL);
            alphabet.define("GS".chars(), FLOOR);
        }
        alphabet.define(legend.floors.chars(), FLOOR);
        alphabet.define(legend.walls.chars(), WALL);
        alphabet
    }

    fn define(&mut self, characters: impl IntoIterator<Item = char>, cell: Cell) {
        for character in characters {
            match self.ascii.get_mut(character as usize) {
                Some(entry) => *entry = Some(cell),
                None => drop(self.others.insert(character, cell)),
            }
        }
    }

    fn read(&self, row: &Line) -> Result<Vec<Cell>, TextError> {
        let mut cells = Vec::with_capacity(row.text.len().min(MAX_SIDE));
        for (x, character) in row.text.chars().enumerate() {
            if x == MAX_SIDE {
                return Err(row.error(x, Problem::TooLarge));
            }
            let cell = match self.ascii.get(character as usize) {
                Some(cell) => *cell,
                None => self.others.get(&character).copied(),
            };
            cells.push(cell.ok_or_else(|| row.error(x, Problem::UnknownCharacter(character)))?);
        }
        Ok(cells)
    }
}

/// Returns `None` if there are no rows. The sizes and costs have already been checked.
fn build(rows: &[Vec<Cell>]) -> Option<Grid> {
    let width = rows.iter().map(Vec::len).max()?;
    let region = Region::new(IVec2::ZERO, IVec2::new(width as i32, rows.len() as i32)).ok()?;
    let mut grid = Grid::from_fn(region, |cell| {
        let row = &rows[cell.y as usize];
        row.get(cell.x as usize).is_none_or(|cell| *cell == WALL)
    });
    for (y, row) in (0..).zip(rows) {
        for (x, cost) in (0..).zip(row).filter(|(_, cost)| **cost > FLOOR) {
            grid.set_cost(IVec2::new(x, y), f32::from(*cost)).ok()?;
        }
    }
    Some(grid)
}
