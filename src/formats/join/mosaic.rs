//! Reading across tiles that have been placed on one grid. Gaps are voids.

use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::tile::{Placement, Tile};
use crate::formats::map::{
    Guess, Header, HeightUnit, MARKERS, MOSAIC_BLOCK, MOSAIC_FORMAT, MapInfo, ReadError, Reading, Result,
    Sample, height_between, limits,
};
use crate::geo::FOOT;
use crate::terrain::{GeneratedLand, Grid, Region, coordinates, tile_count};

/// Tiles that cover less of the rectangle round them than this are not parts of one map.
const MIN_COVER: f64 = 0.01;

pub(crate) struct Mosaic {
    pub header: Header,
    /// Where they overlap, the first that has a height gives it.
    tiles: Vec<(Tile, Placement)>,
}

/// What a tile's values are multiplied by to be on one scale with the others, of which `first` is one.
fn factor_to_match(tile: &MapInfo, first: &MapInfo, has_one_unit: bool) -> f64 {
    let [black, white] = first.storable;
    let [own_black, own_white] = tile.storable;
    match tile.unit {
        // Shades of grey in 8 bits and in 16 share their black and white.
        HeightUnit::Unknown if black == 0.0 && own_black == 0.0 && tile.sample.is_grey_level() => {
            white / own_white
        }
        HeightUnit::Metres(metres) if !has_one_unit => metres,
        HeightUnit::LikelyFeet if !has_one_unit => FOOT,
        _ => 1.0,
    }
}

/// The first few of the tiles' own guesses, each once, and a note if any tiles are resampled.
fn guesses_of(tiles: &[(Tile, Placement)]) -> Vec<Guess> {
    const MAX_GUESSES: usize = 8;
    let mut guesses = Vec::new();
    for guess in tiles.iter().flat_map(|(tile, _)| &tile.info.guesses) {
        if guesses.len() < MAX_GUESSES && !guesses.contains(guess) {
            guesses.push(guess.clone());
        }
    }
    let resampled = Vec::from_iter(tiles.iter().filter(|(_, placed)| !placed.is_on_grid()));
    if let Some((example, _)) = resampled.first() {
        guesses.push(Guess::note(format!(
            "{} of {} tiles, such as {}, lie on another grid and are resampled",
            resampled.len(),
            tiles.len(),
            example.label()
        )));
    }
    guesses
}

impl Mosaic {
    /// Moves the tiles so that together they start at the first sample. Returns by how much.
    pub(super) fn fitted(mut tiles: Vec<(Tile, Placement)>) -> Result<(Self, DVec2)> {
        let first = tiles.iter().map(|(_, placed)| placed.edges[0].ceil()).fold(DVec2::INFINITY, DVec2::min);
        let size = tiles.iter().map(|(_, placed)| placed.edges[1].ceil()).fold(first, DVec2::max) - first;
        let covered: f64 =
            tiles.iter().map(|(_, placed)| (placed.edges[1] - placed.edges[0]).element_product()).sum();
        if !(size.max_element() <= GeneratedLand::MOST_SAMPLES.into()
            && covered >= MIN_COVER * size.element_product())
        {
            let distance =
                |(_, placed): &&(Tile, Placement)| (placed.edges[0] - tiles[0].1.edges[0]).length() as u64;
            let near = tiles[0].0.label();
            let far = tiles.iter().max_by_key(distance).unwrap_or(&tiles[0]).0.label();
            return Err(ReadError::unclear(format!(
                "{near} and {far} are too far apart to make one map; open fewer files"
            )));
        }
        for (_, placed) in &mut tiles {
            placed.origin -= first;
            placed.edges = placed.edges.map(|edge| edge - first);
        }
        Ok((Self::new(size.as_uvec2(), tiles), -first))
    }

    /// `tiles` must not be empty.
    pub(super) fn new(size: UVec2, mut tiles: Vec<(Tile, Placement)>) -> Self {
        let first = tiles[0].0.info.clone();
        let mut header = Header {
            storable: first.storable,
            unit: first.unit,
            coding: first.coding,
            ..Header::new(MOSAIC_FORMAT, size, first.sample)
        };
        let all = |holds: &dyn Fn(&Tile) -> bool| tiles.iter().all(|(tile, _)| holds(tile));
        let has_one_unit = all(&|tile| tile.info.unit == first.unit);
        let has_one_range = all(&|tile| tile.info.storable == first.storable);
        header.nodata = all(&|tile| tile.declares_voids).then_some(f32::NAN);
        header.is_wide = !all(&|tile| !tile.info.is_wide);
        for (tile, placed) in &mut tiles {
            placed.scale *= factor_to_match(&tile.info, &first, has_one_unit);
        }
        if !has_one_unit {
            header.unit = HeightUnit::Metres(1.0);
        }
        if header.unit != HeightUnit::Unknown && !(has_one_unit && has_one_range) {
            header.sample = Sample::F32;
            header.storable = Sample::F32.storable();
        }
        header.guesses = guesses_of(&tiles);
        Self { header, tiles }
    }

    /// Refuses two tiles that mostly share their ground and disagree on it, as a surface and a terrain model do.
    pub(super) fn check_is_one_layer(&self) -> Result<()> {
        const MAX_COMPARED: usize = 32;
        const SIDE_COMPARED: f64 = 32.0;
        let mut tiles = Vec::from_iter(self.tiles.iter().filter(|(_, placed)| placed.is_on_grid()));
        tiles.sort_by(|a, b| a.1.origin.x.total_cmp(&b.1.origin.x));
        let pairs = tiles.iter().enumerate().flat_map(|(index, a)| {
            tiles[index + 1..].iter().take_while(|b| b.1.edges[0].x < a.1.edges[1].x).map(move |b| (a, b))
        });
        let stacked = pairs.filter_map(|(a, b)| {
            let first = a.1.edges[0].max(b.1.edges[0]).ceil();
            let end = a.1.edges[1].min(b.1.edges[1]).ceil();
            let shared = (end - first).max(DVec2::ZERO).element_product();
            let middle = first.midpoint(end);
            let part = Region {
                first: (middle - SIDE_COMPARED).max(first).as_uvec2(),
                last: (middle + SIDE_COMPARED).min(end - 1.0).as_uvec2(),
            };
            (2.0 * shared > limits::area(a.0.size()).min(limits::area(b.0.size())) as f64)
                .then_some((a, b, part))
        });
        for (a, b, part) in stacked.take(MAX_COMPARED) {
            let these = resampled(&a.0, &a.1, part)?;
            let those = resampled(&b.0, &b.1, part)?;
            if these
                .values()
                .iter()
                .zip(those.values())
                .any(|(&a, &b)| a != b && credence(a).min(credence(b)) == Credence::Land)
            {
                let a = a.0.label();
                let b = b.0.label();
                return Err(ReadError::unclear(format!(
                    "{a} and {b} give the same ground different heights; name the files to open"
                )));
            }
        }
        Ok(())
    }

    /// The bytes of all the tiles' samples, before any compression.
    #[cfg(feature = "app")]
    pub fn stored_bytes(&self) -> u64 {
        self.tiles.iter().map(|(tile, _)| limits::area(tile.size()) * tile.info.sample.bytes() as u64).sum()
    }

    pub fn reading(self: &Arc<Self>) -> Reading {
        let mosaic = Arc::clone(self);
        Reading::in_parts(self.header.clone(), move |sink| {
            let wanted = sink.wanted();
            // A block has one more row and column than its cells, and must not be cut in four.
            let side = MOSAIC_BLOCK + 1;
            for first in coordinates(tile_count(wanted.cells() + 1, side)).map(|at| wanted.first + at * side)
            {
                let mut block =
                    mosaic.compose(Region { first, last: (first + side - 1).min(wanted.last) })?;
                for row in 0..block.size().y {
                    sink.put(first + UVec2::Y * row, block.row_mut(row));
                }
            }
            Ok(())
        })
    }

    fn compose(&self, region: Region) -> Result<Grid<f32>> {
        let mut block = Grid::filled(region.cells() + 1, f32::NAN);
        for (tile, placed) in &self.tiles {
            let first = placed.edges[0].ceil().max(region.first.as_dvec2());
            let end = placed.edges[1].ceil().min((region.last + 1).as_dvec2());
            if !first.cmplt(end).all() {
                continue;
            }
            let part = Region { first: first.as_uvec2(), last: end.as_uvec2() - 1 };
            let heights = resampled(tile, placed, part)?;
            let corner = part.first - region.first;
            for row in 0..heights.size().y {
                overlay(&mut block.row_mut(corner.y + row)[corner.x as usize..], heights.row(row));
            }
        }
        Ok(block)
    }
}

/// Lays a tile's heights over the start of a row. Where both have a height, the more credible one stays.
fn overlay(row: &mut [f32], heights: &[f32]) {
    // Tiles seldom overlap by more than their borders, so most runs are empty and can simply be copied.
    const RUN: usize = 64;
    for (old_run, new_run) in row[..heights.len()].chunks_mut(RUN).zip(heights.chunks(RUN)) {
        // Unlike `all`, a fold has no early exit, and so is vectorised.
        if old_run.iter().fold(true, |is_empty, old| is_empty & old.is_nan()) {
            old_run.copy_from_slice(new_run);
            continue;
        }
        for (old, &new) in old_run.iter_mut().zip(new_run) {
            if old.is_nan() || credence(new) > credence(*old) {
                *old = new;
            }
        }
    }
}

/// A tile's heights at some of the mosaic's samples.
fn resampled(tile: &Tile, placed: &Placement, part: Region) -> Result<Grid<f32>> {
    if let Some(warp) = &placed.warp {
        return warp.resample(tile.size(), placed.origin, part, |needed| scaled(tile, placed, needed));
    }
    let in_tile = |at: UVec2| {
        ((at.as_dvec2() - placed.origin) / placed.step).clamp(DVec2::ZERO, (tile.size() - 1).as_dvec2())
    };
    let needed =
        Region { first: in_tile(part.first).floor().as_uvec2(), last: in_tile(part.last).ceil().as_uvec2() };
    if placed.is_on_grid() && needed.cells() == part.cells() {
        let is_unchanged = placed.nodata.is_none() && (placed.scale, placed.offset) == (1.0, 0.0);
        return if is_unchanged { tile.read(needed) } else { scaled(tile, placed, needed) };
    }
    let heights = scaled(tile, placed, needed)?;
    Ok(Grid::from_fn(part.cells() + 1, |at| {
        height_between(&heights, in_tile(part.first + at) - needed.first.as_dvec2())
    }))
}

/// Some of a tile's own samples, in the mosaic's unit.
fn scaled(tile: &Tile, placed: &Placement, region: Region) -> Result<Grid<f32>> {
    let mut heights = tile.read(region)?;
    for height in heights.values_mut() {
        // A marker that is scaled or blended could not be found again.
        let is_void = Some(*height) == placed.nodata || (!tile.declares_voids && MARKERS.contains(height));
        *height = if is_void { f32::NAN } else { (placed.offset + placed.scale * f64::from(*height)) as f32 };
    }
    Ok(heights)
}

/// How far a height is believed, least first. One tile's collar must not hide another's land, even where no file
/// declares it void.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Credence {
    Void,
    Marker,
    Zero,
    Land,
}

fn credence(height: f32) -> Credence {
    match height {
        _ if height.is_nan() => Credence::Void,
        _ if MARKERS.contains(&height) => Credence::Marker,
        0.0 => Credence::Zero,
        _ => Credence::Land,
    }
}
