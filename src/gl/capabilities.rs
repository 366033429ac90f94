//! What a device can do, from its version, its extensions and what is known of its driver.

use glam::UVec2;
use glow::HasContext;

use crate::memory::MEGABYTE;

pub(super) const IS_WEBGL: bool = cfg!(all(target_arch = "wasm32", not(target_os = "emscripten")));
/// The parameter that names the GPU in WebGL, where `RENDERER` only names the browser.
const UNMASKED_RENDERER: u32 = 0x9246;

/// Whether the context has an extension. Give its name with no `GL_` before it, as WebGL does.
pub(super) fn has_extension(gl: &glow::Context, name: &str) -> bool {
    gl.supported_extensions().iter().any(|known| known.strip_prefix("GL_").unwrap_or(known) == name)
}

pub(super) fn is_beyond_es2(gl: &glow::Context) -> bool {
    !gl.version().is_embedded || gl.version().major >= 3
}

/// A dialect of OpenGL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum), value(rename_all = "lower"))]
pub enum Api {
    /// OpenGL ES 2.0 or later, or WebGL.
    Gles,
    /// OpenGL 2.1 or later, with the compatibility profile.
    Gl,
    /// An OpenGL core profile, which is all that macOS gives.
    Core,
}

/// A small device whose limits any driver can be held to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub enum Emulation {
    /// The VideoCore IV of the Raspberry Pi 0 to 3.
    Pi3,
    /// Arm's Mali-400 and Mali-450.
    Mali400,
}

/// What a device can do. A draw or an upload beyond it is an error.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// The context's dialect.
    pub api: Api,
    /// The driver's name for the device.
    pub renderer: String,
    /// The driver's version string.
    pub version: String,
    /// Whether 32-bit indices really work.
    pub u32_indices: bool,
    /// Whether vertices can be drawn from the program's own memory.
    pub client_arrays: bool,
    /// Whether one call can draw many copies of a mesh.
    pub instancing: bool,
    /// Whether a vertex shader can read a texture.
    pub vertex_textures: bool,
    /// Whether fragment shaders compute in more than 16 bits.
    pub precise_fragments: bool,
    /// Whether a texture of any size can have mipmaps.
    pub mipmaps_of_any_size: bool,
    /// How many textures a fragment shader can read. OpenGL ES 2.0 promises 8.
    pub texture_units: u32,
    /// The longest side of a texture.
    pub max_texture_side: u32,
    /// The longest side of a picture to draw into.
    pub max_target_side: u32,
    /// The bytes of GPU memory that it is safe to use.
    pub default_budget: u64,
    /// The largest screen that it is wise to fill, for a device known to be slow.
    pub largest_screen: Option<UVec2>,
}

impl Capabilities {
    /// Client arrays and instancing are left off: they depend on functions that the caller loads.
    ///
    /// # Safety
    ///
    /// The context must be current.
    pub(super) unsafe fn detect(gl: &glow::Context) -> Self {
        // SAFETY: the context is current, and each parameter asked for is one integer.
        let integer = |name| unsafe { gl.get_parameter_i32(name) } as u32;
        // SAFETY: the context is current, and each parameter asked for is a string.
        let string = |name| unsafe { gl.get_parameter_string(name) };
        let has = |name| has_extension(gl, name);
        let version = gl.version();
        let is_core = || integer(glow::CONTEXT_PROFILE_MASK) & glow::CONTEXT_CORE_PROFILE_BIT != 0;
        let api = match (version.is_embedded, (version.major, version.minor)) {
            (true, _) => Api::Gles,
            (false, number) if number >= (3, 2) && is_core() => Api::Core,
            (false, (3, 1)) if !has("ARB_compatibility") => Api::Core,
            (false, _) => Api::Gl,
        };
        let beyond_es2 = is_beyond_es2(gl);
        let claimed = Self {
            api,
            renderer: string(if has("WEBGL_debug_renderer_info") {
                UNMASKED_RENDERER
            } else {
                glow::RENDERER
            }),
            version: string(glow::VERSION),
            u32_indices: beyond_es2 || has("OES_element_index_uint"),
            client_arrays: false,
            instancing: false,
            vertex_textures: integer(glow::MAX_VERTEX_TEXTURE_IMAGE_UNITS) > 0,
            precise_fragments: true,
            mipmaps_of_any_size: beyond_es2 || has("OES_texture_npot"),
            texture_units: integer(glow::MAX_TEXTURE_IMAGE_UNITS),
            max_texture_side: integer(glow::MAX_TEXTURE_SIZE),
            max_target_side: integer(glow::MAX_RENDERBUFFER_SIZE),
            default_budget: if IS_WEBGL { 256 } else { 1024 } * MEGABYTE,
            largest_screen: None,
        };
        claimed.corrected_for_driver()
    }

    /// Whether the CPU does the drawing, so that times say little of any GPU.
    pub fn is_software(&self) -> bool {
        self.is_named(&["llvmpipe", "softpipe", "swiftshader", "software", "gdi generic", "basic render"])
    }

    /// A Pi 0-3 claims 32-bit indices and cuts them to 16; a Mali-400 claims 23 bits of precision and has 10.
    fn corrected_for_driver(self) -> Self {
        if self.is_named(&["vc4", "videocore iv"]) {
            self.held_to(Emulation::Pi3)
        } else if self.is_named(&["mali400", "mali450", "mali-400", "mali-450"]) {
            self.held_to(Emulation::Mali400)
        } else if self.is_named(&["v3d"]) {
            Self { default_budget: 256 * MEGABYTE, largest_screen: Some(UVec2::new(1920, 1080)), ..self }
        } else {
            self
        }
    }

    pub(super) fn held_to(self, device: Emulation) -> Self {
        let (most_side, limited) = match device {
            Emulation::Pi3 => (2048, Self { u32_indices: false, ..self }),
            Emulation::Mali400 => (4096, Self { vertex_textures: false, precise_fragments: false, ..self }),
        };
        Self {
            instancing: false,
            texture_units: limited.texture_units.min(16),
            max_texture_side: limited.max_texture_side.min(most_side),
            max_target_side: limited.max_target_side.min(most_side),
            default_budget: 48 * MEGABYTE,
            largest_screen: Some(UVec2::new(1280, 720)),
            ..limited
        }
    }

    fn is_named(&self, names: &[&str]) -> bool {
        let renderer = self.renderer.to_lowercase();
        names.iter().any(|name| renderer.contains(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claiming_everything(renderer: &str) -> Capabilities {
        let claimed = Capabilities {
            api: Api::Gles,
            renderer: renderer.to_owned(),
            version: String::new(),
            u32_indices: true,
            client_arrays: true,
            instancing: true,
            vertex_textures: true,
            precise_fragments: true,
            mipmaps_of_any_size: true,
            texture_units: 32,
            max_texture_side: 16384,
            max_target_side: 16384,
            default_budget: 1024 * MEGABYTE,
            largest_screen: None,
        };
        claimed.corrected_for_driver()
    }

    #[test]
    fn known_drivers_are_not_taken_at_their_word() {
        let pi3 = claiming_everything("VC4 V3D 2.1");
        assert_eq!((pi3.u32_indices, pi3.default_budget), (false, 48 * MEGABYTE));
        let pi4 = claiming_everything("V3D 4.2.14.0");
        assert_eq!((pi4.u32_indices, pi4.default_budget), (true, 256 * MEGABYTE));
        let mali = claiming_everything("Mali450");
        assert_eq!((mali.precise_fragments, mali.default_budget), (false, 48 * MEGABYTE));
        let other = claiming_everything("Mali-G52");
        assert_eq!((other.precise_fragments, other.default_budget), (true, 1024 * MEGABYTE));
        let rows = [pi3, pi4, mali, other].map(|device| device.largest_screen.map(|size| size.y));
        assert_eq!(rows, [Some(720), Some(1080), Some(720), None]);
    }
}
