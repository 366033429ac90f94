//! Edits show in every mode, keep the error promise, and can be undone and saved.

use drumlin::formats::{self, HeightmapFormat, Origin};
use drumlin::glam::{DVec2, UVec2, Vec3Swizzles};
use drumlin::platform::{Canvas, Driver};
use drumlin::{Api, Brush, Detail, Land, Mode, SculptError, Settings, Shade, Source, Tool, Undo, Wait};

use crate::lands::{Kind, RAGGED, above, cameras};
use crate::oracle::{DEPTH_RESOLUTION, OUTLINE_RESOLUTION, Reference, surface_offset};
use crate::stage::{GL, GLES, PI3, VIEWPORT, differing_pixels, on_stage, settings};

/// Every tool: across block borders, over the map's corner, and far above its highest point.
fn sculpt(land: &Land) -> Vec<Undo> {
    let strokes = [
        ([0.43, 0.49], 50.0, Tool::Raise(260.0)),
        ([0.7, 0.7], 70.0, Tool::Crater(130.0)),
        ([1.0, 1.0], 60.0, Tool::Lower(40.0)),
        ([0.2, 0.3], 80.0, Tool::Flatten { height: 900.0, share: 1.0 }),
        ([0.45, 0.5], 30.0, Tool::Smooth(1.0)),
        ([0.6, 0.2], 3.0, Tool::Raise(70.0)),
        ([3.0, 0.5], 10.0, Tool::Raise(1.0)),
    ];
    strokes
        .map(|(share, radius, tool)| {
            land.sculpt(&Brush { centre: above(land, share, 0.0).xz(), radius, tool }).unwrap()
        })
        .into()
}

fn saved_and_reloaded(land: &Land) -> Land {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("edited.tif");
    let map = Origin::default().heightmap_of(&land.overview().unwrap(), []);
    formats::write_heightmap(&path, HeightmapFormat::Tiff, map, &Default::default(), &Default::default())
        .unwrap();
    let map = formats::read(&path, &Default::default()).unwrap();
    let scale = map.scale(&Default::default()).0;
    map.into_terrain(scale).unwrap().0.into()
}

#[test]
fn in_every_mode_edited_land_has_the_shape_of_the_saved_file() {
    let edited = Kind::Smooth.of(RAGGED);
    sculpt(&edited);
    let reloaded = saved_and_reloaded(&edited);
    let cameras = cameras(&reloaded, VIEWPORT);
    let references = Reference::render(&reloaded, &cameras);
    for driver in [GL, Driver { api: Some(Api::Gl), ..PI3 }] {
        on_stage(driver, VIEWPORT, |stage| {
            for mode in Mode::ALL {
                let land = Kind::Smooth.of(RAGGED);
                let mut renderer = stage.renderer(&land, settings(mode, Shade::Mask));
                cameras.iter().for_each(|(_, camera)| _ = stage.draw(&mut renderer, camera));
                sculpt(&land);
                let error = if mode.has_levels() { 1.0 } else { 0.0 };
                for ((name, camera), reference) in cameras.iter().zip(&references) {
                    let outline = reference.outline_offset(&stage.draw(&mut renderer, camera).0);
                    let surface = surface_offset(&reloaded, camera, &stage.depths(&mut renderer, camera));
                    assert!(
                        outline <= error + OUTLINE_RESOLUTION && surface <= error + DEPTH_RESOLUTION,
                        "{mode}, {name}: {outline}, {surface}"
                    );
                }
            }
        });
    }
}

#[test]
fn light_and_wires_follow_an_edit_and_its_undoing() {
    on_stage(GLES, VIEWPORT, |stage| {
        for (mode, shade) in [
            (Mode::Strip, Shade::Wire),
            (Mode::Strip, Shade::Relief),
            (Mode::Tiles, Shade::Relief),
            (Mode::Adaptive, Shade::Relief),
        ] {
            let land = Kind::Smooth.of(RAGGED);
            let camera = cameras(&land, VIEWPORT)[0].1;
            let settings = settings(mode, shade);
            let mut watching = stage.renderer(&land, settings);
            let mut late = stage.renderer(&land, settings);
            let (before, _) = stage.draw(&mut watching, &camera);
            let undos = sculpt(&land);
            let (after, _) = stage.draw(&mut watching, &camera);
            assert!(differing_pixels(&after, &before, 8) > 2000, "{mode}");

            // Moving the sun there and back bakes everything afresh.
            let moved =
                drumlin::Look { sun: drumlin::Sun { azimuth: 10.0, elevation: 50.0 }, ..settings.look };
            stage.draw(&mut late, &camera);
            late.set_settings(Settings { look: moved, ..settings }).unwrap();
            late.set_settings(settings).unwrap();
            let unlike = differing_pixels(&after, &stage.draw(&mut late, &camera).0, 24);
            assert!(unlike < 150, "{unlike} pixels of {mode} kept their old light");

            undos.into_iter().rev().for_each(|undo| _ = land.undo(undo).unwrap());
            let unlike = differing_pixels(&before, &stage.draw(&mut watching, &camera).0, 24);
            assert!(unlike < 300, "{unlike} pixels of {mode} did not go back");
        }
    });
}

#[test]
fn undo_restores_every_sample_and_the_bounds() {
    let land = Kind::Cliffs.of(RAGGED);
    let untouched = Kind::Cliffs.of(RAGGED);
    let undos = sculpt(&land);
    assert!(land.range().high > untouched.range().high + 100.0);
    undos.into_iter().rev().for_each(|undo| _ = land.undo(undo).unwrap());
    assert_eq!(land.overview().unwrap().heights(), untouched.overview().unwrap().heights());
    assert_eq!(land.bounds(), untouched.bounds());
}

#[test]
fn each_tool_does_what_it_says_and_a_bad_brush_changes_nothing() {
    let land = Kind::Flat.of(UVec2::splat(41));
    let centre = DVec2::new(40.0, 50.0);
    let level = land.bounds().max.y;
    let touch = |radius, tool| {
        land.sculpt(&Brush { centre, radius, tool }).map(|_| land.height_at(centre).unwrap() - level)
    };
    assert_eq!(touch(20.0, Tool::Raise(10.0)), Ok(10.0));
    assert_eq!(touch(20.0, Tool::Lower(5.0)), Ok(5.0));
    assert_eq!(touch(45.0, Tool::Flatten { height: level, share: 1.0 }), Ok(0.0));
    assert_eq!(touch(1.0, Tool::Raise(11.25)), Ok(11.25));
    assert_eq!(touch(1.0, Tool::Smooth(1.0)), Ok(1.25));
    assert_eq!(touch(20.0, Tool::Crater(10.0)), Ok(-8.75));
    assert!(land.height_at(centre + DVec2::X * 14.0).unwrap() > level + 2.0, "a crater has a lip");
    let revision = land.revision();
    for (radius, tool) in [
        (0.0, Tool::Raise(1.0)),
        (f64::NAN, Tool::Raise(1.0)),
        (5.0, Tool::Raise(f64::NAN)),
        (5.0, Tool::Lower(1e30)),
    ] {
        assert_eq!(touch(radius, tool), Err(SculptError::Brush));
    }
    assert_eq!(land.revision(), revision);
}

#[test]
fn under_a_moving_brush_adaptive_rebuilds_only_what_it_touched() {
    let land = Kind::Smooth.of(UVec2::splat(513));
    let camera = cameras(&land, VIEWPORT)[0].1;
    on_stage(GLES, VIEWPORT, |stage| {
        // With no workers, each frame builds as much as the last, so frames count the work.
        let mut renderer = stage.renderer(
            &land,
            Settings {
                workers: Some(0),
                build_time: std::time::Duration::ZERO,
                ..settings(Mode::Adaptive, Shade::Mask)
            },
        );
        let mut frames_until_complete = || {
            let frames =
                std::iter::repeat_with(|| stage.0.draw(&mut renderer, &camera, Wait::Never).unwrap());
            frames.take_while(|stats| stats.detail == Detail::Refining).count()
        };
        let at_first = frames_until_complete();
        land.sculpt(&Brush {
            centre: above(&land, [0.4, 0.6], 0.0).xz(),
            radius: 12.0,
            tool: Tool::Raise(5.0),
        })
        .unwrap();
        let after_edit = frames_until_complete();
        assert!(after_edit > 0 && 5 * after_edit < at_first, "{after_edit} frames, of {at_first}");
    });
}
