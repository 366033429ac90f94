//! The options that give the user's own ground.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use image::ImageDecoder;

use super::terrain_args::{absolute_word, positive};
use crate::bake::{Layer, Painting, Splat, is_opaque};
use crate::formats::{OpenedLand, Window, read_texture};
use crate::mipmaps::Rgba;
use crate::terrain::{Grid, Region, Source};

const USUAL_SIZE: f64 = 4.0;
/// The longer side of the weights that are made when none are given.
const BLANK_SIDE: f64 = 1024.0;

#[derive(Clone, clap::Args)]
pub(crate) struct LayerArgs {
    /// A picture that tiles the ground, SIZE world units across; up to four [default size: 4]
    #[arg(long, value_name = "FILE[,SIZE]", value_parser = parse_layer, hide_short_help = true)]
    layer: Vec<(PathBuf, Option<f64>)>,
    /// A picture whose R, G, B and A weight the layers [default: the first, everywhere]
    #[arg(long, value_name = "FILE", requires = "layer", hide_short_help = true)]
    pub splat: Option<PathBuf>,
}

impl LayerArgs {
    pub(super) fn read(&self, map: &OpenedLand) -> Result<Option<Arc<Splat>>> {
        ensure!(
            self.layer.len() <= 4,
            "--layer is given {} times, and a splat has four channels",
            self.layer.len()
        );
        if self.layer.is_empty() {
            return Ok(None);
        }
        let layers = self.layer.iter().map(|(path, size)| {
            let picture =
                read_whole(path).with_context(|| format!("cannot read the layer {}", path.display()))?;
            Ok(Layer { picture: picture.into(), size: size.unwrap_or(USUAL_SIZE) })
        });
        // They cover the uncropped map, so that what is saved serves for any crop.
        let Window { region, whole } = map.info.window;
        let spacing = map.land.scale().spacing;
        let extent = (whole - 1).as_dvec2() * spacing;
        let weights = match &self.splat {
            Some(path) => {
                read_weights(path).with_context(|| format!("cannot read the splat {}", path.display()))?
            }
            None => Grid::filled(
                (extent / extent.max_element() * BLANK_SIDE).ceil().as_uvec2(),
                [u8::MAX, 0, 0, 0],
            ),
        };
        let mut weights = Painting::new(weights, &map.land).context("the splat has no pixels")?;
        weights.corner = -region.first.as_dvec2() * spacing;
        weights.extent = extent;
        Ok(Some(Splat::new(weights, layers.collect::<Result<_>>()?).context("a layer has no pixels")?.into()))
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.layer.iter().map(|(path, _)| path).chain(&self.splat)
    }

    pub fn flags(&self) -> impl Iterator<Item = String> {
        let layers = self.layer.iter().map(|(path, size)| {
            format!(
                "--layer {}{}",
                absolute_word(path),
                size.map(|size| format!(",{size}")).unwrap_or_default()
            )
        });
        layers.chain(self.splat.as_deref().map(|path| format!("--splat {}", absolute_word(path))))
    }
}

fn read_whole(path: &Path) -> Result<Grid<Rgba>> {
    Ok(read_texture(path, Window { region: Region::whole(UVec2::ONE), whole: UVec2::splat(2) })?)
}

/// A channel that the file lacks gives its layer no weight. Grey is for the first.
fn read_weights(path: &Path) -> Result<Grid<Rgba>> {
    let mut weights = read_whole(path)?;
    let colour = image::ImageReader::open(path)?.with_guessed_format()?.into_decoder()?.color_type();
    // Paint programs add an opaque alpha to any picture. It is a weight only if nothing else is.
    let has_other_weights = weights.values().iter().any(|pixel| pixel[..3] != [0; 3]);
    let channels = if !colour.has_color() {
        1
    } else if !colour.has_alpha() || (is_opaque(&weights) && has_other_weights) {
        3
    } else {
        4
    };
    weights.values_mut().iter_mut().for_each(|pixel| pixel[channels..].fill(0));
    Ok(weights)
}

/// A file's name may have commas too.
fn parse_layer(text: &str) -> Result<(PathBuf, Option<f64>), &'static str> {
    match text.rsplit_once(',').filter(|(_, size)| size.trim().parse::<f64>().is_ok()) {
        Some((path, size)) => Ok((path.into(), Some(positive(size).map_err(|_| "expected a size above 0")?))),
        None => Ok((text.into(), None)),
    }
}
