//! The `External` block, in which an object waits until the embedding app sends it on.

use super::travel::{Onward, STAYS};
use super::{Waiting, Work};
use crate::engine::Sim;
use crate::engine::mail::SendOn;
use crate::model::{BlockId, ElementId, ObjectId, TallyKind};

impl Sim<'_> {
    pub(super) fn wait_for_app(&mut self, id: ObjectId, block: BlockId) -> Onward {
        if self.run.process.outbox.is_none() {
            let name = self.model.name(block);
            self.warn("external", block, || {
                format!(
                    "Objects wait in `{name}` for a game to send them on, and no game runs this scene. \
                     To study it alone, put a Delay in that block's place."
                )
            });
        }
        self.blocks[block].inside.add(1.0, self.run.now);
        self.run.process.with_app.insert(self.objects[id].number, id);
        self.rest_in(id, block, Waiting::Others);
        STAYS
    }

    /// Lets an object leave at the start of the next step, if it still waits where the app saw it.
    ///
    /// Nothing moves yet, so a repeated order cannot push it through the next such block too.
    pub(in crate::engine) fn send_on(&mut self, order: SendOn) {
        let Some(&id) = self.run.process.with_app.get(&order.object) else {
            return;
        };
        let block = self.objects[id].block;
        if ElementId::from(block) != order.block {
            return;
        }
        self.run.process.with_app.remove(&order.object);
        for (name, value) in order.fields {
            let field = self.field_named(name);
            self.objects[id].set_field(field, value);
        }
        self.blocks[block].inside.add(-1.0, self.run.now);
        self.blocks[block].observe(None, TallyKind::Wait, self.run.now - self.objects[id].since);
        self.move_later(Work::Leave(id, None));
        // No event marks this move, so the economy must be told to look.
        self.run.economy.has_changed = true;
    }

    /// Whether an embedding app may yet send some object on.
    pub(super) fn can_app_free_anyone(&self) -> bool {
        self.run.process.outbox.is_some() && !self.run.process.with_app.is_empty()
    }
}
