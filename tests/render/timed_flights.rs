//! `--duration` and `--fps`.

use std::fs;

use crate::command_line::{folder, report};

#[test]
fn a_timed_flight_has_its_frames_and_goes_between_its_poses() {
    let folder = folder();
    fs::write(folder.path().join("path.txt"), "0 40 70 16 0 16\n40 40 70 16 0 16").unwrap();
    let run = |arguments: &str| {
        let frames =
            report(folder.path(), &format!("map.raw --shade mask --screenshot a.png {arguments}"))["frames"]
                .clone();
        (frames.as_u64().unwrap(), fs::read(folder.path().join("a.png")).unwrap())
    };
    let [middle, end] = [20, 40].map(|x| run(&format!("--camera {x},40,70,16,0,16")).1);
    assert!(middle != end);
    assert!(run("--path path.txt --duration 0.5") == (15, end.clone()));
    assert!(run("--path path.txt --duration 3 --fps 3 --frames 5") == (5, middle));
    assert!(run("--path path.txt --frames 2") == (2, end));
    assert_eq!(run("--duration 2 --fps 2").0, 4);
}

#[test]
fn a_run_by_the_clock_draws_a_frame_however_short_it_is() {
    assert!(report(folder().path(), "map.raw --duration 1e-300")["frames"].as_u64() >= Some(1));
}
