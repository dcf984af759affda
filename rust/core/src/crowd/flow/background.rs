//! Lets waves go on between two steps, while the game uploads the crowd or does other work.
//!
//! Any use of the fields first finishes that work, so no result depends on how much of it a helper
//! thread has done.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, OnceLock};

use super::WaveGround;
use super::fields::{FieldId, FlowFields};
use crate::crowd::ground::wall_map::WallMap;
use crate::crowd::workers::{IdleWork, Workers, lock};

/// A helper settles this many cells before it looks for more urgent work.
const CELLS_AT_A_TIME: usize = 512;

/// A wave that has some of its budget left at the end of a step.
pub struct LateWave {
    pub field: FieldId,
    pub budget: usize,
    /// The wave's own map, and the plain map.
    pub maps: [Arc<WallMap>; 2],
    pub allows_partial_path: bool,
    pub min_cells: u32,
}

#[derive(Default)]
struct Job {
    fields: FlowFields,
    waves: Vec<LateWave>,
}

impl Job {
    /// Returns false if there was nothing left to do.
    fn do_some(&mut self) -> bool {
        let Some(wave) = self.waves.last_mut() else {
            return false;
        };
        let cells = wave.budget.min(CELLS_AT_A_TIME);
        let ground = WaveGround {
            map: &wave.maps[0],
            plain: &wave.maps[1],
            allows_partial_path: wave.allows_partial_path,
            min_cells: wave.min_cells,
        };
        let flow = self.fields.0.get_mut(&wave.field);
        let unused = flow.map_or(cells, |flow| flow.continue_wave(ground, cells));
        wave.budget -= cells;
        if wave.budget == 0 || unused > 0 {
            self.waves.pop();
        }
        true
    }
}

impl IdleWork for Mutex<Job> {
    fn do_some(&self) -> bool {
        self.try_lock().is_ok_and(|mut job| job.do_some())
    }
}

/// The flow fields of a world. They are in `ready`, or else in `job`.
#[derive(Default)]
pub struct BackgroundFields {
    ready: OnceLock<FlowFields>,
    job: Arc<Mutex<Job>>,
}

impl BackgroundFields {
    pub fn continue_waves(&mut self, waves: impl Iterator<Item = LateWave>, workers: &mut Workers) {
        let mut waves = waves.peekable();
        if waves.peek().is_none() {
            return;
        }
        self.finish();
        let mut job = lock(&self.job);
        job.fields = self.ready.take().unwrap_or_default();
        job.waves.extend(waves);
        drop(job);
        workers.run_when_idle(self.job.clone());
    }

    pub fn finish(&self) -> &FlowFields {
        self.ready.get_or_init(|| {
            let mut job = lock(&self.job);
            while job.do_some() {}
            std::mem::take(&mut job.fields)
        })
    }
}

impl Deref for BackgroundFields {
    type Target = FlowFields;

    #[inline]
    fn deref(&self) -> &FlowFields {
        self.finish()
    }
}

impl DerefMut for BackgroundFields {
    fn deref_mut(&mut self) -> &mut FlowFields {
        self.finish();
        self.ready.get_mut().expect("the work is finished")
    }
}
