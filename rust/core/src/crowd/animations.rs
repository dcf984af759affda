//! Records when each agent last attacked, and which clips a script has told it to play.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::memory::resize_tightly;
use super::{AgentId, Crowd, CrowdId, World};
use crate::save::{column, sorted_keys};

/// One playback of a clip. Times are in seconds on the crowd's clock.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Playback {
    /// An index into [`Animations::clip_names`].
    pub clip: u32,
    pub loops: bool,
    pub began: f64,
    /// This is infinite until the clip is stopped or replaced.
    pub stopped: f64,
}

/// The playback that is fading out, followed by the latest playback.
type Plays = [Option<Playback>; 2];

/// The animation state of one agent.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct AgentAnimation {
    pub attacked_at: Option<f64>,
    pub plays: Plays,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Animations {
    /// The name of every clip that the crowd has been told to play.
    pub clip_names: Vec<String>,
    /// The time of each agent's latest attack, by entry. It is zero or missing if the agent has
    /// never attacked.
    #[serde(with = "column")]
    attacked_at: Vec<f64>,
    #[serde(serialize_with = "sorted_keys::map")]
    plays: FxHashMap<u32, Plays>,
}

impl Animations {
    /// Returns whether no agent has ever attacked, and none plays a clip.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.attacked_at.is_empty() && self.plays.is_empty()
    }

    pub fn of(&self, entry: u32) -> AgentAnimation {
        AgentAnimation {
            attacked_at: self.attacked_at(entry),
            plays: self.plays(entry).copied().unwrap_or_default(),
        }
    }

    #[inline(always)]
    pub fn attacked_at(&self, entry: u32) -> Option<f64> {
        (self.attacked_at.get(entry as usize).copied()).filter(|&time| time > 0.0)
    }

    #[inline(always)]
    pub fn plays(&self, entry: u32) -> Option<&Plays> {
        self.plays.get(&entry)
    }

    /// `entries` is the number of entries in the crowd's records.
    pub fn start_attack(&mut self, entry: u32, entries: u32, now: f64) {
        if entry as usize >= self.attacked_at.len() {
            resize_tightly(&mut self.attacked_at, entries as usize, 0.0);
        }
        self.attacked_at[entry as usize] = now;
    }

    /// Returns the index of a clip name, and adds the name if it is new.
    fn clip_index(&mut self, name: &str) -> u32 {
        let known = self.clip_names.iter().position(|known| known == name);
        known.unwrap_or_else(|| {
            self.clip_names.push(name.to_owned());
            self.clip_names.len() - 1
        }) as u32
    }

    /// Stops the agent's clip and starts `next`. If `next` is the loop that is already playing,
    /// that loop continues.
    fn play(&mut self, entry: u32, next: Option<Playback>, now: f64) {
        let [mut fading, latest] = self.of(entry).plays;
        if let Some(latest) = latest {
            if latest.loops && next.is_some_and(|next| next.loops && next.clip == latest.clip) {
                return;
            } else if latest.began < now {
                fading = Some(Playback {
                    stopped: now,
                    ..latest
                });
            }
        }
        self.plays.insert(entry, [fading, next]);
    }

    pub fn forget(&mut self, entry: u32) {
        self.plays.remove(&entry);
        if let Some(time) = self.attacked_at.get_mut(entry as usize) {
            *time = 0.0;
        }
    }

    pub fn are_in_range(&self) -> bool {
        let mut playbacks = self.plays.values().flatten().flatten();
        self.attacked_at.iter().all(|time| time.is_finite()) && playbacks.all(Playback::is_in_range)
    }
}

impl AgentAnimation {
    pub fn is_in_range(&self) -> bool {
        self.attacked_at.is_none_or(f64::is_finite)
            && self.plays.iter().flatten().all(Playback::is_in_range)
    }
}

impl Playback {
    fn is_in_range(&self) -> bool {
        self.began.is_finite() && self.stopped >= self.began
    }
}

impl Crowd {
    pub(super) fn play_clip(&mut self, ids: &[AgentId], name: &str, loops: bool) {
        let now = self.clock.seconds;
        let playback = (!name.is_empty()).then(|| Playback {
            clip: self.animations.clip_index(name),
            loops,
            began: now,
            stopped: f64::INFINITY,
        });
        for entry in ids.iter().filter_map(|&id| self.records.find(id)) {
            self.animations.play(entry, playback, now);
        }
    }
}

impl World {
    /// Returns the names of the clips that a crowd has been told to play, in the order of
    /// [`ClipSet::named`](crate::instances::ClipSet::named).
    pub fn clip_names(&self, crowd: CrowdId) -> &[String] {
        &self.state.crowds[crowd].animations.clip_names
    }
}
