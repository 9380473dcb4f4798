//! Compiles the formulas and the JavaScript of fields.

use super::scope::{Names, Reach};
use super::*;
use crate::formula::{self, Ast, Expr, SyntaxError};
use crate::scene::{Data, Item};

impl Compiler<'_> {
    pub(super) fn field(&mut self, element: &Element, field: &str, reach: Reach) -> Option<Formula> {
        Some(self.number_of(element.get(field)?, field, reach))
    }

    pub(super) fn field_or(&mut self, element: &Element, field: &str, reach: Reach, default: f64) -> Formula {
        self.field(element, field, reach)
            .unwrap_or_else(|| self.wrap(Expr::Number(default), field, None))
    }

    pub(super) fn required(&mut self, element: &Element, field: &str, reach: Reach) -> Formula {
        if element.get(field).is_none() {
            self.missing(element, &format!("`{field}`"));
        }
        self.field_or(element, field, reach, 1.0)
    }

    /// A formula that must give a number.
    pub(super) fn number_of(&mut self, item: &Item, field: &str, reach: Reach) -> Formula {
        let formula = self.formula_of(item, field, reach);
        if let Some(value) = formula.expr.constant().filter(|value| value.as_number().is_none()) {
            self.error(
                &item.span,
                format!("`{field}` of `{}` must be a number, but is {value}", self.owner),
            );
        }
        formula
    }

    pub(super) fn formula_of(&mut self, item: &Item, field: &str, reach: Reach) -> Formula {
        let expr = self.expr_of(item, reach);
        self.wrap(expr, field, Some(&item.span))
    }

    pub(super) fn expr_of(&mut self, item: &Item, reach: Reach) -> Expr<Read> {
        match &item.data {
            Data::Number(number) => Expr::Number(*number),
            Data::Flag(flag) => Expr::Constant(Value::Bool(*flag)),
            Data::List(items) => Expr::List(items.iter().map(|item| self.expr_of(item, reach)).collect()).folded(),
            _ => self.expr_of_text(item.text().unwrap_or_default(), Some(item), reach),
        }
    }

    /// A param's formula from the command line.
    pub(super) fn flag_formula(&mut self, text: &str, reach: Reach) -> Formula {
        let expr = self.expr_of_text(text, None, reach);
        self.wrap(expr, "value", None)
    }

    /// Compiles `text`, which is all or part of the string in `item`.
    pub(super) fn expr_of_text(&mut self, text: &str, item: Option<&Item>, reach: Reach) -> Expr<Read> {
        self.parse(text, item).map_or(Expr::Read(Read::Param(0)), |ast| {
            self.expr_of_ast(&ast, text, item, reach)
        })
    }

    pub(super) fn parse(&mut self, text: &str, item: Option<&Item>) -> Option<Ast> {
        formula::parse(text)
            .map_err(|error| self.syntax_error(error, text, item))
            .ok()
    }

    /// What is at fault becomes something that is not constant, so that no further fault follows from it.
    pub(super) fn expr_of_ast(&mut self, ast: &Ast, text: &str, item: Option<&Item>, reach: Reach) -> Expr<Read> {
        let mut names = Names::new(self.model, self.agent, reach);
        (names.suggests, names.new_frozen) = (!self.is_full(), Some(Vec::new()));
        let compiled = formula::compile(ast, &mut names);
        let (fields, frozen) = (names.new_fields, names.new_frozen.unwrap_or_default());
        self.model.fields.extend(fields);
        self.model
            .economy
            .frozen
            .extend(frozen.into_iter().map(|measure| (measure, Vec::new())));
        let may_be_absent = matches!(reach, Reach::Measures(_) | Reach::Summary);
        let checked = compiled.and_then(|expr| match expr.certain_fault() {
            Some(fault) if !(may_be_absent && fault.is_absent()) => {
                Err(vec![SyntaxError::new(ast.span.clone(), fault.message())])
            }
            _ if reach == Reach::Summary && expr.is_random() => {
                Err(vec![SyntaxError::new(ast.span.clone(), "this may not be random")])
            }
            _ => Ok(expr),
        });
        checked.unwrap_or_else(|errors| {
            errors
                .into_iter()
                .for_each(|error| self.syntax_error(error, text, item));
            Expr::Read(Read::Param(0))
        })
    }

    fn syntax_error(&mut self, error: SyntaxError, text: &str, item: Option<&Item>) {
        let problem = match item {
            None => Problem::new(format!("in the value given for `{}`: {}", self.owner, error.message)),
            Some(item) => {
                // With escapes in the string, places in the formula are not places in the file.
                let start = self.scene.text[item.span.clone()]
                    .find(text)
                    .map(|offset| item.span.start + offset);
                let span = start.map_or(item.span.clone(), |start| {
                    start + error.span.start..start + error.span.end
                });
                Problem::at(&span, format!("{}, in `{}`", error.message, self.owner))
            }
        };
        self.report(problem.help(error.help));
    }

    /// Gives a compiled expression its place for messages, and its stream if it is random.
    pub(super) fn wrap(&mut self, expr: Expr<Read>, field: &str, span: Option<&Span>) -> Formula {
        if let (Expr::Invalid(fault), Some(span)) = (&expr, span) {
            self.error(span, format!("{}, in `{}`", fault.message(), self.owner));
        }
        if let (Some(slip), Some(span)) = (lints::slip_in_choice(&expr), span)
            && self.model.warnings.len() < MAX_PROBLEMS
        {
            self.model.warnings.push(Problem {
                warning: Some("shares"),
                ..Problem::at(span, format!("The weights of a `choice` in `{}` {slip}", self.owner))
            });
        }
        let stream = if expr.is_random() {
            self.stream(field)
        } else {
            Formula::NO_STREAM
        };
        Formula {
            expr,
            stream,
            site: self.site(field, span),
        }
    }

    pub(super) fn site(&mut self, field: &str, span: Option<&Span>) -> u32 {
        let owner = self.model.qualify(self.agent, &self.owner);
        self.model.sites.push(Site {
            owner,
            field: field.into(),
            span: span.cloned(),
        });
        self.model.sites.len() as u32 - 1
    }

    pub(super) fn stream(&mut self, field: &str) -> u32 {
        let key = formula::stream_key(&[&self.model.agents[self.agent].name, &self.owner, field]);
        self.model.stream_keys.push(key);
        self.model.stream_keys.len() as u32 - 1
    }

    pub(super) fn field_id(&mut self, name: &str) -> FieldId {
        FieldId(self.model.fields.insert_full(name.into()).0 as u32)
    }

    /// Reports a formula that is evaluated again on every change, if it cannot be.
    pub(super) fn require_watchable(&mut self, formula: &Formula) {
        let Site {
            owner,
            field,
            span: Some(span),
        } = self.model.sites[formula.site as usize].clone()
        else {
            return;
        };
        let (cause, help) = match formula.is_random() {
            true => ("be random", "draw the number once a run in a param, or use a schedule"),
            false => (
                "read what changes with time alone",
                "put what changes with time in a schedule, or use a param",
            ),
        };
        if !formula.can_be_watched() {
            let message = format!("`{field}` of `{owner}` is watched, so it may not {cause}");
            self.report(Problem::at(&span, message).help(help.to_owned()));
        }
    }

    /// Reports a constant that is not a whole number from `least` up.
    pub(super) fn require_whole(&mut self, formula: &Formula, least: f64) {
        let Site {
            owner,
            field,
            span: Some(span),
        } = self.model.sites[formula.site as usize].clone()
        else {
            return;
        };
        if let Some(number) = formula.constant().filter(|number| whole(*number, least).is_none()) {
            self.error(
                &span,
                format!("`{field}` of `{owner}` is {number}, but must be a whole number from {least} up"),
            );
        }
    }

    pub(super) fn series(&mut self, item: &Item, field: &str, reach: Reach) -> Series {
        let items = if let Data::List(items) = &item.data {
            &items[..]
        } else {
            std::slice::from_ref(item)
        };
        let mut numbers = Vec::with_capacity(items.len());
        let mut formulas = Vec::new();
        for (index, one) in items.iter().enumerate() {
            let expr = self.expr_of(one, reach);
            match expr.constant().and_then(|value| value.as_number()) {
                Some(number) if formulas.is_empty() => numbers.push(number),
                _ => {
                    formulas.extend(
                        numbers
                            .drain(..)
                            .map(|number| self.wrap(Expr::Number(number), field, Some(&item.span))),
                    );
                    formulas.push(self.wrap(expr, &format!("{field}[{index}]"), Some(&one.span)));
                }
            }
        }
        if formulas.is_empty() {
            Series::Numbers(numbers.into(), self.site(field, Some(&item.span)))
        } else {
            Series::Formulas(formulas)
        }
    }

    pub(super) fn script(&mut self, element: &Element, field: &str) -> Option<ScriptId> {
        let item = element.get(field)?;
        let code = SmolStr::from(item.text()?);
        let checked = self
            .scripts
            .get(&code)
            .cloned()
            .map_or_else(|| self.check_script(&code), Ok);
        let failed = |message| format!("the JavaScript of `{}` does not compile: {message}", element.name);
        let script = checked
            .map_err(|message| self.error(&item.span, failed(message)))
            .ok()?;
        self.scripts.insert(code, script.clone());
        let (stream, site) = (self.stream(field), self.site(field, Some(&item.span)));
        self.model.scripts.push(ScriptSpec {
            script,
            agent: self.agent,
            stream,
            site,
        });
        Some(ScriptId(self.model.scripts.len() as u32 - 1))
    }

    fn check_script(&mut self, code: &str) -> Result<Script, String> {
        let sandbox = self.sandbox.take().map_or_else(Sandbox::new, Ok)?;
        self.sandbox.insert(sandbox).check(code)
    }
}
