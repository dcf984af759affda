//! A crowd outside any world, on its way to another or from a save.

use bytemuck::{Pod, Zeroable};

use super::World;
use crate::crowd::ground::flow::Flow;
use crate::crowd::plane::bounds::Bounds;
use crate::crowd::plane::lanes::LANES;
use crate::crowd::state::WorldState;
use crate::crowd::state::attributes::Attributes;
use crate::crowd::state::bodies::Body;
use crate::crowd::state::crowds::{CrowdId, CrowdState};
use crate::crowd::state::frame::LocalFrame;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct OrderedBody {
    /// Where it came among the bodies of all crowds.
    pub order: u32,
    pub body: Body,
}

pub struct Parcel {
    pub crowd: CrowdState,
    pub bodies: Vec<OrderedBody>,
    pub flow: Option<Flow>,
    pub frame: LocalFrame,
}

impl World {
    /// Moves a crowd to another world, and returns its id there. Its agents keep theirs. They keep
    /// their place on the grid if both worlds are on one layout, and else their global position.
    pub fn transfer(&mut self, crowd: CrowdId, to: &mut Self) -> CrowdId {
        let own = self.ordered_bodies().filter(|&(slot, _)| slot == crowd.0);
        let bodies = own.map(|(_, body)| body).collect();
        let state = self.state.crowds.remove(crowd);
        let is_unshared = |&field: &_| self.state.crowds.on_field(field).next().is_none();
        let field = state.field.filter(is_unshared);
        let flow = field.and_then(|field| self.state.fields.0.remove(&field));
        self.replace_bodies(crowd, Vec::new());
        let frame = self.state.frame;
        let arrival = to.add_crowd();
        to.unpack(
            arrival,
            Parcel {
                crowd: state,
                bodies,
                flow,
                frame,
            },
        );
        arrival
    }

    /// Replaces the crowd `id`, settings and all.
    pub(super) fn unpack(&mut self, id: CrowdId, mut parcel: Parcel) {
        let present = self.state.frame;
        if parcel.crowd.is_restored {
            // The others are about to be restored too, so the saved numbers are the ones to keep.
            let grid = parcel.frame.grid.or(present.grid);
            self.move_to(LocalFrame {
                grid,
                layout: None,
                ..parcel.frame
            });
            self.free_field_id(id, &parcel.crowd);
        } else {
            if self.state.crowds.living() == 0 {
                let ground = if self.walls.is_some() {
                    present
                } else {
                    parcel.frame
                };
                self.move_to(LocalFrame {
                    origin: parcel.frame.origin,
                    ..ground
                });
            }
            self.make_newcomer(id, &mut parcel);
        }
        if let Some((field, flow)) = parcel.crowd.field.zip(parcel.flow) {
            self.state.fields.0.insert(field, flow);
        }
        self.state.crowds[id] = parcel.crowd;
        self.replace_bodies(id, parcel.bodies);
        self.drop_unused_fields();
        if !self.state.crowds[id].is_restored {
            self.free_the_walled_in(&[]);
        }
    }

    /// Has the parcel come last in every order, in this world's coordinates.
    fn make_newcomer(&self, id: CrowdId, parcel: &mut Parcel) {
        let WorldState {
            crowds,
            fields,
            frame,
            ..
        } = &self.state;
        if let Some(change) = parcel.frame.change_to(*frame) {
            parcel.crowd.reframe(&change);
            (parcel.bodies.iter_mut()).for_each(|ordered| ordered.body.reframe(&change));
        }
        (parcel.bodies.iter_mut()).for_each(|ordered| ordered.order = u32::MAX);
        (parcel.crowd.rank, parcel.crowd.clear_of) = (crowds[id].rank, None);
        let unused = fields.unused_id(|field| crowds.on_field(field).next().is_some());
        parcel.crowd.field = parcel.flow.is_some().then_some(unused);
    }

    /// A save names its field as the saved world did. Whoever was not in that world and has a
    /// field of that name here keeps it under another.
    fn free_field_id(&mut self, id: CrowdId, restored: &CrowdState) {
        let WorldState { crowds, fields, .. } = &mut self.state;
        let Some(taken) = restored.field else { return };
        if crowds
            .on_field(taken)
            .any(|(other, crowd)| other != id && crowd.is_restored)
        {
            return;
        }
        let unused =
            fields.unused_id(|field| field == taken || crowds.on_field(field).next().is_some());
        if let Some(flow) = fields.0.remove(&taken) {
            fields.0.insert(unused, flow);
        }
        for (_, crowd) in crowds
            .iter_mut()
            .filter(|(_, crowd)| crowd.field == Some(taken))
        {
            crowd.field = Some(unused);
        }
    }

    /// Every body with its crowd's slot.
    fn ordered_bodies(&self) -> impl Iterator<Item = (u32, OrderedBody)> {
        let bodies = &self.state.bodies;
        bodies.occupied().zip(0..).map(|(place, count)| {
            let order = match self.saved_order.is_empty() {
                true => count,
                false => self.saved_order.get(place).copied().unwrap_or(u32::MAX),
            };
            (
                bodies.crowd(place),
                OrderedBody {
                    order,
                    body: bodies.get(place),
                },
            )
        })
    }

    /// Merges by order, so that once all crowds of a save are back, so is the order of the whole.
    fn replace_bodies(&mut self, crowd: CrowdId, own: Vec<OrderedBody>) {
        let mut merged = std::mem::take(&mut self.scratch.solver.spare);
        merged.clear();
        merged.reserve(LANES + self.state.crowds.living());
        let mut orders = vec![0; LANES];
        let mut push = |slot, ordered: OrderedBody| {
            merged.push(slot, &ordered.body);
            orders.push(ordered.order);
        };
        let mut own = own.into_iter().peekable();
        for (slot, other) in self.ordered_bodies().filter(|&(slot, _)| slot != crowd.0) {
            while let Some(earlier) = own.next_if(|own| own.order < other.order) {
                push(crowd.0, earlier);
            }
            push(slot, other);
        }
        own.for_each(|later| push(crowd.0, later));
        let is_restoring = self.state.crowds.iter().any(|(_, crowd)| crowd.is_restored);
        self.saved_order = if is_restoring { orders } else { Vec::new() };
        self.scratch.solver.spare = std::mem::replace(&mut self.state.bodies, merged);
        self.index.rebuild(self.simd.0, &self.state.bodies);
    }

    /// Adds the agents of `others` that this world's could touch within `seconds`, as a crowd that
    /// is never stepped.
    pub(crate) fn add_guests<'a>(
        &mut self,
        others: impl Iterator<Item = &'a Self>,
        seconds: f32,
    ) -> CrowdId {
        let (guests, frame) = (self.add_crowd(), self.state.frame);
        self.state.crowds[guests].settings.thread_count = 1;
        let speeds = self
            .state
            .bodies
            .attributes
            .iter()
            .flat_map(|block| block.speed);
        let stride = speeds.fold(0.0, f32::max) * seconds;
        let reach = (self.index.extent()).grown(2.0 * self.index.largest_radius() + stride);
        for other in others.filter(|_| !reach.is_empty()) {
            let shift = (other.state.frame.origin - frame.origin).as_vec2();
            let area = Bounds::between(reach.min - shift, reach.max - shift);
            let mut places = Vec::new();
            other
                .finder(None)
                .visit_near(area, |place| places.push(place));
            places.sort_unstable();
            let outlines = places
                .into_iter()
                .map(|place| other.state.bodies.outline(place));
            for outline in
                outlines.filter(|outline| area.grown(outline.radius).contains(outline.center))
            {
                let body = Body {
                    position: outline.center + shift,
                    radius: outline.radius,
                    entry: self.state.crowds[guests].records.enrol(1.0, 0),
                    attributes: Attributes::default(),
                };
                self.admit(guests, &body);
            }
        }
        guests
    }
}
