//! The map's heights as 16-bit codes, in as many textures as the device needs.

use glam::{UVec2, Vec4};

use crate::gl::{GlError, Gpu, Texture};
use crate::mesh::BLOCK_SIDE;
use crate::terrain::{Grid, HeightRange, Region, Terrain, coordinates, tile_count};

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
        let HeightRange { low, high } = terrain.range();
        let whole_numbers = terrain.heights().values().iter().all(|&height| height as i32 as f32 == height);
        if low == high || whole_numbers && high - low <= f32::from(u16::MAX) {
            return Self { low, step: 1.0, error: 0.0 };
        }
        Self::spanning(low, high)
    }

    /// With room above and below, for land that is being sculpted.
    pub fn roomy(terrain: &Terrain) -> Self {
        let HeightRange { low, high } = terrain.range();
        let room = ((high - low) / 4.0).max(f32::MIN_POSITIVE * 1e6);
        Self::spanning(low - room, high + room)
    }

    fn spanning(low: f32, high: f32) -> Self {
        let step = (high - low) / f32::from(u16::MAX);
        Self { low, step, error: step }
    }

    /// Whether any heights in this range can be coded within `error`.
    pub fn holds(self, range: HeightRange) -> bool {
        self.error > 0.0 && self.low <= range.low && range.high <= self.low + self.step * f32::from(u16::MAX)
    }

    /// A Pi 0-3 has no 16-bit textures, so a code is two bytes.
    fn encode_texels(self, terrain: &Terrain, texels: Region, finest: usize) -> Grid<[u8; 2]> {
        Grid::from_fn(texels.cells() + 1, |at| {
            let height = terrain.heights()[((texels.first + at) << finest as u32).min(terrain.cells())];
            (((height - self.low) / self.step + 0.5) as u16).to_be_bytes()
        })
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
    texels: Region,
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
        let code = HeightCode::new(terrain);
        let map_cells = terrain.cells();
        let (side, pages) = layout(gpu, map_cells, finest);
        let pages = pages.map(|texels| {
            let texture = Texture::byte_pairs(gpu, &code.encode_texels(terrain, texels, finest), false)?;
            let per_texel = (texels.cells() + 1).as_vec2().recip();
            Ok(Page {
                texels,
                texture,
                window: (per_texel, (0.5 - texels.first.as_vec2()) * per_texel).into(),
            })
        });
        let pages = Grid::new(tile_count(map_cells, side), pages.collect::<Result<_, GlError>>()?);
        Ok(Self {
            code,
            finest,
            blocks_a_side: side / BLOCK_SIDE,
            pages: pages.expect("there is one for each place"),
        })
    }

    /// Sends the heights of some samples again.
    pub fn refresh(&mut self, terrain: &Terrain, samples: Region) -> Result<(), GlError> {
        let changed = Region {
            first: samples.first >> self.finest as u32,
            last: tile_count(samples.last, 1 << self.finest),
        };
        for page in self.pages.values_mut().iter_mut().filter(|page| page.texels.touches(changed)) {
            let texels = Region {
                first: changed.first.max(page.texels.first),
                last: changed.last.min(page.texels.last),
            };
            page.texture.replace(
                0,
                texels.first - page.texels.first,
                &self.code.encode_texels(terrain, texels, self.finest),
            )?;
        }
        Ok(())
    }

    /// The shader's `u_code`.
    pub fn decoding(&self) -> Vec4 {
        Vec4::new(1.0 / (1 << self.finest) as f32, self.code.low, self.code.step, 0.0)
    }

    pub fn place_of(&self, block: UVec2) -> UVec2 {
        block / self.blocks_a_side
    }

    pub fn at(&self, place: UVec2) -> &Page {
        &self.pages[place]
    }
}
