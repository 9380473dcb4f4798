//! Each feature on servers at load 0.9, beside those servers alone.

use flowgate::engine::{Happening, RunObserver, Simulation};
use flowgate::model::Model;

use crate::timing::{self, Filter, fastest, model, shown};

const STEPS: u64 = 200_000;
const SERVERS: [u32; 3] = [1, 10, 500];

/// What a case adds to the plain scene, or puts in place of a part of it.
#[derive(Clone, Copy)]
struct Parts {
    top: &'static str,
    capacity: &'static str,
    source: &'static str,
    before: &'static str,
    service: &'static str,
    after: &'static str,
}

const PLAIN: Parts = Parts {
    top: "",
    capacity: r#""servers""#,
    source: "",
    before: "",
    service: r#"time: "exponential(mean: servers)""#,
    after: "",
};

const FEATURES: [(&str, Parts); 13] = [
    ("plain", PLAIN),
    (
        "priorities",
        Parts {
            service: r#"time: "exponential(mean: servers)", priority: "D3""#,
            ..PLAIN
        },
    ),
    (
        "patience",
        Parts {
            service: r#"time: "exponential(mean: servers)", patience: "exponential(mean: 10)", timeout_block: "leave""#,
            ..PLAIN
        },
    ),
    (
        "preemption",
        Parts {
            service: r#"time: "exponential(mean: servers)", priority: "D3", preempt: true"#,
            ..PLAIN
        },
    ),
    (
        "shifts",
        Parts {
            top: r#"schedules: {"staff": (every: 20, values: [2, 0, 1], repeat: true)},"#,
            capacity: r#""servers * staff""#,
            ..PLAIN
        },
    ),
    (
        "fields and formulas",
        Parts {
            source: r#"set: {"obj.size": "uniform(0, 2)"}"#,
            service: r#"time: "0.2 * servers + (0.8 * servers) * obj.size""#,
            ..PLAIN
        },
    ),
    (
        "split and join",
        Parts {
            before: r#""split": Split(copy_block: "aside"),"#,
            after: r#""join": Join(count: 2, next_block: "leave"), "aside": Delay(uniform_time: (0, 4), next_block: "join"),"#,
            ..PLAIN
        },
    ),
    (
        "agents",
        Parts {
            top: r#"agents: {"lab": (blocks: {"in": Enter(), "out": Exit(to: "main", next_block: "back")})},"#,
            after: r#""send": Exit(to: "lab", next_block: "in"), "back": Enter(),"#,
            ..PLAIN
        },
    ),
    (
        "measures by kind",
        Parts {
            source: r#"set: {"obj.kind": "D3"}"#,
            service: r#"time: "exponential(mean: servers)", by: "obj.kind""#,
            ..PLAIN
        },
    ),
    (
        "a list of people",
        Parts {
            capacity: r#"1, each: "servers""#,
            ..PLAIN
        },
    ),
    (
        "a list, longest idle first",
        Parts {
            capacity: r#"1, each: "servers""#,
            service: r#"time: "exponential(mean: servers)", pick: LongestIdle"#,
            ..PLAIN
        },
    ),
    (
        "failures by hours worked",
        Parts {
            capacity: r#""servers", failures: (uptime: "exponential(mean: 1000)", downtime: 1, clock: Busy)"#,
            ..PLAIN
        },
    ),
    (
        "a pool that is watched",
        Parts {
            top: r#"nodes: {"cash": Pool(), "worth": Register(formula: "2 * cash")},"#,
            after: r#""pay": Assign(set: {"cash": "cash + 1"}),"#,
            ..PLAIN
        },
    ),
];

const SCRIPTS: [(&str, Parts); 3] = [
    (
        "a draw",
        Parts {
            service: r#"code_time: "hstd.stats.exponential.sample(1)""#,
            ..PLAIN
        },
    ),
    (
        "reads a field",
        Parts {
            source: r#"set: {"obj.size": "uniform(0, 2)"}"#,
            service: r#"code_time: "0.2 + 0.8 * obj.size""#,
            ..PLAIN
        },
    ),
    (
        "writes a field",
        Parts {
            source: r#"set: {"obj.size": "uniform(0, 2)"}"#,
            service: r#"code_time: "obj.seen = true; return obj.size""#,
            ..PLAIN
        },
    ),
];

impl Parts {
    fn simulation(self, servers: u32) -> Simulation {
        let Self {
            top,
            capacity,
            source,
            before,
            service,
            after,
        } = self;
        let text = format!(
            r#"(params: {{"servers": {servers}}}, {top} resources: {{"server": (capacity: {capacity})}}, blocks: {{
                "arrive": Source(frequency: "exponential(rate: 0.9)", {source}), {before}
                "serve": Service(resource: "server", {service}), {after}
                "leave": Sink(),
            }})"#
        );
        Simulation::new(model(&text, Some(STEPS)))
    }

    fn seconds_an_event(self, servers: u32) -> f64 {
        let mut simulation = self.simulation(servers);
        let seconds = fastest(|| timing::run(&mut simulation, 1));
        simulation
            .run_mut()
            .replace_observer(Some(Box::new(Instants::default())));
        timing::run(&mut simulation, 1);
        seconds
            / simulation
                .run_mut()
                .observer_mut::<Instants>()
                .map_or(f64::NAN, |instants| instants.count)
    }

    fn seconds_an_object(self) -> f64 {
        let mut simulation = self.simulation(1);
        let seconds = fastest(|| timing::run(&mut simulation, 1));
        seconds
            / simulation
                .inspect(|run| run.value("objects.created"))
                .unwrap_or(f64::NAN)
    }
}

/// Counts events as the instants at which something happens to an object. Times here are continuous, so none tie.
#[derive(Default)]
struct Instants {
    last: f64,
    count: f64,
}

impl RunObserver for Instants {
    fn see(&mut self, _: &Model, time: f64, _: Happening) {
        self.count += f64::from(std::mem::replace(&mut self.last, time) != time);
    }
}

pub fn all(filter: &Filter) {
    for (name, parts) in FEATURES {
        filter.case("feature", name, || {
            // Plain is timed beside each, since a machine's speed drifts.
            let figures = SERVERS.map(|servers| {
                let [plain, seconds] = [PLAIN, parts].map(|parts| parts.seconds_an_event(servers));
                format!(
                    "{servers:>4}: {} an event, {:.2} times plain",
                    shown(seconds),
                    seconds / plain
                )
            });
            figures.join(";")
        });
    }
    for (name, parts) in SCRIPTS {
        let call = || parts.seconds_an_object() - PLAIN.seconds_an_object();
        filter.case("javascript", name, || format!("{} a call", shown(call())));
    }
}
