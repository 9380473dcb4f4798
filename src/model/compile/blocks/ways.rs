//! Works out which block an object comes to next, through rows of members and in and out of copies.

use super::*;
use crate::scene::blueprint::{Member, RepeatId};

/// A stage on an object's way to the next block that runs.
#[derive(Clone, Copy)]
enum Stage {
    /// It is sent to a block, a repeated block or a copy.
    Enter(Symbol),
    /// It goes on from what is written at a place.
    Leave(scene::Place, Context),
}

impl Compiler<'_> {
    /// Where objects go on to from a block.
    pub(super) fn next(&mut self, id: ElementId, element: &Element) -> BlockId {
        if element.spec.way_on().is_some() {
            return self.follow(Stage::Leave(self.model.blueprint[id].place, self.context));
        }
        // A `Branch` whose cases take every object has no use for a `next_block`, though it must name a block.
        let unused = element.spec.groups().onward().and_then(|way| way.next_block.as_ref());
        (unused.filter(|name| !name.is_empty())).map_or(BlockId::NONE, |name| self.block_named(name))
    }

    /// The block that a field sends objects to, if it is given.
    pub(super) fn way(&mut self, name: &Option<Text>) -> Option<BlockId> {
        Some(self.block_named(name.as_ref()?))
    }

    pub(super) fn block_named(&mut self, name: &Text) -> BlockId {
        (self.target(name)).map_or(BlockId::NONE, |target| self.follow(Stage::Enter(target)))
    }

    /// The block that picks one member of a repeated block or `Copy`.
    pub(super) fn chooser(&mut self, id: ElementId, element: &Element) -> Option<Action> {
        let blueprint = &self.model.blueprint;
        let Symbol::Repeat(repeat) = blueprint[self.context.scope].symbol(blueprint[id].place.position) else {
            return None;
        };
        let (members, symbols) = (blueprint[repeat].members.clone(), blueprint[repeat].symbols.clone());
        let spec::Choice { choose } = element.spec.groups().choice()?;
        let choice = self.single_value_of(choose.as_ref()?, "choose", Reach::Object);
        let entrances = symbols.into_iter().map(|member| self.follow(Stage::Enter(member)));
        Some(Action::Choose(Box::new(ChooseSpec {
            choice,
            members,
            entrances: entrances.collect(),
        })))
    }

    fn follow(&mut self, mut stage: Stage) -> BlockId {
        let (context, owner) = (self.context, self.owner.clone());
        let blueprint = &self.model.blueprint;
        // Only copies and rows that hold no block are passed through, and none twice unless they form a circle.
        let mut stages_left = 4 * (blueprint.scopes().len() + blueprint.repeats().len() + 1);
        // A long row of such copies is then walked once, and not once from each of them.
        let mut entered = Vec::new();
        let block = loop {
            let next = match stage {
                Stage::Enter(Symbol::Element(block)) => break BlockId(block.row),
                Stage::Enter(Symbol::Repeat(repeat)) => self.enter_members(repeat),
                Stage::Enter(Symbol::Scope(copy)) if let Some(known) = self.entrances.get(&copy) => break *known,
                Stage::Enter(Symbol::Scope(copy)) => {
                    entered.push(copy);
                    self.enter_copy(copy)
                }
                Stage::Enter(_) => None,
                Stage::Leave(place, _) if stages_left == 0 => {
                    let element = &self.scene[place];
                    let message = format!(
                        "objects go round through `{}` for ever, and meet no block",
                        element.name
                    );
                    self.error(&element.name_span, message);
                    None
                }
                Stage::Leave(place, context) => self.leave(place, context),
            };
            let Some(next) = next else { break BlockId::NONE };
            stage = next;
            stages_left = stages_left.saturating_sub(1);
        };
        self.entrances.extend(entered.into_iter().map(|copy| (copy, block)));
        self.context = context;
        self.owner = owner;
        block
    }

    fn enter_members(&mut self, repeat: RepeatId) -> Option<Stage> {
        let repeat = &self.model.blueprint[repeat];
        let element = &self.scene[repeat.place];
        if let Some(chooser) = repeat.head {
            return Some(Stage::Enter(Symbol::Element(chooser)));
        }
        if matches!(element.kind, Kind::Sink | Kind::Exit) {
            let name = &element.name;
            let message = format!("`{name}` is repeated, so it needs `choose` to say which member an object goes to");
            let help =
                format!("give it a formula such as `choose: \"obj.kind\"`, or send objects to one member of `{name}`");
            self.context = repeat.scope.into();
            self.owner = name.clone();
            self.report(Problem::at(&element.name_span, message).help(help));
            return None;
        }
        Some(match repeat.symbols.first() {
            Some(first) => Stage::Enter(*first),
            None => Stage::Leave(repeat.place, repeat.scope.into()),
        })
    }

    fn enter_copy(&self, copy: ScopeId) -> Option<Stage> {
        let scope = &self.model.blueprint[copy];
        let template = self.scene.definition(scope.agent);
        let mut blocks = template.positions(Section::Blocks);
        match blocks.find(|position| template.elements[*position].kind.takes_objects()) {
            Some(first) => Some(Stage::Enter(scope.symbol(first))),
            None => self.leave_copy(copy),
        }
    }

    /// Objects go on from a copy only if it stands among the blocks.
    fn leave_copy(&self, copy: ScopeId) -> Option<Stage> {
        let copy = &self.model.blueprint[copy];
        let (place, member) = copy
            .copy
            .filter(|(place, _)| self.scene[*place].kind == Kind::BlockCopy)?;
        let scope = copy.parent?;
        Some(Stage::Leave(place, Context { scope, member }))
    }

    fn leave(&mut self, place: scene::Place, context: Context) -> Option<Stage> {
        let (blueprint, element) = (&self.model.blueprint, &self.scene[place]);
        if let Some(Member { repeat, index }) = context.member
            && element.kind.takes_objects()
            && blueprint[repeat].head.is_none()
            && let Some(next) = blueprint[repeat].symbols.get(index as usize + 1)
        {
            return Some(Stage::Enter(*next));
        }
        self.context = context;
        self.owner = blueprint.member_name(&element.name, context.member);
        let way = element.spec.way_on();
        if let Some(name) = way.and_then(|way| way.block) {
            return self.target(name).map(Stage::Enter);
        }
        if let Some(next) = self.scene.next_entry(place) {
            return Some(Stage::Enter(blueprint[context.scope].symbol(next.position)));
        }
        let cause = match (self.scene.block_after(place), self.leave_copy(context.scope)) {
            (Some(next), _) => {
                let next = &self.scene[next];
                format!("the next entry, `{}`, is a {}", next.name, next.kind.word())
            }
            (None, Some(outward)) => return Some(outward),
            (None, None) => "it is the last block".into(),
        };
        if !element.damaged {
            let message = format!("objects have nowhere to go from `{}`: {cause}", self.title());
            let field = way.map_or("next_block", |way| way.field);
            let help = format!("give it a `{field}`, or put a `Sink()` after it");
            self.report(Problem::at(&element.name_span, message).help(help));
        }
        None
    }

    /// The block, repeated block or copy that a field sends objects to.
    fn target(&mut self, name: &Text) -> Option<Symbol> {
        // The editor writes this for a line that has been cut.
        if name.is_empty() {
            let problem = Problem::at(
                &name.span,
                format!("objects have nowhere to go from `{}`", self.title()),
            );
            self.report(problem.help("connect it to a block".to_owned()));
            return None;
        }
        let filled = self.filled(name, &name.span)?;
        let (parts, blueprint) = (parts_of(&filled), &self.model.blueprint);
        let reached = blueprint.lookup(self.context.scope, &parts);
        let written =
            reached.and_then(|(symbol, rest)| Some((symbol, blueprint.origin(symbol).filter(|_| rest.is_empty())?)));
        let is_block =
            |(_, (place, _)): &(Symbol, (scene::Place, ScopeId))| self.scene[*place].kind.section() == Section::Blocks;
        let Some((symbol, (place, scope))) = written.filter(is_block) else {
            self.accept(reached, &filled, &name.span, "block", &Kind::takes_objects);
            return None;
        };
        let kind = self.scene[place].kind;
        let fault = if blueprint[scope].root != blueprint[self.context.scope].root {
            format!("`{filled}` is in another agent; objects get there through an `Exit`")
        } else if !kind.takes_objects() {
            format!("objects cannot go to `{filled}`, which is a {}", kind.word())
        } else {
            return Some(symbol);
        };
        self.error(&name.span, fault);
        None
    }
}
