//! Brushes that are about as wide as a cell, or narrower.

use drumlin::glam::{DVec2, UVec2};
use drumlin::{Brush, Grid, Land, Scale, Terrain, Tool};

fn level_land(spacing: DVec2) -> Land {
    let scale = Scale { spacing, ..Scale::default() };
    Terrain::new(Grid::filled(UVec2::splat(17), 0.0), scale).unwrap().into()
}

#[test]
fn a_crater_as_wide_as_a_cell_digs_between_the_samples() {
    let land = level_land(DVec2::splat(12.0));
    let centre = DVec2::splat(102.0);
    land.sculpt(&Brush { centre, radius: 12.0, tool: Tool::Crater(3.0) }).unwrap();
    let height = land.height_at(centre).unwrap();
    assert!(height < -0.5, "its centre is at {height}");
}

#[test]
fn no_brush_moves_its_centre_the_wrong_way_or_too_far_and_each_can_be_undone() {
    let tools = [
        (Tool::Raise(3.0), 0.0..=3.0),
        (Tool::Lower(3.0), -3.0..=0.0),
        (Tool::Crater(3.0), -3.0..=0.0),
        (Tool::Flatten { height: 3.0, share: 1.0 }, 0.0..=3.0),
        (Tool::Smooth(1.0), 0.0..=0.0),
    ];
    for spacing in [DVec2::splat(12.0), DVec2::new(4.0, 12.0)] {
        let land = level_land(spacing);
        for (tool, allowed) in &tools {
            for radius in [1e-9, 1.0, 5.0, 6.0, 8.0, 9.0, 11.0, 12.0, 14.0, 17.0, 20.0, 30.0] {
                // Eighths of a cell, in the middle of the map and in its corner.
                for step in 0..128 {
                    let cell = f64::from(step / 64 * 8);
                    let centre = (cell + UVec2::new(step % 8, step / 8 % 8).as_dvec2() / 8.0) * spacing;
                    let brush = Brush { centre, radius, tool: *tool };
                    let undo = land.sculpt(&brush).unwrap();
                    let height = land.height_at(centre).unwrap();
                    assert!(allowed.contains(&height), "{brush:?} left {height} on cells of {spacing}");
                    land.undo(undo).unwrap();
                    assert_eq!(land.bounds().size().y, 0.0);
                }
            }
        }
    }
}
