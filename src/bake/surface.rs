//! Surface textures: the baked colour and light of a region.
//!
//! The outermost texels are centred on the region's border, so neighbours agree there and no seam shows.

use glam::{DVec2, UVec2};

use super::baker::Baker;
use super::texels::Texels;
use crate::gl::{Mipmaps, Rgba};
use crate::pool::Pool;
use crate::terrain::{Grid, Region, Source, SourceError, coordinates, tile_count};

/// A large texture is baked, and baked again after an edit, in squares of this many texels.
pub(crate) const PIECE: u32 = 128;

/// Where a texture lies on the map.
#[derive(Clone, Copy)]
pub(crate) struct SurfaceLayout {
    pub region: Region,
    pub texels: UVec2,
}

/// A surface texture, ready to upload.
pub(crate) struct BakedSurface {
    pub layout: SurfaceLayout,
    pub(crate) mipmaps: Mipmaps,
}

impl SurfaceLayout {
    pub fn step(self) -> DVec2 {
        self.region.cells().as_dvec2() / (self.texels - 1).as_dvec2()
    }

    pub fn bake_pieces(
        self,
        baker: &Baker,
        land: &dyn Source,
        pieces: &[UVec2],
        pool: &Pool,
    ) -> Result<Vec<Grid<Rgba>>, SourceError> {
        let baked = pool.map(pieces, |&piece| {
            let first = self.region.first.as_dvec2() + (piece * PIECE).as_dvec2() * self.step();
            baker.bake(land, Texels { first, step: self.step(), count: self.texels.min(UVec2::splat(PIECE)) })
        });
        baked.into_iter().collect()
    }
}

impl BakedSurface {
    /// Each side of `texels` must be a power of two, from 2 up. An error from `go_on` stops the work.
    pub fn new<E: From<SourceError>>(
        baker: &Baker,
        land: &dyn Source,
        region: Region,
        texels: UVec2,
        pool: &Pool,
        mut go_on: impl FnMut() -> Result<(), E>,
    ) -> Result<Self, E> {
        let layout = SurfaceLayout { region, texels };
        let mut image = Grid::filled(texels, Rgba::default());
        for batch in Vec::from_iter(coordinates(tile_count(texels, PIECE))).chunks(16 * pool.threads().max(1))
        {
            go_on()?;
            for (first, piece) in
                batch.iter().map(|at| at * PIECE).zip(layout.bake_pieces(baker, land, batch, pool)?)
            {
                image.paste(&piece, first);
            }
        }
        Ok(Self { layout, mipmaps: Mipmaps::new(image) })
    }

    pub fn bytes(&self) -> u64 {
        Mipmaps::bytes(self.layout.texels)
    }
}
