//! Shows a study: the curves over the histogram, and the formulas to choose from.

use bevy_egui::egui::{self, RichText, Sense, Ui};

use super::study::Times;
use crate::app::panels::plots;
use crate::app::panels::widgets::{self, callout, with_unit};
use crate::clock::{DAYS, short_day};
use crate::diagram::Ink;
use crate::editing::fitted::MOST_VALUES;
use crate::fit::{Fit, WeeklyRates};
use crate::model::grouped;
use crate::report::html::fit::draw_bars;
use crate::report::number::short;
use crate::report::plot::{Axis, COLORS, Plot};
use crate::report::words::sentence;

/// More curves than these, and the chosen one, would hide the bars.
const BEST_DRAWN: usize = 3;

/// What a time field is to draw from.
#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    /// The fit at this place.
    Fit(usize),
    Values,
}

impl Choice {
    pub fn best_of(times: &Times) -> Self {
        let is_good = |fit: &Fit| fit.ks <= times.fits.good_distance();
        times.fits.fits.iter().position(is_good).map_or(Self::Values, Self::Fit)
    }
}

/// The plot takes what a low window leaves.
fn show(ui: &mut Ui, plot: &Plot) {
    let height = (ui.ctx().content_rect().height() - 540.0).clamp(110.0, 240.0);
    plots::show(ui, plot, egui::vec2(ui.available_width(), height));
}

pub fn times(ui: &mut Ui, times: &Times, unit: &str, choice: &mut Choice) {
    let (least, most) = times.sample.range();
    let gaps = match times.empty_cells {
        0 => String::new(),
        empty => format!(" Empty cells passed over: {}.", grouped(empty as u64)),
    };
    ui.weak(format!(
        "{} values from {} to {}, with a mean of {}.{gaps}",
        grouped(times.fits.n as u64),
        short(least),
        with_unit(most, unit),
        short(times.sample.mean()),
    ));
    show(ui, &curves(times, unit, *choice));
    widgets::pair(ui, RichText::new("Best first").small().weak(), |ui| {
        let help = "A lower AIC is a better fit. The KS distance is the largest gap between the shares of the data and of the curve under any value.";
        ui.label(RichText::new("AIC above the best, and KS distance").small().weak())
            .on_hover_text(help);
    });
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        choices(ui, times, choice);
    });
    for left_out in &times.fits.left_out {
        plots::note(ui, &sentence(&left_out.to_string()));
    }
    if !times.fits.is_good() {
        let limit = times.fits.good_distance();
        let text =
            format!("No curve comes within a distance of {limit:.3}. It is safer to draw from the values themselves.");
        callout(ui, Ink::Tokens, "None fits well", &text);
    }
}

/// The best curves over the histogram, with the chosen one on top.
fn curves(times: &Times, unit: &str, choice: Choice) -> Plot {
    let is_chosen = |place: &usize| choice == Choice::Fit(*place);
    let mut drawn = Vec::from_iter((0..times.curves.len()).filter(|place| *place < BEST_DRAWN || is_chosen(place)));
    let heights = drawn
        .iter()
        .flat_map(|place| &times.curves[*place])
        .map(|point| point.1);
    let x = Axis::over(times.bins.iter().flat_map(|bin| [bin.low, bin.high]));
    let y = Axis::from_zero(heights.chain(times.bins.iter().map(|bin| bin.density)));
    let mut plot = Plot::new(x, unit, y, "density");
    draw_bars(&mut plot, &times.bins, |value| value);
    let color = |place: usize| COLORS[place.min(BEST_DRAWN)];
    for &place in &drawn {
        plot.key(color(place), times.fits.fits[place].distribution.family().name());
    }
    drawn.sort_by_key(is_chosen);
    for place in drawn {
        let points = times.curves[place].iter().copied();
        match is_chosen(&place) {
            true => plot.line(points, color(place)),
            false => plot.thin_line(points, color(place)),
        }
    }
    plot
}

fn choices(ui: &mut Ui, times: &Times, choice: &mut Choice) {
    let least_aic = times.fits.best().map_or(0.0, |best| best.aic);
    let fits = times.fits.fits.iter().enumerate().map(|(place, fit)| {
        let note = format!("+{:.1}     {:.3}", fit.aic - least_aic, fit.ks);
        (Choice::Fit(place), fit.distribution.formula(), note)
    });
    let note = match times.fits.n > MOST_VALUES {
        true => format!("summed up in a table of {} rows", grouped(MOST_VALUES as u64)),
        false => "as a table in the scene".into(),
    };
    for (own, title, note) in fits.chain([(Choice::Values, "The values themselves".into(), note)]) {
        if widgets::row(ui, None, &title, &note, own == *choice, Sense::click()).clicked() {
            *choice = own;
        }
    }
}

pub fn arrivals(ui: &mut Ui, rates: &WeeklyRates, lengthens_run: bool) {
    let (count, weeks) = (grouped(rates.count()), short(rates.weeks()));
    ui.weak(format!(
        "{count} arrivals in {weeks} weeks. The bars are the data, and the line is the pattern."
    ));
    let names = (0..DAYS.len()).map(|day| short_day(day).to_owned());
    let (bins, days) = (rates.observed(), Axis::of_names(names.collect()));
    let mut plot = Plot::new(
        days,
        "",
        Axis::from_zero(bins.iter().map(|bin| bin.density)),
        "arrivals per hour",
    );
    // A day's name stands at its noon.
    let day = |hour: f64| hour / 24.0 - 0.5;
    draw_bars(&mut plot, &bins, day);
    plot.line(
        rates.curve().into_iter().map(|(hour, rate)| (day(hour), rate)),
        COLORS[0],
    );
    show(ui, &plot);
    egui::ScrollArea::vertical().max_height(200.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for (when, rate) in rates.entries() {
            widgets::pair(ui, when, |ui| ui.weak(format!("{} an hour", short(rate))));
        }
    });
    if rates.weeks() < 1.0 {
        callout(
            ui,
            Ink::Tokens,
            "The data covers less than a week",
            "The rest of the week gets no arrivals.",
        );
    }
    let length = if lengthens_run {
        " The run becomes a week long, so that it sees all of the pattern."
    } else {
        ""
    };
    ui.weak(format!(
        "The source will follow a new weekly schedule of these rates.{length}"
    ));
}
