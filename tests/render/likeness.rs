//! How like the full grid's picture `adaptive`'s is, at default settings.

use image::RgbImage;

use crate::command_line::{drumlin, folder};

/// Views, and the mean difference that version 0.1.0 had in each, in levels of 255.
const VIEWS: [(&str, f64); 5] = [
    ("--sun 265,30", 1.139),
    ("--camera 5000,1500,11500,6000,0,7000", 1.177),
    ("--camera 3000,1200,3000,8000,300,8000", 1.031),
    ("noise:5:601 --camera 1000,1200,6000,3000,300,3000", 0.597),
    ("noise:9:1025 --camera 1000,1500,9000,5000,300,5000", 0.791),
];

fn mean_difference(a: &[u8], b: &[u8]) -> f64 {
    a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

/// The mean difference between pixels side by side.
fn sharpness(picture: &RgbImage) -> f64 {
    picture.chunks(3 * picture.width() as usize).map(|row| mean_difference(row, &row[3..])).sum()
}

#[test]
fn adaptive_is_close_to_the_full_grid_and_no_blurrier() {
    for (view, most) in VIEWS {
        let [full, adaptive] = ["strip", "adaptive"].map(|mode| {
            let folder = folder();
            let rest = "--step 1 --headless --window 640x360 --screenshot a.png";
            drumlin(folder.path(), &format!("{view} --mode {mode} {rest}")).assert().success();
            image::open(folder.path().join("a.png")).unwrap().into_rgb8()
        });
        let difference = mean_difference(&full, &adaptive);
        let sharpness = sharpness(&adaptive) / sharpness(&full);
        assert!(
            difference <= most && sharpness > 0.98,
            "{view}: {difference} apart, and {sharpness} as sharp"
        );
    }
}
