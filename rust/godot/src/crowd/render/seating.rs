//! Keeps each agent in its slot of a MultiMesh from frame to frame.
//!
//! The engine takes an instance's motion from the same slot of the frame before, so TAA and FSR2
//! would otherwise fetch its history from wherever another agent stood.

use shamble_core::crowd::FLOATS_3D;

const NOBODY: u32 = u32::MAX;

#[derive(Default)]
pub struct Seating {
    /// By key, its latest slot in whichever batch.
    slots: Vec<u32>,
    /// For each batch, the key in each slot.
    seated: Vec<Vec<u32>>,
    instances: Vec<[f32; FLOATS_3D]>,
}

impl Seating {
    /// Reorders the instances of a batch, which have `keys`.
    pub fn arrange(&mut self, batch: usize, keys: &[u32], buffer: &mut [f32]) {
        let buffer = &mut buffer.as_chunks_mut().0[..keys.len()];
        buffer.clone_into(&mut self.instances);
        let most = keys.iter().max().map_or(0, |&key| key as usize + 1);
        self.slots.resize(self.slots.len().max(most), NOBODY);
        self.seated
            .resize_with(self.seated.len().max(batch + 1), Vec::new);
        let before = std::mem::replace(&mut self.seated[batch], vec![NOBODY; keys.len()]);
        let (seated, mut newcomers) = (&mut self.seated[batch], Vec::new());
        for (&key, instance) in keys.iter().zip(&self.instances) {
            let slot = self.slots[key as usize] as usize;
            match before.get(slot) == Some(&key) && seated.get(slot) == Some(&NOBODY) {
                true => (seated[slot], buffer[slot]) = (key, *instance),
                false => newcomers.push((key, instance)),
            }
        }
        let free = (0..).zip(seated).filter(|(_, key)| **key == NOBODY);
        for ((slot, seat), (key, instance)) in free.zip(newcomers) {
            (*seat, buffer[slot as usize], self.slots[key as usize]) = (key, *instance, slot);
        }
    }
}
