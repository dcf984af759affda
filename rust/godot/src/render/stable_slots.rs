//! Keeps each agent in the same slot of a MultiMesh from frame to frame.
//!
//! The engine computes an instance's motion vector from the same slot in the previous frame. If
//! agents changed slots, TAA and FSR2 would take an agent's history from where another one stood.

use shamble_core::instances::FLOATS_3D;

const EMPTY: u32 = u32::MAX;

#[derive(Default)]
pub struct StableSlots {
    /// The slot that each key had last, in whichever batch it was.
    slots: Vec<u32>,
    /// The key in each slot of each batch.
    occupants: Vec<Vec<u32>>,
    instances: Vec<[f32; FLOATS_3D]>,
}

impl StableSlots {
    /// Moves the instances of a batch to their previous slots where possible. `keys` holds the key
    /// of each instance in `buffer`.
    pub fn arrange(&mut self, batch: usize, keys: &[u32], buffer: &mut [f32]) {
        let buffer = &mut buffer.as_chunks_mut().0[..keys.len()];
        buffer.clone_into(&mut self.instances);
        let most = keys.iter().max().map_or(0, |&key| key as usize + 1);
        self.slots.resize(self.slots.len().max(most), EMPTY);
        self.occupants
            .resize_with(self.occupants.len().max(batch + 1), Vec::new);
        let before = std::mem::replace(&mut self.occupants[batch], vec![EMPTY; keys.len()]);
        let (occupants, mut unplaced) = (&mut self.occupants[batch], Vec::new());
        for (&key, instance) in keys.iter().zip(&self.instances) {
            let slot = self.slots[key as usize] as usize;
            match before.get(slot) == Some(&key) && occupants.get(slot) == Some(&EMPTY) {
                true => (occupants[slot], buffer[slot]) = (key, *instance),
                false => unplaced.push((key, instance)),
            }
        }
        let free = (0..).zip(occupants).filter(|(_, key)| **key == EMPTY);
        for ((slot, occupant), (key, instance)) in free.zip(unplaced) {
            (*occupant, buffer[slot as usize], self.slots[key as usize]) = (key, *instance, slot);
        }
    }
}
