//! `arrays`, `triangles`, indexed or not, and `strip` give the same picture.

use std::num::NonZeroU32;
use std::sync::Arc;

use drumlin::glam::UVec2;
use drumlin::platform::{Canvas, Driver};
use drumlin::{Camera, Detail, Grid, Mode, RenderError, Renderer, Resolution, Settings, Shade};

use crate::lands::{Kind, RAGGED, above, cameras};
use crate::stage::{
    CORE, GL, GLES, MALI400, PI3, VIEWPORT, differing_pixels, land_share, on_stage, settings,
};

const FULL_GRID_MODES: [Mode; 3] = [Mode::Strip, Mode::Triangles, Mode::Arrays];

fn step(step: u32) -> Resolution {
    Resolution::Step(NonZeroU32::new(step).unwrap())
}

/// Returns the strip's draw calls at full resolution.
fn modes_agree(driver: Driver, modes: &[Mode]) -> u32 {
    let terrain = Kind::Cliffs.of(RAGGED);
    let grids = [
        (step(1), 300 * 262 * 2),
        (step(7), 43 * 38 * 2),
        (step(400), 2),
        (Resolution::Triangles(1000), 1000),
    ];
    on_stage(driver, VIEWPORT, |stage| {
        let calls = grids.map(|(resolution, triangles)| {
            let settings = |mode| Settings { resolution, ..settings(mode, Shade::Relief) };
            let indexed = Settings { indexed: true, ..settings(Mode::Triangles) };
            let ways = modes.iter().map(|&mode| settings(mode)).chain([indexed]);
            let mut renderers: Vec<_> = ways.map(|settings| stage.renderer(&terrain, settings)).collect();
            let mut strip_calls = 0;
            for (name, camera) in cameras(&terrain, VIEWPORT) {
                let frames: Vec<_> =
                    renderers.iter_mut().map(|renderer| stage.draw(renderer, &camera)).collect();
                for (renderer, (picture, stats)) in renderers.iter().zip(&frames) {
                    let Settings { mode, indexed, .. } = renderer.settings();
                    assert_eq!(stats.triangles, triangles);
                    assert_eq!(
                        differing_pixels(picture, &frames[0].0, 1),
                        0,
                        "{mode}, indexed: {indexed}, {name}, {resolution:?}"
                    );
                }
                strip_calls = frames[0].1.draw_calls;
                assert_eq!(
                    frames[modes.len()].1.draw_calls,
                    strip_calls,
                    "indexed triangles share its bands"
                );
            }
            strip_calls
        });
        calls[0]
    })
}

#[test]
fn they_agree_on_gles_and_gl_and_the_strip_is_one_call() {
    assert_eq!([GLES, GL, MALI400].map(|driver| modes_agree(driver, &FULL_GRID_MODES)), [1; 3]);
}

#[test]
fn they_agree_on_a_pi_where_the_strip_is_bands() {
    assert_eq!(modes_agree(PI3, &FULL_GRID_MODES), 2);
}

#[test]
fn on_core_arrays_is_unsupported_and_the_others_agree() {
    modes_agree(CORE, &FULL_GRID_MODES[..2]);
    on_stage(CORE, VIEWPORT, |stage| {
        let mut renderer =
            stage.renderer(&Kind::Flat.of(UVec2::splat(2)), settings(Mode::Strip, Shade::Mask));
        let refusal = renderer.set_settings(settings(Mode::Arrays, Shade::Mask));
        assert!(matches!(refusal, Err(RenderError::Unsupported { mode: Mode::Arrays, .. })));
        assert_eq!(renderer.settings().mode, Mode::Strip);
    });
}

#[test]
fn any_step_reaches_the_last_row_and_column_and_faces_up() {
    let terrain = Kind::Flat.of(RAGGED);
    let overhead =
        Camera::looking_at(above(&terrain, [0.5; 2], 700.0), above(&terrain, [0.5; 2], 0.0), VIEWPORT);
    let corners =
        [terrain.bounds().min, terrain.bounds().max].map(|corner| overhead.pixel_of(corner).unwrap().round());
    let expected = (corners[1] - corners[0]).element_product() / f64::from(VIEWPORT.element_product());
    on_stage(GLES, VIEWPORT, |stage| {
        for (mode, n) in FULL_GRID_MODES.into_iter().flat_map(|mode| [1, 64, 299].map(|n| (mode, n))) {
            let mut renderer =
                stage.renderer(&terrain, Settings { resolution: step(n), ..settings(mode, Shade::Mask) });
            let (mask, stats) = stage.draw(&mut renderer, &overhead);
            assert_eq!((land_share(&mask), stats.detail), (expected, Detail::Step(n)), "{mode}");
        }
    });
}

#[test]
fn the_strip_and_indexed_triangles_take_the_smallest_index_that_fits() {
    on_stage(GLES, VIEWPORT, |stage| {
        for (columns, rows, index_bytes) in [(16, 16, 1), (17, 16, 2), (256, 256, 2), (257, 256, 4)] {
            let terrain = Kind::Smooth.of(UVec2::new(columns, rows));
            let camera = Camera::overlooking(&terrain, VIEWPORT);
            let (mask, stats) =
                stage.draw(&mut stage.renderer(&terrain, settings(Mode::Strip, Shade::Mask)), &camera);
            let indices = (2 * columns + 2) * (rows - 1) - 2;
            assert_eq!(stats.gpu_bytes, u64::from(20 * columns * rows + index_bytes * indices));
            let (unindexed, _) =
                stage.draw(&mut stage.renderer(&terrain, settings(Mode::Triangles, Shade::Mask)), &camera);
            assert_eq!(differing_pixels(&mask, &unindexed, 0), 0);

            let indexed = Settings { indexed: true, ..settings(Mode::Triangles, Shade::Mask) };
            let (listed, stats) = stage.draw(&mut stage.renderer(&terrain, indexed), &camera);
            let indices = 6 * (columns - 1) * (rows - 1);
            assert_eq!(stats.gpu_bytes, u64::from(20 * columns * rows + index_bytes * indices));
            assert_eq!(differing_pixels(&mask, &listed, 0), 0);
        }
    });
}

#[test]
fn client_arrays_are_counted_apart_from_gpu_memory_and_still_keep_to_the_budget() {
    const VERTEX_BYTES: u64 = 64 * 64 * 6 * 20;
    let terrain = Kind::Smooth.of(UVec2::splat(65));
    let camera = Camera::overlooking(&terrain, VIEWPORT);
    on_stage(GLES, VIEWPORT, |stage| {
        let memory = [Mode::Arrays, Mode::Triangles].map(|mode| {
            let (_, stats) = stage.draw(&mut stage.renderer(&terrain, settings(mode, Shade::Mask)), &camera);
            [stats.gpu_bytes, stats.peak_gpu_bytes, stats.client_bytes]
        });
        assert_eq!(memory, [[0, 0, VERTEX_BYTES], [VERTEX_BYTES, VERTEX_BYTES, 0]]);
        let too_little = Settings {
            resolution: step(1),
            gpu_budget: Some(VERTEX_BYTES - 1),
            ..settings(Mode::Arrays, Shade::Mask)
        };
        assert!(matches!(stage.try_renderer(&terrain, too_little), Err(RenderError::OverBudget { .. })));
    });
}

#[test]
fn a_legible_wire_view_is_mostly_gaps_and_is_finer_from_close_by() {
    let terrain = Kind::Smooth.of(UVec2::splat(513));
    let far = Camera::overlooking(&terrain, VIEWPORT);
    let near =
        Camera::looking_at(above(&terrain, [0.5; 2], 60.0), above(&terrain, [0.5, 0.45], 0.0), VIEWPORT);
    on_stage(GLES, VIEWPORT, |stage| {
        let step_and_line_share = |settings, camera| {
            let (picture, stats) = stage.draw(&mut stage.renderer(&terrain, settings), camera);
            let land = picture.values().iter().filter(|pixel| pixel[0] > 0).count();
            let lines = picture.values().iter().filter(|pixel| pixel[0] > 127).count();
            (stats.detail.step().unwrap(), lines as f64 / land as f64)
        };
        let wire = settings(Mode::Strip, Shade::Wire);
        assert!(step_and_line_share(wire, &far).1 > 0.9);
        let (far_step, far_share) = step_and_line_share(wire.legible_from(&far, &terrain), &far);
        let (near_step, near_share) = step_and_line_share(wire.legible_from(&near, &terrain), &near);
        assert!(far_share.max(near_share) < 0.5, "{far_share} and {near_share}");
        assert!(near_step < far_step, "{near_step} and {far_step}");
    });
    for (resolution, is_kept) in [
        (step(2), false),
        (step(64), true),
        (Resolution::Triangles(80_000), false),
        (Resolution::Triangles(200), true),
    ] {
        let wire = Settings { resolution, ..settings(Mode::Strip, Shade::Wire) };
        assert_eq!(wire.legible_from(&far, &terrain) == wire, is_kept, "{resolution:?}");
    }
    assert_eq!(Settings::default().legible_from(&far, &terrain), Settings::default());
}

#[test]
fn in_every_mode_a_texture_lies_with_its_top_row_north() {
    let terrain = Kind::Flat.of(RAGGED);
    let colours = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 0, 255]];
    // Wider than a Pi's textures may be.
    let picture =
        Arc::new(Grid::from_fn(UVec2::new(2100, 90), |at| colours[(at.x / 1050 + at.y / 45 * 2) as usize]));
    let overhead =
        Camera::looking_at(above(&terrain, [0.5; 2], 700.0), above(&terrain, [0.5; 2], 0.0), VIEWPORT);
    for driver in [GL, PI3] {
        on_stage(driver, VIEWPORT, |stage| {
            for mode in Mode::ALL {
                let gpu = stage.0.gpu();
                let settings = settings(mode, Shade::Texture);
                let mut renderer = Renderer::draped(gpu, &terrain, Some(picture.clone()), settings).unwrap();
                let (seen, _) = stage.draw(&mut renderer, &overhead);
                let quarters = [[130, 60], [190, 60], [130, 120], [190, 120]].map(|at| seen[at.into()]);
                assert_eq!(quarters, colours, "{mode}");
            }
        });
    }
}
