//! Stray fixes: a few points that a receiver put far off its track.

use glam::DVec2;

use crate::geo::{Ellipsoid, LatLon};

/// In metres. Nobody plans a track with a spur this long and no points along it.
pub(super) const SURE_JUMP: f64 = 2000.0;
/// In metres. A spur this long may be meant, but a camera need not go there.
pub(super) const LIKELY_JUMP: f64 = 200.0;
/// A jump is also this many times as long as the line's median step.
const JUMP_STEPS: f64 = 20.0;
/// At an end, no way back shows that a point is astray, so it must be this many times as far.
const END_JUMPS: f64 = 5.0;
/// More points than this in one place are a part of the track, such as the far side of a tunnel.
const MAX_STRAYS: usize = 5;
/// After strays, the track goes on within this share of the jump from where it was.
const RETURN_SHARE: f64 = 0.25;

/// `min_jump` is in metres.
pub(super) fn without_strays(line: &[LatLon], min_jump: f64) -> Vec<LatLon> {
    // Fewer points have no usual step.
    if line.len() <= 2 * MAX_STRAYS {
        return line.to_vec();
    }
    let jump = min_jump.max(JUMP_STEPS * median_step(line));
    let line = without_stray_ends(line, jump.max(END_JUMPS * min_jump));
    let mut kept = Vec::new();
    let mut index = 0;
    while let Some(&place) = line.get(index) {
        kept.push(place);
        index += 1;
        let step = line.get(index).map_or(0.0, |&next| metres_between(place, next));
        if step > jump {
            let is_back = |&later: &LatLon| metres_between(place, later) < RETURN_SHARE * step;
            index += line[index..].iter().take(MAX_STRAYS + 1).position(is_back).unwrap_or(0);
        }
    }
    kept
}

/// A receiver often starts where it was last switched off.
fn without_stray_ends(line: &[LatLon], jump: f64) -> &[LatLon] {
    let is_jump = |step: &[LatLon]| metres_between(step[0], step[1]) > jump;
    let at_start = line[..=MAX_STRAYS].windows(2).rposition(is_jump).map_or(0, |index| index + 1);
    let at_end = line.windows(2).rev().take(MAX_STRAYS).rposition(is_jump).map_or(0, |index| index + 1);
    &line[at_start..line.len() - at_end]
}

/// The median length of the steps that move, in metres.
fn median_step(line: &[LatLon]) -> f64 {
    let steps = line.windows(2).map(|step| metres_between(step[0], step[1]));
    let mut steps = Vec::from_iter(steps.filter(|&step| step > 0.0));
    steps.sort_unstable_by(f64::total_cmp);
    steps.get(steps.len() / 2).copied().unwrap_or(0.0)
}

/// The distance between two places. It is only rough if they are far apart.
fn metres_between(from: LatLon, to: LatLon) -> f64 {
    (degrees_between(from, to) * Ellipsoid::WGS84.metres_in_a_degree(from.latitude)).length()
}

/// East and north, the short way round.
pub(super) fn degrees_between(from: LatLon, to: LatLon) -> DVec2 {
    DVec2::new((to.longitude - from.longitude + 180.0).rem_euclid(360.0) - 180.0, to.latitude - from.latitude)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 100 steps of 11 m to the north, with some points moved east by so many degrees.
    fn walk(moves: impl IntoIterator<Item = (usize, f64)>) -> Vec<LatLon> {
        let mut line =
            Vec::from_iter((0..100).map(|step| LatLon { latitude: f64::from(step) * 1e-4, longitude: 9.0 }));
        for (index, east) in moves {
            line[index].longitude += east;
        }
        line
    }

    #[test]
    fn strays_go_wherever_they_are() {
        for moves in [
            &[(50, 0.1)][..],
            &[(0, 1.0)],
            &[(99, -0.1)],
            &[(0, 1.0), (1, 1.0)],
            &[(40, 0.1), (41, -0.3), (70, 0.1)],
        ] {
            let line = walk(moves.iter().copied());
            let expected = Vec::from_iter(line.iter().copied().filter(|place| place.longitude == 9.0));
            assert_eq!(without_strays(&line, SURE_JUMP), expected, "{moves:?}");
        }
    }

    #[test]
    fn a_tunnel_a_visit_a_short_spur_and_a_lift_stay() {
        let tunnel = walk((50..100).map(|index| (index, 0.1)));
        let visit = walk((50..60).map(|index| (index, 0.1)));
        let spur = walk([(50, 0.01)]);
        let lift = walk([(0, 0.03)]);
        for line in [&tunnel, &visit, &spur, &lift] {
            assert_eq!(&without_strays(line, SURE_JUMP), line);
        }
        assert_eq!(without_strays(&spur, LIKELY_JUMP).len(), 99);
    }
}
