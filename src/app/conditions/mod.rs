//! What was run, and on what: all that a result depends on. Every report starts with it.

mod machine;
mod options;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Serialize;

pub(super) use self::machine::Machine;
pub(super) use self::options::Options;
use super::cli::{ViewArgs, World};
use super::figures::{counted, megabytes};
use super::platform::{Canvas, has_display_server};
use crate::memory::MEGABYTE;
use crate::terrain::Source;

/// The field names are those of the JSON, which is a contract.
#[derive(Serialize)]
pub(super) struct Conditions {
    version: &'static str,
    build: &'static str,
    /// The version of the standard workload, if that is what was run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standard: Option<u32>,
    terrain: String,
    samples: [u32; 2],
    /// Tells apart two maps, pictures or paths that have the same name.
    input_checksum: Option<String>,
    /// The poses that a benchmark spread over its flight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub poses: Option<usize>,
    renderer: String,
    gl_version: String,
    api: String,
    emulate: Option<String>,
    window: [u32; 2],
    display: &'static str,
    vsync: bool,
    msaa: u8,
    /// In megabytes, like its option.
    gpu_budget: f64,
    #[serde(flatten)]
    pub machine: Machine,
    #[serde(flatten)]
    options: Options,
}

impl Conditions {
    pub fn new(
        args: &ViewArgs,
        options: Options,
        world: &World,
        canvas: &dyn Canvas,
        machine: Machine,
    ) -> Self {
        let device = canvas.gpu().capabilities();
        let inputs = args.inputs();
        let display = if canvas.refresh_rate().is_none() {
            "headless"
        } else if has_display_server() {
            "desktop"
        } else {
            "kms"
        };
        Self {
            version: env!("CARGO_PKG_VERSION"),
            build: if cfg!(debug_assertions) { "debug" } else { "release" },
            standard: None,
            terrain: world.name.clone(),
            samples: (world.land().cells() + 1).to_array(),
            input_checksum: checksum(&inputs),
            poses: None,
            renderer: device.renderer.clone(),
            gl_version: device.version.clone(),
            api: format!("{:?}", device.api).to_lowercase(),
            emulate: args.driver.emulate.map(|device| format!("{device:?}").to_lowercase()),
            window: canvas.size().to_array(),
            display,
            vsync: canvas.vsync(),
            msaa: if args.scale < 1.0 { canvas.gpu().offscreen_samples() } else { canvas.gpu().samples() },
            gpu_budget: megabytes(args.gpu_budget.unwrap_or(device.default_budget)),
            machine,
            options: options.without_folders_of(&inputs),
        }
    }

    /// A label and a text for each line of a report's head.
    pub fn summary(&self) -> Vec<(&'static str, String)> {
        let [columns, rows] = self.samples;
        let [width, height] = self.window;
        let msaa = if self.msaa > 1 { format!("{}x MSAA", self.msaa) } else { "no MSAA".into() };
        let emulation =
            self.emulate.as_ref().map_or("no emulation".into(), |name| format!("emulating {name}"));
        let budget = (self.gpu_budget * 100.0).round() / 100.0;
        vec![
            ("program", format!("drumlin {}, {} build", self.version, self.build)),
            ("machine", self.describe_machine()),
            ("device", format!("{}, {}", self.renderer, self.gl_version)),
            ("terrain", format!("{}, {columns}x{rows} samples", self.terrain)),
            (
                "picture",
                format!("{width}x{height}, {}, {msaa}, {emulation}, budget {budget} MB", self.display),
            ),
            ("options", self.options.flags()),
        ]
    }

    fn describe_machine(&self) -> String {
        let machine = &self.machine;
        let mut parts: Vec<String> = machine.board.iter().chain(&machine.cpu).cloned().collect();
        parts.push(counted(machine.cores as u64, "core"));
        parts.push(machine.system.clone());
        if let Some(first) = machine.temperature_c
            && let Some(peak) = machine.peak_temperature_c
        {
            parts.push(format!("{first}°C at first and {peak}°C at most"));
        }
        parts.extend(machine.throttling.iter().map(|cause| format!("throttled by {cause}")));
        parts.join(", ")
    }
}

/// A checksum of each file's length and first megabyte, in any order. `None` if no file was read.
fn checksum(files: &[PathBuf]) -> Option<String> {
    // Opening a pipe again would wait for ever.
    let plain_files = files.iter().filter(|file| file.is_file());
    let sum = plain_files.filter_map(|file| checksum_of(file).ok()).reduce(u32::wrapping_add)?;
    Some(format!("{sum:08x}"))
}

fn checksum_of(path: &Path) -> io::Result<u32> {
    let file = File::open(path)?;
    let mut bytes = file.metadata()?.len().to_le_bytes().to_vec();
    file.take(MEGABYTE).read_to_end(&mut bytes)?;
    Ok(crc32fast::hash(&bytes))
}
