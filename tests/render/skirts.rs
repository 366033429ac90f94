//! The error promise from beside and beneath the map, where the skirts of `adaptive` show.

use drumlin::glam::{DQuat, DVec3};
use drumlin::{Camera, Land, Mode, Settings, Shade};

use crate::lands::{Kind, RAGGED};
use crate::oracle::{DEPTH_RESOLUTION, surface_offset};
use crate::stage::{GL, VIEWPORT, on_stage, settings};

const ERROR: f64 = 3.0;

/// The view with this number. Its eye is within half the map's size of the land, on any side.
fn random_view(land: &Land, number: u64) -> Camera {
    let mut state = number;
    let mut roll = || {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (state ^ state >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (mixed ^ mixed >> 29).wrapping_mul(0x94d0_49bb_1331_11eb) as f64 / u64::MAX as f64
    };
    let map = land.bounds();
    let eye = map.min + map.size() * (2.0 * DVec3::new(roll(), roll(), roll()) - 0.5);
    let target = map.min + map.size() * DVec3::new(roll(), roll(), roll());
    Camera::looking_at(eye, target, VIEWPORT).clipped_to(land)
}

/// The views in which a pixel is off by more than the error, with the most that it is off by. Each is turned by `turn`.
fn broken_views(kind: Kind, numbers: &[u64], turn: DQuat) -> Vec<(u64, f64)> {
    let land = kind.of(RAGGED);
    on_stage(GL, VIEWPORT, |stage| {
        let mut renderer =
            stage.renderer(&land, Settings { error: ERROR, ..settings(Mode::Adaptive, Shade::Mask) });
        let mut broken = Vec::new();
        for &number in numbers {
            let mut camera = random_view(&land, number);
            camera.rotation *= turn;
            let offset = surface_offset(&land, &camera, &stage.depths(&mut renderer, &camera));
            if offset > ERROR + DEPTH_RESOLUTION {
                broken.push((number, offset));
            }
        }
        broken
    })
}

#[test]
fn a_hem_does_not_lean_under_the_side_of_a_pit() {
    assert_eq!(broken_views(Kind::Spikes, &[40, 69, 159, 338, 1583, 1662], DQuat::IDENTITY), []);
}

#[test]
fn the_near_end_of_a_skirt_does_not_hang_by_the_error_of_a_far_neighbour() {
    assert_eq!(broken_views(Kind::Spikes, &[194], DQuat::IDENTITY), []);
}

/// A rasteriser rounds corners to a fraction of a pixel. So a triangle that is seen edge-on can cover a pixel's centre that
/// it truly misses, and there it writes the depth of its plane, far past its edge. The full-resolution mesh does that too.
/// The least turn takes such a pixel off its triangle, while one of a mesh that is out of place stays.
#[test]
#[ignore = "takes minutes"]
fn the_promise_holds_in_thousands_of_random_views() {
    // None, and a fiftieth of a pixel in two directions, since one may run along the triangle.
    let turns = [DVec3::ZERO, DVec3::new(1e-4, 0.7e-4, 0.0), DVec3::new(-0.7e-4, 1e-4, 0.0)]
        .map(DQuat::from_scaled_axis);
    for kind in [Kind::Cliffs, Kind::Spikes] {
        let land = kind.of(RAGGED);
        // With the eye at the very ground, 24 bits cannot hold the depth of what is far off.
        let has_precise_depth = |&number: &u64| random_view(&land, number).near > 0.1;
        let mut suspects = Vec::from_iter((0..4000).filter(has_precise_depth));
        for turn in turns {
            suspects = broken_views(kind, &suspects, turn).into_iter().map(|(number, _)| number).collect();
            println!("{kind:?}: {suspects:?}");
        }
        assert_eq!(suspects, [0; 0]);
    }
}
