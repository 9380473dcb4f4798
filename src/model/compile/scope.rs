//! What the names in a formula stand for.

use std::ops::Range;

use super::*;
use crate::formula::{self, Expr, Scope, SyntaxError, quote_path};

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

pub(super) struct Names<'a> {
    pub model: &'a Model,
    pub agent: AgentId,
    pub reach: Reach,
    /// Whether to look for the nearest name, which is slow in a large scene.
    pub suggests: bool,
    /// Fields and frozen measures that the model does not have yet. Their indices follow on from its own.
    pub new_fields: Vec<SmolStr>,
    pub new_frozen: Option<Vec<Measure>>,
}

type Resolved = Result<Expr<Read>, (String, Option<String>)>;

fn refuse<T>(message: String) -> Result<T, (String, Option<String>)> {
    Err((message, None))
}

impl Scope for Names<'_> {
    type Variable = Read;

    fn resolve(&mut self, name: &[&str], column: Option<&str>, span: Range<usize>) -> Result<Expr<Read>, SyntaxError> {
        self.name(name, column)
            .map_err(|(message, help)| SyntaxError::new(span, message).help(help))
    }

    fn declares(&self, name: &str) -> bool {
        self.model.lookup(self.agent, &[name]).is_some()
    }
}

impl<'a> Names<'a> {
    pub fn new(model: &'a Model, agent: AgentId, reach: Reach) -> Self {
        Self {
            model,
            agent,
            reach,
            suggests: true,
            new_fields: Vec::new(),
            new_frozen: None,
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
            ["obj", "age"] => Read::Age,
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
            _ => match self.model.lookup(self.agent, name) {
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
                Some((Symbol::Measure(index), [])) => return self.measure(Measure::Own(index), name, column),
                Some((Symbol::Element(id), [])) if id.section == Section::Schedules => {
                    Read::Schedule(ScheduleId(id.row))
                }
                Some((Symbol::Element(id), rest)) => {
                    let measure = self.measure_of(id, name, rest)?;
                    return self.measure(measure, name, column);
                }
                _ => return Err(self.unknown(name, self.nearest_name(name))),
            },
        };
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
        FieldId(
            known.unwrap_or_else(|| self.model.fields.len() + index_or_push(&mut self.new_fields, name.into())) as u32,
        )
    }

    fn measure_of(&self, id: ElementId, name: &[&str], rest: &[&str]) -> Result<Measure, (String, Option<String>)> {
        let (element, suffix) = (self.model.element(id), rest.join("."));
        if let Some(aspect) = self.model.aspect(id, &suffix) {
            if aspect == Aspect::ServiceLevel && element.get("within").is_none() {
                let name = self.model.name(id);
                let help = format!("give `{name}` a `within`: the longest wait that counts as in time");
                return Err((
                    format!("`{name}` has no `within`, so it has no service level"),
                    Some(help),
                ));
            }
            return Ok(Measure::Of(id, aspect));
        }
        if let (Some(_), [key, rest @ ..]) = (element.get("by"), rest)
            && let Some((_, aspect)) = group_aspects(self.model.kind(id)).find(|entry| entry.0 == rest.join("."))
            && !is_measure_word(self.model.kind(id), key)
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

    /// Offers the measure of an element that was likely meant, or else lists those that it has.
    fn other_measure(&self, id: ElementId, name: &[&str], rest: &[&str]) -> Option<String> {
        let (element, suffix) = (&name[..name.len() - rest.len()], rest.join("."));
        let whole = |suffix: &str| quote_path(&[element, &[suffix]].concat().join("."));
        let all = self.model.aspects(id).map(|entry| entry.0);
        let all: Vec<&str> = all
            .filter(|suffix| !suffix.is_empty() && self.accepts(&whole(suffix)))
            .collect();
        let mean = format!("{suffix}.mean");
        let meant = all.iter().find(|known| **known == mean);
        if let Some(meant) = meant.or_else(|| formula::nearest(&suffix, &all)) {
            return Some(format!("did you mean `{}`?", whole(meant)));
        }
        let mut words: Vec<&str> = all.iter().filter_map(|suffix| suffix.split('.').next()).collect();
        words.dedup();
        words.truncate(30);
        let example = whole(all.first()?);
        Some(format!("its measures are {}, as in `{example}`", words.join(", ")))
    }

    /// Whether a formula that is just this name would load here.
    fn accepts(&self, name: &str) -> bool {
        let mut names = Names::new(self.model, self.agent, self.reach);
        names.suggests = false;
        formula::parse(name).is_ok_and(|ast| formula::compile(&ast, &mut names).is_ok())
    }

    fn measure(&mut self, measure: Measure, name: &[&str], column: Option<&str>) -> Resolved {
        use Aspect::*;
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
            (Reach::Summary, _) => {
                let column = column.unwrap_or("mean");
                let Some((_, column)) = Column::ALL.iter().find(|entry| entry.0 == column) else {
                    let help = format!("the columns are {}", Column::ALL.map(|entry| entry.0).join(", "));
                    return Err((format!("there is no column '{column}'"), Some(help)));
                };
                Read::Summary(Box::new((self.model.measure_name(&measure), *column)))
            }
            (reach, Measure::Own(index)) if !matches!(reach, Reach::Measures(earlier) if *index < earlier) => {
                return refuse(format!(
                    "`{}` can be read only by later `measures` and by `expect`",
                    name.join(".")
                ));
            }
            (_, Measure::Of(id, Level(LevelKind::Stock, LevelStat::Now))) => Read::Stock(NodeId(id.row)),
            (Reach::Run | Reach::Object, Measure::Of(_, Fired | Total | Lost | Color(_)))
                if self.new_frozen.is_some() =>
            {
                let known = self.model.economy.frozen.len();
                Read::Frozen(known + index_or_push(self.new_frozen.get_or_insert_default(), measure))
            }
            _ => Read::Measure(Box::new(measure)),
        };
        Ok(Expr::Read(read))
    }

    /// The name that differs from this one by a slip in its start, and that would load here.
    fn nearest_name(&self, name: &[&str]) -> Option<String> {
        const MOST_TRIES: usize = 8;
        if !self.suggests {
            return None;
        }
        let inner = self
            .model
            .addresses
            .get(&name[0].to_lowercase())
            .filter(|_| name.len() > 1);
        let (agents, place) = inner.map_or(([self.agent, AgentId::MAIN], 0), |inner| ([*inner; 2], 1));
        let known = agents.iter().flat_map(|agent| self.model.agents[*agent].names.keys());
        let mut candidates: Vec<_> = known.map(SmolStr::as_str).chain(scene::BUILT_IN_NAMES).collect();
        candidates.sort_unstable();
        for _ in 0..MOST_TRIES {
            let near = *formula::nearest(name[place], &candidates)?;
            let whole = quote_path(&[&name[..place], &[near], &name[place + 1..]].concat().join("."));
            if self.accepts(&whole) {
                return Some(whole);
            }
            candidates.retain(|candidate| *candidate != near);
        }
        None
    }

    fn unknown(&self, name: &[&str], meant: Option<String>) -> (String, Option<String>) {
        let full = name.join(".");
        let as_field =
            (self.reach == Reach::Object).then(|| format!("an object's field is `obj.{full}`, and text is '{full}'"));
        (
            format!("there is no name `{full}`"),
            meant
                .filter(|meant| self.suggests && self.accepts(meant))
                .map(|meant| format!("did you mean `{meant}`?"))
                .or(as_field)
                .or_else(|| self.owner_of(&full)),
        )
    }

    /// Suggests a whole name for a measure that was written without its element, such as `wait`.
    fn owner_of(&self, measure: &str) -> Option<String> {
        let wanted = [measure.to_owned(), format!("{measure}.mean")];
        let mut all = (self.reach == Reach::Summary && self.suggests)
            .then(|| self.model.measure_names())?
            .into_iter();
        let whole = all.find(|name| {
            wanted
                .iter()
                .any(|end| name.strip_suffix(end).is_some_and(|owner| owner.ends_with('.')))
                && self.accepts(&quote_path(name))
        })?;
        Some(format!(
            "a measure starts with its element's name, as in `{}`",
            quote_path(&whole)
        ))
    }
}

fn index_or_push<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl Model {
    fn compile_text(&self, text: &str, agent: AgentId, reach: Reach) -> Result<Expr<Read>, Problem> {
        let problem = |error: SyntaxError| Problem::new(error.message).help(error.help);
        let ast = formula::parse(text).map_err(problem)?;
        formula::compile(&ast, &mut Names::new(self, agent, reach)).map_err(|mut errors| problem(errors.remove(0)))
    }

    /// Compiles a formula about a run as it stands, such as `triage.queue > 5`.
    pub fn probe(&self, text: &str) -> Result<Probe, Problem> {
        self.compile_text(text, AgentId::MAIN, Reach::Run).map(Probe)
    }

    /// Compiles a formula about the means of many runs, as a line of `expect` is.
    pub fn query(&self, text: &str) -> Result<Query, Problem> {
        // A measure's whole name needs no backticks on a command line.
        let quoted = || {
            text.split('.')
                .map(|part| format!("`{part}`"))
                .collect::<Vec<_>>()
                .join(".")
        };
        let compile = |text: &str| self.compile_text(text, AgentId::MAIN, Reach::Summary);
        let expr = compile(text).or_else(|problem| compile(&quoted()).map_err(|_| problem))?;
        Ok(Query {
            text: text.to_owned(),
            expr,
        })
    }

    /// The scene's `expect` lines.
    pub fn expectations(&self) -> &[Query] {
        &self.expect
    }
}
