//! Placing tiles by their coordinates, on the finest of their grids.

use glam::{DAffine2, DVec2, UVec2};

use super::mosaic::Mosaic;
use super::seam::closing_moves;
use super::tile::{Placement, Tile};
use super::warp::Warp;
use crate::formats::map::{ReadError, Result};
use crate::geo::{Georeference, Locator};

/// A tile whose samples are within this share of a step of the grid's is on it. Files round their coordinates.
const TOLERANCE: f64 = 0.02;

/// Two datums that are closer than this many degrees, about 5 m, are taken as one.
const DATUM_TOLERANCE: f64 = 5e-5;

pub(super) fn arrange(tiles: Vec<Tile>) -> Result<Mosaic> {
    let mut places = tiles.iter().map(|tile| place_of(tile, &tiles)).collect::<Result<Vec<_>>>()?;
    let all = 0..tiles.len();

    // The system is that of the tile with the finest cells on the ground, among those that name one.
    let ground_area = |index: usize| tiles[index].info.spacing().map_or(f64::MAX, DVec2::element_product);
    let named = finest(all.clone().filter(|&index| places[index].names_system()), ground_area, 0.8);
    let step_area = |index: usize| places[index].step().element_product();
    let leader = named.or(finest(all.clone(), step_area, 0.999)).unwrap_or(0);
    let system = places[leader].clone();
    let is_in_system =
        Vec::from_iter(all.clone().map(|index| is_in(&system, &places[index], tiles[index].size())));

    let members = Vec::from_iter(all.filter(|&index| is_in_system[index]));
    let upright = members.iter().copied().filter(|&index| !places[index].is_rotated());
    let reference_index = finest(upright, step_area, 0.999).unwrap_or(leader);
    if let Some(period) = system.x_period() {
        close_seam(&mut places, &tiles, &members, period);
    }
    let reference = Georeference { transform: places[reference_index].transform, ..system };
    let leader_name = tiles[leader].label();
    let locator = if is_in_system.contains(&false) {
        Locator::new(&reference, tiles[reference_index].size(), DVec2::ONE)
    } else {
        None
    };

    let mut placed = Vec::new();
    for (index, tile) in tiles.into_iter().enumerate() {
        let placement = if is_in_system[index] {
            in_same_system(reference.transform.inverse() * places[index].transform, tile.size())
        } else {
            in_other_system(locator.as_ref(), &places[index], tile.size())
        };
        let Some(placement) = placement else {
            return Err(ReadError::unclear(format!(
                "{} and {leader_name} are in different coordinate systems, and are far apart or have no place on one \
                 planet; open them apart, or bring them into one with gdalwarp",
                tile.label()
            )));
        };
        placed.push((tile, placement));
    }
    placed.sort_by_key(|(_, placement)| !placement.is_on_grid());
    let (mut mosaic, moved) = Mosaic::fitted(placed)?;
    mosaic.header.place = Some(reference.moved_by(-moved));
    Ok(mosaic)
}

/// The first index, unless the area of a later one's cells is under this `share` of it.
fn finest(indices: impl Iterator<Item = usize>, area: impl Fn(usize) -> f64, share: f64) -> Option<usize> {
    indices.reduce(|best, next| if area(next) < share * area(best) { next } else { best })
}

/// Whether a tile's coordinates mean the same in `system`, datum and all.
fn is_in(system: &Georeference, place: &Georeference, size: UVec2) -> bool {
    if !place.shares_system(system, size) {
        return false;
    } else if place.keys == system.keys || !place.names_system() {
        return true;
    }
    let first_sample = |place: &Georeference| {
        let found = Locator::new(place, size, DVec2::ONE)?.lat_lon_at(DVec2::ZERO)?;
        Some(DVec2::new(found.longitude, found.latitude))
    };
    let taken_in_system = Georeference { transform: place.transform, ..system.clone() };
    first_sample(place)
        .zip(first_sample(&taken_in_system))
        .is_none_or(|(a, b)| a.abs_diff_eq(b, DATUM_TOLERANCE))
}

/// Moves some of the `members` once round the planet, if that brings them together.
fn close_seam(places: &mut [Georeference], tiles: &[Tile], members: &[usize], period: f64) {
    let span = |&index: &usize| {
        let west = places[index].transform.translation.x;
        [west, west + places[index].step().x * f64::from(tiles[index].size().x)]
    };
    let moves = closing_moves(&Vec::from_iter(members.iter().map(span)), period);
    for (&index, by) in members.iter().zip(moves) {
        places[index].transform.translation.x += by;
    }
}

/// `to_reference` takes the tile's cells to those of the mosaic's grid.
fn in_same_system(to_reference: DAffine2, size: UVec2) -> Option<Placement> {
    let half = DAffine2::from_translation(DVec2::splat(0.5));
    let to_reference = half.inverse() * to_reference * half;
    let origin = to_reference.translation;
    let step = DVec2::new(to_reference.x_axis.x, to_reference.y_axis.y);
    let skew = DVec2::new(to_reference.x_axis.y, to_reference.y_axis.x).abs() * size.as_dvec2();
    if skew.max_element() >= TOLERANCE || step.min_element() <= 0.0 {
        return Placement::warped(Warp::Affine(to_reference.inverse()), size);
    }
    let drift = (origin - origin.round()).abs().max((step - 1.0).abs() * size.as_dvec2());
    Some(if drift.max_element() < TOLERANCE {
        Placement::new(origin.round(), DVec2::ONE, size)
    } else {
        Placement::new(origin, step, size)
    })
}

fn in_other_system(reference: Option<&Locator>, place: &Georeference, size: UVec2) -> Option<Placement> {
    let reference = reference?.clone();
    let tile = Locator::new(place, size, DVec2::ONE)?;
    if !reference.shares_planet(&tile) {
        return None;
    }
    Placement::warped(Warp::Projected { reference, tile }, size)
}

fn place_of(tile: &Tile, all: &[Tile]) -> Result<Georeference> {
    tile.info.place.clone().filter(|place| !place.is_local).ok_or_else(|| {
        let other = all.iter().find(|other| other.info.has_position()).map(Tile::label).unwrap_or_default();
        ReadError::unclear(format!(
            "{} has no position, and {other} has one; name the files to open",
            tile.label()
        ))
    })
}
