//! One reader for each format.

mod archive;
mod asc;
mod bitmap;
mod bt;
pub(crate) mod detect;
mod exr;
mod filler;
pub(crate) mod gdal;
pub(crate) mod generated;
pub(crate) mod hdr;
mod hgt;
mod jpeg;
pub(crate) mod not_maps;
mod pgm;
mod photo;
mod picture;
mod pixels;
mod png;
mod prj;
pub(crate) mod raw;
pub(crate) mod side_files;
mod source_file;
mod table;
mod ter;
mod text;
mod texture;
mod tiff;
mod xyz;

pub(crate) use self::archive::{Archive, gunzip};
pub(crate) use self::filler::Filler;
pub(crate) use self::photo::{PhotoFile, PhotoPixels, read_rows};
#[cfg(feature = "app")]
pub(crate) use self::png::SCREENSHOT_MARK;
pub(crate) use self::png::is_screenshot;
pub(crate) use self::side_files::world_extensions;
pub(crate) use self::source_file::SourceFile;
pub use self::texture::read_texture;
pub(crate) use self::tiff::colour::ColourImage;
pub(crate) use self::tiff::{GDAL_METADATA, GUESSED_LEVELS, GUESSED_SPACING};
