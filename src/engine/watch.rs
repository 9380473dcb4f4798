//! Keeps watched formulas up to date.

use super::row_set::RowSet;
use super::{Sim, Step};
use crate::model::{BlockId, ResourceId, Watcher};

/// A capacity that changes this often at one instant depends on itself.
const MAX_ROUNDS: u32 = 1_000_000;

/// What must be evaluated again.
#[derive(Default)]
pub(super) struct Stale {
    /// Whether anything is to be done when the moving object comes to rest.
    pub is_unsettled: bool,
    /// Whether `followers` or `capacities` has anything.
    pub is_behind: bool,
    pub followers: RowSet,
    pub settlers: RowSet,
    pub capacities: RowSet,
    pub rates: RowSet,
    pub holds: RowSet,
}

impl Stale {
    pub fn reset(&mut self) {
        (self.is_unsettled, self.is_behind) = (false, false);
        let sets = [&mut self.followers, &mut self.settlers, &mut self.capacities, &mut self.rates, &mut self.holds];
        sets.into_iter().for_each(RowSet::clear);
    }
}

impl Sim<'_> {
    #[inline(always)]
    pub(super) fn notify(&mut self, watchers: &[Watcher]) {
        if !watchers.is_empty() {
            self.mark(watchers);
        }
    }

    #[cold]
    fn mark(&mut self, watchers: &[Watcher]) {
        for watcher in watchers {
            let stale = &mut self.run.stale;
            stale.is_unsettled = true;
            stale.is_behind |= matches!(watcher, Watcher::Follower(_) | Watcher::Capacity(_));
            match *watcher {
                Watcher::Follower(rank) => stale.followers.insert(rank),
                Watcher::Capacity(resource) => stale.capacities.insert(resource.0),
                Watcher::Rate(source) => stale.rates.insert(source.0),
                Watcher::Hold(hold) => self.retest_hold(hold),
                Watcher::Settler(rank) => {
                    stale.settlers.insert(rank);
                    self.wake();
                }
            }
        }
    }

    /// Brings the registers that follow at once up to date.
    pub(super) fn follow(&mut self) -> Step {
        while let Some(rank) = self.run.stale.followers.pop_first() {
            self.settle(rank)?;
        }
        Ok(())
    }

    /// Brings registers and capacities up to date.
    #[inline(never)]
    pub(super) fn catch_up(&mut self) -> Step {
        for round in 0.. {
            self.follow()?;
            let Some(resource) = self.run.stale.capacities.pop_first().map(ResourceId) else { break };
            if round > MAX_ROUNDS {
                return Err(self.fail(resource, "its capacity depends on itself, and never comes to rest".into()));
            }
            self.update_capacity(resource)?;
        }
        self.run.stale.is_behind = false;
        Ok(())
    }

    /// Does all that follows from an object's move, in the order of the rules.
    #[inline(always)]
    pub(super) fn come_to_rest(&mut self) -> Step {
        if self.run.stale.is_unsettled {
            std::hint::cold_path();
            return self.apart(|sim| sim.work_off());
        }
        Ok(())
    }

    fn work_off(&mut self) -> Step {
        loop {
            if self.run.stale.is_behind {
                self.catch_up()?;
            }
            while let Some(source) = self.run.stale.rates.pop_first() {
                self.update_rate(BlockId(source))?;
            }
            if let Some(work) = self.run.process.ready.pop_front() {
                self.do_work(work)?;
            } else if let Some(hold) = self.run.stale.holds.pop_first() {
                self.test_hold(BlockId(hold))?;
            } else {
                self.run.stale.is_unsettled = false;
                return Ok(());
            }
            self.check_cancel()?;
        }
    }
}
