//! What `mesh.vert` needs to put a mesh on the screen.

use glam::{DMat4, DVec3, Vec3Swizzles, Vec4};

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
        let (clip, [xx, xz, zz]) = (&self.clip_from_offset, self.view.curvature.terms);
        let per_axes = axes.recip();
        let turned = |way: DVec3| clip.x_axis * way.x + clip.y_axis * way.y + clip.z_axis * way.z;
        [
            (turned(along_x + DVec3::X) * axes.x).as_vec4(),
            (clip.y_axis * axes.y).as_vec4(),
            (turned(along_z + DVec3::Z) * axes.z).as_vec4(),
            (turned(origin + shift - self.view.camera.eye) + clip.w_axis).as_vec4(),
            (xx * per_axes * (axes.x * axes.x)).as_vec3().extend(0.0),
            (xz * per_axes * (axes.x * axes.z)).as_vec3().extend(0.0),
            (zz * per_axes * (axes.z * axes.z)).as_vec3().extend(0.0),
        ]
    }
}
