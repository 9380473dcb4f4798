//! The formula language.

use flowgate::formula::Value;
use flowgate::model::Model;

use crate::harness::{Headless, model};

fn scene(formula: &str) -> String {
    format!(r#"(params: {{"x": 3, "d7": 7, "hit points": 9, "odds": [0.5, 0.8], "it": {formula:?}}})"#)
}

#[test]
fn formulas_have_their_values() {
    for (formula, expected) in [
        ("1 + 2 * 3 - 4 / 2", 5.0),
        ("10 - 3 - 2", 5.0),
        ("2 ^ 3 ^ 2", 512.0),
        ("-x ^ 2", -9.0),
        ("12%", 0.12),
        ("50% - 1", -0.5),
        ("7 % x", 1.0),
        ("-7 % x", 2.0),
        ("1e3 + .5", 1000.5),
        ("x > 2 && !(x == 4) || false", 1.0),
        ("x < 2 or not true and x", 0.0),
        ("x >= 3 ? 10 : 20", 10.0),
        ("'a' == 'a' && 'a' != 'b'", 1.0),
        ("odds[1] + [1, 2, 3][x - 1]", 3.8),
        ("`hit points` + `d7`", 16.0),
        ("3D1 + 1", 4.0),
        ("abs(-2) + min(4, x, 5) + max(odds)", 5.8),
        ("floor(-1.5) + ceil(1.2) + round(0.5) + round(1.26, 1)", 2.3),
        (
            "sqrt(16) + log(exp(2)) + log2(8) + log10(100) + log(9, 3) + pow(2, 3)",
            21.0,
        ),
        ("sign(-4) + clamp(9, 0, x) + mod(7, -3)", 0.0),
        ("sin(pi / 2) + cos(0) + tan(0)", 2.0),
        ("sum(1, 2, x) + mean([1, 3])", 8.0),
        (
            "equal(1, 1) + unequal(1, 2) + larger(2, 1) + smaller(1, 2) + largerEq(1, 1) + smallerEq(2, 1)",
            5.0,
        ),
        ("(0.1 + 0.2 == 0.3) + floor(100 * 0.29) + 1 % 0.1", 30.0),
        ("gcd([12, 18], 27) + lcm(2, 3, 4) + factorial(x) + log(e)", 22.0),
        (
            "sum(clamp([1, 5, 9], 2, 6)) + sum(lookup([0, 2], [0, 1], [5, 7]))",
            25.0,
        ),
        ("{'x'} + 1", 4.0),
        ("compare(5, 2) + isInteger(2) + isInteger(2.5)", 2.0),
    ] {
        let model = model(&scene(&format!("0 + ({formula})")));
        let value = Headless::new(&model.scene.text).value("it").unwrap();
        assert!((value - expected).abs() < 1e-12, "{formula} is {value}");
    }
}

#[test]
fn the_first_condition_that_holds_in_a_row_of_them_wins() {
    const ROW: &str = "obj.kind == 'a' ? 1 : obj.kind == 'b' || obj.kind == 'c' ? 2 : obj.kind == 'a' ? 3 \
                       : obj.other == 'z' ? 4 : obj.kind == 'd' ? 5 : obj.kind == 'e' ? 6 : 7";
    for (kind, other, expected) in [
        ("'a'", "'z'", 1.0),
        ("'b'", "'z'", 2.0),
        ("'c'", "'y'", 2.0),
        ("'d'", "'z'", 4.0),
        ("'d'", "'y'", 5.0),
        ("'e'", "'y'", 6.0),
        ("'f'", "'y'", 7.0),
        ("1", "'y'", 7.0),
    ] {
        let scene = format!(
            r#"(blocks: {{
                "come": Source(frequency: 50, set: {{"obj.kind": "{kind}", "obj.other": "{other}"}}),
                "stay": Delay(time: "{ROW}"),
                "go": Sink(),
            }})"#
        );
        Headless::new(&scene)
            .ticks(75)
            .has(&[("go.through_time.max", expected)]);
    }
}

#[test]
fn text_and_truth_keep_their_types() {
    assert_eq!(
        model(&scene("x > 2 ? 'big' : 'small'")).param("it"),
        Some(Value::Text("big".into()))
    );
    assert_eq!(model(&scene("x > 2")).param("it"), Some(Value::Bool(true)));
}

#[test]
fn a_faulty_formula_is_told_how_to_mend() {
    for (formula, words) in [
        ("hitpoints", &["`hit points`"][..]),
        ("d7", &["`d7`", "1d7"]),
        ("exponential(3)", &["mean:", "rate:"]),
        ("lognormal(1, 2)", &["mean:", "mu:"]),
        ("chance(30)", &["between 0 and 1"]),
        ("binomial(3, 1.5)", &["between 0 and 1"]),
        ("triangular(1, 9, 5)", &["min, mode, max"]),
        ("Max(1, 2)", &["`max`"]),
        ("avg(1, 2)", &["`mean`"]),
        ("odds > 0 ? 1 : 2", &["list", "condition"]),
        ("max([])", &["empty"]),
        ("exponential(3, max: 5)", &["mean:"]),
        ("beta(2, 2, min: 3)", &["between min and max"]),
        ("90 s", &["`unit`"]),
        ("x = 2", &["=="]),
        ("NaN", &["NaN"]),
        ("odds[2]", &["count from 0"]),
        ("clamp(1, 2)", &["clamp"]),
        ("(1 + 2", &[")"]),
        ("time", &["param"]),
        ("obj.size", &["object"]),
    ] {
        let problem = Model::from_ron(&scene(formula))
            .err()
            .unwrap_or_else(|| panic!("{formula} loads"))
            .remove(0);
        let message = format!("{} {}", problem.message, problem.help.unwrap_or_default());
        assert!(words.iter().all(|word| message.contains(word)), "{formula}: {message}");
    }
}

#[test]
fn draws_stay_within_their_bounds() {
    for (formula, low, high) in [
        ("2D6 + 1", 3.0, 13.0),
        ("3 * D4", 3.0, 12.0),
        ("randomInt(2, 5)", 2.0, 4.0),
        ("binomial(3, 50%)", 0.0, 3.0),
        ("choice([4, 7, 9], [1, 1, 0])", 4.0, 7.0),
        ("round(normal(mean: 0, sd: 5, min: -1, max: 2))", -1.0, 2.0),
    ] {
        Headless::new(&format!(
            r#"(run: (steps: 500), nodes: {{"draw": Register(formula: "{formula}")}})"#
        ))
        .ticks(500)
        .has(&[("draw.min", low), ("draw.max", high)]);
    }
}

#[test]
fn default_stands_in_for_a_missing_field() {
    Headless::new(
        r#"(blocks: {"arrive": Source(at: [0]), "wait": Delay(time: "default(obj.size, 2)"), "leave": Sink()})"#,
    )
    .ticks(2)
    .has(&[("leave.through_time.mean", 2.0)]);
}
