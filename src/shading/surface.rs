//! Surface textures: the baked colour and light of a region.
//!
//! The outermost texels are centred on the region's border, so neighbours agree there and no seam shows.

use glam::{DVec2, UVec2};

use super::Baker;
use super::baker::Texels;
use crate::gl::{GlError, Gpu, Mipmaps, Rgba, Texture};
use crate::parallel::Threads;
use crate::terrain::{Grid, Region, SourceError, coordinates, tile_count};

/// A large texture is baked, and baked again after an edit, in squares of this many texels.
const PIECE: u32 = 128;

/// Where a texture lies on the map.
#[derive(Clone, Copy)]
struct Layout {
    region: Region,
    texels: UVec2,
}

/// A surface texture, ready to upload.
pub(crate) struct BakedSurface {
    layout: Layout,
    mipmaps: Mipmaps,
}

/// A surface texture on the GPU.
pub(crate) struct SurfaceTexture {
    layout: Layout,
    pub(super) texture: Texture,
}

impl Layout {
    fn step(self) -> DVec2 {
        self.region.cells().as_dvec2() / (self.texels - 1).as_dvec2()
    }

    fn bake_pieces(
        self,
        baker: &Baker,
        pieces: &[UVec2],
        threads: Threads,
    ) -> Result<Vec<Grid<Rgba>>, SourceError> {
        let baked = threads.map(pieces, |&piece| {
            let first = self.region.first.as_dvec2() + (piece * PIECE).as_dvec2() * self.step();
            baker.bake(Texels { first, step: self.step(), count: self.texels.min(UVec2::splat(PIECE)) })
        });
        baked.into_iter().collect()
    }
}

impl BakedSurface {
    /// Each side of `texels` must be a power of two, from 2 up.
    pub fn new(baker: &Baker, region: Region, texels: UVec2, threads: Threads) -> Result<Self, SourceError> {
        let (layout, count) = (Layout { region, texels }, tile_count(texels, PIECE));
        let pieces = layout.bake_pieces(baker, &coordinates(count).collect::<Vec<_>>(), threads)?;
        let image =
            Grid::from_fn(texels, |at| pieces[(at / PIECE).dot(UVec2::new(1, count.x)) as usize][at % PIECE]);
        Ok(Self { layout, mipmaps: Mipmaps::new(image) })
    }

    pub fn bytes(&self) -> u64 {
        Mipmaps::bytes(self.layout.texels)
    }

    pub fn upload(&self, gpu: &Gpu) -> Result<SurfaceTexture, GlError> {
        Ok(SurfaceTexture { layout: self.layout, texture: Texture::mipmapped(gpu, &self.mipmaps)? })
    }
}

impl SurfaceTexture {
    /// The size of one texture for a whole map: a texel a cell if that fits, and two on a small map.
    pub fn size_for_map(cells: UVec2, most_side: u32, most_bytes: u64) -> UVec2 {
        let wanted = cells.map(|cells| (2 * cells).min(cells.max(1024)).next_power_of_two());
        let limits = (1..=most_side.ilog2()).rev().map(|bits| wanted.min(UVec2::splat(1 << bits)));
        limits.into_iter().find(|&size| Mipmaps::bytes(size) <= most_bytes).unwrap_or(UVec2::splat(2))
    }

    /// Bakes again the pieces that touch any of the `stale` regions, and returns them with their first texels.
    pub fn rebake(
        &self,
        baker: &Baker,
        stale: &[Region],
        threads: Threads,
    ) -> Result<Vec<(UVec2, Mipmaps)>, SourceError> {
        let layout = self.layout;
        let is_stale = |piece: &UVec2| {
            let [first, last] =
                [*piece, piece + 1].map(|corner| ((corner * PIECE).as_dvec2() * layout.step()).as_uvec2());
            let under = Region { first, last }.grown(2 * layout.step().max_element() as u32 + 2);
            stale.iter().any(|region| region.touches(under))
        };
        let pieces: Vec<_> = coordinates(tile_count(layout.texels, PIECE)).filter(is_stale).collect();
        let baked = layout.bake_pieces(baker, &pieces, threads)?;
        Ok(pieces.into_iter().zip(baked).map(|(piece, image)| (piece * PIECE, Mipmaps::new(image))).collect())
    }

    pub fn replace(&mut self, pieces: &[(UVec2, Mipmaps)]) -> Result<(), GlError> {
        pieces.iter().try_for_each(|(first, mipmaps)| self.texture.replace_mipmapped(*first, mipmaps))
    }

    /// The texture coordinates of a sample are the sample times the first, plus the second.
    pub(super) fn window(&self) -> (DVec2, DVec2) {
        let texels = self.layout.texels.as_dvec2();
        let per_sample = (texels * self.layout.step()).recip();
        (per_sample, 0.5 / texels - self.layout.region.first.as_dvec2() * per_sample)
    }
}
