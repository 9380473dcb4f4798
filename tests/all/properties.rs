//! What holds for every scene, tried on random ones.

use flowgate::engine::{Inspector, Simulation, Status};
use flowgate::model::ElementId;
use flowgate::scene::Kind;

use crate::harness::model;
use crate::random_scene::{POOLS, RESOURCES, RandomScene};

const SCENES: u64 = 500;

/// A run as it stands, and the scene to show if a claim fails.
struct Look<'a, 'b, 'w> {
    run: &'a mut Inspector<'b, 'w>,
    text: &'a str,
}

impl Look<'_, '_, '_> {
    fn all(&self, kinds: &[Kind]) -> Vec<ElementId> {
        let model = self.run.model();
        model.elements().filter(|id| kinds.contains(&model.kind(*id))).collect()
    }

    fn of(&self, id: ElementId, suffix: &str) -> f64 {
        self.run.measure(id, suffix).unwrap_or(0.0)
    }

    fn value(&mut self, formula: &str) -> f64 {
        self.run.value(formula).unwrap()
    }

    /// The tokens moved by the flows whose `from` or `to` is this node.
    fn moved(&self, end: &str, node: ElementId) -> f64 {
        let model = self.run.model();
        let flows = self.all(&[Kind::Flow]).into_iter();
        flows
            .filter(|id| model.element(*id).spec.ends()[usize::from(end == "to")] == Some(&model.name(node).into()))
            .map(|id| self.of(id, "total"))
            .sum()
    }

    #[track_caller]
    fn same(&self, what: &str, a: f64, b: f64) {
        let time = self.run.run().time();
        assert!(
            (a - b).abs() <= 1e-9 * a.abs().max(1.0),
            "{what}: {a} is not {b} at {time} in\n{}",
            self.text
        );
    }
}

/// Drains each scene, and looks at it every few steps and at its end.
fn for_each_scene(check: impl Fn(&mut Look, bool)) {
    let mut simulation = Simulation::new(model("()"));
    for seed in 0..SCENES {
        let text = &RandomScene::text(seed, true);
        simulation.load(model(text));
        let mut has_ended = false;
        while !has_ended {
            let status = simulation.advance(11);
            assert!(
                matches!(status, Status::Running | Status::Finished),
                "{status:?} in\n{text}"
            );
            has_ended = status == &Status::Finished;
            simulation.inspect(|run| check(&mut Look { run, text }, has_ended));
        }
    }
}

#[test]
fn the_scenes_use_every_kind_that_runs() {
    let models: Vec<_> = (0..50).map(|seed| model(&RandomScene::text(seed, false))).collect();
    for kind in Kind::ALL
        .iter()
        // A copy has no row of its own, and only a game can run an `External`.
        .filter(|kind| !kind.is_copy() && !matches!(kind, Kind::Note | Kind::Group | Kind::Bend | Kind::External))
    {
        assert!(
            models
                .iter()
                .any(|model| model.elements().any(|id| model.kind(id) == *kind)),
            "{kind:?}"
        );
    }
}

#[test]
fn no_object_is_made_or_lost() {
    for_each_scene(|look, has_ended| {
        let inside = look.value("objects.inside");
        look.same("objects", look.run.objects().count() as f64, inside);
        if has_ended {
            let (arrived, left) = (look.value("arrive.count"), look.value("leave.count"));
            look.same("left behind", inside, 0.0);
            look.same("left", left, arrived);
            let by_kind = look.value("leave.`1`.count + leave.`2`.count + leave.`3`.count");
            look.same("left by kind", by_kind, left);
        }
    });
}

#[test]
fn no_unit_is_made_or_lost() {
    for_each_scene(|look, has_ended| {
        let model = look.run.model();
        for resource in look.all(&[Kind::Resource]) {
            let mut users = look.all(&[Kind::Seize, Kind::Service]);
            users.retain(|id| {
                model
                    .element(*id)
                    .spec
                    .resources()
                    .contains(&model.name(resource).into())
            });
            let sum = |suffix| users.iter().map(|id| look.of(*id, suffix)).sum::<f64>();
            let holdings = look.run.objects().flat_map(|object| look.run.holdings(&object));
            let held: f64 = holdings
                .filter(|holding| holding.0 == resource)
                .map(|holding| holding.1)
                .sum();
            // A service takes one unit or two.
            let (in_services, served) = (look.of(resource, "busy") - held, sum("inside"));
            look.same(
                "units in services",
                in_services,
                in_services.clamp(served, 2.0 * served),
            );
            look.same("queue", look.of(resource, "queue"), sum("queue"));
            assert!(
                look.of(resource, "busy.max") <= look.of(resource, "capacity.max"),
                "{}",
                look.text
            );
            assert!(!has_ended || look.of(resource, "busy") == 0.0, "{}", look.text);
        }
    });
}

#[test]
fn no_token_is_made_or_lost() {
    for_each_scene(|look, _| {
        let model = look.run.model();
        for id in look.all(&[
            Kind::Pool,
            Kind::TokenDelay,
            Kind::Gate,
            Kind::Trader,
            Kind::Drain,
            Kind::TokenSource,
        ]) {
            let (came, went, name) = (look.moved("to", id), look.moved("from", id), model.name(id));
            match model.kind(id) {
                Kind::Pool if !POOLS.contains(&name) => {}
                Kind::Pool => {
                    look.same(name, look.of(id, ""), 5.0 + look.of(id, "total") - went);
                    look.same(name, came, look.of(id, "total") + look.of(id, "lost"));
                    assert!(look.of(id, "min") >= 0.0, "{}", look.text);
                    assert!(
                        look.of(id, "red") + look.of(id, "blue") <= look.of(id, ""),
                        "{}",
                        look.text
                    );
                }
                Kind::TokenSource => look.same(name, went, look.of(id, "total")),
                Kind::Drain => look.same(name, came, look.of(id, "total")),
                _ => look.same(name, came, went + look.of(id, "") + look.of(id, "lost")),
            }
        }
    });
}

#[test]
fn littles_law_holds_once_drained() {
    for_each_scene(|look, has_ended| {
        let time = look.run.run().time();
        let blocks = look
            .all(&[Kind::Seize, Kind::Service])
            .into_iter()
            .filter(|_| has_ended);
        // A wait after an interruption is in the queue's mean, but not in `wait`.
        for id in blocks.filter(|id| look.of(*id, "interrupted") == 0.0) {
            let waited = look.of(id, "wait.sum") + look.of(id, "renege_wait.sum");
            look.same(look.run.model().name(id), look.of(id, "queue.mean") * time, waited);
        }
        for id in look
            .all(&[Kind::Hold, Kind::Join, Kind::Batch])
            .into_iter()
            .filter(|_| has_ended)
        {
            look.same(
                look.run.model().name(id),
                look.of(id, "inside.mean") * time,
                look.of(id, "wait.sum"),
            );
        }
        // Copies, batches and messages make the objects in the blocks differ from those that leave.
        if has_ended && look.all(&[Kind::Split, Kind::Batch, Kind::Exit]).is_empty() {
            let blocks = look.all(&[Kind::Seize, Kind::Service, Kind::Delay, Kind::Hold]);
            let area = |suffix| blocks.iter().map(|id| look.of(*id, suffix)).sum::<f64>() * time;
            let (queued, inside) = (area("queue.mean"), area("inside.mean"));
            let (waited, spent) = (look.value("leave.wait_time.sum"), look.value("leave.through_time.sum"));
            // An object that has lost what it seized is in that block's queue and in its present block at once.
            if look
                .all(&[Kind::Seize])
                .iter()
                .all(|id| look.of(*id, "interrupted") == 0.0)
            {
                look.same("all waits", queued, waited);
                look.same("all time", queued + inside, spent);
            }
            assert!(waited <= queued + 1e-6 && waited <= spent + 1e-6, "{}", look.text);
        }
    });
}

#[test]
fn utilisation_is_a_share() {
    for_each_scene(|look, _| {
        for resource in RESOURCES {
            let share = look.value(&format!("{resource}.utilization"));
            assert!(
                (0.0..=1.0).contains(&share),
                "{resource} is at {share} in\n{}",
                look.text
            );
        }
        let (share, busy) = (look.value("steady.utilization"), look.value("steady.busy.mean"));
        look.same("utilization", share, busy / 3.0);
    });
}
