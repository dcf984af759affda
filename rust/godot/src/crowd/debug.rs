//! Shows a crowd's routes in a running game, and the reasons for which its agents stand still.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use godot::classes::CanvasItem;
use godot::prelude::*;
use rustc_hash::FxBuildHasher;
use shamble_core::crowd::{AgentId, CrowdId, Standstill, World};

use crate::debug::{Annotations, Dots, Screen, TopCanvas};

/// A larger crowd shows a sample of about this many agents, so that the game stays playable.
const SHOWN_AGENTS: usize = 1000;
const SHOWN_ROUTES: usize = 32;
const ROUTE: Color = Color::from_rgba(1.0, 0.92, 0.25, 0.7);

pub fn draw(canvas: &mut Option<TopCanvas>, node: Gd<Node>, world: &World, crowd: CrowdId) {
    let Some(viewport) = node.get_viewport() else {
        return;
    };
    let screen = match node.try_cast::<CanvasItem>() {
        Ok(item) => Some(Screen::Flat(item.get_canvas_transform())),
        Err(_) => viewport.get_camera_3d().map(Screen::Spatial),
    };
    let Some(screen) = screen else {
        return *canvas = None;
    };
    let size = viewport.get_visible_rect().size;
    (canvas.get_or_insert_with(|| TopCanvas::over(&viewport))).show(
        &annotate(world, crowd),
        &screen,
        size,
    );
}

fn annotate(world: &World, crowd: CrowdId) -> Annotations {
    // Choosing by a hash keeps the same agents in the sample from frame to frame.
    let rank = |id: &AgentId| FxBuildHasher.hash_one(i64::from(*id));
    let limit = u64::MAX / world.count(crowd).div_ceil(SHOWN_AGENTS).max(1) as u64;
    let mut ids: Vec<_> = world.ids(crowd).filter(|id| rank(id) <= limit).collect();
    ids.sort_by_key(rank);
    let routes = ids.iter().map(|&id| (world.route_ahead(crowd, id), ROUTE));
    let mut still = BTreeMap::<_, Vec<_>>::new();
    for &id in &ids {
        if let Some((reason, agent)) = world.standstill(crowd, id).zip(world.agent(crowd, id)) {
            let point = agent.position.extend(world.height_of(crowd, &agent));
            still.entry(reason).or_default().push(point);
        }
    }
    let dots = still.into_iter().map(|(reason, points)| {
        let (label, color) = describe(reason);
        Dots {
            points,
            radius: 2.0,
            label,
            color,
        }
    });
    Annotations {
        lines: (routes.filter(|(points, _)| points.len() > 1))
            .take(SHOWN_ROUTES)
            .collect(),
        dots: dots.collect(),
    }
}

fn describe(reason: Standstill) -> (&'static str, Color) {
    match reason {
        Standstill::NoGoal => ("No target, enemy or order", Color::MAGENTA),
        Standstill::Unaware => ("Has noticed nothing", Color::LIGHT_SKY_BLUE),
        Standstill::NoPath => ("No path to its goal", Color::RED),
        Standstill::Stopped => ("Its speed is 0", Color::CYAN),
        Standstill::Arrived => ("Has arrived", Color::GREEN),
        Standstill::Attacking => ("Attacking", Color::ORANGE),
        Standstill::KeepingDistance => ("Keeping its distance", Color::PINK),
        Standstill::WaitingAtWall => ("Waiting to get over", Color::YELLOW),
        Standstill::Blocked => ("Others are in its way", Color::WHITE),
    }
}
