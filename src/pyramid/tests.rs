//! A pyramid of one parent and two leaves side by side, whose source does as each test says.

use std::cell::Cell;

use glam::UVec2;

use super::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Id {
    Parent,
    West,
    East,
}

impl Id {
    fn region(self) -> Region {
        let [first, last] = match self {
            Self::Parent => [0, 20],
            Self::West => [0, 9],
            Self::East => [11, 20],
        };
        Region { first: UVec2::new(first, 0), last: UVec2::new(last, 9) }
    }
}

type Answer = Result<Option<()>, SourceError>;

struct Scripted<'a>(&'a dyn Fn(&Scripted, Id) -> Answer);

impl TileSource<Id, ()> for Scripted<'_> {
    fn subject(&self, id: Id) -> Subject {
        Subject::Heights(id.region())
    }

    fn may_wait(&self) -> bool {
        false
    }

    fn read(&self, id: Id, _: &Request) -> Answer {
        self.0(self, id)
    }

    fn parent(&self, id: Id) -> Option<Id> {
        (id != Id::Parent).then_some(Id::Parent)
    }

    fn stand_in(&self, _: Id, _: Option<&()>) {}

    fn bytes(&self, (): &()) -> u64 {
        1
    }
}

/// A pyramid that has read its western tile, while `changed` was invalidated.
fn after_an_overtaken_read(changed: Id, answer: fn() -> Answer) -> Pyramid<Id, ()> {
    let pyramid = Pyramid::new(100);
    let read = |source: &Scripted, _| {
        pyramid.invalidate(source, changed.region());
        answer()
    };
    let _ = pyramid.with_tile(&Scripted(&read), Id::West, &Request::default(), |()| ());
    pyramid
}

#[test]
fn a_read_is_kept_unless_its_own_region_was_invalidated_meanwhile() {
    assert!(!after_an_overtaken_read(Id::East, || Ok(Some(()))).needs_reading(Id::West));
    assert!(after_an_overtaken_read(Id::West, || Ok(Some(()))).needs_reading(Id::West));
}

#[test]
fn a_failure_from_before_an_invalidation_causes_no_back_off() {
    assert!(after_an_overtaken_read(Id::West, || Err("down".into())).needs_reading(Id::West));
}

#[test]
fn an_absent_tile_backs_off_with_its_parent() {
    let pyramid = Pyramid::new(100);
    let leaf_reads = Cell::new(0);
    let read = |_: &Scripted, id| {
        if id == Id::Parent {
            return Err("down".into());
        }
        leaf_reads.set(leaf_reads.get() + 1);
        Ok(None)
    };
    for _ in 0..1000 {
        assert!(pyramid.with_tile(&Scripted(&read), Id::West, &Request::default(), |()| ()).is_err());
    }
    // The back-offs before a tenth read come to over a minute.
    assert!(leaf_reads.get() < 10, "{} reads", leaf_reads.get());
}
