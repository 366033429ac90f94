//! Files from the first release, from later ones, and from failing disks.

use drumlin::formats::{self, ReadError};
use drumlin::glam::UVec2;
use drumlin::{Grid, Region, SourceError};

use super::{bits, stream};

/// These files must never be written again: they stand for those that users have.
const VERSION_1: [Fixture; 3] = [
    Fixture { bytes: include_bytes!("version_1.drum"), size: [1030, 6], step: 1.0 },
    Fixture { bytes: include_bytes!("version_1_f16.drum"), size: [60, 9], step: 0.5 },
    Fixture { bytes: include_bytes!("version_1_f32.drum"), size: [60, 9], step: 0.377 },
];
const VERSION_2: [Fixture; 3] = [
    Fixture { bytes: include_bytes!("version_2.drum"), size: [1030, 6], step: 1.0 },
    Fixture { bytes: include_bytes!("version_2_f16.drum"), size: [60, 9], step: 0.5 },
    Fixture { bytes: include_bytes!("version_2_f32.drum"), size: [43, 46], step: 0.377 },
];
/// It spans five tiles and two stored levels.
const STEPS: &[u8] = VERSION_2[0].bytes;

/// A file that was made from an [`original`].
struct Fixture {
    bytes: &'static [u8],
    size: [u32; 2],
    step: f32,
}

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
fn files_of_every_version_still_open() {
    for Fixture { bytes, size, step } in VERSION_1.into_iter().chain(VERSION_2) {
        let map = read(bytes).unwrap();
        assert!(bits(&map.samples) == bits(&original(size, step)));
        assert_eq!(map.spacing(), Some([2.5, 2.5].into()));
    }
}

#[test]
fn files_of_every_version_stream_at_every_stride() {
    for Fixture { bytes, size, step } in VERSION_1.into_iter().chain(VERSION_2) {
        let folder = crate::folder::Folder::with("map.drum", bytes);
        let source = stream(&folder.path("map.drum")).unwrap();
        let whole = Region { first: UVec2::ZERO, last: source.cells() };
        let original = original(size, step);
        let voids = source.voids(whole).unwrap().unwrap_or_else(|| Grid::filled(original.size(), false));
        assert_eq!(voids, Grid::from_fn(original.size(), |at| original[at].is_nan()));
        for stride in (0..12).map(|level| 1 << level) {
            let heights = source.samples(whole, stride).unwrap();
            let expected = Grid::from_fn((whole.last + stride - 1) / stride + 1, |at| {
                let sample = (at * stride).min(whole.last);
                if voids[sample] { heights[at] } else { original[sample] }
            });
            assert!(heights == expected, "{size:?} at {stride}");
        }
    }
}

#[test]
fn an_unknown_version_is_refused_by_name() {
    for version in [0, 3] {
        let mut file = STEPS.to_vec();
        file[8] = version;
        let message = read(&file).unwrap_err().to_string();
        assert!(message.starts_with(&format!("version {version} of the .drum format is not supported")));
    }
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
