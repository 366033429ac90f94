//! All that the user lays on the land. Every picture becomes [`Imagery`], however it was given.

use std::sync::Arc;

use glam::UVec2;

use super::error::RenderError;
use crate::bake::{ColourStop, Imagery, Painting, Pictures, Splat, is_opaque, picture_of_map};
use crate::gl::{Gpu, Texture};
use crate::memory::can_allocate;
use crate::mipmaps::Mipmaps;
use crate::pool::Pool;
use crate::terrain::{Grid, Land};

/// What lies on the land, the lowest first.
#[derive(Clone, Default)]
pub struct Paints {
    /// An RGBA picture over the whole land, top row north. The ground shows where it is transparent.
    pub picture: Option<Arc<Grid<[u8; 4]>>>,
    /// Pictures of any size that are read as they come into view, or a [`Painting`].
    pub imagery: Option<Arc<dyn Imagery>>,
    /// The user's own ground.
    pub splat: Option<Arc<Splat>>,
}

#[derive(Clone, Default)]
pub(crate) struct Drape {
    /// The splat's mean colours are the uppermost of these.
    pub(super) pictures: Arc<Pictures>,
    pub(super) splat: Option<Arc<Splat>>,
    /// Whether there is any picture but the splat.
    pub(super) has_photo: bool,
    pub colour_table: Option<Arc<[ColourStop]>>,
}

impl Drape {
    pub fn new(Paints { picture, imagery, splat }: Paints, land: &Land) -> Result<Self, RenderError> {
        let mut all = Vec::new();
        if let Some(picture) = picture {
            // Its smaller copies come to a third of it. One that is not opaque is copied too.
            let bytes = Mipmaps::bytes(picture.size().max(UVec2::ONE));
            admit(if is_opaque(&picture) { bytes / 4 } else { bytes })?;
            all.push(
                Painting::of_photo(picture, land).ok_or(RenderError::Invalid("the texture has no pixels"))?,
            );
        }
        all.extend(imagery);
        let has_photo = !all.is_empty();
        all.extend(splat.clone().map(|splat| splat as Arc<dyn Imagery>));
        Ok(Self { pictures: Pictures::new(all).into(), splat, has_photo, colour_table: None })
    }

    /// The pictures as one texture, as the classic tutorials draw land. `None` if any ground would show through them,
    /// or if some cannot be read: baking deals with both.
    pub(super) fn as_texture(
        &self,
        gpu: &Gpu,
        land: &Land,
        size: UVec2,
        pool: Pool,
    ) -> Result<Option<Texture>, RenderError> {
        admit(Mipmaps::bytes(size))?;
        let painted = picture_of_map(land, size, pool, |land, texels| {
            self.pictures.paint(land, texels).filter(is_opaque).ok_or("the ground shows".into())
        });
        let Ok(picture) = painted else { return Ok(None) };
        Ok(Some(Texture::mipmapped(gpu, &Mipmaps::new(picture))?))
    }
}

fn admit(bytes: u64) -> Result<(), RenderError> {
    if can_allocate(bytes) { Ok(()) } else { Err(RenderError::OutOfMemory(bytes)) }
}
