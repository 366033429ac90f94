//! Writing heightmaps.

use std::path::{Path, PathBuf};

use super::atomic::Output;
use super::error::WriteError;
use super::format::{HeightmapFormat, OutputFormat};
use super::levels::Levels;
use super::misreading::misleading_side_file;
use super::prj::PrjPlan;
use super::side_files::{own_side_files, remove_side_files};
use super::{esri_ascii, geotiff, grey_png, headerless};
use crate::formats::map::{
    Guess, HeightOptions, HeightUnit, Heightmap, MapInfo, Overview, Progress, Sample, VOID_MAGNITUDE,
    shell_word,
};
use crate::formats::message::Message;
use crate::terrain::HeightRange;

/// What became of a heightmap that was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    /// How far any value moved, in the map's own unit.
    pub largest_error: f64,
    /// The command that opens the file as the map it was made from, if that takes any flags.
    pub read_back: Option<String>,
    /// What the format could not keep, and any file written or removed beside it, a line each.
    pub losses: Vec<String>,
}

/// Writes a map whole or not at all, replacing any file and removing that file's world file and `.aux.xml`. What
/// `heights` asks for is applied to the values; nothing that would have to be guessed is.
pub fn write_heightmap(
    path: &Path,
    format: HeightmapFormat,
    map: Heightmap,
    heights: &HeightOptions,
    progress: &Progress,
) -> Result<Written, WriteError> {
    let export = Export::new(Output { path, replace: true }, heights, progress.clone());
    Ok(export.heightmap(format, map)?.into())
}

/// A [`Written`] whose settings are still typed, with what else the program reports.
#[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the program reads the last two fields"))]
pub(crate) struct Exported {
    pub largest_error: f64,
    pub read_back: Option<String>,
    pub losses: Vec<Message>,
    /// What `drumlin info` would list as guessed.
    pub guesses: Vec<Guess>,
    /// What the first pass over the map found, for a .drum file.
    pub overview: Option<Overview>,
}

impl From<Exported> for Written {
    fn from(Exported { largest_error, read_back, losses, .. }: Exported) -> Self {
        Self { largest_error, read_back, losses: losses.iter().map(Message::to_string).collect() }
    }
}

/// Where and how a map is to be written.
pub(crate) struct Export<'a> {
    pub output: Output<'a>,
    pub heights: HeightOptions,
    pub progress: Progress,
    /// The heights that 0 and 65535 stand for in 16 bits. By default they are fitted to the map.
    pub output_range: Option<[f64; 2]>,
}

impl<'a> Export<'a> {
    pub fn new(output: Output<'a>, heights: &HeightOptions, progress: Progress) -> Self {
        Self { output, heights: *heights, progress, output_range: None }
    }

    pub fn heightmap(&self, format: HeightmapFormat, mut map: Heightmap) -> Result<Exported, WriteError> {
        let Self { output, heights, progress, output_range } = self;
        let guesses = map.all_guesses(&self.heights);
        let rounding = map.apply(heights)?;
        let given = output_range.map(|range| Levels::given(range, &map)).transpose()?;
        let levels = |map: &Heightmap| given.unwrap_or_else(|| Levels::fit(map));
        let prj =
            if format == HeightmapFormat::Asc { PrjPlan::new(*output, &map)? } else { PrjPlan::Nothing };
        let old_side_files = self.old_side_files(OutputFormat::Heightmap(format), &map)?;
        let mut lost = output.write(|file| match format {
            HeightmapFormat::Png => grey_png::write(file, levels(&map), &mut map, progress),
            HeightmapFormat::R16 => headerless::write_r16(file, levels(&map), &mut map, progress),
            HeightmapFormat::R32 => headerless::write_r32(file, &map, progress),
            HeightmapFormat::Tiff => geotiff::write(file, &map, progress),
            HeightmapFormat::Asc => esri_ascii::write(file, &map, progress),
        })?;
        let about_removed = old_side_files.remove()?;
        let about_prj = prj.carry_out(*output, &map, &mut lost)?;
        let flags = lost.flags(&map);
        let name = shell_word(output.path);
        let mut losses = lost.losses(&map);
        losses.extend(about_prj.map(Message::from));
        losses.extend(about_removed);
        Ok(Exported {
            largest_error: lost.largest_error + rounding,
            read_back: (!flags.is_empty()).then(|| format!("drumlin {name} {}", flags.join(" "))),
            losses,
            guesses,
            overview: None,
        })
    }

    /// Refuses a name if the map would be read with a side file that may not be removed.
    pub fn old_side_files(&self, format: OutputFormat, map: &MapInfo) -> Result<OldSideFiles, WriteError> {
        let own = own_side_files(self.output.path);
        let kept = if self.output.replace { None } else { own.first().cloned() };
        match kept.or_else(|| misleading_side_file(self.output.path, format, map)) {
            Some(file) => Err(WriteError::OtherProjection(file)),
            None => Ok(OldSideFiles(own)),
        }
    }
}

/// The side files of the map that is being replaced.
pub(crate) struct OldSideFiles(Vec<PathBuf>);

impl OldSideFiles {
    /// Call this once the new map is written. Returns what to tell the user.
    pub fn remove(self) -> Result<Vec<Message>, WriteError> {
        remove_side_files(&self.0)?;
        let removal =
            |file: &PathBuf| format!("removed {}, which described an older map", file.display()).into();
        Ok(self.0.iter().map(removal).collect())
    }
}

impl Heightmap {
    /// Changes the values as the options ask, so that they need no options any more. Returns what
    /// [`MapInfo::apply`] does.
    fn apply(&mut self, options: &HeightOptions) -> Result<f64, WriteError> {
        let rescaling = options.rescaling(&self.info);
        let rounding = self.info.apply(options)?;
        if rescaling.changes_values() {
            for value in self.samples.values_mut() {
                *value = rescaling.apply(*value);
            }
        }
        Ok(rounding)
    }
}

impl MapInfo {
    /// Makes this describe the map once its values have been changed as the options ask. Returns what
    /// [`rounding_error`](Self::rounding_error) comes to in the new values.
    pub(crate) fn apply(&mut self, options: &HeightOptions) -> Result<f64, WriteError> {
        let rescaling = options.rescaling(self);
        let old_range = self.range.ok_or(WriteError::AllVoid)?;
        let range =
            HeightRange { low: rescaling.apply(old_range.low), high: rescaling.apply(old_range.high) };
        if range.low.abs().max(range.high.abs()) >= VOID_MAGNITUDE || !rescaling.factor.is_normal() {
            return Err(WriteError::OutOfRange);
        }
        let rounding = self.rounding_error();
        self.is_wide = rounding > 0.0;
        if options.give_metres() {
            self.unit = HeightUnit::Metres(1.0);
            if let Some(keys) = self.place.as_mut().and_then(|place| place.keys.as_mut()) {
                keys.forget_cited_heights();
            }
        }
        if rescaling.changes_values() {
            if options.exaggeration.is_some() {
                self.settle_guesses(self.scale(options).0.spacing);
            }
            self.range = Some(range);
            self.whole_range = self.range;
            if self.holds_heights() {
                self.sample = Sample::F32;
                self.storable = Sample::F32.storable();
            }
        }
        Ok(rounding * rescaling.factor)
    }
}
