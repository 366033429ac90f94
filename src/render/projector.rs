//! What `mesh.vert` needs to put a mesh on the screen.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DMat4, DVec3, Mat4, Vec3Swizzles, Vec4};

use crate::lod::View;

pub(super) struct Projector<'a> {
    view: &'a View,
    clip_from_offset: DMat4,
}

/// The start of the array `u_mesh`, which `mesh.vert` reads.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ProjectionUniforms {
    clip_from_mesh: Mat4,
    /// How the planet's curve moves a point: the factors of its x², xz and z², in the mesh's units. Each w is unused.
    bend_xx: Vec4,
    bend_xz: Vec4,
    bend_zz: Vec4,
}

impl<'a> Projector<'a> {
    pub fn new(view: &'a View) -> Self {
        Self { view, clip_from_offset: view.clip_from_offset() }
    }

    /// The uniforms of a mesh whose origin is at `origin` in the world, and whose units are as long as `axes`.
    ///
    /// The matrix holds the planet's curve as far as a shift and a tilt at the origin can. The shader adds the rest.
    #[inline]
    pub fn uniforms(&self, origin: DVec3, axes: DVec3) -> ProjectionUniforms {
        let curvature = &self.view.curvature;
        let tangent = curvature.tangent_at(origin.xz());
        let along_x = tangent.slopes[0] + DVec3::X;
        let along_z = tangent.slopes[1] + DVec3::Z;
        let clip = &self.clip_from_offset;
        let in_clip = |way: DVec3| clip.x_axis * way.x + clip.y_axis * way.y + clip.z_axis * way.z;
        // The shader bends a point before the matrix tilts it, so the tilt is taken out of the terms.
        let to_mesh = DMat3::from_cols(along_x * axes.x, DVec3::Y * axes.y, along_z * axes.z).inverse();
        let [xx, xz, zz] = curvature.terms;
        ProjectionUniforms {
            clip_from_mesh: Mat4::from_cols(
                (in_clip(along_x) * axes.x).as_vec4(),
                (clip.y_axis * axes.y).as_vec4(),
                (in_clip(along_z) * axes.z).as_vec4(),
                (in_clip(origin + tangent.shift - self.view.camera.eye) + clip.w_axis).as_vec4(),
            ),
            bend_xx: (to_mesh * xx * (axes.x * axes.x)).as_vec3().extend(0.0),
            bend_xz: (to_mesh * xz * (axes.x * axes.z)).as_vec3().extend(0.0),
            bend_zz: (to_mesh * zz * (axes.z * axes.z)).as_vec3().extend(0.0),
        }
    }
}
