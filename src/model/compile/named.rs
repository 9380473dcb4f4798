//! Finds the elements that fields name.

use super::*;

impl Compiler<'_> {
    /// A name with the values of its braces.
    pub(super) fn filled(&mut self, name: &str, span: &Span) -> Option<SmolStr> {
        blueprint::fill_braces(self, self.context, name, span)
    }

    /// The element that a field names, if `fits` accepts its kind. `what` says which kinds those are.
    pub(super) fn named(&mut self, name: &Text, what: &str, fits: impl Fn(Kind) -> bool) -> Option<ElementId> {
        let filled = self.filled(name, &name.span)?;
        let parts = parts_of(&filled);
        let reached = self.model.blueprint.lookup(self.context.scope, &parts);
        self.accept(reached, &filled, &name.span, what, &fits)
    }

    /// As [`Self::named`], where a name with `*` stands for every member.
    pub(super) fn all_named(
        &mut self,
        name: &str,
        span: &Span,
        what: &str,
        fits: impl Fn(Kind) -> bool,
    ) -> Vec<ElementId> {
        let Some(filled) = self.filled(name, span) else {
            return Vec::new();
        };
        let parts = parts_of(&filled);
        if self.model.blueprint.lookup(self.context.scope, &parts).is_none() {
            return Vec::from_iter(self.accept(None, &filled, span, what, &fits));
        }
        let all = self.model.blueprint.lookup_all(self.context.scope, &parts).into_iter();
        all.map_while(|reached| self.accept(Some(reached), &filled, span, what, &fits))
            .collect()
    }

    /// The element that a name has reached, or none after reporting why it will not do.
    pub(super) fn accept(
        &mut self,
        reached: Option<blueprint::Reached>,
        name: &str,
        span: &Span,
        what: &str,
        fits: &dyn Fn(Kind) -> bool,
    ) -> Option<ElementId> {
        let model = &*self.model;
        let is_a = |kind: Kind| {
            let kind = kind.title().to_lowercase();
            Problem::at(span, format!("`{name}` is a {kind}, but this must be a {what}"))
        };
        let problem = match reached {
            Some((Symbol::Element(id), [])) if fits(model.kind(id)) => return Some(id),
            Some((Symbol::Element(id), [])) => is_a(model.kind(id)),
            // Its own fault has been reported.
            Some((Symbol::Unplaced, _)) => {
                self.faults += 1;
                return None;
            }
            Some((Symbol::Scope(scope), [])) if model.blueprint[scope].copy.is_some() => {
                is_a(Kind::NodeCopy).help(self.example(&format!("{name}."), fits))
            }
            Some((Symbol::Repeat(_), [] | ["*", ..])) => {
                let group = name.split(".*").next().unwrap_or(name);
                let message = format!("`{name}` stands for many members, but this must be one {what}");
                let help = format!(
                    "name one, as in `{group}.{{each.name}}` on an element with `each`; \
                     `{group}.*` means them all in a formula, a `set` or a `fire`"
                );
                Problem::at(span, message).help(help)
            }
            _ => Problem::at(span, format!("there is no {what} `{name}`")).help(self.nearest_element(name, fits)),
        };
        self.report(problem);
        None
    }

    /// The names by which the elements that fit can be reached from here.
    fn reachable<'s>(&'s self, fits: &'s dyn Fn(Kind) -> bool) -> impl Iterator<Item = &'s str> {
        let (model, scope) = (&*self.model, self.context.scope);
        let fitting = model
            .elements()
            .filter(move |id| !self.is_full() && fits(model.kind(*id)));
        fitting.filter_map(move |id| {
            // Objects reach another agent only through an `Exit`.
            let is_barred = id.section == Section::Blocks
                && fits(Kind::Sink)
                && model.blueprint[model.scope_of(id)].root != model.blueprint[scope].root;
            let mut names = model
                .blueprint
                .outward(scope)
                .filter_map(|outer| model.name_within(outer, id));
            let name = names.next().filter(|_| !is_barred)?;
            let reached = model.blueprint.lookup(scope, &parts_of(name)).map(|(symbol, _)| symbol);
            (reached == Some(Symbol::Element(id))).then_some(name)
        })
    }

    fn nearest_element(&self, name: &str, fits: &dyn Fn(Kind) -> bool) -> Option<String> {
        did_you_mean(name, self.reachable(fits))
    }

    fn example(&self, start: &str, fits: &dyn Fn(Kind) -> bool) -> Option<String> {
        let inner = self.reachable(fits).find(|name| name.starts_with(start))?;
        Some(format!("name an element within it, as in `{inner}`"))
    }
}
