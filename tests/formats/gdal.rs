//! Files that GDAL writes: those that drumlin reads itself, and those that it hands back to GDAL.

#![cfg(unix)]

use std::fs;
use std::process::Command;

use drumlin::formats;
use drumlin::glam::UVec2;

use crate::fixtures::*;
use crate::folder::Folder;
use crate::tiff_builder::Tiff;

/// With `source.tif`, in whose north-west the value 7 is meant as void.
fn folder() -> (Folder, drumlin::Grid<f32>) {
    let mut land = mapped(&hills(UVec2::new(70, 45), 100.0, 900.0), f32::round);
    (0..200).for_each(|index| land[UVec2::new(index % 20, index / 20)] = 7.0);
    let file = Tiff::default().placed([5e5, 5e6], 10.0, &[(1024, 1), (3072, 32632)]).build(&[&land]);
    (Folder::with("source.tif", file), land)
}

fn translate(folder: &Folder, arguments: &str) {
    let run =
        Command::new("gdal_translate").arg("-q").args(arguments.split(' ')).current_dir(&folder.0).status();
    assert!(run.expect("this test needs gdal_translate").success());
}

fn without_gdal(folder: &Folder, name: &str) -> std::process::Output {
    folder.command(&format!("info {name}")).env("PATH", "").output().unwrap()
}

#[test]
fn zstd_lerc_and_masks_are_read_without_it() {
    let (folder, land) = folder();
    let expected = mapped(&land, |height| if height == 7.0 { f32::NAN } else { height });
    translate(&folder, "-a_nodata 7 source.tif marked.tif");
    let tiled = "-co TILED=YES -co BLOCKXSIZE=32 -co BLOCKYSIZE=16";
    for (number, options) in [
        format!("-co COMPRESS=ZSTD -co PREDICTOR=3 -ot Float32 {tiled}"),
        "-co COMPRESS=ZSTD -co PREDICTOR=2 -ot Int16".into(),
        format!("-co COMPRESS=LERC {tiled}"),
        "-co COMPRESS=LERC_DEFLATE -ot Int16 -co BLOCKYSIZE=16".into(),
        "-co COMPRESS=LERC_ZSTD -ot Float64 -co ENDIANNESS=LITTLE".into(),
        format!("-mask mask,1 -a_nodata none --config GDAL_TIFF_INTERNAL_MASK YES {tiled}"),
        "-mask mask,1 -a_nodata none --config GDAL_TIFF_INTERNAL_MASK NO".into(),
    ]
    .iter()
    .enumerate()
    {
        let name = format!("{number}.tif");
        translate(&folder, &format!("{options} marked.tif {name}"));
        assert!(without_gdal(&folder, &name).status.success(), "{options}");
        for crop in [region(0, 0, 70, 45), region(13, 5, 40, 30)] {
            let options = formats::ReadOptions { crop: Some(crop), ..Default::default() };
            assert_samples(&formats::read(&folder.path(&name), &options).unwrap(), &cropped(&expected, crop));
        }
    }
}

#[test]
fn the_long_tail_goes_through_it_or_is_named_with_its_package() {
    let (folder, land) = folder();
    for (options, name, what) in [
        ("-of HFA", "a.img", "ERDAS"),
        ("-of netCDF", "-a.nc", "NetCDF"),
        ("-of RRASTER", "r.grd", "R grid"),
        ("-of GSBG", "surfer.bin", "Surfer"),
        ("-co COMPRESS=LZMA", "a.tif", "LZMA"),
        ("-ot UInt16 -co NBITS=11", "b.tif", "11-bit"),
    ] {
        translate(&folder, &format!("{options} source.tif ./{name}"));
        let map = formats::read(&folder.path(name), &Default::default()).unwrap();
        assert_samples(&map, &land);
        assert!(map.guesses[0].assumed.contains("gdal_translate"));
        let said = String::from_utf8(without_gdal(&folder, &format!("-- {name}")).stderr).unwrap();
        assert!(said.contains(what) && said.contains("gdal-bin") && !said.contains("--size"), "{said}");
    }
    let [header, samples] = ["r.grd", "r.gri"].map(|name| fs::read(folder.path(name)).unwrap());
    fs::write(folder.path("r.zip"), zip(&[("r.grd", &header), ("r.gri", &samples)])).unwrap();
    assert_eq!(folder.info("r.zip")["width"], 70);
}

#[test]
fn it_may_not_follow_a_file_to_a_driver_off_the_list() {
    let (folder, _) = folder();
    translate(&folder, "-of VRT source.tif real.vrt");
    assert_eq!(folder.info("real.vrt")["width"], 70);
    // GDAL on its own would open this, and whatever it names.
    fs::write(folder.path("a.img"), [b"\n", &fs::read(folder.path("real.vrt")).unwrap()[..]].concat())
        .unwrap();
    translate(&folder, "a.img proof.tif");
    folder.refuses("info a.img", "gdal_translate says");
}

#[test]
fn a_vrt_is_scaled_once_and_counts_its_sources_own_rows() {
    let (folder, land) = folder();
    translate(&folder, "-a_scale 0.5 -a_ullr 5e5 5e6 500700 5000450 source.tif south_up.tif");
    for (options, scale) in [("-unscale -ot Float32", 0.5), ("-a_scale 4", 4.0)] {
        translate(&folder, &format!("-of VRT -srcwin 0 20 70 10 {options} south_up.tif a.vrt"));
        let expected = mapped(&flipped(&cropped(&land, region(0, 20, 70, 10))), |height| height * scale);
        assert_samples(&formats::read(&folder.path("a.vrt"), &Default::default()).unwrap(), &expected);
    }
}
