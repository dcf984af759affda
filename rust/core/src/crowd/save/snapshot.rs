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
use crate::crowd::geometry::patches::PatchSide;
use crate::crowd::rates::Rates;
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
    rates: Cow<'a, Rates>,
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
    pub rates: Rates,
    pub crowds: Vec<(CrowdId, Crowd)>,
    pub bodies: Vec<Row>,
    pub fields: Vec<(FieldId, Flow)>,
}

/// One saved body.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Row {
    /// The saved number of the body's [`BodySet`].
    set: u32,
    pub crowd: u32,
    pub body: Body,
}

/// Returns the saved name of each value of a [`Row`], in the order of its fields.
pub fn column_names() -> impl Iterator<Item = &'static str> {
    let own = [
        "set", "crowd", "x", "y", "radius", "entry", "squad", "sheet", "level",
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
            rates: self.rates.into_owned(),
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
    pub(in crate::crowd) fn snapshot(&self, only: Option<CrowdId>) -> Snapshot<'_> {
        let (state, bodies) = (&self.state, &self.state.bodies);
        let saved_id = |id| only.map_or(Some(id), |only| (id == only).then_some(CrowdId(0)));
        let crowds: Vec<_> = (state.crowds.iter())
            .filter_map(|(id, crowd)| Some((saved_id(id)?, Cow::Borrowed(crowd))))
            .collect();
        let count = crowds.iter().map(|(_, crowd)| crowd.records.living()).sum();
        let mut columns = Words::default().map(|_| vec![0; count]);
        let rows = bodies.all().filter_map(|place| {
            let CrowdId(crowd) = saved_id(CrowdId(bodies.crowd(place)))?;
            let (set, index) = BodySet::of(place);
            let (set, body) = (set.to_saved(), bodies.list(set).get(index));
            Some(bytemuck::cast::<Row, Words>(Row { set, crowd, body }))
        });
        for (row, words) in rows.take(count).enumerate() {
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
            rates: Cow::Borrowed(&state.rates),
            crowds,
            bodies: named_columns.collect(),
            fields: fields.collect(),
        }
    }

    /// Replaces the state. Crowds that are not in `contents` must have no agents, and are kept.
    pub(in crate::crowd) fn restore(&mut self, contents: Contents) {
        self.may_have_outsiders = true;
        self.scratch.first_with_events = 0;
        let state = &mut self.state;
        (state.clock, state.frame) = (contents.clock, contents.frame);
        state.fields.0 = contents.fields.into_iter().collect();
        (contents.crowds.into_iter()).for_each(|(id, crowd)| state.crowds.0.insert(id.0, crowd));

        state.rates = contents.rates;
        let mut bodies = Bodies {
            sleepers: Sleepers::new(contents.patch_side),
            leads: state.rates.leads(1.0),
            ..Bodies::default()
        };
        let largest_sleeper = bodies.sleepers.largest_radius();
        let set_of = |row: &Row| match BodySet::from_saved(row.set) {
            _ if state.crowds[CrowdId(row.crowd)].is_disabled => BodySet::DISABLED,
            BodySet::SLEEPING if row.body.radius <= largest_sleeper => BodySet::SLEEPING,
            set if set.is_band() && state.rates.reduced.is_none() => BodySet::FULL_RATE,
            set if set.is_active() => set,
            _ => BodySet::FULL_RATE,
        };
        for rows in contents.bodies.chunk_by(|a, b| set_of(a) == set_of(b)) {
            let (set, list) = (set_of(&rows[0]), bodies.list_mut(set_of(&rows[0])));
            list.reserve(list.len() + rows.len());
            for Row { crowd, body, .. } in rows {
                match set {
                    BodySet::SLEEPING => {
                        let may_follow = body.attributes.status & NEEDS_NO_FIELD == 0;
                        bodies.sleepers.push(*crowd, body, may_follow)
                    }
                    _ => bodies.list_mut(set).push(*crowd, body),
                };
            }
        }
        for set in BodySet::active() {
            (self.broadphase).rebuild(self.simd.0, &bodies, set, &mut self.workers);
        }
        self.broadphase.record_places(&bodies, BodySet::SLEEPING);
        self.broadphase.record_places(&bodies, BodySet::DISABLED);
        (state.bodies, self.may_have_sleepers) = (bodies, true);
        if let Some((ground, cell_to_world)) = self.ground.as_mut().zip(state.frame.grid) {
            ground.place(cell_to_world, state.frame.origin);
        }
    }

    /// Replaces the crowd `id` with the one crowd of `contents`. Agents are not checked against the
    /// walls yet, because the grid may be the next thing to be loaded.
    pub(in crate::crowd) fn merge(&mut self, id: CrowdId, mut contents: Contents) {
        self.may_have_outsiders = true;
        self.scratch.first_with_events = 0;
        contents.crowds[0].0 = id;
        // The ids of other members may stand for different ones in this world.
        contents.crowds[0].1.forget_members(|_| true);
        contents.crowds[0].1.area.reset_motion();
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
        let leads = contents.rates.leads(1.0);
        for row in &mut contents.bodies {
            let set = BodySet::from_saved(row.set);
            if set.is_band() {
                row.body = row.body.at_present(leads[set.index()]);
            }
        }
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
