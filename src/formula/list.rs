//! The functions of lists.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::function::Function;
use super::{Env, Family, Fault, Op, Stream, Value, near};

/// The most items that a function puts in a list.
const MOST_ITEMS: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ListFunction {
    Len,
    Sort,
    Reverse,
    Top,
    ArgMin,
    ArgMax,
    Percentile,
    Dice,
    Every,
}

/// Each function's name, and how many arguments it takes.
pub(super) const LIST_FUNCTIONS: [(&str, ListFunction, RangeInclusive<usize>); 9] = [
    ("len", ListFunction::Len, 1..=1),
    ("sort", ListFunction::Sort, 1..=1),
    ("reverse", ListFunction::Reverse, 1..=1),
    ("top", ListFunction::Top, 2..=2),
    ("argmin", ListFunction::ArgMin, 1..=1),
    ("argmax", ListFunction::ArgMax, 1..=1),
    ("percentile", ListFunction::Percentile, 2..=2),
    ("dice", ListFunction::Dice, 2..=2),
    ("every", ListFunction::Every, 1..=1),
];

/// What a function does with an item that is absent.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Absent {
    PassOver,
    Fail,
}

impl Absent {
    pub fn in_env<V>(env: &impl Env<V>) -> Self {
        if env.is_strict() { Self::PassOver } else { Self::Fail }
    }

    fn passes(self, item: &Value) -> bool {
        self == Self::PassOver && item.gap().is_some_and(Fault::is_absent)
    }
}

pub(super) type Numbers = SmallVec<[f64; 16]>;

/// Adds a list's numbers to some others.
pub(super) fn spread(items: &[Value], absent: Absent, numbers: &mut Numbers) -> Result<(), Fault> {
    for item in items.iter().filter(|item| !absent.passes(item)) {
        numbers.push(item.to_number()?);
    }
    Ok(())
}

/// The fault of a function that needs a number, where none is left of a list with this many items.
pub(super) fn nothing_in(name: &str, items: usize) -> Fault {
    if items > 0 {
        Fault::unobserved()
    } else {
        Fault::new(format!("an empty list has no `{name}`"))
    }
}

impl ListFunction {
    pub fn gives_list(self) -> bool {
        matches!(self, Self::Sort | Self::Reverse | Self::Top | Self::Dice)
    }

    fn name(self) -> &'static str {
        let entry = LIST_FUNCTIONS.iter().find(|entry| entry.1 == self);
        entry.map_or("", |entry| entry.0)
    }

    /// Applies any function but `dice` to a list, and to the number that `top` and `percentile` also take.
    pub(super) fn apply(self, items: &[Value], number: f64, absent: Absent) -> Result<Value, Fault> {
        let present = || items.iter().filter(|item| !absent.passes(item));
        if self.gives_list() && self != Self::Top {
            within_limit(items.len() as f64)?;
        }
        let numbers = || {
            let mut numbers = Numbers::new();
            spread(items, absent, &mut numbers).map(|()| numbers)
        };
        match self {
            Self::Len => Ok(Value::Number(present().count() as f64)),
            Self::Every => all_hold(items, absent).map(Value::Bool),
            Self::Reverse => Ok(Value::List(present().rev().cloned().collect())),
            Self::ArgMin | Self::ArgMax => {
                let mut positions = (0..items.len()).filter(|position| !absent.passes(&items[*position]));
                let best = self.best_of(&numbers()?).and_then(|best| positions.nth(best));
                let position = best.ok_or_else(|| nothing_in(self.name(), items.len()))?;
                Ok(Value::Number(position as f64))
            }
            Self::Percentile => {
                percentile(&mut numbers()?, number)?.ok_or_else(|| nothing_in(self.name(), items.len()))
            }
            Self::Top => {
                let mut numbers = numbers()?;
                numbers.sort_unstable_by(|a, b| b.total_cmp(a));
                numbers.truncate(within_limit(self.count(number)?.min(numbers.len() as f64))?);
                Ok(list_of(numbers))
            }
            Self::Sort | Self::Dice => {
                let mut numbers = numbers()?;
                numbers.sort_unstable_by(f64::total_cmp);
                Ok(list_of(numbers))
            }
        }
    }

    /// For `argmin` or `argmax`, the position of the first number that no other beats.
    pub(super) fn best_of(self, numbers: &[f64]) -> Option<usize> {
        let beats = if self == Self::ArgMin { Op::Less } else { Op::Greater };
        (0..numbers.len()).reduce(|best, next| {
            if beats.holds(numbers[next], numbers[best]) {
                next
            } else {
                best
            }
        })
    }

    fn count(self, number: f64) -> Result<f64, Fault> {
        let count = near::snap(number);
        if count >= 0.0 && count.fract() == 0.0 {
            return Ok(count);
        }
        Err(Fault::new(format!(
            "`{}` needs a whole number from 0 up, not {number}",
            self.name()
        )))
    }
}

/// Whether every item is true, in lists within the list too.
fn all_hold(items: &[Value], absent: Absent) -> Result<bool, Fault> {
    for item in items.iter().filter(|item| !absent.passes(item)) {
        let holds = match item.items() {
            Some(inner) => all_hold(inner, absent)?,
            None => item.to_number()? != 0.0,
        };
        if !holds {
            return Ok(false);
        }
    }
    Ok(true)
}

fn list_of(numbers: impl IntoIterator<Item = f64>) -> Value {
    Value::List(numbers.into_iter().map(Value::Number).collect())
}

fn within_limit(items: f64) -> Result<usize, Fault> {
    if items <= MOST_ITEMS as f64 {
        return Ok(items as usize);
    }
    Err(Fault::new(format!(
        "a list of {items} items is over the limit of 1,000,000"
    )))
}

/// The least number with this percentage at or under it.
fn percentile(numbers: &mut [f64], percent: f64) -> Result<Option<Value>, Fault> {
    if !(Op::AtLeast.holds(percent, 0.0) && Op::AtMost.holds(percent, 100.0)) {
        return Err(Fault::new(format!(
            "a percentile lies between 0 and 100, and {percent} does not"
        )));
    }
    let rank = near::ceil(numbers.len() as f64 * percent / 100.0).max(1.0) as usize;
    Ok((rank <= numbers.len()).then(|| Value::Number(*numbers.select_nth_unstable_by(rank - 1, f64::total_cmp).1)))
}

/// Some dice of one kind, each of which is an item of a list.
pub(super) struct Dice {
    count: usize,
    die: super::Sampler,
}

impl Dice {
    pub fn new(count: f64, faces: f64) -> Result<Self, Fault> {
        Ok(Self {
            count: within_limit(ListFunction::Dice.count(count)?)?,
            die: Family::Dice.sampler(&[1.0, ListFunction::Dice.count(faces)?])?,
        })
    }

    pub fn roll(&self, stream: &mut Stream) -> Value {
        list_of((0..self.count).map(|_| self.die.sample(stream)))
    }
}

/// Applies an operation to single values, or item by item where any is a list. An item that is missing stays so.
pub(super) fn item_by_item<const N: usize>(
    operands: [&Value; N],
    operation: &impl Fn([&Value; N]) -> Result<Value, Fault>,
) -> Result<Value, Fault> {
    let mut lengths = operands.iter().filter_map(|operand| Some(operand.items()?.len()));
    let Some(length) = lengths.next() else {
        return operation(operands);
    };
    if let Some(other) = lengths.find(|other| *other != length) {
        return Err(Fault::new(format!(
            "lists of {length} and {other} items cannot be taken item by item"
        )));
    }
    let mut results = Vec::with_capacity(length);
    for index in 0..length {
        let items = operands.map(|operand| operand.items().map_or(operand, |items| &items[index]));
        results.push(Value::or_gap(item_by_item(items, operation))?);
    }
    Ok(Value::List(results.into()))
}

/// Applies a function of a fixed number of numbers, item by item.
pub(super) fn map<const N: usize>(function: Function, arguments: [&Value; N]) -> Result<Value, Fault> {
    item_by_item(arguments, &|items| {
        let mut numbers = [0.0; N];
        for (number, item) in numbers.iter_mut().zip(items) {
            *number = item.to_number()?;
        }
        let result = function.apply(&numbers)?;
        Ok(if function == Function::IsInteger {
            Value::Bool(result != 0.0)
        } else {
            Value::Number(result)
        })
    })
}
