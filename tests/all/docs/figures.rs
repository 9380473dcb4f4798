//! Finds the figures that a page quotes, and compares them with results.
//!
//! A figure is a number in bold. It is about the name in the code span before it, in the same paragraph or row.

use flowgate::model::Column;
use serde_json::Value;

/// A number as a page prints it.
#[derive(Debug, PartialEq)]
pub struct Figure {
    value: f64,
    /// What its last digit is worth.
    resolution: f64,
    /// Whether the word "about" stands before it.
    is_rough: bool,
}

impl Figure {
    pub fn parse(text: &str, is_rough: bool) -> Option<Self> {
        let (digits, scale) = text.strip_suffix('%').map_or((text, 1.0), |digits| (digits, 0.01));
        let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        Some(Self {
            value: scale * digits.replace(',', "").replace('−', "-").parse::<f64>().ok()?,
            resolution: scale / 10f64.powi(decimals as i32),
            is_rough,
        })
    }

    /// A rough figure may be rounded, or be off by twice the result's own uncertainty. Any other is exact.
    pub fn fits(&self, value: f64, half_width: f64) -> bool {
        let tolerance = match self.is_rough {
            true => (self.resolution / 2.0).max(2.0 * half_width),
            false => 0.0,
        };
        (value - self.value).abs() <= tolerance + 1e-9
    }
}

/// What a page says of one measure or param.
#[derive(Debug, PartialEq)]
pub struct Claim<'a> {
    name: &'a str,
    /// The mean, unless the page names another column, as in "the `p95` of `turns`".
    column: &'a str,
    /// One for each scenario of a sweep, or for each step of a run. A single one is about the whole run.
    pub figures: Vec<Figure>,
}

impl Claim<'_> {
    /// Compares the figures with the JSON of as many scenarios.
    pub fn faults(&self, scenarios: &[Value]) -> Vec<String> {
        if scenarios.len() != self.figures.len() {
            return vec![format!("`{}` needs {} figures", self.name, scenarios.len())];
        }
        let fault = |(figure, scenario): (&Figure, &Value)| {
            let measure = &scenario["measures"][self.name];
            let value = measure[self.column].as_f64().or(scenario["params"][self.name].as_f64());
            let half_width = measure["half_width"].as_f64().unwrap_or(0.0);
            (!value.is_some_and(|value| figure.fits(value, half_width)))
                .then(|| format!("`{}` is {value:?} ± {half_width}, not {}", self.name, figure.value))
        };
        self.figures.iter().zip(scenarios).filter_map(fault).collect()
    }
}

/// The figures in a stretch of text that has no code span.
fn figures(text: &str) -> Vec<Figure> {
    let mut is_rough = false;
    let mut found = Vec::new();
    for (index, part) in text.split("**").enumerate() {
        let is_bold = index % 2 == 1;
        if is_bold {
            found.extend(part.split(", ").filter_map(|number| Figure::parse(number, is_rough)));
        } else {
            is_rough |= part.split_whitespace().any(|word| word == "about");
        }
    }
    found
}

/// The claims in the prose between two fenced blocks.
pub fn claims(prose: &str) -> Vec<Claim<'_>> {
    let mut found = Vec::new();
    for passage in prose.split("\n\n").flat_map(|paragraph| paragraph.split("\n|")) {
        let parts: Vec<_> = passage.split('`').skip(1).collect();
        let mut column = "mean";
        for &[name, after] in parts.as_chunks().0 {
            let figures = figures(after);
            if !figures.is_empty() {
                found.push(Claim { name, column, figures });
            }
            let names_column = after.trim() == "of" && Column::ALL.iter().any(|column| column.0 == name);
            column = if names_column { name } else { "mean" };
        }
    }
    found
}

/// The first of the `quoted` lines that the output lacks. Spacing is free, and `…` stands for any text.
pub fn missing_line<'a>(quoted: &'a str, output: &str) -> Option<&'a str> {
    let tidy = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let output = tidy(output);
    let mut rest = output.as_str();
    quoted.lines().find(|line| {
        line.split('…').any(|piece| match rest.split_once(&tidy(piece)) {
            Some((_, after)) => {
                rest = after;
                false
            }
            None => true,
        })
    })
}

#[test]
fn false_figures_are_noticed() {
    let result = serde_json::json!({
        "params": {"staff": 3},
        "measures": {"wait": {"mean": 0.254, "p95": 1200, "half_width": 0.01}},
    });
    for (prose, is_true) in [
        ("`wait` is **0.254**.", true),
        ("`wait` is **0.25**.", false),
        ("`wait` is about\n**25%**.", true),
        ("`wait` is about **0.27**.", true),
        ("`wait` is about **0.28**.", false),
        ("`wait` is about **0.25, 0.25**.", false),
        ("The `p95` of `wait` is **1,200**.", true),
        ("| `staff` | **3** |\n| `staff` | is a param |", true),
        ("`stuff` is **3**.", false),
    ] {
        let [claim] = &claims(prose)[..] else {
            panic!("{prose} makes one claim")
        };
        assert_eq!(
            claim.faults(std::slice::from_ref(&result)).is_empty(),
            is_true,
            "{prose}"
        );
    }
    assert_eq!(missing_line("a … 2\nb 3", "a  1  2\nb  3\n"), None);
    assert_eq!(missing_line("a … 2\nb 4", "a  1  2\nb  3\n"), Some("b 4"));
}
