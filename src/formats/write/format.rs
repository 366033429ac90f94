//! The formats that can be written.

use std::path::Path;

use super::error::WriteError;
use super::mesh::MeshFormat;
use crate::formats::map::extension;

/// A format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputFormat {
    /// A grid of heights.
    Heightmap(HeightmapFormat),
    /// The .drum format, which [`write_drum`](crate::formats::write_drum) writes.
    Drum,
    /// Triangles.
    Mesh(MeshFormat),
}

/// A format for a grid of heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeightmapFormat {
    /// 16-bit grey PNG, with alpha if there are voids.
    Png,
    /// Headerless, 16-bit, unsigned, little-endian.
    R16,
    /// Headerless little-endian floats.
    R32,
    /// GeoTIFF, with deflate.
    Tiff,
    /// ESRI ASCII.
    Asc,
}

impl OutputFormat {
    /// The format that a path's extension names.
    pub fn of(path: &Path) -> Result<Self, WriteError> {
        Ok(match extension(path).as_str() {
            "drum" => Self::Drum,
            "png" => Self::Heightmap(HeightmapFormat::Png),
            "r16" | "raw" => Self::Heightmap(HeightmapFormat::R16),
            "r32" => Self::Heightmap(HeightmapFormat::R32),
            "tif" | "tiff" => Self::Heightmap(HeightmapFormat::Tiff),
            "asc" => Self::Heightmap(HeightmapFormat::Asc),
            "glb" => Self::Mesh(MeshFormat::Glb),
            "obj" => Self::Mesh(MeshFormat::Obj),
            "stl" => Self::Mesh(MeshFormat::Stl),
            _ => return Err(WriteError::UnknownFormat),
        })
    }
}
