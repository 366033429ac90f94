//! Two kinds of noise on a turned lattice.
//!
//! Lattice coordinates are fixed-point numbers that wrap, so they are as exact far from the origin as near it.
//! Floats meet only the four operations and square roots, which give the same bits on every processor.

use glam::{IVec2, UVec2, Vec2};

const FRACTION_BITS: u32 = 20;
const CELL: u32 = 1 << FRACTION_BITS;

/// A value, and how fast it changes from one sample to the next, east and south.
#[derive(Clone, Copy, Default)]
pub(super) struct Sloped {
    pub value: f32,
    pub slope: Vec2,
}

impl Sloped {
    #[inline(always)]
    pub fn level(value: f32) -> Self {
        Self { value, slope: Vec2::ZERO }
    }

    #[inline(always)]
    pub fn times(self, factor: f32) -> Self {
        Self { value: self.value * factor, slope: self.slope * factor }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct NoiseLattice {
    salt: u32,
    /// One step east, in fixed point.
    step: IVec2,
    origin: UVec2,
}

/// Where a sample lies in a lattice's cell, and a random word for each corner: north-west, north-east,
/// south-west and south-east.
struct Cell {
    within: Vec2,
    words: [u32; 4],
}

impl NoiseLattice {
    /// Cells of `side` samples, with a corner at `origin`. The key picks the angle and the random numbers.
    pub fn new(key: u64, side: f32, origin: UVec2) -> Self {
        let salt = scramble(scramble(key as u32) ^ scramble(!(key >> 32) as u32).rotate_left(9));
        let step = (signed_pair(scramble(salt)).normalize_or(Vec2::X) * CELL as f32 / side).as_ivec2();
        Self { salt, step, origin }
    }

    /// The side of a cell, in samples.
    #[inline(always)]
    pub fn side(&self) -> f32 {
        self.turn().length_recip()
    }

    /// Perlin's gradient noise, within about ±0.6. It is 0 at the origin.
    #[inline(always)]
    pub fn hills(&self, at: UVec2) -> Sloped {
        let Cell { within, words: [nw, ne, sw, se] } = self.cell(at);
        let nw = signed_pair(nw);
        let ne = signed_pair(ne);
        let sw = signed_pair(sw);
        let se = signed_pair(se);
        let a = nw.dot(within);
        let b = ne.dot(within - Vec2::X);
        let c = sw.dot(within - Vec2::Y);
        let d = se.dot(within - 1.0);
        let share = ease(within);
        let share_slope = 6.0 * within * (1.0 - within);
        let twist = a + d - b - c;
        let slope = blend([nw, ne, sw, se], share)
            + share_slope * Vec2::new(b - a + twist * share.y, c - a + twist * share.x);
        Sloped {
            value: a + (b - a) * share.x + (c - a) * share.y + twist * share.x * share.y,
            slope: self.unturned(slope),
        }
    }

    /// Waves as a cosine and a sine, which advance by `turns` for each cell's side east and south. Each corner of a
    /// cell has its own phase, so crests fork and merge, as in "Procedural Phasor Noise" (Tricard and others).
    #[inline(always)]
    pub fn waves(&self, at: UVec2, turns: Vec2) -> Vec2 {
        let Cell { within, words: [nw, ne, sw, se] } = self.cell(at);
        let turns = self.turn().rotate(turns) * self.side();
        let phase = turns.dot(within);
        let wave = |word: u32, behind: f32| circle(word.wrapping_add(fixed_turns(phase - behind)));
        blend(
            [wave(nw, 0.0), wave(ne, turns.x), wave(sw, turns.y), wave(se, turns.x + turns.y)],
            ease(within),
        )
    }

    #[inline(always)]
    fn cell(&self, at: UVec2) -> Cell {
        let at = at.wrapping_sub(self.origin);
        let UVec2 { x: cos, y: sin } = self.step.as_uvec2();
        let u = cos.wrapping_mul(at.x).wrapping_sub(sin.wrapping_mul(at.y));
        let v = sin.wrapping_mul(at.x).wrapping_add(cos.wrapping_mul(at.y));
        let word = |u: u32, v: u32| scramble(((u >> FRACTION_BITS) | (v & !(CELL - 1))) ^ self.salt);
        let east = u.wrapping_add(CELL);
        let south = v.wrapping_add(CELL);
        Cell {
            within: Vec2::new((u % CELL) as i32 as f32, (v % CELL) as i32 as f32) / CELL as f32,
            words: [word(u, v), word(east, v), word(u, south), word(east, south)],
        }
    }

    /// One step east, in cells.
    #[inline(always)]
    fn turn(&self) -> Vec2 {
        self.step.as_vec2() / CELL as f32
    }

    /// From a slope along the lattice to one along the map.
    #[inline(always)]
    fn unturned(&self, slope: Vec2) -> Vec2 {
        Vec2::new(slope.dot(self.turn()), slope.dot(self.turn().perp()))
    }
}

#[inline(always)]
fn scramble(word: u32) -> u32 {
    let word = word.wrapping_mul(0x9e37_79b1);
    (word ^ word >> 15).wrapping_mul(0x85eb_ca6b)
}

/// Two numbers from -1 to 1.
#[inline(always)]
fn signed_pair(word: u32) -> Vec2 {
    Vec2::new(word.cast_signed() as f32, (word << 12).cast_signed() as f32) / 2_147_483_648.0
}

#[inline(always)]
fn ease(share: Vec2) -> Vec2 {
    share * share * (3.0 - 2.0 * share)
}

#[inline(always)]
fn blend([nw, ne, sw, se]: [Vec2; 4], share: Vec2) -> Vec2 {
    let north = nw + (ne - nw) * share.x;
    let south = sw + (se - sw) * share.x;
    north + (south - north) * share.y
}

/// An angle of a few turns, as a word in which one turn wraps. Adding 48 lines the float's bits up for that.
#[inline(always)]
fn fixed_turns(turns: f32) -> u32 {
    (turns + 48.0).to_bits() << 14
}

/// Nearly the cosine and sine of an angle, from parabolas.
#[inline(always)]
fn circle(angle: u32) -> Vec2 {
    let sine = |angle: u32| {
        let half_turns = angle.cast_signed() as f32 / 2_147_483_648.0;
        4.0 * half_turns * (1.0 - half_turns.abs())
    };
    Vec2::new(sine(angle.wrapping_add(1 << 30)), sine(angle))
}
