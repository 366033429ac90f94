//! The connection to the display server. winit panics when that is missing or lost, and here it gives errors.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};
use winit::window::WindowId;

use crate::app::platform::context::or_headless;
use crate::app::platform::events::Event;
#[cfg(target_os = "linux")]
use crate::app::platform::input::Listener;

const LOST: &str = "the display closed the connection";

pub(super) struct Connection {
    /// A window works without them.
    #[cfg(target_os = "linux")]
    _gamepads: Option<Listener>,
    event_loop: EventLoop<Event>,
}

pub(super) enum Incoming {
    Window(WindowEvent),
    Gamepad(Event),
}

impl Connection {
    pub fn open() -> Result<Self> {
        let libraries = "sudo apt install libxkbcommon-x11-0 libxcursor1 libxi6";
        let event_loop = match guarded(|| EventLoop::with_user_event().build()) {
            Ok(Ok(event_loop)) => event_loop,
            _ if !cfg!(target_os = "linux") => bail!("the display cannot be reached"),
            _ => bail!(
                "the display cannot be reached, or its libraries are missing ({libraries}){}",
                or_headless()
            ),
        };
        Ok(Self {
            #[cfg(target_os = "linux")]
            _gamepads: {
                let proxy = event_loop.create_proxy();
                Listener::hear_gamepads(move |event| _ = proxy.send_event(event)).ok()
            },
            event_loop,
        })
    }

    /// Runs `open` once the system allows windows to be made.
    pub fn when_ready<T>(&mut self, mut open: impl FnMut(&ActiveEventLoop) -> T) -> Result<T> {
        let mut opened = None;
        loop {
            self.pump(Duration::ZERO, |event_loop| opened = Some(open(event_loop)), |_| ())?;
            if let Some(opened) = opened {
                return Ok(opened);
            }
        }
    }

    /// Hands over what has happened, waiting up to `timeout` for something to.
    pub fn receive(&mut self, timeout: Duration, event: impl FnMut(Incoming)) -> Result<()> {
        self.pump(timeout, |_| (), event)
    }

    fn pump(
        &mut self,
        timeout: Duration,
        resumed: impl FnMut(&ActiveEventLoop),
        event: impl FnMut(Incoming),
    ) -> Result<()> {
        let status =
            guarded(|| self.event_loop.pump_app_events(Some(timeout), &mut Handler { resumed, event }))?;
        ensure!(matches!(status, PumpStatus::Continue), LOST);
        Ok(())
    }
}

/// Makes a call into winit that talks to the server.
pub(super) fn guarded<T>(call: impl FnOnce() -> T) -> Result<T> {
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                report(panic);
            }
        }));
    });
    let was_guarded = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(call));
    IS_GUARDED.set(was_guarded);
    result.map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        anyhow!("the display failed or was lost ({})", cause.unwrap_or("no cause was given"))
    })
}

/// Turns winit's callbacks into two closures.
struct Handler<R, E> {
    resumed: R,
    event: E,
}

impl<R: FnMut(&ActiveEventLoop), E: FnMut(Incoming)> ApplicationHandler<Event> for Handler<R, E> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        (self.resumed)(event_loop);
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        (self.event)(Incoming::Window(event));
    }

    fn user_event(&mut self, _: &ActiveEventLoop, event: Event) {
        (self.event)(Incoming::Gamepad(event));
    }
}
