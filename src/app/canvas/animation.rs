//! Tokens on their way along edges, and flashes. It drops what it cannot keep up with.

use bevy::platform::collections::HashMap;

use super::Brush;
use crate::app::Workbench;
use crate::app::playback::Event;
use crate::app::theme::color;
use crate::diagram::{Ink, Part, Vec2};
use crate::engine::Happening;

const HOP_SECONDS: f64 = 0.3;
/// An object whose hops have queued up for longer than this skips ahead.
const MOST_LAG: f64 = 1.2;
const MOST_FLIGHTS: usize = 60_000;
/// A larger amount is shown by this many tokens.
const MOST_TOKENS_A_FLOW: f64 = 5.0;

struct Flight {
    edge: usize,
    length: f32,
    start: f64,
    /// An object's number, or a token's colour.
    cargo: Result<u64, usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Flash {
    Fired(usize),
    Triggered(usize),
}

#[derive(Default)]
pub(super) struct Animation {
    flights: Vec<Flight>,
    /// When each object's last hop ends.
    landing: HashMap<u64, f64>,
    flashes: HashMap<Flash, f64>,
    /// Each edge that fell short, with the step and whether it was blocked rather than starved.
    shortages: HashMap<usize, (u64, bool)>,
}

fn take_events(bench: &mut Workbench, now: f64) {
    let Workbench {
        canvas,
        binding,
        diagram,
        playback,
        ..
    } = bench;
    let animation = &mut canvas.animation;
    // Objects set off at their own instants within the step.
    let first_step = playback
        .events
        .first()
        .map_or(0.0, |(time, _)| (time.ceil() - 1.0).max(0.0));
    let seconds_a_step = if playback.is_playing { 1.0 / playback.speed } else { 0.0 };
    for (time, event) in playback.events.drain(..) {
        let mut fly = |edge: usize, start, cargo| {
            if animation.flights.len() < MOST_FLIGHTS {
                animation.flights.push(Flight {
                    edge,
                    length: diagram.edges[edge].path.length(),
                    start,
                    cargo,
                });
            }
        };
        match event {
            Event::Hop(number, ends) => {
                let due = now + ((time - first_step) * seconds_a_step).min(MOST_LAG);
                let start = animation.landing.get(&number).map_or(due, |landing| landing.max(due));
                if let Some(edge) = binding.way(ends).filter(|_| start < due + MOST_LAG) {
                    animation.landing.insert(number, start + HOP_SECONDS);
                    fly(edge, start, Ok(number));
                }
            }
            Event::Other(Happening::Moved(link, amount, color)) => {
                let tokens = 0..amount.ceil().min(MOST_TOKENS_A_FLOW) as u8;
                binding
                    .link(link)
                    .inspect(|edge| tokens.for_each(|token| fly(*edge, now + 0.035 * f64::from(token), Err(color))));
            }
            Event::Other(Happening::Triggered(link)) => animation
                .flashes
                .extend(binding.link(link).map(|edge| (Flash::Triggered(edge), now))),
            Event::Other(Happening::Fired(node)) => {
                // What fires in every step would only flicker.
                let place = binding
                    .place(node)
                    .filter(|_| binding.model.element(node).text("mode") != Some("Automatic"));
                animation.flashes.extend(
                    place
                        .and_then(|place| diagram.figure_of(Part::Element(place)))
                        .map(|figure| (Flash::Fired(figure), now)),
                );
            }
            Event::Other(shortage @ (Happening::Starved(link) | Happening::Blocked(link))) => {
                animation.shortages.extend(
                    binding
                        .link(link)
                        .map(|edge| (edge, (time as u64, shortage == Happening::Blocked(link)))),
                );
            }
            Event::Other(_) => {}
        }
    }
}

pub(super) fn show(brush: &mut Brush, bench: &mut Workbench) {
    let now = brush.painter.ctx().input(|input| input.time);
    take_events(bench, now);
    let Workbench {
        canvas,
        diagram,
        playback,
        binding,
        ..
    } = bench;
    let (animation, step) = (
        &mut canvas.animation,
        playback.snapshot.as_ref().map_or(0, |snapshot| snapshot.step),
    );
    animation.flights.retain(|flight| now < flight.start + HOP_SECONDS);
    animation.landing.retain(|_, landing| now < *landing);
    animation.flashes.retain(|_, start| now < *start + 1.5 * HOP_SECONDS);
    animation.shortages.retain(|_, (when, _)| *when == step);
    if !(animation.flights.is_empty() && animation.flashes.is_empty()) {
        brush.painter.ctx().request_repaint();
    }
    for (flash, start) in animation.flashes.iter().filter(|_| brush.shows_detail()) {
        let fade = 1.0 - ((now - start) / (1.5 * HOP_SECONDS)) as f32;
        match *flash {
            Flash::Triggered(edge) if brush.sees(diagram.edges[edge].label_at) => {
                brush.line(
                    &diagram.edges[edge].path.points,
                    false,
                    5.0,
                    brush.theme.ink(Ink::Triggers).gamma_multiply(0.55 * fade),
                );
            }
            Flash::Fired(figure) if brush.sees(diagram.figures[figure].center) => {
                let figure = &diagram.figures[figure];
                brush.line(
                    &figure.outline(2.0),
                    true,
                    4.0,
                    brush.theme.ink(figure.ink()).gamma_multiply(0.4 * fade),
                );
            }
            _ => {}
        }
    }
    for (edge, (_, is_blocked)) in animation.shortages.iter().filter(|_| brush.shows_detail()) {
        // A bar across a blocked flow, and an empty ring on a starved one.
        let (path, ink) = (&diagram.edges[*edge].path, brush.theme.ink(Ink::Trouble));
        let (at, across) = (
            path.at(12.0),
            (path.at(14.0) - path.at(10.0)).normalize_or(Vec2::X).perp() * 7.0,
        );
        if *is_blocked {
            brush.line(&[at - across, at + across], false, 3.0, ink)
        } else {
            brush.arc(at, 4.5, 1.0, 1.6, ink)
        }
    }
    let colors: Vec<_> = binding
        .model
        .color_names()
        .map(|name| color(brush.theme.0.token(name)))
        .collect();
    let (has_halo, blue) = (animation.flights.len() < 500, brush.theme.ink(Ink::Objects));
    for flight in animation.flights.iter().filter(|flight| now >= flight.start) {
        let at = diagram.edges[flight.edge]
            .path
            .at(flight.length * ((now - flight.start) / HOP_SECONDS) as f32);
        if brush.sees(at) {
            let ink = flight
                .cargo
                .map_or_else(|color| colors.get(color).copied().unwrap_or(blue), |_| blue);
            if has_halo {
                brush.dot(at, 8.0, ink.gamma_multiply(0.2));
            }
            brush.dot(at, 4.5, ink);
            flight
                .cargo
                .into_iter()
                .for_each(|number| brush.object(at, number, playback.followed));
        }
    }
}
