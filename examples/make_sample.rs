//! Makes the built-in sample: `cargo run --release --example make_sample -- data/sample.png`
//!
//! A range is pushed up while rivers cut it down, by the stream power law as Braun and Willett solve it ("A very
//! efficient O(n), implicit and parallel method to solve the stream power equation", 2013). Coarse grids settle
//! the great valleys, and finer ones add the gullies.

use std::error::Error;

use drumlin::Grid;
use drumlin::glam::{IVec2, UVec2, Vec2};
use fastnoise_lite::{FastNoiseLite, FractalType};

/// The program gives the sample this spacing, and spans this height with its 16 bits.
const SPACING: f32 = 12.0;
const FULL_HEIGHT: f32 = 2600.0;
const SIDE: u32 = 1025;
/// Samples on a side, and rounds of erosion, for each stage.
const STAGES: [(u32, u32); 5] = [(65, 300), (129, 150), (257, 60), (513, 30), (SIDE, 12)];
/// No slope stays steeper than this.
const TALUS: f32 = 1.2;
/// This share of the land, the lowest, is drowned in a lake at height 0.
const LAKE: f32 = 0.09;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("give the PNG file to write")?;
    let mut land = Grid::from_fn(UVec2::splat(2), |_| 0.0);
    for (side, rounds) in STAGES {
        let cell = SPACING * (SIDE - 1) as f32 / (side - 1) as f32;
        let place = |at: UVec2| at.as_vec2() / (side - 1) as f32;
        let size = UVec2::splat(side);
        let grain = noise(side as i32, side as f32 / 5.0);
        let coarser = Grid::from_fn(size, |at| interpolate(&land, place(at)));
        // High ground is craggy, and the lowland smooth.
        land = Grid::from_fn(size, |at| {
            coarser[at] + cell * grain(place(at)) * (0.1 + 0.9 * (coarser[at] / 1200.0).clamp(0.0, 1.0))
        });
        let ranges = noise(7, 1.7);
        let strata = noise(11, 9.0);
        let uplift = Grid::from_fn(size, |at| uplift(place(at), ranges(place(at))));
        let softness = Grid::from_fn(size, |at| 1.0 + 0.5 * strata(place(at)));
        for _ in 0..rounds {
            erode(&mut land, &uplift, &softness, cell);
            creep(&mut land, 0.02);
        }
    }
    let mut sorted = land.values().to_vec();
    sorted.sort_by(f32::total_cmp);
    let low = sorted[(sorted.len() as f32 * LAKE) as usize];
    let high = sorted[sorted.len() - 1];
    let codes = land
        .values()
        .iter()
        .map(|height| ((height - low).max(0.0) / FULL_HEIGHT * f32::from(u16::MAX)) as u16);
    image::ImageBuffer::<image::Luma<u16>, _>::from_vec(SIDE, SIDE, codes.collect())
        .ok_or("wrong size")?
        .save(path)?;
    println!("{SIDE}x{SIDE} samples, with {:.0} m of relief", high - low);
    Ok(())
}

fn noise(seed: i32, frequency: f32) -> impl Fn(Vec2) -> f32 {
    let mut noise = FastNoiseLite::with_seed(seed);
    noise.set_fractal_type(Some(FractalType::FBm));
    noise.set_frequency(Some(frequency));
    move |place| noise.get_noise_2d(place.x, place.y)
}

/// Metres a round: most in a horseshoe of ranges, and next to none in the basin that opens to the south.
fn uplift(place: Vec2, wander: f32) -> f32 {
    let from_spine =
        (((place - Vec2::new(0.5, 0.74)) * Vec2::new(1.25, 0.9)).length() - 0.44 + 0.15 * wander) / 0.24;
    let northness = (1.2 - place.y).min(1.0);
    0.3 + 2.0 * (1.0 - place.y) + 15.0 * (-from_spine * from_spine).exp() * northness * (1.0 + 0.5 * wander)
}

fn interpolate(land: &Grid<f32>, place: Vec2) -> f32 {
    let position = place * (land.size() - 1).as_vec2();
    let cell = position.as_uvec2().min(land.size() - 2);
    let within = position - cell.as_vec2();
    let along = |west: UVec2| land[west] * (1.0 - within.x) + land[west + UVec2::X] * within.x;
    along(cell) * (1.0 - within.y) + along(cell + UVec2::Y) * within.y
}

fn neighbours(at: UVec2, size: UVec2) -> impl Iterator<Item = (UVec2, f32)> {
    let steps = (0..9).filter(|&i| i != 4).map(|i| IVec2::new(i % 3 - 1, i / 3 - 1));
    steps.filter_map(move |step| {
        Some((at.checked_add_signed(step).filter(|to| to.cmplt(size).all())?, step.as_vec2().length()))
    })
}

/// One round. Rain runs down the steepest way, and leaves by the southern edge.
fn erode(land: &mut Grid<f32>, uplift: &Grid<f32>, softness: &Grid<f32>, cell: f32) {
    let size = land.size();
    let order = fill_hollows(land);
    let downhill = Grid::from_fn(size, |at| {
        let slope = |&(to, run): &(UVec2, f32)| (land[at] - land[to]) / run;
        neighbours(at, size).max_by(|a, b| slope(a).total_cmp(&slope(b))).filter(|way| slope(way) > 0.0)
    });
    let mut catchment = Grid::from_fn(size, |_| cell * cell);
    for &at in order.iter().rev() {
        if let Some((to, _)) = downhill[at] {
            catchment[to] += catchment[at];
        }
    }
    // Finer grids take shorter rounds, so that they only add to what the coarse ones made.
    let duration = (cell / 100.0).min(1.0);
    for &at in order.iter().filter(|at| at.y + 1 < size.y) {
        if let Some((to, run)) = downhill[at] {
            let power = duration * 0.16 * softness[at] * catchment[at].powf(0.42) / (run * cell);
            let cut = (land[at] + duration * uplift[at] + power * land[to]) / (1.0 + power);
            land[at] = cut.min(land[to] + TALUS * run * cell);
        }
    }
}

/// Raises every hollow until it drains south, and returns the samples from the lowest to the highest.
fn fill_hollows(land: &mut Grid<f32>) -> Vec<UVec2> {
    let size = land.size();
    let entry = |land: &Grid<f32>, at: UVec2| (-(land[at] * 1e3) as i64, at.to_array());
    let mut reached = Grid::from_fn(size, |at| at.y + 1 == size.y);
    let mut shore: std::collections::BinaryHeap<_> =
        (0..size.x).map(|x| entry(land, UVec2::new(x, size.y - 1))).collect();
    let mut order = Vec::new();
    while let Some((_, at)) = shore.pop() {
        order.push(at.into());
        for (to, run) in neighbours(at.into(), size) {
            if !std::mem::replace(&mut reached[to], true) {
                land[to] = land[to].max(land[at.into()] + 0.01 * run);
                shore.push(entry(land, to));
            }
        }
    }
    order
}

/// Soil slides a little towards its neighbours, which rounds off the grid's stair steps.
fn creep(land: &mut Grid<f32>, share: f32) {
    *land = Grid::from_fn(land.size(), |at| {
        land[at]
            + share
                * neighbours(at, land.size())
                    .map(|(to, run)| (land[to] - land[at]) / (run * run))
                    .sum::<f32>()
                / 2.0
    });
}
