//! The user's layers and their shares, on the GPU.

use std::sync::Arc;

use glam::{DVec2, UVec2, Vec4};

use super::fitting::{fitted_size, resized};
use super::programs::Unit;
use crate::bake::{Imagery, Splat};
use crate::gl::{GlError, Gpu, Texture};
use crate::mipmaps::{Mipmaps, Rgba};
use crate::terrain::{Grid, Region};

pub(super) struct Layers {
    pub splat: Arc<Splat>,
    pictures: Vec<Texture>,
    shares: Texture,
    shares_size: UVec2,
    /// The revision of the weights which the shares were made from.
    revision: u64,
}

impl Layers {
    /// The size of the shares' texture, and then that of each picture's. The shares may take half of the bytes.
    pub fn sizes(gpu: &Gpu, splat: &Splat, max_bytes: u64) -> impl Iterator<Item = UVec2> {
        let each = max_bytes / 2 / splat.layers.len() as u64;
        let pictures = splat.layers.iter().map(move |(layer, _)| {
            // OpenGL ES 2.0 repeats no other size.
            fitted_size(gpu, layer.picture.size().map(u32::next_power_of_two), each)
        });
        [fitted_size(gpu, splat.weights().picture().size(), max_bytes / 2)].into_iter().chain(pictures)
    }

    pub fn new(gpu: &Gpu, splat: Arc<Splat>, max_bytes: u64) -> Result<Self, GlError> {
        let free_units = gpu.capabilities().texture_units.saturating_sub(Unit::Layers as u32);
        if splat.layers.len() > free_units as usize {
            return Err(GlError::Beyond(format!("texture units for more than {free_units} layers")));
        }
        let sizes = Vec::from_iter(Self::sizes(gpu, &splat, max_bytes));
        let revision = splat.weights().revision();
        let pictures = splat.layers.iter().zip(&sizes[1..]).map(|((layer, _), &size)| {
            Texture::smoothly_tiling(gpu, &Mipmaps::new(resized(&layer.picture, size)))
        });
        let shares = Texture::smooth(gpu, &shares(&splat, sizes[0], Region::whole(sizes[0] - 1)))?;
        Ok(Self {
            pictures: pictures.collect::<Result<_, _>>()?,
            shares,
            shares_size: sizes[0],
            revision,
            splat,
        })
    }

    /// Uploads what has been repainted.
    pub fn update(&mut self) -> Result<(), GlError> {
        let weights = self.splat.weights();
        let (revision, changed) = self.splat.changed_since(self.revision);
        self.revision = revision;
        let Some(corners) = changed else { return Ok(()) };
        let [first, last] = corners.map(|corner| {
            ((corner - weights.corner) / weights.extent * self.shares_size.as_dvec2()).as_uvec2()
        });
        let texels = Region { first, last }.grown(1).within(self.shares_size - 1);
        self.shares.replace(0, texels.first, &shares(&self.splat, self.shares_size, texels))
    }

    pub fn bind(&self) {
        self.shares.bind(Unit::Drape as u32);
        for (unit, picture) in (Unit::Layers as u32..).zip(&self.pictures) {
            picture.bind(unit);
        }
    }

    /// The length of a pixel at which the largest layer has faded into its mean.
    pub fn range(&self) -> f64 {
        self.splat.layers.iter().map(|(layer, _)| layer.size / 6.0).fold(0.0, f64::max)
    }

    /// Each layer's window, for coordinates that count in `unit` from the world (x, z) `origin`.
    pub fn windows(&self, origin: DVec2, unit: f64) -> [Vec4; 4] {
        std::array::from_fn(|index| {
            let Some((layer, _)) = self.splat.layers.get(index) else { return Vec4::ZERO };
            let size = layer.size * layer.picture.size().as_dvec2() / f64::from(layer.picture.size().x);
            Vec4::from(((unit / size).as_vec2(), (origin / size).fract_gl().as_vec2()))
        })
    }
}

/// Some texels of a texture of this size.
fn shares(splat: &Splat, size: UVec2, texels: Region) -> Grid<Rgba> {
    let weights = splat.weights();
    let mut shares = Grid::filled(texels.cells() + 1, Rgba::default());
    let step = weights.extent / size.as_dvec2();
    weights.paint(weights.corner + (texels.first.as_dvec2() + 0.5) * step, step, &mut shares);
    for texel in shares.values_mut() {
        *texel = (splat.shares(*texel) * 255.0 + 0.5).to_array().map(|share| share as u8);
    }
    shares
}
