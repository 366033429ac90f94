//! One surface texture for the whole map, baked again in pieces as they go stale.

use glam::UVec2;

use super::surface_texture::SurfaceTexture;
use crate::bake::{BakedSurface, Baker, PIECE};
use crate::gl::{GlError, Gpu, Mipmaps, Rgba};
use crate::pool::Pool;
use crate::terrain::{Grid, Land, Region, SourceError, coordinates};

pub(crate) struct MapSurface {
    pub(super) whole: SurfaceTexture,
    /// The mean colour of each piece, from which the smallest mipmaps are made.
    means: Grid<Rgba>,
    /// The most recent last.
    stale: Vec<UVec2>,
}

impl MapSurface {
    /// The size for a map, within some limits.
    pub fn size(wanted: UVec2, most_side: u32, most_bytes: u64) -> UVec2 {
        let limits = (1..=most_side.ilog2()).rev().map(|bits| wanted.min(UVec2::splat(1 << bits)));
        limits.into_iter().find(|&size| Mipmaps::bytes(size) <= most_bytes).unwrap_or(UVec2::splat(2))
    }

    pub fn new(gpu: &Gpu, baked: &BakedSurface) -> Result<Self, GlError> {
        Ok(Self {
            whole: SurfaceTexture::new(gpu, baked)?,
            means: baked.mipmaps.level(PIECE.ilog2()).clone(),
            stale: Vec::new(),
        })
    }

    pub fn mark_stale(&mut self, samples: Region) {
        let step = self.whole.layout.step();
        let is_touched = |piece: &UVec2| {
            let [first, last] =
                [*piece, piece + 1].map(|corner| ((corner * PIECE).as_dvec2() * step).as_uvec2());
            samples.touches(Region { first, last }.grown(2 * step.max_element() as u32 + 2))
        };
        self.stale.retain(|piece| !is_touched(piece));
        self.stale.extend(coordinates(self.means.size()).filter(is_touched));
    }

    pub fn is_fresh(&self) -> bool {
        self.stale.is_empty()
    }

    /// Bakes up to `most` of the stale pieces, the most recent first.
    pub fn bake_stale(
        &mut self,
        baker: &Baker,
        land: &Land,
        most: usize,
        pool: &Pool,
    ) -> Result<Vec<(UVec2, Grid<Rgba>)>, SourceError> {
        let pieces = self.stale.split_off(self.stale.len().saturating_sub(most));
        let baked = self.whole.layout.bake_pieces(baker, land, &pieces, pool)?;
        Ok(pieces.into_iter().zip(baked).collect())
    }

    pub fn replace(&mut self, pieces: Vec<(UVec2, Grid<Rgba>)>) -> Result<(), GlError> {
        for (piece, image) in pieces {
            let mipmaps = Mipmaps::new(image);
            self.whole.texture.replace_mipmapped(0, piece * PIECE, &mipmaps)?;
            self.means[piece] = mipmaps.level(PIECE.ilog2()).values()[0];
        }
        if self.means.size() == UVec2::ONE {
            return Ok(());
        }
        self.whole.texture.replace_mipmapped(PIECE.ilog2(), UVec2::ZERO, &Mipmaps::new(self.means.clone()))
    }
}
