//! Clipping a straight segment (Liang and Barsky, 1984).

/// The shares of the way along it between which it is inside some planes, given how far inside each its two ends are.
pub(super) fn inside<const N: usize>(from: [f64; N], to: [f64; N]) -> Option<[f64; 2]> {
    let mut start = 0.0_f64;
    let mut end = 1.0_f64;
    for (from, to) in from.into_iter().zip(to) {
        match (from >= 0.0, to >= 0.0) {
            _ if !(from - to).is_finite() => return None,
            (true, true) => {}
            (true, false) => end = end.min(from / (from - to)),
            (false, true) => start = start.max(from / (from - to)),
            (false, false) => return None,
        }
    }
    (start <= end).then_some([start, end])
}
