//! The interactive viewer: take input, move, draw, repeat.

mod actions;
mod input;
mod keys;
mod lettering;
mod meter;
mod overlay;
mod panel;
mod pilot;
mod recorder;
mod rescue;
mod saving;
mod sculptor;

use std::f64::consts::TAU;
use std::time::{Duration, Instant};

use anyhow::Result;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::MouseButton;
use winit::keyboard::ModifiersState;

use self::meter::{Conditions, Meter};
use self::overlay::Overlay;
use self::panel::Panel;
use self::pilot::{Gait, Pilot};
use self::recorder::Recorder;
use self::saving::Destination;
use self::sculptor::Sculptor;
use super::canvas::{Canvas, Window};
use super::cli::FlyArgs;
use super::contender::Contender;
use super::flight::{Flight, Pose};
use super::terrain_args::notice;
use super::view_args::{DEFAULT_WINDOW, ViewArgs, World};
use crate::{Camera, FrameStats, RenderError, Renderer, Settings, Wait};

const NOTICE_TIME: Duration = Duration::from_secs(8);
/// The panel is lettered no more often than this, unless a key has changed it.
const PANEL_TIME: Duration = Duration::from_millis(125);
/// After a longer stall, the camera and the brush do no more than they would in these times.
const LONGEST_HOP: Duration = Duration::from_secs(1);
const LONGEST_TOUCH: Duration = Duration::from_millis(250);
const UNSAVED: &str = "there are unsaved edits: Ctrl+S saves them, and Esc again quits without them";

struct Viewer<'a> {
    window: &'a mut Window,
    args: &'a ViewArgs,
    world: World,
    renderer: Renderer,
    /// The last frame that was drawn, and the settings that drew it.
    drawn: Option<(FrameStats, Settings)>,
    pilot: Pilot,
    /// The flight given on the command line and its next frame, until the user takes over.
    autopilot: Option<(Flight, usize)>,
    recorder: Option<Recorder>,
    sculptor: Sculptor,
    destination: Destination,
    cursor: Option<DVec2>,
    dragging: Option<MouseButton>,
    modifiers: ModifiersState,
    meter: Meter,
    overlay: Overlay,
    panel_is_stale: bool,
    last_panel: Instant,
    title: String,
    notice: Option<(String, Instant)>,
    help: bool,
    panel_hidden: bool,
    occluded: bool,
    /// When the user asked to quit, if that is the last thing that they did.
    quit_asked: Option<Instant>,
    quit: bool,
    last_frame: Instant,
}

pub(super) fn run(args: &FlyArgs) -> Result<()> {
    let destination = match &args.save {
        Some(path) => args.view.check_output(path).and_then(|()| Destination::file(path))?,
        None => Destination::beside(args.view.terrain.as_deref()),
    };
    let world = args.view.load()?;
    let size: Size = match args.view.window {
        Some(size) => PhysicalSize::new(size.x, size.y).into(),
        None => LogicalSize::new(DEFAULT_WINDOW.x, DEFAULT_WINDOW.y).into(),
    };
    // SAFETY: this is the program's only canvas, and the viewer that borrows it holds all that is made with it.
    #[allow(unsafe_code)]
    let mut window = unsafe { Window::new(size, args.view.driver)? };
    window.set_vsync(!args.no_vsync);
    Viewer {
        args: &args.view,
        renderer: world.renderer(window.gpu(), args.view.settings(args.mode, &world))?,
        pilot: Pilot::new(Pose::overlooking(&world.land, window.size().max(UVec2::ONE))),
        autopilot: world.flight.clone().map(|flight| (flight, 0)),
        recorder: None,
        drawn: None,
        panel_hidden: false,
        sculptor: Sculptor::new(&world.land),
        destination,
        world,
        cursor: None,
        dragging: None,
        modifiers: ModifiersState::empty(),
        meter: Meter::default(),
        overlay: Overlay::new(window.gpu())?,
        panel_is_stale: true,
        last_panel: Instant::now(),
        title: String::new(),
        notice: None,
        help: false,
        occluded: false,
        quit_asked: None,
        quit: false,
        last_frame: Instant::now(),
        window: &mut window,
    }
    .run()
    .inspect_err(|_| rescue::save())
}

impl Viewer<'_> {
    fn run(mut self) -> Result<()> {
        while !self.quit {
            let hidden = self.occluded
                || self.window.size().min_element() == 0
                || self.window.winit().is_minimized() == Some(true);
            if !hidden {
                self.frame()?;
            }
            self.guard_edits();
            for event in self.window.events(Duration::from_millis(if hidden { 250 } else { 0 }))? {
                self.handle(event);
            }
            if hidden {
                self.discount_pause();
            }
        }
        rescue::prepare(None);
        Ok(())
    }

    fn frame(&mut self) -> Result<()> {
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.sculpt(elapsed.min(LONGEST_TOUCH).as_secs_f64());
        self.fly(elapsed.min(LONGEST_HOP));
        let camera = self.camera();
        if let Some(Err(error)) = self.recorder.as_mut().map(|recorder| recorder.add(&camera)) {
            self.recorder = None;
            self.announce(format!("recording stopped: {error}"));
        }

        let settings = self.renderer.settings();
        let conditions = Conditions::new(camera, settings, self.renderer.land().revision());
        // The panel tells of the frame before, so that it is uploaded before this one's first draw.
        let due = self.panel_is_stale || self.last_panel.elapsed() > PANEL_TIME;
        if let Some((stats, _)) =
            self.drawn.filter(|&(_, drawn_with)| due && drawn_with.mode == settings.mode)
        {
            self.describe(stats, conditions)?;
        }
        let stats = match (self.window.draw(&mut self.renderer, &camera, Wait::Never), self.drawn) {
            (Err(error), Some((_, worked))) if worked != settings && error.is::<RenderError>() => {
                self.announce(error.to_string());
                return Ok(self.renderer.set_settings(worked)?);
            }
            (stats, _) => stats?,
        };
        if stats.triangles > 0 || stats.detail != crate::Detail::Refining || self.drawn.is_none() {
            self.drawn = Some((stats, settings));
        }
        self.meter.count(elapsed, self.contender(), self.window.vsync(), conditions, stats.detail);
        let markers =
            self.markers().filter_map(|(point, size)| Some((camera.pixel_of(point)?.as_vec2(), size)));
        self.overlay.draw(camera.viewport, self.window.winit().scale_factor(), markers)?;
        self.window.swap()
    }

    /// A pose from the command line is shown as it is, even under the ground.
    fn fly(&mut self, elapsed: Duration) {
        if let Some((flight, frame)) = &mut self.autopilot {
            self.pilot.jump_to(flight.pose(*frame));
            *frame += 1;
        }
        self.autopilot.take_if(|_| self.pilot.is_thrusting());
        self.quit_asked.take_if(|since| self.pilot.is_thrusting() || since.elapsed() > NOTICE_TIME);
        if self.autopilot.is_none() {
            self.pilot.advance(
                elapsed.as_secs_f64(),
                self.modifiers.shift_key(),
                self.renderer.land(),
                |place| self.renderer.floor_at(place),
            );
        }
    }

    fn camera(&self) -> Camera {
        let (eye, viewport) = (self.pilot.eye(), self.window.size().max(UVec2::ONE));
        let camera = Camera::new(eye, self.pilot.rotation(), viewport).clipped_to(self.renderer.land());
        // At a large step, the surface drawn can be much nearer than the true one.
        let headroom =
            self.renderer.floor_at(eye.xz()).map(|floor| eye.y - floor).filter(|&headroom| headroom > 0.0);
        Camera { near: headroom.map_or(camera.near, |headroom| camera.near.min(headroom / 3.0)), ..camera }
    }

    fn guard_edits(&self) {
        rescue::prepare(self.sculptor.has_unsaved_edits().then(|| rescue::Unsaved {
            land: self.world.land.clone(),
            origin: self.world.origin.clone(),
            edited: self.sculptor.edited().collect(),
            destination: Destination::beside(self.args.terrain.as_deref()),
        }));
    }

    fn ground_at(&self, pixel: DVec2) -> Option<DVec3> {
        let (origin, direction) = self.camera().ray_through(pixel);
        self.renderer.land().cast_ray(origin, direction)
    }

    fn ground_under_cursor(&self) -> Option<DVec3> {
        self.ground_at(self.cursor?)
    }

    /// Points to mark, with the sizes of their dots: a detached focus, and the brush's rim.
    fn markers(&self) -> impl Iterator<Item = (DVec3, f32)> {
        const RIM_DOTS: u32 = 40;
        let brush = self.sculptor.in_hand.then(|| self.ground_under_cursor()).flatten();
        let rim = brush.into_iter().flat_map(move |centre| {
            (0..RIM_DOTS).filter_map(move |dot| {
                let place = centre.xz()
                    + DVec2::from_angle(TAU * f64::from(dot) / f64::from(RIM_DOTS)) * self.sculptor.radius;
                Some((place.extend(self.renderer.land().height_at(place)?).xzy(), 1.0 / 3.0))
            })
        });
        rim.chain(self.renderer.settings().focus.map(|focus| (focus, 1.0)))
    }

    fn contender(&self) -> Contender {
        let settings = self.renderer.settings();
        Contender::new(settings.mode, settings.instancing && self.window.gpu().capabilities().instancing)
    }

    /// Brings the title and the panel up to date.
    fn describe(&mut self, stats: FrameStats, conditions: Conditions) -> Result<()> {
        let contender = self.contender();
        let step = stats.detail.step().map(|step| format!(", step {step}")).unwrap_or_default();
        let unsaved = if self.sculptor.has_unsaved_edits() { " (edited)" } else { "" };
        let title = format!("drumlin - {contender}{step} - {}{unsaved}", self.world.name);
        if title != self.title {
            self.window.winit().set_title(&title);
            self.title = title;
        }
        self.notice.take_if(|(_, since)| since.elapsed() > NOTICE_TIME);
        (self.last_panel, self.panel_is_stale) = (Instant::now(), false);
        let brush = self.sculptor.to_string();
        let notices = [
            (self.pilot.gait == Gait::Walking).then_some("walking; G flies"),
            matches!(self.pilot.gait, Gait::Orbiting(_)).then_some("orbiting; O flies"),
            self.sculptor.in_hand.then_some(&*brush),
            self.renderer.settings().focus.map(|_| "focus detached: no error promise"),
            self.recorder.as_ref().map(|_| "recording; R stops"),
            self.notice.as_ref().map(|(text, _)| text.as_str()),
            self.quit_asked.map(|_| UNSAVED),
        ];
        let (notices, ground) = (notices.into_iter().flatten().collect(), self.ground_under_cursor());
        let panel = Panel {
            contender,
            conditions,
            stats,
            ground,
            readings: self.meter.readings(),
            notices,
            help: self.help && self.quit_asked.is_none(),
            refresh_rate: self.window.refresh_rate(),
        };
        let hidden = self.panel_hidden && !self.help && self.notice.is_none() && self.quit_asked.is_none();
        Ok(self.overlay.set_lines(if hidden { Vec::new() } else { panel.lines() })?)
    }

    /// Tells the user, in the window and on standard error.
    fn announce(&mut self, text: String) {
        notice(&text);
        self.notice = Some((text, Instant::now()));
        self.panel_is_stale = true;
    }

    /// Keeps the time just spent out of the frame rate and out of the flight.
    fn discount_pause(&mut self) {
        self.meter.restart();
        self.last_frame = Instant::now();
    }
}
