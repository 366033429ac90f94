//! Heightmap files, in and out. No GL.
//!
//! [`read`] gives a [`Heightmap`]: the file's own values, with voids as NaN. [`Heightmap::scale`] places
//! it in the world, and [`Heightmap::into_terrain`] makes it fit to draw. For maps larger than memory,
//! [`LazyMap`] reads a block at a time, [`write_drum`] stores one, and [`stream`] opens that to be drawn.

mod drum;
mod lazy;
mod map;
mod open;
mod read;
mod streaming;
mod write;

pub use self::drum::{Precision, write_drum};
pub use self::lazy::{LazyMap, Overview};
pub use self::map::{
    Encoding, Guess, HeightOptions, Heightmap, LengthUnit, Origin, Progress, RawFormat, ReadError,
    ReadOptions, Window,
};
pub(crate) use self::map::{Readout, rounded, shell_word};
pub use self::open::{read, read_bytes};
pub(crate) use self::read::can_be_read_in_parts;
pub use self::read::read_texture;
pub use self::streaming::{Streamed, stream};
pub(crate) use self::write::{Export, Output, resolve_links};
pub use self::write::{
    HeightmapFormat, MeshFormat, MeshOptions, OutputFormat, WriteError, Written, WrittenMesh,
    write_atomically, write_heightmap, write_mesh,
};
pub use crate::terrain::VoidMask;
