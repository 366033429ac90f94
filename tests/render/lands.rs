//! The terrains that the tests fly over, and the cameras that they use.

use drumlin::glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use drumlin::{Camera, Geography, Grid, Land, Planet, Scale, Terrain};
use fastnoise_lite::{FastNoiseLite, FractalType, NoiseType};

/// More than 65,536 samples, and no multiple of any block.
pub const RAGGED: UVec2 = UVec2::new(301, 263);

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Smooth,
    Cliffs,
    Spikes,
    Flat,
}

impl Kind {
    pub fn of(self, size: UVec2) -> Land {
        let mut hills = FastNoiseLite::with_seed(5);
        hills.set_fractal_type(Some(FractalType::FBm));
        hills.set_fractal_octaves(Some(5));
        hills.set_frequency(Some(0.006));
        // On its lattice, value noise is a fresh random number for each sample.
        let mut dice = FastNoiseLite::with_seed(9);
        dice.set_noise_type(Some(NoiseType::Value));
        dice.set_frequency(Some(1.0));
        let heights = Grid::from_fn(size, |at| {
            let [hill, roll] = [&hills, &dice].map(|noise| noise.get_noise_2d(at.x as f32, at.y as f32));
            match self {
                Self::Smooth => 60.0 * hill,
                // Whole numbers, which the 16 bits of `geomip` hold exactly.
                Self::Cliffs => 25.0 * (3.0 * hill).floor() + (8.0 * hill).round(),
                Self::Spikes => 20.0 * hill + if roll.abs() > 0.999 { 50.0 * roll } else { 0.0 },
                Self::Flat => 3.0,
            }
        });
        let scale = Scale { spacing: DVec2::new(2.0, 2.5), height_unit: 1.25, height_offset: 900.0 };
        Terrain::new(heights, scale).unwrap().into()
    }
}

pub fn on_planet(land: Land, radius: f64) -> Land {
    land.with_geography(Geography { planet: Planet::sphere(radius, 0.0), ..Geography::default() })
}

/// The point at a share of the map's width and depth, some way above the ground there.
pub fn above(terrain: &Land, share: [f64; 2], height: f64) -> DVec3 {
    let size = terrain.bounds().size().xz();
    let place = DVec2::from(share) * size;
    place.extend(terrain.height_at(place.clamp(DVec2::ZERO, size)).unwrap() + height).xzy()
}

pub fn cameras(terrain: &Land, viewport: UVec2) -> Vec<(&'static str, Camera)> {
    let span = terrain.bounds().size().max_element();
    let at = |share, height: f64| above(terrain, share, height * span);
    let level = |eye: DVec3, target: DVec3| (eye, target.with_y(eye.y));
    let poses = [
        ("high", (at([0.1, 0.9], 0.3), at([0.6, 0.4], 0.0))),
        ("low", (at([0.8, 0.85], 0.03), at([0.4, 0.3], 0.0))),
        ("grazing", level(at([0.05, 0.1], 0.002), at([0.9, 0.8], 0.0))),
        ("straight down", (at([0.5, 0.5], 0.25), at([0.5, 0.5], 0.0))),
        ("straight down from afar", (at([0.2, 0.3], 1.2), at([0.2, 0.3], 0.0))),
        ("from beside", level(at([1.3, 0.5], 0.01), at([0.0, 0.4], 0.0))),
    ];
    let posed = poses
        .map(|(name, (eye, target))| (name, Camera::looking_at(eye, target, viewport).clipped_to(terrain)));
    posed.into_iter().chain([("the first view", Camera::overlooking(terrain, viewport))]).collect()
}
