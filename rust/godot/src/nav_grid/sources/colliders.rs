//! Reads the static collision under a node.

use glam::Vec2;
use godot::classes::{CsgShape3D, GridMap, StaticBody2D, StaticBody3D, TileMapLayer, TileSet};
use godot::prelude::*;
use shamble_core::grid::colliders::{Colliders2d, Colliders3d, WalkRules};
use shamble_core::grid::{Grid, Region};

use super::bodies::visit_nodes;
use super::reading::ReadResult;
use super::shapes_2d::{Shapes2d, tile_placement};
use super::shapes_3d::{LargeShapes, Shapes3d};
use crate::nav_grid::NavGrid;
use crate::support::space::Frame;

/// A level's shapes in cell space.
#[derive(PartialEq)]
pub enum LevelShapes {
    Flat(Colliders2d),
    Spatial(Colliders3d, WalkRules),
}

impl LevelShapes {
    /// Builds the grid. When only a part is read, `previous` is the whole grid.
    pub fn read(&self, previous: Option<&Grid>) -> ReadResult {
        Ok(match self {
            Self::Flat(colliders) => colliders.read()?,
            Self::Spatial(colliders, rules) => colliders.read(rules, previous)?,
        })
    }
}

impl NavGrid {
    /// Collects the shapes under `root` that touch `region`, or all of them if there is no region.
    pub(in crate::nav_grid) fn gather_shapes(
        &self,
        root: &Gd<Node>,
        region: Option<Region>,
    ) -> ReadResult<LevelShapes> {
        let frame = self.shared().unread().fresh_frame();
        if !frame.to_local_3d().is_finite() {
            return Err("the grid's parent is at scale zero".into());
        }
        if is_flat(root) {
            return Ok(LevelShapes::Flat(gather_2d(
                root,
                frame,
                region,
                self.collision_mask as u32,
            )?));
        }
        let rules = WalkRules {
            cell_size: Vec2::new(
                frame.to_plane.x_axis.length(),
                frame.to_plane.y_axis.length(),
            ) / frame.up,
            max_slope: self.max_slope,
            max_step: self.max_step / frame.up,
            headroom: self.headroom / frame.up,
            floor_height: self.floor_height,
            empty_is_solid: self.empty_is_solid,
        };
        Ok(LevelShapes::Spatial(
            gather_3d(
                root,
                frame,
                region,
                self.collision_mask as u32,
                &mut self.large_shapes.borrow_mut(),
            )?,
            rules,
        ))
    }
}

/// Returns whether the engine builds some of the collision under `root` only at the end of the
/// frame.
pub fn has_late_shapes(root: &Gd<Node>) -> bool {
    let has_scene_tiles = |tiles: Gd<TileSet>| {
        let mut sources = (0..tiles.get_source_count())
            .filter_map(|index| tiles.get_source(tiles.get_source_id(index)));
        sources.any(|source| source.is_class("TileSetScenesCollectionSource"))
    };
    has_node(root, &|node| {
        match_class! { node.clone(),
            csg @ CsgShape3D => csg.is_using_collision(),
            layer @ TileMapLayer => layer.get_tile_set().is_some_and(has_scene_tiles),
            _ => false,
        }
    })
}

/// A level is 2D if its root is a Node2D, or if it contains no Node3D.
fn is_flat(root: &Gd<Node>) -> bool {
    root.is_class("Node2D") || !has_node(root, &|node| node.is_class("Node3D"))
}

fn has_node(node: &Gd<Node>, matches: &impl Fn(&Gd<Node>) -> bool) -> bool {
    let children = || node.get_children_ex().include_internal(true).done();
    matches(node)
        || children()
            .iter_shared()
            .any(|child| has_node(&child, matches))
}

fn gather_2d(
    root: &Gd<Node>,
    frame: Frame,
    region: Option<Region>,
    mask: u32,
) -> ReadResult<Colliders2d> {
    let (mut colliders, mut shapes, to_cells) = (
        Colliders2d::new(region),
        Shapes2d::new(mask),
        frame.to_plane.inverse(),
    );
    visit_nodes(root, |node| {
        let mut add = |own: &[_], placement| {
            own.iter()
                .try_for_each(|shape| colliders.add(shape, to_cells * placement))
        };
        let added = match_class! { node.clone(),
            body @ StaticBody2D => {
                let own = shapes.of_body(&body);
                own.iter().try_for_each(|(own, placement)| add(own, *placement))
            },
            layer @ TileMapLayer => {
                let has_collision = layer.is_enabled() && layer.is_collision_enabled();
                let Some(tile_set) = layer.get_tile_set().filter(|_| has_collision) else {
                    return Ok(());
                };
                let to_world = Frame::from(layer.get_global_transform()).to_plane;
                layer.get_used_cells().iter_shared().try_for_each(|cell| {
                    let tile = layer.get_cell_tile_data(cell);
                    let own = tile.map(|tile| shapes.of_tile(&tile, &tile_set));
                    match own.filter(|own| !own.is_empty()) {
                        Some(own) => add(&own, to_world * tile_placement(&layer, cell)),
                        None => Ok(()),
                    }
                })
            },
            _ => Ok(()),
        };
        added.map_err(|cause| format!("at \"{}\": {cause}", node.get_name()).into())
    })?;
    Ok(colliders)
}

fn gather_3d(
    root: &Gd<Node>,
    frame: Frame,
    region: Option<Region>,
    mask: u32,
    large: &mut LargeShapes,
) -> ReadResult<Colliders3d> {
    let (mut colliders, to_cells) = (Colliders3d::new(region), frame.to_local_3d());
    let mut shapes = Shapes3d::new(mask, std::mem::take(large), |shape, placement| {
        Ok(colliders.add(shape, to_cells * placement)?)
    });
    visit_nodes(root, |node| {
        let added = match_class! { node.clone(),
            body @ StaticBody3D => shapes.add_body(body),
            csg @ CsgShape3D => shapes.add_csg(csg),
            map @ GridMap => shapes.add_grid_map(map),
            _ => Ok(()),
        };
        added.map_err(|cause| format!("at \"{}\": {cause}", node.get_name()).into())
    })?;
    *large = shapes.large;
    Ok(colliders)
}
