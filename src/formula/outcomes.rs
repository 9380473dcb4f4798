//! The exact distribution of a formula that can only give a few numbers, such as `max(2D6, 5)`.

use statrs::distribution::{Binomial, Discrete};

use super::{Env, Expr, Fault, Op, Sampler, Variable};

/// The most pairs of outcomes that one operation combines, which bounds the time that it takes.
const MOST_PAIRS: usize = 1 << 16;

/// The numbers that can come out, each with its probability.
#[derive(Clone, Debug)]
pub(crate) struct Outcomes(pub Vec<(f64, f64)>);

impl Outcomes {
    fn certain(number: f64) -> Self {
        Self(vec![(number, 1.0)])
    }

    fn evenly(first: f64, count: u64) -> Option<Self> {
        let outcome = |index| (first + index as f64, 1.0 / count as f64);
        (count <= MOST_PAIRS as u64).then(|| Self((0..count).map(outcome).collect()))
    }

    /// The successes in some tries.
    pub fn of_tries(tries: f64, chance: f64) -> Option<Self> {
        let binomial = Binomial::new(chance, tries as u64).ok()?;
        let outcome = |hits| (hits as f64, binomial.pmf(hits));
        (tries < MOST_PAIRS as f64).then(|| Self((0..=tries as u64).map(outcome).collect()))
    }

    /// The outcomes of an operation on two independent draws, unless there are too many or one is a fault.
    fn combine(&self, other: &Self, operation: impl Fn(f64, f64) -> Result<f64, Fault>) -> Option<Self> {
        if self.0.len() * other.0.len() > MOST_PAIRS {
            return None;
        }
        let mut all = Vec::new();
        for (a, chance_of_a) in &self.0 {
            for (b, chance_of_b) in &other.0 {
                all.push((operation(*a, *b).ok()?, chance_of_a * chance_of_b));
            }
        }
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        let alike = all.chunk_by(|a, b| a.0 == b.0);
        Some(Self(
            alike
                .map(|alike| (alike[0].0, alike.iter().map(|outcome| outcome.1).sum()))
                .collect(),
        ))
    }

    /// Those of a `choice` whose values and weights are constant.
    pub(super) fn of_choice<V: Variable>(lists: &[Expr<V>]) -> Option<Self> {
        let items = lists[0].numbers()?;
        let weights = lists
            .get(1)
            .map_or_else(|| Some(vec![1.0; items.len()]), Expr::numbers)?;
        let total: f64 = weights.iter().sum();
        let is_sound = weights.len() == items.len() && total > 0.0 && weights.iter().all(|weight| *weight >= 0.0);
        let chances = weights.iter().map(|weight| weight / total);
        is_sound.then(|| Self(items.into_iter().zip(chances).collect()))
    }

    fn of_draw(sampler: &Sampler) -> Option<Self> {
        match *sampler {
            Sampler::Fixed(number) => Some(Self::certain(number)),
            Sampler::Integer { low, count } => Self::evenly(low, count.max(1)),
            Sampler::Chance(chance) => Self::of_tries(1.0, chance),
            Sampler::Binomial { n, p } => Self::of_tries(n, p),
            Sampler::Dice {
                count: count @ ..=64,
                sides,
            } => {
                let die = Self::evenly(1.0, sides)?;
                (0..count).try_fold(Self::certain(0.0), |sum, _| {
                    sum.combine(&die, |a, b| Op::Add.apply(a, b))
                })
            }
            _ => None,
        }
    }
}

impl<V: Variable> Expr<V> {
    /// The least and the most of a sum of dice and constants, which can be any number between them in ones.
    pub fn range_of_dice(&self) -> Option<[f64; 2]> {
        let extend = |[least, most]: [f64; 2], op: Op, term: &Self| {
            let [low, high] = term.range_of_dice()?;
            match op {
                Op::Add => Some([least + low, most + high]),
                Op::Subtract => Some([least - high, most - low]),
                _ => None,
            }
        };
        match self {
            Self::Number(number) => Some([*number; 2]),
            Self::Draw(Sampler::Dice { count, sides }) => Some([*count as f64, *count as f64 * *sides as f64]),
            Self::Binary(op, terms) => extend(terms[0].range_of_dice()?, *op, &terms[1]),
            Self::Chain(first, rest) => rest
                .iter()
                .try_fold(first.range_of_dice()?, |range, (op, term)| extend(range, *op, term)),
            _ => None,
        }
    }

    /// What it can give as the run stands, if that is few enough to list. Nothing is drawn.
    pub fn outcomes(&self, env: &mut impl Env<V>) -> Option<Outcomes> {
        match self {
            _ if !self.is_random() => self.number(env).ok().map(Outcomes::certain),
            Self::Draw(sampler) => Outcomes::of_draw(sampler),
            Self::Random(family, arguments) if !arguments.iter().any(Self::is_random) => {
                let arguments: Option<Vec<f64>> = arguments.iter().map(|part| part.number(env).ok()).collect();
                Outcomes::of_draw(&family.sampler(&arguments?).ok()?)
            }
            Self::Choice(lists) => Outcomes::of_choice(lists),
            Self::Switch(switch) => switch.taken(env).ok()?.outcomes(env),
            Self::Binary(op, parts) => parts[0]
                .outcomes(env)?
                .combine(&parts[1].outcomes(env)?, |a, b| op.apply(a, b)),
            Self::Chain(first, rest) => rest.iter().try_fold(first.outcomes(env)?, |total, (op, part)| {
                total.combine(&part.outcomes(env)?, |a, b| op.apply(a, b))
            }),
            Self::Call(function, arguments) | Self::Aggregate(function, arguments) => match &arguments[..] {
                [x] => x
                    .outcomes(env)?
                    .combine(&Outcomes::certain(0.0), |x, _| function.apply(&[x])),
                [x, y] => x
                    .outcomes(env)?
                    .combine(&y.outcomes(env)?, |x, y| function.apply(&[x, y])),
                _ => None,
            },
            Self::Choose(parts) => {
                let tests = parts[0].outcomes(env)?.0;
                let mut all = Vec::new();
                for (part, is_true) in [(&parts[1], true), (&parts[2], false)] {
                    let taking = tests.iter().filter(|test| (test.0 != 0.0) == is_true);
                    let share: f64 = taking.map(|test| test.1).sum();
                    all.extend(
                        part.outcomes(env)?
                            .0
                            .iter()
                            .map(|(number, chance)| (*number, chance * share)),
                    );
                }
                Some(Outcomes(all))
            }
            _ => None,
        }
    }
}
