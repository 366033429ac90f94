//! Wavefront OBJ.

use std::io::{self, Write};

use glam::Vec3;

use crate::mesh::Model;

pub(super) fn write(mut file: impl Write, model: &Model) -> io::Result<()> {
    writeln!(file, "# x east, y up, z south\no terrain")?;
    for Vec3 { x, y, z } in model.positions.iter().map(|position| position.as_vec3()) {
        writeln!(file, "v {x} {y} {z}")?;
    }
    for uv in model.texture_coordinates() {
        // Here an image's bottom row is at 0.
        writeln!(file, "vt {} {}", uv.x, 1.0 - uv.y)?;
    }
    for Vec3 { x, y, z } in model.normals() {
        writeln!(file, "vn {x:.4} {y:.4} {z:.4}")?;
    }
    for [a, b, c] in model.triangles.iter().map(|triangle| triangle.map(|index| index + 1)) {
        writeln!(file, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")?;
    }
    Ok(())
}
