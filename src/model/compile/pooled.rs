//! Compiles what is about all runs together: `pooled(a, b)`, `key_figures` and the queries of flags.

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

    /// Has the results list what the overrides' queries read. Their faults are for whoever asks them.
    pub(super) fn keep_what_is_asked_for(&mut self) {
        let problems = std::mem::take(&mut self.problems);
        let faults = self.faults;
        for query in self.model.overrides.queries.clone() {
            self.expr_of_text(&query, None, Reach::Summary);
        }
        self.problems = problems;
        self.faults = faults;
    }

    /// Notes what the overrides ask for by name, and gives those of the names that are one measure.
    pub(super) fn measures_of_only(&mut self) -> Vec<String> {
        self.owner = "--only".into();
        let mut names = Vec::new();
        let mut asked = self.model.overrides.only.clone();
        if !self.model.overrides.only_suffixes.is_empty() {
            asked.extend_from_slice(&self.model.key_figures);
        }
        for text in asked {
            let reported = self.problems.len();
            let mut expr = self.expr_of_text(&text, None, Reach::Summary);
            if self.problems.len() > reported {
                let first_faults = self.problems.split_off(reported);
                expr = self.expr_of_text(&queries::quoted(&text), None, Reach::Summary);
                if self.problems.len() > reported {
                    self.problems.truncate(reported);
                    self.problems.extend(first_faults);
                }
            }
            if let formula::Expr::Read(Read::Summary(read)) = expr {
                names.push(read.0);
            }
        }
        names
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
