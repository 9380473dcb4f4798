//! The values that a sweep or a search gives a param.

use super::Variant;
use crate::formula::split_list;
use crate::scene::Problem;

pub(super) const MAX_SCENARIOS: usize = 10_000;

/// A param, and the values to try for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Vary {
    /// The param's name.
    pub param: String,
    values: Values,
}

#[derive(Clone, Debug, PartialEq)]
enum Values {
    Listed(Vec<String>),
    Stepped { low: f64, step: f64, count: u64 },
    Any { low: f64, high: f64 },
}

impl std::str::FromStr for Vary {
    type Err = String;

    /// Reads `nurses=1..5`, `p=0..1:0.1`, `p=0.0..1.0` or `p=a,b,c`.
    fn from_str(text: &str) -> Result<Self, String> {
        let (param, values) = text.split_once('=').ok_or("write NAME=1..5, NAME=0..1:0.1 or NAME=a,b,c")?;
        let values = match values.split_once("..") {
            None => Values::Listed(split_list(values).into_iter().map(str::to_owned).collect()),
            Some((low, rest)) => {
                let (high, step) = rest.split_once(':').map_or((rest, None), |(high, step)| (high, Some(step)));
                let number = |text: &str| {
                    let (digits, scale) =
                        text.trim().strip_suffix('%').map_or((text.trim(), ""), |digits| (digits, "e-2"));
                    format!("{digits}{scale}")
                        .parse()
                        .ok()
                        .filter(|n: &f64| n.is_finite())
                        .ok_or(format!("`{text}` is not a number"))
                };
                let is_whole = |text: &str| text.trim().parse::<i64>().is_ok();
                let step = step.or((is_whole(low) && is_whole(high)).then_some("1")).map(number).transpose()?;
                match (number(low)?, number(high)?, step) {
                    (low, high, _) if low > high => return Err("a range goes from low to high".into()),
                    (_, _, Some(..=0.0)) => return Err("a range's step is above 0".into()),
                    (low, high, Some(step)) => {
                        Values::Stepped { low, step, count: ((high - low) / step + 1.0 + 1e-9) as u64 }
                    }
                    (low, high, None) => Values::Any { low, high },
                }
            }
        };
        Ok(Self { param: param.trim().to_owned(), values })
    }
}

/// A number without the digits that are only a float's error.
fn tidy(number: f64, digits: usize) -> String {
    if number.fract() == 0.0 { number + 0.0 } else { format!("{number:.digits$e}").parse().unwrap_or(number) }
        .to_string()
}

impl Vary {
    /// How many values it has, unless it is continuous.
    pub fn count(&self) -> Option<u64> {
        match &self.values {
            Values::Listed(values) => Some(values.len() as u64),
            Values::Stepped { count, .. } => Some(*count),
            Values::Any { .. } => None,
        }
    }

    /// The value that lies this share of the way through, as a formula.
    pub(super) fn at(&self, share: f64) -> String {
        let index = |count: u64| ((share * count as f64) as u64).min(count - 1);
        match &self.values {
            Values::Listed(values) => values[index(values.len() as u64) as usize].clone(),
            Values::Stepped { low, step, count } => match low + step * index(*count) as f64 {
                value if value.abs() < step * 1e-9 => "0".into(),
                value => tidy(value, 12),
            },
            Values::Any { low, high } => tidy(low + (high - low) * share.clamp(0.0, 1.0), 6),
        }
    }
}

pub(super) fn require_distinct(varied: &[Vary]) -> Result<(), Problem> {
    let mut seen = std::collections::HashSet::new();
    let repeated = varied.iter().find(|vary| !seen.insert(&vary.param));
    repeated.map_or(Ok(()), |vary| Err(Problem::new(format!("`{}` is varied twice", vary.param))))
}

/// Every combination of some values, with the last param changing fastest.
pub fn grid(varied: &[Vary]) -> Result<Vec<Variant>, Problem> {
    require_distinct(varied)?;
    let mut variants = vec![Variant::default()];
    for vary in varied {
        let unstepped = || {
            Problem::new(format!("the range of `{}` needs a step", vary.param))
                .help("write it as in 0..1:0.1".to_owned())
        };
        let count = vary.count().ok_or_else(unstepped)?;
        if count.saturating_mul(variants.len() as u64) > MAX_SCENARIOS as u64 {
            return Err(Problem::new("the sweep is over the limit of 10,000 scenarios")
                .help("take larger steps, or use `tune`".to_owned()));
        }
        let with = |variant: &Variant, index: u64| {
            let value = (vary.param.clone(), vary.at((index as f64 + 0.5) / count as f64));
            Variant { name: None, params: [&variant.params[..], &[value]].concat() }
        };
        variants = variants.iter().flat_map(|variant| (0..count).map(move |index| with(variant, index))).collect();
    }
    Ok(variants)
}
