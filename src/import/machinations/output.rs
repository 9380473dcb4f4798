//! Writes a diagram as a scene.

use std::collections::HashMap;

use super::diagram::{Diagram, End, Fate, Link, point};
use super::label::is_chance;
use crate::formula::quote_name;
use crate::import::draft::{Page, Part, number};
use crate::model::can_start;
use crate::scene::{Kind, write};

impl Diagram {
    pub fn page(&mut self) -> Page<End> {
        let ranked = self.ranked();
        // Only a connection that another one acts on needs a name.
        for index in &ranked {
            if let Some(End::Link(target)) = self.links[*index].to
                && let Link { part, id, .. } = &mut self.links[target]
                && part.name.is_empty()
            {
                part.name = self.names.claim(&format!("{}_{id}", part.kind.word().to_lowercase()));
            }
        }
        let mut page = Page::new();
        for (key, text) in [("title", &self.title), ("about", &self.about)]
            .iter()
            .filter(|entry| !entry.1.is_empty())
        {
            page.line(None, &format!("{key}: {}", write::text(text)));
        }
        let run = [
            ("steps", self.steps.filter(|steps| *steps != 100)),
            ("runs", self.runs.filter(|runs| *runs != 1)),
        ];
        let run: Vec<_> = run
            .into_iter()
            .filter_map(|(key, count)| Some((key, count?.to_string())))
            .collect();
        if !run.is_empty() {
            page.line(None, &format!("run: {}", write::record("", run)));
        }
        page.section("nodes: {", |page| {
            self.nodes
                .iter()
                .enumerate()
                .for_each(|(index, node)| page.part(Some(End::Node(index)), &node.part));
        });
        page.section("connections: [", |page| {
            ranked
                .iter()
                .for_each(|index| page.part(Some(End::Link(*index)), &self.connection(&self.links[*index])));
        });
        page.section("charts: [", |page| {
            let charted = self
                .nodes
                .iter()
                .filter(|node| node.is_charted && can_start(Kind::Modifier, node.part.kind));
            charted.for_each(|node| page.line(None, &write::text(&quote_name(&node.part.name))));
        });
        for kind in [Kind::Note, Kind::Group] {
            page.section(&format!("{}: [", kind.section().key()), |page| {
                self.decorations
                    .iter()
                    .filter(|part| part.kind == kind)
                    .for_each(|part| page.part(None, part));
            });
        }
        page.section("layout: {", |page| {
            for node in &self.nodes {
                page.line(
                    None,
                    &format!("{}: {}", write::text(&node.part.name), point(node.centre)),
                );
            }
        });
        page.section("bends: [", |page| self.bends(page, &ranked));
        page.finish()
    }

    fn with_ends(&self, part: Part, link: &Link) -> Part {
        let name = |end: End| match end {
            End::Node(node) => write::text(&self.nodes[node].part.name),
            End::Link(link) => write::text(&self.links[link].part.name),
        };
        part.with("from", link.from.map(End::Node).map(name))
            .with("to", link.to.map(name))
    }

    fn connection(&self, link: &Link) -> Part {
        let is_default = matches!(
            (link.part.kind, &*link.formula),
            (_, "" | "*") | (Kind::Flow, "1") | (Kind::Modifier, "+1")
        );
        let formula = match link.part.kind {
            Kind::Modifier => write::text(&link.formula),
            _ => write::formula(&link.formula),
        };
        let bound = |bound: f64| {
            if is_chance(&link.formula) {
                format!("\"{bound}%\"")
            } else {
                number(bound)
            }
        };
        self.with_ends(link.part.clone(), link)
            .with("formula", (!is_default).then_some(formula))
            .with("min", link.min.filter(|min| *min > 0.0).map(bound))
            .with("max", link.max.map(bound))
            .with(
                "name",
                (!link.part.name.is_empty()).then(|| write::text(&link.part.name)),
            )
    }

    fn bends(&self, page: &mut Page<End>, ranked: &[usize]) {
        let variables = self.links.iter().filter(|link| link.fate == Fate::Variable);
        let mut counts = HashMap::new();
        for link in ranked.iter().map(|index| &self.links[*index]).chain(variables) {
            let nth = *counts
                .entry((link.from, link.to))
                .and_modify(|count| *count += 1)
                .or_insert(0);
            if !link.points.is_empty() {
                let bend = Part::new(Kind::Bend, "").with("nth", (nth > 0).then(|| nth.to_string()));
                page.part(
                    None,
                    &self
                        .with_ends(bend, link)
                        .with("points", write::list(link.points.iter().copied().map(point))),
                );
            }
        }
    }
}
