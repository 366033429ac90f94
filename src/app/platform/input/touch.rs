//! The fingers on a surface, from the kernel's multi-touch slots or from its older single pair of axes.

use evdev::{AbsInfo, AbsoluteAxisCode as Axis, EventSummary, KeyCode, SynchronizationCode};
use glam::DVec2;

pub(super) const MAX_FINGERS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SurfaceKind {
    Screen,
    Touchpad,
    /// As a virtual machine or a remote console has. It always points somewhere.
    AbsoluteMouse,
}

pub(super) struct TouchSurface {
    pub kind: SurfaceKind,
    axes: [(Axis, AbsInfo); 2],
    /// The finger that events are about, until another is named.
    slot: usize,
    fingers: Vec<Finger>,
}

#[derive(Clone, Copy)]
struct Finger {
    /// The place outlasts the touch, since the kernel does not repeat a value for the next one.
    place: DVec2,
    is_down: bool,
    reported: Option<DVec2>,
}

/// A finger's places, from 0 to 1. It has none while it is off the surface.
pub(super) struct FingerChange {
    pub finger: u64,
    pub from: Option<DVec2>,
    pub to: Option<DVec2>,
}

impl TouchSurface {
    pub fn new(kind: SurfaceKind, axes: &[(Axis, AbsInfo)]) -> Option<Self> {
        let find = |wanted| axes.iter().copied().find(|&(axis, _)| axis == wanted);
        let slot = find(Axis::ABS_MT_SLOT).map(|(_, slot)| slot.value() as usize);
        let axes = match slot {
            Some(_) => [find(Axis::ABS_MT_POSITION_X)?, find(Axis::ABS_MT_POSITION_Y)?],
            None => [find(Axis::ABS_X)?, find(Axis::ABS_Y)?],
        };
        let place = axes.map(|(_, range)| share(range.value(), range)).into();
        let finger = Finger { place, is_down: kind == SurfaceKind::AbsoluteMouse, reported: None };
        let fingers = vec![finger; if slot.is_some() { MAX_FINGERS } else { 1 }];
        Some(Self { kind, axes, slot: slot.unwrap_or(0), fingers })
    }

    /// The changes come all together, at the end of each report.
    pub fn decode(&mut self, event: &EventSummary) -> Vec<FingerChange> {
        let has_slots = self.fingers.len() > 1;
        match (event, self.fingers.get_mut(self.slot)) {
            (EventSummary::Synchronization(_, SynchronizationCode::SYN_REPORT, _), _) => {
                return self.changes();
            }
            (&EventSummary::AbsoluteAxis(_, Axis::ABS_MT_SLOT, slot), _) => self.slot = slot as usize,
            (&EventSummary::AbsoluteAxis(_, Axis::ABS_MT_TRACKING_ID, id), Some(finger)) if has_slots => {
                finger.is_down = id >= 0
            }
            (&EventSummary::Key(_, KeyCode::BTN_TOUCH, value), Some(finger)) if !has_slots => {
                finger.is_down = value != 0
            }
            (&EventSummary::AbsoluteAxis(_, axis, value), Some(finger)) => {
                if let Some(index) = self.axes.iter().position(|&(known, _)| known == axis) {
                    finger.place[index] = share(value, self.axes[index].1);
                }
            }
            _ => {}
        }
        Vec::new()
    }

    fn changes(&mut self) -> Vec<FingerChange> {
        let changes = (0..).zip(&mut self.fingers).map(|(number, finger)| {
            let to = finger.is_down.then_some(finger.place);
            FingerChange { finger: number, from: std::mem::replace(&mut finger.reported, to), to }
        });
        changes.filter(|change| change.from != change.to).collect()
    }
}

/// How far a value is along its axis, from 0 to 1.
pub(super) fn share(value: i32, range: AbsInfo) -> f64 {
    let [value, least, most] = [value, range.minimum(), range.maximum()].map(f64::from);
    if least == most { 0.5 } else { ((value - least) / (most - least)).clamp(0.0, 1.0) }
}
