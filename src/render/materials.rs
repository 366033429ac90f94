//! The ground's patterns and the table of its materials, on the GPU.

use glam::UVec2;

use crate::bake::{Covering, Sun, TABLE_SIZE, material_table, patterns};
use crate::gl::{GlError, Gpu, Texture};
use crate::mipmaps::{Mipmaps, Rgba};
use crate::pool::Pool;

/// The patterns' bumps are lit by a sun that moves in steps of this many degrees, since the frame must wait for that.
const SUN_STEP: f64 = 10.0;

pub(super) struct Materials {
    covering: Covering,
    sun: Sun,
    pub patterns: Texture,
    pub table: Texture,
}

impl Materials {
    /// Relief shading holds this much even while the materials are turned off.
    pub fn bytes() -> u64 {
        let table = u64::from(TABLE_SIZE.element_product()) * size_of::<Rgba>() as u64;
        Mipmaps::bytes(UVec2::splat(patterns::SIDE)) + table
    }

    pub fn new(gpu: &Gpu, covering: Covering, sun: Sun, pool: &Pool) -> Result<Self, GlError> {
        let sun = sun.in_steps_of(SUN_STEP);
        Ok(Self {
            covering,
            sun,
            patterns: Texture::tiling(gpu, &patterns::texture(sun, covering, pool))?,
            table: Texture::smooth(gpu, &material_table(covering))?,
        })
    }

    pub fn are_for(&self, covering: Covering, sun: Sun) -> bool {
        self.covering == covering && self.sun == sun.in_steps_of(SUN_STEP)
    }
}
