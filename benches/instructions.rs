//! Counts the instructions that the reference models take: `cargo bench --no-default-features --bench instructions`.
//!
//! Unlike a timing, the count is the same on a busy machine, so it can fail a change that slows the hot path. The usual
//! cause is a call that is no longer inlined; `src/engine/apart.rs` explains. It needs Valgrind.

use std::process::{Command, ExitCode};

struct Case {
    model: &'static str,
    steps: u64,
    /// The instructions of a step on x86-64, when they were last looked at.
    expected: f64,
}

/// How far above its expected count a model may be. Another compiler moves the counts by a few percent.
const TOLERANCE: f64 = 1.08;

const CASES: [Case; 4] = [
    Case {
        model: "mm1",
        steps: 200_000,
        expected: 796.0,
    },
    Case {
        model: "line",
        steps: 20_000,
        expected: 6_085.0,
    },
    Case {
        model: "crowd",
        steps: 200,
        expected: 887_400.0,
    },
    Case {
        model: "economy",
        steps: 5_000,
        expected: 11_735.0,
    },
];

fn instructions(model: &str, steps: u64) -> f64 {
    let counts = tempfile::NamedTempFile::new().expect("there is a folder for temporary files");
    let output = Command::new("valgrind")
        .args(["--tool=cachegrind", "--cache-sim=no"])
        .arg(format!("--cachegrind-out-file={}", counts.path().display()))
        .args([
            env!("CARGO_BIN_EXE_flowgate"),
            "run",
            &format!("benches/speed/scenes/{model}.ron"),
        ])
        .args(["--threads", "1", "--json", "--steps", &steps.to_string()])
        .output()
        .expect("valgrind is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let counts = std::fs::read_to_string(counts.path()).expect("valgrind wrote its counts");
    let total = counts
        .lines()
        .find_map(|line| line.strip_prefix("summary: ")?.parse().ok());
    total.expect("the counts have a summary")
}

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for Case { model, steps, expected } in CASES {
        // The difference between two lengths leaves out loading and reporting.
        let count = (instructions(model, 2 * steps) - instructions(model, steps)) / steps as f64;
        println!(
            "{model:<8} {count:>8.0} instructions a step, {:.2} of the expected",
            count / expected
        );
        if cfg!(target_arch = "x86_64") && count > TOLERANCE * expected {
            status = ExitCode::FAILURE;
        }
    }
    status
}
