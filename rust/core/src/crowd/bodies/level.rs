//! A body's *level* says which other bodies on its sheet it collides with.
//!
//! Only bodies on the same level touch each other. The ground is level 0, and the layers of a pile
//! follow it.

pub const GROUND: u32 = 0;
pub const TOP_OF_PILE: u32 = 29;
pub const FLYING: u32 = 30;
/// These bodies are thrown or are crossing a link. The solver does not move them, and they touch
/// nothing. They are all on the first sheet, wherever they are.
pub const AIRBORNE: u32 = 31;
/// The bits that hold the level.
pub const BITS: u32 = 0xff;
/// This bit is stored beside the level while the agent has a [`Lift`](crate::crowd::air::Lift).
pub const LIFTED: u32 = 0x100;

/// A body's *floor* is one word with its sheet in the lowest byte and its level above that.
pub const SHIFT: u32 = 8;
pub const SHEET_BITS: u32 = 0xff;
/// Bodies can touch if their floors are equal in these bits.
pub const CONTACT_BITS: u32 = SHEET_BITS | BITS << SHIFT;

pub fn is_valid(level: u32) -> bool {
    level == GROUND || (LIFTED..=LIFTED | AIRBORNE).contains(&level)
}
