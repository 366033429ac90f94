//! Z order (Morton, "A Computer Oriented Geodetic Data Base and a New Technique in File Sequencing", 1966).

use glam::UVec2;

/// Interleaves the bits of x and z. Each square of a quadtree is one unbroken run of the results.
pub(crate) fn z_order(at: UVec2) -> u64 {
    const MASKS: [u64; 5] = [
        0x0000_ffff_0000_ffff,
        0x00ff_00ff_00ff_00ff,
        0x0f0f_0f0f_0f0f_0f0f,
        0x3333_3333_3333_3333,
        0x5555_5555_5555_5555,
    ];
    let spread = |value: u32| (0..5).fold(u64::from(value), |bits, i| (bits | bits << (16 >> i)) & MASKS[i]);
    spread(at.x) | spread(at.y) << 1
}
