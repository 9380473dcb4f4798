//! Resolves a parsed formula's names and folds its constants.

use std::ops::Range;

use super::function::{FUNCTIONS, OPERATORS, instead_of};
use super::{Ast, Env, Expr, Family, Fault, Form, Op, SyntaxError, Value, Variable, function_names};

/// The names that a formula can read.
pub(crate) trait Scope {
    type Variable: Variable;

    /// What a dotted name stands for, or, with `column`, that column of its summary across runs.
    fn resolve(&mut self, name: &[&str], column: Option<&str>, span: Range<usize>) -> Compiled<Self::Variable>;

    fn declares(&self, name: &str) -> bool;
}

type Compiled<V> = Result<Expr<V>, SyntaxError>;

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
            Self::Logic(decider, parts) if truth(&parts[0]) == Some(decider) => Self::Constant(Value::Bool(decider)),
            Self::Read(_) | Self::Draw(_) | Self::Choice(_) | Self::Invalid(_) => self,
            _ if self.parts().all(|part| part.constant().is_some()) => {
                self.value(&mut Nothing).map_or(self, Self::from_value)
            }
            _ => self,
        }
    }

    fn binary(op: Op, left: Self, right: Self) -> Self {
        let compares_values = matches!(op, Op::Equal | Op::Unequal) && !(left.is_number() && right.is_number());
        let operands = Box::new([left, right]);
        if compares_values {
            Self::Same(op == Op::Equal, operands)
        } else {
            Self::Binary(op, operands)
        }
        .folded()
    }
}

struct Compiler<'a, S> {
    scope: &'a mut S,
    errors: Vec<SyntaxError>,
}

impl<S: Scope> Compiler<'_, S> {
    fn expr(&mut self, ast: &Ast) -> Expr<S::Variable> {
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
                [word @ ("NaN" | "inf")] if !self.scope.declares(word) => {
                    return Err(SyntaxError::new(
                        span,
                        format!("`{word}` is not a number that a model can use"),
                    ));
                }
                name => self.scope.resolve(name, None, span)?,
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

    fn chain(&mut self, first: &Ast, rest: &[(Op, Ast)]) -> Expr<S::Variable> {
        let first = self.expr(first);
        let mut rest: Vec<_> = rest.iter().map(|(op, operand)| (*op, self.expr(operand))).collect();
        if let Some(&(op @ (Op::And | Op::Or), _)) = rest.first() {
            return Expr::Logic(
                op == Op::Or,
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

    fn call(&mut self, name: &str, arguments: &[(Option<String>, Ast)], span: Range<usize>) -> Compiled<S::Variable> {
        if Family::SPELLINGS.iter().any(|spelling| spelling.name == name) {
            return self.distribution(name, arguments, span);
        }
        let wrong = |usage: &str| Err(SyntaxError::new(span.clone(), format!("`{name}` takes {usage}")));
        if name == "across" {
            let [
                (
                    None,
                    Ast {
                        form: Form::Name(parts),
                        ..
                    },
                ),
                (
                    None,
                    Ast {
                        form: Form::Literal(Value::Text(column)),
                        ..
                    },
                ),
            ] = arguments
            else {
                return wrong("a measure and a column, as in `across(pulls, 'p90')`");
            };
            let measure: Vec<_> = parts.iter().map(|part| part.0.as_str()).collect();
            return self.scope.resolve(&measure, Some(column), span);
        }
        if !function_names().contains(&name) {
            let error = SyntaxError::new(span, format!("there is no function `{name}`"));
            return Err(error.help(instead_of(name, arguments.len())));
        }
        if name != "clamp" && arguments.iter().any(|argument| argument.0.is_some()) {
            return wrong("no named arguments");
        }
        let parts: Vec<_> = match name {
            "clamp" => match arrange(&["x", "low", "high"], arguments) {
                Some(arranged) => arranged
                    .into_iter()
                    .flatten()
                    .map(|argument| self.expr(argument))
                    .collect(),
                None => return wrong("x, low and high"),
            },
            _ => arguments.iter().map(|argument| self.expr(&argument.1)).collect(),
        };
        if let Some((_, function, arity)) = FUNCTIONS.iter().find(|entry| entry.0 == name) {
            return match arity.contains(&parts.len()) {
                true => Ok(Expr::Call(*function, parts)),
                false => wrong(&format!("{} argument(s), not {}", arity.start(), parts.len())),
            };
        }
        if name == "choice" {
            return if matches!(parts.len(), 1 | 2) {
                Ok(Expr::Choice(parts))
            } else {
                wrong("a list, and maybe weights")
            };
        }
        let Ok([left, right]) = <[_; 2]>::try_from(parts) else {
            return wrong("two arguments");
        };
        Ok(match OPERATORS.iter().find(|entry| entry.0 == name) {
            Some((_, op)) => Expr::binary(*op, left, right),
            None => Expr::Default(Box::new([left, right])),
        })
    }

    fn distribution(
        &mut self,
        name: &str,
        given: &[(Option<String>, Ast)],
        span: Range<usize>,
    ) -> Compiled<S::Variable> {
        let all = Family::SPELLINGS;
        let spellings: Vec<_> = all.iter().filter(|spelling| spelling.name == name).collect();
        let is_ambiguous = spellings.len() > 1 && given.iter().all(|argument| argument.0.is_none());
        for spelling in spellings.iter().filter(|_| !is_ambiguous) {
            let Some(arranged) = arrange(spelling.arguments, given) else {
                continue;
            };
            let parts =
                arranged
                    .into_iter()
                    .enumerate()
                    .map(|(index, argument)| match (argument, spelling.family, index) {
                        (Some(argument), ..) => Some(self.expr(argument)),
                        (None, Family::Normal, 2) => Some(Expr::Number(f64::MIN)),
                        (None, Family::Normal, 3) => Some(Expr::Number(f64::MAX)),
                        _ => None,
                    });
            if let Some(parts) = parts.collect() {
                return Ok(Expr::draw(spelling.family, parts));
            }
        }
        let usage = spellings.iter().map(|spelling| {
            let arguments: Vec<_> = spelling
                .arguments
                .iter()
                .map(|argument| format!("{argument}: …"))
                .collect();
            format!("`{name}({})`", arguments.join(", "))
        });
        let message = match is_ambiguous {
            true => format!("tools disagree on what the arguments of `{name}` mean, so they must be named"),
            false => format!("these are not the arguments of `{name}`"),
        };
        Err(SyntaxError::new(span, message).help(format!("write {}", usage.collect::<Vec<_>>().join(" or "))))
    }
}

/// Puts arguments in the order of `names`, by name or else by position.
fn arrange<'a>(names: &[&str], given: &'a [(Option<String>, Ast)]) -> Option<Vec<Option<&'a Ast>>> {
    let mut arranged = vec![None; names.len()];
    for (position, (name, argument)) in given.iter().enumerate() {
        let index = name
            .as_ref()
            .map_or(Some(position), |name| names.iter().position(|known| known == name))?;
        if arranged.get_mut(index)?.replace(argument).is_some() {
            return None;
        }
    }
    Some(arranged)
}
