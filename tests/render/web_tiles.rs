//! Land whose tiles are like a web map's: smoothed at each level, sometimes absent, and slow enough to be cancelled.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use drumlin::glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use drumlin::platform::Canvas;
use drumlin::{
    Brush, Camera, Detail, Grid, HeightRange, Land, Mode, PatchPlan, Region, Request, Scale, Shade, Source,
    SourceError, Tool, Wait,
};

use crate::lands::{Kind, above, cameras};
use crate::oracle::{DEPTH_RESOLUTION, surface_offset};
use crate::stage::{GL, GLES, VIEWPORT, on_stage, settings};

/// Its coarser levels lie above the land.
struct Unnested(Land);

impl Source for Unnested {
    fn cells(&self) -> UVec2 {
        self.0.cells()
    }

    fn scale(&self) -> Scale {
        self.0.scale()
    }

    fn range(&self) -> HeightRange {
        HeightRange { high: self.0.range().high + 30.0, ..self.0.range() }
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        let heights = self.0.samples(region, stride)?;
        Ok(Grid::from_fn(heights.size(), |at| heights[at] + if stride > 1 { 30.0 } else { 0.0 }))
    }
}

#[test]
fn the_error_holds_where_a_coarse_level_is_no_thinning_of_the_finest() {
    let truth = Kind::Flat.of(UVec2::splat(1025));
    let land = Land::streamed(Arc::new(Unnested(truth.clone()))).unwrap();
    let camera = cameras(&truth, VIEWPORT)[0].1.clipped_to(&land);
    let depths = on_stage(GL, VIEWPORT, |stage| {
        stage.depths(&mut stage.renderer(&land, settings(Mode::Adaptive, Shade::Mask)), &camera)
    });
    let offset = surface_offset(&truth, &camera, &depths);
    assert!(offset <= 1.0 + DEPTH_RESOLUTION, "{offset}");
}

/// A ramp that rises to the east, whose finest tiles are up to a function.
struct Service<F>(F);

impl<F: Fn(&Request) -> Result<Option<Grid<f32>>, SourceError> + Send + Sync> Source for Service<F> {
    fn cells(&self) -> UVec2 {
        UVec2::splat(1024)
    }

    fn scale(&self) -> Scale {
        Scale::default()
    }

    fn range(&self) -> HeightRange {
        HeightRange { low: 0.0, high: 64.0 }
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        Ok(Grid::from_fn(region.cells() / stride + 1, |at| (region.first.x + at.x * stride) as f32 / 16.0))
    }

    fn tile(&self, region: Region, stride: u32, request: &Request) -> Result<Option<Grid<f32>>, SourceError> {
        if stride == 1 { self.0(request) } else { self.samples(region, stride).map(Some) }
    }

    fn plan_patch(&self, region: Region) -> Result<Option<PatchPlan>, SourceError> {
        let stride = (region.cells().max_element() / 256).max(1);
        Ok(Some(PatchPlan { stride, range: self.range(), slack: (stride - 1) as f32 / 4.0 }))
    }
}

#[test]
fn an_absent_tile_is_its_parent_and_no_failure() {
    let land = Land::streamed(Arc::new(Service(|_: &Request| Ok(None)))).unwrap();
    let place = DVec2::new(304.0, 700.0);
    assert_eq!(land.height_at(place), Some(19.0));
    let eye = above(&land, [0.3, 0.7], 30.0);
    let camera = Camera::looking_at(eye, eye + DVec3::new(1.0, -1.0, 0.0), VIEWPORT).clipped_to(&land);
    let (_, stats) = on_stage(GLES, VIEWPORT, |stage| {
        stage.draw(&mut stage.renderer(&land, settings(Mode::Adaptive, Shade::Relief)), &camera)
    });
    assert_eq!((stats.detail, stats.failed_tile), (Detail::Error(1.0), None));

    // The parent has an edit too, which must not count twice when the tile is made again.
    land.sculpt(&Brush { centre: place, radius: 20.0, tool: Tool::Raise(8.0) }).unwrap();
    land.invalidate(Region { first: UVec2::ZERO, last: land.cells() }).unwrap();
    assert!((land.height_at(place).unwrap() - 27.0).abs() < 1e-4);
}

#[test]
fn a_slow_read_is_cancelled_once_the_view_has_left_it_and_that_is_no_failure() {
    let reading = Arc::new(AtomicUsize::new(0));
    let count = reading.clone();
    let never_answer = move |request: &Request| {
        count.fetch_add(1, SeqCst);
        while !request.is_cancelled() {
            std::thread::sleep(Duration::from_millis(5));
        }
        count.fetch_sub(1, SeqCst);
        Err("given up".into())
    };
    let land = Land::streamed(Arc::new(Service(never_answer))).unwrap();
    let from_above = |height| {
        let eye = DVec3::new(300.0, height, 300.0);
        Camera::looking_at(eye, eye.xz().extend(0.0).xzy(), VIEWPORT).clipped_to(&land)
    };
    on_stage(GLES, VIEWPORT, |stage| {
        let mut renderer = stage.renderer(&land, settings(Mode::Adaptive, Shade::Mask));
        let start = Instant::now();
        for (camera, wants_tiles) in [(from_above(30.0), true), (from_above(9000.0), false)] {
            while (reading.load(SeqCst) > 0) != wants_tiles {
                let stats = stage.0.draw(&mut renderer, &camera, Wait::Never).unwrap();
                assert!(stats.failed_tile.is_none() && start.elapsed() < Duration::from_secs(60));
            }
        }
        assert_eq!(stage.draw(&mut renderer, &from_above(9000.0)).1.detail, Detail::Error(1.0));
    });
}
