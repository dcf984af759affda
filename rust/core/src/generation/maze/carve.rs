//! Connects the junctions of a maze. A junction is a square, one corridor wide, where corridors may
//! meet.

use glam::IVec2;

use super::MazeSettings;
use crate::generation::Side;
use crate::generation::random::SeededRandom;
use crate::generation::raster::{Network, Raster};
use crate::grid::block;

const ROOM_STREAM: u64 = 1;
const CORRIDOR_STREAM: u64 = 2;
const LOOP_STREAM: u64 = 3;
/// This is enough to fill a crowded maze, and it limits the work when the rooms cannot fit.
const TRIES_PER_ROOM: i32 = 30;
const NO_ROOM: u16 = u16::MAX;

/// A rectangle of junctions.
pub(super) struct Room {
    pub corner: IVec2,
    pub size: IVec2,
}

struct Carver {
    junctions: Network,
    rooms: Vec<Room>,
    room_at: Raster<u16>,
    reached: Raster<bool>,
    /// The reached junctions that may still have an unreached neighbour, with the newest last.
    growing: Vec<IVec2>,
}

pub(super) fn carve(settings: &MazeSettings) -> (Network, Vec<Room>) {
    let size = (settings.size - 1) / settings.pitch();
    let mut carver = Carver {
        junctions: Network::new(size, 0),
        rooms: Vec::new(),
        room_at: Raster::new(size, NO_ROOM),
        reached: Raster::new(size, false),
        growing: Vec::new(),
    };
    carver.place_rooms(settings);
    carver.grow_corridors(settings);
    carver.open_dead_ends(settings);
    (carver.junctions, carver.rooms)
}

impl Carver {
    fn place_rooms(&mut self, settings: &MazeSettings) {
        let mut random = SeededRandom::new(settings.seed, ROOM_STREAM);
        let space = self.junctions.size();
        if space.min_element() < 2 {
            return;
        }
        let longest = space.min(IVec2::splat((settings.room_size + 1) / settings.pitch()));
        let longest = longest.max(IVec2::splat(2));
        let shortest = (longest / 2).max(IVec2::splat(2));
        for _ in 0..settings.room_count * TRIES_PER_ROOM {
            let size = random.position_between(shortest, longest);
            let corner = random.position_between(IVec2::ZERO, space - size);
            // The margin leaves a corridor between any two rooms.
            if self.is_free_of_rooms(corner - 1, corner + size, shortest) {
                self.add_room(Room { corner, size });
            }
            if self.rooms.len() == settings.room_count as usize {
                return;
            }
        }
    }

    /// Returns whether no room overlaps the rectangle from `first` to `last`. No room is smaller
    /// than `shortest`, so it is enough to probe at that spacing.
    fn is_free_of_rooms(&self, first: IVec2, last: IVec2, shortest: IVec2) -> bool {
        block(IVec2::ZERO, (last - first) / shortest + 2)
            .map(|probe| (first + probe * shortest).min(last))
            .all(|position| {
                self.room_at
                    .get(position)
                    .is_none_or(|room| room == NO_ROOM)
            })
    }

    fn add_room(&mut self, room: Room) {
        let last = room.corner + room.size - 1;
        for position in block(room.corner, room.size) {
            self.room_at[position] = self.rooms.len() as u16;
            if position.x < last.x {
                self.junctions.link(position, Side::East);
            }
            if position.y < last.y {
                self.junctions.link(position, Side::South);
            }
        }
        self.rooms.push(room);
    }

    /// Runs the growing tree algorithm. Growing from the newest junction makes long corridors, and
    /// growing from a random one makes short ones.
    fn grow_corridors(&mut self, settings: &MazeSettings) {
        let mut random = SeededRandom::new(settings.seed, CORRIDOR_STREAM);
        let last = self.junctions.size() - 1;
        self.reach(random.position_between(IVec2::ZERO, last));
        while let Some(newest) = self.growing.len().checked_sub(1) {
            let index = if random.chance(settings.winding) {
                newest
            } else {
                random.below(newest + 1)
            };
            let tip = self.growing[index];
            let unreached = Side::ALL
                .into_iter()
                .filter(|side| self.reached.get(tip + side.offset()) == Some(false));
            if let Some(side) = random.pick(unreached) {
                self.junctions.link(tip, side);
                self.reach(tip + side.offset());
            } else {
                self.growing.swap_remove(index);
            }
        }
    }

    /// Marks a junction as reached. A room is reached all at once, so it acts as one junction and
    /// adds no loop.
    fn reach(&mut self, junction: IVec2) {
        let (corner, size) = match self.rooms.get(usize::from(self.room_at[junction])) {
            Some(room) => (room.corner, room.size),
            None => (junction, IVec2::ONE),
        };
        for position in block(corner, size) {
            self.reached[position] = true;
            self.growing.push(position);
        }
    }

    fn open_dead_ends(&mut self, settings: &MazeSettings) {
        let mut random = SeededRandom::new(settings.seed, LOOP_STREAM);
        for junction in self.junctions.positions() {
            let open = self.junctions[junction];
            if open.count_ones() != 1 || !random.chance(settings.loop_chance) {
                continue;
            }
            let inner_walls =
                Side::among(!open).filter(|side| self.junctions.contains(junction + side.offset()));
            if let Some(side) = random.pick(inner_walls) {
                self.junctions.link(junction, side);
            }
        }
    }
}
