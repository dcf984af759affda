//! Groups agents of similar size into classes, so that a few giants do not widen everyone's bins.

use crate::crowd::error::MIN_RADIUS;

/// This shift keeps a radius's exponent and two bits of its fraction, which gives four steps for
/// each doubling of the radius.
const STEP_SHIFT: u32 = 21;
const STEPS: usize = 88;
/// Within a class the radii differ by less than about 3.5 times.
const STEPS_PER_CLASS: usize = 7;
/// Smaller agents start a class of their own when they outnumber the larger ones this many times.
const OUTNUMBERED: u32 = 16;

#[derive(Clone, Copy)]
pub struct SizeClass {
    pub smallest: f32,
    pub largest: f32,
    pub count: usize,
}

#[derive(Clone, Copy, Default)]
struct SizeStep {
    count: u32,
    smallest: f32,
    largest: f32,
    /// How many agents have exactly the smallest radius, and how many exactly the largest.
    at_ends: [u32; 2],
}

/// A histogram of the agents' radii.
pub struct Sizes {
    steps: [SizeStep; STEPS],
    /// Whether the last agent with a step's smallest or largest radius was removed. The histogram
    /// must then be rebuilt, or the sort would depend on history that a save does not hold.
    pub is_stale: bool,
}

impl Default for Sizes {
    fn default() -> Self {
        Self {
            steps: [SizeStep::default(); STEPS],
            is_stale: false,
        }
    }
}

impl Sizes {
    pub fn of(radii: &[f32]) -> Self {
        let mut sizes = Self::default();
        (radii.iter().filter(|&&radius| radius > 0.0)).for_each(|&radius| sizes.add(radius));
        sizes
    }

    pub fn add(&mut self, radius: f32) {
        let step = self.step(radius);
        if step.count == 0 || radius < step.smallest {
            (step.smallest, step.at_ends[0]) = (radius, 0);
        }
        if step.count == 0 || radius > step.largest {
            (step.largest, step.at_ends[1]) = (radius, 0);
        }
        step.count += 1;
        step.at_ends[0] += u32::from(radius == step.smallest);
        step.at_ends[1] += u32::from(radius == step.largest);
    }

    pub fn remove(&mut self, radius: f32) {
        let step = self.step(radius);
        step.count -= 1;
        step.at_ends[0] -= u32::from(radius == step.smallest);
        step.at_ends[1] -= u32::from(radius == step.largest);
        let has_lost_an_end = step.count > 0 && step.at_ends.contains(&0);
        self.is_stale |= has_lost_an_end;
    }

    /// Returns the classes, starting with the largest agents.
    pub fn classes(&self) -> impl Iterator<Item = SizeClass> {
        let steps = self.steps.iter().rev().enumerate();
        let mut steps = steps.filter(|(_, step)| step.count > 0).peekable();
        std::iter::from_fn(move || {
            let (first, &(mut class)) = steps.next()?;
            while let Some((_, step)) = steps.next_if(|(index, step)| {
                index - first < STEPS_PER_CLASS && step.count <= class.count * OUTNUMBERED
            }) {
                class.count += step.count;
                class.smallest = step.smallest;
            }
            Some(SizeClass {
                smallest: class.smallest,
                largest: class.largest,
                count: class.count as usize,
            })
        })
    }

    fn step(&mut self, radius: f32) -> &mut SizeStep {
        let index = (radius.to_bits() >> STEP_SHIFT) - (MIN_RADIUS.to_bits() >> STEP_SHIFT);
        &mut self.steps[index as usize]
    }
}
