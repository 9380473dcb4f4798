//! Evaluates a compiled formula.

use super::function::Function;
use super::{Env, Expr, Fault, Value, Variable, near, weighted_index};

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
            Self::Binary(op, operands) => set_aside(
                op.apply(operands[0].operand(env, fault)?, operands[1].operand(env, fault)?),
                fault,
            ),
            Self::Chain(first, rest) => {
                let mut total = first.operand(env, fault)?;
                for (op, operand) in rest {
                    total = set_aside(op.apply(total, operand.operand(env, fault)?), fault)?;
                }
                Some(total)
            }
            Self::Logic(decider, operands) => {
                for operand in operands {
                    if (operand.operand(env, fault)? != 0.0) == *decider {
                        return Some(f64::from(*decider));
                    }
                }
                Some(f64::from(!decider))
            }
            Self::Not(operand) => Some(f64::from(operand.operand(env, fault)? == 0.0)),
            Self::Choose(parts) => parts[if parts[0].operand(env, fault)? != 0.0 { 1 } else { 2 }].operand(env, fault),
            Self::Call(function @ (Function::Min | Function::Max), arguments)
                if let [first, second] = &arguments[..]
                    && first.is_number()
                    && second.is_number() =>
            {
                let (first, second) = (first.operand(env, fault)?, second.operand(env, fault)?);
                let number = if *function == Function::Min {
                    first.min(second)
                } else {
                    first.max(second)
                };
                if number.is_finite() {
                    Some(number)
                } else {
                    set_aside(function.apply(&[first, second]), fault)
                }
            }
            _ => self.calculate_other(env, fault),
        }
    }

    #[inline(never)]
    fn calculate_other(&self, env: &mut impl Env<V>, fault: &mut Option<Fault>) -> Option<f64> {
        set_aside(self.other_number(env), fault)
    }

    #[inline(always)]
    fn other_number(&self, env: &mut impl Env<V>) -> Result<f64, Fault> {
        match self {
            Self::Draw(sampler) => sampler.checked_sample(env.stream()?),
            Self::Call(function, arguments) => with_numbers(arguments, env, |numbers, _| function.apply(numbers)),
            Self::Random(family, arguments) => with_numbers(arguments, env, |numbers, env| {
                family.sampler(numbers)?.checked_sample(env.stream()?)
            }),
            Self::Same(wanted, operands) => Ok(f64::from(
                operands[0].value(env)?.equals(&operands[1].value(env)?) == *wanted,
            )),
            Self::Invalid(fault) => Err(fault.clone()),
            _ => self.value(env)?.to_number(),
        }
    }

    pub fn value(&self, env: &mut impl Env<V>) -> Result<Value, Fault> {
        match self {
            Self::Constant(value) => Ok(value.clone()),
            Self::Read(variable) => env.value(variable),
            Self::Choose(parts) => parts[if parts[0].number(env)? != 0.0 { 1 } else { 2 }].value(env),
            Self::Default(parts) => {
                let was_strict = env.replace_strict(true);
                let first = parts[0].value(env);
                env.replace_strict(was_strict);
                match first {
                    Err(fault) if fault.is_absent() => parts[1].value(env),
                    other => other,
                }
            }
            Self::List(items) => items
                .iter()
                .map(|item| item.value(env))
                .collect::<Result<_, _>>()
                .map(Value::List),
            Self::Index(parts) => parts[0].with_list(env, |items, env| {
                let index = near::snap(parts[1].number(env)?);
                let item = items
                    .get(index as usize)
                    .filter(|_| index >= 0.0 && index.fract() == 0.0);
                let outside = || format!("a list of {} has no item {index}; they count from 0", items.len());
                item.cloned().ok_or_else(|| Fault::new(outside()))
            }),
            Self::Member(record, name) => match record.value(env)? {
                Value::Record(fields) => fields
                    .iter()
                    .find(|field| field.0 == *name)
                    .map(|field| field.1.clone()),
                _ => None,
            }
            .ok_or_else(|| Fault::absent(format!("there is no field `{name}`"))),
            Self::Choice(lists) => lists[0].with_list(env, |items, env| {
                let index = match lists.get(1) {
                    None => weighted_index(items.iter().map(|_| 1.0), env.stream()?)?,
                    Some(weights) => weights.with_list(env, |weights, env| {
                        if weights.len() != items.len() {
                            let (values, weights) = (items.len(), weights.len());
                            return Err(Fault::new(format!("choice has {values} values but {weights} weights")));
                        }
                        weighted_index(weights.iter().map(|w| w.as_number().unwrap_or(f64::NAN)), env.stream()?)
                    })?,
                };
                Ok(items[index].clone())
            }),
            _ if self.is_truth() => Ok(Value::Bool(self.number(env)? != 0.0)),
            _ => self.number(env).map(Value::Number),
        }
    }

    /// Borrows a constant list, since counting its references would make threads contend.
    fn with_list<E: Env<V>, T>(
        &self,
        env: &mut E,
        then: impl FnOnce(&[Value], &mut E) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        match self {
            Self::Constant(Value::List(items)) => then(items, env),
            _ => match self.value(env)? {
                Value::List(items) => then(&items, env),
                other => Err(Fault::new(format!("{other} is not a list"))),
            },
        }
    }
}

#[inline(always)]
fn set_aside(number: Result<f64, Fault>, slot: &mut Option<Fault>) -> Option<f64> {
    #[cold]
    fn keep(fault: Fault, slot: &mut Option<Fault>) {
        *slot = Some(fault);
    }
    number.map_err(|fault| keep(fault, slot)).ok()
}

/// Evaluates arguments, with lists spread out, and without allocating in the usual case.
fn with_numbers<V: Variable, E: Env<V>>(
    arguments: &[Expr<V>],
    env: &mut E,
    then: impl FnOnce(&[f64], &mut E) -> Result<f64, Fault>,
) -> Result<f64, Fault> {
    if let [only] = arguments
        && only.is_number()
    {
        return then(&[only.number(env)?], env);
    }
    if let [first, second] = arguments
        && first.is_number()
        && second.is_number()
    {
        let numbers = [first.number(env)?, second.number(env)?];
        return then(&numbers, env);
    }
    let mut numbers = smallvec::SmallVec::<[f64; 8]>::new();
    for argument in arguments {
        if argument.is_number() {
            numbers.push(argument.number(env)?);
            continue;
        }
        match argument.value(env)? {
            Value::List(items) => items
                .iter()
                .try_for_each(|item| item.to_number().map(|n| numbers.push(n)))?,
            other => numbers.push(other.to_number()?),
        }
    }
    then(&numbers, env)
}

impl Value {
    /// The number, or the fault of using this value as one.
    #[inline]
    pub(crate) fn to_number(&self) -> Result<f64, Fault> {
        self.as_number()
            .filter(|number| number.is_finite())
            .ok_or_else(|| Fault::new(format!("{self} is not a number")))
    }
}
