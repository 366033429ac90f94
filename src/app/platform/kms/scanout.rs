//! Putting finished frames on the display, by page flips.
//!
//! A flip takes effect at the next refresh, and only one can be under way. The next frame is drawn meanwhile, and
//! with vsync it then waits its turn. Without, it replaces any frame that is waiting, so the picture never tears.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use drm::buffer::{self, Buffer as _};
use drm::control::{Device, Mode, PageFlipFlags, framebuffer};
use rustix::event::{PollFd, PollFlags, poll};

use super::card::Head;
use super::egl::Swapchain;
use super::gbm::Buffer;

/// A flip that takes longer is left to end in its own time.
const LONGEST_FLIP: Duration = Duration::from_secs(1);

pub(super) struct Scanout {
    pub swapchain: Swapchain,
    head: Head,
    mode: Mode,
    /// The card's names for the swapchain's buffers. It forgets them when it is closed.
    framebuffers: HashMap<buffer::Handle, framebuffer::Handle>,
    shown: Option<Buffer>,
    flipping: Option<(Buffer, Instant)>,
    waiting: Option<Buffer>,
}

impl Scanout {
    /// The first frame sets the mode.
    pub fn new(swapchain: Swapchain, head: Head, mode: Mode) -> Self {
        Self {
            swapchain,
            head,
            mode,
            framebuffers: HashMap::new(),
            shown: None,
            flipping: None,
            waiting: None,
        }
    }

    pub fn present(&mut self, vsync: bool) -> Result<()> {
        let overtaken = self.waiting.replace(self.swapchain.finish()?);
        self.release(overtaken);
        // A flip that has missed a refresh is waiting for the GPU, and running ahead of that only wastes frames.
        let is_late = |since: Instant| since.elapsed().as_secs_f64() * f64::from(self.mode.vrefresh()) > 1.0;
        let waits = vsync || self.flipping.as_ref().is_some_and(|&(_, since)| is_late(since));
        self.advance(if waits { LONGEST_FLIP } else { Duration::ZERO })
    }

    /// Starts to show the frame that is waiting, if the flip before it ends in time.
    pub fn advance(&mut self, timeout: Duration) -> Result<()> {
        self.await_flip(timeout)?;
        let Some(buffer) = self.waiting.take_if(|_| self.flipping.is_none()) else { return Ok(()) };
        let Head { card, connector, crtc } = &self.head;
        let framebuffer = match self.framebuffers.get(&buffer.handle()) {
            Some(&known) => known,
            None => card.add_framebuffer(&buffer, 24, 32)?,
        };
        self.framebuffers.insert(buffer.handle(), framebuffer);
        if self.shown.is_none() {
            card.set_crtc(crtc.handle(), Some(framebuffer), (0, 0), &[connector.handle()], Some(self.mode))?;
            self.shown = Some(buffer);
        } else {
            card.page_flip(crtc.handle(), framebuffer, PageFlipFlags::EVENT, None)?;
            self.flipping = Some((buffer, Instant::now()));
        }
        Ok(())
    }

    fn await_flip(&mut self, timeout: Duration) -> Result<()> {
        let card = &self.head.card;
        let timeout = timeout.try_into()?;
        let has_event = || poll(&mut [PollFd::new(card, PollFlags::IN)], Some(&timeout));
        if self.flipping.is_some() && rustix::io::retry_on_intr(has_event)? > 0 {
            // The end of the flip is the only event that was asked for.
            card.receive_events()?;
            let hidden = std::mem::replace(&mut self.shown, self.flipping.take().map(|(buffer, _)| buffer));
            self.release(hidden);
        }
        Ok(())
    }

    fn release(&self, buffer: Option<Buffer>) {
        if let Some(buffer) = buffer {
            // SAFETY: every buffer here came from this swapchain.
            unsafe { self.swapchain.release(buffer) };
        }
    }
}

/// Gives back the picture that was there. If the process is killed, the kernel brings the console back itself.
impl Drop for Scanout {
    fn drop(&mut self) {
        let _ = self.await_flip(LONGEST_FLIP);
        let Head { card, connector, crtc } = &self.head;
        let connectors = &[connector.handle()][..usize::from(crtc.mode().is_some())];
        let _ = card.set_crtc(crtc.handle(), crtc.framebuffer(), crtc.position(), connectors, crtc.mode());
    }
}
