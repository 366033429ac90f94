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
        baker.bake(land, texels)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bake::{Look, Shade};
    use crate::pyramid::Request;
    use crate::terrain::{Land, Scale, Terrain};

    #[test]
    fn neighbours_agree_on_their_border_however_coarse_they_are() {
        let ripples = |at: UVec2| 6.0 * (at.x as f32 / 3.1).sin() + 6.0 * (at.y as f32 / 4.3).sin();
        let land =
            Land::from(Terrain::new(Grid::from_fn(UVec2::splat(513), ripples), Scale::default()).unwrap());
        let baker = Baker::new(&land, Shade::Relief, &Look::default(), Default::default()).unwrap();
        for side in [256, 64, 32] {
            let [west, east] = [0, 256].map(|column| {
                let first = UVec2::new(column, 0);
                let layout =
                    SurfaceLayout { region: Region { first, last: first + 256 }, texels: UVec2::splat(side) };
                BakedSurface::new(&baker, &LandReader::new(&land, &Request::default()), layout)
                    .unwrap()
                    .mipmaps
            });
            for row in 0..side {
                let western = west.level(0)[UVec2::new(side - 1, row)];
                let eastern = east.level(0)[UVec2::new(0, row)];
                let agree = western.iter().zip(eastern).all(|(a, b)| a.abs_diff(b) <= 1);
                assert!(agree, "row {row} of {side}: {western:?} and {eastern:?}");
            }
        }
    }
}
