//! Lines and numbers, as people and spreadsheets save them.

use std::fmt::Display;
use std::io::{BufRead, BufReader};
use std::str::FromStr;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::formats::map::{Input, ReadError, Reader, Result, Sink, VOID_MAGNITUDE};

/// A whole grid may be on one line, but a file with no line ends must not fill the memory.
const MAX_LINE_BYTES: usize = 1 << 28;

/// What programs write for a missing height. The last is GSI's.
const VOID_WORDS: [&str; 6] = ["na", "n/a", "#n/a", "null", "none", "e"];

pub(crate) struct Lines {
    reader: BufReader<DecodeReaderBytes<Reader, Vec<u8>>>,
    number: u64,
    after_return: bool,
    keeps_empty_rows: bool,
}

/// A line that is not blank.
pub(crate) struct Line {
    pub number: u64,
    pub text: String,
}

impl Lines {
    /// Also gives the lines that have only separators, which in a table are rows of voids.
    pub fn with_empty_rows(input: &Input) -> Self {
        Self { keeps_empty_rows: true, ..Self::new(input) }
    }

    pub fn new(input: &Input) -> Self {
        let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input.at(0));
        Self {
            reader: BufReader::with_capacity(1 << 16, decoder),
            number: 0,
            after_return: false,
            keeps_empty_rows: false,
        }
    }

    /// Up to the next LF, CR or CRLF.
    fn read_any(&mut self) -> Result<Option<String>> {
        if self.after_return && self.reader.fill_buf()?.starts_with(b"\n") {
            self.reader.consume(1);
        }
        self.number += 1;
        let mut bytes = Vec::new();
        loop {
            let buffer = self.reader.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let filled = buffer.len();
            if filled == 0 && bytes.is_empty() {
                return Ok(None);
            }
            bytes.extend_from_slice(&buffer[..end.unwrap_or(filled)]);
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            self.reader.consume(end.map_or(filled, |end| end + 1));
            if end.is_some() || filled == 0 {
                return Ok(Some(String::from_utf8_lossy(&bytes).into_owned()));
            } else if bytes.len() > MAX_LINE_BYTES {
                return Err(fault(self.number, "it is over 256 MB long; save the file with one row a line"));
            }
        }
    }
}

impl Iterator for Lines {
    type Item = Result<Line>;

    fn next(&mut self) -> Option<Result<Line>> {
        loop {
            match self.read_any().transpose()? {
                Ok(text) if !(is_content(&text) || (self.keeps_empty_rows && text.contains([',', ';']))) => {}
                text => return Some(text.map(|text| Line { number: self.number, text })),
            }
        }
    }
}

impl Line {
    /// Split at semicolons if there are any; else at spaces, if those alone part two fields; else at commas.
    /// In the first two cases, a comma inside a field belongs to its number.
    pub fn fields(&self) -> Vec<&str> {
        let text = self.text.as_str();
        let spaced = || text.split(',').any(|field| field.trim().contains([' ', '\t']));
        let mut fields: Vec<&str> = if text.contains(';') {
            text.split(';').map(bare).collect()
        } else if !text.contains([',', '"']) {
            text.split_ascii_whitespace().collect()
        } else if spaced() && !text.contains("\",") {
            text.split_ascii_whitespace().map(bare).filter(|field| !field.is_empty()).collect()
        } else if text.contains('"') {
            split_quoted(text).map(bare).collect()
        } else {
            text.split(',').map(bare).collect()
        };
        // Spreadsheets pad every row to the longest.
        while fields.last() == Some(&"") {
            fields.pop();
        }
        fields
    }

    /// The fields of a row of column names, which may have spaces in them, in lower case.
    pub fn names(&self) -> Vec<String> {
        let separator = [';', '\t', ','].into_iter().find(|&separator| self.text.contains(separator));
        let names = separator.map_or_else(|| self.fields(), |separator| self.text.split(separator).collect());
        names.into_iter().filter(|&name| name != "#").map(|name| bare(name).to_lowercase()).collect()
    }

    /// Spreadsheets' errors, such as #N/A and #DIV/0!, start like comments but stand for data.
    pub fn is_comment(&self) -> bool {
        let is_error =
            |field: &&str| *field == "#N/A" || (field.ends_with(['!', '?']) && !field.contains(' '));
        self.text.trim_start().starts_with('#') && !self.fields().first().is_some_and(is_error)
    }

    pub fn is_empty_row(&self) -> bool {
        !is_content(&self.text)
    }

    /// The fields, and the empty ones after them.
    pub fn cells(&self) -> usize {
        let padding = self.text.trim_end().chars().rev().take_while(|letter| ",;\" ".contains(*letter));
        let fields = self.fields().len();
        fields.max(1) + padding.filter(|letter| ",;".contains(*letter)).count()
    }

    pub fn starts_with_number(&self) -> bool {
        self.fields().first().is_some_and(|field| plain(field).parse::<f64>().is_ok() || is_void_word(field))
    }

    pub fn fault(&self, problem: impl Display) -> ReadError {
        fault(self.number, problem)
    }
}

pub(crate) fn fault(line: u64, problem: impl Display) -> ReadError {
    ReadError::Line { line, problem: problem.to_string() }
}

pub(crate) fn is_void_word(field: &str) -> bool {
    VOID_WORDS.iter().any(|word| word.eq_ignore_ascii_case(field))
}

/// DOS ends a file with Ctrl+Z.
fn is_content(text: &str) -> bool {
    text.contains(|letter: char| !letter.is_whitespace() && !",;\"\x1a".contains(letter))
}

fn bare(field: &str) -> &str {
    field.trim_matches(|letter: char| letter.is_whitespace() || letter == '"' || letter == ',')
}

fn split_quoted(text: &str) -> impl Iterator<Item = &str> {
    let mut in_quotes = false;
    text.split(move |letter| {
        in_quotes ^= letter == '"';
        letter == ',' && !in_quotes
    })
}

/// A number as Rust would write it.
fn plain(field: &str) -> String {
    field.replace(',', ".").replace('\u{2212}', "-")
}

/// The start of a field, safe to print on one line.
pub(crate) fn quoted(field: &str) -> String {
    format!("{:?}", field.chars().take(24).collect::<String>())
}

/// Reads a file's numbers, and makes sure that any commas in them can only be decimal commas.
#[derive(Default)]
pub(crate) struct Numbers {
    /// The first number with a comma, and its line.
    first_comma: Option<(u64, String)>,
    /// Whether some comma could not have marked thousands.
    comma_is_decimal: bool,
    saw_point: bool,
    /// Whether some height had more digits than `f32` holds.
    pub saw_wide_height: bool,
}

impl Numbers {
    /// An empty field is void too.
    pub fn height_or_void(&mut self, field: &str, line: &Line) -> Result<f32> {
        if field.is_empty() { Ok(f32::NAN) } else { self.height_or_word(field, line) }
    }

    pub fn height_or_word(&mut self, field: &str, line: &Line) -> Result<f32> {
        self.height(field, line).or_else(|error| if is_void_word(field) { Ok(f32::NAN) } else { Err(error) })
    }

    fn height(&mut self, field: &str, line: &Line) -> Result<f32> {
        const DIGITS_HELD: usize = 7;
        let height: f32 = self.parse(field, line)?;
        if !self.saw_wide_height && field.len() > DIGITS_HELD && height.abs() < VOID_MAGNITUDE {
            let digits = field.trim_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
            self.saw_wide_height =
                digits > DIGITS_HELD && self.parse::<f64>(field, line)? != f64::from(height);
        }
        Ok(height)
    }

    pub fn parse<T: FromStr>(&mut self, field: &str, line: &Line) -> Result<T> {
        self.saw_point = self.saw_point || field.bytes().any(|byte| byte == b'.');
        field.parse().or_else(|_| {
            if let Some((whole, fraction)) = field.trim_start_matches(['-', '+']).split_once(',') {
                self.first_comma.get_or_insert_with(|| (line.number, quoted(field)));
                self.comma_is_decimal |= whole.len() > 3 || whole.starts_with('0') || fraction.len() != 3;
            }
            let refusal =
                |_| line.fault(format_args!("{} is not a number; correct or remove it", quoted(field)));
            plain(field).parse().map_err(refusal)
        })
    }

    pub fn finish_into(&self, sink: &mut dyn Sink) -> Result<()> {
        if self.saw_wide_height {
            sink.note_rounding();
        }
        self.finish()
    }

    pub fn finish(&self) -> Result<()> {
        match &self.first_comma {
            Some((line, number)) if self.saw_point || !self.comma_is_decimal => Err(fault(
                *line,
                format_args!(
                    "the comma in {number} could mark decimals or thousands; \
                     save the file with decimal points and no thousands separators"
                ),
            )),
            _ => Ok(()),
        }
    }
}
