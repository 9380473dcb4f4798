//! Dates, weekly schedules and pooled ratios.

use crate::command::Folder;

fn with(scene: &str) -> Folder {
    let folder = Folder::new();
    folder.write("s.ron", scene);
    folder
}

fn mean(folder: &Folder, flags: &str, name: &str) -> f64 {
    folder.json(&format!("run s.ron {flags}"))["measures"][name]["mean"]
        .as_f64()
        .unwrap()
}

#[test]
fn a_week_has_the_hours_that_its_entries_add_up_to() {
    for (week, hours) in [
        (r#"{"Sat-Tue": 1}"#, 96.0),
        (r#"{"monday, Wed - fri 9:00-12:30": 2}"#, 28.0),
        (r#"{"08:00-12:00, 13:00-24:00": 1}"#, 105.0),
        (r#"{"Sun 22:00-06:00": 1, "Mon 05:00-05:00": 1}"#, 32.0),
        (r#"{"": 1}, closed: ["2027-01-08", "2026-12-25", "2027-01-09"]"#, 120.0),
        // The run starts within the first day that is closed, and has 13.5 hours of it left.
        (r#"{"Mon-Sun": 1}, closed: ["2027-01-06"]"#, 154.5),
    ] {
        let folder = with(&format!(
            r#"(run: (start: "2027-01-06 10:30", steps: "1 week", unit: "h"), schedules: {{"rota": (week: {week})}},
            resources: {{"clerk": (capacity: "rota")}}, measures: {{"hours": "clerk.capacity.mean * run.steps"}})"#
        ));
        assert!((mean(&folder, "", "hours") - hours).abs() < 1e-6, "{week}");
    }
}

#[test]
fn a_doubtful_week_is_refused() {
    for (schedule, words) in [
        (r#"week: {"Mon 9-17": 1}"#, "`9-17` is not a span"),
        (r#"week: {"Mon 09:00-25:00": 1}"#, "is not a span"),
        (r#"week: {"Mon": 1}, closed: ["01/02/2027"]"#, "not a date"),
        (r#"week: {"Mon": 1}, every: 5"#, "both `week` and `every`"),
        (r#"every: 1, values: [1], closed: ["2027-01-02"]"#, "a `week`"),
    ] {
        with(&format!(r#"(run: (unit: "h"), schedules: {{"rota": ({schedule})}})"#)).refuses("check s.ron", words);
    }
    with(r#"(schedules: {"rota": (week: {"Mon": 1})})"#).refuses("check s.ron", "`unit` of time");
    with(r#"(measures: {"late": "run.hour > 17"})"#).refuses("check s.ron", "`unit` of time");
}

#[test]
fn with_a_start_the_log_and_the_report_have_dates() {
    let folder = with(
        r#"(run: (start: "2027-01-04 23:00", steps: "3 days", unit: "min"),
        blocks: {"come": Source(at: [30]), "stay": Delay(time: "2730 s"), "go": Sink()})"#,
    );
    folder.ok("run s.ron --log log.csv --out out");
    let stay = &folder.rows("log.csv")[1];
    assert_eq!(
        [&stay["start"], &stay["end"]],
        ["2027-01-04T23:30:00.000", "2027-01-05T00:15:30.000"]
    );
    let page = folder.read("out/report.html");
    assert!(page.contains("Thu 2027-01-07 23:00") && page.contains(">Wed 00:00<"));
}

/// Each run has 1 call or 9, and `answered` of them are answered.
const CALLS: &str = r#"(
    run: (steps: 1, runs: 300),
    params: {"answered": 1, "calls": "choice([1, 9])"},
    measures: {"a": "min(answered, calls)", "b": "calls", "level": "pooled(a, b)"},
    key_figures: ["level"],
)"#;

#[test]
fn a_pooled_ratio_and_its_differences_follow_the_delta_method() {
    let folder = with(CALLS);
    let json = folder.json("sweep s.ron --vary answered=1,3 --out out");
    let rows = folder.rows("out/runs.csv");
    let linearised = |answered: &str| -> Vec<f64> {
        let runs = rows.iter().filter(|row| row["answered"] == answered);
        let parts: Vec<[f64; 2]> = runs
            .map(|row| ["a", "b"].map(|name| row[name].parse().unwrap()))
            .collect();
        let [a, b] = [0, 1].map(|part| parts.iter().map(|parts| parts[part]).sum::<f64>() / 300.0);
        parts.iter().map(|run| a / b + (run[0] - a / b * run[1]) / b).collect()
    };
    let [first, second] = ["1", "3"].map(linearised);
    let differences = second.iter().zip(&first).map(|(own, base)| own - base).collect();
    let found = &json["scenarios"][1];
    for (values, found) in [
        (second, &found["measures"]["level"]),
        (differences, &found["differences"]["level"]),
    ] {
        let mean = values.iter().sum::<f64>() / 300.0;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 299.0;
        // Student's t with 299 degrees of freedom.
        let half_width = 1.967_930 * (variance / 300.0).sqrt();
        assert!((found["mean"].as_f64().unwrap() - mean).abs() < 1e-12);
        assert!((found["half_width"].as_f64().unwrap() - half_width).abs() < 1e-7);
    }
    assert!(found["measures"]["level"]["p50"].is_null() && found["measures"]["level"]["sd"].is_null());
}

#[test]
fn flags_read_a_pooled_ratio_and_later_measures_do_not() {
    // With 3 answered, 40% of all calls are, though 67% are on an average day. With 5 it is 60%.
    let json = with(CALLS).json("tune s.ron --vary answered=1,3,5,7 --minimize answered --require level>0.5");
    assert_eq!(json["best"]["params"]["answered"], 5);
    with(&CALLS.replace(r#"b)"}"#, r#"b)", "more": "2 * level"}"#)).refuses("check s.ron", "is pooled");
    with(&CALLS.replace("pooled(a, b)", "100 * pooled(a, b)")).refuses("check s.ron", "the whole of");
}

#[test]
fn key_figures_head_the_table() {
    let table = with(CALLS).ok("run s.ron");
    assert!(
        table.lines().nth(3).unwrap().trim_start().starts_with("level"),
        "{table}"
    );
    with(&CALLS.replace(r#"["level"]"#, r#"["a + b"]"#)).refuses("check s.ron", "names of measures");
}
