//! The pages of `flowgate fit`: each curve over the data.

use super::markup::{self, Tone, group, notice, section, table};
use super::page;
use crate::clock::DAYS;
use crate::fit::{Bin, Fit, Fits, Sample, WeeklyRates};
use crate::report::number::short;
use crate::report::plot::{Axis, COLORS, Color, Plot};

impl Fit {
    pub(crate) const HEADINGS: [&str; 3] = ["formula", "AIC", "KS distance"];

    /// Its row of a table. No cell has anything that HTML would take for markup.
    pub(crate) fn cells(&self) -> Vec<String> {
        vec![
            self.distribution.formula(),
            format!("{:.1}", self.aic),
            format!("{:.3}", self.ks),
        ]
    }
}

/// Draws the bars of a histogram. `place` says where on the axis a value lies.
pub(crate) fn draw_bars(plot: &mut Plot, bins: &[Bin], place: impl Fn(f64) -> f64) {
    for bin in bins {
        let gap = (bin.high - bin.low) * 0.05;
        plot.bar(
            (place(bin.low + gap), 0.0),
            (place(bin.high - gap), bin.density),
            Color::Faint,
        );
    }
}

/// The page of the fits to a column. `about` says what the values are, and `choice` is the formula that draws from them.
pub(crate) fn distributions(heading: &str, about: &str, sample: &Sample, fits: &Fits, choice: &str) -> String {
    let verdict = match fits.best() {
        Some(best) if fits.is_good() => notice(Tone::Good, "The best fit is", &best.distribution.formula()),
        _ => notice(
            Tone::Warning,
            "None fits well.",
            &format!("Draw from the values themselves, with {choice}."),
        ),
    };
    let bins = sample.histogram();
    let tallest = bins.iter().map(|bin| bin.density).fold(0.0, f64::max);
    let figure = |fit: &Fit| {
        let x = Axis::over(bins.iter().flat_map(|bin| [bin.low, bin.high]));
        let mut plot = Plot::new(x, heading, Axis::from_zero([1.5 * tallest]), "density");
        draw_bars(&mut plot, &bins, |value| value);
        plot.line(sample.curve(&fit.distribution), COLORS[0]);
        markup::plot(&plot.titled(fit.distribution.formula()))
    };
    let left_out = fits.left_out.iter().map(|left_out| markup::note(&left_out.to_string()));
    let list = table(&Fit::HEADINGS, fits.fits.iter().map(Fit::cells)) + &left_out.collect::<String>();
    let reading = format!(
        "A lower AIC is better. A good fit has a distance under {}.",
        short(fits.good_distance())
    );
    let curves = group("pair", fits.fits.iter().map(figure));
    let body = [
        verdict,
        section("From best to worst", &reading, &list),
        section(
            "Curves",
            "The bars are the data. A long tail's last half percent is not drawn.",
            &curves,
        ),
    ];
    page(&format!("Distributions for {heading}"), about, &body.concat())
}

/// The page of a weekly pattern, with a plot for each day.
pub(crate) fn arrivals(heading: &str, about: &str, rates: &WeeklyRates) -> String {
    let (bins, curve) = (rates.observed(), rates.curve());
    let busiest = bins.iter().map(|bin| bin.density).fold(0.0, f64::max);

    let figure = |((name, bins), day): ((&str, &[Bin]), u8)| {
        let midnight = 24.0 * f64::from(day);
        let mut plot = Plot::new(
            Axis::over([0.0, 24.0]),
            "hour of the day",
            Axis::from_zero([busiest]),
            "arrivals per hour",
        );
        draw_bars(&mut plot, bins, |hour| hour - midnight);
        let spans = curve
            .chunks(2)
            .filter(|span| (midnight..midnight + 24.0).contains(&span[0].0));
        plot.line(spans.flatten().map(|(hour, rate)| (hour - midnight, *rate)), COLORS[0]);
        markup::plot(&plot.titled(name))
    };
    let figures = DAYS
        .into_iter()
        .zip(bins.chunks(bins.len() / DAYS.len()))
        .zip(0..)
        .map(figure);
    let rows = rates.entries().into_iter().map(|(when, rate)| vec![when, short(rate)]);
    let body = [
        section(
            "The schedule",
            "At other times nobody arrives.",
            &table(&["When", "Arrivals per hour"], rows),
        ),
        section(
            "Day by day",
            "The bars are the data, and the line is the schedule.",
            &group("pair", figures),
        ),
    ];
    page(&format!("Arrivals by {heading}"), about, &body.concat())
}
