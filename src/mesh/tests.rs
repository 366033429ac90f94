//! Strips, their bands, and the globe.

use std::collections::HashSet;

use glam::UVec2;
use proptest::prelude::*;

use crate::mesh::lattice::{Lattice, grid_triangles};
use crate::mesh::strip::GridStrip;
use crate::terrain::{land, seeded};

/// The strip's triangles as GL winds them, less those that repeat an index.
fn unrolled(strip: GridStrip) -> Vec<[u32; 3]> {
    let indices: Vec<u32> = strip.indices().collect();
    assert_eq!(indices.len() as u64, strip.index_count());
    let wound = indices
        .windows(3)
        .enumerate()
        .map(|(i, t)| if i % 2 == 0 { [t[0], t[1], t[2]] } else { [t[1], t[0], t[2]] });
    wound.filter(|[a, b, c]| a != b && b != c && c != a).collect()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_strip_makes_the_grid_triangles(columns in 2..30_u32, rows in 2..30_u32) {
        let strip = GridStrip::new(columns, rows).unwrap();
        let expected = grid_triangles(strip.size() - 1).map(|corners| corners.map(|at| at.y * columns + at.x));
        prop_assert_eq!(unrolled(strip), expected.collect::<Vec<_>>());
        prop_assert_eq!(unrolled(strip).len() as u64, strip.triangle_count());
    }

    #[test]
    fn a_strip_from_a_count_is_near_it_and_near_square(wanted in prop_oneof![0..300_u32, any::<u32>()]) {
        let strip = GridStrip::with_triangles(wanted);
        let cells = strip.size() - 1;
        prop_assert!(strip.triangle_count().abs_diff(wanted.max(2).into()) <= cells.y.into());
        prop_assert!(cells.max_element() <= cells.min_element() * 5 / 4 + 3);
    }

    #[test]
    fn bands_cover_the_lattice_and_fit_16_bits(columns in prop_oneof![1..3000_u32, 30_000..65_535_u32], rows in 1..3000_u32) {
        let cells = UVec2::new(columns, rows);
        let bands: Vec<_> = Lattice::every(1, cells).bands(1 << 16).collect();
        prop_assert!(bands.iter().all(|band| (band.cells() + 1).element_product() <= 1 << 16));
        prop_assert_eq!(bands.iter().map(|band| band.cells().element_product()).sum::<u32>(), cells.element_product());
        if let Some(rows_a_band @ 1..) = ((1 << 16) / (columns + 1)).checked_sub(1) {
            prop_assert!(bands.len() as u32 <= rows.div_ceil(rows_a_band));
        }
    }

    #[test]
    fn a_globe_is_closed_and_faces_out(terrain in land(20), columns in 4..30_u32, rows in 3..30_u32) {
        let strip = GridStrip::new(columns, rows).unwrap();
        let vertices = strip.sphere_vertices(&terrain, 0.1);
        prop_assert!(vertices.iter().all(|vertex| (0.9999..1.1001).contains(&vertex.position.length())));
        prop_assert!(vertices.iter().all(|vertex| vertex.normal.is_normalized() && vertex.normal.dot(vertex.position) > 0.0));
        let mut edges = HashSet::new();
        for triangle in unrolled(strip) {
            let [a, b, c] = triangle.map(|index| vertices[index as usize].position);
            if a != b && b != c && c != a {
                prop_assert!((b - a).cross(c - a).dot(a + b + c) > 0.0);
                edges.extend([[a, b], [b, c], [c, a]].map(|ends| ends.map(|end| end.to_array().map(f32::to_bits))));
            }
        }
        prop_assert!(edges.iter().all(|&[from, to]| edges.contains(&[to, from])));
    }
}

#[test]
fn a_strip_needs_a_cell_and_indices_that_fit() {
    assert_eq!(
        [(1, 5), (5, 0), (65_536, 65_536)].map(|(columns, rows)| GridStrip::new(columns, rows)),
        [None; 3]
    );
}
