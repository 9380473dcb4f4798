//! Compiles params and measures, and gives the blueprint the values that it is expanded by.

use super::scope::Reach;
use super::*;
use crate::formula::Expr;
use crate::scene::Entry;

impl blueprint::Evaluator for Compiler<'_> {
    fn blueprint(&mut self) -> &mut Blueprint {
        &mut self.model.blueprint
    }

    fn enter(&mut self, scope: ScopeId) {
        let agent = self.scene.definition(self.model.blueprint[scope].agent);
        let given = self.given_params.take();
        // Each agent that is created may have other params, so those of its template settle nothing, unless they must.
        let is_stand_in = agent.template
            && given.is_none()
            && self.model.blueprint[scope].copy.is_none()
            && !agent.is_shaped_by_params();
        self.check_params_of_copy(scope, agent);
        for param in &agent.params {
            let mut formula = self.param(scope, agent, param);
            if let Some((_, value)) = given.iter().flatten().find(|field| field.0 == param.key) {
                formula.expr = Expr::from_value(value.clone());
            } else if is_stand_in {
                formula.expr = Expr::Read(Read::Step);
            }
            let name = self.model.qualify(scope, &param.key);
            if formula.expr.is_list(&|read| self.model.reads_list(read)) {
                self.model.list_params.insert(self.model.params.len());
            }
            self.model.params.push(Named { name, formula });
        }
    }

    fn value_of(&mut self, context: Context, formula: &str, span: &Span) -> Option<Value> {
        self.context = context;
        let faults = self.faults;
        let value = self.expr_of_text(formula, Some(span), Reach::Params).constant();
        // A param that is at fault has no value either.
        if value.is_none() && self.faults == faults && self.problems.is_empty() {
            let message = format!(
                "`{formula}` shapes the model, so it may not be random or read a param that is, in `{}`",
                self.title()
            );
            self.error(span, message);
        }
        value
    }

    fn turn_to(&mut self, context: Context, name: SmolStr) {
        self.context = context;
        self.owner = name;
    }

    fn report(&mut self, problem: Problem) {
        Compiler::report(self, problem);
    }
}

impl<'a> Compiler<'a> {
    /// What the `Copy` that made a scope gives its params, and where that is read.
    fn params_of_copy(&self, scope: ScopeId) -> Option<(&'a spec::Map<Written>, Context)> {
        let scope = &self.model.blueprint[scope];
        let (place, member) = scope.copy?;
        let context = Context {
            scope: scope.parent?,
            member,
        };
        Some((self.scene[place].spec.groups().copy()?.params, context))
    }

    fn check_params_of_copy(&mut self, scope: ScopeId, template: &scene::Agent) {
        let Some((given, _)) = self.params_of_copy(scope) else {
            return;
        };
        for entry in given
            .iter()
            .filter(|entry| !self.model.blueprint.has_param(scope, &entry.key))
            .collect::<Vec<_>>()
        {
            let params = template.params.iter().map(|param| param.key.as_str());
            let unused = params.clone().filter(|param| given.get(param).is_none());
            let all = || match template.params.is_empty() {
                true => "it has no params".to_owned(),
                false => format!("its params are {}", params.take(30).collect::<Vec<_>>().join(", ")),
            };
            let help = (!self.is_full()).then(|| did_you_mean(&entry.key, unused).unwrap_or_else(all));
            let message = format!("the template `{}` has no param `{}`", template.name, entry.key);
            self.report(Problem::at(&entry.key_span, message).help(help));
        }
    }

    /// A param's formula: the first there is of a flag for this very scope, the `Copy`'s `params`, the cell of its
    /// row, a flag for its template, and the template's own.
    fn param(&mut self, scope: ScopeId, agent: &scene::Agent, param: &Entry<Written>) -> Formula {
        self.context = scope.into();
        self.owner = param.key.clone();
        let flag_for = |owner: &str| {
            let flags = &self.model.overrides.params;
            let name = (!flags.is_empty()).then(|| scene::qualified(owner, &param.key))?;
            flags.iter().rfind(|flag| flag.0 == name).map(|flag| flag.1.clone())
        };
        let (for_scope, for_template) = (flag_for(&self.model.blueprint[scope].path), flag_for(&agent.name));
        let of_copy = self.params_of_copy(scope);
        let of_copy = of_copy.and_then(|(given, context)| Some((given.get(&param.key)?, context)));
        let member = self.model.blueprint[scope].copy.and_then(|(_, member)| member);
        let of_row = member.and_then(|member| self.model.cell_of(member, &param.key));
        // An empty cell leaves the param as it is.
        let of_row = of_row.filter(|cell| !cell.as_ref().is_ok_and(|cell| cell.certain_fault().is_some()));
        match (for_scope, of_copy, for_template) {
            (None, None, _) if let Some(cell) = of_row => {
                let cell = cell.map_err(|cause| self.error(&param.key_span, cause));
                self.wrap(cell.unwrap_or(Expr::Number(1.0)), "value", Some(&param.value.span))
            }
            (Some(flag), ..) | (None, None, Some(flag)) => self.flag_formula(&flag, Reach::Params),
            (None, Some((written, outside)), _) => {
                let path = self.model.blueprint[scope].path.clone();
                let name = path
                    .strip_prefix(&self.model.qualify(outside.scope, "")[..])
                    .unwrap_or(&path);
                self.context = outside;
                self.owner = name.into();
                let expr = self.expr_of(written, Reach::Params);
                // Its draws are the copy's own.
                self.context = scope.into();
                self.owner = param.key.clone();
                self.wrap(expr, "value", Some(&written.span))
            }
            (None, None, None) => self.formula_of(&param.value, "value", Reach::Params),
        }
    }

    /// Compiles the `measures` of every new scope.
    pub(super) fn measures(&mut self, marks: Marks) {
        let blank = Named {
            name: SmolStr::default(),
            formula: Formula {
                expr: Expr::Number(0.0),
                stream: Formula::NO_STREAM,
                site: 0,
            },
        };
        self.model.measures.resize(self.model.blueprint.measure_count(), blank);
        for scope in (marks.scopes as u32..self.model.blueprint.scopes().len() as u32).map(ScopeId) {
            let blueprint::Scope { agent, measures, .. } = &self.model.blueprint[scope];
            for (measure, index) in self.scene.definition(*agent).measures.iter().zip(measures.clone()) {
                self.context = scope.into();
                self.owner = measure.key.clone();
                self.model.measures[index] = Named {
                    name: self.model.qualify(scope, &measure.key),
                    formula: self.measure_formula(&measure.value, index),
                };
            }
        }
    }
}
