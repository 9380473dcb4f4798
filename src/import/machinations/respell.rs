//! Rewrites a formula of Machinations or math.js as one of ours.

use super::spelling::{check, constant, normalise};
use crate::formula::{Ast, Form, Op, Value, function_names, parse};
use crate::import::draft::number;
use crate::import::report::excerpt;

/// The longest formula that is tried. Guards repeat their arguments, so nested ones could grow without end.
const LONGEST: usize = 10_000;

/// The text in the scene, or why there is none.
pub type Spelt = Result<String, String>;

/// Rewrites formulas, and keeps what is to be reported about them.
pub struct Speller<'a> {
    /// What a name stands for in the scene.
    names: &'a dyn Fn(&str) -> Option<String>,
    dice: &'a [(&'static str, String)],
    /// Whether roots, logarithms and powers get guards, as divisions always do.
    pub guards_all: bool,
    /// Whether a name that stands for nothing is 0, or makes the formula unreadable.
    pub forgives_names: bool,
    pub notes: Vec<String>,
}

impl<'a> Speller<'a> {
    pub fn new(names: &'a dyn Fn(&str) -> Option<String>, dice: &'a [(&'static str, String)]) -> Self {
        Self {
            names,
            dice,
            guards_all: false,
            forgives_names: false,
            notes: Vec::new(),
        }
    }

    /// A formula that the loader takes.
    pub fn formula(&mut self, text: &str) -> Spelt {
        if text.len() > LONGEST {
            return Err("it is over the limit of 10,000 characters".into());
        }
        let own_dice = |word: &str| {
            let dice = self.dice.iter().find(|dice| dice.0.eq_ignore_ascii_case(word))?;
            let is_whole = matches!(parse(&dice.1).ok()?.form, Form::Dice { .. });
            (self.names)(word).is_none().then(|| {
                if is_whole {
                    dice.1.clone()
                } else {
                    format!("({})", dice.1)
                }
            })
        };
        let (expanded, notes) = (normalise(text, own_dice), self.notes.len());
        let spelt = parse(&expanded)
            .map_err(|error| error.message)
            .and_then(|ast| self.whole(&ast));
        let spelt = spelt.and_then(|spelt| check(&spelt).map(|_| spelt));
        match &spelt {
            Ok(_) if expanded != text => {
                self.notes
                    .push(format!("{} is read as {}", excerpt(text), excerpt(&expanded)))
            }
            Ok(_) => {}
            Err(_) => self.notes.truncate(notes),
        }
        spelt
    }

    /// A part that stands by itself, and so needs no brackets that a respelling gave it.
    fn whole(&mut self, ast: &Ast) -> Spelt {
        let text = self.part(ast)?;
        let is_wrapped = matches!(ast.form, Form::Call(..)) && text.starts_with('(');
        Ok(if is_wrapped {
            text[1..text.len() - 1].to_owned()
        } else {
            text
        })
    }

    fn part(&mut self, ast: &Ast) -> Spelt {
        let text = match &ast.form {
            Form::Literal(Value::Bool(flag)) => flag.to_string(),
            Form::Literal(value) => number(value.as_number().ok_or("it holds text")?),
            Form::Dice { count, sides, bare } => match bare.as_ref().and_then(|word| (self.names)(word)) {
                Some(name) => name,
                None if *count == 1.0 => format!("D{sides}"),
                None => format!("{count}D{sides}"),
            },
            Form::Duration { .. } => return Err("it holds a unit of time".into()),
            Form::Name(parts) => self.name(&parts.iter().map(|part| &*part.0).collect::<Vec<_>>().join("."))?,
            Form::List(items) => format!("[{}]", self.each(items.iter(), Self::whole)?.join(", ")),
            Form::Group(inner) => format!("({})", self.whole(inner)?),
            Form::Percent(inner) => format!("{}%", self.part(inner)?),
            Form::Negate(inner) => format!("-{}", self.part(inner)?),
            Form::Not(inner) => format!("!{}", self.part(inner)?),
            Form::Chain(first, rest) => self.chain(first, rest)?,
            Form::Choose(parts) => {
                let parts = self.each(parts.iter(), Self::part)?;
                format!("{} ? {} : {}", parts[0], parts[1], parts[2])
            }
            // math.js counts from 1.
            Form::Index(parts) => format!("{}[{} - 1]", self.part(&parts[0])?, self.operand(&parts[1])?),
            Form::Call(name, arguments) => self.call(name, &arguments.iter().map(|one| &one.1).collect::<Vec<_>>())?,
        };
        if text.len() > LONGEST {
            Err("it grows over the limit of 10,000 characters".into())
        } else {
            Ok(text)
        }
    }

    fn each<'b>(
        &mut self,
        parts: impl Iterator<Item = &'b Ast>,
        spell: fn(&mut Self, &Ast) -> Spelt,
    ) -> Result<Vec<String>, String> {
        parts.map(|part| spell(self, part)).collect()
    }

    fn name(&mut self, name: &str) -> Spelt {
        match ((self.names)(name), name) {
            (Some(spelt), _) => Ok(spelt),
            (_, "pi" | "PI") => Ok("pi".into()),
            _ if self.forgives_names => {
                self.notes.push(format!(
                    "it reads {}, which is not connected and counts as 0",
                    excerpt(name)
                ));
                Ok("0".into())
            }
            _ => Err(format!("nothing is called {}", excerpt(name))),
        }
    }

    /// An operand that can stand beside any operator.
    fn operand(&mut self, ast: &Ast) -> Spelt {
        let is_loose = matches!(
            ast.form,
            Form::Chain(..) | Form::Choose(_) | Form::Negate(_) | Form::Not(_)
        );
        self.part(ast)
            .map(|text| if is_loose { format!("({text})") } else { text })
    }

    fn chain(&mut self, first: &Ast, mut rest: &[(Op, Ast)]) -> Spelt {
        let mut text = self.part(first)?;
        match (&first.form, rest) {
            (_, [(Op::Power, exponent)]) if self.guards_all => return self.call("pow", &[first, exponent]),
            (Form::Literal(Value::Number(count)), [(Op::Multiply, die), after @ ..]) if count.fract() == 0.0 => {
                if let Form::Dice {
                    bare: Some(word),
                    sides,
                    ..
                } = &die.form
                    && (self.names)(word).is_none()
                {
                    self.notes.push(format!(
                        "`{count}*{word}` is {count} dice, so it is written `{count}D{sides}`"
                    ));
                    (text, rest) = (format!("{count}D{sides}"), after);
                }
            }
            _ => {}
        }
        for (op, operand) in rest {
            text.extend([" ", sign(*op), " ", &self.part(operand)?]);
        }
        let divisors = rest.iter().filter(|(op, _)| matches!(op, Op::Divide | Op::Remainder));
        Ok(self.divided(text, divisors.map(|part| &part.1)))
    }

    fn divided<'b>(&mut self, text: String, mut divisors: impl Iterator<Item = &'b Ast>) -> String {
        if divisors.all(is_positive) {
            return text;
        }
        self.notes.push("it could divide by zero, which now gives 0".into());
        format!("default({text}, 0)")
    }

    /// What is not a call in the scene comes in brackets.
    fn call(&mut self, name: &str, arguments: &[&Ast]) -> Spelt {
        let known = function_names()
            .into_iter()
            .find(|known| known.eq_ignore_ascii_case(name));
        let is_plain = known.is_some() && !self.guards_all;
        let parts = self.each(
            arguments.iter().copied(),
            if is_plain { Self::whole } else { Self::operand },
        )?;
        let (list, parts) = (parts.join(", "), parts.iter().map(String::as_str).collect::<Vec<_>>());
        let guards = self.guards_all;
        let respelt = match (known.unwrap_or(name), &parts[..]) {
            ("mod", [_, _]) => return Ok(self.divided(format!("mod({list})"), [arguments[1]].into_iter())),
            ("randomInt", [low, high]) => return Ok(self.between(low, high, true)),
            ("sqrt", [x]) if guards => format!("sqrt(max({x}, 0))"),
            ("exp", [x]) if guards => format!("exp(min({x}, 230))"),
            (log @ ("log" | "log2" | "log10"), [x, ..]) if guards => format!("({x} > 0 ? {log}({list}) : 0)"),
            ("pow", [x, y]) if guards => format!(
                "({x} == 0 ? {y} == 0 : {x} < 0 && !isInteger({y}) ? 0 : {y} * log10(abs({x})) > 100 ? 1e100 : {x} ^ {y})"
            ),
            ("random", [high]) => self.between("0", high, false),
            ("random", [low, high]) => self.between(low, high, false),
            ("randomInt", [high]) => self.between("0", high, true),
            ("randomInt", []) => "randomInt(0, 2)".into(),
            (name, _) if known.is_some() => return Ok(format!("{name}({list})")),
            ("divide", [x, y]) => format!("({})", self.divided(format!("{x} / {y}"), [arguments[1]].into_iter())),
            (name, parts) => math_js(name, parts).ok_or_else(|| format!("there is no function {}", excerpt(name)))?,
        };
        self.notes.push(format!("the function `{name}` is respelt"));
        Ok(respelt)
    }

    /// A draw between bounds, which math.js takes in any order.
    fn between(&mut self, low: &str, high: &str, is_whole: bool) -> String {
        let (mut low, mut high) = (low.to_owned(), high.to_owned());
        let numbers = constant(&low).zip(constant(&high));
        match numbers {
            Some((first, second)) if first <= second => {}
            Some(_) => {
                self.notes
                    .push("its random bounds were reversed, and are now in order".into());
                (low, high) = (high, low);
            }
            None => {
                self.notes
                    .push("its random bounds could cross, and are kept in order".into());
                (low, high) = (format!("min({low}, {high})"), format!("max({low}, {high})"));
            }
        }
        match numbers {
            _ if !is_whole => format!("uniform({low}, {high})"),
            Some((first, second)) if (first - second).abs() >= 1.0 => format!("randomInt({low}, {high})"),
            _ => format!("floor(uniform({low}, {high}))"),
        }
    }
}

/// A function of math.js in terms of those that we have.
fn math_js(name: &str, parts: &[&str]) -> Option<String> {
    let (list, joined) = (parts.join(", "), |sign: &str| format!("({})", parts.join(sign)));
    Some(match (name, parts) {
        ("add", [_, _, ..]) => joined(" + "),
        ("subtract", [_, _]) => joined(" - "),
        ("multiply" | "prod", [_, ..]) => joined(" * "),
        ("and", [_, _, ..]) => joined(" && "),
        ("or", [_, _, ..]) => joined(" || "),
        ("xor", [x, y]) => format!("(({x} != 0) != ({y} != 0))"),
        ("boolean", [x]) => format!("({x} != 0)"),
        ("isZero", [x]) => format!("({x} == 0)"),
        ("isPositive", [x]) => format!("({x} > 0)"),
        ("isNegative", [x]) => format!("({x} < 0)"),
        ("number" | "unaryPlus", [x]) => format!("({x})"),
        ("unaryMinus", [x]) => format!("(-{x})"),
        ("square", [x]) => format!("({x} ^ 2)"),
        ("cube", [x]) => format!("({x} ^ 3)"),
        ("cbrt", [x]) => format!("(sign({x}) * abs({x}) ^ (1 / 3))"),
        ("nthRoot", [x]) => format!("sqrt({x})"),
        ("nthRoot", [x, n]) => format!("(sign({x}) * abs({x}) ^ (1 / {n}))"),
        ("fix", [x]) => format!("(sign({x}) * floor(abs({x})))"),
        ("log1p", [x]) => format!("log(1 + {x})"),
        ("expm1", [x]) => format!("(exp({x}) - 1)"),
        ("hypot", [_, ..]) => format!("sqrt({} ^ 2)", parts.join(" ^ 2 + ")),
        ("median", [_, _]) => format!("mean({list})"),
        ("median", [_, _, _]) => format!("(sum({list}) - min({list}) - max({list}))"),
        ("median", [_, _, _, _]) => format!("((sum({list}) - min({list}) - max({list})) / 2)"),
        ("pickRandom", [_] | [_, _]) => format!("choice({list})"),
        _ => return None,
    })
}

/// Whether a part is above 0, whatever is drawn or read.
fn is_positive(ast: &Ast) -> bool {
    match &ast.form {
        Form::Literal(value) => value.as_number().is_some_and(|number| number > 0.0),
        Form::Dice { count, .. } => *count > 0.0,
        Form::Group(inner) | Form::Percent(inner) => is_positive(inner),
        Form::Chain(first, rest) => {
            let keeps_sign = |op: &Op| matches!(op, Op::Add | Op::Multiply | Op::Divide | Op::Power);
            is_positive(first) && rest.iter().all(|(op, operand)| keeps_sign(op) && is_positive(operand))
        }
        _ => false,
    }
}

/// An operator as it is written.
pub fn sign(op: Op) -> &'static str {
    match op {
        Op::Add => "+",
        Op::Subtract => "-",
        Op::Multiply => "*",
        Op::Divide => "/",
        Op::Remainder => "%",
        Op::Power => "^",
        Op::Less => "<",
        Op::AtMost => "<=",
        Op::Greater => ">",
        Op::AtLeast => ">=",
        Op::Equal => "==",
        Op::Unequal => "!=",
        Op::And => "&&",
        Op::Or => "||",
    }
}
