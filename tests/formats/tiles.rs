//! Many files as one map.

use std::fs;

use drumlin::formats::{self, ReadOptions};
use drumlin::glam::UVec2;
use drumlin::{Grid, Region};
use image::{ImageFormat, Rgb, RgbImage};
use proptest::prelude::*;
use serde_json::json;

use crate::fixtures::*;
use crate::folder::Folder;
use crate::tiff_builder::Tiff;

const UTM_32: &[(u16, u16)] = &[(1024, 1), (3072, 32632)];

fn geotiff(grid: &Grid<f32>, first: UVec2, step: f64, keys: &[(u16, u16)]) -> Vec<u8> {
    let corner = [500_000.0 + 10.0 * f64::from(first.x), 5_200_000.0 - 10.0 * f64::from(first.y)];
    Tiff { sample_format: 3, sample_bytes: 4, ..Tiff::default() }.placed(corner, step, keys).build(&[grid])
}

/// Each tile's column and row, and its samples. Each reaches `overlap` into the next.
fn cut(size: UVec2, side: UVec2, overlap: u32) -> Vec<(UVec2, Region)> {
    let count = (size - overlap + side - 1) / side;
    let tile = |at: UVec2| (at, Region { first: at * side, last: ((at + 1) * side + overlap).min(size) - 1 });
    (0..count.element_product()).map(|index| tile(UVec2::new(index % count.x, index / count.x))).collect()
}

fn joined(folder: &Folder, names: &str, size: UVec2) -> Grid<f32> {
    folder.run(&format!("convert {names} joined.r32 --force"), 0);
    let floats = fs::read(folder.path("joined.r32")).unwrap();
    fs::remove_file(folder.path("joined.r32")).unwrap();
    Grid::new(size, floats.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
        .expect("its size")
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_map_cut_into_placed_tiles_joins_to_the_same_bits(
        size in [8_u32..60, 8_u32..60],
        side in [4_u32..30, 4_u32..30],
        overlap in 0_u32..4,
        bits in prop::collection::vec(prop_oneof![9 => 1e-3_f32..9e3, 1 => Just(f32::NAN), 1 => Just(0.0)], 3600),
        order in Just(Vec::from_iter(0..256)).prop_shuffle(),
    ) {
        let map = Grid::from_fn(size.into(), |at| bits[(at.y * 60 + at.x) as usize]);
let folder = Folder::with("readme.txt", "Tiles");
let mut tiles = Vec::new();
        for (number, (_, region)) in order.iter().zip(cut(map.size(), side.into(), overlap)) {
            tiles.push((number * 7 % 256, format!("{number}.tif"), geotiff(&cropped(&map, region), region.first, 10.0, UTM_32)));
        }
        tiles.sort();
        tiles.iter().for_each(|(_, name, file)| fs::write(folder.path(name), file).unwrap());
        let names = Vec::from_iter(tiles.iter().map(|(_, name, _)| name.as_str())).join(" ");
        prop_assert!(same(&joined(&folder, &names, map.size()), &map));
        prop_assert!(same(&formats::read(folder.0.path(), &ReadOptions::default()).unwrap().samples, &map));
        let members = Vec::from_iter(tiles.iter().map(|(_, name, file)| (name.as_str(), &file[..])));
        prop_assert!(same(&read("all.zip", zip(&members)).samples, &map));
    }

    #[test]
    fn any_map_cut_into_an_engines_tiles_joins_to_the_same_bits(
        count in [2_u32..4, 1_u32..4], side in 8_u32..20, overlap in 0_u32..2, is_south_first: bool, has_labels: bool,
    ) {
let count = UVec2::from(count);
let side = UVec2::splat(side);
        let map = Grid::from_fn(count * side + overlap, |at| (at.x * at.x + 40 * at.y + 3 * at.x * at.y) as f32);
        let folder = Folder::with("readme.txt", "Tiles");
        for (at, region) in cut(map.size(), side, overlap) {
let x = at.x;
let y = if is_south_first { count.y - 1 - at.y } else { at.y };
            let name = if has_labels { format!("x{}_y{y}.r16", x as i32 - 1) } else { format!("land_{y}_{x}.r16") };
            fs::write(folder.path(&name), r16(&cropped(&map, region))).unwrap();
        }
        prop_assert!(same(&joined(&folder, ".", map.size()), &map));
    }
}

#[test]
fn a_gap_is_void_and_a_collar_hides_no_land() {
    let map = hills(UVec2::new(60, 40), 900.0, 1000.0);
    let folder = Folder::with("readme.txt", "");
    let collared = Grid::from_fn(UVec2::new(40, 20), |at| if at.x < 30 { map[at] } else { -9999.0 });
    for (name, part, first) in [
        ("a.tif", collared, UVec2::ZERO),
        ("b.tif", cropped(&map, region(30, 0, 30, 20)), UVec2::new(30, 0)),
        ("c.tif", cropped(&map, region(0, 20, 30, 20)), UVec2::new(0, 20)),
    ] {
        fs::write(folder.path(name), geotiff(&part, first, 10.0, UTM_32)).unwrap();
    }
    let expected = Grid::from_fn(map.size(), |at| if at.x >= 30 && at.y >= 20 { f32::NAN } else { map[at] });
    assert!(same(&joined(&folder, ".", map.size()), &expected));
}

#[test]
fn a_coarser_tile_is_resampled_and_others_are_refused_by_name() {
    let ramp = |first: f32, step: f32| {
        Grid::from_fn(UVec2::splat((200.0 / step) as u32), |at| first + step * (at.x as f32 + 0.5))
    };
    let folder = Folder::with("west.tif", geotiff(&ramp(0.0, 10.0), UVec2::ZERO, 10.0, UTM_32));
    let east = |step, keys| geotiff(&ramp(200.0, step as f32), UVec2::new(20, 0), step, keys);
    fs::write(folder.path("east.tif"), east(20.0, UTM_32)).unwrap();
    let report = folder.info("east.tif west.tif --probe 19,3 --probe 30,19");
    assert_eq!(
        (&report["width"], &report["probes"]),
        (&json!(40), &json!([[19, 3, 195.0], [30, 19, 305.0]]))
    );
    assert!(report["guesses"][0].as_str().unwrap().contains("east.tif, lie on another grid"));

    fs::write(folder.path("east.tif"), east(10.0, &[(1024, 1), (3072, 32633)])).unwrap();
    folder.refuses("info .", "too far apart");
    fs::write(folder.path("east.tif"), east(10.0, &[(1024, 1), (3072, 32640)])).unwrap();
    folder.refuses("info .", "different coordinate systems");
    fs::write(folder.path("east.tif"), geotiff(&ramp(0.0, 10.0), UVec2::new(9000, 0), 10.0, UTM_32)).unwrap();
    folder.refuses("info .", "too far apart");
    fs::write(folder.path("east.tif"), geotiff(&ramp(1.0, 10.0), UVec2::ONE, 10.0, UTM_32)).unwrap();
    folder.refuses("info .", "the same ground");
    fs::write(folder.path("east.tif"), b"II*\0").unwrap();
    folder.refuses("info .", "east.tif: the file is damaged");
}

#[test]
fn srtm_tiles_in_archives_meet_across_the_180th_meridian() {
    let tile = |height: i16| height.to_be_bytes().repeat(1201 * 1201);
    let folder = Folder::with("S17E179.hgt.zip", zip(&[("S17E179.hgt", &tile(5))]));
    fs::write(folder.path("S17W180.hgt.gz"), gzip(&tile(7))).unwrap();
    let report = folder.info(". --probe 0,0 --probe 2400,0");
    assert_eq!((&report["width"], &report["probes"]), (&json!(2401), &json!([[0, 0, 5.0], [2400, 0, 7.0]])));
    assert_eq!(folder.info(". --bounds 179.5,-16.5,-179.75,-16")["width"], 901);
}

#[test]
fn web_tiles_get_their_place_from_their_paths() {
    let folder = Folder::with("metadata.json", "{}");
    for (zoom, x, y) in [(10, 512, 300), (10, 513, 300), (10, 512, 301), (10, 513, 301), (9, 256, 150)] {
        let tile = RgbImage::from_fn(64, 64, |column, row| {
            Rgb([129, (y % 2 * 64 + row) as u8, (x % 2 * 64 + column) as u8])
        });
        fs::create_dir_all(folder.path(&format!("{zoom}/{x}"))).unwrap();
        fs::write(folder.path(&format!("{zoom}/{x}/{y}.png")), encoded(tile, ImageFormat::Png)).unwrap();
    }
    let report = folder.info(". --encoding terrarium --probe 64,100");
    assert_eq!(
        (&report["width"], &report["probes"][0][2], &report["crs"]),
        (&json!(128), &json!(356.25), &json!("EPSG:3857"))
    );
    // Row 301 starts at 59.3556 degrees north, where a tile is 19,948 m across.
    let [west, spacing] =
        [&report["bounds"][0], &report["spacing"][0]].map(|number| number.as_f64().unwrap());
    assert!((0.0..0.01).contains(&west) && (spacing * 64.0 - 19_948.0).abs() < 5.0, "{report}");
}

#[test]
fn a_vrt_paints_local_files_in_order_and_reads_nothing_else() {
    let vrt = |name: &str| {
        let source = |name: &str, at: u32, more: &str| {
            format!(
                r#"<ComplexSource><SourceFilename relativeToVRT="1">{name}</SourceFilename>{more}
                <SrcRect xOff="1" yOff="0" xSize="2" ySize="2"/><DstRect xOff="{at}" yOff="0" xSize="2" ySize="2"/></ComplexSource>"#
            )
        };
        let sources = source("a.asc", 0, "") + &source(name, 1, "<ScaleRatio>10</ScaleRatio>");
        format!(
            r#"<VRTDataset rasterXSize="4" rasterYSize="2"><VRTRasterBand band="1">{sources}</VRTRasterBand></VRTDataset>"#
        )
    };
    let folder = Folder::with("a.asc", crate::folder::GRID);
    fs::write(folder.path("a.vrt"), vrt("a.asc")).unwrap();
    let void = f32::NAN;
    let expected = Grid::new(UVec2::new(4, 2), vec![void, 3.0, 30.0, void, 5.0, 50.0, -65.0, void]).unwrap();
    assert!(same(&joined(&folder, "a.vrt", expected.size()), &expected));
    folder.refuses("convert a.vrt a.asc --force", "being read");
    for name in
        ["/vsicurl/http://example.invalid/a.tif", "https://example.invalid/a.tif", "//example.invalid/a.tif"]
    {
        fs::write(folder.path("a.vrt"), vrt(name)).unwrap();
        folder.refuses("info a.vrt", "only local files");
    }
    fs::write(folder.path("a.vrt"), vrt("a.vrt")).unwrap();
    folder.refuses("info a.vrt", "inside");
}

#[test]
fn archives_whose_members_share_a_name_are_all_read() {
    let tile = |first| zip(&[("dem.tif", &geotiff(&hills(SIZE, 1.0, 9.0), first, 10.0, UTM_32))]);
    let folder = Folder::with("west.zip", tile(UVec2::ZERO));
    fs::write(folder.path("east.zip"), tile(SIZE.with_y(0))).unwrap();
    assert_eq!(folder.info(".")["width"], 2 * SIZE.x);
}

#[test]
fn a_download_gives_its_heights_and_not_its_masks_or_notes() {
    let land = hills(SIZE, 100.0, 900.0);
    let [heights, mask] =
        [&land, &mapped(&land, |_| 1.0)].map(|grid| geotiff(grid, UVec2::ZERO, 10.0, UTM_32));
    let members =
        [("a/N1_MSK.tif", &mask[..]), ("a/N1_DSM.tif", &heights), ("a/N1.csv", b"tile;date\n1;2020")];
    assert_samples(&read("a.zip", zip(&members)), &land);
    let mut tar = tar::Builder::new(Vec::new());
    for (name, file) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(file.len() as u64);
        tar.append_data(&mut header, name, file).unwrap();
    }
    let tar = tar.into_inner().unwrap();
    assert_samples(&read("a.tar.gz", gzip(&tar)), &land);
    assert_refused("a.tar", &tar[..2000], &["cut off"]);
}

#[test]
fn a_forgotten_output_does_not_replace_the_last_tile() {
    let folder = Folder::with("t1.asc", crate::folder::GRID);
    ["t2.asc", "t3.asc"].iter().for_each(|name| _ = fs::copy(folder.path("t1.asc"), folder.path(name)));
    folder.refuses("convert t1.asc t2.asc t3.asc --force", "one of the tiles");
}
