//! Stores walls as one bit per cell, so that a search crosses dozens of cells in a few
//! instructions.

/// This many spare bytes at both ends allow reading a word at any cell, or one cell beyond.
const MARGIN: usize = 16;
/// One word covers at least this many cells, wherever in a byte it starts.
const SPAN: usize = 56;

#[derive(Clone)]
struct BitSet(Vec<u8>);

impl BitSet {
    fn new(cells: usize) -> Self {
        Self(vec![0; cells.div_ceil(8) + 2 * MARGIN])
    }

    #[inline(always)]
    fn get(&self, at: usize) -> bool {
        self.0[MARGIN + at / 8] >> (at % 8) & 1 != 0
    }

    /// Returns the cells from `at` onward in the low bits, or the cells up to `at` in the high
    /// bits.
    #[inline(always)]
    fn word<const FORWARD: bool>(&self, at: usize) -> u64 {
        let first = MARGIN + at / 8 - if FORWARD { 0 } else { 7 };
        let mut bytes = [0; 8];
        bytes.copy_from_slice(&self.0[first..first + 8]);
        match FORWARD {
            true => u64::from_le_bytes(bytes) >> (at % 8),
            false => u64::from_le_bytes(bytes) << (7 - at % 8),
        }
    }
}

/// Holds the rows or the columns of the padded layout, and the cells where a run along them stops.
///
/// A run stops at a wall or a corner. A corner is the first cell past a wall in an adjacent line.
/// For movers that cut corners, it is the last cell alongside that wall.
pub(crate) struct BitLines {
    walls: BitSet,
    /// The first set is for backward runs, and the second for forward runs.
    stops: [BitSet; 2],
    cells: usize,
    stride: usize,
    cuts_corners: bool,
}

/// Where a scan along a line ended.
pub(crate) struct Run {
    /// The stop is this many cells from the start.
    pub length: usize,
    /// The stop is a corner if this is true, and otherwise a wall.
    pub at_corner: bool,
}

impl BitLines {
    pub fn rows(solids: &[bool], stride: usize, cuts_corners: bool) -> Self {
        let pack =
            |cells: &[bool]| (cells.iter().rev()).fold(0, |byte, &s| byte << 1 | u8::from(s));
        let mut walls = BitSet::new(solids.len());
        for (byte, cells) in walls.0[MARGIN..].iter_mut().zip(solids.chunks(8)) {
            *byte = pack(cells);
        }
        Self::new(walls, solids.len(), stride, cuts_corners)
    }

    pub fn columns(solids: &[bool], stride: usize, cuts_corners: bool) -> Self {
        let height = solids.len() / stride;
        let mut walls = BitSet::new(solids.len());
        for (y, row) in solids.chunks(stride).enumerate() {
            for (x, &solid) in row.iter().enumerate() {
                let at = x * height + y;
                walls.0[MARGIN + at / 8] |= u8::from(solid) << (at % 8);
            }
        }
        Self::new(walls, solids.len(), height, cuts_corners)
    }

    fn new(walls: BitSet, cells: usize, stride: usize, cuts_corners: bool) -> Self {
        let stops = [walls.clone(), walls.clone()];
        let mut lines = Self {
            walls,
            stops,
            cells,
            stride,
            cuts_corners,
        };
        (0..cells.div_ceil(8)).for_each(|byte| lines.find_stops(byte));
        lines
    }

    pub fn stride(&self) -> usize {
        self.stride
    }

    pub fn bytes(&self) -> usize {
        3 * self.walls.0.len()
    }

    pub fn set(&mut self, at: usize, solid: bool) {
        self.walls.0[MARGIN + at / 8] ^= u8::from(self.walls.get(at) != solid) << (at % 8);
        for beside in [at - self.stride, at, at + self.stride] {
            ((beside - 1) / 8..=(beside + 1) / 8).for_each(|byte| self.find_stops(byte));
        }
    }

    /// Runs from `start` to the next stop.
    #[inline(always)]
    pub fn scan<const FORWARD: bool>(&self, start: usize) -> Run {
        let along = |length| {
            if FORWARD {
                start + length
            } else {
                start - length
            }
        };
        let mut length = 1;
        loop {
            let stops = self.stops[usize::from(FORWARD)].word::<FORWARD>(along(length));
            if stops != 0 {
                let passed = if FORWARD {
                    stops.trailing_zeros()
                } else {
                    stops.leading_zeros()
                };
                length += passed as usize;
                let at_corner = !self.walls.get(along(length));
                return Run { length, at_corner };
            }
            length += SPAN;
        }
    }

    fn find_stops(&mut self, byte: usize) {
        let first = 8 * byte;
        let mut stops = [self.walls.0[MARGIN + byte]; 2];
        // The first and the last line are all wall, and have a neighbouring line on one side only.
        let line_before = (first + 8).checked_sub(self.stride + 1);
        let line_after = Some(first + 7 + self.stride).filter(|last| *last < self.cells + 8);
        for last in [line_before, line_after].into_iter().flatten() {
            let side = self.walls.word::<false>(last + 1);
            let [before, here, after] = [54, 55, 56].map(|shift| (side >> shift) as u8);
            let [backward, forward] = match self.cuts_corners {
                true => [here & !before, here & !after],
                false => [after & !here, before & !here],
            };
            stops = [stops[0] | backward, stops[1] | forward];
        }
        self.stops[0].0[MARGIN + byte] = stops[0];
        self.stops[1].0[MARGIN + byte] = stops[1];
    }
}
