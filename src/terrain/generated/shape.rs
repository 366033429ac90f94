//! The height that generated land aims for at each sample.
//!
//! Ranges wind between plains, and peaks rise from them. Gullies then run down every slope, and smaller ones
//! down the sides of those, which makes the branching ridges and valleys that water leaves.

use glam::{UVec2, Vec2};

use super::noise::{NoiseLattice, Sloped};

/// Metres between samples.
pub(super) const SPACING: f32 = 12.0;

/// No height is above this, or below 0.
pub(super) const HIGHEST: f32 = 3000.0;
const HEADROOM: f32 = 500.0;

/// Samples that are worked out together, so that the compiler can use vector instructions.
pub(super) const BATCH: usize = 32;

/// A range passes through this sample, so that even a small map has mountains.
const ON_A_RANGE: UVec2 = UVec2::new(420, 330);

/// Octaves, as the side of a cell in samples and a weight. Highlands follow the line where the first sum is 0,
/// and within them ranges follow that of the second.
const HIGHLANDS: [(f32, f32); 3] = [(190_000.0, 1.0), (43_000.0, 0.6), (11_000.0, 0.4)];
const RANGES: [(f32, f32); 2] = [(3300.0, 1.0), (1100.0, 0.55)];
const PEAKS: [(f32, f32); 2] = [(370.0, 1.0), (140.0, 0.33)];

/// Samples from one gully to the next, and the steepness of its sides as a share of the slope that it cuts.
const GULLIES: [(f32, f32); 6] =
    [(200.0, 1.0), (95.0, 0.85), (45.0, 0.7), (21.5, 0.52), (10.2, 0.35), (4.9, 0.2)];

#[derive(Clone, Debug)]
pub(super) struct Shape {
    highlands: [(NoiseLattice, f32); HIGHLANDS.len()],
    ranges: [(NoiseLattice, f32); RANGES.len()],
    peaks: [(NoiseLattice, f32); PEAKS.len()],
    gullies: [(NoiseLattice, f32); GULLIES.len()],
}

/// A [`Sloped`] for each place, laid out for vector instructions.
#[derive(Default)]
struct Batch {
    values: [f32; BATCH],
    east: [f32; BATCH],
    south: [f32; BATCH],
}

impl Shape {
    pub fn new(seed: u64) -> Self {
        let mut key = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut octave = |(side, weight): (f32, f32)| {
            key = key.wrapping_add(1);
            (NoiseLattice::new(key, side, ON_A_RANGE), weight)
        };
        Self {
            highlands: HIGHLANDS.map(&mut octave),
            ranges: RANGES.map(&mut octave),
            peaks: PEAKS.map(&mut octave),
            gullies: GULLIES.map(&mut octave),
        }
    }

    /// Heights in metres, for up to a batch of samples.
    pub fn heights(&self, places: &[UVec2]) -> [f32; BATCH] {
        let [mut highlands, mut ranges, mut peaks, mut land] = std::array::from_fn(|_| Batch::default());
        for (lattice, weight) in &self.highlands {
            highlands.add(places, |_, at, _| Sloped::level(lattice.hills(at).value * weight));
        }
        for (sum, octaves) in [(&mut ranges, &self.ranges), (&mut peaks, &self.peaks)] {
            for (lattice, weight) in octaves {
                sum.add(places, |_, at, _| lattice.hills(at).times(*weight));
            }
        }
        land.add(places, |lane, _, _| landform(highlands.values[lane], ranges.get(lane), peaks.get(lane)));
        for (lattice, steepness) in &self.gullies {
            land.add(places, |_, at, so_far| gullies(lattice, at, so_far).times(*steepness));
        }
        // The rare summit that would pass the ceiling is lowered, not cut flat.
        land.values.map(|height| {
            let excess = (height - (HIGHEST - HEADROOM)).max(0.0);
            (height - excess * excess / (excess + HEADROOM)).clamp(0.0, HIGHEST)
        })
    }
}

impl Batch {
    #[inline(always)]
    fn get(&self, lane: usize) -> Sloped {
        Sloped { value: self.values[lane], slope: Vec2::new(self.east[lane], self.south[lane]) }
    }

    /// `term` is given a lane, its sample, and the sum there so far.
    #[inline(never)]
    fn add(&mut self, places: &[UVec2], term: impl Fn(usize, UVec2, Sloped) -> Sloped) {
        for (lane, &at) in places[..places.len().min(BATCH)].iter().enumerate() {
            let Sloped { value, slope } = term(lane, at, self.get(lane));
            self.values[lane] += value;
            self.east[lane] += slope.x;
            self.south[lane] += slope.y;
        }
    }
}

/// The land before any gully is cut, from three sums of noise.
#[inline(always)]
fn landform(highlands: f32, ranges: Sloped, peaks: Sloped) -> Sloped {
    let uplift = crest(Sloped::level(highlands + 0.12 * ranges.value), 0.24).value;
    let range = crest(ranges, 0.23).times(uplift);
    let massif = 1400.0 + (1650.0 + 700.0 * peaks.value) * peaks.value;
    let hills = 55.0 + 230.0 * uplift;
    Sloped {
        value: 150.0 + 90.0 * highlands + 200.0 * uplift + massif * range.value + hills * peaks.value,
        slope: massif * range.slope + ((1650.0 + 1400.0 * peaks.value) * range.value + hills) * peaks.slope,
    }
}

/// 1 where some noise is 0, and falling towards 0 once that is past `width`.
#[inline(always)]
fn crest(noise: Sloped, width: f32) -> Sloped {
    let away = noise.value / width;
    let root = 1.0 / (1.0 + away * away);
    Sloped { value: root * root, slope: noise.slope * (-4.0 / width * away * root * root * root) }
}

/// What gullies add to some land. They run down its slope, one to a cell, and fade out on the level.
#[inline(always)]
fn gullies(lattice: &NoiseLattice, at: UVec2, Sloped { value: height, slope }: Sloped) -> Sloped {
    let steepness = (slope.length_squared() + 0.3).sqrt();
    let across = slope.perp() * steepness.recip();
    let wave = lattice.waves(at, across * 0.9);
    let fall = slope.length_squared() / (steepness * (1.0 + steepness / 10.0));
    // Straighter than a cosine, which sharpens both the ridge and the stream.
    let profile = wave.x * (1.35 - 0.6 * wave.y.abs());
    // High up, slopes are worn back and leave their summits pointed.
    let wear = ((height - 700.0) / 2400.0).clamp(0.0, 0.3);
    Sloped { value: fall * lattice.side() / 5.0 * (profile - wear), slope: across * (-1.3 * fall * wave.y) }
}
