//! A compiled formula, and what can be told of it without evaluating it.

use smol_str::SmolStr;

use super::function::Function;
use super::{Family, Op, Sampler, Stream, Value};

/// Why an evaluation gave no value.
#[derive(Clone, Debug)]
pub(crate) struct Fault(Box<(Cause, String)>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cause {
    Wrong,
    Absent,
    Unobserved,
}

impl Fault {
    #[cold]
    pub fn new(message: String) -> Self {
        Self(Box::new((Cause::Wrong, message)))
    }

    /// A fault that `default` can stand in for: nothing to read, or a division by zero.
    #[cold]
    pub fn absent(message: String) -> Self {
        Self(Box::new((Cause::Absent, message)))
    }

    /// The kind of absence in which a measure has no observations.
    #[cold]
    pub fn unobserved() -> Self {
        Self(Box::new((Cause::Unobserved, String::new())))
    }

    pub fn is_absent(&self) -> bool {
        self.0.0 != Cause::Wrong
    }

    pub fn is_unobserved(&self) -> bool {
        self.0.0 == Cause::Unobserved
    }

    pub fn message(&self) -> &str {
        &self.0.1
    }
}

/// A resolved name.
pub(crate) trait Variable {
    /// Whether it can only ever hold a number.
    fn is_number(&self) -> bool;
}

/// What a formula reads and draws from.
pub(crate) trait Env<V> {
    fn number(&mut self, variable: &V) -> Result<f64, Fault>;

    fn value(&mut self, variable: &V) -> Result<Value, Fault> {
        self.number(variable).map(Value::Number)
    }

    fn stream(&mut self) -> Result<&mut Stream, Fault> {
        Err(Fault::new("this formula may not be random".into()))
    }

    /// Sets whether an absent measure is a fault rather than 0, and gives the earlier setting.
    fn replace_strict(&mut self, strict: bool) -> bool {
        strict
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
    /// Equality, or with `false` its opposite, of what may not be numbers.
    Same(bool, Box<[Self; 2]>),
    /// `||` with `true`, and `&&` with `false`: the first operand that has this value decides.
    Logic(bool, Vec<Self>),
    Not(Box<Self>),
    Choose(Box<[Self; 3]>),
    Default(Box<[Self; 2]>),
    Call(Function, Vec<Self>),
    List(Vec<Self>),
    Index(Box<[Self; 2]>),
    Member(Box<Self>, SmolStr),
    /// A distribution whose constant arguments are wrong. It is an error unless folding cuts it away.
    Invalid(Fault),
}

impl<V: Variable> Expr<V> {
    /// Whether it gives a truth value.
    #[inline]
    pub fn is_truth(&self) -> bool {
        match self {
            Self::Binary(op, _) => !op.is_arithmetic(),
            Self::Call(function, _) => *function == Function::IsInteger,
            Self::Draw(sampler) => matches!(sampler, Sampler::Chance(_)),
            Self::Random(family, _) => *family == Family::Chance,
            other => matches!(other, Self::Same(..) | Self::Logic(..) | Self::Not(_)),
        }
    }

    /// Whether it plainly gives a number, and no truth value.
    #[inline]
    pub fn is_arithmetic(&self) -> bool {
        matches!(
            self,
            Self::Number(_) | Self::Draw(_) | Self::Binary(..) | Self::Chain(..)
        ) && !self.is_truth()
    }

    /// Whether it can only give a number or a truth value.
    #[inline(always)]
    pub fn is_number(&self) -> bool {
        match self {
            Self::Constant(value) => value.as_number().is_some(),
            Self::Read(variable) => variable.is_number(),
            Self::Choose(parts) => Self::are_numbers(&parts[1..]),
            Self::Choice(_) | Self::Default(_) | Self::List(_) | Self::Index(_) | Self::Member(..) => false,
            _ => true,
        }
    }

    #[inline(never)]
    fn are_numbers(parts: &[Self]) -> bool {
        parts.iter().all(Self::is_number)
    }

    pub fn constant(&self) -> Option<Value> {
        match self {
            Self::Number(number) => Some(Value::Number(*number)),
            Self::Constant(value) => Some(value.clone()),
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
        self.visit(&mut |part| found |= matches!(part, Self::Draw(_) | Self::Random(..) | Self::Choice(_)));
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
            Self::Call(_, parts) | Self::List(parts) => (parts, &[]),
            Self::Binary(_, parts) | Self::Same(_, parts) | Self::Default(parts) | Self::Index(parts) => {
                (&**parts, &[])
            }
            Self::Choose(parts) => (&**parts, &[]),
            Self::Not(part) | Self::Member(part, _) => (std::slice::from_ref(part), &[]),
            Self::Chain(first, rest) => (std::slice::from_ref(first), rest),
        };
        parts.iter().chain(rest.iter().map(|(_, part)| part))
    }
}
