//! Surface textures: the colour and light of a region, worked out once from its heights.

use glam::{DVec2, UVec2, Vec3};

use super::{Shade, palette};
use crate::gl::{GlError, Gpu, Mipmaps, Rgba, Texture};
use crate::terrain::{Grid, Region, Source, SourceError, survey};

/// A surface texture, ready to upload. The outermost texels are centred on the region's border, so
/// neighbouring regions agree there and no seam shows.
pub(crate) struct BakedSurface {
    mipmaps: Mipmaps,
    region: Region,
}

impl BakedSurface {
    /// `texels` must be at least 2 each way.
    pub fn new(
        source: &dyn Source,
        region: Region,
        texels: UVec2,
        shade: Shade,
    ) -> Result<Self, SourceError> {
        let (scale, range, map_cells) = (source.scale(), source.range(), source.cells().as_dvec2());
        let step = region.cells().as_dvec2() / (texels - 1).as_dvec2();
        let heights = survey(source, region.first.as_dvec2() - step, step, texels + 2)?;
        let rise_per_run = (scale.height_unit / (step * scale.spacing)).as_vec2();
        // On the map's rim a slope is taken over one step, not two.
        let on_rim = |at: UVec2| {
            (at.cmpeq(UVec2::ZERO) & region.first.cmpeq(UVec2::ZERO))
                | (at.cmpeq(texels - 1) & region.last.as_dvec2().cmpeq(map_cells))
        };
        let relief = range.high - range.low;

        let image = Grid::from_fn(texels, |at| {
            let centre = at + 1;
            let across = |axis: UVec2| heights[centre + axis] - heights[centre - axis];
            let run = glam::Vec2::select(on_rim(at), rise_per_run, rise_per_run / 2.0);
            let normal =
                Vec3::new(-across(UVec2::X) * run.x, 1.0, -across(UVec2::Y) * run.y).normalize_or(Vec3::Y);
            let altitude = if relief > 0.0 { (heights[centre] - range.low) / relief } else { 0.25 };
            let light = if shade == Shade::Texture { Vec3::ONE } else { palette::light(normal) };
            texel(palette::ground(altitude, normal) * light, light.y)
        });
        Ok(Self { mipmaps: Mipmaps::new(image), region })
    }

    pub fn bytes(&self) -> u64 {
        Mipmaps::bytes(self.mipmaps.size())
    }

    pub fn upload(&self, gpu: &Gpu) -> Result<SurfaceTexture, GlError> {
        let texels = self.mipmaps.size().as_dvec2();
        let per_sample = (texels - 1.0) / texels / self.region.cells().as_dvec2();
        let at_origin = 0.5 / texels - self.region.first.as_dvec2() * per_sample;
        Ok(SurfaceTexture { texture: Texture::mipmapped(gpu, &self.mipmaps)?, per_sample, at_origin })
    }
}

fn texel(colour: Vec3, light: f32) -> Rgba {
    (colour.extend(light / palette::BRIGHTEST) * 255.0 + 0.5).to_array().map(|channel| channel as u8)
}

/// A surface texture on the GPU, and the texture coordinates of the map's samples in it.
pub(crate) struct SurfaceTexture {
    pub(super) texture: Texture,
    pub(super) per_sample: DVec2,
    pub(super) at_origin: DVec2,
}

impl SurfaceTexture {
    /// The size of one texture for a whole map: a texel a cell if that fits, and two on a small map.
    pub fn size_for_map(cells: UVec2, most_side: u32, most_bytes: u64) -> UVec2 {
        let wanted = cells.map(|cells| (2 * cells).min(cells.max(1024)).next_power_of_two());
        let limits = (1..=most_side.ilog2()).rev().map(|bits| wanted.min(UVec2::splat(1 << bits)));
        limits.into_iter().find(|&size| Mipmaps::bytes(size) <= most_bytes).unwrap_or(UVec2::splat(2))
    }
}
