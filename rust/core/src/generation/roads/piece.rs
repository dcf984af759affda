/// The content of a tile. The directions describe each piece before it is rotated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// A road that is open to the north and south.
    Straight,
    /// A road that is open to the north and east.
    Corner,
    /// A road that is open to the north, east and west.
    TJunction,
    /// A road that is open on every side.
    Crossroads,
    /// A road that is open to the north.
    DeadEnd,
    /// A solid lot that faces north.
    Building,
    /// An open lot that faces north.
    Park,
}

impl Piece {
    /// Returns the road piece with these openings, and the fewest clockwise quarter turns that make
    /// it fit.
    pub(super) fn with_connections(connections: u8) -> Option<(Self, u8)> {
        // From left to right, the bits are west, south, east and north.
        Some(match connections {
            0b0101 => (Self::Straight, 0),
            0b1010 => (Self::Straight, 1),
            0b0011 => (Self::Corner, 0),
            0b0110 => (Self::Corner, 1),
            0b1100 => (Self::Corner, 2),
            0b1001 => (Self::Corner, 3),
            0b1011 => (Self::TJunction, 0),
            0b0111 => (Self::TJunction, 1),
            0b1110 => (Self::TJunction, 2),
            0b1101 => (Self::TJunction, 3),
            0b1111 => (Self::Crossroads, 0),
            0b0001 | 0b0010 | 0b0100 | 0b1000 => (Self::DeadEnd, connections.ilog2() as u8),
            _ => return None,
        })
    }
}
