//! Reads the static collision under a node.

use glam::Vec2;
use godot::classes::{CsgShape3D, GridMap, StaticBody2D, StaticBody3D, TileMapLayer, TileSet};
use godot::prelude::*;
use shamble_core::grid::colliders::{Colliders2d, Colliders3d, WalkRules};
use shamble_core::grid::{Grid, Region};

use super::Source;
use super::bodies::{Masks, visit_colliders};
use super::reading::ReadResult;
use super::server_bodies::ServerBodies;
use super::shapes_2d::{Shapes2d, tile_placement};
use super::shapes_3d::{LargeShapes, Shapes3d};
use super::window::Window;
use crate::nav_grid::NavGrid;
use crate::support::space::Frame;

/// A level's shapes in cell space.
#[derive(PartialEq)]
pub enum LevelShapes {
    Flat(Colliders2d),
    Spatial(Colliders3d, WalkRules),
}

impl LevelShapes {
    /// Builds the grid. When only a part is read, `previous` is the whole grid and that part.
    pub fn read(&self, previous: Option<(&Grid, Region)>) -> ReadResult {
        Ok(match self {
            Self::Flat(colliders) => colliders.read(previous)?,
            Self::Spatial(colliders, rules) => colliders.read(rules, previous)?,
        })
    }

    /// Reads `part` of `grid` from the shapes around it. Cells that differ from `unedited` are kept.
    pub fn paste_into(
        &self,
        grid: &mut Grid,
        part: Region,
        unedited: Option<&Grid>,
    ) -> ReadResult<()> {
        let new = self.read(Some((grid, part)))?;
        Ok(grid.paste(&new, part, unedited)?)
    }

    pub fn touched(&self) -> Region {
        match self {
            Self::Flat(colliders) => colliders.touched(),
            Self::Spatial(colliders, _) => colliders.touched(),
        }
    }
}

impl NavGrid {
    /// Collects the shapes under `root` that touch `region`, or all of them if there is no region.
    /// It also finds the link nodes.
    pub(in crate::nav_grid) fn gather_shapes(
        &self,
        root: &Gd<Node>,
        region: Option<Region>,
    ) -> ReadResult<LevelShapes> {
        let frame = self.shared().unread().fresh_frame();
        if !frame.to_local_3d().is_finite() {
            return Err("the grid's parent is at scale zero".into());
        }
        let masks = Masks {
            collision: self.collision_mask as u32,
            sight: self.sight_mask as u32,
        };
        if is_flat(root) {
            let (colliders, links) = gather_2d(root, frame, region, masks)?;
            self.shared().unread().link_nodes.set_nodes(links);
            return Ok(LevelShapes::Flat(colliders));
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
        let large = &mut self.large_shapes.borrow_mut();
        let (colliders, links) = gather_3d(root, frame, region, masks, large)?;
        self.shared().unread().link_nodes.set_nodes(links);
        Ok(LevelShapes::Spatial(colliders, rules))
    }

    /// Finds the link nodes under `colliders`, for when no shapes are gathered.
    pub(in crate::nav_grid) fn find_link_nodes(&self) {
        let links = match self.source() {
            Some(Source::Colliders(root)) => visit_colliders(&root, |_| Ok(())).ok(),
            _ => None,
        };
        (self.shared().unread().link_nodes).set_nodes(links.unwrap_or_default());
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

/// Returns a CSG shape under `root` that would have collision if it were turned on.
pub fn csg_without_collision(root: &Gd<Node>) -> Option<Gd<CsgShape3D>> {
    let mut found = None;
    _ = visit_colliders(root, |node| {
        let csg = node
            .try_cast::<CsgShape3D>()
            .ok()
            .filter(|csg| csg.is_root_shape() && !csg.is_using_collision());
        found = found.take().or(csg);
        Ok(())
    });
    found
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
    masks: Masks,
) -> ReadResult<(Colliders2d, Vec<InstanceId>)> {
    let mut colliders = Colliders2d::new(region);
    let opaque = masks.collision & masks.sight;
    let mut add =
        |mask, blocks_sight| add_2d(&mut colliders, root, frame, region, mask, blocks_sight);
    if opaque != masks.collision {
        add(masks.collision & !opaque, false)?;
    }
    let links = add(opaque, true)?;
    Ok((colliders, links))
}

fn add_2d(
    colliders: &mut Colliders2d,
    root: &Gd<Node>,
    frame: Frame,
    region: Option<Region>,
    mask: u32,
    blocks_sight: bool,
) -> ReadResult<Vec<InstanceId>> {
    let (mut shapes, to_cells) = (Shapes2d::new(mask), frame.to_plane.inverse());
    visit_colliders(root, |node| {
        let mut add = |own: &[_], placement| {
            own.iter().try_for_each(|shape| {
                colliders.add_with_sight(shape, to_cells * placement, blocks_sight)
            })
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
                let window = region.map(|_| Window::of(frame, region));
                shapes.cells_near(&layer, &tile_set, window).into_iter().try_for_each(|cell| {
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
    })
}

fn gather_3d(
    root: &Gd<Node>,
    frame: Frame,
    region: Option<Region>,
    masks: Masks,
    large: &mut LargeShapes,
) -> ReadResult<(Colliders3d, Vec<InstanceId>)> {
    let (mut colliders, to_cells) = (Colliders3d::new(region), frame.to_local_3d());
    let mut shapes = Shapes3d::new(
        masks.collision,
        std::mem::take(large),
        |shape, placement, layers| {
            Ok(colliders.add_with_sight(shape, to_cells * placement, layers & masks.sight != 0)?)
        },
    );
    let window = Window::of(frame, region);
    let mut server = ServerBodies::new(masks.collision, window, frame.height);
    let links = visit_colliders(root, |node| {
        let added = match_class! { node.clone(),
            body @ StaticBody3D => { server.skip(&body); shapes.add_body(body) },
            csg @ CsgShape3D => shapes.add_csg(csg),
            map @ GridMap => shapes.add_grid_map(map, region.map(|_| window)),
            _ => Ok(()),
        };
        added.map_err(|cause| format!("at \"{}\": {cause}", node.get_name()).into())
    })?;
    *large = shapes.large;
    server.visit(root, |shape, placement, layers| {
        Ok(colliders.add_with_sight(shape, to_cells * placement, layers & masks.sight != 0)?)
    })?;
    Ok((colliders, links))
}
