//! The devices in `/dev/input`, as they come and go.

use std::collections::HashSet;
use std::io::{self, ErrorKind, PipeReader};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::DirEntryExt;
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

use super::device::{Claim, Device};
use super::seat::Seat;
use crate::app::platform::events::Event;

const FOLDER: &str = "/dev/input";

pub(super) struct Devices {
    pub claim: Claim,
    /// Gamepads alone need none.
    seat: Option<Seat>,
    /// Each with the inode of its file, which tells it from a later device of the same name.
    open: Vec<(u64, Device)>,
    unwanted: HashSet<u64>,
    changes: OwnedFd,
}

impl Devices {
    pub fn new(claim: Claim, seat: Option<Seat>) -> io::Result<Self> {
        let changes = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        // The folder exists only while some device does.
        inotify::add_watch(&changes, "/dev", WatchFlags::CREATE)?;
        Ok(Self { claim, seat, open: Vec::new(), unwanted: HashSet::new(), changes })
    }

    /// Opens the devices that are new. Returns whether any was refused for lack of permission.
    pub fn scan(&mut self) -> bool {
        // A new file gets its permissions a moment after it appears.
        let _ = inotify::add_watch(&self.changes, FOLDER, WatchFlags::CREATE | WatchFlags::ATTRIB);
        let entries = std::fs::read_dir(FOLDER).into_iter().flatten().flatten();
        let mut is_denied = false;
        for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("event")) {
            let inode = entry.ino();
            if self.unwanted.contains(&inode) || self.open.iter().any(|(known, _)| *known == inode) {
                continue;
            }
            match Device::open(&entry.path(), self.claim) {
                Ok(Some(device)) => self.open.push((inode, device)),
                Ok(None) => _ = self.unwanted.insert(inode),
                Err(error) => is_denied |= error.kind() == ErrorKind::PermissionDenied,
            }
        }
        is_denied
    }

    pub fn has_only_gamepads(&self) -> bool {
        self.open.iter().all(|(_, device)| device.is_gamepad())
    }

    /// Waits for something to happen. `None` once `stop` can be read.
    pub fn next_events(&mut self, stop: &PipeReader) -> Option<Vec<Event>> {
        let files = [stop.as_fd(), self.changes.as_fd()].into_iter();
        let files = files.chain(self.open.iter().map(|(_, device)| device.as_fd()));
        let mut files = Vec::from_iter(files.map(|file| PollFd::from_borrowed_fd(file, PollFlags::IN)));
        rustix::io::retry_on_intr(|| poll(&mut files, None)).ok()?;
        let is_ready = Vec::from_iter(files.iter().map(|file| !file.revents().is_empty()));
        let &[false, has_changed, ref devices @ ..] = &is_ready[..] else { return None };

        let mut events = Vec::new();
        let mut is_ready = devices.iter();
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
    pub fn let_keys_up(&mut self) {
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
