//! Compiles connections, and attaches them to what they join.

use std::sync::LazyLock;

use super::nodes::target;
use super::scope::Reach;
use super::*;
use crate::formula::quote_name;
use crate::scene::spec::Connection;

/// How long a chain of connections that act on connections may be.
const MAX_CHAIN: usize = 64;
/// The target of a connection that is at fault.
const NOWHERE: Target = Target::Source(BlockId::NONE);

/// How many connections so far have had the same scope, kind and name or ends.
pub(super) type Repeats = HashMap<(ScopeId, Kind, SmolStr), u32>;

/// Whether an element of this kind can be the origin of a connection of that kind.
pub fn can_start(connection: Kind, from: Kind) -> bool {
    use Kind::*;
    match connection {
        Flow => matches!(from, TokenSource | Pool | Gate | Converter | Trader | TokenDelay),
        ReverseTrigger if from == Milestone => false,
        Trigger | ReverseTrigger => from.section() == Section::Nodes && !matches!(from, Register | End | NodeCopy),
        _ => matches!(from, Pool | Register | TokenDelay | Schedule),
    }
}

/// Whether an element of this kind can be the target of a connection of that kind.
pub fn can_end(connection: Kind, to: Kind) -> bool {
    use Kind::*;
    let fires = to == Source || (to.section() == Section::Nodes && !matches!(to, Register | NodeCopy));
    match connection {
        Flow => matches!(to, Pool | Drain | Gate | Converter | Trader | TokenDelay),
        Trigger | ReverseTrigger => fires,
        Activator => fires || to.section() == Section::Connections,
        _ => to == Pool || to.section() == Section::Connections,
    }
}

impl Compiler<'_> {
    pub(super) fn link(&mut self, element: &Element, connection: &Connection, repeats: &mut Repeats) {
        // Like connections must not share their streams.
        let earlier = repeats
            .entry((self.context.scope, element.kind, self.owner.clone()))
            .and_modify(|count| *count += 1)
            .or_default();
        if *earlier > 0 || (element.name.is_empty() && element.kind != Kind::Flow) {
            self.owner = format!("{} ({} {})", self.owner, element.kind.word(), *earlier + 1).into();
        }
        let link = self.link_spec(element, connection);
        self.model.links.push(link);
    }

    fn link_spec(&mut self, element: &Element, connection: &Connection) -> LinkSpec {
        // A state connection is compiled as a flow that has nothing but a formula.
        static BARE: LazyLock<spec::Flow> = LazyLock::new(spec::Flow::default);
        let Own::<spec::Flow> {
            formula: _,
            every,
            min,
            max,
            color,
            fractional,
            shuffle,
        } = match connection {
            Connection::Flow(flow) => flow.own(),
            _ => BARE.own(),
        };
        let (kind, faults) = (element.kind, self.faults);
        let reads_origin = matches!(kind, Kind::Activator | Kind::Modifier);
        let (start, end) = match kind {
            Kind::Flow => ("node that gives tokens", "node that takes tokens"),
            Kind::Activator => ("", "node that fires, named connection or process source"),
            Kind::Modifier => ("", "pool or named connection"),
            _ => ("node that fires", "node that fires, or process source"),
        };
        let [origin_name, target_name] = element.spec.ends();
        if origin_name.is_none() || target_name.is_none() {
            self.missing(element, "`from` and `to`");
        }
        let from = origin_name.filter(|_| !reads_origin);
        let from = from.and_then(|name| self.named(name, start, |from| can_start(kind, from)));
        let to = target_name.and_then(|name| self.named(name, end, |to| can_end(kind, to)));
        let origin = origin_name.filter(|_| reads_origin);
        let origin = origin.and_then(|name| self.origin(name, element.spec.only()));
        let from_kind = from.map(|id| self.model.kind(id));
        let label = self.label(element, connection.formula(), from_kind);
        let every = self.field(every, "every", Reach::Run).map(Box::new);
        let mut bound = |written: &Option<Written>, field: &str| {
            let formula = self.field(written, field, Reach::Run).map(Box::new);
            let text = written.as_ref().and_then(Written::text);
            let is_percentage = text.is_some_and(|text| text.trim_end().ends_with('%'));
            // The formula of a gate's branch or a delay's output is no number of tokens.
            let is_amount = !matches!(from_kind, Some(Kind::Gate | Kind::TokenDelay));
            match label {
                Label::Chance { .. } if is_amount && !is_percentage => (None, formula),
                _ => (formula, None),
            }
        };
        let (min, min_tokens) = bound(min, "min");
        let (max, max_tokens) = bound(max, "max");
        if *shuffle && from_kind.is_some_and(|kind| kind != Kind::Pool) {
            self.error(&element.body_span, "only a flow from a pool can `shuffle`");
        } else if *shuffle && *fractional == Some(true) {
            self.error(
                &element.body_span,
                "a flow that shuffles takes whole tokens, so it cannot be `fractional`",
            );
        }
        let needs_whole_tokens = to.is_some_and(|to| match &self.model.element(to).spec {
            Spec::Node(spec::Node::Gate(_)) => true,
            Spec::Node(spec::Node::Delay(delay)) => delay.queue,
            _ => false,
        });
        let may_be_fractional = kind == Kind::Flow
            && !(needs_whole_tokens
                || *shuffle
                || (matches!(label, Label::Chance { .. }) && from_kind != Some(Kind::Gate)));
        let fractional = fractional.unwrap_or(self.model.settings.fractional && may_be_fractional);
        if let Some(to) = to.filter(|_| fractional && needs_whole_tokens) {
            let name = self.model.name(to);
            self.error(
                &element.body_span,
                format!("`{name}` takes tokens one by one, so this cannot be `fractional`"),
            );
        }
        let is_whole = self.faults == faults && !element.damaged && (from.is_some() || origin.is_some());
        let maker = from
            .and_then(|id| self.model.nodes.get(id.row as usize))
            .map_or(ColorId::NONE, |node| node.color);
        let read_node = origin.as_ref().and_then(|origin| match origin.expr.reads()[..] {
            [Read::Stock(node)] => Some(*node),
            _ => None,
        });
        let from = from.map_or(NodeId(u32::MAX), |id| NodeId(id.row));
        let to = to.filter(|_| is_whole).map_or(NOWHERE, target);
        let is_unadjusted = [&every, &min, &max, &min_tokens, &max_tokens]
            .iter()
            .all(|field| field.is_none());
        LinkSpec {
            from,
            to,
            receiver: if let Target::Node(node) = to { node } else { from },
            from_source: from_kind == Some(Kind::TokenSource),
            asks_whole: is_unadjusted && label.is_whole(),
            is_flow: kind == Kind::Flow,
            fractional,
            needs_whole_tokens,
            is_unadjusted,
            is_skipped_by_pulls: !matches!(from_kind, Some(Kind::Pool | Kind::TokenSource)),
            from_register: read_node.is_some_and(|node| self.model.kind(node) == Kind::Register),
            color: self.color(color.as_ref()).unwrap_or(maker),
            only: self.color(element.spec.only()),
            can_be_blocked: false,
            intake: Intake::Limited,
            is_awaited: false,
            label,
            origin,
            activators: Vec::new(),
            modifiers: Vec::new(),
            every,
            min,
            max,
            min_tokens,
            max_tokens,
            fixed_amount: 0.0,
            fixed_test: None,
            shuffle_stream: shuffle.then(|| self.stream("shuffle")),
        }
    }

    /// What an activator or a modifier reads: its `from`, or one colour of it.
    fn origin(&mut self, from: &Text, only: Option<&Text>) -> Option<Formula> {
        let name = self.filled(from, &from.span)?;
        let parts = parts_of(&name);
        let holds_colors = matches!(self.model.blueprint.lookup(self.context.scope, &parts),
            Some((Symbol::Element(id), [])) if matches!(self.model.kind(id), Kind::Pool | Kind::TokenDelay));
        if let Some(only) = only.filter(|_| !holds_colors) {
            self.error(
                &only.span,
                format!("`{name}` is not a pool or a delay, so it has no colours to count"),
            );
        }
        let color = only.filter(|_| holds_colors).map(|only| only.text.as_str());
        let quoted: Vec<_> = parts.into_iter().chain(color).map(quote_name).collect();
        let expr = self.expr_of_text(&quoted.join("."), Some(&from.span), Reach::Run);
        let origin = self.wrap(expr, "from", Some(&from.span));
        self.refuse_list(&origin);
        Some(origin)
    }

    /// Lists each new connection with what it joins, and gives those that were at fault.
    pub(super) fn attach_links(&mut self, marks: Marks) -> Vec<LinkId> {
        let mut faulty = Vec::new();
        for id in (marks.links..self.model.links.len()).map(|row| LinkId(row as u32)) {
            let (kind, model) = (self.model.kind(id), &mut *self.model);
            let LinkSpec {
                from, to, ref label, ..
            } = model.links[id];
            match (kind, to) {
                (_, NOWHERE) => faulty.push(id),
                (Kind::Flow, Target::Node(to)) => {
                    model.nodes[from].outputs.push(id);
                    model.nodes[to].inputs.push(id);
                }
                (Kind::ReverseTrigger, _) => model.nodes[from].reverse_triggers.push(id),
                (Kind::Trigger, _) if matches!(label, Label::Always) => model.nodes[from].triggers.push(id),
                (Kind::Trigger, _) => model.nodes[from].outputs.push(id),
                (Kind::Activator, Target::Node(node)) => model.nodes[node].activators.push(id),
                (Kind::Activator, Target::Link(link)) => {
                    model.links[link].activators.push(id);
                    model.links[link].can_be_blocked = true;
                }
                (_, Target::Source(block)) => {
                    if let Action::Source(source) = &mut model.blocks[block].action {
                        source.activators.push(id);
                        source.has_options = true;
                    }
                }
                (_, Target::Node(pool)) => model.nodes[pool].modifiers.push(id),
                (_, Target::Link(link)) => {
                    model.links[link].modifiers.push(id);
                    model.links[link].is_unadjusted = false;
                    model.links[link].asks_whole = false;
                    model.links[link].fixed_amount = 0.0;
                }
            }
            self.check_target(id);
        }
        faulty
    }

    /// The elements at the ends of some connections, or none if an end is unknown and so could be any.
    pub(super) fn ends_of(&self, links: &[LinkId]) -> Option<std::collections::HashSet<ElementId>> {
        let ends = links.iter().flat_map(|id| {
            self.model.element(*id).spec.ends().map(|end| {
                match self.model.blueprint.lookup(self.model.scope_of(*id), &parts_of(end?))? {
                    (Symbol::Element(end), _) => Some(end),
                    _ => None,
                }
            })
        });
        ends.collect()
    }

    fn check_target(&mut self, id: LinkId) {
        let span = self.turn_to_element(id.into()).body_span.clone();
        let links = &self.model.links;
        let onward = |link: &LinkId| {
            if let Target::Link(next) = links[*link].to {
                Some(next)
            } else {
                None
            }
        };
        let to_every = matches!(
            links[id].label,
            Label::Add { to_every: true, .. } | Label::Copy { to_every: true }
        );
        if std::iter::successors(Some(id), onward).nth(MAX_CHAIN).is_some() {
            self.error(
                &span,
                "connections that act on connections form a circle, or a chain over the limit of 64",
            );
        } else if to_every && links[id].to != NOWHERE && !onward(&id).is_some_and(|target| links[target].is_flow) {
            self.error(
                &span,
                "a modifier that ends in `i` changes `every`, so its target must be a flow",
            );
        }
    }
}
