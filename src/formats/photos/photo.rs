//! One picture on a map, warped into the texels that lie over it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::collar::Collar;
use super::levels::Levels;
use super::placing::Placing;
use super::store::TileStore;
use crate::bake::{filtered, over};
use crate::formats::map::{Progress, Result};
use crate::formats::read::PhotoFile;
use crate::geo::box_round;
use crate::mipmaps::Rgba;
use crate::pyramid::Request;
use crate::terrain::{Grid, Region, coordinates, tile_count};

/// The warp is exact at the corners of squares of this many texels, and bilinear within them.
const BLOCK: u32 = 16;
/// In texels: how far from true that may put a square's middle.
const MAX_WARP_ERROR: f64 = 0.25;
/// In pixels. It keeps the map's own edge, and the seam between two pictures, from showing.
const MARGIN: f64 = 0.05;

pub(super) struct Photo {
    pub path: PathBuf,
    pub placing: Placing,
    size: DVec2,
    levels: Levels,
    collar: Option<Collar>,
}

impl Photo {
    /// `number` tells its tiles from those of other pictures in the store.
    pub fn new(
        path: &Path,
        number: usize,
        file: PhotoFile,
        placing: Placing,
        store: Arc<TileStore>,
        progress: &Progress,
    ) -> Result<Self> {
        let size = file.size.as_dvec2();
        // Only a picture that was warped into a coordinate system has a collar.
        let filler = if file.place.is_some() { file.filler } else { None };
        let levels = Levels::new(path, number, file, placing.pixels, store, progress)?;
        let collar = match filler {
            Some(filler) => Collar::find(&levels, placing.pixels, filler)?,
            None => None,
        };
        Ok(Self { path: path.into(), placing, size, levels, collar })
    }

    pub fn has_guessed_collar(&self) -> bool {
        self.collar.as_ref().is_some_and(Collar::is_guessed)
    }

    /// Fills what is not yet opaque in texels that start at a world (x, z), `step` apart. It goes on past a part that
    /// cannot be read.
    pub fn paint_under(
        &self,
        texels: &mut Grid<Rgba>,
        first: DVec2,
        step: DVec2,
        request: &Request,
    ) -> Result<()> {
        let pixel_at = |texel: DVec2| self.placing.warp.pixel_at(first + texel * step);
        let blocks = tile_count(texels.size(), BLOCK);
        let corner_pixels = Grid::from_fn(blocks + 1, |at| pixel_at((at * BLOCK).as_dvec2()));
        let mut outcome = Ok(());
        for at in coordinates(blocks) {
            let [Some(nw), Some(ne), Some(sw), Some(se)] =
                Region { first: at, last: at + 1 }.corners().map(|corner| corner_pixels[corner])
            else {
                continue;
            };
            let block = Region { first: at * BLOCK, last: ((at + 1) * BLOCK - 1).min(texels.size() - 1) };
            let sides = [ne - nw, sw - nw, se - ne, se - sw];
            let footprint = sides.map(DVec2::length).into_iter().fold(0.0, f64::max) / f64::from(BLOCK);
            // The warp bends near a pole, and jumps by a whole turn across the meridian opposite a picture's middle.
            let middle = pixel_at((at.as_dvec2() + 0.5) * f64::from(BLOCK));
            let is_bent = middle.is_some_and(|middle| {
                middle.distance((nw + ne + sw + se) / 4.0) > MAX_WARP_ERROR * footprint
            });
            let painted = if is_bent {
                self.paint_each_texel(texels, block, pixel_at, request)
            } else {
                self.paint_block(texels, block, [nw, ne, sw, se], footprint, request)
            };
            outcome = outcome.and(painted);
        }
        outcome
    }

    fn paint_each_texel(
        &self,
        texels: &mut Grid<Rgba>,
        block: Region,
        pixel_at: impl Fn(DVec2) -> Option<DVec2>,
        request: &Request,
    ) -> Result<()> {
        for at in coordinates(block.cells() + 1).map(|at| block.first + at) {
            let Some(pixel) = pixel_at(at.as_dvec2()) else { continue };
            // Of the neighbours on either side, one may be across the jump.
            let nearer = |axis: DVec2| {
                let neighbours = [axis, -axis].into_iter().filter_map(|way| pixel_at(at.as_dvec2() + way));
                neighbours.map(|neighbour| neighbour.distance(pixel)).reduce(f64::min).unwrap_or(0.0)
            };
            let footprint = nearer(DVec2::X).max(nearer(DVec2::Y));
            self.paint_block(texels, Region { first: at, last: at }, [pixel; 4], footprint, request)?;
        }
        Ok(())
    }

    /// `corners` are the pixels at those of a whole block. A texel is `footprint` pixels long.
    fn paint_block(
        &self,
        texels: &mut Grid<Rgba>,
        block: Region,
        corners: [DVec2; 4],
        footprint: f64,
        request: &Request,
    ) -> Result<()> {
        let Some([low, high]) = box_round(corners.into_iter())
            .filter(|[low, high]| low.cmple(self.size).all() && high.min_element() >= 0.0)
        else {
            return Ok(());
        };
        let (level, scale) = self.levels.level_for(footprint);
        // The collar looks at each pixel's neighbours.
        let margin = f64::from(self.collar.is_some());
        let (first, mut pixels) = self.levels.read_round(
            level,
            low / scale - margin,
            high.min(self.size) / scale + margin,
            request,
        )?;
        if let Some(collar) = &self.collar {
            collar.clear(&mut pixels, first, scale);
        }
        let [nw, ne, sw, se] = corners;
        for at in coordinates(block.cells() + UVec2::ONE) {
            let share = at.as_dvec2() / f64::from(BLOCK);
            let pixel = nw.lerp(ne, share.x).lerp(sw.lerp(se, share.x), share.y);
            let texel = &mut texels[block.first + at];
            if texel[3] < u8::MAX && pixel.min_element() >= -MARGIN && pixel.cmple(self.size + MARGIN).all() {
                *texel = over(*texel, filtered(&pixels, (pixel / scale - first.as_dvec2()).as_vec2()));
            }
        }
        Ok(())
    }
}
