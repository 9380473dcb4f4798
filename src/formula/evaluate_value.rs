//! Evaluates a compiled formula that may give any value: a number, a truth value, text or a list.

use super::curve::Curve;
use super::list::{Absent, Dice, ListFunction, item_by_item, map};
use super::weights::even_index;
use super::{Env, Expr, Fault, Op, Value, Variable, near, weighted_index};

type Evaluated = Result<Value, Fault>;

impl<V: Variable> Expr<V> {
    pub fn value(&self, env: &mut impl Env<V>) -> Evaluated {
        match self {
            Self::Number(number) => Ok(Value::Number(*number)),
            Self::Constant(value) => Ok(value.clone()),
            Self::Column(column) => Ok(Value::List(column.cells.clone())),
            Self::Weights(weights) => Ok(Value::List(weights.each.iter().copied().map(Value::Number).collect())),
            Self::Read(variable) => env.value(variable),
            Self::Binary(op, operands) | Self::Same(op, operands) => operands[0].with_value(env, |left, env| {
                operands[1].with_value(env, |right, _| operate(*op, left, right))
            }),
            Self::Chain(first, rest) => rest.iter().try_fold(first.value(env)?, |total, (op, operand)| {
                operand.with_value(env, |operand, _| operate(*op, &total, operand))
            }),
            Self::Call(function, arguments) if !function.is_aggregate() => match &arguments[..] {
                [x] => map(*function, [&x.value(env)?]),
                [x, y] => map(*function, [&x.value(env)?, &y.value(env)?]),
                [x, y, z] => map(*function, [&x.value(env)?, &y.value(env)?, &z.value(env)?]),
                _ => self.number(env).map(Value::Number),
            },
            Self::Choose(parts) => {
                let [condition, then, otherwise] = &**parts;
                if condition.number(env)? != 0.0 { then } else { otherwise }.value(env)
            }
            Self::Switch(switch) => switch.taken(env)?.value(env),
            Self::Default(parts) => default(&parts[0], &parts[1], env),
            Self::List(items) => items
                .iter()
                .map(|item| item.value(env))
                .collect::<Result<_, _>>()
                .map(Value::List),
            Self::Members(items) => {
                let mut values = Vec::with_capacity(items.len());
                for item in items {
                    match item {
                        Self::Read(name)
                            if name.is_number()
                                && let Some(number) = env.stored_number(name) =>
                        {
                            values.push(Value::Number(number))
                        }
                        _ => values.push(Value::or_gap(item.value(env))?),
                    }
                }
                Ok(Value::List(values.into()))
            }
            Self::Index(_) if let Some(item) = self.stored(env) => Ok(item.clone()),
            Self::Index(parts) => index(&parts[0], &parts[1], env),
            Self::Member(record, name) => record.with_value(env, |record, _| {
                let fields = if let Value::Record(fields) = record {
                    &fields[..]
                } else {
                    &[]
                };
                let field = fields
                    .iter()
                    .find(|field| field.0 == *name)
                    .map(|field| field.1.clone());
                field.ok_or_else(|| Fault::absent(format!("there is no field `{name}`")))
            }),
            Self::Choice(lists) => choice(lists, env, Value::read),
            Self::OfList(ListFunction::Dice, arguments) => {
                Ok(Dice::new(arguments[0].number(env)?, arguments[1].number(env)?)?.roll(env.stream()?))
            }
            Self::OfList(ListFunction::ArgMax, arguments) if let Some(row) = arguments[0].first_row(env) => {
                Ok(Value::Number(row as f64))
            }
            Self::OfList(function @ (ListFunction::ArgMin | ListFunction::ArgMax), arguments)
                if let Some(numbers) = arguments[0].stored_numbers(env)
                    && let Some(position) = function.best_of(&numbers) =>
            {
                Ok(Value::Number(position as f64))
            }
            Self::OfList(function, arguments) => arguments[0].with_list(env, |items, env| {
                let number = arguments.get(1).map_or(Ok(0.0), |number| number.number(env))?;
                function.apply(items, number, Absent::in_env(env))
            }),
            Self::OnCurve(curve, x) => on_curve(curve, &x.value(env)?),
            Self::OnPoints(between, parts) => {
                let [x, xs, ys] = &**parts;
                let x = x.value(env)?;
                on_curve(&Curve::new(*between, &xs.value(env)?, &ys.value(env)?)?, &x)
            }
            Self::Logic(..) | Self::Not(_) | Self::Draw(_) | Self::Random(..) if self.is_truth() => {
                Ok(Value::Bool(self.number(env)? != 0.0))
            }
            Self::Logic(..) | Self::Not(_) | Self::Draw(_) | Self::Random(..) => self.number(env).map(Value::Number),
            Self::Call(..) | Self::Aggregate(..) | Self::Finite(_) | Self::Invalid(_) => {
                self.number(env).map(Value::Number)
            }
        }
    }

    /// Borrows a constant, since counting its references would make threads contend.
    #[inline]
    pub(super) fn with_value<E: Env<V>, T>(
        &self,
        env: &mut E,
        then: impl FnOnce(&Value, &mut E) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let evaluated;
        let value = match self {
            Self::Constant(value) => value,
            _ => {
                evaluated = self.value(env)?;
                &evaluated
            }
        };
        then(value, env)
    }

    fn with_list<E: Env<V>, T>(
        &self,
        env: &mut E,
        then: impl FnOnce(&[Value], &mut E) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        match self {
            Self::Column(column) => then(&column.cells, env),
            _ => self.with_value(env, |value, env| then(value.to_list()?, env)),
        }
    }
}

#[inline]
fn operate(op: Op, left: &Value, right: &Value) -> Evaluated {
    let on_items = |[left, right]: [&Value; 2]| match op {
        Op::Equal | Op::Unequal => match left.gap().or(right.gap()) {
            Some(fault) => Err(fault.clone()),
            None => Ok(Value::Bool(left.equals(right) == (op == Op::Equal))),
        },
        _ if op.is_arithmetic() => op.apply(left.to_number()?, right.to_number()?).map(Value::Number),
        _ => Ok(Value::Bool(op.holds(left.to_number()?, right.to_number()?))),
    };
    item_by_item([left, right], &on_items)
}

fn default<V: Variable>(first: &Expr<V>, fallback: &Expr<V>, env: &mut impl Env<V>) -> Evaluated {
    let was_strict = env.replace_strict(true);
    let first = first.value(env);
    env.replace_strict(was_strict);
    match first {
        Err(fault) if fault.has_default() => fallback.value(env),
        Ok(list)
            if list
                .items()
                .is_some_and(|items| items.iter().any(|item| item.gap().is_some())) =>
        {
            let fill = |[item, fallback]: [&Value; 2]| item.read().or_else(|_| fallback.read());
            item_by_item([&list, &fallback.value(env)?], &fill)
        }
        other => other,
    }
}

fn index<V: Variable>(list: &Expr<V>, index: &Expr<V>, env: &mut impl Env<V>) -> Evaluated {
    let position = |env: &mut _, length: usize| {
        let number = match list {
            Expr::Column(column) if !index.is_number() => {
                let key = index.value(env)?;
                match key.as_text() {
                    Some(key) => return column.row(key),
                    None => key.to_number()?,
                }
            }
            _ => index.number(env)?,
        };
        let number = near::snap(number);
        if (0.0..length as f64).contains(&number) && number as usize as f64 == number {
            return Ok(number as usize);
        }
        Err(Fault::new(format!(
            "a list of {length} has no item {number}; they count from 0"
        )))
    };
    match list {
        // Only the one member is read, however many there are.
        Expr::Members(items) => items[position(env, items.len())?].value(env),
        _ => list.with_list(env, |items, env| items[position(env, items.len())?].read()),
    }
}

/// Draws an item of a list, maybe by a second list of weights, and reads it.
pub(super) fn choice<V: Variable, T>(
    lists: &[Expr<V>],
    env: &mut impl Env<V>,
    read: impl Fn(&Value) -> Result<T, Fault>,
) -> Result<T, Fault> {
    lists[0].with_list(env, |items, env| {
        let as_many = |weights: usize| {
            let mismatch = || Fault::new(format!("choice has {} values but {weights} weights", items.len()));
            if weights == items.len() {
                Ok(())
            } else {
                Err(mismatch())
            }
        };
        let index = match lists.get(1) {
            None => even_index(items.len(), env.stream()?)?,
            Some(Expr::Weights(weights)) => {
                as_many(weights.each.len())?;
                weights.draw(env.stream()?)
            }
            Some(weights) => weights.with_list(env, |weights, env| {
                as_many(weights.len())?;
                weights.iter().try_for_each(|weight| weight.to_number().map(drop))?;
                weighted_index(weights.iter().filter_map(Value::as_number), env.stream()?)
            })?,
        };
        read(&items[index])
    })
}

fn on_curve(curve: &Curve, x: &Value) -> Evaluated {
    item_by_item([x], &|[x]| curve.at(x.to_number()?))
}
