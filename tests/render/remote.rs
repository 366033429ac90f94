//! A source that a test can watch, hold up, break and change.

use std::sync::{Arc, Mutex, RwLock};
use std::thread::{self, ThreadId};
use std::time::Duration;

use drumlin::glam::UVec2;
use drumlin::{Grid, HeightRange, Land, Patch, Region, Scale, Source, SourceError};

/// Passes on some land.
pub struct Remote {
    pub land: Land,
    /// Every call sleeps this long.
    pub delay: Duration,
    /// Every read but that of the whole map waits here.
    pub gate: RwLock<()>,
    /// Reads of this region fail.
    pub broken: Mutex<Option<Region>>,
    /// The thread of each call, and the region if it was a read.
    pub calls: Mutex<Vec<(ThreadId, Option<Region>)>>,
}

impl Remote {
    pub fn of(land: Land, delay: Duration) -> (Arc<Self>, Land) {
        let (gate, broken, calls) = Default::default();
        let remote = Arc::new(Self { land, delay, gate, broken, calls });
        let land = Land::streamed(remote.clone()).unwrap();
        remote.calls.lock().unwrap().clear();
        (remote, land)
    }

    fn call(&self, region: Option<Region>) -> &Land {
        self.calls.lock().unwrap().push((thread::current().id(), region));
        thread::sleep(self.delay);
        &self.land
    }

    fn read(&self, region: Region) -> Result<&Land, SourceError> {
        let land = self.call(Some(region));
        if region.cells() != land.cells() {
            drop(self.gate.read());
        }
        if *self.broken.lock().unwrap() == Some(region) {
            Err("the disk is on fire".into())
        } else {
            Ok(land)
        }
    }
}

impl Source for Remote {
    fn cells(&self) -> UVec2 {
        self.call(None).cells()
    }

    fn scale(&self) -> Scale {
        self.call(None).scale()
    }

    fn range(&self) -> HeightRange {
        self.call(None).range()
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        let Region { first, last } = region;
        let cells = self.land.cells();
        let ends_well = ((last % stride).cmpeq(UVec2::ZERO) | last.cmpeq(cells)).all();
        assert!(
            stride.is_power_of_two() && first % stride == UVec2::ZERO && ends_well,
            "{region:?} at {stride}"
        );
        self.read(region)?.samples(region, stride)
    }

    fn patch(&self, region: Region) -> Result<Patch, SourceError> {
        self.read(region)?.patch(region)
    }

    fn voids(&self, region: Region) -> Result<Option<Grid<bool>>, SourceError> {
        self.call(None).voids(region)
    }
}

/// Gives only what a source must.
pub struct SamplesOnly(pub Land);

impl Source for SamplesOnly {
    fn cells(&self) -> UVec2 {
        self.0.cells()
    }

    fn scale(&self) -> Scale {
        self.0.scale()
    }

    fn range(&self) -> HeightRange {
        self.0.range()
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        self.0.samples(region, stride)
    }
}
