//! Sources that fail, or break their rules.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use drumlin::glam::{DVec2, DVec3, UVec2};
use drumlin::platform::Canvas;
use drumlin::{
    Brush, Detail, Grid, HeightRange, Land, Mode, Patch, PatchPlan, Region, RenderError, Scale, Shade,
    Source, SourceError, Tool, Wait,
};

use crate::lands::{Kind, cameras};
use crate::remote::Remote;
use crate::stage::{GLES, VIEWPORT, differing_pixels, land_share, on_stage, settings};

#[test]
fn a_failing_tile_blanks_no_frame_backs_off_and_is_drawn_once_it_is_mended() {
    let truth = Kind::Smooth.of(UVec2::splat(1025));
    let camera = cameras(&truth, VIEWPORT)[3].1;
    on_stage(GLES, VIEWPORT, |stage| {
        // A tile under the eye, its parent, and the root.
        for (first, last, shade) in [
            (256, 512, Shade::Mask),
            (256, 512, Shade::Relief),
            (0, 512, Shade::Mask),
            (0, 1024, Shade::Mask),
        ] {
            let region = Region { first: UVec2::splat(first), last: UVec2::splat(last) };
            let (remote, land) = Remote::of(truth.clone(), Duration::ZERO);
            let start = Instant::now();
            *remote.broken.lock().unwrap() = Some(region);
            let mut renderer = stage.renderer(&land, settings(Mode::Adaptive, shade));
            let error = renderer.draw(&camera, Wait::ForDetail).unwrap_err();
            assert!(
                matches!(error, RenderError::Source(_)) && error.to_string().contains("on fire"),
                "{error}"
            );
            for _ in 0..60 {
                let stats = stage.0.draw(&mut renderer, &camera, Wait::Never).unwrap();
                assert_eq!((stats.detail, stats.failed_tile), (Detail::Refining, Some(region)));
                assert!(
                    stats.triangles > 0
                        && (shade != Shade::Mask || land_share(&stage.0.picture().unwrap()) > 0.99)
                );
            }
            // Its samples and its patch are each tried after 0.25 s, 0.5 s, 1 s and so on.
            let tries = remote.calls.lock().unwrap().iter().filter(|(_, read)| *read == Some(region)).count();
            assert!(
                tries as f64 <= 2.0 * (2.0 + (1.0 + 4.0 * start.elapsed().as_secs_f64()).log2()),
                "{tries} tries"
            );

            let standing_in = stage.0.picture().unwrap();
            *remote.broken.lock().unwrap() = None;
            while stage.0.draw(&mut renderer, &camera, Wait::Never).unwrap().detail != Detail::Error(1.0) {
                assert!(start.elapsed() < Duration::from_secs(120), "it was never tried again");
            }
            assert!(renderer.failure().is_none());
            assert!(differing_pixels(&standing_in, &stage.0.picture().unwrap(), 40) < 300, "{region:?}");
        }
    });
}

#[test]
fn a_frame_that_waits_tries_a_failed_tile_at_once() {
    let (remote, land) = Remote::of(Kind::Smooth.of(UVec2::splat(513)), Duration::ZERO);
    let camera = cameras(&remote.land, VIEWPORT)[0].1;
    on_stage(GLES, VIEWPORT, |stage| {
        let mut renderer = stage.renderer(&land, settings(Mode::Adaptive, Shade::Relief));
        *remote.broken.lock().unwrap() = Some(Region { first: UVec2::splat(256), last: UVec2::splat(512) });
        (0..8).for_each(|_| assert!(renderer.draw(&camera, Wait::ForDetail).is_err()));
        *remote.broken.lock().unwrap() = None;
        assert!((0..2).any(|_| {
            renderer.draw(&camera, Wait::ForDetail).is_ok_and(|stats| stats.detail == Detail::Error(1.0))
        }));
    });
}

#[test]
fn the_modes_that_need_the_whole_map_outlast_a_failed_tile_and_read_on_workers() {
    let region = Region { first: UVec2::splat(256), last: UVec2::splat(512) };
    on_stage(GLES, VIEWPORT, |stage| {
        for (mode, broken_at_first) in [(Mode::Strip, true), (Mode::Geomip, false), (Mode::Quadtree, false)] {
            let (remote, land) = Remote::of(Kind::Smooth.of(UVec2::splat(513)), Duration::ZERO);
            let camera = cameras(&remote.land, VIEWPORT)[0].1;
            let start = Instant::now();
            *remote.broken.lock().unwrap() = broken_at_first.then_some(region);
            let mut renderer = stage.renderer(&land, settings(mode, Shade::Mask));
            *remote.broken.lock().unwrap() = Some(region);
            remote.calls.lock().unwrap().clear();
            land.invalidate(region).unwrap();
            for failed_tile in [Some(region), None] {
                loop {
                    let stats = stage.0.draw(&mut renderer, &camera, Wait::Never).unwrap();
                    assert!(stats.triangles > 0 && start.elapsed() < Duration::from_secs(120), "{mode}");
                    let is_complete = stats.detail != Detail::Refining;
                    if stats.failed_tile == failed_tile && is_complete == failed_tile.is_none() {
                        break;
                    }
                }
                *remote.broken.lock().unwrap() = None;
            }
            let calls = remote.calls.lock().unwrap().clone();
            let own = std::thread::current().id();
            assert!(calls.iter().all(|&(thread, read)| thread != own || read.is_none()), "{mode}");
            let (mended, _) = stage.draw(&mut renderer, &camera);
            let (truth, _) = stage.draw(&mut stage.renderer(&remote.land, renderer.settings()), &camera);
            assert!(differing_pixels(&mended, &truth, 0) < 3, "{mode}");
        }
    });
}

/// Level land, with one thing wrong in its samples or its patches.
struct Malformed(fn(&mut Grid<f32>), fn(&mut Patch));

impl Source for Malformed {
    fn cells(&self) -> UVec2 {
        UVec2::new(600, 300)
    }

    fn scale(&self) -> Scale {
        Scale::default()
    }

    fn range(&self) -> HeightRange {
        HeightRange { low: 0.0, high: 9.0 }
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        let mut heights = Grid::from_fn((region.cells() + stride - 1) / stride + 1, |_| 1.0);
        self.0(&mut heights);
        Ok(heights)
    }

    fn patch(&self, region: Region) -> Result<Patch, SourceError> {
        let mut patch =
            Patch { heights: self.samples(region, 2)?, stride: 2, region, range: self.range(), slack: 0.0 };
        self.1(&mut patch);
        Ok(patch)
    }
}

#[test]
fn a_malformed_source_gives_errors_that_name_the_fault() {
    let sources = [
        (Malformed(|heights| *heights = Grid::from_fn(heights.size() - 1, |_| 1.0), |_| {}), "samples, not"),
        (Malformed(|heights| *heights = Grid::from_fn(UVec2::ZERO, |_| 1.0), |_| {}), "0x0 samples"),
        (Malformed(|heights| heights.values_mut()[3] = f32::NAN, |_| {}), "height of NaN"),
        (Malformed(|heights| heights.values_mut()[3] = 1e30, |_| {}), "outside its range"),
        (Malformed(|_| panic!("on purpose"), |_| {}), "panicked"),
        (Malformed(|_| {}, |patch| patch.stride = 0), "stride"),
        (Malformed(|_| {}, |patch| patch.stride = 1 << 31), "stride"),
        (Malformed(|_| {}, |patch| patch.stride = 4), "samples, not"),
        (Malformed(|_| {}, |patch| patch.region.last = UVec2::ZERO), "another region"),
        (Malformed(|_| {}, |patch| patch.slack = f32::NAN), "slack"),
        (Malformed(|_| {}, |patch| patch.slack = -1.0), "slack"),
        (Malformed(|_| {}, |patch| patch.range.high = f32::INFINITY), "range"),
        (Malformed(|_| {}, |patch| patch.range.low = 5.0), "outside its range"),
    ];
    on_stage(GLES, VIEWPORT, |stage| {
        for (number, (source, fault)) in sources.into_iter().enumerate() {
            let land = Land::streamed(Arc::new(source)).unwrap();
            let has_sound_samples = number > 4;
            let camera = drumlin::Camera::overlooking(&land, VIEWPORT);
            let mut renderer = stage.renderer(&land, settings(Mode::Adaptive, Shade::Relief));
            let error = renderer.draw(&camera, Wait::ForDetail).unwrap_err().to_string();
            assert!(error.contains(fault), "{error}");
            assert!(renderer.draw(&camera, Wait::Never).unwrap().triangles > 0);
            let worked = [
                land.height_at(DVec2::ONE).is_some(),
                land.cast_ray(DVec3::splat(20.0), DVec3::NEG_Y).is_some(),
                land.sculpt(&Brush { centre: DVec2::ONE, radius: 3.0, tool: Tool::Raise(1.0) }).is_ok(),
                stage
                    .renderer(&land, settings(Mode::Strip, Shade::Relief))
                    .draw(&camera, Wait::ForDetail)
                    .is_ok(),
            ];
            assert_eq!(worked, [has_sound_samples; 4], "{fault}");
        }
    });
}

/// Level land that keeps every other level of detail, plans its patches, and notes its reads.
struct Planned(PatchPlan, Mutex<Vec<(Region, u32)>>);

impl Source for Planned {
    fn cells(&self) -> UVec2 {
        UVec2::new(5000, 300)
    }

    fn scale(&self) -> Scale {
        Scale::default()
    }

    fn range(&self) -> HeightRange {
        HeightRange { low: 0.0, high: 9.0 }
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        self.1.lock().unwrap().push((region, stride));
        Ok(Grid::from_fn((region.cells() + stride - 1) / stride + 1, |_| 1.0))
    }

    fn stored_stride(&self, stride: u32) -> u32 {
        1 << (stride.ilog2() & !1)
    }

    fn plan_patch(&self, _: Region) -> Result<Option<PatchPlan>, SourceError> {
        Ok(Some(self.0))
    }
}

#[test]
fn a_planned_patch_is_checked_and_comes_from_the_stored_tiles() {
    let sound = PatchPlan { stride: 2, range: HeightRange { low: 0.0, high: 9.0 }, slack: 0.0 };
    let read = |plan| {
        let source = Arc::new(Planned(plan, Mutex::default()));
        let land = Land::streamed(source.clone()).unwrap();
        let whole = Region { first: UVec2::ZERO, last: land.cells() };
        land.patch(whole).and_then(|_| land.patch(whole)).map(|_| source.1.lock().unwrap().clone())
    };
    let reads = read(sound).unwrap();
    assert!(reads.len() == 20 * 2 && reads.iter().all(|&(_, stride)| stride == 1), "{reads:?}");
    for (plan, fault) in [
        (PatchPlan { stride: 3, ..sound }, "power of two"),
        (PatchPlan { stride: 1, ..sound }, "4096"),
        (PatchPlan { slack: f32::NAN, ..sound }, "slack"),
        (PatchPlan { range: HeightRange { low: 9.0, high: 0.0 }, ..sound }, "range"),
    ] {
        assert!(read(plan).unwrap_err().to_string().contains(fault), "{fault}");
    }
}

#[test]
#[should_panic(expected = "outside the grid")]
fn a_column_out_of_range_never_reads_the_next_row() {
    let _ = Grid::from_fn(UVec2::splat(3), |_| 0)[UVec2::new(3, 0)];
}
