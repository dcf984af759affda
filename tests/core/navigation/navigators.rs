use glam::{IVec2, Vec2};
use shamble_core::grid::DiagonalMode;
use shamble_core::navigation::{Goal, Level, Motion, Navigator, State};

use crate::{cell, centre, level};

const BEND: &str = "
    ......
    #####.
    ......";

struct Chase {
    level: Level,
    navigator: Navigator,
    position: Vec2,
    catches: usize,
}

impl Chase {
    fn new(map: &str, start: IVec2) -> Self {
        Self {
            level: level(map),
            navigator: Navigator::default(),
            position: centre(start),
            catches: 0,
        }
    }

    /// Walks `distance` cells in one update, and returns the cell where that ends.
    fn walk(&mut self, target: Vec2, distance: f32) -> IVec2 {
        let mut motion = Motion::walked(self.position, distance, 1.0);
        let event = self
            .navigator
            .step(&mut self.level, Goal::Targets(&[target]), &mut motion);
        self.catches += usize::from(event.is_some());
        self.position = motion.position();
        self.position.floor().as_ivec2()
    }
}

#[test]
fn many_cells_in_a_tick_overshoot_nothing_and_cut_no_corner() {
    let target = Vec2::new(0.2, 2.7);
    let mut chase = Chase::new(BEND, cell(0, 0));
    chase.walk(target, 5.5);
    assert_eq!(chase.position, Vec2::new(5.5, 1.0));
    chase.walk(target, 3.5);
    assert_eq!(chase.position, centre(cell(3, 2)));
    chase.walk(target, f32::MAX);
    assert_eq!((chase.position, chase.catches), (target, 1));
}

#[test]
fn a_catch_is_reported_once_until_the_target_gets_away() {
    let mut chase = Chase::new(BEND, cell(0, 0));
    for x in [2, 2, 2, 5, 5] {
        chase.walk(centre(cell(x, 0)), 2.0);
    }
    assert_eq!(chase.catches, 2);
}

#[test]
fn it_stops_short_but_not_behind_a_wall() {
    let mut chase = Chase::new(BEND, cell(0, 0));
    chase.navigator.settings.catch_distance = 2.5;
    chase.navigator.settings.stop_distance = 2.2;
    chase.walk(centre(cell(0, 2)), 0.1);
    assert_eq!(chase.catches, 0);
    for _ in 0..200 {
        chase.walk(centre(cell(0, 2)), 0.1);
    }
    assert_eq!(chase.catches, 1);
    assert!((2.1..=2.21).contains(&chase.position.distance(centre(cell(0, 2)))));
}

#[test]
fn stopping_beyond_the_catch_distance_still_reaches_the_target() {
    let mut chase = Chase::new(BEND, cell(0, 0));
    chase.navigator.settings.stop_distance = 1.5;
    for _ in 0..200 {
        chase.walk(centre(cell(0, 2)), 0.1);
    }
    assert_eq!(chase.catches, 1);
    assert!(chase.position.distance(centre(cell(0, 2))) > 1.39);
}

#[test]
fn it_turns_back_from_a_door_that_closes_on_it() {
    for walked in [0.3, 0.7] {
        let mut chase = Chase::new("...\n.#.\n...", cell(0, 0));
        chase.walk(centre(cell(2, 0)), walked);
        chase.level.grid_mut().set_solid(cell(1, 0), true).unwrap();
        assert_eq!(chase.walk(centre(cell(2, 0)), walked + 2.0), cell(0, 2));
    }
}

#[test]
fn a_teleported_actor_goes_on_from_where_it_is() {
    let mut chase = Chase::new(BEND, cell(0, 0));
    chase.walk(centre(cell(0, 2)), 0.5);
    chase.position = centre(cell(4, 2));
    assert_eq!(chase.walk(centre(cell(0, 2)), 1.0), cell(3, 2));
}

#[test]
fn beyond_its_sight_it_idles_or_wanders_over_open_cells() {
    let mut chase = Chase::new(BEND, cell(0, 0));
    let target = centre(cell(0, 2));
    chase.navigator.settings.sight_range = Some(3.0);
    assert_eq!(
        (chase.walk(target, 1.0), chase.navigator.state()),
        (cell(0, 0), State::Idle)
    );
    chase.navigator.settings.wander = true;
    assert_eq!(
        (chase.walk(target, 1.0), chase.navigator.state()),
        (cell(1, 0), State::Wandering)
    );
    for _ in 0..40 {
        let at = chase.walk(target, 0.3);
        assert!(!chase.level.grid().is_solid(at));
    }
    assert_eq!(chase.navigator.state(), State::Chasing);
}

#[test]
fn it_flees_past_the_threat_to_open_ground_and_not_into_a_dead_end() {
    let map = "
        ######..........
        ................
        ................
        ######..........";
    for mode in DiagonalMode::ALL {
        let mut chase = Chase::new(map, cell(2, 1));
        chase.navigator.settings.flee = true;
        chase.navigator.settings.diagonal_mode = mode;
        let cells: Vec<_> = (0..30)
            .map(|_| chase.walk(centre(cell(4, 1)), 1.0))
            .collect();
        assert!(!cells.contains(&cell(4, 1)), "it gives the threat room");
        assert_eq!((cells[28], cells[29].x), (cells[29], 15));
        assert_eq!(chase.navigator.state(), State::Fleeing);
    }
}

#[test]
fn with_room_behind_it_flees_straight_away() {
    let mut chase = Chase::new("............", cell(5, 0));
    chase.navigator.settings.flee = true;
    assert_eq!(chase.walk(centre(cell(4, 0)), 100.0), cell(11, 0));
}

#[test]
fn a_fast_body_that_moves_itself_is_steered_around_a_bend() {
    let mut chase = Chase::new(BEND, cell(0, 0));
    for _ in 0..30 {
        let mut motion = Motion::advised(chase.position, 0.05, 1.0);
        chase
            .navigator
            .step(&mut chase.level, Goal::Cells(&[cell(0, 2)]), &mut motion);
        assert_eq!(motion.position(), chase.position);
        chase.position += (motion.next_position() - chase.position).normalize_or_zero() * 0.7;
    }
    assert!(chase.position.distance(centre(cell(0, 2))) < 0.8);
}
