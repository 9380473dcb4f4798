//! What a dotted name stands for.

use super::{Blueprint, Declared, Members, Repeat, RepeatId, ScopeId, Symbol};
use crate::scene::{MAIN, Place, Scene, Section};

/// The part of a name that stands for every member.
const STAR: &str = "*";

/// What the start of a dotted name stands for, and the rest of the name.
pub type Reached<'a, 'b> = (Symbol, &'a [&'b str]);

/// The parts of a dotted name, as a field or the results have it.
pub(crate) fn parts_of(name: &str) -> smallvec::SmallVec<[&str; 4]> {
    name.split('.').map(|part| part.trim_matches('`')).collect()
}

impl Blueprint {
    /// A scene with nothing expanded. Each agent and template is the scope of the same number, a repeated element has
    /// one member that answers to any name, and a `Copy` is its template.
    pub fn outline(scene: &Scene) -> Self {
        let (mut blueprint, _) = Self::declare(scene);
        for (index, agent) in scene.agents.iter().enumerate() {
            let scope = blueprint.add_agent(scene, index, agent.name.clone());
            blueprint.named_agents.insert(index, scope);
        }
        for place in scene.places() {
            let spec = &scene[place].spec;
            let scope = ScopeId(place.agent as u32);
            let template = spec
                .template()
                .and_then(|name| blueprint.template(scene, place.agent, name));
            let template = template.map(|template| ScopeId(template as u32));
            // A template sees the names around the first of its copies.
            if let Some(template) = template.filter(|template| blueprint.outward(scope).all(|outer| outer != *template))
                && blueprint[template].copy.is_none()
            {
                blueprint.scopes[template.0 as usize].parent = Some(scope);
                blueprint.scopes[template.0 as usize].copy = Some((place, None));
            }
            let mut symbol = template.map_or(Symbol::Unplaced, Symbol::Scope);
            if spec.each().is_some() {
                symbol = Symbol::Repeat(blueprint.add_repeat(scope, place, Members::Any, vec![symbol]));
            }
            blueprint.set_symbol(scope, place, symbol);
        }
        blueprint
    }

    pub(super) fn add_repeat(
        &mut self,
        scope: ScopeId,
        place: Place,
        members: Members,
        symbols: Vec<Symbol>,
    ) -> RepeatId {
        self.repeats.push(Repeat {
            place,
            scope,
            members,
            symbols,
            head: None,
        });
        RepeatId(self.repeats.len() as u32 - 1)
    }

    pub(super) fn set_symbol(&mut self, scope: ScopeId, place: Place, symbol: Symbol) {
        self.scopes[scope.0 as usize].symbols[place.position] = symbol;
    }

    /// What the top level of an agent's file declares under a name.
    pub(super) fn at_home(&self, scene: &Scene, agent: usize, name: &str) -> Option<Declared> {
        self.names[scene.definition(agent).home].get(name).copied()
    }

    /// The template that an agent means by a name: one of its own file, by its place in [`Scene::definitions`].
    pub(super) fn template(&self, scene: &Scene, agent: usize, name: &str) -> Option<usize> {
        match self.at_home(scene, agent, name)? {
            Declared::Agent(template) => scene.definition(template).template.then_some(template),
            _ => None,
        }
    }

    /// Looks a name up in a scope, then in the one around it and so on, and follows it into copies and members.
    pub fn lookup<'a, 'b>(&self, scope: ScopeId, name: &'a [&'b str]) -> Option<Reached<'a, 'b>> {
        self.trace(scope, name, |_, _, _| {})
    }

    /// As [`Blueprint::lookup`], for a name that the scope itself must declare.
    pub fn lookup_within<'a, 'b>(&self, scope: ScopeId, name: &'a [&'b str]) -> Reached<'a, 'b> {
        self.follow(Symbol::Scope(scope), name, &mut |_, _, _| {})
    }

    /// As [`Blueprint::lookup`], with a call for each part that is declared: its position, its scope and what it is.
    pub(crate) fn trace<'a, 'b>(
        &self,
        scope: ScopeId,
        name: &'a [&'b str],
        mut visit: impl FnMut(usize, ScopeId, Declared),
    ) -> Option<Reached<'a, 'b>> {
        let (first, rest) = name.split_first()?;
        let mut visit = |left: usize, scope, declared| visit(name.len() - left, scope, declared);
        if *first == MAIN {
            return Some(self.follow(Symbol::Scope(ScopeId::MAIN), rest, &mut visit));
        }
        let owner = self
            .outward(scope)
            .find(|scope| self.declared(*scope, first).is_some())?;
        Some(self.follow(Symbol::Scope(owner), name, &mut visit))
    }

    /// What a name with stars stands for: one thing for each member, in order, with the stars' lists made flat.
    pub fn lookup_all<'a, 'b>(&self, scope: ScopeId, name: &'a [&'b str]) -> Vec<Reached<'a, 'b>> {
        let mut all = Vec::new();
        if let Some(reached) = self.lookup(scope, name) {
            self.spread(reached, &mut all);
        }
        all
    }

    fn spread<'a, 'b>(&self, reached: Reached<'a, 'b>, all: &mut Vec<Reached<'a, 'b>>) {
        let (Symbol::Repeat(repeat), [STAR, rest @ ..]) = reached else {
            return all.push(reached);
        };
        for member in &self[repeat].symbols {
            self.spread(self.follow(*member, rest, &mut |_, _, _| {}), all);
        }
    }

    /// Goes into scopes and members for as long as the next part names something there.
    fn follow<'a, 'b>(
        &self,
        mut symbol: Symbol,
        mut name: &'a [&'b str],
        visit: &mut impl FnMut(usize, ScopeId, Declared),
    ) -> Reached<'a, 'b> {
        while let Some((part, rest)) = name.split_first() {
            let inner = match symbol {
                Symbol::Scope(scope) => self.declared(scope, part).map(|declared| {
                    visit(name.len(), scope, declared);
                    self.symbol(scope, declared)
                }),
                Symbol::Repeat(repeat) => self[repeat].members.position(part).map(|at| self[repeat].symbols[at]),
                _ => None,
            };
            let Some(inner) = inner else { break };
            symbol = inner;
            name = rest;
        }
        // The name of a repeated resource stands for all its members together.
        match symbol {
            Symbol::Repeat(repeat) if name.first() != Some(&STAR) => {
                let whole = self[repeat].head.filter(|head| head.section == Section::Resources);
                (whole.map_or(symbol, Symbol::Element), name)
            }
            _ => (symbol, name),
        }
    }

    pub(super) fn declared(&self, scope: ScopeId, name: &str) -> Option<Declared> {
        self.names[self[scope].agent].get(name).copied()
    }

    fn symbol(&self, scope: ScopeId, declared: Declared) -> Symbol {
        let scope = &self[scope];
        match declared {
            Declared::Param(index) => Symbol::Param(scope.params.start + index),
            Declared::Measure(index) => Symbol::Measure(scope.measures.start + index),
            Declared::Table(index) => Symbol::Table(scope.agent, index),
            Declared::Element(position) => scope.symbol(position),
            Declared::Agent(agent) => self
                .named_agents
                .get(&agent)
                .map_or(Symbol::Template, |id| Symbol::Scope(*id)),
        }
    }

    /// The names that a scope itself declares.
    pub fn names_in(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        self.names[self[scope].agent].keys().map(|name| name.as_str())
    }
}
