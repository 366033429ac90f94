//! How far a surface is from a coarser one through some of its own samples.

use glam::UVec2;

use super::grid::Grid;
use super::region::{HeightRange, Region, coordinates, tile_count};
use super::surface::{crease, height_in_cell};

/// The furthest that the surface through some heights is from the one through every `step`th, and the last.
pub(crate) fn thinning_error(heights: &Grid<f32>, step: u32) -> f32 {
    let cells = heights.size() - 1;
    let whole = cells / step;
    let mut greatest = in_whole_cells(heights, step);
    for cell in coordinates(tile_count(cells, step)).filter(|cell| cell.cmpge(whole).any()) {
        let HeightRange { low, high } = departure(heights, Region::tile(cell, step, cells));
        greatest = greatest.max(high).max(-low);
    }
    greatest
}

/// As [`thinning_error`], in the coarse cells that are not cut off. Their edges follow the fine ones, so only the samples
/// count.
fn in_whole_cells(heights: &Grid<f32>, step: u32) -> f32 {
    let whole = (heights.size() - 1) / step;
    if whole.min_element() == 0 {
        return 0.0;
    }
    let mut band = Band::new(whole.x, step);
    let mut greatest: f32 = 0.0;
    for north in (0..whole.y).map(|cell| cell * step) {
        band.lay_between(heights.row(north), heights.row(north + step));
        for down in 0..=step {
            greatest =
                greatest.max(band.greatest_distance(heights.row(north + down), down as f32 / step as f32));
        }
    }
    greatest
}

/// A row of coarse cells, as the terms of [`height_in_cell`] for each column of samples. So one loop crosses all the
/// cells, and is vectorised.
struct Band {
    step: usize,
    /// How far across its cell each column lies, from 0 to 1.
    across: Vec<f32>,
    north_west: Vec<f32>,
    east_rise: Vec<f32>,
    south_rise: Vec<f32>,
    /// How far the south-east corner is above the plane of the other three.
    twist: Vec<f32>,
}

impl Band {
    fn new(cells: u32, step: u32) -> Self {
        let step = step as usize;
        let columns = cells as usize * step + 1;
        let mut across = Vec::from_iter((0..columns).map(|column| (column % step) as f32 / step as f32));
        // The last column ends a cell, and starts none.
        across[columns - 1] = 1.0;
        let zeros = || vec![0.0; columns];
        Self { step, across, north_west: zeros(), east_rise: zeros(), south_rise: zeros(), twist: zeros() }
    }

    /// Puts the cells' corners on two rows of samples.
    fn lay_between(&mut self, north: &[f32], south: &[f32]) {
        for west in (0..self.across.len() - 1).step_by(self.step) {
            let east = west + self.step;
            let north_rise = north[east] - north[west];
            self.north_west[west..=east].fill(north[west]);
            self.east_rise[west..=east].fill(north_rise);
            self.south_rise[west..=east].fill(south[west] - north[west]);
            self.twist[west..=east].fill(south[east] - south[west] - north_rise);
        }
    }

    /// The furthest that a row of samples is from the cells. It lies so far `down` them, from 0 to 1.
    fn greatest_distance(&self, row: &[f32], down: f32) -> f32 {
        let count = self.across.len();
        let [row, north_west, east_rise, south_rise, twist] =
            [row, &self.north_west, &self.east_rise, &self.south_rise, &self.twist]
                .map(|terms| &terms[..count]);
        let mut greatest = 0;
        for i in 0..count {
            let past_diagonal = (self.across[i] - (1.0 - down)).max(0.0);
            let rise = east_rise[i] * self.across[i] + south_rise[i] * down + twist[i] * past_diagonal;
            // The bits of floats that are not negative sort as the floats do, and whole numbers are vectorised.
            greatest = greatest.max((row[i] - north_west[i] - rise).abs().to_bits());
        }
        f32::from_bits(greatest)
    }
}

/// How far the surface goes below and above the two triangles through a region's corners.
pub(crate) fn departure(heights: &Grid<f32>, region: Region) -> HeightRange {
    let corners = region.corners().map(|corner| f64::from(heights[corner]));
    let cells = region.cells();
    let per_sample = cells.as_dvec2().recip();
    let mut low = 0.0_f64;
    let mut high = 0.0_f64;
    for row in 0..=cells.y {
        let samples = &heights.row(region.first.y + row)[region.first.x as usize..=region.last.x as usize];
        for (column, &height) in (0_u32..).zip(samples) {
            let within = UVec2::new(column, row).as_dvec2() * per_sample;
            let departure = f64::from(height) - height_in_cell(corners, within);
            low = low.min(departure);
            high = high.max(departure);
        }
    }
    // The diagonal of an oblong passes between samples, where its crease can add this much.
    let crease = if cells.x == cells.y { 0.0 } else { crease(corners, per_sample.max_element()) };
    HeightRange { low: (low + crease.min(0.0)) as f32, high: (high + crease.max(0.0)) as f32 }
}
