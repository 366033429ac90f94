//! What the renderer allocates. This is a program of its own, so that no other test's memory is counted.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use drumlin::glam::{DVec3, UVec2};
use drumlin::platform::{Canvas, Driver, Headless};
use drumlin::{Camera, Grid, Land, Mode, Renderer, Scale, Settings, Terrain, Wait};

struct Counting;

static BYTES: AtomicUsize = AtomicUsize::new(0);
static CALLS: AtomicUsize = AtomicUsize::new(0);

// SAFETY: every call goes to the system's allocator as it came.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES.fetch_add(layout.size(), SeqCst);
        CALLS.fetch_add(1, SeqCst);
        // SAFETY: the caller has met the same conditions.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES.fetch_sub(layout.size(), SeqCst);
        // SAFETY: the caller has met the same conditions.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_steady_frame_allocates_nothing_and_switching_modes_leaks_nothing() {
    let viewport = UVec2::new(160, 90);
    // SAFETY: this is the only context, and it is dropped last.
    let canvas = unsafe { Headless::new(viewport, Driver::default()) }.expect("this test needs a GL driver");
    let hills = |side| {
        Grid::from_fn(UVec2::splat(side), |at| 9.0 * (at.x as f32 / 7.0).sin() * (at.y as f32 / 11.0).cos())
    };
    let [large, small] =
        [257, 20].map(|side| Land::from(Terrain::new(hills(side), Scale::default()).unwrap()));

    let mut renderer =
        Renderer::new(canvas.gpu(), &large, Settings { workers: Some(0), ..Settings::default() }).unwrap();
    let [_, calls] = [Wait::ForDetail, Wait::Never].map(|wait| {
        let before = CALLS.load(SeqCst);
        for east in (0..20).map(f64::from) {
            let camera = Camera::looking_at(
                DVec3::new(10.0 * east, 15.0, 30.0),
                DVec3::splat(128.0).with_y(0.0),
                viewport,
            );
            assert!(canvas.draw(&mut renderer, &camera.clipped_to(&large), wait).unwrap().triangles > 100);
        }
        CALLS.load(SeqCst) - before
    });
    assert_eq!(calls, 0);

    let [after_warming_up, after_100] = [1, 100].map(|cycles| {
        let mut renderer = Renderer::new(canvas.gpu(), &small, Settings::default()).unwrap();
        for mode in Mode::ALL.into_iter().cycle().take(cycles * Mode::ALL.len()) {
            renderer.set_settings(Settings { mode, ..Settings::default() }).unwrap();
            canvas.draw(&mut renderer, &Camera::overlooking(&small, viewport), Wait::ForDetail).unwrap();
        }
        drop(renderer);
        BYTES.load(SeqCst)
    });
    assert!(after_100 <= after_warming_up, "{after_100} bytes, after {after_warming_up}");
}
