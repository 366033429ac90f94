//! A ball that rolls over the land, passes behind hills and blasts craters: `cargo run --release --example game`

mod stage;

use anyhow::Context;
use drumlin::glam::{DMat4, DVec2, DVec3, Mat4, Vec3Swizzles};
use drumlin::{Brush, Camera, GridStrip, Land, Renderer, Settings, Tool, Wait};

const BALL_RADIUS: f64 = 25.0;
const SECONDS_BETWEEN_SHOTS: f64 = 0.8;

fn main() -> anyhow::Result<()> {
    let terrain = stage::sample()?;
    let strip = GridStrip::new(25, 13).context("a strip needs a cell")?;
    let ball_vertices = strip.sphere_vertices(&terrain, 0.0);
    let land = Land::from(terrain);
    let on_circuit = |seconds: f64, height: f64| {
        let place = DVec2::new(6100.0, 8900.0) + 2500.0 * DVec2::from_angle(0.06 * seconds + 3.0);
        place.extend(land.height_at(place).unwrap_or_default() + height).xzy()
    };

    let mut stage = stage::Stage::open()?;
    let mut renderer = Renderer::new(stage.gpu(), &land, Settings::default())?;
    let ball = stage::Model::new(stage.gpu(), strip, &ball_vertices, "vec3(0.95, 0.2, 0.1)")?;
    let mut shots = 0.0;
    stage.run(|viewport, seconds| {
        let centre = on_circuit(seconds, BALL_RADIUS);
        if seconds > shots * SECONDS_BETWEEN_SHOTS {
            shots += 1.0;
            let aim = on_circuit(seconds + 2.0, 0.0) + DVec3::X * 150.0 * (2.4 * shots).sin();
            if let Some(hit) = land.cast_ray(centre, aim - centre) {
                land.sculpt(&Brush { centre: hit.xz(), radius: 90.0, tool: Tool::Crater(30.0) })?;
            }
        }

        let camera = Camera::looking_at(on_circuit(seconds - 3.5, 170.0), centre, viewport).clipped_to(&land);
        // Only the first frame waits. After it, a crater shows as soon as a worker has meshed it.
        renderer.draw(&camera, if seconds == 0.0 { Wait::ForDetail } else { Wait::Never })?;
        // With the land's own projection, the ball shares its depth buffer, and hills hide it.
        let placed =
            DMat4::from_translation(centre - camera.eye) * DMat4::from_scale(DVec3::splat(BALL_RADIUS));
        ball.draw((camera.clip_from_offset() * placed).as_mat4(), Mat4::IDENTITY);
        Ok(())
    })
}
