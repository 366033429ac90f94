//! What the overlay says.

use super::keys::HELP;
use super::meter::{Conditions, Reading};
use crate::FrameStats;
use crate::app::contender::Contender;
use crate::app::report::{grouped, megabytes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tone {
    Heading,
    Plain,
    Faded,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Line {
    pub text: String,
    pub tone: Tone,
}

pub(super) struct Panel<'a> {
    pub contender: Contender,
    pub conditions: Conditions,
    pub stats: FrameStats,
    /// The point under the cursor.
    pub ground: Option<glam::DVec3>,
    pub readings: &'a [Reading],
    /// States worth a reminder, and the answer to the last key.
    pub notices: Vec<&'a str>,
    pub help: bool,
    /// The display's frames a second, if it says.
    pub refresh_rate: Option<f64>,
}

impl Panel<'_> {
    pub fn lines(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut add = |tone, text: String| lines.push(Line { text, tone });
        if self.help {
            HELP.iter().for_each(|(keys, effect)| add(Tone::Plain, format!("{keys:8}{effect}")));
            return lines;
        }
        let FrameStats { triangles, draw_calls, gpu_bytes, detail, .. } = self.stats;

        add(Tone::Heading, format!("{}, {detail}", self.contender));
        add(
            Tone::Plain,
            match self.readings.iter().find(|reading| reading.contender == self.contender) {
                Some(now) => format!("{}  {:.1} ms", self.rate(now), now.frame_time.as_secs_f64() * 1e3),
                None => "measuring".into(),
            },
        );
        add(Tone::Plain, format!("{} triangles", grouped(triangles)));
        add(
            Tone::Plain,
            format!("{} draw call{}", grouped(draw_calls.into()), if draw_calls == 1 { "" } else { "s" }),
        );
        add(Tone::Plain, format!("{:.1} MB on the GPU", megabytes(gpu_bytes)));

        // Adding 0 turns a -0 into 0.
        add(
            Tone::Plain,
            self.ground
                .map(|at| (at * 10.0).round() / 10.0 + 0.0)
                .map(|at| format!("x {:.1}  z {:.1}  height {:.1}", at.x, at.z, at.y))
                .unwrap_or_default(),
        );

        if self.readings.iter().any(|reading| reading.contender != self.contender) {
            let width = self
                .readings
                .iter()
                .map(|reading| reading.contender.to_string().len())
                .max()
                .unwrap_or_default();
            for reading in self.readings {
                let current = reading.contender == self.contender || reading.holds_for(&self.conditions);
                let (key, name) = (reading.contender.mode as u8 + 1, reading.contender);
                let padding = if self.is_capped(reading) { 11 } else { 10 };
                add(
                    if current { Tone::Plain } else { Tone::Faded },
                    format!("{key} {name:width$} {:>padding$}", self.rate(reading)),
                );
            }
        }
        if self.readings.iter().any(|reading| self.is_capped(reading)) {
            add(Tone::Faded, "* held back by vsync; V lifts it".into());
        }
        for notice in &self.notices {
            add(Tone::Warning, (*notice).into());
        }
        add(Tone::Faded, "H shows the keys".into());
        lines
    }

    /// Vsync rounds each frame up to whole refreshes, so it holds back a slow mode too. Some displays ignore it.
    fn is_capped(&self, reading: &Reading) -> bool {
        reading.vsync && self.refresh_rate.is_none_or(|hertz| reading.fps() < 1.05 * hertz)
    }

    fn rate(&self, reading: &Reading) -> String {
        format!("{:.1} FPS{}", reading.fps(), if self.is_capped(reading) { "*" } else { "" })
    }
}
