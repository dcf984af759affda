//! A tile of 16×16 cells, stored as one bit per cell so that it fits in a SIMD vector.

use fearless_simd::prelude::*;
use fearless_simd::u16x16;

pub(super) const SIDE: usize = 16;

/// Depths are stored in this many bits and wrap around.
pub(super) const DEPTH_BITS: u32 = 7;

/// A cell's column and row within its tile.
pub(super) type TileCell = (usize, usize);

/// A set of cells in a tile, with one word for each row.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Cells(pub [u16; SIDE]);

impl Cells {
    #[inline(always)]
    pub fn has(&self, (x, y): TileCell) -> bool {
        self.0[y] & 1 << x != 0
    }

    pub fn set(&mut self, (x, y): TileCell, value: bool) {
        self.0[y] = self.0[y] & !(1 << x) | u16::from(value) << x;
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> u16x16<S> {
        u16x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, cells: u16x16<S>) {
        cells.store_array(&mut self.0);
    }
}

#[inline(always)]
pub(super) fn any<S: Simd>(cells: u16x16<S>) -> bool {
    cells.simd_eq(0).any_false()
}

/// Holds the walls of one tile and the state of the wave in it. Fields that are used together share
/// a cache line.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(super) struct Tile {
    pub unseen: Cells,
    pub open: Cells,
    front: Cells,
    /// The fronts of neighbouring tiles enter these cells in the next step.
    pub incoming: Cells,
    /// From these cells a step leads into another tile.
    pub exits: Cells,
    pub held: Cells,
    /// While this is false, `front` and `incoming` are empty.
    pub is_awake: bool,
    /// There is one set for each bit of the depth. The depth is in Gray code, so a step flips only
    /// one set. While the tile is awake, each unseen cell counts along with the wave, and stops
    /// counting when the wave enters it.
    depths: [Cells; DEPTH_BITS as usize],
}

pub(super) struct Outcome {
    /// The front has no cells left in this tile.
    pub is_spent: bool,
    /// The front has reached an actor or an exit.
    pub is_eventful: bool,
}

impl Tile {
    pub fn forget_seen(&mut self) {
        self.unseen = self.open;
        // The next wave will probably cross this tile too, and prefetching saves it a cache miss.
        let depth_lines = self.depths.iter().step_by(2);
        for cells in depth_lines.chain([&self.front, &self.exits]) {
            branches::prefetch_read_data::<_, 1>(cells);
        }
    }

    pub fn fall_asleep(&mut self) {
        (self.front, self.incoming, self.is_awake) = Default::default();
    }

    #[inline(always)]
    pub fn has_entered(&self, local: TileCell) -> bool {
        self.open.has(local) & !self.unseen.has(local)
    }

    /// The result is meaningless for a cell that the wave has not entered.
    #[inline(always)]
    pub fn depth_at(&self, (x, y): TileCell) -> u32 {
        let bits = self.depths.iter().rev();
        let gray = bits.fold(0, |gray, bit| 2 * gray + u32::from(bit.0[y] & 1 << x)) >> x;
        [1, 2, 4].iter().fold(gray, |sum, by| sum ^ sum >> by)
    }

    #[inline(always)]
    pub fn wake<S: Simd>(&mut self, simd: S, depth: u32) {
        let depth = depth % (1 << DEPTH_BITS);
        let (unseen, gray) = (self.unseen.load(simd), depth ^ depth >> 1);
        for (bit, cells) in self.depths.iter_mut().enumerate() {
            let value = (gray as u16 >> bit & 1).wrapping_neg();
            cells.store(cells.load(simd) & !unseen | unseen & value);
        }
        self.is_awake = true;
    }

    /// Moves the front to `depth`.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S, depth: u32) -> Outcome {
        let (front, unseen) = (self.front.load(simd), self.unseen.load(simd));
        let none = u16x16::splat(simd, 0);
        let around = front << 1 | front >> 1 | front.slide::<1>(none) | none.slide::<15>(front);
        let front = (around | self.incoming.load(simd)) & unseen;
        let flipped = &mut self.depths[depth.trailing_zeros().min(DEPTH_BITS - 1) as usize];
        flipped.store(flipped.load(simd) ^ unseen);
        self.front.store(front);
        self.incoming.store(none);
        self.unseen.store(unseen ^ front);
        Outcome {
            is_spent: !any(front),
            is_eventful: any(front & (self.exits.load(simd) | self.held.load(simd))),
        }
    }

    /// Removes the held cells from the front and returns them, if there are any.
    #[inline(always)]
    pub fn hold_up<S: Simd>(&mut self, simd: S) -> Option<Cells> {
        let front = self.front.load(simd);
        let held = front & self.held.load(simd);
        self.front.store(front ^ held);
        any(held).then(|| Cells(*held.as_array()))
    }

    #[inline(always)]
    pub fn release<S: Simd>(&mut self, simd: S, cells: &Cells) {
        self.front.store(self.front.load(simd) | cells.load(simd));
    }

    /// Returns the cells that the front touches in each of the four neighbouring tiles.
    #[inline(always)]
    pub fn overflow<S: Simd>(&self, simd: S) -> [u16x16<S>; 4] {
        let front = self.front.load(simd) & self.exits.load(simd);
        let none = u16x16::splat(simd, 0);
        [
            front >> 15,
            front.slide::<15>(none),
            front << 15,
            none.slide::<1>(front),
        ]
    }

    /// Records the cells that a neighbour's front touches, and returns whether any is unseen.
    #[inline(always)]
    pub fn receive<S: Simd>(&mut self, simd: S, cells: u16x16<S>) -> bool {
        let fresh = cells & self.unseen.load(simd);
        self.incoming.store(self.incoming.load(simd) | fresh);
        any(fresh)
    }
}
