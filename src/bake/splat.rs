//! The user's own ground: tiling pictures, and weights that say where each lies.
//!
//! Their mean colours are baked in like a photo. Near the eye, the shader multiplies that by the pictures over their means.

use std::sync::Arc;

use glam::{DVec2, Vec3, Vec4};

use super::imagery::Imagery;
use super::painting::Painting;
use crate::mipmaps::Rgba;
use crate::terrain::Grid;

/// A mean is divided by, so none is darker than this.
const DARKEST_MEAN: f32 = 0.04;

/// A picture that tiles the ground.
#[derive(Clone)]
pub struct Layer {
    /// sRGB, top row north. Its alpha is not used.
    pub picture: Arc<Grid<[u8; 4]>>,
    /// Its width in the world.
    pub size: f64,
}

/// Up to four layers, for [`Paints::splat`](crate::Paints::splat).
pub struct Splat {
    weights: Painting,
    /// Each with its mean colour.
    pub(crate) layers: Vec<(Layer, Vec3)>,
}

impl Splat {
    /// The weights' channels are for the layers in turn. Where they come to less than 255, the ground shows too.
    /// `None` unless there are one to four layers, each with some pixels and a size above 0.
    pub fn new(weights: Painting, layers: Vec<Layer>) -> Option<Self> {
        let is_valid =
            |layer: &Layer| !layer.picture.values().is_empty() && layer.size > 0.0 && layer.size.is_normal();
        let with_mean = |layer: Layer| {
            let pixels = layer.picture.values();
            let mean = [0, 1, 2]
                .map(|channel| pixels.iter().map(|pixel| u64::from(pixel[channel])).sum::<u64>() as f32);
            let mean = (Vec3::from(mean) / (255.0 * pixels.len() as f32)).max(Vec3::splat(DARKEST_MEAN));
            (layer, mean)
        };
        ((1..=4).contains(&layers.len()) && layers.iter().all(is_valid))
            .then(|| Self { weights, layers: layers.into_iter().map(with_mean).collect() })
    }

    /// To repaint.
    pub fn weights(&self) -> &Painting {
        &self.weights
    }

    /// Each layer's share, from 0 to 1.
    pub(crate) fn shares(&self, weights: Rgba) -> Vec4 {
        let used = Vec4::from(std::array::from_fn(|layer| {
            if layer < self.layers.len() { weights[layer].into() } else { 0.0 }
        }));
        used / used.element_sum().max(255.0)
    }
}

impl Imagery for Splat {
    fn density(&self, north_west: DVec2, south_east: DVec2) -> f64 {
        self.weights.density(north_west, south_east)
    }

    fn paint(&self, first: DVec2, step: DVec2, texels: &mut Grid<Rgba>) {
        self.weights.paint(first, step, texels);
        for texel in texels.values_mut() {
            let colours = self
                .layers
                .iter()
                .zip(self.shares(*texel).to_array())
                .map(|((_, mean), share)| mean.extend(1.0) * share);
            *texel = (colours.sum::<Vec4>() * 255.0 + 0.5).to_array().map(|channel| channel as u8);
        }
    }

    fn may_wait(&self) -> bool {
        false
    }

    fn changed_since(&self, revision: u64) -> (u64, Option<[DVec2; 2]>) {
        self.weights.changed_since(revision)
    }
}
