//! The instruction sets that a crowd can run on.

use fearless_simd::Level;

/// An instruction set that this processor has. All of them give the same result, and the default is
/// the fastest.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel(pub(crate) Level);

impl Default for SimdLevel {
    fn default() -> Self {
        Self(Level::new())
    }
}

impl SimdLevel {
    /// Returns all the instruction sets that this processor has, slowest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            best.as_sse2().map(Level::Sse2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2),
            best.as_avx512().map(Level::Avx512),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [Some(best)];
        levels.into_iter().flatten().map(Self).collect()
    }
}

impl super::World {
    /// Runs on `level` instead of the fastest instruction set.
    pub fn set_simd_level(&mut self, level: SimdLevel) {
        self.simd = level;
    }
}
