//! Compiles the blocks in which objects wait for a condition, or for each other.

use super::seize::reads_age;
use super::*;

impl Compiler<'_> {
    pub(super) fn batch(&mut self, element: &Element, batch: &spec::Batch) -> BatchSpec {
        let Own::<spec::Batch> { size, timeout, key } = batch.own();
        if size.is_none() && timeout.is_none() {
            self.missing(element, "a `size`, a `timeout` or both");
        }
        BatchSpec {
            size: self.count(size, "size", Reach::Object, 1.0),
            timeout: self.field(timeout, "timeout", Reach::Object),
            key: self.key(key, "key"),
            size_field: self.field_id("size"),
        }
    }

    pub(super) fn join(&mut self, element: &Element, join: &spec::Join) -> Option<Action> {
        let Own::<spec::Join> {
            count,
            from,
            key,
            since,
            cancel,
        } = join.own();
        let ways = [
            formula_at("count", count),
            ("from", from.first().map(|entry| &entry.key_span)),
            text_at("since", since),
            ("cancel", cancel.first().map(|name| &name.span)),
        ];
        self.exactly_one(element, &ways);
        if from.is_empty() && key.is_some() {
            self.missing(element, "a `from` for its `key`");
        }
        if let Some(since) = since {
            let since = self.named(since, "block", |kind| kind.section() == Section::Blocks)?;
            return Some(Action::Gather(Box::new(GatherSpec {
                since: BlockId(since.row),
                region: Vec::new(),
            })));
        }
        if !cancel.is_empty() {
            let mut blocks: Vec<_> = cancel.iter().flat_map(|name| self.senders(name, &name.span)).collect();
            blocks.retain(|block| !self.model.blueprint[ElementId::from(*block)].is_head);
            blocks.sort_unstable();
            return Some(Action::Cancel(blocks));
        }
        if from.is_empty() {
            return self.count(count, "count", Reach::Object, 1.0).map(Action::Join);
        }
        let mut assembly = AssemblySpec {
            counts: Vec::new(),
            bins: HashMap::new(),
            key: self.key(key, "key"),
        };
        for (bin, entry) in from.iter().enumerate() {
            let count = self.number_of(&entry.value, &format!("from.{}", entry.key), Reach::Params);
            self.require_whole(&count, 1.0);
            if count.is_random() {
                let message = format!(
                    "the counts of `{}` may not be random; draw them once a run, in a param",
                    self.title()
                );
                self.error(&entry.value.span, message);
            }
            assembly.counts.push(count);
            let senders = self.senders(&entry.key, &entry.key_span);
            assembly.bins.extend(senders.into_iter().map(|sender| (sender, bin)));
        }
        Some(Action::Assemble(Box::new(assembly)))
    }

    /// The blocks that a key of `from` or a name in `cancel` stands for: one, or all those of a repeated block or a copy.
    fn senders(&mut self, name: &str, span: &Span) -> Vec<BlockId> {
        let Some(filled) = self.filled(name, span) else {
            return Vec::new();
        };
        let (parts, blueprint) = (parts_of(&filled), &self.model.blueprint);
        let is_block = |kind: Kind| kind.section() == Section::Blocks;
        let symbols = match blueprint.lookup(self.context.scope, &parts) {
            Some((Symbol::Repeat(repeat), [])) if is_block(self.scene[blueprint[repeat].place].kind) => {
                &blueprint[repeat].symbols[..]
            }
            Some((copy @ Symbol::Scope(_), [])) => &[copy],
            _ => {
                let blocks = self.all_named(name, span, "block", is_block);
                return blocks.into_iter().map(|id| BlockId(id.row)).collect();
            }
        };
        let rows = symbols.iter().flat_map(|symbol| match symbol {
            Symbol::Element(id) => id.row..id.row + 1,
            Symbol::Scope(copy) => blueprint[*copy].rows(Section::Blocks),
            _ => 0..0,
        });
        rows.map(BlockId).collect()
    }

    pub(super) fn hold(&mut self, element: &Element, hold: &spec::Hold) -> HoldSpec {
        let Own::<spec::Hold> { until } = hold.own();
        let until = self.required(element, until, "until", Reach::Object);
        self.require_watchable(&until);
        let (priority, waiting) = self.waiting(element, hold.waiting());
        if let Some(priority) = priority.as_ref().filter(|priority| reads_age(priority)) {
            let help =
                "a Hold reads it once, on entry; set a field from `obj.age` in an Assign before it, and use that";
            self.refuse_aging(priority, "be that of a Hold", help);
        }
        HoldSpec::new(until, priority, waiting)
    }
}
