//! Quality, as the distance between the skyline drawn and the true one.
//!
//! The true one is traced through the heights on the CPU, so it needs no GPU memory and no mode's help.

use anyhow::Result;
use glam::{DVec2, UVec2, Vec3};

use crate::app::platform::Canvas;
use crate::app::playback::Playback;
use crate::bake::Look;
use crate::lod::Camera;
use crate::navigation::Lens;
use crate::pool::Pool;
use crate::render::{Renderer, Settings};
use crate::terrain::{Land, Wait};

/// How many poses of the flight are measured.
const STATIONS: usize = 12;
/// No land is pure magenta.
const BACKDROP: Vec3 = Vec3::new(1.0, 0.0, 1.0);

/// For some cameras, how far down each column the land starts: the picture's height where there is none.
pub(super) struct Skylines(Vec<(Camera, Vec<f64>)>);

impl Skylines {
    /// `None` for land that is too large to have in memory at full resolution.
    pub fn trace(land: &Land, flight: &Playback, lens: Lens, viewport: UVec2) -> Option<Self> {
        if land.overview_step() > 1 {
            return None;
        }
        let terrain = land.overview().ok()?;
        let whole = &Land::from(terrain).with_geography(land.geography().clone());
        let columns = Vec::from_iter(0..viewport.x);
        let pool = Pool::for_all_cores();
        let trace = |camera| (camera, pool.map(&columns, |&column| true_skyline(whole, &camera, column)));
        let stations = flight.thinned_to(STATIONS);
        let cameras = (0..stations.frames())
            .map(|frame| lens.camera(stations.pose(frame), land, viewport, Wait::ForDetail));
        Some(Self(cameras.map(trace).collect()))
    }

    /// The most pixels by which the renderer's skyline is off, in any column at any station.
    pub fn greatest_offset(&self, canvas: &dyn Canvas, renderer: &mut Renderer) -> Result<f64> {
        let settings = renderer.settings();
        renderer.set_settings(Settings {
            look: Look { plinth: false, water: None, ..settings.look },
            ..settings
        })?;
        let mut greatest = 0.0;
        for (camera, skyline) in &self.0 {
            canvas.gpu().start_frame(camera.viewport, BACKDROP);
            renderer.draw(camera, Wait::ForDetail)?;
            canvas.finish_frame();
            let picture = canvas.gpu().read_picture(camera.viewport)?;
            let rows = camera.viewport.y;
            let offsets = (0..).zip(skyline).map(|(column, truly)| {
                let first_land =
                    (0..rows).find(|&row| !matches!(picture[UVec2::new(column, row)], [255, 0, 255, _]));
                // The drawn skyline is somewhere between this pixel's centre and the one above it.
                (f64::from(first_land.unwrap_or(rows)) - truly).abs() - 0.5
            });
            greatest = offsets.fold(greatest, f64::max);
        }
        Ok(greatest)
    }
}

fn true_skyline(land: &Land, camera: &Camera, column: u32) -> f64 {
    let curvature = camera.curvature(land);
    let is_land = |down: f64| {
        let (origin, direction) = camera.ray_through(DVec2::new(f64::from(column) + 0.5, down));
        curvature.cast_ray(land.query(Wait::ForDetail), origin, direction).is_some()
    };
    let mut centres = (0..camera.viewport.y).map(|row| f64::from(row) + 0.5);
    let Some(mut skyline) = centres.find(|&down| is_land(down)) else { return camera.viewport.y.into() };
    // Bisect between this pixel's centre and the one above.
    for halvings in 1..=6 {
        let higher = skyline - 0.5_f64.powi(halvings);
        if is_land(higher) {
            skyline = higher;
        }
    }
    skyline
}
