//! A kit is the set of the user's own pieces that a generator has been given.

use godot::prelude::*;

use crate::generators::level::Placement;
use crate::generators::level_piece::{LevelPiece, Part};

/// The pieces that one of a generator's piece properties holds.
#[derive(Clone, PartialEq)]
pub struct Slot {
    property: &'static str,
    is_required: bool,
    parts: Vec<Part>,
}

impl Slot {
    pub fn new(
        property: &'static str,
        is_required: bool,
        pieces: impl IntoIterator<Item = Gd<LevelPiece>>,
    ) -> Self {
        Self {
            property,
            is_required,
            parts: pieces.into_iter().map(|piece| Part::of(&piece)).collect(),
        }
    }
}

/// Holds a slot for each kind of piece, indexed by [`Placement::slot`].
#[derive(Clone, PartialEq)]
pub struct Kit(pub Vec<Slot>);

impl Kit {
    /// Returns the piece for a tile and its clockwise quarter turns, or `None` if its slot is
    /// empty.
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

    /// Fails on the first piece that is missing or that `check_part` rejects.
    pub fn check(&self, check_part: impl Fn(&Part) -> Result<(), String>) -> Result<(), String> {
        for slot in &self.0 {
            if slot.is_required && slot.parts.is_empty() {
                return Err(format!("{} is missing", slot.property));
            }
            let problem = slot.parts.iter().try_for_each(&check_part);
            problem.map_err(|problem| format!("{} {problem}", slot.property))?;
        }
        Ok(())
    }
}
