//! A device's keys and axes, kept so that events which the kernel has dropped can be made up.
//!
//! `evdev::Device` makes them up too, but only when the next event comes, and not for the fingers of a touch screen.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::os::fd::AsRawFd;

use evdev::raw_stream::RawDevice;
use evdev::{AbsoluteAxisCode as Axis, EventSummary, EventType, InputEvent, SynchronizationCode};

use super::touch::MAX_FINGERS;

/// Keys and axes are known by their codes.
#[derive(Default)]
pub(super) struct DeviceState {
    held_keys: BTreeSet<u16>,
    /// Without those that have a value for each finger.
    axes: BTreeMap<u16, i32>,
}

impl DeviceState {
    pub fn read(file: &RawDevice) -> io::Result<Self> {
        let mut state = Self::default();
        state.held_keys.extend(file.get_key_state()?.iter().map(|key| key.0));
        file.get_absinfo()?.for_each(|(axis, range)| state.set_axis(axis, range.value()));
        Ok(state)
    }

    pub fn follow(&mut self, event: InputEvent) {
        match event.destructure() {
            EventSummary::Key(_, key, 0) => _ = self.held_keys.remove(&key.0),
            EventSummary::Key(_, key, _) => _ = self.held_keys.insert(key.0),
            EventSummary::AbsoluteAxis(_, axis, value) => self.set_axis(axis, value),
            _ => {}
        }
    }

    /// One report that leads from this state to the device's own.
    pub fn missed_events(&self, file: &RawDevice) -> io::Result<Vec<InputEvent>> {
        let mut events = self.changes_to(&Self::read(file)?);
        events.extend(fingers(file)?);
        events.push(end_of_report());
        Ok(events)
    }

    fn changes_to(&self, now: &Self) -> Vec<InputEvent> {
        let key_event = |code, value| InputEvent::new(EventType::KEY.0, code, value);
        let released = self.held_keys.difference(&now.held_keys).map(|&key| key_event(key, 0));
        let pressed = now.held_keys.difference(&self.held_keys).map(|&key| key_event(key, 1));
        let moved = now.axes.iter().filter(|&(axis, value)| self.axes.get(axis) != Some(value));
        released.chain(pressed).chain(moved.map(|(&axis, &value)| axis_event(Axis(axis), value))).collect()
    }

    fn set_axis(&mut self, axis: Axis, value: i32) {
        if axis.0 < Axis::ABS_MT_SLOT.0 {
            self.axes.insert(axis.0, value);
        }
    }
}

pub(super) fn end_of_report() -> InputEvent {
    InputEvent::new(EventType::SYNCHRONIZATION.0, SynchronizationCode::SYN_REPORT.0, 0)
}

fn axis_event(axis: Axis, value: i32) -> InputEvent {
    InputEvent::new(EventType::ABSOLUTE.0, axis.0, value)
}

/// Events that say where every finger is, if the device has multi-touch slots.
fn fingers(file: &RawDevice) -> io::Result<Vec<InputEvent>> {
    let Some((_, slots)) = file.get_absinfo()?.find(|&(axis, _)| axis == Axis::ABS_MT_SLOT) else {
        return Ok(Vec::new());
    };
    let mut events = Vec::new();
    for axis in [Axis::ABS_MT_TRACKING_ID, Axis::ABS_MT_POSITION_X, Axis::ABS_MT_POSITION_Y] {
        for (slot, value) in (0..=slots.maximum()).zip(slot_values(file, axis)?) {
            events.extend([axis_event(Axis::ABS_MT_SLOT, slot), axis_event(axis, value)]);
        }
    }
    // The kernel's next events are about this slot, and do not name it.
    events.push(axis_event(Axis::ABS_MT_SLOT, slots.value()));
    Ok(events)
}

fn slot_values(file: &RawDevice, axis: Axis) -> io::Result<[i32; MAX_FINGERS]> {
    #[repr(C)]
    struct Request {
        axis: u32,
        values: [i32; MAX_FINGERS],
    }
    const EVIOCGMTSLOTS: libc::Ioctl = libc::_IOR::<Request>(b'E' as u32, 0x0a);
    let mut request = Request { axis: axis.0.into(), values: [0; MAX_FINGERS] };
    // SAFETY: the call's number includes the request's size, and the kernel writes no more than that.
    if unsafe { libc::ioctl(file.as_raw_fd(), EVIOCGMTSLOTS, &raw mut request) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(request.values)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::platform::input::testing::report;

    fn after(text: &str) -> DeviceState {
        let mut state = DeviceState::default();
        report(text).into_iter().for_each(|event| state.follow(event));
        state
    }

    #[test]
    fn only_what_has_changed_is_made_up() {
        let before = after("KEY_W=1 KEY_F12=1 KEY_F12=2 KEY_A=1 KEY_A=0 ABS_X=255 ABS_RX=0");
        let now = after("KEY_F12=1 KEY_D=1 ABS_X=128 ABS_RX=0 ABS_MT_POSITION_X=9");
        let mut made_up = before.changes_to(&now);
        made_up.push(end_of_report());
        assert_eq!(made_up, report("KEY_W=0 KEY_D=1 ABS_X=128"));
    }
}
