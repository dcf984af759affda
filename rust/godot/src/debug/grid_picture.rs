//! Draws a whole grid in square patches, so that an edit redraws only the patches around it.

use std::collections::BTreeSet;

use glam::IVec2;
use rustc_hash::FxHashMap;
use shamble_core::grid::{CutOff, Grid, Revision, Tiling};

use super::overlay::{DrawTarget, Layer, Overlay};
use super::sketch::Sketch;
use crate::support::space::Frame;

const PATCH_SIDE: i32 = 64;
/// This limit on vertices keeps the picture of a huge, noisy grid small enough to draw.
const MAX_CORNERS: usize = 6 << 20;

#[derive(Default)]
pub struct GridPicture {
    drawn: Option<(Revision, (DrawTarget, Tiling))>,
    frame: Option<Frame>,
    edge: Option<Overlay>,
    cut_off: CutOff,
    /// Each patch is stored with its number of vertices.
    patches: FxHashMap<[i32; 2], (Overlay, usize)>,
    corners: usize,
}

impl GridPicture {
    pub fn show(&mut self, grid: &Grid, tiling: Tiling, target: DrawTarget, frame: Frame) {
        let (first, size) = (grid.region().origin(), grid.region().size());
        let drawn = self.drawn.filter(|&(_, old)| old == (target, tiling));
        let patch_of =
            |cell: IVec2| (((cell - first).clamp(IVec2::ZERO, size - 1)) / PATCH_SIDE).into();
        let mut outdated: BTreeSet<[i32; 2]> =
            match drawn.and_then(|(revision, _)| grid.edits_since(revision)) {
                // Editing a cell also changes the slopes of its neighbours.
                Some(edits) => (edits.flat_map(|cell| {
                    [
                        cell - 1,
                        cell + 1,
                        cell + IVec2::new(1, -1),
                        cell + IVec2::new(-1, 1),
                    ]
                }))
                .map(patch_of)
                .collect(),
                None => {
                    *self = Self::default();
                    self.edge = tiling
                        .is_plain()
                        .then(|| Overlay::new(&Sketch::of_edge(grid), target, Layer::Walls));
                    let patches = (size + PATCH_SIDE - 1) / PATCH_SIDE;
                    (0..patches.y)
                        .flat_map(|y| (0..patches.x).map(move |x| [x, y]))
                        .collect()
                }
            };
        if grid.has_heights() && !outdated.is_empty() {
            let old = std::mem::replace(&mut self.cut_off, CutOff::of(grid));
            outdated.extend(self.cut_off.differences(&old).map(patch_of));
        }
        for patch in outdated {
            self.corners -= self
                .patches
                .remove(&patch)
                .map_or(0, |(_, corners)| corners);
            let offset = IVec2::from(patch) * PATCH_SIDE;
            let extent = (size - offset).min(IVec2::splat(PATCH_SIDE));
            let sketch = (self.corners < MAX_CORNERS).then(|| match tiling.is_plain() {
                true => Sketch::of_cells(grid, &self.cut_off, first + offset, extent),
                false => Sketch::of_tiles(grid, tiling, first + offset, extent),
            });
            if let Some(sketch) = sketch.filter(|sketch| !sketch.corners.is_empty()) {
                let overlay = Overlay::new(&sketch, target, Layer::Walls);
                overlay.place(&frame);
                self.corners += sketch.corners.len();
                self.patches.insert(patch, (overlay, sketch.corners.len()));
            }
        }
        self.drawn = Some((grid.revision(), (target, tiling)));
        if self.frame.replace(frame) != Some(frame) {
            let patches = self.patches.values().map(|(overlay, _)| overlay);
            patches
                .chain(&self.edge)
                .for_each(|overlay| overlay.place(&frame));
        }
    }
}
