//! The cards in `/dev/dri`, and what is plugged into them.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use drm::Device;
use drm::control::{self, Device as _, ModeFlags, ModeTypeFlags, connector, crtc};
use glam::UVec2;

use super::choice::{Output, VideoMode, choose_output};
use crate::app::platform::context::or_headless;

pub(super) struct Card(File);

/// An output that this process may show pictures on.
pub(super) struct Head {
    pub card: Card,
    pub connector: connector::Info,
    /// The part of the card that feeds the connector, as it was found.
    pub crtc: crtc::Info,
}

impl Head {
    pub fn find(name: Option<&str>) -> Result<Self> {
        let entries = fs::read_dir("/dev/dri").into_iter().flatten().flatten();
        let cards = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("card"));
        let mut paths = Vec::from_iter(cards.map(|entry| entry.path()));
        paths.sort();
        let mut cards = Vec::from_iter(paths.iter().map(|path| Card::open(path)));
        let outputs = cards.iter().map(|card| match card {
            Ok((_, connectors)) => Ok(connectors.iter().map(describe).collect()),
            Err(error) => Err(error.kind().into()),
        });
        let chosen = choose_output(&Vec::from_iter(outputs), name)?;
        let (card, mut connectors) = cards.swap_remove(chosen.card)?;
        let connector = connectors.swap_remove(chosen.output);
        ensure!(
            card.is_master(),
            "another program has the screen; stop it (for a desktop: sudo systemctl stop display-manager), \
             or start drumlin from that desktop{}",
            or_headless()
        );
        let crtc = card.crtc_for(&connector).with_context(|| format!("the card cannot drive {connector}"))?;
        Ok(Self { card, connector, crtc })
    }
}

impl Card {
    fn open(path: &Path) -> io::Result<(Self, Vec<connector::Info>)> {
        let card = Self(File::options().read(true).write(true).open(path)?);
        // Whatever a card that only renders answers, it must not be taken for a lack of permission.
        let resources = card.resource_handles().map_err(|_| ErrorKind::Unsupported)?;
        let connectors = resources.connectors().iter().flat_map(|&handle| card.get_connector(handle, true));
        let connectors = connectors.collect();
        Ok((card, connectors))
    }

    /// The first program to open a card is its master. As in `drmIsMaster`, this tries a call that only that may make.
    #[expect(deprecated, reason = "no other such call is harmless and needs no root")]
    fn is_master(&self) -> bool {
        let vouched = self.generate_auth_token().and_then(|token| self.authenticate_auth_token(token));
        !vouched.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
    }

    /// The one that feeds it now, or else any that can, an idle one first.
    fn crtc_for(&self, connector: &connector::Info) -> Option<crtc::Info> {
        let current = connector.current_encoder().and_then(|encoder| self.get_encoder(encoder).ok()?.crtc());
        let resources = self.resource_handles().ok()?;
        let encoders = connector.encoders().iter().flat_map(|&encoder| self.get_encoder(encoder));
        let possible = encoders.flat_map(|encoder| resources.filter_crtcs(encoder.possible_crtcs()));
        let crtcs = possible.flat_map(|crtc| self.get_crtc(crtc));
        crtcs.min_by_key(|crtc| (Some(crtc.handle()) != current, crtc.mode().is_some()))
    }
}

pub(super) fn describe(connector: &connector::Info) -> Output {
    let mode = |mode: &control::Mode| VideoMode {
        size: UVec2::new(mode.size().0.into(), mode.size().1.into()),
        hertz: if mode.vrefresh() > 0 { mode.vrefresh() } else { 60 },
        is_forced: mode.mode_type().contains(ModeTypeFlags::USERDEF),
        is_preferred: mode.mode_type().contains(ModeTypeFlags::PREFERRED),
        is_interlaced: mode.flags().contains(ModeFlags::INTERLACE),
    };
    Output {
        name: connector.to_string(),
        is_connected: connector.state() == connector::State::Connected,
        modes: connector.modes().iter().map(mode).collect(),
    }
}

impl AsFd for Card {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Device for Card {}

impl control::Device for Card {}
