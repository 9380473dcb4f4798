//! Changeovers: the time that a machine needs between objects with different keys.

use super::{Claim, ClaimId, Phase};
use crate::engine::time::Ticks;
use crate::engine::{Fallible, Sim};
use crate::formula::{Key, Value};
use crate::model::{ObjectId, SetupSpec};

/// What a resource was last set up for.
#[derive(Default)]
pub(super) struct Setting(Option<(Key, Value)>);

impl Sim<'_> {
    /// Reads the key of an object whose service starts, and gives the time of the changeover that it needs.
    pub(super) fn first_changeover(&mut self, id: ClaimId, setup: &SetupSpec) -> Fallible<Ticks> {
        let object = self.run.process.claims[id].object;
        let value = self.value(&setup.key, object)?;
        let key = self.key_from(&value, setup.key.site)?;
        self.objects[object].belongings_mut().setup_key = Some((key, value));
        Ok(self.change_setting(id, setup)?.unwrap_or(0))
    }

    /// Sets a claim's resource up for its object. If it was set up for another key, gives the time that this takes.
    fn change_setting(&mut self, id: ClaimId, setup: &SetupSpec) -> Fallible<Option<Ticks>> {
        let claim = self.run.process.claims[id];
        let wanted = self.objects[claim.object].belongings_mut().setup_key.clone();
        let setting = &mut self.resources[claim.resource()].setting.0;
        let before = std::mem::replace(setting, wanted);
        let Some((_, previous)) = before.filter(|(key, _)| setting.as_ref().is_some_and(|now| now.0 != *key)) else {
            return Ok(None);
        };
        self.objects[claim.object].set_field(setup.previous, previous);
        let time = self.duration(&setup.time, claim.object)?;
        self.blocks[claim.block].observe_setup(claim.group, time);
        self.notify(&self.specs.blocks[claim.block].watchers);
        Ok(Some(time))
    }

    pub(in crate::engine) fn is_changing_over(&self, object: ObjectId) -> bool {
        let mut claims = self.run.process.claims.of(object);
        claims.any(|(_, claim)| matches!(claim.phase, Phase::ChangingOver { .. }))
    }

    /// Sets a changeover running, which `work` of the service follows.
    pub(super) fn start_changeover(&mut self, id: ClaimId, time: Ticks, work: Ticks) {
        let claim = &mut self.run.process.claims[id];
        claim.phase = Phase::ChangingOver { work };
        let claim = *claim;
        self.change_level(claim.resource(), |pool| &mut pool.changing_over, 1.0);
        self.wait_for(claim.object, claim.block, time);
    }

    /// Ends a changeover, and tells whether a service that takes time has started after it.
    pub(super) fn end_changeover(&mut self, id: ClaimId, work: Ticks) -> bool {
        let claim = &mut self.run.process.claims[id];
        claim.phase = Phase::Working;
        let claim = *claim;
        self.change_level(claim.resource(), |pool| &mut pool.changing_over, -1.0);
        if work > 0 {
            self.wait_for(claim.object, claim.block, work);
        }
        work > 0
    }

    /// Lets a victim go on with what was `left`. If it finds another key on its machine, a new changeover comes first.
    pub(super) fn resume_after_changeover(&mut self, id: ClaimId, setup: &SetupSpec, left: Ticks) -> Fallible {
        let Claim {
            object, block, phase, ..
        } = self.run.process.claims[id];
        let (changeover_left, work) = match phase {
            Phase::ChangingOver { work } => (left, work),
            _ => (0, left),
        };
        match self.change_setting(id, setup)?.unwrap_or(changeover_left) {
            0 => {
                self.run.process.claims[id].phase = Phase::Working;
                self.wait_for(object, block, work);
            }
            time => self.start_changeover(id, time, work),
        }
        Ok(())
    }
}
