//! A target rate that no device can hold. The governor's own tests have a made-up clock, and cover the rest.

use drumlin::glam::DVec3;
use drumlin::{Camera, Mode, RenderError, Settings, Shade};

use crate::command_line::{drumlin, folder, refusal};
use crate::lands::{Kind, RAGGED, cameras};
use crate::stage::{GLES, LOD_MODES, VIEWPORT, on_stage, settings};

#[test]
fn the_error_rises_in_motion_and_returns_at_rest() {
    let land = Kind::Smooth.of(RAGGED);
    let camera = cameras(&land, VIEWPORT)[0].1;
    on_stage(GLES, VIEWPORT, |stage| {
        for mode in LOD_MODES {
            let mut renderer =
                stage.renderer(&land, Settings { target_fps: Some(1e6), ..settings(mode, Shade::Mask) });
            let mut draw =
                |rise| stage.draw(&mut renderer, &Camera { eye: camera.eye + DVec3::Y * rise, ..camera }).1;
            let first = draw(0.0);
            assert_eq!(first.detail.error(), Some(1.0));
            let mut moving = (1..100_000).map(|frame| draw(f64::from(frame % 2) / 100.0));
            let raised = moving.find(|stats| stats.detail.error() > Some(4.0)).expect("the error never rose");
            assert!(raised.triangles < first.triangles, "{mode}");
            assert!((1..100_000).any(|_| draw(0.0).detail == first.detail), "{mode}");
        }
    });
}

#[test]
fn a_rate_must_be_above_zero() {
    for rate in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(
            refusal(&mut drumlin(folder().path(), &format!("map.raw --target-fps {rate}")), 2)
                .contains("--target-fps")
        );
        let settings = Settings { target_fps: Some(rate), ..settings(Mode::Adaptive, Shade::Mask) };
        let refused = on_stage(GLES, VIEWPORT, |stage| {
            matches!(stage.try_renderer(&Kind::Flat.of(RAGGED), settings), Err(RenderError::Invalid(_)))
        });
        assert!(refused, "{rate}");
    }
}

#[test]
fn a_budget_that_raises_the_error_further_is_still_named() {
    let run = "--gpu-budget 1 --frames 3 --target-fps 0.01 --headless --window 640x360";
    let said = drumlin(folder().path(), run).assert().success().get_output().stderr.clone();
    assert!(String::from_utf8_lossy(&said).contains("raise --gpu-budget"));
}
