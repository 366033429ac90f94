//! Quality, as the distance between the skyline drawn and the true one.
//!
//! The true one is traced through the heights on the CPU, so it needs no GPU memory and no mode's help.

use anyhow::Result;
use glam::{UVec2, Vec3};

use crate::app::canvas::Canvas;
use crate::app::flight::Flight;
use crate::{Camera, Renderer, Terrain, Wait, parallel};

/// How many poses of the flight are measured.
const STATIONS: usize = 12;
/// No land is pure magenta.
const BACKDROP: Vec3 = Vec3::new(1.0, 0.0, 1.0);

/// For some cameras, each column's first row of land: the picture's height where there is none.
pub(super) struct Skylines(Vec<(Camera, Vec<u32>)>);

impl Skylines {
    pub fn trace(terrain: &Terrain, flight: &Flight, viewport: UVec2) -> Self {
        let columns: Vec<u32> = (0..viewport.x).collect();
        let trace = |camera: Camera| {
            let is_land = |pixel: UVec2| {
                terrain.cast_ray(camera.eye, camera.ray_through(pixel.as_dvec2() + 0.5)).is_some()
            };
            (camera, parallel::map(&columns, |&column| first_land(column, viewport.y, is_land)))
        };
        Self(
            flight
                .thinned_to(STATIONS)
                .poses()
                .iter()
                .map(|pose| trace(pose.camera(terrain, viewport)))
                .collect(),
        )
    }

    /// The most rows by which the renderer's skyline is off, in any column at any station.
    pub fn greatest_offset(&self, canvas: &dyn Canvas, renderer: &mut Renderer) -> Result<u32> {
        let mut greatest = 0;
        for (camera, true_rows) in &self.0 {
            canvas.gpu().start_frame(camera.viewport, BACKDROP);
            renderer.draw(camera, Wait::ForDetail)?;
            let picture = canvas.gpu().read_picture(camera.viewport)?;
            let is_land = |pixel: UVec2| !matches!(picture[pixel], [255, 0, 255, _]);
            let offsets = (0..)
                .zip(true_rows)
                .map(|(column, row)| row.abs_diff(first_land(column, camera.viewport.y, is_land)));
            greatest = offsets.fold(greatest, u32::max);
        }
        Ok(greatest)
    }
}

fn first_land(column: u32, rows: u32, is_land: impl Fn(UVec2) -> bool) -> u32 {
    (0..rows).find(|&row| is_land(UVec2::new(column, row))).unwrap_or(rows)
}
