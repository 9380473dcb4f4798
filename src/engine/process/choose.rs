//! Sends an object to the member of a repeated block that `choose` picks.

use super::travel::Onward;
use crate::engine::Sim;
use crate::model::{BlockId, ChooseSpec, ObjectId, whole};

impl Sim<'_> {
    pub(super) fn choose_member(&mut self, id: ObjectId, block: BlockId, spec: &ChooseSpec) -> Onward {
        let choice = self.value(&spec.choice, id)?;
        let position = match choice.as_text() {
            Some(name) => spec.members.position(name),
            None => choice.as_number().and_then(|number| Some(whole(number, 0.0)? as usize)),
        };
        match position.and_then(|position| spec.entrances.get(position)) {
            Some(entrance) => Ok(*entrance),
            None => {
                let count = spec.entrances.len();
                let cause = format!(
                    "`choose` gives {choice}, which is neither the name nor the position, from 0, of one of its {count} members"
                );
                Err(self.fail(block, cause))
            }
        }
    }
}
