//! Measures how far a picture is from the full-resolution one, in three ways.

use drumlin::glam::{DVec2, IVec2, UVec2, Vec3Swizzles};
use drumlin::{Camera, Detail, Grid, Land, Mode, Shade};

use crate::stage::{GL, Picture, on_stage, settings};

/// Reference samples on the side of a pixel. It is odd, so that one lies on the pixel's centre.
const FINENESS: i32 = 5;
/// An outline can pass this far from the reference's nearest sample, in pixels.
pub const OUTLINE_RESOLUTION: f64 = 0.3;
/// Depth is read back to 24 bits, and the rasteriser moves vertices a little. In pixels.
pub const DEPTH_RESOLUTION: f64 = 0.05;

/// The full-resolution land in one view, sampled more finely than the pictures that it judges.
pub struct Reference(Grid<bool>);

fn pixels(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
}

impl Reference {
    pub fn render(terrain: &Land, cameras: &[(&str, Camera)]) -> Vec<Self> {
        let viewport = cameras[0].1.viewport * FINENESS as u32;
        on_stage(GL, viewport, |stage| {
            let mut strip = stage.renderer(terrain, settings(Mode::Strip, Shade::Mask));
            let references = cameras.iter().map(|(_, camera)| {
                let (mask, stats) = stage.draw(&mut strip, &Camera { viewport, ..*camera });
                assert_eq!(stats.detail, Detail::Step(1));
                Self(Grid::from_fn(viewport, |at| mask[at][0] > 127))
            });
            references.collect()
        })
    }

    /// The furthest that a pixel of land is from true land, or one of background from true background.
    /// So this is the offset of the skyline, and of every other outline, and it is large for a hole.
    pub fn outline_offset(&self, mask: &Picture) -> f64 {
        pixels(mask.size()).map(|at| self.distance(at, mask[at][0] > 127)).fold(0.0, f64::max)
    }

    /// Pixels of background that have land all round them in both pictures: cracks and pinholes.
    pub fn holes(&self, mask: &Picture, error: f64) -> usize {
        let is_hole =
            |&at: &UVec2| mask[at][0] <= 127 && self.distance(at, false) > error + OUTLINE_RESOLUTION;
        pixels(mask.size()).filter(is_hole).count()
    }

    /// From a pixel's centre to the nearest reference sample of a kind, in pixels, up to 12.
    fn distance(&self, pixel: UVec2, land: bool) -> f64 {
        let centre = pixel.as_ivec2() * FINENESS + FINENESS / 2;
        // What lies just outside the picture is unknown, and may be of either kind.
        let matches = |at: IVec2| {
            at.min_element() < 0 || at.as_uvec2().cmpge(self.0.size()).any() || self.0[at.as_uvec2()] == land
        };
        let mut nearest = f64::from(12 * FINENESS);
        for ring in 0.. {
            if f64::from(ring) >= nearest {
                break;
            }
            let steps =
                (-ring..=ring).flat_map(|i| [[i, ring], [i, -ring], [ring, i], [-ring, i]]).map(IVec2::from);
            nearest = steps
                .filter(|step| matches(centre + step))
                .map(|step| step.as_dvec2().length())
                .fold(nearest, f64::min);
        }
        nearest / f64::from(FINENESS)
    }
}

/// The furthest that any pixel's point is drawn from the point of the true surface above or below it.
pub fn surface_offset(terrain: &Land, camera: &Camera, depths: &Grid<f64>) -> f64 {
    let far_corner = terrain.bounds().max.xz();
    let offsets = pixels(depths.size()).filter(|&at| depths[at].is_finite()).map(|at| {
        let centre = at.as_dvec2() + 0.5;
        let at_depth = |pixel| {
            let (origin, ray) = camera.ray_through(pixel);
            origin + ray * depths[at] / ray.dot(camera.forward())
        };
        let drawn = at_depth(centre);
        // On a cliff the least step sideways is a long way up, and skirts lean out by an eighth of a pixel.
        let aside = 0.15 * drawn.distance(at_depth(centre + DVec2::X));
        let nearby = pixels(UVec2::splat(3)).map(|step| drawn.xz() + (step.as_dvec2() - 1.0) * aside);
        let ground = nearby.filter_map(|place| terrain.height_at(place.clamp(DVec2::ZERO, far_corner)));
        let (low, high) =
            ground.fold((f64::MAX, f64::MIN), |(low, high), height| (low.min(height), high.max(height)));
        camera
            .pixel_of(drawn.with_y(drawn.y.clamp(low, high)))
            .map_or(f64::INFINITY, |truly| truly.distance(centre))
    });
    offsets.fold(0.0, f64::max)
}
