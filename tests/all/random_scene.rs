//! Seeded random scenes that use every block and node, and that no run stops on.
//!
//! Half of them have no template and no colour, and some ask nothing special of their resources, so that the engine's
//! shortcuts for simple elements are tried too.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Whole and fractional times, so that events often tie.
const TIMES: &[&str] = &["0", "1", "0.5", "D3", "exponential(mean: 0.8)", "uniform(0, 2)"];
const MODES: &[&str] = &["Automatic", "Automatic", "Passive", "Passive", "Enabling"];
const AMOUNTS: &[&str] = &["1", "2", "0.5", "D4", "50%", "3*40%", "1 + dial % 3"];
const SHOP: &str = r#""shop": (template: true,
    blocks: {"in": Source(rate: 0.3), "pay": Assign(set: {"earned": "earned + 1"}), "out": Sink()},
    nodes: {"gift": Source(mode: Enabling)}, connections: [Flow(from: "gift", to: "p2")])"#;
/// What a request may ask beyond its resource. `#` stands for the stage.
const TERMS: &[&str] = &[
    "",
    r#"amount: "D2","#,
    r#"priority: "obj.kind", preempt: true,"#,
    r#"priority: "obj.kind * obj.age","#,
    r##"priority: "-obj.kind", queue_limit: 2, full_block: "#_end","##,
    r##"patience: "D3 - 1", timeout_block: "#_end", within: 1, by: "obj.kind","##,
];
pub const RESOURCES: [&str; 3] = ["steady", "shifts", "fragile"];
pub const POOLS: [&str; 4] = ["p0", "p1", "p2", "p3"];

pub struct RandomScene {
    random: Xoshiro256PlusPlus,
    has_template: bool,
    has_colors: bool,
    /// Whether every request is for one unit, in order of arrival.
    is_fifo: bool,
    blocks: Vec<String>,
    nodes: Vec<String>,
    connections: Vec<String>,
}

impl RandomScene {
    /// The text of a scene. Every object leaves in the end, and all flows have names.
    pub fn text(seed: u64, drain: bool) -> String {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let is_simple = random.random_bool(0.5);
        let mut scene = Self {
            has_template: !is_simple && random.random_bool(0.7),
            has_colors: !is_simple && random.random_bool(0.7),
            is_fifo: is_simple && random.random_bool(0.5),
            random,
            blocks: Vec::new(),
            nodes: Vec::new(),
            connections: Vec::new(),
        };
        scene.process();
        // An economy that is often idle is what lets steps be merged.
        let is_quiet = scene.random.random_bool(0.5);
        scene.economy(if is_quiet { &MODES[2..] } else { MODES }, !is_quiet && !drain);
        if !drain {
            (0..3).for_each(|index| scene.oddity(index));
        }
        let warm_up = if drain { "0" } else { scene.pick(&["0", "7"]) };
        let (whole_steps, on_shrink) = (
            scene.pick(&["false", "false", "true"]),
            scene.pick(&["Finish", "Interrupt"]),
        );
        let agents = if scene.has_template { SHOP } else { "" };
        format!(
            r#"(run: (steps: 60, seed: {seed}, drain: {drain}, warm_up: {warm_up}, whole_steps: {whole_steps}),
schedules: {{"roster": (durations: [4, 2.5, 3], values: [3, 0, 2], repeat: true)}},
resources: {{"steady": (capacity: 3), "shifts": (capacity: "roster + (p0 > 4)", on_shrink: {on_shrink}),
    "fragile": (capacity: 2, failures: (uptime: "D6 + 3", downtime: "uniform(0, 2)")),
    "tool": (capacity: "99 * (roster != 2)", on_shrink: {on_shrink})}},
blocks: {{{}}},
nodes: {{{}}},
connections: [{}],
agents: {{{agents}}})"#,
            scene.blocks.join(",\n"),
            scene.nodes.join(",\n"),
            scene.connections.join(",\n")
        )
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.random_range(0..choices.len())]
    }

    /// One of some choices, of which those that name a colour are left out if the scene has none.
    fn pick_color(&mut self, choices: &[&'static str]) -> &'static str {
        let is_allowed = |choice: &&str| self.has_colors || !(choice.contains("red") || choice.contains("blue"));
        let allowed: Vec<_> = choices.iter().copied().filter(is_allowed).collect();
        self.pick(&allowed)
    }

    fn process(&mut self) {
        let timing = self.pick(&[
            "frequency: 1.5",
            r#"frequency: "exponential(mean: 3)", batch: "D2""#,
            r#"rate: "roster / 3""#,
            r#"poisson_rate: "0.2 + roster / 4""#,
            "at: [0, 0, 9, 30.5, 31, 55]",
        ]);
        self.blocks
            .push(format!(r#""arrive": Source({timing}, set: {{"obj.kind": "D3"}})"#));
        for stage in 0..self.random.random_range(2..7) {
            let blocks = self.stage().replace('#', &format!("b{stage}"));
            // Each stage ends in a block that its ways out can name.
            self.blocks.push(format!(r#"{blocks}, "b{stage}_end": Delay(time: 0)"#));
        }
        self.blocks.push(r#""leave": Sink(by: "obj.kind")"#.into());
    }

    /// A few blocks, in whose names `#` stands for the stage.
    fn stage(&mut self) -> String {
        let (time, resource) = (self.pick(TIMES), self.pick(&RESOURCES));
        let terms = self.pick(if self.is_fifo { &TERMS[..1] } else { TERMS });
        let request = format!(r#"resource: "{resource}", {terms}"#);
        let delay = format!(r##""#_wait": Delay(time: "{time}")"##);
        let service = format!(r##""#_work": Service({request} time: "{time}")"##);
        match self.random.random_range(0..14) {
            0..3 => service,
            12 => format!(
                r##""#": Seize({request}), "#_use": Service(resource: "tool", time: "{time}"),
                "#_give": Release(resource: "{resource}")"##
            ),
            13 => format!(
                r##""#": Split(), "#_again": Split(), {delay}, "#_inner": Join(count: 2), "#_outer": Join(count: 2)"##
            ),
            3 => format!(r##""#": Seize({request}), {delay}, "#_give": Release(resource: "{resource}")"##),
            4 => format!(r##""#": SelectOutput(true_chance: 0.5, false_block: "#_end"), {service}"##),
            5 => {
                format!(r##""#": Branch(cases: [(weight: 1, block: "#_end"), (weight: 2, block: "#_wait")]), {delay}"##)
            }
            6 => format!(r##""#": Split(copies: 2), {delay}, "#_join": Join(count: 3)"##),
            7 => format!(r##""#": Batch(size: "D3", timeout: "D3 - 1"), {service}, "#_open": Unbatch()"##),
            8 => r##""#": Hold(until: "roster >= obj.kind"), "#_pay": Assign(set: {"earned": "earned + 1"})"##.into(),
            9 => format!(
                r##""#": TimeMeasureStart(), {delay}, "#_stop": TimeMeasureEnd(start: "#"), "#_note": Record(value: "obj.age")"##
            ),
            10 => format!(r##""#": Exit(to: "main", next_block: "#_in", latency: "{time}"), "#_in": Enter()"##),
            _ => r##""#": Delay(code_time: "Math.random() * obj.kind")"##.into(),
        }
    }

    fn flow(&mut self, from: &str, to: &str, formula: &str) {
        let name = self.connections.len();
        let shuffle = POOLS.contains(&from) && self.random.random_bool(0.2);
        self.connections.push(format!(
            r#"Flow(from: "{from}", to: "{to}", formula: "{formula}", name: "f{name}", shuffle: {shuffle})"#
        ));
    }

    fn economy(&mut self, modes: &[&'static str], has_player: bool) {
        let color = if self.has_colors { r#"color: "red""# } else { "" };
        self.nodes.push(format!(
            r#""earned": Pool({color}), "bonus": Pool(), "dial": Register(formula: "earned + leave.count")"#
        ));
        self.connections
            .push(r#"Modifier(from: "dial", to: "bonus", formula: "+1/2")"#.into());
        for pool in POOLS {
            let (mode, action) = (
                self.pick(modes),
                self.pick(&["PullAny", "PullAll", "PushAny", "PushAll"]),
            );
            let more = self.pick_color(&["", "capacity: 8", "capacity: 6, overflow: Drain", r#"color: "red""#]);
            self.nodes.push(format!(
                r#""{pool}": Pool(start: 5, mode: {mode}, action: {action}, {more})"#
            ));
        }
        for index in 0..self.random.random_range(3..9) {
            let (name, mode) = (format!("n{index}"), self.pick(modes));
            let (kind, fields) = self.node(&name);
            self.nodes.push(format!(r#""{name}": {kind}(mode: {mode}, {fields})"#));
            let (pool, measure) = (
                self.pick(&POOLS),
                self.pick(&["p1", "dial", "steady.busy", "objects.inside"]),
            );
            let condition = self.pick(&["!=1", "2..6"]);
            self.connections.push(match self.random.random_range(0..4) {
                0 => format!(r#"Trigger(from: "{pool}", to: "{name}")"#),
                1 => format!(r#"ReverseTrigger(from: "{pool}", to: "{name}")"#),
                _ => {
                    format!(r#"Activator(from: "{measure}", to: "{name}", formula: "{condition}")"#)
                }
            });
        }
        self.nodes.push(r#""paid": Milestone(when: "earned > 3")"#.into());
        self.connections.push(r#"Trigger(from: "paid", to: "n1")"#.into());
        if has_player {
            self.nodes.push(
                r#""player": Player(rules: [(when: "p2 < 3", set: {"earned": "earned + 1"}, fire: ["n0", "arrive"])])"#
                    .into(),
            );
            self.nodes.push(r#""rich": End(when: "p3 > 60")"#.into());
        }
    }

    /// Something that must wake an idle economy, or that an economy must wake, but that the laws of a drained run do
    /// not allow for.
    fn oddity(&mut self, index: usize) {
        let read = self.pick_color(&[
            "p1",
            "p0.red",
            "p2.total",
            "n0.fired",
            "bonus",
            "shifts.queue",
            "leave.count",
            "roster",
        ]);
        let (list, text) = match self.random.random_range(0..9 + u32::from(self.has_template)) {
            0 => (&mut self.nodes, r##""#": End(when: "@ > 9")"##),
            1 => (&mut self.nodes, r##""#": Register(formula: "max(#, @)")"##),
            2 => (
                &mut self.connections,
                r#"Activator(from: "@", to: "arrive", formula: "!=2")"#,
            ),
            3 => (
                &mut self.connections,
                r#"Activator(from: "@", to: "n1", formula: "<5")"#,
            ),
            4 => (&mut self.connections, r#"Modifier(from: "@", to: "p3", formula: "=")"#),
            5 => (
                &mut self.connections,
                r#"Modifier(from: "@", to: "p1", formula: "-1/2")"#,
            ),
            6 => (&mut self.connections, r#"Trigger(from: "n2", to: "arrive")"#),
            7 => (
                &mut self.blocks,
                r##""#": Source(rate: "abs(@) % 3"), "#_hold": Hold(until: "@ % 2"), "#_out": Sink()"##,
            ),
            8 => (
                &mut self.blocks,
                r##""#": Source(poisson_rate: 0.1), "#_send": Exit(to: "main", next_block: "n0")"##,
            ),
            _ => (
                &mut self.blocks,
                r##""#": Source(at: [12.5], template: {"template": "shop", "agent_name": "#_shop"}),
                    "#_send": Exit(to: "hash", next_block: "create_agent")"##,
            ),
        };
        list.push(text.replace('#', &format!("odd{index}")).replace('@', read));
    }

    /// Adds the connections of a node, and gives its kind and fields.
    fn node(&mut self, name: &str) -> (&'static str, &'static str) {
        let (from, to, other, amount) = (
            self.pick(&POOLS),
            self.pick(&POOLS),
            self.pick(&POOLS),
            self.pick(AMOUNTS),
        );
        let branches = [["1", "2"], ["30%", "50%"], ["<2", "else"]][self.random.random_range(0..3)];
        let (action, random) = (self.pick(&["", "action: PullAll"]), self.pick(&["", "random: true"]));
        let kind = self.pick(&[
            "Source",
            "Drain",
            "Converter",
            "machine",
            "Trader",
            "Delay",
            "Gate",
            "trigger gate",
        ]);
        if !matches!(kind, "Source" | "trigger gate") {
            self.flow(from, name, amount);
        }
        match kind {
            "Drain" => {}
            "Delay" => self.flow(name, to, "D3 - 1"),
            "Gate" => [to, other]
                .into_iter()
                .zip(branches)
                .for_each(|(to, branch)| self.flow(name, to, branch)),
            "trigger gate" => {
                for (to, branch) in [to, "arrive"].into_iter().zip(branches) {
                    self.connections
                        .push(format!(r#"Trigger(from: "{name}", to: "{to}", formula: "{branch}")"#));
                }
            }
            _ => self.flow(name, to, amount),
        }
        match kind {
            "Source" => (kind, self.pick_color(&["", r#"color: "blue""#])),
            "Delay" => (kind, self.pick(&["", "queue: true"])),
            "Gate" | "trigger gate" => ("Gate", random),
            "Trader" => (kind, ""),
            "machine" => (
                "Converter",
                self.pick(&["slots: 2", r#"time: "D3 - 1""#, "slots: 3, time: 2"]),
            ),
            _ => (kind, action),
        }
    }
}
