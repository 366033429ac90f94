//! Putting a surface texture's colours together, from the palette and any picture. `terrain.frag` says what a texel holds.

use glam::Vec3;

use super::colours::{self, ramp};
use super::ground::Ground;
use super::imagery::{is_opaque, scaled};
use super::look::Look;
use super::material_table::{LINK, SOFT};
use super::noise::mottle;
use super::palette::{self, ColourStop, Cover, Palette, Site};
use super::texels::Texels;
use crate::mipmaps::Rgba;
use crate::terrain::{Grid, Land, Source};

/// One rectangle of texels, whose shape and light have been worked out.
pub(super) struct Colouring<'a> {
    pub ground: &'a Ground,
    pub texels: Texels,
    pub land: &'a Land,
    pub look: &'a Look,
    /// For [`Palette::OwnedTable`].
    pub colour_table: Option<&'a [ColourStop]>,
    /// Whether the water is also drawn for itself.
    pub has_water_surface: bool,
}

impl Colouring<'_> {
    /// For a shader that has the colour, and wants only the light.
    pub fn light_alone(&self) -> Grid<Rgba> {
        let nothing = Grid::filled(self.texels.count, ());
        let light = self.ground.shade(&nothing, |_, (), light| (Vec3::ZERO, light.y / colours::BRIGHTEST));
        if self.look.floods_pictures { self.flooded(light, 0.0) } else { light }
    }

    /// The ground in its palette's colours.
    pub fn bare_ground(&self) -> Grid<Rgba> {
        let texels = self.texels;
        // Noise finer than a texel would differ from one level of detail to the next.
        let noisy =
            || Noise { values: mottle(texels), strength: ramp(32.0, 4.0, texels.step.max_element() as f32) };
        let even = || Noise { values: Grid::filled(texels.count, 0.0), strength: 0.0 };
        let covered = match (self.look.palette_of(self.land), self.colour_table) {
            (Palette::Elevation, _) => self.covered(even(), palette::elevation),
            (Palette::Alpine, _) => self.covered(noisy(), palette::alpine),
            (Palette::Desert, _) => self.covered(noisy(), palette::desert),
            (Palette::Slope, _) => self.covered(even(), |site| palette::plain(palette::slope(site), site)),
            (Palette::Grey, _) | (Palette::OwnedTable, None) => {
                self.covered(even(), |site| palette::plain(palette::GREY, site))
            }
            (Palette::Table(stops), _) | (Palette::OwnedTable, Some(stops)) => {
                let scale = self.land.scale();
                let exaggeration = self.land.geography().exaggeration;
                let height = |site: &Site| (scale.world_height(site.height) / exaggeration) as f32;
                self.covered(even(), |site| palette::plain(palette::table(stops, height(site)), site))
            }
        };
        self.flooded(covered, SOFT)
    }

    /// A picture in the land's light, with the bare ground where it is transparent.
    pub fn under_picture(&self, picture: &Grid<Rgba>) -> Grid<Rgba> {
        let mut baked = self.ground.shade(picture, |_, [red, green, blue, alpha], _| {
            (Vec3::from([red, green, blue].map(f32::from)) / 255.0, SOFT * f32::from(alpha) / 255.0)
        });
        if !is_opaque(picture) {
            let bare = self.bare_ground();
            let transparencies = picture.values().iter().map(|&[.., alpha]| u8::MAX - alpha);
            for ((texel, under), transparency) in
                baked.values_mut().iter_mut().zip(bare.values()).zip(transparencies)
            {
                *texel = [0, 1, 2, 3]
                    .map(|channel| texel[channel].saturating_add(scaled(under[channel], transparency)));
            }
        }
        if self.look.floods_pictures { self.flooded(baked, SOFT) } else { baked }
    }

    fn covered(&self, Noise { values, strength }: Noise, cover: impl Fn(&Site) -> Cover) -> Grid<Rgba> {
        self.ground.shade(&values, |site, noise, _| {
            let site = Site { noise: strength * noise, ..site };
            let (colour, material) = palette::blended(cover(&site), &site);
            (colour, SOFT + LINK * material)
        })
    }

    fn flooded(&self, mut texels: Grid<Rgba>, fourth_channel: f32) -> Grid<Rgba> {
        self.ground.flood(&mut texels, self.has_water_surface, fourth_channel);
        texels
    }
}

/// What frays the borders between materials.
struct Noise {
    values: Grid<f32>,
    strength: f32,
}
