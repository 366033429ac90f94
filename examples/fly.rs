//! A tour that you can take over: `cargo run --release --example fly`
//!
//! W, A, S, D, E and Q move, a drag looks round, and the wheel sets the speed. G walks, and Home goes back to the tour.

mod stage;

use drumlin::glam::DVec2;
use drumlin::platform::{Event, Key, Steering};
use drumlin::{Flight, Frame, Land, Lens, Pilot, Renderer, Settings, Sky};

fn main() -> anyhow::Result<()> {
    let land = Land::from(stage::sample()?);
    let tour = Flight::tour(&land, None);
    let lens = Lens::default();
    let mut pilot = Pilot::new(tour.pose_at(0.0));
    let mut is_touring = true;
    let mut steering = Steering::default();
    let mut mouse = Mouse::default();

    let mut stage = stage::Stage::open()?;
    let mut renderer = Renderer::new(stage.gpu(), &land, Settings::default())?;
    let sky = Sky::new(stage.gpu())?;
    stage.run(|tick| {
        for &event in tick.events {
            steering.follow(event);
            if let Some(pixels) = mouse.drag(event) {
                pilot.turn(pixels * lens.spread() / f64::from(tick.viewport.y));
                is_touring = false;
            }
            match event {
                Event::Wheel(notches) => pilot.roll_wheel(notches, &land),
                Event::KeyDown(key) if key.symbol == Key::Home => is_touring = true,
                Event::KeyDown(key) if key.symbol == Key::Character('g') => {
                    pilot.start_walking(&land, land.bounds().centre());
                    is_touring = false;
                }
                _ => {}
            }
        }
        let controls = steering.controls();
        if controls.is_steering() {
            is_touring = false;
        }
        if is_touring {
            pilot.jump_to(tour.pose_at(tick.seconds));
        } else {
            pilot.advance(controls, tick.seconds_since_last, &land, |place| renderer.floor_at(place));
        }
        Frame::new(&pilot.camera(lens, &land, tick.viewport), tick.wait).draw(&mut renderer, &sky)?;
        Ok(())
    })
}

#[derive(Default)]
struct Mouse {
    cursor: Option<DVec2>,
    is_held: bool,
}

impl Mouse {
    /// The pixels by which an event drags the mouse, if it does.
    fn drag(&mut self, event: Event) -> Option<DVec2> {
        match event {
            Event::ButtonDown(_) => self.is_held = true,
            Event::ButtonUp(_) | Event::FocusLost => self.is_held = false,
            Event::CursorMoved(now) => {
                let before = self.cursor.replace(now)?;
                return self.is_held.then_some(now - before);
            }
            _ => {}
        }
        None
    }
}
