//! Finds the sort lines of a y-sorted crowd, which are the values of y at which other nodes and
//! tiles sort among its agents.
//!
//! The engine sorts canvas items, but not the instances inside one. All agents between two sort
//! lines can share a canvas item, so a crowd needs only about one item for each line.

use std::ops::Range;

use godot::classes::{CanvasItem, TileMapLayer, TileSet, TileSetAtlasSource};
use godot::prelude::*;
use rustc_hash::FxHashMap;

/// The limit on strips. If more lines than this pass through a crowd, some strips span several.
const MAX_STRIPS: f32 = 512.0;
/// A line at every pixel. It is used for another crowd, a TileMap node or a rotated TileMapLayer,
/// which may draw something at any y.
const ANYWHERE: LineSpacing = LineSpacing {
    start: 0.0,
    pitch: 1.0,
};

/// Lines that repeat every `pitch` pixels, one of which is at `start`.
#[derive(Clone, Copy, PartialEq)]
struct LineSpacing {
    start: f32,
    pitch: f32,
}

/// The sort lines of one crowd, in global coordinates.
#[derive(Default, PartialEq)]
pub struct SortLines {
    /// The single lines, in ascending order.
    ys: Vec<f32>,
    spacings: Vec<LineSpacing>,
}

/// Finds the sort lines, and caches the answers that are slow to get from the engine.
#[derive(Default)]
pub struct SortLineFinder {
    /// Each visited node, cast to a canvas item if it is one. The cast is the slowest part of a
    /// search.
    items: FxHashMap<InstanceId, Option<Gd<CanvasItem>>>,
    /// The distinct values of `y_sort_origin` in each tile set.
    origins: FxHashMap<InstanceId, Vec<i32>>,
    /// The number of nodes that the latest search visited.
    visited: usize,
}

impl SortLineFinder {
    pub fn lines_around(&mut self, crowd: &Gd<CanvasItem>) -> SortLines {
        let sorted_parent = |item: &Gd<CanvasItem>| {
            let parent = item.get_parent()?.try_cast::<CanvasItem>().ok()?;
            parent.is_y_sort_enabled().then_some(parent)
        };
        // The cache is cleared when most of its nodes are no longer visited, usually because they
        // have been freed.
        if self.items.len() > 2 * std::mem::take(&mut self.visited) {
            self.items.clear();
        }
        let mut lines = SortLines::default();
        if let Some(root) = std::iter::successors(Some(crowd.clone()), sorted_parent).last() {
            lines.ys.push(root.get_global_transform().origin.y);
            self.add(root, crowd, &mut lines);
        }
        lines.ys.sort_unstable_by(f32::total_cmp);
        lines
    }

    /// Adds the lines of everything inside `item`, which must be y-sorted.
    fn add(&mut self, item: Gd<CanvasItem>, crowd: &Gd<CanvasItem>, lines: &mut SortLines) {
        let children = item.get_children_ex().include_internal(true).done();
        for child in children.iter_shared() {
            let known = self.items.entry(child.instance_id());
            self.visited += 1;
            let Some(child) = known.or_insert_with(|| child.try_cast().ok()) else {
                continue;
            };
            lines.ys.push(child.get_global_transform().origin.y);
            if child.is_y_sort_enabled() {
                let child = child.clone();
                self.add(child, crowd, lines);
            }
        }
        if item != *crowd && (item.is_class("CrowdMultiMesh2D") || item.is_class("TileMap")) {
            lines.spacings.push(ANYWHERE);
        } else if let Ok(layer) = item.try_cast::<TileMapLayer>() {
            self.add_tiles(&layer, lines);
        }
    }

    fn add_tiles(&mut self, layer: &Gd<TileMapLayer>, lines: &mut SortLines) {
        let Some(tile_set) = layer.get_tile_set() else {
            return;
        };
        let y_of = |x, y| layer.map_to_local(Vector2i::new(x, y)).y;
        let steps = [y_of(1, 0), y_of(0, 1)].map(|next| (next - y_of(0, 0)).abs());
        let step = (steps.into_iter().filter(|&step| step > 0.0)).fold(f32::INFINITY, f32::min);
        let to_global = layer.get_global_transform();
        let known = self.origins.entry(tile_set.instance_id());
        for origin in known.or_insert_with(|| tile_origins(&tile_set)) {
            let local = y_of(0, 0) + (*origin + layer.get_y_sort_origin()) as f32;
            let pitch = (step * to_global.b.y).abs();
            let start = (to_global * Vector2::new(0.0, local)).y;
            let is_regular = to_global.a.y == 0.0 && pitch.is_normal();
            let spacing = is_regular.then_some(LineSpacing { start, pitch });
            lines.spacings.push(spacing.unwrap_or(ANYWHERE));
        }
    }
}

impl SortLines {
    /// Splits agents into runs that no line passes through. `ys` must be in ascending order.
    /// `alike` returns how many agents at the start of a range have the same material, and a run
    /// ends there too.
    pub fn strips<'a>(
        &'a self,
        ys: &'a [f32],
        alike: impl Fn(Range<usize>) -> usize + 'a,
    ) -> impl Iterator<Item = Range<usize>> {
        let span = (ys.first().zip(ys.last())).map_or(0.0, |(top, bottom)| bottom - top);
        let (mut start, mut count) = (0, 0.0);
        std::iter::from_fn(move || {
            let top = *ys.get(start)?;
            count += 1.0;
            // A strip is widened only if the strips so far are using up the limit too fast.
            let least = ys[0] + span * (2.0 * count / MAX_STRIPS - 1.0);
            let before = |end: f32| ys[start..].partition_point(|&y| y < end);
            let least = before(if count < MAX_STRIPS {
                least
            } else {
                f32::INFINITY
            });
            let strip = start
                ..start
                    + alike(start..start + before(self.next_after(top)))
                        .max(least)
                        .max(1);
            start = strip.end;
            Some(strip)
        })
    }

    fn next_after(&self, y: f32) -> f32 {
        let next = self.ys.get(self.ys.partition_point(|&line| line <= y));
        let in_spacing = |&LineSpacing { start, pitch }: &LineSpacing| {
            start + (((y - start) / pitch).floor() + 1.0) * pitch
        };
        (self.spacings.iter().map(in_spacing).chain(next.copied())).fold(f32::INFINITY, f32::min)
    }
}

fn tile_origins(tile_set: &Gd<TileSet>) -> Vec<i32> {
    let mut origins = vec![0];
    let sources = (0..tile_set.get_source_count())
        .filter_map(|index| tile_set.get_source(tile_set.get_source_id(index)));
    for source in sources.filter_map(|source| source.try_cast::<TileSetAtlasSource>().ok()) {
        for tile in (0..source.get_tiles_count()).map(|index| source.get_tile_id(index)) {
            let alternatives = (0..source.get_alternative_tiles_count(tile))
                .map(|index| source.get_alternative_tile_id(tile, index));
            let all =
                alternatives.filter_map(|alternative| source.get_tile_data(tile, alternative));
            origins.extend(all.map(|data| data.get_y_sort_origin()));
        }
    }
    origins.sort_unstable();
    origins.dedup();
    origins
}
