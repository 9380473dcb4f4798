//! What the names of tables, and `each`, stand for in a formula.

use super::scope::{Names, Resolved};
use super::*;
use crate::formula::{Expr, quote_name};
use crate::scene::blueprint::Member;
use crate::tables::Table;

impl Model {
    /// A member's cell in a column of the table that its element is repeated by, if there is such a column.
    pub(super) fn cell_of(&self, member: Member, heading: &str) -> Option<Result<Expr<Read>, String>> {
        let table = self.blueprint[member.repeat].members.table()?;
        table.has_column(heading).then(|| {
            let column = table.list(table.find_column(heading)?, self.clock().as_ref())?;
            // An empty cell stays a look-up, which fails only if it is read.
            Ok(Expr::Index(Box::new([Expr::Column(column), Expr::Number(member.index.into())])).folded())
        })
    }
}

impl Names<'_> {
    /// What `each.index`, `each.name` and `each.COLUMN` stand for.
    pub(super) fn of_member(&self, member: Member, what: &str) -> Resolved {
        let members = &self.model.blueprint[member.repeat].members;
        // A first column that is called `name` gives the name as it is spelt, so that it finds the member's partners.
        let is_name = what == "name"
            && members
                .table()
                .is_none_or(|table| table.find_column(what).unwrap_or(0) == 0);
        match self.model.cell_of(member, what) {
            _ if is_name => Ok(Expr::from_value(members.value(member.index as usize))),
            Some(cell) => cell.map_err(|cause| (cause, None)),
            None if what == "index" => Ok(Expr::Number(member.index.into())),
            None => {
                let lacking = members.table().and_then(|table| table.find_column(what).err());
                let help = "a member has `each.index` and `each.name`, and the columns of a table that `each` names";
                let message = lacking.unwrap_or_else(|| format!("there is no name `each.{what}`"));
                Err((message, Some(help.into())))
            }
        }
    }

    /// A column, as a list. `rest` is what follows the table's name.
    pub(super) fn of_table(&self, table: &Table, name: &[&str], rest: &[&str]) -> Resolved {
        let [heading] = rest else {
            let first = table.headings().first().map(|heading| quote_name(heading));
            let own = name[..name.len() - rest.len()].join(".");
            let help = first.map(|heading| format!("name one of its columns, as in `{own}.{heading}`"));
            return Err((format!("`{own}` is a table, so `{}` is no value", name.join(".")), help));
        };
        let column = (table.find_column(heading)).and_then(|place| table.list(place, self.model.clock().as_ref()));
        column.map(Expr::Column).map_err(|cause| (cause, None))
    }
}
