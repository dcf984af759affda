//! A square of one bit a cell that fits a vector register, and a wave's steps in it.

use fearless_simd::prelude::*;
use fearless_simd::u16x16;

pub(super) const SIDE: usize = 16;

/// Depths are kept to this many bits, and wrap round.
pub(super) const DEPTH_BITS: u32 = 7;

/// A cell's column and row within its tile.
pub(super) type Spot = (usize, usize);

/// Some cells of a tile, with a word for each row.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Cells(pub [u16; SIDE]);

impl Cells {
    #[inline(always)]
    pub fn has(&self, (x, y): Spot) -> bool {
        self.0[y] & 1 << x != 0
    }

    pub fn set(&mut self, (x, y): Spot, value: bool) {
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

/// The walls of one square, and the state of a wave in it. Fields that are used together share a
/// cache line.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(super) struct Tile {
    pub unseen: Cells,
    pub open: Cells,
    front: Cells,
    /// What the neighbours' fronts enter next.
    pub incoming: Cells,
    /// The cells from which a step leads to another tile.
    pub exits: Cells,
    pub held: Cells,
    /// While it is not, `front` and `incoming` are empty.
    pub is_awake: bool,
    /// One for each bit of the depth in Gray code, of which a step flips just one. While the tile
    /// is awake its unseen cells count along with the wave, and each stops when it is entered.
    depths: [Cells; DEPTH_BITS as usize],
}

pub(super) struct Outcome {
    /// Whether the front has died out.
    pub is_spent: bool,
    /// Whether it is on an actor or an exit.
    pub is_eventful: bool,
}

impl Tile {
    pub fn forget_seen(&mut self) {
        self.unseen = self.open;
        // The next wave will come this way too, and would otherwise wait for each tile in turn.
        let depth_lines = self.depths.iter().step_by(2);
        for cells in depth_lines.chain([&self.front, &self.exits]) {
            branches::prefetch_read_data::<_, 1>(cells);
        }
    }

    pub fn fall_asleep(&mut self) {
        (self.front, self.incoming, self.is_awake) = Default::default();
    }

    #[inline(always)]
    pub fn has_entered(&self, spot: Spot) -> bool {
        self.open.has(spot) & !self.unseen.has(spot)
    }

    /// Means nothing for a cell that has not been entered.
    #[inline(always)]
    pub fn depth_at(&self, (x, y): Spot) -> u32 {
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

    /// Takes the held cells out of the front, if there are any.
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

    /// The cells that the front touches in the next tile, by direction.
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

    /// Notes what a neighbour's front touches, and returns whether any of it is unseen.
    #[inline(always)]
    pub fn receive<S: Simd>(&mut self, simd: S, cells: u16x16<S>) -> bool {
        let fresh = cells & self.unseen.load(simd);
        self.incoming.store(self.incoming.load(simd) | fresh);
        any(fresh)
    }
}
