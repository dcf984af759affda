//! Where agents are stored. An agent's *place* is its index here, and changes with every sort.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::lanes::{LANES, Lanes, Vectors};

/// Where a vacant place stands: beyond every agent, yet near enough for its distance to be finite.
pub const NOWHERE: f32 = 1e17;
/// The roster entry of an agent that is borrowed from another crowd for one step.
pub const GUEST: u32 = u32::MAX;

/// Sets the length, with little room to spare: doubling would double the memory of a large crowd.
pub fn resize_snugly<T: Clone>(values: &mut Vec<T>, len: usize, fill: T) {
    if len > values.capacity() {
        values.reserve_exact(len + len / 64 + 64 - values.len());
    }
    values.resize(len, fill);
}

/// One number for each place. Neighbours read it, so it loads from any place on.
#[derive(Default)]
pub struct Column(pub Vec<Lanes>);

impl Column {
    #[inline(always)]
    pub fn flat(&self) -> &[f32] {
        self.0.as_flattened()
    }

    pub fn set(&mut self, place: usize, value: f32) {
        self.0[place / LANES][place % LANES] = value;
    }

    pub fn resize(&mut self, blocks: usize, fill: f32) {
        resize_snugly(&mut self.0, blocks, [fill; LANES]);
    }
}

#[derive(Default)]
pub struct Positions {
    pub x: Column,
    pub y: Column,
}

impl Positions {
    #[inline(always)]
    pub fn get(&self, place: usize) -> Vec2 {
        Vec2::new(self.x.flat()[place], self.y.flat()[place])
    }

    pub fn set(&mut self, place: usize, position: Vec2) {
        self.x.set(place, position.x);
        self.y.set(place, position.y);
    }

    #[inline(always)]
    pub fn block<S: Simd>(&self, simd: S, block: usize) -> Vectors<S> {
        Vectors::load(simd, &self.x.0[block], &self.y.0[block])
    }
}

/// Which byte of [`State::timers`] counts down what, in 256ths of a second.
pub mod timer {
    pub const FADE_IN: usize = 0;
    pub const FLASH: usize = 1;
    pub const ATTACK: usize = 2;

    pub const PER_SECOND: f64 = 256.0;
    pub const FADE_IN_TIME: u8 = 128;
    pub const FLASH_TIME: u8 = 40;
    pub const ATTACK_TIME: u8 = 128;

    pub fn with(timers: u32, which: usize, value: u8) -> u32 {
        let mut bytes = timers.to_le_bytes();
        bytes[which] = value;
        u32::from_le_bytes(bytes)
    }
}

/// The bits of the last byte of [`State::timers`], which is no countdown.
pub mod flag {
    /// A sprite faces left.
    pub const MIRRORED: u32 = 1 << 24;
    pub const VEERING_LEFT: u32 = 1 << 25;
    pub const VEERING_RIGHT: u32 = 1 << 26;
    pub const VEERING: u32 = VEERING_LEFT | VEERING_RIGHT;
    /// Three bits that count the looks for a way round that an agent still skips.
    pub const PAUSE: u32 = 7 * PAUSE_UNIT;
    pub const PAUSE_UNIT: u32 = 1 << 27;
}

/// What eight agents know of themselves and their neighbours do not read.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct State {
    pub speed: Lanes,
    /// The share of its speed that an agent tries for. It drops while the way is blocked.
    pub throttle: Lanes,
    /// In turns.
    pub heading: Lanes,
    /// The walk cycle, from 0 to 1.
    pub gait: Lanes,
    /// The motion of the latest step, which drawing interpolates.
    pub moved_x: Lanes,
    pub moved_y: Lanes,
    pub turned: Lanes,
    /// Red, green and blue in the low three bytes.
    pub tint: Lanes<u32>,
    pub timers: Lanes<u32>,
    /// The agent's entry in the roster.
    pub entry: Lanes<u32>,
}

impl State {
    #[inline(always)]
    pub fn copy_lane(&mut self, lane: usize, from: &Self, from_lane: usize) {
        self.speed[lane] = from.speed[from_lane];
        self.throttle[lane] = from.throttle[from_lane];
        self.heading[lane] = from.heading[from_lane];
        self.gait[lane] = from.gait[from_lane];
        self.moved_x[lane] = from.moved_x[from_lane];
        self.moved_y[lane] = from.moved_y[from_lane];
        self.turned[lane] = from.turned[from_lane];
        self.tint[lane] = from.tint[from_lane];
        self.timers[lane] = from.timers[from_lane];
        self.entry[lane] = from.entry[from_lane];
    }
}

/// The agents in the order of the latest sort, then those added since. A radius of zero marks a
/// vacant place, and the first block is always vacant.
pub struct Agents {
    pub positions: Positions,
    pub radii: Column,
    pub states: Vec<State>,
    len: usize,
}

impl Default for Agents {
    fn default() -> Self {
        let mut agents = Self {
            positions: Positions::default(),
            radii: Column::default(),
            states: Vec::new(),
            len: 0,
        };
        agents.resize(LANES);
        agents
    }
}

impl Agents {
    /// The number of places, vacant ones included.
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn resize(&mut self, len: usize) {
        let blocks = len.div_ceil(LANES);
        if blocks != self.states.len() {
            self.positions.x.resize(blocks, NOWHERE);
            self.positions.y.resize(blocks, NOWHERE);
            self.radii.resize(blocks, 0.0);
            resize_snugly(&mut self.states, blocks, State::default());
        }
        self.len = len;
    }

    /// Appends a body and returns its place.
    pub fn push(&mut self, position: Vec2, radius: f32) -> usize {
        let place = self.len;
        self.resize(place + 1);
        self.positions.set(place, position);
        self.radii.set(place, radius);
        place
    }

    pub fn vacate(&mut self, place: usize) {
        self.positions.set(place, Vec2::splat(NOWHERE));
        self.radii.set(place, 0.0);
    }

    #[inline(always)]
    pub fn radius(&self, place: usize) -> f32 {
        self.radii.flat()[place]
    }

    pub fn entry(&self, place: usize) -> u32 {
        self.states[place / LANES].entry[place % LANES]
    }

    /// The block that holds `place`, and its lane there.
    pub fn state_mut(&mut self, place: usize) -> (&mut State, usize) {
        (&mut self.states[place / LANES], place % LANES)
    }

    pub fn start_timer(&mut self, place: usize, which: usize, time: u8) {
        let (state, lane) = self.state_mut(place);
        state.timers[lane] = timer::with(state.timers[lane], which, time);
    }

    /// Every place that is not vacant.
    pub fn occupied(&self) -> impl Iterator<Item = usize> {
        (0..self.len).filter(|&place| self.radius(place) > 0.0)
    }
}
