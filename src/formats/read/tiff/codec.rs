//! Undoing a TIFF's compression and prediction, a row at a time.

use std::io::{self, BufRead, Read};

use flate2::bufread::ZlibDecoder;
use weezl::{BitOrder, LzwStatus};

use crate::formats::map::{BEST_DEFLATE_RATIO, ByteOrder};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Compression {
    None,
    Lzw,
    Deflate,
    PackBits,
    Zstd,
    /// LERC's blobs are passed on undecoded.
    Lerc,
    /// JPEG's streams are passed on undecoded.
    Jpeg,
}

impl Compression {
    /// Returns the name of one that is not supported.
    pub fn from_code(code: u16) -> Result<Self, String> {
        let name = match code {
            1 => return Ok(Self::None),
            5 => return Ok(Self::Lzw),
            8 | 32946 => return Ok(Self::Deflate),
            32773 => return Ok(Self::PackBits),
            2..=4 => "CCITT",
            6 => "old-style JPEG",
            7 => return Ok(Self::Jpeg),
            33003..=33005 | 34712 => "JPEG 2000",
            34887 => return Ok(Self::Lerc),
            34925 => "LZMA",
            50000 | 34926 => return Ok(Self::Zstd),
            50001 | 34927 => "WebP",
            50002 | 52546 => "JPEG XL",
            _ => return Err(format!("compression number {code}")),
        };
        Err(format!("{name} compression"))
    }

    /// The most bytes that one stored byte can stand for.
    pub fn best_ratio(self) -> u64 {
        match self {
            Self::None => 1,
            Self::Lzw => 4096,
            Self::Deflate => BEST_DEFLATE_RATIO,
            Self::PackBits => 64,
            Self::Zstd => 1 << 15,
            Self::Jpeg => 4096,
            // A level tile is only a header.
            Self::Lerc => 1 << 18,
        }
    }

    pub fn decoder<'a>(self, stored: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::Zstd => {
                Box::new(ruzstd::decoding::StreamingDecoder::new(stored).map_err(io::Error::other)?)
            }
            Self::None | Self::Lerc | Self::Jpeg => Box::new(stored),
            Self::Lzw => Box::new(Lzw {
                stored,
                decoder: weezl::decode::Decoder::with_tiff_size_switch(BitOrder::Msb, 8),
            }),
            Self::Deflate => Box::new(ZlibDecoder::new(stored)),
            Self::PackBits => Box::new(PackBits { stored, run: Vec::new() }),
        })
    }
}

struct Lzw<R> {
    stored: R,
    decoder: weezl::decode::Decoder,
}

impl<R: BufRead> Read for Lzw<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            // The decoder may still hold output after its input has run out.
            let step = self.decoder.decode_bytes(self.stored.fill_buf()?, buffer);
            self.stored.consume(step.consumed_in);
            if step.consumed_out > 0 {
                return Ok(step.consumed_out);
            }
            match step.status.map_err(io::Error::other)? {
                LzwStatus::Ok => {}
                LzwStatus::NoProgress if step.consumed_in > 0 => {}
                LzwStatus::NoProgress | LzwStatus::Done => return Ok(0),
            }
        }
    }
}

struct PackBits<R> {
    stored: R,
    /// What is left of the current run.
    run: Vec<u8>,
}

impl<R: BufRead> Read for PackBits<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.run.is_empty() {
            let mut byte = [0];
            self.stored.read_exact(&mut byte)?;
            match usize::from(byte[0]) {
                count @ ..128 => {
                    _ = self.stored.by_ref().take(count as u64 + 1).read_to_end(&mut self.run)?
                }
                128 => {}
                count => {
                    self.stored.read_exact(&mut byte)?;
                    self.run.resize(257 - count, byte[0]);
                }
            }
        }
        let count = self.run.as_slice().read(buffer)?;
        self.run.drain(..count);
        Ok(count)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TiffPredictor {
    None,
    /// Each sample is stored as its difference from the same channel of the pixel before.
    Horizontal,
    /// The samples' bytes are gathered by significance, and then stored as differences.
    FloatingPoint,
}

impl TiffPredictor {
    /// Restores a row, and returns the byte order that it is then in.
    pub fn undo(self, row: &mut [u8], sample_bytes: usize, channels: usize, order: ByteOrder) -> ByteOrder {
        match self {
            Self::None => order,
            Self::Horizontal => {
                if order == ByteOrder::Big {
                    row.chunks_exact_mut(sample_bytes).for_each(<[u8]>::reverse);
                }
                match sample_bytes {
                    1 => accumulate::<1>(row, channels),
                    2 => accumulate::<2>(row, channels),
                    4 => accumulate::<4>(row, channels),
                    _ => accumulate::<8>(row, channels),
                }
                ByteOrder::Little
            }
            Self::FloatingPoint => {
                accumulate::<1>(row, channels);
                let gathered = row.to_vec();
                for (place, bytes) in gathered.chunks_exact(row.len() / sample_bytes).enumerate() {
                    row.chunks_exact_mut(sample_bytes)
                        .zip(bytes)
                        .for_each(|(sample, &byte)| sample[place] = byte);
                }
                ByteOrder::Big
            }
        }
    }
}

/// Turns differences between little-endian integers of `N` bytes into their running sums.
fn accumulate<const N: usize>(row: &mut [u8], channels: usize) {
    let samples = row.as_chunks_mut::<N>().0;
    for channel in 0..channels {
        let mut sum = 0_u64;
        for pixel in samples.chunks_exact_mut(channels) {
            let mut difference = [0; 8];
            difference[..N].copy_from_slice(&pixel[channel]);
            sum = sum.wrapping_add(u64::from_le_bytes(difference));
            pixel[channel].copy_from_slice(&sum.to_le_bytes()[..N]);
        }
    }
}
