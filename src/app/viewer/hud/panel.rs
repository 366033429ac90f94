//! What the overlay says.

use super::meter::Reading;
use super::status::Status;
use crate::app::report::{grouped, megabytes, refreshes_waited};
use crate::app::viewer::keys::HELP;
use crate::render::FrameStats;

/// Below this share of a rate that could be held, the panel names the key.
const POOR_RATE: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tone {
    Heading,
    Plain,
    Faded,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct PanelLine {
    pub text: String,
    pub tone: Tone,
}

pub(super) fn help() -> Vec<PanelLine> {
    HELP.iter()
        .map(|(keys, effect)| PanelLine { text: format!("{keys:8}{effect}"), tone: Tone::Plain })
        .collect()
}

/// `messages` answer the last key.
pub(super) fn lines(status: &Status, readings: &[Reading], messages: &[String]) -> Vec<PanelLine> {
    let is_capped = |reading: &Reading| {
        let waited = |hertz| refreshes_waited(reading.frame_time.as_secs_f64(), hertz);
        reading.vsync && status.refresh_rate.and_then(waited).is_some()
    };
    let rate =
        |reading: &Reading| format!("{:.1} FPS{}", reading.fps(), if is_capped(reading) { "*" } else { "" });
    let mut lines = Vec::new();
    let mut add = |tone, text: String| lines.push(PanelLine { text, tone });

    match status.stats {
        _ if status.is_building => add(Tone::Heading, format!("building {}", status.contender)),
        None => add(Tone::Heading, status.contender.to_string()),
        Some(FrameStats { triangles, draw_calls, gpu_bytes, detail, .. }) => {
            add(Tone::Heading, format!("{}, {detail}", status.contender));
            add(
                Tone::Plain,
                match readings.iter().find(|reading| reading.contender == status.contender) {
                    Some(now) => format!("{}  {:.1} ms", rate(now), now.frame_time.as_secs_f64() * 1e3),
                    None => "measuring".into(),
                },
            );
            add(Tone::Plain, format!("{} triangles", grouped(triangles)));
            add(
                Tone::Plain,
                format!("{} draw call{}", grouped(draw_calls.into()), if draw_calls == 1 { "" } else { "s" }),
            );
            add(Tone::Plain, format!("{:.1} MB on the GPU", megabytes(gpu_bytes)));
            [&status.eye].into_iter().chain(&status.ground).for_each(|text| add(Tone::Plain, text.clone()));
        }
    }
    if readings.iter().any(|reading| reading.contender != status.contender) {
        let width =
            readings.iter().map(|reading| reading.contender.to_string().len()).max().unwrap_or_default();
        for reading in readings {
            let current = reading.contender == status.contender || reading.holds_for(&status.conditions);
            let (key, name) = (reading.contender.mode as u8 + 1, reading.contender);
            let padding = if is_capped(reading) { 11 } else { 10 };
            add(
                if current { Tone::Plain } else { Tone::Faded },
                format!("{key} {name:width$} {:>padding$}", rate(reading)),
            );
        }
    }
    if readings.iter().any(is_capped) {
        add(Tone::Faded, "* held back by vsync; V lifts it".into());
    }
    let is_poor = |fps: &f64| {
        readings.iter().any(|now| now.contender == status.contender && now.fps() < POOR_RATE * fps)
    };
    if let Some(fps) = status.rate_on_offer.filter(is_poor) {
        add(Tone::Faded, format!("K raises the error to hold {fps:.0} FPS"));
    }
    for text in status
        .questions
        .iter()
        .map(|&text| text.into())
        .chain(status.reminders.iter().chain(messages).cloned())
    {
        add(Tone::Warning, text);
    }
    add(Tone::Faded, "H shows the keys".into());
    lines
}
