//! Binary STL, for printing: x east, y north, z up, with the solid's corner at the origin.

use std::io::{self, Write};

use glam::DVec3;

use crate::mesh::Model;

/// `millimetres` is the printed length of one world unit.
pub(super) fn write(mut file: impl Write, model: &Model, millimetres: f64) -> io::Result<()> {
    // A title that began with "solid" would be taken for the text form.
    write!(file, "{:80}", "drumlin terrain, in millimetres")?;
    file.write_all(&u32::try_from(model.triangles.len()).map_err(io::Error::other)?.to_le_bytes())?;
    let (min, max) = model.bounds();
    let on_bed = |at: DVec3| DVec3::new(at.x - min.x, max.z - at.z, at.y - min.y) * millimetres;
    for triangle in &model.triangles {
        let [a, b, c] = triangle.map(|index| on_bed(model.positions[index as usize]));
        for vector in [(b - a).cross(c - a).normalize_or_zero(), a, b, c] {
            file.write_all(vector.as_vec3().to_array().map(f32::to_le_bytes).as_flattened())?;
        }
        file.write_all(&[0; 2])?;
    }
    Ok(())
}
