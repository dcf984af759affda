//! Tells whether an agent can walk somewhere in a straight line.

use glam::Vec2;

use crate::crowd::combat::targeting::AgentView;
use crate::crowd::ground::maps::{GroundMaps, OUTSIDE};
use crate::crowd::orders::post::Post;

/// A wide way is free this many radii to either side where it starts. A way that is shorter than
/// `SHORT_WAY` radii needs no such room.
const WIDE_WAY: f32 = 5.0;
const SHORT_WAY: f32 = 16.0;

impl AgentView<'_> {
    pub fn can_walk_straight_to(&self, point: Vec2) -> bool {
        self.world_view.ground.is_none_or(|ground| {
            let map = ground.map(self.crowd.footprint(self.squad.key));
            map.wall_between(self.on_sheet(), point + ground.shift(self.sheet))
                .is_none()
                || self.sheet == OUTSIDE
        })
    }

    /// Returns whether a straight walk leads to `other`, and not to the floor above or below it.
    pub fn can_walk_straight_up_to(&self, other: &Self) -> bool {
        let center = other.body.center;
        let is_same_floor = |ground: &GroundMaps| {
            ground.owner_at(center, self.sheet) == ground.owner_at(center, other.sheet)
        };
        self.can_walk_straight_to(center) && self.world_view.ground.is_none_or(is_same_floor)
    }

    /// Returns whether the floor at a post is the one that the agent's sheet has there.
    pub fn is_level_with(&self, post: &Post) -> bool {
        self.world_view
            .ground
            .filter(|ground| ground.has_sheets() && self.sheet != OUTSIDE)
            .is_none_or(|ground| {
                let sheet = ground.sheet_at(post.point, post.height);
                ground.owner_at(post.point, self.sheet) == ground.owner_at(post.point, sheet)
            })
    }

    pub fn can_walk_straight_to_post(&self, post: &Post) -> bool {
        self.is_level_with(post) && self.can_walk_straight_to(post.point)
    }

    /// Returns whether the straight line to a post is open, and crosses no ground that costs more
    /// than the ground at its ends.
    pub fn has_direct_way_to(&self, post: &Post) -> bool {
        self.world_view
            .ground
            .filter(|_| self.sheet != OUTSIDE)
            .is_none_or(|ground| {
                let map = ground.map(self.crowd.footprint(self.squad.key));
                let (from, to) = (self.on_sheet(), post.point + ground.shift(self.sheet));
                let [start, end] =
                    [from, to].map(|point| map.grid.cost_at(map.index(map.cell(point))));
                let allowed = map.to_cells.transform_vector2(to - from).length()
                    * start.max(end).max(1.0)
                    * 1.001
                    + 0.001;
                self.is_level_with(post)
                    && map
                        .cost_between(from, to)
                        .is_some_and(|cost| cost <= allowed)
            })
    }

    /// Returns whether the agent has a direct way to a post that passes no corner nearby. A flow
    /// field gets a crowd round a corner much faster than straight lines do.
    pub fn has_wide_way_to(&self, post: &Post) -> bool {
        let (direction, length) = (post.point - self.body.center).normalize_and_length();
        let is_clear = |side: Vec2| {
            self.world_view.ground.is_none_or(|ground| {
                let map = ground.map(self.crowd.footprint(self.squad.key));
                let start = self.on_sheet() + side * self.body.radius * WIDE_WAY;
                map.wall_between(start, post.point + ground.shift(self.sheet))
                    .is_none()
            })
        };
        self.has_direct_way_to(post)
            && (length <= self.body.radius * SHORT_WAY
                || (is_clear(direction.perp()) && is_clear(-direction.perp())))
    }
}
