#![no_main]
#![expect(dead_code, reason = "the viewer itself is left out")]

#[path = "../../examples/orbits/flight.rs"]
mod flight;
#[path = "../../examples/orbits/kepler.rs"]
mod kepler;
#[path = "../../examples/orbits/scenario.rs"]
mod scenario;
#[path = "../../examples/orbits/system.rs"]
mod system;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(mut system) = scenario::read(&vecmorph::source::Source::new("fuzzed.toml", text)) {
        system.advance(1e6);
        assert!(system.tree().into_iter().all(|(object, _)| system.offset(object, system.first_selected).is_finite()));
    }
});
