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
//! | alpha | the strength of the grain of soil; or where there is grass, a change of greenness that makes its edge crisp |

use glam::{UVec2, Vec3, Vec4};

use super::palette::{CLIFF, Palette, SNOW};
use crate::mipmaps::Rgba;
use crate::terrain::Grid;

pub(crate) const TABLE_SIZE: UVec2 = UVec2::new(256, 64);
/// The shader multiplies what the table holds by this, which lets a byte hold more than 1.
pub(crate) const TABLE_UNIT: f32 = 2.0;

/// A surface texture's alpha for soft ground, which a picture counts as, and the step from one material to the next.
pub(super) const SOFT: f32 = 2.0 * LINK;
pub(super) const LINK: f32 = 1.0 / (5.0 + CLIFF);

/// What red and alpha hold where they change nothing.
const UNCHANGED: f32 = 0.5;
/// How far the noise moves the edge at each link.
const FRAY: Vec4 = Vec4::new(0.7, 0.9, 1.4, 1.2);
/// Under half a link, so that no noise makes a speck of one material in the middle of another.
const MAX_FRAYING: f32 = 0.42;
/// How many times narrower an edge is than the baked blend.
const SHARPNESS: f32 = 22.0;
/// The change in green from soil to grass, as a share of how much greener than blue their blend is.
const GREENING: f32 = 0.7;

/// What covers the ground.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Covering {
    pub palette: Palette,
    pub has_imagery: bool,
}

/// How strongly each pattern shows on one material.
const fn strengths(noise: f32, stones: f32, crags: f32, grain: f32) -> Vec4 {
    Vec4::new(noise, stones, crags, grain)
}

const ON_SNOW: Vec4 = strengths(0.13, 0.12, 0.0, 0.08);
const ON_SOFT_GROUND: Vec4 = strengths(0.52, 0.0, 0.0, 0.5);
const ON_SOIL: Vec4 = strengths(0.4, 0.45, 0.0, 0.3);
const ON_SCREE: Vec4 = strengths(0.25, 0.7, 0.0, 0.1);
/// Rock that is not a cliff, or that the side mapping stretches. Stretched crags look like beds.
const ON_ROCK: Vec4 = strengths(0.2, 0.65, 0.35, 0.1);
const ON_CLIFFS: Vec4 = strengths(0.1, 0.0, 0.85, 0.1);

impl Covering {
    pub fn has_grass(self) -> bool {
        self.palette == Palette::Alpine && !self.has_imagery
    }

    /// The change in brightness at each link, as a share of the brightness there.
    fn links(self) -> Vec4 {
        let [soft, soil, scree, rock] = self.palette.materials();
        let link = |from: Vec3, to: Vec3| ((to - from) / from.midpoint(to)).element_sum() / 3.0;
        // Snow lies on ground of any hue, so its link is to grey.
        Vec4::new(link(SNOW, Vec3::splat(0.56)), link(soft, soil), link(soil, scree), link(scree, rock))
    }
}

pub(crate) fn material_table(covering: Covering) -> Grid<Rgba> {
    let links = covering.links();
    Grid::from_fn(TABLE_SIZE, |at| {
        let centre = (at.as_vec2() + 0.5) / TABLE_SIZE.as_vec2();
        let place = (centre.x - SOFT) / LINK;
        let noise = centre.y - 0.5;

        // How far across each link this is: as it was baked, and with an edge that is sharp and frayed.
        let past = place - Vec4::new(-1.0, 0.0, 1.0, 2.0);
        let blended = past.clamp(Vec4::ZERO, Vec4::ONE);
        let fraying = (noise * FRAY).clamp(Vec4::splat(-MAX_FRAYING), Vec4::splat(MAX_FRAYING));
        let crisp = ((past - 0.5 + fraying) * SHARPNESS + 0.5).clamp(Vec4::ZERO, Vec4::ONE);

        let rock = ON_ROCK.lerp(ON_CLIFFS, ((place - 3.0) / CLIFF).clamp(0.0, 1.0));
        let chain = [ON_SNOW, ON_SOFT_GROUND, ON_SOIL, ON_SCREE, rock];
        let mut strengths = chain[0];
        for link in 0..4 {
            strengths += crisp[link] * (chain[link + 1] - chain[link]);
        }
        let [of_noise, of_stones, of_crags, of_grain] = strengths.to_array();

        // The stones and the crags average a half. Taking that off here saves the shader doing it.
        let brightness = links.dot(crisp - blended) + of_noise * noise - 0.5 * (of_stones + of_crags);
        let greenness = GREENING * (blended.y - crisp.y);
        let texel = [
            UNCHANGED + brightness / TABLE_UNIT,
            of_stones / TABLE_UNIT,
            of_crags / TABLE_UNIT,
            if covering.has_grass() { UNCHANGED + greenness / TABLE_UNIT } else { of_grain / TABLE_UNIT },
        ];
        texel.map(|channel| (channel * 255.0 + 0.5) as u8)
    })
}
