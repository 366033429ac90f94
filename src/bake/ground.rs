//! Turning the shape of the ground into texels, a row at a time.

use glam::{Vec2, Vec3, Vec4};

use super::colours::{self, clamped, ramp};
use super::light::{Light, with_shoulder};
use super::palette::Site;
use super::zones::Zones;
use crate::fused::{add_scaled, mul_add};
use crate::mipmaps::Rgba;
use crate::terrain::Grid;

/// All that decides a rectangle of texels, but for their paint. Heights are stored ones.
pub(super) struct Ground {
    /// The height at each texel, with a border of one texel.
    pub heights: Grid<f32>,
    /// For each column and for each row, the slope that a rise of 1 between its two neighbours makes.
    pub slopes_per_rise: [Vec<f32>; 2],
    /// At each texel, the slope up to the skyline towards the sun.
    pub skylines: Grid<f32>,
    /// How far each texel lies below its surroundings, as a sum of slopes.
    pub hollows: Grid<f32>,
    pub light: Light,
    /// The tangent of the sun's elevation.
    pub sun_slope: f32,
    pub is_lit: bool,
    pub zones: Zones,
    pub exaggeration: f32,
    /// The water's level, or `f32::MIN` if there is none.
    pub water: f32,
    /// The metres in a stored height of 1.
    pub metres: f32,
}

impl Ground {
    /// `paint` gives a texel's unlit colour and its fourth channel, from its site, its value in `inputs` and its light.
    pub fn shade<T: Copy>(
        &self,
        inputs: &Grid<T>,
        paint: impl Fn(Site, T, Vec3) -> (Vec3, f32),
    ) -> Grid<Rgba> {
        let mut texels = Grid::filled(inputs.size(), Rgba::default());
        for row in 0..inputs.size().y {
            self.shade_row(row, texels.row_mut(row), inputs.row(row), &paint);
        }
        texels
    }

    /// Gives what is under water its colour. Under a surface of water, that is only what is well under: a texel's
    /// colour spreads to its neighbours, and would climb a cliff.
    pub fn flood(&self, texels: &mut Grid<Rgba>, has_surface: bool, fourth_channel: f32) {
        let has_water = self.water > f32::MIN;
        if !has_water {
            return;
        }
        let light = if self.is_lit { self.light.on_level_ground() } else { Vec3::ONE };
        for row in 0..texels.size().y {
            let [own, west, east, north, south] = self.neighbours(row, texels.size().x as usize);
            for (i, texel) in texels.row_mut(row).iter_mut().enumerate() {
                let depth = self.water - own[i];
                let rise = Vec2::new(east[i] - west[i], south[i] - north[i]).length();
                let start = if has_surface { rise / 2.0 } else { -rise / 2.0 };
                if depth >= start {
                    let deepness = colours::deepness(depth * self.metres);
                    let wet = if rise == 0.0 { 1.0 } else { (2.0 * (depth - start) / rise).min(1.0) };
                    let wet = if has_surface { wet.min(4.0 * deepness) } else { wet };
                    let water = (colours::water(deepness) * light).extend(fourth_channel);
                    let dry = Vec4::from(texel.map(f32::from)) / 255.0;
                    *texel = dry.lerp(water, wet).to_array().map(byte);
                }
            }
        }
    }

    /// Shades one row. Every slice is cut to one length, so that the loop has no bounds to check and is vectorised.
    #[inline(never)]
    fn shade_row<T: Copy>(
        &self,
        row: u32,
        texels: &mut [Rgba],
        inputs: &[T],
        paint: impl Fn(Site, T, Vec3) -> (Vec3, f32),
    ) {
        let count = texels.len();
        let &Self { light, sun_slope, is_lit, zones, exaggeration, water, .. } = self;
        let per_span = zones.span.recip();
        let per_snow_span = zones.snow_span.recip();
        let flattening = exaggeration.recip();
        let per_penumbra = (1.0 + sun_slope).recip();
        let [own, west, east, north, south] = self.neighbours(row, count);
        let skylines = &self.skylines.row(row)[..count];
        let hollows = &self.hollows.row(row)[..count];
        let across = &self.slopes_per_rise[0][..count];
        let down = self.slopes_per_rise[1][row as usize];
        let inputs = &inputs[..count];
        for i in 0..count {
            let slope = Vec2::new((east[i] - west[i]) * across[i], (south[i] - north[i]) * down);
            let normal = Vec3::new(-slope.x, 1.0, -slope.y) * (1.0 + slope.length_squared()).sqrt().recip();
            let sunlit = ramp(-0.07, 0.07, (sun_slope - skylines[i]) * per_penumbra);
            let open_sky = 1.0 - 0.3 * clamped(hollows[i], -0.3, 0.9);
            let light = light.on(normal, sunlit, open_sky);
            let rise = slope.length_squared() * flattening * flattening;
            let site = Site {
                height: own[i],
                altitude: (own[i] - zones.lowest) * per_span,
                over_snow_line: (own[i] - zones.snow_line) * per_snow_span,
                steepness: (rise / (1.0 + rise)).sqrt(),
                side_share: side_share(normal),
                hollow: clamped(hollows[i] * flattening, -0.6, 0.9),
                noise: 0.0,
                shore: ramp(0.004, 0.001, (own[i] - water) * per_span),
            };
            let (colour, fourth) = paint(site, inputs[i], light);
            // With a branch here, ARM takes one texel at a time.
            let colour = add_scaled(colour, with_shoulder(colour * light) - colour, is_lit.into());
            texels[i] = [colour.x, colour.y, colour.z, fourth].map(byte);
        }
    }

    /// The heights of a row's texels, and of those to the west, east, north and south.
    #[inline(always)]
    fn neighbours(&self, row: u32, count: usize) -> [&[f32]; 5] {
        let from = |column: usize, down: u32| &self.heights.row(row + down)[column..][..count];
        [from(1, 1), from(0, 1), from(2, 1), from(1, 0), from(1, 2)]
    }
}

/// The share of rock's pattern that is mapped from the side, and not from above. The side is seen along the diagonal on
/// which x + z does not change, so it would be stretched on a face that runs that way.
#[inline(always)]
fn side_share(normal: Vec3) -> f32 {
    let facing_side = (normal.x - normal.z).abs() * std::f32::consts::FRAC_1_SQRT_2;
    let sheerness = 5.0 * (0.6 - normal.y);
    colours::saturated(sheerness.min(4.0 * facing_side - 0.6))
}

/// From 0 to 1, as a byte. Adding 2²³ leaves the nearest whole number in a float's lowest bits, which unlike a cast is
/// vectorised everywhere.
#[inline(always)]
fn byte(channel: f32) -> u8 {
    mul_add(colours::saturated(channel), 255.0, (1 << 23) as f32).to_bits() as u8
}
