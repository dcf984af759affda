//! Leads a wave over links, from the cell at which each ends back to the cell at which it starts.

use glam::{IVec2, Vec2};

use super::marching::March;
use super::pile_sites::WallPoint;
use super::queue::{ShortCell, bucket_of};
use super::sample::FlowSample;
use crate::crowd::ground::links::Link;

/// A pile is nowhere higher than this slope allows, measured from the back of its ground.
pub const PILE_SLOPE: f32 = 0.85;
/// A pile that needs more agents than follow the field costs this many more cells. They then take
/// any other way, and pile up as far as they can if there is none.
const UNFINISHED_PILE: f32 = 1000.0;
/// With this factor, a pile is so wide that its middle part takes about a third of the agents.
const PILE_WIDTH: f32 = 0.6;

impl March<'_> {
    /// Lowers the cost of the cells from which a link leads to `cell`, which has just been settled.
    #[inline(never)]
    pub(super) fn queue_starts_of_links(&mut self, cell: IVec2, cost: f32) {
        for link in self.map.links.ending_at(cell) {
            if let Some(ledge) = link.ledge.filter(|ledge| ledge.pile > 0.0) {
                let point = self.wall_point(link);
                (self.front.pile_sites).meet_wall(point, ledge.pile / self.map.cell_size);
            }
            let Some(arrival) = self.cost_of(link).map(|own| cost + own) else {
                continue;
            };
            let address = self.enter(link.from);
            let known = self.tiles.arrival[address];
            if known.is_sign_positive() && arrival < known {
                self.tiles.arrival[address] = arrival;
                if bucket_of(arrival) != bucket_of(known) {
                    self.front.queue.push(ShortCell::of(link.from), arrival);
                }
            }
        }
    }

    /// Writes the sample of `cell` and returns the length of its path, if that path takes a link.
    #[inline(never)]
    pub(super) fn settle_on_link(&mut self, cell: IVec2, address: usize, cost: f32) -> Option<f32> {
        let (map, tiles) = (self.map, &*self.tiles);
        let is_taken = |link: &&Link| {
            (tiles.settled_cost(link.to).zip(self.cost_of(link)))
                .is_some_and(|(end, own)| end + own <= cost)
        };
        let link = map.links.starting_at(cell).find(is_taken)?;
        let along = (map.on_map(link.to) - map.on_map(cell)).as_vec2();
        let length = tiles.lengths[tiles.address(link.to)] + along.length().min(link.cost);
        let (direction, pile) = link
            .ledge
            .map_or((Vec2::ZERO, 0.0), |ledge| (along, ledge.pile));
        let pile_cells = (pile / (PILE_SLOPE * map.cell_size)).ceil() as u8;
        let distance = cost * self.front.cells_per_cost;
        self.tiles.samples[address] =
            FlowSample::before_link(distance, direction, true, pile_cells);
        self.tiles.lengths[address] = length;
        Some(length)
    }

    fn cost_of(&self, link: &Link) -> Option<f32> {
        let cost = link.cost_in_cells(self.map.cell_size);
        let Some((ledge, reach)) = link
            .ledge
            .zip(self.map.links.reach)
            .filter(|(ledge, _)| ledge.pile > 0.0)
        else {
            return Some(cost);
        };
        // This fits the number of agents that a pile was measured to need.
        let layers = (ledge.pile - reach.climb) / reach.layer;
        let is_unfinished = (self.front.followers as f32) < layers * layers * (0.04 * layers + 0.8);
        let (height, layer) = (
            ledge.pile / self.map.cell_size,
            reach.layer / self.map.cell_size,
        );
        let half_width =
            layer * PILE_WIDTH * self.front.followers as f32 / (height / layer).powi(2);
        let aside = self
            .front
            .pile_sites
            .cost_aside(self.wall_point(link), height, half_width);
        (!self.front.is_past_walls)
            .then(|| cost + aside + f32::from(is_unfinished) * UNFINISHED_PILE)
    }

    fn wall_point(&self, link: &Link) -> WallPoint {
        let [from, to] = [link.from, link.to].map(|cell| self.map.on_map(cell).as_vec2());
        WallPoint {
            position: from,
            forward: (to - from).normalize_or_zero(),
        }
    }
}
