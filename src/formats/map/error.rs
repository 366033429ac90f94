//! Why a file could not be read. Each message names the cause and the remedy.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use glam::UVec2;

use crate::formats::message::{Message, message};
use crate::formats::setting::Setting;
use crate::terrain::{SourceError, Terrain, TerrainError};

/// The largest map that is read into memory.
pub(crate) const MAX_SIDE: u32 = Terrain::MOST_SAMPLES;
pub(crate) const MAX_SAMPLES: u64 = 1 << 30;

pub(crate) type Result<T, E = ReadError> = std::result::Result<T, E>;

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The file could not be opened.
    #[error("{0}; check the path and its permissions")]
    Open(io::Error),
    /// A pipe or a device.
    #[error("this is not an ordinary file; give the path of one")]
    NotAFile,
    /// Neither the name nor the first bytes tell the format.
    #[error(
        "this is not a format that drumlin knows by its name or its first bytes; if GDAL reads it, convert it with \
         gdal_translate, and if it is bare samples with no header, name it .raw"
    )]
    UnknownFormat,
    /// A file of another kind, such as a track.
    #[error("this is {what}, and not a heightmap; {remedy}")]
    NotAMap {
        /// What it is.
        what: &'static str,
        /// What to do with it instead.
        remedy: &'static str,
    },
    /// The file breaks its format's rules, or ends early.
    #[error("the file is damaged or cut off ({0}); download or export it again")]
    Damaged(String),
    /// A sound file that uses something that is not implemented.
    #[error("{feature} is not supported; {remedy}")]
    Unsupported {
        /// What the file uses.
        feature: String,
        /// How to get a file without it.
        remedy: String,
    },
    /// Something that can be read from a file, but not from bytes in memory.
    #[error("{0} is not supported; give the path of a file")]
    NeedsPath(String),
    /// Bare samples without their header, which is a file of this name.
    #[error("its header, {0}, is missing; put that beside it")]
    MissingHeader(String),
    /// A fault at one line of a text file.
    #[error("line {line}: {problem}")]
    Line {
        /// The line, from 1.
        line: u64,
        /// The cause and the remedy.
        problem: String,
    },
    /// The file could be read in more than one way, or in none; the text says how to settle it.
    #[error("{0}")]
    Unclear(Message),
    /// A colour image, and nothing to say how its colours become heights.
    #[error("{}", colour_message())]
    Colour,
    /// An option that does not suit this file.
    #[error("{0}")]
    Option(Message),
    /// More samples than the stated limit.
    #[error("{}", too_large_message(*.0))]
    TooLarge(UVec2),
    /// More than the memory that is free.
    #[error("{}", out_of_memory_message(*.0))]
    OutOfMemory(u64),
    /// Heights or a scale that make no land.
    #[error(transparent)]
    Terrain(#[from] TerrainError),
    /// Streamed land that could not be read.
    #[error("{0}")]
    Source(SourceError),
    /// An archive that unpacks to more than this many bytes.
    #[error("the archive unpacks past the limit of {0} bytes for its content; unpack it and open the file")]
    ArchiveTooLarge(u64),
    /// A fault in one of a map's several files.
    #[error("{}: {}", .0.display(), .1)]
    InFile(PathBuf, Box<ReadError>),
    /// A folder in which a working copy could not be written.
    #[error("cannot write a working copy in {}: {}; check its free space", .0.display(), .1)]
    Scratch(PathBuf, io::Error),
}

impl ReadError {
    /// The text that the error displays, with any settings in it as types.
    ///
    /// ```
    /// use drumlin::formats::{ReadError, Setting};
    ///
    /// let message = ReadError::Colour.message();
    /// assert!(message.settings().any(|setting| setting == Setting::Encoding));
    /// assert!(message.with_flags().contains("give --encoding"));
    /// ```
    pub fn message(&self) -> Message {
        match self {
            Self::Unclear(message) | Self::Option(message) => message.clone(),
            Self::Colour => colour_message(),
            Self::TooLarge(size) => too_large_message(*size),
            Self::OutOfMemory(bytes) => out_of_memory_message(*bytes),
            Self::InFile(path, error) => message![format!("{}: ", path.display()), error.message()],
            _ => self.to_string().into(),
        }
    }

    pub(crate) fn unclear(message: impl Into<Message>) -> Self {
        Self::Unclear(message.into())
    }

    pub(crate) fn option(message: impl Into<Message>) -> Self {
        Self::Option(message.into())
    }

    pub(crate) fn damaged(cause: impl Display) -> Self {
        // Decoders' messages may run over several lines, or quote the file's own bytes.
        let words = cause.to_string().replace(char::is_control, " ");
        Self::Damaged(words.trim().trim_end_matches('.').chars().take(200).collect())
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self::InFile(path.into(), self.into())
    }

    pub(crate) fn unsupported(feature: impl Display, remedy: impl Display) -> Self {
        Self::Unsupported { feature: feature.to_string(), remedy: remedy.to_string() }
    }
}

fn colour_message() -> Message {
    let if_packed =
        message!["if it packs heights, give ", Setting::Encoding, " terrain-rgb, terrarium or gsi"];
    message!["this is a colour image; ", if_packed, ", and if one channel holds them, ", Setting::Band, " N"]
}

fn too_large_message(UVec2 { x, y }: UVec2) -> Message {
    let cause =
        format!("{x}x{y} samples are past the limit of {MAX_SIDE} on a side and {MAX_SAMPLES} in all");
    message![cause, "; read a part with ", Setting::Crop, " COL,ROW,W,H, or convert it to .drum"]
}

fn out_of_memory_message(bytes: u64) -> Message {
    let cause = format!("reading it needs {} MB of memory, which is not available", bytes.div_ceil(1 << 20));
    message![cause, "; use a smaller file, or a part of a map with ", Setting::Crop]
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::damaged("it ends too soon"),
            _ => Self::damaged(error),
        }
    }
}
