//! Compiles `pooled(a, b)`: the sum of one formula over all runs, over the sum of another.

use super::scope::Reach;
use super::*;
use crate::formula::{self, Form};

const POOLED: &str = "pooled";

impl Compiler<'_> {
    /// An entry of `measures`. If it is pooled, this is its numerator.
    pub(super) fn measure_formula(&mut self, written: &Written, index: usize) -> Formula {
        let reach = Reach::Measures(index);
        let text = written.text().filter(|text| text.contains(POOLED)).unwrap_or_default();
        let arguments = match formula::parse(text).map(|ast| ast.form) {
            Ok(Form::Call(function, arguments)) if function == POOLED => arguments,
            Ok(_) if text.contains("pooled(") => return self.misused_pooled(written),
            _ => return self.single_value_of(written, "value", reach),
        };
        let [(None, numerator), (None, denominator)] = &arguments[..] else {
            return self.misused_pooled(written);
        };
        let [numerator, denominator] = [(numerator, "value"), (denominator, "denominator")].map(|(ast, field)| {
            let expr = self.expr_of_ast(ast, text, Some(&written.span), reach);
            let formula = self.wrap(expr, field, Some(&written.span));
            self.refuse_list(&formula);
            formula
        });
        self.model.denominators.insert(index, denominator);
        numerator
    }

    fn misused_pooled(&mut self, written: &Written) -> Formula {
        let message = format!(
            "`pooled` takes two formulas, and must be the whole of `{}`",
            self.title()
        );
        let help = "write it as in `pooled(100 * answered.count, call.count)`".to_owned();
        self.report(Problem::at(&written.span, message).help(help));
        self.wrap(formula::Expr::Number(0.0), "value", None)
    }

    /// Finds the measures that `key_figures` names.
    pub(super) fn key_figures(&mut self) {
        self.owner = "key_figures".into();
        for name in &self.scene.key_figures {
            let faults = self.faults;
            // A measure's whole name needs no backticks here.
            let query = self.model.query(name).ok().filter(|query| query.measure().is_some());
            let expr = query.map(|query| query.expr);
            match expr.unwrap_or_else(|| self.expr_of_text(name, Some(&name.span), Reach::Summary)) {
                formula::Expr::Read(Read::Summary(read)) if !name.contains('(') => self.model.key_figures.push(read.0),
                _ if self.faults > faults => {}
                _ => {
                    let message = format!("`key_figures` lists the names of measures, and `{}` is none", name.text);
                    let help = "give a formula a name in `measures`, and list that".to_owned();
                    self.report(Problem::at(&name.span, message).help(help));
                }
            }
        }
    }
}
