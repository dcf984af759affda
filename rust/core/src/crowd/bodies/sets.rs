//! Names the sets that bodies are stored in. Each set is simulated in its own way.

/// The number of sets that run at a reduced rate. They take turns, so each is simulated once in
/// this many steps.
pub const BANDS: usize = 4;

/// The number of sets whose bodies move. They have the lowest numbers.
pub const ACTIVE_SETS: usize = 2 + BANDS;

/// The bits of a place from this one up are the number of its set.
const SET_SHIFT: u32 = 29;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct BodySet(u8);

impl BodySet {
    /// Every substep moves these bodies. A new body starts here.
    pub const FULL_RATE: Self = Self(0);
    /// These few bodies are too fast for the substeps of the others, and take shorter ones.
    pub const FAST: Self = Self(1);
    /// These bodies are found by queries, and cost a step nothing.
    pub const SLEEPING: Self = Self(ACTIVE_SETS as u8);
    /// These bodies belong to disabled crowds. Only queries on their own crowd find them.
    pub const DISABLED: Self = Self(ACTIVE_SETS as u8 + 1);

    /// A save stores a set as its index in this list.
    const SAVED: [Self; ACTIVE_SETS + 2] = [
        Self::FULL_RATE,
        Self::SLEEPING,
        Self::DISABLED,
        Self::FAST,
        Self::band(0),
        Self::band(1),
        Self::band(2),
        Self::band(3),
    ];

    /// Returns the set of the far bodies in one band of the ground. See [`crate::crowd::rates`].
    pub const fn band(index: usize) -> Self {
        Self(2 + index as u8)
    }

    pub fn bands() -> impl Iterator<Item = Self> + Clone {
        (0..BANDS).map(Self::band)
    }

    pub fn active() -> impl Iterator<Item = Self> + Clone {
        (0..ACTIVE_SETS as u8).map(Self)
    }

    #[inline(always)]
    pub fn is_active(self) -> bool {
        self.index() < ACTIVE_SETS
    }

    #[inline(always)]
    pub fn is_band(self) -> bool {
        self.is_active() && self.0 >= Self::band(0).0
    }

    /// Returns how many steps the latest move of the set's bodies covers.
    #[inline(always)]
    pub fn steps_per_move(self) -> f32 {
        if self.is_band() { BANDS as f32 } else { 1.0 }
    }

    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// Returns the place of the body at `index` of this set's list.
    #[inline(always)]
    pub const fn place(self, index: usize) -> usize {
        self.index() << SET_SHIFT | index
    }

    /// Returns the set of a place, and the index in that set's list.
    #[inline(always)]
    pub fn of(place: usize) -> (Self, usize) {
        (Self((place >> SET_SHIFT) as u8), place % (1 << SET_SHIFT))
    }

    pub fn to_saved(self) -> u32 {
        Self::SAVED.iter().take_while(|&&set| set != self).count() as u32
    }

    pub fn from_saved(number: u32) -> Self {
        (Self::SAVED.get(number as usize).copied()).unwrap_or(Self::FULL_RATE)
    }
}
