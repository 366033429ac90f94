//! Working out the colour and light of the land from its heights, a rectangle of texels at a time.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, UVec2, Vec2, Vec3};

use super::look::{Look, Sun};
use super::occlusion::Occlusion;
use super::palette::{Site, ramp};
use super::shade::Shade;
use super::{grain, occlusion, palette};
use crate::gl::{Mipmaps, Rgba};
use crate::terrain::{Grid, Land, Region, Source, SourceError, resample, stride_for};

/// Evenly spaced positions on the map, in samples.
#[derive(Clone, Copy)]
pub(crate) struct Texels {
    pub first: DVec2,
    pub step: DVec2,
    pub count: UVec2,
}

/// Where the colour of the ground comes from.
#[derive(Clone)]
pub(crate) enum Paint {
    /// Grass, scree, rock and snow, by height and slope.
    Layers,
    Picture(Arc<Mipmaps>),
    /// The shader has it, and wants only the light.
    Elsewhere,
}

/// All that a worker thread needs to bake any part of the land.
#[derive(Clone)]
pub(crate) struct Baker {
    land: Land,
    shade: Shade,
    paint: Paint,
    /// Found once, so that sculpting does not recolour the whole map.
    zones: Arc<OnceLock<Zones>>,
    water: Option<f32>,
    /// `None` leaves the colours unlit.
    sun: Option<Sun>,
}

/// The stored heights that the ground's colours are spread between.
#[derive(Clone, Copy)]
struct Zones {
    lowest: f32,
    snow_line: f32,
}

impl Zones {
    /// Goes by the land's range alone if it cannot be read.
    fn of(land: &Land) -> Self {
        const PROBES: u32 = 64;
        let (step, range) = (land.cells().as_dvec2() / f64::from(PROBES), land.range());
        let [lowest, high, highest] = match resample(land, DVec2::ZERO, step, UVec2::splat(PROBES + 1)) {
            Ok(mut heights) => {
                let heights = heights.values_mut();
                heights.sort_unstable_by(f32::total_cmp);
                [0, 95, 100].map(|percent| heights[(heights.len() - 1) * percent / 100])
            }
            Err(_) => [range.low, range.low, range.high],
        };
        // Snow caps the peaks, and leaves a high plateau or a gentle hill bare.
        let gentle = 0.025 * land.bounds().size().max_element() / land.scale().height_unit;
        let snow_line = high.max(
            lowest + (0.68 * (highest - lowest)).max(gentle.min(1.3 * f64::from(highest - lowest)) as f32),
        );
        Self { lowest, snow_line }
    }
}

impl Baker {
    /// Reads nothing of streamed land: that is left to the first bake.
    pub fn new(land: &Land, shade: Shade, look: &Look, paint: Paint) -> Self {
        let zones = if land.is_streamed() { OnceLock::new() } else { Zones::of(land).into() };
        Self { land: land.clone(), shade, paint, zones: zones.into(), water: None, sun: None }.with_look(look)
    }

    pub fn with_look(&self, look: &Look) -> Self {
        let water = look
            .water
            .filter(|_| self.shade == Shade::Relief)
            .map(|level| self.land.scale().stored_height(level));
        Self { water, sun: (self.shade != Shade::Texture).then_some(look.sun), ..self.clone() }
    }

    /// The samples whose texels can depend on those of `changed`.
    pub fn reached_from(&self, changed: Region) -> Region {
        self.sun.map_or(changed, |sun| occlusion::reached_from(changed, sun, self.land.scale().spacing))
    }

    /// The texels to a cell beyond which a texture shows no more.
    pub fn useful_density(&self) -> f64 {
        let pixels = if let Paint::Picture(picture) = &self.paint { picture.size() } else { UVec2::ZERO };
        (pixels.as_dvec2() / self.land.cells().as_dvec2()).max_element().max(1.0)
    }

    /// Reads its land through `source`. `terrain.frag` says what the channels hold.
    pub(crate) fn bake(
        &self,
        source: &dyn Source,
        Texels { first, step, count }: Texels,
    ) -> Result<Grid<Rgba>, SourceError> {
        let (scale, cells) = (self.land.scale(), self.land.cells().as_dvec2());
        let Zones { lowest, snow_line } = *self.zones.get_or_init(|| Zones::of(&self.land));
        let heights = resample(source, first - step, step, count + 2)?;
        let last = (first + (count - 1).as_dvec2() * step).min(cells);
        let region = Region { first: first.as_uvec2(), last: last.ceil().as_uvec2() };
        let stride = stride_for(step);
        let occlusion = self.sun.map(|sun| Occlusion::gather(source, region, stride, sun)).transpose()?;
        let towards_sun = self.sun.unwrap_or_default().direction().as_vec3();
        let sun_slope = self.sun.unwrap_or_default().elevation.min(89.0).to_radians().tan() as f32;
        let rise_per_run = (scale.height_unit / scale.spacing).as_vec2();
        let lowest = self.water.map_or(lowest, |water| water.clamp(lowest, f32::midpoint(lowest, snow_line)));
        let per_height = (snow_line - lowest).max(f32::MIN_POSITIVE).recip();
        // Noise finer than a texel would differ from one level of detail to the next.
        let noisiness = ramp(32.0, 4.0, step.max_element() as f32);

        Ok(Grid::from_fn(count, |at| {
            let (position, centre) = ((first + at.as_dvec2() * step).min(cells), at + 1);
            let rise =
                Vec2::from([UVec2::X, UVec2::Y].map(|axis| heights[centre + axis] - heights[centre - axis]));
            let run = (position + step).min(cells) - (position - step).max(DVec2::ZERO);
            let slope = rise * rise_per_run / run.as_vec2();
            let normal = Vec3::new(-slope.x, 1.0, -slope.y).normalize_or(Vec3::Y);

            let [skyline, hollow] =
                occlusion.as_ref().map_or(Vec2::ZERO, |occlusion| occlusion.at(position)).to_array();
            let (sunlit, hollow) =
                (ramp(-0.07, 0.07, (sun_slope - skyline) / (1.0 + sun_slope)), hollow.clamp(-0.6, 0.9));
            let light = if self.sun.is_some() {
                palette::light(normal, towards_sun, sunlit, 1.0 - 0.38 * hollow.max(-0.3))
            } else {
                Vec3::ONE
            };
            let depth = self.water.map_or(f32::NEG_INFINITY, |water| water - heights[centre]);
            let ground = match &self.paint {
                Paint::Layers => palette::ground(&Site {
                    altitude: (heights[centre] - lowest) * per_height,
                    steepness: (1.0 - normal.y * normal.y).max(0.0).sqrt(),
                    hollow,
                    noise: noisiness * grain::mottle(position),
                    shore: ramp(0.008, 0.002, -depth * per_height),
                }),
                Paint::Picture(picture) => {
                    picture.colour_at((position / cells).as_vec2(), (step / cells).as_vec2())
                }
                Paint::Elsewhere => Vec3::ZERO,
            };
            let mut texel = (ground * light).extend(light.y / palette::BRIGHTEST);
            // Water is baked from the true heights: a coarse mesh would move a flat shore a long way.
            if depth >= -rise.length() / 2.0 {
                let wet = if depth >= 0.0 { 1.0 } else { 1.0 + 2.0 * depth / rise.length() };
                texel = texel.lerp(palette::water(depth * per_height, sunlit).extend(0.0), wet);
            }
            (texel * 255.0 + 0.5).to_array().map(|channel| channel as u8)
        }))
    }
}
