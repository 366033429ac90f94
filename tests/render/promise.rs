//! The error promise: no drawn point is further than `error` pixels from the full-resolution surface, and no
//! background shows through it.

use drumlin::glam::UVec2;
use drumlin::platform::Driver;
use drumlin::{Api, Detail, Mode, Settings, Shade};

use crate::lands::{Kind, RAGGED, cameras};
use crate::oracle::{DEPTH_RESOLUTION, OUTLINE_RESOLUTION, Reference, surface_offset};
use crate::stage::{CORE, GL, GLES, LOD_MODES, MALI400, PI3, VIEWPORT, on_stage, settings};

fn holds_on(kind: Kind, size: UVec2, drivers: &[Driver], errors: &[f64]) {
    let terrain = kind.of(size);
    let cameras = cameras(&terrain, VIEWPORT);
    let references = Reference::render(&terrain, &cameras);
    for &driver in drivers {
        on_stage(driver, VIEWPORT, |stage| {
            for mode in LOD_MODES.into_iter().filter(|&mode| stage.supports(mode)) {
                let mut renderer = stage.renderer(&terrain, settings(mode, Shade::Mask));
                for &error in errors {
                    renderer.set_settings(Settings { error, ..renderer.settings() }).unwrap();
                    for ((name, camera), reference) in cameras.iter().zip(&references) {
                        let case = format!("{mode} on {kind:?} {size}, {name}, error {error}, {driver:?}");
                        let (mask, stats) = stage.draw(&mut renderer, camera);
                        assert_eq!(stats.detail, Detail::Error(error), "{case}");
                        assert_eq!(reference.holes(&mask, error), 0, "{case}");
                        let outline = reference.outline_offset(&mask);
                        assert!(
                            outline <= error + OUTLINE_RESOLUTION,
                            "the outline is {outline} px off: {case}"
                        );
                        if driver.api != Some(Api::Gles) {
                            let surface =
                                surface_offset(&terrain, camera, &stage.depths(&mut renderer, camera));
                            assert!(
                                surface <= error + DEPTH_RESOLUTION,
                                "the surface is {surface} px off: {case}"
                            );
                        }
                    }
                }
            }
        });
    }
}

const EVERY_DEVICE: [Driver; 4] = [GL, GLES, PI3, MALI400];

#[test]
fn on_smooth_land() {
    holds_on(Kind::Smooth, RAGGED, &EVERY_DEVICE, &[1.0, 4.0]);
}

#[test]
fn on_cliffs() {
    holds_on(Kind::Cliffs, RAGGED, &EVERY_DEVICE, &[1.0, 4.0]);
}

#[test]
fn on_spikes() {
    holds_on(Kind::Spikes, RAGGED, &EVERY_DEVICE, &[1.0, 4.0]);
}

#[test]
fn with_no_error_allowed() {
    holds_on(Kind::Cliffs, UVec2::new(150, 131), &[CORE], &[0.0]);
}

#[test]
fn on_small_and_flat_maps() {
    for (kind, size) in [(Kind::Smooth, [2, 2]), (Kind::Cliffs, [17, 130]), (Kind::Flat, [257, 257])] {
        holds_on(kind, size.into(), &[CORE], &[1.0]);
    }
}

#[test]
fn on_large_maps() {
    for size in [[1024, 1024], [738, 919]] {
        holds_on(Kind::Smooth, size.into(), &[GL], &[1.0]);
    }
}

/// Longer than a Pi's largest texture, and than the largest patch that is read at full resolution.
#[test]
fn on_long_maps() {
    for size in [[3, 5000], [2300, 70]] {
        holds_on(Kind::Smooth, size.into(), &[Driver { api: Some(Api::Gl), ..PI3 }], &[1.0]);
    }
}

#[test]
fn the_measures_catch_a_mesh_that_is_too_coarse() {
    let terrain = Kind::Smooth.of(RAGGED);
    let low = &cameras(&terrain, VIEWPORT)[1..2];
    let (reference, camera) = (&Reference::render(&terrain, low)[0], &low[0].1);
    on_stage(GL, VIEWPORT, |stage| {
        let mut coarse =
            stage.renderer(&terrain, Settings { error: 8.0, ..settings(Mode::Quadtree, Shade::Mask) });
        let (mask, _) = stage.draw(&mut coarse, camera);
        assert!(reference.outline_offset(&mask) > 1.0 + OUTLINE_RESOLUTION);
        assert!(reference.holes(&mask, 0.0) > 0);
        assert!(surface_offset(&terrain, camera, &stage.depths(&mut coarse, camera)) > 2.0);
    });
}
