//! The options of a run, taken from the parser itself, so that none is ever left out of a report.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::{ArgMatches, Command};
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::app::console::printable;

/// The options that only say where a result goes.
const OUTPUTS: [&str; 7] = ["json", "csv", "chart", "screenshot", "video", "save", "force"];
/// For these, the conditions have what came of them.
const REPLACED: [&str; 9] =
    ["terrain", "window", "headless", "no_vsync", "api", "emulate", "msaa", "gpu_budget", "standard"];

/// Each option that was given or has a default, by its name with `_` for `-`.
pub(crate) struct Options(BTreeMap<String, Vec<Value>>);

/// An option that was repeated is an array.
impl Serialize for Options {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, values)| match &values[..] {
            [value] => (name, value.clone()),
            values => (name, values.into()),
        }))
    }
}

impl Options {
    pub fn of(command: &Command, matches: &ArgMatches) -> Self {
        if let Some((name, matches)) = matches.subcommand()
            && let Some(subcommand) = command.find_subcommand(name)
        {
            return Self::of(subcommand, matches);
        }
        let mut options = BTreeMap::new();
        for argument in command.get_arguments() {
            let name = argument.get_id().as_str();
            if OUTPUTS.contains(&name) || REPLACED.contains(&name) {
                continue;
            }
            let Some(occurrences) = matches.get_raw_occurrences(name) else { continue };
            let values: Vec<Value> = occurrences.map(typed).collect();
            if values != [false] {
                options.insert(name.into(), values);
            }
        }
        Self(options)
    }

    /// A report is for sharing, and a file's folder is neither the reader's business nor a cause of any result.
    pub fn without_folders_of(mut self, files: &[PathBuf]) -> Self {
        for value in self.0.values_mut().flatten() {
            let Value::String(text) = value else { continue };
            for file in files.iter().filter(|file| file.parent() != Some(Path::new(""))) {
                if let Some(name) = file.file_name() {
                    *text = text.replace(&printable(file.display()), &printable(name.display()));
                }
            }
        }
        self
    }

    /// For people. A shell would need quotes round some.
    pub fn flags(&self) -> String {
        let mut flags = Vec::new();
        for (name, values) in &self.0 {
            let flag = format!("--{}", name.replace('_', "-"));
            flags.extend(values.iter().map(|value| match value {
                Value::Bool(_) => flag.clone(),
                Value::String(text) => format!("{flag} {text}"),
                number => format!("{flag} {number}"),
            }));
        }
        flags.join(" ")
    }
}

/// A flag is true or false, and a number is the same however it was written.
fn typed<'a>(words: impl Iterator<Item = &'a OsStr>) -> Value {
    let text = words.map(|word| printable(word.display())).collect::<Vec<_>>().join(",");
    if let Ok(flag) = text.parse::<bool>() {
        return flag.into();
    }
    match text.trim().parse::<f64>() {
        Ok(number) if number == number as i64 as f64 => (number as i64).into(),
        Ok(number) if number.is_finite() => number.into(),
        _ => text.into(),
    }
}
