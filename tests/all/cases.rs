//! Runs the scenes of `tests/cases` through the binary. Each says in comments what must hold:
//!
//! ```text
//! // run --steps 6                         a call: the command and its flags
//! // = top 20 +- 0.5                       a measure's mean across runs
//! // = top:min 2                           another column
//! // = /process_data/counts/leave 10       any value in the JSON
//! // warns overload                        a warning is raised; with `quiet`, it is not
//! // exits 2 "nurse" ":7:"                 the status, and words on standard error
//! ```

use std::path::Path;

use serde_json::Value;

use crate::harness::{files_in, flowgate, in_repository};

/// A call of the binary, and the claims about it. Each is a list of words.
struct Call {
    command: Vec<String>,
    claims: Vec<Vec<String>>,
}

fn calls(text: &str) -> Vec<Call> {
    let mut calls = Vec::new();
    for line in text
        .trim_start_matches('\u{feff}')
        .lines()
        .filter_map(|line| line.strip_prefix("// "))
    {
        let words = || shlex::split(line).unwrap();
        match line.split(' ').next() {
            Some("run" | "check" | "sweep" | "tune") => calls.push(Call {
                command: words(),
                claims: Vec::new(),
            }),
            Some("=" | "warns" | "quiet" | "exits") => calls.last_mut().unwrap().claims.push(words()),
            _ => {}
        }
    }
    calls
}

fn look_up<'a>(result: &'a Value, name: &str) -> Option<&'a Value> {
    if name.starts_with('/') {
        return result.pointer(name);
    }
    let (name, column) = name.split_once(':').unwrap_or((name, "mean"));
    Some(&result["measures"].get(name)?[column])
}

fn agrees(got: &Value, want: &Value, tolerance: f64) -> bool {
    match (got.as_f64().zip(want.as_f64()), got.as_array().zip(want.as_array())) {
        (Some((got, want)), _) => (got - want).abs() <= tolerance.max(1e-12 * want.abs()),
        (_, Some((got, want))) => got.len() == want.len() && got.iter().zip(want).all(|(a, b)| agrees(a, b, tolerance)),
        _ => got == want,
    }
}

fn faults(scene: &Path, call: &Call) -> Vec<String> {
    let name = scene.file_name().unwrap().to_str().unwrap();
    let mut arguments = call.command.clone();
    arguments.insert(1, name.into());
    arguments.extend((call.command[0] != "check").then(|| "--json".into()));
    let done = flowgate(scene.parent().unwrap(), &arguments);
    let status = call
        .claims
        .iter()
        .find(|claim| claim[0] == "exits")
        .map_or(0, |claim| claim[1].parse().unwrap());
    if done.status != Some(status) {
        return vec![format!(
            "the status is {:?}, not {status}: {}",
            done.status, done.stderr
        )];
    }
    let (message, result) = (
        done.stderr.replace(name, ""),
        serde_json::from_str(&done.stdout).unwrap_or(Value::Null),
    );
    let fault = |claim: &Vec<String>| match claim[0].as_str() {
        "exits" => claim[2..]
            .iter()
            .find(|word| !message.contains(*word))
            .map(|word| format!("no {word:?} in {message}")),
        "=" => {
            let (got, want) = (look_up(&result, &claim[1]), serde_json::from_str(&claim[2]).unwrap());
            let tolerance = claim.get(4).map_or(1e-7, |number| number.parse().unwrap());
            (!got.is_some_and(|got| agrees(got, &want, tolerance)))
                .then(|| format!("{} is {got:?}, not {want}", claim[1]))
        }
        verb => {
            let is_raised = result["warnings"]
                .as_array()
                .unwrap()
                .iter()
                .any(|warning| warning["code"] == claim[1]);
            (is_raised != (verb == "warns")).then(|| format!("`{verb} {}` is false", claim[1]))
        }
    };
    call.claims.iter().filter_map(fault).collect()
}

fn holds(folder: &str) {
    let scenes = files_in(&in_repository("tests/cases").join(folder), "ron");
    assert!(!scenes.is_empty());
    let mut found = Vec::new();
    for scene in scenes {
        let calls = calls(&std::fs::read_to_string(&scene).unwrap());
        assert!(!calls.is_empty(), "{} states nothing to check", scene.display());
        for call in calls {
            let place = format!("{}: {}", scene.display(), call.command.join(" "));
            found.extend(
                faults(&scene, &call)
                    .into_iter()
                    .map(|fault| format!("{place}: {fault}")),
            );
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

macro_rules! folders {
    ($($folder:ident)*) => {$(
        #[test]
        fn $folder() {
            holds(stringify!($folder));
        }
    )*};
}

folders!(blocks corners corrections economy experiments gates input operations published resources structure);

#[test]
fn false_claims_are_noticed() {
    let scene = in_repository("tests/cases/corners/run_defaults.ron");
    let text =
        "// run\n// = run.steps 99 +- 0.5\n// = nothing null\n// warns overload\n// exits 0 word\n// run\n// exits 2";
    assert_eq!(
        calls(text)
            .iter()
            .map(|call| faults(&scene, call).len())
            .collect::<Vec<_>>(),
        [4, 1]
    );
}
