//! Writing a terrain as triangles.

use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};

use super::atomic::Output;
use super::error::WriteError;
use super::{glb, obj, stl};
use crate::formats::map::Progress;
use crate::mesh::{Base, Model, ModelShape};
use crate::terrain::{Grid, Terrain};

/// With no limit given, refining stops at this share of the relief, or at this many triangles.
const DEFAULT_ERROR_SHARE: f64 = 0.001;
const DEFAULT_TRIANGLES: usize = 1_000_000;

const DEFAULT_PRINT_WIDTH: f64 = 100.0;

/// A print's base, as a share of its longer side; or with a floor given, in millimetres, so that neighbours match.
const BASE_SHARE: f64 = 0.02;
const BASE_MILLIMETRES: f64 = 2.0;

/// A .glb holds under 4 GB, at about 28 bytes a triangle.
const MAX_TRIANGLES: usize = 140_000_000;

/// A format for triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeshFormat {
    /// Binary glTF 2.0: y up, with normals and texture coordinates.
    Glb,
    /// Wavefront OBJ: y up, with normals and texture coordinates.
    Obj,
    /// Binary STL: a closed solid in millimetres, z up.
    Stl,
}

/// How fine a mesh is. With both limits, the first that is reached holds. With neither, the limits are a
/// thousandth of the relief and a million triangles.
#[derive(Clone, Default)]
pub struct MeshOptions {
    /// The greatest vertical distance from the full-resolution surface, in world units.
    pub max_error: Option<f64>,
    /// The most triangles, a solid's walls and floor included.
    pub triangles: Option<usize>,
    /// Millimetres from west to east in an STL; 100 by default.
    pub print_width: Option<f64>,
    /// The world height at the top of an STL's base; by default, that of the lowest land.
    pub floor: Option<f64>,
    /// RGBA colours for a .glb, over the whole terrain, top row north.
    pub texture: Option<Arc<Grid<[u8; 4]>>>,
    /// Hears how far the meshing has got.
    pub progress: Progress,
}

/// What a mesh that was written came to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WrittenMesh {
    /// How many triangles.
    pub triangles: usize,
    /// The greatest vertical distance from the full-resolution surface, in world units.
    pub largest_error: f64,
}

/// Triangulates a terrain and writes it whole or not at all, replacing any file.
pub fn write_mesh(
    path: &Path,
    format: MeshFormat,
    terrain: &Terrain,
    options: &MeshOptions,
) -> Result<WrittenMesh, WriteError> {
    Output { path, replace: true }.mesh(format, terrain, options).map(|(written, _)| written)
}

impl Output<'_> {
    /// Writes a mesh, and also returns the size of a print, in millimetres.
    pub(crate) fn mesh(
        self,
        format: MeshFormat,
        terrain: &Terrain,
        options: &MeshOptions,
    ) -> Result<(WrittenMesh, DVec3), WriteError> {
        let bounds = terrain.bounds();
        let millimetres = options.print_width.unwrap_or(DEFAULT_PRINT_WIDTH) / bounds.size().x;
        let base = match options.floor {
            // The lowest height is printed rounded, and may be given back so.
            Some(top) if top > bounds.min.y + 1e-5 * bounds.min.y.abs() => {
                return Err(WriteError::FloorAboveLand(bounds.min.y));
            }
            Some(top) => Base { top, thickness: BASE_MILLIMETRES / millimetres },
            None => Base { top: bounds.min.y, thickness: BASE_SHARE * bounds.size().xz().max_element() },
        };
        let shape = if format == MeshFormat::Stl { ModelShape::Solid(base) } else { ModelShape::Sheet };
        let (tolerance, triangles) = match (options.max_error, options.triangles) {
            (None, None) => (terrain.bounds().size().y * DEFAULT_ERROR_SHARE, DEFAULT_TRIANGLES),
            (error, triangles) => (error.unwrap_or(0.0), triangles.unwrap_or(usize::MAX).min(MAX_TRIANGLES)),
        };
        if triangles < shape.fewest_triangles() {
            return Err(WriteError::TooFewTriangles(shape.fewest_triangles()));
        }
        let printed = (bounds.size().with_y(bounds.max.y - base.top) * millimetres).as_vec3();
        if format == MeshFormat::Stl && !(printed.is_finite() && printed.x.is_normal() && millimetres > 0.0) {
            return Err(WriteError::OutOfRange);
        }
        // Meshing is the slow part, so a path that cannot be written is found out first.
        self.write(|file| {
            let model =
                Model::new(terrain, shape, tolerance, triangles, |share| options.progress.report(share));
            if model.triangles.is_empty() {
                return Err(WriteError::AllVoid);
            }
            match format {
                MeshFormat::Glb => glb::write(file, &model, options.texture.as_deref()),
                MeshFormat::Obj => obj::write(file, &model),
                MeshFormat::Stl => stl::write(file, &model, millimetres),
            }?;
            let (min, max) = model.bounds();
            Ok((
                WrittenMesh { triangles: model.triangles.len(), largest_error: model.error },
                (max - min) * millimetres,
            ))
        })
    }
}
