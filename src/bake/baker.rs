//! Baking: working out the colour and light of the land from its heights, a rectangle of texels at a time.

use std::sync::{Arc, OnceLock};

use super::colouring::Colouring;
use super::ground::Ground;
use super::light::Light;
use super::look::{Look, Sun};
use super::occlusion::{self, Occlusion};
use super::palette::ColourStop;
use super::pictures::Pictures;
use super::shade::Shade;
use super::texels::{Texels, map_texels};
use super::zones::Zones;
use crate::mipmaps::Rgba;
use crate::pyramid::{Request, SourceError};
use crate::terrain::{Grid, Land, LandReader, Region, Source, resample, stride_for};

/// The land is baked for a sun that moves in steps of this many degrees, which is half of the sun's own width.
const SUN_STEP: f64 = 0.25;

/// All that a worker thread needs to bake any part of the land.
#[derive(Clone)]
pub(crate) struct Baker {
    land: Land,
    shade: Shade,
    /// Its sun is a whole number of steps.
    look: Look,
    pub pictures: Arc<Pictures>,
    /// For [`Palette::OwnedTable`](super::Palette::OwnedTable).
    pub colour_table: Option<Arc<[ColourStop]>>,
    /// Whether the water is also drawn for itself.
    pub has_water_surface: bool,
    /// Found once, so that sculpting does not recolour the whole map.
    zones: Arc<OnceLock<Zones>>,
    /// The stored height of sea level, if there was water there at first.
    sea: f32,
    is_lit: bool,
}

impl Baker {
    /// Reads nothing of streamed land: that is left to the first bake.
    pub fn new(land: &Land, shade: Shade, look: &Look, pictures: Arc<Pictures>) -> Result<Self, SourceError> {
        let baker = Self {
            land: land.clone(),
            shade,
            look: as_baked(look),
            pictures,
            colour_table: None,
            has_water_surface: false,
            zones: Arc::default(),
            sea: if look.water == Some(0.0) { land.scale().stored_height(0.0) } else { f32::MIN },
            is_lit: shade != Shade::Texture,
        };
        if !land.is_streamed() {
            baker.zones(&LandReader::new(land, &Request::default()))?;
        }
        Ok(baker)
    }

    pub fn set_look(&mut self, look: &Look) {
        self.look = as_baked(look);
    }

    /// Whether what it bakes is lit by this sun, or is not lit at all.
    pub fn has_sun(&self, sun: Sun) -> bool {
        !self.is_lit || self.look.sun == sun.in_steps_of(SUN_STEP)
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
        self.pictures.density(&self.land, region)
    }

    /// `terrain.frag` says what the channels hold.
    pub fn bake(&self, land: &LandReader, texels: Texels) -> Result<Grid<Rgba>, SourceError> {
        let colouring = Colouring {
            ground: &self.ground(land, texels)?,
            texels,
            land: &self.land,
            look: &self.look,
            colour_table: self.colour_table.as_deref(),
            has_water_surface: self.has_water_surface,
        };
        if self.shade == Shade::Lod {
            return Ok(colouring.light_alone());
        }
        Ok(match self.pictures.paint(land, texels) {
            Some(picture) => colouring.under_picture(&picture),
            None => colouring.bare_ground(),
        })
    }

    /// The colours of the whole map and its water, for another program to light. Its texels are opaque.
    #[cfg(feature = "app")]
    pub fn colour_map(self) -> Result<Grid<Rgba>, SourceError> {
        use super::pictures::MAX_IMAGERY_SIDE;
        use super::whole_map::picture_of_map;
        use crate::pool::Pool;
        use glam::UVec2;

        // A plain picture keeps its own size, up to this many pixels a side.
        const MAX_PLAIN_SIDE: u32 = 8192;
        let unlit = Self { is_lit: false, ..self };
        let size = match unlit.pictures.plain_size() {
            Some(size) => size.min(UVec2::splat(MAX_PLAIN_SIDE)),
            None => unlit.pictures.map_texels(&unlit.land).min(UVec2::splat(MAX_IMAGERY_SIDE)),
        };
        let bake = |land: &LandReader, texels| unlit.bake(land, texels);
        let mut colours = picture_of_map(&unlit.land, size, Pool::for_all_cores(), bake)?;
        for [.., alpha] in colours.values_mut() {
            *alpha = u8::MAX;
        }
        Ok(colours)
    }

    /// The shape and the light of the land at some texels.
    fn ground(&self, land: &LandReader, texels: Texels) -> Result<Ground, SourceError> {
        let Texels { first, step, count } = texels;
        let scale = land.scale();
        let sun = self.look.sun;
        let water_level = if self.shade == Shade::Relief { self.look.water } else { None };
        let water = water_level.map(|level| scale.stored_height(level));
        let zones = self.zones(land)?.for_look(&self.land, &self.look, water);
        let [skylines, hollows] = if self.is_lit {
            Occlusion::gather(land, texels.region(land.cells()), stride_for(step), sun)?.at(texels)
        } else {
            [(); 2].map(|()| Grid::filled(count, 0.0))
        };
        Ok(Ground {
            // A texel's slope comes from the texels on either side of it.
            heights: resample(land, first - step, step, count + 2)?,
            slopes_per_rise: [0, 1].map(|axis| slopes_per_rise(land, texels, axis)),
            skylines,
            hollows,
            light: Light::of(&self.look),
            sun_slope: sun.elevation.min(89.0).to_radians().tan() as f32,
            is_lit: self.is_lit,
            zones,
            exaggeration: self.land.geography().exaggeration as f32,
            water: water.unwrap_or(f32::MIN),
            metres: metres_in_height(&self.land),
        })
    }

    fn zones(&self, land: &LandReader) -> Result<Zones, SourceError> {
        if let Some(&zones) = self.zones.get() {
            return Ok(zones);
        }
        let zones = Zones::of(land, self.sea)?;
        // Zones from a stand-in serve only this bake, which will be done again.
        Ok(if land.request.failure().is_some() { zones } else { *self.zones.get_or_init(|| zones) })
    }
}

fn as_baked(look: &Look) -> Look {
    Look { sun: look.sun.in_steps_of(SUN_STEP), ..*look }
}

/// For each column or row of texels, what turns the rise between its two neighbours into a slope. At the map's edge
/// they are closer together.
fn slopes_per_rise(land: &LandReader, texels: Texels, axis: usize) -> Vec<f32> {
    let scale = land.scale();
    let step = texels.step[axis];
    let edge = f64::from(land.cells()[axis]);
    let run = |position: f64| (position + step).min(edge) - (position - step).max(0.0);
    texels
        .along(axis)
        .map(|position| (scale.height_unit / scale.spacing[axis] / run(position)) as f32)
        .collect()
}

/// The metres in a stored height of 1, without any exaggeration.
pub(crate) fn metres_in_height(land: &Land) -> f32 {
    (land.scale().height_unit / land.geography().exaggeration / land.metre()) as f32
}
