//! The choice of vector instructions.

use std::fmt;

use fearless_simd::Level;

/// A set of vector instructions that this CPU has.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel {
    name: &'static str,
    pub(crate) level: Level,
}

impl SimdLevel {
    /// Every level that this CPU has, the fastest first. Never empty.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("avx512", best.as_avx512().map(Level::Avx512)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
            (if cfg!(target_feature = "sse2") { "sse2" } else { "scalar" }, Some(Level::baseline())),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [(if cfg!(target_feature = "neon") { "neon" } else { "portable" }, Some(best))];
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }

    /// Its name, such as `avx2`.
    pub fn name(self) -> &'static str {
        self.name
    }
}

impl Default for SimdLevel {
    /// The fastest.
    fn default() -> Self {
        Self::available()[0]
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}
