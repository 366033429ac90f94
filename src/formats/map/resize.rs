//! Resampling a map to another number of samples, corner sample to corner sample.

use glam::{DAffine2, DVec2, UVec2};

use super::error::{ReadError, Result};
use super::heightmap::{Heightmap, Window};
use super::lazy::LazyMap;
use super::limits;
use super::options::Progress;
use crate::geo::Georeference;
use crate::terrain::{Grid, HeightRange, Region, coordinates};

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
    /// It covers the same ground. Each side of `size` must be 2 or more.
    pub(crate) fn resized(&self, size: UVec2, progress: &Progress) -> Result<Heightmap> {
        limits::check_size(size)?;
        let old_cells = (self.outline.size() - 1).as_dvec2();
        let cells = (size - 1).as_dvec2();
        if old_cells.min_element() == 0.0 {
            return Err(ReadError::Option("a map of one row or column cannot be resized".into()));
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
        let step = old_cells / cells;
        let place = self.outline.place.clone().map(|place| {
            if self.outline.has_position() {
                Georeference {
                    transform: place.transform
                        * DAffine2::from_scale_angle_translation(step, 0.0, (1.0 - step) / 2.0),
                    ..place
                }
            } else {
                Georeference { transform: Georeference::local(place.step() * step, size).transform, ..place }
            }
        });
        let range = HeightRange::of(samples.values()).non_empty();
        Ok(Heightmap {
            voids: samples.values().iter().filter(|height| height.is_nan()).count() as u64,
            window: Window { region: Region::whole(size - 1), whole: size },
            guessed_spacing: self.outline.guessed_spacing.map(|spacing| spacing * step),
            samples,
            range,
            whole_range: range,
            place,
            ..self.outline.clone()
        })
    }
}
