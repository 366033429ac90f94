//! One file in `/dev/input`: what it is, and where its events go.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

use evdev::raw_stream::RawDevice;
use evdev::{
    AbsInfo, AbsoluteAxisCode, BusType, EventSummary, InputEvent, KeyCode, KeyEvent, PropType,
    SynchronizationCode,
};

use super::gamepad::Gamepad;
use super::seat::Seat;
use super::touch::{SurfaceKind, TouchSurface};
use crate::app::platform::events::Event;

pub(super) struct Device {
    file: RawDevice,
    kind: Kind,
}

/// Which devices to open. Except with `Gamepads` they are grabbed: no other program hears them until this one
/// closes them or ends, which keeps keys from the shell with nothing to undo.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claim {
    Gamepads,
    /// Also those that type or point.
    Console,
    /// Also the Power and Sleep keys of keyboards, which are devices of their own.
    Kiosk,
}

enum Kind {
    Gamepad(Gamepad),
    /// A keyboard, a mouse or both, perhaps with a surface that reports places.
    Seated(Option<TouchSurface>),
}

impl Device {
    /// `None` if it is not claimed. A machine's own power button never is.
    pub fn open(path: &Path, claim: Claim) -> io::Result<Option<Self>> {
        let file = RawDevice::open(path)?;
        let keys = Vec::from_iter(file.supported_keys().into_iter().flat_map(|keys| keys.iter()));
        let axes: Vec<(AbsoluteAxisCode, AbsInfo)> = file.get_absinfo()?.collect();
        let surface = match [KeyCode::BTN_TOUCH, KeyCode::BTN_TOOL_FINGER, KeyCode::BTN_LEFT]
            .map(|key| keys.contains(&key))
        {
            _ if file.properties().contains(PropType::DIRECT) => Some(SurfaceKind::Screen),
            [true, true, _] => Some(SurfaceKind::Touchpad),
            [true, false, _] => Some(SurfaceKind::Screen),
            [false, _, true] => Some(SurfaceKind::AbsoluteMouse),
            [false, _, false] => None,
        };
        let surface = surface.and_then(|kind| TouchSurface::new(kind, &axes));
        let types_or_clicks = keys.iter().any(|&key| key.0 < KeyCode::KEY_MUTE.0 || key == KeyCode::BTN_LEFT);
        let is_external = [BusType::BUS_USB, BusType::BUS_BLUETOOTH].contains(&file.input_id().bus_type());
        let is_claimed = types_or_clicks
            || surface.is_some()
            || (claim == Claim::Kiosk && is_external && !keys.is_empty());
        let kind = if let Some(gamepad) = Gamepad::recognise(&keys, axes) {
            Kind::Gamepad(gamepad)
        } else if claim != Claim::Gamepads && is_claimed {
            Kind::Seated(surface)
        } else {
            return Ok(None);
        };
        let mut device = Self { file, kind };
        if claim != Claim::Gamepads {
            // The console would never hear these come up, and a Shift would stay down there.
            device.release_keys();
            device.file.grab()?;
        }
        Ok(Some(device))
    }

    pub fn is_gamepad(&self) -> bool {
        matches!(self.kind, Kind::Gamepad(_))
    }

    /// Takes the events that are ready. False if the device has been unplugged.
    pub fn read(&mut self, mut seat: Option<&mut Seat>, events: &mut Vec<Event>) -> bool {
        let fetched = self.file.fetch_events().map(Vec::from_iter);
        let mut has_missed_some = fetched.is_err();
        for event in fetched.iter().flatten().map(|event| event.destructure()) {
            match (&mut self.kind, &mut seat, event) {
                (_, _, EventSummary::Synchronization(_, SynchronizationCode::SYN_DROPPED, _)) => {
                    has_missed_some = true
                }
                (Kind::Gamepad(gamepad), _, event) => events.extend(gamepad.decode(event)),
                (Kind::Seated(surface), Some(seat), event) => seat.decode(event, surface.as_mut(), events),
                (Kind::Seated(_), None, _) => {}
            }
        }
        if has_missed_some {
            seat.into_iter().for_each(|seat| seat.let_go(events));
            events.push(Event::FocusLost);
        }
        fetched.is_ok()
    }

    /// Not counting buttons, which type nothing.
    pub fn held_keys(&self) -> Vec<KeyCode> {
        let held = self.file.get_key_state().unwrap_or_default();
        held.iter().filter(|key| key.0 < KeyCode::BTN_0.0).collect()
    }

    /// Tells the kernel that the keys have come up, which ends their repeating.
    pub fn release_keys(&mut self) {
        let releases = self.held_keys().into_iter().map(|key| *KeyEvent::new(key, 0));
        let report =
            InputEvent::new(evdev::EventType::SYNCHRONIZATION.0, SynchronizationCode::SYN_REPORT.0, 0);
        let _ = self.file.send_events(&Vec::from_iter(releases.chain([report])));
    }
}

impl AsFd for Device {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}
