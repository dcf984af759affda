//! A crowd outside any world, on its way to another or from a save.

use std::collections::{BTreeMap, BTreeSet};

use bytemuck::{Pod, Zeroable};

use super::World;
use super::bodies::attributes::flag;
use super::bodies::frame::LocalFrame;
use super::bodies::list::Body;
use super::bodies::sleepers::Sleepers;
use super::bodies::status::OFF_DUTY;
use super::bodies::{Bodies, FIRST_SLEEPER};
use super::flow::Flow;
use super::flow::fields::FieldId;
use super::geometry::lanes::LANES;
use super::geometry::patches::PatchSide;
use super::members::{CrowdData, CrowdId};
use super::sleep::stability::Stability;
use super::state::WorldState;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct OrderedBody {
    /// Where it came among the bodies of all crowds, plus [`FIRST_SLEEPER`] if it was one of those.
    pub order: u32,
    pub body: Body,
}

/// The order of one that was not in the saved world.
const NEWCOMER: u32 = u32::MAX;

impl OrderedBody {
    /// For the body at `place`, which has `earlier` ones before it.
    pub fn order_of(place: usize, earlier: u32) -> u32 {
        (place & FIRST_SLEEPER) as u32 | earlier
    }

    fn is_sleeper(&self) -> bool {
        self.order != NEWCOMER && self.order as usize >= FIRST_SLEEPER
    }
}

/// From a load until the next step, the order of each ticked body and of each sleeper.
#[derive(Default)]
pub struct SavedOrder([Vec<u32>; 2]);

impl SavedOrder {
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    fn of(&self, place: usize) -> Option<u32> {
        let orders = Some(&self.0[place / FIRST_SLEEPER]).filter(|orders| !orders.is_empty())?;
        Some(
            orders
                .get(place % FIRST_SLEEPER)
                .copied()
                .unwrap_or(NEWCOMER),
        )
    }
}

pub struct Parcel {
    pub crowd: CrowdData,
    pub bodies: Vec<OrderedBody>,
    pub flows: Vec<(FieldId, Flow)>,
    pub frame: LocalFrame,
    pub patch_side: PatchSide,
}

impl World {
    /// Moves a crowd to another world, and returns its id there. Its agents keep theirs. They keep
    /// their place on the grid if both worlds are on one layout, and else their global position.
    pub fn transfer(&mut self, crowd: CrowdId, to: &mut Self) -> CrowdId {
        let own = self.ordered_bodies().filter(|&(slot, _)| slot == crowd.0);
        let bodies = own.map(|(_, body)| body).collect();
        let state = self.state.crowds.remove(crowd);
        let shared = self.state.crowds.fields(|_, _| true);
        let unshared = state.squads.fields().filter(|id| !shared.contains(id));
        let flows = unshared
            .filter_map(|id| self.state.fields.0.remove_entry(&id))
            .collect();
        let patch_side = self.state.bodies.sleepers.side;
        self.replace_bodies(crowd, Vec::new(), patch_side);
        let frame = self.state.frame;
        let arrival = to.add_crowd();
        to.unpack(
            arrival,
            Parcel {
                crowd: state,
                bodies,
                flows,
                frame,
                patch_side,
            },
        );
        arrival
    }

    /// Replaces the crowd `id`, settings and all.
    pub(in crate::crowd) fn unpack(&mut self, id: CrowdId, mut parcel: Parcel) {
        let present = self.state.frame;
        if parcel.crowd.is_restored {
            // The others are about to be restored too, so the saved numbers are the ones to keep.
            let grid = parcel.frame.grid.or(present.grid);
            self.move_to(LocalFrame {
                grid,
                layout: None,
                ..parcel.frame
            });
            self.free_field_ids(id, &parcel.crowd);
        } else {
            if self.state.crowds.living() == 0 {
                let ground = if self.ground.is_some() {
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
        self.state.fields.0.extend(parcel.flows);
        self.state.crowds[id] = parcel.crowd;
        self.replace_bodies(id, parcel.bodies, parcel.patch_side);
        self.drop_unused_fields();
        match self.state.crowds[id].is_restored {
            true => self.prepare_maps(),
            false => self.free_the_walled_in(&[]),
        }
    }

    /// Has the parcel come last in every order, in this world's coordinates.
    fn make_newcomer(&mut self, id: CrowdId, parcel: &mut Parcel) {
        let WorldState {
            crowds,
            fields,
            frame,
            bodies,
        } = &mut self.state;
        parcel.patch_side = bodies.sleepers.side;
        if let Some(change) = parcel.frame.change_to(*frame) {
            parcel.crowd.reframe(&change);
            (parcel.bodies.iter_mut()).for_each(|ordered| ordered.body.reframe(&change));
        }
        for ordered in &mut parcel.bodies {
            ordered.order = NEWCOMER;
            ordered.body.attributes.timers &= !flag::ASLEEP;
        }
        parcel.crowd.stability = Stability::default();
        (parcel.crowd.rank, parcel.crowd.checked_walls) = (crowds[id].rank, None);
        let used = crowds.fields(|_, _| true);
        let add = |(old, flow)| (old, fields.add(flow, |field| used.contains(&field)));
        let names: BTreeMap<_, _> = parcel.flows.drain(..).map(add).collect();
        parcel
            .crowd
            .squads
            .rename_fields(|old| names.get(&old).copied());
    }

    /// A save names its fields as the saved world did. Whoever was not in that world and has a
    /// field of such a name here keeps it under another.
    fn free_field_ids(&mut self, id: CrowdId, restored: &CrowdData) {
        let WorldState { crowds, fields, .. } = &mut self.state;
        let (wanted, used): (BTreeSet<_>, _) = (
            restored.squads.fields().collect(),
            crowds.fields(|_, _| true),
        );
        let of_the_save = crowds.fields(|other, crowd| other != id && crowd.is_restored);
        for &taken in wanted.difference(&of_the_save) {
            let is_reserved = |field| wanted.contains(&field) || used.contains(&field);
            let new = fields
                .0
                .remove(&taken)
                .map(|flow| fields.add(flow, is_reserved));
            for (_, crowd) in crowds.iter_mut().filter(|_| used.contains(&taken)) {
                crowd
                    .squads
                    .rename_fields(|field| if field == taken { new } else { Some(field) });
            }
        }
    }

    /// Every body with its crowd's slot.
    fn ordered_bodies(&self) -> impl Iterator<Item = (u32, OrderedBody)> {
        let bodies = &self.state.bodies;
        bodies.occupied().zip(0..).map(|(place, count)| {
            let order = (self.saved_order.of(place)).unwrap_or(OrderedBody::order_of(place, count));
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
    fn replace_bodies(&mut self, crowd: CrowdId, own: Vec<OrderedBody>, patch_side: PatchSide) {
        let mut merged = Bodies {
            active: std::mem::take(&mut self.scratch.solver.spare),
            sleepers: Sleepers::new(patch_side),
        };
        let asleep = self.state.bodies.sleepers.count() - self.sleeping(crowd)
            + own.iter().filter(|own| own.is_sleeper()).count();
        merged.active.clear();
        merged
            .active
            .reserve(LANES + self.state.crowds.living() - asleep);
        merged.sleepers.list.reserve(LANES + asleep);
        let mut orders = [(); 2].map(|()| vec![0; LANES]);
        let mut push = |slot, ordered: OrderedBody| {
            let OrderedBody { order, body } = ordered;
            let sleeps = ordered.is_sleeper() && body.radius <= merged.sleepers.largest_radius();
            match sleeps {
                true => merged
                    .sleepers
                    .push(slot, &body, body.attributes.status & OFF_DUTY == 0),
                false => merged.active.push(slot, &body),
            };
            orders[usize::from(sleeps)].push(order);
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
        self.saved_order = SavedOrder(if is_restoring {
            orders
        } else {
            Default::default()
        });
        self.scratch.solver.spare = std::mem::replace(&mut self.state.bodies, merged).active;
        self.broadphase
            .rebuild(self.simd.0, &self.state.bodies.active, &mut self.workers);
        self.note_sleepers_places();
        self.may_have_sleepers = true;
    }
}
