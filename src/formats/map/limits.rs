//! How much a file may ask for. Every allocation that a file sizes is checked here first.

use bytemuck::Zeroable;
use glam::UVec2;
use sysinfo::System;

use super::error::{MAX_SAMPLES, MAX_SIDE, ReadError, Result};
use crate::memory::can_allocate;
use crate::terrain::Grid;

pub(crate) const MAX_UNPACKED_BYTES: u64 = 1 << 30;

/// Deflate cannot shrink anything further than this.
pub(crate) const BEST_DEFLATE_RATIO: u64 = 1032;

/// Below this, asking the system costs more than it saves.
const SMALL_BYTES: u64 = 32 << 20;

pub(crate) fn area(size: UVec2) -> u64 {
    size.as_u64vec2().element_product()
}

pub(crate) fn check_size(size: UVec2) -> Result<()> {
    let fits = size.max_element() <= MAX_SIDE && area(size) <= MAX_SAMPLES;
    if fits { Ok(()) } else { Err(ReadError::TooLarge(size)) }
}

/// Whether a map of this size can be held and drawn, with room for what is built from it.
pub(crate) fn fits_in_memory(size: UVec2) -> bool {
    check_size(size).and_then(|()| check_memory(3 * area(size) * size_of::<f32>() as u64 / 2)).is_ok()
}

/// Refuses a header that claims more samples than its file has room for.
pub(crate) fn check_claim(size: UVec2, room: u64) -> Result<()> {
    if area(size) <= room {
        return Ok(());
    }
    Err(ReadError::damaged(format_args!("it is too short to hold {}x{} samples", size.x, size.y)))
}

pub(crate) fn check_memory(bytes: u64) -> Result<()> {
    if bytes <= SMALL_BYTES || (bytes <= available_memory() && can_allocate(bytes)) {
        Ok(())
    } else {
        Err(ReadError::OutOfMemory(bytes))
    }
}

/// Zeroed pages cost nothing until written, so a file that ends early has used little.
pub(crate) fn zeroed<T: Zeroable>(count: u64) -> Result<Vec<T>> {
    let bytes = count.saturating_mul(size_of::<T>() as u64);
    check_memory(bytes)?;
    let values = usize::try_from(count).ok().and_then(|count| bytemuck::try_zeroed_vec(count).ok());
    values.ok_or(ReadError::OutOfMemory(bytes))
}

pub(crate) fn zeroed_grid<T: Zeroable>(size: UVec2) -> Result<Grid<T>> {
    Grid::new(size, zeroed(area(size))?).ok_or(ReadError::TooLarge(size))
}

pub(crate) fn available_memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    // A container's "free" counts the page cache as used, though it would be given up.
    let in_container = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    let reported = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    reported.into_iter().chain(in_container).min().unwrap_or(u64::MAX)
}
