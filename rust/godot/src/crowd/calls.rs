//! The methods that scripts call on a crowd.

use std::marker::PhantomData;

use godot::global::Error;
use godot::prelude::*;
use shamble_core::crowd::{
    AgentFacts, AgentId, AgentState, Blast, Circle, Command, Effect, MAX_DISTANCE, Raised,
    SpawnArea,
};

use super::notifications::CrowdClass;
use crate::render::renderer::Renderer;
use crate::support::space::{Point, to_raised};
use crate::weapons::effect::CrowdEffect;
use crate::world::class::CrowdWorld;
use crate::world::events::{self, pack_ids};
use crate::world::member::MemberCall;
use crate::world::properties::{properties, world_of};
use crate::world::saves;
use crate::world::surroundings::Surroundings;

/// What a method gives in place of an id when there is no agent.
const NO_AGENT: i64 = -1;

type PointOf<C> = <<C as CrowdClass>::Renderer as Renderer>::Point;
type AreaOf<C> = <<C as CrowdClass>::Renderer as Renderer>::Area;

/// One call of one method of a crowd.
pub struct Call<C>(MemberCall, PhantomData<C>);

#[inline]
pub fn call<C: CrowdClass>(node: &Gd<C>, method: &'static str) -> Call<C> {
    Call(MemberCall::of(node, method), PhantomData)
}

impl<C> std::ops::Deref for Call<C> {
    type Target = MemberCall;

    fn deref(&self) -> &MemberCall {
        &self.0
    }
}

/// Arguments.
impl<C: CrowdClass> Call<C> {
    #[inline]
    fn uses_height(&self) -> bool {
        self.shared.as_ref().is_some_and(|shared| {
            world_of(shared);
            shared.borrow().settings.rules.uses_height
        })
    }

    #[inline]
    pub fn blast(&self, center: PointOf<C>, radius: f32, passes_walls: bool) -> Blast {
        Blast {
            sphere: self.ball(center, radius),
            passes_walls,
        }
    }

    #[inline]
    pub fn ball(&self, center: PointOf<C>, radius: f32) -> Raised<Circle> {
        let Raised { flat, height } = center.raised(self.uses_height());
        Raised {
            flat: Circle::new(flat, radius),
            height,
        }
    }
}

/// Stepping, saving and spawning.
impl<C: CrowdClass> Call<C> {
    pub fn world(&self) -> Option<Gd<CrowdWorld>> {
        self.shared.as_ref().map(CrowdWorld::of_crowd)
    }

    pub fn step(&self, mut this: Gd<C>, delta: f32) -> Option<()> {
        let world = self.step_alone(delta)?;
        if this.is_instance_valid() {
            this.bind_mut().show_in_game();
        }
        events::emit_now(&world);
        Some(())
    }

    pub fn step_time(&self) -> f64 {
        (self.shared.as_ref()).map_or(0.0, |node| node.borrow().step_seconds)
    }

    pub fn save_state(&self) -> Option<PackedByteArray> {
        Some(saves::save_crowd(self.shared.as_ref()?, self.member)?.into())
    }

    pub fn load_state(&self, bytes: &PackedByteArray) -> Result<(), Error> {
        let shared = self.shared.as_ref().ok_or(Error::ERR_UNAVAILABLE)?;
        saves::load_crowd(shared, bytes.as_slice(), self.member)
    }

    pub fn spawn(&self, position: PointOf<C>, kind: i64) -> i64 {
        let ids = self.spawn_many(&[position], kind).unwrap_or_default();
        ids.first().map_or(NO_AGENT, |&id| id.into())
    }

    pub fn spawn_many(&self, positions: &[PointOf<C>], kind: i64) -> Option<Vec<AgentId>> {
        let (positions, kind) = (to_raised(positions), self.kind_index(kind)?);
        Some(self.command(Command::Spawn { positions, kind }))
    }

    pub fn spawn_in_area(
        &self,
        count: i64,
        area: AreaOf<C>,
        distance: f32,
        kind: i64,
    ) -> Option<Vec<AgentId>> {
        let count = usize::try_from(count).map_err(|_| format!("count {count} is negative"));
        let count = self.member.ok(count)?;
        self.member.in_range(distance, 0.0..=MAX_DISTANCE)?;
        let kind = self.kind_index(kind)?;
        // The node's own list must stay as it is, because attacks that are still to be reported
        // refer to it.
        let mut surroundings = Surroundings::default();
        surroundings.find_targets(&properties(self.shared.as_ref()?)?);
        let targets = || surroundings.targets.iter().map(|target| target.flat);
        let widened = |target: Circle| Circle::new(target.center, target.radius.max(distance));
        let [from, to] = C::Renderer::corners(area).map(|corner| corner.raised(true));
        let area = SpawnArea {
            from: from.flat,
            to: to.flat,
            heights: from.height.zip(to.height).map(Into::into),
            excluded: targets().map(widened).collect(),
            goals: surroundings
                .targets
                .iter()
                .map(|target| target.center())
                .collect(),
        };
        Some(self.command(Command::SpawnInArea { count, area, kind }))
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
            Ok((world.agent(crowd, id.into()))
                .map(|agent| Point::from_plane(agent.position, world.height_of(crowd, &agent))))
        })?
    }

    pub fn transform(&self, id: i64) -> Option<<PointOf<C> as Point>::Transform> {
        Some(
            self.position(id)?
                .facing(self.agent(id)?.heading * std::f32::consts::TAU),
        )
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
                .zip(world.heights(crowd))
                .map(|(point, height)| PointOf::<C>::from_plane(point, height))
                .collect::<Vec<_>>())
        });
        positions.unwrap_or_default().into()
    }

    pub fn play_animation(
        &self,
        mut this: Gd<C>,
        ids: &PackedInt64Array,
        name: String,
        loops: bool,
    ) -> Option<Vec<AgentId>> {
        self.shared.as_ref()?;
        let appearance = this.bind().appearance();
        if !name.is_empty() && !this.bind_mut().bake_looks(&appearance).has_clip(&name) {
            return self
                .member
                .ok(Err(format!("no kind has a clip \"{name}\"")));
        }
        Some(self.command(Command::PlayClip {
            ids: unpack_ids(ids),
            name,
            loops,
        }))
    }

    /// `command` gets the effect with the key that it has in the world.
    pub fn with_effect(
        &self,
        effect: Option<Gd<CrowdEffect>>,
        command: impl FnOnce(Effect) -> Command,
    ) -> Option<Vec<AgentId>> {
        let shared = self.shared.as_ref()?;
        let mut effect = self
            .member
            .ok(effect.ok_or("effect is null"))?
            .bind()
            .effect();
        world_of(shared).give_key(&mut effect);
        Some(self.command(command(effect)))
    }

    pub fn order_attack(
        &self,
        ids: &PackedInt64Array,
        crowd: Option<Gd<Node>>,
        id: i64,
    ) -> Option<Vec<AgentId>> {
        let world = world_of(self.changeable()?);
        let node = self.member.ok(crowd.ok_or("crowd is null"))?;
        let crowd = world.crowd_of(node.instance_id()).ok_or_else(|| {
            format!(
                "crowd \"{}\" is not a crowd in this crowd's world",
                node.get_name()
            )
        });
        let enemy = (self.member.ok(crowd)?, id.into());
        Some(self.command(Command::OrderAttack {
            ids: unpack_ids(ids),
            enemy,
        }))
    }

    pub fn order_chase(
        &self,
        ids: &PackedInt64Array,
        target: Option<Gd<Node>>,
    ) -> Option<Vec<AgentId>> {
        let shared = self.changeable()?;
        let properties = properties(shared)?;
        let added = shared
            .borrow_mut()
            .chased
            .add(&properties, "target", target);
        let (chased, body) = self.member.ok(added)?;
        Some(self.command(Command::OrderChase {
            ids: unpack_ids(ids),
            chased,
            body,
        }))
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
}

pub fn unpack_ids(ids: &PackedInt64Array) -> Vec<AgentId> {
    ids.as_slice().iter().map(|&id| id.into()).collect()
}
