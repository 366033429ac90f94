//! Where labels go, so that none covers another.

use glam::DVec2;

/// In pixels: the shortest stem. A label can be raised from there by its own height, so many times.
const STEM: f64 = 16.0;
const TIERS: u32 = 8;

/// The top left and the bottom right, in pixels.
type Rectangle = [DVec2; 2];

/// The labels of one picture.
pub(super) struct Layout {
    picture_size: DVec2,
    shortest_stem: f64,
    placed: Vec<Placement>,
    /// Those near the point that is being labelled. Reused between points to avoid allocating.
    nearby: Vec<Placement>,
}

/// A label, and the stem that joins it to its point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Placement {
    pub label: Rectangle,
    stem: Rectangle,
    pub stem_end: DVec2,
}

impl Layout {
    pub fn new(picture_size: DVec2, zoom: f64) -> Self {
        Self { picture_size, shortest_stem: STEM * zoom, placed: Vec::new(), nearby: Vec::new() }
    }

    /// Finds room for a point's label, and keeps it. `None` if there is none in the picture.
    pub fn place(&mut self, point: DVec2, size: DVec2) -> Option<Placement> {
        // A crowded picture has hundreds of labels, and only a few of them can be in this one's way.
        let area = self.area_of_candidates(point, size);
        let is_nearby = |other: &&Placement| overlap(&other.label, &area) || overlap(&other.stem, &area);
        self.nearby.clear();
        self.nearby.extend(self.placed.iter().filter(is_nearby));

        let placement = self.candidates(point, size).find(|candidate| candidate.is_clear_of(&self.nearby))?;
        self.placed.push(placement);
        Some(placement)
    }

    /// The places in the picture that a point's label could have, the best first.
    fn candidates(&self, point: DVec2, size: DVec2) -> impl Iterator<Item = Placement> {
        let rises = (0..TIERS).map(move |tier| self.shortest_stem + f64::from(tier) * size.y);
        // At the top of the picture, a label hangs under its point.
        let candidates = rises.chain([-self.shortest_stem]).flat_map(move |rise| {
            [0.5, 0.1, 0.9].into_iter().map(move |share| Placement::new(point, size, rise, share))
        });
        candidates.filter(|&Placement { label: [low, high], .. }| {
            low.min_element() >= 0.0 && high.cmple(self.picture_size).all()
        })
    }

    /// A rectangle that holds all of the [`candidates`](Self::candidates), with a pixel to spare for rounding.
    fn area_of_candidates(&self, point: DVec2, size: DVec2) -> Rectangle {
        let above = DVec2::new(size.x, self.shortest_stem + f64::from(TIERS) * size.y);
        let below = DVec2::new(size.x, self.shortest_stem + size.y);
        [point - above - 1.0, point + below + 1.0]
    }
}

impl Placement {
    /// The stem rises by `rise`, and meets the label at `share` of its width.
    fn new(point: DVec2, size: DVec2, rise: f64, share: f64) -> Self {
        let stem_end = point - DVec2::Y * rise;
        let corner = (stem_end - size * DVec2::new(share, f64::from(rise > 0.0))).round();
        let stem = [stem_end.min(point) - DVec2::X, stem_end.max(point) + DVec2::X];
        Self { label: [corner, corner + size], stem, stem_end }
    }

    /// Stems may cross each other, but nothing may cross a label.
    fn is_clear_of(&self, others: &[Self]) -> bool {
        !others.iter().any(|other| {
            overlap(&other.label, &self.label)
                || overlap(&other.label, &self.stem)
                || overlap(&other.stem, &self.label)
        })
    }
}

fn overlap(a: &Rectangle, b: &Rectangle) -> bool {
    (a[0].cmplt(b[1]) & b[0].cmplt(a[1])).all()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crowded_labels_go_where_a_test_against_every_other_puts_them() {
        let picture_size = DVec2::new(1280.0, 720.0);
        for zoom in [1.0, 2.5] {
            let mut layout = Layout::new(picture_size, zoom);
            for number in (0..3000).map(f64::from) {
                let point = (DVec2::new(0.618_034, 0.754_878) * number).fract() * picture_size;
                let size = DVec2::new(12.0 + number * 37.0 % 150.0, 20.0) * zoom;
                let expected = layout.candidates(point, size).find(|one| one.is_clear_of(&layout.placed));
                assert_eq!(layout.place(point, size), expected, "label {number}");
            }
            assert!((30..1000).contains(&layout.placed.len()), "{}", layout.placed.len());
        }
    }
}
