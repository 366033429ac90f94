//! Every frame, videos, and pictures larger than the device's.

use std::fs;

use crate::command_line::{drumlin, folder, refusal};
use crate::maps::{Sheet, differing, picture, tool};

const POSES: [&str; 3] = ["16,30,60,16,0,16", "60,30,16,16,0,16", "-20,20,16,16,0,16"];

#[test]
fn one_run_saves_each_frame_as_a_run_of_its_own_would() {
    let folder = folder();
    fs::write(folder.path().join("path.txt"), POSES.join("\n")).unwrap();
    let flight = "map.raw --path path.txt --water none --window 161x91 --headless";
    drumlin(folder.path(), &format!("{flight} --screenshot 50%-%03d.png --video a.mp4 --fps 5"))
        .assert()
        .success();
    let stream = tool(
        folder.path(),
        "ffprobe -v error -show_entries stream=width,height,nb_frames,r_frame_rate -of csv=p=0 a.mp4",
    );
    assert_eq!(stream.trim(), "162,92,5/1,3");
    tool(folder.path(), "ffmpeg -v error -i a.mp4 -s 161x91 video-%d.png");
    let open = |name: String| image::open(folder.path().join(name)).unwrap().into_rgb8();
    for (frame, pose) in POSES.iter().enumerate() {
        let alone = picture(folder.path(), &format!("map.raw --camera {pose} --water none --window 161x91"));
        assert_eq!(differing(&open(format!("50%-00{frame}.png")), &alone, 0), 0);
        assert!(differing(&open(format!("video-{}.png", frame + 1)), &alone, 24) < 600);
    }
    assert!(!folder.path().join("50%-003.png").exists());
}

#[test]
fn a_film_that_fails_replaces_nothing() {
    let folder = folder();
    let folder = folder.path();
    drumlin(folder, "convert map.raw f2.png").assert().success();
    let message = refusal(&mut drumlin(folder, "map.raw --frames 3 --headless --screenshot f%d.png"), 1);
    assert!(
        message.contains("f2.png: it is not a screenshot") && !folder.join("f0.png").exists(),
        "{message}"
    );

    fs::write(folder.join("a.mp4"), "old").unwrap();
    assert!(
        refusal(&mut drumlin(folder, "map.raw --look 90 --headless --video a.mp4 --force"), 1)
            .contains("is still")
    );
    let film = "map.raw --frames 3 --headless --window 64x48 --video a.mp4 --force";
    assert!(refusal(drumlin(folder, film).env("PATH", folder), 1).contains("--video needs ffmpeg"));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("/bin/false", folder.join("ffmpeg")).unwrap();
        assert!(refusal(drumlin(folder, film).env("PATH", folder), 1).contains("ffmpeg says"));
    }
    assert_eq!(fs::read(folder.join("a.mp4")).unwrap(), b"old");
}

#[test]
fn a_poster_in_parts_is_the_picture_that_a_large_device_draws_whole() {
    let folder = folder();
    Sheet::UTM.write(folder.path(), "a.tif", |sample| {
        700.0 + 400.0 * (sample.x / 19.0).sin() * (sample.y / 23.0).cos()
    });
    let track = r#"{"type":"Feature","properties":{"name":"Across a seam"},"geometry":{"type":"GeometryCollection","geometries":[
        {"type":"Point","coordinates":[15,60.001]},{"type":"LineString","coordinates":[[14.95,60],[15.05,60.001]]}]}}"#;
    fs::write(folder.path().join("a.json"), track).unwrap();
    let view = "a.tif --at 59.98,15,1500 --look 0,-14 --fov 40 --track a.json --mode strip --no-detail";
    // The first is the widest that is drawn whole. The second has a column more at each side.
    let whole = picture(folder.path(), &format!("{view} --window 2048x1100"));
    let parts = picture(folder.path(), &format!("{view} --window 2050x1100 --emulate pi3"));
    assert!(differing(&image::imageops::crop_imm(&parts, 1, 0, 2048, 1100).to_image(), &whole, 12) < 100);
}
