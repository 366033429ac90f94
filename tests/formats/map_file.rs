//! One opened file gives its description, and its samples in every form.

use drumlin::formats::{HeightOptions, LatLon, MapFile, ReadError, ReadOptions, Setting};
use drumlin::glam::UVec2;
use drumlin::{Region, Source};

use crate::fixtures::same;
use crate::folder::{Folder, GRID};

/// Three rows of four samples, at the middles of degrees from 10° E and 40° N.
const IN_DEGREES: &str =
    "ncols 4\nnrows 3\nxllcorner 10\nyllcorner 40\ncellsize 1\n1 2 3 4\n5 6 7 8\n9 10 11 12\n";

fn in_degrees(options: &ReadOptions) -> MapFile {
    let folder = Folder::with("a.asc", IN_DEGREES);
    std::fs::write(folder.path("a.prj"), "EPSG:4326").unwrap();
    folder.run("convert a.asc a.tif", 0);
    MapFile::in_memory("a.tif", std::fs::read(folder.path("a.tif")).unwrap(), options).unwrap()
}

#[test]
fn every_form_of_a_map_has_the_same_description_and_samples() {
    let folder = Folder::with("a.asc", GRID);
    folder.run("convert a.asc a.drum", 0);
    for (name, is_streamed) in [("a.asc", false), ("a.drum", true)] {
        let file = MapFile::open(&folder.path(name), &ReadOptions::default()).unwrap();
        let info = file.info().unwrap();
        let map = file.read().unwrap();
        let blocks = file.blocks(folder.0.path()).unwrap();
        let opened = file.land(&HeightOptions::default()).unwrap();

        assert_eq!(info.size(), UVec2::new(3, 2));
        for other in [&map.info, blocks.outline(), &opened.info] {
            assert_eq!(other.size(), info.size());
            assert_eq!(other.spacing(), info.spacing());
            assert_eq!(other.voids, 1);
        }
        assert!(same(&blocks.read(info.window.region).unwrap(), &map.samples));
        assert_eq!(opened.land.samples(info.window.region, 1).unwrap().row(1), map.samples.row(1));
        assert_eq!(opened.land.is_streamed(), is_streamed);
    }
}

#[test]
fn a_description_needs_no_samples() {
    let cut_off = GRID.replace("4 5 -6.5", "x x xxxx");
    let file = MapFile::in_memory("a.asc", cut_off.into_bytes(), &ReadOptions::default()).unwrap();
    assert_eq!(file.info().unwrap().size(), UVec2::new(3, 2));
    assert!(file.read().is_err());
}

#[test]
fn a_map_is_cropped_by_degrees_unless_the_options_move_its_samples() {
    let south_west = LatLon { latitude: 40.4, longitude: 11.4 };
    let north_east = LatLon { latitude: 41.6, longitude: 12.6 };
    let file = in_degrees(&ReadOptions::default());
    let info = file.info().unwrap();
    assert_eq!(info.crs().as_deref(), Some("EPSG:4326"));
    let edges = info.bounds().unwrap().map(|edge| (edge * 1e6).round() / 1e6);
    assert_eq!(edges, [10.5, 40.5, 13.5, 42.5]);
    let part = file.within(south_west, north_east).unwrap().read().unwrap();
    assert_eq!(part.window.region, Region { first: UVec2::ONE, last: UVec2::splat(2) });
    assert_eq!(part.samples.values(), [6.0, 7.0, 10.0, 11.0]);

    let flipped = in_degrees(&ReadOptions { flip: true, ..Default::default() });
    let refusal = flipped.within(south_west, north_east).map(drop).unwrap_err();
    assert!(refusal.message().settings().any(|setting| setting == Setting::Flip));
}

#[test]
fn what_cannot_be_opened_or_resized_is_refused() {
    let options = ReadOptions::default();
    assert!(MapFile::open_all(&[], &options).is_err());
    let in_memory = |name| MapFile::in_memory(name, vec![0; 8], &options).and_then(|file| file.read());
    assert!(matches!(in_memory("a.bil"), Err(ReadError::MissingHeader(_))));
    assert!(matches!(in_memory("a.nc"), Err(ReadError::NeedsPath(_))));

    let blocks = in_degrees(&options).blocks(&std::env::temp_dir()).unwrap();
    assert!(blocks.resized(UVec2::new(1, 5), &Default::default()).is_err());
    assert_eq!(
        blocks.resized(UVec2::splat(2), &Default::default()).unwrap().samples.values(),
        [1.0, 4.0, 9.0, 12.0]
    );
}
