//! The GL functions that glow cannot call: it cuts pointers to 32 bits, and knows no suffixed names.

use std::ffi::{CStr, CString, c_void};
use std::mem::transmute_copy;

use glow::HasContext;

use super::capabilities::{IS_WEBGL, has_extension};

/// Finds a GL function by name, as the function that a `glow::Context` is made from does.
pub type Loader<'a> = &'a dyn Fn(&CStr) -> *const c_void;

#[derive(Clone, Copy)]
pub(super) struct EntryPoints {
    pub vertex_attrib_pointer: Option<unsafe extern "system" fn(u32, i32, u32, u8, i32, *const c_void)>,
    pub instancing: Option<Instancing>,
    pub discard_framebuffer: Option<unsafe extern "system" fn(u32, i32, *const u32)>,
}

#[derive(Clone, Copy)]
pub(super) enum Instancing {
    /// glow calls the core functions, and those of WebGL's extension.
    ThroughGlow,
    Suffixed {
        draw_elements: unsafe extern "system" fn(u32, i32, u32, *const c_void, i32),
        divisor: unsafe extern "system" fn(u32, u32),
    },
}

impl EntryPoints {
    /// Mesa returns a pointer for any name at all, so each is asked for only if the context declares it.
    ///
    /// # Safety
    ///
    /// `loader` must give the functions of `gl`.
    pub unsafe fn load(gl: &glow::Context, loader: Option<Loader>) -> Self {
        let has = |name: &str| has_extension(gl, name);
        let version = gl.version();
        let since =
            |es, desktop| (version.major, version.minor) >= if version.is_embedded { es } else { desktop };
        let vendor =
            ["ARB", "EXT", "ANGLE"].into_iter().find(|vendor| has(&format!("{vendor}_instanced_arrays")));
        // SAFETY: each field's type is the signature that the specification gives its function.
        unsafe {
            Self {
                vertex_attrib_pointer: function(loader, "glVertexAttribPointer"),
                instancing: if since((3, 0), (3, 3)) || IS_WEBGL && vendor.is_some() {
                    Some(Instancing::ThroughGlow)
                } else {
                    vendor.and_then(|suffix| {
                        Some(Instancing::Suffixed {
                            draw_elements: function(loader, &format!("glDrawElementsInstanced{suffix}"))?,
                            divisor: function(loader, &format!("glVertexAttribDivisor{suffix}"))?,
                        })
                    })
                },
                discard_framebuffer: if has("EXT_discard_framebuffer") {
                    function(loader, "glDiscardFramebufferEXT")
                } else if since((3, 0), (4, 3)) || has("ARB_invalidate_subdata") {
                    function(loader, "glInvalidateFramebuffer")
                } else {
                    None
                },
            }
        }
    }
}

/// # Safety
///
/// `F` must be a pointer to a function with the signature of `name`.
unsafe fn function<F>(loader: Option<Loader>, name: &str) -> Option<F> {
    let pointer = loader?(&CString::new(name).ok()?);
    // SAFETY: the pointer is not null, and the caller vouches for its type.
    (!pointer.is_null()).then(|| unsafe { transmute_copy(&pointer) })
}
