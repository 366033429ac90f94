//! A written file keeps what it can, claims nothing that was guessed, and `convert` says the rest.

use std::fs;

use drumlin::formats::{self, HeightOptions, OpenedLand};
use drumlin::glam::UVec2;
use drumlin::{Brush, Source, Tool};
use tiff::tags::Tag;

use crate::fixtures::*;
use crate::folder::{Folder, GRID};
use crate::geotiff::UTM;
use crate::tiff_builder::Tiff;

const WKT: &str = r#"PROJCS["Grid",GEOGCS["Globe",UNIT["Degree",0.01745]],UNIT["Foot",0.3048]]"#;

/// A GeoTIFF's keys that are codes, and the text of the others.
fn keys(folder: &Folder, name: &str) -> (Vec<[u16; 2]>, String) {
    let mut tags = tiff::decoder::Decoder::new(fs::File::open(folder.path(name)).unwrap()).unwrap();
    let directory = tags.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
    let codes = directory.chunks(4).skip(1).filter(|key| key[1] == 0).map(|key| [key[0], key[3]]);
    (codes.collect(), tags.get_tag_ascii_string(Tag::GeoAsciiParamsTag).unwrap_or_default())
}

#[test]
fn a_guess_is_said_and_not_written_as_fact() {
    let folder = Folder::with("a.asc", GRID.replace("900", "0").replace("cellsize 5", "cellsize 0.005"));
    fs::write(folder.path("tile.hgt"), vec![0; 2 * 1201 * 1201]).unwrap();
    fs::write(folder.path("b.r16"), r16(&hills(UVec2::splat(20), 0.0, 9000.0))).unwrap();
    for source in ["a.asc", "tile.hgt", "b.r16 --spacing 2"] {
        let [text, _] = folder.run(&format!("info {source}"), 0);
        for name in ["out.tif", "out.drum"] {
            let [_, said] = folder.run(&format!("convert {source} {name} --force"), 0);
            let guesses = folder.info(source)["guesses"].take();
            assert!(
                guesses.as_array().unwrap().iter().all(|guess| said.contains(guess.as_str().unwrap())),
                "{said}"
            );
            let [back, _] = folder.run(&format!("info {name}"), 0);
            let drawn = |text: &str| text.lines().find(|line| line.starts_with("Drawn")).map(String::from);
            assert!(drawn(&back) == drawn(&text) && back.contains("Guess"), "{text}\n{back}");
        }
        assert!(source.contains("--spacing") || keys(&folder, "out.tif").0.is_empty());
    }
}

#[test]
fn the_system_in_a_prj_file_is_kept() {
    let folder = Folder::with("a.asc", GRID);
    let convert = |projection: &str| {
        fs::write(folder.path("a.prj"), projection).unwrap();
        folder.run("convert a.asc a.drum --force", 0);
        let [_, said] = folder.run("convert a.drum out.tif --force", 0);
        assert_eq!(folder.info("out.tif")["spacing"], folder.info("a.asc")["spacing"]);
        (keys(&folder, "out.tif"), said)
    };
    assert!(
        convert("Projection UTM\r\nZone 10\r\nDatum NAD83\r\nUnits METERS\r\n").0.0.contains(&[3072, 26910])
    );
    assert!(
        convert(&WKT.replace("0.3048]", r#"0.3048],AUTHORITY["EPSG","2222"]"#)).0.0.contains(&[3072, 2222])
    );
    let ((_, text), said) = convert("Projection ALBERS\nDatum NAD83\nUnits METERS\n");
    assert!(text.contains("ALBERS") && said.contains("only as a description"), "{said}");
    assert!(convert(WKT).0.1.contains(WKT));

    folder.run("convert out.tif copy.asc", 0);
    assert_eq!(fs::read_to_string(folder.path("copy.prj")).unwrap(), WKT);
    assert!(
        folder.run("convert noise:1:9 copy.asc --force", 1)[1].contains("copy.prj describes another map")
    );
}

#[test]
fn the_zone_and_datum_of_a_bt_file_are_kept() {
    let mut file = bt(&hills(SIZE, 0.0, 900.0), 1);
    file[24..28].copy_from_slice([-33_i16, 6326].map(i16::to_le_bytes).as_flattened());
    let folder = Folder::with("a.bt", file);
    folder.run("convert a.bt out.tif", 0);
    assert!(keys(&folder, "out.tif").0.contains(&[3072, 32733]));
}

#[test]
fn a_lost_position_is_said() {
    let folder = Folder::with(
        "a.tif",
        Tiff::default().placed([5e5, 4e6], 30.0, UTM).build(&[&hills(SIZE, 0.0, 900.0)]),
    );
    for output in ["a.png", "a.r16", "a.r32", "a.glb", "b.tif --spacing 30.5", "b.drum --transpose"] {
        assert!(
            folder.run(&format!("convert a.tif {output}"), 0)[1].contains("no position on Earth"),
            "{output}"
        );
    }
    for line in ["a.tif c.tif --crop 1,1,9,9", "b.tif c.png --crop 1,1,9,9"] {
        assert!(!folder.run(&format!("convert {line}"), 0)[1].contains("position"), "{line}");
    }
}

#[test]
fn the_largest_error_counts_rounding_to_32_bits() {
    let doubles =
        Tiff { sample_format: 3, sample_bytes: 8, ..Tiff::default() }.build(&[&hills(SIZE, 1100.0, 2000.0)]);
    let folder = Folder::with("a.tif", doubles);
    fs::write(folder.path("a.asc"), GRID.replace("1.5", "1500.000061")).unwrap();
    fs::write(folder.path("b.asc"), GRID.replace("1.5", "1500.250000000")).unwrap();
    for (line, error) in [
        ("a.tif 1.tif", "0.0000611"),
        ("a.tif 2.drum", "0.0000611"),
        ("a.asc 3.r32", "0.0000611"),
        ("b.asc 4.tif", "0"),
        ("2.drum 5.tif", "0"),
    ] {
        let [_, said] = folder.run(&format!("convert {line}"), 0);
        assert!(said.contains(&format!("largest error {error}\n")), "{line}: {said}");
    }
}

#[test]
fn a_brush_turns_only_the_voids_that_it_moves_into_data() {
    let mut heights = hills(UVec2::splat(21), 0.0, 9.0);
    (9..13).for_each(|row| (9..13).for_each(|column| heights[UVec2::new(column, row)] = f32::NAN));
    let map = read("a.r32", bytes(&heights, f32::to_le_bytes));
    let OpenedLand { land, origin, .. } = map.into_land(&HeightOptions::default()).unwrap();
    let scale = land.scale();
    let brush = Brush { centre: 10.0 * scale.spacing, radius: 1.9 * scale.spacing.x, tool: Tool::Raise(1.0) };
    let undo = land.sculpt(&brush).unwrap();
    let region = undo.region();
    let voids = || {
        let terrain = land.overview().unwrap();
        [origin.heightmap_of(&terrain, region), origin.edited_map(&land).into_heightmap().unwrap()]
            .map(|map: formats::Heightmap| map.voids)
    };
    assert_eq!(voids(), [16 - 9; 2]);
    land.undo(undo).unwrap();
    assert_eq!(voids(), [16; 2]);
}

#[test]
fn a_grid_is_never_left_with_another_maps_prj_file_nor_gives_one_to_another_map() {
    const DEGREES: &str = r#"GEOGCS["WGS 84",DATUM["WGS_1984"],UNIT["degree",0.0174532925199433]]"#;
    let folder = Folder::with("metres.asc", GRID);
    let in_degrees = "ncols 2\nnrows 2\nxllcorner 42\nyllcorner 43\ncellsize 0.001\n1 2\n3 4\n";
    let files = [
        ("metres.prj", WKT),
        ("degrees.asc", in_degrees),
        ("degrees.prj", DEGREES),
        ("bare.asc", in_degrees),
        ("site.xyz", ""),
    ];
    files.into_iter().for_each(|(name, text)| fs::write(folder.path(name), text).unwrap());
    let prj = || fs::read_to_string(folder.path("out.prj")).unwrap();

    assert!(folder.run("convert metres.asc out.asc", 0)[1].contains("out.prj"));
    assert!(folder.run("convert bare.asc out.asc --force", 1)[1].contains("out.prj describes another map"));
    assert_eq!(prj(), WKT);
    folder.run("convert degrees.asc out.asc --force", 0);
    assert_eq!(prj(), DEGREES);

    assert!(folder.run("convert metres.asc site.asc", 0)[1].contains("not the name of their system"));
    assert!(!folder.path("site.prj").exists());
}
