//! Turns the core's events into AStarAgent's signals.

use glam::IVec2;
use godot::prelude::*;
use shamble_core::grid::Grid;
use shamble_core::navigation::Event;

use super::AStarAgent;
use crate::navigators::snapshot::SceneSnapshot;
use crate::support::placed_node::PlacedNode;
use crate::support::signals::Emission;

/// Each agent caches the names, because creating a `StringName` takes longer than a turn. A static
/// cache would outlive a reloaded library.
pub(super) struct SignalNames {
    path_changed: StringName,
    moved: StringName,
    link_reached: StringName,
    waypoint_reached: StringName,
    attacked: StringName,
    target_reached: StringName,
    navigation_finished: StringName,
}

impl Default for SignalNames {
    fn default() -> Self {
        Self {
            path_changed: "path_changed".into(),
            moved: "moved".into(),
            link_reached: "link_reached".into(),
            waypoint_reached: "waypoint_reached".into(),
            attacked: "attacked".into(),
            target_reached: "target_reached".into(),
            navigation_finished: "navigation_finished".into(),
        }
    }
}

impl SignalNames {
    fn of(&self, event: Event) -> &StringName {
        match event {
            Event::PathChanged => &self.path_changed,
            Event::Moved(..) => &self.moved,
            Event::LinkReached(..) => &self.link_reached,
            Event::WaypointReached(_) => &self.waypoint_reached,
            Event::Attacked(_) => &self.attacked,
            Event::TargetReached => &self.target_reached,
            Event::NavigationFinished => &self.navigation_finished,
        }
    }
}

impl AStarAgent {
    /// Queues all the signals of an update if any is connected, because the handler of one signal
    /// may start to await the next.
    pub(super) fn collect_signals(&mut self, snapshot: &SceneSnapshot, grid: &Grid) {
        let Some(node) = &self.common.node else {
            return self.agent.clear_events();
        };
        let named = |event: &Event| (self.signal_names.of(*event), *event);
        let events = self.agent.events().iter().map(named);
        let is_connected = |(name, _): (&StringName, _)| node.has_connections(name);
        if !self.signals.is_empty() || events.clone().any(is_connected) {
            let emission = |(name, event): (&StringName, _)| Emission {
                signal: name.clone(),
                arguments: self.arguments(event, snapshot, grid),
            };
            let emissions: Vec<_> = events.map(emission).collect();
            self.signals.extend(emissions);
        }
        self.agent.clear_events();
    }

    fn arguments(&self, event: Event, snapshot: &SceneSnapshot, grid: &Grid) -> Vec<Variant> {
        match event {
            Event::Moved(from, to) | Event::LinkReached(from, to) => [from, to]
                .map(|cell| snapshot.tile_of(cell).to_variant())
                .into(),
            Event::Attacked(index) => vec![
                Gd::<Node>::try_from_instance_id(snapshot.target(index))
                    .ok()
                    .to_variant(),
            ],
            Event::WaypointReached(cell) => vec![self.details(snapshot, grid, cell)],
            _ => Vec::new(),
        }
    }

    fn details(&self, snapshot: &SceneSnapshot, grid: &Grid, cell: IVec2) -> Variant {
        let point = snapshot.to_plane(self.centre_at(cell));
        let position = match &self.common.actor {
            Some(PlacedNode::Spatial(_)) => {
                let height = self
                    .common
                    .height_at(self.centre_at(cell), &snapshot.frame, grid);
                Vector3::new(point.x, height, point.y).to_variant()
            }
            _ => Vector2::new(point.x, point.y).to_variant(),
        };
        vdict! { "cell" => snapshot.tile_of(cell), "position" => &position }.to_variant()
    }
}
