//! What people type by hand either works, or is told how to write it.

use crate::harness::run_text;

const CLEAN: &str = r#"(run: (steps: 1000), params: {"gap": 2},
    blocks: {"arrive": Source(frequency: "gap * 2"), "toss": SelectOutput(true_chance: 0.5, false_block: "leave"), "leave": Sink()},
    nodes: {"cash": Pool(mode: Automatic, capacity: 3)})"#;

fn with(clean: &str, typed: &str) -> String {
    assert!(CLEAN.contains(clean));
    CLEAN.replace(clean, typed)
}

#[test]
fn harmless_spellings_give_the_same_results() {
    let expected = run_text(CLEAN).stdout;
    for (clean, typed) in [
        ("Sink()", "Sink"),
        ("Sink()", "Sink(())"),
        ("Sink()", "Sink(by: None, record_count: None)"),
        ("capacity: 3", "r#capacity: Some(3u8)"),
        ("Automatic", "Some(Automatic)"),
        ("(steps: 1000)", "Some(Run(steps: Some(0x3e8)))"),
        ("(run", "#![enable(implicit_some)] Scene(run"),
        ("1000", "1e3"),
        ("1000", "1_000"),
        ("\"arrive\"", "arrive"),
        ("Automatic", "\"Automatic\""),
        ("\n", "\r\n"),
        ("(run", "\u{feff}/* a note */ (run"),
        ("3)})", "3,),},)"),
    ] {
        let done = run_text(&with(clean, typed));
        done.exits(0, &[]);
        assert_eq!(done.stdout, expected, "{typed}");
    }
}

#[test]
fn slips_are_told_what_to_write() {
    for (clean, typed, advice) in [
        ("Source(", "source(", "write `Source(…)`"),
        ("SelectOutput", "select_output", "write `SelectOutput(…)`"),
        ("\"gap * 2\"", "'gap * 2'", "straight double quotes"),
        ("\"gap * 2\"", "“gap * 2”", "straight double quotes"),
        ("\"gap * 2\"", "gap * 2", "write \"gap * 2\""),
        (
            "\"gap * 2\"",
            "exponential(mean: gap)",
            "write \"exponential(mean: gap)\"",
        ),
        ("0.5", "50%", "write \"50%\""),
        ("Automatic", "automatic", "did you mean `Automatic`"),
        ("capacity", "capcity", "did you mean `capacity`"),
        ("(run", "# a note\n(run", "starts with `//`"),
    ] {
        run_text(&with(clean, typed)).exits(2, &["scene.ron:", advice]);
    }
}
