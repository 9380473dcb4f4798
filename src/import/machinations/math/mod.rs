//! Rewrites a formula of Machinations or math.js as one of ours.

mod check;
mod functions;
mod grammar;
mod term;
mod tokens;

pub use self::check::constant;
use self::grammar::Parser;
use self::term::{Shape, Term};
use crate::formula::quote_name;
use crate::import::report::Remark;
use crate::scene::BUILT_IN_NAMES;
use crate::text::excerpt;

/// The longest formula that is read or written. Some rewritings repeat an argument, so nested ones could grow without end.
const LONGEST: usize = 10_000;
/// The constants of a scene's formulas, which a param of the same name would hide.
pub const CONSTANTS: [&str; 2] = ["e", "pi"];

/// The text in the scene, or why there is none.
pub type Spelt = Result<String, String>;

/// The rules in which the places that hold a formula differ.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// The text of a connection, where percentages add up and `3*D4` is three dice.
    Label,
    /// `x + 10%` is a tenth more than x.
    MathJs,
    /// A register of the classic tool, in which `e` is an input like any other.
    Classic,
}

/// What becomes of a name that stands for nothing.
#[derive(Clone, Copy, PartialEq)]
pub enum UnknownName {
    /// The formula cannot be read.
    Refused,
    Zero,
    /// It is one of the diagram's custom variables, which its file does not hold.
    CustomVariable,
}

/// What a name in a formula stands for.
pub struct Input {
    /// How the scene spells it.
    pub text: String,
    pub is_list: bool,
}

impl From<String> for Input {
    fn from(text: String) -> Self {
        Self { text, is_list: false }
    }
}

/// What was learnt of the formulas that could be read.
#[derive(Clone, Default)]
pub struct Findings {
    pub remarks: Vec<Remark>,
    /// The params that stand for custom variables.
    pub custom_variables: Vec<String>,
    /// Whether the last formula gives a list.
    pub is_list: bool,
}

/// Rewrites formulas, and keeps what is to be reported about them.
pub struct Speller<'a> {
    inputs: &'a dyn Fn(&str) -> Option<Input>,
    /// What the symbols for the diagram's own dice stand for.
    dice: &'a [(&'static str, String)],
    pub dialect: Dialect,
    pub unknown_name: UnknownName,
    pub found: Findings,
}

impl<'a> Speller<'a> {
    pub fn new(inputs: &'a dyn Fn(&str) -> Option<Input>, dice: &'a [(&'static str, String)]) -> Self {
        Self {
            inputs,
            dice,
            dialect: Dialect::Label,
            unknown_name: UnknownName::Refused,
            found: Findings::default(),
        }
    }

    /// A formula that the loader takes.
    pub fn formula(&mut self, text: &str) -> Spelt {
        let before = self.found.clone();
        let spelt = self.guarded(text).and_then(|spelt| check::check(&spelt).map(|_| spelt));
        if spelt.is_err() {
            self.found = before;
        }
        spelt
    }

    pub fn remark(&mut self, remark: Remark) {
        if !self.found.remarks.contains(&remark) {
            self.found.remarks.push(remark);
        }
    }

    fn guarded(&mut self, text: &str) -> Spelt {
        let read = Parser::read(self, text)?;
        self.found.is_list = read.term.is_list;
        if !read.can_fail {
            return Ok(read.term.text);
        }
        self.remark(Remark::assumed(
            "where its formula has no finite value, as when it divides by 0, it is 0",
        ));
        let guard = if read.term.is_list { "default" } else { "finite" };
        Ok(format!("{guard}({}, 0)", read.term.text))
    }

    /// What a word stands for, if it is no die and no call.
    fn name(&mut self, word: &str) -> Result<Term, String> {
        if let Some(input) = (self.inputs)(word) {
            return Ok(Term {
                is_list: input.is_list,
                ..Term::atom(input.text)
            });
        }
        let constant = match word {
            _ if self.dialect == Dialect::Classic => None,
            "true" | "false" => return Ok(Term::atom(word)),
            "e" | "E" => Some("e"),
            "pi" | "PI" => Some("pi"),
            "tau" => Some("(2 * pi)"),
            _ => None,
        };
        if let Some(constant) = constant {
            return Ok(Term {
                is_positive: true,
                ..Term::atom(constant)
            });
        }
        let text = match self.unknown_name {
            UnknownName::Refused => return Err(format!("nothing is called {}", excerpt(word))),
            UnknownName::Zero => {
                let what = format!("it reads {}, which is not connected", excerpt(word));
                self.remark(Remark::changes(what, "that counts as 0"));
                "0".into()
            }
            UnknownName::CustomVariable => {
                let prefix = if BUILT_IN_NAMES.contains(&word) { "custom_" } else { "" };
                let param = format!("{prefix}{word}");
                let text = quote_name(&param);
                self.found.custom_variables.push(param);
                text
            }
        };
        Ok(Term {
            shape: Shape::Unknown,
            ..Term::atom(text)
        })
    }

    /// The roll that a word stands for, such as `D6` or the diagram's own `S`. An input of that name comes first.
    fn roll(&mut self, word: &str) -> Option<Term> {
        let faces = word
            .strip_prefix(['d', 'D'])
            .and_then(|faces| faces.parse::<u64>().ok());
        let own = self.dice.iter().find(|dice| dice.0.eq_ignore_ascii_case(word));
        if (faces.is_none() && own.is_none()) || (self.inputs)(word).is_some() {
            return None;
        }
        if let Some(faces) = faces {
            return Some(Term {
                shape: Shape::Die,
                is_positive: true,
                ..Term::atom(format!("D{faces}"))
            });
        }
        let (symbol, formula) = own.filter(|own| self.dialect != Dialect::Classic || own.0 == word)?;
        let roll = Parser::read(&mut Speller::new(&|_| None, &[]), formula).ok()?.term;
        self.remark(Remark::harmless(format!(
            "`{symbol}` is the diagram's {}",
            excerpt(formula)
        )));
        Some(roll)
    }
}
