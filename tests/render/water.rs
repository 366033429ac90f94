//! The water's surface and its shore.

use drumlin::glam::{DVec2, DVec3, IVec2, UVec2, Vec3Swizzles};
use drumlin::{Camera, Grid, Land, Look, Mode, Settings, Shade, Source};

use crate::command_line::{drumlin, folder};
use crate::lands::{Kind, RAGGED, above, on_planet};
use crate::maps::{Sheet, differing, picture};
use crate::stage::{GL, GLES, LOD_MODES, MALI400, VIEWPORT, differing_pixels, on_stage, settings};

const LEVEL: f64 = 894.4;

fn flooded(mode: Mode, error: f64) -> Settings {
    let look = Look { water: Some(LEVEL), haze: None, open_sea: false, plinth: false, ..Look::default() };
    Settings { look, error, ..settings(mode, Shade::Relief) }
}

fn over_the_lakes(land: &Land) -> [Camera; 3] {
    [([0.1, 0.9], 150.0), ([0.9, 0.9], 60.0), ([0.5, 0.45], 500.0)].map(|(share, height)| {
        Camera::looking_at(above(land, share, height), above(land, [0.5, 0.4], 0.0), VIEWPORT)
            .clipped_to(land)
    })
}

fn every_pixel() -> impl Iterator<Item = UVec2> {
    (0..VIEWPORT.y).flat_map(|y| (0..VIEWPORT.x).map(move |x| UVec2::new(x, y)))
}

#[test]
fn the_surface_is_level_over_any_bed_in_every_mode() {
    let land = Kind::Smooth.of(RAGGED);
    on_stage(GL, VIEWPORT, |stage| {
        for (mode, camera) in Mode::ALL.into_iter().zip(over_the_lakes(&land).into_iter().cycle()) {
            let mut renderer = stage.renderer(&land, flooded(mode, 0.0));
            let depths = stage.depths(&mut renderer, &camera);
            let mut beds = Vec::new();
            for at in every_pixel() {
                let bed_at = |within: f64| {
                    let (eye, way) = camera.ray_through(at.as_dvec2() + DVec2::new(0.5, within));
                    land.cast_ray(eye, way).filter(|bed| bed.y < LEVEL - 3.0)
                };
                // A ray that grazes a ridge may be drawn as either.
                let Some(bed) = bed_at(0.7).and(bed_at(0.5)) else { continue };
                let (eye, way) = camera.ray_through(at.as_dvec2() + 0.5);
                let seen = eye + way * depths[at] / way.dot(camera.forward());
                // It is brought forward by an eighth of a pixel.
                assert!((seen.y - LEVEL).abs() < 0.001 * seen.distance(eye), "{mode}: {seen} over {bed}");
                assert!((renderer.water_depth_at(bed.xz()).unwrap() - (LEVEL - bed.y)).abs() < 1e-3);
                assert_eq!(renderer.floor_at(bed.xz()), Some(LEVEL));
                beds.push(bed.y);
            }
            assert!(beds.len() > 1000 && beds.iter().any(|&bed| bed < LEVEL - 15.0), "{mode}");
        }
    });
}

#[test]
fn the_shore_moves_by_no_more_than_the_error_between_levels() {
    for (driver, kind) in [(GLES, Kind::Smooth), (MALI400, Kind::Cliffs)] {
        let land = kind.of(RAGGED);
        on_stage(driver, VIEWPORT, |stage| {
            let modes = LOD_MODES.into_iter().filter(|&mode| stage.supports(mode));
            for (mode, camera) in modes.flat_map(|mode| over_the_lakes(&land).map(|camera| (mode, camera))) {
                // Only the water's surface mirrors the zenith, and so changes with it.
                let wet = |error| {
                    let settings = flooded(mode, error);
                    let mut renderer = stage.renderer(&land, settings);
                    let [dark, bright] = [0.0, 100.0].map(|zenith| {
                        let look = Look { zenith: Some([zenith; 3].into()), ..settings.look };
                        renderer.set_settings(Settings { look, ..settings }).unwrap();
                        stage.draw(&mut renderer, &camera).0
                    });
                    Grid::from_fn(VIEWPORT, |at| bright[at][0] > dark[at][0].saturating_add(20))
                };
                let exact = wet(0.0);
                let is_land = stage.draw(&mut stage.renderer(&land, settings(mode, Shade::Mask)), &camera).0;
                assert!(every_pixel().filter(|&at| is_land[at][0] > 127 && exact[at]).count() > 500);
                for error in [1, 3] {
                    let coarse = wet(error.into());
                    for at in every_pixel().filter(|&at| coarse[at] != exact[at]) {
                        let round = |reach: i32| {
                            (-reach..=reach)
                                .flat_map(move |x| (-reach..=reach).map(move |y| IVec2::new(x, y)))
                        };
                        let was_near = round(error)
                            .map(|step| at.saturating_add_signed(step).min(VIEWPORT - 1))
                            .any(|near| is_land[near][0] < 128 || exact[near] == coarse[at]);
                        // A bank that is drawn lower may uncover a pool that is truly there, and may be smaller than a pixel.
                        let is_over_water = |quarters: IVec2| {
                            let (eye, way) =
                                camera.ray_through(at.as_dvec2() + 0.5 + quarters.as_dvec2() / 4.0);
                            land.height_at((eye + way * (LEVEL - eye.y) / way.y).xz())
                                .is_some_and(|bed| bed <= LEVEL)
                        };
                        assert!(
                            was_near || coarse[at] && round(4 * error).any(is_over_water),
                            "{kind:?}, {mode}, error {error}, at {at} from {}",
                            camera.eye
                        );
                    }
                }
            }
        });
    }
}

#[test]
fn a_sea_reaches_the_horizon_and_its_ripples_go_by_the_time_that_is_given() {
    let land = Kind::Flat.of(UVec2::splat(65));
    let level = land.scale().world_height(3.0);
    let eye = DVec3::new(60.0, level + 2.0, 60.0);
    let camera = Camera::looking_at(eye, eye + DVec3::X, VIEWPORT).clipped_to(&land);
    on_stage(MALI400, VIEWPORT, |stage| {
        let look = Look { water: Some(level), haze: None, ..Look::default() };
        let mut renderer = stage.renderer(&land, Settings { look, ..Settings::default() });
        let [first, later, again] = [0.0, 0.5, 0.0].map(|seconds| {
            renderer.set_time(seconds);
            let (picture, stats) = stage.draw(&mut renderer, &camera);
            assert!(stats.is_animated);
            picture
        });
        assert!(differing_pixels(&first, &later, 2) > 5000 && first == again);
        // The map ends five rows under the horizon.
        let red = |row| first[UVec2::new(160, row)][0];
        assert!(red(90) + 30 < red(89), "{} under {}", red(90), red(89));
        assert_eq!(renderer.water_depth_at(DVec2::splat(-5.0)), None);
    });
}

#[test]
fn a_larger_error_changes_nothing_in_a_mode_without_levels() {
    let land = Kind::Smooth.of(RAGGED);
    on_stage(GL, VIEWPORT, |stage| {
        let [exact, coarse] = [1.0, 8.0].map(|error| {
            stage.draw(&mut stage.renderer(&land, flooded(Mode::Strip, error)), &over_the_lakes(&land)[1]).0
        });
        assert_eq!(differing_pixels(&exact, &coarse, 0), 0);
    });
}

#[test]
fn the_open_sea_joins_the_map_with_no_seam_and_a_mountain_lake_has_none() {
    let folder = folder();
    let folder = folder.path();
    // It is shallow along the middle of the east side, and deep along most of the rim.
    let bed = |sample: DVec2| -(2.0 + sample.distance(DVec2::new(200.0, 100.0)).powi(2) / 200.0);
    Sheet::UTM.write(folder, "sea.tif", bed);
    Sheet::UTM.write(folder, "lake.tif", |sample| 1800.0 + bed(sample));
    // The map's edge runs down the middle.
    let view =
        |level: u32| format!("--water {level} --camera 6000,{},3001,6000,0,3000 --window 64x64", level + 500);
    let half = |picture: &image::RgbImage, from: u32| {
        let pixels = (from..from + 3).flat_map(|x| (28..36).map(move |y| picture[(x, y)][1]));
        pixels.map(u32::from).sum::<u32>() / 24
    };
    let sea = picture(folder, &format!("sea.tif {}", view(0)));
    assert!(half(&sea, 28).abs_diff(half(&sea, 33)) < 12, "{} beside {}", half(&sea, 28), half(&sea, 33));

    let [lake, dry] = [1800, 0].map(|level| {
        picture(folder, &format!("lake.tif {}", view(1800).replacen("1800", &level.to_string(), 1)))
    });
    assert!(half(&lake, 40) == half(&dry, 40) && differing(&lake, &dry, 9) > 1000);
    let said =
        drumlin(folder, "lake.tif --water 1800 --exaggerate 2 --headless --frames 1").assert().success();
    assert!(String::from_utf8_lossy(&said.get_output().stderr).contains("is under all the land"));
}

#[test]
fn the_lid_over_deep_water_never_shows() {
    let flat = Kind::Smooth.of(RAGGED);
    for land in [on_planet(flat.clone(), 40_000.0), flat, Kind::Cliffs.of(RAGGED)] {
        on_stage(GLES, VIEWPORT, |stage| {
            for (mode, error) in [(Mode::Strip, 1.0), (Mode::Adaptive, 0.75), (Mode::Adaptive, 4.0)] {
                let mut renderer = stage.renderer(&land, flooded(mode, error));
                for camera in over_the_lakes(&land) {
                    let [open, lidded] = [false, true].map(|culling| {
                        renderer.set_settings(Settings { culling, ..renderer.settings() }).unwrap();
                        stage.draw(&mut renderer, &camera).0
                    });
                    assert_eq!(differing_pixels(&open, &lidded, 0), 0, "{mode}, error {error}");
                }
            }
        });
    }
}
