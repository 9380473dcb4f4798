//! Compiled formulas, and what their names stand for.

use super::{Aspect, BlockId, Column, EachValue, FieldId, LevelStat, Measure, NodeId, ResourceId, ScheduleId};
use crate::formula::{Env, Expr, Fault, Variable, near};
use crate::scene::Span;

/// What a name in a formula reads.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Read {
    Time,
    Step,
    Age,
    Calendar(crate::clock::CalendarPart),
    Field(FieldId),
    /// A param that differs from run to run.
    Param(usize),
    Schedule(ScheduleId),
    /// The value of a pool, a register or a delay.
    Stock(NodeId),
    /// The list in a register.
    List(NodeId),
    Measure(Box<Measure>),
    /// A measure that the Flow stage changes, by its place in [`super::EconomyPlan::frozen`].
    Frozen(usize),
    /// A column of a measure's summary across runs.
    Summary(Box<(String, Column)>),
    /// A list of those, for the values of a block's `by`.
    EachValue(Box<EachValue>),
}

impl Variable for Read {
    fn is_number(&self) -> bool {
        !matches!(
            self,
            Self::Field(_) | Self::Param(_) | Self::List(_) | Self::EachValue(_)
        )
    }
}

impl Read {
    /// Whether it changes with time alone, so that nothing can follow it.
    pub fn drifts(&self) -> bool {
        match self {
            Self::Time | Self::Step | Self::Age | Self::Calendar(_) => true,
            Self::Measure(measure) => matches!(
                **measure,
                Measure::Steps
                    | Measure::Measured
                    | Measure::Of(
                        _,
                        Aspect::Utilization
                            | Aspect::ShareOfTime(_)
                            | Aspect::Level(_, LevelStat::Mean | LevelStat::Percentile(_))
                    )
                    | Measure::Inside(LevelStat::Mean | LevelStat::Percentile(_))
            ),
            _ => false,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub expr: Expr<Read>,
    /// Its place in [`super::Model::stream_keys`], if it is random.
    pub stream: u32,
    /// Its place in [`super::Model::sites`].
    pub site: u32,
}

impl Formula {
    pub const NO_STREAM: u32 = u32::MAX;

    pub fn is_random(&self) -> bool {
        self.stream != Self::NO_STREAM
    }

    pub fn constant(&self) -> Option<f64> {
        self.expr.constant()?.as_number()
    }

    /// Whether it only changes when something that it reads does.
    pub fn can_be_watched(&self) -> bool {
        !self.is_random() && !self.expr.reads().into_iter().any(Read::drifts)
    }
}

/// Where a formula was written, for messages.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub owner: smol_str::SmolStr,
    pub field: smol_str::SmolStr,
    pub span: Option<Span>,
}

/// What must be looked at again when something that it reads changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Watcher {
    /// A register that follows at once, by its place in the order of settling.
    Follower(u32),
    /// A register or a modified pool that waits for the Settle stage, by the same place.
    Settler(u32),
    Capacity(ResourceId),
    Rate(BlockId),
    Hold(BlockId),
    /// The `Hold`s that have asked to be told of one of [`super::Model::held_on`].
    Holds(u32),
    /// A block with a `queue_limit`, which may then be able to let a blocked object in.
    Entrance(BlockId),
    /// A condition of an automatic or enabling node, or of a goal, which the step's later stages must then test.
    Economy,
}

/// A formula about a run as it stands, made by [`super::Model::probe`].
#[derive(Clone, Debug)]
pub struct Probe(pub(crate) Expr<Read>);

impl Probe {
    /// Draws from a formula that reads nothing but constants, to preview its distribution.
    pub fn samples(&self, count: usize) -> Option<Vec<f64>> {
        struct Draws(crate::formula::Stream);
        impl Env<Read> for Draws {
            fn number(&mut self, _: &Read) -> Result<f64, Fault> {
                Err(Fault::new(String::new()))
            }

            fn stream(&mut self) -> Result<&mut crate::formula::Stream, Fault> {
                Ok(&mut self.0)
            }
        }
        let mut draws = Draws(crate::formula::stream(0, 0, 0));
        self.0
            .is_random()
            .then(|| (0..count).map(|_| self.0.number(&mut draws).ok()).collect())?
    }
}

/// A number as a count, if it is whole, give or take a float's error, and at least `least`.
#[inline]
pub(crate) fn whole(number: f64, least: f64) -> Option<u64> {
    if let Some(count) = near::as_count(number).filter(|_| number >= least) {
        return Some(count);
    }
    std::hint::cold_path();
    let count = near::snap(number);
    (count.fract() == 0.0 && count >= least).then_some(count as u64)
}
