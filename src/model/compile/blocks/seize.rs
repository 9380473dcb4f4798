//! Compiles the blocks in which objects wait for a resource, and the one that gives it back.

use bevy::platform::collections::HashSet;

use super::*;
use crate::formula::{Expr, Op};
use crate::model::compile::teams::Candidates;

impl Compiler<'_> {
    pub(super) fn seize(&mut self, element: &Element, seize: &spec::Seize) -> Option<SeizeSpec> {
        let Own::<spec::Seize> { on_interrupt } = seize.own();
        let mut options = self.options(element, seize.waiting(), seize.request());
        options.on_interrupt = match on_interrupt {
            None | Some(spec::SeizeInterrupt::Resume) => OnInterrupt::Resume,
            Some(spec::SeizeInterrupt::Keep) => OnInterrupt::Keep,
        };
        self.request(element, seize.resource_use(), seize.selection(), None, options)
    }

    pub(super) fn service(&mut self, element: &Element, service: &spec::Service) -> Option<SeizeSpec> {
        let Own::<spec::Service> {
            blocking,
            setup,
            on_interrupt,
            interrupt_block,
        } = service.own();
        let time = self.time(element, service.stay());
        let mut options = self.options(element, service.waiting(), service.request());
        options.is_blocking = *blocking;
        options.setup = setup.as_ref().map(|setup| self.setup(element, setup));
        self.at_most_one(&[
            ("on_interrupt", on_interrupt.map(|_| &element.name_span)),
            text_at("interrupt_block", interrupt_block),
        ]);
        options.on_interrupt = match (self.way(interrupt_block), on_interrupt) {
            (Some(way), _) => OnInterrupt::Divert(way),
            (None, None | Some(spec::ServiceInterrupt::Resume)) => OnInterrupt::Resume,
            (None, Some(spec::ServiceInterrupt::Restart)) => OnInterrupt::Restart,
        };
        self.request(element, service.resource_use(), service.selection(), time, options)
    }

    /// The resources that a `Release` gives back, in the order of their rows.
    pub(super) fn release(&mut self, element: &Element, release: &spec::Release) -> Option<Vec<ResourceId>> {
        let mut resources = self
            .resources_of(element, release.resource_use(), &mut HashSet::new())?
            .resources;
        resources.sort_unstable();
        Some(resources)
    }

    fn resources_of(
        &mut self,
        element: &Element,
        uses: spec::ResourceUse,
        seen: &mut HashSet<ResourceId>,
    ) -> Option<Candidates> {
        let spec::ResourceUse { resource } = uses;
        let Some(names) = resource else {
            self.missing(element, "`resource`");
            return None;
        };
        self.candidates(element, "resource", names, seen)
    }

    fn setup(&mut self, element: &Element, setup: &spec::Setup) -> SetupSpec {
        let Own::<spec::Setup> { key, time } = setup.own();
        if key.is_none() || time.is_none() {
            self.missing(element, "a `key` and a `time` in its `setup`");
        }
        SetupSpec {
            key: self
                .key(key, "setup.key")
                .unwrap_or_else(|| self.wrap(Expr::Number(0.0), "setup.key", None)),
            time: self.field_or(time, "setup.time", Reach::Object, 0.0),
            previous: self.field_id("previous"),
        }
    }

    fn request(
        &mut self,
        element: &Element,
        uses: spec::ResourceUse,
        selection: spec::Selection,
        time: Option<Term>,
        mut options: RequestOptions,
    ) -> Option<SeizeSpec> {
        let spec::Selection { pick, allow, also } = selection;
        let mut seen = HashSet::new();
        let candidates = self.resources_of(element, uses, &mut seen);
        let mut further = Vec::new();
        for names in also.iter().flat_map(spec::OneOrMany::as_slice) {
            let team = self.candidates(element, "also", names, &mut seen);
            further.extend(team.map(|team| team.resources));
        }
        let allow = self.field(allow, "allow", Reach::Object);
        let mut candidates = candidates?;
        let span = uses.resource.as_ref()?.as_slice().first()?.span.clone();
        self.keep_large_enough(&mut candidates.resources, options.amount.as_ref(), &span);
        further
            .iter_mut()
            .for_each(|team| self.keep_large_enough(team, None, &span));
        options.has_also = !further.is_empty();
        self.check_request(
            element,
            &candidates,
            &options,
            [pick.map(|_| "pick"), allow.as_ref().map(|_| "allow")],
        );

        let wanted = match candidates.only().filter(|_| further.is_empty()) {
            Some(resource) => Wanted::One(resource),
            None => {
                let pick = match pick {
                    None | Some(spec::Pick::First) => Pick::First,
                    Some(spec::Pick::LongestIdle) => Pick::LongestIdle,
                    Some(spec::Pick::LongestRested) => Pick::LongestRested,
                    Some(spec::Pick::Random) => Pick::Random,
                };
                let field = candidates.is_list.then(|| self.field_id("resource"));
                let choices = ChoicesSpec {
                    also: further.into_iter().map(|team| self.team(team, Pick::First)).collect(),
                    deciding_fields: allow
                        .as_ref()
                        .map_or(Some(Vec::new()), |allow| deciding_fields(allow, field)),
                    allowed_name: allow.as_ref().and_then(|allow| allowed_name(allow, field?)),
                    allow,
                    field,
                    stream: if pick == Pick::Random {
                        self.stream("pick")
                    } else {
                        Formula::NO_STREAM
                    },
                    ..ChoicesSpec::any_of(self.team(candidates.resources, pick))
                };
                self.choices(choices)
            }
        };
        Some(SeizeSpec {
            wanted,
            time,
            fifo: None,
            is_sole_user: false,
            inside_is_busy_of: None,
            options: Box::new(options),
        })
    }

    /// Rules out resources whose capacity is written as a number below a constant amount. Reports it if none is left.
    fn keep_large_enough(&mut self, resources: &mut Vec<ResourceId>, amount: Option<&Formula>, span: &Span) {
        let Some(units) = amount.map_or(Some(1.0), Formula::constant) else {
            return;
        };
        let capacity = |id: &ResourceId| self.model.resources[*id].literal_capacity.unwrap_or(f64::INFINITY);
        let largest = resources
            .iter()
            .copied()
            .max_by(|one, other| capacity(one).total_cmp(&capacity(other)));
        if let Some(largest) = largest.filter(|largest| capacity(largest) < units.round()) {
            let (name, resource, most) = (self.title(), self.model.name(largest), capacity(&largest));
            let message = format!("`{name}` needs {units} of `{resource}`, whose capacity is only ever {most}");
            let own_span = amount.and_then(|amount| self.span_of(amount));
            return self.error(own_span.as_ref().unwrap_or(span), message);
        }
        resources.retain(|id| capacity(id) >= units.round());
    }

    /// Reports fields that cannot go together. `of_lists` are those given that only a list can use.
    fn check_request(
        &mut self,
        element: &Element,
        candidates: &Candidates,
        options: &RequestOptions,
        of_lists: [Option<&str>; 2],
    ) {
        for field in of_lists.into_iter().flatten().filter(|_| !candidates.is_list) {
            self.missing(
                element,
                &format!("a list or a repeated resource in `resource` for its `{field}`"),
            );
        }
        if options.preempts && options.has_also {
            let message = format!("`{}` has both `preempt` and `also`", self.title());
            let help = "nobody can interrupt for several resources at once; take them in two blocks".to_owned();
            self.report(Problem::at(&element.name_span, message).help(help));
        }
        let has_many_units = |id: &&ResourceId| self.model.resources[**id].literal_capacity > Some(1.0);
        if let Some(resource) = candidates
            .resources
            .iter()
            .find(has_many_units)
            .filter(|_| options.setup.is_some())
        {
            let (name, resource) = (self.title(), self.model.name(*resource));
            let message = format!("the `setup` of `{name}` needs a resource of one unit, but `{resource}` has more");
            let help = format!("for several machines, give `{resource}` an `each` in place of its `capacity`");
            self.report(Problem::at(&element.name_span, message).help(help));
        }
    }

    fn options(&mut self, element: &Element, waiting: spec::Waiting, request: spec::Request) -> RequestOptions {
        let spec::Request {
            queue_limit,
            full_block,
            preempt,
            amount,
            track_wait,
        } = request;
        let (limit, way) = (
            self.field(queue_limit, "queue_limit", Reach::Object),
            self.way(full_block),
        );
        if limit.is_some() && way.is_none() && !self.has_blocking_service() {
            self.missing(
                element,
                "a `full_block` for its `queue_limit`, or a Service with `blocking` before it",
            );
        }
        let (priority, waiting) = self.waiting(element, waiting);
        let is_aging = priority.as_ref().is_some_and(reads_age);
        if let Some(priority) = priority.as_ref().filter(|_| is_aging) {
            if priority.is_random() {
                self.refuse_aging(
                    priority,
                    "be random",
                    "draw the random part once, into a field of the object",
                );
            } else if *preempt {
                let help = "it would pass a holder's when nothing happens; leave one of them out";
                self.refuse_aging(priority, "go with `preempt`", help);
            }
        }
        RequestOptions {
            amount: self.count(amount, "amount", Reach::Object, 0.0),
            priority,
            is_aging,
            queue_limit: limit.map(|limit| (limit, way.unwrap_or(BlockId::NONE))),
            waiting,
            preempts: *preempt,
            tracks_wait: *track_wait,
            on_interrupt: OnInterrupt::Resume,
            is_blocking: false,
            setup: None,
            has_also: false,
            can_be_cancelled: false,
        }
    }

    /// Whether the agent that is being compiled has one.
    fn has_blocking_service(&mut self) -> bool {
        let (model, agent) = (&*self.model, self.model.blueprint[self.context.scope].root);
        *self.blocking_agents.entry(agent).or_insert_with(|| {
            let mut blocks = model.blueprint[agent].rows(Section::Blocks).map(BlockId);
            blocks.any(|id| matches!(&model.element(id).spec, Spec::Block(Block::Service(service)) if service.blocking))
        })
    }

    /// The priority of those who wait in a block, and the rest of how they wait.
    pub(super) fn waiting(&mut self, element: &Element, waiting: spec::Waiting) -> (Option<Formula>, WaitOptions) {
        let spec::Waiting {
            priority,
            patience,
            timeout_block,
            within,
            by,
        } = waiting;
        let (patience, way) = (self.field(patience, "patience", Reach::Object), self.way(timeout_block));
        if patience.is_some() && way.is_none() {
            self.missing(element, "a `timeout_block` for its `patience`");
        }
        let options = WaitOptions {
            patience: patience.zip(way),
            within: self.field(within, "within", Reach::Object),
            by: self.key(by, "by"),
        };
        (self.field(priority, "priority", Reach::Object), options)
    }

    /// Reports what cannot go with a priority that grows with the wait.
    pub(super) fn refuse_aging(&mut self, priority: &Formula, clash: &str, help: &str) {
        let message = format!(
            "the `priority` of `{}` reads `obj.age`, so it cannot {clash}",
            self.title()
        );
        self.report(Problem {
            span: self.span_of(priority),
            ..Problem::new(message).help(help.to_owned())
        });
    }
}

/// The fields that an `allow` reads besides `obj.resource`, if nothing else in it can change during a run.
fn deciding_fields(allow: &Formula, resource: Option<FieldId>) -> Option<Vec<FieldId>> {
    let mut fields = IndexSet::new();
    for read in allow.expr.reads() {
        match read {
            Read::Field(field) => fields.extend(Some(*field).filter(|field| Some(*field) != resource)),
            Read::Param(_) => {}
            _ => return None,
        }
    }
    (!allow.is_random()).then(|| fields.into_iter().collect())
}

/// The other side of an `allow` that compares `obj.resource` with something that is the same for every candidate.
fn allowed_name(allow: &Formula, resource: FieldId) -> Option<Formula> {
    let Expr::Same(Op::Equal, sides) = &allow.expr else {
        return None;
    };
    let resource = Read::Field(resource);
    let name = match &**sides {
        [Expr::Read(read), name] if *read == resource => name,
        [name, Expr::Read(read)] if *read == resource => name,
        _ => return None,
    };
    let expr = (!name.is_random() && !name.reads().contains(&&resource)).then(|| name.clone())?;
    Some(Formula { expr, ..*allow })
}

pub(super) fn reads_age(priority: &Formula) -> bool {
    priority.expr.reads().contains(&&Read::Age)
}
