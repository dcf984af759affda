//! Describes the edits of a grid as data, so that a copy on another machine can repeat them.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::layers::Breakable;
use super::links::LinkLists;
use super::{CellHeight, Grid, MAX_HEIGHT, Outline, Owner, Revision, SavedGrid, Span, check_cost};
use crate::save::{SaveError, column, require};

/// Identifies the state of a grid that a patch starts from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct GridVersion {
    revision: Revision,
    links: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct GridPatch {
    cells: Cells,
    /// This is `None` if the links have not changed.
    links: Option<LinkLists>,
}

#[derive(Serialize, Deserialize)]
enum Cells {
    Whole(Box<SavedGrid>),
    /// The list repeats the grid's history, even where an edit was undone. Crowds wake around each
    /// edit, so the copy must see the same ones.
    Edited {
        cells: Vec<Cell>,
        has_heights: bool,
        headroom: f32,
    },
}

/// Everything that a grid knows about one cell.
#[derive(Serialize, Deserialize)]
struct Cell {
    position: IVec2,
    is_solid: bool,
    cost: f32,
    special: (Option<u32>, Option<Breakable>),
    height: CellHeight,
    owner: u8,
    #[serde(with = "column")]
    spans: Vec<Span>,
    outline: Option<Outline>,
}

impl Grid {
    pub(crate) fn version(&self) -> GridVersion {
        GridVersion {
            revision: self.revision(),
            links: self.links_version(),
        }
    }

    /// The patch holds the whole grid if the edits after `since` are not known.
    pub(crate) fn patch_since(&self, since: Option<GridVersion>) -> GridPatch {
        let Some((since, edits)) =
            since.and_then(|since| Some((since, self.edits_since(since.revision)?)))
        else {
            return GridPatch {
                cells: Cells::Whole(SavedGrid::of(self, 1.0).into()),
                links: Some(self.link_lists()),
            };
        };
        let describe = |position: IVec2| {
            let index = self.index(position)?;
            Some(Cell {
                position,
                is_solid: self.solid[index],
                cost: self.cost_at(index),
                special: self.special.at(index),
                height: self.height_at(index),
                owner: self.owner_at(index).0,
                spans: self.spans.at(index).to_vec(),
                outline: self.outlines.get(index).cloned(),
            })
        };
        GridPatch {
            cells: Cells::Edited {
                cells: edits.filter_map(describe).collect(),
                has_heights: self.has_heights(),
                headroom: self.headroom(),
            },
            links: (since.links != self.links_version()).then(|| self.link_lists()),
        }
    }

    /// Applies a patch, or returns an error and changes nothing.
    pub(crate) fn apply_patch(&mut self, patch: GridPatch) -> Result<(), SaveError> {
        let fit_links = |grid: &Self| {
            require(
                patch.links.as_ref().is_none_or(|links| links.fit(grid)),
                "a link is out of range",
            )
        };
        match patch.cells {
            Cells::Whole(saved) => {
                let grid = saved.to_grid()?;
                fit_links(&grid)?;
                *self = grid;
            }
            Cells::Edited {
                cells,
                has_heights,
                headroom,
            } => {
                fit_links(self)?;
                require(
                    cells.iter().all(|cell| cell.fits(self))
                        && (0.0..=MAX_HEIGHT).contains(&headroom),
                    "a cell is out of range",
                )?;
                self.storeys.headroom = headroom;
                if has_heights {
                    self.add_heights();
                }
                cells.iter().for_each(|cell| cell.store_in(self));
            }
        }
        patch
            .links
            .into_iter()
            .for_each(|links| self.store_link_lists(links));
        Ok(())
    }
}

impl Cell {
    fn fits(&self, grid: &Grid) -> bool {
        let (layers, breakable) = self.special;
        grid.region.contains(self.position)
            && check_cost(self.cost).is_ok()
            && layers.is_none_or(|mask| super::layers::is_special_mask(mask, self.is_solid))
            && breakable.is_none_or(|own| self.is_solid && check_cost(own.cost).is_ok())
            && self.height.is_in_range()
            && (grid.sheets().is_single()
                || grid.may_own(Owner(self.owner), self.position.y, self.is_solid))
            && self.spans.iter().all(Span::is_in_range)
            && self.outline.as_ref().is_none_or(Outline::is_in_range)
    }

    fn store_in(&self, grid: &mut Grid) {
        let index = grid.index_unchecked(self.position);
        grid.solid[index] = self.is_solid;
        grid.store_cost(index, self.cost);
        grid.special.store(index, self.special);
        grid.storeys.store(index, Owner(self.owner));
        grid.spans.store(index, &self.spans);
        grid.store_outline(index, self.outline.as_ref());
        if grid.has_heights() {
            grid.store_height(index, self.height);
        }
        grid.history.record(self.position);
    }
}

/// Keeps one grid equal to another, whichever of them is edited.
#[derive(Default)]
pub struct GridMirror(Option<[GridVersion; 2]>);

impl GridMirror {
    /// Gives `copy` the cells and links of `original`. Returns true if `copy` had been edited or
    /// was new, so that all of its cells had to be compared.
    pub fn update(&mut self, original: &Grid, copy: &mut Grid) -> bool {
        let known = self
            .0
            .filter(|[_, of_copy]| *of_copy == copy.version())
            .map(|[of_original, _]| of_original);
        match known {
            Some(known) if known == original.version() => {}
            Some(known) if original.edits_since(known.revision).is_some() => {
                _ = copy.apply_patch(original.patch_since(Some(known)))
            }
            _ => copy.assign(original.clone()),
        }
        self.0 = Some([original.version(), copy.version()]);
        known.is_none()
    }
}
