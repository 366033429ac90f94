//! Standard output and standard error. Text from files and their names must not steer the terminal.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::formats::{Guess, ReadError, WriteError, rounded};

/// Prints a line to standard error. If nobody is reading that, the work still goes on.
pub fn notice(text: impl Display) {
    let _ = writeln!(io::stderr(), "drumlin: {}", printable(text));
}

/// Prints a result. A closed pipe is no error: its reader has all that it wanted.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// The text on one line, with its control characters spelled out.
pub fn printable(text: impl Display) -> String {
    let spelled = |letter: char| {
        if letter.is_control() { letter.escape_default().collect() } else { letter.to_string() }
    };
    text.to_string().chars().map(spelled).collect()
}

/// An error and its causes on one line, with each setting named by its flag.
pub fn with_causes(error: &anyhow::Error) -> String {
    Vec::from_iter(error.chain().map(with_flags)).join(": ")
}

fn with_flags(error: &(dyn Error + 'static)) -> String {
    if let Some(error) = error.downcast_ref::<ReadError>() {
        error.message().with_flags()
    } else if let Some(error) = error.downcast_ref::<WriteError>() {
        error.message().with_flags()
    } else {
        error.to_string()
    }
}

/// A guess, and how to say otherwise.
pub fn with_override(guess: &Guess) -> String {
    if guess.flag.is_empty() { guess.to_string() } else { format!("{guess}; override with {}", guess.flag) }
}

/// To three figures, and never less than it was, so that it still serves as a bound.
pub fn rounded_up(error: f64) -> f64 {
    if error == 0.0 {
        return 0.0;
    }
    let unit = 10_f64.powf(error.log10().floor() - 2.0);
    rounded((error / unit).ceil() * unit)
}
