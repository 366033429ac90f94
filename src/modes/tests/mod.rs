//! Properties of every mesh, checked by means that share no code with the meshers.

mod error;
mod watertight;

use std::collections::HashMap;

use glam::{DVec2, UVec2};

use crate::terrain::{Region, Terrain, coordinates};

type Triangle = [UVec2; 3];

/// Twice the area, positive if anticlockwise seen from above.
fn area([a, b, c]: [DVec2; 3]) -> f64 {
    (c - a).perp_dot(b - a)
}

/// The furthest that triangles through the terrain's samples are from it: at every sample under them, and
/// wherever one of their edges crosses a column, a row or a diagonal.
fn true_error(terrain: &Terrain, triangles: impl IntoIterator<Item = Triangle>) -> f64 {
    let ground = |at: DVec2| terrain.surface().height_at(at);
    let mut worst = 0.0_f64;
    for triangle in triangles {
        let corners @ [a, b, c] = triangle.map(|corner| corner.as_dvec2());
        if area(corners) == 0.0 {
            continue;
        }
        let low = a.min(b).min(c).as_uvec2();
        let high = a.max(b).max(c).as_uvec2();
        for sample in coordinates(high - low + 1).map(|at| (low + at).as_dvec2()) {
            let weights =
                [[sample, b, c], [a, sample, c], [a, b, sample]].map(|part| area(part) / area(corners));
            if weights.iter().all(|&weight| weight >= 0.0) {
                let height: f64 =
                    weights.iter().zip(corners).map(|(weight, corner)| weight * ground(corner)).sum();
                worst = worst.max((height - ground(sample)).abs());
            }
        }
        for (from, to) in [(a, b), (b, c), (c, a)] {
            for family in [DVec2::X, DVec2::Y, DVec2::ONE] {
                let lines = family.dot(to - from).abs();
                for along in (1..lines as u32).map(|line| f64::from(line) / lines) {
                    let height = ground(from) + (ground(to) - ground(from)) * along;
                    worst = worst.max((height - ground(from.lerp(to, along))).abs());
                }
            }
        }
    }
    worst
}

/// The triangles cover the region exactly once, all face up, and meet edge to edge. Collapsed ones are
/// passed over, and the rest counted.
fn assert_watertight(region: Region, triangles: impl IntoIterator<Item = Triangle>) -> u64 {
    let mut covered = 0.0;
    let mut count = 0;
    let mut edges = HashMap::new();
    for triangle @ [a, b, c] in triangles.into_iter().filter(|[a, b, c]| a != b && b != c && c != a) {
        let area = area(triangle.map(|corner| corner.as_dvec2()));
        assert!(area > 0.0, "{triangle:?} does not face up");
        covered += area;
        count += 1;
        for edge in [(a, b), (b, c), (c, a)] {
            assert!(edges.insert(edge, ()).is_none(), "{edge:?} is used twice");
        }
    }
    assert_eq!(covered, 2.0 * f64::from(region.cells().element_product()));
    for &(from, to) in edges.keys() {
        let on_rim = (from.cmpeq(to) & (from.cmpeq(region.first) | from.cmpeq(region.last))).any();
        assert!(on_rim || edges.contains_key(&(to, from)), "there is a crack from {from} to {to}");
    }
    count
}
