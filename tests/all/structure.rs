//! What `each` and `Copy` promise beyond the values in `tests/cases/structure`.

use flowgate::diagram::{Diagram, Style};
use flowgate::editing::Editor;
use flowgate::model::Model;
use flowgate::scene::{Scene, edit};

use crate::harness::{flowgate, model, run_text};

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
