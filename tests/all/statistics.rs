//! Statistics across runs: absent measures, intervals, searches, stopped scenarios and series.

use serde_json::{Value, json};

use crate::command::{Folder, number};

/// `prize` is 7 in a share `p` of the runs, and absent in the others.
const PRIZE: &str = r#"(
    run: (steps: 1, runs: 400),
    params: {"p": 0.7, "won": "chance(p)"},
    measures: {"prize": "7 / won"},
    expect: ["prize < 8"],
)"#;

/// A run stops on a negative time if `slack` is below 20, or else with the chance `risk`.
const SLACK: &str = r#"(
    run: (steps: 20, runs: 10),
    params: {"slack": 100, "risk": 0, "is_doomed": "chance(risk)"},
    blocks: {
        "come": Source(rate: 1),
        "stay": Delay(time: "(slack - time - 1000 * is_doomed) * random() / 50"),
        "done": Sink(),
    },
)"#;

fn warns(json: &Value, code: &str) -> bool {
    let warnings = json["warnings"].as_array().unwrap();
    warnings.iter().any(|warning| warning["code"] == code)
}

#[track_caller]
fn json_with_status(folder: &Folder, arguments: &str, status: i32) -> Value {
    let done = folder.run(&format!("{arguments} --json"));
    assert_eq!(done.status, status, "{arguments}: {}", done.err);
    serde_json::from_str(&done.out).unwrap()
}

#[test]
fn a_mean_of_some_runs_says_of_how_many() {
    let folder = Folder::with(PRIZE);
    let json = folder.json("run s.ron");
    let presence = format!("in {} of 400 runs", json["measures"]["prize"]["n"]);
    assert!(warns(&json, "partial"));
    assert!(folder.ok("sweep s.ron --vary p=0.7,0.9 --out out").contains(&presence));
    assert!(folder.read("out/report.html").contains(&presence));
    assert!(!warns(&folder.json("run s.ron --set p=0.99"), "partial"));
}

#[test]
fn a_condition_needs_half_of_the_runs() {
    let folder = Folder::with(PRIZE);
    assert_eq!(folder.run("run s.ron --set p=0.4").status, 1);
    let json = folder.json("tune s.ron --vary p=0.1,0.4,0.6,1 --minimize p --require prize<8");
    assert_eq!(json["best"]["params"]["p"], 0.6);
}

#[test]
fn a_value_of_by_is_0_in_a_scenario_that_never_saw_it() {
    let folder = Folder::with(
        r#"(run: (steps: 10, runs: 3), params: {"ward": 2},
        blocks: {"come": Source(frequency: 1, set: {"obj.ward": "ward"}), "out": Sink(by: "obj.ward")})"#,
    );
    let json = folder.json("sweep s.ron --vary ward=10,2");
    let (first, second) = (&json["scenarios"][0], &json["scenarios"][1]);
    let unseen = &first["measures"]["out.2.count"];
    assert_eq!([&unseen["mean"], &unseen["n"]], [&json!(0), &json!(3)]);
    assert_eq!(number(&second["differences"]["out.2.count"]["mean"]), 10.0);
    assert_eq!(number(&second["differences"]["out.10.count"]["mean"]), -10.0);
    let names: Vec<_> = first["measures"].as_object().unwrap().keys().collect();
    let place = |name: &str| names.iter().position(|known| *known == name).unwrap();
    assert!(place("out.2.count") < place("out.10.count"));

    let done = folder.run("sweep s.ron --vary ward=1..1001 --runs 1");
    assert!(done.status == 3 && done.err.contains("1,000"), "{}", done.err);
}

#[test]
fn a_chance_has_wilsons_interval() {
    let folder = Folder::with(r#"(run: (steps: 1, runs: 30), params: {"x": "chance(1e-12)"}, measures: {"hit": "x"})"#);
    let hit = &folder.json("run s.ron")["measures"]["hit"];
    // With no hits the upper end is z² / (n + z²).
    assert_eq!(hit["low"], 0);
    assert!((number(&hit["high"]) - 3.841_459 / 33.841_459).abs() < 1e-6);
    assert!(folder.ok("run s.ron").contains("(0 to 0.11)"));
    assert_eq!(folder.json("run s.ron --set x=0")["measures"]["hit"]["high"], 0);
}

#[test]
fn spreads_survive_huge_and_tiny_values() {
    let folder = Folder::with(
        r#"(run: (steps: 1, runs: 50), params: {"x": "normal(0, 1)"},
        measures: {"plain": "x", "huge": "x * 1e300", "tiny": "x * 1e-300"})"#,
    );
    let measures = &folder.json("run s.ron")["measures"];
    for column in ["mean", "sd", "half_width"] {
        for (name, scale) in [("huge", 1e300), ("tiny", 1e-300)] {
            let ratio = number(&measures[name][column]) / scale / number(&measures["plain"][column]);
            assert!((ratio - 1.0).abs() < 1e-9, "{name} {column}");
        }
    }
}

#[test]
fn a_percentile_among_equal_runs_is_their_value() {
    let folder = Folder::with(r#"(run: (steps: 1, runs: 60000), measures: {"x": "chance(0.5) ? 0.3 : random()"})"#);
    assert_eq!(folder.json("run s.ron")["measures"]["x"]["p50"], 0.3);
}

#[test]
fn precision_needs_a_thousand_short_runs_and_a_measure() {
    let folder = Folder::with(PRIZE);
    assert_eq!(folder.json("run s.ron --precision prize=50%")["runs"], 1000);
    assert!(warns(
        &folder.json("run s.ron --precision prize=50% --runs 99"),
        "precision"
    ));
    let done = folder.run("run s.ron --set p=0 --precision prize=50%");
    assert!(
        done.status == 2 && done.err.contains("no number of runs"),
        "{}",
        done.err
    );
}

#[test]
fn tune_settles_close_calls_and_spares_clear_ones() {
    // Each point has its own noise, and the peak at 2 stands only a third of a standard deviation above the next.
    let folder = Folder::with(
        r#"(run: (steps: 1), params: {"x": 0, "a": "normal(0, 3)", "b": "normal(0, 3)", "c": "normal(0, 3)"},
        measures: {"gain": "[a - 100, b - 1, c, a - 1][x]"})"#,
    );
    for seed in 1..=10 {
        let json = folder.json(&format!(
            "tune s.ron --vary x=0..3 --maximize gain --seed {seed} --out out"
        ));
        assert_eq!(json["best"]["params"]["x"], 2, "seed {seed}");
        let runs: Vec<u64> = folder
            .rows("out/trials.csv")
            .iter()
            .map(|row| row["runs"].parse().unwrap())
            .collect();
        assert!(runs[0] < runs[2], "{runs:?}");
    }
}

#[test]
fn a_winner_that_fails_on_fresh_runs_gives_way() {
    let folder = Folder::with(
        r#"(run: (steps: 1), params: {"x": 0, "z": "normal(0, 1)"}, measures: {"margin": "z + 100 * x"})"#,
    );
    for seed in 1..=12 {
        let command = format!("tune s.ron --vary x=0,1 --minimize x --require margin>0 --runs 1 --seed {seed}");
        assert!(number(&folder.json(&command)["best"]["measures"]["margin"]["mean"]) > 0.0);
    }
    let json = json_with_status(&folder, "tune s.ron --vary x=0,1 --minimize x --require margin>200", 1);
    assert_eq!(json["nearest"]["params"], json!({"x": 1}));
}

#[test]
fn a_target_out_of_reach_is_warned_of() {
    let is_missed = |target: u32| {
        let json = Folder::new().json(&format!("tune price.ron --vary price=1..20 --target revenue={target}"));
        warns(&json, "missed_target")
    };
    assert!(is_missed(112) && !is_missed(111));
}

#[test]
fn a_stopped_scenario_loses_no_other_results() {
    let folder = Folder::with(SLACK);
    let sound = folder.json("sweep s.ron --vary slack=100,200");
    let faulty = json_with_status(&folder, "sweep s.ron --vary slack=7,100,200 --out out", 3);
    assert!(faulty["scenarios"][0]["error"].is_string() && faulty["scenarios"][0]["measures"].is_null());
    assert_eq!(
        faulty["scenarios"].as_array().unwrap()[1..],
        sound["scenarios"].as_array().unwrap()[..]
    );
    assert_eq!(folder.rows("out/runs.csv").len(), 20);

    let json = folder.json("tune s.ron --vary slack=7,100,200 --minimize slack");
    assert!(json["best"]["params"]["slack"] == 100 && warns(&json, "point_failed"));
}

#[test]
fn a_baseline_that_stops_late_gives_way_also_in_shards() {
    let folder = Folder::with(SLACK);
    folder.write("late.csv", "slack,risk\n100,0.0003\n100,0\n200,0\n");
    folder.write("sound.csv", "slack,risk\n100,0\n200,0\n");
    let command = |seed| format!("sweep s.ron --scenarios late.csv --steps 2 --runs 4000 --seed {seed}");
    let stops_late = |seed: &u32| {
        let message = folder.run(&command(*seed)).err;
        let run = message
            .split("stopped run ")
            .nth(1)
            .and_then(|rest| rest.split(' ').next()?.parse::<u32>().ok());
        run.is_some_and(|run| run > 1024)
    };
    let command = command((1..40).find(stops_late).unwrap());
    let whole = json_with_status(&folder, &command, 3);
    let sound = folder.json(&command.replace("late.csv", "sound.csv"));
    assert_eq!(whole["scenarios"][2], sound["scenarios"][1]);
    for index in 1..=3 {
        folder.write(
            &format!("{index}.json"),
            folder.run(&format!("{command} --shard {index}/3")).out,
        );
    }
    assert_eq!(json_with_status(&folder, "merge .", 3), whole);
}

#[test]
fn a_series_is_of_every_step() {
    // Each stretch of 100 steps holds ten cycles, and ends where the wave is 0.
    let folder = Folder::with(
        r#"(run: (steps: 12000), schedules: {"wave": (durations: [3, 4, 3], values: [0, 5, 0], repeat: true)},
        charts: ["wave", "time % 10"])"#,
    );
    folder.ok("run s.ron --out out");
    let rows = folder.rows("out/series.csv");
    assert_eq!(rows.len(), 2 * 121);
    for row in rows.iter().filter(|row| row["step"] != "0") {
        let [mean, min, max] = ["mean", "min", "max"].map(|column| row[column].parse::<f64>().unwrap());
        let (expected_mean, expected_max) = if row["chart"] == "wave" { (2.0, 5.0) } else { (4.5, 9.0) };
        assert!(
            (mean - expected_mean).abs() < 1e-9 && min == 0.0 && max == expected_max,
            "{row:?}"
        );
    }
}

#[test]
fn flags_that_could_do_nothing_are_refused() {
    let folder = Folder::with(r#"(run: (steps: 5), nodes: {"buy": Source(mode: Interactive)})"#);
    folder.refuses("run s.ron --click buy@6", "after the last step");
    folder.refuses("sweep price.ron --vary price=1,2 --set price=3", "both varied and");
    folder.refuses(
        "tune price.ron --vary price=1,2 --set price=3 --minimize price",
        "both varied and",
    );
}

#[test]
fn a_seed_keeps_all_of_its_digits() {
    let json = Folder::with("(run: (seed: 12_345_678_901_234_567_891))").json("run s.ron");
    assert_eq!(json["seed"], 12_345_678_901_234_567_891_u64);
}

#[test]
fn a_flag_can_name_what_is_kept_only_on_demand() {
    // One object comes in each step and stays for `time_in`, so that many are inside once it has filled.
    let folder = Folder::with(
        r#"(run: (steps: 100), params: {"time_in": 3}, nodes: {"plot": Pool(each: 200, start: "each.index")},
        blocks: {"come": Source(frequency: 1), "stay": Delay(time: "time_in"), "go": Sink()})"#,
    );
    let measures = &folder.json("run s.ron --show stay.inside.p95 --show plot.150")["measures"];
    assert_eq!(
        [&measures["stay.inside.p95"]["mean"], &measures["plot.150"]["mean"]],
        [3, 150]
    );
    let json = folder.json("tune s.ron --vary time_in=1..9 --maximize time_in --require stay.inside.p95<=5");
    assert_eq!(json["best"]["params"]["time_in"], 5);
    folder.ok("run s.ron --precision stay.inside.p50=1% --runs 3");
}

#[test]
fn a_single_unit_is_busy_at_the_percentiles_above_its_idle_share() {
    for (time, expected) in [
        (0.4, [0.0, 0.0, 0.0, 1.0]),
        (2.0, [0.0, 1.0, 1.0, 1.0]),
        (6.0, [1.0; 4]),
    ] {
        let json = Folder::with(&format!(
            r#"(
                run: (steps: 1000, warm_up: 100),
                resources: {{"clerk": ()}},
                blocks: {{"come": Source(frequency: 10), "serve": Service(resource: "clerk", time: {time}), "go": Sink()}},
            )"#
        ))
        .json("run s.ron");
        let percentile = |percent| number(&json["measures"][format!("clerk.busy.p{percent}")]["mean"]);
        assert_eq!([50, 90, 95, 99].map(percentile), expected, "{time}");
    }
}

#[test]
fn the_resource_that_served_an_object_can_be_read_in_an_experiment() {
    let scene = r#"(
        run: (steps: 95, runs: 2),
        resources: {"ann": (), "bob": ()},
        blocks: {
            "come": Source(frequency: 10),
            "serve": Service(resource: ["ann", "bob"], time: 1),
            "go": Sink(by: "obj.resource"),
        },
    )"#;
    let json = Folder::with(scene).json("run s.ron");
    assert_eq!(number(&json["measures"]["go.ann.count"]["mean"]), 9.0);
}
