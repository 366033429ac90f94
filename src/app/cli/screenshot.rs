//! Saving a frame as a PNG, marked so that it is never mistaken for a heightmap.

use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::formats::Output;
use crate::terrain::Grid;

const MARK: (&str, &str) = ("Software", "drumlin screenshot");

pub(crate) fn save(output: Output, picture: &Grid<[u8; 4]>) -> Result<()> {
    let rgb: Vec<u8> =
        picture.values().iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.size().x, picture.size().y);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.add_text_chunk(MARK.0.into(), MARK.1.into())?;
    encoder.write_header()?.write_image_data(&rgb)?;
    let written: io::Result<()> = output.write(|file| file.write_all(&bytes));
    written.with_context(|| format!("cannot write {}", output.path.display()))
}

pub(super) fn is_marked(png: &png::Info) -> bool {
    png.uncompressed_latin1_text.iter().any(|chunk| (&*chunk.keyword, &*chunk.text) == MARK)
}
