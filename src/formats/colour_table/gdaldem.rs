//! The tables of `gdaldem color-relief`, which QGIS exports too: on each line a height or a percentage, and a colour.

use glam::Vec3;

use super::{Heights, sort};
use crate::bake::ColourStop;
use crate::formats::map::{ReadError, Result};

/// Red, green and blue, in quarters.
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

pub(super) fn read(text: &str, heights: Heights) -> Result<Vec<ColourStop>> {
    let text = text.to_lowercase();
    let mut stops = Vec::new();
    for (line, row) in (1..).zip(text.lines()) {
        if row.trim_start().starts_with('/') {
            continue;
        }
        let row = row.split('#').next().unwrap_or_default();
        let words = row.split(|letter: char| ",:;/\"".contains(letter) || letter.is_whitespace());
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        // All but the last of these rows give the colour of voids, or of heights beyond the table.
        if matches!(
            words[..],
            [] | ["nv" | "nan" | "-nan" | "nodata" | "default" | "b" | "f" | "n" | "interpolation", ..]
        ) {
            continue;
        }
        let Some((height, colour)) = height(words[0], heights).zip(colour(&words[1..])) else {
            let problem = "expected a height or a percentage, and then a colour's name or its red, green and blue from 0 to 255";
            return Err(ReadError::Line { line, problem: problem.into() });
        };
        stops.push(ColourStop { height, colour });
    }
    if text.contains("interpolation:discrete") {
        // Each colour runs from the height before up to its own.
        sort(&mut stops);
        let starts = stops.windows(2).map(|pair| ColourStop { height: pair[0].height, ..pair[1] });
        stops.extend(Vec::from_iter(starts));
    }
    Ok(stops)
}

fn height(word: &str, heights: Heights) -> Option<f32> {
    let range = heights.range();
    let height = match word.strip_suffix('%') {
        Some(percent) => range.low + range.span() * percent.parse::<f32>().ok()? / 100.0,
        None => heights.of(word.parse().ok()?),
    };
    // QGIS ends a table at infinity.
    (!height.is_nan()).then(|| height.clamp(f32::MIN, f32::MAX))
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
