//! The functions that are not random, and the table of every function's name.

use std::ops::RangeInclusive;

use super::{Family, Fault, Op, did_you_mean, near};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    Abs,
    Min,
    Max,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Exp,
    Log,
    Log2,
    Log10,
    Sign,
    Clamp,
    Sin,
    Cos,
    Tan,
    Sum,
    Mean,
    Compare,
    IsInteger,
}

const MANY: RangeInclusive<usize> = 1..=usize::MAX;

/// Each function's name, and how many arguments it takes.
pub(super) const FUNCTIONS: [(&str, Function, RangeInclusive<usize>); 20] = [
    ("abs", Function::Abs, 1..=1),
    ("min", Function::Min, MANY),
    ("max", Function::Max, MANY),
    ("floor", Function::Floor, 1..=1),
    ("ceil", Function::Ceil, 1..=1),
    ("round", Function::Round, 1..=2),
    ("sqrt", Function::Sqrt, 1..=1),
    ("exp", Function::Exp, 1..=1),
    ("log", Function::Log, 1..=2),
    ("log2", Function::Log2, 1..=1),
    ("log10", Function::Log10, 1..=1),
    ("sign", Function::Sign, 1..=1),
    ("clamp", Function::Clamp, 3..=3),
    ("sin", Function::Sin, 1..=1),
    ("cos", Function::Cos, 1..=1),
    ("tan", Function::Tan, 1..=1),
    ("sum", Function::Sum, MANY),
    ("mean", Function::Mean, MANY),
    ("compare", Function::Compare, 2..=2),
    ("isInteger", Function::IsInteger, 1..=1),
];

/// Functions that are another spelling of an operator.
pub(super) const OPERATORS: [(&str, Op); 8] = [
    ("pow", Op::Power),
    ("mod", Op::Remainder),
    ("equal", Op::Equal),
    ("unequal", Op::Unequal),
    ("larger", Op::Greater),
    ("smaller", Op::Less),
    ("largerEq", Op::AtLeast),
    ("smallerEq", Op::AtMost),
];

/// The name of every function that a formula can call.
pub fn function_names() -> Vec<&'static str> {
    let mut names: Vec<_> = FUNCTIONS
        .iter()
        .map(|entry| entry.0)
        .chain(OPERATORS.map(|entry| entry.0))
        .collect();
    names.extend(
        Family::SPELLINGS
            .iter()
            .map(|spelling| spelling.name)
            .chain(["choice", "default", "across"]),
    );
    names.dedup();
    names
}

/// What other tools call some of these functions.
const OTHER_NAMES: [(&str, &str); 7] = [
    ("avg", "mean"),
    ("average", "mean"),
    ("ln", "log"),
    ("power", "pow"),
    ("rand", "random"),
    ("ceiling", "ceil"),
    ("bernoulli", "chance"),
];

/// Well-known functions that are missing here, and that mean something else than the one whose name is nearest.
const LOOK_ALIKES: [&str; 20] = [
    "asin", "acos", "atan", "sinh", "cosh", "tanh", "sinc", "cot", "exp2", "expm1", "log1p", "mode", "fmod", "argmin",
    "argmax", "sort", "logn", "randint", "rand_int", "change",
];

/// Offers the function that was likely meant by a call with this many arguments.
pub(super) fn instead_of(name: &str, arguments: usize) -> Option<String> {
    if let Some((_, ours)) = OTHER_NAMES.iter().find(|(theirs, _)| name.eq_ignore_ascii_case(theirs)) {
        return Some(format!("did you mean `{ours}`?"));
    }
    let fits = |known: &&str| match FUNCTIONS.iter().find(|entry| entry.0 == *known) {
        Some((.., arity)) => arity.contains(&arguments),
        None => arguments == 2 || OPERATORS.iter().all(|entry| entry.0 != *known),
    };
    did_you_mean(name, function_names().into_iter().filter(fits)).filter(|_| !LOOK_ALIKES.contains(&name))
}

impl Function {
    pub fn apply(self, arguments: &[f64]) -> Result<f64, Fault> {
        let all = arguments.iter().copied();
        let result = match (self, arguments) {
            (Self::Min, _) => all.fold(f64::INFINITY, f64::min),
            (Self::Max, _) => all.fold(f64::NEG_INFINITY, f64::max),
            (Self::Sum, _) => all.sum(),
            (Self::Mean, _) => all.sum::<f64>() / arguments.len() as f64,
            (Self::Abs, [x]) => x.abs(),
            (Self::Floor, [x]) => near::floor(*x),
            (Self::Ceil, [x]) => near::ceil(*x),
            (Self::Round, [x]) => near::round(*x),
            (Self::Round, [x, digits]) => near::round(x * 10f64.powf(*digits)) / 10f64.powf(*digits),
            (Self::Sqrt, [x]) => x.sqrt(),
            (Self::Exp, [x]) => x.exp(),
            (Self::Log, [x]) => x.ln(),
            (Self::Log, [x, base]) => x.log(*base),
            (Self::Log2, [x]) => x.log2(),
            (Self::Log10, [x]) => x.log10(),
            (Self::Sign, [x]) => f64::from(*x > 0.0) - f64::from(*x < 0.0),
            (Self::Clamp, [x, low, high]) if low <= high => x.clamp(*low, *high),
            (Self::Sin, [x]) => x.sin(),
            (Self::Cos, [x]) => x.cos(),
            (Self::Tan, [x]) => x.tan(),
            (Self::Compare, [a, b]) => f64::from(Op::Greater.holds(*a, *b)) - f64::from(Op::Less.holds(*a, *b)),
            (Self::IsInteger, [x]) => f64::from(near::is_whole(*x)),
            _ => f64::NAN,
        };
        if result.is_finite() {
            return Ok(result);
        }
        let name = FUNCTIONS
            .iter()
            .find(|entry| entry.1 == self)
            .map_or("", |entry| entry.0);
        Err(Fault::new(format!("{name}({}) gives {result}", listed(arguments))))
    }
}

pub(super) fn listed(numbers: &[f64]) -> String {
    numbers
        .iter()
        .take(8)
        .map(f64::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}
