//! The ways in which GMT writes a colour.

use std::collections::HashMap;
use std::sync::LazyLock;

use glam::{Vec3, vec3};

static NAMED: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    include_str!("x11_colours.txt").split_whitespace().filter_map(|entry| entry.split_once('=')).collect()
});

/// What three separate numbers mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Model {
    Rgb,
    Hsv,
}

#[derive(Clone, Copy)]
pub(super) enum Colour {
    /// From 0 to 1.
    Rgb(Vec3),
    /// A hue in degrees, and a saturation and a value from 0 to 1. Hues 0 and 360 look alike, but blend differently.
    Hsv(Vec3),
}

impl Model {
    pub fn named(name: &str) -> Self {
        if name.to_lowercase().contains("hsv") { Self::Hsv } else { Self::Rgb }
    }
}

impl Colour {
    /// Parses a colour from one word, or from a word for each of its numbers.
    pub fn parse(words: &[&str], model: Model) -> Option<Self> {
        let [word] = words else { return Self::of_numbers(words.iter().copied(), model) };
        // A transparency may follow.
        let word = word.split('@').next()?.to_lowercase().replace("grey", "gray");
        if let Some(hex) = word.strip_prefix('#').or(NAMED.get(word.as_str()).copied()) {
            let [_, red, green, blue] = u32::from_str_radix(hex, 16).ok()?.to_be_bytes().map(f32::from);
            return (hex.len() == 6).then(|| Self::Rgb(vec3(red, green, blue) / 255.0));
        }
        if word.contains('/') {
            Self::of_numbers(word.split('/'), Model::Rgb)
        } else {
            Self::of_numbers(word.split('-'), Model::Hsv)
        }
    }

    fn of_numbers<'a>(words: impl Iterator<Item = &'a str>, model: Model) -> Option<Self> {
        let numbers: Vec<f32> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
        let colour = match numbers[..] {
            [grey] => Self::Rgb(Vec3::splat(grey / 255.0)),
            [hue, saturation, value] if model == Model::Hsv => Self::Hsv(vec3(hue, saturation, value)),
            [red, green, blue] => Self::Rgb(vec3(red, green, blue) / 255.0),
            [cyan, magenta, yellow, black] => {
                Self::Rgb((1.0 - vec3(cyan, magenta, yellow) / 100.0) * (1.0 - black / 100.0))
            }
            _ => return None,
        };
        colour.rgb().to_array().iter().all(|channel| (0.0..=1.0).contains(channel)).then_some(colour)
    }

    pub fn rgb(self) -> Vec3 {
        match self {
            Self::Rgb(rgb) => rgb,
            Self::Hsv(Vec3 { x: hue, y: saturation, z: value }) => {
                // Each channel is full within 60 degrees of its own hue, and gone by 120.
                let away =
                    vec3(0.0, 120.0, 240.0).map(|own| ((hue - own + 180.0).rem_euclid(360.0) - 180.0).abs());
                value * (1.0 - saturation * (away / 60.0 - 1.0).clamp(Vec3::ZERO, Vec3::ONE))
            }
        }
    }

    /// In red, green and blue.
    pub fn blended_by_hue(self, other: Self, share: f32) -> Vec3 {
        Self::Hsv(self.hsv().lerp(other.hsv(), share)).rgb()
    }

    fn hsv(self) -> Vec3 {
        let rgb = match self {
            Self::Hsv(hsv) => return hsv,
            Self::Rgb(rgb) => rgb,
        };
        let value = rgb.max_element();
        let chroma = value - rgb.min_element();
        if chroma == 0.0 {
            return vec3(0.0, 0.0, value);
        }
        let strongest = rgb.max_position();
        let lean = (rgb[(strongest + 1) % 3] - rgb[(strongest + 2) % 3]) / chroma;
        vec3((120.0 * strongest as f32 + 60.0 * lean).rem_euclid(360.0), chroma / value, value)
    }
}
