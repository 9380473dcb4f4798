//! Warns of entries of `measures` that mix the whole run with the part after its warm-up.

use std::collections::HashSet;

use super::Lints;
use crate::formula::quote_path;
use crate::model::{Action, Measure, NodeId, Place, Read};
use crate::scene::{Kind, Problem};

impl Lints<'_> {
    pub(super) fn warm_up(&mut self) {
        let model = self.model;
        if model.settings.warm_up == 0 {
            return;
        }
        let filled_by_assign = self.pools_that_only_assign_fills();
        // For each entry so far, whether it reads a cleared measure, itself or through earlier entries.
        let mut reads_cleared: Vec<bool> = Vec::new();
        for entry in &model.measures {
            let reads = entry.formula.expr.reads();
            let is_cleared = reads.iter().any(|read| match read {
                Read::Measure(measure) => match **measure {
                    Measure::Own(earlier) => reads_cleared[earlier],
                    _ => measure.is_cleared_by_warm_up(),
                },
                _ => false,
            });
            reads_cleared.push(is_cleared);
            let spanning = reads.iter().find_map(|read| match read {
                Read::Stock(pool) if model.kind(*pool) == Kind::Pool => {
                    let name = quote_path(model.name(*pool));
                    let instead = format!("{name}.change");
                    (is_cleared || filled_by_assign.contains(pool)).then_some((name, instead))
                }
                Read::Measure(measure) if is_cleared && **measure == Measure::Steps => {
                    Some(("run.steps".into(), "run.measured".into()))
                }
                _ => None,
            });
            if let Some((read, instead)) = spanning {
                let message = format!(
                    "`{}` reads `{read}`, which includes the warm-up. Use `{instead}` for the measured part of the run.",
                    entry.name
                );
                self.found.push(Problem {
                    warning: Some("spans_warm_up"),
                    span: model.sites[entry.formula.site as usize].span.clone(),
                    ..Problem::new(message)
                });
            }
        }
    }

    fn pools_that_only_assign_fills(&self) -> HashSet<NodeId> {
        let assignments = self.actions().flat_map(|(_, action)| match action {
            Action::Assign(set) => &set[..],
            Action::Source(source) => source
                .first_fields
                .as_ref()
                .map_or(&[][..], |first_fields| &first_fields.set),
            _ => &[],
        });
        let pools = assignments.filter_map(|assignment| match assignment.place {
            Place::Pool(pool) => Some(pool),
            Place::Field(_) => None,
        });
        let nodes = &self.model.nodes;
        pools
            .filter(|pool| nodes[*pool].inputs.is_empty() && nodes[*pool].modifiers.is_empty())
            .collect()
    }
}
