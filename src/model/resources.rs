//! The compiled resources, and what blocks and repairs ask of them.

use std::ops::Range;

use bevy::platform::collections::{HashMap, HashSet};
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::{BlockId, ChoicesId, FieldId, Formula, Model, ResourceId, TeamId, Term, Watcher};
use crate::formula::Value;

#[derive(Clone, Debug)]
// What each visit uses comes first, so that hundreds of members stay in the cache.
#[repr(C, align(64))]
pub(crate) struct ResourceSpec {
    /// Whether anything can interrupt its holders, which must then be kept in order.
    pub is_interruptible: bool,
    /// Whether it serves one unit each, in order of arrival, and nobody gives up or is interrupted.
    pub is_fifo: bool,
    /// Whether the priority of some user grows with the wait.
    pub has_aging_priorities: bool,
    /// Whether the uptime of one of its failures passes only while it works.
    pub has_busy_clock: bool,
    /// Whether some block picks by how long its units have rested.
    pub keeps_rests: bool,
    /// Whether it is in a team, so that those who wait for it may also be waiting for other resources.
    pub is_shared: bool,
    /// The repeated resource that it is a member of.
    pub group: Option<ResourceId>,
    /// Those of its teams that list their free members, each with its place there.
    pub listed_in: SmallVec<[(TeamId, u32); 2]>,
    /// What `obj.resource` is for it.
    pub short_name: Value,
    /// Resources of one class are in the same teams, and so share the count of those who wait for any of them.
    pub queue_class: Option<u32>,
    pub capacity: Formula,
    /// The teams that it is in.
    pub teams: Vec<TeamId>,
    /// The capacity, if it is written as a number or left out. No scenario can then serve a larger amount.
    pub literal_capacity: Option<f64>,
    pub interrupts_on_shrink: bool,
    /// Its places in [`ResourcePlan::failures`].
    pub failures: Range<u32>,
    /// Whether an agent that is created during the run may become one of its users.
    pub may_gain_users: bool,
    pub is_repairer: bool,
    /// The blocks that ask for this resource and no other.
    pub users: Vec<BlockId>,
    /// The one block whose queue is always this resource's too, if there is such a block.
    pub sole_user: Option<BlockId>,
    /// A block that changes it over, which allows it only one unit.
    pub setup_user: Option<BlockId>,
    /// For a repeated resource, its members. It then only sums up their measures, and is never taken itself.
    pub members: Option<Vec<ResourceId>>,
    /// The first of the resources that work the same shifts as it does, if that is another.
    pub leader: Option<ResourceId>,
    /// The resources that it is the leader of.
    pub followers: Vec<ResourceId>,
    /// Those of them that a team lists as free, or that something watches.
    pub followers_in_view: Vec<ResourceId>,
    pub watchers: Vec<Watcher>,
}

impl ResourceSpec {
    /// A resource that nobody uses yet, and that never fails.
    pub fn new(capacity: Formula) -> Self {
        Self {
            capacity,
            literal_capacity: None,
            interrupts_on_shrink: false,
            failures: 0..0,
            is_interruptible: false,
            may_gain_users: false,
            is_fifo: true,
            has_aging_priorities: false,
            has_busy_clock: false,
            is_repairer: false,
            keeps_rests: false,
            users: Vec::new(),
            sole_user: None,
            setup_user: None,
            is_shared: false,
            listed_in: SmallVec::new(),
            teams: Vec::new(),
            queue_class: None,
            group: None,
            members: None,
            leader: None,
            followers: Vec::new(),
            followers_in_view: Vec::new(),
            short_name: Value::Null,
            watchers: Vec::new(),
        }
    }

    /// Whether it never has more than one unit.
    pub fn is_single(&self) -> bool {
        self.literal_capacity == Some(1.0)
    }
}

/// What belongs to several resources at once.
#[derive(Clone, Debug, Default)]
pub(crate) struct ResourcePlan {
    pub teams: Vec<TeamSpec>,
    /// Lists that are alike share one team, and so one line.
    pub team_ids: HashMap<(Vec<ResourceId>, Pick), TeamId>,
    pub choices: Vec<ChoicesSpec>,
    pub failures: Vec<FailureSpec>,
    pub queue_classes: u32,
    pub has_busy_clocks: bool,
    /// The names by which an agent that is created during the run may ask for resources. `*` stands for any.
    pub wanted_by_templates: std::sync::Arc<HashSet<SmolStr>>,
}

/// Resources of which any one will do.
#[derive(Clone, Debug, Default)]
pub(crate) struct TeamSpec {
    pub members: Vec<ResourceId>,
    pub pick: Pick,
    /// The queue classes of its members.
    pub classes: Vec<u32>,
    /// The members that had their class before a created agent made this team, and so are counted one by one.
    pub unclassed: Vec<ResourceId>,
    /// The smallest capacity among its members that is written as a number.
    pub least_literal_capacity: f64,
    /// Whether anyone who waits for one of its members may interrupt others.
    pub has_preemption: bool,
    /// All that watch any of its members.
    pub watchers: Vec<Watcher>,
}

/// Which of a team's resources is taken when several can serve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Pick {
    #[default]
    First,
    LongestIdle,
    LongestRested,
    Random,
}

/// A request for any one of several resources, or for several at once.
#[derive(Clone, Debug)]
pub(crate) struct ChoicesSpec {
    /// Where the request's `amount` comes from.
    pub first: TeamId,
    /// One unit of each of these is taken with it.
    pub also: Vec<TeamId>,
    pub allow: Option<Formula>,
    /// If `allow` is `obj.resource == x`, and x is the same for every candidate, that x.
    pub allowed_name: Option<Formula>,
    /// The fields of an object that decide which candidates it is left, unless more than fields does.
    pub deciding_fields: Option<Vec<FieldId>>,
    /// The field `obj.resource`, if `resource` is a list.
    pub field: Option<FieldId>,
    /// Whether the results depend on that field.
    pub is_field_read: bool,
    /// The stream of [`Pick::Random`].
    pub stream: u32,
    /// The repeated resources that it waits for, each once: through `first` or `also`, and through `also` alone.
    pub groups: Vec<ResourceId>,
    pub groups_of_also: Vec<ResourceId>,
}

impl ChoicesSpec {
    /// A request for any one of a team, and nothing more.
    pub fn any_of(first: TeamId) -> Self {
        Self {
            first,
            also: Vec::new(),
            allow: None,
            allowed_name: None,
            deciding_fields: Some(Vec::new()),
            field: None,
            is_field_read: false,
            stream: Formula::NO_STREAM,
            groups: Vec::new(),
            groups_of_also: Vec::new(),
        }
    }
}

/// The resources that a block or a repair asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wanted {
    One(ResourceId),
    Choices(ChoicesId),
}

#[derive(Clone, Debug)]
pub(crate) struct FailureSpec {
    pub resource: ResourceId,
    pub uptime: Formula,
    pub downtime: Formula,
    pub clock: FailureClock,
    pub repair: Option<RepairSpec>,
}

/// When a failure's uptime passes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum FailureClock {
    #[default]
    Always,
    /// While some unit is in use, and its holder is neither blocked nor stopped.
    Busy,
}

/// A repair that must wait for a repairer.
#[derive(Clone, Debug)]
pub(crate) struct RepairSpec {
    pub repairer: Wanted,
    pub priority: Option<Formula>,
    pub preempts: bool,
}

/// A `Seize`, or with a time a `Service`.
#[derive(Clone, Debug)]
pub(crate) struct SeizeSpec {
    pub wanted: Wanted,
    pub time: Option<Term>,
    /// Its resource, if that [`ResourceSpec::is_fifo`], so that no claim is needed.
    pub fifo: Option<ResourceId>,
    /// Whether it is its resource's [`ResourceSpec::sole_user`], and that resource is in no group.
    pub is_sole_user: bool,
    /// The resource whose `busy` is always this block's `inside`, which is then not kept twice.
    pub inside_is_busy_of: Option<ResourceId>,
    pub options: Box<RequestOptions>,
}

/// The fields of a `Seize` or a `Service` that say how it waits and is interrupted.
#[derive(Clone, Debug)]
pub(crate) struct RequestOptions {
    pub amount: Option<Formula>,
    pub priority: Option<Formula>,
    /// The limit, and where those go who find it reached. That is [`BlockId::NONE`] if only blocked objects may.
    pub queue_limit: Option<(Formula, BlockId)>,
    pub waiting: WaitOptions,
    pub preempts: bool,
    /// Whether `priority` reads `obj.age`.
    pub is_aging: bool,
    pub on_interrupt: OnInterrupt,
    pub tracks_wait: bool,
    pub is_blocking: bool,
    pub setup: Option<SetupSpec>,
    /// Whether it takes further resources with the first.
    pub has_also: bool,
    /// Whether a `Join` can take objects out of it.
    pub can_be_cancelled: bool,
}

/// The fields that a `Hold` has as well.
#[derive(Clone, Debug)]
pub(crate) struct WaitOptions {
    /// The longest wait, and where those go who reach it.
    pub patience: Option<(Formula, BlockId)>,
    pub within: Option<Formula>,
    pub by: Option<Formula>,
}

#[derive(Clone, Debug)]
pub(crate) struct SetupSpec {
    pub key: Formula,
    pub time: Formula,
    /// The field `obj.previous`.
    pub previous: FieldId,
}

/// What an interruption does to units that a block has taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum OnInterrupt {
    /// They are lost, and the work goes on where it stopped once they are back.
    Resume,
    /// They are lost, and the service starts over.
    Restart,
    /// They cannot be taken back.
    Keep,
    /// The object gives back all that its service took, and goes to this block.
    Divert(BlockId),
}

impl RequestOptions {
    /// Whether an object needs no more than its turn in a first-come, first-served line.
    pub fn are_default(&self) -> bool {
        let formulas = [&self.amount, &self.priority, &self.waiting.within, &self.waiting.by];
        formulas.iter().all(|formula| formula.is_none())
            && self.queue_limit.is_none()
            && self.waiting.patience.is_none()
            && self.setup.is_none()
            && self.on_interrupt != OnInterrupt::Restart
            && !(self.preempts || self.tracks_wait || self.is_blocking || self.can_be_cancelled)
    }

    /// Whether every object asks the same, so that if one cannot be let in, none can.
    pub fn are_alike_for_all(&self) -> bool {
        let limit = self.queue_limit.as_ref().map(|(limit, _)| limit);
        let formulas = [self.amount.as_ref(), self.priority.as_ref(), limit];
        formulas.iter().flatten().all(|formula| formula.constant().is_some())
    }
}

impl Model {
    /// The resources of which a request takes its `amount` from one.
    pub(crate) fn candidates<'a>(&'a self, wanted: &'a Wanted) -> &'a [ResourceId] {
        match wanted {
            Wanted::One(resource) => std::slice::from_ref(resource),
            Wanted::Choices(id) => &self.resource_plan.teams[self.resource_plan.choices[*id].first].members,
        }
    }

    /// The further resources of a request, as lists of which any one will do.
    pub(crate) fn also(&self, wanted: Wanted) -> impl Iterator<Item = &[ResourceId]> {
        let teams = match wanted {
            Wanted::One(_) => &[][..],
            Wanted::Choices(id) => &self.resource_plan.choices[id].also,
        };
        teams.iter().map(|team| &self.resource_plan.teams[*team].members[..])
    }

    /// Every resource that a request may take.
    pub(crate) fn resources_in<'a>(&'a self, wanted: &'a Wanted) -> impl Iterator<Item = ResourceId> {
        self.candidates(wanted)
            .iter()
            .chain(self.also(*wanted).flatten())
            .copied()
    }

    /// A repeated resource's members, or else the resource itself.
    pub(crate) fn members_of<'a>(&'a self, id: &'a ResourceId) -> &'a [ResourceId] {
        self.resources[*id]
            .members
            .as_deref()
            .unwrap_or(std::slice::from_ref(id))
    }
}
