//! From the values of a TIFF's pixel to its colour.

use tiff::tags::Tag;

use super::describe::metadata_item;
use super::tags::{GDAL_METADATA, Tags};
use super::tones::{Tones, is_alpha};
use crate::bake::premultiplied;
use crate::formats::map::{Guess, Header, ReadError, Result, Sample};
use crate::formats::read::filler::Filler;
use crate::mipmaps::Rgba;

#[derive(Clone)]
pub(super) struct Bands {
    pub count: usize,
    /// The bands of red, green and blue. A grey picture has the same for all three.
    rgb: [usize; 3],
    alpha: Option<usize>,
    /// The alpha of an opaque pixel.
    opaque: f32,
    is_premultiplied: bool,
    /// The colour of each value of a single band, if they are not greys.
    palette: Vec<[u8; 3]>,
    is_inverted: bool,
    /// Whether a value has over 8 bits, and so needs tones.
    is_deep: bool,
    pub tones: Option<Tones>,
    nodata: Option<f32>,
}

impl Bands {
    pub fn new(tags: &mut Tags, nodata: Option<f32>) -> Result<Self> {
        let channels = tags.channels()?;
        if channels.alpha.is_some_and(|alpha| alpha >= channels.count) {
            return Err(ReadError::damaged("it lists more channels than it has"));
        }
        // Three bands are red, green and blue, even where the file does not say so.
        let has_colour = channels.alpha.unwrap_or(channels.count) >= 3;
        let rgb = if has_colour { named_bands(tags, channels.count)?.unwrap_or([0, 1, 2]) } else { [0; 3] };
        let palette =
            Vec::from_iter(tags.palette()?.iter().map(|colour| colour.map(|channel| channel as u8)));
        let sample = tags.sample()?;
        let is_deep = sample != Sample::U8 && palette.is_empty();
        // No sensor measures exactly nothing, so zeros fill out a satellite's scene.
        let is_sensed = is_deep && channels.alpha.is_none() && (has_colour || sample == Sample::U16);
        Ok(Self {
            count: channels.count,
            rgb,
            alpha: channels.alpha,
            opaque: u8::MAX.into(),
            is_premultiplied: tags.codes(Tag::ExtraSamples)?.contains(&1),
            palette,
            is_inverted: tags.code(Tag::PhotometricInterpretation, 1)? == 0,
            is_deep,
            tones: None,
            nodata: nodata.or(is_sensed.then_some(0.0)),
        })
    }

    pub fn need_a_survey(&self) -> bool {
        self.is_deep || self.alpha.is_some()
    }

    /// Settles the bands by the values of some pixels. The header gets a guess for each thing that is assumed.
    pub fn settled(mut self, surveyed: &[f32], header: &mut Header) -> Self {
        let pixels = surveyed.chunks_exact(self.count);
        if let Some(alpha) = self.alpha {
            let coloured = pixels.clone().filter(|pixel| self.rgb.iter().any(|&band| pixel[band] != 0.0));
            let may_be_infrared = alpha >= 3 && header.place.is_some() && !self.is_premultiplied;
            if may_be_infrared && !is_alpha(coloured.map(|pixel| pixel[alpha]).collect()) {
                let assumed = "its fourth band is marked as alpha, but seems to be infrared, and is not used; \
                               if it is an alpha, save the picture as a PNG with a world file";
                header.guesses.push(Guess::note(assumed));
                self.alpha = None;
            } else if self.is_deep {
                self.opaque = pixels.clone().map(|pixel| pixel[alpha]).fold(1.0, f32::max);
            }
        }
        if self.is_deep {
            let shown = pixels
                .filter(|pixel| !self.is_absent(pixel) && self.alpha.is_none_or(|alpha| pixel[alpha] > 0.0));
            let tones =
                Tones::of(shown.flat_map(|pixel| self.rgb.map(|band| pixel[band])).collect(), header.sample);
            self.tones = Some(tones);
            if tones.is_whole_range() {
                // An image editor's black is a colour.
                self.nodata = header.nodata;
            }
        }
        self
    }

    pub fn uses(&self, band: usize) -> bool {
        self.rgb.contains(&band) || self.alpha == Some(band)
    }

    /// The value of chunks that the file leaves out.
    pub fn absent(&self) -> f32 {
        self.nodata.unwrap_or(0.0)
    }

    pub fn filler(&self, is_lossy: bool) -> Option<Filler> {
        let is_stretched = self.tones.is_some_and(|tones| !tones.is_whole_range());
        let is_exact = self.alpha.is_some() || is_stretched || !self.palette.is_empty();
        if is_exact || (self.nodata.is_some() && !is_lossy) {
            return None;
        }
        Some(Filler { level: self.absent() as u8, is_nodata: self.nodata.is_some(), is_lossy })
    }

    /// Adds the colours of a run of pixels, multiplied by their alpha.
    pub fn add_colours(&self, values: &[f32], colours: &mut Vec<Rgba>) {
        let pixels = values.chunks_exact(self.count);
        // Most photos are plain, and have millions of pixels.
        let is_plain =
            self.rgb == [0, 1, 2] && self.tones.is_none() && !self.is_inverted && !self.is_premultiplied;
        if !is_plain {
            colours.extend(pixels.map(|pixel| self.colour(pixel)));
            return;
        }
        let nodata = self.nodata.map(|nodata| [nodata; 3]);
        colours.extend(pixels.map(|pixel| {
            let rgb = [pixel[0], pixel[1], pixel[2]];
            let [red, green, blue] = rgb.map(|value| value as u8);
            match self.alpha {
                _ if Some(rgb) == nodata => [0; 4],
                Some(alpha) => premultiplied([red, green, blue, pixel[alpha] as u8]),
                None => [red, green, blue, u8::MAX],
            }
        }));
    }

    #[inline]
    fn colour(&self, values: &[f32]) -> Rgba {
        if self.is_absent(values) {
            return [0; 4];
        }
        let [red, green, blue] = match self.palette.get(values[0] as usize) {
            Some(&listed) => listed,
            None => self.rgb.map(|band| self.level(values[band])),
        };
        match self.alpha.map(|alpha| (values[alpha] * 255.0 / self.opaque) as u8) {
            Some(alpha) if !self.is_premultiplied => premultiplied([red, green, blue, alpha]),
            alpha => [red, green, blue, alpha.unwrap_or(u8::MAX)],
        }
    }

    #[inline]
    fn level(&self, value: f32) -> u8 {
        let level = self.tones.map_or(value as u8, |tones| tones.level(value));
        if self.is_inverted { u8::MAX - level } else { level }
    }

    #[inline]
    fn is_absent(&self, values: &[f32]) -> bool {
        let rgb = self.rgb.map(|band| values[band]);
        self.nodata.is_some_and(|nodata| rgb == [nodata; 3])
            || (self.is_deep && !rgb.iter().all(|value| value.is_finite()))
    }
}

/// The bands that GDAL's metadata calls red, green and blue. A satellite's often start with blue.
fn named_bands(tags: &mut Tags, count: usize) -> Result<Option<[usize; 3]>> {
    let metadata = tags.text(GDAL_METADATA)?;
    let name_of =
        |band: usize| metadata_item(&metadata, &[&format!("sample=\"{band}\""), "role=\"colorinterp\""]);
    let band_named = |name| (0..count.min(32)).find(|&band| name_of(band) == Some(name));
    Ok(match ["Red", "Green", "Blue"].map(band_named) {
        [Some(red), Some(green), Some(blue)] => Some([red, green, blue]),
        _ => None,
    })
}
