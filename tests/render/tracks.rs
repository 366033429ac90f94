//! Lines and labels on the land.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use drumlin::glam::{DVec2, DVec3, UVec2};
use drumlin::{
    Brush, Camera, Grid, Land, Line, Mode, Resolution, Scale, Settings, Shade, Terrain, Tool, Tracks,
    Waypoint,
};

use crate::command_line::{drumlin, folder, refusal};
use crate::lands::{Kind, RAGGED, above};
use crate::maps::{Sheet, differing, picture};
use crate::remote::Remote;
use crate::stage::{CORE, GLES, MALI400, Picture, VIEWPORT, differing_pixels, on_stage, settings};

const RED: [u8; 3] = [255, 0, 0];

fn line(points: &[[f64; 2]]) -> Arc<Tracks> {
    Tracks {
        lines: vec![Line { points: points.iter().map(|&point| point.into()).collect(), colour: RED }],
        ..Tracks::default()
    }
    .into()
}

/// On a mask, in pixels.
fn redness(pixels: impl Iterator<Item = [u8; 4]>) -> f64 {
    pixels.map(|[red, green, ..]| f64::from(red.saturating_sub(green)) / 255.0).sum()
}

fn red_in(picture: &Picture) -> f64 {
    redness(picture.values().iter().copied())
}

#[test]
fn a_line_is_whole_and_of_one_width_from_near_to_far_in_every_mode() {
    let heights =
        Grid::from_fn(UVec2::new(129, 1025), |at| 0.3 * at.x as f32 + 0.04 * (at.y as f32 / 3.0).sin());
    let land = Land::from(Terrain::new(heights, Scale::default()).unwrap());
    for driver in [MALI400, CORE] {
        on_stage(driver, VIEWPORT, |stage| {
            for mode in Mode::ALL.into_iter().filter(|&mode| stage.supports(mode)) {
                let resolution =
                    Resolution::Step(if mode == Mode::Strip { 16 } else { 1 }.try_into().unwrap());
                let mut renderer =
                    stage.renderer(&land, Settings { resolution, ..settings(mode, Shade::Mask) });
                renderer.set_tracks(line(&[[64.0, 2000.0], [64.0, -2000.0]])).unwrap();
                for (height, step) in [(2.0, 0.0), (2.0, 0.37), (30.0, 0.0)] {
                    let eye = above(&land, [0.5, 0.95], height) - DVec3::Z * step;
                    let (picture, _) = stage.draw(
                        &mut renderer,
                        &Camera::looking_at(eye, eye - DVec3::Z, VIEWPORT).clipped_to(&land),
                    );
                    let widths =
                        Vec::from_iter((97..VIEWPORT.y).map(|row| redness(picture.row(row).iter().copied())));
                    assert!(
                        widths.iter().all(|width| (2.7..3.9).contains(width)),
                        "{mode} from {height}: {widths:?}"
                    );
                }
            }
        });
    }
}

#[test]
fn coarse_land_never_buries_a_line_seen_from_above() {
    let land = Kind::Spikes.of(RAGGED);
    let camera = Camera::looking_at(above(&land, [0.5; 2], 900.0), above(&land, [0.5; 2], 0.0), VIEWPORT)
        .clipped_to(&land);
    on_stage(GLES, VIEWPORT, |stage| {
        let mut renderer =
            stage.renderer(&land, Settings { error: 4.0, ..settings(Mode::Adaptive, Shade::Mask) });
        renderer.set_tracks(line(&[[310.0, 0.0], [310.0, 655.0]])).unwrap();
        let (picture, _) = stage.draw(&mut renderer, &camera);
        assert!((40..140).all(|row| redness(picture.row(row).iter().copied()) > 2.7));
    });
}

#[test]
fn a_hill_hides_a_line_and_a_label_until_it_is_dug_away() {
    let heights = Grid::from_fn(UVec2::splat(257), |at| if (120..136).contains(&at.y) { 40.0 } else { 0.0 });
    let land = Land::from(Terrain::new(heights, Scale::default()).unwrap());
    let camera = Camera::looking_at(DVec3::new(128.0, 20.0, 250.0), DVec3::new(128.0, 0.0, 0.0), VIEWPORT)
        .clipped_to(&land);
    on_stage(GLES, VIEWPORT, |stage| {
        let mut renderer = stage.renderer(&land, settings(Mode::Adaptive, Shade::Mask));
        let waypoint = Waypoint { place: DVec2::new(128.0, 40.0), name: "Эльбрус".into() };
        let both = Arc::new(Tracks {
            waypoints: vec![waypoint],
            ..(*line(&[[100.0, 60.0], [156.0, 60.0]])).clone()
        });
        for is_dug in [false, true] {
            renderer.set_tracks(Arc::default()).unwrap();
            let bare = stage.draw(&mut renderer, &camera).0;
            renderer.set_tracks(both.clone()).unwrap();
            let marked = stage.draw(&mut renderer, &camera).0;
            let changed = differing_pixels(&bare, &marked, 8);
            let red = red_in(&marked);
            assert!(if is_dug { changed > 500 && red > 100.0 } else { changed == 0 }, "{changed} and {red}");
            land.sculpt(&Brush {
                centre: DVec2::splat(128.0),
                radius: 90.0,
                tool: Tool::Flatten { height: 0.0, share: 1.0 },
            })
            .unwrap();
        }
        // The line must rise with the ground.
        land.sculpt(&Brush { centre: DVec2::new(128.0, 60.0), radius: 60.0, tool: Tool::Raise(15.0) })
            .unwrap();
        assert!(red_in(&stage.draw(&mut renderer, &camera).0) > 100.0);
    });
}

#[test]
fn scattered_tracks_do_not_read_the_tiles_of_streamed_land_over_and_over() {
    // This is twice as many tiles as a land holds at once.
    const TILES: usize = 16 * 16;
    let heights = Grid::from_fn(UVec2::splat(4097), |at| (at.x % 64 + at.y % 32) as f32 / 20.0);
    let (remote, land) = Remote::of(Terrain::new(heights, Scale::default()).unwrap().into(), Duration::ZERO);
    let places = (0..2000).map(|i| (DVec2::new(0.618_034, 0.754_878) * f64::from(i)).fract() * 4090.0);
    let lines = places.clone().map(|place| Line { points: vec![place, place + 3.0], colour: RED });
    let waypoints = places.map(|place| Waypoint { place, name: String::new() });
    let tracks = Tracks { lines: lines.collect(), waypoints: waypoints.collect() };
    let camera = Camera::overlooking(&land, VIEWPORT);
    on_stage(GLES, VIEWPORT, |stage| {
        let mut renderer = stage.renderer(&land, settings(Mode::Adaptive, Shade::Mask));
        renderer.set_tracks(tracks.clone().into()).unwrap();
        assert!(red_in(&stage.draw(&mut renderer, &camera).0) > 100.0);
    });
    let calls = remote.calls.lock().unwrap();
    let regions = calls.iter().filter_map(|(_, region)| *region);
    let reads = regions.filter(|region| region.cells() == UVec2::splat(256)).count();
    // Each is read for the lines, for the waypoints, and for the lines of sight.
    assert!((TILES..4 * TILES).contains(&reads), "{reads}");
}

const GPX: &str = r#"<?xml version="1.0"?><gpx xmlns="http://www.topografix.com/GPX/1/1">
<wpt lat="60.01" lon="15.01"><name>A &amp; B</name></wpt>
<trk><trkseg><trkpt lat="59.98" lon="14.96"/><trkpt lat="60" lon="15"><ele>9</ele></trkpt><trkpt lat="60.02" lon="15.2"/></trkseg></trk></gpx>"#;
const GEOJSON: &str = r#"{"type": "FeatureCollection", "features": [
{"type": "Feature", "properties": {"NAME": "A & B"}, "geometry": {"type": "Point", "coordinates": [15.01, 60.01, 5]}},
{"type": "Feature", "properties": null, "geometry": null},
{"type": "Feature", "geometry": {"type": "MultiLineString", "coordinates": [[[14.96, 59.98], [15, 60], [15.2, 60.02]]]}}]}"#;

#[test]
fn gpx_and_geojson_draw_the_same_and_the_flight_keeps_the_line_in_view() {
    let folder = folder();
    Sheet::UTM.write(folder.path(), "a.tif", |sample| {
        700.0 + 400.0 * (sample.x / 9.0).sin() * (sample.y / 13.0).cos()
    });
    fs::write(folder.path().join("a.gpx"), format!("\u{feff}{}", GPX.replace('\n', "\r\n"))).unwrap();
    fs::write(folder.path().join("a.json"), GEOJSON).unwrap();
    let [bare, gpx, geojson] = ["", " --track a.gpx", " --track a.json"]
        .map(|track| picture(folder.path(), &format!("a.tif --ortho --window 300x300{track}")));
    assert!(differing(&gpx, &geojson, 0) == 0 && differing(&gpx, &bare, 30) > 1000);
    assert_eq!(gpx.get_pixel(150, 150).0, Line::COLOUR);

    drumlin(
        folder.path(),
        "a.tif --track a.gpx --follow --frames 12 --window 160x90 --headless --screenshot f%d.png",
    )
    .assert()
    .success();
    for frame in 0..12 {
        let picture = image::open(folder.path().join(format!("f{frame}.png"))).unwrap().into_rgb8();
        assert!(picture.pixels().filter(|pixel| pixel.0 == Line::COLOUR).count() > 20, "frame {frame}");
    }
}

#[test]
fn a_track_that_cannot_be_used_is_refused_with_the_cause() {
    let folder = folder();
    Sheet::UTM.write(folder.path(), "a.tif", |_| 5.0);
    let point = |coordinates: &str| format!(r#"{{"type": "Point", "coordinates": {coordinates}}}"#);
    for (text, options, words) in [
        (String::new(), "a.tif", "the file is empty"),
        ("<gpx><trk><trkseg/></trk></gpx>".into(), "a.tif", "no waypoints, and no line"),
        (GPX[..90].into(), "a.tif", "damaged or cut off"),
        (GEOJSON[..200].into(), "a.tif", "damaged or cut off"),
        (GPX.replace("lat=\"", "lat=\"N"), "a.tif", "line 2: a point needs a lat"),
        ("<svg/>".into(), "a.tif", "a track in XML whose root is <svg> is not supported"),
        (format!("<gpx>{}", "<a>".repeat(200_000)), "a.tif", "damaged or cut off"),
        ("60,15".into(), "a.tif", "convert it with: ogr2ogr"),
        (point("[15]"), "a.tif", "a position is not two numbers"),
        (point("[500000, 6650000]"), "a.tif", "are not degrees"),
        (point("[60, 15]"), "a.tif", "seem to be swapped"),
        (point("[15, 61]"), "a.tif", "none of it is on the map"),
        (point("[15, 60]"), "a.tif --follow", "--follow needs a line"),
        (GPX.into(), "map.raw", "no place on a planet"),
    ] {
        fs::write(folder.path().join("track"), &text).unwrap();
        let message = refusal(&mut drumlin(folder.path(), &format!("{options} --track track --headless")), 1);
        assert!(message.contains(words), "{text:.80}: {message}");
    }
}

#[test]
fn a_line_may_come_from_far_off_and_go_the_short_way_round() {
    let folder = folder();
    let folder = folder.path();
    let lines_of = |map: &str, points: &str| {
        let empty = r#"{"type":"LineString","coordinates":[]}{"type":"Point","coordinates":[]}"#;
        fs::write(
            folder.join("a.json"),
            format!(r#"{empty}{{"type":"LineString","coordinates":[{points}]}}"#),
        )
        .unwrap();
        let map =
            drumlin::formats::open_land(&folder.join(map), &Default::default(), &Default::default()).unwrap();
        drumlin::formats::read_tracks(&folder.join("a.json"), &map)
            .map(|file| (file.tracks.lines, map.land.bounds().max))
    };
    Sheet::UTM.write(folder, "a.tif", |_| 5.0);
    let (lines, corner) = lines_of("a.tif", "[15,20],[15,89]").unwrap();
    assert!(lines[0].points[0].distance(*lines[0].points.last().unwrap()) > 0.99 * corner.z);

    let globe = Sheet { epsg: 4326, first: DVec2::new(-180.0, 60.0), step: 1.0, size: UVec2::new(361, 121) };
    globe.write(folder, "globe.tif", |_| 5.0);
    let (lines, corner) = lines_of("globe.tif", "[178,-17],[-178,-17]").unwrap();
    let length: f64 =
        lines.iter().flat_map(|line| line.points.windows(2)).map(|ends| ends[0].distance(ends[1])).sum();
    assert!((length / corner.x * 360.0 - 4.0).abs() < 0.01);

    let refused = lines_of("a.tif", &["[15,60],[15,-60]"; 30_000].join(",")).err().unwrap();
    assert!(refused.to_string().contains("1,000,000 points"), "{refused}");
}
