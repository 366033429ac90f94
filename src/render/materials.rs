//! The ground's patterns and the tables of its materials, on the GPU.

use glam::UVec2;

use super::programs::Range;
use crate::bake::{Covering, PatternSizes, Sun, TABLE_SIZE, material_table, patterns};
use crate::gl::{GlError, Gpu, Texture};
use crate::mipmaps::{Mipmaps, Rgba};
use crate::pool::Pool;

/// The patterns' bumps are lit by a sun that moves in steps of this many degrees, since the frame must wait for that.
const SUN_STEP: f64 = 10.0;

pub(super) struct Materials {
    covering: Covering,
    sun: Sun,
    pub patterns: Texture,
    near_table: Texture,
    middle_table: Texture,
}

impl Materials {
    /// Relief shading holds this much even while the materials are turned off.
    pub fn bytes() -> u64 {
        let table = u64::from(TABLE_SIZE.element_product()) * size_of::<Rgba>() as u64;
        Mipmaps::bytes(UVec2::splat(patterns::SIDE)) + 2 * table
    }

    pub fn new(gpu: &Gpu, covering: Covering, sun: Sun, pool: &Pool) -> Result<Self, GlError> {
        let sun = sun.in_steps_of(SUN_STEP);
        Ok(Self {
            covering,
            sun,
            patterns: Texture::tiling(gpu, &patterns::texture(sun, covering.has_grass(), pool))?,
            near_table: Texture::smooth(gpu, &material_table(covering, PatternSizes::All))?,
            middle_table: Texture::smooth(gpu, &material_table(covering, PatternSizes::Largest))?,
        })
    }

    pub fn are_for(&self, covering: Covering, sun: Sun) -> bool {
        self.covering == covering && self.sun == sun.in_steps_of(SUN_STEP)
    }

    pub fn table(&self, range: Range) -> &Texture {
        if range == Range::Near { &self.near_table } else { &self.middle_table }
    }
}
