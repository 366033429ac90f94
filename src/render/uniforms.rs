//! The array `u_mesh` of the land's shaders, as a struct. `mesh.vert` and `terrain.vert` give its parts the same names.
//!
//! All that changes from mesh to mesh is sent in one call, since the driver's cost goes by the calls.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4};

use super::projector::ProjectionUniforms;

/// A linear map of two coordinates: times `scale`, plus `offset`. In a shader these are the xy and the zw of a `vec4`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Window {
    pub scale: Vec2,
    pub offset: Vec2,
}

/// A linear map from a mesh's y to two things. In the shader it is a [`Window`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct HeightWindow {
    /// The repeats of the coarse materials in one unit of height.
    pub repeats_per_unit: f32,
    pub contours_per_unit: f32,
    pub repeats_at_origin: f32,
    pub contours_at_origin: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MeshUniforms {
    pub projection: ProjectionUniforms,
    /// From the mode's ground coordinates to those of the surface texture.
    pub surface_window: Window,
    /// From the mode's ground coordinates to those of the draped picture, or of the layers' shares.
    pub drape_window: Window,
    /// From a position's x and z to the coordinates of the coarse materials.
    pub material_window: Window,
    pub height_window: HeightWindow,
    /// The first two of the mode's own vectors. A mode that has more sets them in a call of their own.
    pub of_mode: [Vec4; 2],
}

impl MeshUniforms {
    /// The index in `u_mesh` of the mode's first vector.
    pub const FIRST_OF_MODE: usize = offset_of!(Self, of_mode) / size_of::<Vec4>();
}
