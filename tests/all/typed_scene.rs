//! Scenes as Rust values, and what `ron` makes of the files that we write.

use flowgate::engine::Simulation;
use flowgate::examples;
use flowgate::model::Model;
use flowgate::scene::spec::{Definition, Resource, Run, Service, Sink, Source};
use flowgate::scene::{Kind, Scene, write};

use crate::harness::model;

/// Asserts that the `ron` crate reads a text, both as any value and as a scene.
#[track_caller]
pub fn assert_ron_reads(text: &str) {
    assert_eq!(ron::from_str::<ron::Value>(text).err(), None, "{text}");
    assert_eq!(write::options().from_str::<Definition>(text).err(), None, "{text}");
}

fn shop() -> Definition {
    let mut shop = Definition {
        run: Run {
            steps: Some(21.into()),
            seed: Some(u64::MAX),
            ..Run::default()
        },
        ..Definition::default()
    };
    shop.params.push("kind", "'a \\ b'");
    shop.resources.push("clerk", Resource::default());
    let arrive = Source {
        frequency: Some(2.into()),
        ..Source::default()
    };
    let serve = Service {
        resource: Some("clerk".into()),
        time: Some("1 / 2".into()),
        ..Service::default()
    };
    shop.blocks.push("arrive", arrive);
    shop.blocks.push("serve", serve);
    shop.blocks.push("leave", Sink::default());
    shop
}

#[test]
fn a_scene_that_is_built_as_a_value_runs() {
    let text = shop().to_ron();
    assert!(
        text.contains(r#""serve": Service(resource: "clerk", time: "1 / 2"),"#),
        "{text}"
    );
    assert!(text.contains(r#""'a \\ b'""#), "{text}");
    let model = model(&text);
    assert_eq!(model.settings.seed, u64::MAX);
    let mut simulation = Simulation::new(model);
    simulation.advance(21);
    // Arrivals at 2, 4, … 20 each take a half.
    assert_eq!(simulation.inspect(|run| run.value("leave.count")), Some(10.0));
}

#[test]
fn what_ron_writes_by_default_loads() {
    let plain = ron::to_string(&shop()).unwrap();
    assert!(plain.contains("Service((resource:Some("), "{plain}");
    let specs = |text: &str| {
        Vec::from_iter(
            model(text).scene.agents[0]
                .elements
                .iter()
                .map(|element| element.spec.clone()),
        )
    };
    assert_eq!(specs(&plain), specs(&shop().to_ron()));
}

#[test]
fn ron_reads_every_example_as_we_do() {
    for example in examples::ALL {
        let definition: Definition = write::options().from_str(example.text).unwrap();
        let written = definition.to_ron();
        assert_eq!(write::options().from_str(&written), Ok(definition), "{}", example.name);
        let [old, new] = [example.text, &written].map(|text| Scene::parse(text, None).unwrap());
        assert!(old.places().eq(new.places()), "{}", example.name);
        assert!(
            old.places().all(|place| old[place].spec == new[place].spec),
            "{}",
            example.name
        );
    }
}

#[test]
fn every_kind_and_field_has_its_help() {
    for kind in Kind::ALL {
        assert!(kind.help().ends_with('.'), "{kind:?}");
        assert!(kind.fields().all(|field| field.help.ends_with('.')), "{kind:?}");
    }
}

#[test]
fn advice_offers_only_what_would_load() {
    let help_for = |text: &str| {
        let problems = Model::from_ron(text).unwrap_err();
        problems
            .iter()
            .filter_map(|problem| problem.help.clone())
            .collect::<String>()
    };
    let with_block = |block: &str| {
        format!(r#"(resources: {{"desk": ()}}, blocks: {{"arrive": Source(at: [1]), "it": {block}, "leave": Sink()}})"#)
    };
    for (text, offered, not_offered) in [
        (
            with_block(r#"Delay(time: 1, timeout_block: "leave")"#),
            "is for a Service",
            "did you mean",
        ),
        (with_block("Delay(time: 1, tiem: 2)"), "its fields are", "did you mean"),
        (
            with_block("Delay(uniform_time: (1, 2), tiem: 2)"),
            "its fields are",
            "did you mean",
        ),
        (
            with_block(r#"Service(resource: "dsek", time: 1, on_interrupt: keep)"#),
            "`desk`",
            "Keep",
        ),
        (
            with_block(r#"Service(resource: "desk", time: 1, on_interrupt: Keep)"#),
            "is for a Seize",
            "did you mean",
        ),
        (with_block(r#"Delay(time: 1, next_block: "arive")"#), "", "`arrive`"),
        (r#"(agents: {"lab": (titel: "Lab")})"#.into(), "", "`title`"),
    ] {
        let help = help_for(&text);
        assert!(help.contains(offered) && !help.contains(not_offered), "{text}: {help}");
    }
}

#[test]
fn every_fault_of_an_element_is_reported_at_its_place() {
    let text =
        r#"(blocks: {"it": Branch(cases: [(weight: {}, block: 3)], label: 4, colour: 5)}, params: {"a": b, "c": "a"})"#;
    let problems = Scene::parse(text, None).unwrap().problems;
    let places: Vec<_> = problems
        .iter()
        .map(|problem| &text[problem.span.clone().unwrap()])
        .collect();
    assert_eq!(places, ["{}", "3", "4", "colour", "b"]);
}
