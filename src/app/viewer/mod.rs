//! The interactive viewer: take input, move, draw, repeat.

mod actions;
mod autopilot;
mod describe;
mod editing;
mod gestures;
mod grid_step;
mod hud;
mod input;
mod keys;
mod kiosk;
mod numbered_file;
mod pilot;
mod pointer;
mod recorder;
mod sight;
mod state;
mod switcher;
mod touch;

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use glam::UVec2;

use self::autopilot::Autopilot;
use self::describe::OFFER;
use self::editing::{Destination, Editor, Recovery};
use self::grid_step::GridStep;
use self::hud::{Hud, MESSAGE_TIME, PANEL_TIME, Scene, ShownFrame};
use self::kiosk::Kiosk;
use self::pilot::Pilot;
use self::pointer::Pointer;
use self::state::{Drawn, Viewer};
use self::switcher::Switcher;
use super::cli::FlyArgs;
use super::console::notice;
use super::flight::Flight;
use super::platform::{SOFTWARE_WARNING, ScreenOptions, draw_first_land, open_screen};
use crate::bake::Look;
use crate::lod::Camera;
use crate::render::{Detail, FrameStats, RenderError, Settings};
use crate::terrain::Wait;

/// After a longer stall, the camera and the brush do no more than they would in these times.
const LONGEST_HOP: Duration = Duration::from_secs(1);
const LONGEST_TOUCH: Duration = Duration::from_millis(250);
/// Land that takes longer to draw is left out of the frame that announces a new mode.
const QUICK_FRAME: Duration = Duration::from_millis(150);

pub(super) fn run(args: &FlyArgs) -> Result<()> {
    let recovery = if args.kiosk {
        Recovery::default()
    } else {
        Recovery::find(args.view.command(), Destination::named_in(args).with_file_name("."))
    };
    let destination = Destination::new(args).map_err(|error| {
        if recovery.has_offer() {
            anyhow!("{error:#}. An earlier run left unsaved edits, which will be offered once the map opens")
        } else {
            error
        }
    })?;
    let world = args.view.load(None)?;
    let options = args.view.screen_options();
    let options =
        ScreenOptions { fullscreen: options.fullscreen || args.kiosk, kiosk: args.kiosk, ..options };
    // SAFETY: this is the program's only canvas, and the viewer that borrows it holds all that is made with it.
    #[allow(unsafe_code)]
    let mut screen = unsafe { open_screen(&options, args.view.driver)? };
    // Vsync would put a rate above the display's out of reach.
    screen.set_vsync(!args.no_vsync && args.target_fps.map(|fps| fps - 1.0) <= screen.refresh_rate());
    let target_fps = args.target_fps.or(screen.refresh_rate().filter(|_| args.kiosk));
    let viewport = screen.size().max(UVec2::ONE);
    let overlook = world.lens.overlooking(world.land(), None, viewport);
    let flight =
        world.flight(viewport).or_else(|| args.kiosk.then(|| Flight::tour(world.land(), None, None)));
    let first_pose = flight.as_ref().map_or(overlook, |flight| flight.pose(0));
    let first_camera = world.lens.camera(first_pose, world.land(), viewport, Wait::Never);
    let asked = Settings { target_fps, ..args.settings(&world) };
    let grid_step = GridStep::new(asked);
    let settings = grid_step.legible(asked, &first_camera, world.land());
    Viewer {
        args: &args.view,
        renderer: world.renderer(screen.gpu(), settings)?,
        switcher: Switcher::default(),
        drawn: None,
        grid_step,
        target_fps: args.target_fps,
        pilot: Pilot::new(overlook),
        lens: world.lens,
        autopilot: Autopilot::new(flight),
        kiosk: args.kiosk.then(|| Kiosk::new(settings)),
        recorder: None,
        editor: Editor::new(&args.view, &world, destination, recovery),
        world,
        pointer: Pointer::default(),
        hud: Hud::new(screen.gpu())?,
        quit_asked: None,
        quit: false,
        start: Instant::now(),
        last_frame: Instant::now(),
        screen: &mut *screen,
    }
    .run()
}

impl Viewer<'_> {
    fn run(mut self) -> Result<()> {
        if self.editor.offers() > 0 {
            notice(OFFER);
        }
        if !self.screen.has_desktop() && self.screen.gpu().capabilities().is_software() {
            self.hud.show(SOFTWARE_WARNING);
        }
        while !self.quit {
            let is_busy = match (self.screen.wants_frame(), self.switcher.is_building()) {
                (true, true) => self.build().map(|()| true)?,
                (true, false) => self.advance()?,
                (false, _) => false,
            };
            for event in self.screen.events(if is_busy { Duration::ZERO } else { PANEL_TIME })? {
                self.handle(event);
            }
            self.change_step();
            if let Err(error) = self.editor.keep_safe(self.world.land()) {
                self.hud.announce(format_args!("{error:#}"));
            }
            if !is_busy {
                self.discount_pause();
            }
        }
        self.editor.close();
        Ok(())
    }

    /// False if there was nothing new to draw.
    fn advance(&mut self) -> Result<bool> {
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.sculpt(elapsed.min(LONGEST_TOUCH).as_secs_f64());
        self.tend_kiosk();
        self.fly(elapsed);
        let camera = self.camera();
        if let Some(Err(error)) = self.recorder.as_mut().map(|recorder| recorder.add(self.pilot.pose())) {
            self.recorder = None;
            self.hud.announce(format_args!("recording stopped: {error}"));
        }
        // The panel tells of the frame before, so that it is uploaded before this one's first draw.
        if self.hud.is_due() || self.drawn.is_none() {
            self.describe()?;
        }
        let has_own_cursor = self.pointer.is_mouse && !self.screen.has_desktop() && self.kiosk.is_none();
        self.hud.set_markers(self.markers(&camera), self.pointer.cursor.filter(|_| has_own_cursor));
        let scene = Scene::new(camera, self.renderer.settings(), self.world.revision());
        let is_needed = self.is_measuring(&scene) || self.is_out_of_date(&scene);
        if is_needed {
            self.frame(camera, scene, elapsed)?;
        }
        Ok(is_needed)
    }

    /// Whether frames are wanted even if they show nothing new. A flight and a recording have a pose for each.
    fn is_measuring(&self, scene: &Scene) -> bool {
        let awaits_timing = self.kiosk.is_none() && !self.hud.meter.has_timed(scene);
        awaits_timing || !self.screen.vsync() || self.autopilot.is_moving() || self.recorder.is_some()
    }

    /// Whether the window shows anything but the complete picture.
    fn is_out_of_date(&self, scene: &Scene) -> bool {
        let is_complete = |drawn: Drawn| {
            drawn.is_final
                && !drawn.stats.is_animated
                && (&drawn.scene, drawn.settings) == (scene, self.renderer.settings())
        };
        !self.drawn.is_some_and(is_complete) || self.hud.has_changed() || self.screen.is_damaged()
    }

    fn frame(&mut self, camera: Camera, scene: Scene, elapsed: Duration) -> Result<()> {
        let settings = self.renderer.settings();
        self.renderer.set_time(self.start.elapsed().as_secs_f64());
        let (stats, drawing_time) = match self.draw_land(&camera) {
            Err(error) if error.is::<RenderError>() && self.switcher.revert(&self.renderer) => {
                self.drawn = None;
                self.hud.announce(error);
                return Ok(());
            }
            drawn => drawn?,
        };
        self.show(&camera)?;
        self.renderer.failure().into_iter().for_each(|failure| self.hud.announce_failure(failure));
        if stats.triangles > 0 || stats.detail != Detail::Refining {
            self.switcher.confirm(settings);
        }
        let is_final = stats.detail != Detail::Refining && self.renderer.governed_error() == settings.error;
        self.drawn = Some(Drawn {
            stats,
            settings,
            scene,
            is_final,
            is_quick: self.last_frame.elapsed() < QUICK_FRAME,
        });
        self.hud.meter.count(ShownFrame {
            contender: self.contender(),
            scene: is_final.then_some(scene),
            period: elapsed,
            drawing_time,
        });
        Ok(())
    }

    /// Also returns the time that it took, if the meter wants that. A kiosk has no panel to show it in.
    fn draw_land(&mut self, camera: &Camera) -> Result<(FrameStats, Option<Duration>)> {
        if self.drawn.is_none() {
            return Ok((draw_first_land(self.screen, &mut self.renderer, camera)?, None));
        }
        if !self.hud.meter.is_timing() || self.kiosk.is_some() {
            return Ok((self.screen.draw(&mut self.renderer, camera, Wait::Never)?, None));
        }
        // Some drivers wait for the display at a frame's first call and not in the swap, so that is got over first.
        self.screen.clear(Look::HAZE);
        self.screen.gpu().wait().map_err(RenderError::Gl)?;
        let start = Instant::now();
        let stats = self.screen.draw(&mut self.renderer, camera, Wait::Never)?;
        self.screen.gpu().wait().map_err(RenderError::Gl)?;
        Ok((stats, Some(start.elapsed())))
    }

    /// Says what is being built, and then builds it.
    fn build(&mut self) -> Result<()> {
        let camera = self.camera();
        self.describe()?;
        let shows_land = self.drawn.take().is_some_and(|drawn| drawn.is_quick) && self.kiosk.is_none();
        let has_land = shows_land && self.screen.draw(&mut self.renderer, &camera, Wait::Never).is_ok();
        // A kiosk has no panel to explain an empty picture, so it keeps the last one.
        if self.kiosk.is_none() {
            if !has_land {
                self.screen.clear(Look::HAZE);
            }
            self.show(&camera)?;
        }
        let device = self.screen.gpu().capabilities().clone();
        self.switcher
            .amend(&self.renderer, |wanted| self.grid_step.legible(wanted, &camera, self.world.land()));
        match self.switcher.build(&mut self.renderer, self.screen, &device, self.kiosk.is_none()) {
            Err(error) if self.switcher.is_building() => self.hud.announce(error),
            built => built?,
        }
        self.grid_step.note_built(self.renderer.settings());
        self.hud.meter.note_switch();
        self.discount_pause();
        Ok(())
    }

    /// Draws the panel and the markers over the frame, and shows it.
    fn show(&mut self, camera: &Camera) -> Result<()> {
        self.hud.draw(camera.viewport, self.screen.scale_factor(), self.screen.rotation())?;
        self.screen.swap()
    }

    /// Starts the show again when a visitor has left.
    fn tend_kiosk(&mut self) {
        let Some(kiosk) = &mut self.kiosk else { return };
        if self.pilot.is_steered() {
            kiosk.note_use(Instant::now());
        }
        if let Some(settings) = kiosk.restart(Instant::now()) {
            self.pilot = Pilot::new(self.overlook());
            self.autopilot.is_engaged = true;
            self.apply(settings);
        }
    }

    /// A pose from the command line is shown as it is, even under the ground.
    fn fly(&mut self, elapsed: Duration) {
        self.autopilot.next_pose(elapsed).into_iter().for_each(|pose| self.pilot.jump_to(pose));
        if self.lens.is_ortho {
            self.pilot.keep_level();
        }
        self.autopilot.is_engaged &= !self.pilot.is_steered();
        self.quit_asked.take_if(|since| self.pilot.is_steered() || since.elapsed() > MESSAGE_TIME);
        if !self.autopilot.is_engaged {
            let seconds = elapsed.min(LONGEST_HOP).as_secs_f64();
            let hurry = self.pointer.modifiers.shift;
            self.pilot.advance(seconds, hurry, self.world.land(), |place| self.renderer.floor_at(place));
        }
    }

    /// Keeps the time just spent out of the frame rate and out of the flight.
    fn discount_pause(&mut self) {
        self.hud.meter.note_pause();
        self.last_frame = Instant::now();
    }
}
