//! Land from a [`Source`] that is slow, fails, or gives its heights coarsely.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, RwLock};

use drumlin::glam::{DVec3, UVec2, Vec3Swizzles};
use drumlin::platform::Canvas;
use drumlin::{
    Detail, Grid, HeightRange, Land, Mode, Patch, Region, RenderError, Scale, Shade, Source, SourceError,
    Wait,
};

use crate::lands::{Kind, RAGGED, above, cameras};
use crate::oracle::{DEPTH_RESOLUTION, surface_offset};
use crate::stage::{GL, GLES, VIEWPORT, land_share, on_stage, settings};

/// Passes on land in memory. Patches below the root wait at the gate, and fail while `broken`.
struct Remote {
    land: Land,
    gate: RwLock<()>,
    broken: AtomicBool,
}

fn remote(kind: Kind, size: UVec2) -> (Arc<Remote>, Land) {
    let remote = Arc::new(Remote { land: kind.of(size), gate: RwLock::new(()), broken: false.into() });
    (Arc::clone(&remote), Land::streamed(remote).unwrap())
}

impl Source for Remote {
    fn cells(&self) -> UVec2 {
        self.land.cells()
    }

    fn scale(&self) -> Scale {
        self.land.scale()
    }

    fn range(&self) -> HeightRange {
        self.land.range()
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        assert!(stride.is_power_of_two() && region.first % stride == UVec2::ZERO, "{region:?} at {stride}");
        assert!(
            ((region.last % stride).cmpeq(UVec2::ZERO) | region.last.cmpeq(self.cells())).all(),
            "{region:?} at {stride}"
        );
        self.land.samples(region, stride)
    }

    fn patch(&self, region: Region) -> Result<Patch, SourceError> {
        if region.cells() != self.cells() {
            drop(self.gate.read());
            if self.broken.load(Ordering::SeqCst) {
                return Err("the disk is on fire".into());
            }
        }
        self.land.patch(region)
    }
}

#[test]
fn a_frame_never_waits_for_a_slow_read() {
    let (remote, land) = remote(Kind::Smooth, RAGGED);
    let camera = cameras(&land, VIEWPORT)[3].1;
    on_stage(GLES, VIEWPORT, |stage| {
        let mut renderer = stage.renderer(&land, settings(Mode::Adaptive, Shade::Mask));
        let shut = remote.gate.write();
        let mut frames =
            std::iter::repeat_with(|| stage.0.draw(&mut renderer, &camera, Wait::Never).unwrap());
        assert!(
            frames
                .by_ref()
                .skip_while(|stats| stats.triangles == 0)
                .take(5)
                .all(|stats| stats.detail == Detail::Refining)
        );
        assert!(land_share(&stage.0.picture().unwrap()) > 0.99);
        drop(shut);
        assert_eq!(stage.draw(&mut renderer, &camera).1.detail, Detail::Error(1.0));
    });
}

#[test]
fn a_failed_read_is_an_error_and_a_later_frame_tries_again() {
    let (remote, land) = remote(Kind::Smooth, RAGGED);
    let camera = cameras(&land, VIEWPORT)[1].1;
    on_stage(GLES, VIEWPORT, |stage| {
        let mut renderer = stage.renderer(&land, settings(Mode::Adaptive, Shade::Relief));
        remote.broken.store(true, Ordering::SeqCst);
        let failure = renderer.draw(&camera, Wait::ForDetail).unwrap_err();
        assert!(matches!(failure, RenderError::Source(_)) && failure.to_string().contains("on fire"));
        remote.broken.store(false, Ordering::SeqCst);
        let recovered = (0..10).find_map(|_| renderer.draw(&camera, Wait::ForDetail).ok());
        assert_eq!(recovered.map(|stats| stats.detail), Some(Detail::Error(1.0)));
    });
}

#[test]
fn every_mode_draws_streamed_land_within_its_error() {
    let (remote, land) = remote(Kind::Smooth, RAGGED);
    on_stage(GL, VIEWPORT, |stage| {
        for mode in Mode::ALL {
            let mut renderer = stage.renderer(&land, settings(mode, Shade::Relief));
            for (name, camera) in &cameras(&land, VIEWPORT)[..4] {
                let depths = stage.depths(&mut renderer, camera);
                assert!(depths.values().iter().any(|depth| depth.is_finite()));
                let offset = surface_offset(&remote.land, camera, &depths);
                assert!(offset <= 1.0 + DEPTH_RESOLUTION, "{mode}, {name}: {offset}");
            }
        }
    });
}

#[test]
fn modes_that_need_the_whole_map_say_that_it_is_thinned() {
    let (_, land) = remote(Kind::Flat, UVec2::new(2100, 2050));
    let camera = cameras(&land, VIEWPORT)[0].1;
    let details = on_stage(GLES, VIEWPORT, |stage| {
        [Mode::Strip, Mode::Quadtree, Mode::Adaptive]
            .map(|mode| stage.draw(&mut stage.renderer(&land, settings(mode, Shade::Mask)), &camera).1.detail)
    });
    assert_eq!(details, [Detail::Step(2), Detail::Thinned { step: 2, error: 1.0 }, Detail::Error(1.0)]);
}

#[test]
fn queries_on_streamed_land_agree_with_those_in_memory() {
    let (remote, land) = remote(Kind::Smooth, RAGGED);
    for i in 0..200 {
        let share = [0.618, 0.754].map(|step| (f64::from(i) * step).fract());
        let eye = above(&land, share, f64::from(i) + 0.5);
        assert!((land.height_at(eye.xz()).unwrap() - remote.land.height_at(eye.xz()).unwrap()).abs() < 1e-9);
        assert!(
            land.normal_at(eye.xz()).unwrap().abs_diff_eq(remote.land.normal_at(eye.xz()).unwrap(), 1e-9)
        );
        assert!((0.05..=f64::from(i) + 0.5001).contains(&land.clearance(eye)));
        let direction = (land.bounds().centre() - eye).with_y(0.0).normalize() + DVec3::NEG_Y * 2.0;
        let [streamed, exact] = [&land, &remote.land].map(|land| land.cast_ray(eye, direction).unwrap());
        assert!(streamed.distance(exact) < 1e-6, "{streamed} against {exact}");
    }
    assert_eq!(land.cast_ray(above(&land, [0.5; 2], 1.0), DVec3::Y), None);
}
