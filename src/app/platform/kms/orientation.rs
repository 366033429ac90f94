//! Which way up a screen is, as the kernel knows it.

use drm::control::{Device, ResourceHandle};
use drm::{ClientCapability, Device as _};

use super::card::{Card, Head};
use crate::app::platform::rotation::Rotation;

#[derive(Clone, Copy)]
pub(super) struct Orientation {
    /// What makes a picture upright on the panel, as it is built into its case.
    panel: Rotation,
    /// For `rotate=180` the console has the card turn all that it shows, and that goes on under any program.
    /// The console draws quarter turns itself, so those end with it.
    card_turns_half: bool,
}

impl Orientation {
    pub fn of(head: &Head) -> Self {
        // The kernel's `enum drm_panel_orientation`: which of the panel's edges is at the top.
        const BOTTOM_UP: u64 = 1;
        const LEFT_UP: u64 = 2;
        const RIGHT_UP: u64 = 3;
        let panel = match property(&head.card, head.connector.handle(), "panel orientation") {
            Some(BOTTOM_UP) => Rotation::Half,
            Some(LEFT_UP) => Rotation::ThreeQuarters,
            Some(RIGHT_UP) => Rotation::Quarter,
            _ => Rotation::None,
        };
        let card_turns_half = plane_rotation(head).is_some_and(|bits| bits & ROTATE_180 != 0);
        Self { panel, card_turns_half }
    }

    /// How the picture lies on the glass, where touches are measured. What is `asked` replaces the screen's own turn.
    pub fn on_glass(self, asked: Option<Rotation>) -> Rotation {
        // The card's turn already includes the panel's.
        asked.unwrap_or(if self.card_turns_half { Rotation::Half } else { self.panel })
    }

    /// The part of that turn which the card leaves to the drawing.
    pub fn to_draw(self, asked: Option<Rotation>) -> Rotation {
        let on_glass = self.on_glass(asked);
        if self.card_turns_half { on_glass.opposite() } else { on_glass }
    }
}

/// The kernel's `DRM_MODE_ROTATE_180`.
const ROTATE_180: u64 = 1 << 2;

/// The rotation of the plane which shows the console, and will show the frames.
fn plane_rotation(Head { card, crtc, .. }: &Head) -> Option<u64> {
    // Otherwise that plane is not listed.
    card.set_client_capability(ClientCapability::UniversalPlanes, true).ok()?;
    let mut planes = card.plane_handles().ok()?.into_iter().flat_map(|handle| card.get_plane(handle));
    let plane = planes
        .find(|plane| plane.crtc() == Some(crtc.handle()) && plane.framebuffer() == crtc.framebuffer())?;
    property(card, plane.handle(), "rotation")
}

fn property(card: &Card, object: impl ResourceHandle, name: &str) -> Option<u64> {
    let has_name = |handle| card.get_property(handle).is_ok_and(|info| info.name().to_str() == Ok(name));
    let properties = card.get_properties(object).ok()?;
    properties.iter().find(|&(&handle, _)| has_name(handle)).map(|(_, &value)| value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_asked_for_replaces_the_panels_own_turn() {
        let sideways = Orientation { panel: Rotation::Quarter, card_turns_half: false };
        assert_eq!(sideways.to_draw(None), Rotation::Quarter);
        assert_eq!(sideways.to_draw(Some(Rotation::Quarter)), Rotation::Quarter);
        assert_eq!(sideways.to_draw(Some(Rotation::None)), Rotation::None);
    }

    #[test]
    fn a_half_turn_by_the_card_is_not_made_twice_and_touch_follows_it() {
        for panel in [Rotation::None, Rotation::Half] {
            let turned = Orientation { panel, card_turns_half: true };
            for (asked, drawn, touched) in [
                (None, Rotation::None, Rotation::Half),
                (Some(Rotation::Half), Rotation::None, Rotation::Half),
                (Some(Rotation::None), Rotation::Half, Rotation::None),
                (Some(Rotation::Quarter), Rotation::ThreeQuarters, Rotation::Quarter),
            ] {
                assert_eq!(turned.to_draw(asked), drawn);
                assert_eq!(turned.on_glass(asked), touched);
            }
        }
    }
}
