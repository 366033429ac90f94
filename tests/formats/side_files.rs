//! What the files beside a map say of it.

use std::fs;

use drumlin::formats::{self, Heightmap};
use drumlin::glam::UVec2;
use image::ImageFormat;
use serde_json::json;

use crate::fixtures::*;
use crate::folder::Folder;
use crate::tiff_builder::Tiff;

/// Opens the first.
fn open(files: &[(&str, &[u8])]) -> Heightmap {
    let folder = Folder::with(files[0].0, files[0].1);
    files.iter().for_each(|(name, content)| fs::write(folder.path(name), content).unwrap());
    let on_disk = formats::read(&folder.path(files[0].0), &Default::default()).unwrap();
    assert!(files[0].0.ends_with("dat") || read("a.zip", zip(files)).spacing() == on_disk.spacing());
    on_disk
}

#[test]
fn a_world_file_places_a_picture_however_it_was_saved() {
    let land = hills(SIZE, 0.0, 255.0);
    let png = encoded(grey(&land), ImageFormat::Png);
    for (name, text) in [
        ("a.pgw", "25\n0\n0\n-12.5\n506012.5\n5212987.5\n"),
        ("a.WLD", "\u{feff}25,0\r\n0\r\n0\r\n-12,5\r\n506012,5\r\n5212987,5"),
    ] {
        assert_spacing(&open(&[("a.png", &png), (name, text.as_bytes())]), 25.0, 12.5);
    }
    assert_samples(&open(&[("a.png", &png), ("a.pngw", b"25 0 0 25 506000 5212000")]), &flipped(&land));
    let folder = Folder::with("a.png", png);
    fs::write(folder.path("a.pgw"), "25 0 0").unwrap();
    folder.refuses("info a.png", "a.pgw");
}

#[test]
fn aux_xml_gives_voids_a_scale_a_unit_and_a_place() {
    let land = mapped(&hills(SIZE, 0.0, 9.0), f32::round);
    let xml = r#"<PAMDataset><GeoTransform>5e5, 2, 0, 5e6, 0, -3</GeoTransform><PAMRasterBand band="1">
        <NoDataValue>4.0E+00</NoDataValue><Offset>100</Offset><Scale>0.5</Scale><UnitType>ft</UnitType></PAMRasterBand></PAMDataset>"#;
    let map = open(&[("a.tif", &Tiff::default().build(&[&land])), ("a.tif.aux.xml", xml.as_bytes())]);
    assert_samples(&map, &mapped(&land, |value| if value == 4.0 { f32::NAN } else { 100.0 + value / 2.0 }));
    assert_spacing(&map, 2.0, 3.0);
    assert_eq!(map.scale(&Default::default()).0.height_unit, 0.3048);
}

#[test]
fn a_header_describes_bare_samples() {
    let land = mapped(&hills(SIZE, -50.0, 900.0), f32::round);
    let shorts = bytes(&land, |value| (value as i16).to_be_bytes());
    let floats = bytes(&land, f32::to_le_bytes);
    let size = "NCOLS 37\r\nNROWS 21\r\n";
    let gtopo =
        format!("{size}BYTEORDER M\nNBITS 16\nNODATA -9999\nULXMAP 6e5\nULYMAP 5e6\nXDIM 30\nYDIM 20");
    let grid_float =
        format!("{size}xllcorner 6e5\nyllcorner 5e6\ndx 1\nxdim 30\nydim 20\nbyteorder LSBFIRST");
    let envi = "ENVI\ndescription = {a,\n lines = 9}\nsamples = 37\nlines = 21\nbands = 2\nheader offset = 3\ndata type = 4\n\
                interleave = bip\nmap info = {UTM, 1, 1, 6e5, 5e6, 30, 20, 32, North, WGS-84}";
    let two_bands =
        [vec![9; 3], floats.chunks(4).flat_map(|sample| [sample, &[0; 4]].concat()).collect()].concat();
    for (name, samples, header) in [
        ("a.bil", &shorts, &*gtopo),
        ("a.dem", &shorts, &gtopo),
        ("a.flt", &floats, &grid_float),
        ("a.dat", &two_bands, envi),
    ] {
        let map = open(&[(name, samples), ("a.hdr", header.as_bytes())]);
        assert_samples(&map, &land);
        assert_spacing(&map, 30.0, 20.0);
    }
    let folder = Folder::with("a.bil", &shorts[..900]);
    folder.refuses("info a.bil", "a.hdr, is missing");
    fs::write(folder.path("a.hdr"), gtopo).unwrap();
    folder.refuses("info a.bil", "cut off");
    // The header is another file's.
    fs::write(folder.path("a.r16"), r16(&hills(UVec2::splat(40), 0.0, 9000.0))).unwrap();
    assert_eq!(folder.info("a.r16")["width"], json!(40));
}

#[test]
fn unreals_json_gives_an_oblong_its_size() {
    let land = hills(SIZE, 20_000.0, 30_000.0);
    assert_samples(
        &open(&[("a.raw", &r16(&land)), ("a.json", br#"{"width": 37, "height": 21, "bbp": 16}"#)]),
        &land,
    );
}
