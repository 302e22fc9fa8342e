//! Shape files of version 0.2.0, each with a sheet of three frames that was drawn before format 2 existed.

use std::path::Path;

use vecmorph::prelude::*;

use crate::support::*;

#[test]
fn old_files_look_as_they_did_and_convert_to_format_1() {
    let folder = Folder::new();
    // Automatic in-betweens may improve, so of those shapes only the ends are compared.
    let (by_index, automatic) = (["gem", "pinwheel"], ["bloom", "eye", "flame", "logo", "ship", "waves"]);
    for name in by_index.into_iter().chain(automatic) {
        let sample = Path::new("tests/format-1").join(name).with_extension("toml");
        let shape = Shape::load(&sample).unwrap();
        let written = shape.to_toml(Path::new(""));
        assert!(written.starts_with("format = 1\n") && Shape::from_toml(&written).unwrap() == shape, "{name}");

        folder.write("old.toml", std::fs::read(&sample).unwrap());
        folder.run("render old.toml --frames 3 --sheet --size 64 -o now.png");
        let [then, now] = [sample.with_extension("png"), folder.path("now.png")].map(|path| read_png(&path));
        assert_eq!(then.size, now.size, "{name}");
        let is_compared =
            |pixel: u32| by_index.contains(&name) || pixel % then.size.x < 64 || pixel / then.size.x >= 64;
        let unlike = differences(&then, &now).zip(0..).filter(|(gap, pixel)| *gap > 24.0 && is_compared(*pixel));
        assert_eq!(unlike.count(), 0, "{name}");
    }
}
