//! The least code that shows a terrain: `cargo run --release --example minimal`

mod stage;

use drumlin::glam::UVec2;
use drumlin::{Camera, Frame, Grid, Land, Renderer, Scale, Settings, Sky, Terrain, Wait};

fn main() -> anyhow::Result<()> {
    let heights =
        Grid::from_fn(UVec2::splat(257), |at| 14.0 * (at.x as f32 / 19.0).sin() * (at.y as f32 / 27.0).cos());
    let land = Land::from(Terrain::new(heights, Scale::default())?);

    let mut stage = stage::Stage::open()?;
    let mut renderer = Renderer::new(stage.gpu(), &land, Settings::default())?;
    let sky = Sky::new(stage.gpu())?;
    stage.run(|tick| {
        let camera = Camera::overlooking(&land, tick.viewport);
        Frame::new(&camera, Wait::ForDetail).draw(&mut renderer, &sky)?;
        Ok(())
    })
}
