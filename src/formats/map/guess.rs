//! Telling the user what was assumed where a file does not say.

use std::fmt;

use crate::formats::message::{Message, message};
use crate::formats::setting::Setting;

/// Something that was assumed, and how to say otherwise. It displays as what was assumed.
#[derive(Clone, Debug, PartialEq)]
pub struct Guess {
    /// What was assumed.
    pub assumed: String,
    /// The settings that override it, if any do.
    pub settings: Vec<Setting>,
    /// How to override it on the command line: flags, with values or placeholders. Empty if there is no alternative.
    pub flag: String,
}

impl Guess {
    pub(crate) fn new(assumed: impl Into<String>, alternative: impl Into<Message>) -> Self {
        let alternative = alternative.into();
        let mut settings = Vec::from_iter(alternative.settings());
        settings.dedup();
        Self { assumed: assumed.into(), settings, flag: alternative.with_flags() }
    }

    /// Tells of something that was done and has no alternative.
    pub(crate) fn note(done: impl Into<String>) -> Self {
        Self::new(done, Message::default())
    }

    pub(crate) fn first_band(count: usize) -> Self {
        let assumed = format!("of {count} bands, the first is taken for the heights");
        Self::new(assumed, message![Setting::Band, " N"])
    }
}

impl fmt::Display for Guess {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.assumed)
    }
}

/// A number to six figures, for people.
pub(crate) fn rounded(number: f64) -> f64 {
    format!("{number:.5e}").parse().unwrap_or(number)
}
