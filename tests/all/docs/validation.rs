//! The tables of the page on validation, whose last column must be what its commands print.

use serde_json::Value;

use super::figures::Figure;
use crate::harness::{flowgate, in_repository};

pub const PAGE: &str = "docs/validation.md";

fn measures(arguments: &str) -> Value {
    let words: Vec<_> = arguments.split_whitespace().chain(["--json"]).collect();
    let done = flowgate(&in_repository(""), &words);
    assert_eq!(done.status, Some(0), "{arguments}: {}", done.stderr);
    serde_json::from_str::<Value>(&done.stdout).unwrap()["measures"].take()
}

fn in_backticks(cell: &str) -> Option<&str> {
    cell.strip_prefix('`')?.split('`').next()
}

/// Whether a cell such as `0.56 ± 0.01` is a measure's mean and half-width, rounded.
fn is_quoted(cell: &str, measure: &Value) -> bool {
    let is_rounded = |(text, column): (&str, &str)| {
        let both = Figure::parse(text, true).zip(measure[column].as_f64());
        both.is_some_and(|(figure, value)| figure.fits(value, 0.0))
    };
    cell.split(" ± ").zip(["mean", "half_width"]).all(is_rounded)
}

#[test]
fn each_study_gives_the_figures_in_its_table() {
    let page = std::fs::read_to_string(in_repository(PAGE)).unwrap();
    // Those of each command in the present section.
    let mut results = Vec::new();
    let (mut checked, mut faults) = (0, Vec::new());
    for line in page.lines() {
        if line.starts_with("## ") {
            results.clear();
        } else if let Some(command) = line.strip_prefix("flowgate ") {
            results.push(measures(command.split('#').next().unwrap()));
        }
        let cells: Vec<_> = line.split('|').map(str::trim).collect();
        let [
            ..,
            scene,
            measure,
            _,
            "exact" | "published" | "re-simulated",
            quoted,
            "",
        ] = cells[..]
        else {
            continue;
        };
        if let Some(scene) = in_backticks(scene) {
            results = vec![measures(&format!("run tests/cases/resources/{scene}.ron"))];
        }
        let result = &results[usize::from(measure.ends_with("(2)"))][in_backticks(measure).unwrap()];
        if !is_quoted(quoted, result) {
            faults.push(format!("{line} is {} ± {}", result["mean"], result["half_width"]));
        }
        checked += 1;
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(checked > 70, "{checked}");
}
