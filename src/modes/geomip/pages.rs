//! The map's heights as 16-bit codes, in as many textures as the device needs.

use glam::{UVec2, Vec3, Vec4};

use crate::gl::{GlError, Gpu, Texture};
use crate::mesh::BLOCK_SIDE;
use crate::terrain::{Grid, Region, Terrain, coordinates, tile_count};

/// Heights from `low` up, in equal steps.
#[derive(Clone, Copy)]
pub(super) struct HeightCode {
    low: f32,
    step: f32,
    /// The most that coding changes the difference between two heights.
    pub error: f32,
}

impl HeightCode {
    pub fn new(terrain: &Terrain) -> Self {
        let (low, span) = (terrain.range().low, terrain.range().high - terrain.range().low);
        let whole_numbers = terrain.heights().values().iter().all(|&height| height as i32 as f32 == height);
        if span == 0.0 || whole_numbers && span <= f32::from(u16::MAX) {
            return Self { low, step: 1.0, error: 0.0 };
        }
        let step = span / f32::from(u16::MAX);
        Self { low, step, error: step }
    }

    /// A Pi 0-3 has no 16-bit textures, so a code is two bytes.
    fn encode(self, height: f32) -> [u8; 2] {
        (((height - self.low) / self.step + 0.5) as u16).to_be_bytes()
    }
}

/// Each texture holds whole blocks. Neighbouring pages both have the samples on their border.
pub(super) struct Pages {
    pub code: HeightCode,
    /// The finest level whose samples they have.
    pub finest: usize,
    blocks_a_side: u32,
    pages: Grid<Page>,
}

pub(super) struct Page {
    pub texture: Texture,
    /// The shader's `u_page`.
    pub window: Vec4,
}

/// Cells on the side of a page, and each page's texels as indices at the stride of level `finest`.
fn layout(gpu: &Gpu, map_cells: UVec2, finest: usize) -> (u32, impl Iterator<Item = Region>) {
    let side = ((gpu.capabilities().max_texture_side - 1) << finest) / BLOCK_SIDE * BLOCK_SIDE;
    let last_texel = tile_count(map_cells, 1 << finest);
    (
        side,
        coordinates(tile_count(map_cells, side)).map(move |at| Region::tile(at, side >> finest, last_texel)),
    )
}

impl Pages {
    pub fn bytes(gpu: &Gpu, map_cells: UVec2, finest: usize) -> u64 {
        layout(gpu, map_cells, finest)
            .1
            .map(|texels| 2 * (texels.cells() + 1).as_u64vec2().element_product())
            .sum()
    }

    pub fn new(gpu: &Gpu, terrain: &Terrain, finest: usize) -> Result<Self, GlError> {
        let (code, map_cells) = (HeightCode::new(terrain), terrain.cells());
        let (side, pages) = layout(gpu, map_cells, finest);
        let pages = pages.map(|texels| {
            let size = texels.cells() + 1;
            let sample = |at: UVec2| ((texels.first + at) << finest as u32).min(map_cells);
            let texture = Texture::byte_pairs(
                gpu,
                &Grid::from_fn(size, |at| code.encode(terrain.heights()[sample(at)])),
            )?;
            let per_texel = size.as_vec2().recip();
            Ok(Page { texture, window: (per_texel, (0.5 - texels.first.as_vec2()) * per_texel).into() })
        });
        let pages = Grid::new(tile_count(map_cells, side), pages.collect::<Result<_, GlError>>()?);
        Ok(Self {
            code,
            finest,
            blocks_a_side: side / BLOCK_SIDE,
            pages: pages.expect("there is one for each place"),
        })
    }

    /// The shader's `u_code`.
    pub fn decoding(&self) -> Vec3 {
        Vec3::new(1.0 / (1 << self.finest) as f32, self.code.low, self.code.step)
    }

    pub fn place_of(&self, block: UVec2) -> UVec2 {
        block / self.blocks_a_side
    }

    pub fn at(&self, place: UVec2) -> &Page {
        &self.pages[place]
    }
}
