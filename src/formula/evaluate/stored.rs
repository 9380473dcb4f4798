//! Looks values up where they lie, with no copy. Whatever cannot be found so, or is at fault, is evaluated instead.

use crate::formula::list::Numbers;
use crate::formula::{Env, Expr, Op, Value, Variable, near};

impl<V: Variable> Expr<V> {
    /// The value of a constant, of a field, or of an item of such a list.
    #[inline(always)]
    pub(in crate::formula) fn stored<'a>(&'a self, env: &'a impl Env<V>) -> Option<&'a Value> {
        match self {
            Self::Constant(value) => Some(value),
            Self::Read(variable) => env.stored(variable),
            Self::Index(parts) => stored_item(&parts[0], &parts[1], env),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn stored_number(&self, env: &impl Env<V>) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Read(variable) => env.stored_number(variable),
            _ => self.stored(env)?.as_finite(),
        }
    }

    /// The numbers of a list, or of arithmetic on lists, as in `till.*.queue + till.*.busy`. Truth values are 0 or 1.
    pub(in crate::formula) fn stored_numbers(&self, env: &impl Env<V>) -> Option<Numbers> {
        match self {
            Self::Members(members) => each_number(members, |member| member.stored_number(env)),
            Self::Column(column) => each_number(&column.cells, Value::as_finite),
            Self::Binary(op, sides) | Self::Same(op, sides) => match sides[0].stored_number(env) {
                Some(left) => each_number(&sides[1].stored_numbers(env)?, |right| op.apply(left, *right).ok()),
                None => operate(sides[0].stored_numbers(env)?, *op, &sides[1], env),
            },
            Self::Chain(first, rest) => rest.iter().try_fold(first.stored_numbers(env)?, |total, (op, right)| {
                operate(total, *op, right, env)
            }),
            _ => each_number(self.stored(env)?.items()?, Value::as_finite),
        }
    }

    /// The first row for which a condition such as `route.kind == obj.kind` holds.
    pub(in crate::formula) fn first_row(&self, env: &impl Env<V>) -> Option<usize> {
        let Self::Same(Op::Equal, sides) = self else {
            return None;
        };
        let ([Self::Column(column), sought] | [sought, Self::Column(column)]) = &**sides else {
            return None;
        };
        match sought.stored(env) {
            Some(value) => column.first_row_with(value),
            None => column.first_row_with(&Value::Number(sought.stored_number(env)?)),
        }
    }
}

#[inline(never)]
fn stored_item<'a, V: Variable>(list: &'a Expr<V>, index: &Expr<V>, env: &'a impl Env<V>) -> Option<&'a Value> {
    let by_position = |items: &'a [Value]| items.get(near::as_count(index.stored_number(env)?)? as usize);
    let item = match list {
        Expr::Column(column) => by_position(&column.cells).or_else(|| column.cell(index.stored(env)?.as_text()?)),
        _ => by_position(list.stored(env)?.items()?),
    }?;
    item.gap().is_none().then_some(item)
}

/// The number of each item, if each has one.
#[inline]
fn each_number<T>(items: &[T], number: impl FnMut(&T) -> Option<f64>) -> Option<Numbers> {
    let mut numbers = Numbers::with_capacity(items.len());
    numbers.extend(items.iter().map_while(number));
    (numbers.len() == items.len()).then_some(numbers)
}

/// Applies an operator to each of some numbers and to what is on its right, which is one number or as many.
fn operate<V: Variable>(mut numbers: Numbers, op: Op, right: &Expr<V>, env: &impl Env<V>) -> Option<Numbers> {
    if let Some(right) = right.stored_number(env) {
        return each_number(&numbers, |left| op.apply(*left, right).ok());
    }
    let others = right
        .stored_numbers(env)
        .filter(|others| others.len() == numbers.len())?;
    for (left, right) in numbers.iter_mut().zip(&others) {
        *left = op.apply(*left, *right).ok()?;
    }
    Some(numbers)
}

/// Whether `==` or `!=` holds between two texts or two numbers.
pub(super) fn compare<V: Variable>(op: Op, [left, right]: &[Expr<V>; 2], env: &impl Env<V>) -> Option<bool> {
    match left.stored(env).and_then(Value::as_text) {
        Some(text) => Some((text == right.stored(env)?.as_text()?) == (op == Op::Equal)),
        None => Some(op.holds(left.stored_number(env)?, right.stored_number(env)?)),
    }
}
