//! One file in `/dev/input`: what it is, and where its events go.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

use evdev::raw_stream::RawDevice;
use evdev::{
    AbsInfo, AbsoluteAxisCode, BusType, EventSummary, InputEvent, KeyCode, KeyEvent, PropType,
    SynchronizationCode,
};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::gamepad::Gamepad;
use super::seat::Seat;
use super::state::{DeviceState, end_of_report};
use super::touch::{SurfaceKind, TouchSurface};
use crate::app::platform::events::Event;

pub(super) struct Device {
    file: RawDevice,
    kind: Kind,
    /// The device's state after the events so far.
    state: DeviceState,
}

/// Which devices to open. Except with `Gamepads` they are grabbed: no other program hears them until this one
/// closes them or ends, which keeps keys from the shell with nothing to undo.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claim {
    Gamepads,
    /// Gamepads, and the devices that type or point.
    Console,
    /// As `Console`, with the Power and Sleep keys of keyboards, which are devices of their own.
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
        let mut device = Self { file, kind, state: DeviceState::default() };
        if claim != Claim::Gamepads {
            // The console would never hear these come up, and a Shift would stay down there.
            device.release_keys();
            device.file.grab()?;
        }
        device.state = DeviceState::read(&device.file)?;
        Ok(Some(device))
    }

    pub fn is_gamepad(&self) -> bool {
        matches!(self.kind, Kind::Gamepad(_))
    }

    /// Takes the events that are ready. False if the device has been unplugged.
    pub fn read(&mut self, mut seat: Option<&mut Seat>, events: &mut Vec<Event>) -> bool {
        let Ok(fetched) = self.fetch() else {
            if let Some(seat) = seat {
                seat.let_go(events);
            }
            events.push(Event::FocusLost);
            return false;
        };
        for event in fetched.into_iter().map(InputEvent::destructure) {
            match (&mut self.kind, &mut seat) {
                (Kind::Gamepad(gamepad), _) => events.extend(gamepad.decode(event)),
                (Kind::Seated(surface), Some(seat)) => seat.decode(event, surface.as_mut(), events),
                (Kind::Seated(_), None) => {}
            }
        }
        true
    }

    /// The kernel's events. Where its queue has overflowed, they are made up from the device's state.
    fn fetch(&mut self) -> io::Result<Vec<InputEvent>> {
        let mut fetched = Vec::from_iter(self.file.fetch_events()?);
        let gap = fetched.iter().position(|event| {
            matches!(
                event.destructure(),
                EventSummary::Synchronization(_, SynchronizationCode::SYN_DROPPED, _)
            )
        });
        fetched.truncate(gap.unwrap_or(fetched.len()));
        for &event in &fetched {
            self.state.follow(event);
        }
        if gap.is_some() {
            // Whatever is still queued is older than the state that is about to be read.
            while poll(&mut [PollFd::new(&self.file, PollFlags::IN)], Some(&Timespec::default()))? > 0 {
                self.file.fetch_events().map(drop)?;
            }
            for event in self.state.missed_events(&self.file)? {
                self.state.follow(event);
                fetched.push(event);
            }
        }
        Ok(fetched)
    }

    /// Not counting buttons, which type nothing.
    pub fn held_keys(&self) -> Vec<KeyCode> {
        let held = self.file.get_key_state().unwrap_or_default();
        held.iter().filter(|key| key.0 < KeyCode::BTN_0.0).collect()
    }

    /// Tells the kernel that the keys have come up, which ends their repeating.
    pub fn release_keys(&mut self) {
        let releases = self.held_keys().into_iter().map(|key| *KeyEvent::new(key, 0));
        let _ = self.file.send_events(&Vec::from_iter(releases.chain([end_of_report()])));
    }
}

impl AsFd for Device {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}
