//! The outputs that a generator can build in addition to the grid.

pub mod edits;
mod fitting;
mod kit;
pub mod map;
pub mod scenes;

use glam::IVec2;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

pub use kit::{Kit, Slot};

use super::level::GeneratorSettings;
use super::look::Style;
use map::Map;

pub const BUNDLED: i32 = 0;
pub const MAP: i32 = 1;
pub const SCENES: i32 = 2;
pub const NONE: i32 = 3;

/// The largest number of tiles that are drawn or written to a map. That many take a few seconds.
const MAX_TILES: i32 = 1024 * 1024;
/// The largest number of scenes, each of which costs at least one node.
const MAX_SCENES: i32 = 256 * 256;

#[derive(Clone, PartialEq)]
pub enum Output {
    Bundled(Style),
    Map(Option<InstanceId>, Kit),
    /// The flag says whether fitted pieces get collision.
    Scenes(Kit, bool),
    None,
}

impl Output {
    pub fn new(mode: i64, style: Style, map: Option<Gd<Node>>, kit: impl Fn() -> Kit) -> Self {
        match mode as i32 {
            BUNDLED => Self::Bundled(style),
            MAP => Self::Map(map.map(|map| map.instance_id()), kit()),
            SCENES => Self::Scenes(kit(), style.has_collision),
            _ => Self::None,
        }
    }

    /// Returns the node that the tiles are written to.
    pub fn map(&self) -> Option<Gd<Node>> {
        match self {
            Self::Map(map, _) => Gd::try_from_instance_id((*map)?).ok(),
            _ => None,
        }
    }

    /// Returns the map and the pieces that are written to it.
    pub fn map_and_kit(&self) -> Option<(Map, &Kit)> {
        match self {
            Self::Map(_, kit) => Some((Map::of(self.map()?)?, kit)),
            _ => None,
        }
    }

    /// Fails if this output cannot build a level with these settings.
    pub fn check(&self, settings: &GeneratorSettings, is_2d: bool) -> Result<(), String> {
        let size = settings.size();
        let most = match self {
            Self::Bundled(_) | Self::Map(..) => MAX_TILES,
            Self::Scenes(..) => MAX_SCENES,
            Self::None => i32::MAX,
        };
        if size.element_product() > most {
            let IVec2 { x, y } = size;
            return Err(format!(
                "size ({x}, {y}) has more than the {most} tiles that this output can hold"
            ));
        }
        match self {
            Self::Map(_, kit) => {
                let map = self.map().and_then(Map::of);
                map.ok_or("map must be a GridMap or a TileMapLayer")?
                    .check(kit, settings)
            }
            Self::Scenes(kit, _) => scenes::check(kit, is_2d),
            Self::Bundled(_) | Self::None => Ok(()),
        }
    }
}

/// Hides the properties that `mode` does not use from the inspector.
pub fn hide_unused(mode: i64, property: &mut PropertyInfo) {
    let name = property.property_name.to_string();
    let modes: &[i32] = match name.as_str() {
        "map" => &[MAP],
        "collision_enabled" => &[BUNDLED, SCENES],
        "lamp_energy" | "outskirts" | "wall_height" => &[BUNDLED],
        "max_storeys" | "see_through_target" | "see_through_radius" => &[BUNDLED],
        _ if name.ends_with("_piece") || name.ends_with("_pieces") => &[MAP, SCENES],
        _ => return,
    };
    if !modes.contains(&(mode as i32)) {
        property.usage = PropertyUsageFlags::NO_EDITOR;
    }
}
