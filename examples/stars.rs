use vecmorph::prelude::*;

fn main() -> Result<()> {
    let star = Morph::new(vecmorph::builtin::shape("star")?);
    let in_grid = |index: u32| Member::at(32.0 * vec2((index % 300) as f32, (index / 300) as f32));
    let stars = Crowd::new(&star, (0..90_000).map(in_grid));
    App::new("Stars").run(move |tick| {
        let t = 0.5 + 0.5 * tick.seconds().sin();
        stars.update(..300, |_, member| member.parameter = t);
        tick.scene.crowd(&stars).at(tick.input.pointer);
    })
}
