//! Compiles blocks.

use super::scope::Reach;
use super::*;
use crate::formula::{Expr, Family, Op};
use crate::scene::{ALTERNATIVES, Data, Item};

impl Compiler<'_> {
    pub(super) fn blocks(&mut self) {
        let elements = self.source().section(Section::Blocks);
        for (position, element) in elements.iter().enumerate() {
            self.owner = element.name.clone();
            let next = self.next(element, elements.get(position + 1));
            let action = self.action(element, next).unwrap_or(Action::Enter);
            self.model.blocks.push(BlockSpec {
                action,
                next,
                watchers: Vec::new(),
            });
        }
    }

    fn next(&mut self, element: &Element, following: Option<&Element>) -> BlockId {
        let given = element
            .onward_field()
            .or((element.kind == Kind::Branch).then_some("next_block"));
        if let Some(block) = given.and_then(|field| self.way(element, field)) {
            return block;
        }
        let Some(field) = element.onward_field().filter(|_| !element.damaged) else {
            return BlockId::NONE;
        };
        let cause = match following {
            Some(next) if takes_objects(next.kind) => return BlockId(self.model.blocks.len() as u32 + 1),
            Some(next) => format!("the next entry, `{}`, is a {}", next.name, next.kind.word()),
            None => "it is the last block".into(),
        };
        let problem = Problem::at(
            &element.name_span,
            format!("objects have nowhere to go from `{}`: {cause}", element.name),
        );
        self.report(problem.help(format!("give it a `{field}`, or put a `Sink()` after it")));
        BlockId::NONE
    }

    fn way(&mut self, element: &Element, field: &str) -> Option<BlockId> {
        Some(self.block_named(element.get(field)?))
    }

    fn block_named(&mut self, item: &Item) -> BlockId {
        // The editor writes this for a line that has been cut.
        if item.text() == Some("") {
            let problem = Problem::at(&item.span, format!("objects have nowhere to go from `{}`", self.owner));
            self.report(problem.help("connect it to a block".to_owned()));
            return BlockId::NONE;
        }
        let Some(id) = self.named(item, "block", |kind| kind.section() == Section::Blocks) else {
            return BlockId::NONE;
        };
        let name = self.model.name(id).to_owned();
        if self.model.agent_of(id) != self.agent {
            self.error(
                &item.span,
                format!("`{name}` is in another agent; objects get there through an `Exit`"),
            );
        } else if !takes_objects(self.model.kind(id)) {
            self.error(
                &item.span,
                format!(
                    "objects cannot go to `{name}`, which is a {}",
                    self.model.kind(id).word()
                ),
            );
        }
        BlockId(id.row)
    }

    fn action(&mut self, element: &Element, next: BlockId) -> Option<Action> {
        Some(match element.kind {
            Kind::Source => Action::Source(Box::new(self.source_block(element))),
            Kind::Sink => Action::Sink(SinkSpec {
                by: element
                    .get("by")
                    .map(|item| Box::new(self.formula_of(item, "by", Reach::Object))),
                records_count: element.flag("record_count"),
                records_through_time: element.flag("record_through_time"),
                records_waits: element.flag("record_wait_times"),
            }),
            Kind::Delay => Action::Delay(self.time(element)?),
            Kind::Seize | Kind::Service => Action::Seize(self.seize(element)?),
            Kind::Release => Action::Release(self.resource(element)?),
            Kind::SelectOutput => {
                let otherwise = self.way(element, "false_block");
                if otherwise.is_none() {
                    self.missing(element, "`false_block`");
                }
                Action::Select {
                    test: self.test(element)?,
                    otherwise: otherwise?,
                }
            }
            Kind::Exit => Action::Exit(Box::new(self.exit(element)?)),
            Kind::TimeMeasureStart => Action::Stamp,
            Kind::TimeMeasureEnd => Action::Elapsed {
                start: self.start_of(element)?,
            },
            Kind::Assign => Action::Assign(self.assignments(element)),
            Kind::Branch => self.branch(element),
            Kind::Hold => Action::Hold(Box::new(self.hold(element))),
            Kind::Split => {
                let copies = self.field_or(element, "copies", Reach::Object, 1.0);
                self.require_whole(&copies, 0.0);
                Action::Split {
                    copies,
                    start: self.way(element, "copy_block").unwrap_or(next),
                }
            }
            Kind::Join => {
                let count = self.required(element, "count", Reach::Object);
                self.require_whole(&count, 1.0);
                Action::Join(count)
            }
            Kind::Batch => {
                let (size, timeout) = (
                    self.count(element, "size", Reach::Object, 1.0),
                    self.field(element, "timeout", Reach::Object),
                );
                if size.is_none() && timeout.is_none() {
                    self.missing(element, "a `size`, a `timeout` or both");
                }
                Action::Batch(Box::new(BatchSpec {
                    size,
                    timeout,
                    size_field: self.field_id("size"),
                }))
            }
            Kind::Unbatch => Action::Unbatch,
            _ => Action::Enter,
        })
    }

    fn count(&mut self, element: &Element, field: &str, reach: Reach, least: f64) -> Option<Formula> {
        self.field(element, field, reach)
            .inspect(|formula| self.require_whole(formula, least))
    }

    fn source_block(&mut self, element: &Element) -> SourceSpec {
        let field = self.one_of(element, ALTERNATIVES[0], false);
        let first = self.field(element, "first_at", Reach::Run);
        if first.is_some() && field != Some("frequency") {
            self.missing(element, "a `frequency` for its `first_at`");
        }
        let timing = match field.zip(field.and_then(|field| element.get(field))) {
            None => Timing::Triggered,
            Some(("frequency", item)) => Timing::Gaps {
                gap: self.number_of(item, "frequency", Reach::Run),
                first,
            },
            Some(("at", item)) => {
                let instants = self.series(item, "at", Reach::Params);
                if !instants.constants().is_sorted() {
                    self.error(
                        &item.span,
                        format!("the instants of `{}` must be in rising order", element.name),
                    );
                }
                Timing::At(instants)
            }
            Some((field, item)) => {
                let rate = self.number_of(item, field, Reach::Run);
                self.require_watchable(&rate);
                Timing::Rate {
                    rate,
                    stream: (field == "poisson_rate").then(|| self.stream(field)),
                }
            }
        };
        self.one_of(element, ALTERNATIVES[1], false);
        let template = element.get("template").map_or(&[][..], Item::entries);
        let outfit = Outfit {
            template: template
                .iter()
                .map(|entry| (self.field_id(&entry.key), literal(&entry.value)))
                .collect(),
            code: self.script(element, "code_template"),
            id: element
                .flag("add_id")
                .then(|| (self.field_id("uuid"), self.stream("add_id"))),
            set: self.assignments(element),
        };
        let is_bare =
            outfit.template.is_empty() && outfit.code.is_none() && outfit.id.is_none() && outfit.set.is_empty();
        SourceSpec {
            timing,
            until: self.field(element, "until", Reach::Run),
            limit: self.field(element, "limit", Reach::Run),
            batch: self.count(element, "batch", Reach::Run, 0.0),
            activators: Vec::new(),
            outfit: (!is_bare).then_some(outfit),
        }
    }

    fn assignments(&mut self, element: &Element) -> Vec<Assignment> {
        let entries = element.get("set").map_or(&[][..], Item::entries);
        let assignments = entries.iter().filter_map(|entry| {
            let formula = self.formula_of(&entry.value, &entry.key, Reach::Object);
            let place = match entry.key.strip_prefix("obj.").map(|field| field.trim_matches('`')) {
                Some(field) if field == "age" || field.contains('.') => {
                    self.error(
                        &entry.key_span,
                        format!("`{}` cannot be set; choose another field", entry.key),
                    );
                    return None;
                }
                Some(field) => Place::Field(self.field_id(field)),
                None => {
                    let pool = self.named_at(&entry.key, &entry.key_span, "pool", |kind| kind == Kind::Pool);
                    if let (None, Some(problem)) = (pool, self.problems.last_mut()) {
                        problem
                            .help
                            .get_or_insert(format!("an object's field is written \"obj.{}\"", entry.key));
                    }
                    Place::Pool(NodeId(pool?.row))
                }
            };
            Some(Assignment { place, formula })
        });
        assignments.collect()
    }

    fn time(&mut self, element: &Element) -> Option<Term> {
        let field = self.one_of(element, ALTERNATIVES[2], true)?;
        let family = match field {
            "time" => return self.field(element, field, Reach::Object).map(Term::Formula),
            "code_time" => return self.script(element, field).map(Term::Script),
            "uniform_time" => Family::Uniform,
            _ => Family::TriangularInAnyOrder,
        };
        let item = element.get(field)?;
        let arguments = item
            .items()
            .iter()
            .map(|bound| self.expr_of(bound, Reach::Object))
            .collect();
        Some(Term::Formula(self.wrap(
            Expr::draw(family, arguments),
            field,
            Some(&item.span),
        )))
    }

    fn resource(&mut self, element: &Element) -> Option<ResourceId> {
        let Some(item) = element.get("resource") else {
            self.missing(element, "`resource`");
            return None;
        };
        self.named(item, "resource", |kind| kind == Kind::Resource)
            .map(|id| ResourceId(id.row))
    }

    fn seize(&mut self, element: &Element) -> Option<SeizeSpec> {
        let time = if element.kind == Kind::Service {
            self.time(element)
        } else {
            None
        };
        let mut escape = |field: &str, way: &str| {
            let (formula, block) = (self.field(element, field, Reach::Object), self.way(element, way));
            if formula.is_some() && block.is_none() {
                self.missing(element, &format!("a `{way}` for its `{field}`"));
            }
            formula.zip(block)
        };
        let (queue_limit, patience) = (escape("queue_limit", "full_block"), escape("patience", "timeout_block"));
        let (amount, priority) = (
            self.count(element, "amount", Reach::Object, 0.0),
            self.field(element, "priority", Reach::Object),
        );
        let options = Box::new(RequestOptions {
            is_aging: priority
                .as_ref()
                .is_some_and(|priority| self.is_aging(element, priority)),
            amount,
            priority,
            queue_limit,
            patience,
            within: self.field(element, "within", Reach::Object),
            by: element.get("by").map(|item| self.formula_of(item, "by", Reach::Object)),
            preempts: element.flag("preempt"),
            on_interrupt: self.on_interrupt(element),
            tracks_wait: element.flag("track_wait"),
        });
        let resource = self.resource(element)?;
        let amount = options.amount.as_ref().map_or(Some(1.0), Formula::constant);
        if let (Some(amount), Some(capacity)) = (amount, self.model.resources[resource].literal_capacity)
            && amount.round() > capacity
        {
            let (name, resource) = (&element.name, self.model.name(resource));
            let message = format!("`{name}` needs {amount} of `{resource}`, whose capacity is only ever {capacity}");
            self.error(&element.get("amount").or(element.get("resource"))?.span, message);
        }
        Some(SeizeSpec {
            resource,
            time,
            is_fifo: false,
            is_sole_user: false,
            inside_is_busy: false,
            options,
        })
    }

    /// Whether a priority grows with the wait. Reports what cannot go with that.
    fn is_aging(&mut self, element: &Element, priority: &Formula) -> bool {
        let is_aging = priority.expr.reads().contains(&&Read::Age);
        let (clash, help) = if priority.is_random() {
            ("be random", "draw the random part once, into a field of the object")
        } else if element.flag("preempt") {
            (
                "go with `preempt`",
                "it would pass a holder's when nothing happens; leave one of them out",
            )
        } else {
            return is_aging;
        };
        if let Some(item) = element.get("priority").filter(|_| is_aging) {
            let message = format!(
                "the `priority` of `{}` reads `obj.age`, so it cannot {clash}",
                element.name
            );
            self.report(Problem::at(&item.span, message).help(help.to_owned()));
        }
        is_aging
    }

    fn on_interrupt(&mut self, element: &Element) -> OnInterrupt {
        let Some(item) = element.get("on_interrupt") else {
            return OnInterrupt::Resume;
        };
        let (cause, help) = match (item.text(), element.kind) {
            (Some("Restart"), Kind::Service) => return OnInterrupt::Restart,
            (Some("Keep"), Kind::Seize) => return OnInterrupt::Keep,
            (Some("Restart"), _) => (
                "is a Seize, which has no time to `Restart`",
                "put `on_interrupt: Restart` on the Service that follows it",
            ),
            (Some("Keep"), _) => (
                "is a Service, which cannot `Keep` its units",
                "take them in a Seize with `on_interrupt: Keep`, followed by a Delay and a Release",
            ),
            _ => return OnInterrupt::Resume,
        };
        self.report(Problem::at(&item.span, format!("`{}` {cause}", element.name)).help(help.to_owned()));
        OnInterrupt::Resume
    }

    fn test(&mut self, element: &Element) -> Option<Test> {
        let field = self.one_of(element, ALTERNATIVES[3], true)?;
        let item = element.get(field)?;
        Some(match field {
            "condition_field" => {
                let field = self.field_id(item.text()?.trim_start_matches("obj."));
                Test::Field {
                    field,
                    remove: element.flag("remove_condition_field"),
                }
            }
            "code_condition" => Test::Term(Term::Script(self.script(element, field)?)),
            "condition" => Test::Term(Term::Formula(self.number_of(item, field, Reach::Object))),
            _ => {
                let chance = Expr::draw(Family::Chance, vec![self.expr_of(item, Reach::Object)]);
                Test::Term(Term::Formula(self.wrap(chance, field, Some(&item.span))))
            }
        })
    }

    fn exit(&mut self, element: &Element) -> Option<ExitSpec> {
        let message_type = SmolStr::from(element.text("next_block").unwrap_or_default());
        let address = match self.one_of(element, ALTERNATIVES[4], true)? {
            "to" => {
                let to = element.text("to")?;
                let agent = self.model.addresses.get(&to.to_lowercase());
                let entrance = match agent.and_then(|agent| self.model.agents[*agent].names.get(&message_type)) {
                    Some(Symbol::Element(id)) if self.model.kind(*id) == Kind::Enter => Some(BlockId(id.row)),
                    _ => None,
                };
                Address::Named(to.into(), entrance)
            }
            "to_field" => Address::Field(self.field_id(element.text("to_field")?.trim_start_matches("obj."))),
            field => Address::Script(self.script(element, field)?),
        };
        Some(ExitSpec {
            address,
            message_type,
            latency: self.field_or(element, "latency", Reach::Object, 1.0),
        })
    }

    fn start_of(&mut self, element: &Element) -> Option<BlockId> {
        let is_start = |kind| kind == Kind::TimeMeasureStart;
        if let Some(item) = element.get("start") {
            return self.named(item, "TimeMeasureStart", is_start).map(|id| BlockId(id.row));
        }
        let (rows, blocks) = (
            &self.model.agents[self.agent].elements,
            self.source().section(Section::Blocks),
        );
        let starts = self.starts.entry(self.agent).or_insert_with(|| {
            let mut starts = Starts::new();
            for (start, row) in blocks
                .iter()
                .zip(rows[Section::Blocks as usize].clone())
                .filter(|(block, _)| is_start(block.kind))
            {
                starts
                    .entry(start.text("label").map(SmolStr::from))
                    .or_default()
                    .push(BlockId(row));
            }
            starts
        });
        match starts.get(&element.text("label").map(SmolStr::from)).map(Vec::as_slice) {
            Some(&[start]) => return Some(start),
            None => self.missing(element, "a `start`, since no TimeMeasureStart has its label"),
            _ => self.missing(
                element,
                "a `start`, since several TimeMeasureStart blocks have its label",
            ),
        }
        None
    }

    fn branch(&mut self, element: &Element) -> Action {
        let items = element.get("cases").map_or(&[][..], Item::items);
        let field = if items.first().is_some_and(|case| case.get("weight").is_some()) {
            "weight"
        } else {
            "when"
        };
        if items.is_empty() {
            self.missing(element, "`cases`");
        }
        let mut cases = Vec::new();
        for (index, case) in items.iter().enumerate() {
            match (case.get(field), case.get("block")) {
                (Some(item), Some(block)) if case.entries().len() == 2 => {
                    let formula = self.number_of(item, &format!("cases[{index}]"), Reach::Object);
                    cases.push((formula, self.block_named(block)));
                }
                _ => self.error(
                    &case.span,
                    format!(
                        "each case of `{}` needs a `block`, and all a `when` or all a `weight`",
                        element.name
                    ),
                ),
            }
        }
        if field == "when" {
            return Action::Cases(cases);
        }
        let weights: Option<Vec<f64>> = cases.iter().map(|case| case.0.constant()).collect();
        if weights
            .is_some_and(|weights| weights.iter().any(|weight| *weight < 0.0) || weights.iter().sum::<f64>() == 0.0)
        {
            self.missing(element, "weights that are at least 0, and not all 0");
        }
        Action::Weights {
            cases,
            stream: self.stream("cases"),
        }
    }

    fn hold(&mut self, element: &Element) -> HoldSpec {
        let until = self.required(element, "until", Reach::Object);
        self.require_watchable(&until);
        let is_field = |read: &&Read| matches!(read, Read::Field(_));
        let part = |expr: &Expr<Read>| Formula {
            expr: expr.clone(),
            ..until.clone()
        };
        let splits = |key: &Expr<Read>, bound: &Expr<Read>| {
            key.reads().iter().all(is_field) && !bound.reads().iter().any(is_field) && bound.is_number()
        };
        let comparison = match &until.expr {
            Expr::Binary(op, sides) if !op.is_arithmetic() => Some((*op, sides)),
            Expr::Same(true, sides) => Some((Op::Equal, sides)),
            _ => None,
        };
        let threshold = comparison.and_then(|(op, sides)| match &**sides {
            [key, bound] if splits(key, bound) => Some((part(key), op, part(bound))),
            [bound, key] if splits(key, bound) => Some((part(key), op.mirrored(), part(bound))),
            _ => None,
        });
        let reads_object = until.expr.reads().iter().any(is_field);
        HoldSpec {
            threshold: threshold.filter(|_| reads_object),
            reads_object,
            until,
        }
    }
}

fn takes_objects(kind: Kind) -> bool {
    !matches!(kind, Kind::Source | Kind::Enter)
}

fn literal(item: &Item) -> Value {
    match &item.data {
        Data::Number(number) => Value::Number(*number),
        Data::Flag(flag) => Value::Bool(*flag),
        Data::Text(text) => Value::Text(text.clone()),
        Data::Word(_) => Value::Null,
        Data::List(items) => Value::List(items.iter().map(literal).collect()),
        Data::Map(entries) | Data::Record(_, entries) => Value::Record(
            entries
                .iter()
                .map(|entry| (entry.key.clone(), literal(&entry.value)))
                .collect(),
        ),
    }
}
