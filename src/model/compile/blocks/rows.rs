//! Compiles a source that replays a table's rows.

use super::*;
use crate::tables::Table;

impl Model {
    fn table_named(&self, scope: ScopeId, name: &str) -> Option<Option<&Arc<Table>>> {
        match self.blueprint.lookup(scope, &parts_of(name))? {
            (Symbol::Table(agent, index), []) => Some(self.scene.definition(agent).loaded_tables[index].as_ref().ok()),
            _ => None,
        }
    }

    /// Why `obj.age` could mean two things, if a replayed table has such a column.
    pub(in crate::model::compile) fn rival_of_age(&self) -> Option<&str> {
        let rival = |part: &blueprint::Part| {
            let Spec::Block(spec::Block::Source(source)) = &self.scene[part.place].spec else {
                return None;
            };
            let table = self.table_named(part.context.scope, source.rows.as_ref()?)??;
            let heading = table
                .headings()
                .iter()
                .find(|heading| heading.eq_ignore_ascii_case("age"))?;
            Some(format!("the column `{heading}` of {}", table.source()))
        };
        let find = || self.blueprint.section(Section::Blocks).iter().find_map(rival);
        self.rival_of_age.get_or_init(find).as_deref()
    }
}

impl Compiler<'_> {
    /// The cells that a source gives its objects as fields.
    pub(super) fn rows(&mut self, name: &Text) -> Option<Rows> {
        let filled = self.filled(name, &name.span)?;
        let Some(table) = self.model.table_named(self.context.scope, &filled) else {
            let scopes = self.model.blueprint.outward(self.context.scope);
            let tables = scopes.flat_map(|scope| &self.scene.definition(self.model.blueprint[scope].agent).tables);
            let help = did_you_mean(&filled, tables.map(|table| table.key.as_str()));
            let message = format!("there is no table `{filled}` for the `rows` of `{}`", self.title());
            self.report(Problem::at(&name.span, message).help(help));
            return None;
        };
        // A table that could not be read has been reported.
        let table = Arc::clone(table?);
        let clock = self.model.clock();
        let headings = table
            .headings()
            .iter()
            .enumerate()
            .filter(|(_, heading)| !heading.is_empty());
        let field = |(place, heading): (usize, &String)| {
            let cells = table.fields(place, clock.as_ref());
            (self.field_id(&heading.to_lowercase()), cells)
        };
        Some(Rows {
            columns: headings.map(field).collect(),
            count: table.len(),
            by_time: None,
        })
    }
}

impl Rows {
    /// Pairs the rows with these instants, and puts both in order of time. Ties keep the order of the file.
    pub(super) fn order_by(&mut self, instants: &mut Series) {
        let times = match &*instants {
            Series::Drawn(list) => &list.sample[..],
            other => other.constants(),
        };
        let mut order: Vec<_> = (0..self.count).collect();
        if !times.is_empty() {
            order.sort_by(|a, b| (times[*a] + 0.0).total_cmp(&(times[*b] + 0.0)));
        }
        let order = self.by_time.insert(order.into());
        match instants {
            Series::Numbers(times, _) => *times = order.iter().map(|row| times[*row]).collect(),
            Series::Drawn(list) => list.order = Some(Arc::clone(order)),
            Series::Formulas(_) => {}
        }
    }
}
