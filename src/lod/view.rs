//! What a camera sees, and how many pixels an error in height comes to there.
//!
//! Raise a point of the picture by δ, and it moves by δ · f · |u.xy - s · u.z| / z pixels: f is the focal length,
//! u the world's up in the camera's axes, s the point's place in the picture, and z its new depth. Depth is
//! less than distance towards the corners, which is why a bound from distance alone fails there.
//! The code calls |u.xy - s · u.z| the *stretch*: it is 1 for a level view, and 0 where an upright is seen end-on.
//!
//! The boxes that a view is asked about are those of [bent](super::curvature) land.

use glam::{DMat3, DMat4, DVec2, DVec3, Vec3Swizzles, Vec4};

use super::camera::Camera;
use super::contour_stretch::ContourStretch;
use super::curvature::Curvature;
use super::four_boxes::FourBoxes;
use super::part::PicturePart;
use crate::terrain::Bounds;

/// Everything that selection derives from a camera, worked out once a frame.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct View {
    pub camera: Camera,
    pub curvature: Curvature,
    part: PicturePart,
    /// The eye is over the map and above the ground, so it sees only the upper side of the land.
    pub from_above: bool,
    /// The eye is outside a plinth, which hides all that is under the land.
    pub walled: bool,
    /// The land has gaps with no walls round them, through which its underside can be seen from anywhere.
    pub has_open_gaps: bool,
    /// Where detail gathers, if not at the eye.
    pub focus: Option<DVec3>,
    /// An error in height counts for at least this stretch, even where it is seen end-on.
    pub least_stretch: f64,
    /// `None` if no contours are drawn.
    pub contour_stretch: Option<ContourStretch>,
    /// From world directions to right, up and ahead.
    axes: DMat3,
    /// Pixels in a length of 1 at a depth of 1.
    focal_length: f64,
    /// The bottom left and the top right of the part that is drawn, at a depth of 1.
    window: [DVec2; 2],
    least_depth_per_distance: f64,
    /// The frustum: left, right, bottom, top, near and far.
    planes: [Plane; 6],
    /// The largest stretch anywhere in the picture.
    worst_stretch: f64,
    /// The largest stretch of a movement in any direction, and not only upwards.
    free_stretch: f64,
    /// The most that the land is bent sideways at a distance of 1, times the free stretch in perspective.
    sideways_bend: f64,
}

/// One side of what is seen.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Plane {
    /// Points inwards. Its length need not be 1.
    normal: DVec3,
    /// How far inside the plane the eye is, times the normal's length.
    behind_eye: f64,
}

/// How large things look in some box, at most.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PixelScale {
    /// No point of the box has less depth.
    box_depth: f64,
    /// No point of the box that is in the picture has less depth.
    seen_depth: f64,
    focal_length: f64,
    /// The largest stretch in the box.
    stretch: f64,
    /// The sag of a triangle whose diagonal is 1 long.
    sag: f64,
}

impl PixelScale {
    /// What a flat triangle misses of the planet's curve, as the error in height that would look as large.
    /// `diagonal_squared` is that of the rectangle round the triangle.
    pub fn sag(&self, diagonal_squared: f64) -> f64 {
        self.sag * diagonal_squared
    }

    /// How far from its true place a point can be drawn, if its height is off by `error`.
    pub fn error_pixels(&self, error: f64) -> f64 {
        // The point's other position may be outside the picture, and so nearer than anything in it.
        error * self.focal_length * self.stretch / self.box_depth.max(self.seen_depth - error)
    }

    /// The largest error in height that comes to no more than this many pixels.
    pub fn tolerance(&self, pixels: f64) -> f64 {
        match self.focal_length * self.stretch {
            0.0 => f64::INFINITY,
            gain => pixels * (self.box_depth / gain).max(self.seen_depth / (gain + pixels)),
        }
    }

    /// The pixel scale of only those parts of the box that are at least this deep.
    pub fn beyond(self, depth: f64) -> Self {
        Self { box_depth: self.box_depth.max(depth), ..self }
    }

    /// The length that one pixel covers, at the nearest point of the box.
    pub fn pixel_length(&self) -> f64 {
        self.box_depth.max(self.seen_depth) / self.focal_length
    }
}

impl View {
    /// From straight above, the land could be drawn at any height, and so over water or a track. With those, this is
    /// the `least_stretch`.
    pub const OVERLAID_STRETCH: f64 = 0.25;

    /// For culling, the picture is a pixel wider on every side.
    pub fn new(camera: &Camera, curvature: Curvature, part: PicturePart) -> Self {
        let turned = DMat3::from_quat(camera.rotation);
        let axes =
            DMat3::from_cols(turned.x_axis, turned.y_axis, -turned.z_axis).transpose() * curvature.metric;
        let [right, up, ahead] = [0, 1, 2].map(|row| axes.row(row));
        let half_extent = camera.half_extent();
        let focal_length = f64::from(camera.viewport.y) / 2.0 / half_extent.y;
        let window @ [low, high] = part.corners(camera.viewport).map(|corner| corner * half_extent);
        let side = |across: DVec3, reach: f64| {
            let reach = reach + 1.0 / focal_length;
            if camera.is_perspective() {
                Plane { normal: across + ahead * reach, behind_eye: 0.0 }
            } else {
                Plane { normal: across, behind_eye: reach }
            }
        };
        let scales = curvature.scales();
        // The distance to a corner of the picture, at a depth of 1.
        let corner_distance = half_extent.extend(1.0).length();
        let mut view = Self {
            camera: *camera,
            curvature,
            part,
            from_above: false,
            walled: false,
            has_open_gaps: false,
            focus: None,
            least_stretch: 0.0,
            contour_stretch: None,
            axes,
            focal_length,
            window,
            least_depth_per_distance: camera.least_depth_per_distance() * scales.min,
            planes: [
                side(right, -low.x),
                side(-right, high.x),
                side(up, -low.y),
                side(-up, high.y),
                Plane { normal: ahead, behind_eye: -camera.near },
                Plane { normal: -ahead, behind_eye: camera.far },
            ],
            worst_stretch: 0.0,
            free_stretch: scales.max * if camera.is_perspective() { corner_distance } else { 1.0 },
            sideways_bend: curvature.largest.xz().length() * scales.max * corner_distance,
        };
        let [low, high] = if camera.is_perspective() { window } else { [DVec2::ZERO; 2] };
        view.worst_stretch = view.stretch(low, high);
        view
    }

    /// A box round the land of `bounds`, once it is bent.
    pub fn bent(&self, bounds: &Bounds) -> Bounds {
        self.curvature.bend(bounds).applied_to(bounds)
    }

    /// Takes a point of bent land, less the eye, to the clip space of the part that is drawn.
    pub fn clip_from_offset(&self) -> DMat4 {
        self.part.clip_from_whole(self.camera.viewport)
            * self.camera.clip_from_offset()
            * DMat4::from_mat3(self.curvature.metric)
    }

    /// The same view, in the larger pixels of a picture that is drawn at this share of the camera's size.
    pub fn at_scale(self, scale: f64) -> Self {
        let scaled = Self { focal_length: self.focal_length * scale, ..self };
        // The margin for culling was one of the camera's pixels, and becomes one of these.
        scaled.widened(1.0 - scale)
    }

    /// The same view, but culling only what is this many pixels further outside the picture.
    pub fn widened(&self, pixels: f64) -> Self {
        let mut view = self.clone();
        let more = pixels / self.focal_length;
        for Plane { normal, behind_eye } in &mut view.planes[..4] {
            if self.is_perspective() { *normal += self.axes.row(2) * more } else { *behind_eye += more }
        }
        view
    }

    /// False only if nothing in the box can be in the picture.
    pub fn sees(&self, bounds: &Bounds) -> bool {
        self.is_inside_every_plane(bounds, 1.0)
    }

    /// A bit for each box that is not beside, above or below the picture.
    #[inline(always)]
    pub fn sees_of(&self, boxes: &FourBoxes) -> u32 {
        let inside = self.planes[..4]
            .iter()
            .map(|plane| boxes.reach(plane.normal.as_vec3()) + plane.behind_eye as f32);
        inside.fold(Vec4::ZERO, Vec4::min).cmpge(Vec4::ZERO).bitmask()
    }

    /// Whether all of the box is in the picture.
    pub fn sees_whole(&self, bounds: &Bounds) -> bool {
        self.is_inside_every_plane(bounds, -1.0)
    }

    /// Tests the corner furthest inside each plane, or with a `side` of -1, furthest outside.
    fn is_inside_every_plane(&self, bounds: &Bounds, side: f64) -> bool {
        let centre = bounds.centre() - self.camera.eye;
        let half_size = bounds.size() * (side / 2.0);
        self.planes.iter().all(|Plane { normal, behind_eye }| {
            normal.dot(centre) + normal.abs().dot(half_size) + behind_eye >= 0.0
        })
    }

    /// How large things look in a box. This is the tightest bound: it allows for where in the picture the box lies.
    pub fn pixel_scale(&self, bounds: &Bounds) -> PixelScale {
        let rough = self.rough_pixel_scale(bounds);
        if self.focus.is_some() || !self.is_perspective() || rough.box_depth <= self.camera.near {
            return rough;
        }
        let places = bounds.corners().map(|corner| {
            let seen = self.axes * (corner - self.camera.eye);
            seen.xy() / seen.z
        });
        let [low, high] = [DVec2::min, DVec2::max]
            .map(|pick| places.into_iter().fold(places[0], pick).clamp(self.window[0], self.window[1]));
        self.scale_with(bounds, rough.box_depth, rough.seen_depth, self.stretch(low, high))
    }

    /// Makes a pixel scale hold for an error in any direction, such as that of a gap's outline.
    pub fn in_any_direction(&self, pixel_scale: PixelScale) -> PixelScale {
        PixelScale { stretch: self.free_stretch, ..pixel_scale }
    }

    /// The least depth at which anything in each box is seen, if it may be `error` from its true place. `None` if
    /// the size of things does not go by their depth.
    #[inline(always)]
    pub fn least_depths(&self, boxes: &FourBoxes, error: f32) -> Option<Vec4> {
        let seen = boxes.distances() * self.least_depth_per_distance as f32 - error;
        (self.is_perspective() && self.focus.is_none())
            .then(|| seen.max(-boxes.reach(-self.axes.row(2).as_vec3())))
    }

    /// A looser and cheaper [`pixel_scale`](Self::pixel_scale), which depends only on how near the box is.
    pub fn rough_pixel_scale(&self, bounds: &Bounds) -> PixelScale {
        let Camera { eye, near, .. } = self.camera;
        if !self.is_perspective() {
            return self.scale_with(bounds, 1.0, 1.0, self.worst_stretch);
        }
        if let Some(focus) = self.focus {
            let distance = bounds.distance_to(focus).max(f64::EPSILON * bounds.size().x);
            return self.scale_with(bounds, distance, distance, 1.0);
        }
        let ahead = self.axes.row(2);
        let box_depth = (ahead.dot(bounds.centre() - eye) - ahead.abs().dot(bounds.size() / 2.0)).max(near);
        let seen_depth = bounds.distance_to(eye) * self.least_depth_per_distance;
        self.scale_with(bounds, box_depth, seen_depth, self.worst_stretch)
    }

    #[inline]
    fn scale_with(&self, bounds: &Bounds, box_depth: f64, seen_depth: f64, stretch: f64) -> PixelScale {
        let mut stretch = stretch.max(self.least_stretch);
        if let Some(contour_stretch) = &self.contour_stretch {
            let pixel_length = box_depth.max(seen_depth) / self.focal_length;
            stretch = stretch.max(contour_stretch.within(bounds, pixel_length, &self.curvature));
        }
        // A chord of length l misses a curve c·x² by c·l²/4. A miss to the side counts as the height that looks as
        // large.
        let sag = (self.curvature.largest.y + self.sideways_bend / stretch.max(f64::EPSILON)) / 4.0;
        PixelScale { box_depth, seen_depth, focal_length: self.focal_length, stretch, sag }
    }

    /// Directions through the picture's four corners.
    pub fn corner_rays(&self) -> [DVec3; 4] {
        let [low, high] = self.window;
        let to_world = self.axes.inverse();
        [low, low.with_x(high.x), high.with_x(low.x), high].map(|corner| to_world * corner.extend(1.0))
    }

    /// A point from which to order things from near to far.
    pub fn sorting_point(&self) -> DVec3 {
        if self.is_perspective() {
            self.camera.eye
        } else {
            self.camera.eye - self.camera.forward() * 1e3 * self.camera.far
        }
    }

    /// Whether only the upper side of the land can be seen. From beside or beneath the map its underside is part of the
    /// picture, unless walls hide it.
    pub fn hides_undersides(&self) -> bool {
        self.from_above || self.walled
    }

    /// The same view from another camera.
    pub fn seen_by(&self, camera: &Camera) -> Self {
        let Self { from_above, walled, has_open_gaps, focus, least_stretch, contour_stretch, .. } = *self;
        Self {
            from_above,
            walled,
            has_open_gaps,
            focus,
            least_stretch,
            contour_stretch,
            ..Self::new(camera, self.curvature, self.part)
        }
    }

    pub fn is_perspective(&self) -> bool {
        self.camera.is_perspective()
    }

    /// The least length of a pixel, on anything that is at least so far from the eye.
    pub fn nearest_pixel_length(&self, distance: f64) -> f64 {
        let depth = if self.is_perspective() { distance * self.least_depth_per_distance } else { 1.0 };
        depth / self.focal_length
    }

    pub fn focal_length(&self) -> f64 {
        self.focal_length
    }

    /// The largest stretch in a rectangle of the picture.
    fn stretch(&self, low: DVec2, high: DVec2) -> f64 {
        let up = self.axes.y_axis;
        (up.xy() - low * up.z).abs().max((up.xy() - high * up.z).abs()).length()
    }
}
