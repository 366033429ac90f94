//! The tiling patterns of the ground's materials, made from noise.
//!
//! Each is one channel of a texture, and lightens and darkens the ground by its own colouring and by its bumps in the
//! sun. Each averages a half. The shader reads the texture at two sizes.

use std::sync::{Arc, LazyLock, OnceLock};

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::colours::clamped;
use super::heap::{Heap, Stones};
use super::look::Sun;
use super::material_table::Covering;
use super::noise::{Octave, fractal, octave, random};
use crate::mipmaps::{Mipmaps, Rgba, halve};
use crate::pool::Pool;
use crate::terrain::{Grid, coordinates};

pub(crate) const SIDE: u32 = 512;
/// The ground's coordinates repeat in this length. `terrain.vert` fits each size of the patterns into it.
pub(crate) const REPEAT_METRES: f64 = 360.0;

/// The standard deviations of the channels. The shader adds two sizes of the noise, which must fit in one byte together.
const NOISE_CONTRAST: f32 = 0.12;
const ROCKY_CONTRAST: f32 = 0.17;
const GRAIN_CONTRAST: f32 = 0.22;
/// A picture has broad patches of its own.
const NOISE_UNDER_IMAGERY: f32 = 0.035;
/// For each mipmap after the first, the share of the last one's grain that it keeps. From the next on there is no
/// pattern at all, so that the fine size has gone by the end of the near range.
const GRAIN_KEPT: [f32; 5] = [0.8, 0.8, 0.7, 0.6, 0.1];
const NO_PATTERN: u8 = 128;
/// A pattern is kept in bytes, with this many steps to a standard deviation.
const STEPS: f32 = 32.0;

/// One material, before it is lit.
struct Pattern {
    /// For each texel its shade, and the rise of its bumps across and down.
    texels: Grid<[i8; 3]>,
    /// Whether the pattern is mapped from the side and lit from above, as rock is.
    is_upright: bool,
}

#[derive(Clone, Copy)]
enum Kind {
    Noise,
    Stones,
    Crags,
    Grass,
    Soil,
}

impl Kind {
    /// Each pattern is made once.
    fn pattern(self) -> &'static Pattern {
        static PATTERNS: [OnceLock<Pattern>; 5] = [const { OnceLock::new() }; 5];
        PATTERNS[self as usize].get_or_init(match self {
            Self::Noise => patches,
            Self::Stones => stones,
            Self::Crags => crags,
            Self::Grass => grass,
            Self::Soil => soil,
        })
    }
}

/// The texture whose channels are noise, stones, crags, and the grain of grass or soil.
pub(crate) fn texture(sun: Sun, covering: Covering, pool: &Pool) -> Mipmaps {
    let wanted = [
        (Kind::Noise, if covering.has_imagery { NOISE_UNDER_IMAGERY } else { NOISE_CONTRAST }),
        (Kind::Stones, ROCKY_CONTRAST),
        (Kind::Crags, ROCKY_CONTRAST),
        (if covering.has_grass() { Kind::Grass } else { Kind::Soil }, GRAIN_CONTRAST),
    ];
    let towards_sun = sun.direction().xz().as_vec2();
    let channels = pool.map(&wanted, |&(kind, contrast)| kind.pattern().lit(towards_sun, contrast));
    let texels = (0..channels[0].len()).map(|index| [0, 1, 2, 3].map(|channel| channels[channel][index]));
    let image = Grid::new(UVec2::splat(SIDE), texels.collect()).expect("each is that size");
    let mut mipmaps = grainy_mipmaps(image, &GRAIN_KEPT);
    // The fine crags are larger than the other fine patterns, so they must end a mipmap sooner.
    for [_, _, crags, _] in Arc::make_mut(&mut mipmaps.0[GRAIN_KEPT.len()]).values_mut() {
        *crags = NO_PATTERN;
    }
    mipmaps
}

/// Mipmaps of a pattern that keep some of its grain. Plain averages would leave slanting ground blurred, and a bias
/// towards larger mipmaps would have the GPU fetch four times the texels.
pub(super) fn grainy_mipmaps(pattern: Grid<Rgba>, grain_kept: &[f32]) -> Mipmaps {
    let mut levels = vec![Arc::new(pattern)];
    let mut grain_kept = grain_kept.iter();
    while let Some(larger) = levels.last()
        && larger.size() != UVec2::ONE
    {
        let smaller = match grain_kept.next() {
            Some(&kept) => halve_keeping_grain(larger, kept),
            None => Grid::filled(larger.size() / 2, [NO_PATTERN; 4]),
        };
        levels.push(smaller.into());
    }
    Mipmaps(levels)
}

/// Each texel is a blend of the mean of four, and of one of them.
fn halve_keeping_grain(larger: &Grid<Rgba>, kept: f32) -> Grid<Rgba> {
    let means = halve(larger);
    Grid::from_fn(means.size(), |at| {
        let [mean, one] = [means[at], larger[2 * at]].map(|texel| Vec4::from(texel.map(f32::from)));
        (mean.lerp(one, kept) + 0.5).to_array().map(|channel| channel as u8)
    })
}

/// How much higher the next texels are, across and down. The last row and column are followed by the first.
pub(super) fn rises(heights: &Grid<f32>) -> Grid<Vec2> {
    // The edge of a stone would outshine its faces.
    let rise = |from: f32, to: f32| clamped(to - from, -1.5, 1.5);
    let mut rises = Grid::filled(heights.size(), Vec2::ZERO);
    for row in 0..heights.size().y {
        let own = heights.row(row);
        let east = [&own[1..], &own[..1]].concat();
        let south = heights.row((row + 1) % heights.size().y);
        for (slot, ((&own, east), &south)) in
            rises.row_mut(row).iter_mut().zip(own.iter().zip(east).zip(south))
        {
            *slot = Vec2::new(rise(own, east), rise(own, south));
        }
    }
    rises
}

impl Pattern {
    /// `bumpiness` is the share of the contrast that comes from the heights.
    fn new(shades: &Grid<f32>, heights: &Grid<f32>, bumpiness: f32) -> Self {
        let count = shades.values().len() as f32;
        let mean = shades.values().iter().sum::<f32>() / count;
        let deviation =
            (shades.values().iter().map(|shade| (shade - mean).powi(2)).sum::<f32>() / count).sqrt();
        let rises = rises(heights);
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
    fn lit(&self, towards_sun: Vec2, contrast: f32) -> Vec<u8> {
        let light = if self.is_upright {
            Vec2::new(0.3, 0.95)
        } else {
            // A high sun would leave no bumps at all.
            towards_sun.normalize_or(Vec2::NEG_X) * (0.4 + 0.6 * towards_sun.length())
        };
        let weights = Vec3::new(1.0, -light.x, -light.y) * 255.0 * contrast / STEPS;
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
    fractal(SIDE, octaves)
}

/// Soft ground with thickets. This pattern also frays the edges between materials. Any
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

fn stones() -> Pattern {
    Pattern::of_heap(
        Heap { count: 8000, radii: [2.8, 18.0], length: 1.0, roughness: 1.2 },
        0.45,
        |stone, height, grit| 0.45 * stone + 0.25 * height.min(5.0) + 0.25 * grit,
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

/// Blades, each lighter towards its tip, drawn over each other in tufts.
fn grass() -> Pattern {
    let tufts = noise(&[octave(7, 9, 0.45), octave(17, 19, 0.6), octave(43, 41, 0.55)]);
    let mut shades = Grid::filled(tufts.size(), -1.0);
    for blade in coordinates(UVec2::splat(230)) {
        let [x, y, lean, shade] = [1, 2, 3, 4].map(|seed| random(blade, seed));
        let root = (Vec2::new(x, y) / 2.0 + 1.5) * SIDE as f32;
        let way = Vec2::from_angle(3.2 * lean);
        for along in (0..8).map(|step| step as f32) {
            let at = (root + way * along).as_uvec2() % SIDE;
            shades[at] = 0.5 * shade + 0.16 * along - 0.6 + 0.6 * tufts[at];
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
