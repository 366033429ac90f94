//! What sets each level-of-detail mode apart.

use drumlin::glam::UVec2;
use drumlin::platform::Canvas;
use drumlin::{Camera, Detail, Land, Mode, RenderError, Settings, Shade, Terrain, Wait};

use crate::lands::{Kind, RAGGED, above, cameras};
use crate::stage::{
    CORE, GL, GLES, LOD_MODES, MALI400, PI3, VIEWPORT, differing_pixels, land_share, on_stage, settings,
};

#[test]
fn every_shading_draws_in_every_mode_and_light_is_the_same_in_all() {
    let terrain = Kind::Smooth.of(UVec2::new(140, 90));
    let camera = cameras(&terrain, VIEWPORT)[0].1;
    for driver in [GL, CORE, PI3, MALI400] {
        on_stage(driver, VIEWPORT, |stage| {
            let mut relief = None;
            for mode in Mode::ALL.into_iter().filter(|&mode| stage.supports(mode)) {
                let shades = [Shade::Relief, Shade::Texture, Shade::Wire, Shade::Lod, Shade::Mask];
                let fine = |shade| Settings { error: 0.5, ..settings(mode, shade) };
                let pictures =
                    shades.map(|shade| stage.draw(&mut stage.renderer(&terrain, fine(shade)), &camera).0);
                for (i, picture) in pictures.iter().enumerate() {
                    assert!(
                        pictures[..i].iter().all(|other| differing_pixels(picture, other, 8) > 5000),
                        "{mode}, {i}"
                    );
                }
                assert!(
                    pictures[4]
                        .values()
                        .iter()
                        .all(|pixel| matches!(pixel, [0, 0, 0, _] | [255, 255, 255, _]))
                );
                let unlike = differing_pixels(relief.get_or_insert(pictures[0].clone()), &pictures[0], 24);
                assert!(unlike < 300, "{unlike} pixels of {mode} are lit otherwise");
            }
        });
    }
}

#[test]
fn each_mode_thins_the_land_and_culls_to_the_view() {
    let terrain = Kind::Smooth.of(UVec2::splat(513));
    let facing = |south| {
        Camera::looking_at(above(&terrain, [0.5, 0.9], 90.0), above(&terrain, [0.5, south], 0.0), VIEWPORT)
    };
    on_stage(GLES, VIEWPORT, |stage| {
        for mode in LOD_MODES {
            let mut renderer =
                stage.renderer(&terrain, Settings { error: 2.0, ..settings(mode, Shade::Mask) });
            let thinned = stage.draw(&mut renderer, &facing(0.0)).1.triangles;
            renderer.set_settings(Settings { error: 0.0, ..renderer.settings() }).unwrap();
            let [ahead, behind] =
                [0.0, 2.0].map(|south| stage.draw(&mut renderer, &facing(south)).1.triangles);
            assert!(thinned < ahead / 2 && behind < ahead / 3, "{mode}: {thinned}, {ahead}, {behind}");
        }
    });
}

#[test]
fn geomip_draws_a_level_a_call_and_the_same_picture_a_block_a_call() {
    let terrain = Kind::Smooth.of(UVec2::new(900, 700));
    let camera = cameras(&terrain, VIEWPORT)[0].1;
    let draw = |driver, instancing| {
        let settings = Settings { instancing, error: 3.0, ..settings(Mode::Geomip, Shade::Lod) };
        on_stage(driver, VIEWPORT, |stage| stage.draw(&mut stage.renderer(&terrain, settings), &camera))
    };
    for (driver, without) in [(GLES, PI3), (GL, GL), (CORE, CORE)] {
        let (instanced, few) = draw(driver, true);
        let (one_by_one, many) = draw(without, without.emulate.is_some());
        assert!((2..=8).contains(&few.draw_calls) && many.draw_calls > 30, "{few:?}, {many:?}");
        assert_eq!((differing_pixels(&instanced, &one_by_one, 0), few.triangles), (0, many.triangles));
    }
}

#[test]
fn geomip_keeps_all_16_bits_on_a_pi_beyond_its_largest_texture() {
    // The far corner makes the range 16 bits wide, and the land in view uses only the lowest two.
    let heights = drumlin::Grid::from_fn(UVec2::new(2200, 40), |at| {
        if at == UVec2::ZERO { 65535.0 } else { (at.x % 4) as f32 }
    });
    let terrain = Land::from(Terrain::new(heights, drumlin::Scale::default()).unwrap());
    let camera = Camera::looking_at([1920.0, 2.0, 60.0].into(), [1920.0, 2.0, 0.0].into(), VIEWPORT)
        .clipped_to(&terrain);
    on_stage(PI3, VIEWPORT, |stage| {
        let exact = |mode| Settings { error: 0.0, ..settings(mode, Shade::Mask) };
        let [geomip, strip] = [Mode::Geomip, Mode::Strip]
            .map(|mode| stage.draw(&mut stage.renderer(&terrain, exact(mode)), &camera).0);
        assert!(land_share(&strip) > 0.03);
        assert_eq!(differing_pixels(&geomip, &strip, 0), 0);
    });
}

#[test]
fn geomip_is_unsupported_on_a_mali_and_the_old_mode_stays() {
    let terrain = Kind::Smooth.of(RAGGED);
    on_stage(MALI400, VIEWPORT, |stage| {
        let mut renderer = stage.renderer(&terrain, settings(Mode::Tiles, Shade::Mask));
        let refusal = renderer.set_settings(settings(Mode::Geomip, Shade::Mask)).unwrap_err();
        assert!(
            matches!(refusal, RenderError::Unsupported { .. })
                && refusal.to_string().contains("vertex shader")
        );
        assert_eq!(renderer.settings().mode, Mode::Tiles);
        assert!(land_share(&stage.draw(&mut renderer, &Camera::overlooking(&terrain, VIEWPORT)).0) > 0.1);
    });
}

#[test]
fn quadtree_stops_at_its_deepest_level() {
    let terrain = Kind::Smooth.of(UVec2::splat(129));
    on_stage(GLES, VIEWPORT, |stage| {
        let mut renderer = stage.renderer(&terrain, settings(Mode::Quadtree, Shade::Mask));
        for depth in [0, 3, 5] {
            renderer
                .set_settings(Settings { max_depth: Some(depth), error: 0.0, ..renderer.settings() })
                .unwrap();
            let (_, stats) = stage.draw(&mut renderer, &Camera::overlooking(&terrain, VIEWPORT));
            assert_eq!(stats.triangles, 2 << (2 * depth));
            assert!(
                matches!(stats.detail, Detail::Error(pixels) if pixels > 0.1),
                "the error reached is reported"
            );
        }
    });
}

#[test]
fn detail_gathers_round_a_detached_focus() {
    let terrain = Kind::Smooth.of(UVec2::splat(513));
    let camera = Camera::overlooking(&terrain, VIEWPORT);
    on_stage(GLES, VIEWPORT, |stage| {
        for mode in LOD_MODES {
            let mut renderer =
                stage.renderer(&terrain, Settings { error: 2.0, ..settings(mode, Shade::Lod) });
            let places = [[0.12, 0.88], [0.88, 0.88]].map(|share| above(&terrain, share, 0.0));
            for (focus, far) in [(places[0], places[1]), (places[1], places[0])] {
                renderer.set_settings(Settings { focus: Some(focus), ..renderer.settings() }).unwrap();
                let (picture, _) = stage.draw(&mut renderer, &camera);
                // The finest levels are red and orange.
                let [near, far] =
                    [focus, far].map(|place| picture[camera.pixel_of(place).unwrap().as_uvec2()]);
                let is_warm = |[red, green, ..]: [u8; 4]| f32::from(red) > 1.3 * f32::from(green);
                assert!(
                    is_warm(near) && !is_warm(far),
                    "{mode}: {near:?} at the focus, and {far:?} far from it"
                );
            }
        }
    });
}

#[test]
fn a_frame_that_does_not_wait_is_coarse_but_whole() {
    let terrain = Kind::Cliffs.of(UVec2::splat(513));
    let camera =
        Camera::looking_at(above(&terrain, [0.5; 2], 60.0), above(&terrain, [0.51, 0.49], 0.0), VIEWPORT);
    on_stage(GLES, VIEWPORT, |stage| {
        let mut renderer = stage.renderer(&terrain, settings(Mode::Adaptive, Shade::Mask));
        let mut coarse_frames = 0;
        while let Ok(stats) = stage.0.draw(&mut renderer, &camera, Wait::Never)
            && stats.detail == Detail::Refining
        {
            // Until the first node arrives there is nothing to draw.
            assert!(stats.triangles == 0 || land_share(&stage.0.picture().unwrap()) == 1.0);
            coarse_frames += u32::from(stats.triangles > 0);
        }
        assert!(coarse_frames >= 2, "each level takes at least a frame");
        assert_eq!(stage.0.draw(&mut renderer, &camera, Wait::Never).unwrap().detail, Detail::Error(1.0));
    });
}
