//! Where a camera is and what it faces.

use std::fmt;
use std::str::FromStr;

use glam::DVec3;

use super::orientation::Orientation;
use crate::terrain::Terrain;

/// An eye and the point that it looks at. As text, a pose is `EX,EY,EZ,TX,TY,TZ`, which `--camera` and `--path` take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// The eye's position in the world.
    pub eye: DVec3,
    /// Any other point of the world that is in the middle of the picture.
    pub target: DVec3,
}

/// Why some text is not a [`Pose`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ParsePoseError {
    /// The word that starts with these letters is not a number.
    #[error("{0:?} is not a finite number")]
    NotANumber(String),
    /// This number is outside any world.
    #[error("{0} is beyond {limit:e}", limit = Terrain::WORLD_LIMIT)]
    TooLarge(String),
    /// The text has this many numbers.
    #[error("a pose is six numbers, EX,EY,EZ,TX,TY,TZ, and this has {0}")]
    WrongCount(usize),
    /// The eye and the target are the same point.
    #[error("the eye is at its target, so it faces nowhere; move one of them")]
    NoDirection,
}

impl Pose {
    /// Faces along a direction of length 1.
    pub fn facing(eye: DVec3, ahead: DVec3) -> Self {
        // A near target, far from the origin, would lose the direction to rounding.
        Self { eye, target: eye + ahead * eye.length().max(1.0) }
    }

    /// The way from the eye to the target.
    pub fn orientation(self) -> Orientation {
        Orientation::towards(self.target - self.eye)
    }
}

impl FromStr for Pose {
    type Err = ParsePoseError;

    /// Commas or spaces separate the numbers.
    fn from_str(text: &str) -> Result<Self, ParsePoseError> {
        let is_separator = |letter: char| letter == ',' || letter.is_whitespace();
        let words = text.split(is_separator).filter(|word| !word.is_empty());
        let numbers: Vec<f64> = words.map(parse_coordinate).collect::<Result<_, _>>()?;
        if numbers.len() != 6 {
            return Err(ParsePoseError::WrongCount(numbers.len()));
        }
        let eye = DVec3::from_slice(&numbers[..3]);
        let target = DVec3::from_slice(&numbers[3..]);
        if eye == target {
            return Err(ParsePoseError::NoDirection);
        }
        Ok(Self { eye, target })
    }
}

fn parse_coordinate(word: &str) -> Result<f64, ParsePoseError> {
    const MAX_QUOTED_LETTERS: usize = 24;
    match word.parse::<f64>() {
        Ok(number) if number.abs() <= Terrain::WORLD_LIMIT => Ok(number),
        Ok(number) if number.is_finite() => Err(ParsePoseError::TooLarge(word.into())),
        _ => Err(ParsePoseError::NotANumber(word.chars().take(MAX_QUOTED_LETTERS).collect())),
    }
}

impl fmt::Display for Pose {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { eye, target } = self;
        write!(formatter, "{},{},{},{},{},{}", eye.x, eye.y, eye.z, target.x, target.y, target.z)
    }
}
