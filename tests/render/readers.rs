//! Whatever reads the land waits, fails and recovers in the same way, and a slow tile holds up nothing else.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use drumlin::formats::{self, Photos};
use drumlin::glam::{DVec2, DVec3, UVec2};
use drumlin::platform::Canvas;
use drumlin::{
    Camera, Detail, Grid, HeightRange, Imagery, Land, Line, Look, Mode, Paints, Patch, Region, Renderer,
    Scale, Settings, Shade, Source, SourceError, Terrain, Tracks, Wait, Waypoint,
};

use crate::command_line::folder;
use crate::lands::{Kind, above};
use crate::maps::{Sheet, tool};
use crate::stage::{GLES, Picture, Stage, VIEWPORT, differing_pixels, on_stage, settings};

/// Four by four tiles.
const SIZE: UVec2 = UVec2::splat(1025);

fn tile(column: u32, row: u32) -> Region {
    let first = 256 * UVec2::new(column, row);
    Region { first, last: first + 256 }
}

/// Passes on some land, but first shows each tile that is asked for to `hook`. Its patches are never held up, so the
/// meshes of a distant view need no tile at all.
struct Hooked<F> {
    land: Land,
    hook: F,
}

impl<F: Fn(Region) -> Result<(), SourceError> + Send + Sync> Source for Hooked<F> {
    fn cells(&self) -> UVec2 {
        self.land.cells()
    }

    fn scale(&self) -> Scale {
        self.land.scale()
    }

    fn range(&self) -> HeightRange {
        self.land.range()
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        (self.hook)(region)?;
        self.land.samples(region, stride)
    }

    fn patch(&self, region: Region) -> Result<Patch, SourceError> {
        self.land.patch(region)
    }
}

/// A picture in which one reader of the land needs a certain tile.
#[derive(Clone)]
struct Scene {
    settings: Settings,
    camera: Camera,
    tracks: Tracks,
}

impl Scene {
    fn renderer(&self, stage: &Stage, land: &Land) -> Renderer {
        let mut renderer = stage.renderer(land, self.settings);
        renderer.set_tracks(self.tracks.clone().into()).unwrap();
        renderer
    }
}

/// Checks that a waiting frame reports a fault, that any other goes on, and that the picture is `clean` once it heals.
fn assert_fails_and_heals(
    name: &str,
    stage: &Stage,
    renderer: &mut Renderer,
    camera: &Camera,
    heal: impl FnOnce(),
    clean: &Picture,
) {
    let Err(error) = stage.0.draw(renderer, camera, Wait::ForDetail) else {
        panic!("{name}: nothing was reported")
    };
    assert!(error.to_string().contains("cannot be read"), "{name}: {error}");
    let stats = stage.0.draw(renderer, camera, Wait::Never).unwrap();
    assert!(stats.detail == Detail::Refining && stats.triangles > 0, "{name}: {stats:?}");
    heal();
    let (healed, _) = stage.draw(renderer, camera);
    assert!(renderer.failure().is_none(), "{name}");
    assert_eq!(differing_pixels(&healed, clean, 0), 0, "{name}");
}

#[test]
fn each_reader_reports_a_failed_tile_and_draws_the_true_picture_once_it_heals() {
    // Gentle land, whose meshes are coarser than its textures.
    let hills = Kind::Smooth.of(SIZE).overview().unwrap();
    let truth = Land::from(
        Terrain::new(hills.heights().clone(), Scale { height_unit: 0.2, ..hills.scale() }).unwrap(),
    );
    let looking = |eye, target| Camera::looking_at(eye, target, VIEWPORT).clipped_to(&truth);
    let from_above = |height| looking(above(&truth, [0.4, 0.4], height), above(&truth, [0.4, 0.4], 0.0));
    let look = Look { plinth: false, ..Look::default() };
    let distant = Scene {
        settings: Settings { look, ..Settings::default() },
        camera: from_above(2400.0),
        tracks: Tracks::default(),
    };
    let with = |settings| Scene { settings, ..distant.clone() };
    let place = DVec2::new(800.0, 1000.0);

    let mask = with(settings(Mode::Adaptive, Shade::Mask));
    let meshes = Scene {
        camera: looking(above(&truth, [0.3, 0.3], 20.0), above(&truth, [0.4, 0.4], 0.0)),
        ..mask.clone()
    };
    let coarse = Scene { camera: from_above(400.0), ..mask.clone() };
    let surface = Scene { settings: distant.settings, ..coarse.clone() };
    let dry = with(Settings { error: 0.3, ..distant.settings });
    let water = with(Settings { look: Look { water: Some(900.0), ..look }, ..dry.settings });
    let label = Tracks { waypoints: vec![Waypoint { place, name: "Cairn".into() }], lines: Vec::new() };
    let path = Line { points: vec![place / 4.0, place * 2.0], colour: Line::COLOUR };
    let beside = Scene {
        camera: looking(above(&truth, [-1.0, 0.5], 0.0) - DVec3::Y * 10.0, above(&truth, [0.5, 0.5], 0.0)),
        ..distant.clone()
    };
    let plinth = Scene { settings: Settings::default(), ..beside.clone() };
    let root = Region { first: UVec2::ZERO, last: SIZE - 1 };

    // The last of each is a scene that differs only in lacking that reader, and so must not need the tile.
    let readers = [
        ("meshes", tile(1, 1), meshes, Some(mask.clone())),
        ("surface", tile(1, 1), surface, Some(coarse)),
        ("water", tile(1, 1), water, Some(dry)),
        ("labels", tile(1, 1), Scene { tracks: label, ..distant.clone() }, Some(distant.clone())),
        (
            "lines",
            tile(1, 1),
            Scene { tracks: Tracks { lines: vec![path], waypoints: Vec::new() }, ..distant.clone() },
            Some(distant.clone()),
        ),
        ("plinth", tile(0, 1), plinth, Some(beside)),
        ("zones", root, distant.clone(), Some(mask)),
        ("overview", tile(1, 1), with(Settings { mode: Mode::Tiles, ..distant.settings }), None),
    ];
    on_stage(GLES, VIEWPORT, |stage| {
        for (name, region, scene, without) in readers {
            let broken = Arc::new(Mutex::new(None));
            let streamed = || {
                let broken = broken.clone();
                let hook = move |read| {
                    if *broken.lock().unwrap() == Some(read) { Err("on fire".into()) } else { Ok(()) }
                };
                Land::streamed(Arc::new(Hooked { land: truth.clone(), hook })).unwrap()
            };
            let (clean, _) = stage.draw(&mut scene.renderer(stage, &streamed()), &scene.camera);
            *broken.lock().unwrap() = Some(region);
            if let Some(without) = without {
                let drawn =
                    stage.0.draw(&mut without.renderer(stage, &streamed()), &without.camera, Wait::ForDetail);
                assert!(drawn.is_ok(), "{name} is not alone in reading its tile");
            }
            let mut renderer = scene.renderer(stage, &streamed());
            let heal = || *broken.lock().unwrap() = None;
            assert_fails_and_heals(name, stage, &mut renderer, &scene.camera, heal, &clean);
        }
    });
}

#[test]
fn a_photo_that_fails_is_reported_and_drawn_once_it_heals() {
    let folder = folder();
    let folder = folder.path();
    Sheet::UTM.write(folder, "a.tif", |sample| 300.0 + sample.y);
    let pixels = image::RgbImage::from_fn(1024, 1024, |x, y| [x as u8, y as u8, (x * y) as u8 | 64].into());
    pixels.save(folder.join("plain.png")).unwrap();
    let flags = Sheet::UTM.flags();
    tool(
        folder,
        &format!(
            "gdal_translate -q {flags} -of COG -co BLOCKSIZE=128 -b 1 -b 2 -b 3 -b mask -colorinterp_4 alpha plain.png photo.tif"
        ),
    );
    let path = folder.join("photo.tif");
    let sound = fs::read(&path).unwrap();
    let map = formats::open_land(&folder.join("a.tif"), &Default::default(), &Default::default()).unwrap();
    let camera = Camera::overlooking(&map.land, VIEWPORT);
    let photos = || -> Arc<dyn Imagery> {
        Arc::new(Photos::open(std::slice::from_ref(&path), &map, folder, &Default::default()).unwrap())
    };
    on_stage(GLES, VIEWPORT, |stage| {
        for mode in [Mode::Adaptive, Mode::Strip] {
            let renderer = |imagery| {
                let paints = Paints { imagery: Some(imagery), ..Paints::default() };
                Renderer::painted(stage.0.gpu(), &map.land, paints, settings(mode, Shade::Relief)).unwrap()
            };
            let (clean, _) = stage.draw(&mut renderer(photos()), &camera);
            let opened = photos();
            fs::write(&path, &sound[..2000]).unwrap();
            let heal = || fs::write(&path, &sound).unwrap();
            assert_fails_and_heals(&format!("{mode}"), stage, &mut renderer(opened), &camera, heal, &clean);
        }
    });
}

#[test]
fn while_some_tiles_take_two_seconds_the_rest_is_meshed_and_drawn() {
    let truth = Kind::Cliffs.of(SIZE);
    let camera =
        Camera::looking_at(above(&truth, [0.3, 0.5], 1900.0), above(&truth, [0.3, 0.5], 0.0), VIEWPORT);
    let camera = camera.clipped_to(&truth);
    let settings = Settings { workers: Some(1), error: 0.25, ..settings(Mode::Adaptive, Shade::Wire) };
    // The west is nearer, so its jobs come first. A wait lasts two seconds, and then until the test has seen the east.
    let gate = Arc::new(std::sync::RwLock::new(()));
    let waits = Arc::new(AtomicUsize::new(0));
    let hook = {
        let gate = gate.clone();
        let waits = waits.clone();
        move |read: Region| {
            if read.cells() == UVec2::splat(256) && read.last.x <= 512 {
                waits.fetch_add(1, Ordering::Relaxed);
                std::thread::sleep(Duration::from_secs(2));
                drop(gate.read());
            }
            Ok(())
        }
    };
    let slow = Land::streamed(Arc::new(Hooked { land: truth.clone(), hook })).unwrap();
    let quick = Land::streamed(Arc::new(Hooked { land: truth.clone(), hook: |_| Ok(()) })).unwrap();
    let middle = camera.pixel_of(above(&truth, [0.55, 0.5], 0.0)).unwrap().x as u32;
    let east =
        |picture: &Picture| Grid::from_fn(VIEWPORT - UVec2::X * middle, |at| picture[at + UVec2::X * middle]);
    on_stage(GLES, VIEWPORT, |stage| {
        let (clean, _) = stage.draw(&mut stage.renderer(&quick, settings), &camera);
        let mut renderer = stage.renderer(&slow, settings);
        let shut = gate.write();
        let start = Instant::now();
        loop {
            let stats = stage.0.draw(&mut renderer, &camera, Wait::Never).unwrap();
            assert_eq!(stats.detail, Detail::Refining);
            if differing_pixels(&east(&stage.0.picture().unwrap()), &east(&clean), 0) < 20 {
                break;
            }
            assert!(start.elapsed() < Duration::from_secs(60), "the east waits for the west");
        }
        assert!(waits.load(Ordering::Relaxed) >= 2);
        drop(shut);
        assert_eq!(differing_pixels(&stage.draw(&mut renderer, &camera).0, &clean, 0), 0);
    });
}
