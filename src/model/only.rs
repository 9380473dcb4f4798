//! A model that keeps only some measures, so that its runs have less to do.

use std::sync::Arc;

use bevy::platform::collections::HashSet;
use indexmap::IndexMap;

use super::{Aspect, ElementId, LevelStat, Measure, Model, Read, Symbol};

/// The measures that some formulas read.
#[derive(Default)]
pub(super) struct Needs {
    /// Those that they read across runs, which results must therefore list.
    pub in_results: Vec<Measure>,
    pub in_run: Vec<Measure>,
}

impl Needs {
    pub fn add(&mut self, other: Self) {
        self.in_results.extend(other.in_results);
        self.in_run.extend(other.in_run);
    }
}

/// What is left of a model's measures.
#[derive(Debug)]
pub(crate) struct Only {
    /// Those that each run's results have, by name.
    pub(super) listed: IndexMap<String, Measure>,
    /// Those that results also have for each value of a `by`.
    by_value: HashSet<(ElementId, Aspect)>,
    /// All that are read of a run, unless that cannot be known.
    pub read: Option<Vec<Measure>>,
}

impl Measure {
    /// The measures of single elements that it is made of.
    pub fn parts(&self) -> Vec<(ElementId, Aspect)> {
        match self {
            Self::Of(id, aspect) => vec![(*id, *aspect)],
            Self::Group(block, _, aspect) => vec![((*block).into(), *aspect)],
            Self::Mean(star, Some(aspect)) => {
                let element = |member: &Symbol| match member {
                    Symbol::Element(id) => Some((*id, *aspect)),
                    _ => None,
                };
                star.members.iter().filter_map(element).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Model {
    /// Leaves out of its results all but these needs, the suffixes that are asked for and the scene's own `measures`.
    /// The key figures lead them.
    pub(super) fn keep_only(&mut self, mut needs: Needs, key_figures: Vec<String>) {
        if !self.overrides.only_suffixes.is_empty() {
            if self.can_grow {
                return;
            }
            let asked = self.catalog().filter(|measure| self.has_asked_suffix(measure));
            needs.in_results.extend(asked);
        }
        let Needs { in_results, mut in_run } = needs;
        let is_own = |measure: &Measure| matches!(measure, Measure::Own(_) | Measure::Mean(_, None));
        let own = self.catalog().take_while(is_own);
        let regular = in_results
            .iter()
            .filter(|measure| !matches!(measure, Measure::Group(..)));
        let named = |measure| (self.measure_name(&measure), measure);
        let listed = own.chain(regular.cloned()).chain([Measure::Steps]).map(named).collect();

        let charts = self.scene.charts.iter();
        for probe in charts.filter_map(|chart| self.probe(&chart.formula.plain()).ok()) {
            in_run.extend(probe.0.reads().into_iter().filter_map(|read| match read {
                Read::Measure(measure) => Some((**measure).clone()),
                _ => None,
            }));
        }
        // A script, or an agent that is yet to be created, may read anything.
        let is_known = !self.can_grow && !self.scripts.iter().any(|spec| spec.script.reads_state);
        self.key_figures = key_figures;
        self.only = Some(Arc::new(Only {
            listed,
            by_value: in_results.iter().flat_map(Measure::parts).collect(),
            read: is_known.then(|| [in_results, in_run].concat()),
        }));
    }

    fn has_asked_suffix(&self, measure: &Measure) -> bool {
        let suffix = match measure {
            Measure::Of(id, aspect) => self.suffix(*id, *aspect),
            Measure::Mean(star, Some(aspect)) if let Some(Symbol::Element(first)) = star.members.first() => {
                self.suffix(*first, *aspect)
            }
            // Its bare name is `objects.inside`.
            Measure::Inside(LevelStat::Now) => "",
            _ => return false,
        };
        self.overrides.only_suffixes.contains(&suffix)
    }

    /// Whether results have one of a block's measures for each value of its `by`.
    pub(crate) fn lists_by_value(&self, block: impl Into<ElementId>, aspect: Aspect) -> bool {
        (self.only.as_ref()).is_none_or(|only| only.by_value.contains(&(block.into(), aspect)))
    }

    /// Whether a measure has been left out of the results.
    pub(super) fn leaves_out(&self, measure: &Measure) -> bool {
        self.only.as_ref().is_some_and(|only| match measure {
            Measure::Group(block, _, aspect) => !self.lists_by_value(*block, *aspect),
            _ => !only.listed.contains_key(&self.measure_name(measure)),
        })
    }
}
