//! Working out the colour and light of the land from its heights, a rectangle of texels at a time.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, UVec2, Vec3};

use super::colours::{self, ramp};
use super::ground::Ground;
use super::imagery::{Imagery, is_opaque, over};
use super::look::Look;
use super::occlusion::Occlusion;
use super::palette::{self, Palette, Site};
use super::shade::Shade;
use super::texels::{Texels, map_texels};
use super::zones::Zones;
use super::{grain, occlusion};
use crate::gl::Rgba;
use crate::pool::Pool;
use crate::terrain::{Grid, Land, Region, Source, SourceError, coordinates, resample, stride_for};

/// A texture of the whole map has no more texels on a side than this for the sake of imagery.
const MOST_IMAGERY_SIDE: u32 = 4096;

/// Where the colour of the ground comes from.
#[derive(Clone)]
pub(crate) enum Paint {
    /// The look's palette, under any imagery.
    Baked(Option<Arc<dyn Imagery>>),
    /// The shader has it, and wants only the light.
    Elsewhere,
}

/// All that a worker thread needs to bake any part of the land.
#[derive(Clone)]
pub(crate) struct Baker {
    land: Land,
    shade: Shade,
    paint: Paint,
    look: Look,
    /// Found once, so that sculpting does not recolour the whole map.
    zones: Arc<OnceLock<Zones>>,
    /// The stored height of sea level, if there was water there at first.
    sea: f32,
    is_lit: bool,
}

impl Paint {
    /// Pixels to a cell, at most, in a region of some land.
    pub fn density(&self, land: &Land, region: Region) -> f64 {
        let Self::Baked(Some(imagery)) = self else { return 0.0 };
        let spacing = land.scale().spacing;
        imagery.density(region.first.as_dvec2() * spacing, region.last.as_dvec2() * spacing)
            * spacing.max_element()
    }

    /// The size of a texture that shows all of the land's shape, and as much as it can of the imagery.
    pub fn map_texels(&self, land: &Land) -> UVec2 {
        let pixels = (land.cells().as_dvec2() * self.density(land, Region::whole(land.cells()))).as_uvec2();
        map_texels(land.cells()).max(pixels.map(|side| side.min(MOST_IMAGERY_SIDE).next_power_of_two()))
    }
}

impl Baker {
    /// Reads nothing of streamed land: that is left to the first bake.
    pub fn new(land: &Land, shade: Shade, look: &Look, paint: Paint) -> Self {
        let sea = if look.water == Some(0.0) { land.scale().stored_height(0.0) } else { f32::MIN };
        let zones = if land.is_streamed() { OnceLock::new() } else { Zones::of(land, sea).into() };
        Self {
            land: land.clone(),
            shade,
            paint,
            look: *look,
            zones: zones.into(),
            sea,
            is_lit: shade != Shade::Texture,
        }
    }

    pub fn with_look(&self, look: &Look) -> Self {
        Self { look: *look, ..self.clone() }
    }

    /// The samples whose texels can depend on those of `changed`.
    pub fn reached_from(&self, changed: Region) -> Region {
        if self.is_lit {
            occlusion::reached_from(changed, self.look.sun, self.land.scale().spacing)
        } else {
            changed
        }
    }

    /// The texels to a cell that a texture of the whole map would have.
    pub fn map_density(&self) -> f64 {
        (map_texels(self.land.cells()).as_dvec2() / self.land.cells().as_dvec2()).max_element()
    }

    /// The pixels to a cell of the finest imagery in a region.
    pub fn imagery_density(&self, region: Region) -> f64 {
        self.paint.density(&self.land, region)
    }

    /// Reads its land through `source`. `terrain.frag` says what the channels hold.
    pub(crate) fn bake(&self, source: &dyn Source, texels: Texels) -> Result<Grid<Rgba>, SourceError> {
        let (Texels { first, step, count }, cells) = (texels, self.land.cells().as_dvec2());
        let last = (first + (count - 1).as_dvec2() * step).min(cells);
        let region = Region { first: first.as_uvec2(), last: last.ceil().as_uvec2() };
        let (scale, sun) = (self.land.scale(), self.look.sun);
        let [skylines, hollows] = match self.is_lit {
            true => Occlusion::gather(source, region, stride_for(step), sun)?.at(texels),
            false => [(); 2].map(|()| Grid::filled(count, 0.0)),
        };
        let water =
            self.look.water.filter(|_| self.shade == Shade::Relief).map(|level| scale.stored_height(level));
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
            is_lit: self.is_lit,
            zones: self
                .zones
                .get_or_init(|| Zones::of(&self.land, self.sea))
                .for_look(&self.land, &self.look, water),
            exaggeration: self.land.geography().exaggeration as f32,
            water: water.unwrap_or(f32::MIN),
        };
        let mut baked = self.painted(&ground, texels);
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
            coordinates(count).filter(|&at| gaps[nearest(at)]).for_each(|at| baked[at] = colours::NO_DATA);
        }
        Ok(baked)
    }

    fn painted(&self, ground: &Ground, texels: Texels) -> Grid<Rgba> {
        let mut baked = match &self.paint {
            Paint::Baked(Some(imagery)) => return self.pictured(ground, texels, &**imagery),
            Paint::Baked(None) => self.bare(ground, texels),
            Paint::Elsewhere => ground.shade(&Grid::filled(texels.count, ()), |_, ()| Vec3::ZERO),
        };
        ground.flood(&mut baked);
        baked
    }

    fn pictured(&self, ground: &Ground, texels: Texels, imagery: &dyn Imagery) -> Grid<Rgba> {
        let (spacing, mut picture) = (self.land.scale().spacing, Grid::filled(texels.count, Rgba::default()));
        imagery.paint(texels.first * spacing, texels.step * spacing, &mut picture);
        let mut baked = ground.shade(&picture, |_, [red, green, blue, _]| {
            Vec3::from([red, green, blue].map(f32::from)) / 255.0
        });
        if !is_opaque(&picture) {
            let mut bare = self.bare(ground, texels);
            ground.flood(&mut bare);
            for ((texel, &under), &[.., alpha]) in
                baked.values_mut().iter_mut().zip(bare.values()).zip(picture.values())
            {
                // The fourth channel of a texel is its light.
                let [red, green, blue, _] = over([texel[0], texel[1], texel[2], alpha], under);
                *texel = [red, green, blue, if alpha < 128 { under[3] } else { texel[3] }];
            }
        }
        if self.look.floods_pictures {
            ground.flood(&mut baked);
        }
        baked
    }

    /// The ground in its palette's colours.
    fn bare(&self, ground: &Ground, texels: Texels) -> Grid<Rgba> {
        fn shaded(ground: &Ground, noise: (Grid<f32>, f32), colour: impl Fn(&Site) -> Vec3) -> Grid<Rgba> {
            ground.shade(&noise.0, |site, mottle| {
                let site = Site { noise: noise.1 * mottle, ..site };
                palette::with_snow(colour(&site), &site)
            })
        }
        // Noise finer than a texel would differ from one level of detail to the next.
        let noisy = || (grain::mottle(texels), ramp(32.0, 4.0, texels.step.max_element() as f32));
        let plain = || (Grid::filled(texels.count, 0.0), 0.0);
        let (scale, exaggeration) = (self.land.scale(), self.land.geography().exaggeration);
        match self.look.palette_of(&self.land) {
            Palette::Elevation => shaded(ground, plain(), palette::elevation),
            Palette::Alpine => shaded(ground, noisy(), palette::alpine),
            Palette::Desert => shaded(ground, noisy(), palette::desert),
            Palette::Grey => shaded(ground, plain(), |_| palette::GREY),
            Palette::Slope => shaded(ground, plain(), palette::slope),
            Palette::Table(stops) => shaded(ground, plain(), |site| {
                palette::table(stops, (scale.world_height(site.height) / exaggeration) as f32)
            }),
        }
    }

    /// The colours of the whole map and its water, for another program to light. Its texels are opaque.
    pub fn colour_map(
        land: &Land,
        look: &Look,
        imagery: Option<Arc<dyn Imagery>>,
    ) -> Result<Grid<Rgba>, SourceError> {
        let baker = Self { is_lit: false, ..Self::new(land, Shade::Relief, look, Paint::Baked(imagery)) };
        let count = baker.paint.map_texels(land).min(UVec2::splat(MOST_IMAGERY_SIDE));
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
