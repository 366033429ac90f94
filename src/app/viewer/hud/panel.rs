//! What the overlay says.

use super::meter::{Meter, Reading};
use super::status::Status;
use crate::app::contender::Contender;
use crate::app::figures::{counted, grouped, megabytes, three_figures};
use crate::app::report::refreshes_waited;
use crate::app::viewer::keys::HELP;
use crate::render::{FrameStats, Mode};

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

impl Tone {
    fn line(self, text: impl Into<String>) -> PanelLine {
        PanelLine { text: text.into(), tone: self }
    }
}

pub(super) fn help() -> Vec<PanelLine> {
    HELP.iter().map(|(keys, effect)| Tone::Plain.line(format!("{keys:8}{effect}"))).collect()
}

/// `messages` answer the last key.
pub(super) fn lines(status: &Status, meter: &Meter, messages: &[String]) -> Vec<PanelLine> {
    let mut lines = match status.stats {
        _ if status.is_building => vec![Tone::Heading.line(format!("building {}", status.contender))],
        None => vec![Tone::Heading.line(status.contender.to_string())],
        Some(stats) => present_mode(status, meter, stats),
    };
    if meter.readings().keys().any(|&contender| contender != status.contender) {
        lines.extend(comparison(status, meter));
    }
    if status.contender == Contender::plain(Mode::Triangles) {
        lines.push(Tone::Faded.line("I draws them indexed"));
    }
    if let Some(offered) = status.rate_on_offer
        && let Some(fps) = meter.fps()
        && fps < POOR_RATE * offered
    {
        lines.push(Tone::Faded.line(format!("K gives up detail to hold {offered:.0} FPS")));
    }
    lines.extend(status.questions.iter().map(|&text| Tone::Warning.line(text)));
    lines.extend(status.reminders.iter().chain(messages).map(|text| Tone::Warning.line(text)));
    lines.push(Tone::Faded.line("H shows the keys"));
    lines
}

fn present_mode(status: &Status, meter: &Meter, stats: FrameStats) -> Vec<PanelLine> {
    let mut lines = vec![
        Tone::Heading.line(format!("{}, {}", status.contender, stats.detail)),
        Tone::Plain.line(frame_rate(status, meter)),
        drawing_time(status, meter),
        Tone::Plain.line(format!("{} triangles", grouped(stats.triangles))),
        Tone::Plain.line(counted(stats.draw_calls.into(), "draw call")),
        Tone::Plain.line(format!("{:.1} MB on the GPU", megabytes(stats.gpu_bytes))),
    ];
    if stats.client_bytes > 0 {
        lines.push(Tone::Plain.line(format!("{:.1} MB in client memory", megabytes(stats.client_bytes))));
    }
    if stats.scale < 1.0 {
        lines.push(Tone::Plain.line(format!("enlarged from scale {}", stats.scale)));
    }
    lines.push(Tone::Plain.line(&status.eye));
    lines.extend(status.ground.iter().map(|text| Tone::Plain.line(text)));
    lines
}

fn frame_rate(status: &Status, meter: &Meter) -> String {
    let Some(fps) = meter.fps() else { return "measuring".into() };
    let is_held_back = status.vsync_rate.is_some_and(|hertz| refreshes_waited(fps.recip(), hertz).is_some());
    format!("{fps:.1} FPS{}", if is_held_back { ", held back by vsync" } else { "" })
}

fn drawing_time(status: &Status, meter: &Meter) -> PanelLine {
    let Some(reading) = meter.readings().get(&status.contender) else { return Tone::Faded.line("timing") };
    let suffix = if meter.is_timing() { ", timing" } else { "" };
    let text =
        format!("{} ms ±{:.0}% to draw{suffix}", three_figures(reading.median_ms), 100.0 * reading.spread);
    tone_of(status.contender, reading, status, meter).line(text)
}

/// A row for each contender visited, with the frame rate that its drawing time alone would allow.
fn comparison(status: &Status, meter: &Meter) -> Vec<PanelLine> {
    let name_width = meter.readings().keys().map(|name| name.to_string().len()).max().unwrap_or_default();
    let row = |(&contender, reading): (&Contender, &Reading)| {
        let key = if contender.is_indexed() { 'I' } else { char::from(b'1' + contender.mode as u8) };
        let time = three_figures(reading.median_ms);
        let spread = format!("±{:.0}%", 100.0 * reading.spread);
        let fps = three_figures(1e3 / reading.median_ms);
        let text = format!("{key} {contender:name_width$} {time:>5} ms {spread:4} {fps:>4} FPS");
        tone_of(contender, reading, status, meter).line(text)
    };
    let mut lines: Vec<PanelLine> = meter.readings().iter().map(row).collect();
    if lines.iter().any(|line| line.tone == Tone::Faded) {
        lines.push(Tone::Faded.line("grey: not timed for 3 s on this view"));
    }
    lines
}

/// A reading fades once it tells of another view or other settings, or if its timing was cut short.
fn tone_of(contender: Contender, reading: &Reading, status: &Status, meter: &Meter) -> Tone {
    let is_being_timed = contender == status.contender && meter.has_live_reading();
    if is_being_timed || reading.holds_for(&status.scene) { Tone::Plain } else { Tone::Faded }
}
