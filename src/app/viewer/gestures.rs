//! Telling taps, drags and pinches from the places of fingers.

use glam::DVec2;

/// A finger that strays fewer pixels than this has only tapped.
const SLOP: f64 = 12.0;
/// Fingers that are closer cannot be told apart well enough to measure a pinch.
const MIN_SPAN: f64 = 8.0;

/// In pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Gesture {
    /// A finger has come or gone, and the movements that follow are about this place.
    Grip(DVec2),
    Tap(DVec2),
    /// One finger has moved by this much.
    Drag(DVec2),
    /// Two have moved: their distance apart has grown by a factor, and their middle has slid.
    Pinch {
        spread: f64,
        slide: DVec2,
    },
}

#[derive(Default)]
pub(super) struct Gestures {
    /// In the order that they came. Only the first two count.
    fingers: Vec<Finger>,
    /// Whether there has been just one finger, which has not strayed.
    may_be_tap: bool,
}

struct Finger {
    id: u64,
    place: DVec2,
}

impl Gestures {
    pub fn finger_at(&mut self, finger: u64, now: DVec2) -> Option<Gesture> {
        let Some(index) = self.fingers.iter().position(|known| known.id == finger) else {
            self.may_be_tap = self.fingers.is_empty();
            self.fingers.push(Finger { id: finger, place: now });
            return self.grip();
        };
        let before = self.fingers[index].place;
        self.may_be_tap &= before.distance(now) < SLOP;
        if self.may_be_tap {
            return None;
        }
        self.fingers[index].place = now;
        if self.fingers.len() == 1 {
            return Some(Gesture::Drag(now - before));
        }
        if index > 1 {
            return None;
        }
        let other = self.fingers[1 - index].place;
        let span = |place: DVec2| place.distance(other).max(MIN_SPAN);
        Some(Gesture::Pinch { spread: span(now) / span(before), slide: (now - before) / 2.0 })
    }

    pub fn finger_lifted(&mut self, finger: u64) -> Option<Gesture> {
        let index = self.fingers.iter().position(|known| known.id == finger)?;
        let lifted = self.fingers.remove(index);
        let is_tap = std::mem::take(&mut self.may_be_tap);
        if is_tap { Some(Gesture::Tap(lifted.place)) } else { self.grip() }
    }

    fn grip(&self) -> Option<Gesture> {
        let places = self.fingers.iter().take(2).map(|finger| finger.place);
        places.reduce(DVec2::midpoint).map(Gesture::Grip)
    }
}

#[cfg(test)]
mod tests {
    use super::Gesture::*;
    use super::*;

    /// Each step is a finger, and its place along one row, or none when it is lifted.
    fn gestures(steps: &[(u64, Option<f64>)]) -> Vec<Gesture> {
        let mut gestures = Gestures::default();
        let step = |&(finger, place): &(u64, Option<f64>)| match place {
            Some(place) => gestures.finger_at(finger, x(place)),
            None => gestures.finger_lifted(finger),
        };
        steps.iter().filter_map(step).collect()
    }

    fn x(pixels: f64) -> DVec2 {
        DVec2::X * pixels
    }

    #[test]
    fn a_finger_that_trembles_taps_and_one_that_strays_and_returns_does_not() {
        assert_eq!(gestures(&[(4, Some(50.0)), (4, Some(58.0)), (4, None)]), [Grip(x(50.0)), Tap(x(50.0))]);
        let strayed =
            gestures(&[(4, Some(50.0)), (4, Some(58.0)), (4, Some(66.0)), (4, Some(50.0)), (4, None)]);
        assert_eq!(strayed, [Grip(x(50.0)), Drag(x(16.0)), Drag(x(-16.0))]);
    }

    #[test]
    fn two_fingers_pinch_and_the_one_that_stays_drags_with_no_jump() {
        let steps =
            [(0, Some(100.0)), (1, Some(200.0)), (1, Some(300.0)), (0, None), (1, Some(305.0)), (1, None)];
        let pinch = Pinch { spread: 2.0, slide: x(50.0) };
        assert_eq!(gestures(&steps), [Grip(x(100.0)), Grip(x(150.0)), pinch, Grip(x(300.0)), Drag(x(5.0))]);
    }

    #[test]
    fn a_palm_neither_taps_nor_pinches_without_limit() {
        let steps = [(0, Some(9.0)), (1, Some(9.0)), (2, Some(70.0)), (2, Some(99.0)), (1, Some(25.0))];
        let all = gestures(&[&steps[..], &[(2, None), (1, None), (0, None), (7, None)]].concat());
        let moves = Vec::from_iter(all.into_iter().filter(|gesture| !matches!(gesture, Grip(_))));
        assert_eq!(moves, [Pinch { spread: 2.0, slide: x(8.0) }]);
    }
}
