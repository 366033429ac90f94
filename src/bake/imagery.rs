//! Pictures that are baked into the land's surface a piece at a time.

use glam::{DVec2, UVec2, Vec2};

use crate::mipmaps::Rgba;
use crate::pyramid::{Request, SourceError};
use crate::terrain::Grid;

/// Pictures on the land, which worker threads read as they come into view. Places are world (x, z).
pub trait Imagery: Send + Sync {
    /// The most pixels that it has to a world unit, anywhere in a rectangle. 0 if it has none there.
    fn density(&self, north_west: DVec2, south_east: DVec2) -> f64;

    /// Gives each texel the colour round the place `first + index * step`: sRGB, multiplied by its alpha. The texels
    /// start transparent, and the ground shows through whatever is left so.
    fn paint(&self, first: DVec2, step: DVec2, texels: &mut Grid<[u8; 4]>);

    /// As [`paint`](Self::paint), for imagery that can fail. This is what a renderer calls. It draws whatever was painted,
    /// reports an error as it does a [failed tile](crate::Renderer::failure), and tries again later.
    fn try_paint(
        &self,
        first: DVec2,
        step: DVec2,
        texels: &mut Grid<[u8; 4]>,
        _request: &Request,
    ) -> Result<(), SourceError> {
        self.paint(first, step, texels);
        Ok(())
    }

    /// As [`Source::may_wait`](crate::Source::may_wait).
    fn may_wait(&self) -> bool {
        true
    }

    /// Its columns and rows, if it is one picture that is stretched over the whole land and never changes.
    /// [`Shade::Texture`](crate::Shade::Texture) can then draw it as one texture, with nothing to bake.
    fn plain_size(&self) -> Option<UVec2> {
        None
    }

    /// Its revision now, and the north-west and south-east of all that has changed since another. By default it never does.
    fn changed_since(&self, revision: u64) -> (u64, Option<[DVec2; 2]>) {
        (revision, None)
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
pub(super) fn scaled(channel: u8, share: u8) -> u8 {
    ((u16::from(channel) * u16::from(share) + 127) / 255) as u8
}

/// The colour at a place in an image, counted in pixels from its outer corner.
#[inline]
pub(crate) fn filtered(image: &Grid<Rgba>, place: Vec2) -> Rgba {
    let colour =
        image.interpolated_as((place - 0.5).max(Vec2::ZERO), |pixel| glam::Vec4::from(pixel.map(f32::from)));
    (colour + 0.5).to_array().map(|channel| channel as u8)
}
