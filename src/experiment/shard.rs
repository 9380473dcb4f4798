//! Cuts a study into slices that can run on different machines.

use std::ops::{ControlFlow, Range};

use super::runner::ROUND;
use super::{Control, Failed, Outcome, Study};

/// One of several equal slices of a study. One after the other, they give its outcomes in order.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Shard {
    /// Which it is, counted from 1.
    pub index: u64,
    /// How many there are.
    pub count: u64,
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    /// Reads `2/8`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |(index, count): (&str, &str)| {
            Some(Self {
                index: index.trim().parse().ok()?,
                count: count.trim().parse().ok()?,
            })
        };
        text.split_once('/')
            .and_then(read)
            .filter(Self::is_valid)
            .ok_or("write I/N with I from 1 to N, as in 2/8")
    }
}

impl Shard {
    /// Whether its index lies within its count.
    pub fn is_valid(&self) -> bool {
        (1..=self.count).contains(&self.index)
    }

    /// The scenario and the run of each of its outcomes. The study's runs must start at 0.
    pub fn outcomes(self, study: &Study) -> impl Iterator<Item = (usize, u64)> {
        self.places(study).map(|place| outcome_at(study, place))
    }

    /// Makes its runs, and gives each outcome to `consume` until that breaks off. A scenario's failure is its last.
    pub fn for_each_run(
        self,
        study: &Study,
        control: &Control,
        mut consume: impl FnMut(Result<Outcome, Failed>) -> ControlFlow<()> + Send,
    ) {
        let mut places = self.places(study);
        let mut flow = ControlFlow::Continue(());
        let mut has_failed = vec![false; study.scenarios.len()];
        control.plan(places.end - places.start);
        while !places.is_empty() && flow.is_continue() && !control.is_cancelled() {
            let (scenarios, runs) = leading_block(study, &places);
            places.start += scenarios.len() as u64 * (runs.end - runs.start);
            let going: Vec<_> = scenarios.filter(|place| !has_failed[*place]).collect();
            study.for_each_run_of(&going, runs, control, |end| {
                if let Err(failed) = &end {
                    has_failed[failed.scenario] = true;
                }
                flow = consume(end);
                flow
            });
        }
    }

    fn places(self, study: &Study) -> Range<u64> {
        let total = u128::from(study.runs.end) * study.scenarios.len() as u128;
        let cut = |index: u64| (total * u128::from(index) / u128::from(self.count)) as u64;
        cut(self.index - 1)..cut(self.index)
    }
}

fn outcome_at(study: &Study, place: u64) -> (usize, u64) {
    let scenarios = study.scenarios.len() as u64;
    let round = study.round_of(place / scenarios);
    let within = place - round.start * scenarios;
    let length = round.end - round.start;
    ((within / length) as usize, round.start + within % length)
}

/// The most scenarios and runs at the start of some places that make a study of their own.
fn leading_block(study: &Study, places: &Range<u64>) -> (Range<usize>, Range<u64>) {
    let (scenario, run) = outcome_at(study, places.start);
    let count = study.scenarios.len();
    let round = study.round_of(run);
    let length = round.end - round.start;
    let left = places.end - places.start;
    let whole_rounds = left / (ROUND * count as u64);
    if run > round.start || left < length {
        (scenario..scenario + 1, run..round.end.min(run + left))
    } else if scenario == 0 && whole_rounds > 0 {
        (0..count, run..run + whole_rounds * ROUND)
    } else {
        (scenario..count.min(scenario + (left / length) as usize), round)
    }
}
