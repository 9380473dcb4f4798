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
            _ => self.stored(env)?.as_number().filter(|number| number.is_finite()),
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

/// Adds the numbers of what a name with `*` reads to some others, if each member's lies ready. Tells whether it did.
pub(super) fn spread_members<V: Variable>(members: &[Expr<V>], env: &impl Env<V>, numbers: &mut Numbers) -> bool {
    let had = numbers.len();
    numbers.extend(members.iter().map_while(|member| member.stored_number(env)));
    let is_whole = numbers.len() == had + members.len();
    if !is_whole {
        numbers.truncate(had);
    }
    is_whole
}

/// Whether `==` or `!=` holds between two texts or two numbers.
pub(super) fn compare<V: Variable>(op: Op, [left, right]: &[Expr<V>; 2], env: &impl Env<V>) -> Option<bool> {
    match left.stored(env).and_then(Value::as_text) {
        Some(text) => Some((text == right.stored(env)?.as_text()?) == (op == Op::Equal)),
        None => Some(op.holds(left.stored_number(env)?, right.stored_number(env)?)),
    }
}
