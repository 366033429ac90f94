//! What a benchmark runs: who takes part, at which sizes, and on which poses.

use std::time::Duration;

use anyhow::{Result, bail};
use glam::UVec2;

use super::arguments::BenchArgs;
use super::{standard, sweep};
use crate::app::cli::World;
use crate::app::contender::Contender;
use crate::app::platform::Canvas;
use crate::app::playback::Playback;
use crate::bake::{Painting, Shade};
use crate::render::{Mode, Settings};
use crate::terrain::Grid;

/// With no `--frames`, about how long the slowest contender's turn lasts. A sweep has many more turns.
const TURN: Duration = Duration::from_millis(1500);
const SWEEP_TURN: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Workload {
    /// Every mode on one flight.
    Modes,
    Sweep,
    Standard,
}

pub(super) struct Plan {
    pub workload: Workload,
    pub contenders: Vec<Contender>,
    /// What the contenders share.
    pub settings: Settings,
    /// A heat is a race of its own. A sweep has one for each count of triangles, and the rest have one with no count.
    pub heats: Vec<Option<u32>>,
    pub flight: Playback,
    pub frames: Frames,
    pub warmup: Option<u32>,
    pub rounds: u32,
}

/// The timed frames of a turn.
#[derive(Clone, Copy)]
pub(super) enum Frames {
    /// This many, from the start of the flight.
    First(usize),
    /// This many, spread evenly over the flight.
    Spread(usize),
    /// Spread too, and as many as a heat's first contender draws in this time.
    Filling(Duration),
    /// So many poses, spread too, and flown as often as a heat's first contender can in this time.
    Repeating(usize, Duration),
}

impl Workload {
    pub fn of(args: &BenchArgs) -> Self {
        if args.standard {
            Self::Standard
        } else if args.sweep {
            Self::Sweep
        } else {
            Self::Modes
        }
    }

    pub fn modes(self, args: &BenchArgs) -> Result<&[Mode]> {
        if self == Self::Sweep
            && let Some(mode) = args.mode.iter().find(|mode| mode.has_levels())
        {
            bail!("--sweep is for arrays, triangles and strip; {mode} chooses its own triangles");
        }
        Ok(match self {
            Self::Standard => &standard::MODES,
            _ if !args.mode.is_empty() => &args.mode,
            Self::Sweep => &sweep::MODES,
            Self::Modes => &Mode::ALL,
        })
    }

    /// A sweep and the standard have one plain texture, unless the user gives another or another shading.
    pub fn drape(self, world: &mut World, settings: &Settings) {
        let wants_texture = self != Self::Modes && settings.shade == Shade::Texture;
        if wants_texture && world.pictures.is_none() {
            world.pictures = Painting::of_photo(plain_texture().into(), world.land());
        }
    }
}

impl Plan {
    pub fn new(
        args: &BenchArgs,
        contenders: Vec<Contender>,
        settings: Settings,
        world: &World,
        canvas: &dyn Canvas,
    ) -> Result<Self> {
        let workload = Workload::of(args);
        let heats = match workload {
            Workload::Sweep => sweep::sizes(settings, world, canvas)?.into_iter().map(Some).collect(),
            Workload::Modes | Workload::Standard => vec![None],
        };
        let flight = world.playback(canvas.size()).unwrap_or_else(|| Playback::circuit(world.land()));
        let frames = match (args.frames, workload) {
            (Some(count), _) => Frames::First(count as usize),
            (None, Workload::Standard) => Frames::Spread(standard::POSES),
            (None, Workload::Sweep) => Frames::Repeating(sweep::POSES, SWEEP_TURN),
            (None, Workload::Modes) => Frames::Filling(TURN),
        };
        Ok(Self {
            workload,
            contenders,
            settings,
            heats,
            flight,
            frames,
            warmup: args.warmup,
            rounds: args.rounds,
        })
    }
}

/// Squares of two greens, which show the land's shape and take no baking.
fn plain_texture() -> Grid<[u8; 4]> {
    const SIDE: u32 = 512;
    const SQUARE: u32 = 16;
    Grid::from_fn(UVec2::splat(SIDE), |texel| {
        if (texel / SQUARE).element_sum().is_multiple_of(2) {
            [70, 120, 60, 255]
        } else {
            [150, 180, 110, 255]
        }
    })
}
