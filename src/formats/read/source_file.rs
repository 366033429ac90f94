//! One file of a map, brought into a form that drumlin's own readers take.

use super::detect::{self, Content, Route};
use super::{archive, gdal, raw, tiff};
use crate::formats::map::{Entry, Guess, Input, ReadError, ReadOptions, Reading, Result, extension};
use crate::geo::Vertical;

#[derive(Clone)]
pub(crate) struct SourceFile {
    pub input: Input,
    /// What GDAL made of it and why, if that was needed.
    pub translation: Option<(Entry, Guess)>,
}

impl SourceFile {
    pub fn new(input: Input, options: &ReadOptions) -> Result<Self> {
        let input = match detect::identify(&input, options)?.route {
            Route::Gzip => archive::gunzip(&input)?,
            _ => input,
        };
        let (what, entry) = match detect::identify(&input, options)?.route {
            Route::Gdal(name) => (name.to_owned(), translated(&input, name)?),
            _ => match tiff::oddity(&input, options) {
                Some(oddity) => (oddity.clone(), translated(&input, &oddity)?),
                None => return Ok(Self { input, translation: None }),
            },
        };
        let note = Guess::note(format!("{what} is read through gdal_translate"));
        Ok(Self { input: entry.open()?, translation: Some((entry, note)) })
    }

    /// Refuses early what could not be read whole, where even its header would take long to work out.
    pub fn check_size(&self, options: &ReadOptions) -> Result<()> {
        match detect::identify(&self.input, options)?.content {
            Content::Headerless => raw::check_size(&self.input, options),
            _ => Ok(()),
        }
    }

    pub fn reading(&self, options: &ReadOptions) -> Result<Reading> {
        let mut reading = detect::open(&self.input, options)?;
        reading.header.guesses.extend(self.translation.iter().map(|(_, note)| note.clone()));
        Ok(reading)
    }
}

/// `what` is the format or the feature that needs GDAL.
fn translated(input: &Input, what: &str) -> Result<Entry> {
    // Bytes that a program hands over are not passed to another.
    if input.directory.is_none() {
        return Err(ReadError::NeedsPath(format!("in memory, {what}")));
    }
    let mut options = Vec::new();
    if what.contains("-bit") {
        // An odd number of bits would be kept otherwise.
        options.extend(["-co", "NBITS=32", "-ot", "Float32"]);
    } else if what == detect::ISIS {
        // Each band of a cube has a mask of its own, and a GeoTIFF holds one.
        options.extend(["-mask", "mask,1"]);
    }

    let is_tiff = matches!(extension(&input.path).as_str(), "tif" | "tiff");
    let vertical = input.projection().map(|text| Vertical::of_prj(&text)).unwrap_or_default();
    let unit = vertical.metres.map(|metres| format!("{}={metres}", tiff::SOURCE_UNIT));
    let direction = vertical.is_depth.then(|| format!("{}=down", tiff::SOURCE_DIRECTION));
    if !is_tiff {
        options.extend(unit.iter().chain(&direction).flat_map(|item| ["-mo", item]));
    }

    // GDAL opens a PDS image by its label.
    let label = if extension(&input.path) == "img" { input.beside("lbl") } else { None };
    gdal::translate(label.as_ref().unwrap_or(input), what, &options)
}
