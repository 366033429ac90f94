//! Large voids in the picture.

use std::fs;

use crate::command_line::{drumlin, folder, report};

#[test]
fn a_large_void_is_grey_and_a_hole_is_land_in_memory_and_streamed_near_and_far() {
    const SIDE: u32 = 1500;
    let folder = folder();
    let height = |x: u32, y: u32| {
        if x > 750 || (x / 12, y / 12) == (50, 62) { f32::NAN } else { (y / 9) as f32 + 5.0 }
    };
    let floats = (0..SIDE * SIDE).flat_map(|index| height(index % SIDE, index / SIDE).to_le_bytes());
    fs::write(folder.path().join("a.r32"), Vec::from_iter(floats)).unwrap();
    drumlin(folder.path(), "convert a.r32 a.drum --spacing 1").assert().success();
    for land in ["a.r32 --spacing 1", "a.drum", "a.drum --mode quadtree"] {
        // The hole is 144 west of the void's edge, and so a third of the way across the nearer view.
        for (above, land_at) in [(560, 50), (3000, 70)] {
            report(
                folder.path(),
                &format!("{land} --shade texture --camera 750,{above},750,750,0,750 --screenshot a.png"),
            );
            let picture = image::open(folder.path().join("a.png")).unwrap().into_rgb8();
            let is_grey =
                |x| picture.get_pixel(x, 45).0.iter().zip([150, 150, 156]).all(|(a, b)| a.abs_diff(b) < 3);
            assert!((83..95).all(is_grey) && !(land_at..77).any(is_grey), "{land} from {above}");
        }
    }
}
