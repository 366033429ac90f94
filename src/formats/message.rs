//! Text for people, in which settings stay typed until it is shown.
//!
//! The library and the program have different names for a setting. Rewriting one into the other in finished text
//! would also rewrite any file name that is quoted there.

use std::fmt;

use super::setting::Setting;

/// Text that may name settings. It displays them by their names in the library.
#[derive(Clone, Debug, Default)]
pub struct Message(Vec<Part>);

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    Setting(Setting),
}

/// Joins texts, settings and other messages, as in `message!["give ", Setting::Crop]`.
macro_rules! message {
    [$($part:expr),+ $(,)?] => {
        $crate::formats::Message::default()$(.then($part))+
    };
}
pub(crate) use message;

impl Message {
    /// The settings that it names, in order, and as often as it names them.
    pub fn settings(&self) -> impl Iterator<Item = Setting> {
        self.0.iter().filter_map(|part| match part {
            Part::Text(_) => None,
            Part::Setting(setting) => Some(*setting),
        })
    }

    /// The text, with your own name for each setting, such as the label of a control.
    pub fn with_names<Name: fmt::Display>(&self, name_of: impl Fn(Setting) -> Name) -> String {
        let spell = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Setting(setting) => name_of(*setting).to_string(),
        };
        self.0.iter().map(spell).collect()
    }

    /// The text, with the `drumlin` program's flag for each setting.
    pub fn with_flags(&self) -> String {
        self.with_names(Setting::flag)
    }

    pub(crate) fn then(mut self, next: impl Into<Self>) -> Self {
        self.0.extend(next.into().0);
        self
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.with_names(|setting| setting))
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self(vec![Part::Setting(setting)])
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}
