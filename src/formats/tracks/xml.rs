//! XML as devices write it, an element at a time. A fault in a part that is not drawn, such as an unknown prefix or
//! entity or an unclosed tag, does no harm.

use encoding_rs::UTF_8;
use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};

use super::survey::Survey;
use crate::formats::map::{ReadError, Result};

const MAX_DEPTH: usize = 256;

pub(super) struct Element<'a> {
    tag: BytesStart<'a>,
    /// The element's own text, without that of its children.
    pub text: String,
    /// All of the file before it.
    before: &'a [u8],
}

impl Element<'_> {
    /// Without any prefix.
    pub fn name(&self) -> &str {
        str::from_utf8(self.tag.local_name().into_inner()).unwrap_or_default()
    }

    /// Empty if there is none.
    pub fn attribute(&self, name: &str) -> String {
        let attribute = self.tag.try_get_attribute(name).ok().flatten();
        attribute.map(|attribute| String::from_utf8_lossy(&attribute.value).into()).unwrap_or_default()
    }

    pub fn line(&self) -> u64 {
        1 + memchr::memchr_iter(b'\n', self.before).count() as u64
    }
}

/// Decodes a file by the encoding of its byte order mark or its declaration, or else UTF-8.
pub(super) fn decode(bytes: &[u8]) -> String {
    let declared = match Reader::from_reader(bytes.trim_ascii_start()).read_event() {
        Ok(Event::Decl(declaration)) => declaration.encoder(),
        _ => None,
    };
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    declared.unwrap_or(UTF_8).output_encoding().decode(bytes).0.into()
}

pub(super) fn root_name(xml: &str) -> Result<String> {
    let mut reader = Reader::from_str(xml);
    loop {
        match reader.read_event().map_err(ReadError::damaged)? {
            Event::Start(tag) | Event::Empty(tag) => {
                return Ok(String::from_utf8_lossy(tag.local_name().into_inner()).into());
            }
            Event::Eof => return Err(ReadError::damaged("it ends too soon")),
            _ => {}
        }
    }
}

/// Calls `take` with each element as it ends, and so after its children, along with its parent's name.
pub(super) fn survey(xml: &str, mut take: impl FnMut(&mut Survey, Element, &str)) -> Result<Survey> {
    let mut reader = Reader::from_str(xml);
    let config = reader.config_mut();
    config.allow_dangling_amp = true;
    config.allow_unmatched_ends = true;
    config.check_end_names = false;
    config.expand_empty_elements = true;

    let mut survey = Survey::default();
    let mut open: Vec<Element> = Vec::new();
    let mut close_from = |depth: usize, open: &mut Vec<Element>| {
        while open.len() > depth
            && let Some(element) = open.pop()
        {
            take(&mut survey, element, open.last().map_or("", Element::name));
        }
    };
    loop {
        let before = &xml.as_bytes()[..reader.buffer_position() as usize];
        match reader.read_event() {
            Ok(Event::Start(_)) if open.len() == MAX_DEPTH => {
                return Err(ReadError::damaged("its elements are nested too deeply"));
            }
            Ok(Event::Start(tag)) => open.push(Element { tag, text: String::new(), before }),
            Ok(Event::End(end)) => {
                if let Some(depth) = open.iter().rposition(|element| element.tag.name() == end.name()) {
                    close_from(depth, &mut open);
                }
            }
            Ok(Event::Text(text)) => add_text(&mut open, &String::from_utf8_lossy(&text)),
            Ok(Event::CData(text)) => add_text(&mut open, &String::from_utf8_lossy(&text)),
            Ok(Event::GeneralRef(entity)) => add_text(&mut open, &resolved(&entity)),
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    let is_cut_off = !open.is_empty();
    if let Some(Element { text, .. }) = open.last_mut() {
        // Half a number would be another place.
        text.truncate(text.rfind(char::is_whitespace).unwrap_or(0));
    }
    close_from(0, &mut open);
    survey.is_cut_off = is_cut_off;
    Ok(survey)
}

fn add_text(open: &mut [Element], text: &str) {
    if let Some(innermost) = open.last_mut() {
        innermost.text.push_str(text);
    }
}

/// HTML's entities are known too. Any other stays as it was written.
fn resolved(entity: &BytesRef) -> String {
    if let Ok(Some(letter)) = entity.resolve_char_ref() {
        return letter.into();
    }
    let name = String::from_utf8_lossy(entity);
    resolve_predefined_entity(&name).map_or_else(|| format!("&{name};"), String::from)
}
