//! Evaluates a compiled formula where a number is needed. Nothing is allocated unless a list takes part.

mod stored;
mod unbounded;

use super::evaluate_value::choice;
use super::function::Function;
use super::list::{Absent, Numbers, nothing_in, spread};
use super::{Env, Expr, Family, Fault, Op, Value, Variable};

impl<V: Variable> Expr<V> {
    #[inline(always)]
    pub fn number(&self, env: &mut impl Env<V>) -> Result<f64, Fault> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Read(variable) => env.number(variable),
            _ => {
                let mut fault = None;
                let number = self.calculate(env, &mut fault);
                fault.map_or(Ok(number.unwrap_or_default()), Err)
            }
        }
    }

    #[inline(always)]
    fn operand(&self, env: &mut impl Env<V>, fault: &mut Option<Fault>) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Read(variable) => set_aside(env.number(variable), fault),
            _ => self.calculate(env, fault),
        }
    }

    /// The commonest kinds. Their fault is set aside, so that a number can be passed up in a register.
    fn calculate(&self, env: &mut impl Env<V>, fault: &mut Option<Fault>) -> Option<f64> {
        match self {
            Self::Binary(op, operands) => {
                let left = operands[0].operand(env, fault)?;
                let right = operands[1].operand(env, fault)?;
                set_aside(op.apply(left, right), fault)
            }
            Self::Chain(first, rest) => {
                let mut total = first.operand(env, fault)?;
                for (op, operand) in rest {
                    total = set_aside(op.apply(total, operand.operand(env, fault)?), fault)?;
                }
                Some(total)
            }
            Self::Logic(op, operands) => {
                let decider = *op == Op::Or;
                for operand in operands {
                    if (operand.operand(env, fault)? != 0.0) == decider {
                        return Some(f64::from(decider));
                    }
                }
                Some(f64::from(!decider))
            }
            Self::Not(operand) => Some(f64::from(operand.operand(env, fault)? == 0.0)),
            Self::Choose(parts) => {
                let [condition, then, otherwise] = &**parts;
                let taken = if condition.operand(env, fault)? != 0.0 {
                    then
                } else {
                    otherwise
                };
                taken.operand(env, fault)
            }
            Self::Call(function, arguments) if arguments.len() <= 2 => {
                let mut numbers = [arguments[0].operand(env, fault)?, 0.0];
                if let Some(second) = arguments.get(1) {
                    numbers[1] = second.operand(env, fault)?;
                }
                set_aside(function.apply(&numbers[..arguments.len()]), fault)
            }
            Self::Same(op, operands) if let Some(holds) = stored::compare(*op, operands, env) => Some(f64::from(holds)),
            Self::Index(_) if let Some(number) = self.stored_number(env) => Some(number),
            Self::Random(family, arguments) => draw(*family, arguments, env, fault),
            _ => self.calculate_other(env, fault),
        }
    }

    #[inline(never)]
    fn calculate_other(&self, env: &mut impl Env<V>, fault: &mut Option<Fault>) -> Option<f64> {
        set_aside(self.other_number(env), fault)
    }

    fn other_number(&self, env: &mut impl Env<V>) -> Result<f64, Fault> {
        match self {
            Self::Draw(sampler) => sampler.checked_sample(env.stream()?),
            Self::Call(function, arguments) => function.apply(&numbers_of(arguments, env)?),
            Self::Aggregate(function, arguments) => aggregate(*function, arguments, env),
            Self::Choice(lists) => choice(lists, env, Value::to_number),
            Self::Switch(switch) => switch.taken(env)?.number(env),
            Self::Finite(parts) => parts[0].finite_or(&parts[1], env),
            Self::Invalid(fault) => Err(fault.clone()),
            _ => self.value(env)?.to_number(),
        }
    }
}

/// Draws from a distribution whose arguments change.
#[inline(never)]
fn draw<V: Variable>(
    family: Family,
    arguments: &[Expr<V>],
    env: &mut impl Env<V>,
    fault: &mut Option<Fault>,
) -> Option<f64> {
    let mut numbers = [0.0; Family::MOST_ARGUMENTS];
    let numbers = &mut numbers[..arguments.len()];
    for (number, argument) in numbers.iter_mut().zip(arguments) {
        *number = argument.operand(env, fault)?;
    }
    let drawn = family
        .sampler(numbers)
        .and_then(|sampler| sampler.checked_sample(env.stream()?));
    set_aside(drawn, fault)
}

#[inline(always)]
fn set_aside(number: Result<f64, Fault>, slot: &mut Option<Fault>) -> Option<f64> {
    #[cold]
    fn keep(fault: Fault, slot: &mut Option<Fault>) {
        *slot = Some(fault);
    }
    number.map_err(|fault| keep(fault, slot)).ok()
}

#[inline]
fn numbers_of<V: Variable>(
    arguments: &[Expr<V>],
    env: &mut impl Env<V>,
) -> Result<smallvec::SmallVec<[f64; 6]>, Fault> {
    let mut numbers = smallvec::SmallVec::new();
    for argument in arguments {
        numbers.push(argument.number(env)?);
    }
    Ok(numbers)
}

/// Applies `sum` or its like to all the numbers of some arguments, with lists spread out.
fn aggregate<V: Variable>(function: Function, arguments: &[Expr<V>], env: &mut impl Env<V>) -> Result<f64, Fault> {
    let (mut numbers, mut items) = (Numbers::new(), 0);
    for argument in arguments {
        if let Some(stored) = argument.stored_numbers(env) {
            items += stored.len();
            numbers.extend_from_slice(&stored);
            continue;
        }
        argument.with_value(env, |value, env| {
            let list = value.items().unwrap_or(std::slice::from_ref(value));
            items += list.len();
            spread(list, Absent::in_env(env), &mut numbers)
        })?;
    }
    if numbers.is_empty() && function != Function::Sum {
        return Err(nothing_in(function.name(), items));
    }
    function.apply(&numbers)
}

impl Value {
    /// The number, or the fault of using this value as one.
    #[inline]
    pub(crate) fn to_number(&self) -> Result<f64, Fault> {
        self.as_finite().ok_or_else(|| self.no_number())
    }

    #[cold]
    pub(super) fn no_number(&self) -> Fault {
        match self {
            Self::Flawed(flaw) => flaw.fault().clone(),
            Self::List(items) => Fault::new(format!(
                "a list of {} items stands where one number or condition is needed; use `sum`, `min`, `max` or an index",
                items.len()
            )),
            _ => Fault::new(format!("{self} is not a number")),
        }
    }
}
