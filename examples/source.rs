//! Stream land of your own: a source needs only its size, its scale, its range and its samples.

mod stage;

use std::sync::Arc;

use drumlin::glam::{DVec2, UVec2};
use drumlin::{
    Camera, Frame, Grid, HeightRange, Land, Region, Renderer, Scale, Settings, Sky, Source, SourceError, Wait,
};

/// Dunes that are worked out when they are asked for. Yours might come from a file or a server.
struct Dunes;

impl Source for Dunes {
    fn cells(&self) -> UVec2 {
        UVec2::splat(2048)
    }

    fn scale(&self) -> Scale {
        Scale { spacing: DVec2::splat(2.0), ..Scale::default() }
    }

    fn range(&self) -> HeightRange {
        HeightRange { low: 0.0, high: 120.0 }
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        Ok(Grid::from_fn((region.cells() + stride - 1) / stride + 1, |index| {
            let at = (region.first + index * stride).min(region.last).as_vec2();
            let crest = 1.0 - (at.x / 90.0 + (at.y / 130.0).sin()).sin().abs();
            crest * (80.0 + 40.0 * (at.y / 210.0 + at.x / 340.0).cos())
        }))
    }
}

fn main() -> anyhow::Result<()> {
    let land = Land::streamed(Arc::new(Dunes))?;

    let mut stage = stage::Stage::open()?;
    let mut renderer = Renderer::new(stage.gpu(), &land, Settings::default())?;
    let sky = Sky::new(stage.gpu())?;
    stage.run(|tick| {
        let camera = Camera::overlooking(&land, tick.viewport);
        Frame::new(&camera, Wait::ForDetail).draw(&mut renderer, &sky)?;
        Ok(())
    })
}
