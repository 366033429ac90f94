//! An SVG page that grows downwards: a title, lines of text, and a chart between them.

use svg::node::element::{Group, Rectangle, Text};
use svg::{Document, Node};

use crate::app::cli::outputs::{Kind, starts_with};

pub(super) const WIDTH: f64 = 860.0;
pub(super) const MARGIN: f64 = 16.0;
pub(super) const INK: &str = "#1c2430";
pub(super) const FAINT_INK: &str = "#667080";
const LINE_HEIGHT: f64 = 18.0;
/// Where the text after a label starts, and the letters of it that fit a line.
const TEXT_START: f64 = 90.0;
const LINE_LETTERS: usize = 108;

/// How the text from [`Page::finish`] starts. A drawing program that saves the chart again writes it otherwise.
const OPENING: &str = r#"<svg font-family="sans-serif" font-size="13" viewBox="0 0 "#;

pub(crate) const CHART: Kind = Kind { name: "chart", is_one: |path| starts_with(path, OPENING) };

pub(crate) struct Page {
    content: Group,
    /// The lower edge of all that has been added.
    pub(super) bottom: f64,
}

impl Page {
    pub fn new(title: &str) -> Self {
        let content = Group::new().add(label(MARGIN, 28.0, INK, title).set("font-size", 16));
        Self { content, bottom: 36.0 }
    }

    /// A labelled text, folded to the page's width.
    pub fn add_text(&mut self, name: &str, text: &str) {
        self.add(label(MARGIN, self.bottom + LINE_HEIGHT, FAINT_INK, name));
        for line in textwrap::wrap(text, LINE_LETTERS) {
            self.bottom += LINE_HEIGHT;
            self.add(label(TEXT_START, self.bottom, FAINT_INK, &line));
        }
    }

    pub(super) fn add(&mut self, element: impl Node) {
        self.content.append(element);
    }

    /// The SVG, with any notes at its foot.
    pub fn finish(mut self, notes: &[String]) -> String {
        for note in notes {
            self.add_text("note", note);
        }
        let height = self.bottom + MARGIN;
        Document::new()
            .set("viewBox", (0, 0, WIDTH, height))
            .set("font-family", "sans-serif")
            .set("font-size", 13)
            .add(Rectangle::new().set("width", WIDTH).set("height", height).set("fill", "white"))
            .add(self.content)
            .to_string()
    }
}

/// `svg` escapes markup, but XML has no way at all to write most control characters.
pub(super) fn label(x: f64, y: f64, colour: &str, text: &str) -> Text {
    let writable = text
        .replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    Text::new(writable).set("x", x.round()).set("y", y.round()).set("fill", colour)
}
