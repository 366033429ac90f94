//! One file of a map, brought into a form that drumlin's own readers take.

use super::detect::{self, Content, Route};
use super::{archive, gdal, raw, tiff};
use crate::formats::map::{Entry, Guess, Input, ReadError, ReadOptions, Reading, Result};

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
        // Bytes that a program hands over are not passed to another.
        let translated = |what: &str| match input.directory {
            // An odd number of bits would be kept otherwise.
            Some(_) if what.contains("-bit") => {
                gdal::translate(&input, what, &["-co", "NBITS=32", "-ot", "Float32"])
            }
            Some(_) => gdal::translate(&input, what, &[]),
            None => Err(ReadError::unsupported(format_args!("in memory, {what}"), "give the path of a file")),
        };
        let (what, entry) = match detect::identify(&input, options)?.route {
            Route::Gdal(name) => (name.to_owned(), translated(name)?),
            _ => match tiff::oddity(&input, options) {
                Some(oddity) => (oddity.clone(), translated(&oddity)?),
                None => return Ok(Self { input, translation: None }),
            },
        };
        let note = Guess::new(format!("{what} is read through gdal_translate"), "");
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
