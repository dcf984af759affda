//! Groups agents of like size into classes, so that a few giants do not widen everyone's bins.

use super::MIN_RADIUS;

/// The exponent and two bits of the fraction: four steps to each doubling of the radius.
const STEP_SHIFT: u32 = 21;
const STEPS: usize = 88;
/// Within a class the radii differ by less than about 2.5 times.
const STEPS_PER_CLASS: usize = 5;
/// Smaller agents start a class of their own when they outnumber the larger ones this many times.
const OUTNUMBERED: u32 = 16;

#[derive(Clone, Copy, Debug)]
pub struct SizeClass {
    pub smallest: f32,
    pub largest: f32,
    pub count: usize,
}

#[derive(Clone, Copy, Default)]
struct Step {
    count: u32,
    smallest: f32,
    largest: f32,
}

/// How many agents there are of each size.
pub struct Sizes([Step; STEPS]);

impl Default for Sizes {
    fn default() -> Self {
        Self([Step::default(); STEPS])
    }
}

impl Sizes {
    pub fn add(&mut self, radius: f32) {
        let step = self.step(radius);
        if step.count == 0 {
            (step.smallest, step.largest) = (radius, radius);
        }
        step.count += 1;
        step.smallest = step.smallest.min(radius);
        step.largest = step.largest.max(radius);
    }

    pub fn remove(&mut self, radius: f32) {
        self.step(radius).count -= 1;
    }

    /// The classes, largest agents first.
    pub fn classes(&self) -> impl Iterator<Item = SizeClass> {
        let steps = self.0.iter().rev().enumerate();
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

    fn step(&mut self, radius: f32) -> &mut Step {
        let index = (radius.to_bits() >> STEP_SHIFT) - (MIN_RADIUS.to_bits() >> STEP_SHIFT);
        &mut self.0[index as usize]
    }
}
