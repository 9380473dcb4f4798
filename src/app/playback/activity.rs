//! What a resource spends its time on, with the colour that each has everywhere in the app.

use bevy_egui::egui::Color32;

use crate::app::theme::Theme;
use crate::diagram::Ink;
use crate::model::ResourceState;
use crate::prelude::{ElementId, Inspector, ResourcePool};

/// The share of its time that a resource has spent on each.
pub(in crate::app) type Shares = [(ResourceState, f64); 6];

impl ResourceState {
    /// What a resource does now. Of several units, the one that is worst off counts.
    pub(in crate::app) fn of(pool: &ResourcePool) -> Self {
        match pool {
            _ if pool.is_down() => Self::Down,
            _ if pool.blocked() > 0.0 => Self::Blocked,
            _ if pool.is_changing_over() => Self::ChangingOver,
            _ if pool.busy() > 0.0 => Self::Busy,
            _ if pool.capacity() == 0.0 => Self::OffShift,
            _ => Self::Idle,
        }
    }

    pub(in crate::app) fn ink(self) -> Ink {
        match self {
            Self::Busy => Ink::Good,
            Self::Blocked => Ink::Tokens,
            Self::ChangingOver => Ink::Triggers,
            Self::Down => Ink::Trouble,
            Self::Idle | Self::OffShift => Ink::Dim,
        }
    }

    /// Its colour in a bar, where time that is not worked recedes.
    pub(in crate::app) fn fill(self, theme: Theme) -> Color32 {
        match self {
            Self::Idle => theme.ink(Ink::Rule).lerp_to_gamma(theme.ink(Ink::Edge), 0.35),
            Self::OffShift => theme.ink(Ink::Canvas),
            _ => theme.ink(self.ink()),
        }
    }
}

/// A measure of some resources together, where each counts by the capacity that it has had.
pub(in crate::app) fn mean_by_capacity(run: &Inspector, resources: &[ElementId], suffix: &str) -> f64 {
    let mut sum = 0.0;
    let mut weights = 0.0;
    for id in resources {
        let capacity = run.measure(*id, "capacity.mean").filter(|_| resources.len() > 1);
        let weight = capacity.unwrap_or(1.0);
        if let Some(value) = run.measure(*id, suffix) {
            sum += weight * value;
            weights += weight;
        }
    }
    if weights > 0.0 { sum / weights } else { 0.0 }
}

pub(in crate::app) fn shares(run: &Inspector, resources: &[ElementId]) -> Shares {
    ResourceState::ALL.map(|state| (state, mean_by_capacity(run, resources, state.measure())))
}

/// The share of its shifts in which it could have done no more. A blocked resource is held up by another.
pub(in crate::app) fn load(shares: &Shares) -> f64 {
    let share = |state: ResourceState| shares[state as usize].1;
    let taken = share(ResourceState::Busy) + share(ResourceState::ChangingOver) + share(ResourceState::Down);
    let spare = share(ResourceState::Blocked) + share(ResourceState::Idle);
    if taken > 0.0 { taken / (taken + spare) } else { 0.0 }
}
