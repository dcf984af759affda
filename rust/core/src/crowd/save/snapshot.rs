//! Copies the state out of a world, and puts it back into one.

use std::borrow::Cow;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::crowd::bodies::attributes::Attributes;
use crate::crowd::bodies::frame::LocalFrame;
use crate::crowd::bodies::list::Body;
use crate::crowd::bodies::sleepers::Sleepers;
use crate::crowd::bodies::status::NEEDS_NO_FIELD;
use crate::crowd::bodies::{Bodies, BodySet};
use crate::crowd::clock::WorldClock;
use crate::crowd::flow::Flow;
use crate::crowd::flow::fields::FieldId;
use crate::crowd::geometry::lanes::LANES;
use crate::crowd::geometry::patches::PatchSide;
use crate::crowd::{Crowd, CrowdId, World};
use crate::save::column;

/// The values of a [`Row`], each of which is four bytes wide.
type Words = [u32; size_of::<Row>() / 4];

/// The state of a world, or of one of its crowds, in the form in which it is saved.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Snapshot<'a> {
    clock: WorldClock,
    frame: LocalFrame,
    patch_side: f32,
    crowds: Vec<(CrowdId, Cow<'a, Crowd>)>,
    /// One column for each of the [`column_names`]. A missing column reads as zeros.
    pub bodies: BTreeMap<Cow<'a, str>, Column>,
    fields: Vec<(FieldId, Cow<'a, Flow>)>,
}

#[derive(Serialize, Deserialize)]
pub struct Column(#[serde(with = "column")] pub Vec<u32>);

/// The content of a [`Snapshot`], in the form in which a world loads it.
pub struct Contents {
    pub clock: WorldClock,
    pub frame: LocalFrame,
    pub patch_side: PatchSide,
    pub crowds: Vec<(CrowdId, Crowd)>,
    pub bodies: Vec<Row>,
    pub fields: Vec<(FieldId, Flow)>,
}

/// One saved body.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Row {
    /// The number of the body's [`BodySet`].
    set: u32,
    pub crowd: u32,
    pub body: Body,
}

/// Returns the saved name of each value of a [`Row`], in the order of its fields.
pub fn column_names() -> impl Iterator<Item = &'static str> {
    let own = [
        "set", "crowd", "x", "y", "radius", "entry", "squad", "sheet",
    ];
    own.into_iter().chain(Attributes::NAMES.iter().copied())
}

impl Snapshot<'_> {
    pub fn into_contents(self) -> Contents {
        let count = self.bodies.get("x").map_or(0, |column| column.0.len());
        let columns: Vec<&[u32]> = column_names()
            .map(|name| self.bodies.get(name).map_or(&[][..], |column| &column.0))
            .collect();
        let words =
            |row| std::array::from_fn(|index| columns[index].get(row).copied().unwrap_or(0));
        let rows = (0..count).map(|row| bytemuck::cast::<Words, Row>(words(row)));
        Contents {
            clock: self.clock,
            frame: self.frame,
            patch_side: PatchSide(self.patch_side),
            bodies: rows.collect(),
            crowds: self.crowds.into_iter().map(into_owned).collect(),
            fields: self.fields.into_iter().map(into_owned).collect(),
        }
    }
}

fn into_owned<Id, T: Clone>((id, value): (Id, Cow<T>)) -> (Id, T) {
    (id, value.into_owned())
}

impl World {
    /// Returns a snapshot of the whole world, or of the crowd `only`, which then gets the id 0.
    pub(super) fn snapshot(&self, only: Option<CrowdId>) -> Snapshot<'_> {
        let (state, bodies) = (&self.state, &self.state.bodies);
        let saved_id = |id| only.map_or(Some(id), |only| (id == only).then_some(CrowdId(0)));
        let crowds: Vec<_> = (state.crowds.iter())
            .filter_map(|(id, crowd)| Some((saved_id(id)?, Cow::Borrowed(crowd))))
            .collect();
        let count = crowds.iter().map(|(_, crowd)| crowd.records.living()).sum();
        let mut columns = Words::default().map(|_| vec![0; count]);
        let rows = bodies.all().filter_map(|place| {
            let CrowdId(crowd) = saved_id(CrowdId(bodies.crowd(place)))?;
            let (set, body) = (BodySet::of(place).0 as u32, bodies.get(place));
            Some(bytemuck::cast::<Row, Words>(Row { set, crowd, body }))
        });
        for (row, words) in rows.enumerate() {
            (columns.iter_mut().zip(words)).for_each(|(column, word)| column[row] = word);
        }
        let used = crowds.iter().flat_map(|(_, crowd)| crowd.squads.fields());
        let used: BTreeSet<_> = used.collect();
        let fields = (state.fields.0.iter())
            .filter(|(id, _)| only.is_none() || used.contains(id))
            .map(|(&id, flow)| (id, Cow::Borrowed(flow)));
        let named_columns = column_names().map(Cow::from).zip(columns.map(Column));
        Snapshot {
            clock: state.clock,
            frame: state.frame,
            patch_side: bodies.sleepers.side.0,
            crowds,
            bodies: named_columns.collect(),
            fields: fields.collect(),
        }
    }

    /// Replaces the state. Crowds that are not in `contents` must have no agents, and are kept.
    pub(super) fn restore(&mut self, contents: Contents) {
        self.may_have_outsiders = true;
        let state = &mut self.state;
        (state.clock, state.frame) = (contents.clock, contents.frame);
        state.fields.0 = contents.fields.into_iter().collect();
        (contents.crowds.into_iter()).for_each(|(id, crowd)| state.crowds.0.insert(id.0, crowd));

        let mut bodies = Bodies {
            sleepers: Sleepers::new(contents.patch_side),
            ..Bodies::default()
        };
        let is_sleeping = |row: &&Row| row.set == BodySet::Sleeping as u32;
        let sleeping = contents.bodies.iter().filter(is_sleeping).count();
        (bodies.active).reserve(LANES + contents.bodies.len() - sleeping);
        bodies.sleepers.list.reserve(LANES + sleeping);
        for row @ Row { crowd, body, .. } in &contents.bodies {
            if state.crowds[CrowdId(*crowd)].is_disabled {
                bodies.disabled.push(*crowd, body);
            } else if is_sleeping(&row) && body.radius <= bodies.sleepers.largest_radius() {
                let may_follow = body.attributes.status & NEEDS_NO_FIELD == 0;
                bodies.sleepers.push(*crowd, body, may_follow);
            } else {
                bodies.active.push(*crowd, body);
            }
        }
        self.broadphase
            .rebuild(self.simd.0, &bodies.active, &mut self.workers);
        self.broadphase.record_places(&bodies, BodySet::Sleeping);
        self.broadphase.record_places(&bodies, BodySet::Disabled);
        (state.bodies, self.may_have_sleepers) = (bodies, true);
        if let Some((ground, cell_to_world)) = self.ground.as_mut().zip(state.frame.grid) {
            ground.place(cell_to_world, state.frame.origin);
        }
    }

    /// Replaces the crowd `id` with the one crowd of `contents`. Agents are not checked against the
    /// walls yet, because the grid may be the next thing to be loaded.
    pub(super) fn merge(&mut self, id: CrowdId, mut contents: Contents) {
        self.may_have_outsiders = true;
        contents.crowds[0].0 = id;
        contents.bodies.iter_mut().for_each(|row| row.crowd = id.0);
        let present = self.state.frame;
        contents.crowds[0].1.clock.last_tick = self.tick();
        if self.state.crowds.living() == self.count(id) && !contents.bodies.is_empty() {
            // With no other agents in the world, the crowd goes on exactly as it would have.
            (self.state.crowds.iter_mut()).for_each(|(_, crowd)| crowd.squads.prune());
            contents.clock.tick = self.tick();
            let is_loaded = contents.frame.grid.is_some() && contents.frame.layout.is_none();
            let origin = contents.frame.origin;
            self.restore(contents);
            if self.ground.is_some() && !is_loaded {
                self.move_to(LocalFrame { origin, ..present });
            }
        } else {
            self.merge_among_others(id, contents);
        }
        self.prepare_maps();
    }

    fn merge_among_others(&mut self, id: CrowdId, mut contents: Contents) {
        self.remove_bodies(id);
        self.state.crowds[id] = Crowd::default();
        self.drop_unused_fields();
        if contents.frame.grid.is_some() && contents.frame.layout.is_none() {
            // The saved grid may be loaded next, so the world takes over the saved frame.
            self.move_to(contents.frame);
        }
        let (_, mut crowd) = contents.crowds.swap_remove(0);
        if let Some(change) = contents.frame.change_to(self.state.frame) {
            crowd.reframe(&change);
            (contents.bodies.iter_mut()).for_each(|row| row.body.reframe(&change));
        }
        let mut reserved = self.state.crowds.fields();
        reserved.extend(crowd.squads.fields());
        for (field, flow) in contents.fields {
            let fields = &mut self.state.fields;
            if let Entry::Vacant(entry) = fields.0.entry(field) {
                entry.insert(flow);
            } else {
                let new_id = fields.add(flow, |id| reserved.contains(&id));
                crowd.squads.rename_field(field, new_id);
            }
        }
        crowd.stability = Default::default();
        self.state.crowds[id] = crowd;
        (contents.bodies.iter()).for_each(|row| self.add_body(id, &row.body));
        self.tidy();
    }
}
