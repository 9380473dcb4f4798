//! Reports faults: once for each place in the file, and with the member or the copy that has them.

use super::*;

/// A field that may be given, by its name and its place.
pub(super) type Given<'a> = (&'static str, Option<&'a Span>);

pub(super) fn formula_at<'a>(field: &'static str, formula: &'a Option<Written>) -> Given<'a> {
    (field, formula.as_ref().map(|formula| &formula.span))
}

pub(super) fn text_at<'a>(field: &'static str, text: &'a Option<Text>) -> Given<'a> {
    (field, text.as_ref().map(|text| &text.span))
}

impl Compiler<'_> {
    /// Whether so many faults have been found that advice on more is not worth its time.
    pub(super) fn is_full(&self) -> bool {
        self.faults >= MAX_PROBLEMS
    }

    fn is_in_copy(&self) -> bool {
        self.model.blueprint[self.context.scope].copy.is_some()
    }

    /// What messages call that which is being compiled.
    pub(super) fn title(&self) -> SmolStr {
        match self.is_in_copy() {
            true => self.model.qualify(self.context.scope, &self.owner),
            false => self.owner.clone(),
        }
    }

    /// The table's row that the member or the copy at hand was made from, if any.
    fn row(&self) -> Option<String> {
        let blueprint = &self.model.blueprint;
        let of_copies = blueprint
            .outward(self.context.scope)
            .filter_map(|scope| blueprint[scope].copy?.1);
        let mut members = self.context.member.into_iter().chain(of_copies);
        members.find_map(|member| Some(blueprint[member.repeat].members.table()?.place(member.index as usize)))
    }

    pub(super) fn report(&mut self, mut problem: Problem) {
        self.faults += 1;
        // What is written once is at fault in each of its members and copies, and the first stands for all.
        let is_repeated = self.context.member.is_some() || self.is_in_copy();
        let cause = |problem: &Problem| problem.message.split(", in `").next().map(str::to_owned);
        let repeats =
            |earlier: &Problem| earlier.span == problem.span && (is_repeated || cause(earlier) == cause(&problem));
        if self.problems.len() >= MAX_PROBLEMS || self.problems.iter().any(repeats) {
            return;
        }
        let title = self.title();
        if is_repeated && !problem.message.contains(title.as_str()) {
            problem.message += &format!(", in `{title}`");
        }
        if let Some(row) = self.row().filter(|row| !problem.message.contains(row.as_str())) {
            problem.message += &format!(" ({row})");
        }
        self.problems.push(problem);
    }

    pub(super) fn error(&mut self, span: &Span, message: impl Into<String>) {
        self.report(Problem::at(span, message));
    }

    /// Reports a field that an element must have, unless it had one that was at fault.
    pub(super) fn missing(&mut self, element: &Element, what: &str) {
        if !element.damaged {
            let name = match element.name.is_empty() {
                true => element.kind.word().into(),
                false => self.title(),
            };
            self.error(&element.name_span, format!("`{name}` needs {what}"));
        }
    }

    /// Reports an element that has more than one of these fields.
    pub(super) fn at_most_one(&mut self, fields: &[Given]) {
        let mut given = fields.iter().filter_map(|(field, span)| Some((field, (*span)?)));
        if let (Some((first, _)), Some((second, span))) = (given.next(), given.next()) {
            let message = format!("`{}` has both `{first}` and `{second}`", self.title());
            self.report(Problem::at(span, message).help("keep one of them".to_owned()));
        }
    }

    /// Reports an element that has none of these fields, or more than one.
    pub(super) fn exactly_one(&mut self, element: &Element, fields: &[Given]) {
        self.at_most_one(fields);
        if fields.iter().all(|(_, span)| span.is_none()) {
            let names: Vec<_> = fields.iter().map(|(field, _)| *field).collect();
            self.missing(element, &format!("one of `{}`", names.join("`, `")));
        }
    }
}
