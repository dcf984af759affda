//! Lets agents fall when an edit takes the floor from under them.

use glam::Vec2;

use super::lift::Motion;
use crate::crowd::bodies::level;
use crate::crowd::ground::maps::OUTSIDE;
use crate::crowd::{CrowdId, World};
use crate::grid::{Grid, Tiling};

/// Where an agent stood before an edit.
pub struct Footing {
    crowd: CrowdId,
    entry: u32,
    /// The heights of its feet and of the surface under them.
    feet: f32,
    floor: f32,
}

impl World {
    /// Measures the agents whose floor may differ in `grid`. Call this before catching up with it.
    pub(in crate::crowd) fn measure_footing(&self, grid: &Grid, tiling: Tiling) -> Vec<Footing> {
        let Some(ground) = &self.ground else {
            return Vec::new();
        };
        let area = ground.reshaped_by(grid, tiling);
        if area.is_empty() {
            return Vec::new();
        }
        let bodies = &self.state.bodies;
        let measure = |place: usize| {
            let crowd = self.crowd_at(place);
            // A crowd that has just been loaded or spawned never stood on the present floors.
            let own = &self.state.crowds[crowd];
            let stands = bodies.level(place) <= level::TOP_OF_PILE
                && bodies.sheet(place) != OUTSIDE
                && own.stands_on(ground)
                && !own.wanted_heights.contains_key(&bodies.entry(place));
            let (space, position) = (
                self.space(crowd, self.key_at(place).kind),
                bodies.position(place),
            );
            stands.then(|| Footing {
                crowd,
                entry: bodies.entry(place),
                feet: self.height_at_place(place),
                floor: space
                    .gap_at(position, space.floor_at(position, bodies.sheet(place)))
                    .floor,
            })
        };
        self.places_around(ground.bounds_around(area))
            .into_iter()
            .filter_map(measure)
            .collect()
    }

    /// Makes each measured agent fall if there is now room under its old floor.
    pub(in crate::crowd) fn drop_unsupported(&mut self, measured: Vec<Footing>) {
        for Footing {
            crowd,
            entry,
            feet,
            floor,
        } in measured
        {
            let place = self.broadphase.place_of(crowd, entry);
            let (space, position) = (
                self.space(crowd, self.key_at(place).kind),
                self.state.bodies.position(place),
            );
            let is_on_map = self.state.bodies.sheet(place) != OUTSIDE
                && space
                    .ground
                    .is_some_and(|ground| ground.plain().pulled_inside(position, 0.0).is_none());
            if is_on_map
                && floor.is_finite()
                && space.gap_at(position, floor).floor < floor - space.step()
            {
                self.state.crowds[crowd].knockbacks.remove(&entry);
                self.lift(place, Motion::Thrown(Vec2::ZERO), feet);
            }
        }
    }
}
