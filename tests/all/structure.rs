//! What `each` and `Copy` promise beyond the values in `tests/cases/structure`.

use flowgate::diagram::{Diagram, Style};
use flowgate::editing::{Edit, Editor};
use flowgate::model::Model;
use flowgate::scene::{Directory, Place, Scene, edit};

use crate::harness::{Headless, flowgate, model, run_text};

/// Makes an edit, given the way to find an element by its name.
type Gesture<'a> = &'a dyn Fn(&Editor, &dyn Fn(&str) -> Place) -> Edit;

const SHOP: &str = r#"(
    params: {"lanes": 2},
    agents: {"till": (template: true, params: {"pace": 3}, resources: {"clerk": ()}, blocks: {"pay": Service(resource: "clerk", time: "pace")})},
    blocks: {
        "arrive": Source(frequency: 1),
        "lane": Copy(of: "till", each: "lanes", params: {"pace": 2}, choose: "argmin(lane.*.pay.queue)"),
        "leave": Sink(),
    },
    nodes: {"mine": Source(), "bin": Pool(each: "lanes")},
    connections: [Flow(each: "lanes", from: "mine", to: "bin.{lanes - 1 - each.index}")],
    measures: {"first": "lane.0.pay.count"},
)"#;

#[test]
fn a_fault_in_every_copy_is_reported_once_with_its_member_and_row() {
    let text = r#"(
        tables: {"kinds": (columns: ["name", "stock"], rows: [["a", "gold"], ["b", "glod"], ["c", "glod"]])},
        agents: {"shop": (template: true, params: {"stock": "'gold'"}, nodes: {"sell": Drain()},
                          connections: [Flow(name: "sale", from: "{stock}", to: "sell")])},
        nodes: {"gold": Pool(), "branch": Copy(of: "shop", each: "kinds")},
    )"#;
    let [problem] = &Model::from_ron(text).unwrap_err()[..] else {
        panic!("one fault was expected");
    };
    assert_eq!(&text[problem.span.clone().unwrap()], "\"{stock}\"");
    for words in ["`glod`", "branch.b.sale", "row 2"] {
        assert!(problem.message.contains(words), "{}", problem.message);
    }
}

#[test]
fn a_fault_in_a_template_file_names_that_file_and_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let uses = |file: &str| {
        format!(r#"(agents: {{"part": (template: true, file: "{file}")}}, nodes: {{"it": Copy(of: "part")}})"#)
    };
    let run = |status, words: &[&str]| flowgate(folder.path(), &["run", "scene.ron"]).exits(status, words);
    save("scene.ron", &uses("part.ron"));
    run(2, &["cannot read `part.ron`"]);
    save("part.ron", "(\n\n nodes: {\"cash\": Pool(start: \"nothing\")})");
    run(2, &["part.ron:3:", "it.cash", "scene.ron:1:"]);
    save(
        "part.ron",
        "(\n blocks: {\"in\": Source(at: [1]),\n \"wait\": Delay(time: \"-time\"), \"out\": Sink()})",
    );
    run(3, &["part.ron:3:", "it.wait"]);
    save("part.ron", &uses("./part.ron"));
    run(2, &["holds itself"]);
    save("scene.ron", &uses("../part.ron"));
    run(2, &["in or below"]);
}

#[test]
fn copies_of_copies_are_refused_before_they_fill_the_memory() {
    let level = |name: u32| {
        format!(
            r#""t{name}": (template: true, nodes: {{"in": Copy(of: "t{}", each: 1000)}}),"#,
            name + 1
        )
    };
    let levels: String = (0..10).map(level).collect();
    let text = format!(r#"(agents: {{{levels} "t10": (template: true)}}, nodes: {{"all": Copy(of: "t0")}})"#);
    run_text(&text).exits(2, &["200,000 elements"]);
}

#[test]
fn empty_rows_in_a_circle_are_refused() {
    let text = r#"(blocks: {"in": Source(at: [1]), "a": Delay(each: 0, time: 1), "b": Delay(each: 0, time: 1, next_block: "a")})"#;
    run_text(text).exits(2, &["for ever"]);
}

#[test]
fn a_large_group_lists_its_mean_and_the_members_that_expect_names() {
    let names = model(r#"(nodes: {"plot": Pool(each: 101)}, expect: ["plot.7 == 0"])"#).measure_names();
    let has = |name: &str| names.iter().any(|listed| listed == name);
    assert!(has("plot.*") && has("plot.*.total") && has("plot.7"));
    assert!(!has("plot.8") && !has("plot.7.total"));
}

#[test]
fn the_diagram_draws_what_is_written_once() {
    let scene = Scene::parse(SHOP, None).unwrap();
    let edges = Diagram::of(&scene).edges;
    let solid = edges
        .iter()
        .filter(|edge| matches!(edge.style, Style::Objects | Style::Tokens));
    let ends: Vec<_> = solid
        .map(|edge| edge.ends.map(|end| scene[end].name.as_str()))
        .collect();
    assert_eq!(ends, [["arrive", "lane"], ["lane", "leave"], ["mine", "bin"]]);
}

#[test]
fn renaming_reaches_into_paths_and_braces() {
    for (agent, old) in [(0, "lanes"), (0, "till"), (0, "bin"), (1, "pay"), (1, "pace")] {
        let scene = Scene::parse(SHOP, None).unwrap();
        let renamed = Editor::new(&scene, &Diagram::default())
            .rename(agent, old, "new")
            .unwrap();
        assert_eq!(edit::apply(SHOP, &renamed.changes).unwrap(), SHOP.replace(old, "new"));
    }
}

#[test]
fn formulas_that_would_be_huge_written_out_are_refused() {
    let text =
        r#"(nodes: {"p": Pool(each: 90000), "share": Register(each: 90000, formula: "p.{each.index} / sum(p.*)")})"#;
    run_text(text).exits(2, &["share.0", "20,000,000 characters", "once in a Register"]);
}

/// Takes minutes if the way on is walked from each of the copies.
#[test]
fn a_long_row_of_copies_that_objects_pass_by_loads() {
    let text = r#"(agents: {"feed": (template: true, blocks: {"in": Source(at: [0])})},
        blocks: {"row": Copy(of: "feed", each: 50000), "out": Sink()})"#;
    Headless::new(text).ticks(1).has(&[("out.count", 50000.0)]);
}

#[test]
fn lines_follow_an_element_that_comes_to_be_repeated() {
    const PLAIN: &str = r#"(
    nodes: {"mine": Source(), "bin": Pool(), "use": Drain(mode: Automatic), "log": Pool()},
    connections: [Flow(from: "mine", to: "bin", formula: 3), Flow(from: "bin", to: "use")],
    layout: {"mine": (0, 0), "bin": (200, 0), "use": (400, 0), "log": (400, 200)},
)"#;
    let change = |text: &str, gesture: Gesture| {
        let scene = Scene::parse(text, None).unwrap();
        let place = |name: &str| Directory::of(&scene).element(0, name).unwrap();
        edit::apply(
            text,
            &gesture(&Editor::new(&scene, &Diagram::of(&scene)), &place).changes,
        )
        .unwrap()
    };
    let repeat = |text: &str, name: &str, each: Option<&str>| {
        change(text, &|editor, place| {
            editor.set_each(place(name), each.map(str::to_owned))
        })
    };
    // The inspector sets the field anew at each keystroke.
    let mut text = PLAIN.to_owned();
    for (name, each) in [("bin", "1"), ("bin", "12"), ("use", "1"), ("use", "12")] {
        text = repeat(&text, name, Some(each));
    }
    assert_eq!(repeat(&repeat(&text, "bin", None), "use", None), PLAIN);
    let text = change(&text, &|editor, place| {
        editor.connect(place("bin"), place("log"), true).unwrap()
    });
    // Each bin gets 3 a step, and gives 1 from the second step on. The log follows all twelve.
    let values = [("bin.11", 21.0), ("sum(use.*.total)", 108.0), ("log", 252.0)];
    Headless::new(&text).ticks(10).has(&values);
}

#[test]
fn a_table_that_cannot_name_the_members_is_explained() {
    let with = |each: &str| {
        let table = r#"(columns: ["name", "code"], rows: [["oak", 1], ["elm", ""]])"#;
        run_text(&format!(
            r#"(tables: {{"trees": {table}}}, nodes: {{"plot": Pool(each: "{each}")}})"#
        ))
    };
    with("trees.code").exits(2, &["`code` is empty", "plot"]);
    with("tress").exits(2, &["did you mean `trees`"]);
}
