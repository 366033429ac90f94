//! Culling never changes the picture, and no camera finds a crack.

use std::cell::{Cell, RefCell};
use std::f64::consts::PI;

use drumlin::glam::{DQuat, EulerRot, UVec2};
use drumlin::{Camera, Land, Mode, Settings, Shade, Source, Terrain};
use proptest::array::uniform2;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::lands::{Kind, RAGGED, above, on_planet};
use crate::oracle::{DEPTH_RESOLUTION, surface_offset};
use crate::stage::{GL, GLES, LOD_MODES, differing_pixels, land_share, on_stage, settings};

/// Odd, so that seams through the middle of the view fall on pixel centres.
const VIEWPORT: UVec2 = UVec2::new(241, 135);

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    })
}

/// Over the map and outside it, above the ground and under it, level, pitched and rolled.
fn any_camera(terrain: &Land) -> impl Strategy<Value = Camera> {
    let share = prop_oneof![3 => uniform2(0.0..1.0), 1 => uniform2(-0.4..1.4)];
    let height = prop_oneof![4 => 0.2..25.0, 1 => 25.0..500.0, 1 => -60.0..-0.2];
    let pitch = prop_oneof![3 => -0.4..0.3, 1 => -PI / 2.0..PI / 2.0];
    let roll = prop_oneof![Just(0.0), -PI..PI];
    (share, height, -PI..PI, pitch, roll).prop_map(|(share, height, yaw, pitch, roll)| {
        let rotation = DQuat::from_euler(EulerRot::YXZ, yaw, pitch, roll);
        Camera::new(above(terrain, share, height), rotation, VIEWPORT).clipped_to(terrain)
    })
}

#[test]
fn culling_never_changes_the_picture() {
    let curved = (Kind::Smooth, on_planet(Kind::Smooth.of(RAGGED), 4000.0));
    for (kind, terrain) in [Kind::Smooth, Kind::Cliffs, Kind::Spikes]
        .map(|kind| (kind, kind.of(RAGGED)))
        .into_iter()
        .chain([curved])
    {
        let triangles = [Cell::new(0), Cell::new(0)];
        on_stage(GLES, VIEWPORT, |stage| {
            let renderer = RefCell::new(stage.renderer(&terrain, settings(Mode::Adaptive, Shade::Lod)));
            let outcome = runner(120).run(&(any_camera(&terrain), 0.5..4.0), |(camera, error)| {
                let [whole, culled] = [false, true].map(|culling| {
                    let renderer = &mut *renderer.borrow_mut();
                    renderer.set_settings(Settings { culling, error, ..renderer.settings() }).unwrap();
                    let (picture, stats) = stage.draw(renderer, &camera);
                    triangles[usize::from(culling)].update(|so_far| so_far + stats.triangles);
                    picture
                });
                prop_assert_eq!(differing_pixels(&whole, &culled, 0), 0);
                Ok(())
            });
            outcome.unwrap();
        });
        assert!(
            triangles[1].get() < triangles[0].get() * 2 / 3,
            "culling saved little on {kind:?}: {triangles:?}"
        );
    }
}

#[test]
fn a_ridge_hides_what_is_behind_it() {
    let open = Kind::Spikes.of(RAGGED);
    let camera = Camera::looking_at(above(&open, [0.5, 0.99], 8.0), above(&open, [0.5, 0.0], 8.0), VIEWPORT)
        .clipped_to(&open);
    let row = |row: usize| row * RAGGED.x as usize;
    // What the far land costs is the difference that sinking it makes.
    let [in_sight, hidden] = [0..0, row(200)..row(230)].map(|ridge| {
        let [spiky, sunken] = [0, row(192)].map(|sunken| {
            let mut heights = open.overview().unwrap().heights().clone();
            heights.values_mut()[..sunken].fill(-20.0);
            heights.values_mut()[ridge.clone()].fill(90.0);
            let land = Terrain::new(heights, open.scale()).unwrap().into();
            on_stage(GLES, VIEWPORT, |stage| {
                stage.draw(&mut stage.renderer(&land, Settings::default()), &camera).1.triangles
            })
        });
        spiky.abs_diff(sunken)
    });
    assert!(
        in_sight > 500 && hidden < in_sight / 10,
        "{hidden} triangles behind the ridge, and {in_sight} without it"
    );
}

#[test]
fn the_promise_holds_from_any_camera() {
    let terrain = Kind::Cliffs.of(RAGGED);
    on_stage(GL, VIEWPORT, |stage| {
        for mode in LOD_MODES {
            let renderer = RefCell::new(
                stage.renderer(&terrain, Settings { error: 3.0, ..settings(mode, Shade::Mask) }),
            );
            let land_seen = Cell::new(0);
            let outcome = runner(50).run(&any_camera(&terrain), |camera| {
                let depths = stage.depths(&mut renderer.borrow_mut(), &camera);
                land_seen.update(|so_far| {
                    so_far + depths.values().iter().filter(|depth| depth.is_finite()).count()
                });
                let offset = surface_offset(&terrain, &camera, &depths);
                prop_assert!(offset <= 3.0 + DEPTH_RESOLUTION, "{mode} is {offset} px off");
                Ok(())
            });
            outcome.unwrap();
            assert!(land_seen.get() > 300_000);
        }
    });
}

/// From under the ground a hem shows, and this node shares a corner in Z order with a far and coarse one.
#[test]
fn a_skirt_hangs_by_the_error_of_its_neighbours_alone() {
    let terrain = Kind::Cliffs.of(RAGGED);
    let rotation = DQuat::from_xyzw(0.17687, -0.51917, -0.25613, 0.79597).normalize();
    let camera = Camera::new([48.484, 850.534, 22.809].into(), rotation, VIEWPORT).clipped_to(&terrain);
    let depths = on_stage(GL, VIEWPORT, |stage| {
        stage.depths(
            &mut stage.renderer(&terrain, Settings { error: 3.0, ..settings(Mode::Adaptive, Shade::Mask) }),
            &camera,
        )
    });
    let offset = surface_offset(&terrain, &camera, &depths);
    assert!(offset > 0.0 && offset <= 3.0 + DEPTH_RESOLUTION, "{offset} px off");
}

/// Seen from straight above a seam, a skirt that hung straight down would close nothing.
#[test]
fn no_seam_lets_background_through_from_above() {
    let terrain = Kind::Smooth.of(UVec2::splat(513));
    on_stage(GLES, VIEWPORT, |stage| {
        for mode in LOD_MODES {
            let renderer = RefCell::new(
                stage.renderer(&terrain, Settings { error: 4.0, ..settings(mode, Shade::Mask) }),
            );
            let outcome = runner(60).run(&(-PI..PI, 10.0..250.0, 0.45..0.55), |(yaw, height, south)| {
                let rotation = DQuat::from_euler(EulerRot::YXZ, yaw, -PI / 2.0, 0.0);
                let camera = Camera::new(above(&terrain, [0.5, south], height), rotation, VIEWPORT)
                    .clipped_to(&terrain);
                prop_assert_eq!(
                    land_share(&stage.draw(&mut renderer.borrow_mut(), &camera).0),
                    1.0,
                    "{}",
                    mode
                );
                Ok(())
            });
            outcome.unwrap();
        }
    });
}
