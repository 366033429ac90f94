//! The grid of modes 1 to 3: what - and + do to its step, and the coarser one that wire shading opens with.

use std::num::NonZeroU32;

use super::keys::Fineness;
use crate::bake::Shade;
use crate::lod::Camera;
use crate::render::{Renderer, Resolution, Settings};
use crate::terrain::{Land, Source};

pub(crate) struct GridStep {
    /// The presses of - and + that are yet to be followed. They wait for any building, which decides the step.
    pub presses: Vec<Fineness>,
    /// The settings whose grid the other shadings have. Wire shading has one of its own.
    solid: Settings,
    /// Whether the user has chosen the grid of the present wire view.
    is_wire_chosen: bool,
}

impl GridStep {
    pub fn new(settings: Settings) -> Self {
        let is_wire_chosen = settings.shade == Shade::Wire && settings.resolution != Resolution::Fit;
        Self { presses: Vec::new(), solid: settings, is_wire_chosen }
    }

    pub fn note_built(&mut self, settings: Settings) {
        if settings.shade != Shade::Wire {
            self.solid = settings;
            self.is_wire_chosen = false;
        }
    }

    /// The settings, with the grid that all but wire shading last had.
    pub fn solid(&self, settings: Settings) -> Settings {
        Settings { resolution: self.solid.resolution, min_step: self.solid.min_step, ..settings }
    }

    /// The settings, with a grid that can be made out if they have wire shading and the user has chosen none for it.
    pub fn legible(&self, settings: Settings, camera: &Camera, land: &Land) -> Settings {
        if settings.shade == Shade::Wire && !self.is_wire_chosen {
            self.solid(settings).legible_from(camera, land)
        } else {
            settings
        }
    }

    /// The settings with half or twice the step, or why there are none.
    pub fn changed(
        &mut self,
        settings: Settings,
        press: Fineness,
        renderer: &Renderer,
    ) -> Result<Settings, &'static str> {
        self.is_wire_chosen = settings.shade == Shade::Wire;
        let land = renderer.land();
        Ok(match settings.resolution {
            // The grid stays fitted, so that no mode of the three is ever refused for the keys' sake.
            Resolution::Fit => {
                let step = fitted_step(settings, renderer).ok_or("that is for modes 1 to 3")?;
                let min_step = next_step(step, press, land)?;
                if press == Fineness::Finer && Some(step) == renderer.fitting_step() {
                    return Err("this is the finest step at which modes 1 to 3 all fit --gpu-budget");
                }
                Settings { min_step: min_step.get(), ..settings }
            }
            Resolution::Step(step) => {
                Settings { resolution: Resolution::Step(next_step(step.get(), press, land)?), ..settings }
            }
            // Half the step makes four times the triangles.
            Resolution::Triangles(count) => {
                let count =
                    if press == Fineness::Finer { count.saturating_mul(4) } else { count.div_ceil(4) };
                Settings { resolution: Resolution::Triangles(count), ..settings }
            }
        })
    }
}

/// The step that [`Resolution::Fit`] comes to, if the renderer has a fitted grid.
pub(super) fn fitted_step(settings: Settings, renderer: &Renderer) -> Option<u32> {
    let asked = settings.min_step.next_multiple_of(renderer.land().overview_step());
    Some(renderer.fitting_step()?.max(asked))
}

fn next_step(step: u32, press: Fineness, land: &Land) -> Result<NonZeroU32, &'static str> {
    // Streamed land is drawn from an overview, which has only every so many samples.
    let finest = land.overview_step();
    let step = match press {
        Fineness::Finer if step <= finest => return Err("this is the finest step"),
        Fineness::Coarser if step >= land.cells().max_element() => return Err("this is the coarsest step"),
        Fineness::Finer => (step / finest).div_ceil(2) * finest,
        Fineness::Coarser => 2 * step,
    };
    Ok(NonZeroU32::new(step).expect("it is at least the finest step"))
}
