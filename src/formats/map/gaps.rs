//! Gaps: the voids that are too large to pass for land. They are filled like the rest, so that every sample has a
//! height, but are cut out of the picture and of exports.

use glam::{IVec2, UVec2};

use crate::terrain::VoidMask;

/// A void of more samples than this is a gap. So is one of more than a hundredth of a small map.
const MAX_FILLED: u64 = 400;
/// One that reaches the edge is outside the survey, unless it is as small as this.
const MAX_FILLED_AT_EDGE: u64 = 16;

/// `size` is that of the grid that the voids are of. `None` if all of them are small.
pub(crate) fn find_gaps(voids: &VoidMask, size: UVec2) -> Option<VoidMask> {
    let most = (size.as_u64vec2().element_product() / 100).clamp(MAX_FILLED_AT_EDGE, MAX_FILLED) as usize;
    let mut unseen = voids.clone();
    let mut gaps = VoidMask::empty(size);
    let mut found = Vec::new();
    voids.for_each(|start| {
        if !unseen.contains(start) {
            return;
        }
        unseen.set(start, false);
        found.clear();
        found.push(start);
        // The search stops once it knows, and a later one carries on from beside what this marks.
        let mut searched = 0;
        let mut is_gap = false;
        let mut is_at_edge = false;
        while !is_gap && let Some(&at) = found.get(searched) {
            for step in [IVec2::NEG_X, IVec2::NEG_Y, IVec2::X, IVec2::Y] {
                match at.checked_add_signed(step).filter(|next| next.cmplt(size).all()) {
                    None => is_at_edge = true,
                    Some(next) if gaps.contains(next) => is_gap = true,
                    Some(next) if unseen.contains(next) => {
                        unseen.set(next, false);
                        found.push(next);
                    }
                    Some(_) => {}
                }
            }
            is_gap |= found.len() > if is_at_edge { MAX_FILLED_AT_EDGE as usize } else { most };
            searched += 1;
        }
        found.iter().for_each(|&at| gaps.set(at, is_gap));
    });
    (gaps.count() > 0).then_some(gaps)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::{Grid, coordinates};

    #[test]
    fn large_voids_and_those_at_the_edge_are_gaps_and_holes_are_not() {
        let size = UVec2::new(300, 200);
        let near = |at: UVec2, x: f32, y: f32, radius: f32| at.as_vec2().distance([x, y].into()) < radius;
        let is_gap = |at: UVec2| {
            (near(at, 80.0, 90.0, 60.0) && !near(at, 80.0, 90.0, 57.0)) || near(at, 299.0, 9.0, 6.0)
        };
        let is_hole = |at: UVec2| near(at, 80.0, 90.0, 11.0) || near(at, 200.0, 199.0, 2.0);
        let voids = VoidMask::from_flags(&Grid::from_fn(size, |at| is_gap(at) || is_hole(at)));
        let gaps = find_gaps(&voids, size).unwrap();
        assert!(coordinates(size).all(|at| gaps.contains(at) == is_gap(at)));
        assert_eq!(find_gaps(&VoidMask::from_flags(&Grid::from_fn(size, is_hole)), size), None);
    }
}
