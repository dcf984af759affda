//! Stores a value for a small share of a grid's cells, and finds it without hashing.

const PAGE_CELLS: usize = 16;
/// This is the number of the page, and of the slot, that is always empty.
const EMPTY: u32 = 0;

/// Maps the index of a cell to a value.
#[derive(Clone, Debug)]
pub(crate) struct CellTable<T> {
    /// The page of each run of [`PAGE_CELLS`] cells. It may be shorter than the grid.
    page_numbers: Vec<u32>,
    /// Each page has the slot of each of its cells.
    pages: Vec<[u32; PAGE_CELLS]>,
    slots: Vec<Option<T>>,
    free_slots: Vec<u32>,
}

impl<T> Default for CellTable<T> {
    fn default() -> Self {
        Self {
            page_numbers: Vec::new(),
            pages: vec![[EMPTY; PAGE_CELLS]],
            slots: vec![None],
            free_slots: Vec::new(),
        }
    }
}

impl<T> CellTable<T> {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.slots.len() == self.free_slots.len() + 1
    }

    #[inline(always)]
    pub fn contains(&self, index: usize) -> bool {
        self.slot(index) != EMPTY
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&T> {
        self.slots[self.slot(index) as usize].as_ref()
    }

    /// Replaces or removes the value of a cell.
    #[inline]
    pub fn set(&mut self, index: usize, value: Option<T>) {
        let old = self.slot(index);
        let new = match (old, value.is_some()) {
            (EMPTY, false) => return,
            (EMPTY, true) => self.free_slots.pop().unwrap_or_else(|| {
                self.slots.push(None);
                self.slots.len() as u32 - 1
            }),
            (_, true) => old,
            (_, false) => {
                self.free_slots.push(old);
                EMPTY
            }
        };
        self.slots[old.max(new) as usize] = value;
        self.set_slot(index, new);
    }

    /// Moves each value to the cell that `new_index` returns for its present cell, or removes it.
    pub fn move_cells(&mut self, new_index: impl Fn(usize) -> Option<usize>) {
        let page_numbers = std::mem::take(&mut self.page_numbers);
        let pages = std::mem::replace(&mut self.pages, vec![[EMPTY; PAGE_CELLS]]);
        for (run, &page) in page_numbers
            .iter()
            .enumerate()
            .filter(|&(_, &page)| page != EMPTY)
        {
            let cells = (run * PAGE_CELLS..).zip(pages[page as usize]);
            for (index, slot) in cells.filter(|&(_, slot)| slot != EMPTY) {
                match new_index(index) {
                    Some(index) => self.set_slot(index, slot),
                    None => {
                        self.slots[slot as usize] = None;
                        self.free_slots.push(slot);
                    }
                }
            }
        }
    }

    /// Returns the cells that have a value, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        let runs = (0..self.page_numbers.len()).filter(|&run| self.page_numbers[run] != EMPTY);
        runs.flat_map(|run| run * PAGE_CELLS..(run + 1) * PAGE_CELLS)
            .filter_map(|index| Some((index, self.get(index)?)))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.page_numbers[..])
            + size_of_val(&self.pages[1..])
            + size_of_val(&self.slots[1..])
    }

    #[inline]
    fn set_slot(&mut self, index: usize, slot: u32) {
        let run = index / PAGE_CELLS;
        self.page_numbers
            .resize(self.page_numbers.len().max(run + 1), EMPTY);
        if self.page_numbers[run] == EMPTY {
            self.page_numbers[run] = self.pages.len() as u32;
            self.pages.push([EMPTY; PAGE_CELLS]);
        }
        self.pages[self.page_numbers[run] as usize][index % PAGE_CELLS] = slot;
    }

    #[inline(always)]
    fn slot(&self, index: usize) -> u32 {
        let page = self.page_numbers.get(index / PAGE_CELLS);
        page.map_or(EMPTY, |&page| self.pages[page as usize][index % PAGE_CELLS])
    }
}
