//! What clips, layers and images cost on the GPU. `layers.rs` has what they look like.

use vecmorph::prelude::*;
use vecmorph::render::{Backend, Offscreen};

use crate::support::*;

/// Two overlapping squares in a group with `keys`, and a hidden triangle called `hole`.
fn layered(keys: &str) -> Morph {
    morph(&format!(
        "[[group]]\nid = 'hole'\nhidden = true\npath = 'M-9 -8L9 0L-9 8Z'\nfill = 'white'
        [[group]]\n{keys}
        part = [{{ path = 'M-7 -7H3V3H-7Z', fill = 'gold' }}, {{ path = 'M-3 -3H7V7H-3Z', fill = 'teal' }}]"
    ))
}

fn scattered(shape: &Morph, count: usize) -> Scene {
    let (mut scene, mut random) = (Scene::new(), fastrand::Rng::with_seed(1));
    scene.background = Color::hex(0x8090a0);
    for _ in 0..count {
        scene
            .draw(shape)
            .at(vec2(random.f32(), random.f32()) * SIDE as f32)
            .scale(0.7 + random.f32())
            .rotate(6.0 * random.f32());
    }
    scene
}

#[test]
fn a_crowd_takes_the_passes_of_one_member_and_looks_as_on_the_cpu() {
    let (mut gpu, mut cpu) = (Offscreen::new(&GPU, [SIDE; 2]).unwrap(), Backend::Cpu.offscreen([SIDE; 2]).unwrap());
    for (keys, passes) in [
        ("", 1),
        ("clip = 'hole'", 2),
        ("mask = 'hole'\nopacity = 0.7\nblend = 'multiply'", 2),
        ("blur = 1.5", 4),
        ("shadow = [2, 3, 6]\nclip = 'hole'\nclip_inverted = true", 5),
    ] {
        let shape = layered(keys);
        let [one, many] = [1, 60].map(|count| scattered(&shape, count));
        assert_eq!([&one, &many].map(|scene| gpu.submit(scene).unwrap().passes), [passes; 2], "{keys}");
        assert_eq!(gpu.submit(&many).unwrap().tessellated, 0, "{keys}");
        let [got, wanted] = [gpu.render(&many).unwrap(), cpu.render(&many).unwrap()];
        let mean = differences(&got, &wanted).sum::<f32>() / (SIDE * SIDE) as f32;
        assert!(mean < 1.5 && unlike(&got, &wanted) < 10, "{keys}: {mean}, {}", unlike(&got, &wanted));
    }
}

#[test]
fn a_crowded_frame_has_fewer_vertices_for_each_part_and_nearly_the_same_picture() {
    let mascot = Morph::new(vecmorph::builtin::shape("mascot").unwrap());
    let (mut gpu, mut random, mut pose) =
        (Offscreen::new(&GPU, [640; 2]).unwrap(), fastrand::Rng::with_seed(2), Pose::new(&mascot));
    let mut scene = Scene::new();
    for index in 0..324 {
        (0..pose.values().len()).for_each(|parameter| pose.jump(parameter, random.f32()).unwrap());
        scene
            .draw(&pose)
            .at(20.0 + 35.0 * vec2((index % 18) as f32, (index / 18) as f32))
            .scale(0.3 + 0.2 * random.f32());
    }
    let [(fine, exact), (stats, rough)] = [false, true].map(|bakes| {
        gpu.renderer.set_baking(bakes);
        (0..3).for_each(|_| _ = gpu.renderer.prepare(&scene, [640; 2]).unwrap());
        (gpu.submit(&scene).unwrap(), GPU.read(gpu.texture()).unwrap())
    });
    assert!(
        4 * stats.vertices < 3 * fine.vertices && stats.tessellated == 0 && stats.passes == 2,
        "{stats:?} {fine:?}"
    );
    let mean = differences(&rough, &exact).sum::<f32>() / area(&exact);
    assert!(mean < 5.0 && unlike(&rough, &exact) < 324, "{mean}, {}", unlike(&rough, &exact));
}

#[test]
fn layers_past_the_limit_are_refused_and_the_next_picture_is_whole() {
    let (shape, mut list) = (layered("opacity = 0.5"), vecmorph::display::DisplayList::new([4096, 4096]));
    let mut scene = Scene::new();
    (0..17).for_each(|_| _ = scene.draw(&shape).at([2048.0; 2]).scale(400.0));
    scene.resolve(&mut list);
    let mut target = Offscreen::new(&GPU, [SIDE; 2]).unwrap();
    let stats = target.renderer.prepare_list(&list).unwrap();
    assert!(stats.left_out.is_some_and(|cause| cause.contains("past the limit")) && stats.layer_pixels == 0);
    assert!(area(&target.render(&scattered(&shape, 3)).unwrap()) > 0.0);
}

#[test]
fn an_image_is_sent_until_it_has_lasted() {
    let bitmap = Bitmap::from_rgba([128, 128], vec![[9, 99, 199, 255]; 128 * 128]).unwrap();
    let (mut target, mut scene) = (Offscreen::new(&GPU, [SIDE; 2]).unwrap(), Scene::new());
    (0..2).for_each(|_| _ = scene.image(&bitmap, Rect::new(0.0, 0.0, 128.0, 128.0)));
    for copies in [1, 1, 0, 0] {
        assert_eq!(target.submit(&scene).unwrap().uploaded_bytes / (4 * 128 * 128), copies);
        assert_eq!(GPU.read(target.texture()).unwrap().pixel(60, 60), [9, 99, 199, 255]);
    }
}
