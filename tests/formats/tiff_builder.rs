//! TIFF files put together byte by byte, so that every layout can be tested.

use std::collections::BTreeMap;
use std::io::Write;

use drumlin::Grid;
use drumlin::glam::UVec2;

pub const UNCOMPRESSED: u16 = 1;
pub const LZW: u16 = 5;
pub const DEFLATE: u16 = 8;
pub const PACK_BITS: u16 = 32773;

#[derive(Clone, Debug)]
pub enum Field {
    Text(String),
    Shorts(Vec<u16>),
    Longs(Vec<u32>),
    Doubles(Vec<f64>),
}

#[derive(Clone, Debug)]
pub struct Tiff {
    pub big_endian: bool,
    pub big_tiff: bool,
    /// 1 is unsigned, 2 signed and 3 floating-point.
    pub sample_format: u16,
    pub sample_bytes: usize,
    pub compression: u16,
    pub predictor: u16,
    pub tiled: bool,
    pub planar: bool,
    /// These replace any that the builder would write.
    pub tags: Vec<(u16, Field)>,
}

impl Default for Tiff {
    fn default() -> Self {
        let (big_endian, big_tiff, tiled, planar, tags) = Default::default();
        let sample_format = 2;
        let sample_bytes = 2;
        let compression = UNCOMPRESSED;
        let predictor = 1;
        Self {
            big_endian,
            big_tiff,
            sample_format,
            sample_bytes,
            compression,
            predictor,
            tiled,
            planar,
            tags,
        }
    }
}

impl Tiff {
    pub fn with(mut self, tag: u16, field: Field) -> Self {
        self.tags.push((tag, field));
        self
    }

    /// Gives it a north-west corner, a step and GeoTIFF keys.
    pub fn placed(self, [x, y]: [f64; 2], step: f64, keys: &[(u16, u16)]) -> Self {
        self.with(33550, Field::Doubles(vec![step, step, 0.0]))
            .with(33922, Field::Doubles(vec![0.0, 0.0, 0.0, x, y, 0.0]))
            .keyed(keys)
    }

    pub fn keyed(self, keys: &[(u16, u16)]) -> Self {
        let entries = keys.iter().flat_map(|&(key, code)| [key, 0, 1, code]);
        self.with(34735, Field::Shorts([1, 1, 0, keys.len() as u16].into_iter().chain(entries).collect()))
    }

    /// The directory comes last, so a file that is cut anywhere lacks something.
    pub fn build(&self, bands: &[&Grid<f32>]) -> Vec<u8> {
        let size = bands[0].size();
        let chunk = if self.tiled { UVec2::splat(16) } else { size.with_y(8) };
        let mut file = vec![0; 16];
        let mut offsets = Vec::new();
        let mut lengths = Vec::new();
        for plane in bands.chunks(if self.planar { 1 } else { bands.len() }) {
            for top in (0..size.y).step_by(chunk.y as usize) {
                for left in (0..size.x).step_by(chunk.x as usize) {
                    let bottom = if self.tiled { top + chunk.y } else { size.y.min(top + chunk.y) };
                    let rows = (top..bottom).flat_map(|row| self.row(plane, UVec2::new(left, row), chunk.x));
                    let stored = self.compress(&rows.collect::<Vec<_>>());
                    offsets.push(file.len() as u32);
                    lengths.push(stored.len() as u32);
                    file.extend(stored);
                }
            }
        }
        let short = |value: u16| Field::Shorts(vec![value]);
        let mut tags = BTreeMap::from([
            (256, Field::Longs(vec![size.x])),
            (257, Field::Longs(vec![size.y])),
            (258, Field::Shorts(vec![8 * self.sample_bytes as u16; bands.len()])),
            (259, short(self.compression)),
            (262, short(1)),
            (277, short(bands.len() as u16)),
            (284, short(1 + u16::from(self.planar))),
            (317, short(self.predictor)),
            (339, short(self.sample_format)),
        ]);
        let offsets = Field::Longs(offsets);
        let lengths = Field::Longs(lengths);
        if self.tiled {
            tags.extend([(322, short(16)), (323, short(16)), (324, offsets), (325, lengths)]);
        } else {
            tags.extend([(273, offsets), (278, short(8)), (279, lengths)]);
        }
        tags.extend(self.tags.clone());
        self.add_directory(file, tags)
    }

    fn row(&self, bands: &[&Grid<f32>], first: UVec2, width: u32) -> Vec<u8> {
        let values = (0..width).flat_map(|along| {
            bands.iter().map(move |band| band[(first + UVec2::X * along).min(band.size() - 1)])
        });
        let bits = values.map(|value| match (self.sample_format, self.sample_bytes) {
            (3, 4) => value.to_bits().into(),
            (3, _) => f64::from(value).to_bits(),
            _ => value as i64 as u64,
        });
        let differences = |values: Vec<u64>| {
            let before = std::iter::repeat_n(&0, bands.len()).chain(&values);
            values.iter().zip(before).map(|(value, before)| value.wrapping_sub(*before)).collect::<Vec<_>>()
        };
        let bits: Vec<u64> = bits.collect();
        let bytes = self.sample_bytes;
        if self.predictor == 3 {
            let gathered = (0..bytes).rev().flat_map(|byte| bits.iter().map(move |bits| bits >> (8 * byte)));
            return differences(gathered.collect()).into_iter().map(|byte| byte as u8).collect();
        }
        let bits = if self.predictor == 2 { differences(bits) } else { bits };
        bits.into_iter().flat_map(|bits| self.number(bits, bytes)).collect()
    }

    fn compress(&self, bytes: &[u8]) -> Vec<u8> {
        match self.compression {
            LZW => {
                weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8).encode(bytes).unwrap()
            }
            DEFLATE => {
                let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
                encoder.write_all(bytes).unwrap();
                encoder.finish().unwrap()
            }
            PACK_BITS => {
                let pack = |pair: &[u8]| match *pair {
                    [a, b] if a == b => vec![255, a],
                    _ => [&[pair.len() as u8 - 1], pair].concat(),
                };
                bytes.chunks(2).flat_map(pack).collect()
            }
            _ => bytes.into(),
        }
    }

    fn add_directory(&self, mut file: Vec<u8>, tags: BTreeMap<u16, Field>) -> Vec<u8> {
        let wide = if self.big_tiff { 8 } else { 4 };
        let mut directory = self.number(tags.len() as u64, if self.big_tiff { 8 } else { 2 });
        for (tag, field) in tags {
            let (kind, bytes, values): (u64, usize, Vec<u64>) = match field {
                Field::Text(text) => (2, 1, text.bytes().chain([0]).map(u64::from).collect()),
                Field::Shorts(values) => (3, 2, values.into_iter().map(u64::from).collect()),
                Field::Longs(values) => (4, 4, values.into_iter().map(u64::from).collect()),
                Field::Doubles(values) => (12, 8, values.into_iter().map(f64::to_bits).collect()),
            };
            let mut value: Vec<u8> = values.iter().flat_map(|&value| self.number(value, bytes)).collect();
            if value.len() > wide {
                let offset = self.number(file.len() as u64, wide);
                file.extend(std::mem::replace(&mut value, offset));
            }
            value.resize(wide, 0);
            let count = self.number(values.len() as u64, wide);
            directory.extend([self.number(tag.into(), 2), self.number(kind, 2), count, value].concat());
        }
        let version: &[u64] = if self.big_tiff { &[43, 8, 0] } else { &[42] };
        let mut header = if self.big_endian { b"MM" } else { b"II" }.to_vec();
        header.extend(version.iter().flat_map(|&short| self.number(short, 2)));
        header.extend(self.number(file.len() as u64, wide));
        file[..header.len()].copy_from_slice(&header);
        [file, directory, vec![0; wide]].concat()
    }

    fn number(&self, value: u64, bytes: usize) -> Vec<u8> {
        if self.big_endian {
            value.to_be_bytes()[8 - bytes..].into()
        } else {
            value.to_le_bytes()[..bytes].into()
        }
    }
}
