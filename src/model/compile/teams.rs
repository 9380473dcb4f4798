//! Compiles lists of resources, and tells each resource of those who ask for it.

use bevy::platform::collections::HashSet;

use super::*;

/// The resources that a field names.
pub(super) struct Candidates {
    pub resources: Vec<ResourceId>,
    /// Whether it is a list or a repeated resource, even one of a single member.
    pub is_list: bool,
}

impl Candidates {
    pub fn only(&self) -> Option<ResourceId> {
        self.resources.first().copied().filter(|_| !self.is_list)
    }
}

impl Compiler<'_> {
    /// The resources of a name or a list, with repeated ones spelt out. None may be among those `seen` before.
    pub(super) fn candidates(
        &mut self,
        element: &Element,
        field: &str,
        names: &spec::OneOrMany<Text>,
        seen: &mut HashSet<ResourceId>,
    ) -> Option<Candidates> {
        let mut candidates = Candidates {
            resources: Vec::new(),
            is_list: matches!(names, spec::OneOrMany::Many(_)),
        };
        if names.as_slice().is_empty() {
            self.missing(element, &format!("at least one resource in the list of its `{field}`"));
            return None;
        }
        let faults = self.faults;
        for name in names.as_slice() {
            let found = self.all_named(name, &name.span, "resource", |kind| kind == Kind::Resource);
            candidates.is_list |= name.contains('*');
            let first = candidates.resources.len();
            for id in found {
                let members = self.members_of_group(id);
                candidates.is_list |= members.is_some();
                candidates
                    .resources
                    .extend(members.unwrap_or_else(|| vec![ResourceId(id.row)]));
            }
            if let Some(twice) = candidates.resources[first..].iter().find(|id| !seen.insert(**id)) {
                let message = format!("`{}` names `{}` twice", self.title(), self.model.name(*twice));
                let help = "name it once; for more units of one resource, use `amount`".to_owned();
                self.report(Problem::at(&name.span, message).help(help));
            }
        }
        (self.faults == faults).then_some(candidates)
    }

    /// The team of some resources. [`Self::connect_resources`] works out the rest of it.
    pub(super) fn team(&mut self, members: Vec<ResourceId>, pick: Pick) -> TeamId {
        let ResourcePlan { teams, team_ids, .. } = &mut self.model.resource_plan;
        *team_ids.entry((members.clone(), pick)).or_insert_with(|| {
            teams.push(TeamSpec {
                members,
                pick,
                ..TeamSpec::default()
            });
            TeamId(teams.len() as u32 - 1)
        })
    }

    pub(super) fn choices(&mut self, choices: ChoicesSpec) -> Wanted {
        let all = &mut self.model.resource_plan.choices;
        all.push(choices);
        Wanted::Choices(ChoicesId(all.len() as u32 - 1))
    }

    /// Tells resources of the blocks and repairs that use them, and blocks of what their resources need.
    pub(super) fn connect_resources(&mut self, marks: Marks) {
        let model = &mut *self.model;
        model.connect_teams(marks);
        model.note_users(marks);
        for row in marks.choices..model.resource_plan.choices.len() {
            let field = model.resource_plan.choices[row].field;
            model.resource_plan.choices[row].is_field_read = field.is_some_and(|field| model.depends_on(field));
        }
        for resource in &mut model.resources[marks.resources..] {
            let has_no_other_users = !(resource.may_gain_users || resource.is_shared || resource.is_repairer);
            resource.sole_user = match resource.users[..] {
                [user] if has_no_other_users => Some(user),
                _ => None,
            };
        }
        for block in &mut model.blocks[marks.blocks..] {
            if let Action::Seize(seize) = &mut block.action
                && let Wanted::One(id) = seize.wanted
            {
                let (resource, options) = (&model.resources[id], &seize.options);
                seize.fifo = resource.is_fifo.then_some(id);
                seize.is_sole_user = resource.sole_user.is_some() && resource.group.is_none();
                let serves_one_each = seize.time.is_some() && options.amount.is_none() && !options.is_blocking;
                seize.inside_is_busy_of = (resource.sole_user.is_some() && serves_one_each).then_some(id);
            }
        }
    }
}

impl Model {
    fn connect_teams(&mut self, marks: Marks) {
        let (plan, resources) = (&mut self.resource_plan, &mut self.resources);
        for (team, id) in plan.teams.iter().zip((0..).map(TeamId)).skip(marks.teams) {
            for (member, place) in team.members.iter().zip(0..) {
                let member = &mut resources[*member];
                member.teams.push(id);
                member.is_shared = true;
                member.is_fifo = false;
                match team.pick {
                    Pick::LongestRested => member.keeps_rests = true,
                    _ => member.listed_in.push((id, place)),
                }
            }
        }
        let mut classes = HashMap::new();
        for resource in resources[marks.resources..]
            .iter_mut()
            .filter(|resource| resource.is_shared)
        {
            resource.queue_class = Some(*classes.entry(resource.teams.clone()).or_insert_with_key(|teams| {
                teams
                    .iter()
                    .for_each(|team| plan.teams[*team].classes.push(plan.queue_classes));
                plan.queue_classes += 1;
                plan.queue_classes - 1
            }));
        }
        // A created agent can use an older team only if all its members are older too.
        for team in &mut plan.teams[marks.teams..] {
            let members = team.members.iter().map(|member| &resources[*member]);
            let literal_capacities = members.clone().filter_map(|member| member.literal_capacity);
            team.least_literal_capacity = literal_capacities.fold(f64::INFINITY, f64::min);
            team.watchers = members.flat_map(|member| member.watchers.iter().copied()).collect();
            team.unclassed = team
                .members
                .iter()
                .copied()
                .filter(|id| (id.0 as usize) < marks.resources)
                .collect();
        }
        for choices in &mut plan.choices[marks.choices..] {
            let groups_of = |team: &TeamId| plan.teams[*team].members.iter().filter_map(|id| resources[*id].group);
            let mut groups: IndexSet<_> = choices.also.iter().flat_map(groups_of).collect();
            choices.groups_of_also = groups.iter().copied().collect();
            groups.extend(groups_of(&choices.first));
            choices.groups = groups.into_iter().collect();
        }
    }

    fn note_users(&mut self, marks: Marks) {
        let mut resources = std::mem::take(&mut self.resources);
        let mut preempted: Vec<ResourceId> = Vec::new();
        for (block, id) in self.blocks.iter().zip((0..).map(BlockId)).skip(marks.blocks) {
            let Action::Seize(seize) = &block.action else { continue };
            if let Wanted::One(resource) = seize.wanted {
                resources[resource].users.push(id);
            }
            for resource in self.resources_in(&seize.wanted) {
                resources[resource].has_aging_priorities |= seize.options.is_aging;
                resources[resource].is_fifo &= seize.options.are_default();
            }
            for resource in self
                .candidates(&seize.wanted)
                .iter()
                .filter(|_| seize.options.setup.is_some())
            {
                resources[*resource].setup_user = Some(id);
            }
            preempted.extend(self.candidates(&seize.wanted).iter().filter(|_| seize.options.preempts));
        }
        let failures = self.resource_plan.failures[marks.failures..].iter();
        for repair in failures.filter_map(|failure| failure.repair.as_ref()) {
            for repairer in self.candidates(&repair.repairer) {
                resources[*repairer].is_repairer = true;
                resources[*repairer].is_fifo = false;
            }
            preempted.extend(self.candidates(&repair.repairer).iter().filter(|_| repair.preempts));
        }
        for id in preempted {
            let resource = &mut resources[id];
            resource.is_interruptible = true;
            for team in &resource.teams {
                self.resource_plan.teams[*team].has_preemption = true;
            }
        }
        self.resources = resources;
    }
}
