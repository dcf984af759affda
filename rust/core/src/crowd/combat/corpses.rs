//! Keeps dead agents for as long as they are drawn.

use crate::crowd::AgentId;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::crowd::animations::AgentAnimation;
use crate::crowd::ballistics::altitude::Altitude;
use crate::crowd::bodies::frame::{Reframing, is_in_reach};
use crate::crowd::error::{MAX_CORPSE_TIME, MAX_RADIUS};

/// The seconds that a corpse is given to fall. The real time depends on its death clip, which the
/// simulation must not know. Drawing hides a corpse earlier if its clip is shorter.
pub const LONGEST_FALL: f32 = 5.0;

/// The corpses whose time is up are removed once they make up a quarter of this many samples.
const SAMPLES: usize = 16;

/// The corpses of a crowd, with the oldest first. One that lies still costs a step nothing.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Corpses {
    pub list: Vec<Corpse>,
    /// The indices of the corpses that move. It is `None` if they have to be found again.
    #[serde(skip)]
    moving: Option<Vec<usize>>,
    /// A lower and an upper bound on the altitudes of the corpses, if any has one.
    #[serde(skip)]
    pub heights: Option<(f32, f32)>,
}

impl Corpses {
    pub fn push(&mut self, corpse: Corpse) {
        if let Some(moving) = self.moving.as_mut().filter(|_| corpse.moves()) {
            moving.push(self.list.len());
        }
        include(&mut self.heights, &corpse);
        self.list.push(corpse);
    }

    /// Finds [`Self::heights`] again.
    pub fn measure(&mut self) {
        self.heights = None;
        self.list
            .iter()
            .for_each(|corpse| include(&mut self.heights, corpse));
    }

    /// Lets `push` change the motion of each corpse.
    pub fn knock_back(&mut self, push: impl Fn(&mut Corpse)) {
        for (index, corpse) in self.list.iter_mut().enumerate() {
            let did_move = corpse.moves();
            push(corpse);
            include(&mut self.heights, corpse);
            if let Some(moving) = self.moving.as_mut().filter(|_| !did_move) {
                moving.extend(corpse.moves().then_some(index));
            }
        }
    }

    /// Calls `glide` for each corpse that moves, and removes corpses whose time is up at `now`.
    pub fn step(&mut self, now: f64, mut glide: impl FnMut(&mut Corpse)) {
        let list = &mut self.list;
        let is_gone = |corpse: &&Corpse| corpse.age(now) >= LONGEST_FALL + corpse.lying_time;
        let samples = list.iter().step_by(list.len().div_ceil(SAMPLES).max(1));
        if 4 * samples.clone().filter(is_gone).count() >= samples.len().max(1) {
            list.retain(|corpse| !is_gone(&corpse));
            self.moving = None;
            self.measure();
        }
        let list = &mut self.list;
        let find_moving = || {
            (0..list.len())
                .filter(|&index| list[index].moves())
                .collect()
        };
        self.moving
            .get_or_insert_with(find_moving)
            .retain(|&index| {
                glide(&mut list[index]);
                include(&mut self.heights, &list[index]);
                list[index].moves()
            });
    }
}

fn include(heights: &mut Option<(f32, f32)>, corpse: &Corpse) {
    if let Some(altitude) = &corpse.altitude {
        *heights = Some(altitude.extend(*heights));
    }
}

/// A corpse is only drawn. It blocks nothing, and no query finds it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Corpse {
    #[serde(default)]
    pub id: AgentId,
    #[serde(skip)]
    pub is_hidden: bool,
    pub position: Vec2,
    #[serde(default)]
    pub sheet: u32,
    /// The height above the elevation's base, unless the corpse lies on its sheet.
    #[serde(default)]
    pub altitude: Option<Altitude>,
    #[serde(default)]
    pub is_falling: bool,
    /// The motion during the latest step.
    pub moved: Vec2,
    pub velocity: Vec2,
    /// The factor by which the knockback of a blast is multiplied.
    pub lightness: f32,
    pub radius: f32,
    pub heading: f32,

    pub tint: u32,
    pub timers: u32,
    /// The time on the crowd's clock at which it died.
    pub died_at: f64,
    /// The seconds for which it stays once it has fallen.
    pub lying_time: f32,
    pub kind: u8,
    /// The agent's entry, walk cycle and animation when it died. The death clip fades in from them.
    pub entry: u32,
    pub walk_cycle: u32,
    pub animation: AgentAnimation,
}

impl Corpse {
    /// Returns the seconds since it died, at the time `now` on the crowd's clock.
    #[inline]
    pub fn age(&self, now: f64) -> f32 {
        (now - self.died_at).max(0.0) as f32
    }

    fn moves(&self) -> bool {
        self.velocity != Vec2::ZERO
            || self.moved != Vec2::ZERO
            || self.is_falling
            || self.altitude.is_some_and(|own| own.rose != 0.0)
    }

    pub fn reframe(&mut self, change: &Reframing) {
        self.position = change.point(self.position);
        (self.moved, self.velocity) = (change.turn(self.moved), change.turn(self.velocity));
        self.heading = change.heading(self.heading);
    }

    pub fn is_in_range(&self) -> bool {
        [self.position, self.moved].into_iter().all(is_in_reach)
            && self.velocity.is_finite()
            && self.altitude.is_none_or(|altitude| altitude.is_in_range())
            && (0.0..=100.0).contains(&self.lightness)
            && (0.0..=MAX_RADIUS).contains(&self.radius)
            && self.heading.abs() <= 1.0
            && (0.0..=MAX_CORPSE_TIME).contains(&self.lying_time)
            && self.died_at.abs() <= 1e15
            && self.animation.is_in_range()
    }
}
