//! A car on a painted road round a lake, among trees in the land's own light: `cargo run --release --example game`

mod stage;

use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use anyhow::{Context, Result};
use drumlin::glam::{DMat3, DMat4, DVec2, DVec3, UVec2, Vec3Swizzles};
use drumlin::{
    Brush, Frame, Gpu, Grid, Land, Layer, Lens, Light, Look, Painting, Paints, Pose, Renderer, Scale,
    Settings, Sky, Splat, Sun, Terrain, Tool, Wait,
};
use stage::Model;

// Lengths are in metres.
const MIDDLE: DVec2 = DVec2::splat(512.0);
const ROAD_RADIUS: f64 = 130.0;
const SPEED: f64 = 9.0;
const SECONDS_BETWEEN_SHOTS: f64 = 3.0;

/// The weights of the splat's layers, for each kind of paint.
const ROAD: [u8; 4] = [255, 0, 0, 0];
const SCORCH: [u8; 4] = [0, 255, 0, 0];

fn main() -> Result<()> {
    let land = valley()?;
    let splat = Arc::new(paint_road(&land)?);
    let look = Look {
        sun: Sun { azimuth: 235.0, elevation: 27.0 },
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
    let models = Models::new(gpu)?;
    let trees = plant_trees(&renderer);

    let mut next_shot = 0.0;
    stage.run(|tick| {
        let driven = SPEED * tick.seconds;
        if tick.seconds > next_shot {
            next_shot += SECONDS_BETWEEN_SHOTS;
            shoot(&land, &splat, driven)?;
        }

        let camera = Lens::default().camera(behind_car(&land, driven), &land, tick.viewport, Wait::Never);
        let uniforms = light.uniforms(&camera, &land);
        // With the land's own projection, a model shares its depth buffer, and hills hide it.
        let draw = |model: &Model, place: DVec3, shape: DMat4| {
            let clip = camera.clip_from_offset() * DMat4::from_translation(place - camera.eye) * shape;
            let is_sunlit = !light.is_in_shadow(land.query(Wait::Never), place + DVec3::Y * 2.0);
            model.draw(clip.as_mat4(), shape.inverse().transpose().as_mat4(), &uniforms, is_sunlit);
        };
        renderer.set_time(tick.seconds);
        // A frame that does not wait shows a crater as soon as a worker has meshed it.
        Frame::new(&camera, tick.wait).draw_with(&mut renderer, &sky, |_| {
            draw_car(&models, &land, driven, draw);
            for &place in &trees {
                let size = 1.0 + 0.35 * place.x.sin();
                draw(&models.fir, on_ground(&land, place), DMat4::from_scale(DVec3::splat(size)));
            }
        })?;
        Ok(())
    })
}

/// The (x, z) of the road, some metres from its start.
fn road(metres: f64) -> DVec2 {
    MIDDLE + ROAD_RADIUS * DVec2::from_angle(metres / ROAD_RADIUS + 0.6)
}

fn on_ground(land: &Land, place: DVec2) -> DVec3 {
    place.extend(land.height_at(place).unwrap_or_default()).xzy()
}

fn behind_car(land: &Land, driven: f64) -> Pose {
    let roadside = road(driven - 9.0).lerp(MIDDLE, -0.025);
    Pose {
        eye: on_ground(land, roadside) + DVec3::Y * 2.6,
        target: on_ground(land, road(driven)) + DVec3::Y * 1.6,
    }
}

/// Blasts a crater beside the road ahead, or in whatever is in the way.
fn shoot(land: &Land, splat: &Splat, driven: f64) -> Result<()> {
    let muzzle = on_ground(land, road(driven)) + DVec3::Y * 2.0;
    let aim = on_ground(land, road(driven + 35.0).lerp(MIDDLE, -0.07));
    if let Some(hit) = land.cast_ray(muzzle, aim - muzzle) {
        land.sculpt(&Brush { centre: hit.xz(), radius: 5.0, tool: Tool::Crater(1.2) })?;
        splat.weights().dab(hit.xz(), 5.0, SCORCH, 1.0);
    }
    Ok(())
}

/// `draw` takes a model, its place, and how it is turned and scaled.
fn draw_car(models: &Models, land: &Land, driven: f64, draw: impl Fn(&Model, DVec3, DMat4)) {
    let place = on_ground(land, road(driven));
    let forward = (on_ground(land, road(driven + 2.0)) - place).normalize();
    let up = land.normal_at(place.xz()).unwrap_or(DVec3::Y);
    let heading = DMat4::from_mat3(DMat3::from_cols(up.cross(forward), up, forward));
    draw(&models.body, place, heading * DMat4::from_scale(DVec3::new(1.0, 1.0, 2.1)));
    for side in [-0.85, 0.85] {
        for end in [-1.2, 1.2] {
            let hub = DMat4::from_translation(DVec3::new(side, 0.38, end));
            draw(&models.wheel, place, heading * hub * DMat4::from_rotation_z(FRAC_PI_2));
        }
    }
}

/// The dry places on a spiral outside the road.
fn plant_trees(renderer: &Renderer) -> Vec<DVec2> {
    let place = |tree: f64| MIDDLE + DVec2::from_angle(2.4 * tree) * (137.0 + 0.3 * tree);
    (0..700).map(f64::from).map(place).filter(|&place| renderer.water_depth_at(place).is_none()).collect()
}

struct Models {
    fir: Model,
    body: Model,
    wheel: Model,
}

impl Models {
    fn new(gpu: &Gpu) -> Result<Self> {
        let fir = [
            [0.0, 9.0],
            [1.3, 6.0],
            [0.6, 6.1],
            [1.9, 3.7],
            [1.0, 3.8],
            [2.4, 1.5],
            [0.25, 1.6],
            [0.3, -1.0],
        ];
        let fir_colour = "position.y < 1.0 ? vec3(0.3, 0.2, 0.1) : vec3(0.16, 0.33, 0.17)";
        let body =
            [[0.0, 1.5], [0.55, 1.48], [0.56, 1.42], [0.66, 1.05], [0.68, 1.0], [0.9, 0.9], [0.9, 0.35]];
        let body_colour = "abs(position.y - 1.24) < 0.2 ? vec3(0.15, 0.2, 0.3) : vec3(0.85, 0.15, 0.1)";
        let wheel = [[0.0, 0.15], [0.38, 0.15], [0.38, -0.15], [0.0, -0.15]];
        Ok(Self {
            fir: Model::lathed(gpu, &fir, 2.0, fir_colour)?,
            body: Model::lathed(gpu, &body, 6.0, body_colour)?,
            wheel: Model::lathed(gpu, &wheel, 2.0, "vec3(0.12)")?,
        })
    }
}

/// The first layer is the road, and the second is for scorch marks.
fn paint_road(land: &Land) -> Result<Splat> {
    let blank = Grid::filled(UVec2::splat(1024), [0; 4]);
    let weights = Painting::new(blank, land).context("a painting needs pixels")?;
    for metres in 0..(TAU * ROAD_RADIUS) as u32 {
        weights.dab(road(metres.into()), 3.5, ROAD, 1.0);
    }
    Splat::new(weights, vec![cobbles(165.0), cobbles(45.0)]).context("a splat needs layers")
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
