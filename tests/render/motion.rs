//! Pops: what changes between two frames of a slow flight in `adaptive`, and does not in the full grid.

use drumlin::glam::{DVec3, UVec2, Vec3};
use drumlin::{Camera, Grid, Land, Mode, Settings, Shade};

use crate::stage::{GLES, VIEWPORT, on_stage, settings};

/// A single pixel flickers at any edge that moves. The eye is caught by a patch.
const PATCH: u32 = 8;

/// For each frame, the mean colour of each patch. Also the number of times that the triangles changed.
fn fly(land: &Land, settings: Settings) -> (Vec<Grid<Vec3>>, usize) {
    on_stage(GLES, VIEWPORT, |stage| {
        let mut renderer = stage.renderer(land, settings);
        let mut triangles = Vec::new();
        let frames = (0..60).map(|frame| {
            let eye = DVec3::new(300.0 + 4.0 * f64::from(frame), land.bounds().max.y + 100.0, 300.0);
            let camera = Camera::looking_at(eye, eye + DVec3::new(2.0, -1.0, 2.0), VIEWPORT).clipped_to(land);
            let (picture, stats) = stage.draw(&mut renderer, &camera);
            triangles.push(stats.triangles);
            Grid::from_fn(VIEWPORT / PATCH, |patch| {
                let pixels =
                    (0..PATCH * PATCH).map(|i| picture[patch * PATCH + UVec2::new(i % PATCH, i / PATCH)]);
                pixels
                    .map(|[red, green, blue, _]| Vec3::from([red, green, blue].map(f32::from)))
                    .sum::<Vec3>()
                    / (PATCH * PATCH) as f32
            })
        });
        (frames.collect(), triangles.chunk_by(u64::eq).count() - 1)
    })
}

#[test]
fn no_change_of_level_catches_the_eye() {
    let source = drumlin::GeneratedLand::new(5, 513).unwrap();
    let land = Land::from(Land::streamed(std::sync::Arc::new(source)).unwrap().overview().unwrap());
    let (full, _) = fly(&land, settings(Mode::Strip, Shade::Relief));
    let largest_pop = |error| {
        let (frames, changes) = fly(&land, Settings { error, ..settings(Mode::Adaptive, Shade::Relief) });
        assert!(changes > 5, "{changes}");
        let off = |frame: usize, patch: usize| frames[frame].values()[patch] - full[frame].values()[patch];
        let pairs =
            (1..full.len()).flat_map(|frame| (0..full[0].values().len()).map(move |patch| (frame, patch)));
        pairs
            .map(|(frame, patch)| (off(frame, patch) - off(frame - 1, patch)).abs().max_element())
            .fold(0.0, f32::max)
    };
    let [usual, coarse] = [1.0, 8.0].map(largest_pop);
    assert!(usual < 12.0 && coarse > 12.0, "{usual} and {coarse} levels of 255");
}
