//! The input is a Machinations diagram in XML.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    if let Ok(imported) = flowgate::import::from_xml(input) {
        flowgate_fuzz::load_and_run(&imported.text);
    }
});
