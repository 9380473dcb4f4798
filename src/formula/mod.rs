//! The formula language: its parser, its compiled form, and the distributions that it draws from.

mod compile;
mod distribution;
mod evaluate;
mod expr;
mod function;
mod label;
mod names;
pub(crate) mod near;
mod op;
mod outcomes;
mod sampler;
mod stream;
mod suggest;
mod sum;
mod syntax;
mod value;

pub(crate) use compile::{Scope, compile};
pub(crate) use distribution::Family;
pub(crate) use expr::{Env, Expr, Fault, Variable};
pub use function::function_names;
pub(crate) use label::LabelText;
pub(crate) use names::{DottedName, names_in, quote_path, split_list};
pub(crate) use op::Op;
pub(crate) use outcomes::Outcomes;
pub(crate) use sampler::{Ahead, Sampler, binomial, multinomial, weighted_index};
pub(crate) use stream::{Stream, stream, stream_key};
pub(crate) use suggest::{did_you_mean, nearest};
pub(crate) use syntax::{Ast, Form, SyntaxError, parse};
pub use syntax::{is_name_char, quote_name};
pub use value::Value;
