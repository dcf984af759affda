//! Walls as one bit a cell, so that a search crosses dozens of cells in a few instructions.

/// Spare bytes at both ends, so that a word can be read at any cell.
const MARGIN: usize = 8;
/// How far one word takes a scan. It has 57 good bits, less its first cell and one to look ahead.
const SPAN: usize = 55;

/// The padded layout, or its transpose, with a set bit for each wall.
#[derive(Default)]
pub(crate) struct BitLines {
    bytes: Vec<u8>,
    stride: usize,
}

/// Where a scan along a line ended.
pub(crate) struct Run {
    /// How many open cells it passed, the last one included.
    pub length: usize,
    /// Whether the last cell is at a corner. Otherwise a wall comes next.
    pub at_corner: bool,
}

impl BitLines {
    pub fn rows(solids: &[bool], stride: usize) -> Self {
        let pack =
            |cells: &[bool]| (cells.iter().rev()).fold(0, |byte, &s| byte << 1 | u8::from(s));
        let mut lines = Self::open(solids.len(), stride);
        for (byte, cells) in lines.bytes[MARGIN..].iter_mut().zip(solids.chunks(8)) {
            *byte = pack(cells);
        }
        lines
    }

    pub fn columns(solids: &[bool], stride: usize) -> Self {
        let height = solids.len() / stride;
        let mut lines = Self::open(solids.len(), height);
        for (y, row) in solids.chunks(stride).enumerate() {
            for (x, &solid) in row.iter().enumerate() {
                let at = x * height + y;
                lines.bytes[MARGIN + at / 8] |= u8::from(solid) << (at % 8);
            }
        }
        lines
    }

    fn open(cells: usize, stride: usize) -> Self {
        let bytes = vec![0; cells.div_ceil(8) + 2 * MARGIN];
        Self { bytes, stride }
    }

    pub fn stride(&self) -> usize {
        self.stride
    }

    pub fn bytes(&self) -> usize {
        self.bytes.len()
    }

    pub fn set(&mut self, at: usize, solid: bool) {
        let byte = &mut self.bytes[MARGIN + at / 8];
        *byte = *byte & !(1 << (at % 8)) | u8::from(solid) << (at % 8);
    }

    /// Runs from `start` to the next wall or corner. A corner is the first cell past a wall in
    /// either line beside this one or, for movers that cut corners, the last cell along it.
    #[inline(always)]
    pub fn scan<const FORWARD: bool, const CUTS_CORNERS: bool>(&self, start: usize) -> Run {
        // Words are read so that the scan moves up the bits going forward, and down going back.
        let later = |word: u64| if FORWARD { word << 1 } else { word >> 1 };
        let earlier = |word: u64| if FORWARD { word >> 1 } else { word << 1 };
        let first = |word: u64| match FORWARD {
            true => word.trailing_zeros() as usize,
            false => word.leading_zeros() as usize,
        };
        let not_the_start = later(u64::MAX);
        let mut passed = 0;
        loop {
            let at = if FORWARD {
                start + passed
            } else {
                start - passed
            };
            let corners = |side: u64| match CUTS_CORNERS {
                true => side & !earlier(side),
                false => later(side) & !side,
            };
            let walls = self.word::<FORWARD>(at);
            let corners = corners(self.word::<FORWARD>(at - self.stride))
                | corners(self.word::<FORWARD>(at + self.stride));
            let stop = first((walls | corners) & not_the_start);
            if stop <= SPAN {
                let at_corner = first(walls) != stop;
                let length = passed + stop - usize::from(!at_corner);
                return Run { length, at_corner };
            }
            passed += SPAN;
        }
    }

    /// The cells from `at` on in the low bits, or those up to `at` in the high bits.
    #[inline(always)]
    fn word<const FORWARD: bool>(&self, at: usize) -> u64 {
        let first = MARGIN + at / 8 - if FORWARD { 0 } else { 7 };
        let mut bytes = [0; 8];
        bytes.copy_from_slice(&self.bytes[first..first + 8]);
        match FORWARD {
            true => u64::from_le_bytes(bytes) >> (at % 8),
            false => u64::from_le_bytes(bytes) << (7 - at % 8),
        }
    }
}
