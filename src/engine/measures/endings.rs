//! The warnings about how runs end.

use super::Share;
use crate::engine::Sim;
use crate::model::Role;

impl Sim<'_> {
    /// What this run adds to the warnings `no_end` and `tied_ends`.
    pub(super) fn add_endings(&self, shares: &mut Vec<Share>) {
        let all = self.model.nodes.iter().zip(self.nodes.iter());
        let ends = all.filter(|(spec, _)| matches!(spec.role, Role::End(_)));
        if self.run.is_running() || ends.clone().next().is_none() {
            return;
        }
        let mut of_run = ends.filter(|(spec, _)| spec.ending_copy.is_none()).peekable();
        if of_run.peek().is_some() {
            let has_none = of_run.all(|(_, end)| end.reached_in.is_none());
            shares.push(self.share("no_end", None, f64::from(has_none), 1.0, 0.01).saying(|| {
                "{share} of the runs reached no End, so means of `run.steps` are cut short. Make the runs longer, with \
                 `steps` (--steps)."
                    .into()
            }));
        }
        let tie = self.run.economy.tie;
        shares.push(self.share("tied_ends", None, f64::from(tie.is_some()), 1.0, 0.0).saying(|| {
            let [first, second] = tie.unwrap_or_default().map(|end| self.model.name(end));
            format!(
                "In {{share}} of the runs several Ends were reached in one step, such as `{first}` and `{second}`, and \
                 only the first in the file counts. Put them in the order that you mean, or add an End for the tie."
            )
        }));
    }
}
