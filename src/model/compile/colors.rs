//! The colours of a scene's tokens, and which of them can reach each pool.

use std::collections::BTreeSet;

use super::*;

/// In a scene with more colours than this, a pool's results list only those that can reach it.
const MOST_LISTED_EVERYWHERE: usize = 20;

/// Every colour that the scene names, after that of tokens with none.
pub(super) fn of_scene(scene: &Scene, problems: &mut Vec<Problem>) -> IndexSet<SmolStr> {
    let mut colors = IndexSet::from([SmolStr::default()]);
    let elements = scene.definitions().flat_map(|agent| &agent.elements);
    let named = elements.flat_map(|element| {
        let layers = match &element.spec {
            Spec::Node(spec::Node::Pool(pool)) if let Some(spec::Start::Colors(layers)) = &pool.start => &layers[..],
            _ => &[],
        };
        let layers = layers.iter().map(|layer| Text {
            text: layer.key.clone(),
            span: layer.key_span.clone(),
        });
        [element.spec.color(), element.spec.only()]
            .into_iter()
            .flatten()
            .cloned()
            .chain(layers)
    });
    for item in named {
        let color = item.text.as_str();
        let is_percentile = TALLY_PERCENTS.iter().any(|percent| color == format!("p{percent}"));
        if color.contains(['.', '`']) || is_percentile || measure_suffixes(Kind::Pool).any(|suffix| suffix == color) {
            let help = "a colour has no dot or backtick, and is not the word of one of a pool's measures";
            problems
                .push(Problem::at(&item.span, format!("a colour cannot be called `{color}`")).help(help.to_owned()));
        }
        colors.insert(color.into());
    }
    colors
}

impl Model {
    /// In a scene with many colours, the colours that can reach each node, by the node's name.
    pub(super) fn find_reaching_colors(&self) -> Option<HashMap<SmolStr, BTreeSet<ColorId>>> {
        if self.colors.len() - 1 <= MOST_LISTED_EVERYWHERE {
            return None;
        }
        let mut reached = vec![BTreeSet::new(); self.nodes.len()];
        // Colours that are on their way along a flow.
        let mut arrivals: Vec<(LinkId, ColorId)> = Vec::new();
        for (node, id) in self.nodes.iter().zip((0..).map(NodeId)) {
            match node.role {
                Role::Source | Role::Converter | Role::Machine(_) => {
                    arrivals.extend(node.outputs.iter().map(|flow| (*flow, self.links[*flow].color)));
                }
                Role::Pool { ref start, .. } => {
                    for color in start.iter().filter_map(|layer| layer.0).chain([node.color]) {
                        reached[id].insert(color);
                        arrivals.extend(node.outputs.iter().map(|flow| (*flow, color)));
                    }
                }
                _ => {}
            }
        }
        while let Some((flow, color)) = arrivals.pop() {
            let link = &self.links[flow];
            if !link.is_flow || color == ColorId::NONE || link.only.is_some_and(|only| only != color) {
                continue;
            }
            let node = &self.nodes[link.receiver];
            match node.role {
                Role::Trader => {
                    let pair = node.inputs.iter().zip(&node.outputs).find(|(input, _)| **input == flow);
                    arrivals.extend(pair.map(|(_, output)| (*output, color)));
                }
                Role::Converter | Role::Machine(_) | Role::Drain => {}
                _ if reached[link.receiver].insert(color) => {
                    arrivals.extend(node.outputs.iter().map(|output| (*output, color)));
                }
                _ => {}
            }
        }
        let names = (0..).map(|row| self.name(NodeId(row)).into());
        Some(
            reached
                .into_iter()
                .zip(names)
                .map(|(colors, name)| (name, colors))
                .collect(),
        )
    }
}
