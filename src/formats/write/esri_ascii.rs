//! Writing an ESRI ASCII grid.

use std::fmt;
use std::io::{self, Write};

use glam::DVec2;

use super::losses::{ExportLosses, KeptCoordinates};
use crate::formats::map::{DEFAULT_NODATA, Heightmap, Progress};
use crate::geo::Georeference;

pub(super) fn write(mut file: impl Write, map: &Heightmap, progress: &Progress) -> io::Result<ExportLosses> {
    let size = map.samples.size();
    let loses_rotation = map.place.as_ref().is_some_and(Georeference::is_rotated);
    let place = match &map.place {
        Some(place) if !loses_rotation => place.clone(),
        _ => Georeference::local(map.spacing().unwrap_or(DVec2::ONE), size),
    };
    let corner = place.transform.transform_point2(size.with_x(0).as_dvec2());
    let step = place.step();
    writeln!(file, "ncols {}\nnrows {}\nxllcorner {}\nyllcorner {}", size.x, size.y, corner.x, corner.y)?;
    if (step.x / step.y - 1.0).abs() < 1e-12 {
        writeln!(file, "cellsize {}", step.x)?;
    } else {
        writeln!(file, "dx {}\ndy {}", step.x, step.y)?;
    }
    let nodata = if map.samples.values().contains(&DEFAULT_NODATA) { f32::MIN } else { DEFAULT_NODATA };
    writeln!(file, "NODATA_value {}", Number(nodata))?;
    for row in map.rows(progress) {
        for (column, &height) in row.iter().enumerate() {
            let end = if column + 1 == row.len() { '\n' } else { ' ' };
            write!(file, "{}{end}", Number(if height.is_nan() { nodata } else { height }))?;
        }
    }
    Ok(ExportLosses {
        spacing: Georeference::unprojected(place.transform, size).spacing(size),
        coordinates: if loses_rotation { KeptCoordinates::Unrotated } else { KeptCoordinates::WithoutSystem },
        invents_spacing: map.place.is_none(),
        ..ExportLosses::default()
    })
}

/// Displays in the fewest digits that read back exactly, and never as an integer too large for 32 bits.
struct Number(f32);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.abs() < 1e7 { write!(f, "{}", self.0) } else { write!(f, "{:.9e}", self.0) }
    }
}
