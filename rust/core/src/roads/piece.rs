/// What stands on a tile. Each is described as it lies before it is turned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Piece {
    /// Open to the north and south.
    Straight,
    /// Open to the north and east.
    Corner,
    /// Open to the north, east and west.
    TJunction,
    /// Open on every side.
    Crossroads,
    /// Open to the north.
    DeadEnd,
    /// A solid lot that faces north.
    Building,
    /// An open lot that faces north.
    Park,
}

const ROADS: [(Piece, u8); 5] = [
    (Piece::Straight, 0b0101),
    (Piece::Corner, 0b0011),
    (Piece::TJunction, 0b1011),
    (Piece::Crossroads, 0b1111),
    (Piece::DeadEnd, 0b0001),
];

impl Piece {
    /// The road piece that has these openings, and the fewest clockwise quarter turns to get them.
    pub(super) fn with_connections(connections: u8) -> Option<(Self, u8)> {
        ROADS.into_iter().find_map(|(piece, open)| {
            let turns =
                (0..4).find(|turns| (open << turns | open >> (4 - turns)) & 15 == connections);
            Some((piece, turns?))
        })
    }
}
