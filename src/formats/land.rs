//! A map made ready to draw.

use std::sync::Arc;

use super::map::{Guess, HeightOptions, Heightmap, Origin, ReadError};
use crate::terrain::{Land, Source};

/// Land that is read as it comes into view.
pub struct Streamed {
    /// Its heights, with voids filled, at the scale that `outline` gives.
    pub source: Arc<dyn Source>,
    /// All that is known of it without its samples, of which this has none.
    pub outline: Heightmap,
}

/// What [`open_land`](super::open_land) gives.
pub struct OpenedLand {
    /// To draw, query and sculpt.
    pub land: Land,
    /// To save it with.
    pub origin: Origin,
    /// What had to be assumed.
    pub guesses: Vec<Guess>,
    pub(crate) outline: Heightmap,
}

impl OpenedLand {
    pub(crate) fn in_memory(mut outline: Heightmap, heights: &HeightOptions) -> Result<Self, ReadError> {
        let (scale, guesses) = (outline.scale(heights).0, outline.all_guesses(heights));
        let samples = outline.take_samples();
        let (terrain, origin) = Heightmap { samples, ..outline.clone() }.into_terrain_and_origin(scale)?;
        Ok(Self { land: terrain.into(), origin, guesses, outline })
    }

    pub(crate) fn streamed(
        Streamed { source, outline }: Streamed,
        heights: &HeightOptions,
    ) -> Result<Self, ReadError> {
        let (scale, guesses) = (outline.scale(heights).0, outline.all_guesses(heights));
        Ok(Self {
            land: Land::streamed(source)?,
            origin: Origin::of(outline.clone(), scale),
            guesses,
            outline,
        })
    }
}
