//! The functions of math.js, in terms of those that a scene has.

use super::check::constant;
use super::grammar::{Parsed, Parser, remainder, within_limit};
use super::term::{Binding, Term};
use crate::formula::function_names;
use crate::import::report::Remark;
use crate::text::excerpt;

/// The scene's functions that have no finite value for some arguments.
const PARTIAL: [&str; 8] = ["sqrt", "log", "log2", "log10", "exp", "factorial", "gcd", "lcm"];
/// Those that give one number for a list.
const SUMMARIES: [&str; 8] = ["min", "max", "sum", "mean", "gcd", "lcm", "len", "choice"];

impl Parser<'_, '_> {
    pub fn call(&mut self, name: &str, arguments: &[Term]) -> Parsed {
        let own = function_names().into_iter().find(|own| own.eq_ignore_ascii_case(name));
        let (zero, ten) = (Term::number(0.0), Term::number(10.0));
        within_limit(match (own.unwrap_or(name), arguments) {
            ("mod", [x, y]) => remainder(x, y),
            ("pow", [x, y]) => self.raised(x, y),
            (round @ ("floor" | "ceil" | "fix"), [x, digits]) => {
                let scale = ten.joined("^", digits);
                Term::call(round, &[x.joined("*", &scale)]).joined("/", &scale)
            }
            ("random", [high]) => self.uniform(&zero, high),
            ("random", [low, high]) => self.uniform(low, high),
            ("randomInt", []) => self.whole_draw(&zero, &Term::number(2.0)),
            ("randomInt", [high]) => self.whole_draw(&zero, high),
            ("randomInt", [low, high]) => self.whole_draw(low, high),
            (name, _) if own.is_some() => self.own_function(name, arguments),
            (name, _) => {
                let term = self.respelt_function(name, arguments);
                let term = term.ok_or_else(|| format!("there is no function {} of such arguments", excerpt(name)))?;
                self.speller
                    .remark(Remark::harmless(format!("the function `{name}` is respelt")));
                term
            }
        })
    }

    fn own_function(&mut self, name: &str, arguments: &[Term]) -> Term {
        self.can_fail |= PARTIAL.contains(&name);
        match SUMMARIES.contains(&name) {
            true => Term::summary(name, arguments),
            false => Term::call(name, arguments),
        }
    }

    fn respelt_function(&mut self, name: &str, arguments: &[Term]) -> Option<Term> {
        let [zero, one, two] = [0.0, 1.0, 2.0].map(Term::number);
        let all = |sign: &str| {
            arguments
                .iter()
                .cloned()
                .reduce(|left, right| left.joined(sign, &right))
        };
        let has_list = arguments.iter().any(|argument| argument.is_list);
        let values = match arguments {
            [list] if list.is_list => list.clone(),
            _ => Term::list(arguments),
        };
        Some(match (name, arguments) {
            ("add", [_, _, ..]) => all("+")?,
            ("subtract", [_, _]) => all("-")?,
            ("multiply" | "dot", [x, y]) if has_list => self.multiplied(x, y),
            ("multiply" | "prod", [_, ..]) if !has_list => all("*")?,
            ("dotMultiply", [_, _]) => all("*")?,
            ("divide" | "dotDivide", [x, y]) => self.divided(x, y),
            ("and", [_, _, ..]) => all("&&")?,
            ("or", [_, _, ..]) => all("||")?,
            ("xor", [x, y]) => x.prefixed("!").joined("!=", &y.prefixed("!")),
            ("boolean", [x]) => x.joined("!=", &zero),
            ("isZero", [x]) => x.joined("==", &zero),
            ("isPositive", [x]) => x.joined(">", &zero),
            ("isNegative", [x]) => x.joined("<", &zero),
            ("number" | "unaryPlus", [x]) => x.respelt(x.binding, x.text.clone()),
            ("unaryMinus", [x]) => x.prefixed("-"),
            ("square", [x]) => x.joined("^", &two),
            ("cube", [x]) => x.joined("^", &Term::number(3.0)),
            ("nthRoot", [_]) => self.own_function("sqrt", arguments),
            ("nthRoot", [_, degree]) => {
                let [sign, size] = ["sign", "abs"].map(|name| Term::call(name, &arguments[..1]));
                let exponent = self.divided(&one, degree);
                sign.joined("*", &self.raised(&size, &exponent))
            }
            ("log1p", [x]) => self.own_function("log", &[one.joined("+", x)]),
            ("expm1", [_]) => self.own_function("exp", arguments).joined("-", &one),
            ("hypot", [_, ..]) => Term::call("sqrt", &[Term::summary("sum", &[values.joined("^", &two)])]),
            // The middle value from below and from above, which are the same if the count is odd.
            ("median", [_, ..]) => {
                let middle = |values: Term| Term::summary("percentile", &[values, Term::number(50.0)]);
                let negated = values.joined("*", &one.prefixed("-"));
                middle(values).joined("-", &middle(negated)).joined("/", &two)
            }
            ("count", [list]) if list.is_list => Term::summary("len", arguments),
            ("pickRandom", [_] | [_, _]) => Term::summary("choice", arguments),
            _ => return None,
        })
    }

    /// A draw between bounds, which math.js takes in any order.
    fn uniform(&mut self, low: &Term, high: &Term) -> Term {
        let bounds = [low.clone(), high.clone()];
        let ordered = match constant(&low.text).zip(constant(&high.text)) {
            Some((first, second)) if first <= second => bounds,
            Some(_) => {
                let what = "its random bounds were reversed, and are now in order";
                self.speller.remark(Remark::harmless(what));
                [high.clone(), low.clone()]
            }
            None => ["min", "max"].map(|end| Term::summary(end, &bounds)),
        };
        Term::summary("uniform", &ordered)
    }

    fn whole_draw(&mut self, low: &Term, high: &Term) -> Term {
        let whole = |bound: &Term| constant(&bound.text).filter(|bound| bound.fract() == 0.0);
        match whole(low).zip(whole(high)) {
            Some((first, second)) if first < second => {
                Term::new(Binding::Atom, format!("randomInt({}, {})", low.text, high.text))
            }
            _ => Term::summary("floor", &[self.uniform(low, high)]),
        }
    }
}
