//! The measures that each kind of element has, and their names.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use smol_str::SmolStr;

use super::{BlockId, ColorId, ElementId, Model, Star, Symbol};
use crate::scene::spec::{Block, Node};
use crate::scene::{Kind, Section, Spec};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Measure {
    Of(ElementId, Aspect),
    /// A block's measure for one value of its `by`.
    Group(BlockId, SmolStr, Aspect),
    /// The mean over the members that have it: of this aspect of elements, or with none of entries of `measures`.
    Mean(Arc<Star>, Option<Aspect>),
    Steps,
    /// The steps since the measures were cleared.
    Measured,
    Created,
    Ended,
    /// The level of the objects that are alive.
    Inside(LevelStat),
    /// An entry of `measures`.
    Own(usize),
}

impl Measure {
    pub fn counts_firings(&self) -> bool {
        matches!(self, Self::Of(_, Aspect::Fired))
    }

    /// Whether it is a percentile of a level that keeps them only if some formula reads one.
    pub fn is_kept_on_demand(&self) -> bool {
        match self {
            Self::Of(id, aspect) => aspect.is_kept_on_demand(id.section),
            Self::Mean(star, Some(aspect)) => {
                matches!(star.members.first(), Some(Symbol::Element(id)) if aspect.is_kept_on_demand(id.section))
            }
            Self::Inside(stat) => matches!(stat, LevelStat::Percentile(_)),
            _ => false,
        }
    }

    /// Whether the end of the warm-up starts it afresh.
    pub fn is_cleared_by_warm_up(&self) -> bool {
        use Aspect::*;
        match self {
            Self::Of(_, aspect) => !matches!(aspect, Level(_, LevelStat::Now) | Free | Reached | ReachedIn | Color(_)),
            Self::Inside(stat) => *stat != LevelStat::Now,
            Self::Group(..) | Self::Measured => true,
            Self::Steps | Self::Created | Self::Ended | Self::Own(_) | Self::Mean(..) => false,
        }
    }
}

pub(crate) const RUN_MEASURES: [(&str, Measure); 12] = [
    ("run.steps", Measure::Steps),
    ("run.measured", Measure::Measured),
    ("objects.created", Measure::Created),
    ("objects.ended", Measure::Ended),
    ("objects.inside", Measure::Inside(LevelStat::Now)),
    ("objects.inside.mean", Measure::Inside(LevelStat::Mean)),
    ("objects.inside.min", Measure::Inside(LevelStat::Min)),
    ("objects.inside.max", Measure::Inside(LevelStat::Max)),
    ("objects.inside.p50", Measure::Inside(LevelStat::Percentile(0))),
    ("objects.inside.p90", Measure::Inside(LevelStat::Percentile(1))),
    ("objects.inside.p95", Measure::Inside(LevelStat::Percentile(2))),
    ("objects.inside.p99", Measure::Inside(LevelStat::Percentile(3))),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Aspect {
    Count,
    Level(LevelKind, LevelStat),
    Tally(TallyKind, TallyStat),
    Balked,
    Reneged,
    Interrupted,
    Delayed,
    ServiceLevel,
    Undelivered,
    Free,
    Utilization,
    Failed,
    ShareOfTime(ResourceState),
    Fired,
    Total,
    Lost,
    /// A pool's value less its value when measuring began.
    Change,
    Reached,
    /// The step in which an end or a milestone was reached.
    ReachedIn,
    Color(ColorId),
}

impl Aspect {
    /// Whether it is 0, rather than absent, for a value of `by` that a run never saw.
    pub fn counts_from_zero(self) -> bool {
        matches!(
            self,
            Self::Count | Self::Balked | Self::Reneged | Self::Tally(_, TallyStat::Count | TallyStat::Sum)
        )
    }

    fn is_kept_on_demand(self, section: Section) -> bool {
        match self {
            Self::Level(LevelKind::Busy | LevelKind::Queue, _) if section == Section::Resources => false,
            Self::Level(_, stat) => matches!(stat, LevelStat::Percentile(_)),
            _ => false,
        }
    }
}

/// What a unit of a resource can be doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ResourceState {
    Busy,
    Blocked,
    ChangingOver,
    Down,
    Idle,
    OffShift,
}

const RESOURCE_STATES: [(&str, ResourceState); 6] = [
    ("share_busy", ResourceState::Busy),
    ("share_blocked", ResourceState::Blocked),
    ("share_setup", ResourceState::ChangingOver),
    ("share_down", ResourceState::Down),
    ("share_idle", ResourceState::Idle),
    ("share_off", ResourceState::OffShift),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LevelKind {
    Inside,
    Blocked,
    Down,
    Queue,
    Busy,
    Capacity,
    Stock,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LevelStat {
    Now,
    Mean,
    Min,
    Max,
    /// By its place in [`TALLY_PERCENTS`].
    Percentile(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TallyKind {
    Wait,
    RenegeWait,
    ThroughTime,
    WaitTime,
    Time,
    Setup,
    /// That of a `Record`, which need not be of times.
    Value,
}

impl TallyKind {
    /// Which of the two tallies that every block has it is.
    pub fn slot(self) -> usize {
        usize::from(matches!(self, Self::RenegeWait | Self::WaitTime))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TallyStat {
    Count,
    Sum,
    Mean,
    Sd,
    Min,
    Max,
    /// By its place in [`TALLY_PERCENTS`].
    Percentile(usize),
}

pub(crate) const TALLY_PERCENTS: [u64; 4] = [50, 90, 95, 99];

type Aspects = Vec<(String, Aspect)>;

fn level(name: &str, kind: LevelKind) -> Aspects {
    use LevelStat::*;
    let plain = [("", Now), (".mean", Mean), (".min", Min), (".max", Max)].map(|(end, stat)| (end.to_owned(), stat));
    let percentiles = TALLY_PERCENTS
        .iter()
        .enumerate()
        .map(|(index, share)| (format!(".p{share}"), Percentile(index)));
    let named = |(end, stat)| {
        (
            format!("{name}{end}").trim_start_matches('.').into(),
            Aspect::Level(kind, stat),
        )
    };
    plain.into_iter().chain(percentiles).map(named).collect()
}

fn tally(name: &str, kind: TallyKind) -> Aspects {
    use TallyStat::*;
    let plain = [Count, Sum, Mean, Sd, Min, Max].map(|stat| (format!("{stat:?}").to_lowercase(), stat));
    let percentiles = TALLY_PERCENTS
        .iter()
        .enumerate()
        .map(|(index, share)| (format!("p{share}"), Percentile(index)));
    plain
        .into_iter()
        .chain(percentiles)
        .map(|(end, stat)| (format!("{name}.{end}"), Aspect::Tally(kind, stat)))
        .collect()
}

fn aspects_of(kind: Kind) -> Aspects {
    use Aspect::*;
    let named = |list: &[(&str, Aspect)]| {
        list.iter()
            .map(|(name, aspect)| ((*name).to_owned(), *aspect))
            .collect()
    };
    let count: Aspects = named(&[("count", Count)]);
    let firing: Aspects = named(&[("fired", Fired), ("total", Total), ("lost", Lost)]);
    let inside = level("inside", LevelKind::Inside);
    let (wait, queue) = (tally("wait", TallyKind::Wait), level("queue", LevelKind::Queue));
    let waiting = || {
        let shares = [("delayed", Delayed), ("service_level", ServiceLevel)];
        let counts = [("balked", Balked), ("reneged", Reneged), ("interrupted", Interrupted)];
        [
            wait.clone(),
            tally("renege_wait", TallyKind::RenegeWait),
            queue.clone(),
            named(&counts),
            named(&shares),
        ]
        .concat()
    };
    match kind {
        Kind::Delay => [count, inside].concat(),
        Kind::Hold => {
            let shares = [
                ("reneged", Reneged),
                ("delayed", Delayed),
                ("service_level", ServiceLevel),
            ];
            [
                count,
                inside,
                wait,
                tally("renege_wait", TallyKind::RenegeWait),
                named(&shares),
            ]
            .concat()
        }
        Kind::Record => [count, tally("value", TallyKind::Value)].concat(),
        Kind::Join | Kind::Batch | Kind::External => [count, inside, wait].concat(),
        Kind::Seize => [count, waiting()].concat(),
        Kind::Service => {
            let (blocked, setup) = (level("blocked", LevelKind::Blocked), tally("setup", TallyKind::Setup));
            [count, inside, waiting(), blocked, setup].concat()
        }
        Kind::Sink => [
            count,
            tally("through_time", TallyKind::ThroughTime),
            tally("wait_time", TallyKind::WaitTime),
            named(&[("service_level", ServiceLevel)]),
        ]
        .concat(),
        Kind::TimeMeasureEnd => [count, tally("time", TallyKind::Time)].concat(),
        Kind::Exit => [count, named(&[("undelivered", Undelivered)])].concat(),
        Kind::Resource => {
            let (busy, capacity) = (level("busy", LevelKind::Busy), level("capacity", LevelKind::Capacity));
            [
                named(&[("utilization", Utilization), ("free", Free)]),
                busy,
                queue,
                capacity,
                wait,
                named(&[("failed", Failed)]),
                level("down", LevelKind::Down),
                named(&RESOURCE_STATES.map(|(name, state)| (name, ShareOfTime(state)))),
            ]
            .concat()
        }
        Kind::Pool => [level("", LevelKind::Stock), firing, named(&[("change", Change)])].concat(),
        Kind::TokenDelay => [level("", LevelKind::Stock), firing].concat(),
        Kind::Register => level("", LevelKind::Stock),
        Kind::End | Kind::Milestone => named(&[("reached", Reached), ("time", ReachedIn)]),
        // A machine keeps its busy slots where a pool keeps its tokens.
        Kind::Converter => [firing, level("busy", LevelKind::Stock)].concat(),
        Kind::BlockCopy | Kind::NodeCopy => Vec::new(),
        Kind::Flow => named(&[("total", Total)]),
        _ if kind.section() == Section::Blocks => count,
        _ if kind.section() == Section::Nodes => firing,
        _ => Vec::new(),
    }
}

/// A kind's measures, each with what follows the element's name and its dot.
pub(crate) fn aspects(kind: Kind) -> &'static [(String, Aspect)] {
    static TABLE: LazyLock<Vec<Aspects>> = LazyLock::new(|| Kind::ALL.iter().copied().map(aspects_of).collect());
    &TABLE[kind as usize]
}

/// What can follow the name of an element of this kind, such as `wait.mean`. The bare name is the empty one.
pub fn measure_suffixes(kind: Kind) -> impl Iterator<Item = &'static str> {
    aspects(kind).iter().map(|(suffix, _)| suffix.as_str())
}

impl Model {
    /// Those of its kind's measures that an element's fields give it, listed or not.
    fn own_aspects(&self, id: ElementId) -> impl Iterator<Item = &'static (String, Aspect)> + use<> {
        let (element, part) = (self.element(id), &self.blueprint[id]);
        let is_chooser = part.is_chooser && id.section == Section::Blocks;
        let is_seen = !element.name.is_empty() && !is_chooser && !self.holds_list(id);
        let lacks_slots = matches!(&element.spec, Spec::Node(Node::Converter(converter)) if !converter.is_machine());
        let (is_blocking, has_setup) = match &element.spec {
            Spec::Block(Block::Service(service)) => (service.blocking, service.setup.is_some()),
            _ => (false, false),
        };
        let lacks_target = part.kind == Kind::Sink && element.spec.within().is_none();
        aspects(part.kind).iter().filter(move |(_, aspect)| match aspect {
            _ if !is_seen => false,
            Aspect::Level(LevelKind::Blocked, _) => is_blocking,
            Aspect::Level(LevelKind::Stock, _) => !lacks_slots,
            Aspect::Tally(TallyKind::Setup, _) => has_setup,
            Aspect::ServiceLevel => !lacks_target,
            _ => true,
        })
    }

    /// The measures of a block that `by` keeps apart.
    pub(crate) fn group_aspects(&self, id: ElementId) -> impl Iterator<Item = &'static (String, Aspect)> + use<> {
        use Aspect::*;
        self.own_aspects(id)
            .filter(|(_, aspect)| matches!(aspect, Count | Tally(..) | Balked | Reneged | Delayed | ServiceLevel))
    }

    /// Whether the names of some of a block's measures go on with this word, which no value of `by` may then be.
    pub(crate) fn is_measure_word(&self, id: ElementId, word: &str) -> bool {
        self.own_aspects(id)
            .any(|(suffix, _)| suffix.split('.').next() == Some(word))
    }

    /// The measures that results list for an element, colours included.
    pub(crate) fn aspects(&self, id: ElementId) -> impl Iterator<Item = (&str, Aspect)> {
        let kind = self.kind(id);
        let own = self.own_aspects(id).map(|(name, aspect)| (name.as_str(), *aspect));
        let own = own.filter(move |(_, aspect)| !aspect.is_kept_on_demand(id.section));
        let holds_colors = matches!(kind, Kind::Pool | Kind::TokenDelay);
        let reaching = self.colors_reaching(id).filter(|_| holds_colors);
        let all = (1..self.colors.len() as u32).take_while(move |_| holds_colors && reaching.is_none());
        let colors = all.map(ColorId).chain(reaching.into_iter().flatten().copied());
        let colors = colors.filter(|color| *color != ColorId::NONE);
        own.chain(colors.map(|color| (self.colors[color.0 as usize].as_str(), Aspect::Color(color))))
    }

    /// The measure of an element that follows its name and a dot. Any colour can be read, listed or not.
    pub(crate) fn aspect(&self, id: ElementId, suffix: &str) -> Option<Aspect> {
        match self.colors.get_index_of(suffix) {
            Some(color @ 1..) if matches!(self.kind(id), Kind::Pool | Kind::TokenDelay) => {
                Some(Aspect::Color(ColorId(color as u32)))
            }
            // A read of this one without `within` has a message of its own.
            _ if suffix == "service_level" && self.kind(id) == Kind::Sink => Some(Aspect::ServiceLevel),
            _ => self
                .own_aspects(id)
                .find(|entry| entry.0 == suffix)
                .map(|entry| entry.1),
        }
    }

    fn colors_reaching(&self, node: ElementId) -> Option<&BTreeSet<ColorId>> {
        self.reaching_colors.as_ref()?.get(self.name(node))
    }

    /// Whether tokens of a colour may come to a node, as far as that has been worked out.
    pub(crate) fn can_reach(&self, color: ColorId, node: ElementId) -> bool {
        self.colors_reaching(node).is_none_or(|colors| colors.contains(&color))
    }

    /// Every measure that each run of the model has, in the order in which they are reported.
    pub(crate) fn catalog(&self) -> impl Iterator<Item = Measure> {
        let listed = self.listed().flat_map(|listed| self.measures_of(listed));
        let of_run = RUN_MEASURES.into_iter().map(|(_, measure)| measure);
        listed
            .chain(self.also_listed.iter().cloned())
            .chain(of_run.filter(|measure| !measure.is_kept_on_demand()))
    }

    /// The name of every measure that each run of the model has, in the order in which they are reported.
    pub fn measure_names(&self) -> Vec<String> {
        self.catalog().map(|measure| self.measure_name(&measure)).collect()
    }

    pub(crate) fn measure_name(&self, measure: &Measure) -> String {
        let suffix = |id: ElementId, aspect: &Aspect| {
            let entry = aspects(self.kind(id)).iter().find(|entry| entry.1 == *aspect);
            entry.map_or("", |entry| entry.0.as_str())
        };
        match measure {
            Measure::Of(id, Aspect::Color(color)) => [self.name(*id), &self.colors[color.0 as usize]].join("."),
            Measure::Of(id, aspect) => match suffix(*id, aspect) {
                "" => self.name(*id).to_owned(),
                suffix => [self.name(*id), suffix].join("."),
            },
            Measure::Group(id, key, aspect) => [self.name(*id), key, suffix((*id).into(), aspect)].join("."),
            Measure::Mean(star, aspect) => match (star.members.first(), aspect) {
                (Some(Symbol::Element(first)), Some(aspect)) => {
                    let of_first = self.measure_name(&Measure::Of(*first, *aspect));
                    [&star.path, &of_first[self.name(*first).len()..]].concat()
                }
                _ => star.path.to_string(),
            },
            Measure::Own(index) => self.measures[*index].name.to_string(),
            other => RUN_MEASURES
                .iter()
                .find(|entry| entry.1 == *other)
                .map_or("", |entry| entry.0)
                .to_owned(),
        }
    }
}

/// A column of a measure's summary across runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    /// The mean.
    Mean,
    /// The standard deviation.
    Sd,
    /// The smallest value.
    Min,
    /// The largest value.
    Max,
    /// Half the width of the mean's 95% interval.
    HalfWidth,
    /// The number of runs that had the measure.
    N,
    /// The smallest value with at least this percentage at or under it.
    Percentile(u8),
}

impl Column {
    /// The columns that are reported, each with its name.
    pub const ALL: [(&str, Self); 13] = [
        ("mean", Self::Mean),
        ("sd", Self::Sd),
        ("min", Self::Min),
        ("max", Self::Max),
        ("half_width", Self::HalfWidth),
        ("n", Self::N),
        ("p5", Self::Percentile(5)),
        ("p25", Self::Percentile(25)),
        ("p50", Self::Percentile(50)),
        ("p75", Self::Percentile(75)),
        ("p90", Self::Percentile(90)),
        ("p95", Self::Percentile(95)),
        ("p99", Self::Percentile(99)),
    ];
}
