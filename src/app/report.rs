//! Timed frames, and the report on them.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use super::flight::{Lens, Pose};
use super::platform::{Canvas, draw_first_land};
use super::progress::noticing_delay;
use crate::lod::Camera;
use crate::memory::MEGABYTE;
use crate::render::{Detail, FrameStats, Mode, RenderError, Renderer};
use crate::terrain::Wait;

#[derive(Clone, Copy)]
pub(super) struct TimedFrame {
    pub time: Duration,
    pub stats: FrameStats,
}

impl TimedFrame {
    /// Draws a frame, and stops the clock when the GPU has finished it and it has been shown.
    pub fn draw(
        canvas: &mut dyn Canvas,
        renderer: &mut Renderer,
        shot: (Pose, Lens),
        wait: Wait,
    ) -> Result<Self> {
        Self::of(canvas, renderer, shot, wait, |canvas, renderer, camera| canvas.draw(renderer, camera, wait))
    }

    fn of(
        canvas: &mut dyn Canvas,
        renderer: &mut Renderer,
        (pose, lens): (Pose, Lens),
        wait: Wait,
        draw: impl FnOnce(&dyn Canvas, &mut Renderer, &Camera) -> Result<FrameStats>,
    ) -> Result<Self> {
        let start = Instant::now();
        let camera = lens.camera(pose, renderer.land(), canvas.size().max(glam::UVec2::ONE), wait);
        let camera = camera.clipped_to_water(renderer.settings().look.water);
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
        shot: (Pose, Lens),
        wait: Wait,
    ) -> Result<Self> {
        const SLOW: &str =
            "still building the first frame, up to the size of --gpu-budget; a larger --error is quicker";
        match renderer.land().is_streamed() && renderer.settings().mode.has_levels() {
            _ if wait == Wait::Never => Self::of(canvas, renderer, shot, wait, draw_first_land),
            true => noticing_delay(SLOW, || Self::draw(canvas, renderer, shot, wait)),
            false => Self::draw(canvas, renderer, shot, wait),
        }
    }

    pub fn milliseconds(&self) -> f64 {
        self.time.as_secs_f64() * 1e3
    }
}

/// The field names are those of the JSON, which is a contract.
#[derive(Serialize)]
pub(super) struct Report {
    pub mode: String,
    pub renderer: String,
    pub gl_version: String,
    pub window: [u32; 2],
    pub frames: usize,
    pub step: Option<u32>,
    pub error: Option<f64>,
    /// Missing only if no frame was complete.
    pub load_s: Option<f64>,
    pub fps: f64,
    pub frame_ms: FrameTimes,
    pub triangles: u64,
    pub draw_calls: f64,
    pub gpu_bytes: u64,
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
    /// Percentiles are by nearest rank, so each is the time of a real frame.
    fn of(mut times: Vec<f64>) -> Self {
        times.sort_by(f64::total_cmp);
        let percentile = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1];
        let mean = times.iter().sum::<f64>() / times.len() as f64;
        Self { mean, p50: percentile(50), p95: percentile(95), p99: percentile(99), max: percentile(100) }
    }
}

impl Report {
    /// `frames` must not be empty.
    pub fn new(mode: Mode, canvas: &dyn Canvas, load: Option<Duration>, frames: &[TimedFrame]) -> Self {
        let stats = || frames.iter().map(|frame| frame.stats);
        let mean = |of: fn(FrameStats) -> f64| stats().map(of).sum::<f64>() / frames.len() as f64;
        let frame_ms = FrameTimes::of(frames.iter().map(TimedFrame::milliseconds).collect());
        let device = canvas.gpu().capabilities();
        Self {
            mode: mode.to_string(),
            renderer: device.renderer.clone(),
            gl_version: device.version.clone(),
            window: canvas.size().to_array(),
            frames: frames.len(),
            step: frames[0].stats.detail.step(),
            error: stats().filter_map(|stats| stats.detail.error()).reduce(f64::max),
            late_frames: None,
            load_s: load.as_ref().map(Duration::as_secs_f64),
            fps: 1e3 / frame_ms.mean,
            frame_ms,
            triangles: mean(|stats| stats.triangles as f64).round() as u64,
            draw_calls: mean(|stats| stats.draw_calls.into()),
            gpu_bytes: stats().map(|stats| stats.peak_gpu_bytes).max().unwrap_or_default(),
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
        let Self { mode, renderer, gl_version, window: [width, height], frames, load_s, fps, .. } = self;
        let FrameTimes { mean, p50, p95, p99, max } = self.frame_ms;
        writeln!(formatter, "device      {renderer}, {gl_version}")?;
        writeln!(formatter, "mode        {mode}, {}, {width}x{height}", self.detail())?;
        if let Some(seconds) = load_s {
            writeln!(formatter, "first frame {seconds:.2} s after the start")?;
        }
        writeln!(
            formatter,
            "speed       {fps:.1} FPS over {frames} frame{}",
            if *frames == 1 { "" } else { "s" }
        )?;
        writeln!(
            formatter,
            "frame time  mean {mean:.2}, p50 {p50:.2}, p95 {p95:.2}, p99 {p99:.2}, max {max:.2} ms"
        )?;
        writeln!(
            formatter,
            "a frame     {} triangles, {:.0} draw calls",
            grouped(self.triangles),
            self.draw_calls
        )?;
        if let Some(late) = self.late_frames {
            writeln!(formatter, "late frames {late}")?;
        }
        write!(formatter, "GPU memory  {:.1} MB", megabytes(self.gpu_bytes))
    }
}

/// The refreshes of the display that a frame lasts, if that is a small whole number, as when it waits for vsync.
/// A slower frame loses too little to the wait for that to matter.
pub(super) fn refreshes_waited(seconds: f64, hertz: f64) -> Option<u32> {
    let refreshes = seconds * hertz;
    (1..=4).find(|&count| (refreshes - f64::from(count)).abs() < 0.04)
}

pub(super) fn megabytes(bytes: u64) -> f64 {
    bytes as f64 / MEGABYTE as f64
}

/// With commas between the thousands.
pub(super) fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let FrameTimes { mean, p50, p95, p99, max } =
            FrameTimes::of((1..=200).rev().map(f64::from).collect());
        assert_eq!([mean, p50, p95, p99, max], [100.5, 100.0, 190.0, 198.0, 200.0]);
        assert_eq!(FrameTimes::of(vec![7.0]).p50, 7.0);
    }

    #[test]
    fn only_a_frame_in_step_with_the_display_waits_for_it() {
        let waited = [240.0, 59.9, 45.0, 30.1, 0.4].map(|fps: f64| refreshes_waited(fps.recip(), 60.0));
        assert_eq!(waited, [None, Some(1), None, Some(2), None]);
    }

    #[test]
    fn thousands_are_grouped() {
        assert_eq!([0, 999, 1000, 8_388_008].map(grouped), ["0", "999", "1,000", "8,388,008"]);
    }
}
