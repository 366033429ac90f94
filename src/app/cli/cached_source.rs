//! Streaming a copy in the cache. A tile that fails is the copy's fault, and not that of the user's files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use glam::UVec2;

use crate::pyramid::Request;
use crate::terrain::{Grid, HeightRange, Patch, PatchPlan, Region, Scale, Source, SourceError};

/// Why a copy could not be read.
#[derive(Debug, thiserror::Error)]
#[error("the map's copy in the cache is damaged; run drumlin again, and it makes a new one")]
pub(super) struct DamagedCopy;

impl DamagedCopy {
    /// Removes a copy's record, without which the copy is never used.
    pub fn discard(record: &Path) -> Self {
        let _ = fs::remove_file(record);
        Self
    }
}

pub(super) struct CachedSource {
    copy: Arc<dyn Source>,
    record: PathBuf,
    /// A failed tile is tried again and again, and by then the record may be that of a new copy.
    discarding: Once,
}

impl CachedSource {
    pub fn new(copy: Arc<dyn Source>, record: PathBuf) -> Self {
        Self { copy, record, discarding: Once::new() }
    }

    fn blaming_copy<T>(&self, read: Result<T, SourceError>) -> Result<T, SourceError> {
        read.map_err(|_| {
            self.discarding.call_once(|| _ = DamagedCopy::discard(&self.record));
            DamagedCopy.into()
        })
    }
}

#[warn(clippy::missing_trait_methods, reason = "a default would hide the copy's own answer")]
impl Source for CachedSource {
    fn cells(&self) -> UVec2 {
        self.copy.cells()
    }

    fn scale(&self) -> Scale {
        self.copy.scale()
    }

    fn range(&self) -> HeightRange {
        self.copy.range()
    }

    fn samples(&self, region: Region, stride: u32) -> Result<Grid<f32>, SourceError> {
        self.blaming_copy(self.copy.samples(region, stride))
    }

    fn tile(&self, region: Region, stride: u32, request: &Request) -> Result<Option<Grid<f32>>, SourceError> {
        self.blaming_copy(self.copy.tile(region, stride, request))
    }

    fn may_wait(&self) -> bool {
        self.copy.may_wait()
    }

    fn stored_stride(&self, stride: u32) -> u32 {
        self.copy.stored_stride(stride)
    }

    fn patch(&self, region: Region) -> Result<Patch, SourceError> {
        self.blaming_copy(self.copy.patch(region))
    }

    fn plan_patch(&self, region: Region) -> Result<Option<PatchPlan>, SourceError> {
        self.blaming_copy(self.copy.plan_patch(region))
    }

    fn voids(&self, region: Region) -> Result<Option<Grid<bool>>, SourceError> {
        self.blaming_copy(self.copy.voids(region))
    }

    fn gaps(&self, region: Region, stride: u32) -> Result<Option<Grid<bool>>, SourceError> {
        self.blaming_copy(self.copy.gaps(region, stride))
    }
}
