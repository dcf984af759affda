//! The `kinds` property of a crowd or a weapon.

use godot::meta::shape::GodotShape;
use godot::obj::{Bounds, bounds};
use godot::prelude::*;
use godot::register::property::{Export, Var};
use shamble_core::crowd::MAX_KINDS;

use super::properties::CrowdSettings;
use crate::support::bounded::note_edit;
use crate::support::check::Member;

pub trait ListedKind: Inherits<Resource> + Bounds<Declarer = bounds::DeclUser> {
    const CLASS: &'static str;
    /// The name of the class that has a list of this kind.
    const OWNER: &'static str;
}

/// A typed array of kinds. Like the engine's typed arrays, it can also be set from an untyped one.
pub struct KindList<K: ListedKind>(Array<Option<Gd<K>>>);

impl<K: ListedKind> Default for KindList<K> {
    fn default() -> Self {
        Self(Array::new())
    }
}

impl<K: ListedKind> KindList<K> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A script can append past the limit without calling the setter, so the rest is left out here.
    pub fn slots(&self) -> impl Iterator<Item = Option<Gd<K>>> {
        self.0.iter_shared().take(MAX_KINDS)
    }

    /// Returns what `read` makes of each kind. `own` stands for an empty list or an empty slot.
    pub fn read<T: Clone>(&self, own: T, read: impl Fn(&K) -> T) -> Vec<T> {
        let kinds = self
            .slots()
            .map(|slot| slot.map_or(own.clone(), |kind| read(&kind.bind())));
        kinds.chain(self.is_empty().then(|| own.clone())).collect()
    }

    /// Returns settings that hold only this list.
    pub fn settings(&self) -> CrowdSettings {
        CrowdSettings {
            list: Some(self.0.clone().upcast_any_array()),
            slots: self.slots().map(|slot| Some(slot?.upcast())).collect(),
            ..CrowdSettings::default()
        }
    }

    pub fn set(&mut self, list: &AnyArray) {
        let slot =
            |slot: Variant| (slot.try_to()).map_err(|_| format!("{slot} is not a {}", K::CLASS));
        let typed = match list.len() {
            0..=MAX_KINDS => {
                (list.to_variant().try_to()).or_else(|_| list.iter_shared().map(slot).collect())
            }
            count => Err(format!(
                "{count} kinds are more than the limit of {MAX_KINDS}"
            )),
        };
        if let Some(typed) = Member(K::OWNER, "kinds").ok(typed) {
            self.0 = typed;
            note_edit();
        }
    }
}

impl<K: ListedKind> GodotConvert for KindList<K> {
    type Via = AnyArray;

    fn godot_shape() -> GodotShape {
        Array::<Option<Gd<K>>>::godot_shape()
    }
}

impl<K: ListedKind> Var for KindList<K> {
    type PubType = AnyArray;

    fn var_get(field: &Self) -> AnyArray {
        field.0.clone().upcast_any_array()
    }

    fn var_set(field: &mut Self, list: AnyArray) {
        field.set(&list);
    }

    fn var_pub_get(field: &Self) -> AnyArray {
        Self::var_get(field)
    }

    fn var_pub_set(field: &mut Self, list: AnyArray) {
        field.set(&list);
    }
}

impl<K: ListedKind> Export for KindList<K> {}
