//! The state of the run, drawn on each symbol: counts, queues, busy servers and stocks.

use super::Brush;
use crate::app::Workbench;
use crate::app::playback::Gauge;
use crate::app::theme::color;
use crate::diagram::{Figure, Ink, Part, Rect, Vec2, text_width};
use crate::model::Model;
use crate::report::number::short;
use crate::scene::Kind;

/// A pool shows up to this many tokens one by one, as Machinations does.
const MOST_STACKED: f64 = 25.0;
const MOST_IN_QUEUE: usize = 6;

pub(super) fn show(brush: &mut Brush, bench: &Workbench) {
    let Some(snapshot) = bench.playback.snapshot.as_ref().filter(|_| brush.shows_detail()) else {
        return;
    };
    let (model, followed) = (&bench.binding.model, bench.playback.followed);
    for figure in &bench.diagram.figures {
        let Part::Element(place) = figure.part else { continue };
        let id = bench.binding.id(place).filter(|_| brush.sees(figure.center));
        let Some((id, gauge)) = id.and_then(|id| Some((id, snapshot.gauges.get(&id)?))) else {
            continue;
        };
        let (rect, value) = (figure.rect(), gauge.value.unwrap_or(0.0));
        match figure.kind {
            Kind::Pool => pool(brush, figure, gauge, model),
            Kind::Register => stock(brush, figure, value, Ink::Text),
            Kind::Resource => resource(brush, rect, gauge, snapshot.bottleneck == Some(id)),
            Kind::Schedule => brush.badge(short(value), Vec2::new(rect.max.x - 12.0, rect.max.y - 15.0), Ink::Good),
            Kind::End if value > 0.0 => brush.badge(
                "reached".into(),
                Vec2::new(rect.center().x + 28.0, rect.min.y - 14.0),
                Ink::Good,
            ),
            Kind::Service | Kind::Seize | Kind::Delay | Kind::Hold | Kind::Join | Kind::Batch => {
                station(brush, figure, gauge, followed)
            }
            _ if figure.has_count_line() => {
                brush.label(
                    short(value),
                    Vec2::new(figure.center.x, figure.bounds().max.y - 7.0),
                    11.5,
                    Ink::Dim,
                    false,
                );
            }
            _ => {}
        }
        if figure.is_interactive && bench.playback.is_pending(model.name(id)) {
            brush.badge(
                "next step".into(),
                Vec2::new(rect.center().x + 32.0, rect.min.y - 18.0),
                Ink::Triggers,
            );
        }
        if figure.is_interactive && figure.kind == Kind::Register {
            for side in [-1.0, 1.0] {
                let tip = Vec2::new(rect.max.x - 8.0, figure.center.y + side * 14.0);
                brush.line(
                    &[
                        tip + Vec2::new(-4.0, -4.0 * side),
                        tip,
                        tip + Vec2::new(4.0, -4.0 * side),
                    ],
                    false,
                    1.5,
                    brush.theme.ink(Ink::Triggers),
                );
            }
        }
    }
}

/// A number that is made to fit inside a symbol.
fn stock(brush: &Brush, figure: &Figure, value: f64, ink: Ink) {
    let text = match value.abs() {
        1e6..1e9 => format!("{}M", short(value / 1e6)),
        1e9.. => format!("{value:.1e}"),
        _ => short(value),
    };
    let size = (15.0 * (figure.size.x - 10.0) / text_width(&text, 15.0)).min(15.0);
    brush.label(text, figure.center, size, ink, true);
}

fn pool(brush: &mut Brush, figure: &Figure, gauge: &Gauge, model: &Model) {
    let value = gauge.value.unwrap_or(0.0);
    if !(1.0..=MOST_STACKED).contains(&value) || value.fract() != 0.0 {
        return stock(brush, figure, value, if value == 0.0 { Ink::Dim } else { Ink::Tokens });
    }
    let columns = value.sqrt().ceil().min(5.0);
    let (rows, gap) = ((value / columns).ceil(), if columns > 4.0 { 8.0 } else { 10.0 });
    let palette = brush.theme.0;
    let ink = |index: usize| color(palette.token(model.color_names().nth(index).unwrap_or_default()));
    let colors = gauge
        .colors
        .iter()
        .flat_map(|(index, count)| std::iter::repeat_n(ink(*index), *count as usize))
        .chain(std::iter::repeat(ink(0)));
    for (token, ink) in (0..value as u8).map(f64::from).zip(colors) {
        let cell = Vec2::new(
            (token % columns - (columns - 1.0) / 2.0) as f32,
            ((rows - 1.0) / 2.0 - (token / columns).floor()) as f32,
        );
        brush.dot(figure.center + cell * gap, 0.43 * gap, ink);
    }
}

fn resource(brush: &Brush, rect: Rect, gauge: &Gauge, is_bottleneck: bool) {
    let (share, ink) = (
        gauge.value.unwrap_or(0.0),
        if is_bottleneck || gauge.value > Some(0.95) {
            Ink::Trouble
        } else {
            Ink::Good
        },
    );
    let track = Rect::new(
        rect.min.x + 18.0,
        rect.max.y - 16.0,
        rect.max.x - 54.0,
        rect.max.y - 11.0,
    );
    brush.bar(track, brush.theme.ink(Ink::Rule));
    brush.bar(
        Rect {
            max: track.max.with_x(track.min.x + track.width() * share as f32),
            ..track
        },
        brush.theme.ink(ink),
    );
    brush.label(
        format!("{:.0}%", 100.0 * share),
        Vec2::new(rect.max.x - 32.0, rect.min.y + 15.0),
        12.0,
        ink,
        true,
    );
    brush.label(
        format!("{}/{}", short(gauge.inside), short(gauge.capacity)),
        Vec2::new(rect.max.x - 32.0, track.center().y),
        10.5,
        Ink::Dim,
        false,
    );
    if is_bottleneck {
        brush.badge(
            "bottleneck".into(),
            Vec2::new(rect.center().x + 38.0, rect.min.y - 12.0),
            Ink::Trouble,
        );
    }
}

fn station(brush: &mut Brush, figure: &Figure, gauge: &Gauge, followed: Option<u64>) {
    let (rect, blue) = (figure.rect(), brush.theme.ink(Ink::Objects));
    let (is_queue, row) = (
        matches!(figure.kind, Kind::Service | Kind::Seize),
        Vec2::new(rect.min.x + 18.0, rect.max.y - 13.0),
    );
    let (count, word) = if is_queue {
        (gauge.queue, "wait")
    } else {
        (gauge.inside, "in")
    };
    if count > 0.0 {
        brush.badge(
            format!("{} {word}", short(count)),
            Vec2::new(rect.max.x - 8.0, row.y),
            if count >= 5.0 && is_queue {
                Ink::Trouble
            } else {
                Ink::Dim
            },
        );
    }
    let room = ((rect.width() - if count > 0.0 { 76.0 } else { 24.0 }) / 16.0) as usize;
    let servers = if figure.kind == Kind::Service {
        gauge.capacity as usize
    } else {
        0
    };
    for slot in 0..servers.max(gauge.busy.len()).min(room).min(8) {
        let at = row + Vec2::X * 16.0 * slot as f32;
        brush.arc(
            at,
            5.5,
            1.0,
            1.5,
            brush
                .theme
                .ink(if slot < gauge.busy.len() { Ink::Edge } else { Ink::Rule }),
        );
        if let Some((number, progress)) = gauge.busy.get(slot) {
            brush.arc(at, 5.5, progress.clamp(0.1, 1.0), 2.2, blue);
            brush.object(at, *number, followed);
        }
    }
    for (place, number) in gauge
        .waiting
        .iter()
        .take(if is_queue { MOST_IN_QUEUE } else { room })
        .enumerate()
    {
        let at = if is_queue {
            Vec2::new(rect.min.x - 12.0 - 10.0 * place as f32, figure.center.y - 17.0)
        } else {
            row + Vec2::X * 11.0 * place as f32
        };
        brush.dot(at, 4.0, blue);
        brush.object(at, *number, followed);
    }
}
