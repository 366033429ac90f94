//! The fixed-function state that a pass depends on, set in one place.

use glow::HasContext;

use super::Gpu;

#[derive(Clone, Copy, Default)]
pub(crate) struct PassState {
    pub depth_test: bool,
    pub cull_back_faces: bool,
    /// Pushes triangles back, so that lines along their edges win the depth test.
    pub offset_triangles: bool,
    pub blend: bool,
}

impl Gpu {
    pub(crate) fn set_state(&self, state: PassState) {
        let gl = self.gl();
        self.bind_vertex_array();
        // SAFETY: the context is current, and every dialect has these switches.
        unsafe {
            let switch = |feature, on| if on { gl.enable(feature) } else { gl.disable(feature) };
            switch(glow::DEPTH_TEST, state.depth_test);
            switch(glow::CULL_FACE, state.cull_back_faces);
            switch(glow::POLYGON_OFFSET_FILL, state.offset_triangles);
            switch(glow::BLEND, state.blend);
            if state.depth_test {
                // A Pi 0-3 rejects hidden pixels early only under LESS and LEQUAL.
                gl.depth_func(glow::LEQUAL);
                gl.depth_mask(true);
            }
            if state.cull_back_faces {
                gl.cull_face(glow::BACK);
                gl.front_face(glow::CCW);
            }
            if state.offset_triangles {
                gl.polygon_offset(1.0, 1.0);
            }
            if state.blend {
                gl.blend_func_separate(glow::SRC_ALPHA, glow::ONE_MINUS_SRC_ALPHA, glow::ZERO, glow::ONE);
            }
        }
    }

    pub(super) fn bind_vertex_array(&self) {
        if let Some(vertex_array) = self.vertex_array() {
            // SAFETY: the context is current, and the array lives as long as the device.
            unsafe { self.gl().bind_vertex_array(Some(vertex_array)) };
        }
    }
}
