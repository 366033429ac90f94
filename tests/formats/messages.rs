//! A message names a setting by type. The program spells that as a flag, and leaves the user's own text as it is.

use std::fs;
use std::path::Path;

use drumlin::formats::{self, HeightOptions, ReadOptions, Setting};
use drumlin::glam::UVec2;

use crate::folder::{Folder, GRID};

#[test]
fn an_error_gives_its_settings_as_types_even_from_within_a_tile() {
    let folder = Folder::with("`crop`_x0_y0.asc", GRID);
    fs::write(folder.path("`crop`_x1_y0.asc"), GRID).unwrap();
    let options = ReadOptions { band: 2.try_into().ok(), ..Default::default() };
    let error = formats::read(folder.0.path(), &options).unwrap_err();
    let message = error.message();

    assert!(matches!(error, formats::ReadError::InFile(..)), "{error:?}");
    assert_eq!(Vec::from_iter(message.settings()), [Setting::Encoding, Setting::Band]);
    assert_eq!(message.to_string(), error.to_string());
    assert!(message.to_string().contains("_y0.asc: `encoding` and `band` are for"), "{message}");
    assert!(message.with_flags().contains("_y0.asc: --encoding and --band are for"), "{message}");
    assert!(message.with_flags().contains("`crop`_x"), "{message}");
    assert!(message.with_names(|setting| format!("<{setting:?}>")).contains("<Encoding> and <Band>"));
}

#[test]
fn a_guess_gives_the_settings_that_override_it() {
    let options = ReadOptions { size: Some(UVec2::new(3, 2)), ..Default::default() };
    let map = formats::read_bytes("a.r8", &[0, 50, 100, 150, 200, 250], &options).unwrap();
    let guesses = map.into_land(&HeightOptions::default()).unwrap().guesses;
    let settings = Vec::from_iter(guesses.into_iter().flat_map(|guess| guess.settings));
    assert_eq!(settings, [Setting::Format, Setting::Smooth, Setting::HeightRange, Setting::Spacing]);
}

#[test]
fn the_program_names_flags_in_what_it_cannot_write_and_in_what_is_lost() {
    let folder = Folder::with("a.asc", GRID);
    folder.refuses("convert a.asc a.drum --crop 0,0,1,2", "or another --crop");
    assert!(folder.run("convert a.asc a.stl --triangles 2", 1)[1].contains("raise --triangles"));
    for out in ["b.tif", "b.drum"] {
        let [_, said] = folder.run(&format!("convert a.asc {out} --spacing 2"), 0);
        assert!(said.contains("--spacing and --transpose leave a map"), "{said}");
    }
}

#[test]
fn text_that_looks_like_a_setting_stays_text() {
    let folder = Folder::with("a.asc", GRID);
    folder.refuses("info `crop`.tif", "cannot read `crop`.tif");
    assert!(folder.run("convert a.asc `unit`.tif", 0)[1].contains("wrote `unit`.tif"));

    fs::write(folder.path("a.asc.aux.xml"), "<PAMDataset><GeoTransform>`size`</GeoTransform></PAMDataset>")
        .unwrap();
    folder.refuses("info a.asc", "`size`");

    fs::write(folder.path("`band`.asc"), GRID).unwrap();
    folder.refuses("info `band`.asc --crop 0,0,9,9", "`band`.asc: --crop must lie within");
}

/// The lines of code below a folder that have a backtick, which in Rust can only be in a string.
fn lines_with_backticks(folder: &Path) -> Vec<String> {
    let mut found = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(lines_with_backticks(&path));
        } else if path.extension() == Some("rs".as_ref()) {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.lines().map(|line| line.split("//").next().unwrap().trim());
            found.extend(
                code.filter(|line| line.contains('`')).map(|line| format!("{}: {line}", path.display())),
            );
        }
    }
    found
}

#[test]
fn only_one_place_spells_a_setting() {
    let found = lines_with_backticks(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    assert!(
        found.len() == 1 && found[0].contains("setting.rs"),
        "name a setting with a formats::Setting in a message: {found:#?}"
    );
}
