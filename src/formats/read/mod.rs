//! One reader for each format.

mod archive;
mod asc;
mod bitmap;
mod bt;
pub(crate) mod detect;
mod exr;
pub(crate) mod generated;
mod hgt;
mod jpeg;
mod pgm;
mod picture;
mod pixels;
mod png;
mod prj;
mod raw;
mod ter;
mod text;
mod texture;
mod tiff;
mod xyz;

pub use self::texture::read_texture;
pub(crate) use self::tiff::{GDAL_METADATA, GUESSED_LEVELS, GUESSED_SPACING};
