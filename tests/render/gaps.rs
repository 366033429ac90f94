//! Large voids are cut out of the picture, and hide nothing.

use std::fs;

use drumlin::formats::{self, HeightOptions, Precision, ReadOptions};
use drumlin::glam::{DVec2, DVec3, UVec2};
use drumlin::{Brush, Camera, Grid, Land, Mode, Scale, Settings, Shade, Terrain, Tool, Wait};
use tempfile::TempDir;

use crate::lands::cameras;
use crate::oracle::{OUTLINE_RESOLUTION, Reference};
use crate::promise::holds;
use crate::stage::{GL, LOD_MODES, PI3, Picture, Stage, VIEWPORT, differing_pixels, on_stage, settings};

const SKY: [u8; 3] = [0; 3];

/// A square map in memory and streamed, with cells of 1. NaN is void.
struct Maps {
    in_memory: Land,
    streamed: Land,
    _folder: TempDir,
}

impl Maps {
    fn new(side: u32, height: impl Fn(DVec2) -> f64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let raw = folder.path().join("a.r32");
        let drum = folder.path().join("a.drum");
        let heights = Grid::from_fn(UVec2::splat(side), |at| (height(at.as_dvec2()) as f32).to_le_bytes());
        fs::write(&raw, heights.values().as_flattened()).unwrap();
        let options = HeightOptions::default();
        let read = ReadOptions { spacing: Some(DVec2::ONE), ..ReadOptions::default() };
        let opened = formats::open_land(&raw, &read, &options).unwrap();

        let map = opened.origin.edited_map(&opened.land);
        formats::write_drum(&drum, &map, &options, Precision::Exact, &Default::default()).unwrap();
        let streamed = formats::open_land(&drum, &Default::default(), &options).unwrap().land;
        assert_eq!(opened.land.bounds().size().x, f64::from(side - 1));
        Self { in_memory: opened.land, streamed, _folder: folder }
    }

    fn both(&self) -> [&Land; 2] {
        [&self.in_memory, &self.streamed]
    }
}

fn hills(at: DVec2) -> f64 {
    60.0 + 25.0 * (at.x / 31.0).sin() * (at.y / 43.0).cos() + 3.0 * (at.x / 5.0 + at.y / 7.0).sin()
}

/// Every mode, and indexed triangles.
fn every_mode(shade: Shade) -> impl Iterator<Item = Settings> {
    let indexed = Settings { indexed: true, ..settings(Mode::Triangles, shade) };
    Mode::ALL.into_iter().map(move |mode| settings(mode, shade)).chain([indexed])
}

fn picture(stage: &Stage, land: &Land, settings: Settings, camera: &Camera) -> Picture {
    stage.draw(&mut stage.renderer(land, settings), camera).0
}

fn colour_at(picture: &Picture, camera: &Camera, point: DVec3) -> [u8; 3] {
    let [red, green, blue, _] = picture[camera.pixel_of(point).unwrap().as_uvec2()];
    [red, green, blue]
}

#[test]
fn a_map_with_a_void_collar_has_the_outline_of_the_map_without_it_in_every_mode() {
    let last = UVec2::new(203, 270);
    let maps = Maps::new(300, |at| if at.cmple(last.as_dvec2()).all() { hills(at) } else { f64::NAN });
    let heights = Grid::from_fn(last + 1, |at| hills(at.as_dvec2()) as f32);
    let cropped = Land::from(Terrain::new(heights, Scale::default()).unwrap());
    let cameras = cameras(&maps.in_memory, VIEWPORT);
    let references = Reference::render(&cropped, &cameras);
    on_stage(GL, VIEWPORT, |stage| {
        for land in maps.both() {
            for settings in every_mode(Shade::Mask) {
                let mut renderer = stage.renderer(land, settings);
                for ((name, camera), reference) in cameras.iter().zip(&references) {
                    let offset = reference.outline_offset(&stage.draw(&mut renderer, camera).0);
                    let case = format!("{}, {name}, streamed: {}", settings.mode, land.is_streamed());
                    assert!(offset <= settings.error + OUTLINE_RESOLUTION, "{offset} px off: {case}");
                }
            }
        }
    });
}

#[test]
fn the_error_promise_holds_round_a_lake_an_island_and_a_slanting_edge() {
    let maps = Maps::new(600, |at| {
        let from_middle = at.distance(DVec2::new(330.0, 250.0));
        let is_void = (20.0..110.0).contains(&from_middle) || at.x + 0.4 * at.y < 150.0;
        if is_void { f64::NAN } else { hills(at) }
    });
    holds(&maps.in_memory, &maps.in_memory, &LOD_MODES, &[GL, PI3], &[1.0, 4.0]);
    holds(&maps.streamed, &maps.in_memory, &[Mode::Adaptive], &[PI3], &[1.0, 4.0]);
}

/// The void lies between the samples that the top of the .drum file holds, and level land needs no others.
#[test]
fn a_narrow_void_in_a_plain_is_cut_out_and_a_small_one_is_filled() {
    let maps = Maps::new(2100, |at| {
        let is_narrow = (1041.0..1055.0).contains(&at.x) && (1000.0..1100.0).contains(&at.y);
        let is_small = at.distance(DVec2::new(1100.0, 1070.0)) < 8.0;
        if is_narrow || is_small { f64::NAN } else { 5.0 + at.x / 1024.0 }
    });
    let middle = DVec3::new(1048.0, 6.0, 1050.0);
    on_stage(GL, VIEWPORT, |stage| {
        for land in maps.both() {
            let camera = Camera::looking_at(middle.with_y(200.0), middle, VIEWPORT).clipped_to(land);
            let mask = picture(stage, land, settings(Mode::Adaptive, Shade::Mask), &camera);
            assert_eq!(colour_at(&mask, &camera, middle), SKY);
            assert_ne!(colour_at(&mask, &camera, DVec3::new(1100.0, 6.0, 1070.0)), SKY);
        }
    });
}

/// A plain at 10 with a tower in the north, and a void between two mesas that is filled as a ridge across it.
fn pass_between_mesas(at: DVec2) -> f64 {
    match ((130.0..170.0).contains(&at.x), (100.0..200.0).contains(&at.y)) {
        (true, true) => f64::NAN,
        (false, true) => 90.0,
        _ if at.distance(DVec2::new(150.0, 20.0)) < 8.0 => 45.0,
        _ => 10.0,
    }
}

#[test]
fn land_shows_and_rays_pass_where_a_void_would_make_a_ridge() {
    let maps = Maps::new(300, pass_between_mesas);
    let eye = DVec3::new(150.0, 30.0, 290.0);
    let tower = DVec3::new(150.0, 30.0, 27.5);
    on_stage(GL, VIEWPORT, |stage| {
        for land in maps.both() {
            assert!(land.height_at(DVec2::splat(150.0)).unwrap() > 70.0);
            let camera = Camera::looking_at(eye, tower, VIEWPORT).clipped_to(land);
            for settings in every_mode(Shade::Relief) {
                let depths = stage.depths(&mut stage.renderer(land, settings), &camera);
                let depth = depths[VIEWPORT / 2];
                assert!((depth - eye.distance(tower)).abs() < 2.0, "{} shows land at {depth}", settings.mode);
                assert_eq!(depths[camera.pixel_of(tower.with_y(60.0)).unwrap().as_uvec2()], f64::INFINITY);
            }
            for wait in [Wait::ForDetail, Wait::Never] {
                assert!(land.query(wait).cast_ray(eye, tower - eye).unwrap().distance(tower) < 1.0);
            }
        }
    });
}

#[test]
fn a_void_casts_no_shadow() {
    let with_void = Maps::new(300, pass_between_mesas);
    let with_plain = Maps::new(300, |at| pass_between_mesas(at).max(10.0));
    let behind = DVec3::new(150.0, 10.0, 80.0);
    let mut lit = settings(Mode::Adaptive, Shade::Relief);
    lit.look.sun.azimuth = 180.0;
    lit.look.sun.elevation = 15.0;
    on_stage(GL, VIEWPORT, |stage| {
        for land in with_void.both() {
            let camera = Camera::looking_at(behind.with_y(40.0), behind, VIEWPORT).clipped_to(land);
            let [drawn, wanted] = [land, &with_plain.in_memory]
                .map(|land| colour_at(&picture(stage, land, lit, &camera), &camera, behind));
            assert!(drawn[1].abs_diff(wanted[1]) < 12, "{drawn:?} is not {wanted:?}");
        }
    });
}

#[test]
fn the_plinth_and_the_water_follow_the_outline() {
    let maps = Maps::new(300, |at| if at.x + at.y > 400.0 { f64::NAN } else { 10.0 + at.y / 10.0 });
    let eye = DVec3::new(520.0, 300.0, 520.0);
    on_stage(GL, VIEWPORT, |stage| {
        for land in maps.both() {
            let camera = Camera::looking_at(eye, DVec3::new(200.0, 0.0, 200.0), VIEWPORT).clipped_to(land);
            for mut settings in every_mode(Shade::Relief) {
                for water in [None, Some(45.0)] {
                    settings.look.water = water;
                    settings.look.open_sea = false;
                    let mut renderer = stage.renderer(land, settings);
                    let drawn = stage.draw(&mut renderer, &camera).0;
                    let depths = stage.depths(&mut renderer, &camera);
                    let case = format!("{}, water at {water:?}", settings.mode);
                    let corner = DVec3::new(290.0, 20.0, 290.0);
                    let sky = colour_at(&drawn, &camera, corner + DVec3::new(50.0, 0.0, -20.0));
                    let in_void = colour_at(&drawn, &camera, corner);
                    assert!((0..3).all(|i| in_void[i].abs_diff(sky[i]) < 3), "{in_void:?}, {sky:?}: {case}");
                    let on_wall = DVec3::new(200.0, 18.0, 200.0);
                    let depth = depths[camera.pixel_of(on_wall).unwrap().as_uvec2()];
                    let wanted = (on_wall - eye).dot(camera.forward());
                    assert!((depth - wanted).abs() < 8.0, "the wall is at {depth}, not {wanted}: {case}");
                }
            }
        }
    });
}

/// Each wall hangs from land that is above the picture.
#[test]
fn from_within_a_void_its_walls_show_in_every_mode() {
    let maps = Maps::new(300, |at| match at.distance(DVec2::splat(150.0)) {
        ..60.0 => f64::NAN,
        ..100.0 => 200.0,
        _ => 0.0,
    });
    let eye = DVec3::new(150.0, 50.0, 150.0);
    let camera = Camera::looking_at(eye, eye + DVec3::X, VIEWPORT).clipped_to(&maps.in_memory);
    on_stage(GL, VIEWPORT, |stage| {
        let wanted = picture(stage, &maps.in_memory, settings(Mode::Strip, Shade::Relief), &camera);
        for settings in every_mode(Shade::Relief) {
            let mut renderer = stage.renderer(&maps.in_memory, settings);
            let depths = stage.depths(&mut renderer, &camera);
            assert!((depths[VIEWPORT / 2] - 60.0).abs() < 2.0, "{}", settings.mode);
            assert!(depths.values().iter().all(|&depth| depth < 62.0), "{}", settings.mode);
            assert_eq!(differing_pixels(&stage.draw(&mut renderer, &camera).0, &wanted, 8), 0);
        }
    });
}

#[test]
fn a_brush_moves_the_land_and_its_walls_and_leaves_a_large_void_alone() {
    let maps = Maps::new(300, |at| if at.x > 150.0 { f64::NAN } else { 10.0 + at.y / 10.0 });
    let eye = DVec3::new(280.0, 50.0, 150.0);
    on_stage(GL, VIEWPORT, |stage| {
        for land in maps.both() {
            let camera = Camera::looking_at(eye, eye - DVec3::X, VIEWPORT).clipped_to(land);
            let mut renderers =
                Vec::from_iter(every_mode(Shade::Relief).map(|settings| stage.renderer(land, settings)));
            for renderer in &mut renderers {
                assert_eq!(stage.depths(renderer, &camera)[VIEWPORT / 2], f64::INFINITY);
            }
            land.sculpt(&Brush { centre: DVec2::splat(150.0), radius: 40.0, tool: Tool::Raise(60.0) })
                .unwrap();
            assert_eq!(land.query(Wait::ForDetail).is_void(DVec2::new(160.0, 150.0)), Some(true));
            for renderer in &mut renderers {
                let depth = stage.depths(renderer, &camera)[VIEWPORT / 2];
                assert!((depth - 130.0).abs() < 2.0, "{} has {depth}", renderer.settings().mode);
            }
        }
    });
}
