//! The fixed-function state that a pass depends on, set in one place.

use glow::HasContext;

use super::capabilities::is_beyond_es2;
use super::gpu::Gpu;

#[derive(Clone, Copy, Default)]
pub(crate) struct PassState {
    pub depth_test: bool,
    /// Lets what is at the very back pass the test where nothing has been drawn.
    pub at_far_plane: bool,
    /// Tests depth, and does not write it.
    pub keeps_depth: bool,
    pub cull_back_faces: bool,
    /// Triangles take the depth that they have so many pixels further off, or nearer if it is negative.
    pub depth_offset: f32,
    pub blend: bool,
}

impl Gpu {
    pub(crate) fn set_state(&self, state: PassState) {
        let gl = self.gl();
        self.bind_vertex_array();
        self.set_depth_offset(state.depth_offset);
        // SAFETY: the context is current, and every dialect has these switches.
        unsafe {
            let switch = |feature, on| if on { gl.enable(feature) } else { gl.disable(feature) };
            switch(glow::DEPTH_TEST, state.depth_test);
            switch(glow::CULL_FACE, state.cull_back_faces);
            switch(glow::BLEND, state.blend);
            gl.color_mask(true, true, true, true);
            if state.depth_test {
                // A Pi 0-3 rejects hidden pixels early only under these two. With LESS, where depth runs out of
                // bits, the nearer land wins because it is drawn first.
                gl.depth_func(if state.at_far_plane { glow::LEQUAL } else { glow::LESS });
            }
            gl.depth_mask(!state.keeps_depth);
            if state.cull_back_faces {
                gl.cull_face(glow::BACK);
                gl.front_face(glow::CCW);
            }
            if state.blend {
                gl.blend_func_separate(glow::SRC_ALPHA, glow::ONE_MINUS_SRC_ALPHA, glow::ZERO, glow::ONE);
            }
        }
    }

    /// Changes only [`PassState::depth_offset`].
    pub(crate) fn set_depth_offset(&self, pixels: f32) {
        let gl = self.gl();
        // SAFETY: the context is current, and every dialect has this switch.
        unsafe {
            if pixels == 0.0 {
                gl.disable(glow::POLYGON_OFFSET_FILL);
            } else {
                gl.enable(glow::POLYGON_OFFSET_FILL);
                gl.polygon_offset(pixels, pixels);
            }
        }
    }

    /// Makes GL read texels from exactly the slice that it is given, whatever a host program has set.
    pub(super) fn unpack_tightly(&self) {
        let gl = self.gl();
        // SAFETY: the context is current, and each name is used only in a dialect that has it.
        unsafe {
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            if self.has_row_length() {
                for name in [glow::UNPACK_ROW_LENGTH, glow::UNPACK_SKIP_ROWS, glow::UNPACK_SKIP_PIXELS] {
                    gl.pixel_store_i32(name, 0);
                }
            }
            if is_beyond_es2(gl) {
                gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
            }
        }
    }

    pub(super) fn bind_vertex_array(&self) {
        if self.has_vertex_arrays() {
            // SAFETY: the context is current and has vertex arrays, and this one lives as long as the device.
            unsafe { self.gl().bind_vertex_array(self.vertex_array()) };
        }
    }
}
