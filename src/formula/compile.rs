//! Resolves a parsed formula's names and folds its constants.

use std::ops::Range;

use super::switch::Switch;
use super::syntax::split_at_braces;
use super::{Ast, DottedName, Env, Expr, Family, Fault, Form, Op, SyntaxError, Value, Variable, parse};

/// The names that a formula can read.
pub(crate) trait Scope {
    type Variable: Variable;

    /// What a dotted name stands for, or, with `column`, that column of its summary across runs.
    fn resolve(&mut self, name: &[&str], column: Option<&str>, span: Range<usize>) -> Compiled<Self::Variable>;

    fn declares(&self, name: &str) -> bool;

    /// How long a step is, if the scene's `unit` is one of time.
    fn seconds_per_step(&self) -> Option<f64> {
        None
    }

    /// Sets whether names are within `every`, and gives the earlier setting.
    fn replace_within_every(&mut self, is_within: bool) -> bool {
        is_within
    }
}

pub(super) type Compiled<V> = Result<Expr<V>, SyntaxError>;

/// Compiles a formula, or gives all its faults.
pub(crate) fn compile<S: Scope>(ast: &Ast, scope: &mut S) -> Result<Expr<S::Variable>, Vec<SyntaxError>> {
    let mut compiler = Compiler {
        scope,
        errors: Vec::new(),
    };
    let expr = compiler.expr(ast);
    let mut errors = compiler.errors;
    if errors.is_empty() {
        expr.visit(&mut |part| {
            if let Expr::Invalid(fault) = part {
                errors.push(SyntaxError::new(ast.span.clone(), fault.message()));
            }
        });
    }
    if errors.is_empty() { Ok(expr) } else { Err(errors) }
}

struct Nothing;

impl<V> Env<V> for Nothing {
    fn number(&mut self, _: &V) -> Result<f64, Fault> {
        Err(Fault::new("this is not constant".into()))
    }
}

impl<V: Variable> Expr<V> {
    /// The fault that a formula is sure to meet, if it reads and draws nothing.
    pub fn certain_fault(&self) -> Option<Fault> {
        (!self.is_random() && self.reads().is_empty())
            .then(|| self.value(&mut Nothing).err())
            .flatten()
    }

    /// One draw, prepared now if the arguments are constant.
    pub fn draw(family: Family, arguments: Vec<Self>) -> Self {
        let constants: Option<Vec<f64>> = arguments
            .iter()
            .map(|argument| argument.constant()?.as_number())
            .collect();
        match constants {
            Some(numbers) => family.sampler(&numbers).map_or_else(Self::Invalid, Self::Draw),
            None => Self::Random(family, arguments),
        }
    }

    /// Replaces what is constant with its value. A part that fails stays, since it may never be reached.
    pub fn folded(self) -> Self {
        let truth = |part: &Self| Some(part.constant()?.as_number()? != 0.0);
        match self {
            Self::Choose(parts) if truth(&parts[0]).is_some() => {
                let [condition, then, otherwise] = *parts;
                if truth(&condition) == Some(true) {
                    then
                } else {
                    otherwise
                }
            }
            Self::Choose(parts) => Switch::or_choice(parts),
            Self::Logic(op, parts) if truth(&parts[0]) == Some(op == Op::Or) => {
                Self::Constant(Value::Bool(op == Op::Or))
            }
            Self::Read(_) | Self::Draw(_) | Self::Choice(_) | Self::Invalid(_) => self,
            Self::Column(_) | Self::Weights(_) => self,
            _ if self.parts().all(|part| part.constant().is_some()) => {
                self.value(&mut Nothing).map_or(self, Self::from_value)
            }
            _ => self,
        }
    }

    pub(super) fn binary(op: Op, left: Self, right: Self) -> Self {
        let compares_values = matches!(op, Op::Equal | Op::Unequal) && !(left.is_number() && right.is_number());
        let operands = Box::new([left, right]);
        if compares_values {
            Self::Same(op, operands)
        } else {
            Self::Binary(op, operands)
        }
        .folded()
    }
}

pub(super) struct Compiler<'a, S> {
    pub scope: &'a mut S,
    pub errors: Vec<SyntaxError>,
}

impl<S: Scope> Compiler<'_, S> {
    pub(super) fn expr(&mut self, ast: &Ast) -> Expr<S::Variable> {
        self.form(ast).map(Expr::folded).unwrap_or_else(|error| {
            self.errors.push(error);
            Expr::Number(1.0)
        })
    }

    fn form(&mut self, ast: &Ast) -> Compiled<S::Variable> {
        let span = ast.span.clone();
        Ok(match &ast.form {
            Form::Literal(value) => Expr::from_value(value.clone()),
            Form::Dice { bare: Some(word), .. } if self.scope.declares(word) => {
                return Err(
                    SyntaxError::new(span, format!("{word} could be a name or a die")).help(format!(
                        "write `{word}` in backticks for the name, or 1{word} for the die"
                    )),
                );
            }
            Form::Dice { count, sides, .. } => {
                Expr::draw(Family::Dice, vec![Expr::Number(*count), Expr::Number(*sides)])
            }
            Form::Name(parts) => match &parts.iter().map(|part| part.0.as_str()).collect::<Vec<_>>()[..] {
                ["pi"] if !self.scope.declares("pi") => Expr::Number(std::f64::consts::PI),
                ["e"] if !self.scope.declares("e") => Expr::Number(std::f64::consts::E),
                [word @ ("NaN" | "inf")] if !self.scope.declares(word) => {
                    return Err(SyntaxError::new(
                        span,
                        format!("`{word}` is not a number that a model can use"),
                    ));
                }
                _ => self.name(parts, None, span)?,
            },
            Form::Duration { number, seconds } => match self.scope.seconds_per_step() {
                Some(step) => Expr::binary(Op::Divide, Expr::Number(number * seconds), Expr::Number(step)),
                None => {
                    let help =
                        "say how long a step is, as in `run: (unit: \"min\")`; the units are s, min, h, day and week";
                    return Err(
                        SyntaxError::new(span, "a length of time needs the run's `unit` to be one of time")
                            .help(help.to_owned()),
                    );
                }
            },
            Form::List(items) => Expr::List(items.iter().map(|item| self.expr(item)).collect()),
            Form::Group(inner) => self.expr(inner),
            Form::Percent(inner) => Expr::binary(Op::Divide, self.expr(inner), Expr::Number(100.0)),
            Form::Negate(inner) => Expr::binary(Op::Subtract, Expr::Number(0.0), self.expr(inner)),
            Form::Not(inner) => Expr::Not(Box::new(self.expr(inner))),
            Form::Chain(first, rest) => self.chain(first, rest),
            Form::Choose(parts) => Expr::Choose(Box::new(parts.each_ref().map(|part| self.expr(part)))),
            Form::Index(parts) => Expr::Index(Box::new(parts.each_ref().map(|part| self.expr(part)))),
            Form::Call(name, arguments) => self.call(name, arguments, span)?,
        })
    }

    /// Resolves a dotted name, with each `{formula}` in it replaced by its value.
    pub(super) fn name(
        &mut self,
        parts: &DottedName,
        column: Option<&str>,
        span: Range<usize>,
    ) -> Compiled<S::Variable> {
        // In backticks, braces may just be part of a name.
        let has_bare_braces = parts
            .iter()
            .any(|(part, place)| part.contains('{') && part.len() == place.len());
        if !has_bare_braces {
            let written: Vec<_> = parts.iter().map(|part| part.0.as_str()).collect();
            let resolved = self.scope.resolve(&written, column, span.clone());
            if resolved.is_ok() || !written.iter().any(|part| part.contains('{')) {
                return resolved;
            }
        }
        let mut spelt = Vec::new();
        for (part, place) in parts {
            let at_part = |error| SyntaxError {
                span: place.clone(),
                ..error
            };
            spelt.push(self.spell(part).map_err(at_part)?);
        }
        self.scope.resolve(
            &spelt.iter().flat_map(|part| part.split('.')).collect::<Vec<_>>(),
            column,
            span,
        )
    }

    fn spell(&mut self, mut rest: &str) -> Result<String, SyntaxError> {
        let mut spelt = String::new();
        while let Some([before, formula, after]) = split_at_braces(rest) {
            let expr = compile(&parse(formula)?, self.scope).map_err(|mut errors| errors.swap_remove(0))?;
            let value = expr.constant().ok_or_else(|| match expr.certain_fault() {
                Some(fault) => SyntaxError::new(0..0, fault.message()),
                None => SyntaxError::new(0..0, format!("`{{{formula}}}` must be the same in every run, so it may read only `each` and params that are not random"))
                    .help("to pick a member during the run, index a list, as in `lane.*.queue[obj.lane]`".to_owned()),
            })?;
            spelt += before;
            spelt += &value.as_name();
            rest = after;
        }
        Ok(spelt + rest)
    }

    fn chain(&mut self, first: &Ast, rest: &[(Op, Ast)]) -> Expr<S::Variable> {
        let first = self.expr(first);
        let mut rest: Vec<_> = rest.iter().map(|(op, operand)| (*op, self.expr(operand))).collect();
        if let Some(&(op @ (Op::And | Op::Or), _)) = rest.first() {
            return Expr::Logic(
                op,
                [first].into_iter().chain(rest.into_iter().map(|part| part.1)).collect(),
            );
        }
        let tail = rest.split_off(rest.len().min(2));
        let head = rest
            .into_iter()
            .fold(first, |left, (op, right)| Expr::binary(op, left, right));
        if tail.is_empty() {
            head
        } else {
            Expr::Chain(Box::new(head), tail)
        }
    }
}
