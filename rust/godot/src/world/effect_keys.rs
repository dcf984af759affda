//! Gives each CrowdEffect a key that is the same in every run, so that a save still fits it.

use godot::prelude::*;
use shamble_core::crowd::{Effect, Weapon};

use super::SharedWorld;
use super::properties::CrowdSettings;

impl SharedWorld {
    /// Replaces the key of `effect`, which must be the instance id of its resource. The new key comes
    /// from the resource's path and name, or from the values at its first use if it has neither.
    pub fn give_key(&self, effect: &mut Effect) {
        let (id, mut keys) = (
            InstanceId::from_i64(effect.key.cast_signed()),
            self.effect_keys.borrow_mut(),
        );
        if let Some(&(_, key)) = keys.iter().find(|(own, _)| *own == id) {
            return effect.key = key;
        }
        let resource = Gd::<Resource>::from_instance_id(id);
        let path = resource.get_path().to_string();
        // An effect that is embedded in a scene keeps its id when the scene is moved.
        let mut label = format!(
            "{}{}",
            path.rsplit("::").next().unwrap_or_default(),
            resource.get_name()
        );
        if label.is_empty() {
            label = format!("{:?}", Effect { key: 0, ..*effect });
        }
        keys.retain(|(own, _)| own.lookup_validity());
        let first = u64::from(GString::from(&label).hash_u32()) << 32;
        effect.key = (first..)
            .find(|key| keys.iter().all(|(_, used)| used != key))
            .unwrap_or(first);
        keys.push((id, effect.key));
    }

    pub(super) fn give_keys(&self, settings: &mut CrowdSettings) {
        let of_kinds = settings
            .kinds
            .iter_mut()
            .filter_map(|kind| kind.projectile.as_mut()?.effect.as_mut());
        of_kinds.for_each(|effect| self.give_key(effect));
        match &mut settings.weapon {
            Some(Weapon::Projectiles { kinds, .. }) => kinds
                .iter_mut()
                .flat_map(|kind| &mut kind.effect)
                .for_each(|effect| self.give_key(effect)),
            Some(Weapon::Area(area)) => area
                .effect
                .iter_mut()
                .for_each(|effect| self.give_key(effect)),
            None => {}
        }
    }
}
