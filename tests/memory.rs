//! What the renderer allocates. This is a program of its own, so that no other test's memory is counted.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use drumlin::glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use drumlin::platform::{Canvas, Driver, Headless};
use drumlin::{
    Brush, Camera, GeneratedLand, Grid, Land, Mode, Renderer, Scale, Settings, Terrain, Tool, Wait,
};

struct Counting;

static BYTES: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);
static CALLS: AtomicUsize = AtomicUsize::new(0);

// SAFETY: every call goes to the system's allocator as it came.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(BYTES.fetch_add(layout.size(), SeqCst) + layout.size(), SeqCst);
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
fn a_steady_frame_allocates_nothing_switching_modes_leaks_nothing_and_a_crater_takes_little() {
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

    let mut renderer = Renderer::new(canvas.gpu(), &small, Settings::default()).unwrap();
    let mut switch = |cycles| {
        for mode in Mode::ALL.into_iter().rev().cycle().take(cycles * Mode::ALL.len()) {
            renderer.set_settings(Settings { mode, ..Settings::default() }).unwrap();
            canvas.draw(&mut renderer, &Camera::overlooking(&small, viewport), Wait::ForDetail).unwrap();
        }
    };
    switch(1);
    let after_warming_up = BYTES.load(SeqCst);
    switch(100);
    // A worker frees its job a moment after it has handed over the result.
    let mut pauses = (0..1000).map(|_| std::thread::sleep(std::time::Duration::from_millis(10)));
    let is_freed = pauses.any(|()| BYTES.load(SeqCst) <= after_warming_up);
    assert!(is_freed, "{} bytes, after {after_warming_up}", BYTES.load(SeqCst));

    let vast = Land::streamed(Arc::new(GeneratedLand::new(1, 1_048_577).unwrap())).unwrap();
    let centre = DVec2::splat(5e6);
    let eye = DVec3::new(5e6, 5000.0, 5e6 + 1500.0);
    let camera =
        Camera::looking_at(eye, centre.extend(0.0).xzy(), viewport).clipped_with(&vast, Wait::ForDetail);
    let mut renderer = Renderer::new(canvas.gpu(), &vast, Settings::default()).unwrap();
    let mut picture =
        || canvas.draw(&mut renderer, &camera, Wait::ForDetail).and_then(|_| canvas.picture()).unwrap();
    let untouched = picture();
    let ground = vast.height_at(centre);
    let before = BYTES.load(SeqCst);
    PEAK.store(before, SeqCst);
    let undo = vast.sculpt(&Brush { centre, radius: 1200.0, tool: Tool::Crater(400.0) }).unwrap();
    // Nodes that the crater split stay split, so the picture comes back finer and not to the bit.
    let mut differing = || {
        picture().values().iter().zip(untouched.values()).filter(|(a, b)| a[1].abs_diff(b[1]) > 12).count()
    };
    let with_crater = differing();
    vast.undo(undo).unwrap();
    let undone = differing();
    assert!(with_crater > 500 && undone < with_crater / 20, "{with_crater} pixels, and then {undone}");
    assert_eq!(vast.height_at(centre), ground);
    println!("the crater took {} bytes", PEAK.load(SeqCst) - before);
    assert!(PEAK.load(SeqCst) - before < 20 << 20);
}
