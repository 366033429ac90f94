//! An image and its ever smaller copies. Made without GL, so that a worker thread can do it.

use std::sync::Arc;

use glam::UVec2;

use crate::terrain::{Grid, Region, coordinates};

/// Red, green, blue and alpha.
pub(crate) type Rgba = [u8; 4];

pub(crate) struct Mipmaps(pub(crate) Vec<Arc<Grid<Rgba>>>);

impl Mipmaps {
    pub fn new(image: impl Into<Arc<Grid<Rgba>>>) -> Self {
        let smaller = |image: &Arc<Grid<Rgba>>| (image.size() != UVec2::ONE).then(|| halve(image).into());
        Self(std::iter::successors(Some(image.into()), smaller).collect())
    }

    /// The bytes that the mipmaps of an image of this size take.
    pub fn bytes(size: UVec2) -> u64 {
        let sizes = std::iter::successors(Some(size), |&size| (size != UVec2::ONE).then(|| half(size)));
        sizes.map(|size| size.as_u64vec2().element_product() * size_of::<Rgba>() as u64).sum()
    }

    pub fn size(&self) -> UVec2 {
        self.0[0].size()
    }

    /// Makes the smaller copies again, over a region of the image that has changed.
    pub fn update(&mut self, mut changed: Region) {
        for level in 1..self.0.len() {
            let [image, halved] = self.0.get_disjoint_mut([level - 1, level]).expect("they are two levels");
            let halved = Arc::make_mut(halved);
            let last = image.size() - 1;
            changed = Region { first: changed.first / 2, last: changed.last / 2 }
                .grown(1)
                .within(halved.size() - 1);
            let middle = (halved.size() + 1) / 2;
            let odd = image.size() % 2;
            for at in coordinates(changed.cells() + 1).map(|at| changed.first + at) {
                let first = 2 * at + UVec2::select(at.cmpge(middle), odd, UVec2::ZERO);
                halved[at] =
                    mean(Region { first, last: (first + 1).min(last) }.corners().map(|corner| image[corner]));
            }
        }
    }

    /// The image after this many halvings, or the last texel if it has fewer.
    pub fn level(&self, level: u32) -> &Grid<Rgba> {
        &self.0[(level as usize).min(self.0.len() - 1)]
    }
}

fn half(size: UVec2) -> UVec2 {
    (size / 2).max(UVec2::ONE)
}

pub(crate) fn halve(image: &Grid<Rgba>) -> Grid<Rgba> {
    let size = image.size();
    let mut halved = Grid::filled(half(image.size()), Rgba::default());
    // An odd row or column is left out of the middle, so that the image does not drift to one side.
    let middle = (halved.size() + 1) / 2;
    let odd = size % 2;
    for row in 0..halved.size().y {
        let north = 2 * row + u32::from(row >= middle.y) * odd.y;
        let south = image.row((north + 1).min(size.y - 1));
        let north = image.row(north);
        let (west, east) = halved.row_mut(row).split_at_mut(middle.x as usize);
        if size.x == 1 {
            west[0] = mean([north[0], north[0], south[0], south[0]]);
            continue;
        }
        for (texels, first) in [(west, 0), (east, (2 * middle.x + odd.x) as usize)] {
            let pairs = north[first..].as_chunks().0.iter().zip(south[first..].as_chunks().0);
            texels.iter_mut().zip(pairs).for_each(|(texel, (&[a, b], &[c, d]))| *texel = mean([a, b, c, d]));
        }
    }
    halved
}

/// Sums two channels at a time, each in half of a word.
fn mean(texels: [Rgba; 4]) -> Rgba {
    const HALVES: u32 = 0x00ff_00ff;
    let two = |shift: u32| {
        let sum: u32 = texels.iter().map(|&texel| u32::from_ne_bytes(texel) >> shift & HALVES).sum();
        ((sum + 0x0002_0002) >> 2 & HALVES) << shift
    };
    (two(0) | two(8)).to_ne_bytes()
}
