//! Exit statuses, the examples, and CSV files as spreadsheets save them.

use serde_json::json;

use crate::command::{Folder, PRICE};

#[test]
fn a_false_expectation_gives_status_1_and_still_prints() {
    let folder = Folder::new();
    folder.write(
        "s.ron",
        PRICE.replace("measures:", r#"expect: ["revenue >= 10"], measures:"#),
    );
    assert_eq!(folder.json("run s.ron --set price=2")["expect"][0]["holds"], true);
    folder.write("1.json", folder.ok("run s.ron --shard 1/1"));
    for command in ["run s.ron", "sweep s.ron --vary price=3,1", "merge 1.json"] {
        let done = folder.run(command);
        assert!(
            done.status == 1 && done.out.contains("revenue") && done.err.contains("revenue is 5"),
            "{}",
            done.err
        );
    }
}

#[test]
fn bad_files_and_flags_give_status_2() {
    let folder = Folder::new();
    folder.refuses("run nothing.ron", "cannot read nothing.ron");
    folder.refuses("run shop.ron --set clerk_s=2", "`clerks`");
    folder.refuses("run shop.ron --runs 0", "`runs`");
    folder.refuses("sweep shop.ron --vary gap=1.0..2.0", "needs a step");
    folder.refuses("tune shop.ron --vary gap=1..2", "--minimize");
    let message = folder
        .write("s.ron", "(\n  blocks: {\"a\": Sinc()},\n)")
        .refuses("check s.ron", "s.ron:2:");
    assert!(!message.contains('\x1b'), "a pipe gets no colours");
}

#[test]
fn slips_on_the_command_line_are_named() {
    let folder = Folder::new();
    folder.refuses("swep shop.ron --vary gap=1..2", "`sweep`");
    folder.refuses("run shop", "`shop.ron`");
    folder.refuses("run clinic.ron", "`flowgate examples clinic`");
    folder.refuses("sweep price.ron --vary price=2-4", "2..4");
    folder.refuses("import shop.ron -o new.ron", "a scene already");
    assert!(folder.ok("help run").contains("--runs"));
    assert_eq!(
        folder.json("sweep price.ron --vary price=-2,1e-3 --vary cost=1e-3")["scenarios"][0]["params"]["price"],
        -2
    );
    let warning = folder.run("run shop.ron --show serv").err;
    assert!(
        warning.contains("no measure `serv`") && warning.contains("`serve`"),
        "{warning}"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_not() {
    let folder = Folder::new();
    for command in ["run price.ron", "run price.ron --shard 1/1"] {
        let full = folder
            .command(command)
            .stdout(std::fs::File::create("/dev/full").unwrap())
            .output()
            .unwrap();
        assert!(full.status.code() == Some(2) && String::from_utf8_lossy(&full.stderr).contains("cannot write"));
    }
    let (_, writer) = std::io::pipe().unwrap();
    let closed = folder.command("run price.ron").stdout(writer).output().unwrap();
    assert_eq!((closed.status.code(), closed.stderr), (Some(0), vec![]));
}

#[test]
fn examples_are_listed_and_copied_but_replace_nothing() {
    let folder = Folder::new();
    let list = folder.ok("examples");
    assert!(list.lines().count() == flowgate::examples::ALL.len() && list.contains("Walk-in clinic"));
    folder.ok("examples clinic");
    assert_eq!(folder.read("clinic.ron"), include_str!("../../scenes/clinic.ron"));
    folder.refuses("examples clinic -o price.ron", "--force");
    assert_eq!(folder.read("price.ron"), PRICE);
    folder.ok("examples clinic -o price.ron --force");
    assert_eq!(folder.read("price.ron"), folder.read("clinic.ron"));
    folder.refuses("examples clinik", "`clinic`");
}

#[test]
fn scenarios_are_read_as_spreadsheets_save_them() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let files = [
        "name,price,cost\n#1,1.5,\ncafé,1200,2\n".into(),
        "\u{feff}Plans, 2024;;\r\n\r\nName;PRICE;cost\r\n#1;1,5;\r\n;;\r\ncafé;1 200;2\r\n".into(),
        "sep=,\n# a comment, with commas\n\"name\", price ,cost,\n#1,150%,,\n# another\ncafé,\"1,200.00\",2,".into(),
        "```csv\nname,price,cost\n#1,1.5,\ncafé,1200,2\n```\n".into(),
        utf16("\u{feff}name\tprice\tcost\r\n#1\t1.5\t\r\ncafé\t1.2E+03\t2\r\n"),
    ];
    for file in files {
        let json = Folder::new()
            .write("s.csv", &file)
            .json("sweep price.ron --scenarios s.csv");
        let read = json["scenarios"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| json!([one["name"], one["params"]]));
        let expected = [
            json!(["#1", {"price": 1.5, "cost": 0}]),
            json!(["café", {"price": 1200, "cost": 2}]),
        ];
        assert_eq!(read.collect::<Vec<_>>(), expected, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn doubtful_scenarios_get_a_message() {
    for (file, words) in [
        ("name,prise\na,1\n", "`price`"),
        ("name,price\r\n\r\na,\"1,200\"\r\n", "on line 3"),
        ("name,price\na,1,5\n", "more cells"),
        ("name,price\na,1\nb,2\nTotal,3\n", "line 4 looks like a total"),
        ("name,price\na,1\n#b,2\n", "line 3 starts with `#`"),
        ("price,Price\n1,2\n", "two columns"),
        ("name,price\n", "0 rows"),
        (
            "name,price\na,1\nb,3\nAverage,2\n",
            "line 4 looks like a total or an average",
        ),
        ("name,price\na,1\n\nb,2 +\n", "s.csv, line 4"),
    ] {
        Folder::new()
            .write("s.csv", file)
            .refuses("sweep price.ron --scenarios s.csv", words);
    }
}

fn with_schedule(file: &str, column: &str) -> Folder {
    let scene = format!(
        r#"(run: (steps: 4), schedules: {{"s": (every: 2, file: "t.csv", {column})}}, nodes: {{"r": Register(formula: "s")}})"#
    );
    let folder = Folder::new();
    folder.write("s.ron", scene).write("t.csv", file);
    folder
}

#[test]
fn schedules_are_read_as_spreadsheets_save_them() {
    for (file, column) in [
        ("0.5\n2\n7", ""),
        ("Rates 2024\n\nrate\n0.5\n2\n7\n\n", ""),
        ("hour,rate\n08:00,0.5\n09:00,2\n10:00,7\n,\nTaken from the till,\n", ""),
        ("hour,rate\n08:00,0.5\n\n09:00,2\n10:00,7\n", ""),
        ("# exported, 2024\nhour,rate\n08:00,0.5\n09:00,2\n10:00,7\n", ""),
        (
            "\u{feff}Montag;;\r\nhour;Rate;staff\r\n8;0,5;1\r\n9;2;1\r\n10;7,0;1\r\n;;\r\n",
            r#"column: "rate""#,
        ),
        ("hour\trate\n8\t50%\n9\t2\n10\t7\n", r#"column: "rate""#),
    ] {
        let json = with_schedule(file, column).json("run s.ron");
        let read = ["r.min", "r"].map(|name| json["measures"][name]["mean"].as_f64());
        assert_eq!(read, [Some(0.5), Some(7.0)], "{file}");
    }
}

#[test]
fn doubtful_schedules_get_a_message_without_their_contents() {
    for (file, column, words) in [
        ("secret,b\n1,2\n", "", "several columns"),
        ("secret\n1\n", r#"column: "rate""#, "no column `rate`"),
        ("rate\r\n1\r\nsecret\r\n2\r\n", "", "line 3 has no number"),
        ("secret\r\n1\r\n\r\n2\r\n", "", "line 3 is blank"),
        ("1\n2\n\"\"\n3\n", "", "line 3 is blank"),
        ("rate\n1\n#N/A\n2\n", "", "line 3 starts with `#`"),
        ("secret\nNaN\n2\n", "", "line 2 could be a heading"),
        ("rate\nsecret 0.5\n2\n", r#"column: "rate""#, "line 2 has no number"),
        ("secret\n\n20\n30\n", "", "line 2 is blank"),
        ("rate\n1\n  \n2\n", "", "line 3 is blank"),
        ("day,secret\nMon,\nTue,20\n", "", "line 2 has no number"),
        ("Mon,\nTue,20\n", "", "line 1 has no number"),
        ("day,secret\nMon,closed\nTue,20\n", "", "line 2 could be a heading"),
        ("day,rate\nMon,10\nTue,\n", r#"column: "rate""#, "line 3 has no number"),
        (
            "secret,rate\na,1\nb,3\nMEAN,2\n",
            "",
            "line 4 looks like a total or an average",
        ),
        ("secret;rate\na;1.500\n", "", "could group thousands"),
        ("secret,rate\na,1\nTotal,1\n", "", "line 3 looks like a total"),
    ] {
        assert!(
            !with_schedule(file, column)
                .refuses("run s.ron", words)
                .contains("secret"),
            "{file}"
        );
    }
}
