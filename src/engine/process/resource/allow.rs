//! Which candidates of a list are left to an object.
//!
//! Most objects are of a few kinds, so what `allow` has left one is remembered for others with the same fields.

use bevy::platform::collections::HashMap;
use smallvec::SmallVec;

use super::claim::Allowed;
use super::{Claim, ClaimId};
use crate::engine::{Fallible, Sim};
use crate::formula::{Key, Value};
use crate::model::{ChoicesId, ChoicesSpec, ObjectId, ResourceId};

/// The most candidates that a run remembers, each list counting as [`LIST_SIZE`] more. A field may never repeat.
const MOST_REMEMBERED: usize = 1 << 18;
const LIST_SIZE: usize = 32;

/// All that decides which candidates are left.
#[derive(PartialEq, Eq, Hash)]
struct Question {
    choices: ChoicesId,
    /// The amount, by its bits.
    units: u64,
    fields: SmallVec<[Key; 2]>,
}

/// The candidates that were left to earlier objects.
#[derive(Default)]
pub(in crate::engine) struct Precedents {
    answers: HashMap<Question, Allowed>,
    size: usize,
}

impl Precedents {
    pub fn clear(&mut self) {
        self.answers.clear();
        self.size = 0;
    }

    fn remember(&mut self, question: Question, allowed: &Allowed) {
        if self.size < MOST_REMEMBERED {
            self.size += allowed.len() + LIST_SIZE;
            self.answers.insert(question, allowed.clone());
        }
    }
}

impl Sim<'_> {
    /// Rules out the candidates that `allow` refuses, and those that could never have the amount.
    #[inline(never)]
    pub(super) fn rule_out(&mut self, id: ClaimId, choices: ChoicesId) -> Fallible {
        let plan = &self.model.resource_plan;
        let members = &plan.teams[plan.choices[choices].first].members;
        if members.is_empty() {
            return Ok(());
        }
        let question = self.question_for(&self.run.process.claims[id], choices);
        let answers = &self.run.process.precedents.answers;
        let allowed = match question.as_ref().and_then(|question| answers.get(question)) {
            Some(allowed) => Allowed::from_slice(allowed),
            None => {
                let allowed = self.find_allowed(id, &plan.choices[choices], members)?;
                if let Some(question) = question {
                    self.run.process.precedents.remember(question, &allowed);
                }
                allowed
            }
        };
        if allowed.len() < members.len() {
            self.run.process.claims.allow_only(id, allowed);
        }
        Ok(())
    }

    /// What a claim asks, unless the answer may change during the run, or a field is neither text nor a number.
    fn question_for(&self, claim: &Claim, choices: ChoicesId) -> Option<Question> {
        let mut fields = SmallVec::new();
        for field in self.model.resource_plan.choices[choices].deciding_fields.as_ref()? {
            fields.push(
                self.objects[claim.object]
                    .field(*field)
                    .map_or(Some(Key::None), Key::of)?,
            );
        }
        Some(Question {
            choices,
            units: claim.units.to_bits(),
            fields,
        })
    }

    #[inline(never)]
    fn find_allowed(&mut self, id: ClaimId, choices: &ChoicesSpec, members: &[ResourceId]) -> Fallible<Allowed> {
        let Claim {
            object, block, units, ..
        } = self.run.process.claims[id];
        let before = choices
            .field
            .and_then(|field| self.objects[object].field(field).cloned());
        let name = self.allowed_name(choices, object);
        let mut allowed = Allowed::new();
        for member in members {
            let is_large_enough = self.specs.resources[*member]
                .literal_capacity
                .is_none_or(|most| units <= most);
            if is_large_enough && self.allows(choices, object, *member, name.as_ref())? {
                allowed.push(*member);
            }
        }
        if let Some(field) = choices.field {
            self.objects[object].put_back_field(field, before);
        }
        if allowed.is_empty() {
            let cause = match choices.allow {
                Some(_) => "`allow` leaves no resource that could serve this object".into(),
                None => format!("an object needs {units} units, which is more than any of its resources ever has"),
            };
            return Err(self.fail(block, cause));
        }
        allowed.sort_unstable();
        Ok(allowed)
    }

    /// The name that `allow` asks for, worked out once. If that fails, `allow` itself will say why.
    fn allowed_name(&mut self, choices: &ChoicesSpec, object: ObjectId) -> Option<Value> {
        let formula = choices.allowed_name.as_ref()?;
        let name = formula.expr.value(&mut self.reader(formula, object)).ok()?;
        (name.as_text().is_some() || name.as_number().is_some()).then_some(name)
    }

    #[inline]
    fn allows(
        &mut self,
        choices: &ChoicesSpec,
        object: ObjectId,
        candidate: ResourceId,
        name: Option<&Value>,
    ) -> Fallible<bool> {
        if let Some(name) = name {
            return Ok(self.specs.resources[candidate].short_name.equals(name));
        }
        let Some(allow) = &choices.allow else { return Ok(true) };
        self.name_resource(choices, object, candidate);
        Ok(self.number(allow, object)? != 0.0)
    }
}
