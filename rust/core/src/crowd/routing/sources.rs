//! Lists the points that a flow field leads to besides its targets, which are enemies and the sides
//! of buildings.

use glam::{IVec2, Vec2};

use super::RoutingContext;
use super::roles::Goal;
use crate::crowd::CrowdId;
use crate::crowd::bodies::BodySet;
use crate::crowd::flow::tiles::TILE_SIDE;
use crate::crowd::ground::maps::GroundMaps;

/// Calls `visit` with each point on its sheet, and with the point that an agent faces there.
/// `agents` are the corners of a box of cells that reaches into every tile with an agent.
pub fn visit(
    context: RoutingContext,
    ground: &GroundMaps,
    goal: Goal,
    agents: [IVec2; 2],
    visit: &mut dyn FnMut(Vec2, Vec2),
) {
    let (
        RoutingContext {
            bodies,
            crowds,
            roles,
            ..
        },
        map,
    ) = (context, ground.at(goal.map));
    let walled = crowds[goal.crowd].walled_targets_of(goal.first_squad(crowds), ground);
    walled
        .flat_map(|target| ground.walls_of(target))
        .for_each(|cell| ground.visit_sides(map, cell, visit));
    let Some(team) = goal.enemies_of else { return };
    let area = map
        .bounds_between(agents[0] - TILE_SIDE, agents[1] + TILE_SIDE)
        .grown(goal.enemy_reach);
    // No agent sleeps near an enemy, so the sleeping count only for a field that leads to every
    // enemy.
    let is_enemy_crowd = |crowd: u32| {
        goal.enemy_reach.is_infinite() && crowds[CrowdId(crowd)].settings.rules.team != team
    };
    let sleeping = bodies
        .sleepers
        .one_per_patch(&is_enemy_crowd)
        .map(|index| BodySet::SLEEPING.place(index));
    let is_enemy = |&place: &usize| {
        roles
            .teams
            .get(roles.of(bodies.crowd(place), bodies.squad(place)).team as usize)
            != Some(&team)
    };
    let awake = bodies
        .all_active()
        .filter(|&place| area.contains(bodies.position(place)))
        .filter(is_enemy);
    for place in (roles.teams.len() > 1)
        .then(|| awake.chain(sleeping))
        .into_iter()
        .flatten()
    {
        let enemy = ground.on_sheet(bodies.position(place), bodies.sheet(place));
        ground
            .at(goal.plan)
            .approaches(enemy)
            .into_iter()
            .for_each(|side| visit(side, enemy));
    }
    let (plain, teams) = (ground.plain(), ground.plain().grid.building_teams());
    for cell in teams
        .filter(|&other| other != team)
        .flat_map(|other| plain.grid.buildings_of(other))
    {
        if area.contains(plain.nearest_point(plain.on_map(cell - plain.to_grid()), Vec2::ZERO, 0.5))
        {
            ground.visit_sides(map, cell, visit);
        }
    }
}
