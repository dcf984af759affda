//! Rounds a slanted line to steps in two directions.

use glam::IVec2;

/// Sets how early a line takes its sideways steps. It is a 32-bit fraction of a cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rounding(u32);

impl Rounding {
    /// This rounding takes the cells nearest to the line.
    pub const NEAREST: Self = Self(1 << 31);

    /// Returns one of an evenly spread series of roundings, which begins with [`Self::NEAREST`].
    ///
    /// The first step of a rounded line always follows its longer axis. A mover that draws a new
    /// line for each step would never step sideways unless its rounding varied.
    pub fn varied(number: u32) -> Self {
        const GOLDEN_RATIO: u32 = 0x9E37_79B9;
        Self((Self::NEAREST.0).wrapping_add(number.wrapping_mul(GOLDEN_RATIO)))
    }

    /// Describes a line of `steps` steps, of which `sideways` go in the second direction. The
    /// returned function tells how many of the first `taken` steps go sideways.
    #[inline]
    pub fn line(self, steps: usize, sideways: i32) -> impl Fn(usize) -> i32 + Copy {
        let slope = ((sideways as u64) << 32) / steps as u64;
        // The slope is rounded down, and the line must still reach its end.
        let start = u64::from(self.0).max(steps as u64);
        move |taken| ((start + slope * taken as u64) >> 32) as i32
    }
}

/// Chooses between two equally good steps, for a mover that does not remember its line. Over many
/// steps the choices add up to a line toward a goal that is `offset` away. Returns `None` unless
/// reaching the goal takes steps of both kinds.
pub(crate) fn step_toward(offset: IVec2, steps: [IVec2; 2]) -> Option<IVec2> {
    let [forward, sideways] = counts(offset, steps);
    (forward > 0 && sideways > 0).then(|| {
        let length = forward + sideways;
        let line = Rounding::varied(length as u32).line(length as usize, sideways);
        steps[line(1) as usize]
    })
}

/// Chooses between two steps from `cell`, so that a mover alternates between them.
pub(crate) fn alternate(cell: IVec2, steps: [IVec2; 2]) -> IVec2 {
    let [forward, sideways] = counts(cell, steps);
    steps[(forward + sideways) as usize % 2]
}

/// Returns how many of each step add up to `offset`. The steps must not be parallel.
fn counts(offset: IVec2, [one, other]: [IVec2; 2]) -> [i32; 2] {
    [offset.perp_dot(other), one.perp_dot(offset)].map(|count| count / one.perp_dot(other))
}
