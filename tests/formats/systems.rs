//! Coordinate systems by every route: their places, their units and their depths.

#![cfg(unix)]

use std::fs;
use std::process::Command;

use drumlin::Grid;
use drumlin::glam::UVec2;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::folder::Folder;
use crate::tiff_builder::Tiff;

/// Runs one of GDAL's programs, and gives what it prints.
#[track_caller]
pub fn gdal(folder: &Folder, line: &str) -> String {
    let mut words = line.split(' ');
    let run = Command::new(words.next().unwrap()).args(words).current_dir(&folder.0).output().expect("GDAL");
    assert!(run.status.success(), "{line}: {}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap()
}

pub fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().expect("a list").iter().map(|number| number.as_f64().unwrap()).collect()
}

/// With `plain.tif`: 40x30 samples from 100 to 4029 that give their own column and row, 30 m apart in UTM zone 32.
fn folder() -> Folder {
    let land = Grid::from_fn(UVec2::new(40, 30), |at| (100 + 100 * at.x + at.y) as f32);
    Folder::with(
        "plain.tif",
        Tiff::default().placed([5e5, 5e6], 30.0, &[(1024, 1), (3072, 32632)]).build(&[&land]),
    )
}

/// Puts a copy of `plain.tif` in a system, and gives the latitude and longitude of its sample 1315.
fn in_system(folder: &Folder, code: u16, [x, y]: [f64; 2], step: f64, name: &str) -> String {
    let corners = format!("{x} {y} {} {}", x + 40.0 * step, y - 30.0 * step);
    gdal(folder, &format!("gdal_translate -a_srs EPSG:{code} -a_ullr {corners} plain.tif {name}"));
    fs::remove_file(folder.path(&format!("{name}.aux.xml"))).ok();
    fs::write(folder.path("sample.txt"), "12.5 15.5\n").unwrap();
    let run = Command::new("gdaltransform")
        .args(["-t_srs", "EPSG:4326", "-output_xy", name])
        .current_dir(&folder.0)
        .stdin(fs::File::open(folder.path("sample.txt")).unwrap())
        .output();
    let place = String::from_utf8(run.unwrap().stdout).unwrap();
    let (longitude, latitude) = place.trim().split_once(' ').expect(name);
    format!("{latitude},{longitude}")
}

/// What `info` finds at a place, or else what it says.
fn sample_at(folder: &Folder, name: &str, place: &str, has_gdal: bool) -> Result<Value, String> {
    let mut command = folder.command(&format!("info --json {name} --at {place}"));
    if !has_gdal {
        command.env("PATH", "");
    }
    let run = command.output().unwrap();
    let report = serde_json::from_slice::<Value>(&run.stdout);
    report.map(|report| report["probes"][0][2].clone()).map_err(|_| String::from_utf8(run.stderr).unwrap())
}

#[test]
fn a_rare_system_is_asked_of_gdal_or_has_no_place() {
    let folder = folder();
    // A new code, axes that run south and west, grads from Paris, and datums that are hundreds of metres off.
    for (code, corner, step, name) in [
        (9794, [600_000.0, 6_500_000.0], 30.0, "lambert.tif"),
        (5513, [1_050_000.0, 740_000.0], 30.0, "krovak.tif"),
        (4807, [1.0, 52.0], 0.0004, "paris.tif"),
        (3405, [580_000.0, 2_320_000.0], 30.0, "vietnam.asc"),
        (3003, [1_500_000.0, 4_430_000.0], 10.0, "sardinia.tif"),
        (26706, [400_000.0, 6_800_000.0], 30.0, "alaska.tif"),
    ] {
        let place = in_system(&folder, code, corner, step, name);
        assert_eq!(sample_at(&folder, name, &place, true), Ok(json!(1315.0)), "{name}");
        let said = sample_at(&folder, name, &place, false).expect_err(name);
        assert!(said.contains("has no place") && said.contains("gdal-bin"), "{said}");
    }
    let notices = folder.command("info vietnam.asc").env("PATH", "").output().unwrap().stdout;
    assert!(String::from_utf8(notices).unwrap().contains("has no place"));
}

#[test]
fn a_common_system_needs_no_gdal() {
    let folder = folder();
    for (code, corner) in
        [(2100, [480_000.0, 4_200_000.0]), (26910, [570_000.0, 4_757_000.0]), (2053, [20_000.0, 2_900_000.0])]
    {
        for name in ["a.tif", "a.asc"] {
            let place = in_system(&folder, code, corner, 30.0, name);
            assert_eq!(sample_at(&folder, name, &place, false), Ok(json!(1315.0)), "{code} {name}");
        }
    }
}

#[test]
fn the_advice_for_a_map_with_no_place_works() {
    let folder = folder();
    // The library has no Bonne projection.
    fs::write(folder.path("bonne.txt"), "+proj=bonne +lat_1=40 +lon_0=-8 +datum=WGS84").unwrap();
    gdal(&folder, "gdal_translate -a_srs bonne.txt plain.tif bonne.tif");
    let said = sample_at(&folder, "bonne.tif", "84,40", true).unwrap_err();
    let advice = &said[said.find("gdalwarp -t_srs").expect(&said)..];
    gdal(&folder, &advice.trim().replace("MAP", "bonne.tif"));
    assert!(folder.info("new.tif")["bounds"].is_array());

    // Nobody knows this code.
    let unknown = Tiff::default().placed([5e5, 5e6], 30.0, &[(1024, 1), (3072, 1999)]);
    fs::write(folder.path("odd.tif"), unknown.build(&[&hills(UVec2::new(40, 30), 1.0, 9.0)])).unwrap();
    folder.refuses("info odd.tif --at 45.15,9.005", "put a .prj file");
    fs::write(folder.path("odd.prj"), gdal(&folder, "gdalsrsinfo -o wkt_esri EPSG:32632")).unwrap();
    assert_eq!(folder.info("odd.tif --at 45.15,9.005")["bounds"], folder.info("plain.tif")["bounds"]);
}

#[test]
fn a_map_whose_axes_run_south_and_west_is_no_mirror_image() {
    let folder = folder();
    let place = in_system(&folder, 5513, [1_050_000.0, 740_000.0], 30.0, "a.tif");
    let (latitude, longitude) = place.split_once(',').unwrap();
    let [latitude, longitude] = [latitude, longitude].map(|text| text.parse::<f64>().unwrap());
    folder.run("convert a.tif b.tif", 0);
    for name in ["a.tif", "b.tif"] {
        let ways = format!(
            "--at {place} --at {latitude},{} --at {},{longitude}",
            longitude + 0.003,
            latitude + 0.002
        );
        let probes = folder.info(&format!("{name} {ways}"))["probes"].clone();
        let [here, east, north] =
            [0, 1, 2].map(|index| drumlin::glam::DVec2::from_slice(&numbers(&probes[index])));
        // Rows count downwards, so a turn from east to north is negative.
        assert!((east - here).perp_dot(north - here) < 0.0 && probes[0][2] == 1315.0, "{name}: {probes}");
    }
}

#[test]
fn a_system_may_be_named_by_a_code_or_in_the_words_of_proj() {
    let folder = folder();
    gdal(&folder, "gdal_translate -of VRT plain.tif a.vrt");
    let vrt = fs::read_to_string(folder.path("a.vrt")).unwrap();
    let before = &vrt[..vrt.find("<SRS").unwrap()];
    let after = &vrt[vrt.find("</SRS>").unwrap()..];
    let bounds = folder.info("plain.tif")["bounds"].clone();
    for (system, highest) in [
        ("EPSG:32632", 4029.0),
        ("urn:ogc:def:crs:EPSG::32632", 4029.0),
        ("+proj=utm +zone=32 +datum=WGS84", 4029.0),
        ("EPSG:32632+5715", -100.0),
    ] {
        fs::write(folder.path("a.vrt"), format!("{before}<SRS>{system}{after}")).unwrap();
        let report = folder.info("a.vrt");
        assert_eq!((&report["bounds"], &report["max"]), (&bounds, &json!(highest)), "{system}");
    }
}

/// Each extension, and GDAL's driver for it.
const ROUTES: [(&str, &str); 8] = [
    ("vrt", "VRT"),
    ("asc", "AAIGrid"),
    ("dat", "ENVI"),
    ("bil", "EHdr"),
    ("bt", "BT"),
    ("sdat", "SAGA"),
    ("nc", "netCDF"),
    ("pgm", "PNM -ot UInt16"),
];

#[test]
fn depths_go_downwards_by_every_route_and_only_once() {
    for (extension, driver) in ROUTES {
        let folder = folder();
        gdal(&folder, "gdal_translate -a_srs EPSG:32632+5715 plain.tif source.tif");
        gdal(&folder, &format!("gdal_translate -of {driver} source.tif a.{extension}"));
        assert_eq!(folder.info(&format!("a.{extension}"))["max"], -100.0, "{extension}");
        for copy in ["a.tif", "b.asc", "c.drum"] {
            folder.run(&format!("convert a.{extension} {copy}"), 0);
            assert_eq!(folder.info(copy)["max"], -100.0, "{extension} to {copy}");
        }
    }
}

#[test]
fn heights_in_feet_are_drawn_so_by_every_route() {
    let relief = |folder: &Folder, name: &str| numbers(&folder.info(name)["drawn"])[1].round();
    for (extension, driver) in ROUTES {
        let folder = folder();
        gdal(&folder, "gdal_translate -a_srs EPSG:32632+6360 plain.tif source.tif");
        gdal(&folder, &format!("gdal_translate -of {driver} source.tif a.{extension}"));
        if extension != "pgm" {
            fs::remove_file(folder.path(&format!("a.{extension}.aux.xml"))).ok();
        }
        assert_eq!(relief(&folder, &format!("a.{extension}")), 1198.0, "{extension}");
        folder.run(&format!("convert a.{extension} metres.asc --z-unit ft"), 0);
        assert_eq!(relief(&folder, "metres.asc"), 1198.0, "{extension}");
    }
}

#[test]
fn an_envi_map_lies_as_gdal_wrote_it() {
    let folder = folder();
    let south_up = "-a_ullr 500000 5000000 501200 5000900";
    gdal(&folder, &format!("gdal_translate {south_up} plain.tif south.tif"));
    gdal(&folder, "gdal_translate -of ENVI south.tif south.dat");
    let [twin, envi] = ["south.tif", "south.dat"].map(|name| folder.info(&format!("{name} --probe 3,5")));
    assert_eq!((&envi["probes"], &envi["bounds"]), (&twin["probes"], &twin["bounds"]));

    // Its map info alone may name the datum.
    let place = in_system(&folder, 4267, [-122.2, 43.0], 0.0003, "nad27.tif");
    gdal(&folder, "gdal_translate -of ENVI nad27.tif old.dat");
    fs::remove_file(folder.path("old.dat.aux.xml")).ok();
    let header = fs::read_to_string(folder.path("old.hdr")).unwrap();
    fs::write(folder.path("old.hdr"), header.replace("coordinate system string", "note")).unwrap();
    assert_eq!(sample_at(&folder, "old.dat", &place, true), Ok(json!(1315.0)));
}

#[test]
fn netcdf_may_give_only_the_units_of_its_axes_and_which_way_is_positive() {
    let folder = folder();
    let script = "from osgeo import gdal
import struct
file = gdal.GetDriverByName('netCDF').CreateMultiDimensional('a.nc')
root, double = file.GetRootGroup(), gdal.ExtendedDataType.Create(gdal.GDT_Float64)
axes = [root.CreateDimension(name, None, None, 3) for name in ('lat', 'lon')]
for axis, unit, first in zip(axes, ('degrees_north', 'degrees_east'), (60, 5)):
    array = root.CreateMDArray(axis.GetName(), [axis], double)
    array.SetUnit(unit)
    array.Write(struct.pack('3d', first, first + 0.25, first + 0.5))
depth = root.CreateMDArray('z', axes, double)
depth.Write(struct.pack('9d', *range(1, 10)))
depth.CreateAttribute('positive', [], gdal.ExtendedDataType.CreateString()).Write('down')
";
    fs::write(folder.path("make.py"), script).unwrap();
    gdal(&folder, "/usr/bin/python3 make.py");
    let report = folder.info("a.nc");
    assert_eq!((&report["bounds"], &report["min"]), (&json!([5.0, 60.0, 5.5, 60.5]), &json!(-9.0)));
}

#[test]
fn cubes_and_labelled_images_open_alone_and_in_archives() {
    let folder = folder();
    gdal(&folder, "gdal_translate -of ISIS3 -ot Float32 plain.tif a.cub");
    assert_eq!(folder.info("a.cub")["max"], 4029.0);

    let label = "PDS_VERSION_ID = PDS3\nRECORD_TYPE = FIXED_LENGTH\nRECORD_BYTES = 74\n^IMAGE = \"moon.img\"\n\
        OBJECT = IMAGE\nLINES = 21\nLINE_SAMPLES = 37\nSAMPLE_TYPE = LSB_INTEGER\nSAMPLE_BITS = 16\nEND_OBJECT = IMAGE\nEND\n";
    let land = hills(SIZE, 100.0, 900.0);
    fs::write(folder.path("moon.lbl"), label).unwrap();
    fs::write(folder.path("moon.img"), r16(&land)).unwrap();
    fs::write(folder.path("moon.zip"), zip(&[("moon.lbl", label.as_bytes()), ("moon.img", &r16(&land))]))
        .unwrap();
    for name in ["moon.img", "moon.zip"] {
        assert_eq!(folder.info(&format!("{name} --probe 5,7"))["probes"][0][2], land[UVec2::new(5, 7)]);
    }
}

#[test]
fn an_arc_info_grid_opens_from_an_archive() {
    // One tile of 4x2 floats. Everything is big-endian, and lengths count 16-bit words.
    let mut header = vec![0; 308];
    header[..8].copy_from_slice(b"GRID1.2\0");
    for (offset, number) in [(16, 2_u32), (288, 1), (292, 1), (296, 4), (304, 2)] {
        header[offset..][..4].copy_from_slice(&number.to_be_bytes());
    }
    header[256..272].copy_from_slice(&[10_f64; 2].map(f64::to_be_bytes).concat());
    let with_preamble = |body: &[u8]| {
        let mut file = [&[0, 0, 0x27, 0x0a, 0xff, 0xff, 0xfc, 0x14][..], &[0; 92], body].concat();
        let words = file.len() as u32 / 2;
        file[24..28].copy_from_slice(&words.to_be_bytes());
        file
    };
    let heights = [1_f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0].map(f32::to_be_bytes).concat();
    let members = [
        ("dem/hdr.adf", &header[..]),
        ("dem/dblbnd.adf", &[1000_f64, 1000.0, 1040.0, 1020.0].map(f64::to_be_bytes).concat()),
        ("dem/sta.adf", &[1_f64, 8.0, 4.5, 2.0].map(f64::to_be_bytes).concat()),
        ("dem/w001001.adf", &with_preamble(&[&16_u16.to_be_bytes()[..], &heights].concat())),
        ("dem/w001001x.adf", &with_preamble(&[50_u32, 16].map(u32::to_be_bytes).concat())),
    ];
    let report = Folder::with("dem.zip", zip(&members)).info("dem.zip");
    assert_eq!((&report["width"], &report["mean"]), (&json!(4), &json!(4.5)));
}

#[test]
fn a_file_that_is_no_map_is_named_with_the_option_that_takes_it() {
    let gpx = "<?xml version=\"1.0\"?><gpx><trk/></gpx>";
    for (name, content, words) in [
        ("hike.gpx", gpx.into(), "GPX track"),
        ("hike.xml", gpx.into(), "--track"),
        ("hike.GPX.gz", gzip(gpx.as_bytes()), "--track"),
        ("hike.json", br#"{"type": "FeatureCollection"}"#.into(), "GeoJSON track"),
        ("hike.kmz", zip(&[("doc.kml", b"<kml/>")]), "--track"),
        ("hike.fit", b"\x0e\x10\0\0\0\0\0\0.FIT".into(), "--track"),
        ("paths.zip", zip(&[("paths.prj", b"x"), ("paths.shp", b"x")]), "shapefile"),
        ("sea.cpt", b"0 0 0 255 10 0 255 0\n".into(), "--palette"),
        ("a.drumlin-edits", b"\x89EDITS\n".into(), "--edits"),
    ] {
        let content: Vec<u8> = content;
        Folder::with(name, content).refuses(&format!("info {name}"), words);
    }
}
