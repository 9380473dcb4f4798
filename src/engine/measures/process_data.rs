//! `process_data`, in the shape that HASH gives it.

use crate::engine::{BlockRow, Sim};
use crate::formula::Value;
use crate::model::{Action, Aspect, BlockId, ElementId, Measure, ResourceId, ScopeId};
use crate::scene::Section;

const KEYS: [&str; 6] = [
    "counts",
    "through_times",
    "avg_through_times",
    "wait_times",
    "avg_wait_times",
    "resource_utilization",
];

impl Sim<'_> {
    pub(super) fn process_data(&self) -> Value {
        let of = |agent: ScopeId| KEYS.map(|key| (key.into(), self.process_data_entry(agent, key)));
        let scopes = self.model.blueprint.scopes().iter().zip((0..).map(ScopeId));
        let others = scopes.skip(1).filter(|(scope, _)| scope.copy.is_none());
        let agents: Vec<_> = others
            .map(|(agent, id)| (agent.path.clone(), Value::Record(of(id).into())))
            .collect();
        let agents = (!agents.is_empty()).then(|| ("agents".into(), Value::Record(agents.into())));
        Value::Record(of(ScopeId::MAIN).into_iter().chain(agents).collect())
    }

    pub(in crate::engine) fn process_data_entry(&self, scope: ScopeId, key: &str) -> Value {
        let rows = |section: Section| self.model.blueprint[scope].rows(section);
        let name = |id: ElementId| self.model.name_within(scope, id).unwrap_or_default().into();
        if key == "resource_utilization" {
            let each = |read: &dyn Fn(ResourceId) -> Option<f64>| {
                let entry = |id: ResourceId| (name(id.into()), read(id).map_or(Value::Null, Value::Number));
                // A repeated resource stands for its members.
                let resources = rows(Section::Resources).map(ResourceId);
                Value::Record(
                    resources
                        .filter(|id| self.specs.resources[*id].group.is_none())
                        .map(entry)
                        .collect(),
                )
            };
            let current = each(&|id| {
                let pool = &self.resources[id];
                Some(pool.busy.value / pool.capacity.value.max(pool.busy.value)).filter(|share| !share.is_nan())
            });
            let average = each(&|id| self.measure(&Measure::Of(id.into(), Aspect::Utilization)));
            return Value::Record([("current".into(), current), ("avg".into(), average)].into());
        }
        if !KEYS.contains(&key) {
            return Value::Null;
        }
        let entries = rows(Section::Blocks).map(BlockId).filter_map(|id| {
            Some((
                name(id.into()),
                block_entry(&self.blocks[id], &self.specs.blocks[id].action, key)?,
            ))
        });
        Value::Record(entries.collect())
    }
}

fn block_entry(block: &BlockRow, action: &Action, key: &str) -> Option<Value> {
    let details = block.details.as_deref();
    let list = match (key.trim_start_matches("avg_"), action) {
        ("counts", Action::Sink(sink)) if sink.records_count => return Some(Value::Number(block.all.count as f64)),
        ("through_times", Action::Sink(sink)) if sink.records_through_time => {
            details.map(|details| &details.through_times[..])
        }
        ("wait_times", Action::Sink(sink)) if sink.records_waits => details.map(|details| &details.waits[..]),
        ("wait_times", Action::Seize(seize)) if seize.options.tracks_wait => details.map(|details| &details.waits[..]),
        _ => return None,
    };
    Some(match list.unwrap_or_default() {
        list if !key.starts_with("avg_") => Value::List(list.iter().copied().map(Value::Number).collect()),
        [] => Value::Null,
        list => Value::Number(list.iter().sum::<f64>() / list.len() as f64),
    })
}
