//! Gathering what the title and the panel say.

use anyhow::Result;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::grid_step::fitted_step;
use super::hud::{Scene, Status};
use super::state::Viewer;
use crate::app::cli::camera_args::{flags_for, grid_bearing};
use crate::app::contender::Contender;
use crate::bake::Shade;
use crate::navigation::{Lens, Movement};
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
        let ground = self.ground_under_cursor();
        if let Some(point) = ground {
            self.pointer.prefetch.request(&self.renderer.schedule(Wait::Never), self.world.land(), point);
        }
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
            questions: self.questions(),
            reminders: self.reminders(),
            vsync_rate: if self.screen.vsync() { self.screen.refresh_rate() } else { None },
            rate_on_offer: if settings.target_fps.is_none() { self.rate_to_hold() } else { None },
        };
        self.screen.set_title(self.title(&status))?;
        let has_panel = self.kiosk.is_none();
        Ok(self.hud.letter(has_panel.then_some(&status))?)
    }

    /// The lines that wait for a key.
    fn questions(&self) -> Vec<&'static str> {
        let mut questions = Vec::new();
        if self.quit_asked.is_some() {
            questions.push(UNSAVED);
        }
        if self.editor.offers() > 0 {
            questions.push(OFFER);
        }
        questions
    }

    /// A line for each state that the user might forget, or not know of.
    fn reminders(&self) -> Vec<String> {
        let settings = self.switcher.wanted(&self.renderer);
        let mut reminders = Vec::new();
        match self.pilot.movement() {
            Movement::Flying => {}
            Movement::Walking => reminders.push("walking; G flies".into()),
            Movement::Orbiting(_) => reminders.push("orbiting; O flies".into()),
        }
        if self.editor.brush.is_held {
            reminders.push(self.editor.brush.to_string());
        }
        if let Some(fps) = settings.target_fps {
            reminders.push(format!("aiming for {fps:.0} FPS; K stops"));
        }
        if settings.shade == Shade::Wire && !settings.mode.has_levels() {
            reminders.push("- and + change the step".into());
        }
        if settings.focus.is_some() {
            reminders.push("focus detached: no error promise".into());
        }
        if self.recorder.is_some() {
            reminders.push("recording; R stops".into());
        }
        if self.renderer.failure().is_some() {
            reminders.push("some land cannot be read: no error promise".into());
        }
        if self.editor.is_unsafe {
            reminders.push("edits are not safe from a crash; save often".into());
        }
        if self.editor.offers() > 1 {
            reminders.push(format!("{} runs left edits; the newest is first", self.editor.offers()));
        }
        reminders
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
        let Settings { mode, shade, look, error, scale, .. } = self.switcher.wanted(&self.renderer);
        let UVec2 { x, y } = self.screen.size();
        let usual = Settings::default();
        let camera = flags_for(self.pilot.pose(), self.lens, &self.world.map, look.water);
        let mut words = vec![self.args.command(), camera.text];
        words.extend(self.args.look.flags_for(shade, &look, camera.grid_bearing));
        if mode != usual.mode {
            words.push(format!("--mode {mode}"));
        }
        if self.contender().is_indexed() {
            words.push("--indexed".into());
        }
        words.extend(self.grid_flag());
        if error != usual.error {
            words.push(format!("--error {error}"));
        }
        if scale != usual.scale {
            words.push(format!("--scale {scale}"));
        }
        words.push(format!("--window {x}x{y}"));
        words.join(" ")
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
        let bearing = grid_bearing(map, eye.xz()) - self.pilot.orientation().yaw.to_degrees();
        // Adding zero turns -0 into 0.
        let heading = bearing.round().rem_euclid(360.0) + 0.0;
        let altitude = map.readout.of(map.land.scale().stored_height(eye.y));
        match self.lens {
            Lens { is_ortho: true, .. } => format!("heading {heading}°"),
            lens if lens == Lens::default() => format!("heading {heading}°  altitude {altitude}"),
            lens => format!("heading {heading}°  altitude {altitude}  lens {:.1}°", lens.fov.to_degrees()),
        }
    }

    /// Two pieces of text about a point on the ground: its place and height, and its distance.
    fn read_out(&self, ground: DVec3) -> [String; 2] {
        [
            format!("{}  {}", self.describe_place(ground), self.describe_height(ground)),
            self.describe_distance(ground),
        ]
    }

    fn describe_place(&self, ground: DVec3) -> String {
        match self.world.map.locator.as_ref().and_then(|locator| locator.lat_lon_at(ground.xz())) {
            Some(degrees) => degrees.to_string(),
            None => format!("x {:.1}  z {:.1}", ground.x.abs(), ground.z.abs()),
        }
    }

    fn describe_height(&self, ground: DVec3) -> String {
        let land = self.world.land();
        let height = self.world.map.readout.of(land.scale().stored_height(ground.y));
        let place = ground.xz().clamp(DVec2::ZERO, land.bounds().max.xz());
        match land.query(Wait::Never).is_void(place) {
            Some(false) => format!("height {height}"),
            Some(true) => "no data".into(),
            None => format!("height about {height}"),
        }
    }

    fn describe_distance(&self, ground: DVec3) -> String {
        if self.lens.is_ortho {
            return String::new();
        }
        let land = self.world.land();
        let camera = self.camera();
        let away = camera.curvature(land).apparent(ground) - camera.eye;
        let distance = away.with_y(away.y / land.geography().exaggeration).length();
        let is_in_metres = self.world.map.info.spacing().is_some();
        if !is_in_metres {
            format!("{distance:.1} away")
        } else if distance < 1000.0 {
            format!("{distance:.1} m away")
        } else {
            format!("{:.2} km away", distance / 1000.0)
        }
    }
}
