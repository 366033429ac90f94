//! What renderers need to know of the changes to a land.

use std::collections::VecDeque;

use super::region::{HeightRange, Region};

/// Older changes are merged into one.
const MAX_CHANGES: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub region: Region,
    /// The most that a stored height rose or fell.
    pub largest: f32,
    /// Holds the new heights.
    pub range: HeightRange,
}

impl Change {
    /// One change that stands for several, unless they are so scattered that it would cover far more.
    pub fn merged(changes: &[Self]) -> Option<Self> {
        let merged = changes.iter().copied().reduce(Self::union);
        merged.filter(|merged| {
            merged.region.area() <= 4 * changes.iter().map(|change| change.region.area()).sum::<u64>()
        })
    }

    fn union(self, other: Self) -> Self {
        Self {
            region: self.region.union(other.region),
            largest: self.largest + other.largest,
            range: self.range.union(other.range),
        }
    }
}

#[derive(Default)]
pub(super) struct ChangeLog {
    /// The number of changes ever made.
    pub revision: u64,
    /// The newest last.
    changes: VecDeque<Change>,
}

impl ChangeLog {
    pub fn add(&mut self, change: Change) {
        if self.changes.len() == MAX_CHANGES {
            self.changes[1] = self.changes[1].union(self.changes[0]);
            self.changes.pop_front();
        }
        self.changes.push_back(change);
        self.revision += 1;
    }

    pub fn since(&self, revision: u64) -> Vec<Change> {
        let count = (self.revision - revision).min(self.changes.len() as u64) as usize;
        self.changes.range(self.changes.len() - count..).copied().collect()
    }
}
