//! Compiles blocks.

mod gather;
mod rows;
mod seize;
mod source;
mod ways;

use super::faults::{formula_at, text_at};
use super::scope::Reach;
use super::*;
use crate::formula::{Expr, Family, Weights};
use crate::scene::spec::Block;

impl Compiler<'_> {
    pub(super) fn block(&mut self, id: ElementId, element: &Element, block: &Block) {
        let (action, next) = if self.model.blueprint[id].is_head {
            (self.chooser(id, element), BlockId::NONE)
        } else {
            let next = self.next(id, element);
            (self.action(element, block, next), next)
        };
        self.model.blocks.push(BlockSpec {
            // A block that is at fault never runs.
            action: action.unwrap_or(Action::Enter),
            is_side_exit: false,
            next,
            watchers: Vec::new(),
        });
    }

    fn action(&mut self, element: &Element, block: &Block, next: BlockId) -> Option<Action> {
        Some(match block {
            Block::Source(source) => Action::Source(Box::new(self.source(element, source))),
            Block::Sink(sink) => Action::Sink(self.sink(sink)),
            Block::Delay(delay) => self.delay(element, delay)?,
            Block::Seize(seize) => Action::Seize(self.seize(element, seize)?),
            Block::Service(service) => Action::Seize(self.service(element, service)?),
            Block::Release(release) => Action::Release(self.release(element, release)?),
            Block::SelectOutput(select) => self.select(element, select)?,
            Block::Exit(exit) => Action::Exit(Box::new(self.exit(element, exit)?)),
            Block::Enter(_) => Action::Enter,
            Block::TimeMeasureStart(_) => Action::Stamp,
            Block::TimeMeasureEnd(end) => Action::Elapsed {
                start: self.start_of(element, end)?,
            },
            Block::Assign(assign) => {
                let Own::<spec::Assign> { set } = assign.own();
                Action::Assign(self.assignments(set))
            }
            Block::Branch(branch) => self.branch(element, branch),
            Block::Hold(hold) => Action::Hold(Box::new(self.hold(element, hold))),
            Block::Split(split) => {
                let Own::<spec::Split> { copies, copy_block } = split.own();
                let copies = self.field_or(copies, "copies", Reach::Object, 1.0);
                self.require_whole(&copies, 0.0);
                let start = self.way(copy_block).unwrap_or(next);
                Action::Split { copies, start }
            }
            Block::Join(join) => self.join(element, join)?,
            Block::Record(record) => {
                let Own::<spec::Record> { value, by } = record.own();
                Action::Record(Box::new(RecordSpec {
                    value: self.required(element, value, "value", Reach::Object),
                    by: self.key(by, "by"),
                }))
            }
            Block::Batch(batch) => Action::Batch(Box::new(self.batch(element, batch))),
            Block::External(_) => Action::External,
            Block::Unbatch(_) => Action::Unbatch,
            // The blueprint has the copy's blocks in its place.
            Block::Copy(_) => return None,
        })
    }

    fn delay(&mut self, element: &Element, delay: &spec::Delay) -> Option<Action> {
        let Own::<spec::Delay> { pace } = delay.own();
        let time = self.time(element, delay.stay())?;
        let Some(name) = pace else {
            return Some(Action::Delay(time));
        };
        let schedule = self.named(name, "schedule", |kind| kind == Kind::Schedule)?;
        if !matches!(&self.model.element(schedule).spec, spec::Spec::Schedule(schedule) if schedule.week.is_some()) {
            self.error(&name.span, "a `pace` must be a schedule with a `week`".to_owned());
        }
        let pace = ScheduleId(schedule.row);
        Some(Action::PacedDelay(Box::new(PacedDelay { time, pace })))
    }

    fn sink(&mut self, sink: &spec::Sink) -> SinkSpec {
        let Own::<spec::Sink> {
            by,
            within,
            record_count,
            record_through_time,
            record_wait_times,
        } = sink.own();
        SinkSpec {
            by: self.key(by, "by").map(Box::new),
            within: self.field(within, "within", Reach::Object).map(Box::new),
            records_count: *record_count,
            records_through_time: *record_through_time,
            records_waits: *record_wait_times,
            has_options: by.is_some() || within.is_some() || *record_through_time || *record_wait_times,
        }
    }

    /// A formula whose values tell objects apart.
    fn key(&mut self, key: &Option<Written>, field: &str) -> Option<Formula> {
        Some(self.single_value_of(key.as_ref()?, field, Reach::Object))
    }

    fn time(&mut self, element: &Element, stay: spec::Stay) -> Option<Term> {
        let spec::Stay {
            time,
            uniform_time,
            triangular_time,
            code_time,
        } = stay;
        let uniform = uniform_time.as_ref().map(|bounds| &bounds[..]);
        let triangular = triangular_time.as_ref().map(|bounds| &bounds[..]);
        let given = [
            formula_at("time", time),
            ("uniform_time", uniform.map(|bounds| &bounds[0].span)),
            ("triangular_time", triangular.map(|bounds| &bounds[0].span)),
            text_at("code_time", code_time),
        ];
        self.exactly_one(element, &given);
        let (family, field, bounds) = match (time, uniform, triangular) {
            (Some(_), ..) => return self.field(time, "time", Reach::Object).map(Term::Formula),
            (_, Some(bounds), _) => (Family::Uniform, "uniform_time", bounds),
            (.., Some(bounds)) => (Family::TriangularInAnyOrder, "triangular_time", bounds),
            _ => return self.script(code_time, "code_time").map(Term::Script),
        };
        let arguments = bounds.iter().map(|bound| self.expr_of(bound, Reach::Object)).collect();
        let span = bounds[0].span.start..bounds[bounds.len() - 1].span.end;
        let draw = self.wrap(Expr::draw(family, arguments), field, Some(&span));
        Some(Term::Formula(draw))
    }

    fn select(&mut self, element: &Element, select: &spec::SelectOutput) -> Option<Action> {
        let Own::<spec::SelectOutput> {
            true_chance,
            condition,
            // This is the block's way on.
            true_block: _,
            false_block,
            condition_field,
            remove_condition_field,
            code_condition,
        } = select.own();
        let otherwise = self.way(false_block);
        if otherwise.is_none() {
            self.missing(element, "`false_block`");
        }
        let given = [
            formula_at("true_chance", true_chance),
            formula_at("condition", condition),
            text_at("condition_field", condition_field),
            text_at("code_condition", code_condition),
        ];
        self.exactly_one(element, &given);
        let test = if let Some(chance) = true_chance {
            let draw = Expr::draw(Family::Chance, vec![self.expr_of(chance, Reach::Object)]);
            Test::Term(Term::Formula(self.wrap(draw, "true_chance", Some(&chance.span))))
        } else if let Some(condition) = self.field(condition, "condition", Reach::Object) {
            Test::Term(Term::Formula(condition))
        } else if let Some(field) = condition_field {
            Test::Field {
                field: self.field_to_read(field),
                remove: *remove_condition_field,
            }
        } else {
            Test::Term(Term::Script(self.script(code_condition, "code_condition")?))
        };
        Some(Action::Select {
            test,
            otherwise: otherwise?,
        })
    }

    fn exit(&mut self, element: &Element, exit: &spec::Exit) -> Option<ExitSpec> {
        let Own::<spec::Exit> {
            to,
            next_block,
            latency,
            to_field,
            to_code,
        } = exit.own();
        let message_type = match next_block {
            Some(name) => self.filled(name, &name.span)?,
            None => SmolStr::default(),
        };
        let given = [
            text_at("to", to),
            text_at("to_field", to_field),
            text_at("to_code", to_code),
        ];
        self.exactly_one(element, &given);
        let address = if let Some(to) = to {
            let to = self.filled(to, &to.span)?;
            let recipient = self.model.recipient(&to, &message_type);
            let entrance = recipient.filter(|id| self.model.kind(*id) == Kind::Enter);
            Address::Named(to, entrance.map(|id| BlockId(id.row)))
        } else if let Some(field) = to_field {
            Address::Field(self.field_to_read(field))
        } else {
            Address::Script(self.script(to_code, "to_code")?)
        };
        Some(ExitSpec {
            address,
            message_type,
            latency: self.field_or(latency, "latency", Reach::Object, 1.0),
        })
    }

    fn start_of(&mut self, element: &Element, end: &spec::TimeMeasureEnd) -> Option<BlockId> {
        let Own::<spec::TimeMeasureEnd> { start } = end.own();
        let is_start = |kind| kind == Kind::TimeMeasureStart;
        if let Some(start) = start {
            return self
                .named(start, "TimeMeasureStart", is_start)
                .map(|id| BlockId(id.row));
        }
        let (model, scope) = (&*self.model, self.context.scope);
        let label = |element: &Element| element.spec.label().map(|label| label.text.clone());
        let starts = self.starts.entry(scope).or_insert_with(|| {
            let mut starts = Starts::new();
            let blocks = model.blueprint[scope].rows(Section::Blocks).map(BlockId);
            for start in blocks.filter(|id| is_start(model.kind(*id)) && model.scope_of(*id) == scope) {
                starts.entry(label(model.element(start))).or_default().push(start);
            }
            starts
        });
        let cause = match starts.get(&label(element)).map(Vec::as_slice) {
            Some(&[start]) => return Some(start),
            None => "no TimeMeasureStart has its label",
            _ => "several TimeMeasureStart blocks have its label",
        };
        self.missing(element, &format!("a `start`, since {cause}"));
        None
    }

    fn branch(&mut self, element: &Element, branch: &spec::Branch) -> Action {
        let Own::<spec::Branch> { cases: written } = branch.own();
        let is_weighted = written.first().is_some_and(|case| case.weight.is_some());
        if written.is_empty() {
            self.missing(element, "`cases`");
        }
        let mut cases = Vec::new();
        for (index, case) in written.iter().enumerate() {
            let Own::<spec::Case> { when, weight, block } = case.own();
            let (used, other) = if is_weighted { (weight, when) } else { (when, weight) };
            if let (Some(formula), None, Some(block)) = (used, other, block) {
                let formula = self.number_of(formula, &format!("cases[{index}]"), Reach::Object);
                cases.push((formula, self.block_named(block)));
            } else if !element.damaged {
                let cases = self.scene.written(element).get("cases").cloned();
                let span = cases.and_then(|cases| Some(cases.items().get(index)?.span.clone()));
                let message = format!(
                    "each case of `{}` needs a `block`, and all a `when` or all a `weight`",
                    self.title()
                );
                self.error(span.as_ref().unwrap_or(&element.name_span), message);
                break;
            }
        }
        if !is_weighted {
            return Action::Cases(cases);
        }
        let weights: Option<Vec<f64>> = cases.iter().map(|case| case.0.constant()).collect();
        let are_useless =
            |weights: Vec<f64>| weights.iter().any(|weight| *weight < 0.0) || weights.iter().sum::<f64>() == 0.0;
        if cases.len() == written.len() && weights.clone().is_some_and(are_useless) {
            self.missing(element, "weights that are at least 0, and not all 0");
        }
        Action::Weights {
            cases,
            fixed: weights.and_then(|weights| Weights::new(weights).ok()).map(Box::new),
            stream: self.stream("cases"),
        }
    }
}
