//! A device with only the eight texture units that OpenGL ES 2.0 promises.

#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, OnceLock};

use drumlin::glam::UVec2;
use drumlin::{Gpu, Grid, Layer, Painting, Paints, Renderer, Settings, Splat, glow};

use crate::lands::Kind;
use crate::stage::{GLES, VIEWPORT, on_stage};

type GetProcAddress = unsafe extern "C" fn(*const c_char) -> *const c_void;
type GetInteger = unsafe extern "C" fn(u32, *mut i32);

fn drivers_function(name: &CStr) -> *const c_void {
    static EGL: OnceLock<libloading::Library> = OnceLock::new();
    // SAFETY: the stage has loaded this library already, and the function has this type.
    unsafe {
        let egl = EGL.get_or_init(|| libloading::Library::new("libEGL.so.1").unwrap());
        egl.get::<GetProcAddress>(b"eglGetProcAddress").unwrap()(name.as_ptr())
    }
}

unsafe extern "C" fn get_integer_with_eight_units(name: u32, value: *mut i32) {
    // SAFETY: the caller gives what `glGetIntegerv` needs, and that function has this type.
    unsafe {
        if [glow::MAX_TEXTURE_IMAGE_UNITS, glow::MAX_COMBINED_TEXTURE_IMAGE_UNITS].contains(&name) {
            *value = 8;
        } else {
            std::mem::transmute::<*const c_void, GetInteger>(drivers_function(c"glGetIntegerv"))(name, value);
        }
    }
}

#[test]
fn more_layers_than_it_has_units_for_are_refused() {
    let land = Kind::Flat.of(UVec2::splat(9));
    on_stage(GLES, VIEWPORT, |_| {
        let loader = |name: &CStr| match name.to_bytes() {
            b"glGetIntegerv" => get_integer_with_eight_units as *const c_void,
            _ => drivers_function(name),
        };
        // SAFETY: the stage's context is current for as long as this lives.
        let gpu = unsafe { Gpu::new(Arc::new(glow::Context::from_loader_function_cstr(loader)), None, None) };
        let gpu = gpu.unwrap();
        let with_layers = |count| {
            let weights = Painting::new(Grid::filled(UVec2::ONE, [60; 4]), &land).unwrap();
            let layer = Layer { picture: Grid::filled(UVec2::ONE, [200; 4]).into(), size: 4.0 };
            let splat = Splat::new(weights, vec![layer; count]).map(Arc::new);
            Renderer::painted(&gpu, &land, Paints { splat, ..Paints::default() }, Settings::default())
        };
        assert!(with_layers(2).is_ok());
        let refusal = with_layers(3).err().expect("the third layer has no unit").to_string();
        assert!(refusal.contains("texture units for more than 2 layers"), "{refusal}");
    });
}
