//! Files that are cut off, corrupt or boastful get an error, and never a panic or a partial map.

use std::sync::LazyLock;

use drumlin::formats::{self, HeightOptions, Heightmap, ReadOptions};
use drumlin::glam::{DVec2, UVec2};
use image::ImageFormat;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::fixtures::*;
use crate::geotiff::{UTM, layouts};
use crate::tiff_builder::{DEFLATE, Field, Tiff};

/// Formats whose files say how long they are.
static FRAMED: LazyLock<Vec<(&str, Vec<u8>)>> = LazyLock::new(|| {
    let land = hills(SIZE, 0.0, 255.0);
    let picture = |format| encoded(grey(&land), format);
    vec![
        ("a.png", picture(ImageFormat::Png)),
        ("a.jpg", picture(ImageFormat::Jpeg)),
        ("a.bmp", picture(ImageFormat::Bmp)),
        ("a.tga", picture(ImageFormat::Tga)),
        ("a.pgm", pgm(&land)),
        ("a.exr", exr(&[("Y", &land)])),
        ("a.ter", ter(&land)),
        ("a.bt", bt(&land, 1)),
        (
            "a.tif",
            Tiff { compression: DEFLATE, ..Tiff::default() }.placed([5e5, 4e6], 30.0, UTM).build(&[&land]),
        ),
        ("a.bt.gz", gzip(&bt(&land, 1))),
        ("a.zip", zip(&[("a.ter", &ter(&land))])),
    ]
});

/// Formats in which some shorter files are sound too.
static UNFRAMED: LazyLock<Vec<(&str, Vec<u8>)>> = LazyLock::new(|| {
    let land = hills(UVec2::splat(12), 0.0, 255.0);
    vec![
        ("a.raw", bytes(&land, |value| [value as u8])),
        ("a.r16", r16(&land)),
        ("a.r32", bytes(&land, f32::to_le_bytes)),
        ("a.asc", asc(&land).into()),
        ("a.xyz", xyz(&land, DVec2::splat(500.0), 2.0).into()),
        ("a.pgm", format!("P2 12 12 255 {}", rows(&land)).into()),
    ]
});

/// Goes as far as the viewer would, and holds any error to one line.
fn attempt(name: &str, file: &[u8]) -> Option<Heightmap> {
    let read = formats::read_bytes(name, file, &ReadOptions::default());
    let map = read.inspect_err(|error| assert!(!error.to_string().contains('\n'), "{error}")).ok()?;
    let _ = map.clone().into_terrain(map.scale(&HeightOptions::default()).0);
    Some(map)
}

fn corrupted(file: &[u8], changes: &[(Index, bool, u8)]) -> Vec<u8> {
    let mut file = file.to_vec();
    for (index, in_header, byte) in changes {
        let at = index.index(if *in_header { file.len().min(100) } else { file.len() });
        file[at] = *byte;
    }
    file
}

#[test]
fn a_cut_file_is_refused_unless_all_its_samples_are_there() {
    for (name, file) in FRAMED.iter() {
        let whole = read(name, file);
        for length in 0..file.len() {
            let is_sound =
                attempt(name, &file[..length]).is_none_or(|map| same(&map.samples, &whole.samples));
            assert!(is_sound, "{name} cut from {} to {length} bytes", file.len());
        }
    }
}

#[test]
fn a_cut_file_with_no_length_never_has_holes() {
    for (name, file) in UNFRAMED.iter() {
        for length in 0..file.len() {
            assert!(
                attempt(name, &file[..length]).is_none_or(|map| map.voids == 0),
                "{name} cut to {length}"
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn corruption_never_panics_and_checksums_catch_it(changes in prop::collection::vec(any::<(Index, bool, u8)>(), 1..4)) {
        for (name, file) in FRAMED.iter().chain(UNFRAMED.iter()) {
            let map = attempt(name, &corrupted(file, &changes));
            if let (Some(map), "a.png" | "a.bt.gz" | "a.zip") = (map, *name) {
                prop_assert!(same(&map.samples, &read(name, file).samples), "{name}");
            }
        }
    }

    #[test]
    fn a_corrupt_tiff_never_panics(tiff in layouts(), changes in prop::collection::vec(any::<(Index, bool, u8)>(), 1..4)) {
        let land = hills(UVec2::new(18, 3), 0.0, 100.0);
        let file = tiff.placed([5e5, 4e6], 30.0, UTM).build(&[&land, &land]);
        prop_assert!(attempt("a.tif", &file).is_some());
        attempt("a.tif", &corrupted(&file, &changes));
    }
}

/// Found by fuzzing: the decoder tried to allocate the 200 GB that a block asked for.
#[test]
fn an_exr_with_dwa_compression_is_refused_by_name() {
    let mut file = exr(&[("Y", &hills(SIZE, 0.0, 255.0))]);
    let attribute = b"compression\0compression\0\x01\0\0\0";
    let at = file.windows(attribute.len()).position(|bytes| bytes == attribute).unwrap();
    file[at + attribute.len()] = 8;
    assert_refused("a.exr", file, &["DWA", "ZIP"]);
}

#[test]
fn a_header_that_claims_too_much_is_refused() {
    let land = hills(SIZE, 0.0, 255.0);
    let patched = |mut file: Vec<u8>, at: usize, bytes: &[u8]| {
        file[at..][..bytes.len()].copy_from_slice(bytes);
        file
    };
    let shorts = [30_000_u16.to_le_bytes(); 2].concat();
    let longs = [30_000_u32.to_le_bytes(); 2].concat();
    let jpeg = encoded(grey(&land), ImageFormat::Jpeg);
    let frame = jpeg.windows(2).position(|marker| marker == b"\xff\xc0").unwrap();
    let mut png = Vec::new();
    png::Encoder::new(&mut png, 30_000, 30_000).write_header().unwrap();
    let files = [
        ("a.png", png),
        ("a.jpg", patched(jpeg, frame + 5, &[0x75; 4])),
        ("a.bmp", patched(encoded(grey(&land), ImageFormat::Bmp), 18, &longs)),
        ("a.tga", patched(encoded(grey(&land), ImageFormat::Tga), 12, &shorts)),
        ("a.bt", patched(bt(&land, 1), 10, &longs)),
        ("a.ter", patched(ter(&land), 28, &shorts)),
        ("a.pgm", b"P5 30000 30000 255 abc".into()),
        ("a.asc", asc(&land).replace("ncols 37", "ncols 30000000").into()),
        ("a.tif", Tiff::default().with(256, Field::Longs(vec![30_000])).build(&[&land])),
    ];
    for (name, file) in files {
        assert_refused(name, file, &["too short to hold"]);
    }
}
