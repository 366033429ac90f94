//! Mesa's allocator of pictures that a display can show. It is loaded at run time, so a build needs no C library.

use std::ffi::{c_int, c_void};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::ptr::NonNull;
use std::rc::Rc;

use anyhow::{Context, Result};
use drm::buffer::{DrmFourcc, Handle};
use glam::UVec2;
use libloading::Library;
use raw_window_handle::{GbmDisplayHandle, GbmWindowHandle, RawDisplayHandle, RawWindowHandle};

use super::card::Card;

/// The one format that every card can show.
pub(super) const FORMAT: DrmFourcc = DrmFourcc::Xrgb8888;
const FOR_SCANOUT: u32 = 1;
const FOR_RENDERING: u32 = 4;

type Object = NonNull<c_void>;

/// A union, and not its widest member, because 32-bit ARM returns those two differently.
#[repr(C)]
union BufferHandle {
    number: u32,
    _widest: u64,
}

struct Functions {
    create_device: unsafe extern "C" fn(c_int) -> Option<Object>,
    device_destroy: unsafe extern "C" fn(Object),
    surface_create: unsafe extern "C" fn(Object, u32, u32, u32, u32) -> Option<Object>,
    surface_destroy: unsafe extern "C" fn(Object),
    lock_front_buffer: unsafe extern "C" fn(Object) -> Option<Object>,
    release_buffer: unsafe extern "C" fn(Object, Object),
    get_stride: unsafe extern "C" fn(Object) -> u32,
    get_handle: unsafe extern "C" fn(Object) -> BufferHandle,
}

impl Functions {
    fn load() -> Result<Self, libloading::Error> {
        // SAFETY: the types are those of gbm.h, and the library is never unloaded.
        unsafe {
            let library = std::mem::ManuallyDrop::new(Library::new("libgbm.so.1")?);
            Ok(Self {
                create_device: *library.get(b"gbm_create_device")?,
                device_destroy: *library.get(b"gbm_device_destroy")?,
                surface_create: *library.get(b"gbm_surface_create")?,
                surface_destroy: *library.get(b"gbm_surface_destroy")?,
                lock_front_buffer: *library.get(b"gbm_surface_lock_front_buffer")?,
                release_buffer: *library.get(b"gbm_surface_release_buffer")?,
                get_stride: *library.get(b"gbm_bo_get_stride")?,
                get_handle: *library.get(b"gbm_bo_get_handle")?,
            })
        }
    }
}

pub(super) struct Device {
    gbm: Functions,
    device: Object,
    _card: OwnedFd,
}

impl Device {
    /// Where another card does the rendering, as on a Pi 4 or 5, Mesa finds that one itself.
    pub fn new(card: &Card) -> Result<Self> {
        let gbm = Functions::load()?;
        let card = card.as_fd().try_clone_to_owned()?;
        // SAFETY: the card stays open for as long as the device lives.
        let device =
            unsafe { (gbm.create_device)(card.as_raw_fd()) }.context("GBM has no driver for the card")?;
        Ok(Self { gbm, device, _card: card })
    }

    pub fn raw_handle(&self) -> RawDisplayHandle {
        GbmDisplayHandle::new(self.device).into()
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: the device is this value's own, and each of its surfaces has kept it alive.
        unsafe { (self.gbm.device_destroy)(self.device) };
    }
}

/// The few buffers that EGL draws into by turns.
pub(super) struct Surface {
    device: Rc<Device>,
    surface: Object,
    size: UVec2,
}

/// A finished frame, which EGL does not draw into until it is released.
pub(super) struct Buffer {
    object: Object,
    size: UVec2,
    pitch: u32,
    handle: Handle,
}

impl Surface {
    pub fn new(device: Rc<Device>, size: UVec2) -> Result<Self> {
        let usage = FOR_SCANOUT | FOR_RENDERING;
        // SAFETY: the device is alive.
        let surface =
            unsafe { (device.gbm.surface_create)(device.device, size.x, size.y, FORMAT as u32, usage) };
        Ok(Self { surface: surface.context("GBM has no surface for the screen")?, device, size })
    }

    pub fn raw_handle(&self) -> RawWindowHandle {
        GbmWindowHandle::new(self.surface).into()
    }

    /// # Safety
    ///
    /// EGL must have swapped this surface's buffers once since the last call.
    pub unsafe fn lock_front_buffer(&self) -> Result<Buffer> {
        let gbm = &self.device.gbm;
        // SAFETY: the caller promises that there is a front buffer, and Mesa's handles are 32-bit numbers.
        unsafe {
            let object =
                (gbm.lock_front_buffer)(self.surface).context("the GPU has no memory for a frame")?;
            let handle =
                drm::control::from_u32((gbm.get_handle)(object).number).context("a frame has no handle")?;
            Ok(Buffer { object, size: self.size, pitch: (gbm.get_stride)(object), handle })
        }
    }

    /// # Safety
    ///
    /// The buffer must be this surface's, and the EGL surface that drew it must be alive.
    pub unsafe fn release(&self, buffer: Buffer) {
        // SAFETY: as the caller promises.
        unsafe { (self.device.gbm.release_buffer)(self.surface, buffer.object) };
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: the surface is this value's own, and its device is alive.
        unsafe { (self.device.gbm.surface_destroy)(self.surface) };
    }
}

impl drm::buffer::Buffer for Buffer {
    fn size(&self) -> (u32, u32) {
        self.size.into()
    }

    fn format(&self) -> DrmFourcc {
        FORMAT
    }

    fn pitch(&self) -> u32 {
        self.pitch
    }

    fn handle(&self) -> Handle {
        self.handle
    }
}
