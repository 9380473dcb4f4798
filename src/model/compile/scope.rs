//! What the names in a formula stand for.

use std::ops::Range;

use super::*;
use crate::clock::CalendarPart;
use crate::formula::{self, Expr, Scope, SyntaxError};
use crate::scene::blueprint::Reached;

/// What a formula may read, by where it is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reach {
    /// Params that come before it.
    Params,
    /// The run as it stands.
    Run,
    /// The run, and the object at hand.
    Object,
    /// The end of the run, and this many entries of `measures`.
    Measures(usize),
    /// The summary across runs.
    Summary,
}

/// More members than the stars of one formula may stand for, whatever the other formulas read.
const MOST_MEMBERS_READ: usize = 5_000_000;

pub(super) struct Names<'a> {
    pub model: &'a Model,
    pub context: Context,
    pub reach: Reach,
    /// Whether to look for the nearest name, which is slow in a large scene.
    pub suggests: bool,
    /// Whether the model is still being made, so that it can take what is new here.
    pub is_compiling: bool,
    /// Fields and frozen measures that the model does not have yet. Their indices follow on from its own.
    pub new_fields: IndexSet<SmolStr>,
    pub new_frozen: Vec<Measure>,
    /// Measures that `expect` reads, and that results would not list otherwise.
    pub unlisted: Vec<Measure>,
    /// How many members its stars stand for.
    pub members_read: usize,
    /// Percentiles of levels that are read during the run, and that would not be kept otherwise.
    pub percentiles: Vec<Measure>,
    /// Every measure that it reads, if the run is to keep only what is read.
    pub needs: Needs,
    /// Across runs, a name with stars is a list within `every`, and otherwise the members' mean.
    pub is_within_every: bool,
}

pub(super) type Resolved = Result<Expr<Read>, (String, Option<String>)>;

fn refuse<T>(message: String) -> Result<T, (String, Option<String>)> {
    Err((message, None))
}

impl Scope for Names<'_> {
    type Variable = Read;

    fn resolve(&mut self, name: &[&str], column: Option<&str>, span: Range<usize>) -> Result<Expr<Read>, SyntaxError> {
        self.name(name, column)
            .map_err(|(message, help)| SyntaxError::new(span, message).help(help))
    }

    fn seconds_per_step(&self) -> Option<f64> {
        formula::seconds_in(&self.model.settings.unit)
    }

    fn replace_within_every(&mut self, is_within: bool) -> bool {
        std::mem::replace(&mut self.is_within_every, is_within)
    }

    fn declares(&self, name: &str) -> bool {
        name != scene::MAIN && self.model.blueprint.lookup(self.context.scope, &[name]).is_some()
    }
}

impl<'a> Names<'a> {
    pub fn new(model: &'a Model, context: Context, reach: Reach) -> Self {
        Self {
            model,
            context,
            reach,
            suggests: true,
            is_compiling: false,
            new_fields: IndexSet::new(),
            new_frozen: Vec::new(),
            unlisted: Vec::new(),
            members_read: 0,
            percentiles: Vec::new(),
            needs: Needs::default(),
            is_within_every: false,
        }
    }

    fn name(&mut self, name: &[&str], column: Option<&str>) -> Resolved {
        if column.is_some() && self.reach != Reach::Summary {
            return refuse("`across` reads many runs, so it belongs in `expect`".into());
        }
        let read = match name {
            ["time"] => Read::Time,
            ["step"] => Read::Step,
            ["obj", ..] if self.reach != Reach::Object => return refuse("there is no object at hand here".into()),
            ["obj"] => return refuse("`obj` needs a field, as in `obj.size`".into()),
            ["obj", "age"] if let Some(rival) = self.model.rival_of_age() => {
                let message = format!("`obj.age` is the time since an object was made, but could be taken for {rival}");
                return Err((
                    message,
                    Some("give that column another heading, such as `years`".into()),
                ));
            }
            ["obj", "age"] => Read::Age,
            ["run", _]
                if let Some((whole, part)) = CalendarPart::ALL.iter().find(|entry| entry.0 == name.join(".")) =>
            {
                if self.model.clock().is_none() {
                    return refuse(format!("`{whole}` {}", settings::NEEDS_A_UNIT));
                }
                Read::Calendar(*part)
            }
            ["obj", field, members @ ..] => {
                if members.len() > 64 {
                    return refuse("this name is over the limit of 64 levels".into());
                }
                let field = Expr::Read(Read::Field(self.field(field)));
                return Ok(members
                    .iter()
                    .fold(field, |record, member| Expr::Member(Box::new(record), (*member).into())));
            }
            ["run" | "objects", ..] => match RUN_MEASURES.iter().find(|entry| entry.0 == name.join(".")) {
                Some((_, measure)) => return self.measure(measure.clone(), name, column),
                None => {
                    let near = formula::nearest(&name.join("."), RUN_MEASURES.map(|entry| entry.0));
                    return Err(self.unknown(name, near.map(str::to_owned)));
                }
            },
            ["each", what] if let Some(member) = self.context.member => return self.of_member(member, what),
            _ if name.contains(&"*") => return self.of_all_members(name, column),
            _ => return self.declared(self.model.blueprint.lookup(self.context.scope, name), name, column),
        };
        self.read(read, name)
    }

    /// A name with stars: a list during a run, and the mean over the members across runs.
    fn of_all_members(&mut self, name: &[&str], column: Option<&str>) -> Resolved {
        let model = self.model;
        let first = model.blueprint.lookup(self.context.scope, name);
        if !matches!(first, Some((Symbol::Repeat(_), ["*", ..]))) {
            return self.declared(first, name, column);
        }
        let mut all = model.blueprint.lookup_all(self.context.scope, name);
        // In `town.*.shop.2`, the towns that have no such shop are passed over, unless none has.
        let is_lacking = |reached: &Reached| matches!(reached, (Symbol::Repeat(_) | Symbol::Scope(_), [_, ..]));
        if !all.iter().all(is_lacking) {
            all.retain(|reached| !is_lacking(reached));
        }
        if self.reach == Reach::Summary && !self.is_within_every {
            return self.mean_of(&all, name, column);
        }
        self.members_read += all.len();
        if self.members_read > MOST_MEMBERS_READ {
            return refuse("this formula reads over the limit of 5,000,000 members".into());
        }
        let members = all
            .into_iter()
            .map(|reached| self.declared(Some(reached), name, column));
        Ok(Expr::Members(members.collect::<Result<_, _>>()?))
    }

    fn mean_of(&mut self, all: &[Reached], name: &[&str], column: Option<&str>) -> Resolved {
        let Some(&(first, rest)) = all.first() else {
            // No run has such a measure, so it is absent.
            return self.summary(name.join("."), column);
        };
        let model = self.model;
        let star = || Arc::new(Star::of(model, &name[..name.len() - rest.len()].join(".")));
        let aspect = match first {
            Symbol::Measure(_) if rest.is_empty() => None,
            Symbol::Element(id) => match self.measure_of(id, name, rest)? {
                Measure::Of(_, aspect) => Some(aspect),
                // Each run lists the values of `by` that it saw, for the members' mean too.
                Measure::Group(.., aspect) => {
                    self.note_need(&Measure::Mean(star(), Some(aspect)));
                    return self.summary(name.join("."), column);
                }
                _ => None,
            },
            Symbol::Param(_) => {
                return refuse(format!("`{}` is a param; put its `mean` in `measures`", name.join(".")));
            }
            _ => return self.declared(Some((first, rest)), name, column),
        };
        self.measure(Measure::Mean(star(), aspect), name, column)
    }

    fn note_need(&mut self, measure: &Measure) {
        match self.reach {
            _ if !self.model.overrides.narrows_results() => {}
            Reach::Summary => self.needs.in_results.push(measure.clone()),
            _ => self.needs.in_run.push(measure.clone()),
        }
    }

    /// What a name reads that the scene declares.
    fn declared(&mut self, reached: Option<Reached>, name: &[&str], column: Option<&str>) -> Resolved {
        let read = match reached {
            Some((Symbol::Param(index), [])) => match self.model.params.get(index) {
                Some(param) => match param.formula.expr.constant() {
                    Some(value) => return Ok(Expr::from_value(value)),
                    None => Read::Param(index),
                },
                None => {
                    return refuse(format!(
                        "`{}` comes later; a param reads only earlier ones",
                        name.join(".")
                    ));
                }
            },
            Some((Symbol::Table(agent, index), rest)) => match &self.model.scene.definition(agent).loaded_tables[index]
            {
                Ok(table) => return self.of_table(table, name, rest),
                // Its fault has been reported.
                Err(_) => return Ok(Expr::Read(Read::Param(0))),
            },
            Some((Symbol::Measure(index), [])) => return self.measure(Measure::Own(index), name, column),
            Some((Symbol::Element(id), [])) if id.section == Section::Schedules => Read::Schedule(ScheduleId(id.row)),
            Some((Symbol::Element(id), [])) if self.model.holds_list(id) => Read::List(NodeId(id.row)),
            Some((Symbol::Element(id), ["*", rest @ ..])) if self.model.element(id).spec.by().is_some() => {
                return self.of_each_value(id, name, rest, column);
            }
            Some((Symbol::Element(id), rest)) => {
                let measure = self.measure_of(id, name, rest)?;
                return self.measure(measure, name, column);
            }
            // Once params are read, only an element that is at fault has no row, and that has been reported.
            Some((Symbol::Unplaced, _)) if self.reach != Reach::Params => return Ok(Expr::Read(Read::Param(0))),
            Some((Symbol::Unplaced, _)) => Read::Step,
            Some((Symbol::Repeat(repeat), rest)) => return Err(self.not_one_member(repeat, name, rest)),
            Some((Symbol::Template, _)) => {
                let help = "name a `Copy` of it instead".to_owned();
                return Err((
                    format!("`{}` is a template, which does not run itself", name[0]),
                    Some(help),
                ));
            }
            Some((Symbol::Scope(scope), [])) => return Err(self.not_a_value(scope, name)),
            _ => return Err(self.unknown(name, self.nearest_name(name))),
        };
        self.read(read, name)
    }

    fn read(&self, read: Read, name: &[&str]) -> Resolved {
        match (self.reach, &read) {
            (Reach::Summary, _) => refuse(format!(
                "`{}` differs within or between runs; put it in `measures`",
                name.join(".")
            )),
            (Reach::Params, Read::Param(_)) | (Reach::Run | Reach::Object | Reach::Measures(_), _) => {
                Ok(Expr::Read(read))
            }
            (Reach::Params, _) => refuse(format!(
                "only params can be read here, and `{}` is not one",
                name.join(".")
            )),
        }
    }

    fn field(&mut self, name: &str) -> FieldId {
        let known = self.model.fields.get_index_of(name);
        let new = || self.model.fields.len() + self.new_fields.insert_full(name.into()).0;
        FieldId(known.unwrap_or_else(new) as u32)
    }

    pub(super) fn measure_of(
        &self,
        id: ElementId,
        name: &[&str],
        rest: &[&str],
    ) -> Result<Measure, (String, Option<String>)> {
        let (element, suffix) = (self.model.element(id), rest.join("."));
        if let Some(aspect) = self.model.aspect(id, &suffix) {
            if aspect == Aspect::ServiceLevel && element.spec.within().is_none() {
                let name = self.model.name(id);
                let help = format!("give `{name}` a `within`: the longest wait that counts as in time");
                return Err((
                    format!("`{name}` has no `within`, so it has no service level"),
                    Some(help),
                ));
            }
            return Ok(Measure::Of(id, aspect));
        }
        if let (Some(_), [key, rest @ ..]) = (element.spec.by(), rest)
            && let Some((_, aspect)) = self.model.group_aspects(id).find(|entry| entry.0 == rest.join("."))
            && !self.model.is_measure_word(id, key)
        {
            let vocabulary = self
                .model
                .vocabulary
                .get_or_init(|| Arc::new(Vocabulary::of(self.model)));
            if !vocabulary.can_make(key) {
                let message = format!(
                    "nothing in the scene can give the `by` of `{}` the value '{key}'",
                    self.model.name(id)
                );
                let help = self.suggests.then(|| vocabulary.suggestion(key)).flatten();
                return Err((message, help.or_else(|| Some("check its spelling".into()))));
            }
            return Ok(Measure::Group(BlockId(id.row), (*key).into(), *aspect));
        }
        let help = self.suggests.then(|| self.other_measure(id, name, rest)).flatten();
        Err((format!("there is no measure `{}`", name.join(".")), help))
    }

    pub(super) fn measure(&mut self, measure: Measure, name: &[&str], column: Option<&str>) -> Resolved {
        use Aspect::*;
        self.note_need(&measure);
        if measure.is_kept_on_demand() && self.reach != Reach::Summary {
            self.percentiles.push(measure.clone());
        }
        let read = match (self.reach, &measure) {
            (Reach::Params, _) => {
                return refuse(format!(
                    "only params can be read here, and `{}` is not one",
                    name.join(".")
                ));
            }
            (Reach::Summary, Measure::Of(id, Color(color))) if !self.model.can_reach(*color, *id) => {
                return Ok(Expr::Number(0.0));
            }
            (Reach::Summary, Measure::Own(index))
                if self.model.denominators.contains_key(index)
                    && column.is_some_and(|column| !["mean", "n", "half_width"].contains(&column)) =>
            {
                return refuse(format!(
                    "`{}` is pooled, so it has only `mean`, `n` and `half_width`",
                    name.join(".")
                ));
            }
            (Reach::Summary, _) => {
                let whole_name = self.model.measure_name(&measure);
                if !self.model.is_listed(&measure) {
                    if !self.is_compiling {
                        let help = "name it in the scene's `measures` or `expect`".to_owned();
                        let reason = match measure.is_kept_on_demand() {
                            _ if self.model.only.is_some() => "only some measures are kept",
                            true => "percentiles of this level are kept only on demand",
                            false => "its group is too large to list",
                        };
                        let cause = format!("`{whole_name}` is not among the results, as {reason}");
                        return Err((cause, Some(help)));
                    }
                    self.unlisted.push(measure);
                }
                return self.summary(whole_name, column);
            }
            (_, Measure::Own(index)) if self.model.denominators.contains_key(index) => {
                return refuse(format!(
                    "`{}` is pooled over all runs, so only `expect` and flags can read it",
                    name.join(".")
                ));
            }
            (reach, Measure::Own(index)) if !matches!(reach, Reach::Measures(earlier) if *index < earlier) => {
                return refuse(format!(
                    "`{}` can be read only by later `measures` and by `expect`",
                    name.join(".")
                ));
            }
            (_, Measure::Of(id, Level(LevelKind::Stock, LevelStat::Now))) => Read::Stock(NodeId(id.row)),
            (Reach::Run | Reach::Object, Measure::Of(_, Fired | Total | Lost | Color(_))) if self.is_compiling => {
                self.new_frozen.push(measure);
                Read::Frozen(self.model.economy.frozen.len() + self.new_frozen.len() - 1)
            }
            _ => Read::Measure(Box::new(measure)),
        };
        Ok(Expr::Read(read))
    }

    fn summary(&self, measure: String, column: Option<&str>) -> Resolved {
        Ok(Expr::Read(Read::Summary(Box::new((measure, queries::column(column)?)))))
    }
}
