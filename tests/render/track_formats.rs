//! Tracks as devices and programs write them. Each must draw as a clean GPX file does.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use image::RgbImage;
use tempfile::TempDir;

use crate::command_line::{drumlin, folder, refusal};
use crate::maps::{Sheet, differing, notices, picture, tool};

const FROM_ABOVE: &str = "a.tif --ortho --shade texture --window 300x300";
const PEAK: &str = r#"<wpt lat="60.015" lon="15"><name>Tête Carrée</name></wpt>"#;

/// A latitude and a longitude.
type Fix = [f64; 2];

/// A winding walk of 80 fixes from west to east.
fn walk() -> Vec<Fix> {
    let fix = |step: f64| [59.995 + 0.008 * (step / 7.0).sin(), 14.96 + 0.001 * step];
    (0..80).map(f64::from).map(fix).collect()
}

fn each(fixes: &[Fix], write: impl Fn(f64, f64) -> String) -> String {
    fixes.iter().map(|&[latitude, longitude]| write(latitude, longitude)).collect()
}

fn trk(fixes: &[Fix]) -> String {
    let points = each(fixes, |lat, lon| format!("<trkpt lat=\"{lat}\" lon=\"{lon}\"/>\n"));
    format!("<trk><trkseg>{points}</trkseg></trk>")
}

fn gpx(content: &str) -> String {
    format!("<?xml version=\"1.0\"?>\n<gpx version=\"1.1\" creator=\"test\">{content}</gpx>")
}

fn line_string(fixes: &[Fix]) -> String {
    let positions = each(fixes, |lat, lon| format!("[{lon},{lat}],"));
    format!(r#"{{"type": "LineString", "coordinates": [{}]}}"#, positions.trim_end_matches(','))
}

/// A course, with the peak as a course point, and a first record that has no fix.
fn fit(fixes: &[Fix]) -> Vec<u8> {
    let semicircles = |degrees: f64| ((degrees / 180.0 * 2_f64.powi(31)).round() as i32).to_le_bytes();
    let name = "Tête Carrée\0";
    // A definition: its local number, the byte order, the kind of message, and each field's number, size and type.
    let mut body = vec![0x40, 0, 0, 20, 0, 2, 0, 4, 0x85, 1, 4, 0x85];
    body.extend([0x41, 0, 0, 32, 0, 3, 2, 4, 0x85, 3, 4, 0x85, 6, name.len() as u8, 7]);
    body.extend([&[1][..], &semicircles(60.015), &semicircles(15.0), name.as_bytes()].concat());
    body.extend([&[0][..], &i32::MAX.to_le_bytes(), &i32::MAX.to_le_bytes()].concat());
    for &[latitude, longitude] in fixes {
        body.extend([&[0][..], &semicircles(latitude), &semicircles(longitude)].concat());
    }
    let file = [&[12, 0x10, 0, 0][..], &(body.len() as u32).to_le_bytes(), b".FIT", &body].concat();
    let shift = |sum: u16, _| if sum & 1 == 1 { sum >> 1 ^ 0xa001 } else { sum >> 1 };
    let checksum = file.iter().fold(0, |sum, &byte| (0..8).fold(sum ^ u16::from(byte), shift));
    [&file[..], &checksum.to_le_bytes()].concat()
}

/// `a.tif` is a map, and `clean.gpx` has the peak and the walk.
fn scene() -> TempDir {
    let folder = folder();
    Sheet::UTM.write(folder.path(), "a.tif", |sample| 300.0 + 80.0 * (sample.x / 20.0).sin());
    fs::write(folder.path().join("clean.gpx"), gpx(&(PEAK.to_owned() + &trk(&walk())))).unwrap();
    folder
}

fn drawn(folder: &Path, name: &str) -> RgbImage {
    picture(folder, &format!("{FROM_ABOVE} --track {name}"))
}

/// Names all the files that do not, so that one fault hides no other.
fn assert_all_draw_as(clean: &str, folder: &Path, names: &[&str]) {
    let expected = drawn(folder, clean);
    assert!(differing(&expected, &picture(folder, FROM_ABOVE), 24) > 400);
    let is_wrong = |name: &&&str| {
        let opens = drumlin(folder, &format!("a.tif --headless --track {name}")).ok().is_ok();
        !opens || differing(&drawn(folder, name), &expected, 24) > 20
    };
    let wrong = Vec::from_iter(names.iter().filter(is_wrong));
    assert!(wrong.is_empty(), "{wrong:?}");
}

fn assert_all_draw_clean(folder: &Path, files: &[(&str, Vec<u8>)]) {
    files.iter().for_each(|(name, bytes)| fs::write(folder.join(name), bytes).unwrap());
    assert_all_draw_as("clean.gpx", folder, &Vec::from_iter(files.iter().map(|(name, _)| *name)));
}

#[test]
fn gpx_with_faults_that_do_not_touch_the_track_draws_as_a_clean_one() {
    let folder = scene();
    let walk = walk();
    let clean = fs::read_to_string(folder.path().join("clean.gpx")).unwrap();
    let in_the_middle = |extra: &str| {
        let at = clean.match_indices("<trkpt").nth(40).unwrap().0;
        Vec::from([&clean[..at], extra, &clean[at..]].concat())
    };
    let declared = |encoding| clean.replace("?>", &format!(" encoding=\"{encoding}\"?>"));
    let road = each(&walk[1..79], |lat, lon| format!("<gpxx:rpt lat=\"{lat}\" lon=\"{lon}\"/>"));
    let via = |[lat, lon]: Fix, inside: &str| format!("<rtept lat=\"{lat}\" lon=\"{lon}\">{inside}</rtept>");
    let route = via(walk[0], &format!("<extensions>{road}</extensions>")) + &via(walk[79], "");
    assert_all_draw_clean(
        folder.path(),
        &[
            ("no-fix.gpx", in_the_middle(&r#"<trkpt lat="0" lon="0.000"/>"#.repeat(30))),
            ("empty.gpx", in_the_middle(r#"<trkpt lat="" lon=""/><trkpt/>"#)),
            ("invalid.gpx", in_the_middle(r#"<trkpt lat="180" lon="180"/><trkpt lat="NaN" lon="NaN"/>"#)),
            ("stray.gpx", in_the_middle(r#"<trkpt lat="60.11" lon="15"/>"#)),
            ("prefix.gpx", in_the_middle("<extensions><watch:pulse>99</watch:pulse></extensions>")),
            ("html.gpx", in_the_middle("<desc>Up &amp; down&nbsp;& over<br>the top</desc>")),
            ("entity.gpx", clean.replace('ê', "&ecirc;").replace('é', "&#233;").into()),
            ("latin.gpx", declared("ISO-8859-1").chars().map(|letter| letter as u8).collect()),
            (
                "wide.gpx",
                format!("\u{feff}{}", declared("UTF-16")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
            ),
            ("not-wide.gpx", declared("utf-16").into()),
            ("cut.gpx", clean.replace("</trkseg></trk></gpx>", r#"<trkpt lat="60.02" lon="15.0"#).into()),
            ("route.gpx", gpx(&format!("{PEAK}<rte>{route}</rte>")).into()),
        ],
    );
    for (name, words) in [("cut", "cut off"), ("invalid", "2, from line 42"), ("stray", "far off the track")]
    {
        let said = notices(folder.path(), &format!("a.tif --track {name}.gpx"));
        assert!(said.contains(words), "{said}");
    }
    assert!(!notices(folder.path(), "a.tif --track clean.gpx").contains("clean.gpx"));
}

#[test]
fn kml_tcx_and_fit_draw_as_gpx_does() {
    let folder = scene();
    let walk = walk();
    let kml = |geometry: &str| {
        let pin = "<name><![CDATA[Tête Carrée]]></name><Point><coordinates>15,60.015</coordinates></Point>";
        format!("<kml><Folder><name>Day</name><Placemark>{pin}</Placemark><Placemark>{geometry}")
    };
    let path = format!("<LineString><coordinates>{}", each(&walk, |lat, lon| format!("{lon}, {lat},0\n")));
    let whole = kml(&path) + "</coordinates></LineString></Placemark></Folder></kml>";
    let recorded = each(&walk, |lat, lon| format!("<gx:coord>{lon} {lat} 12</gx:coord>"));
    let position = |lat, lon| {
        format!(
            "<Position><LatitudeDegrees>{lat}</LatitudeDegrees><LongitudeDegrees>{lon}</LongitudeDegrees></Position>"
        )
    };
    let lap = |fixes| {
        format!(
            "<Track><Trackpoint/>{}</Track>",
            each(fixes, |lat, lon| format!("<Trackpoint>{}</Trackpoint>", position(lat, lon)))
        )
    };
    let tcx = format!(
        "<TrainingCenterDatabase><Course><Name>Day</Name>{}{}<CoursePoint><Name>Tête Carrée</Name>{}</CoursePoint>\
         </Course></TrainingCenterDatabase>",
        lap(&walk[..30]),
        lap(&walk[30..]),
        position(60.015, 15.0)
    );
    let longer = fit(&[&walk[..], &[[60.02, 15.0]]].concat());
    assert_all_draw_clean(
        folder.path(),
        &[
            ("a.kml", whole.into()),
            ("cut.kml", (kml(&path) + "15.01,60.0").into()),
            (
                "track.kml",
                (kml(&format!("<gx:Track>{recorded}</gx:Track>")) + "</Placemark></Folder></kml>").into(),
            ),
            ("a.tcx", tcx.into()),
            ("a.fit", fit(&walk)),
            ("cut.fit", longer[..longer.len() - 5].into()),
        ],
    );
    assert!(!notices(folder.path(), "a.tif --track a.fit").contains("a.fit"));
    assert!(notices(folder.path(), "a.tif --track cut.fit").contains("cut off"));
}

#[test]
fn a_packed_track_draws_as_a_plain_one() {
    let folder = scene();
    let folder = folder.path();
    let mut gzip =
        flate2::write::GzEncoder::new(File::create(folder.join("a.fit.gz")).unwrap(), Default::default());
    gzip.write_all(&fit(&walk())).unwrap();
    gzip.finish().unwrap();
    tool(folder, "ogr2ogr -f KML doc.kml clean.gpx waypoints tracks");
    for (name, members) in [("a.kmz", &["doc.kml", "map.raw"][..]), ("none.zip", &["map.raw"])] {
        let mut zip = zip::ZipWriter::new(File::create(folder.join(name)).unwrap());
        for member in members {
            zip.start_file(member, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(&fs::read(folder.join(member)).unwrap()).unwrap();
        }
        zip.finish().unwrap();
    }
    tool(folder, "ogr2ogr -f LIBKML layers.kmz clean.gpx waypoints tracks");
    assert_all_draw_as("clean.gpx", folder, &["a.fit.gz", "a.kmz", "layers.kmz"]);
    assert!(
        refusal(&mut drumlin(folder, "a.tif --headless --track none.zip"), 1).contains("no file of tracks")
    );
}

#[test]
fn geojson_and_shapefiles_in_any_system_land_where_gpx_does() {
    let folder = scene();
    let folder = folder.path();
    fs::write(folder.join("line.gpx"), gpx(&trk(&walk()))).unwrap();
    let next_world =
        Vec::from_iter(walk().iter().map(|&[latitude, longitude]| [latitude, longitude + 360.0]));
    fs::write(folder.join("next.geojson"), line_string(&next_world)).unwrap();
    fs::write(folder.join("sequence.geojson"), format!("\x1e{}\n", line_string(&walk()))).unwrap();
    // ED50's degrees are 100 m from those of WGS 84.
    for (code, name) in [
        (32633, "utm.geojson"),
        (3857, "web.geojson"),
        (4230, "ed50.geojson"),
        (3035, "a.shp"),
        (32633, "a.shp.zip"),
    ] {
        tool(folder, &format!("ogr2ogr -t_srs EPSG:{code} {name} line.gpx tracks"));
    }
    let names = ["next.geojson", "sequence.geojson", "utm.geojson", "web.geojson", "a.shp", "a.shp.zip"];
    assert_all_draw_as("line.gpx", folder, &names);
    assert!(differing(&drawn(folder, "ed50.geojson"), &drawn(folder, "line.gpx"), 100) < 100);
    for (missing, words) in [("a.prj", "are not degrees"), ("a.shx", ".shx file")] {
        fs::remove_file(folder.join(missing)).unwrap();
        let message = refusal(&mut drumlin(folder, "a.tif --headless --track a.shp"), 1);
        assert!(message.contains(words), "{message}");
    }
    let without_gdal = refusal(drumlin(folder, "a.tif --headless --track a.shp.zip").env("PATH", ""), 1);
    assert!(without_gdal.contains("ogr2ogr") && without_gdal.contains("gdal-bin"), "{without_gdal}");
}

#[test]
fn a_label_is_a_name_that_can_be_written_in_the_order_in_which_it_is_read() {
    let folder = scene();
    let folder = folder.path();
    let write = |name: &str, properties: &str| {
        let geometry = r#"{"type": "Point", "coordinates": [15, 60]}"#;
        let feature = format!(r#"{{"type": "Feature", "properties": {properties}, "geometry": {geometry}}}"#);
        fs::write(folder.join(name), feature).unwrap();
    };
    write("plain.json", r#"{"name": "Mount Takao"}"#);
    write("tags.json", r#"{"id": 7, "tags": {"name": "Mount Takao"}}"#);
    write("japanese.json", r#"{"name": "高尾山", "name:en": "Mount Takao"}"#);
    assert_all_draw_as("plain.json", folder, &["tags.json", "japanese.json"]);
    write("hebrew.json", r#"{"name": "הר מירון הגבוה", "name:en": "Meron"}"#);
    let backwards = String::from_iter("הר מירון הגבוה".chars().rev());
    write("overridden.json", &format!(r#"{{"name": "\u202d{backwards}\u202c"}}"#));
    assert_all_draw_as("overridden.json", folder, &["hebrew.json"]);
}

#[test]
fn another_format_is_refused_by_name_with_a_command_that_converts_it() {
    let folder = scene();
    let folder = folder.path();
    for (file, name) in [("a.gpkg", "GeoPackage"), ("a.gml", "GML")] {
        tool(folder, &format!("ogr2ogr {file} clean.gpx waypoints tracks"));
        let message = refusal(&mut drumlin(folder, &format!("a.tif --headless --track {file}")), 1);
        assert!(message.contains(name), "{message}");
        tool(folder, message.split_once("convert it with: ").unwrap().1);
        assert_all_draw_as("clean.gpx", folder, &["converted.kml"]);
        fs::remove_file(folder.join("converted.kml")).unwrap();
    }
    fs::write(folder.join("a.igc"), "AXXX\nB1101356000000N01500000EA0058700558\n").unwrap();
    let message = refusal(&mut drumlin(folder, "a.tif --headless --track a.igc"), 1);
    assert!(message.contains("IGC") && message.contains("gpsbabel -i igc -f a.igc"), "{message}");
}

#[test]
fn a_flight_follows_every_day_of_a_walk_and_no_stray_fix() {
    let folder = scene();
    let folder = folder.path();
    let walk = walk();
    // Its last frame is four fifths of the way along. A stray that is drawn is behind the eye by then.
    let flown = |tracks: &str| {
        picture(folder, &format!("a.tif --window 240x135 --follow --frames 5 --track {tracks}"))
    };
    let astray = |stray: Fix| [&walk[..10], &[stray], &walk[10..]].concat();
    let far_off = [[60.02, 14.96], [60.021, 14.961]];
    for (name, text) in [
        ("whole.gpx", gpx(&trk(&walk))),
        ("days.gpx", gpx(&(trk(&walk[..30]) + &trk(&walk[29..])))),
        ("elsewhere.gpx", gpx(&(trk(&walk) + &trk(&far_off)))),
        ("monday.gpx", gpx(&trk(&walk[..30]))),
        ("tuesday.gpx", gpx(&trk(&walk[29..]))),
        ("cold-start.gpx", gpx(&trk(&[&[[60.02, 14.8]], &walk[..]].concat()))),
        ("stray.geojson", line_string(&astray([60.1, 14.9]))),
        ("days.geojson", [&walk[..30], &far_off, &walk[29..]].map(line_string).concat()),
    ] {
        fs::write(folder.join(name), text).unwrap();
    }
    let expected = flown("whole.gpx");
    let is_wrong = |tracks: &&str| differing(&flown(tracks), &expected, 24) > 200;
    let all = ["days.gpx", "elsewhere.gpx", "cold-start.gpx", "stray.geojson", "days.geojson"];
    assert_eq!(Vec::from_iter(all.into_iter().filter(is_wrong)), [""; 0]);
    fs::write(folder.join("twice.gpx"), gpx(&trk(&walk).repeat(2))).unwrap();
    assert!(notices(folder, "a.tif --follow --frames 1 --track twice.gpx").contains("--follow leaves out"));
    // The second file's line has another colour.
    assert!(differing(&flown("monday.gpx --track tuesday.gpx"), &expected, 24) < 1000);
    assert!(differing(&flown("monday.gpx"), &expected, 24) > 3000);
}
