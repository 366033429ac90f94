//! Surface textures: the baked colour and light of a region.
//!
//! The outermost texels are centred on the region's border, so neighbours agree there and no seam shows.

use glam::{DVec2, UVec2};

use super::baker::Baker;
use super::texels::Texels;
use crate::mipmaps::{Mipmaps, Rgba};
use crate::terrain::{Grid, LandReader, Region, SourceError, coordinates, tile_count};

/// A large texture is baked, and baked again after an edit, in squares of this many texels.
pub(crate) const PIECE: u32 = 128;

/// Where a texture lies on the map.
#[derive(Clone, Copy)]
pub(crate) struct SurfaceLayout {
    pub region: Region,
    /// Each side is a power of two, from 2 up.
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

    /// The column and row of each piece.
    pub fn pieces(self) -> impl Iterator<Item = UVec2> {
        coordinates(tile_count(self.texels, PIECE))
    }

    pub fn bake_piece(
        self,
        baker: &Baker,
        land: &LandReader,
        piece: UVec2,
    ) -> Result<Grid<Rgba>, SourceError> {
        let first = self.region.first.as_dvec2() + (piece * PIECE).as_dvec2() * self.step();
        let texels = Texels { first, step: self.step(), count: self.texels.min(UVec2::splat(PIECE)) };
        baker.bake(land, texels, self.region)
    }
}

impl BakedSurface {
    pub fn new(baker: &Baker, land: &LandReader, layout: SurfaceLayout) -> Result<Self, SourceError> {
        let mut image = Grid::filled(layout.texels, Rgba::default());
        for piece in layout.pieces() {
            image.paste(&layout.bake_piece(baker, land, piece)?, piece * PIECE);
        }
        Ok(Self { layout, mipmaps: Mipmaps::new(image) })
    }

    pub fn bytes(&self) -> u64 {
        Mipmaps::bytes(self.layout.texels)
    }
}
