//! Whether edits and rays cost the same on a large map as on a small one: `cargo bench --bench land`

use std::hint::black_box;
use std::time::{Duration, Instant};

use drumlin::glam::{DVec2, DVec3, UVec2};
use drumlin::{Brush, Grid, Land, Scale, Terrain, Tool};

const SIDES: [u32; 2] = [1025, 4097];
const ROUNDS: u32 = 9;
const CALLS: u32 = 400;

fn main() {
    let lands = SIDES.map(|side| {
        let wave = |along: u32, cycles: f32| (along as f32 / side as f32 * cycles).sin() * side as f32;
        let heights = Grid::from_fn(UVec2::splat(side), |at| {
            wave(at.x, 19.0) / 20.0 + wave(at.x + at.y, 170.0) / 300.0
        });
        Land::from(Terrain::new(heights, Scale::default()).expect("the heights are finite"))
    });
    compare("an edit of radius 32", &lands, |land, centre| {
        black_box(land.sculpt(&Brush { centre, radius: 32.0, tool: Tool::Raise(0.1) }))
            .expect("the brush is sound");
    });
    compare("a ray across the map", &lands, |land, place| {
        let eye = DVec3::Y * 4.0 * land.bounds().max.y;
        black_box(land.cast_ray(eye, DVec3::new(place.x, 0.0, place.y) - eye));
    });
}

/// Times a call at places all over each map, in interleaved rounds, and prints the medians.
fn compare(what: &str, lands: &[Land; 2], call: impl Fn(&Land, DVec2)) {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (land, times) in lands.iter().zip(&mut times) {
            let side = land.bounds().max.x;
            let start = Instant::now();
            (0..CALLS).for_each(|i| {
                call(land, ((DVec2::new(0.618, 0.755) * f64::from(i)).fract() * 0.9 + 0.05) * side)
            });
            times.push(start.elapsed() / CALLS);
        }
    }
    let [small, large]: [Duration; 2] =
        times.map(|mut times| *times.select_nth_unstable(ROUNDS as usize / 2).1);
    println!(
        "{what}: {small:.1?} at {}, {large:.1?} at {}: {:.2} times",
        SIDES[0],
        SIDES[1],
        large.div_duration_f64(small)
    );
}
