//! Stores which heights are solid in each cell of a level that is being read.

use crate::grid::Span;

/// The ranges of height that are solid in each cell, from the lowest up.
pub struct Solids {
    pub list: Vec<Span>,
    /// The start and the end in `list` of each cell's spans.
    pub ranges: Vec<[u32; 2]>,
}

impl Solids {
    #[inline]
    pub fn of(&self, cell: usize) -> &[Span] {
        let [start, end] = self.ranges[cell];
        &self.list[start as usize..end as usize]
    }

    /// Closes the gap above the floor at `height`.
    pub fn fill_above(&mut self, cell: usize, height: f32) {
        let [start, end] = &mut self.ranges[cell];
        let spans = &mut self.list[*start as usize..*end as usize];
        let above = spans.partition_point(|span| span.low <= height);
        if (1..spans.len()).contains(&above) {
            spans[above - 1].high = spans[above].high;
            spans.copy_within(above + 1.., above);
            *end -= 1;
        }
    }

    pub fn append(&mut self, rows: &Self) {
        let before = self.list.len() as u32;
        self.list.extend(&rows.list);
        (self.ranges).extend(
            rows.ranges
                .iter()
                .map(|range| range.map(|end| before + end)),
        );
    }
}
