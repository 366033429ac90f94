//! What a visitor may do, and when the show starts again.

use std::time::{Duration, Instant};

use super::keys::Action;
use crate::render::Settings;

const IDLE_TIME: Duration = Duration::from_secs(20);

pub(super) struct Kiosk {
    /// The settings that the show started with.
    settings: Settings,
    last_use: Option<Instant>,
}

impl Kiosk {
    pub fn new(settings: Settings) -> Self {
        Self { settings, last_use: None }
    }

    /// A visitor may do only what changes the view, and is undone by starting again.
    pub fn allows(action: Action) -> bool {
        use Action::*;
        matches!(
            action,
            Choose(_)
                | NextMode
                | PreviousMode
                | NextShade
                | NextPalette
                | MoveSun { .. }
                | ToggleWalking
                | ToggleOrbit
                | Overlook
        )
    }

    pub fn note_use(&mut self, now: Instant) {
        self.last_use = Some(now);
    }

    /// The settings to go back to, once, when a visitor has left.
    pub fn restart(&mut self, now: Instant) -> Option<Settings> {
        self.last_use.take_if(|then| now - *then >= IDLE_TIME).map(|_| self.settings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_restarts_once_twenty_seconds_after_the_last_use() {
        let mut kiosk = Kiosk::new(Settings::default());
        let start = Instant::now();
        let at = |tenths: u64| start + Duration::from_millis(100 * tenths);
        assert_eq!(kiosk.restart(at(900)), None);
        kiosk.note_use(at(1000));
        assert_eq!(kiosk.restart(at(1150)), None);
        kiosk.note_use(at(1190));
        let restarts = [1200, 1389, 1390, 1391, 2000].map(|tenths| kiosk.restart(at(tenths)));
        assert_eq!(restarts, [None, None, Some(Settings::default()), None, None]);
    }
}
