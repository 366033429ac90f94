//! The step of modes 1 to 3: what - and + do to it, and the coarser one that wire shading opens with.

use std::num::NonZeroU32;

use super::keys::Fineness;
use super::state::Viewer;
use crate::bake::Shade;
use crate::render::{Resolution, Settings};
use crate::terrain::{Land, Source};

impl Viewer<'_> {
    /// Carries out the presses of - and +. They wait for any building, since that decides the step to start from.
    pub(super) fn change_step(&mut self) {
        if self.switcher.is_building() {
            return;
        }
        for change in std::mem::take(&mut self.step_changes) {
            let settings = self.switcher.wanted(&self.renderer);
            let resolution = match (settings.resolution, self.renderer.grid_step()) {
                (Resolution::Triangles(count), _) => Ok(resampled(count, change)),
                (Resolution::Step(step), _) => stepped(step.get(), change, self.world.land()),
                (Resolution::Fit, Some(step)) => stepped(step, change, self.world.land()),
                // A later key has chosen a mode that has no step.
                (Resolution::Fit, None) => return,
            };
            match resolution {
                Ok(resolution) => self.apply(Settings { resolution, ..settings }),
                Err(reason) => self.hud.show(reason),
            }
        }
    }

    /// Wire shading gives up a step that is too fine to make out, and the next shading gets the old one back.
    pub(super) fn change_shade(&mut self, shade: Shade) {
        let mut settings = Settings { shade, ..self.switcher.wanted(&self.renderer) };
        if let Some(resolution) = self.resolution_before_wire.take() {
            settings.resolution = resolution;
        }
        if shade == Shade::Wire {
            self.resolution_before_wire = Some(settings.resolution);
            let legible = settings.legible_from(&self.camera(), self.world.land()).min_step;
            if matches!(settings.resolution, Resolution::Step(step) if step.get() < legible) {
                settings.resolution = Resolution::Fit;
            }
        }
        self.apply(settings);
    }
}

fn stepped(step: u32, change: Fineness, land: &Land) -> Result<Resolution, &'static str> {
    // Streamed land is drawn from an overview, which has only every so many samples.
    let finest = land.overview_step();
    let step = match change {
        Fineness::Finer if step <= finest => return Err("this is the finest step"),
        Fineness::Coarser if step >= land.cells().max_element() => return Err("this is the coarsest step"),
        Fineness::Finer => (step / finest).div_ceil(2) * finest,
        Fineness::Coarser => 2 * step,
    };
    Ok(Resolution::Step(NonZeroU32::new(step).expect("it is at least the finest step")))
}

/// Half the step makes four times the triangles.
fn resampled(count: u32, change: Fineness) -> Resolution {
    Resolution::Triangles(match change {
        Fineness::Finer => count.saturating_mul(4),
        Fineness::Coarser => count.div_ceil(4),
    })
}
