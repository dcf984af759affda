//! Divides space into zones that few lamps reach, for renderers that give one draw call only a few
//! lamps.

use glam::{Vec3, vec3};

use super::packing::FLOATS_3D;

/// One draw call gets this many omni lights, and as many spot lights.
pub const LAMPS_PER_DRAW: usize = 8;
/// Space is halved at most this many times, which limits the number of draw calls.
const DEEPEST: u32 = 8;

/// The box that a light reaches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lamp {
    /// The lowest and the highest corner.
    pub corners: [Vec3; 2],
    /// Spot lights and omni lights are counted separately.
    pub is_spot: bool,
}

/// A tree of planes. Each zone is a leaf.
pub struct LampZones {
    nodes: Vec<Split>,
    count: usize,
}

#[derive(Clone, Copy)]
enum Split {
    Zone(usize),
    /// The node for the lower side follows this one.
    Plane {
        axis: usize,
        at: f32,
        upper: usize,
    },
}

/// The instances of one batch that are in one zone.
#[derive(Clone, Default)]
pub struct ZoneInstances {
    /// The floats of each instance.
    pub instances: Vec<[f32; FLOATS_3D]>,
    /// The lowest and the highest corner of their positions.
    pub corners: [Vec3; 2],
}

impl LampZones {
    /// A mesh extends at most `reach` from its position. Returns `None` if one zone is enough.
    pub fn new(lamps: &[Lamp], reach: f32) -> Option<Self> {
        let grown = |lamp: &Lamp| Lamp {
            corners: [lamp.corners[0] - reach, lamp.corners[1] + reach],
            ..*lamp
        };
        let mut zones = Self {
            nodes: Vec::new(),
            count: 0,
        };
        zones.divide(lamps.iter().map(grown).collect(), [Vec3::MIN, Vec3::MAX], 0);
        (zones.count > 1).then_some(zones)
    }

    /// Replaces `zones` with the instances of each zone.
    pub fn distribute(&self, instances: &[[f32; FLOATS_3D]], zones: &mut Vec<ZoneInstances>) {
        zones.resize_with(self.count, ZoneInstances::default);
        for zone in zones.iter_mut() {
            zone.instances.clear();
            zone.corners = [Vec3::MAX, Vec3::MIN];
        }
        for instance in instances {
            let point = vec3(instance[3], instance[7], instance[11]);
            let zone = &mut zones[self.zone_at(point)];
            zone.instances.push(*instance);
            zone.corners = [zone.corners[0].min(point), zone.corners[1].max(point)];
        }
    }

    fn zone_at(&self, point: Vec3) -> usize {
        let mut index = 0;
        loop {
            match self.nodes[index] {
                Split::Zone(zone) => return zone,
                Split::Plane { axis, at, upper } => {
                    index = if point[axis] < at { index + 1 } else { upper }
                }
            }
        }
    }

    fn divide(&mut self, mut lamps: Vec<Lamp>, [low, high]: [Vec3; 2], depth: u32) {
        lamps.retain(|lamp| lamp.corners[0].cmplt(high).all() && lamp.corners[1].cmpgt(low).all());
        let spots = lamps.iter().filter(|lamp| lamp.is_spot).count();
        let centers = lamps
            .iter()
            .map(|lamp| lamp.corners[0].midpoint(lamp.corners[1]).clamp(low, high));
        let (least, most) = (
            centers.clone().fold(high, Vec3::min),
            centers.fold(low, Vec3::max),
        );
        let axis = (most - least).max_position();
        let at = least[axis].midpoint(most[axis]);
        // Halving does not help if every lamp reaches both ends.
        let separates =
            |lamp: &Lamp| lamp.corners[0][axis] > low[axis] || lamp.corners[1][axis] < high[axis];
        if spots.max(lamps.len() - spots) <= LAMPS_PER_DRAW
            || depth == DEEPEST
            || least == most
            || !lamps.iter().any(separates)
        {
            self.nodes.push(Split::Zone(self.count));
            self.count += 1;
            return;
        }
        let (index, mut lower_end, mut upper_start) = (self.nodes.len(), high, low);
        (lower_end[axis], upper_start[axis]) = (at, at);
        self.nodes.push(Split::Zone(0));
        self.divide(lamps.clone(), [low, lower_end], depth + 1);
        self.nodes[index] = Split::Plane {
            axis,
            at,
            upper: self.nodes.len(),
        };
        self.divide(lamps, [upper_start, high], depth + 1);
    }
}
