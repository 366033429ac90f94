//! Gathering what the title and the panel say.

use anyhow::Result;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::grid_step::fitted_step;
use super::hud::{Scene, Status};
use super::pilot::Movement;
use super::state::Viewer;
use crate::app::cli::camera_args::{flags_for, grid_bearing};
use crate::app::contender::Contender;
use crate::app::flight::Lens;
use crate::bake::Shade;
use crate::render::{Resolution, Settings};
use crate::terrain::{Source, Wait};

pub(super) const UNSAVED: &str =
    "there are unsaved edits: Ctrl+S saves them, and Esc again quits without them";
pub(super) const OFFER: &str =
    "an earlier run left unsaved edits to this map: Enter restores them, and Delete discards them";

impl Viewer<'_> {
    /// Brings the title and the panel up to date.
    pub(super) fn describe(&mut self) -> Result<()> {
        let settings = self.switcher.wanted(&self.renderer);
        let reminders = [
            (self.pilot.movement == Movement::Walking).then(|| "walking; G flies".into()),
            matches!(self.pilot.movement, Movement::Orbiting(_)).then(|| "orbiting; O flies".into()),
            self.editor.brush.is_held.then(|| self.editor.brush.to_string()),
            settings
                .target_fps
                .filter(|_| settings.mode.has_levels())
                .map(|fps| format!("aiming for {fps:.0} FPS; K stops")),
            (settings.shade == Shade::Wire && !settings.mode.has_levels())
                .then(|| "- and + change the step".into()),
            settings.focus.map(|_| "focus detached: no error promise".into()),
            self.recorder.as_ref().map(|_| "recording; R stops".into()),
            self.renderer.failure().map(|_| "some land cannot be read: no error promise".into()),
            self.editor.is_unsafe.then(|| "edits are not safe from a crash; save often".into()),
            (self.editor.offers() > 1)
                .then(|| format!("{} runs left edits; the newest is first", self.editor.offers())),
        ];
        let questions = [self.quit_asked.map(|_| UNSAVED), (self.editor.offers() > 0).then_some(OFFER)];
        let ground = self.ground_under_cursor();
        ground.into_iter().for_each(|point| {
            self.pointer.prefetch.request(&self.renderer.schedule(Wait::Never), self.world.land(), point)
        });
        let status = Status {
            contender: self.contender(),
            is_building: self.switcher.is_building(),
            stats: self.drawn.filter(|drawn| drawn.settings.mode == settings.mode).map(|drawn| drawn.stats),
            scene: Scene::new(self.camera(), settings, self.world.revision()),
            eye: self.describe_eye(),
            ground: match ground {
                Some(ground) => self.read_out(ground),
                None if self.is_void_under_cursor() => ["no data".into(), String::new()],
                None => Default::default(),
            },
            questions: questions.into_iter().flatten().collect(),
            reminders: reminders.into_iter().flatten().collect(),
            vsync_rate: if self.screen.vsync() { self.screen.refresh_rate() } else { None },
            rate_on_offer: self
                .rate_to_hold()
                .filter(|_| settings.target_fps.is_none() && settings.mode.has_levels()),
        };
        self.screen.set_title(self.title(&status))?;
        Ok(self.hud.letter(Some(&status).filter(|_| self.kiosk.is_none()))?)
    }

    pub(super) fn rate_to_hold(&self) -> Option<f64> {
        self.target_fps.or_else(|| self.screen.refresh_rate())
    }

    pub(super) fn contender(&self) -> Contender {
        let settings = self.switcher.wanted(&self.renderer);
        let instancing = settings.instancing && self.screen.gpu().capabilities().instancing;
        Contender::new(settings.mode, settings.indexed, instancing)
    }

    fn title(&self, status: &Status) -> String {
        let mode = match status.stats.and_then(|stats| stats.detail.step()) {
            _ if status.is_building => format!("building {}", status.contender),
            Some(step) => format!("{}, step {step}", status.contender),
            None => status.contender.to_string(),
        };
        let unsaved = if self.editor.has_unsaved_edits() { " (edited)" } else { "" };
        format!("drumlin - {mode} - {}{unsaved}", self.world.name)
    }

    /// The command that shows the same view.
    pub(super) fn command(&self) -> String {
        let Settings { mode, shade, look, error, .. } = self.switcher.wanted(&self.renderer);
        let UVec2 { x, y } = self.screen.size();
        let usual = Settings::default();
        let camera = flags_for(self.pilot.pose(), self.lens, &self.world.map, look.water);
        let view = [self.args.command(), camera.text];
        let drawing = [
            (mode != usual.mode).then(|| format!("--mode {mode}")),
            self.contender().is_indexed().then(|| "--indexed".into()),
            self.grid_flag(),
            (error != usual.error).then(|| format!("--error {error}")),
            Some(format!("--window {x}x{y}")),
        ];
        Vec::from_iter(
            view.into_iter()
                .chain(self.args.look.flags_for(shade, &look, camera.grid_bearing))
                .chain(drawing.into_iter().flatten()),
        )
        .join(" ")
    }

    /// The option for the grid of modes 1 to 3, unless they would take that one anyway.
    fn grid_flag(&self) -> Option<String> {
        let settings = self.switcher.wanted(&self.renderer);
        match settings.resolution {
            _ if settings.mode.has_levels() => None,
            Resolution::Fit if settings.min_step == 1 => None,
            Resolution::Fit => fitted_step(settings, &self.renderer).map(|step| format!("--step {step}")),
            Resolution::Step(step) => Some(format!("--step {step}")),
            Resolution::Triangles(count) => Some(format!("--triangles {count}")),
        }
    }

    fn describe_eye(&self) -> String {
        let eye = self.pilot.eye();
        let map = &self.world.map;
        let heading = (grid_bearing(map, eye.xz()) - self.pilot.yaw_and_pitch().0.to_degrees())
            .round()
            .rem_euclid(360.0)
            + 0.0;
        let altitude = map.readout.of(map.land.scale().stored_height(eye.y));
        match self.lens {
            Lens { is_ortho: true, .. } => format!("heading {heading}°"),
            lens if lens == Lens::default() => format!("heading {heading}°  altitude {altitude}"),
            lens => format!("heading {heading}°  altitude {altitude}  lens {:.1}°", lens.fov.to_degrees()),
        }
    }

    /// Its place and its height, and its distance.
    fn read_out(&self, ground: DVec3) -> [String; 2] {
        let land = self.world.land();
        let scale = self.world.land().scale();
        let height = self.world.map.readout.of(scale.stored_height(ground.y));
        let height =
            match land.query(Wait::Never).is_void(ground.xz().clamp(DVec2::ZERO, land.bounds().max.xz())) {
                Some(false) => format!("height {height}"),
                Some(true) => "no data".into(),
                None => format!("height about {height}"),
            };
        let degrees = self.world.map.locator.as_ref().and_then(|locator| locator.lat_lon_at(ground.xz()));
        let place = degrees.map_or_else(
            || format!("x {:.1}  z {:.1}", ground.x.abs(), ground.z.abs()),
            |degrees| degrees.to_string(),
        );
        let camera = self.camera();
        let away = camera.curvature(land).apparent(ground) - camera.eye;
        let distance = match away.with_y(away.y / land.geography().exaggeration).length() {
            _ if self.lens.is_ortho => String::new(),
            length if self.world.map.info.spacing().is_none() => format!("{length:.1} away"),
            metres @ ..1000.0 => format!("{metres:.1} m away"),
            metres => format!("{:.2} km away", metres / 1000.0),
        };
        [format!("{place}  {height}"), distance]
    }
}
