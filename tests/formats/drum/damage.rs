//! Files from the first release, from later ones, and from failing disks.

use drumlin::formats::{self, ReadError};
use drumlin::glam::UVec2;
use drumlin::{Grid, Region, SourceError};

use super::{bits, stream};

/// These files must never be written again: they stand for those that users have.
const STEPS: &[u8] = include_bytes!("version_1.drum");
const HALF: &[u8] = include_bytes!("version_1_f16.drum");
const SINGLE: &[u8] = include_bytes!("version_1_f32.drum");

/// What they were made from. The first spans five tiles and two stored levels.
fn original(size: [u32; 2], step: f32) -> Grid<f32> {
    Grid::from_fn(size.into(), |UVec2 { x, y }| {
        let is_void = (250..262).contains(&x) && y < 3;
        if is_void { f32::NAN } else { ((x * x / 37 + 3 * y * y + x * y % 3) % 2000) as f32 * step - 40.0 }
    })
}

fn read(bytes: &[u8]) -> Result<formats::Heightmap, ReadError> {
    formats::read_bytes("map.drum", bytes, &Default::default())
}

#[test]
fn version_1_files_still_open() {
    for (file, size, step) in [(STEPS, [1030, 6], 1.0), (HALF, [60, 9], 0.5), (SINGLE, [60, 9], 0.377)] {
        let map = read(file).unwrap();
        assert!(bits(&map.samples) == bits(&original(size, step)));
        assert_eq!(map.spacing(), Some([2.5, 2.5].into()));
    }
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let mut file = STEPS.to_vec();
    file[8] = 2;
    assert!(
        read(&file).unwrap_err().to_string().starts_with("version 2 of the .drum format is not supported")
    );
}

#[test]
fn a_file_cut_off_anywhere_is_called_so() {
    for length in 0..STEPS.len() {
        assert!(matches!(read(&STEPS[..length]), Err(ReadError::Damaged(_))), "{length}");
    }
}

#[test]
fn a_changed_byte_gives_an_error_or_the_same_heights() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("map.drum");
    let streamed = |file: &[u8]| -> Result<_, SourceError> {
        std::fs::write(&path, file)?;
        let source = stream(&path)?;
        let whole = Region { first: UVec2::ZERO, last: source.cells() };
        let patch = source.patch(whole)?;
        Ok((source.samples(whole, 4)?, patch.heights, patch.range, patch.slack, source.scale()))
    };
    let sound_heights = bits(&read(STEPS).unwrap().samples);
    let sound_stream = streamed(STEPS).unwrap();
    for (index, change) in (0..STEPS.len()).flat_map(|index| [(index, 0xff), (index, 1 << (index % 8))]) {
        let mut file = STEPS.to_vec();
        file[index] ^= change;
        assert!(read(&file).ok().is_none_or(|map| bits(&map.samples) == sound_heights), "byte {index}");
        assert!(streamed(&file).ok().is_none_or(|found| found == sound_stream), "byte {index}");
    }
}

#[test]
fn info_finds_a_changed_byte_anywhere() {
    let folder = crate::folder::Folder::with("map.drum", STEPS);
    folder.run("info map.drum", 0);
    for index in (0..STEPS.len()).step_by(23) {
        let mut file = STEPS.to_vec();
        file[index] ^= 0x10;
        std::fs::write(folder.path("map.drum"), file).unwrap();
        folder.run("info map.drum", 1);
    }
}
