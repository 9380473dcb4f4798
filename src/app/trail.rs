//! The way from the top level of a scene into the copy whose inside is shown.

use smol_str::SmolStr;

use crate::scene::{Place, Scene};

/// Templates nest no deeper, so a longer way runs in a circle.
const DEEPEST: usize = 16;

/// One `Copy` on the way. It is kept by names, so that it outlives an edit.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Crumb {
    /// The agent or the template that the `Copy` stands in.
    pub holder: SmolStr,
    pub copy: SmolStr,
    pub template: SmolStr,
    /// The member that is watched, or none for all of them together.
    pub member: Option<SmolStr>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Trail(pub Vec<Crumb>);

fn template_named(scene: &Scene, name: &str) -> Option<usize> {
    let mut agents = scene.agents.iter();
    agents.position(|agent| agent.template && agent.name == name)
}

impl Crumb {
    pub fn new(scene: &Scene, copy: Place, template: &str, member: Option<SmolStr>) -> Self {
        Self {
            holder: scene.agents[copy.agent].name.clone(),
            copy: scene[copy].name.clone(),
            template: template.into(),
            member,
        }
    }
}

impl Trail {
    /// A way into an agent's elements. It is empty for those that the top level shows.
    pub fn leading_to(scene: &Scene, mut agent: usize) -> Self {
        let mut crumbs = Vec::new();
        while crumbs.len() < DEEPEST && scene.agents[agent].template {
            let name = scene.agents[agent].name.as_str();
            let copies_it = |place: &Place| scene[*place].spec.template().is_some_and(|of| of.text == name);
            let Some(copy) = scene.places().find(copies_it) else {
                break;
            };
            crumbs.insert(0, Crumb::new(scene, copy, name, None));
            agent = copy.agent;
        }
        Self(crumbs)
    }

    /// Follows renamed templates, ends where a `Copy` is gone, and gives the template that it then leads to.
    pub fn follow(&mut self, scene: &Scene) -> Option<usize> {
        let mut inside: Option<usize> = None;
        for depth in 0..self.0.len() {
            let crumb = &mut self.0[depth];
            let holder = inside.or_else(|| scene.agents.iter().position(|agent| agent.name == crumb.holder));
            let template = holder.and_then(|holder| {
                let mut elements = scene.agents[holder].elements.iter();
                let written = elements.find(|element| element.name == crumb.copy)?.spec.template()?;
                crumb.holder = scene.agents[holder].name.clone();
                // A name in braces is known only from the run.
                template_named(scene, written).or_else(|| template_named(scene, &crumb.template))
            });
            let Some(template) = template else {
                self.0.truncate(depth);
                break;
            };
            crumb.template = scene.agents[template].name.clone();
            inside = Some(template);
            if scene.agents[template].file.is_some() {
                self.0.truncate(depth + 1);
                break;
            }
        }
        inside
    }
}
