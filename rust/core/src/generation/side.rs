use glam::IVec2;

/// A side of a tile. North is towards -y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Side {
    North,
    East,
    South,
    West,
}

impl Side {
    /// Every side, clockwise from north.
    pub const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    /// Returns this side's bit in a set of connections. North is 1, east 2, south 4 and west 8.
    pub fn bit(self) -> u8 {
        1 << self as u8
    }

    /// Returns the step to the neighbour on this side.
    pub fn offset(self) -> IVec2 {
        [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X][self as usize]
    }

    /// Returns the side that lies `turns` quarter turns clockwise from this one.
    pub fn turned(self, turns: u8) -> Self {
        Self::ALL[(self as usize + turns as usize) % 4]
    }

    pub(crate) fn opposite(self) -> Self {
        self.turned(2)
    }

    /// Returns the sides in a set of connections.
    pub(crate) fn among(connections: u8) -> impl Iterator<Item = Self> + Clone {
        Self::ALL
            .into_iter()
            .filter(move |side| connections & side.bit() != 0)
    }
}
