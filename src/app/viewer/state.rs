//! The viewer's parts. Each of the files beside this one gives it one job.

use std::time::Instant;

use super::autopilot::Autopilot;
use super::editing::Editor;
use super::grid_step::GridStep;
use super::hud::{Hud, Scene};
use super::kiosk::Kiosk;
use super::pointer::Pointer;
use super::recorder::Recorder;
use super::switcher::Switcher;
use crate::app::cli::{ViewArgs, World};
use crate::app::platform::{Screen, Steering};
use crate::navigation::{Lens, Pilot};
use crate::render::{FrameStats, Renderer, Settings};

pub(crate) struct Viewer<'a> {
    pub screen: &'a mut dyn Screen,
    pub args: &'a ViewArgs,
    pub world: World,
    pub renderer: Renderer,
    pub switcher: Switcher,
    /// The last frame, if the renderer has not been built again since.
    pub drawn: Option<Drawn>,
    pub grid_step: GridStep,
    /// The rate that K holds, if that is not the display's.
    pub target_fps: Option<f64>,
    pub pilot: Pilot,
    pub steering: Steering,
    pub lens: Lens,
    pub autopilot: Autopilot,
    pub kiosk: Option<Kiosk>,
    pub recorder: Option<Recorder>,
    pub editor: Editor,
    pub pointer: Pointer,
    pub hud: Hud,
    /// When the user asked to quit, if that is the last thing that they did.
    pub quit_asked: Option<Instant>,
    pub quit: bool,
    pub start: Instant,
    pub last_frame: Instant,
}

/// A frame that has been shown.
#[derive(Clone, Copy)]
pub(crate) struct Drawn {
    pub stats: FrameStats,
    pub settings: Settings,
    pub scene: Scene,
    /// Whether drawing it again would make it no finer.
    pub is_final: bool,
    /// Whether drawing it again would cost no noticeable time.
    pub is_quick: bool,
}
