//! `finite(x, y)`, in which infinities pass through arithmetic as they do in math.js.

use crate::formula::function::Function;
use crate::formula::list::{Absent, Numbers, spread};
use crate::formula::{Env, Expr, Fault, Op, Variable};

impl<V: Variable> Expr<V> {
    /// This number if it is finite, and otherwise the fallback.
    pub(super) fn finite_or(&self, fallback: &Self, env: &mut impl Env<V>) -> Result<f64, Fault> {
        match self.unbounded(env) {
            Ok(number) if number.is_finite() => Ok(number),
            Err(fault) if !fault.has_default() => Err(fault),
            _ => fallback.number(env),
        }
    }

    /// The number, which may be infinite or NaN.
    fn unbounded(&self, env: &mut impl Env<V>) -> Result<f64, Fault> {
        let is_true = |number: f64| number != 0.0 && !number.is_nan();
        Ok(match self {
            Self::Binary(op, operands) => op.unbounded(operands[0].unbounded(env)?, operands[1].unbounded(env)?),
            Self::Same(op, operands) => match (operands[0].unbounded(env), operands[1].unbounded(env)) {
                (Ok(left), Ok(right)) => op.unbounded(left, right),
                // Text is being compared.
                _ => self.number(env)?,
            },
            Self::Chain(first, rest) => {
                let mut total = first.unbounded(env)?;
                for (op, operand) in rest {
                    total = op.unbounded(total, operand.unbounded(env)?);
                }
                total
            }
            Self::Logic(op, operands) => {
                let decider = *op == Op::Or;
                for operand in operands {
                    if is_true(operand.unbounded(env)?) == decider {
                        return Ok(f64::from(decider));
                    }
                }
                f64::from(!decider)
            }
            Self::Not(operand) => f64::from(!is_true(operand.unbounded(env)?)),
            Self::Choose(parts) => {
                let [condition, then, otherwise] = &**parts;
                let holds = is_true(condition.unbounded(env)?);
                if holds { then } else { otherwise }.unbounded(env)?
            }
            Self::Switch(switch) => switch.taken(env)?.unbounded(env)?,
            Self::Call(function, arguments) | Self::Aggregate(function, arguments) => call(*function, arguments, env)?,
            // A position outside the list, or arguments that allow no draw.
            Self::Index(_) | Self::Random(..) => self.number(env).unwrap_or(f64::NAN),
            _ => self.number(env)?,
        })
    }
}

fn call<V: Variable>(function: Function, arguments: &[Expr<V>], env: &mut impl Env<V>) -> Result<f64, Fault> {
    let mut numbers = Numbers::new();
    for argument in arguments {
        let number = argument.unbounded(env);
        if function.is_aggregate()
            && !number.as_ref().is_ok_and(|number| !number.is_nan())
            && let Ok(list) = argument.value(env)
            && let Some(items) = list.items()
        {
            spread(items, Absent::in_env(env), &mut numbers)?;
        } else {
            numbers.push(number?);
        }
    }
    Ok(match numbers.iter().any(|number| number.is_nan()) {
        true => f64::NAN,
        false => function.unbounded(&numbers),
    })
}
