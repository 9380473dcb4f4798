//! Compiles the blocks in which objects wait for a resource.

use super::*;

impl Compiler<'_> {
    pub(super) fn seize(&mut self, element: &Element, seize: &spec::Seize) -> Option<SeizeSpec> {
        let Own::<spec::Seize> { on_interrupt } = seize.own();
        let on_interrupt = match on_interrupt {
            None | Some(spec::SeizeInterrupt::Resume) => OnInterrupt::Resume,
            Some(spec::SeizeInterrupt::Keep) => OnInterrupt::Keep,
        };
        let options = self.options(element, seize.request(), on_interrupt);
        self.request(element, seize.resource_use(), None, options)
    }

    pub(super) fn service(&mut self, element: &Element, service: &spec::Service) -> Option<SeizeSpec> {
        let Own::<spec::Service> { on_interrupt } = service.own();
        let on_interrupt = match on_interrupt {
            None | Some(spec::ServiceInterrupt::Resume) => OnInterrupt::Resume,
            Some(spec::ServiceInterrupt::Restart) => OnInterrupt::Restart,
        };
        let time = self.time(element, service.stay());
        let options = self.options(element, service.request(), on_interrupt);
        self.request(element, service.resource_use(), time, options)
    }

    pub(super) fn resource_of(&mut self, element: &Element, uses: spec::ResourceUse) -> Option<ResourceId> {
        let spec::ResourceUse { resource } = uses;
        let Some(resource) = resource else {
            self.missing(element, "`resource`");
            return None;
        };
        self.named(resource, "resource", |kind| kind == Kind::Resource)
            .map(|id| ResourceId(id.row))
    }

    fn request(
        &mut self,
        element: &Element,
        uses: spec::ResourceUse,
        time: Option<Term>,
        options: RequestOptions,
    ) -> Option<SeizeSpec> {
        let resource = self.resource_of(element, uses)?;
        let amount = options.amount.as_ref().map_or(Some(1.0), Formula::constant);
        if let (Some(amount), Some(capacity)) = (amount, self.model.resources[resource].literal_capacity)
            && amount.round() > capacity
        {
            let (name, resource) = (self.title(), self.model.name(resource));
            let message = format!("`{name}` needs {amount} of `{resource}`, whose capacity is only ever {capacity}");
            let span = options.amount.as_ref().and_then(|amount| self.span_of(amount));
            self.error(span.as_ref().unwrap_or(&uses.resource.as_ref()?.span), message);
        }
        Some(SeizeSpec {
            resource,
            time,
            is_fifo: false,
            is_sole_user: false,
            inside_is_busy: false,
            options: Box::new(options),
        })
    }

    fn options(&mut self, element: &Element, request: spec::Request, on_interrupt: OnInterrupt) -> RequestOptions {
        let spec::Request {
            priority,
            queue_limit,
            full_block,
            patience,
            timeout_block,
            within,
            preempt,
            amount,
            by,
            track_wait,
        } = request;
        let queue_limit = self.way_out(element, ("queue_limit", queue_limit), ("full_block", full_block));
        let patience = self.way_out(element, ("patience", patience), ("timeout_block", timeout_block));
        let amount = self.count(amount, "amount", Reach::Object, 0.0);
        let priority = self.field(priority, "priority", Reach::Object);
        let is_aging = (priority.as_ref()).is_some_and(|priority| priority.expr.reads().contains(&&Read::Age));
        if let Some(priority) = priority.as_ref().filter(|_| is_aging) {
            self.check_aging(priority, *preempt);
        }
        RequestOptions {
            is_aging,
            amount,
            priority,
            queue_limit,
            patience,
            within: self.field(within, "within", Reach::Object),
            by: self.by(by),
            preempts: *preempt,
            on_interrupt,
            tracks_wait: *track_wait,
        }
    }

    /// A limit, and the block for the objects that pass it. Each comes with the name of its field.
    fn way_out(
        &mut self,
        element: &Element,
        (limit_field, limit): (&str, &Option<Written>),
        (block_field, block): (&str, &Option<Text>),
    ) -> Option<(Formula, BlockId)> {
        let limit = self.field(limit, limit_field, Reach::Object);
        let block = self.way(block);
        if limit.is_some() && block.is_none() {
            self.missing(element, &format!("a `{block_field}` for its `{limit_field}`"));
        }
        limit.zip(block)
    }

    /// Reports what cannot go with a priority that grows with the wait.
    fn check_aging(&mut self, priority: &Formula, preempts: bool) {
        let (clash, help) = if priority.is_random() {
            ("be random", "draw the random part once, into a field of the object")
        } else if preempts {
            (
                "go with `preempt`",
                "it would pass a holder's when nothing happens; leave one of them out",
            )
        } else {
            return;
        };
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
