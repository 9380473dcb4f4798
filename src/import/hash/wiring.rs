//! Names an agent's blocks, and gives every object somewhere to go.

use std::collections::HashMap;

use super::agent::Agent;
use super::block::Block;
use super::part::Part;
use crate::import::report::{Remark, Report};
use crate::scene::Kind;
use crate::text::excerpt;

impl Agent {
    pub fn wire(&mut self, report: &mut Report) {
        let pairs = self.time_measures(report);
        for index in 0..self.blocks.len() {
            let Block { label, part, .. } = &self.blocks[index];
            let (label, word) = (label.clone(), part.kind.title().to_lowercase().replace(' ', "_"));
            // The end of a pair keeps the label, since the time is reported under its name.
            let name = match pairs.get(&label) {
                _ if label.is_empty() => self.names.claim(&word),
                Some((start, _)) if *start == index => self.claim(&format!("{label}_start"), report),
                _ => self.claim(&label, report),
            };
            let part = &mut self.blocks[index].part;
            part.set("label", (name != label && !label.is_empty()).then(|| label.clone()));
            part.name = name;
        }
        for index in 0..self.blocks.len() {
            let Block { label, part, .. } = &self.blocks[index];
            if let Some((start, _)) = pairs.get(label).filter(|_| part.kind == Kind::TimeMeasureEnd) {
                let start = self.blocks[*start].part.name.clone();
                self.blocks[index].part.set("start", start);
            }
            if self.blocks[index].part.kind != Kind::Exit {
                self.follow_ways(index, &pairs, report);
            }
        }
        self.close_ends(report);
    }

    /// The start and the end of each time measure, by their label.
    fn time_measures(&mut self, report: &mut Report) -> HashMap<String, (usize, usize)> {
        let starts = self
            .blocks
            .iter()
            .enumerate()
            .filter(|(_, block)| block.part.kind == Kind::TimeMeasureStart);
        let starts: HashMap<_, _> = starts
            .rev()
            .map(|(index, block)| (block.label.clone(), index))
            .collect();
        let mut pairs = HashMap::new();
        for (end, block) in self
            .blocks
            .iter_mut()
            .enumerate()
            .filter(|(_, block)| block.part.kind == Kind::TimeMeasureEnd)
        {
            if let Some(start) = starts.get(&block.label) {
                pairs.entry(block.label.clone()).or_insert((*start, end));
            } else {
                block.part.kind = Kind::Delay;
                block.part.set("time", 0);
                report.about(
                    &block.label,
                    Remark::changes(
                        "no time measure starts under this label",
                        "objects pass it and nothing is measured",
                    ),
                );
            }
        }
        pairs
    }

    fn follow_ways(&mut self, index: usize, pairs: &HashMap<String, (usize, usize)>, report: &mut Report) {
        let is_inside = |(start, end): (usize, usize), block: usize| start < block && block < end;
        for (field, label) in std::mem::take(&mut self.blocks[index].ways) {
            let target = match pairs.get(&label) {
                Some(&pair) => Some(if is_inside(pair, index) { pair.1 } else { pair.0 }),
                None => self.labels.get(&label).copied(),
            };
            let target = target.filter(|target| !is_entrance(self.blocks[*target].part.kind));
            let name = target.map(|target| self.blocks[target].part.name.clone());
            let block = &mut self.blocks[index];
            // A pair shares its parameters, and the place of the target tells which of the two is meant.
            let is_meant = match (pairs.get(&block.label), target) {
                (Some(&pair), Some(target)) if index == pair.0 => is_inside(pair, target),
                (Some(&pair), Some(target)) if index == pair.1 => !is_inside(pair, target),
                _ => true,
            };
            block.part.set(field, name.filter(|_| is_meant));
            if target.is_none() {
                let what = format!("its {field} {} is no block that takes objects", excerpt(&label));
                report.about(
                    &block.part.name,
                    Remark::changes(what, "objects go on as if it had none"),
                );
            }
        }
    }

    /// Sends the objects that have nowhere to go to a new sink.
    pub fn close_ends(&mut self, report: &mut Report) {
        let mut sink = None;
        for index in 0..self.blocks.len() {
            let has_next = self
                .blocks
                .get(index + 1)
                .is_some_and(|next| !is_entrance(next.part.kind));
            let part = &mut self.blocks[index].part;
            let needed: &[&'static str] = match part.kind {
                Kind::Sink | Kind::Exit => &[],
                Kind::SelectOutput if has_next => &["false_block"],
                Kind::SelectOutput => &["true_block", "false_block"],
                _ if has_next => &[],
                _ => &["next_block"],
            };
            for field in needed {
                if !part.has(field) {
                    let sink: &String = sink.get_or_insert_with(|| self.names.claim("dead_end"));
                    part.set(field, sink.as_str());
                    report.about(
                        &part.name,
                        Remark::changes(
                            format!("it has no {field}"),
                            format!("objects end in the new sink `{sink}`"),
                        ),
                    );
                }
            }
        }
        self.blocks
            .extend(sink.map(|name| Block::new(Part::new(Kind::Sink, name))));
    }
}

fn is_entrance(kind: Kind) -> bool {
    matches!(kind, Kind::Source | Kind::Enter)
}
