//! Telling a picture that was saved among tiles, such as another program's screenshot, from the tiles.

use std::collections::{BTreeMap, HashSet};

use super::by_name;
use super::tile::Tile;
use crate::formats::read::detect::{self, Content};

/// Takes out and returns each picture that is unlike the tiles both in its size, and in its name or its lack of a
/// position.
pub(super) fn take_strays(tiles: &mut Vec<Tile>) -> Vec<Tile> {
    let has_positions = tiles.iter().any(|tile| tile.info.has_position());
    let usual_pattern = usual_pattern(tiles);
    let belongs = |tile: &Tile| {
        if has_positions {
            tile.info.has_position()
        } else {
            usual_pattern.is_some() && name_pattern(tile) == usual_pattern
        }
    };
    let sizes: HashSet<_> = tiles.iter().filter(|tile| belongs(tile)).map(Tile::size).collect();
    if sizes.is_empty() {
        return Vec::new();
    }
    let is_picture =
        |tile: &Tile| detect::named(&tile.name).is_some_and(|format| format.content == Content::Picture);
    tiles.extract_if(.., |tile| is_picture(tile) && !belongs(tile) && !sizes.contains(&tile.size())).collect()
}

/// The commonest, if two or more tiles have it.
fn usual_pattern(tiles: &[Tile]) -> Option<String> {
    let mut counts = BTreeMap::new();
    for pattern in tiles.iter().filter_map(name_pattern) {
        *counts.entry(pattern).or_insert(0) += 1;
    }
    counts
        .into_iter()
        .filter(|&(_, count)| count > 1)
        .max_by_key(|&(_, count)| count)
        .map(|(pattern, _)| pattern)
}

/// The letters of a name whose numbers give a tile's column and row.
fn name_pattern(tile: &Tile) -> Option<String> {
    let letters =
        tile.name.file_stem()?.to_string_lossy().replace(|letter: char| !letter.is_alphabetic(), "");
    by_name::has_address(tile).then_some(letters)
}
