//! A crowd as bytes.

use super::World;
use super::parcel::{OrderedBody, Parcel};
use crate::crowd::ground::flow::Flow;
use crate::crowd::state::crowds::{CrowdId, CrowdState};
use crate::crowd::state::frame::LocalFrame;
use crate::save::{SaveError, SaveReader, SaveWriter, Subject, require};

impl World {
    /// A crowd's agents, corpses, clock, random numbers and untold events, and its flow field
    /// unless an elder crowd shares that. Its kinds and the grid are left out. Saving changes
    /// nothing.
    pub fn save(&self, crowd: CrowdId, subject: Subject) -> Vec<u8> {
        let (crowds, bodies) = (&self.state.crowds, &self.state.bodies);
        let state = &crowds[crowd];
        let is_eldest = |&field: &_| {
            crowds
                .on_field(field)
                .all(|(_, other)| other.rank >= state.rank)
        };
        let flow =
            (state.field.filter(is_eldest)).and_then(|field| self.state.fields.0.get(&field));
        let size = state.records.entries() as usize * (size_of::<OrderedBody>() + 16);
        let mut writer = SaveWriter::new(subject, size + flow.map_or(0, Flow::bytes));
        writer.value(&(self.state.frame, state, flow.is_some()));
        for (place, order) in bodies.occupied().zip(0..) {
            if bodies.crowd(place) == crowd.0 {
                writer.rows(&[OrderedBody {
                    order,
                    body: bodies.get(place),
                }]);
            }
        }
        flow.inspect(|flow| flow.write(&mut writer));
        writer.finish()
    }

    /// Replaces a crowd with what [`World::save`] wrote. It keeps its kinds and its thread count.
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
    let (frame, mut crowd, has_flow): (LocalFrame, CrowdState, bool) = reader.value()?;
    let bodies: Vec<OrderedBody> = reader.rows(crowd.records.living())?;
    let flow = has_flow.then(|| Flow::read(&mut reader)).transpose()?;
    reader.finish()?;

    require(frame.is_in_range(), "its place is out of range")?;
    require(
        bodies.iter().all(|ordered| ordered.body.is_in_range()),
        "an agent is out of range",
    )?;
    crowd.check(bodies.iter().map(|ordered| ordered.body.entry))?;
    crowd.events.index_victims();
    crowd.is_restored = true;
    Ok(Parcel {
        crowd,
        bodies,
        flow,
        frame,
    })
}
