//! The land as one surface texture sees it.
//!
//! Light depends on the heights a little way outside a texture. At the texture's own stride those lie in eight more
//! tiles, each to be decoded for a thin strip. So they are taken from the next coarser level, which the shadows read
//! anyway. That moves a height by a share of a texel, and no texel above a stride of 1 is much larger than a pixel.

use glam::UVec2;

use crate::terrain::{Grid, HeightRange, LandReader, Region, Sampling, Scale, Source, SourceError, Surface};

pub(super) struct Framed<'a> {
    pub land: &'a LandReader<'a>,
    /// The texture's samples. It starts at a multiple of its stride.
    pub frame: Sampling,
}

impl Source for Framed<'_> {
    fn cells(&self) -> UVec2 {
        self.land.cells()
    }

    fn scale(&self) -> Scale {
        self.land.scale()
    }

    fn range(&self) -> HeightRange {
        self.land.range()
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        let frame = self.frame.region;
        let inside = Region { first: region.first.max(frame.first), last: region.last.min(frame.last) };
        if stride == 1 || stride != self.frame.stride || inside == region {
            return self.land.samples(region, stride);
        }
        let coarse_stride = 2 * stride;
        let coarse = Region {
            first: region.first / coarse_stride * coarse_stride,
            last: region.last.map(|last| last.next_multiple_of(coarse_stride)).min(self.cells()),
        };
        let coarse_heights = self.land.samples(coarse, coarse_stride)?;
        let surface = Surface::new(&coarse_heights, coarse_stride, coarse.cells());

        let wanted = Sampling { region, stride };
        let exact = Sampling { region: inside, stride };
        let corner = (inside.first - region.first) / stride;
        let mut heights = Grid::filled(wanted.size(), 0.0);
        heights.paste(&self.land.heights(exact), corner);
        let end = corner + exact.size();
        for row in 0..wanted.size().y {
            let known = if (corner.y..end.y).contains(&row) { corner.x..end.x } else { 0..0 };
            for column in (0..known.start).chain(known.end..wanted.size().x) {
                let at = UVec2::new(column, row);
                heights[at] = surface.height_at((wanted.position(at) - coarse.first).as_dvec2()) as f32;
            }
        }
        Ok(heights)
    }

    fn gaps(&self, region: Region, stride: u32) -> Result<Option<Grid<bool>>, SourceError> {
        self.land.gaps(region, stride)
    }
}
