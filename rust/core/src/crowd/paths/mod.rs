//! Routes small squads along paths, when a world has too many orders for a flow field each.
//!
//! A flow field covers all the ground between a squad and its goal, whereas a *path* is only the
//! corners that one agent walks past. Paths know nothing of jams, storeys, links or breakable
//! walls, so a squad that meets one of those gets a flow field after all.

mod search;

use glam::Vec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::bodies::frame::is_in_reach;
use super::bodies::status::{ACTIVITY, Activity};
use super::ground::maps::GroundMaps;
use super::orders::squads::{Mode, Task};
use super::{CrowdId, World};
use crate::save::sorted_keys;
use search::PathMaps;
pub use search::PathSearch;

/// New squads take paths once more squads than this are on their way to a point.
const MAX_SQUADS_ON_FIELDS: usize = 12;
/// An order for more agents than this always gets a flow field.
const LARGEST_ORDER: u32 = 64;
/// A step starts no further search once it has settled this many cells.
const CELLS_PER_STEP: usize = 6000;
/// A path is remembered for other agents if finding it has settled more cells than this.
const HARD_SEARCH: usize = 2000;
const REMEMBERED_PATHS: usize = 4;
/// An agent shares a remembered path if the distances between their starts and between their ends
/// add up to at most this share of its length.
const SHARING_DISTANCE: f32 = 0.25;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Paths {
    /// The paths by entry. An agent that walks straight to its goal has none.
    #[serde(serialize_with = "sorted_keys::map")]
    pub by_entry: FxHashMap<u32, Path>,
    /// The latest paths that were hard to find, from start to end, each with a hash of its walls.
    remembered: Vec<(u64, Vec<Vec2>)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Path {
    /// The corners that lie ahead, with the next one last. Each has the length of the path after
    /// it.
    pub corners: Vec<(Vec2, f32)>,
    /// The fingerprint of the grid that the path was found on.
    pub walls: u64,
    /// The time on the crowd's clock at which it was found.
    pub found_at: f64,
    /// The number of thoughts in which a wall has held the agent up since its latest corner.
    pub stuck_thoughts: u32,
    /// Where the agent was when its progress was last checked.
    #[serde(default)]
    pub checked_at: Option<Vec2>,
}

impl Paths {
    /// Returns the next corner of an agent's path, and the length of the path after that.
    #[inline]
    pub fn next_corner(&self, entry: u32) -> Option<(Vec2, f32)> {
        self.by_entry.get(&entry)?.corners.last().copied()
    }

    pub fn are_in_range(&self) -> bool {
        let mut corners = self.by_entry.values().flat_map(|path| &path.corners);
        corners.all(|&(point, length)| is_in_reach(point) && (0.0..=1e15).contains(&length))
            && self
                .remembered
                .iter()
                .flat_map(|(_, points)| points)
                .all(|&point| is_in_reach(point))
    }

    /// Returns the part of a remembered path that an agent on a similar way can use.
    fn shared_corners(&self, walls: u64, from: Vec2, to: Vec2) -> Option<&[Vec2]> {
        let mut usable = self.remembered.iter().filter(|(own, _)| *own == walls);
        usable.find_map(|(_, points)| {
            let [start, corners @ .., end] = &points[..] else {
                return None;
            };
            let gaps = [start.distance(from), end.distance(to)];
            if gaps[0] + gaps[1] > SHARING_DISTANCE * length_of(points) {
                return None;
            }
            // The corners close to the ends suit only the agent that the path was found for.
            let first = corners
                .iter()
                .position(|corner| corner.distance(*start) > 2.0 * gaps[0])?;
            let last = corners
                .iter()
                .rposition(|corner| corner.distance(*end) > 2.0 * gaps[1])?;
            corners
                .get(first..=last)
                .filter(|corners| !corners.is_empty())
        })
    }

    /// Returns the points of a path from `from` to `to`, including both.
    fn find(
        &mut self,
        search: &mut PathSearch,
        maps: PathMaps,
        walls: u64,
        [from, to]: [Vec2; 2],
    ) -> Option<Vec<Vec2>> {
        let (mut points, work) = (vec![from], search.work);
        if let Some(shared @ [first, rest @ ..]) = self.shared_corners(walls, from, to) {
            search.find(maps, from, *first, &mut points)?;
            points.extend(rest);
            search.find(maps, shared[shared.len() - 1], to, &mut points)?;
        } else {
            search.find(maps, from, to, &mut points)?;
            if search.work - work > HARD_SEARCH {
                self.remembered.truncate(REMEMBERED_PATHS - 1);
                self.remembered.insert(0, (walls, points.clone()));
            }
        }
        Some(points)
    }
}

fn length_of(points: &[Vec2]) -> f32 {
    points.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

impl World {
    /// Decides which squads take paths. Call this at the start of a step, before the roles are
    /// made.
    pub(super) fn choose_path_squads(&mut self, movers: impl Iterator<Item = CrowdId>) {
        self.scratch.path_search.work = 0;
        let squads = self
            .state
            .crowds
            .enabled()
            .flat_map(|(_, crowd)| crowd.squads.list.iter());
        let with_orders = squads.filter(|(_, squad)| squad.key.present_task().order().is_some());
        let has_many = with_orders.count() > MAX_SQUADS_ON_FIELDS;
        let ground = self.ground.as_ref().filter(|ground| !ground.has_sheets());
        for id in movers {
            let crowd = &mut self.state.crowds[id];
            let has_links = |ground: &GroundMaps| {
                let mut squads = crowd.squads.list.iter();
                squads.any(|(_, squad)| !ground.map(crowd.footprint(squad.key)).links.is_empty())
            };
            let is_plain = ground.is_some_and(|ground| !has_links(ground));
            let (squads, members) = (&mut crowd.squads, &mut self.scratch.order_sizes);
            members.clear();
            members.resize(squads.orders.len(), 0);
            for (_, squad) in squads.list.iter() {
                if let Task::Order { order, .. } = squad.key.task {
                    members[order as usize] += squad.members;
                }
            }
            for (_, squad) in squads.list.iter_mut() {
                let Task::Order { order, .. } = squad.key.task else {
                    continue;
                };
                let is_new = squad.pack_reach == 0.0
                    && squads.orders[order].goal.is_point()
                    && squad.key.mode == Mode::OnTask;
                squad.takes_paths = (squad.takes_paths || (is_new && has_many))
                    && is_plain
                    && members[order as usize] <= LARGEST_ORDER;
            }
        }
    }

    /// Finds a path for an agent, unless this step has searched enough. The agent then asks again.
    pub(super) fn plan_path(&mut self, place: usize) {
        let (id, body, footprint) = (
            self.crowd_at(place),
            self.state.bodies.get(place),
            self.footprint_at(place),
        );
        let (crowd, search) = (&mut self.state.crowds[id], &mut self.scratch.path_search);
        let squad = &crowd.squads.list[body.squad];
        let Some(ground) = self
            .ground
            .as_ref()
            .filter(|_| squad.takes_paths && search.work < CELLS_PER_STEP)
        else {
            return;
        };
        let maps = PathMaps {
            walls: ground.map(footprint),
            plan: ground.map(footprint.planning()),
        };
        let ends = [body.position, squad.destination.center];
        let [start_area, end_area] = ends.map(|point| maps.walls.area_at(point));
        let walls = ground.fingerprint ^ maps.walls.view_hash;
        let points = (start_area.is_some() && start_area == end_area)
            .then(|| crowd.paths.find(search, maps, walls, ends));
        let Some(points) = points.flatten() else {
            return self.give_field(place);
        };
        let mut length = 0.0;
        let corners = points[1..].windows(2).rev().map(|leg| {
            length += leg[0].distance(leg[1]);
            (leg[0], length)
        });
        let path = Path {
            corners: corners.collect(),
            walls: ground.fingerprint,
            found_at: crowd.clock.seconds,
            stuck_thoughts: 0,
            checked_at: crowd
                .paths
                .by_entry
                .get(&body.entry)
                .and_then(|old| old.checked_at),
        };
        let activity = if path.corners.is_empty() {
            Activity::Follow
        } else {
            Activity::FollowPath
        };
        crowd.paths.by_entry.insert(body.entry, path);
        (self.state.bodies).set_status(
            place,
            ACTIVITY.with(body.attributes.status, activity as u32),
        );
    }

    /// Makes the squad of an agent follow a flow field from now on.
    pub(super) fn give_field(&mut self, place: usize) {
        let (id, squad) = (self.crowd_at(place), self.state.bodies.squad(place));
        self.state.crowds[id].squads.list[squad].takes_paths = false;
    }

    /// Changes the path of an agent, if it still has one.
    pub(super) fn edit_path(&mut self, place: usize, change: impl FnOnce(&mut Path)) {
        let (id, entry) = (self.crowd_at(place), self.state.bodies.entry(place));
        if let Some(path) = self.state.crowds[id].paths.by_entry.get_mut(&entry) {
            change(path);
        }
    }
}
