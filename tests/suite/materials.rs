//! Users' WGSL as fills, with its uniforms and textures.

use vecmorph::app::{Options, Order, Script};
use vecmorph::builtin::{self, MATERIALS};
use vecmorph::prelude::*;
use vecmorph::render::{Image, Offscreen};
use vecmorph::wgpu;

use crate::support::*;

const SQUARE: &str = "path = 'M0 0H40V40H0Z'\nfill = '#204060'";

fn wgsl(declarations: &str, color: &str) -> String {
    format!("{declarations}\nfn material(surface: Surface) -> vec4f {{\n  return vec4f({color});\n}}")
}

fn material(declarations: &str, color: &str) -> Material {
    Material::from_wgsl(&wgsl(declarations, color)).unwrap()
}

fn on_gpu(draw: impl FnOnce(&mut Scene)) -> Image {
    let mut scene = Scene::new();
    draw(&mut scene);
    Offscreen::new(&GPU, [SIDE; 2]).unwrap().render(&scene).unwrap()
}

/// `wanted` is in shares of the full value.
#[track_caller]
fn assert_pixel(image: &Image, [x, y]: [u32; 2], wanted: [f32; 4]) {
    let got = image.pixel(x, y);
    assert!(
        got.iter().zip(wanted).all(|(got, wanted)| (f32::from(*got) - 255.0 * wanted).abs() < 2.6),
        "{got:?} is not {wanted:?}"
    );
}

#[test]
fn a_material_sees_its_place_its_paint_and_the_moment() {
    let square = through(&[SQUARE, SQUARE]);
    for (color, wanted) in [
        ("surface.position / 40.0, surface.parameter, 1.0", [0.25, 0.5, 0.75, 1.0]),
        ("surface.uv, surface.time, 1.0", [0.25, 0.5, 0.4, 1.0]),
        ("0.5 + 0.5 * surface.centered, surface.level, 1.0", [0.25, 0.5, 0.2, 1.0]),
        ("surface.pixel / surface.size, surface.pointer.x, 1.0", [0.25, 0.25, 0.4875, 1.0]),
        ("2.0 * surface.color, 0.5", [0.25, 0.5, 0.75, 0.5]),
    ] {
        let image = on_gpu(|scene| {
            (scene.moment.time, scene.moment.level, scene.moment.pointer) = (0.4, 0.2, vec2(0.5, 0.5));
            scene.set_material(material("", color));
            scene.draw(&square).at([20.5, 20.5]).stretch(2.0, 1.0).morph(0.75);
        });
        assert_pixel(&image, [40, 40], wanted);
    }
}

#[test]
fn it_fills_until_it_is_cleared_and_spares_the_border_of_a_fill() {
    let (bordered, red) =
        (through(&[&format!("{SQUARE}\nborder = 'blue'\nborder_width = 6")]), material("", "1.0, 0.0, 0.0, 1.0"));
    let image = on_gpu(|scene| {
        scene.draw(&bordered).at([5.0, 5.0]);
        scene.set_material(&red);
        scene.draw(&bordered).at([55.0, 5.0]);
        scene.start_hud();
        scene.line([0.0, 80.0], [40.0, 80.0]).width(9.0);
        scene.polygon([[50.0, 60.0], [90.0, 60.0], [70.0, 100.0]], Color::WHITE).fade(0.5);
        scene.clear_material();
        scene.draw(&bordered).at([105.0, 5.0]);
    });
    let seen = [[25, 25], [75, 25], [55, 25], [20, 80], [70, 70], [125, 25]];
    let seen = seen.map(|[x, y]| Color::from(image.pixel(x, y)).to_string());
    assert_eq!(seen, ["#204060", "#ff0000", "#0000ff", "#ff0000", "#ff000080", "#204060"]);
}

#[test]
fn a_groups_material_moves_with_it_follows_parameters_and_goes_through_layers() {
    let (inner, outer) = (wgsl("var<uniform> glow: f32;", "surface.uv, glow, 1.0"), wgsl("", "0.0, 1.0, 0.0, 0.0"));
    let shape = morph(&format!(
        "material = '''{outer}'''\nparameters = {{ glow = 0.25 }}
        [[group]]\nid = 'hole'\nhidden = true\npath = 'M0 0H90V160H0Z'\nfill = 'white'
        [[group]]\nid = 'arm'\nposition = [100, 20]\nrotation = 90\nclip = 'hole'\nopacity = 0.6\nmaterial = '''{inner}'''\n{SQUARE}
        [[group]]\nparent = 'arm'\n{SQUARE}
        [[group]]\nclip = 'hole'\n{SQUARE}"
    ));
    let mut pose = Pose::new(&shape);
    pose.jump("glow", 1.0).unwrap();
    let image = on_gpu(|scene| {
        scene.draw(&shape).at([0.5, 0.5]);
        scene.draw(&pose).at([0.5, 80.5]);
    });
    assert_pixel(&image, [80, 30], [0.25, 0.5, 0.25, 0.6]);
    assert_pixel(&image, [80, 110], [0.25, 0.5, 1.0, 0.6]);
    assert_eq!([image.pixel(95, 30)[3], image.pixel(20, 20)[3]], [0, 0]);
    assert_eq!(&Shape::from_toml(&shape.shape().to_toml("".as_ref())).unwrap(), shape.shape());
}

#[test]
fn a_crowd_with_a_material_is_its_members_and_stays_on_the_gpu() {
    let star = Morph::new(builtin::shape("star").unwrap());
    let members = [0.0, 1.0, 2.0].map(|n| Member::at([30.0 + 50.0 * n, 80.0]).scale(2.0).rotate(n).morph(0.4 * n));
    let own = material("", "surface.uv, surface.parameter, 1.0");
    let [got, wanted] = [true, false].map(|is_crowd| {
        on_gpu(|scene| {
            scene.set_material(&own);
            match is_crowd {
                true => _ = scene.crowd(&Crowd::new(&star, members)),
                false => members
                    .iter()
                    .for_each(|member| _ = scene.draw(&star).transform(member.transform()).morph(member.parameter)),
            }
        })
    });
    assert!(area(&got) > 1000.0 && unlike(&got, &wanted) <= 12, "{}", unlike(&got, &wanted));

    let square =
        morph(&format!("material = '''{}'''\n[[point]]\n{SQUARE}", wgsl("", "surface.index / 4.0, 0.0, 0.0, 1.0")));
    let crowd = Crowd::new(&square, [0.0, 40.0, 80.0].map(|x| Member::at([x, 0.0])));
    let (mut target, mut scene) = (Offscreen::new(&GPU, [SIDE; 2]).unwrap(), Scene::new());
    scene.crowd(&crowd);
    assert_pixel(&target.render(&scene).unwrap(), [100, 20], [0.5, 0.0, 0.0, 1.0]);
    assert_eq!(target.submit(&scene).unwrap().uploaded_bytes, 0);
}

#[test]
fn uniforms_and_textures_change_with_nothing_compiled() {
    let declarations = "var<uniform> red = 0.5;\nvar<uniform> count: i32 = 1;\nvar<uniform> is_on = true;\nvar paper: texture_2d<f32>;";
    let own = material(declarations, "red * f32(count), sample(paper, surface.uv).g, f32(is_on), 1.0");
    let (mut target, mut scene) = (Offscreen::new(&GPU, [SIDE; 2]).unwrap(), Scene::new());
    let mut frame = |materials: &[Material], red: Option<f32>| {
        scene.clear();
        red.inspect(|red| scene.set_uniform("material.red", *red));
        for (x, material) in [0.0, 40.0].into_iter().zip(materials) {
            scene.set_material(material);
            scene.rect(Rect::new(x, 0.0, 40.0, 40.0), Color::WHITE);
        }
        (target.submit(&scene).unwrap().compiled, GPU.read(target.texture()).unwrap())
    };
    let (compiled, image) = frame(std::slice::from_ref(&own), None);
    assert_pixel(&image, [20, 20], [0.5, 1.0, 1.0, 1.0]);
    assert_eq!(compiled, 1);

    let paper = Bitmap::from_rgba([4, 4], vec![[0, 51, 0, 255]; 16]).unwrap();
    let both = [own.clone().with("red", 0.25).with("count", 3.0), own.with("paper", &paper).with("is_on", false)];
    let (compiled, image) = frame(&both, None);
    assert_pixel(&image, [20, 20], [0.75, 1.0, 1.0, 1.0]);
    assert_pixel(&image, [60, 20], [0.5, 0.2, 0.0, 1.0]);
    let (again, image) = frame(&both, Some(0.1));
    assert_pixel(&image, [20, 20], [0.3, 1.0, 1.0, 1.0]);
    assert_eq!([compiled, again], [0, 0]);
}

#[test]
fn a_declaration_gives_a_value_and_a_range_and_any_name_is_free() {
    let declarations =
        "const HALF = 0.5;\nvar<uniform> place = vec3(vec2(HALF), -3.0);\nvar<uniform> data = 2.0; // from 1 to 8.
        var<uniform> atlas: vec2f;\nvar<private> scratch: f32;\nfn noise(at: f32) -> f32 { return at; }\nfn cover() {}";
    let own = material(declarations, "noise(place.x), data / 8.0, atlas.x + scratch, 1.0");
    let ranges: Vec<_> = own.uniforms().iter().map(|uniform| (&*uniform.name, uniform.range.clone())).collect();
    assert_eq!(ranges, [("place", -6.0..=6.0), ("data", 1.0..=8.0), ("atlas", 0.0..=1.0)]);
    let image = on_gpu(|scene| {
        scene.set_material(&own);
        scene.disc([20.0, 20.0], 9.0, Color::WHITE);
    });
    assert_pixel(&image, [20, 20], [0.5, 0.25, 0.0, 1.0]);
}

#[test]
fn a_material_that_the_driver_refuses_leaves_the_plain_paint() {
    // GLSL ES 3.0, on which `drivers.rs` runs this too, cannot select between vectors of integers.
    let own = material("", "vec2f(select(vec2i(0), vec2i(1), surface.uv > vec2f(-1.0))), 0.0, 1.0");
    let (mut target, mut scene) = (Offscreen::new(&GPU, [SIDE; 2]).unwrap(), Scene::new());
    scene.set_material(&own);
    scene.disc([20.0, 20.0], 9.0, Color::WHITE);
    let is_refused = GPU.adapter.get_info().driver_info.contains("OpenGL ES 3.0");
    assert_eq!(target.submit(&scene).unwrap().left_out.is_some(), is_refused);
    assert_pixel(&GPU.read(target.texture()).unwrap(), [20, 20], [1.0, 1.0, is_refused.into(), 1.0]);
}

#[test]
fn every_built_in_material_draws_something_of_its_own() {
    let disc = |scene: &mut Scene| _ = scene.disc([80.0, 80.0], 70.0, Color::hex(0xff8844));
    let plain = on_gpu(disc);
    for name in MATERIALS.names() {
        let image = on_gpu(|scene| {
            scene.set_material(Material::load(name).unwrap());
            disc(scene);
        });
        assert!(area(&image) == area(&plain) && unlike(&image, &plain) > 2000, "{name}");
    }
}

#[test]
fn check_finds_each_fault_with_its_line_and_no_gpu() {
    let folder = Folder::new();
    for (text, message) in [
        (wgsl("", "surface.colour, 1.0"), "my.wgsl:3: invalid field accessor `colour`"),
        (wgsl("", "1.0, 1.0"), "my.wgsl:3: "),
        (wgsl("\n@group(0) @binding(7) var<uniform> a: f32;", "1.0"), "my.wgsl:2: `a` is bound for you"),
        (wgsl("\n\nvar<uniform> a: mat2x2f;", "1.0"), "my.wgsl:3: `a` must be an f32"),
        (wgsl("var a: texture_cube<f32>;", "1.0"), "my.wgsl:1: `a` must be"),
        (wgsl("var a: sampler;", "1.0"), "my.wgsl:1: `a` is not needed"),
        (wgsl("\nvar a: texture_2d<f32>; // \"gone.png\"", "1.0"), "my.wgsl:2: gone.png: no such file"),
        (wgsl("fn mix(a: f32) -> f32 { return a; }", "1.0"), "my.wgsl:1: `mix` is built into WGSL"),
        (
            wgsl(&(0..33).map(|n| format!("var<uniform> a{n}: f32;\n")).collect::<String>(), "1.0"),
            "my.wgsl:33: this is past the limit of 32",
        ),
        (wgsl("", &("surface.time + ".repeat(9000) + "1.0")), "my.wgsl:3: this is past the limit of 1000 operators"),
        (wgsl("", &("(".repeat(300) + "1.0" + &")".repeat(300))), "my.wgsl: brackets are nested too deep"),
        (wgsl("const a = array<f32, 1000000>();", "1.0"), "my.wgsl: an array of 1000000 is past the limit"),
        (wgsl(&" ".repeat(1 << 20), "1.0"), "my.wgsl: the WGSL is past the limit of 256 KB"),
        ("\nfn material(surface: Surface) -> vec3f { return vec3f(); }".into(), "my.wgsl:2: a material must define"),
        ("fn paint(surface: Surface) -> vec4f { return vec4f(); }".into(), "my.wgsl: a material must define"),
    ] {
        folder.write("my.wgsl", text);
        let output = folder.command("check my.wgsl").env("WGPU_BACKEND", "none").output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains(message), "{message}: {said}");
    }
    for (keys, message) in [
        ("material = 'my.wgsl'".into(), "a.toml:1: `material` names a bad file: my.wgsl: a material must"),
        ("material = 'plasm'".into(), "did you mean the built-in plasma?"),
        (
            "material = 'fire'\nuniforms = { sped = 1 }".into(),
            "a.toml:2: `sped` is unknown: fire has no uniform `sped`; did you mean `speed`?",
        ),
        ("material = 'fire'\nuniforms = { glow = [1, 2] }".into(), "a.toml:2: `glow` needs a list of 3"),
        ("uniforms = { speed = 1 }".into(), "a.toml:1: `uniforms` needs a `material`"),
        (format!("material = '''\n{}'''", wgsl("", "nothing")), "a.toml:4: `material` has a fault"),
    ] {
        folder.write("a.toml", format!("{keys}\n[[point]]\n{SQUARE}"));
        folder.assert_says("check a.toml", 1, message);
    }
}

#[test]
fn check_finds_the_materials_in_a_folder_and_passes_over_other_shaders() {
    let folder = Folder::new();
    folder.write("good.wgsl", wgsl("", "1.0"));
    folder.write("steer.wgsl", "// Not fn material.\n@compute @workgroup_size(64) fn effect_of_wind() {}");
    assert_eq!(folder.run("check ."), "checked 1 file: no faults\n");
    folder.write("bad.wgsl", wgsl("", "nothing"));
    folder.assert_says("check .", 1, "bad.wgsl:3: ");
}

#[test]
fn files_take_the_gpu_for_a_material_or_say_that_they_cannot_hold_it() {
    let folder = Folder::new();
    Image { size: [1, 1].into(), pixels: vec![[0, 0, 255, 255]] }.save_png(folder.path("blue.png")).unwrap();
    let declarations = "var<uniform> ink = vec3f();\nvar paper: texture_2d<f32>; // \"../blue.png\"";
    folder.write("art/my.wgsl", wgsl(declarations, "ink + sample(paper, surface.uv).rgb, 1.0"));
    folder.write("art/a.toml", format!("material = 'my.wgsl'\nuniforms = {{ ink = 'red' }}\n[[point]]\n{SQUARE}"));
    folder.run("convert art/a.toml -o b.toml");
    folder.write("plain.toml", format!("[[point]]\n{SQUARE}"));
    for (command, wanted) in [
        ("render b.toml --size 64 --backend auto -o seen.png", [255, 0, 255, 255]),
        ("render plain.toml --material art/my.wgsl --size 64 --backend auto -o seen.png", [0, 0, 255, 255]),
        ("view b.toml --backend auto --headless --seconds 0.1 --screenshot seen.png", [255, 0, 255, 255]),
    ] {
        folder.run(command);
        let image = read_png(&folder.path("seen.png"));
        assert_eq!(image.pixel(image.size.x * 2 / 5, image.size.y / 2), wanted, "{command}");
    }
    for (flags, what) in
        [("-o a.svg", "an SVG file"), ("-o a.json", "a Lottie file"), ("--backend cpu -o a.png", "the CPU back end")]
    {
        folder.assert_says(
            &format!("render b.toml --size 64 {flags}"),
            0,
            &format!("{what} cannot hold the material my"),
        );
    }
}

#[test]
fn a_material_reloads_and_keeps_its_last_good_version() {
    let (folder, mut app) = (Folder::new(), App::with_options("", Options::default()));
    let live = app.load_material(folder.write("my.wgsl", wgsl("var<uniform> first: f32;", "first"))).unwrap();
    let name = || live.get().uniforms()[0].name.to_string();
    folder.write("my.wgsl", wgsl("var<uniform> second: f32;", "first"));
    assert!(wait_for("an error", || app.watcher.error()).contains("my.wgsl:3: ") && name() == "first");
    folder.write("my.wgsl", wgsl("var<uniform> second: f32;", "second"));
    wait_for("the new version", || (name() == "second").then_some(()));
}

struct Redraw<F>(F);

impl<F: FnMut(&mut Frame)> Game for Redraw<F> {
    fn update(&mut self, _: &mut Tick) {}

    fn draw(&mut self, frame: &mut Frame) {
        self.0(frame);
    }
}

#[test]
fn an_effect_has_uniforms_and_textures_too() {
    let text = "var<uniform> red = 0.2;\nvar<uniform> blue = 0.2;\nvar sky: texture_2d<f32>;
        fn effect(uv: vec2f) -> vec4f { return vec4f(red, sample(sky, uv).g, blue, 1.0); }";
    let sky = Bitmap::from_rgba([1, 1], vec![[0, 102, 0, 255]]).unwrap();
    let effect = Effect::from_wgsl(text).unwrap().with("sky", &sky);
    let game = Redraw(|frame: &mut Frame| {
        frame.effects.push(effect.clone());
        frame.scene.set_uniform("blue", 0.8);
    });
    let image = Script::in_app(game, |app| app.size(16, 16)).wait(0.0).picture().unwrap();
    assert_pixel(&image, [8, 8], [0.2, 0.4, 0.8, 1.0]);
}

#[test]
fn an_apps_own_passes_go_under_and_over_its_scene_and_under_its_hud() {
    let band = |app: &mut App, order, color: &str, rows: u32| {
        let source = format!(
            "@vertex fn place(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {{
                return vec4f(4.0 * vec2f(vec2(n & 1, n >> 1)) - 1.0, 0.0, 1.0);
            }}
            @fragment fn shade() -> @location(0) vec4f {{ return vec4f({color}, 1.0); }}"
        );
        app.add_pass(order, move |pass| {
            let (device, source) = (&pass.gpu.device, wgpu::ShaderSource::Wgsl(source.as_str().into()));
            let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            let (entry_point, compilation_options, targets) =
                (None, wgpu::PipelineCompilationOptions::default(), &[Some(pass.format.into())]);
            let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                vertex: wgpu::VertexState {
                    module,
                    entry_point,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState { module, entry_point, compilation_options, targets }),
                label: None,
                layout: None,
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            });
            let mut own = pass.begin();
            own.set_scissor_rect(0, 0, 16, rows);
            own.set_pipeline(&pipeline);
            own.draw(0..3, 0..1);
        });
    };
    let game = Redraw(|frame: &mut Frame| {
        frame.scene.rect(Rect::new(0.0, 0.0, 16.0, 12.0), Color::WHITE);
        frame.scene.start_hud();
        frame.scene.rect(Rect::new(0.0, 0.0, 16.0, 4.0), Color::BLACK);
    });
    let mut script = Script::in_app(game, |mut app| {
        band(&mut app, Order::OverScene, "0.0, 1.0, 0.0", 8);
        band(&mut app, Order::UnderScene, "1.0, 0.0, 0.0", 16);
        app.size(16, 16)
    });
    let image = script.wait(0.0).picture().unwrap();
    assert_eq!(
        [2, 6, 10, 14].map(|y| Color::from(image.pixel(8, y)).to_string()),
        ["#000000", "#00ff00", "#ffffff", "#ff0000"]
    );
}
