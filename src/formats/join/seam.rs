//! Tiles on either side of the 180th meridian are neighbours.

/// For tiles that span these `[start, end]` along an axis that repeats after `period`: how far to move each, so that
/// together they are as narrow as they can be.
pub(super) fn closing_moves(spans: &[[f64; 2]], period: f64) -> Vec<f64> {
    let origin = spans.iter().map(|[start, _]| *start).fold(f64::INFINITY, f64::min);
    let mut moves =
        Vec::from_iter(spans.iter().map(|[start, _]| -((start - origin) / period).floor() * period));
    let mut moved = Vec::from_iter(spans.iter().zip(&moves).map(|([start, end], by)| [start + by, end + by]));
    moved.sort_by(|a, b| a[0].total_cmp(&b[0]));

    // The map's edges belong in the widest gap. The one that they are in already wins a tie.
    let last_end = moved.iter().map(|[_, end]| *end).fold(origin, f64::max);
    let mut widest_gap = (origin + period - last_end).max(0.0) + period * 1e-6;
    let mut west = origin;
    let mut reached = origin;
    for [start, end] in moved {
        if start - reached > widest_gap {
            widest_gap = start - reached;
            west = start;
        }
        reached = reached.max(end);
    }
    for ([start, _], by) in spans.iter().zip(&mut moves) {
        if start + *by < west {
            *by += period;
        }
    }
    moves
}
