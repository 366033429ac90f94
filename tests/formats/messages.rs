//! A message names a setting as its flag, and leaves the user's own text as it is.

use std::fs;
use std::path::Path;

use crate::folder::{Folder, GRID};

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
        "name a setting with a constant from formats::setting, as in {{CROP}}: {found:#?}"
    );
}
