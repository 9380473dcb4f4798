//! A model's measures, and their names.

use std::collections::BTreeSet;
use std::sync::Arc;

use smol_str::SmolStr;

use super::{Aspect, BlockId, ColorId, ElementId, LevelKind, LevelStat, Model, Star, Symbol, TallyKind, aspects};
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

impl Model {
    /// Those of its kind's measures that an element's fields give it, listed or not.
    fn own_aspects(&self, id: ElementId) -> impl Iterator<Item = &'static (String, Aspect)> + use<> {
        let (element, part) = (self.element(id), &self.blueprint[id]);
        let is_head = part.is_head && id.section == Section::Blocks;
        let is_seen = !element.name.is_empty() && !is_head && !self.holds_list(id);
        let lacks_slots = matches!(&element.spec, Spec::Node(Node::Converter(converter)) if !converter.is_machine());
        let (is_blocking, has_setup) = match &element.spec {
            Spec::Block(Block::Service(service)) => (service.blocking, service.setup.is_some()),
            _ => (false, false),
        };
        let lacks_target = part.kind == Kind::Sink && element.spec.within().is_none();
        let groups = element.spec.groups();
        let has_patience = groups.waiting().is_some_and(|waiting| waiting.patience.is_some());
        let turns_away = groups.request().is_some_and(|request| request.full_block.is_some());
        aspects(part.kind).iter().filter(move |(_, aspect)| match aspect {
            _ if !is_seen => false,
            Aspect::Level(LevelKind::Blocked, _) => is_blocking,
            Aspect::Level(LevelKind::Stock, _) => !lacks_slots,
            Aspect::Tally(TallyKind::Setup, _) => has_setup,
            Aspect::ServiceLevel => !lacks_target,
            Aspect::ShareReneged => has_patience,
            Aspect::ShareBalked => turns_away,
            _ => true,
        })
    }

    /// The measures of a block that `by` keeps apart.
    pub(crate) fn group_aspects(&self, id: ElementId) -> impl Iterator<Item = &'static (String, Aspect)> + use<> {
        use Aspect::*;
        self.own_aspects(id).filter(|(_, aspect)| {
            matches!(
                aspect,
                Count | Tally(..) | Balked | Reneged | ShareBalked | ShareReneged | Delayed | ServiceLevel
            )
        })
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
        let all = listed
            .chain(self.also_listed.iter().cloned())
            .chain(of_run.filter(|measure| !measure.is_kept_on_demand()));
        let only = self.only.iter().flat_map(|only| only.listed.values().cloned());
        only.chain(all.take_while(|_| self.only.is_none()))
    }

    /// The name of every measure that each run of the model has, in the order in which they are reported.
    pub fn measure_names(&self) -> Vec<String> {
        self.catalog().map(|measure| self.measure_name(&measure)).collect()
    }

    /// What follows an element's name and a dot in the name of one of its measures. It is empty for the bare name.
    pub(super) fn suffix(&self, id: ElementId, aspect: Aspect) -> &str {
        if let Aspect::Color(color) = aspect {
            return &self.colors[color.0 as usize];
        }
        let entry = aspects(self.kind(id)).iter().find(|entry| entry.1 == aspect);
        entry.map_or("", |entry| entry.0.as_str())
    }

    pub(crate) fn measure_name(&self, measure: &Measure) -> String {
        match measure {
            Measure::Of(id, aspect) => match self.suffix(*id, *aspect) {
                "" => self.name(*id).to_owned(),
                suffix => [self.name(*id), suffix].join("."),
            },
            Measure::Group(id, key, aspect) => [self.name(*id), key, self.suffix((*id).into(), *aspect)].join("."),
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
