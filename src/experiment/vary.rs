//! The values that a sweep or a search gives a param.

use super::Variant;
use crate::formula::split_list;
use crate::scene::Problem;

pub(super) const MAX_SCENARIOS: usize = 10_000;
/// A share of a step that is only a float's error.
const SLACK: f64 = 1e-9;
/// The parts of a continuous range, within each of which a search takes values for the same.
const NEIGHBOURHOODS: f64 = 400.0;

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
        let (param, values) = text
            .split_once('=')
            .ok_or("write NAME=1..5, NAME=0..1:0.1 or NAME=a,b,c")?;
        let values = match values.split_once("..") {
            None => Values::list(values)?,
            Some((low, rest)) => Values::range(low, rest)?,
        };
        Ok(Self {
            param: param.trim().to_owned(),
            values,
        })
    }
}

impl Values {
    fn list(text: &str) -> Result<Self, String> {
        // As a formula, `2-4` would be the one value -2.
        if let Some((low, high)) = text.split_once('-')
            && number(low).is_ok()
            && number(high).is_ok()
        {
            return Err(format!(
                "a range is written with two dots, as in {}..{}",
                low.trim(),
                high.trim()
            ));
        }
        Ok(Self::Listed(split_list(text).into_iter().map(str::to_owned).collect()))
    }

    /// From what stands before and after the two dots.
    fn range(low: &str, rest: &str) -> Result<Self, String> {
        let is_whole = |text: &str| text.trim().parse::<i64>().is_ok();
        let (high, step) = match rest.split_once(':') {
            Some((high, step)) => (high, Some(number(step)?)),
            None => (rest, (is_whole(low) && is_whole(rest)).then_some(1.0)),
        };
        match (number(low)?, number(high)?, step) {
            (low, high, _) if low > high => Err("a range goes from low to high".into()),
            (_, _, Some(..=0.0)) => Err("a range's step is above 0".into()),
            (low, high, Some(step)) => Ok(Self::Stepped {
                low,
                step,
                count: ((high - low) / step + 1.0 + SLACK) as u64,
            }),
            (low, high, None) => Ok(Self::Any { low, high }),
        }
    }
}

/// Reads a number or a percentage.
pub(crate) fn number(text: &str) -> Result<f64, String> {
    let (digits, scale) = text
        .trim()
        .strip_suffix('%')
        .map_or((text.trim(), ""), |digits| (digits.trim_end(), "e-2"));
    let number = format!("{digits}{scale}")
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("`{text}` is not a number"))
}

/// A number without the digits that are only a float's error.
fn tidy(number: f64, digits: usize) -> String {
    if number.fract() == 0.0 {
        // This turns -0 into 0.
        return (number + 0.0).to_string();
    }
    format!("{number:.digits$e}").parse().unwrap_or(number).to_string()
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

    /// Its values, if they were written out one by one.
    pub(super) fn listed(&self) -> &[String] {
        match &self.values {
            Values::Listed(values) => values,
            _ => &[],
        }
    }

    /// What one of its values has in common with just those that are practically the same.
    pub(super) fn neighbourhood(&self, value: &str) -> String {
        match (&self.values, value.parse::<f64>()) {
            (Values::Any { low, high }, Ok(value)) => {
                (NEIGHBOURHOODS * (value - low) / (high - low)).floor().to_string()
            }
            _ => value.to_owned(),
        }
    }

    /// The value that lies this share of the way through, as a formula.
    pub(super) fn at(&self, share: f64) -> String {
        let index = |count: u64| ((share * count as f64) as u64).min(count - 1);
        match &self.values {
            Values::Listed(values) => values[index(values.len() as u64) as usize].clone(),
            Values::Stepped { low, step, count } => match low + step * index(*count) as f64 {
                value if value.abs() < step * SLACK => "0".into(),
                value => tidy(value, 12),
            },
            Values::Any { low, high } => tidy(low + (high - low) * share.clamp(0.0, 1.0), 6),
        }
    }
}

pub(super) fn require_distinct(varied: &[Vary]) -> Result<(), Problem> {
    let mut seen = std::collections::HashSet::new();
    let repeated = varied.iter().find(|vary| !seen.insert(&vary.param));
    repeated.map_or(Ok(()), |vary| {
        Err(Problem::new(format!("`{}` is varied twice", vary.param)))
    })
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
            Variant {
                name: None,
                params: [&variant.params[..], &[value]].concat(),
            }
        };
        variants = variants
            .iter()
            .flat_map(|variant| (0..count).map(move |index| with(variant, index)))
            .collect();
    }
    Ok(variants)
}
