//! A *post* is a point that one agent walks to, and returns to when it has been moved. A slot of a
//! formation, a held position and the place that a guard has left for a fight are all posts.
//!
//! An agent walks to its post in a straight line. Where it cannot, it follows an order until it
//! can.

use glam::Vec2;

use super::order::Order;
use super::post::Post;
use super::squads::Task;
use crate::crowd::bodies::status::ACTIVITY;
use crate::crowd::geometry::raised::Raised;
use crate::crowd::{AgentId, CrowdId, World};

impl World {
    /// Returns a post at a global position.
    pub(super) fn post_at(&self, crowd: CrowdId, position: Raised<Vec2>) -> Post {
        let elevation = self.state.crowds[crowd].settings.elevation;
        let height = position.height.map(|height| elevation.to_grid(height));
        Post {
            point: self.state.frame.to_local(position.flat),
            height,
            ..Post::default()
        }
    }

    /// Returns a post where an agent stands.
    pub(in crate::crowd) fn post_under(&self, place: usize) -> Post {
        let (body, elevation) = (
            self.body_on_floor(place),
            self.terrain(self.crowd_at(place)).elevation,
        );
        let height = body
            .height
            .map(|height| elevation.to_grid(height))
            .filter(|height| height.is_finite());
        Post {
            point: body.flat.center,
            height,
            ..Post::default()
        }
    }

    pub(in crate::crowd) fn post_of(&self, place: usize) -> Option<Post> {
        self.state.crowds[self.crowd_at(place)]
            .posts
            .get(&self.state.bodies.entry(place))
            .copied()
    }

    pub(in crate::crowd) fn set_post(&mut self, place: usize, post: Post) {
        let (crowd, entry) = (self.crowd_at(place), self.state.bodies.entry(place));
        self.state.crowds[crowd].posts.insert(entry, post);
    }

    /// Changes the post of an agent, if it has one.
    pub(in crate::crowd) fn edit_post(&mut self, place: usize, change: impl FnOnce(&mut Post)) {
        let (crowd, entry) = (self.crowd_at(place), self.state.bodies.entry(place));
        self.state.crowds[crowd]
            .posts
            .entry(entry)
            .and_modify(change);
    }

    /// Moves an agent's post to where the agent is.
    pub(in crate::crowd) fn move_post_to_agent(&mut self, place: usize) {
        let here = self.post_under(place);
        self.edit_post(place, |post| *post = post.moved_to(here));
    }

    /// An agent that a script has moved stays there, unless it has a slot or is on its way.
    pub(in crate::crowd) fn take_post_along(&mut self, crowd: CrowdId, id: AgentId) {
        let stays = |&place: &usize| {
            self.key_at(place).formation.is_none()
                && self.post_of(place).is_some_and(|post| !post.is_new)
        };
        if let Some(place) = self.place_of(crowd, id).filter(stays) {
            self.move_post_to_agent(place);
        }
    }

    /// Makes the end of an agent's order its post.
    pub(in crate::crowd) fn take_goal_as_post(&mut self, place: usize) {
        let own = &self.state.crowds[self.crowd_at(place)];
        let squad = &own.squads.list[self.state.bodies.squad(place)];
        let height = squad
            .key
            .task
            .order()
            .and_then(|order| own.squads.orders[order].heights.last().copied());
        self.set_post(
            place,
            Post {
                point: squad.destination.center,
                height,
                is_new: true,
                ..Post::default()
            },
        );
        self.walk_to_post(place);
    }

    /// Sends an agent to its post in a straight line.
    pub(in crate::crowd) fn walk_to_post(&mut self, place: usize) {
        if let Some(post) = self.post_of(place) {
            self.assign(place, if post.holds { Task::Hold } else { Task::Rest });
            self.head_for(place, post);
        }
    }

    pub(super) fn head_for(&mut self, place: usize, post: Post) {
        let (crowd, bodies) = (self.crowd_at(place), &mut self.state.bodies);
        bodies.set_status(
            place,
            ACTIVITY.with(bodies.status(place), post.activity() as u32),
        );
        self.state.crowds[crowd].set_local_goal(bodies.entry(place), post.point);
    }

    /// Gives an agent an order that leads toward its post. On the way to a formation, the order
    /// leads to an anchor and is shared. If the crowd has too many orders, the agent asks again
    /// later.
    pub(in crate::crowd) fn find_route_to_post(&mut self, place: usize) {
        let (crowd, key) = (self.crowd_at(place), self.key_at(place));
        let Some(post) = self.post_of(place) else {
            return;
        };
        let layout = self.slot_layout(place);
        let formation = key
            .formation
            .filter(|_| post.is_new && key.task.order().is_none());
        let anchors = formation.map_or(&[][..], |slot| {
            &self.state.crowds[crowd].squads.formations[slot].anchors
        });
        let goal = anchors
            .iter()
            .find(|anchor| layout.serves(anchor, &post))
            .unwrap_or(&post);
        if let Ok(task) = self.task_for(crowd, &[place], Order::to_point(goal.point, goal.height)) {
            self.assign(place, task);
        }
    }
}
