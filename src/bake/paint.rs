//! Where the colour of the ground comes from, and how it is put together. `terrain.frag` says what a texel holds.

use std::sync::Arc;

use glam::{UVec2, Vec3};

use super::colours::{self, ramp};
use super::ground::Ground;
use super::imagery::{Imagery, is_opaque, over, scaled};
use super::look::Look;
use super::noise::mottle;
use super::palette::{self, Cover, Palette, Site};
use super::texels::{Texels, map_texels};
use crate::gl::Rgba;
use crate::terrain::{Grid, Land, Region, Source};

/// A texture of the whole map has no more texels on a side than this for the sake of imagery.
pub(super) const MAX_IMAGERY_SIDE: u32 = 4096;
/// The fourth channel of soft ground, which a picture counts as, and the step from one material to the next.
const SOFT: f32 = 2.0 * LINK;
const LINK: f32 = 1.0 / 5.4;

#[derive(Clone)]
pub(crate) enum Paint {
    /// The look's palette, under any imagery, of which the last is uppermost.
    Baked(Vec<Arc<dyn Imagery>>),
    /// The shader has it, and wants only the light.
    Elsewhere,
}

impl Paint {
    pub fn imagery(&self) -> &[Arc<dyn Imagery>] {
        if let Self::Baked(imagery) = self { imagery } else { &[] }
    }

    /// Pixels to a cell, at most, in a region of some land.
    pub fn density(&self, land: &Land, region: Region) -> f64 {
        let spacing = land.scale().spacing;
        let densities = self.imagery().iter().map(|imagery| {
            imagery.density(region.first.as_dvec2() * spacing, region.last.as_dvec2() * spacing)
        });
        densities.fold(0.0, f64::max) * spacing.max_element()
    }

    /// The size of a texture that shows all of the land's shape, and as much as it can of the imagery.
    pub fn map_texels(&self, land: &Land) -> UVec2 {
        let pixels = (land.cells().as_dvec2() * self.density(land, Region::whole(land.cells()))).as_uvec2();
        map_texels(land.cells()).max(pixels.map(|side| side.min(MAX_IMAGERY_SIDE).next_power_of_two()))
    }

    /// `has_surface` says whether the water is also drawn for itself.
    pub(super) fn on(
        &self,
        ground: &Ground,
        texels: Texels,
        land: &Land,
        look: &Look,
        has_surface: bool,
    ) -> Grid<Rgba> {
        let Self::Baked(imagery) = self else {
            let mut light = ground.shade(&Grid::filled(texels.count, ()), |_, (), light| {
                (Vec3::ZERO, light.y / colours::BRIGHTEST)
            });
            if look.floods_pictures {
                ground.flood(&mut light, has_surface, 0.0);
            }
            return light;
        };
        let flooded = |mut baked| {
            ground.flood(&mut baked, has_surface, SOFT);
            baked
        };
        let painted = imagery.iter().map(|imagery| {
            let spacing = land.scale().spacing;
            let mut picture = Grid::filled(texels.count, Rgba::default());
            imagery.paint(texels.first * spacing, texels.step * spacing, &mut picture);
            picture
        });
        let Some(picture) =
            painted.reduce(|back, front| Grid::from_fn(texels.count, |at| over(front[at], back[at])))
        else {
            return flooded(bare(ground, texels, land, look));
        };
        let mut baked = ground.shade(&picture, |_, [red, green, blue, alpha], _| {
            (Vec3::from([red, green, blue].map(f32::from)) / 255.0, SOFT * f32::from(alpha) / 255.0)
        });
        if !is_opaque(&picture) {
            let bare = flooded(bare(ground, texels, land, look));
            for ((texel, under), &[.., alpha]) in
                baked.values_mut().iter_mut().zip(bare.values()).zip(picture.values())
            {
                *texel = [0, 1, 2, 3]
                    .map(|channel| texel[channel].saturating_add(scaled(under[channel], u8::MAX - alpha)));
            }
        }
        if look.floods_pictures { flooded(baked) } else { baked }
    }
}

/// The ground in its palette's colours.
fn bare(ground: &Ground, texels: Texels, land: &Land, look: &Look) -> Grid<Rgba> {
    fn shaded(
        ground: &Ground,
        (noise, noisiness): (Grid<f32>, f32),
        cover: impl Fn(&Site) -> Cover,
    ) -> Grid<Rgba> {
        ground.shade(&noise, |site, noise, _| {
            let site = Site { noise: noisiness * noise, ..site };
            let (colour, material) = palette::blended(cover(&site), &site);
            (colour, SOFT + LINK * material)
        })
    }
    // Noise finer than a texel would differ from one level of detail to the next.
    let noisy = || (mottle(texels), ramp(32.0, 4.0, texels.step.max_element() as f32));
    let even = || (Grid::filled(texels.count, 0.0), 0.0);
    let scale = land.scale();
    let exaggeration = land.geography().exaggeration;
    match look.palette_of(land) {
        Palette::Elevation => shaded(ground, even(), palette::elevation),
        Palette::Alpine => shaded(ground, noisy(), palette::alpine),
        Palette::Desert => shaded(ground, noisy(), palette::desert),
        Palette::Grey => shaded(ground, even(), |site| palette::plain(palette::GREY, site)),
        Palette::Slope => shaded(ground, even(), |site| palette::plain(palette::slope(site), site)),
        Palette::Table(stops) => shaded(ground, even(), |site| {
            palette::plain(
                palette::table(stops, (scale.world_height(site.height) / exaggeration) as f32),
                site,
            )
        }),
    }
}
