//! Sensitivity, saved experiments, lists that are varied by item, `every`, and searches of large spaces.

use serde_json::json;

use crate::command::{Folder, number};
use crate::random_scene::RandomScene;

/// The spread of `noise` is the same in every scenario, so paired differences are exact.
const PROFIT: &str = r#"(
    run: (steps: 4, runs: 5),
    params: {"price": 20, "cost": 5, "clerks": 3, "share": 0.95, "spare": 0, "word": "'a'", "noise": "normal(0, 1)"},
    resources: {"clerk": (capacity: "clerks")},
    blocks: {"come": Source(frequency: 1), "pick": SelectOutput(condition: "chance(share)", false_block: "go"), "go": Sink()},
    measures: {"profit": "10 * (price - cost) - clerk.capacity + noise", "margin": "price - cost"},
    experiments: {
        "prices": (vary: {"price": "10,30"}, runs: 3, show: ["margin"]),
        "doubts": (sensitivity: "50%", params: ["cost"]),
        "cheapest": (vary: {"price": "1..30"}, minimize: "price", require: ["margin >= 7"]),
    },
)"#;

/// Each of three kinds comes once a step, and stays for its item of `times`.
const KINDS: &str = r#"(
    run: (steps: 5, drain: true),
    params: {"times": [1, 2, 3]},
    blocks: {
        "come": Source(each: 3, frequency: 1, set: {"obj.kind": "each.index"}),
        "stay": Delay(time: "times[obj.kind]"),
        "go": Sink(by: "obj.kind"),
    },
    nodes: {"bin": Pool(each: 3, start: "each.index + 1")},
    measures: {"all_filled": "every(bin.* > 0)", "all_large": "every(bin.* > 1)"},
)"#;

#[test]
fn sensitivity_ranks_the_params_by_their_paired_effects() {
    let folder = Folder::with(PROFIT);
    let json = folder.json("sweep s.ron --sensitivity 10%");
    let bars = json["sensitivity"]["profit"].as_array().unwrap();
    // A capacity moves by a whole unit, and a price by its share although it is whole.
    let wanted = [
        ("price", 18.0, 22.0, 40.0),
        ("cost", 4.5, 5.5, 10.0),
        ("clerks", 2.0, 4.0, 2.0),
    ];
    for (bar, (param, down, up, swing)) in bars.iter().zip(wanted) {
        assert_eq!(bar["param"], param);
        assert_eq!([&bar["down"]["value"], &bar["up"]["value"]].map(number), [down, up]);
        assert!((number(&bar["swing"]) - swing).abs() < 1e-9, "{bar}");
        assert!(number(&bar["up"]["difference"]["half_width"]) < 1e-9, "{bar}");
    }
    let share = bars.iter().find(|bar| bar["param"] == "share").unwrap();
    assert!(share["down"]["value"] == 0.855 && share["up"].is_null());
    let done = folder.run("sweep s.ron --sensitivity 10% --show margin");
    assert!(
        done.out.contains("margin is 15") && done.out.contains("+2"),
        "{}",
        done.out
    );
    for param in ["`share`", "`spare`", "`word`"] {
        assert!(done.err.contains(param), "{}", done.err);
    }
    folder.refuses("sweep s.ron --sensitivity 10", "as in 10%");
    folder.refuses("sweep s.ron --sensitivity 10% --param prise", "`price`");
    folder.refuses(
        "sweep s.ron --sensitivity 10% --param spare",
        "no param that can be moved",
    );
}

#[test]
fn the_shards_of_a_sensitivity_study_merge() {
    let folder = Folder::with(PROFIT);
    for index in 1..=2 {
        let shard = folder.ok(&format!("sweep s.ron --sensitivity 10% --shard {index}/2 --json"));
        folder.write(&format!("{index}.json"), shard);
    }
    assert_eq!(
        folder.ok("merge 1.json 2.json"),
        folder.ok("sweep s.ron --sensitivity 10%")
    );
}

#[test]
fn a_saved_experiment_does_what_its_flags_do() {
    let folder = Folder::with(PROFIT);
    for (saved, flags) in [
        (
            "sweep s.ron --experiment prices",
            "sweep s.ron --vary price=10,30 --runs 3 --show margin",
        ),
        (
            "sweep s.ron --experiment prices --runs 2",
            "sweep s.ron --vary price=10,30 --runs 2 --show margin",
        ),
        (
            "sweep s.ron --experiment doubts",
            "sweep s.ron --sensitivity 50% --param cost",
        ),
    ] {
        assert_eq!(folder.ok(saved), folder.ok(flags));
    }
    let price = |flags: &str| folder.json(&format!("tune s.ron --experiment cheapest {flags}"))["value"].clone();
    assert_eq!([price(""), price("--require price>14")], [12.0, 15.0]);
    folder.ok("check s.ron");
    folder.refuses("sweep s.ron --experiment price", "`prices`");
    folder.refuses("sweep s.ron --experiment cheapest", "flowgate tune");
    folder.refuses("tune s.ron --experiment prices", "flowgate sweep");
}

#[test]
fn check_finds_an_experiment_that_cannot_start() {
    for (experiment, words) in [
        (r#"vary: {"y": "1..2"}"#, "no param `y`"),
        (r#"vary: {"x": "2..1"}"#, "from low to high"),
        (r#"vary: {"x": "1..2"}, minimize: "nothing""#, "`nothing`"),
        (r#"vary: {"x": "1..2"}, require: ["x > 1"]"#, "needs a `minimize`"),
        (r#"vary: {"x": "1..2"}, minimize: "x", maximize: "x""#, "just one of"),
        ("runs: 3", "needs `vary`"),
    ] {
        let folder = Folder::with(&format!(
            r#"(params: {{"x": 1}}, experiments: {{"e": ({experiment})}})"#
        ));
        assert!(folder.refuses("check s.ron", words).contains("s.ron:1:"));
    }
}

#[test]
fn a_list_is_varied_item_by_item() {
    let folder = Folder::with(KINDS);
    let json = folder.json("sweep s.ron --vary times[1]=7,8");
    assert_eq!(json["scenarios"][1]["name"], "times[1] = 8");
    assert_eq!(json["scenarios"][1]["params"], json!({"times": [1, 8, 3]}));
    let json = folder.json("sweep s.ron --vary times[*]=1..2");
    assert_eq!(json["scenarios"].as_array().unwrap().len(), 8);
    assert_eq!(json["scenarios"][6]["params"], json!({"times": [2, 2, 1]}));
    folder.refuses("sweep s.ron --vary times[3]=1..2", "has 3 items");
    folder.refuses("sweep s.ron --vary times[*]=1..2 --vary times[0]=1", "varied twice");
    folder.refuses("sweep s.ron --vary time[*]=1..2", "`times`");
    folder.refuses("sweep price.ron --vary price[*]=1..2", "no items");
}

#[test]
fn every_asks_a_condition_of_each_value_and_member() {
    let holds = |condition: &str| {
        let scene = KINDS.replace("measures:", &format!("expect: [\"{condition}\"], measures:"));
        let done = Folder::with(&scene).run("run s.ron");
        assert!(done.status < 2, "{condition}: {}", done.err);
        done.status == 0
    };
    // The mean of all is 2, and hides the kind that takes 3.
    assert!(holds("go.through_time.mean < 3") && !holds("every(go.*.through_time.mean < 3)"));
    assert!(holds("every(go.*.through_time.mean <= 3 and go.*.count == 5)"));
    assert!(holds(
        "every(go.*.through_time.mean < 2 or not (go.*.through_time.max < 2))"
    ));
    assert!(!holds(
        "every(go.*.through_time.mean < 2 or go.*.through_time.mean > 2)"
    ));
    assert!(holds("every(go.*.through_time.mean == times)"));
    assert!(holds("bin.* > 1") && !holds("every(bin.* > 1)") && holds("every(across(bin.*, 'max') <= 3)"));
    assert!(holds("all_filled and not all_large"));
    let folder = Folder::with(KINDS);
    let tune = "tune s.ron --vary times[0]=1..2 --minimize go.count --require";
    folder.refuses(&format!("{tune} go.*.count>1"), "every(go.*.count > 0)");
    folder.refuses(&format!("{tune} every(go.count>1)"), "only one value");
    folder.refuses(&format!("{tune} every(go.*.cuont>1)"), "`count`");
}

#[test]
fn tune_meets_a_condition_for_each_item() {
    let folder = Folder::with(KINDS);
    let json = folder.json(
        "tune s.ron --vary times[*]=1..40 --maximize sum(times) --require every(go.*.through_time.max<=[7,19,33])",
    );
    assert_eq!(json["best"]["params"], json!({"times": [7, 19, 33]}));
}

#[test]
fn tune_shares_out_a_budget() {
    // The gain of each unit falls, and is the same for all at the optimum, so each gets the square of its weight.
    let folder = Folder::with(
        r#"(params: {"xs": [0, 0, 0, 0, 0, 0]}, measures: {"gain": "sum([1, 2, 3, 4, 5, 6] * sqrt(xs))"})"#,
    );
    let json = folder.json("tune s.ron --vary xs[*]=0..60 --maximize gain --require sum(xs)<=91");
    assert_eq!(json["best"]["params"], json!({"xs": [1, 4, 9, 16, 25, 36]}));
    let json = folder.json("tune s.ron --vary xs[*]=0.0..60.0 --maximize gain --require sum(xs)<=91");
    assert!((90.9..91.001).contains(&number(&json["value"])), "{}", json["value"]);
}

#[test]
fn tune_resolves_a_small_number_in_a_wide_range() {
    let json = Folder::new().json("tune price.ron --vary price=1..1000000000 --minimize abs(price-77)");
    assert_eq!(json["best"]["params"]["price"], 77);
}

#[test]
fn tune_follows_a_curved_valley_and_tries_each_choice() {
    let folder = Folder::with(
        r#"(params: {"x": 0, "y": 0, "k": 0}, measures: {"f": "(1 - x)^2 + 10 * (y - x^2)^2 + abs(k - 4)"})"#,
    );
    let json = folder.json("tune s.ron --vary x=-2.0..2.0 --vary y=-2.0..2.0 --vary k=9,0,7,1,8,4,12,6 --minimize f");
    assert!(number(&json["value"]) < 1e-4, "{}", json["best"]["params"]);
}

#[test]
fn tune_finds_the_newsvendors_orders() {
    // With a price of 4 and a cost of 1, the best order is the demand's third quartile.
    let folder = Folder::with(
        r#"(run: (steps: 1), params: {"orders": [1, 1, 1], "demand": "[uniform(0, 100), uniform(0, 200), uniform(40, 80)]"},
        measures: {"profit": "sum(2 * (orders + demand - abs(orders - demand)) - orders)"})"#,
    );
    let json = folder.json("tune s.ron --vary orders[*]=0.0..300.0 --maximize profit");
    for (order, wanted) in json["best"]["params"]["orders"]
        .as_array()
        .unwrap()
        .iter()
        .zip([75.0, 150.0, 70.0])
    {
        assert!(
            (number(order) / wanted - 1.0).abs() < 0.08,
            "{}",
            json["best"]["params"]
        );
    }
}

#[test]
fn many_noisy_conditions_truly_hold_at_the_winner() {
    // Each mean is half its item, so 11 is the least that exceeds 5.1. At 10, a few runs often seem to.
    let scene = r#"(run: (steps: 8), params: {"xs": [0, 0, 0, 0, 0, 0, 0, 0]}, blocks: {"come": Source(frequency: 1, set: {"obj.k": "step % 8"}),
        "note": Record(value: "xs[obj.k] / 2 + normal(0, 1)", by: "obj.k"), "go": Sink()})"#;
    let json = Folder::with(scene)
        .json("tune s.ron --vary xs[*]=0..40 --minimize sum(xs) --require every(note.*.value.mean>5.1)");
    assert_eq!(json["best"]["params"], json!({"xs": [11, 11, 11, 11, 11, 11, 11, 11]}));
}

#[test]
fn precision_keeps_only_what_is_shown_and_gives_the_same_numbers() {
    let (folder, flags) = (Folder::new(), "--precision serve.wait.mean=20% --show serve.wait.p90");
    let table = folder.ok(&format!("run shop.ron {flags}"));
    assert!(table.contains("serve.wait.p90"), "{table}");
    assert_eq!(table, folder.ok(&format!("run shop.ron {flags} --out out")));
}

/// Files have every measure, so `--out` makes the runs keep them all.
#[test]
fn the_main_table_is_the_same_when_nothing_else_is_kept() {
    let folder = Folder::new();
    let examples = flowgate::examples::ALL.iter().map(|example| example.text.to_owned());
    let random_scenes = (0..20).map(|seed| RandomScene::text(seed, true));
    for text in examples.chain(random_scenes) {
        folder.write("s.ron", &text);
        let command = "run s.ron --runs 2 --steps 60 --warm-up 0";
        let (narrow, whole) = (folder.run(command), folder.run(&format!("{command} --out out")));
        assert!(narrow.out.contains("main measures"), "{}", narrow.err);
        assert_eq!((narrow.status, narrow.out), (whole.status, whole.out), "{text}");
    }
    for command in ["sweep shop.ron --vary clerks=1,2", "sweep shop.ron --sensitivity 50%"] {
        assert_eq!(folder.ok(command), folder.ok(&format!("{command} --out out")));
    }
}

#[test]
fn a_large_sweep_gives_what_its_shard_does() {
    let folder = Folder::new();
    // Its first scenario is stopped, and its lines of `expect` differ between the others.
    let scene = crate::command::SHOP.replace("clerks + extra", "gap / max(gap - 1, 0) > 0 ? 1 + extra : 1");
    folder.write(
        "shop.ron",
        scene.replace("title:", "expect: [\"leave.count < gap\"], title:"),
    );
    let sweep = "sweep shop.ron --vary gap=1..3.1:0.01 --runs 3";
    folder.write("1.json", folder.run(&format!("{sweep} --shard 1/1 --json")).out);
    for flags in ["", "--show leave", "--json", "--out out"] {
        let files =
            || ["summary", "runs", "series"].map(|name| std::fs::read(folder.path(&format!("out/{name}.csv"))).ok());
        let whole = folder.run(&format!("{sweep} {flags}"));
        let whole_files = files();
        let merged = folder.run(&format!("merge 1.json {flags}"));
        assert!(whole.out.len() > 10_000 && whole.out == merged.out, "{flags}");
        assert!(whole_files == files() && whole.status == merged.status, "{flags}");
        assert_eq!(
            whole.err.matches("is false").count(),
            merged.err.matches("is false").count()
        );
    }
}
