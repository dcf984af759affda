//! The methods that scripts call on a crowd.

use std::marker::PhantomData;

use glam::{Vec2, Vec3};
use godot::global::Error;
use godot::prelude::*;
use shamble_core::crowd::{
    AgentFacts, AgentId, AgentState, Blast, Circle, CrowdError, CrowdId, MAX_DISTANCE, Raised,
    SpawnArea, World,
};

use super::events::{self, pack_ids};
use super::notifications::CrowdClass;
use super::properties::CrowdProperties;
use super::state::{CROWDS_IN_TREE, CrowdNode, SharedCrowd, Standing, properties};
use super::stepping;
use super::surroundings::Surroundings;
use crate::nav_grid::NavGrid;
use crate::render::renderer::Renderer;
use crate::support::bounded::edit_count;
use crate::support::check::Member;
use crate::support::space::Point;
use crate::support::threads::check_thread;

/// What a method gives in place of an id when there is no agent.
const NO_AGENT: i64 = -1;

type PointOf<C> = <<C as CrowdClass>::Renderer as Renderer>::Point;
type AreaOf<C> = <<C as CrowdClass>::Renderer as Renderer>::Area;

/// One call of one method. If this thread may not make it, it does nothing and gives a default.
pub struct Call<C> {
    shared: Option<SharedCrowd>,
    member: Member,
    class: PhantomData<C>,
}

#[inline]
pub fn call<C: CrowdClass>(node: &Gd<C>, method: &'static str) -> Call<C> {
    let (id, member) = (node.instance_id_unchecked(), Member(C::CLASS, method));
    let outside_tree = || {
        check_thread(member, [Some(id)])?;
        let shared = node.bind().shared();
        let grid = shared.borrow().grid.chosen.id();
        check_thread(member, [grid]).map(|()| shared)
    };
    let shared = CROWDS_IN_TREE
        .with(|crowds| crowds.get(id))
        .or_else(outside_tree);
    Call {
        shared,
        member,
        class: PhantomData,
    }
}

/// How the methods reach the world.
impl<C: CrowdClass> Call<C> {
    /// For what does not depend on the grid.
    #[inline]
    pub fn read<T>(&self, question: impl FnOnce(&World, CrowdId) -> T) -> Option<T> {
        let node = self.shared.as_ref()?.borrow();
        Some(question(&node.world.borrow(), node.crowd))
    }

    /// Puts `question` to the world on its grid as that is now. `None` once an error is logged.
    #[inline]
    fn ask<T>(
        &self,
        question: impl FnOnce(&mut World, CrowdId) -> Result<T, CrowdError>,
    ) -> Option<T> {
        let mut node = self.shared.as_ref()?.borrow_mut();
        node.follow_grid();
        let answer = question(&mut node.world(), node.crowd);
        drop(node);
        self.member.ok(answer)
    }

    /// Like `ask`, for what changes the agents.
    #[inline]
    pub fn change<T>(
        &self,
        work: impl FnOnce(&mut World, CrowdId) -> Result<T, CrowdError>,
    ) -> Option<T> {
        let mut node = self.shared.as_ref()?.borrow_mut();
        (node.version, node.has_had_purpose) = (node.version + 1, true);
        drop(node);
        self.ask(work)
    }

    /// Whether queries work in space. If so, the world learns how tall the kinds are now.
    #[inline]
    fn uses_height(&self) -> bool {
        let Some(shared) = self
            .shared
            .as_ref()
            .filter(|node| node.borrow().uses_height)
        else {
            return false;
        };
        let edits = Some(edit_count());
        if std::mem::replace(&mut shared.borrow_mut().seen_edits, edits) != edits {
            Self::measure_kinds(shared);
        }
        true
    }

    #[cold]
    fn measure_kinds(shared: &SharedCrowd) -> Option<()> {
        // Outside the tree this may be a worker thread, which must not bake a model.
        let in_tree = shared.borrow().in_tree.clone();
        if let Some(node) = in_tree {
            Gd::<C>::from_instance_id(node.instance_id())
                .bind_mut()
                .bake_looks();
        }
        let properties = properties(shared)?;
        shared.borrow_mut().apply(&properties);
        Some(())
    }

    #[inline]
    fn blast(&self, center: PointOf<C>, radius: f32, passes_walls: bool) -> Blast {
        Blast {
            sphere: self.ball(center, radius),
            passes_walls,
        }
    }

    #[inline]
    fn ball(&self, center: PointOf<C>, radius: f32) -> Raised<Circle> {
        let Raised { flat, height } = center.raised(self.uses_height());
        Raised {
            flat: Circle::new(flat, radius),
            height,
        }
    }
}

/// Stepping, saving and spawning, which read the node's properties.
impl<C: CrowdClass> Call<C> {
    pub fn step(&self, mut this: Gd<C>, delta: f32) -> Option<()> {
        let shared = self.shared.as_ref()?;
        stepping::step(&[(shared.clone(), properties(shared)?)], delta);
        if this.is_instance_valid() {
            this.bind_mut().show_in_game();
            events::emit_now(shared);
        }
        Some(())
    }

    pub fn step_time(&self) -> f64 {
        (self.shared.as_ref()).map_or(0.0, |node| node.borrow().step_seconds)
    }

    pub fn save_state(&self) -> Option<PackedByteArray> {
        let shared = self.shared.as_ref()?;
        let properties = properties(shared)?;
        let grid = shared.borrow_mut().join_world();
        let grid = grid.and_then(|grid| Gd::<NavGrid>::try_from_instance_id(grid.id).ok());
        self.member
            .ok(grid.map_or(Ok(()), |grid| grid.bind().check_complete()))?;
        let mut node = shared.borrow_mut();
        node.apply(&properties);
        // Or the save would lack the agents that the first step is about to spawn.
        if node.owes_initial_spawn
            && matches!(
                node.follow_grid(),
                Standing::OpenGround | Standing::OnGrid(..)
            )
        {
            stepping::spawn_if_owed(&mut node, &properties);
        }
        drop(node);
        let bytes = self.ask(|world, crowd| Ok(world.save(crowd, C::Renderer::SUBJECT)));
        Some(bytes?.into())
    }

    pub fn load_state(&self, bytes: &PackedByteArray) -> Result<(), Error> {
        let shared = self.shared.as_ref().ok_or(Error::ERR_UNAVAILABLE)?;
        let properties = properties(shared).ok_or(Error::ERR_UNAVAILABLE)?;
        let mut node = shared.borrow_mut();
        // It does not follow the grid yet, as that may be the next thing to be loaded.
        node.join_world();
        let loaded = node
            .world()
            .load(node.crowd, bytes.as_slice(), C::Renderer::SUBJECT);
        self.member.loaded(loaded)?;
        (node.seed, node.has_loaded, node.owes_initial_spawn) = (properties.seed, true, false);
        (node.version, node.is_moving) = (node.version + 1, false);
        (node.quarries, node.has_had_purpose) = (Default::default(), true);
        node.apply(&properties);
        node.surroundings.find_targets(&properties);
        drop(node);
        events::emit_later(shared);
        Ok(())
    }

    pub fn spawn(&self, position: PointOf<C>, kind: i64) -> i64 {
        self.spawn_many(&[position], kind)
            .get(0)
            .unwrap_or(NO_AGENT)
    }

    pub fn spawn_many(&self, positions: &[PointOf<C>], kind: i64) -> PackedInt64Array {
        let points: Vec<_> = positions
            .iter()
            .map(|position| position.to_plane())
            .collect();
        self.spawn_with(kind, |node, _, kind| {
            node.world().spawn(node.crowd, &points, kind)
        })
    }

    pub fn spawn_in_area(
        &self,
        count: i64,
        area: AreaOf<C>,
        distance: f32,
        kind: i64,
    ) -> Option<PackedInt64Array> {
        let count = usize::try_from(count).map_err(|_| format!("count {count} is negative"));
        let count = self.member.ok(count)?;
        self.member.in_range(distance, 0.0..=MAX_DISTANCE)?;
        Some(self.spawn_with(kind, |node, properties, kind| {
            // Not the node's own, whose targets the blows that are yet to be told refer to.
            let mut surroundings = Surroundings::default();
            surroundings.find_targets(properties);
            let widened = |target: &Circle| Circle::new(target.center, target.radius.max(distance));
            let excluded: Vec<_> = surroundings.targets.iter().map(widened).collect();
            let (from, to) = C::Renderer::corners(area);
            let mut area = SpawnArea::between(from, to);
            let goals = Vec::from_iter(excluded.iter().map(|target| target.center));
            (area.excluded, area.goals) = (&excluded, &goals);
            node.world().spawn_in_area(node.crowd, count, &area, kind)
        }))
    }

    fn spawn_with(
        &self,
        kind: i64,
        spawn: impl FnOnce(&CrowdNode, &CrowdProperties, usize) -> Result<Vec<AgentId>, CrowdError>,
    ) -> PackedInt64Array {
        let ids = self.shared.as_ref().and_then(|shared| {
            let properties = properties(shared)?;
            let kind = self.member.ok(properties.kind_index(kind))?;
            let mut node = shared.borrow_mut();
            let outcome = match node.follow_grid() {
                Standing::Collapsed => Err(CrowdError::Frame),
                Standing::Refused(cause) => Err(cause),
                Standing::OpenGround | Standing::OnGrid(..) => {
                    node.apply(&properties);
                    (node.version, node.has_had_purpose) = (node.version + 1, true);
                    // A script may have appended the kind, which no setter sees.
                    if node.model_heights.len() < properties.kinds.len() {
                        node.seen_edits = None;
                    }
                    spawn(&node, &properties, kind)
                }
            };
            drop(node);
            self.member.ok(outcome)
        });
        pack_ids(ids.unwrap_or_default())
    }
}

/// Single agents.
impl<C: CrowdClass> Call<C> {
    /// For all but the position, which follows the grid.
    #[inline]
    pub fn agent(&self, id: i64) -> Option<AgentFacts> {
        self.read(|world, crowd| world.agent(crowd, id.into()))?
    }

    pub fn position(&self, id: i64) -> Option<PointOf<C>> {
        self.ask(|world, crowd| {
            Ok(
                (world.agent(crowd, id.into()))
                    .map(|agent| on_ground(world, crowd, agent.position)),
            )
        })?
    }

    pub fn velocity(&self, id: i64) -> PointOf<C> {
        let velocity = self.read(|world, crowd| {
            let agent = world.agent(crowd, id.into())?;
            Some(Point::from_plane(
                agent.velocity,
                world.climb_rate(crowd, &agent),
            ))
        });
        velocity.flatten().unwrap_or_default()
    }

    pub fn state(&self, id: i64) -> AgentState {
        (self.ask(|world, crowd| Ok(world.agent_state(crowd, id.into()))))
            .unwrap_or(AgentState::Dead)
    }

    pub fn distance(&self, id: i64) -> Option<f32> {
        self.ask(|world, crowd| Ok(world.agent_distance(crowd, id.into())))?
    }

    pub fn ids(&self) -> PackedInt64Array {
        (self.ask(|world, crowd| Ok(pack_ids(world.ids(crowd))))).unwrap_or_default()
    }

    pub fn positions(&self) -> PackedArray<PointOf<C>> {
        let positions = self.ask(|world, crowd| {
            Ok(world
                .positions(crowd)
                .map(|point| on_ground::<PointOf<C>>(world, crowd, point))
                .collect::<Vec<_>>())
        });
        positions.unwrap_or_default().into()
    }

    pub fn despawn(&self, id: i64) {
        self.change(|world, crowd| {
            world.despawn(crowd, id.into());
            Ok(())
        });
    }

    pub fn clear(&self) {
        self.change(|world, crowd| {
            world.clear(crowd);
            Ok(())
        });
    }

    pub fn set_speed_scale(&self, ids: &PackedInt64Array, scale: f32, seconds: f32) {
        self.change(|world, crowd| world.set_speed_scale(crowd, &unpack_ids(ids), scale, seconds));
    }

    pub fn play_animation(
        &self,
        mut this: Gd<C>,
        ids: &PackedInt64Array,
        name: &str,
        loops: bool,
    ) -> Option<()> {
        self.shared.as_ref()?;
        if !name.is_empty() && !this.bind_mut().bake_looks().has_clip(name) {
            return self
                .member
                .ok(Err(format!("no kind has a clip \"{name}\"")));
        }
        self.change(|world, crowd| {
            world.play_clip(crowd, &unpack_ids(ids), name, loops);
            Ok(())
        })
    }

    pub fn set_tint(&self, ids: &PackedInt64Array, color: Color, seconds: f32) {
        let tint = Vec3::new(color.r, color.g, color.b);
        self.change(|world, crowd| world.set_tint(crowd, &unpack_ids(ids), tint, seconds));
    }
}

/// Orders.
impl<C: CrowdClass> Call<C> {
    pub fn order_route(&self, ids: &PackedInt64Array, waypoints: &[PointOf<C>]) {
        let waypoints: Vec<_> = waypoints.iter().map(|point| point.to_plane()).collect();
        self.change(|world, crowd| world.order_route(crowd, &unpack_ids(ids), &waypoints));
    }

    pub fn order_chase(&self, ids: &PackedInt64Array, target: Option<Gd<Node>>) -> Option<()> {
        let shared = self.shared.as_ref()?;
        let properties = properties(shared)?;
        let quarry = shared.borrow_mut().quarries.add(&properties, target);
        let (name, body) = self.member.ok(quarry)?;
        self.change(|world, crowd| world.order_chase(crowd, &unpack_ids(ids), &name, body))
    }

    pub fn order_hold(&self, ids: &PackedInt64Array) {
        self.change(|world, crowd| {
            world.order_hold(crowd, &unpack_ids(ids));
            Ok(())
        });
    }

    pub fn clear_orders(&self, ids: &PackedInt64Array) {
        self.ask(|world, crowd| {
            world.clear_orders(crowd, &unpack_ids(ids));
            Ok(())
        });
    }
}

/// Queries.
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

    pub fn damage_radius(
        &self,
        center: PointOf<C>,
        radius: f32,
        amount: f32,
        through_walls: bool,
    ) -> PackedInt64Array {
        let blast = self.blast(center, radius, through_walls);
        let ids = self.change(|world, crowd| world.damage_radius(crowd, blast, amount));
        pack_ids(ids.unwrap_or_default())
    }

    pub fn knock_back_radius(
        &self,
        center: PointOf<C>,
        radius: f32,
        speed: f32,
        through_walls: bool,
    ) {
        let blast = self.blast(center, radius, through_walls);
        self.change(|world, crowd| world.knock_back_radius(crowd, blast, speed));
    }

    pub fn make_noise(&self, position: PointOf<C>, radius: f32) {
        let ball = self.ball(position, radius);
        self.change(|world, crowd| world.make_noise(crowd, ball));
    }
}

#[inline]
fn on_ground<P: Point>(world: &World, crowd: CrowdId, point: Vec2) -> P {
    P::from_plane(point, world.ground_height(crowd, point))
}

fn unpack_ids(ids: &PackedInt64Array) -> Vec<AgentId> {
    ids.as_slice().iter().map(|&id| id.into()).collect()
}
