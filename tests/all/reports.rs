//! The files of `--out` and `--log`.

use crate::command::Folder;

#[test]
fn the_files_agree_with_the_json_and_change_nothing() {
    let (folder, command) = (Folder::new(), "run shop.ron --runs 60 --seed 3");
    let json = folder.json(command);
    assert_eq!(folder.json(&format!("{command} --out a/b --log a/log.csv")), json);
    let (runs, summary) = (folder.rows("a/b/runs.csv"), folder.rows("a/b/summary.csv"));
    assert!(runs.iter().map(|row| row["run"].parse::<u64>().unwrap()).eq(1..=60));
    assert_eq!(summary.len(), json["measures"].as_object().unwrap().len());
    assert!(
        runs.iter()
            .any(|row| row["leave.rare.count"] == "0" && row["leave.rare.through_time.mean"].is_empty())
    );
    for row in summary {
        let (name, statistic) = (&row["measure"], &json["measures"][&row["measure"]]);
        let values: Vec<f64> = runs.iter().filter_map(|run| run[name].parse().ok()).collect();
        assert_eq!(
            (row["mean"].parse().ok(), &values.len().into()),
            (statistic["mean"].as_f64(), &statistic["n"]),
            "{name}"
        );
        let sum = statistic["mean"].as_f64().unwrap_or_default() * values.len() as f64;
        assert!((values.iter().sum::<f64>() - sum).abs() < 1e-6, "{name}");
    }
}

#[test]
fn series_follow_the_charts() {
    let scene = r#"(run: (steps: 4), params: {"mean": 1}, nodes: {"mine": Source(), "gold": Pool()},
        connections: [Flow(from: "mine", to: "gold", formula: "mean")])"#;
    let folder = Folder::new();
    folder
        .write("mine.ron", scene)
        .ok("sweep mine.ron --vary mean=2,3 --out out");
    let rows = folder.rows("out/series.csv");
    assert_eq!(rows.len(), 2 * 5);
    for row in rows {
        let [rate, step, mean] = ["main.mean", "step", "mean"].map(|column| row[column].parse::<f64>().unwrap());
        assert_eq!((row["chart"].as_str(), mean), ("gold", rate * step));
    }
}

#[test]
fn names_stay_text() {
    let scene = r#"(
        title: "</title><script>", about: "<script>", run: (steps: 9, runs: 5, unit: "<script>"),
        params: {"x": 1, "word": "'<script>'"},
        blocks: {
            "a": Source(frequency: "exponential(mean: 1)", label: "<script>"),
            "b": Sink(label: "</text><script>", by: "word"), "c": Sink(),
        },
        nodes: {"stop": End(when: "b.count > 8", label: "<script>")},
        expect: ["word != '<script>'"],
    )"#;
    let folder = Folder::new();
    folder.write("s.ron", scene).write(
        "s.csv",
        "name,x\n=cmd(),-2\n+1+1,1\n-a,1\n@b,1\n<script>,1\n\"a,\"\"b\",1\n",
    );
    for command in [
        "run s.ron",
        "tune s.ron --vary word='<script>','b' --minimize x",
        "sweep s.ron --scenarios s.csv",
    ] {
        let done = folder.run(&format!("{command} --out out"));
        assert_eq!(done.status, 1, "{}", done.err);
        let page = folder.read("out/report.html");
        assert!(
            !page.contains("<script") && page.contains("&lt;script&gt;"),
            "{command}"
        );
        assert!(
            !page.contains("src=") && !page.contains("href=") && !page.contains("NaN"),
            "{command}"
        );
        assert!(page.find("Not as expected").unwrap() < page.find("<section").unwrap());
    }
    for name in ["out/summary.csv", "out/runs.csv", "out/series.csv"] {
        let rows = folder.rows(name);
        let mut labels: Vec<_> = rows.iter().map(|row| row["scenario"].as_str()).collect();
        labels.dedup();
        assert_eq!(labels, ["'=cmd()", "'+1+1", "'-a", "'@b", "<script>", "a,\"b"]);
        assert_eq!(rows[0]["x"], "-2");
    }
}

#[test]
fn an_unusable_place_is_refused_before_the_runs() {
    let folder = Folder::new();
    let endless = "run shop.ron --runs 1e9";
    folder.refuses(&format!("{endless} --out staff.csv"), "not a folder");
    folder.refuses(&format!("{endless} --log nowhere/log.csv"), "cannot write nowhere");
    folder.refuses(&format!("{endless} --log shop.ron"), "also read or written");
    std::fs::create_dir_all(folder.path("out/report.html")).unwrap();
    folder.refuses(&format!("{endless} --out out"), "report.html");
    assert_eq!(folder.path("out").read_dir().unwrap().count(), 1);
}

#[test]
fn a_stopped_run_leaves_the_old_files_and_its_own_log() {
    let folder = Folder::new();
    folder.ok("run price.ron --out out");
    let before = folder.read("out/runs.csv");
    folder.write(
        "bad.ron",
        r#"(blocks: {"a": Source(frequency: 1), "d": Delay(time: "2 - time"), "z": Sink()})"#,
    );
    assert_eq!(folder.run("run bad.ron --out out --log log.csv").status, 3);
    assert_eq!(
        (
            folder.read("out/runs.csv"),
            folder.path("out").read_dir().unwrap().count()
        ),
        (before, 5)
    );
    assert!(folder.read("log.csv").ends_with("r1-3,d,,3,,3,unfinished,1\n"));
}

#[test]
fn the_log_has_every_outcome() {
    // The first is served from 1, and put out from 6 to 7. The second waits until 4.5, and the third finds no room.
    let scene = r#"(
        run: (steps: 9, runs: 2),
        resources: {"clerk": (capacity: 1)},
        blocks: {
            "come": Source(at: [1, 2, 3]),
            "serve": Service(resource: "clerk", time: 20, queue_limit: 1, full_block: "go", patience: 2.5, timeout_block: "go"),
            "go": Sink(),
            "boss": Source(at: [6]),
            "rush": Service(resource: "clerk", time: 1, priority: 1, preempt: true, next_block: "go"),
        },
    )"#;
    let folder = Folder::new();
    folder.write("s.ron", scene).ok("run s.ron --log log.csv");
    let log = folder.read("log.csv");
    assert!(log.starts_with("case,activity,resource,start,end,entered,outcome,run\nr1-1,come,,1,1,1,done,1\n"));
    let expected = |run: u64| {
        [
            "3,serve,clerk,,3,3,balked",
            "2,serve,clerk,,4.5,2,reneged",
            "1,serve,clerk,1,6,1,interrupted",
            "4,rush,clerk,6,7,6,done",
            "1,serve,clerk,7,,6,unfinished",
        ]
        .map(|row| format!("r{run}-{row},{run}"))
    };
    assert_eq!(
        log.lines().filter(|row| row.contains("clerk")).collect::<Vec<_>>(),
        [expected(1), expected(2)].concat()
    );
}

#[test]
fn the_log_gives_the_measured_waits() {
    let folder = Folder::new();
    let json = folder.json("run shop.ron --runs 1 --steps 500 --log log.csv");
    let rows = folder.rows("log.csv");
    let served = rows.iter().filter(|row| row["activity"] == "serve");
    let waits = served.filter_map(|row| Some(row["start"].parse::<f64>().ok()? - row["entered"].parse::<f64>().ok()?));
    assert!((waits.sum::<f64>() - json["measures"]["serve.wait.sum"]["mean"].as_f64().unwrap()).abs() < 1e-6);
}

#[test]
fn a_search_for_the_least_of_a_param_plots_what_its_condition_reads() {
    let folder = Folder::new();
    let said = folder.ok("tune price.ron --vary price=1..9 --minimize price --require revenue>=20 --out found");
    assert!(said.contains("it has the smallest price among those that meet the conditions.\n"));
    assert!(folder.read("found/report.html").contains("Revenue, against price"));
}
