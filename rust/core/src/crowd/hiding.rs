//! Records which agents and corpses are left out of the picture. The simulation never reads this.

use rustc_hash::FxHashSet;

use super::{AgentId, Crowd, CrowdId, World};

impl World {
    /// Hides or shows agents and corpses. A corpse is hidden if its agent was. Loading a save shows
    /// all of them.
    pub fn set_visible(&mut self, crowd: CrowdId, ids: &[AgentId], is_visible: bool) {
        let (own, mut dead) = (&mut self.state.crowds[crowd], FxHashSet::default());
        for &id in ids {
            match own.records.find(id) {
                Some(entry) => {
                    own.hidden.resize(own.records.entries() as usize, false);
                    own.hidden[entry as usize] = !is_visible;
                }
                None => _ = dead.insert(id),
            }
        }
        // The newest corpses are the likeliest ones.
        let corpses = own.corpses.list.iter_mut().rev();
        for corpse in corpses
            .filter(|corpse| dead.contains(&corpse.id))
            .take(dead.len())
        {
            corpse.is_hidden = !is_visible;
        }
    }
}

impl Crowd {
    pub fn is_hidden(&self, entry: u32) -> bool {
        self.hidden.get(entry as usize) == Some(&true)
    }
}
