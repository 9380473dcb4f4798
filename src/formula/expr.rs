//! A compiled formula, and what can be told of it without evaluating it.

use std::sync::Arc;

use smol_str::SmolStr;

use super::curve::{Between, Curve};
use super::function::Function;
use super::list::ListFunction;
use super::switch::Switch;
use super::weights::Weights;
use super::{Column, Family, Fault, Op, Sampler, Stream, Value};

/// A resolved name.
pub(crate) trait Variable: Clone + PartialEq {
    /// Whether it can only ever hold a number.
    fn is_number(&self) -> bool;
}

/// What a formula reads and draws from.
pub(crate) trait Env<V> {
    fn number(&mut self, variable: &V) -> Result<f64, Fault>;

    fn value(&mut self, variable: &V) -> Result<Value, Fault> {
        self.number(variable).map(Value::Number)
    }

    /// A name's value, if it lies somewhere from which it can be borrowed.
    fn stored(&self, _variable: &V) -> Option<&Value> {
        None
    }

    /// A name's number, if that takes no working out.
    fn stored_number(&self, _variable: &V) -> Option<f64> {
        None
    }

    fn stream(&mut self) -> Result<&mut Stream, Fault> {
        Err(Fault::new("this formula may not be random".into()))
    }

    /// Sets whether an absent measure is a fault rather than 0, and gives the earlier setting.
    fn replace_strict(&mut self, strict: bool) -> bool {
        strict
    }

    /// Whether an absent measure is a fault rather than 0. Functions then pass over a list's absent items.
    fn is_strict(&self) -> bool {
        false
    }
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Expr<V> {
    Number(f64),
    Constant(Value),
    Read(V),
    /// One draw from a distribution with constant arguments.
    Draw(Sampler),
    /// One draw from a distribution whose arguments change.
    Random(Family, Vec<Self>),
    /// A list, and maybe its weights.
    Choice(Vec<Self>),
    Binary(Op, Box<[Self; 2]>),
    Chain(Box<Self>, Vec<(Op, Self)>),
    /// `==` or `!=`, of what may not be numbers.
    Same(Op, Box<[Self; 2]>),
    /// `&&` or `||`.
    Logic(Op, Vec<Self>),
    Not(Box<Self>),
    Choose(Box<[Self; 3]>),
    Switch(Box<Switch<V>>),
    Default(Box<[Self; 2]>),
    /// A number in which infinities may come up, and what stands in for it if it is not finite.
    Finite(Box<[Self; 2]>),
    /// A function of numbers, which is taken item by item if it has a fixed number of arguments.
    Call(Function, Vec<Self>),
    /// `sum` or its like, of what may be lists.
    Aggregate(Function, Vec<Self>),
    OfList(ListFunction, Vec<Self>),
    /// `lookup` or `interpolate`, on constant points.
    OnCurve(Arc<Curve>, Box<Self>),
    /// The same, with x and the two lists of points that change.
    OnPoints(Between, Box<[Self; 3]>),
    List(Vec<Self>),
    /// What a name with `*` reads. An item that is absent keeps its place.
    Members(Vec<Self>),
    Column(Arc<Column>),
    /// The constant weights of a `choice`.
    Weights(Arc<Weights>),
    Index(Box<[Self; 2]>),
    Member(Box<Self>, SmolStr),
    /// A call whose constant arguments are wrong. It is an error unless folding cuts it away.
    Invalid(Fault),
}

impl<V: Variable> Expr<V> {
    /// Whether it surely gives one truth value.
    #[inline]
    pub fn is_truth(&self) -> bool {
        self.gives_truths() && self.is_single_number()
    }

    /// Whether it plainly gives one number, and no truth value.
    #[inline]
    pub fn is_arithmetic(&self) -> bool {
        matches!(
            self,
            Self::Number(_) | Self::Draw(_) | Self::Binary(..) | Self::Chain(..)
        ) && !self.gives_truths()
            && self.is_single_number()
    }

    /// The number and the distribution of a formula such as `5 + exponential(2)`.
    #[inline]
    pub fn shifted_draw(&self) -> Option<(f64, &Sampler)> {
        let Self::Binary(Op::Add, terms) = self else {
            return None;
        };
        match &**terms {
            [Self::Number(shift), Self::Draw(sampler)] | [Self::Draw(sampler), Self::Number(shift)] => {
                Some((*shift, sampler))
            }
            _ => None,
        }
    }

    #[inline]
    fn gives_truths(&self) -> bool {
        match self {
            Self::Binary(op, _) => !op.is_arithmetic(),
            Self::Chain(_, rest) => !rest[0].0.is_arithmetic(),
            Self::Call(function, _) => *function == Function::IsInteger,
            Self::Draw(sampler) => matches!(sampler, Sampler::Chance(_)),
            Self::Random(family, _) => *family == Family::Chance,
            other => matches!(other, Self::Same(..) | Self::Logic(..) | Self::Not(_)),
        }
    }

    /// Whether it can only give numbers or truth values. Arithmetic on a list gives a list of them.
    pub fn is_number(&self) -> bool {
        match self {
            Self::Constant(value) => value.as_number().is_some(),
            Self::Read(variable) => variable.is_number(),
            Self::Choose(parts) => parts[1..].iter().all(Self::is_number),
            Self::Switch(switch) => switch.outcomes().iter().all(Self::is_number),
            Self::OfList(function, _) => !function.gives_list(),
            Self::Choice(_) | Self::Default(_) | Self::Index(_) | Self::Member(..) => false,
            Self::List(_) | Self::Members(_) | Self::Column(_) | Self::Weights(_) => false,
            Self::OnCurve(..) | Self::OnPoints(..) => false,
            _ => true,
        }
    }

    /// Whether it can only give one number or one truth value.
    pub fn is_single_number(&self) -> bool {
        match self {
            Self::Binary(_, parts) => parts.iter().all(Self::is_single_number),
            Self::Same(..) | Self::Chain(..) | Self::Call(..) => self.parts().all(Self::is_single_number),
            Self::Choose(parts) => parts[1..].iter().all(Self::is_single_number),
            Self::Switch(switch) => switch.outcomes().iter().all(Self::is_single_number),
            _ => self.is_number(),
        }
    }

    /// Whether it plainly gives a list, given which of the names that it reads do.
    pub fn is_list(&self, reads_list: &impl Fn(&V) -> bool) -> bool {
        let is_list = |part: &Self| part.is_list(reads_list);
        match self {
            Self::Constant(value) => value.items().is_some(),
            Self::Read(variable) => reads_list(variable),
            Self::List(_) | Self::Members(_) | Self::Column(_) | Self::Weights(_) => true,
            Self::OfList(function, _) => function.gives_list(),
            Self::Call(function, _) if function.is_aggregate() => false,
            Self::Binary(..) | Self::Same(..) | Self::Chain(..) | Self::Call(..) => self.parts().any(is_list),
            Self::OnCurve(_, x) => is_list(x),
            Self::OnPoints(_, parts) => is_list(&parts[0]),
            Self::Default(parts) => is_list(&parts[0]),
            Self::Choose(parts) => parts[1..].iter().all(is_list),
            Self::Switch(switch) => switch.outcomes().iter().all(is_list),
            Self::Index(parts) => parts[0].holds_lists(reads_list),
            Self::Choice(lists) => lists[0].holds_lists(reads_list),
            _ => false,
        }
    }

    fn holds_lists(&self, reads_list: &impl Fn(&V) -> bool) -> bool {
        match self {
            Self::Constant(Value::List(items)) => items.iter().all(|item| item.items().is_some()) && !items.is_empty(),
            Self::List(items) | Self::Members(items) => {
                items.iter().all(|item| item.is_list(reads_list)) && !items.is_empty()
            }
            _ => false,
        }
    }

    /// The items of a constant list of numbers.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        match self {
            Self::Weights(weights) => Some(weights.each.clone()),
            _ => self.constant()?.items()?.iter().map(Value::as_number).collect(),
        }
    }

    pub fn constant(&self) -> Option<Value> {
        match self {
            Self::Number(number) => Some(Value::Number(*number)),
            Self::Constant(value) => Some(value.clone()),
            Self::Column(column) => Some(Value::List(column.cells.clone())),
            _ => None,
        }
    }

    pub fn from_value(value: Value) -> Self {
        if let Value::Number(number) = value {
            Self::Number(number)
        } else {
            Self::Constant(value)
        }
    }

    pub fn is_random(&self) -> bool {
        let mut found = false;
        self.visit(&mut |part| {
            found |= matches!(
                part,
                Self::Draw(_) | Self::Random(..) | Self::Choice(_) | Self::OfList(ListFunction::Dice, _)
            )
        });
        found
    }

    pub fn reads(&self) -> Vec<&V> {
        let mut reads = Vec::new();
        self.visit(&mut |part| {
            if let Self::Read(variable) = part {
                reads.push(variable);
            }
        });
        reads
    }

    pub fn visit<'a>(&'a self, see: &mut impl FnMut(&'a Self)) {
        see(self);
        self.parts().for_each(|part| part.visit(see));
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = &Self> {
        let (parts, rest): (&[Self], &[(Op, Self)]) = match self {
            Self::Number(_) | Self::Constant(_) | Self::Read(_) | Self::Draw(_) | Self::Invalid(_) => (&[], &[]),
            Self::Random(_, parts) | Self::Choice(parts) | Self::Logic(_, parts) => (parts, &[]),
            Self::Column(_) | Self::Weights(_) => (&[], &[]),
            Self::Call(_, parts) | Self::Aggregate(_, parts) | Self::OfList(_, parts) => (parts, &[]),
            Self::List(parts) | Self::Members(parts) => (parts, &[]),
            Self::Binary(_, parts) | Self::Same(_, parts) | Self::Default(parts) | Self::Index(parts) => {
                (&**parts, &[])
            }
            Self::Finite(parts) => (&**parts, &[]),
            Self::Switch(switch) => (&switch.parts, &[]),
            Self::Choose(parts) | Self::OnPoints(_, parts) => (&**parts, &[]),
            Self::Not(part) | Self::Member(part, _) | Self::OnCurve(_, part) => (std::slice::from_ref(part), &[]),
            Self::Chain(first, rest) => (std::slice::from_ref(first), rest),
        };
        parts.iter().chain(rest.iter().map(|(_, part)| part))
    }
}
