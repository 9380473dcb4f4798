//! The warnings about how runs end.

use super::Share;
use crate::engine::Sim;
use crate::model::{NodeId, Role};

impl Sim<'_> {
    /// What this run adds to the warnings `no_end` and `tied_ends`.
    pub(super) fn add_endings(&self, shares: &mut Vec<Share>) {
        if self.run.is_running() || !self.model.nodes.iter().any(|node| matches!(node.role, Role::End(_))) {
            return;
        }
        let reached = &self.run.economy.triggered_ends;
        let first = reached.iter().min();
        let no_end = self.share("no_end", None, f64::from(first.is_none()), 1.0, 0.01);
        shares.push(no_end.saying(|| {
            "{share} of the runs reached no End, so means of `run.steps` are cut short. Make the runs longer, with \
             `steps` (--steps)."
                .into()
        }));
        let second = reached.iter().filter(|end| Some(*end) != first).min();
        let tie = self.share("tied_ends", None, f64::from(second.is_some()), 1.0, 0.0);
        shares.push(tie.saying(|| {
            let name = |end: Option<&NodeId>| end.map_or("", |end| self.model.name(*end));
            format!(
                "In {{share}} of the runs several Ends were reached in one step, such as `{}` and `{}`, and only the \
                 first in the file counts. Put them in the order that you mean, or add an End for the tie.",
                name(first),
                name(second)
            )
        }));
    }
}
