//! What `mesh.vert` needs to put a mesh on the screen.

use glam::{DMat3, DMat4, DVec3, Vec3Swizzles, Vec4};

use crate::lod::View;

pub(super) struct Projector<'a> {
    view: &'a View,
    clip_from_offset: DMat4,
}

impl<'a> Projector<'a> {
    pub fn new(view: &'a View) -> Self {
        Self { view, clip_from_offset: view.clip_from_offset() }
    }

    /// For a mesh whose origin and units are these in the world.
    #[inline]
    pub fn uniforms(&self, origin: DVec3, axes: DVec3) -> [Vec4; 7] {
        let (shift, [along_x, along_z]) = self.view.curvature.shift_and_slopes(origin.xz());
        let clip = &self.clip_from_offset;
        let [xx, xz, zz] = self.view.curvature.terms;
        let along_x = along_x + DVec3::X;
        let along_z = along_z + DVec3::Z;
        // The shader bends a point before the matrix tilts it.
        let to_mesh = DMat3::from_cols(along_x * axes.x, DVec3::Y * axes.y, along_z * axes.z).inverse();
        let turned = |way: DVec3| clip.x_axis * way.x + clip.y_axis * way.y + clip.z_axis * way.z;
        [
            (turned(along_x) * axes.x).as_vec4(),
            (clip.y_axis * axes.y).as_vec4(),
            (turned(along_z) * axes.z).as_vec4(),
            (turned(origin + shift - self.view.camera.eye) + clip.w_axis).as_vec4(),
            (to_mesh * xx * (axes.x * axes.x)).as_vec3().extend(0.0),
            (to_mesh * xz * (axes.x * axes.z)).as_vec3().extend(0.0),
            (to_mesh * zz * (axes.z * axes.z)).as_vec3().extend(0.0),
        ]
    }
}
