//! A row of conditions that compare one name with texts, as in `obj.kind == 'a' ? 1 : obj.kind == 'b' ? 2 : 3`.

use bevy::platform::collections::HashMap;
use smol_str::SmolStr;

use super::{Env, Expr, Fault, Op, Value, Variable};

/// Such a row, in which finding the outcome takes one look-up however long it is.
#[derive(Clone, Debug)]
pub(crate) struct Switch<V> {
    /// The name, then the outcome for any other value, then those for the texts.
    pub(super) parts: Vec<Expr<V>>,
    /// Each text's place among the parts.
    places: HashMap<SmolStr, usize>,
}

impl<V: Variable> Switch<V> {
    /// `condition ? then : otherwise`, as a switch if `otherwise` goes on to compare the same name.
    pub(super) fn or_choice(parts: Box<[Expr<V>; 3]>) -> Expr<V> {
        let Some((name, texts)) = compared(&parts[0]) else {
            return Expr::Choose(parts);
        };
        let goes_on = match &parts[2] {
            Expr::Choose(next) => compared(&next[0]).is_some_and(|next| next.0 == name),
            Expr::Switch(next) => matches!(&next.parts[0], Expr::Read(next) if next == name),
            _ => false,
        };
        if !goes_on {
            return Expr::Choose(parts);
        }
        let [_, then, otherwise] = *parts;
        let mut switch = match otherwise {
            Expr::Switch(switch) => switch,
            Expr::Choose(last) => Box::new(Self::of_one(*last)),
            _ => unreachable!("nothing else goes on"),
        };
        switch.put_first(texts, then);
        Expr::Switch(switch)
    }

    fn of_one([condition, then, otherwise]: [Expr<V>; 3]) -> Self {
        let (name, texts) = compared(&condition).expect("the condition has been looked at");
        let mut switch = Self {
            parts: vec![Expr::Read(name.clone()), otherwise],
            places: HashMap::new(),
        };
        switch.put_first(texts, then);
        switch
    }

    /// Adds a condition that comes before all others, and so wins where they have the same text.
    fn put_first(&mut self, texts: Vec<SmolStr>, then: Expr<V>) {
        self.places
            .extend(texts.into_iter().map(|text| (text, self.parts.len())));
        self.parts.push(then);
    }

    pub(super) fn outcomes(&self) -> &[Expr<V>] {
        &self.parts[1..]
    }

    /// The outcome for the name's present value.
    pub(super) fn taken(&self, env: &mut impl Env<V>) -> Result<&Expr<V>, Fault> {
        let place = match self.parts[0].stored(env) {
            Some(value) => self.place_of(value),
            None => self.place_of(&self.parts[0].value(env)?),
        };
        Ok(&self.parts[place?])
    }

    fn place_of(&self, value: &Value) -> Result<usize, Fault> {
        if value.items().is_some() || value.gap().is_some() {
            return Err(value.no_number());
        }
        let place = value.as_text().and_then(|text| self.places.get(text));
        Ok(place.copied().unwrap_or(1))
    }
}

/// The name and the texts of a condition such as `obj.kind == 'a'`, or of several that `||` joins.
fn compared<V: Variable>(condition: &Expr<V>) -> Option<(&V, Vec<SmolStr>)> {
    match condition {
        Expr::Same(Op::Equal, sides) => match &**sides {
            [Expr::Read(name), Expr::Constant(Value::Text(text))] => Some((name, vec![text.clone()])),
            _ => None,
        },
        Expr::Logic(Op::Or, parts) => {
            let (name, mut texts) = compared(parts.first()?)?;
            for part in &parts[1..] {
                texts.extend(compared(part).filter(|other| other.0 == name)?.1);
            }
            Some((name, texts))
        }
        _ => None,
    }
}
