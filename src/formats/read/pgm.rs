//! Netpbm's greymaps, binary (P5) and plain (P2). Samples are not stretched to the maximum.

use std::io::{self, BufRead, Read, Seek};

use glam::UVec2;

use crate::formats::map::{
    ByteOrder, Header, Input, ReadError, ReadOptions, Reading, Result, Sample, limits,
};

pub(super) fn open(input: &Input, _: &ReadOptions) -> Result<Reading> {
    let mut file = input.buffered();
    file.skip_until(b'P')?;
    let is_plain = next_byte(&mut file)? == Some(b'2');
    let size = UVec2::new(number(&mut file)?, number(&mut file)?);
    let white = number(&mut file)?;
    let sample = match white {
        1..=255 => Sample::U8,
        256..=65535 => Sample::U16,
        _ => return Err(ReadError::damaged("its maximum is not from 1 to 65535")),
    };
    let start = file.stream_position()?;
    limits::check_claim(size, (input.length - start) / if is_plain { 1 } else { sample.bytes() as u64 })?;
    let header = Header { storable: [0.0, white.into()], ..Header::new("PGM", size, sample) };
    if !is_plain {
        // The header ends in one byte of white space, but Windows programs write CRLF.
        let spare = input.length - start - limits::area(size) * sample.bytes() as u64;
        let after_crlf = spare > 0 && input.at(start - 1).field()? == *b"\r\n";
        return Ok(Reading::rows(header, input, start + u64::from(after_crlf), ByteOrder::Big));
    }
    Ok(Reading::sequential(header, move |sink| {
        for row in 0..size.y {
            let samples: Result<Vec<f32>> = (0..size.x).map(|_| Ok(number(&mut file)? as f32)).collect();
            sink.put(UVec2::new(0, row), &mut samples?);
        }
        Ok(())
    }))
}

fn next_byte(file: &mut impl BufRead) -> io::Result<Option<u8>> {
    file.bytes().next().transpose()
}

/// The next whole number and the byte after it, passing over white space and comments.
fn number(file: &mut impl BufRead) -> Result<u32> {
    let mut number = None::<u32>;
    loop {
        match (next_byte(file)?, number) {
            (Some(digit @ b'0'..=b'9'), _) => {
                number = Some(number.unwrap_or(0).saturating_mul(10).saturating_add((digit - b'0').into()));
                continue;
            }
            (Some(b'#'), _) => while !matches!(next_byte(file)?, None | Some(b'\n' | b'\r')) {},
            (Some(byte), _) if !byte.is_ascii_whitespace() => {
                return Err(ReadError::damaged(format_args!(
                    "'{}' stands where a number should",
                    byte.escape_ascii()
                )));
            }
            (None, None) => return Err(ReadError::damaged("it ends too soon")),
            _ => {}
        }
        if let Some(number) = number {
            return Ok(number);
        }
    }
}
