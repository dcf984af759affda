//! Declares the methods that find agents by their place.

use godot::prelude::*;
use shamble_core::crowd::MAX_DISTANCE;

use super::calls::{Call, NO_AGENT, PointOf};
use super::notifications::CrowdClass;
use crate::support::space::Point;
use crate::world::events::pack_ids;

macro_rules! query_methods {
    ($Class:ident; point: $Point:ident, points: $Points:ident) => {
        #[godot_api(secondary)]
        impl $Class {
            /// Returns the first agent on the line from [param from] to [param to]. The dictionary
            /// holds its [code]id[/code] and the [code]position[/code] where the line enters its
            /// body. It is empty if the line hits no agent, or hits a wall first.
            #[func(gd_self)]
            fn raycast(this: Gd<Self>, from: $Point, to: $Point) -> VarDictionary {
                call(&this, "raycast")
                    .hits(from, to, 1)
                    .pop()
                    .unwrap_or_default()
            }

            /// Works like [method raycast], but the line passes through agents. It returns up to
            /// [param max_hits] of them, nearest first, and stops at a wall.
            #[func(gd_self)]
            fn raycast_all(
                this: Gd<Self>,
                from: $Point,
                to: $Point,
                #[opt(default = 32)] max_hits: i64,
            ) -> Array<VarDictionary> {
                call(&this, "raycast_all")
                    .hits(from, to, max_hits)
                    .into_iter()
                    .collect()
            }

            /// Casts a line from each point of [param from] to the matching point of [param to].
            /// For each line, it returns the id that [method raycast] would find, or -1. This is
            /// several times as fast as calling [method raycast] in a loop.
            #[func(gd_self)]
            fn raycast_many(this: Gd<Self>, from: $Points, to: $Points) -> PackedInt64Array {
                call(&this, "raycast_many")
                    .raycast_many(from.as_slice(), to.as_slice())
                    .unwrap_or_default()
            }

            /// Returns the agents whose bodies are within [param radius] of [param center]. Walls
            /// are ignored.
            #[func(gd_self)]
            fn query_radius(this: Gd<Self>, center: $Point, radius: f32) -> PackedInt64Array {
                call(&this, "query_radius").query_radius(center, radius)
            }

            /// Returns the agents whose bodies touch a cone. The cone starts at [param origin], is
            /// [param radius] long, and spreads [param angle] radians to either side of
            /// [param direction]. Walls are ignored.
            #[func(gd_self)]
            fn query_cone(
                this: Gd<Self>,
                origin: $Point,
                direction: $Point,
                angle: f32,
                radius: f32,
            ) -> PackedInt64Array {
                call(&this, "query_cone").query_cone(origin, direction, angle, radius)
            }

            /// Returns the agent whose centre is nearest to [param position] in a straight line, or
            /// -1 if no agent is within [param max_distance].
            #[func(gd_self)]
            fn get_nearest(
                this: Gd<Self>,
                position: $Point,
                #[opt(default = f32::INFINITY)] max_distance: f32,
            ) -> i64 {
                call(&this, "get_nearest").nearest(position, max_distance)
            }

            /// Returns what is left of [param motion] after a round body at [param position] has
            /// stopped at this crowd's agents or slid along them. Use it to keep a player from
            /// running through a crowd. Walls are ignored, and in 3D the Y of the motion is kept.
            ///
            /// The body can always move away from an agent that it overlaps. If it is a target of
            /// this crowd, its radius counts as at least [member target_radius], so that it pushes
            /// no agent.
            #[func(gd_self)]
            fn slide_motion(
                this: Gd<Self>,
                position: $Point,
                radius: f32,
                motion: $Point,
            ) -> $Point {
                call(&this, "slide_motion")
                    .slide_motion(position, radius, motion)
                    .unwrap_or_default()
            }
        }
    };
}
pub(super) use query_methods;

impl<C: CrowdClass> Call<C> {
    pub fn hits(&self, from: PointOf<C>, to: PointOf<C>, max_hits: i64) -> Vec<VarDictionary> {
        let uses_height = self.uses_height();
        let hits = self
            .member
            .in_range(max_hits, 0..=i64::MAX)
            .and_then(|max_hits| {
                let max_hits = usize::try_from(max_hits).unwrap_or(usize::MAX);
                self.ask(|world, crowd| {
                    world.raycast(
                        crowd,
                        from.raised(uses_height),
                        to.raised(uses_height),
                        max_hits,
                    )
                })
            });
        let Some(hits) = hits.filter(|hits| !hits.is_empty()) else {
            return Vec::new();
        };
        let described = hits.iter().map(|hit| {
            vdict! { "id" => i64::from(hit.id), "position" => &PointOf::<C>::from_plane(hit.position, hit.height).to_variant() }
        });
        described.collect()
    }

    pub fn raycast_many(&self, from: &[PointOf<C>], to: &[PointOf<C>]) -> Option<PackedInt64Array> {
        if from.len() != to.len() {
            self.member.error(format_args!(
                "from has {} points and to has {}; they must pair up",
                from.len(),
                to.len()
            ));
            return None;
        }
        let uses_height = self.uses_height();
        let lines: Vec<_> = (from.iter().zip(to))
            .map(|(from, to)| [from.raised(uses_height), to.raised(uses_height)])
            .collect();
        let ids = self.ask(|world, crowd| world.raycast_many(crowd, &lines))?;
        Some(pack_ids(
            ids.into_iter().map(|id| id.unwrap_or(NO_AGENT.into())),
        ))
    }

    pub fn query_radius(&self, center: PointOf<C>, radius: f32) -> PackedInt64Array {
        let ball = self.ball(center, radius);
        let ids = self.ask(|world, crowd| world.query_radius(crowd, ball));
        pack_ids(ids.unwrap_or_default())
    }

    pub fn query_cone(
        &self,
        origin: PointOf<C>,
        direction: PointOf<C>,
        angle: f32,
        radius: f32,
    ) -> PackedInt64Array {
        let ball = self.ball(origin, radius);
        let ids = self.ask(|world, crowd| {
            world.query_cone(crowd, ball, direction.raised(ball.height.is_some()), angle)
        });
        pack_ids(ids.unwrap_or_default())
    }

    pub fn nearest(&self, position: PointOf<C>, max_distance: f32) -> i64 {
        let position = position.raised(self.uses_height());
        let id = self.ask(|world, crowd| world.nearest(crowd, position, max_distance));
        id.flatten().map_or(NO_AGENT, i64::from)
    }

    pub fn slide_motion(
        &self,
        position: PointOf<C>,
        radius: f32,
        motion: PointOf<C>,
    ) -> Option<PointOf<C>> {
        let height = self
            .member
            .in_range(motion.height(), -MAX_DISTANCE..=MAX_DISTANCE)?;
        let ball = self.ball(position, radius);
        let left = self.ask(|world, crowd| world.slide_motion(crowd, ball, motion.to_plane()));
        Some(Point::from_plane(left?, height))
    }
}
