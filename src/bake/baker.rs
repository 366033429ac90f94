//! Working out the colour and light of the land from its heights, a rectangle of texels at a time.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, UVec2};

use super::ground::Ground;
use super::imagery::Imagery;
use super::light::Light;
use super::look::Look;
use super::occlusion::{self, Occlusion};
use super::paint::{MAX_IMAGERY_SIDE, Paint};
use super::shade::Shade;
use super::texels::{Texels, map_texels};
use super::zones::Zones;
use crate::gl::Rgba;
use crate::pool::Pool;
use crate::terrain::{Grid, Land, Region, Source, SourceError, resample, stride_for};

/// All that a worker thread needs to bake any part of the land.
#[derive(Clone)]
pub(crate) struct Baker {
    land: Land,
    shade: Shade,
    pub paint: Paint,
    look: Look,
    /// Found once, so that sculpting does not recolour the whole map.
    zones: Arc<OnceLock<Zones>>,
    /// The stored height of sea level, if there was water there at first.
    sea: f32,
    is_lit: bool,
    /// Whether the water is also drawn for itself.
    has_water_surface: bool,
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
            has_water_surface: false,
        }
    }

    pub fn with_water_surface(self, has_water_surface: bool) -> Self {
        Self { has_water_surface, ..self }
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
        let Texels { first, step, count } = texels;
        let cells = self.land.cells().as_dvec2();
        let last = (first + (count - 1).as_dvec2() * step).min(cells);
        let region = Region { first: first.as_uvec2(), last: last.ceil().as_uvec2() };
        let scale = self.land.scale();
        let sun = self.look.sun;
        let [skylines, hollows] = if self.is_lit {
            Occlusion::gather(source, region, stride_for(step), sun)?.at(texels)
        } else {
            [(); 2].map(|()| Grid::filled(count, 0.0))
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
            light: Light::of(&self.look),
            sun_slope: sun.elevation.min(89.0).to_radians().tan() as f32,
            is_lit: self.is_lit,
            zones: self
                .zones
                .get_or_init(|| Zones::of(&self.land, self.sea))
                .for_look(&self.land, &self.look, water),
            exaggeration: self.land.geography().exaggeration as f32,
            water: water.unwrap_or(f32::MIN),
            metres: metres_in_height(&self.land),
        };
        Ok(self.paint.on(&ground, texels, &self.land, &self.look, self.has_water_surface))
    }

    /// The colours of the whole map and its water, for another program to light. Its texels are opaque.
    pub fn colour_map(
        land: &Land,
        look: &Look,
        imagery: Option<Arc<dyn Imagery>>,
    ) -> Result<Grid<Rgba>, SourceError> {
        let baker = Self {
            is_lit: false,
            ..Self::new(land, Shade::Relief, look, Paint::Baked(imagery.into_iter().collect()))
        };
        let count = baker.paint.map_texels(land).min(UVec2::splat(MAX_IMAGERY_SIDE));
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

/// In a stored height of 1, without any exaggeration.
pub(crate) fn metres_in_height(land: &Land) -> f32 {
    (land.scale().height_unit / land.geography().exaggeration / land.metre()) as f32
}
