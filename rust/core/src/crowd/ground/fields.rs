//! The flow fields of a world. Crowds that step together toward the same targets share one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::flow::Flow;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FieldId(u32);

#[derive(Default)]
pub struct FlowFields(pub BTreeMap<FieldId, Flow>);

impl FlowFields {
    /// The first id that no field has and `is_taken` does not claim.
    pub fn unused_id(&self, is_taken: impl Fn(FieldId) -> bool) -> FieldId {
        let mut ids = (0..).map(FieldId);
        let unused = ids.find(|id| !self.0.contains_key(id) && !is_taken(*id));
        unused.expect("there are fewer fields than ids")
    }
}
