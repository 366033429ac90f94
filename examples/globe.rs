//! A heightmap wrapped round a sphere, in one draw call: `cargo run --release --example globe [HEIGHTMAP]`

mod stage;

use anyhow::Context;
use drumlin::glam::{DVec3, Mat4};
use drumlin::{Camera, GridStrip, Land, Light, Look, Sun, formats};

/// How much further from the centre the highest ground is than the lowest.
const RELIEF: f64 = 0.08;

fn main() -> anyhow::Result<()> {
    let terrain = match std::env::args_os().nth(1) {
        Some(path) => formats::read(path.as_ref(), &Default::default())?.into_terrain(Default::default())?.0,
        None => stage::sample()?,
    };
    // Few enough vertices for the 16-bit indices of a Raspberry Pi.
    let strip = GridStrip::new(361, 181).context("a strip needs a cell")?;
    let altitude = format!("(radius - 1.0) / {RELIEF}");
    let colour = format!(
        "mix(mix(vec3(0.2, 0.45, 0.25), vec3(0.65, 0.55, 0.4), min(2.0 * {altitude}, 1.0)), vec3(1.0), smoothstep(0.65, 0.85, {altitude}))"
    );

    let mut stage = stage::Stage::open()?;
    let globe = stage::Model::new(stage.gpu(), strip, &strip.sphere_vertices(&terrain, RELIEF), &colour)?;
    let land = Land::from(terrain);
    let look = Look { sun: Sun { azimuth: 225.0, elevation: 30.0 }, haze: None, ..Look::default() };
    let gpu = stage.gpu().clone();
    stage.run(|tick| {
        // There is no renderer here, so there is no `Frame` to clear the picture.
        gpu.start_frame(tick.viewport, Look::HAZE);
        let camera =
            Camera { far: 10.0, ..Camera::looking_at(DVec3::new(0.0, 0.8, 2.3), DVec3::ZERO, tick.viewport) };
        let turn = Mat4::from_rotation_y(0.3 * tick.seconds as f32);
        globe.draw(
            camera.clip_from_offset().as_mat4() * Mat4::from_translation(-camera.eye.as_vec3()) * turn,
            turn,
            &Light::of(&look).uniforms(&camera, &land),
            true,
        );
        Ok(())
    })
}
