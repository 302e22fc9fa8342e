use vecmorph::prelude::*;

fn main() -> Result<()> {
    let mut app = App::new("Blob");
    let blob = app.load_shape("shapes/heart.toml")?;
    app.run(move |tick| {
        let t = 0.5 + 0.5 * tick.seconds().sin();
        tick.scene.draw(&blob).at(tick.input.pointer).scale(8.0).morph(t);
    })
}
