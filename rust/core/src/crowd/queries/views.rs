//! Borrows the parts of a world that its features read.

use glam::Vec2;

use crate::crowd::broadphase::finder::Finder;
use crate::crowd::combat::targeting::WorldView;
use crate::crowd::ground::sight::Sight;
use crate::crowd::ground::terrain::Terrain;
use crate::crowd::kinds::Kind;
use crate::crowd::{AgentId, CrowdId, World};

impl World {
    /// Returns the height of a crowd's ground at `position`, on one sheet of the grid.
    #[inline]
    pub fn ground_height(&self, crowd: CrowdId, position: Vec2, sheet: u32) -> f32 {
        self.terrain(crowd)
            .height_at(self.state.frame.to_local(position), sheet)
    }

    /// Returns the lowest and the highest height at which a crowd's agents and corpses may be.
    pub fn height_bounds(&self, crowd: CrowdId) -> (f32, f32) {
        let (own, (low, high)) = (&self.state.crowds[crowd], self.terrain(crowd).bounds());
        let (base, lifts) = (own.settings.elevation.base, own.lifts.values());
        match lifts.fold(own.corpses.heights, |bounds, lift| {
            Some(lift.altitude.extend(bounds))
        }) {
            // The height in a pile is measured from the floor.
            Some((lowest, highest)) => (low.min(base + lowest), high.max(base) + highest.max(0.0)),
            None => (low, high),
        }
    }

    #[inline]
    pub(in crate::crowd) fn terrain(&self, crowd: CrowdId) -> Terrain<'_> {
        let elevation = self.state.crowds[crowd].settings.elevation;
        Terrain::of(self.ground.as_ref(), elevation)
    }

    #[inline]
    pub(in crate::crowd) fn sight(&self, crowd: CrowdId) -> Sight<'_> {
        Sight {
            ground: self.ground.as_ref(),
            elevation: self.state.crowds[crowd].settings.elevation,
        }
    }

    /// Searches among the agents of one crowd, or with `None` among those of all enabled crowds.
    #[inline]
    pub(crate) fn finder(&self, crowd: Option<CrowdId>) -> Finder<'_> {
        Finder {
            broadphase: &self.broadphase,
            bodies: &self.state.bodies,
            crowd,
            is_disabled: crowd.is_some_and(|crowd| !self.is_enabled(crowd)),
        }
    }

    #[inline]
    pub(in crate::crowd) fn place_of(&self, crowd: CrowdId, id: AgentId) -> Option<usize> {
        let entry = self.state.crowds[crowd].records.find(id)?;
        Some(self.broadphase.place_of(crowd, entry))
    }

    #[inline]
    pub(in crate::crowd) fn id_at(&self, crowd: CrowdId, place: usize) -> AgentId {
        let entry = self.state.bodies.entry(place);
        self.state.crowds[crowd].records.id(entry)
    }

    pub(in crate::crowd) fn crowd_at(&self, place: usize) -> CrowdId {
        CrowdId(self.state.bodies.crowd(place))
    }

    pub(in crate::crowd) fn kind_at(&self, place: usize) -> &Kind {
        self.state.crowds[self.crowd_at(place)].kind(self.key_at(place).kind)
    }

    /// This view finds no enemies, because their tables are only valid during a step.
    pub(in crate::crowd) fn world_view(&self) -> WorldView<'_> {
        WorldView {
            crowds: &self.state.crowds,
            bodies: &self.state.bodies,
            broadphase: &self.broadphase,
            ground: self.ground.as_ref(),
            fields: &self.state.fields,
            teams: (&[], &[]),
        }
    }

    /// This view finds enemies where they stood after the latest substep.
    pub(in crate::crowd) fn world_view_with_enemies(&self) -> WorldView<'_> {
        let mut view = self.world_view();
        if self.scratch.roles.teams.len() > 1 {
            view.teams = (&self.scratch.roles.teams, &self.scratch.teams);
        }
        view
    }
}
