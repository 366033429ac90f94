//! A GL context, with an account of the memory held and the draws made through it.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use glam::{UVec2, Vec3};
use glow::HasContext;

use super::capabilities::{Api, Capabilities, Emulation, IS_WEBGL, has_extension, is_beyond_es2};
use super::entry_points::{EntryPoints, Loader};

/// Why the GPU did not do something.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GlError {
    /// A draw or an upload beyond the device's [`Capabilities`].
    #[error("this device has no {0}")]
    Beyond(String),
    /// The driver could not find the memory.
    #[error("the GPU is out of memory")]
    OutOfMemory,
    /// The driver's compiler refused a shader, with this log.
    #[error("the driver refused a shader: {0}")]
    Shader(String),
    /// Any other failure that the driver reported.
    #[error("the GL driver failed: {0}")]
    Driver(String),
}

/// The GL context to draw with. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    device: Rc<Device>,
    pub(super) account: Rc<Account>,
}

struct Device {
    gl: Arc<glow::Context>,
    capabilities: Capabilities,
    entry_points: EntryPoints,
    /// A core profile draws nothing without a vertex array object. Elsewhere client arrays work only without one.
    vertex_array: Option<glow::VertexArray>,
    has_vertex_arrays: bool,
    /// Whether a host can have set a row length for uploads.
    has_row_length: bool,
}

#[derive(Default)]
pub(super) struct Account {
    held_bytes: Cell<u64>,
    peak_bytes: Cell<u64>,
    pub triangles: Cell<u64>,
    pub draw_calls: Cell<u32>,
}

impl Gpu {
    /// Finds out what the context can do, and holds it to the limits of `emulate` if given.
    /// Without a `loader` there are no client arrays, and no instancing through an extension. WebGL takes none.
    ///
    /// # Safety
    ///
    /// The context must be current on this thread now, and whenever this `Gpu` or anything made with it is used
    /// or dropped. `loader` must give that context's functions.
    pub unsafe fn new(
        gl: Arc<glow::Context>,
        loader: Option<Loader>,
        emulate: Option<Emulation>,
    ) -> Result<Self, GlError> {
        if gl.version().major < 2 {
            return Err(GlError::Beyond("OpenGL 2.1 or OpenGL ES 2.0".into()));
        }
        // SAFETY: the caller promises that the context is current and that the loader is its own.
        let (mut capabilities, entry_points) =
            unsafe { (Capabilities::detect(&gl), EntryPoints::load(&gl, loader)) };
        let is_core = capabilities.api == Api::Core;
        capabilities.client_arrays = !is_core && entry_points.vertex_attrib_pointer.is_some();
        capabilities.instancing = entry_points.instancing.is_some();
        if let Some(device) = emulate {
            capabilities = capabilities.held_to(device);
        }
        // SAFETY: the context is current, and every core profile has vertex arrays.
        let vertex_array = is_core.then(|| unsafe { gl.create_vertex_array() }).transpose();
        let vertex_array = vertex_array.map_err(GlError::Driver)?;
        let has_vertex_arrays = gl.version().major >= 3
            || ["OES_vertex_array_object", "ARB_vertex_array_object"]
                .iter()
                .any(|name| has_extension(&gl, name));
        let has_row_length = is_beyond_es2(&gl) || has_extension(&gl, "EXT_unpack_subimage");
        let device =
            Device { gl, capabilities, entry_points, vertex_array, has_vertex_arrays, has_row_length };
        Ok(Self { device: Rc::new(device), account: Rc::default() })
    }

    /// What the device can do.
    pub fn capabilities(&self) -> &Capabilities {
        &self.device.capabilities
    }

    /// The context that this was made from.
    pub fn gl(&self) -> &glow::Context {
        &self.device.gl
    }

    /// Call this before anything is made with the `Gpu`.
    #[cfg(feature = "app")]
    pub(crate) fn set_default_budget(&mut self, bytes: u64) {
        let device = Rc::get_mut(&mut self.device).expect("nothing shares the device yet");
        device.capabilities.default_budget = bytes;
    }

    /// Sets the viewport to a picture of this size, and clears colour, depth and stencil. Doing that in one call spares
    /// a tiling GPU from loading the last frame.
    pub fn start_frame(&self, size: UVec2, background: Vec3) {
        let gl = self.gl();
        // SAFETY: the context is current.
        unsafe {
            gl.viewport(0, 0, size.x as i32, size.y as i32);
            gl.clear_color(background.x, background.y, background.z, 1.0);
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT | glow::STENCIL_BUFFER_BIT);
        }
    }

    /// The same context, with memory and draws counted apart.
    pub(crate) fn with_own_account(&self) -> Self {
        Self { device: Rc::clone(&self.device), account: Rc::default() }
    }

    pub(crate) fn held_bytes(&self) -> u64 {
        self.account.held_bytes.get()
    }

    pub(crate) fn peak_bytes(&self) -> u64 {
        self.account.peak_bytes.get()
    }

    /// The triangles and the draw calls since this was last asked.
    pub(crate) fn take_draw_counts(&self) -> (u64, u32) {
        (self.account.triangles.take(), self.account.draw_calls.take())
    }

    /// Comes before each upload, so that a host program's errors are not taken for ours.
    pub(super) fn forget_errors(&self) {
        let _ = self.check();
    }

    /// Reports the oldest error that the driver has noted, and forgets the rest.
    pub(crate) fn check(&self) -> Result<(), GlError> {
        // A browser would stop to wait for another process. It logs errors itself, and loses the context if memory runs
        // out.
        if IS_WEBGL {
            return Ok(());
        }
        // SAFETY: the context is current.
        let errors = std::iter::repeat_with(|| unsafe { self.gl().get_error() });
        // A lost context can report errors for ever.
        match errors.take(8).take_while(|&code| code != glow::NO_ERROR).reduce(|oldest, _| oldest) {
            None => Ok(()),
            Some(glow::OUT_OF_MEMORY) => Err(GlError::OutOfMemory),
            Some(code) => Err(GlError::Driver(format!("error {code:#06x}"))),
        }
    }

    pub(super) fn entry_points(&self) -> &EntryPoints {
        &self.device.entry_points
    }

    pub(super) fn has_vertex_arrays(&self) -> bool {
        self.device.has_vertex_arrays
    }

    pub(super) fn has_row_length(&self) -> bool {
        self.device.has_row_length
    }

    pub(super) fn vertex_array(&self) -> Option<glow::VertexArray> {
        self.device.vertex_array
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        if let Some(vertex_array) = self.vertex_array {
            // SAFETY: the context is current, and the array is this device's own.
            unsafe { self.gl.delete_vertex_array(vertex_array) };
        }
    }
}

/// Bytes on a [`Gpu`]'s account, until this is dropped.
pub(crate) struct Allocation {
    pub(super) gpu: Gpu,
    bytes: u64,
}

impl Allocation {
    pub fn new(gpu: &Gpu, bytes: u64) -> Self {
        let mut allocation = Self { gpu: gpu.clone(), bytes: 0 };
        allocation.resize(bytes);
        allocation
    }

    pub fn resize(&mut self, bytes: u64) {
        let Account { held_bytes, peak_bytes, .. } = &*self.gpu.account;
        held_bytes.set(held_bytes.get() - self.bytes + bytes);
        peak_bytes.set(peak_bytes.get().max(held_bytes.get()));
        self.bytes = bytes;
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.resize(0);
    }
}
