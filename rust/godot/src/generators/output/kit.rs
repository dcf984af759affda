//! The user's own pieces.

use godot::prelude::*;

use crate::generators::level::Placement;
use crate::generators::level_piece::{LevelPiece, Part};

/// The parts that one of a generator's piece properties holds.
#[derive(Clone, PartialEq)]
pub struct Slot {
    property: &'static str,
    is_needed: bool,
    parts: Vec<Part>,
}

impl Slot {
    pub fn new(
        property: &'static str,
        is_needed: bool,
        pieces: impl IntoIterator<Item = Gd<LevelPiece>>,
    ) -> Self {
        Self {
            property,
            is_needed,
            parts: pieces.into_iter().map(|piece| Part::of(&piece)).collect(),
        }
    }
}

/// A slot for each kind of piece, indexed by [`Placement::slot`].
#[derive(Clone, PartialEq)]
pub struct Kit(pub Vec<Slot>);

impl Kit {
    /// The part for a tile and its clockwise quarter turns, unless its slot is empty.
    pub fn choose(&self, placement: Placement) -> Option<(&Part, u8)> {
        let parts = &self.0.get(placement.slot)?.parts;
        let part = &parts[(placement.variation as usize).checked_rem(parts.len())?];
        Some((part, part.turns(placement.turns)))
    }

    pub fn parts_of(&self, slot: usize) -> &[Part] {
        self.0.get(slot).map_or(&[], |slot| &slot.parts)
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.0.iter().flat_map(|slot| &slot.parts)
    }

    /// The first piece that is missing, or that `check_part` finds fault with.
    pub fn check(&self, check_part: impl Fn(&Part) -> Result<(), String>) -> Result<(), String> {
        for slot in &self.0 {
            if slot.is_needed && slot.parts.is_empty() {
                return Err(format!("{} is missing", slot.property));
            }
            let fault = slot.parts.iter().try_for_each(&check_part);
            fault.map_err(|fault| format!("{} {fault}", slot.property))?;
        }
        Ok(())
    }
}
