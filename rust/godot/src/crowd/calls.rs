//! The start of every call of a crowd's method, and the calls that step and save it.

use std::marker::PhantomData;

use godot::global::Error;
use godot::prelude::*;
use shamble_core::crowd::{AgentId, Circle, Raised};

use super::notifications::CrowdClass;
use crate::render::renderer::Renderer;
use crate::support::space::Point;
use crate::world::class::CrowdWorld;
use crate::world::events;
use crate::world::member::MemberCall;
use crate::world::properties::world_of;
use crate::world::saves;

/// A method gives this in place of an id when there is no agent.
pub const NO_AGENT: i64 = -1;

pub type PointOf<C> = <<C as CrowdClass>::Renderer as Renderer>::Point;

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

impl<C: CrowdClass> Call<C> {
    #[inline]
    pub fn uses_height(&self) -> bool {
        self.shared.as_ref().is_some_and(|shared| {
            world_of(shared);
            shared.borrow().settings.rules.uses_height
        })
    }

    #[inline]
    pub fn ball(&self, center: PointOf<C>, radius: f32) -> Raised<Circle> {
        let Raised { flat, height } = center.raised(self.uses_height());
        Raised {
            flat: Circle::new(flat, radius),
            height,
        }
    }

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
}

pub fn unpack_ids(ids: &PackedInt64Array) -> Vec<AgentId> {
    ids.as_slice().iter().map(|&id| id.into()).collect()
}
