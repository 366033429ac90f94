//! Where a camera is and what it faces.

use std::fmt;
use std::str::FromStr;

use glam::DVec3;

use crate::terrain::Terrain;

/// An eye and the point that it looks at, in world units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pose {
    pub eye: DVec3,
    pub target: DVec3,
}

impl Pose {
    /// The target is far enough off to keep the direction exact.
    pub fn facing(eye: DVec3, ahead: DVec3) -> Self {
        Self { eye, target: eye + ahead * eye.length().max(1.0) }
    }
}

impl FromStr for Pose {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let words = text
            .split(|letter: char| letter == ',' || letter.is_whitespace())
            .filter(|word| !word.is_empty());
        let numbers = words.map(|word| match word.parse::<f64>() {
            Ok(number) if number.abs() <= Terrain::WORLD_LIMIT => Ok(number),
            Ok(number) if number.is_finite() => Err(format!("{word} is beyond {:e}", Terrain::WORLD_LIMIT)),
            _ => Err(format!("{:?} is not a finite number", word.chars().take(24).collect::<String>())),
        });
        let numbers: Vec<f64> = numbers.collect::<Result<_, _>>()?;
        let [ex, ey, ez, tx, ty, tz] = numbers[..] else {
            return Err(format!("a pose is six numbers, EX,EY,EZ,TX,TY,TZ, and this has {}", numbers.len()));
        };
        let eye = DVec3::new(ex, ey, ez);
        let target = DVec3::new(tx, ty, tz);
        if eye == target {
            return Err("the eye is at its target, so it faces nowhere; move one of them".into());
        }
        Ok(Self { eye, target })
    }
}

impl fmt::Display for Pose {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { eye, target } = self;
        write!(formatter, "{},{},{},{},{},{}", eye.x, eye.y, eye.z, target.x, target.y, target.z)
    }
}
