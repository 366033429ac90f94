//! Regular grids of triangles.

use glam::{DVec2, UVec2};

use crate::terrain::{Region, Surface, coordinates, height_in_cell, tile_count};

/// Evenly spaced points over a map. The last row and column always lie on its edge, so it is covered whole.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lattice {
    pub cells: UVec2,
    step: DVec2,
    map_cells: UVec2,
}

impl Lattice {
    /// A point at every `step`th sample, and at the last.
    pub fn every(step: u32, map_cells: UVec2) -> Self {
        Self { cells: tile_count(map_cells, step), step: DVec2::splat(step.into()), map_cells }
    }

    /// This many equal cells, whose corners may fall between samples.
    pub fn dividing(cells: UVec2, map_cells: UVec2) -> Self {
        Self { cells, step: map_cells.as_dvec2() / cells.as_dvec2(), map_cells }
    }

    /// The position in the map, in samples, of a point of the lattice.
    pub fn position(self, point: UVec2) -> DVec2 {
        (point.as_dvec2() * self.step).min(self.map_cells.as_dvec2())
    }

    /// The height at a position of the triangles through the lattice's points.
    pub fn height_at(self, surface: Surface, position: DVec2) -> f64 {
        let cell = (position / self.step).as_uvec2().min(self.cells - 1);
        let corners @ [first, .., last] =
            Region { first: cell, last: cell + 1 }.corners().map(|point| self.position(point));
        height_in_cell(corners.map(|corner| surface.height_at(corner)), (position - first) / (last - first))
    }

    /// The whole rows of points that a region of samples can affect, and those before and after.
    pub fn rows_over(self, samples: Region) -> Region {
        let Region { first, last } = samples.grown(1);
        let [first, last] = [first.y, last.y].map(|row| (f64::from(row) / self.step.y) as u32);
        Region {
            first: UVec2::new(0, first.min(self.cells.y - 1)),
            last: self.cells.with_y(last + 1).min(self.cells),
        }
    }

    /// Cuts the lattice into as few equal rectangles of at most `max_points` as will cover it.
    pub fn bands(self, max_points: u32) -> impl Iterator<Item = Region> + Clone {
        let cells = self.cells;
        let band_cells = |across: u32| {
            let width = cells.x.div_ceil(across);
            UVec2::new(width, (max_points / (width + 1)).saturating_sub(1).min(cells.y))
        };
        let count = move |band: UVec2| UVec2::new(cells.x.div_ceil(band.x), cells.y.div_ceil(band.y));
        // On a very wide map a band holds few rows, and narrower ones waste fewer points on shared borders.
        let candidates = (1..=cells.x.min(256)).map(band_cells).filter(|band| band.y > 0);
        let band = candidates.min_by_key(|&band| count(band).element_product()).unwrap_or(UVec2::ONE);
        coordinates(count(band))
            .map(move |at| Region { first: at * band, last: ((at + 1) * band).min(cells) })
    }
}

/// The two triangles of the cell whose north-west corner is given, as a strip makes them: split from north-east
/// to south-west, and anticlockwise seen from above.
pub(crate) fn cell_triangles(nw: UVec2) -> [[UVec2; 3]; 2] {
    let ne = nw + UVec2::X;
    let sw = nw + UVec2::Y;
    let se = nw + 1;
    [[nw, sw, ne], [ne, sw, se]]
}

/// The triangles of a rectangle of cells.
pub(crate) fn grid_triangles(cells: UVec2) -> impl Iterator<Item = [UVec2; 3]> + Clone {
    coordinates(cells).flat_map(cell_triangles)
}

/// Each edge of the triangles of a rectangle of cells, once.
pub(crate) fn grid_edges(cells: UVec2) -> impl Iterator<Item = [UVec2; 2]> {
    let east = coordinates(cells + UVec2::Y).map(|at| [at, at + UVec2::X]);
    let south = coordinates(cells + UVec2::X).map(|at| [at, at + UVec2::Y]);
    let diagonals = coordinates(cells).map(|at| [at + UVec2::X, at + UVec2::Y]);
    east.chain(south).chain(diagonals)
}

/// Cells on the side of a block of `tiles` or `geomip`: the largest power of two that 16-bit indices can number.
pub(crate) const BLOCK_SIDE: u32 = 128;
/// A block's levels of detail. Level n has every 2ⁿth sample.
pub(crate) const BLOCK_LEVELS: usize = 8;
