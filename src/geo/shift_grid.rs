//! The shift from a map's datum to WGS 84, as GDAL gives it at a grid of points across the map.

use glam::{DVec2, DVec3, UVec2};

use super::crs::Crs;
use super::gdal;
use super::georeference::Georeference;
use super::units::Ground;
use crate::terrain::{Grid, coordinates};

/// Each way. A shift changes by a few metres in a hundred kilometres, so it can be interpolated across large cells.
const CELLS: u32 = 16;

/// In Earth radii, about 3 km. No datum is further off, so past this GDAL means another projection than drumlin does.
const MAX_SHIFT: f64 = 5e-4;
/// About 6 mm. GDAL leaves a point where it is if it knows no shift there.
const MIN_SHIFT: f64 = 1e-9;

pub(super) struct ShiftGrid {
    /// Each is the change in the unit vector that points up, which has no seam and no poles.
    shifts: Grid<DVec3>,
    /// The map's samples to a cell of the grid.
    cell: DVec2,
    /// Whether GDAL knows no shift for some of the map.
    pub has_gaps: bool,
}

impl ShiftGrid {
    /// `None` if GDAL is not installed, or cannot place the map.
    pub fn ask(place: &Georeference, crs: &Crs, size: UVec2) -> Option<Self> {
        let nodes = UVec2::splat(CELLS + 1);
        let cell = (size - 1).max(UVec2::ONE).as_dvec2() / f64::from(CELLS);
        let coordinates_of = |node: UVec2| place.transform.transform_point2(node.as_dvec2() * cell + 0.5);
        let points =
            Vec::from_iter(coordinates(nodes).map(|node| for_gdal(coordinates_of(node), place.ground, crs)));
        let answers = gdal::to_wgs84(place.keys.as_ref()?, &points)?;

        let mut grid = Self { shifts: Grid::filled(nodes, DVec3::ZERO), cell, has_gaps: false };
        let mut is_answered = false;
        for (node, answer) in coordinates(nodes).zip(answers) {
            let Some((wgs84, own)) = answer.zip(place.degrees_at(Some(crs), coordinates_of(node))) else {
                continue;
            };
            let shift = up(wgs84) - up(own);
            if shift.length() > MAX_SHIFT {
                return None;
            }
            grid.shifts[node] = shift;
            grid.has_gaps |= shift.length() < MIN_SHIFT;
            is_answered = true;
        }
        is_answered.then_some(grid)
    }

    /// Shifts a place at this column and row of the map.
    pub fn to_wgs84(&self, own: DVec2, sample: DVec2) -> DVec2 {
        degrees_of(up(own) + self.shift_at(sample))
    }

    /// Shifts back a place near this column and row of the map.
    pub fn to_own(&self, wgs84: DVec2, sample: DVec2) -> DVec2 {
        degrees_of(up(wgs84) - self.shift_at(sample))
    }

    /// Bilinear, and beyond the map as at its edge.
    fn shift_at(&self, sample: DVec2) -> DVec3 {
        let position = (sample / self.cell).clamp(DVec2::ZERO, DVec2::splat(CELLS.into()));
        let first = position.as_uvec2().min(UVec2::splat(CELLS - 1));
        let share = position - first.as_dvec2();
        let along_row = |left: UVec2| self.shifts[left].lerp(self.shifts[left + UVec2::X], share.x);
        along_row(first).lerp(along_row(first + UVec2::Y), share.y)
    }
}

/// A map's coordinates in the unit of their system, which its file need not use.
fn for_gdal(coordinates: DVec2, ground: Ground, crs: &Crs) -> DVec2 {
    match ground {
        Ground::Length(metres) => coordinates * metres / crs.unit().unwrap_or(metres),
        Ground::GRADS | Ground::Unknown => coordinates,
        Ground::Angle(unit) => {
            let degrees = coordinates * unit;
            // GDAL finds no shift for a longitude past 180.
            if degrees.x > 180.0 { degrees - DVec2::X * 360.0 } else { degrees }
        }
    }
}

fn up(degrees: DVec2) -> DVec3 {
    let latitude = degrees.y.to_radians();
    (DVec2::from_angle(degrees.x.to_radians()) * latitude.cos()).extend(latitude.sin())
}

fn degrees_of(up: DVec3) -> DVec2 {
    DVec2::new(up.y.atan2(up.x), up.z.atan2(up.truncate().length())).map(f64::to_degrees)
}
