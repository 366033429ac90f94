//! Heightmap files, in and out. No GL.
//!
//! [`open_land`] opens any map to be drawn, and [`Origin::edited_map`] gives it back to be saved.
//!
//! [`read`] gives a [`Heightmap`]: the file's own values, with voids as NaN. [`Heightmap::scale`] places
//! it in the world, and [`Heightmap::into_terrain`] makes it fit to draw. For maps larger than memory,
//! [`LazyMap`] reads a block at a time, [`write_drum`] stores one, and [`stream`] opens that to be drawn.
//!
//! [`Photos`], [`read_tracks`] and [`read_colour_table`] read what goes on opened land, and [`WorldFile`] places a
//! picture of it.
//!
//! Messages name the fields of the options in backticks, unless [`name_settings_as_flags`] was called.

mod colour_table;
mod drum;
mod join;
mod land;
mod map;
mod open;
mod photos;
mod read;
mod setting;
mod tracks;
mod world_file;
mod write;

pub use self::colour_table::read_colour_table;
pub use self::drum::{Precision, write_drum};
pub(crate) use self::join::{EDITED_SUFFIX, files_of};
pub use self::land::{OpenedLand, Streamed};
pub use self::map::{
    Encoding, Guess, HeightOptions, Heightmap, LazyMap, LengthUnit, Origin, Overview, Progress, RawFormat,
    ReadError, ReadOptions, Window,
};
pub(crate) use self::map::{MOSAIC_FORMAT, Measured, extension, limits, rounded, shell_word};
pub(crate) use self::open::MapFile;
pub use self::open::{open_land, open_land_in_memory, read, read_bytes, stream};
pub use self::photos::Photos;
pub(crate) use self::read::SCREENSHOT_MARK;
pub use self::read::read_texture;
pub use self::setting::name_settings_as_flags;
pub use self::tracks::{TrackFile, read_tracks};
pub use self::world_file::WorldFile;
pub(crate) use self::write::{
    Export, Output, is_free_name, other_owner, own_side_files, remove_side_files, resolve_links,
};
pub use self::write::{
    HeightmapFormat, MeshFormat, MeshOptions, OutputFormat, WriteError, Written, WrittenMesh,
    write_atomically, write_heightmap, write_mesh,
};
pub use crate::geo::{LatLon, Locator};
pub use crate::terrain::VoidMask;
