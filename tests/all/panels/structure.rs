//! Repeated elements and copies on the canvas.

use egui_kittest::kittest::Queryable;
use flowgate::app::egui::Key;
use flowgate::app::egui::accesskit::Role;

use super::window::*;

/// Plot k gets k + 1 tokens in each step.
const FARM: &str = r#"(
    run: (steps: 10),
    nodes: {"sow": Source(mode: Automatic), "plot": Pool(each: 3)},
    connections: [Flow(each: 3, from: "sow", to: "plot.{each.index}", formula: "each.index + 1")],
    charts: [(formula: "sum(plot.*)", label: "Whole farm", log: true)],
)"#;

/// Every shopper goes to the second lane, where the first is still being served at the end.
const LANES: &str = r#"(
    run: (steps: 10),
    agents: {
        "till": (template: true, resources: {"cashier": ()}, blocks: {"pay": Service(resource: "cashier", time: 99)}),
    },
    blocks: {
        "arrive": Source(frequency: 2),
        "lane": Copy(of: "till", each: 2, choose: 1),
        "leave": Sink(),
    },
)"#;

fn at_end(scene: &str) -> Window {
    let mut window = window(scene);
    press(&mut window, "Run to end");
    until(&mut window, reaches(10));
    window
}

#[test]
fn a_stack_unfolds_and_its_members_are_listed_in_the_order_of_a_measure() {
    let mut window = at_end(FARM);
    press(&mut window, "Unfold plot");
    assert!(shows("plot.0: 10")(&window) && shows("plot.2: 30")(&window));
    press(&mut window, "Fold plot");

    click_on(&mut window, "plot");
    let is_rising =
        |window: &Window| window.get_by_label("plot.0 10").rect().top() < window.get_by_label("plot.2 30").rect().top();
    assert!(shows("3 members")(&window) && is_rising(&window));
    press(&mut window, "Sort from the greatest");
    assert!(!is_rising(&window));
    press(&mut window, "plot.1 20");
    assert!(shows("So far in plot.1")(&window));
}

#[test]
fn charting_all_members_keeps_the_other_charts_as_they_are_written() {
    let mut window = at_end(FARM);
    assert!(shows("Whole farm")(&window));
    click_on(&mut window, "plot");
    press(&mut window, "Chart plot.*");
    assert!(text(&window).contains(r#"label: "Whole farm", log: true), "plot.*"]"#));
    assert_eq!(window.query_all_by_label("3 members").count(), 2);
    press(&mut window, "Switch the scale of plot.*");
    assert!(
        text(&window).contains(r#"(formula: "plot.*", log: true)]"#),
        "{}",
        text(&window)
    );
}

#[test]
fn a_copy_is_one_box_whose_inside_shows_the_member_that_is_picked() {
    let mut window = at_end(LANES);
    assert_eq!(position(&window, "till.pay"), None);
    click_on(&mut window, "lane");
    // Five have come, and four of them wait.
    assert!(shows("2 copies")(&window) && shows("lane.0 0")(&window));
    press(&mut window, "lane.1 4");
    assert_eq!(position(&window, "arrive"), None);
    click_on(&mut window, "cashier");
    assert!(shows("So far in lane.1.cashier")(&window) && shows("80.0%")(&window));

    window.get_by_role_and_label(Role::ComboBox, "Member").click();
    window.run_steps(3);
    press(&mut window, "all together");
    assert!(shows("2 members")(&window) && shows("40.0%")(&window));
    press(&mut window, "Whole scene");
    assert!(position(&window, "arrive").is_some());
}

#[test]
fn what_is_added_inside_a_copy_goes_into_its_template() {
    let mut window = window(LANES);
    click_on(&mut window, "lane");
    keys(&mut window, &[Key::I]);
    press(&mut window, "Pool");
    assert!(document(&window).model().unwrap().find("lane.1.pool").is_some());
    assert!(position(&window, "pool").is_some());
    keys(&mut window, &[Key::U]);
    assert!(position(&window, "lane").is_some());
}

#[test]
fn a_problem_in_a_template_leads_inside_its_copy() {
    let mut window = window(&LANES.replace("time: 99", r#"time: "paec""#));
    window.query_all_by_label_contains("paec").next().unwrap().click();
    window.run_steps(3);
    assert!(position(&window, "pay").is_some() && shows("Waits for a resource")(&window));
}

#[test]
fn a_template_from_another_file_is_watched_but_not_edited() {
    let folder = tempfile::tempdir().unwrap();
    let till = r#"resources: {"cashier": ()}, blocks: {"pay": Service(resource: "cashier", time: 99)}"#;
    let shop = LANES.replace(till, r#"file: "till.ron""#);
    std::fs::write(folder.path().join("till.ron"), format!("({till})")).unwrap();
    std::fs::write(folder.path().join("shop.ron"), &shop).unwrap();
    let mut window = window_on_file(&folder.path().join("shop.ron"), None);
    press(&mut window, "Run to end");
    press(&mut window, "Text");
    click_on(&mut window, "lane");
    press(&mut window, "lane.1 4");
    click_on(&mut window, "cashier");
    assert!(shows("So far in lane.1.cashier")(&window) && shows("80.0%")(&window));
    keys(&mut window, &[Key::Delete]);
    assert!(shows("Open that to edit it")(&window));
    assert_eq!(text(&window), shop);
}
