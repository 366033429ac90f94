//! What is written reads back.

use std::path::Path;

use drumlin::Grid;
use drumlin::formats::{
    self, HeightOptions, Heightmap, HeightmapFormat, Progress, RawFormat, ReadOptions, Written,
};
use drumlin::glam::UVec2;
use proptest::prelude::*;
use tiff::tags::Tag;

use crate::fixtures::*;
use crate::geotiff::{STATE_PLANE_FEET, UTM, WGS84};
use crate::tiff_builder::{Field, Tiff};

fn write(map: &Heightmap, format: HeightmapFormat, heights: HeightOptions) -> (Vec<u8>, Written) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    let written =
        formats::write_heightmap(&path, format, map.clone(), &heights, &Progress::default()).unwrap();
    (std::fs::read(path).unwrap(), written)
}

/// Maps with voids: of whole numbers near 0, of everyday fractions, or of any floats at all.
fn maps() -> impl Strategy<Value = Grid<f32>> {
    let kinds = prop::sample::select(vec![
        (0..=65535).prop_map(|value| value as f32).boxed(),
        (-10_000..-9990).prop_map(|value| value as f32).boxed(),
        (-500_f32..9000.0).boxed(),
        (0_f32..1.0).boxed(),
        any::<f32>().prop_map(|value| value.clamp(-1e37, 1e37)).boxed(),
    ]);
    (kinds, 1..9_u32, 1..9_u32, 0..2_u32).prop_flat_map(|(values, width, height, voids)| {
        let count = (width * height) as usize;
        prop::collection::vec((values, 0..4_u32), count).prop_map(move |samples| {
            let value = |(index, (value, lot))| if index > 0 && lot < voids { f32::NAN } else { value };
            Grid::new(UVec2::new(width, height), samples.into_iter().enumerate().map(value).collect())
                .unwrap()
        })
    })
}

fn layout(grid: &Grid<f32>, format: RawFormat) -> ReadOptions {
    ReadOptions { size: Some(grid.size()), format: Some(format), ..Default::default() }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn wide_formats_keep_every_value_and_void(grid in maps()) {
        let map = read_with("a.r32", bytes(&grid, f32::to_le_bytes), layout(&grid, RawFormat::F32le));
        let file = |format| write(&map, format, HeightOptions::default()).0;
        assert_samples(&read_with("a.r32", file(HeightmapFormat::R32), layout(&grid, RawFormat::F32le)), &grid);
        assert_samples(&read("a.tif", file(HeightmapFormat::Tiff)), &grid);
        assert_samples(&read("a.asc", file(HeightmapFormat::Asc)), &grid);
    }

    #[test]
    fn sixteen_bits_read_back_within_the_stated_error(grid in maps(), is_png: bool) {
        let map = read_with("a.r32", bytes(&grid, f32::to_le_bytes), layout(&grid, RawFormat::F32le));
        let (format, name, options) = if is_png { (HeightmapFormat::Png, "a.png", ReadOptions::default()) } else { (HeightmapFormat::R16, "a.r16", layout(&grid, RawFormat::U16le)) };
        let (file, Written { largest_error, read_back, losses }) = write(&map, format, HeightOptions::default());
        let command = read_back.unwrap();
        let (low, high) = command.split_once("--height-range ").unwrap().1.split_once(',').unwrap();
        let range = Some([low.parse().unwrap(), high.parse().unwrap()]);
        let back = read_with(name, file, options);
        let scale = back.scale(&HeightOptions { range, ..Default::default() }).0;

        for (&before, &after) in grid.values().iter().zip(back.samples.values()).filter(|(before, _)| !before.is_nan()) {
            prop_assert!((f64::from(scale.world_height(after) as f32) - f64::from(before)).abs() <= largest_error);
        }
        let (low, high) = map.range.map(|range| (f64::from(range.low), f64::from(range.high))).unwrap();
        let fits = high - low <= 65535.0 && grid.values().iter().all(|value| value.is_nan() || value.fract() == 0.0);
        let rounding = low.abs().max(high.abs()) * f64::from(f32::EPSILON);
        let allowed = if fits { 0.0 } else { (high - low) / 131_070.0 + rounding };
        prop_assert!(largest_error <= allowed);
        prop_assert_eq!((back.voids, losses.is_empty()), if is_png { (map.voids, true) } else { (0, map.voids == 0) });
    }
}

#[test]
fn integers_stay_integers() {
    let small = hills(SIZE, 0.0, 255.0);
    let mut signed = hills(SIZE, -32767.0, 32767.0);
    signed[UVec2::ONE] = -32768.0;
    let sources = [
        read("a.png", encoded(grey(&small), image::ImageFormat::Png)),
        read("a.pgm", pgm(&hills(SIZE, 0.0, 4095.0))),
        read("a.tif", Tiff::default().build(&[&signed])),
        read("a.tif", Tiff::default().with(42113, Field::Text("-32768".into())).build(&[&signed])),
    ];
    for map in &sources {
        let back = read("a.tif", write(map, HeightmapFormat::Tiff, HeightOptions::default()).0);
        assert_samples(&back, &map.samples);
        assert_eq!(back.description().split(',').nth(1), map.description().split(',').nth(1));
    }
    assert_samples(
        &read("a.png", write(&sources[0], HeightmapFormat::Png, HeightOptions::default()).0),
        &small,
    );
}

#[test]
fn a_crop_keeps_its_place_on_earth() {
    let as_points = [WGS84, &[(1025, 2)]].concat();
    for (keys, centre) in [(UTM, 0.5), (&as_points, 0.0)] {
        let source = Tiff::default().placed([10.0, 60.0], 0.25, keys).build(&[&hills(SIZE, 0.0, 900.0)]);
        let map =
            read_with("a.tif", source, ReadOptions { crop: Some(region(8, 4, 5, 6)), ..Default::default() });
        let file = write(&map, HeightmapFormat::Tiff, HeightOptions::default()).0;
        let mut tags = tiff::decoder::Decoder::new(std::io::Cursor::new(file)).unwrap();
        assert_eq!(tags.get_tag_f64_vec(Tag::ModelTiepointTag).unwrap(), [0.0, 0.0, 0.0, 12.0, 59.0, 0.0]);
        assert_eq!(tags.get_tag_f64_vec(Tag::ModelPixelScaleTag).unwrap(), [0.25, 0.25, 0.0]);
        let written = tags.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap();
        assert!(keys.iter().all(|&(key, code)| written.as_chunks().0.contains(&[key, 0, 1, code])));

        let text = String::from_utf8(write(&map, HeightmapFormat::Asc, HeightOptions::default()).0).unwrap();
        let shift = (0.5 - centre) * 0.25;
        assert!(text.contains(&format!(
            "xllcorner {}\nyllcorner {}\ncellsize 0.25\n",
            12.0 - shift,
            57.5 + shift
        )));
    }
}

#[test]
fn given_flags_apply_and_guesses_do_not() {
    let land = hills(SIZE, 0.0, 900.0);
    let map = read("a.tif", Tiff::default().placed([6e6, 2e6], 10.0, STATE_PLANE_FEET).build(&[&land]));
    let back = |heights| {
        let back = read("a.tif", write(&map, HeightmapFormat::Tiff, heights).0);
        (back.scale(&HeightOptions::default()).0.height_unit, back.samples)
    };
    assert_eq!(back(HeightOptions::default()), (0.3048, land.clone()));
    let doubled =
        HeightOptions { unit: Some(formats::LengthUnit::Metre), exaggeration: Some(2.0), range: None };
    assert_eq!(back(doubled), (1.0, mapped(&land, |value| value * 2.0)));
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    use std::io::{Error, Write};
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.png");
    std::fs::write(&path, "old").unwrap();
    let fail = |path: &Path| {
        formats::write_atomically(path, |file| {
            file.write_all(&[7; 100_000]).and(Err::<(), _>(Error::other("full")))
        })
    };
    assert!(fail(&path).is_err() && fail(&folder.path().join("new.png")).is_err());
    assert_eq!(std::fs::read(&path).unwrap(), b"old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
