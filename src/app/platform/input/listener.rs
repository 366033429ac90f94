//! The thread that finds devices as they are plugged in, and reads them. However long a frame takes, it misses
//! no event and leaves no new keyboard to the shell.

use std::io::{self, PipeWriter, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{self, JoinHandle};

use anyhow::{Result, ensure};
use rustix::process;
use rustix::termios::{self, QueueSelector};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use super::device::Claim;
use super::devices::Devices;
use super::seat::Seat;
use crate::app::platform::context::join_group;
use crate::app::platform::events::{Event, Key};

/// Dropping it gives the devices back.
pub(crate) struct Listener {
    /// A byte in the pipe stops the thread.
    stop: PipeWriter,
    thread: Option<JoinHandle<()>>,
}

impl Listener {
    /// Hears gamepads, and leaves the rest to the desktop.
    pub fn hear_gamepads(deliver: impl FnMut(Event) + Send + 'static) -> io::Result<Self> {
        Self::spawn(Devices::new(Claim::Gamepads, None)?, deliver)
    }

    /// Takes the devices from the console. Except in a kiosk, Ctrl+C ends the process as it does there.
    pub fn take_all(seat: Seat, kiosk: bool, deliver: impl FnMut(Event) + Send + 'static) -> Result<Self> {
        let mut devices = Devices::new(if kiosk { Claim::Kiosk } else { Claim::Console }, Some(seat))?;
        // A gamepad may be open to a user when nothing else is.
        let is_denied = devices.scan() && devices.has_only_gamepads();
        ensure!(!is_denied, "you may not read the keyboard and the mouse; {}", join_group("input"));
        discard_typed_keys();
        Ok(Self::spawn(devices, deliver)?)
    }

    fn spawn(mut devices: Devices, mut deliver: impl FnMut(Event) + Send + 'static) -> io::Result<Self> {
        let (stopped, stop) = io::pipe()?;
        // SIGINT and SIGTERM end the process as usual, but only once no key is left repeating into the shell.
        let caught = Arc::new(AtomicUsize::new(0));
        let has_ended = Arc::new(AtomicBool::new(false));
        if devices.claim != Claim::Gamepads {
            for signal in [SIGINT, SIGTERM] {
                flag::register_conditional_default(signal, Arc::clone(&has_ended))?;
                flag::register_usize(signal, Arc::clone(&caught), signal as usize)?;
                low_level::pipe::register(signal, stop.try_clone()?)?;
            }
        }
        let thread = thread::Builder::new().name("input".into()).spawn(move || {
            devices.scan();
            while let Some(events) = devices.next_events(&stopped) {
                if devices.claim == Claim::Console && events.iter().any(is_control_c) {
                    let _ = low_level::raise(SIGINT);
                }
                events.into_iter().for_each(&mut deliver);
            }
            devices.let_keys_up();
            has_ended.store(true, Ordering::SeqCst);
            if let signal @ 1.. = caught.load(Ordering::SeqCst) {
                let _ = low_level::emulate_default_handler(signal as i32);
            }
        })?;
        Ok(Self { stop, thread: Some(thread) })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = self.stop.write_all(&[0]);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn is_control_c(event: &Event) -> bool {
    matches!(event, Event::KeyDown(key) if key.modifiers.control && key.symbol == Key::Character('c'))
}

/// What was typed at this console while the map loaded was meant for the viewer, and not for the shell.
fn discard_typed_keys() {
    const CONSOLE_MAJOR: u32 = 4;
    let terminal = io::stdin();
    let is_console = rustix::fs::fstat(&terminal).is_ok_and(|file| {
        rustix::fs::major(file.st_rdev) == CONSOLE_MAJOR && rustix::fs::minor(file.st_rdev) < 64
    });
    // A background job that tried would be stopped.
    if is_console && termios::tcgetpgrp(&terminal) == Ok(process::getpgrp()) {
        let _ = termios::tcflush(&terminal, QueueSelector::IFlush);
    }
}
