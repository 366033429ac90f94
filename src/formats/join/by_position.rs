//! Placing tiles by their coordinates, on the finest of their grids.

use glam::DVec2;

use super::mosaic::Mosaic;
use super::tile::{Placement, Tile};
use crate::formats::map::{ReadError, Result};
use crate::geo::{Georeference, Ground};

/// A tile whose samples are within this share of a step of the grid's is on it. Files round their coordinates.
const TOLERANCE: f64 = 0.02;

pub(super) fn arrange(tiles: Vec<Tile>) -> Result<Mosaic> {
    let places = tiles.iter().map(|tile| place_of(tile, &tiles)).collect::<Result<Vec<_>>>()?;
    let cell_area = |&index: &usize| places[index].step().element_product();
    let finest = (0..tiles.len())
        .reduce(|best, next| if cell_area(&next) < 0.999 * cell_area(&best) { next } else { best });
    let (reference, name) = (places[finest.unwrap_or(0)].clone(), tiles[finest.unwrap_or(0)].label());
    let named = places.iter().zip(&tiles).find(|(place, _)| place.names_system());
    let (system, name) =
        named.map_or((reference.clone(), name), |(place, tile)| (place.clone(), tile.label()));

    let mut placed = Vec::new();
    for (tile, mut place) in tiles.into_iter().zip(places) {
        if !place.shares_system(&system, tile.size()) {
            return Err(ReadError::Unclear(format!(
                "{} and {name} are in different coordinate systems; open them apart, or bring them into one with gdalwarp",
                tile.label()
            )));
        }
        if let Ground::Angle(degrees) = place.ground {
            // Tiles on either side of the 180th meridian are neighbours.
            let turns = ((reference.transform.translation.x - place.transform.translation.x) * degrees
                / 360.0)
                .round();
            let is_narrow = f64::from(tile.size().x) * place.step().x * degrees <= 10.0;
            place.transform.translation.x += if is_narrow { turns * 360.0 / degrees } else { 0.0 };
        }
        let to_mosaic = reference.transform.inverse() * place.transform;
        let (origin, step) =
            (to_mosaic.transform_point2(DVec2::splat(0.5)) - 0.5, place.step() / reference.step());
        let drift = (origin - origin.round()).abs().max((step - 1.0).abs() * tile.size().as_dvec2());
        let placement = match drift.max_element() < TOLERANCE {
            true => Placement::new(origin.round(), DVec2::ONE, tile.size()),
            false => Placement::new(origin, step, tile.size()),
        };
        placed.push((tile, placement));
    }
    placed.sort_by_key(|(_, placement)| !placement.is_on_grid());
    let (mut mosaic, moved) = Mosaic::fitted(placed)?;
    mosaic.header.place = Some(Georeference { transform: reference.transform, ..system }.moved_by(-moved));
    Ok(mosaic)
}

fn place_of(tile: &Tile, all: &[Tile]) -> Result<Georeference> {
    match tile.outline.place.clone().filter(|place| !place.is_local) {
        Some(place) if !place.is_rotated() => Ok(place),
        Some(_) => Err(ReadError::Unclear(format!(
            "{} is rotated, so it cannot be joined; straighten it with gdalwarp",
            tile.label()
        ))),
        None => {
            let other =
                all.iter().find(|other| other.outline.has_position()).map(Tile::label).unwrap_or_default();
            Err(ReadError::Unclear(format!(
                "{} has no position, and {other} has one; name the files to open",
                tile.label()
            )))
        }
    }
}
