//! The tiling patterns of the ground's materials and of water, made from noise.
//!
//! A channel of a texture lightens and darkens one material, by its own colouring and by its bumps in the sun. Each
//! averages a half, so that it fades away by itself in the smaller mipmaps.

use std::sync::{LazyLock, OnceLock};

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use super::heap::{Heap, Stones};
use super::look::Sun;
use super::noise::{Octave, fractal, octave, random};
use crate::mipmaps::Rgba;
use crate::pool::Pool;
use crate::terrain::{Grid, coordinates};

pub(crate) const MATERIAL_SIDE: u32 = 512;
pub(crate) const RIPPLE_SIDE: u32 = 256;
/// What the coarse texture covers before it repeats. It is read again at an eighth of that, and the fine one at a 64th.
pub(crate) const COARSE_METRES: f64 = 256.0;

/// The standard deviation of each channel.
const CONTRAST: f32 = 0.16;
/// A pattern is kept in bytes, with this many steps to a standard deviation.
const STEPS: f32 = 32.0;

/// One material, before it is lit.
struct Pattern {
    /// For each texel its shade, and the rise of its bumps across and down.
    texels: Grid<[i8; 3]>,
    /// Whether the pattern is mapped from the side and lit from above, as rock is.
    is_upright: bool,
}

/// The coarse texture, of soft ground, scree, rock and snow; and the fine one, of grass, soil, scree and rock.
pub(crate) fn textures(sun: Sun, pool: &Pool) -> [Grid<Rgba>; 2] {
    const MAKERS: [fn() -> Pattern; 8] = [patches, boulders, crags, drifts, grass, soil, stones, rock];
    static PATTERNS: OnceLock<Vec<Pattern>> = OnceLock::new();
    let towards_sun = sun.direction().xz().as_vec2();
    let patterns = PATTERNS.get_or_init(|| pool.map(&MAKERS, |make| make()));
    let channels = Vec::from_iter(patterns.iter().map(|pattern| pattern.lit(towards_sun)));
    [0, 4].map(|first| {
        let texels =
            (0..channels[0].len()).map(|index| [0, 1, 2, 3].map(|channel| channels[first + channel][index]));
        Grid::new(UVec2::splat(MATERIAL_SIDE), texels.collect()).expect("each pattern is that size")
    })
}

/// In red and green, the slopes of waves.
pub(crate) fn ripples() -> Grid<Rgba> {
    let waves = fractal(
        RIPPLE_SIDE,
        &[octave(7, 5, 1.0), octave(19, 11, 0.55), octave(41, 27, 0.24), octave(83, 61, 0.08)],
    );
    Grid::from_fn(waves.size(), |at| {
        let [across, down] = (128.0 + 500.0 * rise(&waves, at)).to_array().map(|channel| channel as u8);
        [across, down, 0, u8::MAX]
    })
}

/// How much higher the next texels are, across and down.
fn rise(heights: &Grid<f32>, at: UVec2) -> Vec2 {
    let rise = Vec2::from(UVec2::AXES.map(|step| heights[(at + step) & (heights.size() - 1)])) - heights[at];
    // The edge of a stone would outshine its faces.
    rise.clamp(Vec2::splat(-1.5), Vec2::splat(1.5))
}

impl Pattern {
    /// `bumpiness` is the share of the contrast that comes from the heights.
    fn new(shades: &Grid<f32>, heights: &Grid<f32>, bumpiness: f32) -> Self {
        let count = shades.values().len() as f32;
        let mean = shades.values().iter().sum::<f32>() / count;
        let deviation =
            (shades.values().iter().map(|shade| (shade - mean).powi(2)).sum::<f32>() / count).sqrt();
        let rises = Grid::from_fn(heights.size(), |at| rise(heights, at));
        let steepness =
            (rises.values().iter().map(|rise| rise.length_squared()).sum::<f32>() / count / 2.0).sqrt();
        let per_shade = STEPS * (1.0 - bumpiness).sqrt() / deviation;
        let per_rise = STEPS * bumpiness.sqrt() / steepness;
        let texels = shades.values().iter().zip(rises.values()).map(|(shade, rise)| {
            [(shade - mean) * per_shade, rise.x * per_rise, rise.y * per_rise].map(|value| value as i8)
        });
        let texels = Grid::new(shades.size(), texels.collect()).expect("each shade makes a texel");
        Self { texels, is_upright: false }
    }

    /// One channel of a texture. `towards_sun` is the level part of the way to the sun.
    fn lit(&self, towards_sun: Vec2) -> Vec<u8> {
        let light = if self.is_upright {
            Vec2::new(0.3, 0.95)
        } else {
            // A high sun would leave no bumps at all.
            towards_sun.normalize_or(Vec2::NEG_X) * (0.4 + 0.6 * towards_sun.length())
        };
        let weights = Vec3::new(1.0, -light.x, -light.y) * 255.0 * CONTRAST / STEPS;
        let texels = self.texels.values().iter();
        texels.map(|texel| (128.0 + Vec3::from(texel.map(f32::from)).dot(weights)) as u8).collect()
    }

    /// `shade` gives a texel's shade, from that of its stone, its height and some grit.
    fn of_heap(heap: Heap, bumpiness: f32, shade: impl Fn(f32, f32, f32) -> f32) -> Self {
        let Stones { mut shades, mut heights } = heap.build(&GRIT, |_| true);
        for ((own, height), &grit) in
            shades.values_mut().iter_mut().zip(heights.values_mut()).zip(GRIT.values())
        {
            *own = shade(*own, *height, grit);
            *height += heap.roughness / 2.0 * grit;
        }
        Self::new(&shades, &heights, bumpiness)
    }
}

/// Fine noise, which roughens the stones.
static GRIT: LazyLock<Grid<f32>> = LazyLock::new(|| {
    noise(&[
        octave(11, 13, 0.6),
        octave(23, 29, 0.55),
        octave(61, 67, 0.4),
        octave(149, 157, 0.25),
        octave(331, 317, 0.2),
    ])
});

fn noise(octaves: &[Octave]) -> Grid<f32> {
    fractal(MATERIAL_SIDE, octaves)
}

/// Soft ground with thickets, which close up are tussocks. This pattern also frays the edges between materials. Any
/// broad patch would show where the pattern repeats, so those are left to the palette's mottle.
fn patches() -> Pattern {
    let mut shades = noise(&[
        octave(11, 9, 0.3),
        octave(19, 23, 0.55),
        octave(37, 41, 0.45),
        octave(139, 149, 0.2),
        octave(293, 283, 0.25),
    ]);
    let bushes = Heap { count: 3000, radii: [4.5, 12.0], length: 1.0, roughness: 3.0 };
    let Stones { shades: crowns, heights } =
        bushes.build(&GRIT, |at| shades[at] + 0.3 * random(at, 9) < -0.2);
    for ((shade, crown), height) in shades.values_mut().iter_mut().zip(crowns.values()).zip(heights.values())
    {
        *shade = 0.7 * *shade - (0.8 + 0.25 * crown) * height.min(1.0);
    }
    Pattern::new(&shades, &heights, 0.18)
}

fn boulders() -> Pattern {
    Pattern::of_heap(
        Heap { count: 5000, radii: [1.6, 9.0], length: 1.0, roughness: 1.0 },
        0.5,
        |stone, height, grit| 0.5 * stone + 0.15 * height + 0.7 * grit,
    )
}

/// Buttresses and ledges.
fn crags() -> Pattern {
    let ledges = Heap { count: 1300, radii: [7.0, 60.0], length: 1.3, roughness: 7.0 };
    Pattern {
        is_upright: true,
        ..Pattern::of_heap(ledges, 0.55, |stone, height, grit| 0.3 * stone + 0.06 * height + 0.6 * grit)
    }
}

/// Snow, with sharp crests.
fn drifts() -> Pattern {
    let mut heights =
        noise(&[octave(9, 17, 1.0), octave(23, 41, 0.42), octave(59, 89, 0.14), octave(131, 173, 0.04)]);
    for height in heights.values_mut() {
        *height = -height.abs();
    }
    Pattern::new(&heights, &heights, 0.85)
}

/// Blades, each lighter towards its tip, drawn over each other in tufts.
fn grass() -> Pattern {
    let tufts = noise(&[octave(11, 13, 0.5), octave(31, 29, 0.6)]);
    let mut shades = Grid::filled(tufts.size(), -1.0);
    for blade in coordinates(UVec2::splat(190)) {
        let [x, y, lean, shade] = [1, 2, 3, 4].map(|seed| random(blade, seed));
        let root = (Vec2::new(x, y) / 2.0 + 1.5) * MATERIAL_SIDE as f32;
        let way = Vec2::from_angle(3.2 * lean);
        for along in (0..11).map(|step| step as f32) {
            let at = (root + way * along).as_uvec2() % MATERIAL_SIDE;
            shades[at] = 0.5 * shade + 0.12 * along - 0.6 + 0.6 * tufts[at];
        }
    }
    Pattern::new(&shades, &tufts, 0.15)
}

fn soil() -> Pattern {
    Pattern::of_heap(
        Heap { count: 1500, radii: [1.3, 9.0], length: 1.0, roughness: 1.0 },
        0.55,
        |stone, height, grit| 0.6 * stone + 0.3 * height + 0.6 * grit,
    )
}

fn stones() -> Pattern {
    Pattern::of_heap(
        Heap { count: 4500, radii: [4.0, 26.0], length: 1.0, roughness: 1.5 },
        0.45,
        |stone, height, grit| 0.45 * stone + 0.2 * height.min(7.0) + 0.25 * grit,
    )
}

fn rock() -> Pattern {
    let slabs = Heap { count: 200, radii: [16.0, 90.0], length: 1.6, roughness: 8.0 };
    Pattern {
        is_upright: true,
        ..Pattern::of_heap(slabs, 0.6, |stone, height, grit| 0.2 * stone + 0.02 * height + grit)
    }
}
