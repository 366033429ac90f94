//! The thread that finds devices as they are plugged in, and reads them. However long a frame takes, it misses
//! no event and leaves no new keyboard to the shell.

use std::collections::HashSet;
use std::io::{self, ErrorKind, PipeReader, PipeWriter};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::DirEntryExt;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use rustix::process::{self, Signal};
use rustix::termios::{self, QueueSelector};

use super::device::Device;
use super::seat::Seat;
use crate::app::platform::context::join_group;
use crate::app::platform::events::{Event, Key};

const FOLDER: &str = "/dev/input";

/// Dropping it gives the devices back.
pub(crate) struct Listener {
    /// Closing the pipe stops the thread.
    running: Option<(PipeWriter, JoinHandle<()>)>,
}

impl Listener {
    /// Hears gamepads, and leaves the rest to the desktop.
    pub fn hear_gamepads(deliver: impl FnMut(Event) + Send + 'static) -> io::Result<Self> {
        Self::spawn(Devices::new(None)?, false, deliver)
    }

    /// Takes every device from the console. If it `interrupts`, Ctrl+C raises SIGINT as it does there.
    pub fn take_all(
        seat: Seat,
        interrupts: bool,
        deliver: impl FnMut(Event) + Send + 'static,
    ) -> Result<Self> {
        let mut devices = Devices::new(Some(seat))?;
        // A gamepad may be open to a user when nothing else is.
        let is_denied = devices.scan() && devices.open.iter().all(|(_, device)| device.is_gamepad());
        ensure!(!is_denied, "you may not read the keyboard and the mouse; {}", join_group("input"));
        discard_typed_keys();
        Ok(Self::spawn(devices, interrupts, deliver)?)
    }

    fn spawn(
        mut devices: Devices,
        interrupts: bool,
        mut deliver: impl FnMut(Event) + Send + 'static,
    ) -> io::Result<Self> {
        let (stop, keep_going) = io::pipe()?;
        let is_interrupt = move |event: &Event| {
            interrupts
                && matches!(event, Event::KeyDown(key) if key.modifiers.control && key.symbol == Key::Character('c'))
        };
        let thread = thread::Builder::new().name("input".into()).spawn(move || {
            devices.scan();
            while let Some(events) = devices.next_events(&stop) {
                if events.iter().any(is_interrupt) {
                    devices.let_keys_up();
                    let _ = process::kill_process(process::getpid(), Signal::INT);
                    // In case the signal is ignored, as in a script's background job.
                    deliver(Event::FocusLost);
                    deliver(Event::Close);
                } else {
                    events.into_iter().for_each(&mut deliver);
                }
            }
            devices.let_keys_up();
        })?;
        Ok(Self { running: Some((keep_going, thread)) })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Some((keep_going, thread)) = self.running.take() {
            drop(keep_going);
            let _ = thread.join();
        }
    }
}

struct Devices {
    /// Without one, only gamepads are opened, and none is grabbed.
    seat: Option<Seat>,
    /// Each with the inode of its file, which tells it from a later device of the same name.
    open: Vec<(u64, Device)>,
    unwanted: HashSet<u64>,
    changes: OwnedFd,
}

impl Devices {
    fn new(seat: Option<Seat>) -> io::Result<Self> {
        let changes = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        // The folder exists only while some device does.
        inotify::add_watch(&changes, "/dev", WatchFlags::CREATE)?;
        Ok(Self { seat, open: Vec::new(), unwanted: HashSet::new(), changes })
    }

    /// Opens the devices that are new. Returns whether any was refused for lack of permission.
    fn scan(&mut self) -> bool {
        // A new file gets its permissions a moment after it appears.
        let _ = inotify::add_watch(&self.changes, FOLDER, WatchFlags::CREATE | WatchFlags::ATTRIB);
        let entries = std::fs::read_dir(FOLDER).into_iter().flatten().flatten();
        let mut is_denied = false;
        for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("event")) {
            let inode = entry.ino();
            if self.unwanted.contains(&inode) || self.open.iter().any(|(known, _)| *known == inode) {
                continue;
            }
            match Device::open(&entry.path(), self.seat.is_some()) {
                Ok(Some(device)) => self.open.push((inode, device)),
                Ok(None) => _ = self.unwanted.insert(inode),
                Err(error) => is_denied |= error.kind() == ErrorKind::PermissionDenied,
            }
        }
        is_denied
    }

    /// Waits for something to happen. `None` once the other end of `stop` is closed.
    fn next_events(&mut self, stop: &PipeReader) -> Option<Vec<Event>> {
        let files = [stop.as_fd(), self.changes.as_fd()].into_iter();
        let files = files.chain(self.open.iter().map(|(_, device)| device.as_fd()));
        let mut files = Vec::from_iter(files.map(|file| PollFd::from_borrowed_fd(file, PollFlags::IN)));
        rustix::io::retry_on_intr(|| poll(&mut files, None)).ok()?;
        let is_ready = Vec::from_iter(files.iter().map(|file| !file.revents().is_empty()));
        let &[false, has_changed, ref devices @ ..] = &is_ready[..] else { return None };

        let (mut events, mut is_ready) = (Vec::new(), devices.iter());
        self.open.retain_mut(|(_, device)| {
            is_ready.next() != Some(&true) || device.read(self.seat.as_mut(), &mut events)
        });
        if has_changed {
            let mut buffer = [MaybeUninit::uninit(); 1024];
            let mut changes = inotify::Reader::new(&self.changes, &mut buffer);
            while changes.next().is_ok() {}
            self.scan();
        }
        Some(events)
    }

    /// A key that is still down when its keyboard goes back to the console would repeat there.
    fn let_keys_up(&mut self) {
        const LONGEST_WAIT: Duration = Duration::from_millis(500);
        let start = Instant::now();
        for (_, device) in self.open.iter_mut().filter(|(_, device)| !device.is_gamepad()) {
            while !device.held_keys().is_empty() && start.elapsed() < LONGEST_WAIT {
                thread::sleep(Duration::from_millis(10));
            }
            device.release_keys();
        }
    }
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
