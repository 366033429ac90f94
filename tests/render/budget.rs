//! No mode holds more than the budget: it gives up detail, and says how much.

use std::num::NonZeroU32;

use drumlin::glam::UVec2;
use drumlin::{Camera, Detail, Mode, RenderError, Resolution, Settings, Shade};

use crate::lands::{Kind, RAGGED, above, cameras};
use crate::oracle::{DEPTH_RESOLUTION, surface_offset};
use crate::stage::{GL, GLES, LOD_MODES, MEGABYTE, VIEWPORT, on_stage, settings};

#[test]
fn the_full_grid_modes_share_the_smallest_step_that_fits() {
    let terrain = Kind::Smooth.of(RAGGED);
    let camera = Camera::overlooking(&terrain, VIEWPORT);
    on_stage(GLES, VIEWPORT, |stage| {
        // At step 3, `triangles` takes 100 x 88 cells of 120 bytes.
        for (budget, step) in [(1_056_000, 3), (1_055_999, 4)] {
            for mode in [Mode::Arrays, Mode::Triangles, Mode::Strip] {
                let settings = Settings { gpu_budget: Some(budget), ..settings(mode, Shade::Mask) };
                let (_, stats) = stage.draw(&mut stage.renderer(&terrain, settings), &camera);
                assert_eq!(stats.detail, Detail::Step(step));
                assert!(stats.peak_gpu_bytes + stats.client_bytes <= budget);
            }
        }
    });
}

#[test]
fn a_step_that_does_not_fit_is_refused_with_the_size_needed() {
    on_stage(GLES, VIEWPORT, |stage| {
        let resolution = Resolution::Step(NonZeroU32::MIN);
        let gpu_budget = Some(MEGABYTE);
        let settings = Settings { resolution, gpu_budget, ..settings(Mode::Triangles, Shade::Mask) };
        let refusal = stage.try_renderer(&Kind::Flat.of(RAGGED), settings).err();
        assert!(matches!(refusal, Some(RenderError::OverBudget { needed: 9_432_000, .. })), "{refusal:?}");
    });
}

#[test]
fn the_budget_that_a_refusal_names_is_the_least_that_is_enough() {
    let land = Kind::Smooth.of(RAGGED);
    on_stage(GLES, VIEWPORT, |stage| {
        for mode in Mode::ALL {
            let draw = |budget| {
                let resolution = Resolution::Step(NonZeroU32::MIN);
                let gpu_budget = Some(budget);
                let mut renderer = stage.try_renderer(
                    &land,
                    Settings { resolution, gpu_budget, ..settings(mode, Shade::Relief) },
                )?;
                renderer.draw(&Camera::overlooking(&land, VIEWPORT), drumlin::Wait::ForDetail)
            };
            let Err(RenderError::OverBudget { needed, .. }) = draw(10) else {
                panic!("{mode} fits in 10 bytes")
            };
            assert!(draw(needed).unwrap().peak_gpu_bytes <= needed, "{mode}");
            for budget in (needed..2 * needed).step_by(needed as usize / 8) {
                assert!(draw(budget).unwrap().peak_gpu_bytes <= budget, "{mode} in {budget}");
            }
            assert!(draw(needed * 4 / 5).is_err(), "{mode} runs in less than {needed}");
        }
    });
}

#[test]
fn a_view_that_does_not_fit_gets_a_larger_error_which_is_kept() {
    let terrain = Kind::Smooth.of(UVec2::splat(641));
    let budget = MEGABYTE;
    on_stage(GL, VIEWPORT, |stage| {
        for mode in LOD_MODES {
            let settings =
                Settings { error: 0.05, gpu_budget: Some(budget), ..settings(mode, Shade::Relief) };
            let mut renderer = stage.renderer(&terrain, settings);
            for (name, camera) in &cameras(&terrain, VIEWPORT)[..2] {
                let (_, stats) = stage.draw(&mut renderer, camera);
                let Detail::Error(reached) = stats.detail else { panic!("{mode} left {name} incomplete") };
                assert!(reached > 0.05 && stats.peak_gpu_bytes <= budget, "{mode}, {name}: {stats:?}");
                let offset = surface_offset(&terrain, camera, &stage.depths(&mut renderer, camera));
                assert!(
                    offset <= reached + DEPTH_RESOLUTION,
                    "{mode}, {name}: {offset} px, and {reached} claimed"
                );
            }
            // With next to nothing in view, the error comes back down.
            let afar =
                Camera::looking_at(above(&terrain, [0.5; 2], 9e4), above(&terrain, [0.5; 2], 0.0), VIEWPORT);
            assert_eq!(stage.draw(&mut renderer, &afar).1.detail, Detail::Error(0.05), "{mode}");
        }
    });
}

#[test]
fn a_long_flight_evicts_what_it_has_left_behind() {
    let terrain = Kind::Smooth.of(UVec2::new(2049, 257));
    on_stage(GLES, VIEWPORT, |stage| {
        for (mode, budget) in [(Mode::Tiles, 2 * MEGABYTE), (Mode::Adaptive, 6 * MEGABYTE)] {
            let [unlimited, limited] = [None, Some(budget)].map(|gpu_budget| {
                let mut renderer =
                    stage.renderer(&terrain, Settings { gpu_budget, ..settings(mode, Shade::Relief) });
                let frames = (0..20).map(|i| f64::from(i) / 20.0).map(|east| {
                    let eye = above(&terrain, [east, 0.5], 40.0);
                    let target = above(&terrain, [east + 0.01, 0.5], 0.0);
                    stage.draw(&mut renderer, &Camera::looking_at(eye, target, VIEWPORT)).1
                });
                frames
                    .inspect(|stats| assert_eq!(stats.detail, Detail::Error(1.0)))
                    .last()
                    .unwrap()
                    .peak_gpu_bytes
            });
            assert!(limited <= budget && budget < unlimited, "{mode}: {limited} and {unlimited}");
        }
    });
}

#[test]
fn only_the_current_mode_holds_memory() {
    let terrain = Kind::Smooth.of(RAGGED);
    let camera = Camera::overlooking(&terrain, VIEWPORT);
    on_stage(GLES, VIEWPORT, |stage| {
        let mut switched = stage.renderer(&terrain, settings(Mode::Strip, Shade::Wire));
        for mode in Mode::ALL.into_iter().filter(|&mode| mode != Mode::Adaptive) {
            switched.set_settings(settings(mode, Shade::Relief)).unwrap();
            let mut fresh = stage.renderer(&terrain, settings(mode, Shade::Relief));
            assert_eq!(
                stage.draw(&mut switched, &camera).1.gpu_bytes,
                stage.draw(&mut fresh, &camera).1.gpu_bytes
            );
        }
    });
}
