//! The colour tables of `gdaldem color-relief`: on each line a height or a percentage, and a colour.
//!
//! QGIS exports them too. GMT's have two such stops on a line.

use std::path::Path;

use glam::Vec3;

use super::land::OpenedLand;
use super::map::{Input, ReadError, Result, extension};
use crate::bake::ColourStop;
use crate::terrain::{HeightRange, Source};

const MOST_BYTES: u64 = 4 << 20;

/// In quarters.
const NAMED: [(&str, [u8; 3]); 17] = [
    ("white", [4, 4, 4]),
    ("black", [0, 0, 0]),
    ("red", [4, 0, 0]),
    ("green", [0, 4, 0]),
    ("blue", [0, 0, 4]),
    ("yellow", [4, 4, 0]),
    ("magenta", [4, 0, 4]),
    ("fuchsia", [4, 0, 4]),
    ("cyan", [0, 4, 4]),
    ("aqua", [0, 3, 3]),
    ("grey", [3, 3, 3]),
    ("gray", [3, 3, 3]),
    ("orange", [4, 2, 0]),
    ("brown", [3, 2, 1]),
    ("purple", [2, 0, 4]),
    ("violet", [2, 0, 4]),
    ("indigo", [0, 2, 4]),
];

/// The stops of a [`Palette::Table`](crate::Palette::Table). The file's heights are in the map's own unit. Its alphas
/// and its colour for voids are passed over.
pub fn read_colour_table(path: &Path, map: &OpenedLand) -> Result<Vec<ColourStop>> {
    let input = Input::open(path)?;
    if input.length > MOST_BYTES {
        return Err(ReadError::unsupported("a colour table of over 4 MB", "give one with fewer rows"));
    }
    let (text, mut stops) = (input.text(MOST_BYTES)?.replace("\r\n", "\n").to_lowercase(), Vec::new());
    let (is_gmt, is_stepped) =
        (extension(path) == "cpt" || text.contains("color_model"), text.contains("interpolation:discrete"));
    for (line, text) in (1..).zip(text.split(['\n', '\r'])) {
        let words =
            text.split('#').next().filter(|text| !text.trim_start().starts_with('/')).unwrap_or_default();
        let words = words.split(|letter: char| ",:;/\"".contains(letter) || letter.is_whitespace());
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        if matches!(words[..], [] | ["nv" | "interpolation" | "b" | "f" | "n", ..]) {
            continue;
        }
        for words in words.chunks(if is_gmt { 4 } else { words.len() }).take(2) {
            let stop = height(words[0], map)
                .zip(colour(&words[1..]))
                .map(|(height, colour)| ColourStop { height, colour });
            let problem = "expected a height or a percentage, and then a colour's name or its red, green and blue from 0 to 255";
            stops.push(stop.ok_or(ReadError::Line { line, problem: problem.into() })?);
        }
    }
    stops.sort_by(|a, b| a.height.total_cmp(&b.height));
    if is_stepped {
        // Each colour runs from the height before up to its own.
        let starts =
            Vec::from_iter(stops.windows(2).map(|pair| ColourStop { height: pair[0].height, ..pair[1] }));
        stops.extend(starts);
        stops.sort_by(|a, b| a.height.total_cmp(&b.height));
    }
    Some(stops)
        .filter(|stops| !stops.is_empty())
        .ok_or_else(|| ReadError::Unclear("it has no colours; give one a line, as HEIGHT R G B".into()))
}

fn height(word: &str, map: &OpenedLand) -> Option<f32> {
    let HeightRange { low, high } = map.outline.range.unwrap_or(map.land.range());
    let stored = match word.strip_suffix('%') {
        Some(percent) => low + (high - low) * percent.parse::<f32>().ok()? / 100.0,
        None if word == "inf" => return Some(f32::MAX),
        None => map.readout.sample_at(word.parse().ok()?),
    };
    Some((map.land.scale().world_height(stored) / map.land.geography().exaggeration) as f32)
        .filter(|height| height.is_finite())
}

fn colour(words: &[&str]) -> Option<Vec3> {
    let channel = |word: &str| word.parse().ok().filter(|value: &f32| (0.0..=255.0).contains(value));
    match words {
        [name, ..] if channel(name).is_none() => NAMED
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, quarters)| Vec3::from(quarters.map(f32::from)) / 4.0),
        [red, green, blue, ..] => Some(Vec3::new(channel(red)?, channel(green)?, channel(blue)?) / 255.0),
        _ => None,
    }
}
