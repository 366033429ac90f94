//! Heightmap files, in and out. No GL.
//!
//! [`MapFile`] opens any map. It gives the map's description, which is a [`MapInfo`], and its samples in the form
//! that the job needs:
//!
//! | Form | Is | Then |
//! |---|---|---|
//! | [`OpenedLand`] | land to draw, in memory or streamed | [`Origin::edited_map`] gives it back to be saved |
//! | [`Heightmap`] | the file's own values, with voids as NaN | [`Heightmap::into_land`], [`write_heightmap`] |
//! | [`LazyMap`] | the same a block at a time, for maps larger than memory | [`write_drum`] stores it to be streamed |
//!
//! [`open_land`] and [`read`] are shorthands for the first two.
//!
//! [`Photos`], [`read_tracks`] and [`read_colour_table`] read what goes on opened land, and [`WorldFile`] places a
//! picture of it.
//!
//! An error's [`Message`] and a [`Guess`] name each option as a [`Setting`], which you can match on, or spell in your
//! own way. An error displays one as its name in the library, in backticks.

mod colour_table;
mod drum;
mod join;
mod land;
mod map;
mod map_file;
mod message;
mod open;
mod photos;
mod read;
mod setting;
mod tracks;
mod world_file;
mod write;

pub use self::colour_table::read_colour_table;
pub use self::drum::{Precision, write_drum};
pub use self::join::files_of;
pub use self::land::{OpenedLand, Streamed};
pub use self::map::{
    Encoding, Guess, HeightOptions, Heightmap, LazyMap, LengthUnit, MapInfo, Origin, Overview, Progress,
    RawFormat, ReadError, ReadOptions, Window,
};
pub use self::map_file::MapFile;
pub use self::message::Message;
pub use self::open::{open_land, open_land_in_memory, read, read_bytes, stream};
pub use self::photos::Photos;
pub use self::read::read_texture;
pub use self::setting::Setting;
pub use self::tracks::{TrackFile, read_tracks};
pub use self::world_file::WorldFile;
pub use self::write::{
    HeightmapFormat, MeshFormat, MeshOptions, OutputFormat, WriteError, Written, WrittenMesh,
    write_atomically, write_heightmap, write_mesh,
};
pub use crate::geo::{LatLon, Locator};
pub use crate::terrain::VoidMask;

// For the program alone.
#[cfg(feature = "app")]
pub(crate) use self::join::EDITED_SUFFIX;
#[cfg(feature = "app")]
pub(crate) use self::map::{HeightUnit, MOSAIC_FORMAT, extension, limits, rounded, shell_word};
#[cfg(feature = "app")]
pub(crate) use self::map_file::ConversionSpace;
#[cfg(feature = "app")]
pub(crate) use self::read::SCREENSHOT_MARK;
#[cfg(feature = "app")]
pub(crate) use self::write::{
    Export, Exported, Output, is_free_name, other_owner, own_side_files, remove_side_files, resolve_links,
};
