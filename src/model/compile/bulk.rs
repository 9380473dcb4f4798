//! Bounds how much formula a small file can stand for through `each`, `Copy` and stars.

use super::*;

/// The characters of all repeated formulas together, as if they were written out.
const MAX_BULK: usize = 20_000_000;
/// What each member that a star reads counts as.
const BULK_OF_MEMBER: usize = 4;

impl Compiler<'_> {
    /// Whether repeated formulas have passed their limit, so that no more are compiled.
    pub(super) fn is_too_bulky(&self) -> bool {
        self.bulk > MAX_BULK
    }

    /// Counts a formula that has been compiled, with the number of members that its stars read.
    pub(super) fn add_bulk(&mut self, text: &str, members: usize, place: Option<&Span>) {
        let blueprint = &self.model.blueprint;
        let own = text.len() + BULK_OF_MEMBER * members;
        let of_copies = blueprint
            .outward(self.context.scope)
            .filter_map(|scope| blueprint[scope].copy?.1);
        let Some(member) = self.context.member.into_iter().chain(of_copies).next() else {
            // A star that is read once is bounded by the limit on elements, but a file can have many.
            return self.grow_bulk(BULK_OF_MEMBER * members, 0, place);
        };
        let still_to_come = blueprint[member.repeat].members.len() - 1 - member.index as usize;
        self.grow_bulk(own, own.saturating_mul(still_to_come), place);
    }

    /// `foreseen` is what the members after this one will add, which need not be compiled to be refused.
    fn grow_bulk(&mut self, more: usize, foreseen: usize, place: Option<&Span>) {
        self.bulk += more;
        if self.bulk.saturating_add(foreseen) > MAX_BULK {
            self.bulk = usize::MAX / 2;
            let message = format!(
                "written out, the repeated formulas would be over the limit of 20,000,000 characters, in `{}`",
                self.title()
            );
            let help = "work out what all members share, such as `sum(item.*)`, once in a Register or a param";
            self.report(Problem {
                span: place.cloned(),
                ..Problem::new(message).help(help.to_owned())
            });
        }
    }
}
