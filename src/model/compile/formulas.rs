//! Compiles the formulas and the JavaScript of fields.

use super::scope::{Names, Reach};
use super::*;
use crate::formula::{self, Ast, Expr, SyntaxError};
use crate::scene::spec::Form;

impl Compiler<'_> {
    /// A field that must give a number, if it is given. Its name is part of its random stream's key.
    pub(super) fn field(&mut self, written: &Option<Written>, field: &str, reach: Reach) -> Option<Formula> {
        Some(self.number_of(written.as_ref()?, field, reach))
    }

    pub(super) fn field_or(&mut self, written: &Option<Written>, field: &str, reach: Reach, default: f64) -> Formula {
        self.field(written, field, reach)
            .unwrap_or_else(|| self.wrap(Expr::Number(default), field, None))
    }

    pub(super) fn required(
        &mut self,
        element: &Element,
        written: &Option<Written>,
        field: &str,
        reach: Reach,
    ) -> Formula {
        if written.is_none() {
            self.missing(element, &format!("`{field}`"));
        }
        self.field_or(written, field, reach, 1.0)
    }

    /// A field that must give a whole number from `least` up.
    pub(super) fn count(
        &mut self,
        written: &Option<Written>,
        field: &str,
        reach: Reach,
        least: f64,
    ) -> Option<Formula> {
        self.field(written, field, reach)
            .inspect(|formula| self.require_whole(formula, least))
    }

    /// A formula that must give a number.
    pub(super) fn number_of(&mut self, written: &Written, field: &str, reach: Reach) -> Formula {
        let formula = self.single_value_of(written, field, reach);
        self.refuse_text(&formula);
        formula
    }

    pub(super) fn refuse_text(&mut self, formula: &Formula) {
        let is_text = |value: &Value| value.as_number().is_none() && value.items().is_none();
        if let (Some(value), Some(span)) = (formula.expr.constant().filter(is_text), self.span_of(formula)) {
            let field = &self.model.sites[formula.site as usize].field;
            let message = match &value {
                Value::Flawed(flaw) => flaw.fault().message().to_owned(),
                _ => format!("`{field}` of `{}` must be a number, but is {value}", self.title()),
            };
            self.error(&span, message);
        }
    }

    /// A formula that must not give a list.
    pub(super) fn single_value_of(&mut self, written: &Written, field: &str, reach: Reach) -> Formula {
        let formula = self.formula_of(written, field, reach);
        self.refuse_list(&formula);
        formula
    }

    pub(super) fn refuse_list(&mut self, formula: &Formula) {
        if let Some(span) = self
            .span_of(formula)
            .filter(|_| formula.expr.is_list(&|read| self.model.reads_list(read)))
        {
            let field = &self.model.sites[formula.site as usize].field;
            let message = format!("`{field}` of `{}` must be one value, but is a list", self.title());
            let help = "pick an item, as in `xs[0]`, or use a function such as `sum` or `max`";
            self.report(Problem::at(&span, message).help(help.to_owned()));
        }
    }

    pub(super) fn formula_of(&mut self, written: &Written, field: &str, reach: Reach) -> Formula {
        let expr = self.expr_of(written, reach);
        self.wrap(expr, field, Some(&written.span))
    }

    pub(super) fn expr_of(&mut self, written: &Written, reach: Reach) -> Expr<Read> {
        match &written.form {
            Form::Number(number) => Expr::Number(*number),
            Form::Flag(flag) => Expr::Constant(Value::Bool(*flag)),
            Form::List(items) => Expr::List(items.iter().map(|item| self.expr_of(item, reach)).collect()).folded(),
            Form::Text(text) => self.expr_of_text(text, Some(&written.span), reach),
        }
    }

    /// Where a compiled formula was written.
    pub(super) fn span_of(&self, formula: &Formula) -> Option<Span> {
        self.model.sites[formula.site as usize].span.clone()
    }

    /// A param's formula from the command line.
    pub(super) fn flag_formula(&mut self, text: &str, reach: Reach) -> Formula {
        let expr = self.expr_of_text(text, None, reach);
        self.wrap(expr, "value", None)
    }

    /// Compiles `text`, which is all or part of the string at `place`.
    pub(super) fn expr_of_text(&mut self, text: &str, place: Option<&Span>, reach: Reach) -> Expr<Read> {
        self.parse(text, place).map_or(Expr::Read(Read::Param(0)), |ast| {
            self.expr_of_ast(&ast, text, place, reach)
        })
    }

    pub(super) fn parse(&mut self, text: &str, place: Option<&Span>) -> Option<Ast> {
        if self.is_too_bulky() {
            return None;
        }
        formula::parse(text)
            .map_err(|error| self.syntax_error(error, text, place))
            .ok()
    }

    /// What is at fault becomes something that is not constant, so that no further fault follows from it.
    pub(super) fn expr_of_ast(&mut self, ast: &Ast, text: &str, place: Option<&Span>, reach: Reach) -> Expr<Read> {
        let mut names = Names::new(self.model, self.context, reach);
        names.suggests = !self.is_full();
        names.is_compiling = true;
        let compiled = formula::compile(ast, &mut names);
        let members_read = names.members_read;
        self.needs.add(names.needs);
        let (fields, frozen, unlisted) = (names.new_fields, names.new_frozen, names.unlisted);
        let of_levels = unlisted
            .iter()
            .chain(&names.percentiles)
            .filter(|measure| measure.is_kept_on_demand());
        self.model.percentiles.extend(of_levels.cloned());
        self.model.also_listed.extend(unlisted);
        self.model.fields.extend(fields);
        for read in compiled.iter().flat_map(Expr::reads) {
            if let Read::Field(field) = read {
                self.model.fields_read.insert(*field);
            }
        }
        for measure in frozen {
            let plan = &mut self.model.economy;
            if let Measure::Of(node, Aspect::Fired) = measure {
                plan.counted_by_formulas.insert(NodeId(node.row));
            }
            plan.frozen.push((measure, Vec::new()));
        }
        self.add_bulk(text, members_read, place);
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
                .for_each(|error| self.syntax_error(error, text, place));
            Expr::Read(Read::Param(0))
        })
    }

    fn syntax_error(&mut self, error: SyntaxError, text: &str, place: Option<&Span>) {
        let problem = match place {
            None => Problem::new(format!("in the value given for `{}`: {}", self.title(), error.message)),
            Some(place) => {
                // With escapes in the string, places in the formula are not places in the file.
                let (source, within) = self.scene.source_of(place);
                let start = source[within].find(text).map(|offset| place.start + offset);
                let span = start.map_or(place.clone(), |start| start + error.span.start..start + error.span.end);
                Problem::at(&span, format!("{}, in `{}`", error.message, self.title()))
            }
        };
        self.report(problem.help(error.help));
    }

    /// Gives a compiled expression its place for messages, and its stream if it is random.
    pub(super) fn wrap(&mut self, expr: Expr<Read>, field: &str, span: Option<&Span>) -> Formula {
        if let (Expr::Invalid(fault), Some(span)) = (&expr, span) {
            self.error(span, format!("{}, in `{}`", fault.message(), self.title()));
        }
        if let (Some(slip), Some(span)) = (lints::slip_in_choice(&expr), span)
            && self.model.warnings.len() < MAX_PROBLEMS
            && (self.model.warnings.iter()).all(|earlier| earlier.span.as_ref() != Some(span))
        {
            self.model.warnings.push(Problem {
                warning: Some("shares"),
                ..Problem::at(span, format!("The weights of a `choice` in `{}` {slip}", self.title()))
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
        let owner = self.model.qualify(self.context.scope, &self.owner);
        self.model.sites.push(Site {
            owner,
            field: field.into(),
            span: span.cloned(),
        });
        self.model.sites.len() as u32 - 1
    }

    pub(super) fn stream(&mut self, field: &str) -> u32 {
        let key = formula::stream_key(&[&self.model.blueprint[self.context.scope].path, &self.owner, field]);
        self.model.stream_keys.push(key);
        self.model.stream_keys.len() as u32 - 1
    }

    pub(super) fn field_id(&mut self, name: &str) -> FieldId {
        FieldId(self.model.fields.insert_full(name.into()).0 as u32)
    }

    /// A field that a block reads by its name, which may start with `obj.`.
    pub(super) fn field_to_read(&mut self, name: &str) -> FieldId {
        let field = self.field_id(name.trim_start_matches("obj."));
        self.model.fields_read.insert(field);
        field
    }

    /// Reports a formula that is evaluated again on every change, if it cannot be.
    pub(super) fn require_watchable(&mut self, formula: &Formula) {
        let (cause, help) = match formula.is_random() {
            true => ("be random", "draw the number once a run in a param, or use a schedule"),
            false => (
                "read what changes with time alone",
                "put what changes with time in a schedule, or use a param",
            ),
        };
        if !formula.can_be_watched() {
            self.refuse(formula, &format!("is watched, so it may not {cause}"), Some(help));
        }
    }

    /// Reports a formula that is written in the scene. `fault` follows the names of its field and its element.
    fn refuse(&mut self, formula: &Formula, fault: &str, help: Option<&str>) {
        let Site { owner, field, span } = &self.model.sites[formula.site as usize];
        if let Some(span) = span {
            let problem = Problem::at(span, format!("`{field}` of `{owner}` {fault}"));
            self.report(problem.help(help.map(str::to_owned)));
        }
    }

    /// Reports a constant that is not a whole number from `least` up.
    pub(super) fn require_whole(&mut self, formula: &Formula, least: f64) {
        if let Some(number) = formula.constant().filter(|number| whole(*number, least).is_none()) {
            self.refuse(
                formula,
                &format!("is {number}, but must be a whole number from {least} up"),
                None,
            );
        }
    }

    /// A list of numbers. A formula that gives a list adds all of its items.
    pub(super) fn series(&mut self, written: &Written, field: &str, reach: Reach) -> Series {
        let listed = match &written.form {
            Form::List(items) => &items[..],
            _ => std::slice::from_ref(written),
        };
        let mut numbers = Vec::with_capacity(listed.len());
        let mut formulas = Vec::new();
        for one in listed {
            let items = match self.expr_of(one, reach) {
                Expr::Constant(Value::List(items)) => items.iter().cloned().map(Expr::from_value).collect(),
                Expr::Column(column) => column.cells().iter().cloned().map(Expr::from_value).collect(),
                Expr::List(items) => items,
                single
                    if listed.len() == 1
                        && let Some(sample) = self.sample_of_list(&single) =>
                {
                    let formula = self.wrap(single, field, Some(&written.span));
                    let order = None;
                    return Series::Drawn(Box::new(DrawnList { formula, sample, order }));
                }
                single => vec![single],
            };
            for expr in items {
                match expr.constant().map(|value| value.to_number()) {
                    Some(Ok(number)) if formulas.is_empty() => numbers.push(number),
                    Some(Err(fault)) => self.error(&one.span, format!("{}, in `{}`", fault.message(), self.title())),
                    _ => {
                        for number in numbers.drain(..) {
                            formulas.push(self.wrap(Expr::Number(number), field, Some(&written.span)));
                        }
                        let field = format!("{field}[{}]", formulas.len());
                        formulas.push(self.wrap(expr, &field, Some(&one.span)));
                    }
                }
            }
        }
        if formulas.is_empty() {
            Series::Numbers(numbers.into(), self.site(field, Some(&written.span)))
        } else {
            Series::Formulas(formulas)
        }
    }

    pub(super) fn script(&mut self, code: &Option<Text>, field: &str) -> Option<ScriptId> {
        let code = code.as_ref()?;
        let known = self.scripts.get(&code.text).cloned();
        let script = match known.map_or_else(|| self.check_script(code), Ok) {
            Ok(script) => script,
            Err(cause) => {
                let message = format!("the JavaScript of `{}` does not compile: {cause}", self.title());
                self.error(&code.span, message);
                return None;
            }
        };
        self.scripts.insert(code.text.clone(), script.clone());
        let (stream, site) = (self.stream(field), self.site(field, Some(&code.span)));
        self.model.scripts.push(ScriptSpec {
            script,
            scope: self.context.scope,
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
