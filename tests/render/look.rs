//! The default look: sun, shadows, water, detail, plinth, multisampling and large pictures.

use std::sync::Arc;

use drumlin::glam::{DVec3, UVec2};
use drumlin::platform::{Canvas, Driver};
use drumlin::{Camera, Grid, Land, Look, Mode, Renderer, Scale, Settings, Shade, Sun, Terrain};

use crate::lands::{Kind, RAGGED, above, cameras};
use crate::stage::{GL, GLES, MALI400, PI3, Picture, VIEWPORT, differing_pixels, on_stage, settings};

const PLAIN: Look = Look {
    sun: Sun { azimuth: 270.0, elevation: 45.0 },
    water: None,
    open_sea: true,
    floods_pictures: true,
    haze_distance: None,
    sunlight: None,
    skylight: None,
    zenith: None,
    palette: None,
    snow_line: None,
    contours: None,
    detail: false,
    plinth: false,
    haze: None,
};

fn with_look(mode: Mode, look: Look) -> Settings {
    Settings { look, ..settings(mode, Shade::Relief) }
}

fn overhead(land: &Land, height: f64) -> Camera {
    Camera::looking_at(above(land, [0.5; 2], height), above(land, [0.5; 2], 0.0), VIEWPORT).clipped_to(land)
}

fn colour_at(picture: &Picture, camera: &Camera, point: [f64; 3]) -> [u8; 4] {
    picture[camera.pixel_of(point.into()).unwrap().as_uvec2()]
}

#[test]
fn a_wall_casts_a_shadow_as_long_as_the_sun_makes_it_and_the_shadow_follows_the_sun() {
    let heights = Grid::from_fn(UVec2::splat(513), |at| if (240..=272).contains(&at.x) { 60.0 } else { 0.0 });
    let land = Land::from(Terrain::new(heights, Scale::default()).unwrap());
    let camera = overhead(&land, 300.0);
    on_stage(GLES, VIEWPORT, |stage| {
        for mode in [Mode::Strip, Mode::Adaptive] {
            let mut renderer = stage.renderer(&land, with_look(mode, PLAIN));
            for (azimuth, edge, away) in [(270.0, 272.0, 1.0), (90.0, 240.0, -1.0)] {
                renderer
                    .set_settings(with_look(mode, Look { sun: Sun { azimuth, ..PLAIN.sun }, ..PLAIN }))
                    .unwrap();
                let (picture, _) = stage.draw(&mut renderer, &camera);
                let green =
                    |out: f64| f64::from(colour_at(&picture, &camera, [edge + away * out, 0.0, 256.0])[1]);
                assert!(
                    green(45.0) < 0.6 * green(85.0) && green(85.0) > 0.85 * green(-150.0),
                    "{mode}, sun at {azimuth}"
                );
            }
        }
    });
}

#[test]
fn no_seam_shows_between_nodes() {
    let land = Kind::Smooth.of(UVec2::splat(513));
    let camera = overhead(&land, 120.0);
    for driver in [GLES, MALI400] {
        let picture = on_stage(driver, VIEWPORT, |stage| {
            stage.draw(&mut stage.renderer(&land, with_look(Mode::Adaptive, PLAIN)), &camera).0
        });
        let step_at = |x| {
            (0..VIEWPORT.y)
                .map(|y| u32::from(picture[UVec2::new(x - 1, y)][1].abs_diff(picture[UVec2::new(x, y)][1])))
                .sum::<u32>()
        };
        let across_seam = step_at(160);
        let beside_it = (150..170).filter(|&x| x != 160).map(step_at).max().unwrap();
        assert!(across_seam <= beside_it * 5 / 4, "{across_seam} across the seam, and {beside_it} beside it");
    }
}

#[test]
fn water_covers_just_what_is_below_its_level_in_every_mode() {
    let land = Land::from(
        Terrain::new(Grid::from_fn(UVec2::splat(129), |at| at.x as f32 / 4.0), Scale::default()).unwrap(),
    );
    let camera = overhead(&land, 100.0);
    for driver in [GL, MALI400] {
        on_stage(driver, VIEWPORT, |stage| {
            for mode in Mode::ALL.into_iter().filter(|&mode| stage.supports(mode)) {
                let (picture, _) = stage.draw(
                    &mut stage.renderer(&land, with_look(mode, Look { water: Some(10.0), ..PLAIN })),
                    &camera,
                );
                let is_wet = |x: f64| matches!(colour_at(&picture, &camera, [x, x / 4.0, 64.0]), [red, _, blue, _] if blue > red + 30);
                assert_eq!([5.0, 38.5, 41.5, 100.0].map(is_wet), [true, true, false, false], "{mode}");
            }
        });
    }
}

#[test]
fn detail_shows_close_up_and_fades_with_distance() {
    let land = Kind::Flat.of(UVec2::splat(513));
    on_stage(MALI400, VIEWPORT, |stage| {
        let mut renderer = stage.renderer(&land, with_look(Mode::Adaptive, PLAIN));
        let [near, far] = [6.0, 2500.0].map(|height| {
            let [without, with] = [false, true].map(|detail| {
                renderer.set_settings(with_look(Mode::Adaptive, Look { detail, ..PLAIN })).unwrap();
                stage.draw(&mut renderer, &overhead(&land, height)).0
            });
            differing_pixels(&without, &with, 5)
        });
        assert!(near > 10_000 && far < 500, "{near} pixels close up, and {far} from afar");
    });
}

#[test]
fn the_plinth_shows_from_outside_only_and_is_not_counted_as_land() {
    let land = Kind::Smooth.of(RAGGED);
    on_stage(GLES, VIEWPORT, |stage| {
        let mut renderer = stage.renderer(&land, with_look(Mode::Tiles, PLAIN));
        let [inside, outside] =
            [cameras(&land, VIEWPORT)[0].1, Camera::overlooking(&land, VIEWPORT)].map(|camera| {
                let [(without, bare), (with, dressed)] = [false, true].map(|plinth| {
                    renderer.set_settings(with_look(Mode::Tiles, Look { plinth, ..PLAIN })).unwrap();
                    stage.draw(&mut renderer, &camera)
                });
                assert_eq!((bare.triangles, bare.draw_calls), (dressed.triangles, dressed.draw_calls));
                differing_pixels(&without, &with, 0)
            });
        assert!(inside == 0 && outside > 1000, "{inside} and {outside}");
    });
}

#[test]
fn multisampling_softens_the_outline() {
    let land = Kind::Smooth.of(RAGGED);
    let [plain, sampled] = [1, 4].map(|msaa| {
        let camera = Camera::overlooking(&land, VIEWPORT);
        let mask = on_stage(Driver { msaa, ..GLES }, VIEWPORT, |stage| {
            stage.draw(&mut stage.renderer(&land, settings(Mode::Adaptive, Shade::Mask)), &camera).0
        });
        mask.values().iter().filter(|pixel| (1..255).contains(&pixel[0])).count()
    });
    assert!(plain == 0 && sampled > 100, "{plain} and {sampled} grey pixels");
}

#[test]
fn a_picture_too_large_for_the_device_keeps_its_detail_in_adaptive() {
    let land = Kind::Flat.of(UVec2::new(513, 33));
    // Stripes two pixels wide, which a Pi's largest texture would average to grey.
    let stripes =
        Arc::new(Grid::from_fn(
            UVec2::new(8192, 64),
            |at| if at.x & 2 == 0 { [0, 0, 0, 255] } else { [255; 4] },
        ));
    let camera = overhead(&land, 4.0);
    let contrasts = on_stage(PI3, VIEWPORT, |stage| {
        [Mode::Strip, Mode::Adaptive].map(|mode| {
            let mut renderer =
                Renderer::draped(stage.0.gpu(), &land, Some(stripes.clone()), settings(mode, Shade::Texture))
                    .unwrap();
            let (picture, _) =
                stage.draw(&mut renderer, &Camera { eye: camera.eye + DVec3::X * 9.0, ..camera });
            let reds = picture.row(90).iter().map(|pixel| pixel[0]);
            reds.clone().max().unwrap() - reds.min().unwrap()
        })
    });
    assert!(contrasts[0] < 60 && contrasts[1] > 200, "{contrasts:?}");
}
