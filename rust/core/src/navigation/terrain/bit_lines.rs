//! Walls as one bit a cell, so that a search crosses dozens of cells in a few instructions.

/// Spare bytes at both ends, so that a word can be read at any cell and a cell beyond.
const MARGIN: usize = 16;
/// How many cells one word covers, wherever in a byte the first of them is.
const SPAN: usize = 56;

/// One bit for each cell.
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

    /// The cells from `at` on in the low bits, or those up to `at` in the high bits.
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

/// The rows of the padded layout, or its columns, and where a run along one has to stop.
///
/// A run stops at a wall or a corner. A corner is the first cell past a wall in either line beside
/// its own or, for movers that cut corners, the last cell along that wall.
pub(crate) struct BitLines {
    walls: BitSet,
    /// For runs backward and forward.
    stops: [BitSet; 2],
    cells: usize,
    stride: usize,
    cuts_corners: bool,
}

/// Where a scan along a line ended.
pub(crate) struct Run {
    /// How far from the start the stop is.
    pub length: usize,
    /// Whether that is a corner. Otherwise it is a wall.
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
        // Lines are laid end to end, so the first and the last, which are all wall, lack a side.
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
