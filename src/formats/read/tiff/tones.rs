//! What a sample of a TIFF's pixels says about its bands: their black and white, and whether the fourth is an alpha.

use crate::formats::map::Sample;

/// This share of a deep picture's values is darker than its black, and as many are brighter than its white. Otherwise one
/// cloud would leave the land dark.
const CLIPPED_SHARE: f64 = 0.02;
/// If the median is under this share of the way from black to white, as beside snow, the dark tones are lifted.
const DARK_MEDIAN: f32 = 0.15;
/// An alpha has few values, or is nearly all opaque, or fades away: of its other values, a share is under a share of opaque.
const FEW_VALUES: usize = 16;
const MIN_OPAQUE_SHARE: f64 = 0.9;
const MIN_FADED_SHARE: f64 = 0.01;
const FADED: f32 = 0.02;

/// The values that are shown as black and as white.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tones {
    sample: Sample,
    pub black: f32,
    pub white: f32,
    median: f32,
}

impl Tones {
    /// The tones of samples of over 8 bits, from some of their values.
    pub(super) fn of(mut values: Vec<f32>, sample: Sample) -> Self {
        values.sort_unstable_by(f32::total_cmp);
        let quantile =
            |share: f64| values.get((share * values.len() as f64) as usize).copied().unwrap_or(0.0);
        let [black, median, white] = [CLIPPED_SHARE, 0.5, 1.0 - CLIPPED_SHARE].map(quantile);
        // An image editor uses all 16 bits. A satellite's land is far darker, even if its snow is not.
        let most = f32::from(u16::MAX);
        if sample == Sample::U16 && white > most / 2.0 && median > most / 4.0 {
            return Self { sample, black: 0.0, white: most, median };
        }
        if black == white {
            return Self { sample, black: black.min(0.0), white: white.max(1.0), median };
        }
        Self { sample, black, white, median }
    }

    pub(super) fn is_whole_range(self) -> bool {
        self.black == 0.0 && self.white == f32::from(u16::MAX)
    }

    /// Tones that serve for both pictures, so that no seam shows between them.
    pub fn shared_with(self, other: Self) -> Self {
        if other.sample != self.sample {
            return self;
        }
        Self {
            sample: self.sample,
            black: self.black.min(other.black),
            white: self.white.max(other.white),
            median: self.median.min(other.median),
        }
    }

    #[inline]
    pub(super) fn level(self, value: f32) -> u8 {
        let share = |value: f32| ((value - self.black) / (self.white - self.black)).max(0.0);
        let brightness = if share(self.median) < DARK_MEDIAN { share(value).sqrt() } else { share(value) };
        (brightness * 255.0 + 0.5) as u8
    }
}

/// Programs mark the fourth band of any 8-bit picture as alpha, though an aerial photo's is infrared.
pub(super) fn is_alpha(mut values: Vec<f32>) -> bool {
    values.sort_unstable_by(f32::total_cmp);
    let opaque = values.last().copied().unwrap_or(0.0);
    let others = values.partition_point(|&value| value < opaque) as f64;
    let is_mostly_opaque = others <= (1.0 - MIN_OPAQUE_SHARE) * values.len() as f64;
    let fades_away =
        values.partition_point(|&value| value <= FADED * opaque) as f64 >= MIN_FADED_SHARE * others;
    values.dedup();
    values.len() <= FEW_VALUES || is_mostly_opaque || fades_away
}
