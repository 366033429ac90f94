//! Land from a source that is slow, changes, or gives its heights coarsely.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use drumlin::glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use drumlin::platform::Canvas;
use drumlin::{
    Brush, Camera, Detail, GeneratedLand, Grid, HeightRange, Land, Mode, PatchPlan, Region, Scale,
    SculptError, Shade, Source, SourceError, Terrain, Tool, Wait,
};

use crate::lands::{Kind, RAGGED, above, cameras};
use crate::oracle::{DEPTH_RESOLUTION, surface_offset};
use crate::remote::Remote;
use crate::stage::{GL, GLES, VIEWPORT, land_share, on_stage, settings};

/// Three levels of tiles, with narrow ones at both edges.
const TILED: UVec2 = UVec2::new(803, 590);

fn remote(kind: Kind, size: UVec2) -> (Arc<Remote>, Land) {
    Remote::of(kind.of(size), Duration::ZERO)
}

#[test]
fn a_thousand_frames_and_a_cursor_call_no_source_on_the_drawing_thread() {
    let (remote, land) = Remote::of(Kind::Smooth.of(UVec2::new(2100, 1500)), Duration::from_millis(5));
    let viewport = UVec2::new(96, 54);
    let mut hits = 0;
    on_stage(GLES, viewport, |stage| {
        let mut renderer = stage.renderer(&land, settings(Mode::Adaptive, Shade::Relief));
        // From outside the plinth, low across the whole map.
        for along in (0..1000).map(|frame| f64::from(frame) / 800.0 - 0.25) {
            let eye = above(&remote.land, [along, along], 20.0);
            let camera =
                Camera::looking_at(eye, eye + DVec3::new(4.0, -1.0, 3.0), viewport).clipped_to(&land);
            stage.0.draw(&mut renderer, &camera, Wait::Never).unwrap();
            stage.0.picture().unwrap();
            let query = land.query(Wait::Never);
            let (origin, direction) = camera.ray_through(DVec2::new(48.0, 40.0));
            if let Some(hit) = query.cast_ray(origin, direction) {
                let _ = (query.normal_at(hit.xz()), query.is_void(hit.xz()), renderer.floor_at(hit.xz()));
                hits += 1;
            }
        }
    });
    let calls = remote.calls.lock().unwrap();
    assert!(calls.len() > 20 && hits > 100, "{} calls, {hits} hits", calls.len());
    assert!(calls.iter().all(|&(thread, _)| thread != std::thread::current().id()));
}

#[test]
fn a_stuck_read_holds_up_no_frame_no_edit_and_no_dropping() {
    let (remote, land) = remote(Kind::Smooth, TILED);
    let camera = cameras(&remote.land, VIEWPORT)[3].1;
    let brush = Brush { centre: DVec2::splat(50.0), radius: 9.0, tool: Tool::Raise(1.0) };
    land.height_at(brush.centre);
    on_stage(GLES, VIEWPORT, |stage| {
        let mut renderer = stage.renderer(&land, settings(Mode::Adaptive, Shade::Mask));
        let _shut = remote.gate.write();
        let frames = std::iter::repeat_with(|| stage.0.draw(&mut renderer, &camera, Wait::Never).unwrap());
        assert!(
            frames
                .skip_while(|stats| stats.triangles == 0)
                .take(5)
                .all(|stats| stats.detail == Detail::Refining)
        );
        assert!(land_share(&stage.0.picture().unwrap()) > 0.99);
        land.sculpt(&brush).unwrap();
        drop(renderer);
    });
}

#[test]
fn every_mode_draws_streamed_land_within_its_error() {
    let (remote, land) = remote(Kind::Smooth, RAGGED);
    on_stage(GL, VIEWPORT, |stage| {
        for mode in Mode::ALL {
            let mut renderer = stage.renderer(&land, settings(mode, Shade::Relief));
            for (name, camera) in &cameras(&land, VIEWPORT)[..4] {
                let depths = stage.depths(&mut renderer, camera);
                assert!(depths.values().iter().any(|depth| depth.is_finite()));
                let offset = surface_offset(&remote.land, camera, &depths);
                assert!(offset <= 1.0 + DEPTH_RESOLUTION, "{mode}, {name}: {offset}");
            }
        }
    });
}

#[test]
fn drafts_from_a_coarser_level_keep_the_promise() {
    let source = GeneratedLand::new(3, 1100).unwrap();
    let heights = source.samples(Region { first: UVec2::ZERO, last: source.cells() }, 1).unwrap();
    let in_memory = Terrain::new(heights, source.scale()).unwrap().into();
    let streamed = Land::streamed(Arc::new(source)).unwrap();
    crate::promise::holds(&streamed, &in_memory, &[Mode::Adaptive], &[GL], &[1.0]);
}

/// Generated land that notes the stride of each read.
struct Counted {
    land: GeneratedLand,
    strides: Mutex<Vec<u32>>,
}

impl Source for Counted {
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
        self.strides.lock().unwrap().push(stride);
        self.land.samples(region, stride)
    }

    fn plan_patch(&self, region: Region) -> Result<Option<PatchPlan>, SourceError> {
        self.land.plan_patch(region)
    }
}

#[test]
fn land_that_is_only_drafted_is_read_coarsely() {
    let source = Arc::new(Counted { land: GeneratedLand::new(3, 4097).unwrap(), strides: Mutex::default() });
    let land = Land::streamed(source.clone()).unwrap();
    let eye =
        above(&Land::streamed(Arc::new(GeneratedLand::new(3, 4097).unwrap())).unwrap(), [0.375; 2], 30.0);
    let camera = Camera::looking_at(eye, eye + DVec3::new(1.0, 0.0, 0.4), UVec2::splat(320));
    on_stage(GLES, camera.viewport, |stage| {
        let mut settings = settings(Mode::Adaptive, Shade::Mask);
        settings.look.plinth = false;
        stage.draw(&mut stage.renderer(&land, settings), &camera.clipped_to(&land));
    });
    // Drafts that read their own nodes' patches would make this 45.
    let strides = source.strides.lock().unwrap();
    assert!(strides.len() <= 38, "{strides:?}");
}

#[test]
fn modes_that_need_the_whole_map_say_that_it_is_thinned() {
    let (_, land) = remote(Kind::Flat, UVec2::new(2100, 2050));
    let camera = cameras(&land, VIEWPORT)[0].1;
    let details = on_stage(GLES, VIEWPORT, |stage| {
        [Mode::Strip, Mode::Quadtree, Mode::Adaptive]
            .map(|mode| stage.draw(&mut stage.renderer(&land, settings(mode, Shade::Mask)), &camera).1.detail)
    });
    assert_eq!(details, [Detail::Step(2), Detail::Thinned { step: 2, error: 1.0 }, Detail::Error(1.0)]);
}

#[test]
fn queries_on_streamed_land_agree_with_those_in_memory() {
    let (remote, land) = remote(Kind::Smooth, TILED);
    for i in 0..200 {
        let share = [0.618, 0.754].map(|step| (f64::from(i) * step).fract());
        let eye = above(&land, share, f64::from(i) + 0.5);
        assert!((land.height_at(eye.xz()).unwrap() - remote.land.height_at(eye.xz()).unwrap()).abs() < 1e-9);
        assert!(
            land.normal_at(eye.xz()).unwrap().abs_diff_eq(remote.land.normal_at(eye.xz()).unwrap(), 1e-9)
        );
        assert!((0.05..=f64::from(i) + 0.5001).contains(&land.clearance(eye)));
        let direction = (land.bounds().centre() - eye).with_y(0.0).normalize() + DVec3::NEG_Y * 2.0;
        let exact = remote.land.cast_ray(eye, direction).unwrap();
        for wait in [Wait::ForDetail, Wait::Never] {
            assert!(land.query(wait).cast_ray(eye, direction).unwrap().distance(exact) < 1e-6, "{exact}");
        }
    }
    assert_eq!(land.cast_ray(above(&land, [0.5; 2], 1.0), DVec3::Y), None);
}

#[test]
fn a_query_that_cannot_wait_answers_from_a_coarse_tile() {
    let (remote, land) = remote(Kind::Smooth, TILED);
    let query = land.query(Wait::Never);
    let eye = above(&remote.land, [0.4, 0.7], 200.0);
    assert_eq!((query.height_at(eye.xz()), query.cast_ray(eye, DVec3::NEG_Y)), (None, None));
    land.samples(Region { first: UVec2::ZERO, last: land.cells() }, 4).unwrap();
    let coarse = query.height_at(eye.xz()).unwrap();
    assert!((1e-6..3.0).contains(&(coarse - (eye.y - 200.0)).abs()));
    assert!((query.cast_ray(eye, DVec3::NEG_Y).unwrap().y - coarse).abs() < 1e-6);
    assert_eq!(remote.calls.lock().unwrap().len(), 1);
}

#[test]
fn a_long_ray_meets_a_lone_spike_even_a_sculpted_one() {
    let size = UVec2::new(4000, 700);
    let (_, land) = remote(Kind::Spikes, size);
    let twin = Kind::Spikes.of(size);
    let spike = DVec2::new(7000.0, 1000.0);
    let mut hits = 0;
    for land in [&land, &twin] {
        land.sculpt(&Brush { centre: spike, radius: 1.0, tool: Tool::Raise(500.0) }).unwrap();
    }
    let rays = (0..300)
        .map(f64::from)
        .map(|i| (DVec3::new(-9.0, 930.0 + i / 20.0, 5.0 * i), DVec3::new(1.0, 0.0, (i % 7.0 - 3.0) / 90.0)));
    for (origin, direction) in rays.chain([(DVec3::new(0.0, 1200.0, spike.y), DVec3::X)]) {
        let [streamed, exact] = [&land, &twin].map(|land| land.cast_ray(origin, direction));
        assert!(
            streamed.zip(exact).map_or(streamed == exact, |(a, b)| a.distance(b) < 1e-6),
            "{streamed:?} against {exact:?}"
        );
        hits += usize::from(exact.is_some());
    }
    assert!(hits > 50, "{hits}");
}

#[test]
fn in_every_mode_streamed_land_shows_edits_and_invalidated_regions() {
    let lift = |share, radius| Brush {
        centre: DVec2::from(share) * DVec2::new(1600.0, 1470.0),
        radius,
        tool: Tool::Raise(200.0),
    };
    let edit = lift([0.32, 0.44], 70.0);
    let upstream = lift([0.36, 0.47], 150.0);
    let expected = Kind::Smooth.of(TILED);
    let camera = cameras(&expected, VIEWPORT)[0].1;
    let changed = [edit, upstream].map(|brush| expected.sculpt(&brush).unwrap().region().unwrap())[1];
    on_stage(GL, VIEWPORT, |stage| {
        for mode in [Mode::Strip, Mode::Tiles, Mode::Geomip, Mode::Quadtree, Mode::Adaptive] {
            let (remote, land) = remote(Kind::Smooth, TILED);
            let mut renderer = stage.renderer(&land, settings(mode, Shade::Mask));
            stage.draw(&mut renderer, &camera);
            land.sculpt(&edit).unwrap();
            stage.draw(&mut renderer, &camera);
            remote.land.sculpt(&upstream).unwrap();
            land.invalidate(changed).unwrap();
            let offset = surface_offset(&expected, &camera, &stage.depths(&mut renderer, &camera));
            assert!(offset <= 1.0 + DEPTH_RESOLUTION, "{mode}: {offset}");
        }
    });
}

#[test]
fn edits_outlast_the_tiles_that_they_were_made_in() {
    let land = Land::streamed(Arc::new(drumlin::GeneratedLand::new(1, 1_048_577).unwrap())).unwrap();
    let centre = DVec2::splat(12.0 * 256.0 * 900.0);
    let bounds = land.bounds();
    let before = land.height_at(centre).unwrap();
    let undo = land.sculpt(&Brush { centre, radius: 300.0, tool: Tool::Lower(64.0) }).unwrap();
    // More tiles than a land holds.
    (0..240).for_each(|tile| _ = land.height_at(DVec2::X * 12.0 * 256.0 * f64::from(tile)));
    assert_eq!(land.query(Wait::Never).height_at(centre), None);
    assert!((land.height_at(centre).unwrap() - (before - 64.0)).abs() < 1e-3);
    land.undo(undo).unwrap();
    assert_eq!((land.height_at(centre), land.bounds()), (Some(before), bounds));
    assert_eq!(
        land.sculpt(&Brush { centre, radius: 1e6, tool: Tool::Lower(1.0) }).err(),
        Some(SculptError::TooLarge)
    );
}

#[test]
fn undo_takes_back_the_edit_and_not_what_the_source_did_since() {
    let (remote, land) = remote(Kind::Smooth, TILED);
    let centre = DVec2::splat(500.0);
    let undo = land.sculpt(&Brush { centre, radius: 60.0, tool: Tool::Lower(20.0) }).unwrap();
    let upstream = remote.land.sculpt(&Brush { centre, radius: 200.0, tool: Tool::Raise(75.0) }).unwrap();
    land.invalidate(upstream.region().unwrap()).unwrap();
    let region = undo.region().unwrap();
    let redo = land.undo(undo).unwrap();
    let [undone, source] = [&land, &remote.land].map(|land| land.samples(region, 1).unwrap());
    assert!(undone.values().iter().zip(source.values()).all(|(a, b)| (a - b).abs() < 1e-3));
    land.undo(redo).unwrap();
    assert!((land.height_at(centre).unwrap() - remote.land.height_at(centre).unwrap() + 20.0).abs() < 1e-3);
}

#[test]
fn a_region_off_the_map_is_refused() {
    let (_, land) = remote(Kind::Smooth, TILED);
    for (first, last) in [(512, 0), (0, 2048)] {
        let region = Region { first: UVec2::splat(first), last: UVec2::splat(last) };
        assert!(land.patch(region).is_err_and(|error| error.to_string().contains("on the map")));
    }
}
