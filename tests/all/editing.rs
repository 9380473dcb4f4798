//! The editor's changes to a scene's text.

use flowgate::app::editing::{Editor, Proposal};
use flowgate::app::{Command, Document, Selected, Workbench, egui};
use flowgate::diagram::{Diagram, Part, Vec2};
use flowgate::engine::Simulation;
use flowgate::examples;
use flowgate::scene::{Directory, Kind, Place, Section};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const SHOP: &str = r#"(
    params: {"gap": 2},
    resources: {"clerk": (capacity: 1)},
    blocks: {
        "arrive": Source(frequency: "gap"), // One by one.
        "serve": Service(resource: "clerk", time: 1),
        "pay": Assign(set: {"cash": "cash + gap"}),
        "leave": Sink(),
    },
    nodes: {"cash": Pool(), "rent": Drain(mode: Automatic)},
    connections: [Flow(from: "cash", to: "rent"), Activator(from: "serve.queue", to: "rent", formula: "<=gap")],
    expect: ["serve.wait.mean < cash"],
    layout: {
        "clerk": (200, -100),
        "arrive": (0, 0),
        "serve": (200, 0),
        "pay": (400, 0),
        "leave": (600, 0),
        "cash": (400, 200),
        "rent": (600, 200),
    },
)
"#;

fn bench(text: &str) -> Workbench {
    Workbench::new(Document::new(text, "test", None), None, || {})
}

fn place(bench: &Workbench, name: &str) -> Place {
    Directory::of(bench.document.scene()).element(0, name).unwrap()
}

fn whole(place: Place) -> Selected {
    Selected::Part(Part::Element(place))
}

fn errors(bench: &Workbench) -> Vec<&str> {
    bench
        .document
        .errors()
        .map(|problem| problem.message.as_str())
        .collect()
}

#[test]
fn moving_one_node_changes_one_line() {
    for example in examples::ALL {
        let mut document = Document::new(example.text, "test", None);
        let (scene, model) = (document.scene().clone(), document.model().unwrap().clone());
        let mut diagram = Diagram::of(&scene);
        diagram.figures[0].center += Vec2::new(30.0, 10.0);
        let edit = Editor::new(&scene, &diagram).moved(&[diagram.figures[0].part], &[]);
        document.change(&edit.changes, None).unwrap();
        assert_eq!(document.text().lines().count(), example.text.lines().count());
        assert_eq!(
            document
                .text()
                .lines()
                .zip(example.text.lines())
                .filter(|(a, b)| a != b)
                .count(),
            1
        );
        assert!(
            std::sync::Arc::ptr_eq(document.model().unwrap(), &model),
            "the run must be left alone"
        );
    }
}

#[test]
fn renaming_updates_every_reference() {
    let mut bench = bench(SHOP);
    for (old, new) in [
        ("gap", "pause"),
        ("cash", "the till"),
        ("serve", "help"),
        ("clerk", "staff"),
    ] {
        bench.edit(None, |editor| editor.rename(0, old, new));
    }
    let in_formulas = SHOP
        .replace("\"cash + ", "\"`the till` + ")
        .replace("< cash", "< `the till`");
    let wanted = in_formulas
        .replace("gap", "pause")
        .replace("cash", "the till")
        .replace("serve", "help");
    assert_eq!(bench.document.text(), wanted.replace("clerk", "staff"));
    assert_eq!(errors(&bench), [""; 0]);
    bench.edit(None, |editor| editor.rename(0, "help", "pay"));
    assert!(
        bench.document.text().contains("\"help\": Service"),
        "a name that is used is refused"
    );
}

#[test]
fn an_edit_never_reroutes_a_block() {
    let mut bench = bench(SHOP);
    let pay = whole(place(&bench, "pay"));
    bench.edit(None, |editor| Ok(editor.delete(&[pay])));
    assert_eq!(errors(&bench), ["objects have nowhere to go from `serve`"]);
    let (serve, leave) = (place(&bench, "serve"), place(&bench, "leave"));
    bench.edit(None, |editor| editor.connect(serve, leave, false));
    assert_eq!(errors(&bench), [""; 0]);

    bench.edit(None, |editor| editor.add(Kind::Delay, Vec2::new(0.0, 400.0), None));
    bench.edit(None, |editor| editor.add(Kind::Sink, Vec2::new(200.0, 400.0), None));
    assert_eq!(errors(&bench), ["objects have nowhere to go from `wait`"]);
    assert!(bench.document.text().contains("// One by one."));
}

#[test]
fn a_link_that_cannot_work_is_refused_with_the_reason() {
    let bench = bench(SHOP);
    let (scene, diagram) = (bench.document.scene(), Diagram::default());
    let reason = |from, to| {
        Editor::new(scene, &diagram)
            .connect(place(&bench, from), place(&bench, to), false)
            .unwrap_err()
    };
    assert!(reason("leave", "serve").contains("sink ends objects"));
    assert!(reason("serve", "arrive").contains("takes none in"));
    assert!(reason("cash", "serve").contains("Tokens are not objects"));
}

#[test]
fn a_duplicate_is_a_model_of_its_own() {
    let mut bench = bench(SHOP);
    bench.run(Command::SelectAll, &egui::Context::default());
    bench.run(Command::Duplicate, &egui::Context::default());
    assert_eq!(errors(&bench), [""; 0]);
    let mut simulation = Simulation::new(bench.document.model().unwrap().clone());
    simulation.advance(21);
    // Arrivals at 2, 4, … 20 each take 1.
    let counts =
        simulation.inspect(|run| ["leave.count", "leave_2.count", "clerk_2.wait.count"].map(|name| run.value(name)));
    assert_eq!(counts, [Some(10.0); 3]);
}

fn random_edit(editor: &Editor, places: &[Place], names: &[String], random: &mut Xoshiro256PlusPlus) -> Proposal {
    let [one, other] = [(); 2].map(|()| random.random_range(0..places.len()));
    let kinds: Vec<_> = Kind::ALL
        .iter()
        .filter(|kind| !matches!(kind.section(), Section::Connections | Section::Bends))
        .collect();
    let (kind, at) = (
        *kinds[random.random_range(0..kinds.len())],
        Vec2::new(random.random(), random.random()) * 900.0,
    );
    match random.random_range(0..9) {
        0 => editor.add(kind, at, None),
        1 => editor.add(kind, at, Some(places[one])),
        2 | 3 => editor.connect(places[one], places[other], random.random()),
        4 => Ok(editor.delete(&[whole(places[one]), whole(places[other])])),
        5 => editor.rename(
            places[one].agent,
            &names[one],
            &format!("ново \"имя\" {}", random.random::<u16>()),
        ),
        6 => editor.paste(&editor.copy(&[places[one], places[other]]).unwrap(), Some(at)),
        7 => Ok(editor.add_agent(at)),
        _ => Ok(editor.tidy()),
    }
}

#[test]
fn random_edits_and_as_many_undos_restore_the_text() {
    for (seed, example) in (0..).zip(examples::ALL.iter().cycle().take(2 * examples::ALL.len())) {
        let original = if seed % 2 == 0 {
            example.text.to_owned()
        } else {
            example.text.replace('\n', "\r\n")
        };
        let (mut bench, mut random) = (bench(&original), Xoshiro256PlusPlus::seed_from_u64(seed));
        let mut versions = vec![original];
        for _ in 0..16 {
            let scene = bench.document.scene().clone();
            let (places, names): (Vec<_>, Vec<_>) = scene
                .places()
                .map(|place| (place, scene[place].name.to_string()))
                .unzip();
            if places.is_empty() {
                break;
            }
            bench.edit(None, |editor| random_edit(editor, &places, &names, &mut random));
            assert!(bench.document.parses(), "seed {seed}");
            assert_eq!(bench.document.scene().problems, [], "seed {seed}");
            versions.push(bench.document.text().to_owned());
            versions.dedup();
        }
        assert!(versions.len() > 4, "seed {seed} made too few edits to show anything");
        for version in versions.iter().rev().skip(1) {
            assert!(bench.document.undo());
            assert_eq!(bench.document.text(), version, "seed {seed}");
        }
        assert!(!bench.document.undo() && !bench.document.is_modified());
        while bench.document.redo() {}
        assert_eq!(Some(bench.document.text()), versions.last().map(String::as_str));
    }
}

#[test]
fn no_two_commands_share_a_key() {
    let keys: Vec<_> = Command::ALL.iter().flat_map(|command| command.shortcuts()).collect();
    assert!(keys.iter().enumerate().all(|(index, key)| !keys[..index].contains(key)));
}

#[test]
fn a_node_that_gets_a_trigger_stops_being_automatic() {
    let mut bench = bench(r#"(nodes: {"roll": Gate(mode: Automatic)})"#);
    let roll = place(&bench, "roll");
    bench.edit(None, |editor| {
        editor.add(Kind::Drain, Vec2::new(300.0, 0.0), Some(roll))
    });
    assert!(
        bench.document.text().contains(r#""drain": Drain()"#),
        "{}",
        bench.document.text()
    );
}

#[test]
fn a_new_resource_goes_to_the_nearest_block_that_lacks_one() {
    let mut bench = bench(
        r#"(blocks: {"far": Service(time: 1), "near": Service(time: 1)}, layout: {"far": (0, 0), "near": (400, 0)})"#,
    );
    bench.edit(None, |editor| {
        editor.add(Kind::Resource, Vec2::new(400.0, -100.0), None)
    });
    let resource = |name| bench.document.scene()[place(&bench, name)].text("resource");
    assert_eq!([resource("far"), resource("near")], [None, Some("staff")]);
}

#[test]
fn a_pasted_note_is_selected() {
    let text = r#"(notes: [(text: "Hello", at: (0, 0))])"#;
    let mut bench = bench(text);
    bench.edit(None, |editor| editor.paste(text, None));
    assert_eq!(
        bench.selection,
        [whole(bench.document.scene().places().nth(1).unwrap())]
    );
}
