//! A level surface of water, drawn after the land in every mode.
//!
//! Where a mesh meets the water depends on its level of detail, and on a gentle shore by many pixels. So the shore comes
//! from textures of the true heights, and the water is brought forward by the error allowed, to win wherever they say wet.

mod frame;
mod lid;
mod sheet;
mod shore;
mod tiles;

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use self::frame::WaterFrame;
use self::lid::{LidPlace, Lids, SQUARE_SIDES};
use self::sheet::{SQUARE_CELLS, Sheet, ShoreMapping, Unit};
use self::tiles::{ShoreTiles, TILE_BYTES, TILE_SIDE};
use super::context::ModeContext;
use super::error::RenderError;
use super::projector::Projector;
use super::settings::Settings;
use crate::bake::{Light, water};
use crate::gl::{Allocation, Attributes, GlError, Gpu, PassState, Texture};
use crate::jobs::Progress;
use crate::lod::{PixelScale, View};
use crate::terrain::{Land, NodeId, Region, Source, Tree};

/// The ripples, the table of colours and the meshes.
const FIXED_BYTES: u64 = 384 << 10;
const MAX_TILES: u64 = 160;
/// Water follows a planet's curve to within this many pixels.
const SAG_PIXELS: f64 = 0.25;
/// The lid is brought forward by this share of what the water is: over a bed that is level with it, and under the water.
const LID_FORWARD: f64 = 0.5;
/// Ripples show where a pixel is shorter than this many metres.
const RIPPLE_PIXEL: f64 = 2.0;

/// On true heights, water that is more metres than this from sea level is a lake.
const HIGHEST_SEA: f64 = 150.0;

pub(super) struct Water {
    gpu: Gpu,
    _reserved: Allocation,
    tiles: ShoreTiles,
    ripples: Texture,
    /// The table of colours, and the light that it was made for.
    colours: Option<(Texture, Light)>,
    square: Sheet,
    /// For tiles with gaps, once there are any. No land hides their dry pixels, so it discards those.
    cut_square: Option<Sheet>,
    disc: Sheet,
    lids: Lids,
}

impl Water {
    /// The least and the most bytes that the water can use.
    pub fn bytes(map_cells: UVec2) -> [u64; 2] {
        let leaves = Tree::new(map_cells, TILE_SIDE).count(0).as_u64vec2().element_product();
        [1, (leaves + 3).min(MAX_TILES)].map(|tiles| FIXED_BYTES + tiles * TILE_BYTES)
    }

    /// It takes all of its bytes from the budget at once.
    pub fn new(gpu: &Gpu, land: &Land, bytes: u64) -> Result<Self, GlError> {
        let own = gpu.with_own_account();
        Ok(Self {
            _reserved: Allocation::new(gpu, bytes),
            tiles: ShoreTiles::new(&own, land, ((bytes - FIXED_BYTES) / TILE_BYTES) as usize),
            ripples: Texture::tiling(&own, &water::ripples())?,
            colours: None,
            square: Sheet::square(&own, &[])?,
            cut_square: None,
            disc: Sheet::disc(&own)?,
            lids: Lids::new(&own)?,
            gpu: own,
        })
    }

    pub fn invalidate(&mut self, changed: Region) {
        self.tiles.invalidate(changed);
    }

    /// Has the shore made for a view.
    pub fn select(&mut self, context: &ModeContext, view: &View) -> Result<Progress, RenderError> {
        let Some(level) = context.settings.look.water else { return Ok(Progress::default()) };
        let progress = self.tiles.select(context, view, level)?;
        let light = Light::of(&context.settings.look);
        if self.colours.as_ref().is_none_or(|(_, made_for)| *made_for != light) {
            self.colours = Some((Texture::smooth(&self.gpu, &water::colour_table(&light))?, light));
        }
        if self.cut_square.is_none() && self.tiles.has_gaps() {
            self.cut_square = Some(Sheet::square(&self.gpu, &["GAPS"])?);
        }
        Ok(progress)
    }

    /// Comes before the land, and hides the bed of deep water.
    pub fn draw_lids(&self, context: &ModeContext, view: &View) -> Result<(), GlError> {
        let forward = LID_FORWARD * pixels_forward(&context.settings);
        // With less between them, water that sags from a planet's curve could sink under its lid.
        if !context.settings.culling || forward < 1.5 * SAG_PIXELS {
            return Ok(());
        }
        self.gpu.set_state(PassState {
            depth_test: true,
            depth_offset: -forward as f32,
            ..PassState::default()
        });
        self.lids.begin();
        let land = &context.land;
        let spacing = land.scale().spacing;
        let projector = Projector::new(view);
        let mut attributes = Attributes::new(&self.gpu);
        let mut draw = |corners, first: UVec2, unit: UVec2| {
            let place = LidPlace { origin: self.position_of(land, first), unit: unit.as_dvec2() * spacing };
            self.lids.draw(corners, place, &mut attributes, &projector, depth_bias(view, forward))
        };
        for &id in &self.tiles.chosen {
            let Some(lid) = self.tiles.lid(id) else { continue };
            let tile = self.tiles.tree.region(id);
            let sags = |region, cells: UVec2| {
                let scale = view.rough_pixel_scale(&self.tiles.bounds(land, view, region));
                sags_visibly(scale, cells.as_dvec2() * spacing)
            };
            // Close to the eye, two triangles sag under a bed that is level with the water.
            if sags(tile, UVec2::splat(SQUARE_SIDES[0] * id.stride())) {
                for square in &lid.squares {
                    let [first, last] = [square.first, square.last].map(|at| tile.first + at * id.stride());
                    let square = Region { first, last };
                    if sags(square, square.cells()) {
                        self.for_each_piece(land, view, square, &mut |piece, _| {
                            draw(&self.lids.fine_square, piece.first, piece.cells())
                        })?;
                    }
                }
            }
            draw(&lid.corners, tile.first, UVec2::splat(id.stride()))?;
        }
        Ok(())
    }

    /// Returns whether any ripples show.
    pub fn draw(&self, context: &ModeContext, view: &View, seconds: f64) -> Result<bool, GlError> {
        let ModeContext { land, settings, .. } = context;
        let Some((_, root)) = self.tiles.at_hand(self.tiles.tree.root()) else { return Ok(false) };
        let Some((colours, light)) = &self.colours else { return Ok(false) };
        let error = pixels_forward(settings);
        let frame = WaterFrame {
            land,
            view,
            projector: Projector::new(view),
            light: *light,
            seconds,
            depth_bias: depth_bias(view, error),
            open_deepness: root.rim_deepness.unwrap_or_default(),
            level: self.tiles.level,
        };
        self.ripples.bind(Unit::Ripples as u32);
        colours.bind(Unit::Colours as u32);
        let mut attributes = Attributes::new(&self.gpu);
        let mut min_pixel_length = self.draw_over_map(&frame, &mut attributes, error)?;
        let has_open_sea = root.rim_deepness.is_some() && settings.look.open_sea && !self.is_lake(land);
        if has_open_sea && let Some(shore) = &root.texture {
            shore.bind(Unit::Shore as u32);
            self.draw_open_sea(&frame, &mut attributes)?;
            min_pixel_length = min_pixel_length.min(frame.pixel_length());
        }
        // A host expects this of the land's own passes.
        self.gpu.set_state(PassState { depth_test: true, ..PassState::default() });
        Ok(min_pixel_length < RIPPLE_PIXEL * land.metre())
    }

    fn is_lake(&self, land: &Land) -> bool {
        land.geography().has_true_heights
            && self.tiles.level.abs() > HIGHEST_SEA * land.geography().exaggeration
    }

    /// Draws each chosen tile that has any water. Returns the least length of a pixel on them.
    fn draw_over_map<'a>(
        &'a self,
        frame: &WaterFrame,
        attributes: &mut Attributes<'a>,
        error: f64,
    ) -> Result<f64, GlError> {
        self.gpu.set_state(PassState { depth_offset: -(error as f32).max(0.125), ..blended() });
        let mut min_pixel_length = f64::INFINITY;
        for (square, has_gaps) in [(Some(&self.square), false), (self.cut_square.as_ref(), true)] {
            let Some(square) = square else { continue };
            square.begin(frame, attributes);
            for &id in &self.tiles.chosen {
                if let Some((held, tile)) = self.tiles.at_hand(id)
                    && let Some(texture) = &tile.texture
                    && tile.has_gaps == has_gaps
                {
                    texture.bind(Unit::Shore as u32);
                    let shore = self.shore_mapping(frame.land, held);
                    let region = self.tiles.tree.region(id);
                    self.for_each_piece(frame.land, frame.view, region, &mut |piece, scale| {
                        min_pixel_length = min_pixel_length.min(scale.pixel_length());
                        let size = piece.cells().as_dvec2() * frame.land.scale().spacing;
                        square.draw(frame, attributes, self.position_of(frame.land, piece.first), size, shore)
                    })?;
                }
            }
        }
        Ok(min_pixel_length)
    }

    /// Draws a disc round the eye that reaches the horizon. The root's shore must be bound.
    fn draw_open_sea<'a>(
        &'a self,
        frame: &WaterFrame,
        attributes: &mut Attributes<'a>,
    ) -> Result<(), GlError> {
        let camera = &frame.view.camera;
        let origin = camera.eye.with_y(self.tiles.level);
        let height = (camera.eye.y - origin.y).abs();
        let radius = frame.view.curvature.sea_radius().min(30.0 * camera.far + 2000.0 * height);
        // Depth cannot hide what lies beyond the horizon: it is all at the far plane.
        self.gpu.set_state(PassState { cull_back_faces: camera.eye.y > origin.y, ..blended() });
        self.disc.begin(frame, attributes);
        let shore = ShoreMapping {
            scale: frame.land.bounds().size().xz().recip(),
            offset: DVec2::ZERO,
            texel_width: 0.0,
        };
        self.disc.draw(frame, attributes, origin, DVec2::splat(radius), shore)
    }

    /// Cuts what is in view of a region into as few pieces as follow the curve, when each is drawn as a square of cells.
    fn for_each_piece(
        &self,
        land: &Land,
        view: &View,
        region: Region,
        draw: &mut impl FnMut(Region, PixelScale) -> Result<(), GlError>,
    ) -> Result<(), GlError> {
        let bounds = self.tiles.bounds(land, view, region);
        if region.cells().min_element() == 0 || !view.sees(&bounds) {
            return Ok(());
        }
        let scale = view.rough_pixel_scale(&bounds);
        let cell = region.cells().as_dvec2() * land.scale().spacing / f64::from(SQUARE_CELLS);
        if region.cells().max_element() <= SQUARE_CELLS || !sags_visibly(scale, cell) {
            return draw(region, scale);
        }
        let middle = region.first + region.cells() / 2;
        for corner in region.corners() {
            let quarter = Region { first: corner.min(middle), last: corner.max(middle) };
            self.for_each_piece(land, view, quarter, draw)?;
        }
        Ok(())
    }

    /// The world position of the water over a sample.
    fn position_of(&self, land: &Land, sample: UVec2) -> DVec3 {
        (sample.as_dvec2() * land.scale().spacing).extend(self.tiles.level).xzy()
    }

    fn shore_mapping(&self, land: &Land, tile: NodeId) -> ShoreMapping {
        let sampling = self.tiles.tree.sampling(tile);
        let texels = sampling.size().as_dvec2();
        let texel = land.scale().spacing * f64::from(sampling.stride);
        ShoreMapping {
            scale: (texels * texel).recip(),
            offset: (0.5 - (sampling.region.first / sampling.stride).as_dvec2()) / texels,
            texel_width: texel.min_element(),
        }
    }
}

/// Whether two flat triangles of this world size miss too much of a planet's curve.
fn sags_visibly(scale: PixelScale, size: DVec2) -> bool {
    scale.error_pixels(scale.sag(size.length_squared())) > SAG_PIXELS
}

/// How far the water is brought forward. Water behind a bank shows through that many pixels of its foot, so an error that
/// no mesh follows is not used.
fn pixels_forward(settings: &Settings) -> f64 {
    if settings.mode.has_levels() { settings.error } else { settings.error.min(1.0) }
}

fn blended() -> PassState {
    PassState { depth_test: true, blend: true, ..PassState::default() }
}

/// What to take off the water's z in clip space, so that it wins over land that is `error` pixels too high. The polygon
/// offset does that for land that is seen at a slant, but not for land that is seen from above.
fn depth_bias(view: &View, error: f64) -> f64 {
    let camera = &view.camera;
    let pixels = error * camera.forward().y.abs() / View::OVERLAID_STRETCH;
    let per_length =
        if camera.is_perspective() { 2.0 * camera.near } else { 2.0 / (camera.far - camera.near) };
    per_length * pixels / view.focal_length()
}
