//! Chooses the instruction set and the number of lanes at run time.

use fearless_simd::{Fallback, Level};

use super::{Lanes, MAX_LANES, Scalar, Wide};
use crate::error::{Error, Result, unknown};

/// Work that is written once for all lanes. It stands in for a generic closure.
pub trait LaneJob {
    /// What the work gives.
    type Output;
    /// Does the work.
    fn run<L: Lanes>(self, lanes: L) -> Self::Output;
}

/// An instruction set that this processor has. Results never depend on it.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel(Level);

/// Level names with their vector widths in bits, widest first.
const NAMES: [(&str, u32); 5] = [("avx512", 512), ("avx2", 256), ("sse", 128), ("neon", 128), ("scalar", 0)];

impl SimdLevel {
    /// The level that every processor has.
    pub const SCALAR: Self = Self(Level::Fallback(Fallback::new()));

    /// Every level of this processor, best first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        let levels = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            best.as_avx512().map(Level::Avx512),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            best.as_avx2().map(Level::Avx2),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            best.as_sse4_2().map(Level::Sse4_2),
            #[cfg(target_arch = "aarch64")]
            best.as_neon().map(Level::Neon),
            Some(Self::SCALAR.0),
        ];
        levels.into_iter().flatten().map(Self).collect()
    }

    /// The best level that the variable `EVOTEAM_SIMD` allows.
    pub fn from_env() -> Result<Self> {
        let cap = std::env::var_os("EVOTEAM_SIMD").unwrap_or_default().to_string_lossy().trim().to_lowercase();
        let width = |name: &str| NAMES.iter().find(|(known, _)| *known == name).map(|(_, bits)| *bits);
        let limit = if cap.is_empty() { Some(u32::MAX) } else { width(&cap) };
        let allowed = Self::available().into_iter().find(|level| width(level.name()) <= limit);
        allowed.ok_or_else(|| Error::Input(format!("EVOTEAM_SIMD: {}", unknown("level", &cap, NAMES.map(|n| n.0)))))
    }

    /// The name that `EVOTEAM_SIMD` knows it by.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "avx512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "avx2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => "sse",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
            _ => "scalar",
        }
    }

    /// The most episodes that [`dispatch`](Self::dispatch) has lanes for.
    pub fn most_lanes(self) -> usize {
        match self.name() {
            "scalar" => 4,
            "sse" => 16,
            _ => MAX_LANES,
        }
    }

    /// Runs `job` on the fewest lanes that hold `episodes`. Each arm compiles every world once more, so only the
    /// levels that users run have several widths.
    pub fn dispatch<J: LaneJob>(self, episodes: usize, job: J) -> J::Output {
        assert!(episodes <= self.most_lanes(), "{episodes} episodes do not fit the lanes of {}", self.name());
        match (self.0, episodes) {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (Level::Avx512(simd), ..=16) => job.run(Wide::<_, 1>(simd)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (Level::Avx512(simd), _) => job.run(Wide::<_, 2>(simd)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (Level::Avx2(simd), ..=8) => job.run(Wide::<_, 1>(simd)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (Level::Avx2(simd), ..=24) => job.run(Wide::<_, 3>(simd)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (Level::Avx2(simd), _) => job.run(Wide::<_, 4>(simd)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (Level::Sse4_2(simd), _) => job.run(Wide::<_, 4>(simd)),
            #[cfg(target_arch = "aarch64")]
            (Level::Neon(simd), ..=8) => job.run(Wide::<_, 2>(simd)),
            #[cfg(target_arch = "aarch64")]
            (Level::Neon(simd), ..=24) => job.run(Wide::<_, 6>(simd)),
            #[cfg(target_arch = "aarch64")]
            (Level::Neon(simd), _) => job.run(Wide::<_, 8>(simd)),
            _ => job.run(Scalar::new()),
        }
    }
}
