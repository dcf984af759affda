//! A list whose items keep their index. A new item takes the lowest free index, so there is no free
//! list to save.

use serde::{Deserialize, Serialize};

const EXPECT_OCCUPIED: &str = "the slot is in use";

#[derive(Clone, Serialize, Deserialize)]
pub struct Slots<T>(Vec<Option<T>>);

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Slots<T> {
    /// Returns the number of slots, including vacant ones.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn add(&mut self, item: T) -> u32 {
        let vacant = self.0.iter().position(Option::is_none);
        let slot = vacant.unwrap_or(self.len()) as u32;
        self.insert(slot, item);
        slot
    }

    pub fn insert(&mut self, slot: u32, item: T) {
        let len = self.len().max(slot as usize + 1);
        self.0.resize_with(len, || None);
        self.0[slot as usize] = Some(item);
    }

    pub fn remove(&mut self, slot: u32) -> T {
        self.0[slot as usize].take().expect(EXPECT_OCCUPIED)
    }

    pub fn get(&self, slot: u32) -> Option<&T> {
        self.0.get(slot as usize)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> + Clone {
        (self.0.iter().zip(0..)).filter_map(|(item, slot)| Some((slot, item.as_ref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (u32, &mut T)> {
        (self.0.iter_mut().zip(0..)).filter_map(|(item, slot)| Some((slot, item.as_mut()?)))
    }

    pub fn retain(&mut self, mut keep: impl FnMut(u32, &T) -> bool) {
        for (item, slot) in self.0.iter_mut().zip(0..) {
            item.take_if(|item| !keep(slot, item));
        }
        let used = self.0.iter().rposition(Option::is_some);
        self.0.truncate(used.map_or(0, |last| last + 1));
    }
}

impl<T> std::ops::Index<u32> for Slots<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: u32) -> &T {
        self.0[slot as usize].as_ref().expect(EXPECT_OCCUPIED)
    }
}

impl<T> std::ops::IndexMut<u32> for Slots<T> {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut T {
        self.0[slot as usize].as_mut().expect(EXPECT_OCCUPIED)
    }
}
