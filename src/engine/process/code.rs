//! Runs the JavaScript of a block, and is the host that it sees.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use crate::engine::time::{Ticks, step_of};
use crate::engine::{Fallible, Halt, Sim};
use crate::formula::{Stream, Value};
use crate::model::{ElementId, NodeId, ObjectId, ScriptId, ScriptSpec, Symbol};
use crate::scene::Kind;
use crate::script::{Host, Sandbox};

struct ScriptHost<'a> {
    sim: Sim<'a>,
    spec: &'a ScriptSpec,
    /// What the code has written to `state`, in file order. It takes effect when the code returns.
    written: BTreeMap<ElementId, f64>,
}

impl ScriptHost<'_> {
    /// The element that a name in `state` stands for.
    fn element(&self, name: &str) -> Option<ElementId> {
        match self.sim.model.blueprint.lookup(self.spec.scope, &[name])? {
            (Symbol::Element(id), _) => self.state_of(id).map(|_| id),
            _ => None,
        }
    }

    fn state_of(&self, id: ElementId) -> Option<f64> {
        match self.sim.model.kind(id) {
            Kind::Pool | Kind::Register | Kind::TokenDelay => Some(self.sim.nodes[id.row as usize].level.value),
            Kind::Resource => Some(self.sim.resources[id.row as usize].free()),
            _ => None,
        }
    }
}

impl Host for ScriptHost<'_> {
    fn stream(&mut self) -> &mut Stream {
        &mut self.sim.run.streams[self.spec.stream as usize]
    }

    fn step(&self) -> f64 {
        step_of(self.sim.run.now) as f64
    }

    fn params(&self) -> Value {
        let (model, run) = (self.sim.model, &self.sim.run);
        // The innermost params come last, and so hide those around them.
        let scopes: Vec<_> = model.blueprint.outward(self.spec.scope).collect();
        let indices = scopes
            .iter()
            .rev()
            .flat_map(|scope| model.blueprint[*scope].params.clone());
        let name = |index: usize| model.params[index].name.rsplit('.').next().unwrap_or_default().into();
        Value::Record(indices.map(|index| (name(index), run.params[index].clone())).collect())
    }

    fn state(&self, name: &str) -> Option<f64> {
        let id = self.element(name)?;
        self.written.get(&id).copied().or_else(|| self.state_of(id))
    }

    fn write_state(&mut self, name: &str, value: f64) -> bool {
        let Some(id) = self.element(name) else { return false };
        if self.state_of(id) == Some(value) {
            self.written.remove(&id);
        } else {
            self.written.insert(id, value);
        }
        true
    }

    fn agent(&self) -> u32 {
        self.spec.scope.0
    }

    fn state_names(&self) -> Vec<String> {
        let model = self.sim.model;
        let scope = &model.blueprint[self.spec.scope];
        let elements = model.scene.definition(scope.agent).elements.iter();
        let names = elements
            .map(|element| &element.name)
            .filter(|name| self.element(name).is_some());
        names.map(|name| name.to_string()).collect()
    }

    fn process_data(&self, key: &str) -> Value {
        self.sim.process_data_entry(self.spec.scope, key)
    }
}

impl Sim<'_> {
    fn run_script(&mut self, script: ScriptId, id: ObjectId) -> Fallible<Value> {
        let spec = &self.model.scripts[script];
        let mut fields = if spec.script.reads_object {
            self.named_fields(id)
        } else {
            Vec::new()
        };
        let mut sandbox = self
            .scripts
            .0
            .take()
            .map_or_else(|| Sandbox::cancelled_by(self.run.cancel.clone()), Ok)
            .or_else(|cause| {
                self.check_cancel()?;
                Err(self.fail_at(spec.site, &cause))
            })?;
        let mut host = ScriptHost {
            sim: self.reborrow(),
            spec,
            written: BTreeMap::new(),
        };
        let result = sandbox.call(script.0 as usize, &spec.script, &mut fields, &mut host);
        let written = host.written;
        self.scripts.0 = Some(sandbox);
        if spec.script.may_change_object {
            self.replace_fields(id, fields);
        }
        self.check_cancel()?;
        let value = result.map_err(|cause| self.fail_at(spec.site, &format!("the JavaScript failed: {cause}")))?;
        for (element, number) in written {
            self.change_state(spec, element, number)?;
        }
        Ok(value)
    }

    fn change_state(&mut self, spec: &ScriptSpec, id: ElementId, number: f64) -> Fallible {
        let (name, kind) = (self.model.name(id), self.model.kind(id));
        let cause = if kind != Kind::Pool {
            let kind = kind.title().to_lowercase();
            format!("the JavaScript changed `{name}`, which is a {kind}; it can only change pools")
        } else if !number.is_finite() {
            format!("the JavaScript set the pool `{name}` to something that is not a finite number")
        } else {
            return self.assign_stock(NodeId(id.row), number);
        };
        Err(self.fail_at(spec.site, &cause))
    }

    fn replace_fields(&mut self, id: ObjectId, fields: impl IntoIterator<Item = (SmolStr, Value)>) {
        self.objects[id].fields_mut().clear();
        for (name, value) in fields {
            let field = self.field_named(name);
            self.objects[id].fields_mut().push((field, value));
        }
    }

    fn wrong_type(&mut self, script: ScriptId, value: &Value, wanted: &str) -> Halt {
        let value: String = value.to_string().chars().take(100).collect();
        self.fail_at(
            self.model.scripts[script].site,
            &format!("the JavaScript gave {value}, but must give {wanted}"),
        )
    }

    pub(super) fn script_template(&mut self, script: ScriptId, id: ObjectId) -> Fallible {
        match self.run_script(script, id)? {
            Value::Record(fields) => self.replace_fields(id, fields.iter().cloned()),
            other => return Err(self.wrong_type(script, &other, "an object")),
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn script_time(&mut self, script: ScriptId, id: ObjectId) -> Fallible<Ticks> {
        match self.run_script(script, id)? {
            Value::Number(time) if time.is_finite() => self.ticks_of(time, self.model.scripts[script].site),
            other => Err(self.wrong_type(script, &other, "a number")),
        }
    }

    pub(super) fn script_condition(&mut self, script: ScriptId, id: ObjectId) -> Fallible<bool> {
        // As JavaScript's `if` would take it.
        Ok(match self.run_script(script, id)? {
            Value::Null => false,
            Value::Bool(flag) => flag,
            Value::Number(number) => number != 0.0 && !number.is_nan(),
            Value::Text(text) => !text.is_empty(),
            Value::List(_) | Value::Record(_) | Value::Flawed(_) => true,
        })
    }

    pub(super) fn script_address(&mut self, script: ScriptId, id: ObjectId) -> Fallible<SmolStr> {
        match self.run_script(script, id)? {
            Value::Text(name) => Ok(name),
            other => Err(self.wrong_type(script, &other, "a string")),
        }
    }
}
