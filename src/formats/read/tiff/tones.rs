//! What a sample of a TIFF's pixels says about its bands: their black and white, and whether the fourth is an alpha.

use crate::formats::map::Sample;

/// This share of a deep picture's values is darker than its black, and as many are brighter than its white. Otherwise one
/// cloud would leave the land dark.
const CLIPPED_SHARE: f64 = 0.02;
/// An alpha is clear or at its most opaque in this share of the pixels, or has few values. An infrared band does neither.
const MIN_FLAT_SHARE: f64 = 0.1;
const FEW_VALUES: usize = 16;

/// The values that are shown as black and as white.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tones {
    pub sample: Sample,
    pub black: f32,
    pub white: f32,
}

impl Tones {
    /// For samples of over 8 bits, from some of their values.
    pub(super) fn of(mut values: Vec<f32>, sample: Sample) -> Self {
        values.sort_unstable_by(f32::total_cmp);
        let clipped = (CLIPPED_SHARE * values.len() as f64) as usize;
        let black = values.get(clipped).copied().unwrap_or(0.0);
        let white = values.iter().rev().nth(clipped).copied().unwrap_or(0.0);
        // An image editor uses all 16 bits, and a satellite's sensor far fewer.
        if sample == Sample::U16 && white > f32::from(u16::MAX / 2) {
            return Self { sample, black: 0.0, white: u16::MAX.into() };
        }
        if black == white {
            return Self { sample, black: black.min(0.0), white: white.max(1.0) };
        }
        Self { sample, black, white }
    }

    pub(super) fn is_whole_range(self) -> bool {
        self.black == 0.0 && self.white == f32::from(u16::MAX)
    }

    /// Tones that serve for both pictures, so that no seam shows between them.
    pub fn shared_with(self, other: Self) -> Self {
        if other.sample != self.sample {
            return self;
        }
        Self { black: self.black.min(other.black), white: self.white.max(other.white), ..self }
    }

    #[inline]
    pub(super) fn level(self, value: f32) -> u8 {
        ((value - self.black) / (self.white - self.black) * 255.0 + 0.5) as u8
    }
}

/// Programs mark the fourth band of any 8-bit picture as alpha, though an aerial photo's is infrared.
pub(super) fn is_alpha(mut values: Vec<f32>) -> bool {
    values.sort_unstable_by(f32::total_cmp);
    let most_opaque = values.last().copied();
    let flat = values.iter().filter(|&&value| value == 0.0 || Some(value) == most_opaque).count();
    let is_flat = flat as f64 >= MIN_FLAT_SHARE * values.len() as f64;
    values.dedup();
    is_flat || values.len() <= FEW_VALUES
}
