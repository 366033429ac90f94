//! The table that tells the fragment shader what the ground is made of, so that the shader has nothing to decide.
//!
//! The materials make a chain: snow at -1, soft ground at 0, soil, scree, and rock at 3. A surface texture's alpha is a
//! place on it, and changes smoothly from texel to texel. The table goes across by that place, and down by a noise, which
//! frays the edge at each link. Its channels hold:
//!
//! | Channel | Holds |
//! |---|---|
//! | red | a change of brightness: that of the noise, and what turns a baked blend of two colours into a crisp edge |
//! | green | the strength of the stones |
//! | blue | the strength of the crags, which are mapped from the side |
//! | alpha | the strength of the grass or soil. Grass is greener by it too. |

use glam::{UVec2, Vec3, Vec4};

use super::palette::{Palette, SNOW};
use crate::mipmaps::Rgba;
use crate::terrain::Grid;

pub(crate) const TABLE_SIZE: UVec2 = UVec2::new(256, 64);
/// The shader multiplies what the table holds by this, which lets a byte hold more than 1.
pub(crate) const TABLE_UNIT: f32 = 2.0;

/// A surface texture's alpha for soft ground, which a picture counts as, and the step from one material to the next.
pub(super) const SOFT: f32 = 2.0 * LINK;
pub(super) const LINK: f32 = 1.0 / (5.0 + CLIFF);
/// How far past rock the chain goes on, to rock that is mapped wholly from the side.
pub(super) const CLIFF: f32 = 0.4;

/// `materials.frag` has the same constant.
const UNCHANGED: f32 = 0.75;
/// How far the noise moves the edge at each link.
const FRAY: Vec4 = Vec4::new(0.62, 1.3, 1.8, 1.3);
/// How many times narrower an edge is than the baked blend.
const SHARPNESS: f32 = 18.0;
/// What is added to the strength of grass that has lost all of its green to a blend with soil.
const REGREENING: f32 = 0.24;

/// What covers the ground.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Covering {
    pub palette: Palette,
    pub has_imagery: bool,
}

/// The sizes at which the shader reads the patterns.
#[derive(Clone, Copy)]
pub(crate) enum PatternSizes {
    Largest,
    All,
}

/// How strongly each pattern shows on one material. The order is that of the table's channels.
const fn strengths(noise: f32, stones: f32, crags: f32, finest: f32) -> Vec4 {
    Vec4::new(noise, stones, crags, finest)
}

impl Covering {
    pub fn has_grass(self) -> bool {
        self.palette == Palette::Alpine && !self.has_imagery
    }

    /// Of snow, soft ground, soil, scree and rock. `cliff` is the share of the rock that is mapped from the side.
    fn strengths(self, cliff: f32) -> [Vec4; 5] {
        let grit = if self.has_grass() { 0.12 } else { 0.3 };
        let soft = if self.has_imagery {
            // A picture has patches of its own.
            strengths(0.15, 0.0, 0.0, 0.6)
        } else if self.has_grass() {
            // With `TABLE_UNIT`, the last gives `GRASSY` in `materials.frag`.
            strengths(0.45, 0.0, 0.0, 0.5)
        } else {
            strengths(0.42, 0.0, 0.0, 0.65)
        };
        let soil =
            if self.has_grass() { strengths(0.4, 0.4, 0.0, grit) } else { strengths(0.4, 0.15, 0.0, 0.6) };
        let rock = strengths(0.35, 0.6, 0.0, grit).lerp(strengths(0.0, 0.0, 0.8, grit), cliff);
        [strengths(0.12, 0.12, 0.0, 0.08), soft, soil, strengths(0.25, 0.65, 0.0, grit), rock]
    }

    /// The change in brightness at each link, as a share of the brightness there.
    fn links(self) -> Vec4 {
        let [soft, soil, scree, rock] = self.palette.materials();
        let link = |from: Vec3, to: Vec3| ((to - from) / from.midpoint(to)).element_sum() / 3.0;
        // Snow lies on ground of any hue, so its link is to grey.
        Vec4::new(link(SNOW, Vec3::splat(0.56)), link(soft, soil), link(soil, scree), link(scree, rock))
    }
}

pub(crate) fn material_table(covering: Covering, sizes: PatternSizes) -> Grid<Rgba> {
    // Each reading of a pattern averages a half. The table takes that off, to save the shader doing it.
    let means = match sizes {
        PatternSizes::Largest => strengths(0.0, 0.5, 0.5, 0.0),
        PatternSizes::All => strengths(0.0, 1.0, 1.0, 0.5),
    };
    let links = covering.links();
    Grid::from_fn(TABLE_SIZE, |at| {
        let centre = (at.as_vec2() + 0.5) / TABLE_SIZE.as_vec2();
        let place = (centre.x - SOFT) / LINK;
        let noise = centre.y - 0.5;

        // How far across each link this is: as it was baked, and with an edge that is sharp and frayed.
        let past = place - Vec4::new(-1.0, 0.0, 1.0, 2.0);
        let blended = past.clamp(Vec4::ZERO, Vec4::ONE);
        let crisp = ((past - 0.5 + noise * FRAY) * SHARPNESS + 0.5).clamp(Vec4::ZERO, Vec4::ONE);

        let materials = covering.strengths(((place - 3.0) / CLIFF).clamp(0.0, 1.0));
        let mut strengths = materials[0];
        for link in 0..4 {
            strengths += crisp[link] * (materials[link + 1] - materials[link]);
        }
        if covering.has_grass() {
            strengths.w = (strengths.w + REGREENING * (blended.y - crisp.y)).max(0.0);
        }
        let brightness = links.dot(crisp - blended) + strengths.x * noise - strengths.dot(means);
        let texel = strengths.with_x(brightness) / TABLE_UNIT + Vec4::X * UNCHANGED;
        texel.to_array().map(|channel| (channel * 255.0 + 0.5) as u8)
    })
}
