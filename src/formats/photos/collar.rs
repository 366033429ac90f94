//! A photo's collar: the black round it that fills out its rectangle, where the file does not mark that as absent.

use glam::{DVec2, IVec2, UVec2};

use super::levels::Levels;
use crate::formats::map::Result;
use crate::formats::read::Filler;
use crate::mipmaps::Rgba;
use crate::pyramid::Request;
use crate::terrain::{Grid, Region, coordinates};

/// The collar is looked for in a level with at most about twice as many pixels on a side. Those pixels are its cells.
const CELLS: f64 = 256.0;
/// In levels of 255: how far from the filler the collar is at most, without lossy compression's noise and with it.
const TOLERANCE: u8 = 2;
const MAX_NOISE: u8 = 24;
/// JPEG spreads its noise over blocks of this many pixels.
const NOISE_REACH: f64 = 16.0;
/// A photo fills this share of its rectangle, and its outline is at most this many times as long as the rectangle's.
/// Marks or a pattern on a black background do not, and keep their background.
const MIN_PHOTO_SHARE: f64 = 0.02;
const MAX_OUTLINE: f64 = 2.0;
/// Less black than this is a shadow that happens to reach the rim.
const MIN_COLLAR_SHARE: f64 = 0.002;

const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

pub(super) struct Collar {
    filler: Filler,
    /// The cells in the collar or near it. Black anywhere else is a shadow or ink, and stays.
    zone: Grid<bool>,
    /// How far from the filler a pixel of the collar may be.
    tolerance: u8,
    /// The first cell, and the full picture's pixels in one.
    first: UVec2,
    scale: DVec2,
}

impl Collar {
    /// `wanted` is the part of the picture that lies on the map.
    pub fn find(levels: &Levels, wanted: Region, filler: Filler) -> Result<Option<Self>> {
        let (level, scale) = levels.level_for(f64::from(wanted.cells().max_element()) / CELLS);
        let (first, cells) = levels.read_round(
            level,
            wanted.first.as_dvec2() / scale,
            wanted.last.as_dvec2() / scale,
            &Request::default(),
        )?;
        let in_collar = flood_from_rim(cells.size(), |at| distance(cells[at], filler) <= TOLERANCE);
        let is_collar = filler.is_nodata || surrounds_a_photo(&in_collar);
        if !in_collar.values().contains(&true) || !is_collar {
            return Ok(None);
        }
        // A sliver of the collar along the rim is thinner than a cell.
        let mut zone = Grid::from_fn(cells.size(), |at| in_collar[at] || is_on_rim(at, cells.size()));
        let reach = if filler.is_lossy { NOISE_REACH / scale.min_element() } else { 0.0 };
        for _ in 0..reach as u32 + 3 {
            zone = Grid::from_fn(zone.size(), |at| {
                zone[at] || neighbours(at, zone.size()).any(|next| zone[next])
            });
        }
        let tolerance = if filler.is_lossy { noise_limit(&cells, &in_collar, filler) } else { 0 };
        Ok(Some(Self { filler, zone, tolerance, first, scale }))
    }

    /// Whether the file does not name its filler.
    pub fn is_guessed(&self) -> bool {
        !self.filler.is_nodata
    }

    /// Makes the collar transparent in some pixels, which start at `first` in a level of this `scale`.
    pub fn clear(&self, pixels: &mut Grid<Rgba>, first: UVec2, scale: DVec2) {
        let size = pixels.size();
        let is_averaged = scale != DVec2::ONE;
        let is_collar = Grid::from_fn(size, |at| {
            let cell = (((first + at).as_dvec2() + 0.5) * scale / self.scale).as_uvec2();
            let cell = cell.saturating_sub(self.first).min(self.zone.size() - 1);
            self.zone[cell] && distance(pixels[at], self.filler) <= self.tolerance
        });
        for at in coordinates(size) {
            // In a coarser level, the photo's outer pixels have some of the collar in them.
            if is_collar[at] || (is_averaged && neighbours(at, size).any(|next| is_collar[next])) {
                pixels[at] = [0; 4];
            }
        }
    }
}

/// How far from the filler a pixel looks with the filler behind it. The pixel is multiplied by its alpha.
fn distance([red, green, blue, alpha]: Rgba, filler: Filler) -> u8 {
    let expected = (u16::from(filler.level) * u16::from(alpha) / 255) as u8;
    red.abs_diff(expected).max(green.abs_diff(expected)).max(blue.abs_diff(expected))
}

/// Half way from the filler to the darkest third of the photo, so that dark forest is not taken for noise.
fn noise_limit(cells: &Grid<Rgba>, in_collar: &Grid<bool>, filler: Filler) -> u8 {
    let photo = coordinates(cells.size()).filter(|&at| !in_collar[at]);
    let mut distances = Vec::from_iter(photo.map(|at| distance(cells[at], filler)));
    distances.sort_unstable();
    distances.get(distances.len() / 3).map_or(MAX_NOISE, |distance| MAX_NOISE.min(distance / 2))
}

/// The cells that can be reached from the rim through blank ones.
fn flood_from_rim(size: UVec2, is_blank: impl Fn(UVec2) -> bool) -> Grid<bool> {
    let mut flooded = Grid::filled(size, false);
    let mut pending = Vec::from_iter(coordinates(size).filter(|&at| is_on_rim(at, size)));
    while let Some(at) = pending.pop() {
        if !flooded[at] && is_blank(at) {
            flooded[at] = true;
            pending.extend(neighbours(at, size));
        }
    }
    flooded
}

fn surrounds_a_photo(in_collar: &Grid<bool>) -> bool {
    let size = in_collar.size();
    let photo = coordinates(size).filter(|&at| !in_collar[at]);
    let outline = photo.clone().filter(|&at| neighbours(at, size).any(|next| in_collar[next]));
    let photo_share = photo.count() as f64 / f64::from(size.element_product());
    (MIN_PHOTO_SHARE..=1.0 - MIN_COLLAR_SHARE).contains(&photo_share)
        && outline.count() as f64 <= MAX_OUTLINE * f64::from(2 * size.element_sum())
}

fn is_on_rim(at: UVec2, size: UVec2) -> bool {
    at.min_element() == 0 || (at + 1).cmpeq(size).any()
}

fn neighbours(at: UVec2, size: UVec2) -> impl Iterator<Item = UVec2> {
    SIDES
        .into_iter()
        .filter_map(move |side| at.checked_add_signed(side))
        .filter(move |next| next.cmplt(size).all())
}
