//! Pictures that are baked into the land's surface a piece at a time.

use std::sync::Arc;

use glam::{DVec2, Vec2};

use crate::gl::{Mipmaps, Rgba};
use crate::terrain::{Grid, coordinates};

/// Pictures on the land, which worker threads read as they come into view. Places are world (x, z).
pub trait Imagery: Send + Sync {
    /// The most pixels that it has to a world unit, anywhere in a rectangle. 0 if it has none there.
    fn density(&self, north_west: DVec2, south_east: DVec2) -> f64;

    /// Gives each texel the colour round the place `first + index * step`: sRGB, multiplied by its alpha. The texels
    /// start transparent, and the ground shows through whatever is left so.
    fn paint(&self, first: DVec2, step: DVec2, texels: &mut Grid<[u8; 4]>);
}

/// One picture in memory, over the whole land.
pub(crate) struct StretchedPicture {
    mipmaps: Mipmaps,
    /// The land's size in the world.
    extent: DVec2,
}

impl StretchedPicture {
    pub fn new(mut picture: Arc<Grid<Rgba>>, extent: DVec2) -> Self {
        if !is_opaque(&picture) {
            Arc::make_mut(&mut picture)
                .values_mut()
                .iter_mut()
                .for_each(|pixel| *pixel = premultiplied(*pixel));
        }
        Self { mipmaps: Mipmaps::new(picture), extent }
    }
}

impl Imagery for StretchedPicture {
    fn density(&self, _: DVec2, _: DVec2) -> f64 {
        (self.mipmaps.size().as_dvec2() / self.extent).max_element()
    }

    fn paint(&self, first: DVec2, step: DVec2, texels: &mut Grid<Rgba>) {
        let pixels_a_texel = (step / self.extent * self.mipmaps.size().as_dvec2()).max_element();
        let image = self.mipmaps.level((pixels_a_texel as u32).max(1).ilog2());
        let per_world = image.size().as_dvec2() / self.extent;
        for at in coordinates(texels.size()) {
            texels[at] = filtered(image, ((first + at.as_dvec2() * step) * per_world).as_vec2());
        }
    }
}

pub(crate) fn is_opaque(picture: &Grid<Rgba>) -> bool {
    picture.values().iter().all(|&[.., alpha]| alpha == u8::MAX)
}

#[inline]
pub(crate) fn premultiplied([red, green, blue, alpha]: Rgba) -> Rgba {
    [scaled(red, alpha), scaled(green, alpha), scaled(blue, alpha), alpha]
}

/// One premultiplied colour in front of another.
#[inline]
pub(crate) fn over(front: Rgba, back: Rgba) -> Rgba {
    [0, 1, 2, 3].map(|channel| front[channel].saturating_add(scaled(back[channel], u8::MAX - front[3])))
}

#[inline]
fn scaled(channel: u8, share: u8) -> u8 {
    ((u16::from(channel) * u16::from(share) + 127) / 255) as u8
}

/// The colour at a place in an image, counted in pixels from its outer corner.
#[inline]
pub(crate) fn filtered(image: &Grid<Rgba>, place: Vec2) -> Rgba {
    let colour =
        image.interpolated_as((place - 0.5).max(Vec2::ZERO), |pixel| glam::Vec4::from(pixel.map(f32::from)));
    (colour + 0.5).to_array().map(|channel| channel as u8)
}
