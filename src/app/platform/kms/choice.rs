//! Which card, output and mode to take.

use std::cmp::Reverse;
use std::io::{self, ErrorKind};

use anyhow::{Context, Result, anyhow};
use glam::UVec2;

use crate::app::platform::context::{join_group, or_headless};

/// A card's connector.
pub(super) struct Output {
    pub name: String,
    /// False also where the card cannot tell, as with composite video. Such an output still has modes.
    pub is_connected: bool,
    pub modes: Vec<VideoMode>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct VideoMode {
    pub size: UVec2,
    pub hertz: u32,
    /// Whether the user named it with `video=` on the kernel's command line.
    pub is_forced: bool,
    pub is_preferred: bool,
    pub is_interlaced: bool,
}

/// An output, by its card's place in a list and its own place among that card's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct OutputIndex {
    pub card: usize,
    pub output: usize,
}

/// Prefers an output that is connected. A card that can only render has an error, or no outputs.
pub(super) fn choose_output(cards: &[io::Result<Vec<Output>>], name: Option<&str>) -> Result<OutputIndex> {
    let outputs = cards.iter().enumerate().flat_map(|(card, outputs)| {
        outputs
            .iter()
            .flatten()
            .enumerate()
            .map(move |(index, output)| (OutputIndex { card, output: index }, output))
    });
    let (usable, unused): (Vec<_>, Vec<_>) = outputs.partition(|(_, output)| !output.modes.is_empty());
    let named =
        usable.iter().filter(|(_, output)| name.is_none_or(|name| output.name.eq_ignore_ascii_case(name)));
    if let Some((indices, _)) = named.min_by_key(|(_, output)| !output.is_connected) {
        return Ok(*indices);
    }
    let names = |outputs: &[(_, &Output)]| {
        Vec::from_iter(outputs.iter().map(|(_, output)| output.name.as_str())).join(" or ")
    };
    let is_denied =
        |card: &io::Result<_>| card.as_ref().is_err_and(|why| why.kind() == ErrorKind::PermissionDenied);
    Err(match name {
        _ if cards.iter().any(is_denied) => anyhow!("you may not use the screen; {}", join_group("video")),
        Some(name) if !usable.is_empty() => {
            anyhow!("no screen is attached to {name}; give --output {}", names(&usable))
        }
        _ if !unused.is_empty() => {
            anyhow!(
                "no screen is attached; plug one into {} and switch it on{}",
                names(&unused),
                or_headless()
            )
        }
        _ => anyhow!(
            "there is no display server, and no card in /dev/dri that can drive a screen \
             (a Raspberry Pi needs dtoverlay=vc4-kms-v3d in config.txt){}",
            or_headless()
        ),
    })
}

/// What speaks against a mode, the gravest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Drawbacks {
    /// A forced mode may be the only one that the panel can show.
    is_not_forced: bool,
    is_stretched: bool,
    /// The mode's pixels, if they are more than the GPU can fill.
    excess: u32,
    is_not_preferred: bool,
    is_interlaced: bool,
    fewer_pixels: Reverse<u32>,
    hertz_from_60: u32,
}

/// The index of a mode of the size `asked`, or else of the forced one. Failing that it is the preferred one, or the
/// largest of its shape that is no larger than `most`. Sizes count either way round, since a panel may be mounted on
/// its side.
pub(super) fn choose_mode(output: &Output, asked: Option<UVec2>, most: Option<UVec2>) -> Result<usize> {
    let landscape = |size: UVec2| UVec2::new(size.max_element(), size.min_element());
    let aspect = |mode: &VideoMode| f64::from(mode.size.x) / f64::from(mode.size.y);
    let native = output.modes.iter().max_by_key(|mode| (mode.is_preferred, mode.size.element_product()));
    let drawbacks = |mode: &VideoMode| {
        let pixels = mode.size.element_product();
        let is_too_large = most.is_some_and(|most| landscape(mode.size).cmpgt(most).any());
        let is_stretched = native.is_some_and(|native| (aspect(mode) / aspect(native) - 1.0).abs() > 0.02);
        // The preferred mode is the sharpest, so it is not left to save under a tenth.
        let cost = if mode.is_preferred { pixels / 10 * 9 } else { pixels };
        Drawbacks {
            is_not_forced: !mode.is_forced,
            is_stretched,
            excess: if is_too_large { cost } else { 0 },
            is_not_preferred: !mode.is_preferred,
            is_interlaced: mode.is_interlaced,
            fewer_pixels: Reverse(pixels),
            hertz_from_60: mode.hertz.abs_diff(60),
        }
    };
    let candidates = output.modes.iter().enumerate();
    let candidates =
        candidates.filter(|(_, mode)| asked.is_none_or(|asked| landscape(asked) == landscape(mode.size)));
    candidates.min_by_key(|(_, mode)| drawbacks(mode)).map(|(index, _)| index).with_context(|| {
        let mut sizes = Vec::from_iter(output.modes.iter().map(|mode| mode.size.to_array()));
        sizes.sort();
        sizes.dedup();
        let sizes = Vec::from_iter(sizes.iter().map(|[width, height]| format!("{width}x{height}")));
        format!(
            "{} has no mode of that size; leave --window out, or give {}{}",
            output.name,
            sizes.join(", "),
            or_headless()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each mode is as `1920x1080@60`, and then `*` if it is preferred, `!` if forced and `i` if interlaced.
    fn output(name: &str, modes: &str) -> Output {
        let mode = |text: &str| {
            let numbers = text.split(['x', '@', '*', '!', 'i']).flat_map(str::parse).collect::<Vec<u32>>();
            VideoMode {
                size: UVec2::from_slice(&numbers),
                hertz: numbers[2],
                is_forced: text.contains('!'),
                is_preferred: text.contains('*'),
                is_interlaced: text.contains('i'),
            }
        };
        let modes: Vec<_> = modes.split_whitespace().map(mode).collect();
        Output { name: name.into(), is_connected: !modes.is_empty(), modes }
    }

    fn refusal(cards: &[io::Result<Vec<Output>>], name: Option<&str>) -> String {
        choose_output(cards, name).unwrap_err().to_string()
    }

    #[test]
    fn the_card_that_can_display_is_found_whatever_its_number() {
        let composite = Output { is_connected: false, ..output("Composite-1", "720x480@60i") };
        let mut cards = vec![
            Err(ErrorKind::Unsupported.into()),
            Ok(vec![composite, output("HDMI-A-1", ""), output("HDMI-A-2", "1920x1080@60*")]),
            Ok(vec![output("DSI-1", "800x480@60*")]),
        ];
        assert_eq!(choose_output(&cards, None).unwrap(), OutputIndex { card: 1, output: 2 });
        assert_eq!(choose_output(&cards, Some("dsi-1")).unwrap(), OutputIndex { card: 2, output: 0 });
        assert!(refusal(&cards, Some("HDMI-A-1")).ends_with("--output Composite-1 or HDMI-A-2 or DSI-1"));
        cards[1].as_mut().unwrap().pop();
        assert_eq!(choose_output(&cards, None).unwrap(), OutputIndex { card: 2, output: 0 });
        assert_eq!(choose_output(&cards[..2], None).unwrap(), OutputIndex { card: 1, output: 0 });
    }

    #[test]
    fn each_refusal_names_its_remedy() {
        let unplugged = || Ok(vec![output("HDMI-A-1", "")]);
        assert!(refusal(&[], None).contains("no display server"));
        assert!(refusal(&[Ok(vec![])], None).contains("dtoverlay"));
        assert!(refusal(&[unplugged()], None).contains("plug one into HDMI-A-1"));
        assert!(refusal(&[unplugged(), Err(ErrorKind::PermissionDenied.into())], None).contains("-aG video"));
    }

    #[test]
    fn the_mode_is_the_preferred_one_or_the_most_like_it_that_the_gpu_can_fill() {
        const TELEVISION: &str = "4096x2160@60 3840x2160@30* 1920x1080@120 1920x1080@60i 1920x1080@60 \
                                  1920x1080@24 1280x1024@60 1280x720@50 1280x720@60 720x576@50";
        let pi3 = Some(UVec2::new(1280, 720));
        let pi4 = Some(UVec2::new(1920, 1080));
        for (modes, asked, most, chosen) in [
            (TELEVISION, None, None, "3840x2160@30*"),
            (TELEVISION, None, pi4, "1920x1080@60"),
            (TELEVISION, None, pi3, "1280x720@60"),
            (TELEVISION, pi4, pi3, "1920x1080@60"),
            ("1920x1080@60 1024x600@43*", None, pi4, "1024x600@43*"),
            ("1600x1200@60* 1280x720@60 800x600@60", None, pi3, "800x600@60"),
            ("720x1280@60* 360x640@60", None, pi3, "720x1280@60*"),
            ("720x1280@60* 360x640@60", Some(UVec2::new(640, 360)), None, "360x640@60"),
            ("2560x1600@60* 1920x1200@60", None, pi3, "1920x1200@60"),
            ("800x600@60 1024x768@60", None, None, "1024x768@60"),
        ] {
            let index = choose_mode(&output("HDMI-A-1", modes), asked, most).unwrap();
            assert_eq!(modes.split_whitespace().nth(index), Some(chosen));
        }
        let refused = choose_mode(&output("DSI-1", "800x480@60 800x480@50 640x480@60"), pi3, None);
        assert!(refused.unwrap_err().to_string().contains("give 640x480, 800x480;"));
    }

    fn chosen_on_a_pi3(modes: &str, asked: Option<UVec2>) -> &str {
        let index = choose_mode(&output("HDMI-A-1", modes), asked, Some(UVec2::new(1280, 720))).unwrap();
        modes.split_whitespace().nth(index).unwrap()
    }

    #[test]
    fn a_forced_mode_gives_way_only_to_a_size_that_is_asked_for() {
        assert_eq!(chosen_on_a_pi3("1280x720@60* 800x480@60!", None), "800x480@60!");
        assert_eq!(chosen_on_a_pi3("1280x720@60* 1280x720@50!", None), "1280x720@50!");
        // For a panel with no EDID, the kernel makes up the other modes.
        assert_eq!(chosen_on_a_pi3("1024x768@60 800x600@60 800x480@60!", None), "800x480@60!");
        assert_eq!(chosen_on_a_pi3("1920x480@60! 1024x768@60 800x600@60", None), "1920x480@60!");
        assert_eq!(chosen_on_a_pi3("800x600@60 800x480@60!", Some(UVec2::new(800, 600))), "800x600@60");
    }

    #[test]
    fn a_mode_that_is_too_large_is_better_than_a_stretched_one() {
        assert_eq!(chosen_on_a_pi3("1366x768@60* 1360x768@60 1024x768@60 800x600@60", None), "1366x768@60*");
        assert_eq!(chosen_on_a_pi3("1366x768@60* 1280x720@60 800x600@60", None), "1280x720@60");
        assert_eq!(chosen_on_a_pi3("1920x1200@60* 1280x800@60 1280x720@60", None), "1280x800@60");
        assert_eq!(chosen_on_a_pi3("1280x1024@60* 1280x720@60 640x480@60", None), "1280x1024@60*");
    }
}
