//! Compiles the formulas of connections, which have forms of their own: `25%`, `all`, `2..5`, `+1/3`.

use super::scope::Reach;
use super::*;
use crate::formula::{Ast, Expr, Form, LabelText, Op, names_in};

impl Compiler<'_> {
    pub(super) fn label(&mut self, element: &Element, written: Option<&Written>, from: Option<Kind>) -> Label {
        let place = written.map(|written| &written.span);
        let default = match element.kind {
            Kind::Flow | Kind::Modifier => "1",
            _ => "*",
        };
        let text = written.map_or(default.to_owned(), Written::plain);
        let (span, is_branch) = (place.unwrap_or(&element.body_span), from == Some(Kind::Gate));
        let fault = match (element.kind, LabelText::of(&text)) {
            (Kind::Trigger | Kind::ReverseTrigger, LabelText::Star) => return Label::Always,
            (Kind::Modifier, _) => return self.modifier(text.trim(), place),
            (Kind::Trigger, _) if !is_branch => "only a trigger from a gate has a formula",
            (Kind::Flow, LabelText::All) if from.is_none_or(|from| from == Kind::Pool) => return Label::All,
            (_, LabelText::All) => "only a flow from a pool can move `all`",
            (kind, LabelText::Compare(op, bound)) if is_branch || kind == Kind::Activator => {
                return Label::Compare(op, self.part(bound, "formula", place));
            }
            (kind, LabelText::Between(low, high)) if is_branch || kind == Kind::Activator => {
                return Label::Between(Box::new([
                    self.part(low, "formula", place),
                    self.part(high, "formula (end)", place),
                ]));
            }
            (Kind::Activator, _) => "an activator needs a condition, such as \">=3\" or \"2..5\"",
            (_, LabelText::Else) if is_branch => return Label::Else,
            (_, LabelText::Formula) => return self.amount(&text, place),
            (_, LabelText::Star) => "`*` belongs on a `Trigger`",
            _ => "only a flow from a gate can have a condition",
        };
        if place.is_some() || !element.damaged {
            self.error(span, format!("{fault}, in `{}`", self.title()));
        }
        Label::Always
    }

    fn part(&mut self, text: &str, field: &str, place: Option<&Span>) -> Formula {
        match self.parse(text, place) {
            Some(ast) => self.compiled(&ast, text, field, place),
            None => self.wrap(Expr::Number(1.0), field, None),
        }
    }

    fn compiled(&mut self, ast: &Ast, text: &str, field: &str, place: Option<&Span>) -> Formula {
        let expr = self.expr_of_ast(ast, text, place, Reach::Run);
        let formula = self.wrap(expr, field, place);
        self.refuse_list(&formula);
        formula
    }

    fn amount(&mut self, text: &str, place: Option<&Span>) -> Label {
        let Some(ast) = self.parse(text, place) else {
            return Label::Always;
        };
        if let Some((tries, points)) = chances(&ast) {
            return Label::Chance {
                points: self.compiled(points, text, "formula", place),
                tries,
                stream: self.stream("chance"),
            };
        }
        if let Some(place) = place.filter(|_| text.trim_end().ends_with('%')) {
            let message = format!("`{text}` could be a share of an amount, or a chance");
            self.report(Problem::at(place, message).help(both_spellings(&ast, text)));
        }
        Label::Number(self.compiled(&ast, text, "formula", place))
    }

    /// Refuses flows and branches that are written as a number below 0, and that no modifier can raise.
    pub(super) fn refuse_negative_amounts(&mut self, marks: Marks) {
        for id in (marks.links..self.model.links.len()).map(|row| LinkId(row as u32)) {
            let link = &self.model.links[id];
            let (Label::Number(amount) | Label::Chance { points: amount, .. }) = &link.label else {
                continue;
            };
            let is_negative = amount.constant().is_some_and(|amount| Op::Less.holds(amount, 0.0));
            let Spec::Connection(connection) = &self.scene[self.model.blueprint[ElementId::from(id)].place].spec else {
                continue;
            };
            let Some(written) = connection.formula().filter(|_| is_negative) else {
                continue;
            };
            let text = written.plain();
            if link.modifiers.is_empty() && names_in(&text).is_empty() {
                let message = format!("`{text}` is below 0, so `{}` can never act", self.model.name(id));
                let help = instead_of_negative(&text, self.model.kind(link.from));
                self.turn_to_element(id.into());
                self.report(Problem::at(&written.span, message).help(help));
            }
        }
    }

    fn modifier(&mut self, text: &str, place: Option<&Span>) -> Label {
        let (text, to_every) = LabelText::without_interval_mark(text);
        if text == "=" {
            return Label::Copy { to_every };
        }
        let (text, in_points) = text.strip_suffix('%').map_or((text, false), |points| (points, true));
        let (factor, per) = match self.parse(text, place) {
            Some(Ast {
                form: Form::Chain(factor, rest),
                ..
            }) if matches!(rest[..], [(Op::Divide, _)]) && !in_points => {
                let (factor, in_points) = match factor.form {
                    Form::Percent(points) => (points, true),
                    _ => (factor, false),
                };
                let per = Some(Box::new(self.compiled(&rest[0].1, text, "formula (per)", place)));
                return Label::Add {
                    factor: self.compiled(&factor, text, "formula", place),
                    per,
                    in_points,
                    to_every,
                };
            }
            Some(ast) => (self.compiled(&ast, text, "formula", place), None),
            None => (self.wrap(Expr::Number(1.0), "formula", None), None),
        };
        Label::Add {
            factor,
            per,
            in_points,
            to_every,
        }
    }
}

/// The number of tries and the percentage of `25%` or `3*50%`.
fn chances(ast: &Ast) -> Option<(f64, &Ast)> {
    match &ast.form {
        Form::Percent(points) => Some((1.0, points)),
        Form::Chain(first, rest) => match (&first.form, &rest[..]) {
            (
                Form::Literal(Value::Number(tries)),
                [
                    (
                        Op::Multiply,
                        Ast {
                            form: Form::Percent(points),
                            ..
                        },
                    ),
                ],
            ) => (tries.fract() == 0.0).then_some((*tries, points)),
            _ => None,
        },
        _ => None,
    }
}

fn both_spellings(ast: &Ast, text: &str) -> String {
    if let Form::Chain(first, rest) = &ast.form
        && let [
            before @ ..,
            (
                Op::Multiply,
                Ast {
                    form: Form::Percent(points),
                    ..
                },
            ),
        ] = &rest[..]
    {
        let amount = &text[first.span.start..before.last().map_or(first.span.end, |part| part.1.span.end)];
        let share = match &points.form {
            // Dividing by 100 would show the float's error.
            Form::Literal(Value::Number(points)) => {
                format!("{points}e-2").parse().unwrap_or(points / 100.0).to_string()
            }
            _ => format!("{} / 100", &text[points.span.clone()]),
        };
        return format!(
            "write \"{amount} * {share}\" for the share, or \"binomial({amount}, {share})\" for a chance each"
        );
    }
    format!(
        "write \"({})%\" for a chance, or divide by 100 for a share",
        text.replace('%', "")
    )
}

/// What was likely meant by a negative amount on a connection from this kind of node.
fn instead_of_negative(text: &str, from: Kind) -> String {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let range = text
        .split_once('-')
        .and_then(|(low, high)| number(low).zip(number(high)));
    match range {
        Some((low, high)) if from == Kind::Gate => format!("a range is written \"{low}..{high}\""),
        Some((low, high)) => format!(
            "for a number from {low} to {high}, write \"randomInt({low}, {})\"; only a gate's branch takes the range \"{low}..{high}\"",
            high + 1.0
        ),
        None if from == Kind::Gate => "a weight is at least 0, and a condition is written as in \"<3\"".into(),
        None => "amounts are at least 0; to take tokens away, draw a flow to a Drain".into(),
    }
}
