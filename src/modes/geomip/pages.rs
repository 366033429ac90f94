//! The map's heights as 16-bit codes, in as many textures as the device needs.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use crate::gl::{GlError, Gpu, Texture};
use crate::mesh::BLOCK_SIDE;
use crate::render::Window;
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

    /// A code with room above and below, for land that is being sculpted.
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

/// How `geomip.vert` finds a sample's texel, and turns its code into a stored height.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Decoding {
    texels_per_sample: f32,
    lowest_height: f32,
    height_step: f32,
    unused: f32,
}

/// The textures of heights, each called a page. A page holds whole blocks. Neighbouring pages both have the samples on
/// their border.
pub(super) struct Pages {
    pub code: HeightCode,
    /// The finest level whose samples the pages have.
    pub finest: usize,
    blocks_a_side: u32,
    pages: Grid<Page>,
}

pub(super) struct Page {
    texels: Region,
    pub texture: Texture,
    /// From a texel's column and row, counted over all pages, to its coordinates in this texture.
    pub window: Window,
}

/// How a map is spread over pages.
#[derive(Clone, Copy)]
struct Layout {
    map_cells: UVec2,
    finest: usize,
    /// The cells on the side of a page.
    side: u32,
}

impl Layout {
    fn new(gpu: &Gpu, map_cells: UVec2, finest: usize) -> Self {
        let side = ((gpu.capabilities().max_texture_side - 1) << finest) / BLOCK_SIDE * BLOCK_SIDE;
        Self { map_cells, finest, side }
    }

    /// The columns and rows of pages.
    fn count(self) -> UVec2 {
        tile_count(self.map_cells, self.side)
    }

    /// Each page's texels, as indices at the stride of the finest level.
    fn texels(self) -> impl Iterator<Item = Region> {
        let last_texel = tile_count(self.map_cells, 1 << self.finest);
        coordinates(self.count()).map(move |at| Region::tile(at, self.side >> self.finest, last_texel))
    }
}

impl Pages {
    pub fn bytes(gpu: &Gpu, map_cells: UVec2, finest: usize) -> u64 {
        let pages = Layout::new(gpu, map_cells, finest).texels();
        pages.map(|texels| 2 * (texels.cells() + 1).as_u64vec2().element_product()).sum()
    }

    pub fn new(gpu: &Gpu, terrain: &Terrain, finest: usize) -> Result<Self, GlError> {
        let code = HeightCode::new(terrain);
        let layout = Layout::new(gpu, terrain.cells(), finest);
        let pages = layout.texels().map(|texels| {
            let texture = Texture::byte_pairs(gpu, &code.encode_texels(terrain, texels, finest), false)?;
            let per_texel = (texels.cells() + 1).as_vec2().recip();
            let window = Window { scale: per_texel, offset: (0.5 - texels.first.as_vec2()) * per_texel };
            Ok(Page { texels, texture, window })
        });
        let pages = Grid::new(layout.count(), pages.collect::<Result<_, GlError>>()?);
        Ok(Self {
            code,
            finest,
            blocks_a_side: layout.side / BLOCK_SIDE,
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

    pub fn decoding(&self) -> Decoding {
        Decoding {
            texels_per_sample: 1.0 / (1 << self.finest) as f32,
            lowest_height: self.code.low,
            height_step: self.code.step,
            unused: 0.0,
        }
    }

    /// The column and row of the page that holds a block.
    pub fn place_of(&self, block: UVec2) -> UVec2 {
        block / self.blocks_a_side
    }

    pub fn at(&self, place: UVec2) -> &Page {
        &self.pages[place]
    }
}
