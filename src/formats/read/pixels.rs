//! From pixels of several channels to one sample each.

use crate::formats::map::{Encoding, Guess, Header, HeightUnit, ReadError, ReadOptions, Result, Sample};
use crate::formats::message::message;
use crate::formats::setting::Setting;

/// How many levels apart the channels of a grey pixel may be: dithering and lossy compression tint a little.
const GREY_TOLERANCE: f32 = 10.0;

/// The sign bit of a 24-bit number.
const SIGN_BIT: f32 = 8_388_608.0;

/// What a pixel holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Channels {
    pub count: usize,
    /// Whether the first three are red, green and blue.
    pub colour: bool,
    pub alpha: Option<usize>,
}

impl Channels {
    /// Grey, grey and alpha, RGB or RGBA.
    pub fn of_image(count: usize) -> Self {
        Self { count, colour: count >= 3, alpha: count.is_multiple_of(2).then(|| count - 1) }
    }
}

pub(crate) struct Picker {
    channels: Channels,
    pick: Pick,
}

#[derive(Clone, Copy)]
enum Pick {
    Channel(usize),
    Grey { tolerance: f32 },
    Packed { is_signed: bool },
}

impl Picker {
    /// Chooses how pixels become samples, and tells the header what packed samples mean.
    pub fn new(channels: Channels, header: &mut Header, options: &ReadOptions) -> Result<Self> {
        let pick = match (options.encoding, options.band.map(|band| usize::from(band.get()))) {
            (Some(encoding), _) if channels.count >= 3 && header.sample == Sample::U8 => {
                (header.scale, header.offset) = match encoding {
                    Encoding::TerrainRgb => (0.1, -10_000.0),
                    Encoding::Terrarium => (1.0 / 256.0, -32_768.0),
                    Encoding::Gsi => (0.01, 0.0),
                };
                header.unit = HeightUnit::Metres(1.0);
                header.nodata = None;
                let is_signed = encoding == Encoding::Gsi;
                header.storable =
                    [0.0, f64::from(0xff_ffff)].map(|end| end - f64::from(SIGN_BIT) * f64::from(is_signed));
                Pick::Packed { is_signed }
            }
            (Some(_), _) => {
                let rule = " is for 8-bit colour images; leave it out";
                return Err(ReadError::Option(message![Setting::Encoding, rule]));
            }
            (None, Some(band)) if band <= channels.count => Pick::Channel(band - 1),
            (None, Some(band)) => {
                let remedy = message!["give ", Setting::Band, format!(" from 1 to {}", channels.count)];
                return Err(ReadError::Option(message![format!("there is no band {band}; "), remedy]));
            }
            (None, None) if channels.colour => {
                Pick::Grey { tolerance: if header.sample.is_float() { 0.0 } else { GREY_TOLERANCE } }
            }
            (None, None) => {
                if channels.count > 1 + usize::from(channels.alpha.is_some()) {
                    header.guesses.push(Guess::first_band(channels.count));
                }
                Pick::Channel(0)
            }
        };
        // An alpha channel that holds the heights marks no voids.
        let alpha =
            channels.alpha.filter(|&alpha| !matches!(pick, Pick::Channel(channel) if channel == alpha));
        Ok(Self { channels: Channels { alpha, ..channels }, pick })
    }

    pub fn uses(&self, channel: usize) -> bool {
        self.channels.alpha == Some(channel)
            || match self.pick {
                Pick::Channel(picked) => channel == picked,
                Pick::Grey { .. } | Pick::Packed { .. } => channel < 3,
            }
    }

    /// Turns a row of pixels into a row of samples, NaN where transparent.
    pub fn pick(&self, values: &mut Vec<f32>) -> Result<()> {
        let Channels { count, alpha, .. } = self.channels;
        if count == 1 {
            return Ok(());
        }
        let pixels = values.len() / count;
        for index in 0..pixels {
            let pixel = &values[index * count..][..count];
            values[index] = match self.pick {
                _ if alpha.is_some_and(|alpha| pixel[alpha] == 0.0) => f32::NAN,
                Pick::Channel(channel) => pixel[channel],
                Pick::Packed { is_signed } => match pixel[0] * 65536.0 + pixel[1] * 256.0 + pixel[2] {
                    SIGN_BIT if is_signed => f32::NAN,
                    code if is_signed && code > SIGN_BIT => code - 2.0 * SIGN_BIT,
                    code => code,
                },
                Pick::Grey { tolerance } => {
                    let red = pixel[0];
                    let green = pixel[1];
                    let blue = pixel[2];
                    let tolerance = tolerance.max(green.abs() / 100.0);
                    if (red - green).abs() > tolerance || (blue - green).abs() > tolerance {
                        return Err(ReadError::Colour);
                    }
                    green
                }
            };
        }
        values.truncate(pixels);
        Ok(())
    }
}

/// Puts one channel's values into a row of pixels that have `count` channels each.
pub(super) fn interleave(values: &[f32], channel: usize, count: usize, pixels: &mut Vec<f32>) {
    pixels.resize(values.len() * count, 0.0);
    pixels.chunks_exact_mut(count).zip(values).for_each(|(pixel, &value)| pixel[channel] = value);
}
