//! Tells which team an agent is on. That is its crowd's team, unless a script has given it another.

use super::orders::squads::SquadKey;
use super::{AgentId, Crowd, CrowdId, World};

impl Crowd {
    #[inline]
    pub fn team_of(&self, key: SquadKey) -> i64 {
        key.team.unwrap_or(self.settings.rules.team)
    }

    /// Returns the team of each squad that has agents.
    pub fn teams(&self) -> impl Iterator<Item = i64> {
        let squads = self
            .squads
            .list
            .iter()
            .filter(|(_, squad)| squad.members > 0);
        squads.map(|(_, squad)| self.team_of(squad.key))
    }
}

impl World {
    /// Returns whether any agent has an enemy, which is an agent or a building of another team.
    pub fn has_enemies(&self) -> bool {
        let mut teams = self
            .state
            .crowds
            .enabled()
            .flat_map(|(_, crowd)| crowd.teams());
        teams.next().is_some_and(|first| {
            self.ground
                .as_ref()
                .is_some_and(|ground| ground.has_enemy_buildings(first))
                || teams.any(|team| team != first)
        })
    }

    pub(super) fn set_team(&mut self, crowd: CrowdId, ids: &[AgentId], team: i64) {
        let team = Some(team).filter(|&team| team != self.state.crowds[crowd].settings.rules.team);
        for &id in ids {
            if let Some(place) = self
                .place_of(crowd, id)
                .filter(|&place| self.key_at(place).team != team)
            {
                self.move_to_squad(
                    place,
                    SquadKey {
                        team,
                        ..self.key_at(place)
                    },
                );
                self.resume_task(place);
                // The agent counts as one that has just appeared, which wakes its new enemies.
                self.relocate(
                    place,
                    self.state.bodies.position(place),
                    self.state.bodies.sheet(place),
                );
            }
        }
        self.give_teams_to_projectiles(crowd);
        self.prepare_maps();
        self.tidy();
    }
}
