//! Reads a formula by the grammar of math.js, with dice. There is a method for each precedence, the loosest first.

use super::term::{Binding, Shape, Term};
use super::tokens::{Token, tokens};
use super::{Dialect, LONGEST, Speller};
use crate::formula::function_names;
use crate::import::report::Remark;
use crate::text::excerpt;

/// Below a scene's limit, since a rewriting can add brackets.
const MAX_LEVELS: usize = 48;
const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
const OPERATOR_WORDS: [&str; 4] = ["and", "or", "xor", "mod"];

pub type Parsed = Result<Term, String>;

/// A formula that has been read.
pub struct Reading {
    pub term: Term,
    /// Whether some values of its inputs give it no finite value.
    pub can_fail: bool,
}

pub struct Parser<'a, 's> {
    pub speller: &'a mut Speller<'s>,
    /// Those that are yet to be read.
    tokens: &'a [Token<'a>],
    levels: usize,
    pub can_fail: bool,
}

impl Parser<'_, '_> {
    pub fn read(speller: &mut Speller, text: &str) -> Result<Reading, String> {
        if text.len() > LONGEST {
            return Err("it is over the limit of 10,000 characters".into());
        }
        let tokens = tokens(text)?;
        let mut parser = Parser {
            speller,
            tokens: &tokens,
            levels: 0,
            can_fail: false,
        };
        let term = parser.choice()?;
        match parser.tokens {
            [] => Ok(Reading {
                term,
                can_fail: parser.can_fail,
            }),
            _ => Err(parser.unexpected("an operator")),
        }
    }

    /// Takes the next token if it is one of these signs or words.
    fn eat(&mut self, spellings: &[&'static str]) -> Option<&'static str> {
        let (Token::Sign(next) | Token::Word(next)) = *self.tokens.first()? else {
            return None;
        };
        let found = spellings.iter().find(|spelling| **spelling == next)?;
        self.tokens = &self.tokens[1..];
        Some(found)
    }

    fn expect(&mut self, sign: &'static str) -> Result<(), String> {
        match self.eat(&[sign]) {
            Some(_) => Ok(()),
            None => Err(self.unexpected(&format!("`{sign}`"))),
        }
    }

    fn unexpected(&self, wanted: &str) -> String {
        match self.tokens.first() {
            None => format!("it ends where {wanted} should come"),
            Some(Token::Number(number)) => format!("it has `{number}` where {wanted} should come"),
            Some(Token::Sign(text) | Token::Word(text)) => {
                format!("it has {} where {wanted} should come", excerpt(text))
            }
        }
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Parsed) -> Parsed {
        self.levels += 1;
        if self.levels > MAX_LEVELS {
            return Err(format!("it is over the limit of {MAX_LEVELS} levels"));
        }
        let term = parse(self);
        self.levels -= 1;
        within_limit(term?)
    }

    /// Operands with some operators between them, taken from left to right.
    fn chain(
        &mut self,
        signs: &[&'static str],
        operand: fn(&mut Self) -> Parsed,
        join: fn(&mut Self, &Term, &str, &Term) -> Term,
    ) -> Parsed {
        let mut left = operand(self)?;
        while let Some(sign) = self.eat(signs) {
            let right = operand(self)?;
            left = within_limit(join(self, &left, sign, &right))?;
        }
        Ok(left)
    }

    fn choice(&mut self) -> Parsed {
        let condition = self.chain(&["or", "||"], Self::exclusive_or, |_, left, _, right| {
            left.joined("||", right)
        })?;
        if self.eat(&["?"]).is_none() {
            return Ok(condition);
        }
        let then = self.nested(Self::choice)?;
        self.expect(":")?;
        let otherwise = self.nested(Self::choice)?;
        let text = format!(
            "{} ? {} : {}",
            condition.at_least(Binding::Or),
            then.text,
            otherwise.text
        );
        Ok(Term {
            is_list: then.is_list && otherwise.is_list,
            ..Term::new(Binding::Choice, text)
        })
    }

    fn exclusive_or(&mut self) -> Parsed {
        self.chain(&["xor"], Self::conjunction, |_, left, _, right| {
            left.prefixed("!").joined("!=", &right.prefixed("!"))
        })
    }

    fn conjunction(&mut self) -> Parsed {
        self.chain(&["and", "&&"], Self::comparison, |_, left, _, right| {
            left.joined("&&", right)
        })
    }

    /// `5 < a < 10` tests each pair.
    fn comparison(&mut self) -> Parsed {
        let (mut left, mut all) = (self.sum()?, None::<Term>);
        while let Some(sign) = self.eat(&COMPARISONS) {
            let right = self.sum()?;
            let test = left.joined(sign, &right);
            all = Some(within_limit(all.map(|all| all.joined("&&", &test)).unwrap_or(test))?);
            left = right;
        }
        Ok(all.unwrap_or(left))
    }

    fn sum(&mut self) -> Parsed {
        self.chain(&["+", "-"], Self::product, |parser, left, sign, right| {
            if right.shape == Shape::Percentage && parser.speller.dialect == Dialect::MathJs {
                left.joined("*", &Term::number(1.0).joined(sign, right))
            } else {
                left.joined(sign, right)
            }
        })
    }

    fn product(&mut self) -> Parsed {
        let signs = ["*", ".*", "/", "%", "mod"];
        self.chain(&signs, Self::implied_product, |parser, left, sign, right| match sign {
            "*" => parser.multiplied(left, right),
            ".*" => left.joined("*", right),
            "/" => parser.divided(left, right),
            _ => remainder(left, right),
        })
    }

    pub fn multiplied(&mut self, left: &Term, right: &Term) -> Term {
        match (left.shape, right.shape) {
            (Shape::Number(count), Shape::Die) if count.fract() == 0.0 && self.speller.dialect == Dialect::Label => {
                let dice = left.respelt(Binding::Atom, format!("{}{}", left.text, right.text));
                let what = format!(
                    "`{}*{}` is that many dice, and is written `{}`",
                    left.text, right.text, dice.text
                );
                self.speller.remark(Remark::harmless(what));
                dice
            }
            _ if left.is_list && right.is_list => Term::summary("sum", &[left.joined("*", right)]),
            _ => left.joined("*", right),
        }
    }

    pub fn divided(&mut self, left: &Term, right: &Term) -> Term {
        self.can_fail |= !right.is_positive;
        left.joined("/", right)
    }

    pub fn raised(&mut self, base: &Term, exponent: &Term) -> Term {
        let suits_any_base = |power: f64| power >= 0.0 && power.fract() == 0.0;
        self.can_fail |= !matches!(exponent.shape, Shape::Number(power) if base.is_positive || suits_any_base(power));
        base.joined("^", exponent)
    }

    /// `2a`, `a b` and `(a + b)2`.
    fn implied_product(&mut self) -> Parsed {
        let mut last = self.fraction()?;
        let mut product = last.clone();
        while starts_factor(self.tokens) {
            if let (Shape::Number(_), [Token::Number(_), ..]) = (last.shape, self.tokens) {
                return Err(self.unexpected("an operator"));
            }
            let next = self.fraction()?;
            if last.shape == Shape::Unknown && next.shape == Shape::Unknown {
                return Err("it reads as prose".into());
            }
            product = within_limit(product.joined("*", &next))?;
            last = next;
        }
        Ok(product)
    }

    /// A number over a number goes before the product that it starts: `1/2a` is half of a.
    fn fraction(&mut self) -> Parsed {
        let above = self.percentage()?;
        match (above.shape, self.tokens) {
            (Shape::Number(_), [Token::Sign("/"), Token::Number(below), rest @ ..])
                if starts_factor(rest) && self.roll_at(rest).is_none() =>
            {
                self.tokens = rest;
                Ok(self.divided(&above, &Term::number(*below)))
            }
            _ => Ok(above),
        }
    }

    /// `%` is a percentage unless a value follows it.
    fn percentage(&mut self) -> Parsed {
        let points = self.prefix()?;
        match self.tokens {
            [Token::Sign("%"), rest @ ..] if !starts_factor(rest) => self.tokens = rest,
            _ => return Ok(points),
        }
        let binding = match points.shape {
            Shape::Number(_) => points.binding,
            _ => Binding::Atom,
        };
        Ok(Term {
            shape: Shape::Percentage,
            ..points.respelt(binding, format!("{}%", points.at_least(binding)))
        })
    }

    fn prefix(&mut self) -> Parsed {
        let Some(sign) = self.eat(&["+", "-", "!", "not"]) else {
            let base = self.postfix()?;
            if self.eat(&["^"]).is_none() {
                return Ok(base);
            }
            let exponent = self.nested(Self::prefix)?;
            return Ok(self.raised(&base, &exponent));
        };
        let operand = self.nested(Self::prefix)?;
        Ok(match (sign, operand.shape) {
            ("+", _) => operand,
            ("-", Shape::Number(number)) => Term {
                shape: Shape::Number(-number),
                ..operand.prefixed("-")
            },
            ("-", _) => operand.prefixed("-"),
            _ => operand.prefixed("!"),
        })
    }

    fn postfix(&mut self) -> Parsed {
        let mut term = self.operand()?;
        loop {
            term = within_limit(match self.tokens {
                [Token::Sign("!"), rest @ ..] => {
                    self.tokens = rest;
                    self.call("factorial", &[term])?
                }
                [Token::Sign("["), rest @ ..] => {
                    self.tokens = rest;
                    self.can_fail = true;
                    self.separated("]")?
                        .iter()
                        .fold(term, |list, position| item(&list, position))
                }
                _ => return Ok(term),
            })?;
        }
    }

    fn operand(&mut self) -> Parsed {
        match self.tokens {
            [Token::Number(number), rest @ ..] => {
                let die = self
                    .roll_at(rest)
                    .filter(|die| die.shape == Shape::Die && number.fract() == 0.0);
                self.tokens = &rest[usize::from(die.is_some())..];
                let number = Term::number(*number);
                Ok(match die {
                    Some(die) => number.respelt(Binding::Atom, format!("{}{}", number.text, die.text)),
                    None => number,
                })
            }
            [Token::Word(word), rest @ ..] => {
                let roll = self.roll_at(self.tokens);
                self.tokens = rest;
                // A bracket after a value is a product.
                let is_input = || (self.speller.inputs)(word).is_some() && !function_names().contains(word);
                let is_call = matches!(rest, [Token::Sign("("), ..]) && word.len() > 1 && !is_input();
                match roll {
                    Some(roll) => Ok(roll),
                    None if is_call => {
                        self.expect("(")?;
                        let arguments = self.separated(")")?;
                        self.call(word, &arguments)
                    }
                    None => self.speller.name(word),
                }
            }
            [Token::Sign("("), rest @ ..] => {
                self.tokens = rest;
                let inner = self.nested(Self::choice)?;
                self.expect(")")?;
                Ok(inner.respelt(Binding::Atom, format!("({})", inner.text)))
            }
            [Token::Sign("["), rest @ ..] => {
                self.tokens = rest;
                Ok(Term::list(&self.separated("]")?))
            }
            _ => Err(self.unexpected("a value")),
        }
    }

    fn roll_at(&mut self, tokens: &[Token]) -> Option<Term> {
        let Token::Word(word) = tokens.first()? else {
            return None;
        };
        self.speller.roll(word)
    }

    /// Formulas with commas between them, up to a closing bracket.
    fn separated(&mut self, close: &'static str) -> Result<Vec<Term>, String> {
        let mut terms = Vec::new();
        while self.eat(&[close]).is_none() {
            terms.push(self.nested(Self::choice)?);
            if self.eat(&[","]).is_none() {
                self.expect(close)?;
                break;
            }
        }
        Ok(terms)
    }
}

/// Whether these tokens, after a value, are a further factor.
fn starts_factor(tokens: &[Token]) -> bool {
    match tokens.first() {
        Some(Token::Word(word)) => !OPERATOR_WORDS.contains(word),
        Some(token) => matches!(token, Token::Number(_) | Token::Sign("(")),
        None => false,
    }
}

pub fn within_limit(term: Term) -> Parsed {
    match term.text.len() > LONGEST {
        true => Err("it grows over the limit of 10,000 characters".into()),
        false => Ok(term),
    }
}

/// By 0 it is the left side.
pub fn remainder(left: &Term, right: &Term) -> Term {
    match right.is_positive {
        true => left.joined("%", right),
        false => Term::call("default", &[left.joined("%", right), left.clone()]),
    }
}

/// math.js counts positions from 1, and a scene from 0.
fn item(list: &Term, position: &Term) -> Term {
    let index = match position.shape {
        Shape::Number(position) => Term::number(position - 1.0),
        _ => position.joined("-", &Term::number(1.0)),
    };
    Term::atom(format!("{}[{}]", list.at_least(Binding::Atom), index.text))
}
