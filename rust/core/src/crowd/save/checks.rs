//! Refuses a save whose values are impossible, so that the simulation can trust its state.

use crate::crowd::markers::check_marker;
use glam::Vec2;

use super::snapshot::{Contents, Snapshot, column_names};
use crate::crowd::Crowd;
use crate::crowd::bodies::frame::is_in_reach;
use crate::crowd::bodies::level;
use crate::crowd::combat::corpses::Corpse;
use crate::crowd::error::{MAX_RADIUS, MAX_TARGETS, MIN_RADIUS};
use crate::crowd::orders::order::is_valid_target;
use crate::crowd::sleep::PATCH_RADII;
use crate::save::{SaveError, require};

/// A higher id would make the table of crowds take a lot of memory.
pub const MAX_CROWD_ID: u32 = u16::MAX as u32;

impl Snapshot<'_> {
    pub fn into_checked(self) -> Result<Contents, SaveError> {
        let is_known = |name: &str| column_names().any(|known| known == name);
        if let Some(name) = self.bodies.keys().find(|name| !is_known(name)) {
            return Err(SaveError::UnknownField(name.to_string()));
        }
        let lengths = || self.bodies.values().map(|column| column.0.len());
        let are_equal = lengths().min() == lengths().max();
        require(are_equal, "a column has the wrong length")?;

        let mut contents = self.into_contents();
        let patch_radius = contents.patch_side.0 / PATCH_RADII;
        require(
            contents.frame.is_in_range() && (MIN_RADIUS..=MAX_RADIUS).contains(&patch_radius),
            "its position is out of range",
        )?;
        require(contents.clock.is_in_range(), "its clock is out of range")?;
        require(contents.rates.is_in_range(), "its rates are out of range")?;
        let crowds = &mut contents.crowds;
        require(
            crowds.is_sorted_by(|a, b| a.0 < b.0)
                && crowds.iter().all(|(id, _)| id.0 <= MAX_CROWD_ID),
            "the id of a crowd is out of range",
        )?;
        let mut bodies = vec![Vec::new(); crowds.len()];
        for row in &contents.bodies {
            let owner = crowds.binary_search_by_key(&row.crowd, |(id, _)| id.0).ok();
            let owner = owner.filter(|_| row.body.is_in_range());
            let owner = owner.ok_or(SaveError::Damaged("an agent is out of range"))?;
            bodies[owner].push([row.body.entry, row.body.squad, row.body.level]);
        }
        for ((_, crowd), bodies) in crowds.iter_mut().zip(&bodies) {
            crowd.check(bodies)?;
            let has_effects = crowd
                .effects
                .restore(|entry| crowd.records.is_living(entry));
            require(
                has_effects && crowd.full_health.iter().all(|&health| health >= 0.0),
                "an effect is out of range",
            )?;
            require(
                crowd.projectiles.is_in_range() && crowd.area.is_in_range(),
                "a weapon is out of range",
            )?;
            crowd.events.index_dead_agents();
            crowd.squads.index_keys();
            crowd.corpses.measure();
        }
        (contents.fields.iter_mut()).try_for_each(|(_, flow)| flow.restore())?;
        Ok(contents)
    }
}

impl Crowd {
    /// `bodies` holds the entry, the squad and the level of each body of the crowd.
    fn check(&self, bodies: &[[u32; 3]]) -> Result<(), SaveError> {
        let is_living = |entry| self.records.is_living(entry);
        let is_knockback =
            |(&entry, velocity): (_, &Vec2)| is_living(entry) && velocity.is_finite();
        let entries = bodies.iter().map(|&[entry, ..]| entry);
        let squads = bodies.iter().map(|&[_, squad, _]| squad);
        let mut goals = self.local_goals.iter();

        let has_records = self.records.are_consistent(entries);
        require(has_records, "its ids and agents disagree")?;
        require(
            self.squads.are_consistent(squads)
                && self.paths.are_in_range()
                && self
                    .posts
                    .iter()
                    .all(|(&entry, post)| is_living(entry) && post.is_in_range())
                && self.queues.are_consistent(is_living)
                && self.carriers.keys().copied().all(is_living)
                && self
                    .dashes
                    .iter()
                    .all(|(&entry, dash)| is_living(entry) && dash.is_in_range())
                && goals.all(|&point| is_in_reach(point)),
            "an order is out of range",
        )?;
        require(
            self.pending_damage.iter().all(|damage| damage.1 >= 0.0),
            "an attack is out of range",
        )?;
        require(self.clock.is_in_range(), "its clock is out of range")?;
        require(
            self.targets.len() <= MAX_TARGETS
                && self.targets.iter().all(is_valid_target)
                && self.target_heights.iter().all(|height| height.is_finite()),
            "a target is out of range",
        )?;
        require(
            self.knockbacks.iter().all(is_knockback)
                && self.speeds.are_consistent(is_living)
                && self.tints.are_consistent(is_living)
                && self.animations.are_in_range()
                && self
                    .markers
                    .iter()
                    .all(|(&entry, &color)| is_living(entry) && check_marker(color).is_ok()),
            "an effect is out of range",
        )?;
        require(
            self.corpses.list.iter().all(Corpse::is_in_range) && self.events.are_in_range(),
            "a death is out of range",
        )?;
        let has_its_lift = |&[entry, _, own]: &[u32; 3]| {
            let lift = self.lifts.get(&entry);
            own == lift.map_or(level::GROUND, |lift| lift.motion.level() | level::LIFTED)
        };
        require(
            bodies.iter().all(has_its_lift)
                && (self.lifts.iter()).all(|(&entry, lift)| is_living(entry) && lift.is_in_range()),
            "a height is out of range",
        )?;
        require(self.spawn_stacks.are_in_range(), "a spawn is out of range")
    }
}
