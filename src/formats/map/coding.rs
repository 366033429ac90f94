//! Heights as whole numbers, which is what the tiles of a .drum file compress.

use half::f16;

use crate::terrain::Grid;

/// How a code stands for a height. Neighbouring codes stand for neighbouring heights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Coding {
    Steps(Steps),
    Half,
    Single,
}

/// Evenly spaced heights: `offset + step * code`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Steps {
    pub offset: f64,
    pub step: f64,
}

impl Steps {
    fn height(self, code: i32) -> f32 {
        (self.offset + self.step * f64::from(code)) as f32
    }
}

impl Coding {
    pub fn steps(self) -> Option<Steps> {
        if let Self::Steps(steps) = self { Some(steps) } else { None }
    }

    /// The code of the nearest height that has one.
    #[inline]
    pub fn code(self, height: f32) -> i32 {
        match self {
            Self::Steps(Steps { offset, step }) => {
                let steps = (f64::from(height) - offset) / step;
                // `round` is a call into the C library on older processors.
                (steps + 0.5_f64.copysign(steps)) as i32
            }
            Self::Half => in_order(f16::from_f32(height).to_bits().cast_signed().into(), i16::MAX.into()),
            Self::Single => in_order(height.to_bits().cast_signed(), i32::MAX),
        }
    }

    #[inline]
    pub fn height(self, code: i32) -> f32 {
        match self {
            Self::Steps(steps) => steps.height(code),
            Self::Half => f16::from_bits(in_order(code, i16::MAX.into()) as u16).to_f32(),
            Self::Single => f32::from_bits(in_order(code, i32::MAX).cast_unsigned()),
        }
    }

    /// The common case has a loop of its own, which is vectorised.
    pub fn heights(self, codes: Grid<i32>) -> Grid<f32> {
        match self {
            Self::Steps(steps) => codes.map(|code| steps.height(code)),
            _ => codes.map(|code| self.height(code)),
        }
    }

    /// Whether each height comes back with every bit as it was. Voids are left out.
    pub fn keeps(self, heights: &[f32]) -> bool {
        heights
            .iter()
            .all(|&height| height.is_nan() || self.height(self.code(height)).to_bits() == height.to_bits())
    }
}

/// The bits of negative floats count downwards. This turns them round, or back again.
fn in_order(bits: i32, magnitude: i32) -> i32 {
    if bits < 0 { bits ^ magnitude } else { bits }
}
