//! Timed frames, and the report on them.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::Result;
use glam::UVec2;
use serde::Serialize;

use super::contender::Contender;
use super::figures::{counted, grouped, megabytes};
use super::platform::{Canvas, draw_first_land};
use super::progress::noticing_delay;
use super::times::{Times, has_percentile, milliseconds};
use crate::lod::Camera;
use crate::navigation::{Lens, Pose};
use crate::render::{Detail, FrameStats, RenderError, Renderer};
use crate::terrain::Wait;

/// What one frame of a run shows.
#[derive(Clone, Copy)]
pub(super) struct Shot {
    pub pose: Pose,
    pub lens: Lens,
}

impl Shot {
    /// The camera, with its clip planes fitted to the renderer's land and water.
    pub fn camera(self, renderer: &Renderer, viewport: UVec2, wait: Wait) -> Camera {
        let camera = self.lens.camera(self.pose, renderer.land(), viewport.max(UVec2::ONE), wait);
        camera.clipped_to_water(renderer.settings().look.water)
    }
}

#[derive(Clone, Copy)]
pub(super) struct TimedFrame {
    pub time: Duration,
    pub stats: FrameStats,
}

impl TimedFrame {
    /// Draws a frame, and stops the clock when the GPU has finished it and it has been shown.
    pub fn draw(canvas: &mut dyn Canvas, renderer: &mut Renderer, shot: Shot, wait: Wait) -> Result<Self> {
        Self::of(canvas, renderer, shot, wait, |canvas, renderer, camera| canvas.draw(renderer, camera, wait))
    }

    fn of(
        canvas: &mut dyn Canvas,
        renderer: &mut Renderer,
        shot: Shot,
        wait: Wait,
        draw: impl FnOnce(&dyn Canvas, &mut Renderer, &Camera) -> Result<FrameStats>,
    ) -> Result<Self> {
        let start = Instant::now();
        let camera = shot.camera(renderer, canvas.size(), wait);
        let stats = draw(canvas, renderer, &camera)?;
        if let Some(failure) = renderer.failure() {
            return Err(RenderError::Source(failure.clone().into()).into());
        }
        canvas.gpu().wait()?;
        canvas.present()?;
        Ok(Self { time: start.elapsed(), stats })
    }

    /// The first frame of a run, which builds all that it shows, or if it must not wait, some land.
    pub fn draw_first(
        canvas: &mut dyn Canvas,
        renderer: &mut Renderer,
        shot: Shot,
        wait: Wait,
    ) -> Result<Self> {
        const SLOW: &str =
            "still building the first frame, up to the size of --gpu-budget; a larger --error is quicker";
        if wait == Wait::Never {
            Self::of(canvas, renderer, shot, wait, draw_first_land)
        } else if renderer.land().is_streamed() && renderer.settings().mode.has_levels() {
            noticing_delay(SLOW, || Self::draw(canvas, renderer, shot, wait))
        } else {
            Self::draw(canvas, renderer, shot, wait)
        }
    }

    pub fn milliseconds(&self) -> f64 {
        milliseconds(self.time)
    }
}

/// The field names are those of the JSON, which is a contract.
#[derive(Serialize)]
pub(super) struct Report {
    pub mode: String,
    pub indexed: bool,
    pub renderer: String,
    pub gl_version: String,
    pub window: [u32; 2],
    pub frames: usize,
    pub step: Option<u32>,
    pub error: Option<f64>,
    /// The least of any frame, if that is below 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<f64>,
    /// Missing only if no frame was complete.
    pub load_s: Option<f64>,
    pub fps: f64,
    pub frame_ms: FrameTimes,
    pub triangles: u64,
    pub draw_calls: f64,
    pub gpu_bytes: u64,
    pub client_bytes: u64,
    /// With `--no-wait`, the frames drawn coarser than they were meant to be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late_frames: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct FrameTimes {
    pub mean: f64,
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
    pub max: f64,
}

impl FrameTimes {
    fn of(times: &Times) -> Self {
        let [p50, p95, p99, max] = [50, 95, 99, 100].map(|percent| times.percentile(percent));
        Self { mean: times.mean(), p50, p95, p99, max }
    }
}

impl Report {
    /// `frames` must not be empty.
    pub fn new(
        contender: Contender,
        canvas: &dyn Canvas,
        load: Option<Duration>,
        frames: &[TimedFrame],
    ) -> Self {
        let stats = || frames.iter().map(|frame| frame.stats);
        let mean = |of: fn(FrameStats) -> f64| stats().map(of).sum::<f64>() / frames.len() as f64;
        let frame_ms = FrameTimes::of(&frames.iter().map(|frame| frame.time).collect());
        let device = canvas.gpu().capabilities();
        Self {
            mode: contender.mode.to_string(),
            indexed: contender.is_indexed(),
            renderer: device.renderer.clone(),
            gl_version: device.version.clone(),
            window: canvas.size().to_array(),
            frames: frames.len(),
            step: frames[0].stats.detail.step(),
            error: stats().filter_map(|stats| stats.detail.error()).reduce(f64::max),
            scale: stats().map(|stats| stats.scale).filter(|&scale| scale < 1.0).reduce(f64::min),
            late_frames: None,
            load_s: load.as_ref().map(Duration::as_secs_f64),
            fps: 1e3 / frame_ms.mean,
            frame_ms,
            triangles: mean(|stats| stats.triangles as f64).round() as u64,
            draw_calls: mean(|stats| stats.draw_calls.into()),
            gpu_bytes: stats().map(|stats| stats.peak_gpu_bytes).max().unwrap_or_default(),
            client_bytes: frames[0].stats.client_bytes,
        }
    }

    pub fn detail(&self) -> Detail {
        match (self.step, self.error) {
            (Some(step), Some(error)) => Detail::Thinned { step, error },
            (Some(step), None) => Detail::Step(step),
            (None, Some(error)) => Detail::Error(error),
            (None, None) if self.late_frames == Some(self.frames) => Detail::Refining,
            (None, None) => Detail::Resampled,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { mode, frames, load_s, fps, .. } = self;
        let FrameTimes { mean, p50, p95, p99, max } = self.frame_ms;
        let indexed = if self.indexed { " (indexed)" } else { "" };
        let scale = self.scale.map_or(String::new(), |scale| format!(", scale {scale}"));
        writeln!(formatter, "mode        {mode}{indexed}, {}{scale}", self.detail())?;
        if let Some(seconds) = load_s {
            writeln!(formatter, "first frame {seconds:.2} s after the start")?;
        }
        writeln!(formatter, "speed       {fps:.1} FPS over {}", counted(*frames as u64, "frame"))?;
        write!(formatter, "frame time  mean {mean:.2}, p50 {p50:.2}, ")?;
        for (percent, time) in [(95, p95), (99, p99)] {
            if has_percentile(*frames, percent) {
                write!(formatter, "p{percent} {time:.2}, ")?;
            }
        }
        writeln!(formatter, "max {max:.2} ms")?;
        let calls = counted(self.draw_calls.round() as u64, "draw call");
        writeln!(formatter, "a frame     {} triangles, {calls}", grouped(self.triangles))?;
        if let Some(late) = self.late_frames {
            writeln!(formatter, "late frames {late}")?;
        }
        write!(formatter, "GPU memory  {:.1} MB", megabytes(self.gpu_bytes))?;
        if self.client_bytes > 0 {
            write!(formatter, ", and {:.1} MB in client memory", megabytes(self.client_bytes))?;
        }
        Ok(())
    }
}

/// Lines of a label and a text each, lined up like those of a [`Report`].
pub(super) fn labelled(lines: &[(&str, String)]) -> String {
    lines.iter().map(|(label, text)| format!("{label:12}{text}")).collect::<Vec<_>>().join("\n")
}

/// The refreshes of the display that a frame lasts, if that is a small whole number, as when it waits for vsync.
/// A slower frame loses too little to the wait for that to matter.
pub(super) fn refreshes_waited(seconds: f64, hertz: f64) -> Option<u32> {
    let refreshes = seconds * hertz;
    (1..=4).find(|&count| (refreshes - f64::from(count)).abs() < 0.04)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_frame_in_step_with_the_display_waits_for_it() {
        let waited = [240.0, 59.9, 45.0, 30.1, 0.4].map(|fps: f64| refreshes_waited(fps.recip(), 60.0));
        assert_eq!(waited, [None, Some(1), None, Some(2), None]);
    }
}
