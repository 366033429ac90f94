//! An image that has been decoded whole.

use glam::UVec2;

use crate::formats::map::{Result, limits};

/// Pixels of 8-bit channels, row by row from the top.
pub(crate) struct Picture {
    pub size: UVec2,
    pub channels: usize,
    /// Longer than the pixels, if room was asked for.
    pub bytes: Vec<u8>,
}

impl Picture {
    pub fn blank(size: UVec2, channels: usize, room: usize) -> Result<Self> {
        limits::check_size(size)?;
        Ok(Self { size, channels, bytes: limits::zeroed(limits::area(size) * channels.max(room) as u64)? })
    }

    /// Each with its number of channels.
    pub fn rows(&self) -> impl Iterator<Item = (&[u8], usize)> {
        self.bytes
            .chunks_exact(self.size.x as usize * self.channels)
            .take(self.size.y as usize)
            .map(|row| (row, self.channels))
    }

    pub fn pixels_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..limits::area(self.size) as usize * self.channels]
    }
}
