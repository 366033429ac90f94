//! Resampling a map to another number of samples, corner sample to corner sample.

use glam::{DAffine2, DVec2, UVec2};

use super::error::{ReadError, Result};
use super::heightmap::Heightmap;
use super::info::{MapInfo, Window};
use super::lazy::LazyMap;
use super::limits;
use super::options::Progress;
use crate::geo::Georeference;
use crate::terrain::{Grid, coordinates};

/// Bilinear, among the samples that are not void. It is void where the nearest sample is.
pub(crate) fn height_between(heights: &Grid<f32>, position: DVec2) -> f32 {
    let first = position.as_uvec2();
    let last = heights.size() - 1;
    let mut sum = 0.0;
    let mut weights = 0.0;
    for corner in [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE] {
        let weight = (1.0 - (position.fract() - corner.as_dvec2()).abs()).element_product();
        let height = heights[(first + corner).min(last)];
        if !height.is_nan() {
            sum += weight * f64::from(height);
            weights += weight;
        }
    }
    if heights[position.round().as_uvec2().min(last)].is_nan() { f32::NAN } else { (sum / weights) as f32 }
}

impl LazyMap {
    /// Resamples the map to this many columns and rows over the same ground, corner sample to corner sample.
    ///
    /// # Errors
    /// If the map or `size` has a side of fewer than 2 samples, if `size` is too large to hold, or if the map cannot
    /// be read.
    pub fn resized(&self, size: UVec2, progress: &Progress) -> Result<Heightmap> {
        if size.min_element() < 2 {
            return Err(ReadError::option("a resized map needs two rows and two columns"));
        }
        limits::check_size(size)?;
        let old_cells = (self.info.size() - 1).as_dvec2();
        let cells = (size - 1).as_dvec2();
        if old_cells.min_element() == 0.0 {
            return Err(ReadError::option("a map of one row or column cannot be resized"));
        }
        let mut samples = limits::zeroed_grid(size)?;
        for (region, done) in self.blocks() {
            let block = self.read(region)?;
            let [from, to] = [region.first, region.last].map(|at| at.as_dvec2() * cells / old_cells);
            let first = from.ceil().as_uvec2();
            let end = to.as_uvec2() + 1;
            for at in coordinates(end.saturating_sub(first)).map(|at| first + at) {
                samples[at] = height_between(
                    &block,
                    (at.as_dvec2() * old_cells / cells - region.first.as_dvec2()).max(DVec2::ZERO),
                );
            }
            progress.report(done);
        }
        let mut info = self.info.resized(size);
        info.measure(&samples);
        Ok(Heightmap { info, samples })
    }
}

impl MapInfo {
    fn resized(&self, size: UVec2) -> Self {
        // One new cell is this many old ones.
        let step = (self.size() - 1).as_dvec2() / (size - 1).as_dvec2();
        let place = self.place.clone().map(|place| {
            let transform = if self.has_position() {
                place.transform * DAffine2::from_scale_angle_translation(step, 0.0, (1.0 - step) / 2.0)
            } else {
                Georeference::local(place.step() * step, size).transform
            };
            Georeference { transform, ..place }
        });
        Self {
            window: Window::uncropped(size),
            guessed_spacing: self.guessed_spacing.map(|spacing| spacing * step),
            place,
            ..self.clone()
        }
    }
}
