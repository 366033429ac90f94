//! Working out the colour and light of the land from its heights, a rectangle of texels at a time.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, UVec2, Vec3};

use super::ground::Ground;
use super::look::{Look, Sun};
use super::occlusion::Occlusion;
use super::palette::{Site, ramp};
use super::shade::Shade;
use super::texels::{Texels, map_texels};
use super::{grain, occlusion, palette};
use crate::gl::{Mipmaps, Rgba};
use crate::pool::Pool;
use crate::terrain::{Grid, Land, Region, Source, SourceError, coordinates, resample, stride_for};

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
    /// The stored height of sea level, if there was water there at first.
    sea: f32,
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
    /// Goes by the land's range alone if it cannot be read. The floor of a `sea` counts as level with it.
    fn of(land: &Land, sea: f32) -> Self {
        const PROBES: u32 = 64;
        let (step, range) = (land.cells().as_dvec2() / f64::from(PROBES), land.range());
        let [lowest, high, highest] = match resample(land, DVec2::ZERO, step, UVec2::splat(PROBES + 1)) {
            Ok(mut heights) => {
                let heights = heights.values_mut();
                heights.sort_unstable_by(f32::total_cmp);
                [0, 95, 100].map(|percent| heights[(heights.len() - 1) * percent / 100].max(sea))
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
        let sea = if look.water == Some(0.0) { land.scale().stored_height(0.0) } else { f32::MIN };
        let zones = if land.is_streamed() { OnceLock::new() } else { Zones::of(land, sea).into() };
        Self { land: land.clone(), shade, paint, zones: zones.into(), water: None, sea, sun: None }
            .with_look(look)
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

    /// The texels to a cell that the picture has, or a texture of the whole map would.
    pub fn useful_density(&self) -> f64 {
        let pixels = if let Paint::Picture(picture) = &self.paint { picture.size() } else { UVec2::ZERO };
        let cells = self.land.cells();
        (pixels.max(map_texels(cells)).as_dvec2() / cells.as_dvec2()).max_element()
    }

    /// Reads its land through `source`. `terrain.frag` says what the channels hold.
    pub(crate) fn bake(&self, source: &dyn Source, texels: Texels) -> Result<Grid<Rgba>, SourceError> {
        let (Texels { first, step, count }, cells) = (texels, self.land.cells().as_dvec2());
        let Zones { lowest, snow_line } = *self.zones.get_or_init(|| Zones::of(&self.land, self.sea));
        let last = (first + (count - 1).as_dvec2() * step).min(cells);
        let region = Region { first: first.as_uvec2(), last: last.ceil().as_uvec2() };
        let [skylines, hollows] = match self.sun {
            Some(sun) => Occlusion::gather(source, region, stride_for(step), sun)?.at(texels),
            None => [(); 2].map(|()| Grid::filled(count, 0.0)),
        };
        let (scale, sun) = (self.land.scale(), self.sun.unwrap_or_default());
        let lowest = self.water.map_or(lowest, |water| water.clamp(lowest, f32::midpoint(lowest, snow_line)));
        let ground = Ground {
            heights: resample(source, first - step, step, count + 2)?,
            slopes_per_rise: [0, 1].map(|axis| {
                let run = |position: f64| {
                    (position + step[axis]).min(cells[axis]) - (position - step[axis]).max(0.0)
                };
                texels
                    .along(axis)
                    .map(|position| (scale.height_unit / scale.spacing[axis] / run(position)) as f32)
                    .collect()
            }),
            skylines,
            hollows,
            towards_sun: sun.direction().as_vec3(),
            sun_slope: sun.elevation.min(89.0).to_radians().tan() as f32,
            is_lit: self.sun.is_some(),
            lowest,
            per_height: (snow_line - lowest).max(f32::MIN_POSITIVE).recip(),
            water: self.water.unwrap_or(f32::MIN),
        };
        // Noise finer than a texel would differ from one level of detail to the next.
        let noisiness = ramp(32.0, 4.0, step.max_element() as f32);
        let mut baked = match &self.paint {
            Paint::Layers => ground.shade(&grain::mottle(texels), |site, noise| {
                palette::ground(&Site { noise: noisiness * noise, ..site })
            }),
            Paint::Picture(picture) => {
                let place = |at: UVec2| ((first + at.as_dvec2() * step) / cells).as_vec2();
                let colours =
                    Grid::from_fn(count, |at| picture.colour_at(place(at), (step / cells).as_vec2()));
                ground.shade(&colours, |_, colour| colour)
            }
            Paint::Elsewhere => ground.shade(&Grid::filled(count, ()), |_, ()| Vec3::ZERO),
        };
        let stride = stride_for(step);
        let aligned = Region {
            first: region.first / stride * stride,
            last: region.last.map(|last| last.next_multiple_of(stride)).min(self.land.cells()),
        };
        if let Some(gaps) = source.gaps(aligned, stride)? {
            let nearest = |at: UVec2| {
                ((first + at.as_dvec2() * step - aligned.first.as_dvec2()) / f64::from(stride))
                    .round()
                    .as_uvec2()
                    .min(gaps.size() - 1)
            };
            coordinates(count).filter(|&at| gaps[nearest(at)]).for_each(|at| baked[at] = palette::NO_DATA);
        }
        Ok(baked)
    }

    /// The colours of the whole map and its water, for another program to light. Its texels are opaque.
    pub fn colour_map(land: &Land, look: &Look) -> Result<Grid<Rgba>, SourceError> {
        const MOST_SIDE: UVec2 = UVec2::splat(4096);
        let baker = Self { sun: None, ..Self::new(land, Shade::Relief, look, Paint::Layers) };
        let count = map_texels(land.cells()).min(MOST_SIDE);
        let step = land.cells().as_dvec2() / count.as_dvec2();
        let bands = Pool::for_all_cores().map(&Vec::from_iter((0..count.y).step_by(64)), |&row| {
            let first = (DVec2::Y * f64::from(row) + 0.5) * step;
            baker.bake(land, Texels { first, step, count: count.with_y((count.y - row).min(64)) })
        });
        let bands = bands.into_iter().collect::<Result<Vec<_>, _>>()?;
        let texels =
            bands.iter().flat_map(Grid::values).map(|&[red, green, blue, _]| [red, green, blue, u8::MAX]);
        Ok(Grid::new(count, texels.collect()).expect("the bands make up the map"))
    }
}
