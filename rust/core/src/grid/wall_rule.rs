//! Says which walls a body treats as open.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum WallRule {
    AllSolid,
    /// Breakable walls are open at the cost of breaking them, except the buildings of this team.
    Breaks(Option<i64>),
    /// Every cell that has ground is open.
    Passes,
}
