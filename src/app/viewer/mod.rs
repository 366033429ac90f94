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
use self::pointer::Pointer;
use self::state::{Drawn, Viewer};
use self::switcher::Switcher;
use super::cli::{FlyArgs, World};
use super::console::{notice, with_causes};
use super::platform::{SOFTWARE_WARNING, Screen, ScreenOptions, Steering, draw_first_land, open_screen};
use super::playback::Playback;
use crate::bake::Look;
use crate::lod::Camera;
use crate::navigation::Pilot;
use crate::render::{Detail, FrameStats, RenderError, Settings};
use crate::terrain::Wait;

/// After a longer stall, the brush does no more than it would in this time.
const MAX_BRUSH_TIME: Duration = Duration::from_millis(250);
/// Land that takes longer to draw is left out of the frame that announces a new mode.
const QUICK_FRAME: Duration = Duration::from_millis(150);

/// Whether a turn of the loop had anything to draw or build.
#[derive(Clone, Copy, PartialEq)]
enum Activity {
    Busy,
    Idle,
}

/// The land's part of a frame.
struct DrawnLand {
    stats: FrameStats,
    /// How long the GPU took, if the meter wanted that.
    drawing_time: Option<Duration>,
}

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
    screen.set_vsync(wants_vsync(args, screen.refresh_rate()));
    Viewer::new(args, world, &mut *screen, destination, recovery)?.run()
}

/// Vsync would put a target above the display's rate out of reach. A display of 59.94 Hz counts as one of 60.
fn wants_vsync(args: &FlyArgs, refresh_rate: Option<f64>) -> bool {
    let is_in_reach = |fps: f64| refresh_rate.is_some_and(|rate| fps - 1.0 <= rate);
    !args.no_vsync && args.target_fps.is_none_or(is_in_reach)
}

impl<'a> Viewer<'a> {
    fn new(
        args: &'a FlyArgs,
        world: World,
        screen: &'a mut dyn Screen,
        destination: Destination,
        recovery: Recovery,
    ) -> Result<Self> {
        let viewport = screen.size().max(UVec2::ONE);
        let mut playback = world.playback(viewport);
        let mut target_fps = args.target_fps;
        if args.kiosk {
            playback.get_or_insert_with(|| Playback::tour(world.land(), None));
            target_fps = target_fps.or(screen.refresh_rate());
        }

        let overlook = world.lens.overlooking(world.land(), None, viewport);
        let first_pose = playback.as_ref().map_or(overlook, |playback| playback.pose(0));
        let first_camera = world.lens.camera(first_pose, world.land(), viewport, Wait::Never);
        let asked = Settings { target_fps, ..args.settings(&world) };
        let grid_step = GridStep::new(asked);
        let settings = grid_step.legible(asked, &first_camera, world.land());

        Ok(Self {
            args: &args.view,
            renderer: world.renderer(screen.gpu(), settings)?,
            switcher: Switcher::default(),
            drawn: None,
            grid_step,
            target_fps: args.target_fps,
            pilot: Pilot::new(overlook),
            steering: Steering::default(),
            lens: world.lens,
            autopilot: Autopilot::new(playback),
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
            screen,
        })
    }

    fn run(mut self) -> Result<()> {
        if self.editor.offers() > 0 {
            notice(OFFER);
        }
        if !self.screen.has_desktop() && self.screen.gpu().capabilities().is_software() {
            self.hud.show(SOFTWARE_WARNING);
        }
        while !self.quit {
            let activity = self.update_screen()?;
            self.take_input(activity)?;
            if let Err(error) = self.editor.keep_safe(self.world.land()) {
                self.hud.announce(with_causes(&error));
            }
            if activity == Activity::Idle {
                self.discount_pause();
            }
        }
        self.editor.close();
        Ok(())
    }

    /// Builds a mode that has been asked for, or else moves and draws.
    fn update_screen(&mut self) -> Result<Activity> {
        if !self.screen.wants_frame() {
            return Ok(Activity::Idle);
        }
        if self.switcher.is_building() {
            self.build()?;
            return Ok(Activity::Busy);
        }
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.sculpt(elapsed.min(MAX_BRUSH_TIME).as_secs_f64());
        self.tend_kiosk();
        self.move_eye(elapsed);
        self.record_pose();

        let camera = self.camera();
        self.update_overlay(&camera)?;
        let scene = Scene::new(camera, self.renderer.settings(), self.world.revision());
        if !self.is_measuring(&scene) && !self.is_out_of_date(&scene) {
            return Ok(Activity::Idle);
        }
        self.draw_frame(camera, scene, elapsed)?;
        Ok(Activity::Busy)
    }

    /// An idle viewer sleeps here until something happens, or the panel is due.
    fn take_input(&mut self, activity: Activity) -> Result<()> {
        let timeout = match activity {
            Activity::Busy => Duration::ZERO,
            Activity::Idle => PANEL_TIME,
        };
        for event in self.screen.events(timeout)? {
            self.handle(event);
        }
        self.change_step();
        Ok(())
    }

    fn record_pose(&mut self) {
        if let Some(recorder) = &mut self.recorder
            && let Err(error) = recorder.add(self.pilot.pose())
        {
            self.recorder = None;
            self.hud.announce(format_args!("recording stopped: {error}"));
        }
    }

    fn update_overlay(&mut self, camera: &Camera) -> Result<()> {
        // The panel tells of the frame before, so that it is uploaded before this one's first draw.
        if self.hud.is_due() || self.drawn.is_none() {
            self.describe()?;
        }
        let draws_cursor = self.pointer.is_mouse && !self.screen.has_desktop() && self.kiosk.is_none();
        let cursor = if draws_cursor { self.pointer.cursor } else { None };
        self.hud.set_markers(self.markers(camera), cursor);
        Ok(())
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
                && drawn.scene == *scene
                && drawn.settings == self.renderer.settings()
        };
        !self.drawn.is_some_and(is_complete) || self.hud.has_changed() || self.screen.is_damaged()
    }

    fn draw_frame(&mut self, camera: Camera, scene: Scene, elapsed: Duration) -> Result<()> {
        let settings = self.renderer.settings();
        self.renderer.set_time(self.start.elapsed().as_secs_f64());
        let DrawnLand { stats, drawing_time } = match self.draw_land(&camera) {
            Err(error) if error.is::<RenderError>() && self.switcher.revert(&self.renderer) => {
                self.drawn = None;
                self.hud.announce(error);
                return Ok(());
            }
            drawn => drawn?,
        };
        self.show(&camera)?;
        if let Some(failure) = self.renderer.failure() {
            self.hud.announce_failure(failure);
        }
        if stats.triangles > 0 || stats.detail != Detail::Refining {
            self.switcher.confirm(settings);
        }
        let is_as_asked = self.renderer.governed_error() == settings.error && stats.scale == settings.scale;
        let is_final = is_as_asked && stats.detail != Detail::Refining;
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

    fn draw_land(&mut self, camera: &Camera) -> Result<DrawnLand> {
        if self.drawn.is_none() {
            let stats = draw_first_land(self.screen, &mut self.renderer, camera)?;
            return Ok(DrawnLand { stats, drawing_time: None });
        }
        // A kiosk has no panel to show a time in.
        if self.hud.meter.is_timing() && self.kiosk.is_none() {
            return self.draw_timed_land(camera);
        }
        let stats = self.screen.draw(&mut self.renderer, camera, Wait::Never)?;
        Ok(DrawnLand { stats, drawing_time: None })
    }

    fn draw_timed_land(&mut self, camera: &Camera) -> Result<DrawnLand> {
        // Some drivers wait for the display at a frame's first call and not in the swap, so that is got over first.
        self.screen.clear(Look::HAZE);
        self.screen.gpu().wait().map_err(RenderError::Gl)?;
        let start = Instant::now();
        let stats = self.screen.draw(&mut self.renderer, camera, Wait::Never)?;
        self.screen.gpu().wait().map_err(RenderError::Gl)?;
        Ok(DrawnLand { stats, drawing_time: Some(start.elapsed()) })
    }

    /// Shows a frame whose panel says what is being built.
    fn announce_build(&mut self, camera: &Camera) -> Result<()> {
        self.describe()?;
        let is_quick = self.drawn.take().is_some_and(|drawn| drawn.is_quick);
        // A kiosk has no panel, so it keeps the last picture.
        if self.kiosk.is_some() {
            return Ok(());
        }
        let has_land = is_quick && self.screen.draw(&mut self.renderer, camera, Wait::Never).is_ok();
        if !has_land {
            self.screen.clear(Look::HAZE);
        }
        self.show(camera)
    }

    /// Builds the settings that are pending.
    fn build(&mut self) -> Result<()> {
        let camera = self.camera();
        self.announce_build(&camera)?;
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
        if self.steering.controls().is_steering() {
            kiosk.note_use(Instant::now());
        }
        if let Some(settings) = kiosk.restart(Instant::now()) {
            self.pilot = Pilot::new(self.overlook());
            self.steering.release();
            self.autopilot.is_engaged = true;
            self.apply(settings);
        }
    }

    /// Moves the eye by the autopilot, or by hand once the user steers.
    fn move_eye(&mut self, elapsed: Duration) {
        // A pose from the command line is shown as it is, even under the ground.
        if let Some(pose) = self.autopilot.next_pose(elapsed) {
            self.pilot.jump_to(pose);
        }
        if self.lens.is_ortho {
            self.pilot.look_level();
        }
        let controls = self.steering.controls();
        if controls.is_steering() {
            self.autopilot.is_engaged = false;
        }
        if controls.is_steering() || self.quit_asked.is_some_and(|asked| asked.elapsed() > MESSAGE_TIME) {
            self.quit_asked = None;
        }
        if !self.autopilot.is_engaged {
            let floor_at = |place| self.renderer.floor_at(place);
            self.pilot.advance(controls, elapsed.as_secs_f64(), self.world.land(), floor_at);
        }
    }

    /// Keeps the time just spent out of the frame rate and out of the flight.
    fn discount_pause(&mut self) {
        self.hud.meter.note_pause();
        self.last_frame = Instant::now();
    }
}
