//! Reads arbitrary bytes as a file with the extension in `$FORMAT`. Any panic, hang or huge allocation is a bug.

#![no_main]

use std::sync::LazyLock;
use std::{env, fs};

use drumlin::Region;
use drumlin::formats::{self, HeightOptions, ReadOptions};
use drumlin::glam::UVec2;

static FORMAT: LazyLock<String> = LazyLock::new(|| env::var("FORMAT").expect("set FORMAT to an extension"));
static SRTM_TILE: LazyLock<Vec<u8>> = LazyLock::new(|| vec![0; 2 * 1201 * 1201]);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The length picks the options, so that any real file can serve as a seed.
    let chosen = |bit: u32| bytes.len() >> bit & 3 == 3;
    let part = Some(Region { first: UVec2::new(1, 2), last: UVec2::new(3, 4) });
    let crop = if chosen(2) { part } else { None };
    let options = ReadOptions { transpose: chosen(0), flip: chosen(1), crop, ..Default::default() };
    let read = match FORMAT.as_str() {
        // All that a tile has to parse is its name.
        "hgt" => {
            let name = format!("{}.hgt", String::from_utf8_lossy(bytes));
            formats::read_bytes(&name, &SRTM_TILE, &ReadOptions { crop: part, ..options })
        }
        // These are read along with the file that they describe.
        side @ ("prj" | "hdr" | "wld" | "xyz.aux.xml" | "json" | "vrt") => {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join(format!("map.{side}")), bytes).unwrap();
            fs::write(folder.path().join("map.xyz"), "0 0 1\n1 0 2\n0 1 3\n1 1 4\n").unwrap();
            ["map.bil", "map.raw"].iter().for_each(|name| fs::write(folder.path().join(name), [7; 512]).unwrap());
            let opened = match side {
                "hdr" => "map.bil",
                "wld" | "json" => "map.raw",
                "vrt" => "map.vrt",
                _ => "map.xyz",
            };
            formats::read(&folder.path().join(opened), &options)
        }
        extension => formats::read_bytes(&format!("map.{extension}"), bytes, &options),
    };
    match read {
        Ok(map) if map.samples.values().len() < 1 << 16 => {
            let scale = map.scale(&HeightOptions::default()).0;
            let _ = map.into_terrain(scale);
        }
        Ok(_) => {}
        Err(error) => assert!(!error.to_string().contains('\n'), "{error}"),
    }
});
