//! Writes a project as a scene, and mends what the loader or a trial run finds at fault.

use super::Project;
use super::agent::Agent;
use crate::import::draft::Page;
use crate::import::report::{Report, excerpt};
use crate::import::trial::Draft;
use crate::scene::{Kind, write};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Param(usize),
    Block { agent: usize, block: usize },
}

impl Draft for Project {
    type Key = Key;

    fn write(&mut self) -> Page<Key> {
        self.params.retain(|(_, value)| !value.is_empty());
        self.agents
            .iter_mut()
            .for_each(|agent| agent.close_ends(&mut self.report));
        let mut page = Page::new();
        page.line(None, "run: (whole_steps: true)");
        page.section("params: {", |page| {
            for (index, (name, value)) in self.params.iter().enumerate() {
                page.line(Some(Key::Param(index)), &format!("{}: {value}", write::text(name)));
            }
        });
        match &self.agents[..] {
            [only] => sections(&mut page, 0, only),
            agents => page.section("agents: {", |page| {
                for (index, agent) in agents.iter().enumerate() {
                    page.section(&format!("{}: (", write::text(&agent.name)), |page| {
                        sections(page, index, agent)
                    });
                }
            }),
        }
        page.finish()
    }

    fn mend(&mut self, key: Key, field: &'static str, cause: &str) -> bool {
        let block = match key {
            Key::Block { agent, block } => &mut self.agents[agent].blocks[block],
            Key::Param(index) => {
                let (name, value) = &mut self.params[index];
                value.clear();
                self.report.about(name, format!("this global is left out, as {cause}"));
                return true;
            }
        };
        // A fault of the whole block is one of the only field that can cause it.
        let field = match (field, block.part.kind) {
            ("", Kind::Release) => "resource",
            ("", Kind::Exit) if cause.contains("has no field") => "to_field",
            _ => field,
        };
        let Some(old) = block.part.remove(field) else {
            return false;
        };
        self.report.about(
            &block.part.name,
            format!("its {field} {} is left out, as {cause}", excerpt(&old)),
        );
        block.complete(&mut self.report);
        true
    }

    fn report(&mut self) -> &mut Report {
        &mut self.report
    }
}

fn sections(page: &mut Page<Key>, index: usize, agent: &Agent) {
    page.section("resources: {", |page| {
        agent.resources.iter().for_each(|part| page.part(None, part))
    });
    page.section("blocks: {", |page| {
        for (block, entry) in agent.blocks.iter().enumerate() {
            page.part(Some(Key::Block { agent: index, block }), &entry.part);
        }
    });
    page.section("nodes: {", |page| {
        agent.nodes.iter().for_each(|part| page.part(None, part))
    });
}
