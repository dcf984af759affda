//! A crowd as bytes.

use super::World;
use super::bodies::frame::LocalFrame;
use super::error::{MAX_RADIUS, MIN_RADIUS};
use super::flow::Flow;
use super::flow::fields::FieldId;
use super::geometry::patches::PatchSide;
use super::members::{CrowdData, CrowdId};
use super::parcel::{OrderedBody, Parcel};
use super::sleep::PATCH_RADII;
use crate::save::{SaveError, SaveReader, SaveWriter, Subject, require};

impl World {
    /// A crowd's agents, corpses, clock, orders, random numbers and untold events, and the flow
    /// fields that no elder crowd shares. Its kinds, its rules and the grid are left out. Saving
    /// changes nothing.
    pub fn save(&self, crowd: CrowdId, subject: Subject) -> Vec<u8> {
        let (crowds, bodies) = (&self.state.crowds, &self.state.bodies);
        let state = &crowds[crowd];
        let of_elders = crowds.fields(|_, other| other.rank < state.rank);
        let own = crowds.fields(|other, _| other == crowd);
        let flows = own
            .difference(&of_elders)
            .filter_map(|id| self.state.fields.0.get_key_value(id));
        let (ids, flows): (Vec<FieldId>, Vec<&Flow>) = flows.unzip();
        let size = state.records.entries() as usize * (size_of::<OrderedBody>() + 16);
        let mut writer = SaveWriter::new(
            subject,
            size + flows.iter().map(|flow| flow.bytes()).sum::<usize>(),
        );
        writer.value(&(self.state.frame, bodies.sleepers.side.0, state, ids));
        for (place, earlier) in bodies.occupied().zip(0..) {
            if bodies.crowd(place) == crowd.0 {
                writer.rows(&[OrderedBody {
                    order: OrderedBody::order_of(place, earlier),
                    body: bodies.get(place),
                }]);
            }
        }
        flows.iter().for_each(|flow| flow.write(&mut writer));
        writer.finish()
    }

    /// Replaces a crowd with what [`World::save`] wrote. It keeps its kinds, rules and its thread count.
    ///
    /// Once the grid and every crowd of the saved world are back, in any order and with no other
    /// change between, the world goes on exactly as that one did.
    pub fn load(
        &mut self,
        crowd: CrowdId,
        bytes: &[u8],
        subject: Subject,
    ) -> Result<(), SaveError> {
        let mut parcel = read(bytes, subject)?;
        parcel.crowd.settings = std::mem::take(&mut self.state.crowds[crowd].settings);
        self.unpack(crowd, parcel);
        Ok(())
    }
}

fn read(bytes: &[u8], subject: Subject) -> Result<Parcel, SaveError> {
    let mut reader = SaveReader::open(bytes, subject)?;
    let (frame, patch_side, mut crowd, ids): (LocalFrame, f32, CrowdData, Vec<FieldId>) =
        reader.value()?;
    let bodies: Vec<OrderedBody> = reader.rows(crowd.records.living())?;
    let flows = ids.into_iter().map(|id| Ok((id, Flow::read(&mut reader)?)));
    let flows = flows.collect::<Result<_, SaveError>>()?;
    reader.finish()?;

    let has_patches = (MIN_RADIUS..=MAX_RADIUS).contains(&(patch_side / PATCH_RADII));
    require(
        frame.is_in_range() && has_patches,
        "its place is out of range",
    )?;
    require(
        bodies.iter().all(|ordered| ordered.body.is_in_range()),
        "an agent is out of range",
    )?;
    crowd.check(bodies.iter().map(|ordered| &ordered.body))?;
    crowd.events.index_dead_agents();
    crowd.squads.index_keys();
    crowd.is_restored = true;
    Ok(Parcel {
        crowd,
        bodies,
        flows,
        frame,
        patch_side: PatchSide(patch_side),
    })
}
