//! The heights at which other things sort among a y-sorted crowd.
//!
//! The engine sorts canvas items and not instances. Agents between two such lines can share an
//! item, so a crowd needs only as many as there are things among it.

use std::ops::Range;

use godot::classes::{CanvasItem, TileMapLayer, TileSet, TileSetAtlasSource};
use godot::prelude::*;
use rustc_hash::FxHashMap;

/// With more lines than this among the agents, some strips span several.
const MOST_STRIPS: f32 = 512.0;
/// Another crowd, or an old TileMap, may have something at any height.
const ANYWHERE: LineSpacing = LineSpacing {
    start: 0.0,
    pitch: 1.0,
};

#[derive(Clone, Copy, PartialEq)]
struct LineSpacing {
    start: f32,
    pitch: f32,
}

/// Global.
#[derive(Default, PartialEq)]
pub struct SortLines {
    /// Rising.
    heights: Vec<f32>,
    spacings: Vec<LineSpacing>,
}

/// Finds the lines, and remembers what is slow to ask.
#[derive(Default)]
pub struct SortScout {
    /// The nodes that it has met, if they are canvas items. A cast costs more than all else.
    items: FxHashMap<InstanceId, Option<Gd<CanvasItem>>>,
    /// By tile set, each `y_sort_origin` that its tiles have.
    origins: FxHashMap<InstanceId, Vec<i32>>,
    met: usize,
}

impl SortScout {
    pub fn lines_round(&mut self, crowd: &Gd<CanvasItem>) -> SortLines {
        let sorted_parent = |item: &Gd<CanvasItem>| {
            let parent = item.get_parent()?.try_cast::<CanvasItem>().ok()?;
            parent.is_y_sort_enabled().then_some(parent)
        };
        // Most of them have been freed by then.
        if self.items.len() > 2 * std::mem::take(&mut self.met) {
            self.items.clear();
        }
        let mut lines = SortLines::default();
        if let Some(root) = std::iter::successors(Some(crowd.clone()), sorted_parent).last() {
            lines.heights.push(root.get_global_transform().origin.y);
            self.add(root, crowd, &mut lines);
        }
        lines.heights.sort_unstable_by(f32::total_cmp);
        lines
    }

    /// `item` is y-sorted.
    fn add(&mut self, item: Gd<CanvasItem>, crowd: &Gd<CanvasItem>, lines: &mut SortLines) {
        for child in item
            .get_children_ex()
            .include_internal(true)
            .done()
            .iter_shared()
        {
            let known = self.items.entry(child.instance_id());
            self.met += 1;
            let Some(child) = known.or_insert_with(|| child.try_cast().ok()) else {
                continue;
            };
            lines.heights.push(child.get_global_transform().origin.y);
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
        let height = |x, y| layer.map_to_local(Vector2i::new(x, y)).y;
        let steps = [height(1, 0), height(0, 1)].map(|next| (next - height(0, 0)).abs());
        let step = (steps.into_iter().filter(|&step| step > 0.0)).fold(f32::INFINITY, f32::min);
        let to_global = layer.get_global_transform();
        let known = self.origins.entry(tile_set.instance_id());
        for origin in known.or_insert_with(|| tile_origins(&tile_set)) {
            let local = height(0, 0) + (*origin + layer.get_y_sort_origin()) as f32;
            let pitch = (step * to_global.b.y).abs();
            let spacing = LineSpacing {
                start: (to_global * Vector2::new(0.0, local)).y,
                pitch,
            };
            lines
                .spacings
                .push(if to_global.a.y == 0.0 && pitch.is_normal() {
                    spacing
                } else {
                    ANYWHERE
                });
        }
    }
}

impl SortLines {
    /// Cuts agents whose `heights` rise into runs that no line passes through.
    pub fn strips<'a>(&'a self, heights: &'a [f32]) -> impl Iterator<Item = Range<usize>> {
        let span = (heights.first().zip(heights.last())).map_or(0.0, |(top, bottom)| bottom - top);
        let (mut start, mut count) = (0, 0.0);
        std::iter::from_fn(move || {
            let top = *heights.get(start)?;
            count += 1.0;
            // Only a crowd that has run ahead of its share of the strips has to make them wider.
            let least = heights[0] + span * (2.0 * count / MOST_STRIPS - 1.0);
            let end = self.next_after(top).max(least);
            let strip = start..start + heights[start..].partition_point(|&y| y < end).max(1);
            start = strip.end;
            Some(strip)
        })
    }

    fn next_after(&self, y: f32) -> f32 {
        let next = self
            .heights
            .get(self.heights.partition_point(|&line| line <= y));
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
