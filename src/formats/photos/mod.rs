//! Pictures of any size, each put where it belongs on a map, and read as they come into view.

mod placing;
mod pyramid;
mod store;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use glam::{DVec2, UVec2};

use self::placing::Placing;
use self::pyramid::Pyramid;
use self::store::TileStore;
use super::land::OpenedLand;
use super::map::{Guess, Progress, ReadError, Result, limits};
use super::read::{PhotoFile, PhotoPixels};
use crate::bake::{Imagery, filtered, over};
use crate::geo::box_round;
use crate::gl::Rgba;
use crate::terrain::{Grid, Region, coordinates, tile_count};

/// The warp is exact at the corners of squares of this many texels, and bilinear within them.
const BLOCK: u32 = 16;
/// In pixels.
const MARGIN: f64 = 0.05;

/// Pictures for [`Paints::imagery`](crate::Paints::imagery).
pub struct Photos {
    /// What had to be assumed, in placing them.
    pub guesses: Vec<Guess>,
    /// The uppermost first.
    photos: Vec<Photo>,
    failure: OnceLock<ReadError>,
}

struct Photo {
    path: PathBuf,
    size: DVec2,
    placing: Placing,
    pyramid: Pyramid,
}

impl Photos {
    /// Each is a GeoTIFF, or a picture with a world file, or with none to cover the whole map. A later one lies over an
    /// earlier one. Those without tiles and overviews are read once now, into a nameless file in `scratch`.
    ///
    /// # Errors
    /// [`ReadError::InFile`], if one cannot be read, or if none shows any of the map. One of several that misses it is
    /// left out, with a guess that says so.
    pub fn open(paths: &[PathBuf], map: &OpenedLand, scratch: &Path, progress: &Progress) -> Result<Self> {
        let (store, mut photos, mut guesses, mut first_miss) =
            (Arc::new(TileStore::new(scratch)), Vec::new(), Vec::new(), None);
        for (number, path) in paths.iter().enumerate() {
            let file = PhotoFile::open(path).map_err(|error| error.in_file(path))?;
            let mut note = |text: String| guesses.push(Guess::new(format!("{}: {text}", path.display()), ""));
            match Placing::new(file.place.as_ref(), file.size, map) {
                Ok((placing, guess)) => {
                    guess.into_iter().for_each(|guess| note(guess.assumed));
                    let (size, whole, count) = (file.size.as_dvec2(), progress.clone(), paths.len() as f64);
                    let progress = Progress::new(move |share| whole.report((number as f64 + share) / count));
                    let pyramid = Pyramid::new(number, file, placing.pixels, store.clone(), &progress);
                    photos.push(Photo {
                        path: path.clone(),
                        size,
                        placing,
                        pyramid: pyramid.map_err(|error| error.in_file(path))?,
                    });
                }
                Err(miss) => {
                    note(format!("left out, since {miss}"));
                    first_miss.get_or_insert(miss.in_file(path));
                }
            }
        }
        photos.reverse();
        first_miss
            .filter(|_| photos.is_empty())
            .map_or(Ok(Self { guesses, photos, failure: OnceLock::new() }), Err)
    }

    /// Why some part that came into view could not be read. The ground shows there instead.
    pub fn failure(&self) -> Option<&ReadError> {
        self.failure.get()
    }

    /// Whether a file is a JPEG or a PNG with no place, and small enough for [`read_texture`](super::read_texture).
    pub(crate) fn is_plain_picture(path: &Path) -> bool {
        use image::ImageFormat::{Jpeg, Png};
        let is_plain = |file: PhotoFile| {
            matches!(file.pixels, PhotoPixels::Bitmap(_, Jpeg | Png))
                && file.place.is_none()
                && limits::area(file.size) <= 8192 * 8192
        };
        matches!(
            image::ImageReader::open(path)
                .and_then(image::ImageReader::with_guessed_format)
                .map(|reader| reader.format()),
            Ok(Some(Jpeg | Png))
        ) && PhotoFile::open(path).is_ok_and(is_plain)
    }

    fn over(&self, low: DVec2, high: DVec2) -> impl Iterator<Item = &Photo> {
        self.photos.iter().filter(move |photo| {
            photo.placing.covered[0].cmple(high).all() && low.cmple(photo.placing.covered[1]).all()
        })
    }
}

impl Imagery for Photos {
    fn density(&self, north_west: DVec2, south_east: DVec2) -> f64 {
        self.over(north_west, south_east).map(|photo| photo.placing.density).fold(0.0, f64::max)
    }

    fn paint(&self, first: DVec2, step: DVec2, texels: &mut Grid<Rgba>) {
        let (blocks, last) = (tile_count(texels.size(), BLOCK), texels.size() - 1);
        for photo in self.over(first, first + last.as_dvec2() * step) {
            let pixels = Grid::from_fn(blocks + 1, |at| {
                photo.placing.warp.pixel_at(first + (at * BLOCK).as_dvec2() * step)
            });
            for at in coordinates(blocks) {
                let [Some(nw), Some(ne), Some(sw), Some(se)] =
                    Region { first: at, last: at + 1 }.corners().map(|corner| pixels[corner])
                else {
                    continue;
                };
                let block = Region { first: at * BLOCK, last: ((at + 1) * BLOCK - 1).min(last) };
                let longest =
                    [ne - nw, sw - nw, se - ne, se - sw].map(DVec2::length).into_iter().fold(0.0, f64::max);
                // Across the meridian opposite a picture's middle, its pixels jump by a whole turn.
                let painted = if longest > photo.size.x / 2.0 {
                    coordinates(block.cells() + 1).map(|at| block.first + at).try_for_each(|at| {
                        let Some(pixel) = photo.placing.warp.pixel_at(first + at.as_dvec2() * step) else {
                            return Ok(());
                        };
                        photo.paint_under(
                            texels,
                            Region { first: at, last: at },
                            [pixel; 4],
                            photo.placing.density * step.max_element(),
                        )
                    })
                } else {
                    photo.paint_under(texels, block, [nw, ne, sw, se], longest / f64::from(BLOCK))
                };
                if let Err(error) = painted {
                    self.failure.get_or_init(|| error.in_file(&photo.path));
                }
            }
        }
    }
}

impl Photo {
    /// `corners` are the pixels at those of a whole block. A texel is `footprint` pixels long.
    fn paint_under(
        &self,
        texels: &mut Grid<Rgba>,
        block: Region,
        corners: [DVec2; 4],
        footprint: f64,
    ) -> Result<()> {
        let ([nw, ne, sw, se], side) = (corners, f64::from(BLOCK));
        let Some([low, high]) = box_round(corners.into_iter())
            .filter(|[low, high]| low.cmple(self.size).all() && high.min_element() >= 0.0)
        else {
            return Ok(());
        };
        let (level, scale) = self.pyramid.level_for(footprint);
        let (first, pixels) = self.pyramid.read_round(level, low / scale, high.min(self.size) / scale)?;
        for at in coordinates(block.cells() + UVec2::ONE) {
            let (share, texel) = (at.as_dvec2() / side, &mut texels[block.first + at]);
            let pixel = nw.lerp(ne, share.x).lerp(sw.lerp(se, share.x), share.y);
            // The margin keeps the map's own edge, and the seam between two pictures, from showing.
            if texel[3] < u8::MAX && pixel.min_element() >= -MARGIN && pixel.cmple(self.size + MARGIN).all() {
                *texel = over(*texel, filtered(&pixels, (pixel / scale - first.as_dvec2()).as_vec2()));
            }
        }
        Ok(())
    }
}
