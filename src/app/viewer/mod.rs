//! The interactive viewer: take input, fly, draw, repeat.

mod input;
mod keys;
mod lettering;
mod meter;
mod overlay;
mod panel;
mod pilot;
mod recorder;

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::DVec2;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::MouseButton;

use self::meter::{Conditions, Meter};
use self::overlay::Overlay;
use self::panel::Panel;
use self::pilot::Pilot;
use self::recorder::Recorder;
use super::canvas::{Canvas, Window};
use super::cli::FlyArgs;
use super::contender::Contender;
use super::flight::{Flight, Pose};
use super::view_args::{DEFAULT_WINDOW, World};
use crate::{Camera, Detail, FrameStats, Renderer, Wait};

const NOTICE_TIME: Duration = Duration::from_secs(6);
/// After a longer stall, the camera moves no further than this would take it.
const LONGEST_FRAME: Duration = Duration::from_secs(1);

struct Viewer<'a> {
    window: &'a mut Window,
    name: String,
    renderer: Renderer,
    pilot: Pilot,
    /// The flight given on the command line and its next frame, until the user takes over.
    autopilot: Option<(Flight, usize)>,
    recorder: Option<Recorder>,
    cursor: DVec2,
    dragging: Option<MouseButton>,
    meter: Meter,
    overlay: Overlay,
    /// The overlay is lettered again only with each new reading, or when this is set.
    panel_is_stale: bool,
    title: String,
    notice: Option<(String, Instant)>,
    help: bool,
    occluded: bool,
    quit: bool,
    last_frame: Instant,
}

pub(super) fn run(args: &FlyArgs) -> Result<()> {
    let world = args.view.load()?;
    let size: Size = match args.view.window {
        Some(size) => PhysicalSize::new(size.x, size.y).into(),
        None => LogicalSize::new(DEFAULT_WINDOW.x, DEFAULT_WINDOW.y).into(),
    };
    // SAFETY: this is the program's only canvas, and the viewer that borrows it holds all that is made with it.
    #[allow(unsafe_code)]
    let mut window = unsafe { Window::new(size, args.view.driver)? };
    window.set_vsync(!args.no_vsync);
    let renderer = world.renderer(window.gpu(), args.view.settings(args.mode))?;
    Viewer::new(&mut window, world, renderer)?.run()
}

impl<'a> Viewer<'a> {
    fn new(window: &'a mut Window, world: World, renderer: Renderer) -> Result<Self> {
        Ok(Self {
            name: world.name,
            renderer,
            pilot: Pilot::new(Pose::overlooking(&world.terrain, window.size().max(glam::UVec2::ONE))),
            autopilot: world.flight.map(|flight| (flight, 0)),
            recorder: None,
            cursor: DVec2::ZERO,
            dragging: None,
            meter: Meter::default(),
            overlay: Overlay::new(window.gpu())?,
            panel_is_stale: true,
            title: String::new(),
            notice: None,
            help: false,
            occluded: false,
            quit: false,
            last_frame: Instant::now(),
            window,
        })
    }

    fn run(mut self) -> Result<()> {
        while !self.quit {
            if !self.is_hidden() {
                self.frame()?;
            }
            let patience = if self.is_hidden() { Duration::from_millis(250) } else { Duration::ZERO };
            for event in self.window.events(patience)? {
                self.handle(event);
            }
            if !patience.is_zero() {
                self.discount_pause();
            }
        }
        Ok(())
    }

    fn is_hidden(&self) -> bool {
        self.occluded
            || self.window.size().min_element() == 0
            || self.window.winit().is_minimized() == Some(true)
    }

    fn frame(&mut self) -> Result<()> {
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.fly(elapsed.min(LONGEST_FRAME));
        let camera = self.camera();
        if let Some(Err(error)) = self.recorder.as_mut().map(|recorder| recorder.add(&camera)) {
            self.recorder = None;
            self.announce(format!("recording stopped: {error}"));
        }

        let stats = self.window.draw(&mut self.renderer, &camera, Wait::Never)?;
        let settings = self.renderer.settings();
        let conditions = Conditions::new(camera, settings);
        let new_reading =
            self.meter.count(elapsed, self.contender(), self.window.vsync(), conditions, stats.detail);
        if std::mem::take(&mut self.panel_is_stale) || new_reading {
            self.describe(stats, conditions)?;
        }
        let marker = settings.focus.and_then(|focus| camera.pixel_of(focus)).map(|pixel| pixel.as_vec2());
        self.overlay.draw(camera.viewport, self.window.winit().scale_factor(), marker)?;
        self.window.swap()
    }

    fn fly(&mut self, elapsed: Duration) {
        if let Some((flight, frame)) = &mut self.autopilot {
            self.pilot.jump_to(flight.pose(*frame));
            *frame += 1;
        }
        if self.pilot.is_thrusting() {
            self.autopilot = None;
        }
        self.pilot.advance(elapsed.as_secs_f64(), self.renderer.terrain());
    }

    fn camera(&self) -> Camera {
        let viewport = self.window.size().max(glam::UVec2::ONE);
        Camera::new(self.pilot.eye(), self.pilot.rotation(), viewport).clipped_to(self.renderer.terrain())
    }

    fn contender(&self) -> Contender {
        let settings = self.renderer.settings();
        Contender::new(settings.mode, settings.instancing && self.window.gpu().capabilities().instancing)
    }

    /// Brings the title and the panel up to date.
    fn describe(&mut self, stats: FrameStats, conditions: Conditions) -> Result<()> {
        let contender = self.contender();
        let step =
            if let Detail::Step(step) = stats.detail { format!(", step {step}") } else { String::new() };
        let title = format!("drumlin - {contender}{step} - {}", self.name);
        if title != self.title {
            self.window.winit().set_title(&title);
            self.title = title;
        }
        self.notice.take_if(|(_, since)| since.elapsed() > NOTICE_TIME);
        let notices = [
            self.renderer.settings().focus.map(|_| "focus detached: no error promise"),
            self.recorder.as_ref().map(|_| "recording; R stops"),
            self.notice.as_ref().map(|(text, _)| text.as_str()),
        ];
        let notices = notices.into_iter().flatten().collect();
        let panel =
            Panel { contender, conditions, stats, readings: self.meter.readings(), notices, help: self.help };
        Ok(self.overlay.set_lines(panel.lines())?)
    }

    /// Tells the user, in the window and on standard error.
    fn announce(&mut self, text: String) {
        super::terrain_args::notice(&text);
        self.notice = Some((text, Instant::now()));
        self.panel_is_stale = true;
    }

    /// Keeps the time just spent out of the frame rate and out of the flight.
    fn discount_pause(&mut self) {
        self.meter.restart();
        self.last_frame = Instant::now();
    }
}
