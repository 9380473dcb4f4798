//! What holds for every mix of lists, `also`, blocking, failures, repairers and changeovers, tried on random shops.

use flowgate::engine::{Inspector, ObjectState, Simulation, Status};
use flowgate::model::ElementId;
use flowgate::scene::Kind;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::harness::model;

const SHOPS: u64 = 400;
const STATES: [&str; 6] = ["busy", "blocked", "setup", "down", "idle", "off"];
const TIMES: &[&str] = &["0", "1", "2", "0.5", "D3", "exponential(mean: 1.5)"];

struct Shop(Xoshiro256PlusPlus);

impl Shop {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.0.random_range(0..choices.len())]
    }

    /// What may happen to a resource.
    fn troubles(&mut self) -> &'static str {
        self.pick(&[
            "",
            "",
            r#"capacity: "rota", on_shrink: Interrupt"#,
            r#"capacity: "rota""#,
            r#"failures: (uptime: "D6 + 2", downtime: "D3 - 1")"#,
            r#"failures: (uptime: "D6", downtime: 1.5, clock: Busy, repairer: "fitter")"#,
            r#"failures: [(uptime: 9, downtime: 1), (uptime: 4, downtime: 2, clock: Busy, repairer: ["fitter", "operator"], priority: 9, preempt: true)]"#,
        ])
    }

    /// A service, with the resources that it waits for as its label. Every request is for one unit.
    fn station(&mut self, name: usize) -> String {
        let (resource, choice) = match self.0.random_range(0..6) {
            0 => (r#""saw""#, ""),
            1 => (r#"["lathe", "saw"]"#, ""),
            2 => (r#""cell""#, "pick: LongestIdle,"),
            3 => (r#"["saw", "cell"]"#, "pick: Random,"),
            4 => (r#""cell""#, r#"allow: "obj.resource != obj.kind - 1", label: "allow","#),
            _ => (r#""cell.1""#, ""),
        };
        let request = self.pick(&[
            "",
            r#"priority: "obj.kind", preempt: true,"#,
            r#"priority: "obj.age * obj.kind","#,
            r#"also: ["operator"], priority: "obj.kind","#,
            r#"also: [["operator", "fitter"]],"#,
        ]);
        let line = self.pick(&[
            "",
            r#"queue_limit: 0, full_block: "out","#,
            r#"queue_limit: 1, full_block: "out","#,
        ]);
        let patience = self.pick(&["", "", r#"patience: "D4 - 1", timeout_block: "out", by: "obj.kind","#]);
        let blocking = self.pick(&["", "blocking: true,"]);
        let setup = self.pick(&["", "", r#"setup: (key: "obj.kind", time: "D2 - 1"),"#]);
        let victim = self.pick(&["", "", "on_interrupt: Restart,", r#"interrupt_block: "out","#]);
        let time = self.pick(TIMES);
        format!(
            r#""s{name}": Service(resource: {resource}, {choice} {request} {line} {patience} {blocking} {setup} {victim} time: "{time}"),"#
        )
    }

    fn text(seed: u64) -> String {
        let mut shop = Self(Xoshiro256PlusPlus::seed_from_u64(seed));
        let [saw, lathe, cell] = [(); 3].map(|()| shop.troubles());
        let operator = shop.pick(&["", r#"capacity: "2 * rota", on_shrink: Interrupt"#]);
        let stations: Vec<_> = (0..shop.0.random_range(1..5)).map(|name| shop.station(name)).collect();
        let (take, give) = match shop.0.random_bool(0.3) {
            true => (
                r#""take": Seize(resource: "pallet"),"#,
                r#"Release(resource: "pallet")"#,
            ),
            false => ("", "Delay(time: 0)"),
        };
        let warm_up = shop.pick(&["0", "11"]);
        format!(
            r#"(run: (steps: 80, warm_up: {warm_up}, seed: {seed}),
schedules: {{"rota": (durations: [7, 2.5], values: [1, 0], repeat: true)}},
resources: {{"saw": ({saw}), "lathe": ({lathe}), "cell": (each: 3, {cell}), "operator": ({operator}), "fitter": (),
    "pallet": (capacity: "2 + 2 * rota", on_shrink: Interrupt)}},
blocks: {{"arrive": Source(frequency: "D3 - 0.5", until: 60, set: {{"obj.kind": "D3"}}), {take}
{}
"out": {give}, "leave": Sink()}})"#,
            stations.join("\n")
        )
    }
}

/// Looks at each shop after every step.
fn for_each_step(check: impl Fn(&mut Inspector) -> Result<(), String>) {
    let mut simulation = Simulation::new(model("()"));
    for text in (0..SHOPS).map(Shop::text) {
        simulation.load(model(&text));
        while simulation.advance(1) == &Status::Running {
            let (time, verdict) = (simulation.run().time(), simulation.inspect(&check));
            verdict.unwrap_or_else(|fault| panic!("{fault}, at {time} in\n{text}"));
        }
        assert_eq!(simulation.run().status(), &Status::Finished, "{text}");
    }
}

fn all(run: &Inspector, kind: Kind) -> Vec<ElementId> {
    run.model()
        .elements()
        .filter(|id| run.model().kind(*id) == kind)
        .collect()
}

fn of(run: &Inspector, id: ElementId, suffix: &str) -> f64 {
    run.measure(id, suffix).unwrap_or(0.0)
}

fn same(what: &str, a: f64, b: f64) -> Result<(), String> {
    ((a - b).abs() < 1e-9)
        .then_some(())
        .ok_or_else(|| format!("{what}: {a} is not {b}"))
}

#[test]
fn no_object_is_made_or_lost() {
    for_each_step(|run| {
        let alive = run.objects().count() as f64;
        let services = all(run, Kind::Service);
        let in_service = |id: &ElementId| ["inside", "queue", "blocked"].map(|level| of(run, *id, level));
        if services.iter().flat_map(in_service).any(|count| count < 0.0) {
            return Err("a level is below 0".into());
        }
        let counted: f64 = services.iter().flat_map(in_service).sum();
        // Those who wait for a pallet, or are stopped between two blocks, are in no service.
        let for_pallet = run.value("take.queue").unwrap_or(0.0);
        same("objects in services", counted, counted.clamp(alive - for_pallet, alive))?;
        same("objects", alive, run.value("objects.inside").unwrap())
    });
}

#[test]
fn no_unit_is_made_or_lost() {
    for_each_step(|run| {
        // Every object that is served or blocked holds one machine, and a victim may still hold one.
        let total = |level| {
            all(run, Kind::Service)
                .iter()
                .map(|id| of(run, *id, level))
                .sum::<f64>()
        };
        let holders = total("inside") + total("blocked");
        let stopped = run
            .objects()
            .filter(|object| object.state == ObjectState::Stopped)
            .count() as f64;
        let machines = run.value("saw.busy + lathe.busy + cell.busy").unwrap();
        same("machines in use", machines, machines.clamp(holders, holders + stopped))?;
        if run.value("objects.inside + saw.down + lathe.down + cell.down") == Some(0.0) {
            same(
                "units in an empty shop",
                run.value("operator.busy + fitter.busy + pallet.busy").unwrap(),
                0.0,
            )?;
        }
        for measure in [
            "busy",
            "busy.mean",
            "capacity.mean",
            "down.mean",
            "free",
            "failed",
            "wait.count",
        ] {
            let (group, members) = (format!("cell.{measure}"), format!("sum(cell.*.{measure})"));
            same(
                &group,
                run.value(&group).unwrap_or(0.0),
                run.value(&members).unwrap_or(0.0),
            )?;
        }
        Ok(())
    });
}

#[test]
fn nobody_waits_while_a_resource_that_could_serve_them_is_free() {
    for_each_step(|run| {
        let is_free = |id: &ElementId| of(run, *id, "free") >= 1.0;
        for object in run.objects().filter(|object| object.state == ObjectState::InLine) {
            let is_helper = |id: &ElementId| ["operator", "fitter"].contains(&run.model().name(*id));
            let (helpers, mut machines): (Vec<_>, Vec<_>) =
                run.resources_of(object.block).into_iter().partition(is_helper);
            if run.model().element(object.block).spec.label().is_some() {
                let kind = run.fields(&object)[0].1.as_number().unwrap();
                machines.remove(kind as usize - 1);
            }
            if machines.iter().any(is_free) && (helpers.is_empty() || helpers.iter().any(is_free)) {
                return Err(format!("an object waits in {}", run.model().name(object.block)));
            }
        }
        Ok(())
    });
}

#[test]
fn the_shares_of_a_resources_states_total_1() {
    for_each_step(|run| {
        for resource in all(run, Kind::Resource) {
            let shares: Option<Vec<_>> = STATES
                .iter()
                .map(|state| run.measure(resource, &format!("share_{state}")))
                .collect();
            shares.map_or(Ok(()), |shares| {
                same(run.model().name(resource), shares.iter().sum(), 1.0)
            })?;
        }
        Ok(())
    });
}

#[test]
fn a_resources_queue_agrees_with_its_distribution() {
    for_each_step(|run| {
        for resource in all(run, Kind::Resource) {
            let mean: f64 = run
                .distribution(resource, "queue")
                .iter()
                .map(|(length, share)| length * share)
                .sum();
            same(run.model().name(resource), mean, of(run, resource, "queue.mean"))?;
        }
        // One who waits for several members counts once in the group.
        let group = run.value("cell.queue").unwrap();
        let (most, sum) = (
            run.value("max(cell.*.queue)").unwrap(),
            run.value("sum(cell.*.queue)").unwrap(),
        );
        same("the group's queue", group, group.clamp(most, sum))
    });
}
