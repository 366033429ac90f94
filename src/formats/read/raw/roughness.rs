//! How rough a headerless file is when read in some way. The right reading is the smoothest.

use std::io::Read;

use glam::UVec2;

use crate::formats::map::{ByteOrder, Input, RawFormat, Result, VOID_MAGNITUDE};

/// A row is judged by at most this many samples, which bounds the memory that a wild size can ask for.
const MAX_COLUMNS: u32 = 1 << 16;

/// Heights have magnitudes like these. Bytes in the wrong order make floats of any magnitude.
const CREDIBLE: std::ops::Range<f32> = 1e-20..1e12;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    Glance,
    Thorough,
}

/// Differences between samples, as means.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Roughness {
    /// Between neighbours in a row.
    pub across: f64,
    /// Between neighbours in a column.
    pub down: f64,
    /// Between bytes that are four apart in a row; measured only for 8-bit samples.
    pub four_across: Option<f64>,
    /// The share of samples that are neither void nor credible as heights.
    pub wild: f64,
    /// Whether 16 big-endian bits gave what a picture of 8 would. Such a file is more often 8 bits widened.
    is_dwarfed: bool,
}

impl Roughness {
    /// Measures pairs of neighbouring rows, spread over the file.
    pub fn measure(input: &Input, size: UVec2, format: RawFormat, effort: Effort) -> Result<Self> {
        let most_pairs = if effort == Effort::Glance { 32 } else { 8192 };
        let mut bytes = vec![0; size.x.min(MAX_COLUMNS) as usize * format.bytes() as usize];
        let mut upper = Vec::new();
        let mut lower = Vec::new();
        let [mut across, mut down, mut four_across, mut wild] = [Mean::default(); 4];
        let mut highest = 0.0_f32;
        let stride = size.y.div_ceil(most_pairs);
        for row in (stride / 2..size.y).step_by(stride as usize) {
            for (row, values) in [(row, &mut upper), ((row + 1).min(size.y - 1), &mut lower)] {
                input.at(u64::from(row) * u64::from(size.x) * format.bytes()).read_exact(&mut bytes)?;
                format.sample().decode(format.order(), &bytes, values);
            }
            highest = upper.iter().fold(highest, |highest, sample| highest.max(sample.abs()));
            across.add_differences(&upper, &upper[1..]);
            down.add_differences(&upper, if row + 1 < size.y { &lower } else { &[] });
            if format == RawFormat::U8 {
                four_across.add_differences(&upper, upper.get(4..).unwrap_or_default());
            } else if format.sample().is_float() {
                wild.sum += upper.iter().filter(|sample| is_wild(sample.abs())).count() as f64;
                wild.count += upper.len() as u64;
            }
        }
        Ok(Self {
            across: across.get(),
            down: down.get(),
            four_across: (four_across.count > 0).then(|| four_across.get()),
            wild: wild.get(),
            is_dwarfed: format.bytes() == 2
                && format.order() == ByteOrder::Big
                && (128.0..256.0).contains(&highest),
        })
    }

    /// Lower is likelier to be the right reading.
    pub fn rank(&self) -> (bool, f64) {
        (self.is_wild(), (self.across + self.down) * if self.is_dwarfed { 512.0 } else { 1.0 })
    }

    pub fn is_wild(&self) -> bool {
        self.wild > 0.0 && (self.wild > 0.1 || self.across < f64::from(CREDIBLE.start))
    }

    /// In land, samples differ more the further apart they are. The bytes of floats do not.
    pub fn is_noise(&self) -> bool {
        self.four_across.is_some_and(|four_across| self.across > four_across)
    }

    /// A wrong width tears the columns apart; a wrong sample size, the rows. Neither makes a perfect ramp.
    pub fn is_lopsided(&self) -> bool {
        let smoother = self.across.min(self.down);
        let rougher = self.across.max(self.down);
        smoother > 0.0 && rougher > 10.0 * smoother
    }
}

fn is_wild(magnitude: f32) -> bool {
    magnitude > 0.0 && magnitude < VOID_MAGNITUDE && !CREDIBLE.contains(&magnitude)
}

#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f64,
    count: u64,
}

impl Mean {
    /// Leaves out voids.
    fn add_differences(&mut self, these: &[f32], those: &[f32]) {
        for (a, b) in
            these.iter().zip(those).filter(|(a, b)| a.abs() < VOID_MAGNITUDE && b.abs() < VOID_MAGNITUDE)
        {
            self.sum += f64::from((a - b).abs());
            self.count += 1;
        }
    }

    fn get(self) -> f64 {
        self.sum / self.count.max(1) as f64
    }
}
