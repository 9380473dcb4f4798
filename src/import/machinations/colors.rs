//! Decides which colours the scene must name. Plain tokens are faster, so black is named only for a filter.

use std::collections::HashSet;

use super::diagram::{BLACK, Diagram, End, Fate, Link};
use crate::scene::Kind;

impl Diagram {
    /// Sets `color` and `only` throughout, and gives the colours that tokens can have.
    pub fn paint(&mut self) -> HashSet<String> {
        let origin = |link: &Link| link.from.map(|from| self.nodes[from].part.kind);
        let makes = |link: &Link| {
            link.part.kind == Kind::Flow && matches!(origin(link), Some(Kind::TokenSource | Kind::Converter))
        };
        let filters = |link: &Link| {
            link.filters
                && match (link.part.kind, origin(link)) {
                    (Kind::Flow, from) => matches!(from, Some(Kind::Pool | Kind::Gate)),
                    (Kind::Activator | Kind::Modifier, from) => matches!(from, Some(Kind::Pool | Kind::TokenDelay)),
                    _ => false,
                }
        };
        let live = || self.links.iter().filter(|link| link.fate != Fate::Dropped);
        let names_black = live().any(|link| filters(link) && link.color == BLACK);
        let is_named = |color: &str| names_black || color != BLACK;

        let mut is_maker: Vec<_> = self
            .nodes
            .iter()
            .map(|node| node.part.kind != Kind::Pool || node.part.fields.start.is_some())
            .collect();
        for link in live() {
            if let (Kind::Modifier, Some(End::Node(pool))) = (link.part.kind, link.to) {
                is_maker[pool] = true;
            }
        }
        let of_links: Vec<_> = (self.links.iter())
            .map(|link| {
                let is_own = link.from.is_some_and(|from| self.nodes[from].color != link.color);
                let colors = makes(link) && is_own && (link.filters || link.color != BLACK);
                [colors && is_named(&link.color), filters(link)]
                    .map(|is_set| is_set.then(|| link.color.as_str().into()))
            })
            .collect();
        for (link, [color, only]) in self.links.iter_mut().zip(of_links) {
            link.part.fields.color = color;
            link.part.fields.only = only;
        }
        for (node, is_maker) in self.nodes.iter_mut().zip(&is_maker) {
            node.part.fields.color = (*is_maker && is_named(&node.color)).then(|| node.color.as_str().into());
        }
        let kept = self
            .links
            .iter()
            .filter(|link| link.fate == Fate::Kept)
            .map(|link| &link.part);
        let parts = kept.chain(self.nodes.iter().map(|node| &node.part));
        parts
            .filter_map(|part| part.kind.field("color").and(part.fields.color.as_deref()))
            .map(str::to_owned)
            .collect()
    }
}
