//! Many runs: intervals, sweeps, searches and shards.

mod plans;

use std::sync::Arc;

use flowgate::experiment::{Control, Study};
use flowgate::model::Model;
use serde_json::{Value, json};

use crate::command::{Folder, SHOP, number};

/// `x` has a mean of 10 and a standard deviation of 2.
const NORMAL: &str = r#"(
    run: (steps: 1),
    params: {"shift": 0, "draw": "normal(10, 2)"},
    measures: {"x": "draw + shift", "wobble": "(draw - 10) * shift", "same": "draw"},
)"#;

fn normal_study() -> Study {
    Study::new(vec![Arc::new(Model::from_ron(NORMAL).unwrap()).into()])
}

#[test]
fn intervals_cover_the_true_mean_95_times_in_100() {
    let (study, control) = (normal_study(), Control::new(1));
    let covers = |index: &u64| {
        // With five runs, the normal distribution's 1.96 would cover only 88%.
        let findings = Study {
            runs: 5 * index..5 * index + 5,
            ..study.clone()
        }
        .run(&control)
        .unwrap();
        let x = findings.scenarios[0].summary.get("x").unwrap();
        (x.mean().unwrap() - 10.0).abs() <= x.half_width().unwrap()
    };
    let covered = (0..2000).filter(covers).count();
    assert!(
        (1870..=1930).contains(&covered),
        "{covered} is over three standard deviations from 1,900"
    );
}

#[test]
fn cancelling_keeps_the_runs_that_finished() {
    let (study, control) = (
        Study {
            runs: 0..1_000_000_000,
            ..normal_study()
        },
        Control::new(2),
    );
    let mut seen = 0;
    let see = |outcome: &flowgate::experiment::Outcome| {
        assert_eq!(outcome.run, seen);
        seen += 1;
        if seen == 100 {
            control.cancel();
        }
    };
    let findings = study.run_with(&control, see).unwrap();
    assert!(seen >= 100);
    assert_eq!(findings.scenarios[0].summary.runs, seen);
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let folder = Folder::new();
    for command in [
        "run shop.ron --runs 1500",
        "run shop.ron --precision leave.count=3%",
        "sweep shop.ron --vary clerks=1..2 --runs 1100",
        "tune shop.ron --vary gap=0.5..4.0 --target leave.count=4",
    ] {
        let [one, two, seven] = [1, 2, 7].map(|threads| folder.ok(&format!("{command} --json --threads {threads}")));
        assert!(one == two && one == seven, "{command}");
    }
}

#[test]
fn differences_are_paired_run_by_run() {
    let json = Folder::new()
        .write("normal.ron", NORMAL)
        .json("sweep normal.ron --vary shift=0,0.01 --runs 1500");
    let (second, differences) = (&json["scenarios"][1], &json["scenarios"][1]["differences"]);
    assert!(
        number(&second["measures"]["x"]["half_width"]) > 0.09,
        "unpaired, the shift is lost in the noise"
    );
    assert!((number(&differences["x"]["mean"]) - 0.01).abs() < 1e-9 && number(&differences["x"]["half_width"]) < 1e-9);
    assert_eq!(
        (&differences["x"]["n"], &differences["x"]["is_real"]),
        (&json!(1500), &json!(true))
    );
    assert_eq!(differences["same"]["is_real"], false);
    let theory = 1.96 * 0.02 / 1500_f64.sqrt();
    assert!((number(&differences["wobble"]["half_width"]) / theory - 1.0).abs() < 0.1);
}

#[test]
fn precision_stops_at_about_the_runs_that_theory_needs() {
    let folder = Folder::new();
    folder.write("normal.ron", NORMAL);
    for width in ["1%", "0.1"] {
        let json = folder.json(&format!("run normal.ron --precision x={width}"));
        // (1.96 × 2 / 0.1)² is 1,537.
        assert!((1300.0..1800.0).contains(&number(&json["runs"])), "{}", json["runs"]);
        assert!(number(&json["measures"]["x"]["half_width"]) < 0.102);
    }
    let capped = folder.run("run normal.ron --precision x=1% --runs 50");
    assert!(capped.status == 0 && capped.err.contains("not reached in 50 runs"));
}

#[test]
fn tune_tries_all_of_a_small_space() {
    let json = Folder::new().json("tune price.ron --vary price=1..40 --minimize price --require revenue>=83");
    assert_eq!(
        [&json["best"]["params"]["price"], &json["tried"], &json["exhaustive"]],
        [&json!(17), &json!(40), &json!(true)]
    );
}

#[test]
fn tune_searches_a_large_space() {
    let goal = "--minimize (price-617)^2+(cost-42)^2";
    let json = Folder::new().json(&format!(
        "tune price.ron --vary price=1..1000 --vary cost=1..1000 {goal}"
    ));
    assert_eq!(json["best"]["params"], json!({"price": 617, "cost": 42}));
    assert!(number(&json["tried"]) < 1000.0 && json["exhaustive"] == false);
}

#[test]
fn tune_searches_a_continuous_space() {
    let folder = Folder::new();
    for goal in ["--target revenue=86.5", "--maximize price --require revenue<=86.5"] {
        let json = folder.json(&format!("tune price.ron --vary price=1.0..40.0 {goal}"));
        assert!(
            (number(&json["best"]["params"]["price"]) - 17.3).abs() < 0.01,
            "{}",
            json["best"]["params"]
        );
    }
    folder.refuses(
        "tune price.ron --vary price=1.0..4.0 --vary price=1..3 --minimize price",
        "varied twice",
    );
}

#[test]
fn tune_measures_the_winner_on_fresh_runs() {
    let folder = Folder::new();
    folder
        .write("normal.ron", NORMAL)
        .ok("run normal.ron --runs 10 --out all");
    folder.ok("tune normal.ron --vary shift=0..3 --minimize x --runs 5 --out tuned");
    let draws = |name: &str| folder.rows(name).iter().map(|row| row["x"].clone()).collect::<Vec<_>>();
    assert_eq!(draws("tuned/runs.csv"), draws("all/runs.csv")[5..]);
    assert_eq!(folder.rows("tuned/trials.csv").len(), 4);
    folder.ok("run normal.ron --out tuned");
    assert!(!folder.path("tuned/trials.csv").exists());
}

#[test]
fn a_goal_without_its_element_is_shown_a_whole_name() {
    Folder::new().refuses(
        "tune shop.ron --vary clerks=1..2 --minimize through_time",
        "`leave.through_time.mean`",
    );
}

#[test]
fn tune_with_no_winner_names_the_nearest() {
    let (folder, command) = (
        Folder::new(),
        "tune price.ron --vary price=1..40 --minimize price --require revenue>200",
    );
    let done = folder.run(&format!("{command} --json --out out"));
    assert_eq!(
        (done.status, &serde_json::from_str::<Value>(&done.out).unwrap()["best"]),
        (1, &Value::Null)
    );
    assert!(folder.run(command).out.contains("The nearest is price = 40."));
    assert!(!folder.path("out").exists());
}

/// Writes the shards of a command to a folder, and gives their names, last first.
fn shards(from: &Folder, command: &str, count: u64, to: &Folder) -> String {
    let write = |index| {
        to.write(
            &format!("{index}.json"),
            from.ok(&format!("{command} --shard {index}/{count} --json")),
        );
        format!("{index}.json ")
    };
    (1..=count).rev().map(write).collect()
}

#[test]
fn merged_shards_are_the_unsharded_answer() {
    for (command, count) in [
        ("run shop.ron --runs 3 --seed 9 --set gap=1", 5),
        ("run shop.ron --runs 2500", 2),
        ("sweep shop.ron --vary clerks=1..5 --runs 1", 3),
        ("sweep shop.ron --vary clerks=1..3 --runs 2100", 4),
    ] {
        let (here, elsewhere) = (Folder::new(), Folder::new());
        ["shop.ron", "staff.csv"]
            .into_iter()
            .for_each(|name| std::fs::remove_file(elsewhere.path(name)).unwrap());
        let files = shards(&here, command, count, &elsewhere);
        for flags in ["", "--json --out out"] {
            assert!(
                elsewhere.ok(&format!("merge {files} {flags}")) == here.ok(&format!("{command} {flags}")),
                "{command}"
            );
        }
        for name in ["out/summary.csv", "out/runs.csv", "out/series.csv", "out/report.html"] {
            assert!(elsewhere.read(name) == here.read(name), "{command}: {name}");
        }
    }
}

#[test]
fn merge_refuses_what_is_not_one_whole_experiment() {
    let folder = Folder::new();
    shards(&folder, "run shop.ron", 2, &folder);
    folder.refuses("merge 2.json", "missing: 1");
    folder.refuses("merge 1.json 2.json 1.json", "1/2 is repeated");
    folder.refuses("merge 1.json shop.ron", "not a shard");
    let refuses = |shard: &str, words: &str| folder.write("bad.json", shard).refuses("merge 1.json bad.json", words);
    let good = folder.read("2.json");
    assert_eq!(serde_json::from_str::<Value>(&good).unwrap()["format"], 1);
    refuses(&good[..good.len() - 3], "cut off");
    refuses("", "cut off");
    refuses(&good.replacen(r#""format":1"#, r#""format":2"#, 1), "format 2");
    refuses(&good.replacen(env!("CARGO_PKG_VERSION"), "0.0.0", 1), "version 0.0.0");
    refuses(&good.replacen(r#""run":5"#, r#""run":4"#, 1), "out of place");
    refuses(
        &format!("{}]}}", &good[..good.rfind(",\n").unwrap()]),
        "runs are missing",
    );
    refuses(&folder.ok("run shop.ron --json"), "not a shard");
    refuses(&folder.ok("run shop.ron --shard 2/2 --seed 2"), "another --seed");
    refuses(&folder.ok("run shop.ron --shard 2/2 --steps 13"), "other flags");
    refuses(&folder.ok("run shop.ron --shard 2/3"), "another count");
    refuses(
        &folder.ok("sweep shop.ron --vary gap=1,2 --shard 2/2"),
        "other scenarios",
    );
    refuses(
        &folder.write("staff.csv", "1\n").ok("run shop.ron --shard 2/2"),
        "other contents",
    );
    refuses(
        &folder
            .write("shop.ron", SHOP.replace("4%", "5%"))
            .ok("run shop.ron --shard 2/2"),
        "another scene",
    );
    for flags in [
        "--shard 0/2",
        "--shard 3/2",
        "--shard 1/2 --precision leave.count=1%",
        "--shard 1/2 --out out",
    ] {
        folder.refuses(&format!("run shop.ron {flags}"), "--shard");
    }
}
