//! The scene in the making, with its names and its report.

use super::placing::place_the_rest;
use crate::formula::name_for;
use crate::import::draft::Names;
use crate::import::report::{Remark, Report};
use crate::scene::spec::{Definition, Formula};

/// The param that limits the source.
pub const CASES: &str = "cases";
/// Names that formulas or the results give another meaning.
const RESERVED: [&str; 10] = [
    CASES,
    "cycle_hours",
    "tasks_per_case",
    "cost",
    "cost_per_case",
    "cases_done",
    "each",
    "if",
    "e",
    "pi",
];

pub struct Sketch {
    pub scene: Definition,
    pub report: Report,
    names: Names,
    links: Vec<(String, String)>,
}

impl Sketch {
    pub fn new() -> Self {
        let mut names = Names::with_built_ins();
        for name in RESERVED {
            names.claim(name);
        }
        Self {
            scene: Definition::default(),
            report: Report::default(),
            names,
            links: Vec::new(),
        }
    }

    /// A new name that a formula can hold bare: the words of a label, or else what the thing is.
    pub fn name(&mut self, label: &str, what: &str) -> String {
        self.names.claim(&name_for(label, what))
    }

    /// A new name of what a label gives, and another word.
    pub fn name_with(&mut self, label: &str, what: &str, suffix: &str) -> String {
        self.names.claim(&format!("{}_{suffix}", name_for(label, what)))
    }

    /// Gives a param a value that the file lacks, and asks the owner for the true one.
    pub fn ask_for(&mut self, param: &str, guess: impl Into<Formula>, what: &str) {
        self.scene.params.push(param, guess.into());
        let remark = Remark::to_do(format_args!(
            "the file does not give {what}, so replace the guess in the params"
        ));
        self.report.about(param, remark);
    }

    /// Notes that two elements should be drawn near each other, the first to the left.
    pub fn link(&mut self, from: &str, to: &str) {
        self.links.push((from.to_owned(), to.to_owned()));
    }

    pub fn finish(mut self) -> (String, Report) {
        place_the_rest(&mut self.scene, &self.links);
        (self.scene.to_ron(), self.report)
    }
}
