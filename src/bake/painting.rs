//! A picture in memory that lies over the land, and can be painted on.

use std::collections::VecDeque;
use std::sync::{Arc, RwLock};

use glam::{DVec2, UVec2, Vec3Swizzles};

use super::imagery::{Imagery, filtered, is_opaque, premultiplied};
use crate::lock::unpoisoned;
use crate::mipmaps::{Mipmaps, Rgba};
use crate::terrain::{Grid, Land, Region, coordinates};

/// A renderer that has missed more changes than this takes the whole picture to have changed.
const MAX_CHANGES: usize = 1024;

/// A picture over the whole land, top row north, which every renderer shows as it is repainted. As [`Imagery`], its
/// colours are multiplied by their alphas: so start from a transparent one, for marks on the ground.
pub struct Painting {
    state: RwLock<State>,
    /// Its north-west corner and its size, in the world.
    pub(crate) corner: DVec2,
    pub(crate) extent: DVec2,
    /// Whether nobody holds it who could repaint it.
    is_fixed: bool,
}

struct State {
    mipmaps: Mipmaps,
    revision: u64,
    /// The newest last.
    changes: VecDeque<Region>,
}

impl Painting {
    /// `None` if the picture has no pixels.
    pub fn new(picture: impl Into<Arc<Grid<[u8; 4]>>>, land: &Land) -> Option<Self> {
        let picture = picture.into();
        if picture.values().is_empty() {
            return None;
        }
        let mipmaps = Mipmaps::new(picture);
        let state = State { mipmaps, revision: 0, changes: VecDeque::new() }.into();
        Some(Self { state, corner: DVec2::ZERO, extent: land.bounds().size().xz(), is_fixed: false })
    }

    /// Imagery that never changes, from a picture whose colours are not yet multiplied by their alphas.
    pub(crate) fn of_photo(mut picture: Arc<Grid<Rgba>>, land: &Land) -> Option<Arc<dyn Imagery>> {
        if !is_opaque(&picture) {
            Arc::make_mut(&mut picture)
                .values_mut()
                .iter_mut()
                .for_each(|pixel| *pixel = premultiplied(*pixel));
        }
        Some(Arc::new(Self { is_fixed: true, ..Self::new(picture, land)? }))
    }

    /// As it is now. Repainting while this is held has to copy the picture.
    pub fn picture(&self) -> Arc<Grid<[u8; 4]>> {
        unpoisoned(self.state.read()).mipmaps.0[0].clone()
    }

    /// The number of times that it has been repainted.
    pub fn revision(&self) -> u64 {
        unpoisoned(self.state.read()).revision
    }

    /// Gives each pixel of a region a new value, from its column and row and its old one.
    pub fn repaint(&self, pixels: Region, mut paint: impl FnMut(UVec2, [u8; 4]) -> [u8; 4]) {
        let State { mipmaps, revision, changes } = &mut *unpoisoned(self.state.write());
        let first = pixels.first;
        let last = pixels.last.min(mipmaps.size() - 1);
        if first.cmpgt(last).any() {
            return;
        }
        let picture = Arc::make_mut(&mut mipmaps.0[0]);
        coordinates(last - first + 1)
            .map(|at| first + at)
            .for_each(|at| picture[at] = paint(at, picture[at]));
        mipmaps.update(Region { first, last });
        changes.drain(..changes.len().saturating_sub(MAX_CHANGES - 1));
        changes.push_back(Region { first, last });
        *revision += 1;
    }

    /// Moves the pixels under a round brush towards a value: all the way in its inner half, if the `strength` is 1. The
    /// centre is a world (x, z).
    pub fn dab(&self, centre: DVec2, radius: f64, value: [u8; 4], strength: f64) {
        let pixel = self.pixel_size();
        self.repaint(self.pixels_round(centre, radius), |at, old| {
            let out = (self.corner + (at.as_dvec2() + 0.5) * pixel).distance(centre) / radius;
            let share = strength.clamp(0.0, 1.0) * (2.0 - 2.0 * out).clamp(0.0, 1.0);
            [0, 1, 2, 3].map(|channel| {
                let step = share * (f64::from(value[channel]) - f64::from(old[channel]));
                // A light touch still gets there in the end.
                (f64::from(old[channel]) + step.abs().ceil().copysign(step)) as u8
            })
        });
    }

    /// The pixels that a brush of this size can reach.
    pub(crate) fn pixels_round(&self, centre: DVec2, radius: f64) -> Region {
        let [first, last] =
            [-radius, radius].map(|reach| ((centre + reach - self.corner) / self.pixel_size()).as_uvec2());
        Region { first, last }.within(self.picture().size() - 1)
    }

    pub(crate) fn pixel_size(&self) -> DVec2 {
        self.extent / self.picture().size().as_dvec2()
    }
}

impl Imagery for Painting {
    fn density(&self, _: DVec2, _: DVec2) -> f64 {
        self.pixel_size().min_element().recip()
    }

    fn paint(&self, first: DVec2, step: DVec2, texels: &mut Grid<Rgba>) {
        let State { mipmaps, .. } = &*unpoisoned(self.state.read());
        let pixels_a_texel = (step / self.extent * mipmaps.size().as_dvec2()).max_element();
        let image = mipmaps.level((pixels_a_texel as u32).max(1).ilog2());
        let per_world = image.size().as_dvec2() / self.extent;
        for at in coordinates(texels.size()) {
            texels[at] =
                filtered(image, ((first - self.corner + at.as_dvec2() * step) * per_world).as_vec2());
        }
    }

    fn may_wait(&self) -> bool {
        false
    }

    fn plain_size(&self) -> Option<UVec2> {
        self.is_fixed.then(|| self.picture().size())
    }

    fn changed_since(&self, revision: u64) -> (u64, Option<[DVec2; 2]>) {
        let pixel = self.pixel_size();
        let state = unpoisoned(self.state.read());
        let missed = usize::try_from(state.revision.saturating_sub(revision)).unwrap_or(usize::MAX);
        let changed = match state.changes.len().checked_sub(missed) {
            Some(known) => state.changes.range(known..).copied().reduce(Region::union),
            None => Some(Region::whole(state.mipmaps.size())),
        };
        let corners = |Region { first, last }| {
            [first.as_dvec2() - 1.0, last.as_dvec2() + 2.0].map(|at| self.corner + at * pixel)
        };
        (state.revision, changed.map(corners))
    }
}
