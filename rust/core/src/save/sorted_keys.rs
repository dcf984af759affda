//! Saves hash tables in the order of their keys, as their own order differs between platforms.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Serialize, Serializer};

pub fn map<K: Ord + Serialize, V: Serialize, S: Serializer>(
    map: &FxHashMap<K, V>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut pairs: Vec<_> = map.iter().collect();
    pairs.sort_unstable_by_key(|(key, _)| *key);
    serializer.collect_map(pairs)
}

pub fn set<K: Ord + Serialize, S: Serializer>(
    set: &FxHashSet<K>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut keys: Vec<_> = set.iter().collect();
    keys.sort_unstable();
    serializer.collect_seq(keys)
}
