//! Opening many files as one map: finding them, working out where each lies, and reading across them.

mod by_name;
mod by_position;
mod files_read;
mod listing;
mod mosaic;
mod saved_edits;
mod seam;
mod strays;
mod tile;
mod vrt;
mod warp;

pub use self::files_read::files_of;
pub(crate) use self::listing::Listing;
pub(crate) use self::mosaic::Mosaic;
#[cfg(feature = "app")]
pub(crate) use self::saved_edits::EDITED_SUFFIX;
pub(crate) use self::vrt::open_vrt;

use std::path::PathBuf;

use self::listing::left_out;
use self::tile::Tile;
use crate::formats::map::{ReadOptions, Result};

pub(crate) fn join(Listing { maps, mut notes, is_chosen }: Listing, options: &ReadOptions) -> Result<Mosaic> {
    let mut tiles = Vec::new();
    for entry in &maps {
        tiles.push(Tile::open(entry, options, false)?);
        options.progress.report(tiles.len() as f64 / maps.len() as f64);
    }
    // So that the order in which they were named makes no difference.
    tiles.sort_by_cached_key(|tile| (tile.name.file_name().map(PathBuf::from), tile.name.clone()));
    if is_chosen {
        let strays = strays::take_strays(&mut tiles);
        notes.extend(left_out(strays.iter().map(|tile| &*tile.name), "as unlike the tiles in name and size"));
    }
    Tile::agree_on_format(&mut tiles)?;
    let mut mosaic = if tiles.iter().any(|tile| tile.info.has_position()) {
        by_position::arrange(tiles)?
    } else {
        by_name::arrange(tiles)?
    };
    if is_chosen {
        mosaic.check_is_one_layer()?;
    }
    mosaic.header.guesses.extend(notes);
    Ok(mosaic)
}
