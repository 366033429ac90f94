//! The kinds of number that files store.

use std::fmt;

use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub const NATIVE: Self = if cfg!(target_endian = "big") { Self::Big } else { Self::Little };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sample {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    F16,
    F32,
    F64,
}

impl Sample {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// Whether it serves as a level of grey, from black to white.
    pub fn is_grey_level(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32)
    }

    /// The lowest and highest storable sample; for floats, by convention, 0 and 1.
    pub fn storable(self) -> [f64; 2] {
        let count = 2_f64.powi(8 * self.bytes() as i32);
        match self {
            Self::U8 | Self::U16 | Self::U32 => [0.0, count - 1.0],
            Self::I8 | Self::I16 | Self::I32 => [-count / 2.0, count / 2.0 - 1.0],
            Self::F16 | Self::F32 | Self::F64 => [0.0, 1.0],
        }
    }

    /// Replaces `values` with the samples in `bytes`.
    pub fn decode(self, order: ByteOrder, bytes: &[u8], values: &mut Vec<f32>) {
        macro_rules! decode {
            ($type:ty, $to_f32:expr) => {{
                let samples = bytes.as_chunks().0.iter();
                match order {
                    ByteOrder::Little => values.extend(samples.map(|&b| $to_f32(<$type>::from_le_bytes(b)))),
                    ByteOrder::Big => values.extend(samples.map(|&b| $to_f32(<$type>::from_be_bytes(b)))),
                }
            }};
        }
        values.clear();
        match self {
            Self::U8 => decode!(u8, f32::from),
            Self::I8 => decode!(i8, f32::from),
            Self::U16 => decode!(u16, f32::from),
            Self::I16 => decode!(i16, f32::from),
            Self::U32 => decode!(u32, |sample| sample as f32),
            Self::I32 => decode!(i32, |sample| sample as f32),
            Self::F16 => decode!(f16, f32::from),
            Self::F32 => decode!(f32, f32::from),
            Self::F64 => decode!(f64, |sample| sample as f32),
        }
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kind = match self {
            Self::U8 | Self::U16 | Self::U32 => "unsigned",
            Self::I8 | Self::I16 | Self::I32 => "signed",
            Self::F16 | Self::F32 | Self::F64 => "floating-point",
        };
        write!(f, "{}-bit {kind}", 8 * self.bytes())
    }
}

pub(crate) const DEFAULT_NODATA: f32 = -9999.0;
