//! A car on a painted road round a lake, among trees in the land's own light: `cargo run --release --example game`

mod stage;

use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use anyhow::{Context, Result};
use drumlin::glam::{DMat3, DMat4, DVec2, DVec3, UVec2, Vec3Swizzles};
use drumlin::{
    Brush, Camera, Grid, Land, Layer, Light, Look, Painting, Paints, PicturePart, Renderer, Scale, Settings,
    Sky, Splat, Sun, Terrain, Tool, Wait,
};
use stage::Model;

/// In metres.
const MIDDLE: DVec2 = DVec2::splat(512.0);
const ROAD_RADIUS: f64 = 130.0;
const SPEED: f64 = 9.0;
const SECONDS_BETWEEN_SHOTS: f64 = 3.0;

fn main() -> Result<()> {
    let land = valley()?;
    let on_ground = |place: DVec2| place.extend(land.height_at(place).unwrap_or_default()).xzy();
    let road = |metres: f64| MIDDLE + ROAD_RADIUS * DVec2::from_angle(metres / ROAD_RADIUS + 0.6);

    // The first layer is the road, and the second is for scorch marks.
    let weights = Painting::new(Grid::filled(UVec2::splat(1024), [0; 4]), &land).context("it has pixels")?;
    (0..(TAU * ROAD_RADIUS) as u32)
        .for_each(|metres| weights.dab(road(metres.into()), 3.5, [255, 0, 0, 0], 1.0));
    let splat = Arc::new(Splat::new(weights, vec![cobbles(165.0), cobbles(45.0)]).context("it has layers")?);

    let sun = Sun { azimuth: 235.0, elevation: 27.0 };
    let look = Look {
        sun,
        water: Some(0.0),
        haze_distance: Some(1500.0),
        snow_line: Some(200.0),
        ..Look::default()
    };
    let light = Light::of(&look);
    let mut stage = stage::Stage::open()?;
    let gpu = stage.gpu();
    let paints = Paints { splat: Some(splat.clone()), ..Paints::default() };
    let mut renderer = Renderer::painted(gpu, &land, paints, Settings { look, ..Settings::default() })?;
    let sky = Sky::new(gpu)?;

    let fir =
        [[0.0, 9.0], [1.3, 6.0], [0.6, 6.1], [1.9, 3.7], [1.0, 3.8], [2.4, 1.5], [0.25, 1.6], [0.3, -1.0]];
    let fir =
        Model::lathed(gpu, &fir, 2.0, "position.y < 1.0 ? vec3(0.3, 0.2, 0.1) : vec3(0.16, 0.33, 0.17)")?;
    let body = [[0.0, 1.5], [0.55, 1.48], [0.56, 1.42], [0.66, 1.05], [0.68, 1.0], [0.9, 0.9], [0.9, 0.35]];
    let body = Model::lathed(
        gpu,
        &body,
        6.0,
        "abs(position.y - 1.24) < 0.2 ? vec3(0.15, 0.2, 0.3) : vec3(0.85, 0.15, 0.1)",
    )?;
    let wheel =
        Model::lathed(gpu, &[[0.0, 0.15], [0.38, 0.15], [0.38, -0.15], [0.0, -0.15]], 2.0, "vec3(0.12)")?;
    let trees =
        (0..700).map(f64::from).map(|tree| MIDDLE + DVec2::from_angle(2.4 * tree) * (137.0 + 0.3 * tree));
    let trees = Vec::from_iter(trees.filter(|&place| renderer.water_depth_at(place).is_none()));

    let mut shots = 0.0;
    stage.run(light.horizon, |viewport, seconds| {
        let [eye, car, ahead, aim] =
            [-9.0, 0.0, 2.0, 35.0].map(|metres| on_ground(road(SPEED * seconds + metres)));
        if seconds > shots * SECONDS_BETWEEN_SHOTS {
            shots += 1.0;
            let muzzle = car + DVec3::Y * 2.0;
            let aim = on_ground(aim.xz().lerp(MIDDLE, -0.07));
            if let Some(hit) = land.cast_ray(muzzle, aim - muzzle) {
                land.sculpt(&Brush { centre: hit.xz(), radius: 5.0, tool: Tool::Crater(1.2) })?;
                splat.weights().dab(hit.xz(), 5.0, [0, 255, 0, 0], 1.0);
            }
        }

        let camera = Camera::looking_at(
            on_ground(eye.xz().lerp(MIDDLE, -0.025)) + DVec3::Y * 2.6,
            car + DVec3::Y * 1.6,
            viewport,
        )
        .clipped_to(&land);
        renderer.set_time(seconds);
        // Only the first frame waits. After it, a crater shows as soon as a worker has meshed it.
        renderer.draw(&camera, if seconds == 0.0 { Wait::ForDetail } else { Wait::Never })?;

        // With the land's own projection, these share its depth buffer, and hills hide them.
        let uniforms = light.uniforms(&camera, &land);
        let draw = |model: &Model, place: DVec3, shape: DMat4| {
            let clip = camera.clip_from_offset() * DMat4::from_translation(place - camera.eye) * shape;
            let is_sunlit = !light.is_in_shadow(land.query(Wait::Never), place + DVec3::Y * 2.0);
            model.draw(clip.as_mat4(), shape.inverse().transpose().as_mat4(), &uniforms, is_sunlit);
        };
        let forward = (ahead - car).normalize();
        let up = land.normal_at(car.xz()).unwrap_or(DVec3::Y);
        let heading = DMat4::from_mat3(DMat3::from_cols(up.cross(forward), up, forward));
        draw(&body, car, heading * DMat4::from_scale(DVec3::new(1.0, 1.0, 2.1)));
        for (side, end) in [(-0.85, -1.2), (0.85, -1.2), (-0.85, 1.2), (0.85, 1.2)] {
            draw(
                &wheel,
                car,
                heading
                    * DMat4::from_translation(DVec3::new(side, 0.38, end))
                    * DMat4::from_rotation_z(FRAC_PI_2),
            );
        }
        for &place in &trees {
            draw(&fir, on_ground(place), DMat4::from_scale(DVec3::splat(1.0 + 0.35 * place.x.sin())));
        }
        Ok(sky.draw(&camera, PicturePart::whole(viewport), &light)?)
    })
}

/// A kilometre of the sample's mountains, with a bowl in the middle.
fn valley() -> Result<Land> {
    let mountains = Land::from(stage::sample()?);
    let heights = Grid::from_fn(UVec2::splat(513), |at| {
        let place = 2.0 * at.as_dvec2();
        let rough = mountains.height_at(DVec2::new(4500.0, 500.0) + 4.0 * place).unwrap_or_default();
        let out = place.distance(MIDDLE);
        let swell = (place.x / 23.0).sin() * (place.y / 31.0).cos();
        let bowl = 4.0 * ((out - 118.0) / 45.0).tanh() + 0.5 * swell;
        (bowl + 0.15 * rough * ((out - 140.0) / 300.0).clamp(0.0, 1.0).powf(1.5)) as f32
    });
    Ok(Terrain::new(heights, Scale { spacing: DVec2::splat(2.0), ..Scale::default() })?.into())
}

fn cobbles(grey: f32) -> Layer {
    let picture = Grid::from_fn(UVec2::splat(256), |at| {
        let at = at.with_x((at.x + at.y / 32 % 2 * 16) % 256);
        let stone = at / 32;
        let within = (at % 32).as_vec2() / 15.5 - 1.0;
        let shade = 0.9 + 0.1 * ((stone.x * 37 + stone.y * stone.y * 11) as f32).sin()
            - 0.3 * within.abs().powf(8.0).element_sum();
        [1.0, 0.95, 0.88, 1.0].map(|tint| (grey * shade * tint) as u8)
    });
    Layer { picture: picture.into(), size: 2.0 }
}
