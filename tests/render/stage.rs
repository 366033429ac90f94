//! A headless canvas for one test.

use drumlin::glam::UVec2;
use drumlin::glow::{self, HasContext};
use drumlin::platform::{Canvas, Driver, Headless};
use drumlin::{
    Api, Camera, Emulation, FrameStats, Grid, Land, Mode, RenderError, Renderer, Settings, Shade, Wait,
};

pub type Picture = Grid<[u8; 4]>;

pub const VIEWPORT: UVec2 = UVec2::new(320, 180);
pub const MEGABYTE: u64 = 1 << 20;
pub const LOD_MODES: [Mode; 4] = [Mode::Tiles, Mode::Geomip, Mode::Quadtree, Mode::Adaptive];

pub const GLES: Driver = Driver { api: Some(Api::Gles), emulate: None, msaa: 1 };
pub const GL: Driver = Driver { api: Some(Api::Gl), emulate: None, msaa: 1 };
pub const CORE: Driver = Driver { api: Some(Api::Core), emulate: None, msaa: 1 };
pub const PI3: Driver = Driver { emulate: Some(Emulation::Pi3), ..GLES };
pub const MALI400: Driver = Driver { emulate: Some(Emulation::Mali400), ..GLES };

pub struct Stage(pub Headless);

/// Runs a test's drawing in a fresh context. It must not be nested, nor return a renderer.
#[allow(unsafe_code)]
pub fn on_stage<T: Send>(driver: Driver, size: UVec2, drawing: impl FnOnce(&Stage) -> T) -> T {
    // SAFETY: each test has a thread of its own, and a renderer is not `Send`, so none outlives the canvas.
    let stage = Stage(unsafe { Headless::new(size, driver) }.expect("these tests need a GL driver"));
    assert_eq!(Some(stage.0.gpu().capabilities().api), driver.api);
    drawing(&stage)
}

pub fn settings(mode: Mode, shade: Shade) -> Settings {
    Settings { mode, shade, ..Settings::default() }
}

impl Stage {
    pub fn try_renderer(&self, terrain: &Land, settings: Settings) -> Result<Renderer, RenderError> {
        Renderer::new(self.0.gpu(), terrain, settings)
    }

    pub fn renderer(&self, terrain: &Land, settings: Settings) -> Renderer {
        self.try_renderer(terrain, settings).unwrap()
    }

    pub fn supports(&self, mode: Mode) -> bool {
        mode.unsupported_on(self.0.gpu().capabilities()).is_none()
    }

    pub fn draw(&self, renderer: &mut Renderer, camera: &Camera) -> (Picture, FrameStats) {
        let stats = self.0.draw(renderer, camera, Wait::ForDetail).unwrap();
        (self.0.picture().unwrap(), stats)
    }

    /// Draws, and gives each pixel's depth in the world, or infinity. OpenGL ES cannot read depth.
    #[allow(unsafe_code)]
    pub fn depths(&self, renderer: &mut Renderer, camera: &Camera) -> Grid<f64> {
        let gl = self.0.gpu().gl();
        let size = self.0.size();
        let mut stored = Grid::from_fn(size, |_| 0_u32);
        // SAFETY: the context is current, and the slice has four bytes for each pixel.
        unsafe {
            gl.viewport(0, 0, size.x as i32, size.y as i32);
            gl.clear(glow::DEPTH_BUFFER_BIT);
            renderer.draw(camera, Wait::ForDetail).unwrap();
            let pixels = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(stored.values_mut())));
            gl.read_pixels(
                0,
                0,
                size.x as i32,
                size.y as i32,
                glow::DEPTH_COMPONENT,
                glow::UNSIGNED_INT,
                pixels,
            );
            assert_eq!(gl.get_error(), glow::NO_ERROR);
        }
        Grid::from_fn(size, |at| {
            match f64::from(stored[at.with_y(size.y - 1 - at.y)]) / f64::from(u32::MAX) {
                1.0 => f64::INFINITY,
                depth if matches!(camera.projection, drumlin::Projection::Orthographic { .. }) => {
                    camera.near + depth * (camera.far - camera.near)
                }
                depth => camera.near * camera.far / (camera.far - depth * (camera.far - camera.near)),
            }
        })
    }
}

pub fn differing_pixels(a: &Picture, b: &Picture, tolerance: u8) -> usize {
    let differs =
        |(a, b): &(&[u8; 4], &[u8; 4])| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > tolerance);
    a.values().iter().zip(b.values()).filter(differs).count()
}

/// The share of a mask that is land.
pub fn land_share(mask: &Picture) -> f64 {
    mask.values().iter().filter(|pixel| pixel[0] > 127).count() as f64 / mask.values().len() as f64
}
