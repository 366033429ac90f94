//! Latitude and longitude, against GDAL's.

use std::fs;

use drumlin::glam::{DVec2, UVec2};
use serde_json::Value;

use crate::command_line::{drumlin, folder, refusal};
use crate::maps::{Sheet, numbers, picture, tool};

#[test]
fn a_place_is_the_sample_that_gdallocationinfo_finds_in_each_system() {
    let folder = folder();
    // Each with a place near the map's middle. The last five are on datums 100 m or more from WGS 84.
    let systems = [
        (4326, [10.0, 47.0], 0.0003, [46.97, 10.03]),
        (32633, [497_000.0, 6_654_400.0], 30.0, [60.0, 15.0]),
        (3857, [-12_500_000.0, 4_330_000.0], 40.0, [36.184, -112.254]),
        (2227, [6_100_000.0, 2_000_000.0], 100.0, [37.452, -122.064]),
        (3031, [300_000.0, -1_300_000.0], 30.0, [-77.731, 166.909]),
        (27700, [213_000.0, 774_000.0], 30.0, [56.797, -5.004]),
        (2056, [2_614_000.0, 1_094_500.0], 30.0, [45.976, 7.658]),
        (28407, [7_784_000.0, 4_809_000.0], 30.0, [43.337, 42.537]),
        (26710, [570_000.0, 4_757_000.0], 30.0, [42.937, -122.107]),
        (4230, [-3.4, 37.1], 0.0003, [37.07, -3.37]),
    ];
    for (epsg, first, step, [latitude, longitude]) in systems {
        let sheet = Sheet { epsg, first: first.into(), step, size: UVec2::splat(201) };
        sheet.write(folder.path(), "a.tif", |sample| sample.x + 1000.0 * sample.y);
        // A .prj file of Esri's names its datum, and gives no shift.
        tool(folder.path(), "gdal_translate -q -of AAIGrid a.tif a.asc");
        let mut agreed = 0;
        for (file, nudge) in ["a.tif", "a.asc"]
            .into_iter()
            .flat_map(|file| (0..4).map(move |step| (file, 0.00137 * f64::from(step))))
        {
            let latitude = latitude + nudge;
            let longitude = longitude - nudge;
            let truly = numbers(&tool(
                folder.path(),
                &format!("gdallocationinfo -valonly -wgs84 a.tif {longitude} {latitude}"),
            ))[0];
            let run = drumlin(folder.path(), &format!("info {file} --json --at {latitude},{longitude}"))
                .assert()
                .success();
            let probe = &serde_json::from_slice::<Value>(&run.get_output().stdout).unwrap()["probes"][0];
            let found = DVec2::new(probe[0].as_f64().unwrap(), probe[1].as_f64().unwrap());
            let apart = (found - DVec2::new(truly % 1000.0, (truly / 1000.0).floor())).abs().max_element();
            // GDAL may have a better shift of a datum, by some metres.
            assert!(
                apart <= f64::from(matches!(epsg, 26710 | 4230)),
                "EPSG:{epsg}, {file}: {found} against {truly}"
            );
            agreed += usize::from(probe[2] == truly);
        }
        assert!(agreed >= 4, "EPSG:{epsg}");
    }
}

#[test]
fn the_eye_stands_at_the_place_and_faces_the_true_bearing() {
    let folder = folder();
    // 60 north and 21 east, where the grid is turned by 5.2 degrees. The mast is 2 km due east of there.
    let sheet = Sheet { first: DVec2::new(833_000.0, 6_669_000.0), ..Sheet::UTM };
    fs::write(folder.path().join("mast.json"), r#"{"type":"Point","coordinates":[21.0358,60]}"#).unwrap();
    let mast = tool(
        folder.path(),
        "ogr2ogr -f CSV -lco GEOMETRY=AS_XY -lco SEPARATOR=SPACE -t_srs EPSG:32633 /vsistdout/ mast.json",
    );
    let mast = DVec2::from_slice(&numbers(mast.lines().nth(1).unwrap()));
    sheet.write(folder.path(), "a.tif", |sample| {
        500.0 + (300.0 - 1.5 * sheet.coordinates(sample).distance(mast)).max(0.0)
    });
    let mask = picture(folder.path(), "a.tif --at 60,21 --look 90 --fov 20 --window 400x200 --shade mask");
    let (column, row, _) = mask.enumerate_pixels().find(|(.., pixel)| pixel[0] > 127).unwrap();
    assert!(column.abs_diff(200) <= 6 && (14..24).contains(&row), "the tip is at {column},{row}");
}

#[test]
fn the_sun_stands_at_the_true_bearing() {
    let folder = folder();
    // At 60 north and 21 east, the grid is turned by 5.2 degrees.
    Sheet { first: DVec2::new(833_000.0, 6_669_000.0), ..Sheet::UTM }
        .write(folder.path(), "a.tif", |_| 500.0);
    let sky = picture(folder.path(), "a.tif --at 60,21 --look 120,30 --sun 120,30 --fov 20 --window 200x200");
    let brightness = |x: u32| sky.get_pixel(x, 100).0.map(u32::from).iter().sum::<u32>();
    let brightest = (0..200).map(brightness).max();
    let disc = Vec::from_iter((0..200).filter(|&x| Some(brightness(x)) == brightest));
    assert!(disc[disc.len() / 2].abs_diff(100) <= 2, "{disc:?}");
}

#[test]
fn a_map_from_above_has_a_world_file_that_gdal_follows() {
    let folder = folder();
    Sheet::UTM.write(folder.path(), "a.tif", |sample| {
        if sample.distance(DVec2::new(150.0, 40.0)) < 3.0 { 100.0 } else { 0.0 }
    });
    fs::write(folder.path().join("a.txt"), "0 black\n100 white").unwrap();
    let mark = Sheet::UTM.coordinates(DVec2::new(150.0, 40.0));
    for view in ["", " --look 30", " --at 60.01,15.02,3000", " --crop 100,20,90,50"] {
        picture(
            folder.path(),
            &format!("a.tif --ortho --palette a.txt --shade texture --window 400x300{view}"),
        );
        let red = |east: f64| {
            let line = format!(
                "gdallocationinfo -valonly -b 1 -l_srs EPSG:32633 shot.png {} {}",
                mark.x + east,
                mark.y
            );
            numbers(&tool(folder.path(), &line))[0]
        };
        assert!(red(-40.0) > 200.0 && red(40.0) > 200.0 && red(130.0) < 40.0 && red(-130.0) < 40.0, "{view}");
    }
    picture(folder.path(), "a.tif --window 64x48");
    assert!(!folder.path().join("shot.pgw").exists() && !folder.path().join("shot.png.aux.xml").exists());
}

#[test]
fn a_place_that_cannot_be_used_is_refused_with_the_reason() {
    let folder = folder();
    Sheet::UTM.write(folder.path(), "a.tif", |_| 5.0);
    for (arguments, code, words) in [
        ("a.tif --at 61,15 --headless", 1, "off the map, whose west, south, east and north are 14.94"),
        ("info a.tif --at 15,60", 1, "give the latitude first"),
        ("info a.tif --at -60,-165", 1, "off the map"),
        ("map.raw --at 60,15 --headless", 1, "no place on a planet"),
        ("a.tif --spacing 2 --at 60,15 --headless", 1, "--spacing and --transpose take away"),
        ("a.tif --at 91,15", 2, "latitude from -90 to 90"),
        ("a.tif --at 60,15,-1", 2, "above the ground"),
        ("a.tif --look 0,91", 2, "pitch"),
        ("a.tif --fov 180", 2, "0.1 to 150"),
    ] {
        let message = refusal(&mut drumlin(folder.path(), arguments), code);
        assert!(message.contains(words), "{arguments}: {message}");
    }
}

#[test]
fn a_system_with_no_code_keeps_its_unit_and_its_datum() {
    let folder = folder();
    let folder = folder.path();
    let sheet = Sheet { first: DVec2::new(-10_000.0, 10_000.0), step: 100.0, ..Sheet::UTM };
    sheet.write(folder, "plain.tif", |sample| sample.x + 1000.0 * sample.y);
    let in_system = |system: &str, name: &str| {
        fs::write(folder.join("system.txt"), system).unwrap();
        let format = if name.ends_with("asc") { "AAIGrid" } else { "GTiff" };
        tool(folder, &format!("gdal_translate -q -of {format} -a_srs system.txt plain.tif {name}"));
    };
    let info = |name: &str| drumlin(folder, &format!("info {name} --json --at 40,-100")).output().unwrap();
    let tmerc = "+proj=tmerc +lat_0=40 +lon_0=-100";
    let name = "a.tif";
    for system in
        ["+ellps=intl +towgs84=-300,200,400", "+datum=NAD83 +units=us-ft", "+datum=NAD27 +units=us-ft"]
    {
        in_system(&format!("{tmerc} {system}"), name);
        let truly = numbers(&tool(folder, &format!("gdallocationinfo -valonly -wgs84 {name} -100 40")))[0];
        assert_eq!(
            serde_json::from_slice::<Value>(&info(name).stdout).unwrap()["probes"][0][2],
            truly,
            "{system}"
        );
        picture(folder, &format!("{name} --ortho --window 200x200"));
        let pixel = |file: &str| {
            let said = tool(folder, &format!("gdallocationinfo -wgs84 {file} -100 40"));
            let location = said.split(['(', ')']).nth(1).unwrap().replace(['P', 'L', ','], " ");
            DVec2::from_slice(&numbers(&location))
        };
        assert!(pixel("shot.png").abs_diff_eq(pixel(name), 1.0), "{system}");
    }
    in_system(&format!("{tmerc} +ellps=bessel"), "b.tif");
    assert!(String::from_utf8(info("b.tif").stderr).unwrap().contains("no shift to WGS 84"));

    in_system(&format!("{tmerc} +datum=WGS84"), "c.asc");
    fs::remove_file(folder.join("c.asc.aux.xml")).ok();
    let plain = info("c.asc");
    let horizontal = fs::read_to_string(folder.join("c.prj")).unwrap();
    fs::write(folder.join("c.prj"), horizontal + r#",VERTCS["H",VDATUM["D"],UNIT["Meter",1.0]]"#).unwrap();
    let probes =
        |run: std::process::Output| serde_json::from_slice::<Value>(&run.stdout).unwrap()["probes"].clone();
    assert_eq!(probes(info("c.asc")), probes(plain));
}

#[test]
fn a_screenshot_spares_a_picture_that_has_a_place() {
    let folder = folder();
    let folder = folder.path();
    image::RgbImage::from_pixel(8, 8, [200, 30, 90].into()).save(folder.join("scan.png")).unwrap();
    fs::write(folder.join("scan.pgw"), "1\n0\n0\n-1\n0\n0\n").unwrap();
    let (scan, shot) =
        (fs::read(folder.join("scan.png")).unwrap(), "map.raw --headless --screenshot scan.png");
    for view in ["", " --ortho"] {
        assert!(refusal(&mut drumlin(folder, &format!("{shot}{view}")), 1).contains("scan.pgw"));
    }
    assert_eq!(fs::read(folder.join("scan.png")).unwrap(), scan);
    drumlin(folder, &format!("{shot} --force")).assert().success();
    assert!(!folder.join("scan.pgw").exists());
}
