//! How much error to allow when the wanted detail does not fit the budget.

/// The error asked for, raised by some notches.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Allowance {
    notches: i32,
}

impl Allowance {
    /// A notch saves about a quarter of the triangles.
    const NOTCH: f64 = 1.2;
    /// With this many notches, any view has its coarsest mesh.
    const MAX_NOTCHES: i32 = 400;

    /// The pixels allowed, where `wanted` were asked for.
    pub fn pixels(self, wanted: f64) -> f64 {
        // The quarter lets an error of 0 grow too.
        wanted + (wanted + 0.25) * (Self::NOTCH.powi(self.notches) - 1.0)
    }

    pub fn looser(self) -> Option<Self> {
        (self.notches < Self::MAX_NOTCHES).then_some(Self { notches: self.notches + 1 })
    }

    pub fn tighter(self) -> Option<Self> {
        (self.notches > 0).then_some(Self { notches: self.notches - 1 })
    }

    /// Moves to the tightest allowance at which `fits`, which is also the last one tried. False if there is none.
    pub fn fit(&mut self, wanted: f64, mut fits: impl FnMut(f64) -> bool) -> bool {
        while let Some(tighter) = self.tighter().filter(|tighter| fits(tighter.pixels(wanted))) {
            *self = tighter;
        }
        while !fits(self.pixels(wanted)) {
            let Some(looser) = self.looser() else { return false };
            *self = looser;
        }
        true
    }
}
