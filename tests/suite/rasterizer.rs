//! What the CPU back end promises besides right pictures.

use fastrand::Rng;
use vecmorph::prelude::*;
use vecmorph::render::{Offscreen, Rasterizer, Simd};

use crate::support::*;

const SIZE: [u32; 2] = [421, 333];

/// Every built-in shape, at all sizes, over each edge of the picture, with lines, text and perspective.
fn busy(scene: &mut Scene, shapes: &[Morph], seed: u64) {
    let (mut random, page) = (Rng::with_seed(seed), Rect::new(0.0, 0.0, SIZE[0] as f32, SIZE[1] as f32));
    let anywhere = |random: &mut Rng| page.size() * (1.2 * vec2(random.f32(), random.f32()) - 0.1);
    scene.clear();
    scene.background = Color::hex(0x203040);
    for (index, shape) in shapes.iter().cycle().take(60).enumerate() {
        let instance =
            scene.draw(shape).at(anywhere(&mut random)).scale(0.4 + 30.0 * (1.0 - index as f32 / 60.0).powi(6));
        instance.rotate(7.0 * random.f32()).morph(random.f32());
        match index % 7 {
            0 => _ = instance.additive(),
            1 => _ = instance.stretch(1.0, 0.5),
            2 => _ = instance.fade(0.6),
            _ => {}
        }
    }
    scene
        .shaded_line([0xff0000, 0x00ff00, 0x0000ff].map(|color| (anywhere(&mut random), Color::hex(color))))
        .width(5.0);
    scene.text(Text::new("Bands & threads").at(anywhere(&mut random)).size(40.0));
    let camera = Perspective::looking([0.0, -10.0, -40.0], [0.0; 3], [0.0, -1.0, 0.0]);
    scene.stage(&camera, page).draw(&shapes[random.usize(..shapes.len())], Placement::at([0.0; 3]).pitch(1.0));
}

fn built_in() -> Vec<Morph> {
    vecmorph::builtin::SHAPES.names().map(|name| vecmorph::builtin::shape(name).unwrap().into()).collect()
}

#[test]
fn pixels_do_not_depend_on_the_threads_or_on_the_last_frame() {
    let (shapes, mut scene, mut shared) = (built_in(), Scene::new(), Rasterizer::new(SIZE).unwrap());
    for seed in 0..6 {
        busy(&mut scene, &shapes, seed);
        let mut alone = Rasterizer::new(SIZE).unwrap();
        alone.set_threads(1);
        let wanted = alone.render(&scene).unwrap();
        for threads in [2, 3, 7, 64] {
            shared.set_threads(threads);
            assert!(shared.render(&scene).unwrap() == wanted, "seed {seed} on {threads} threads");
        }
    }
}

#[test]
fn every_kind_of_vector_instruction_and_the_gpu_draw_alike() {
    let (shapes, mut scene, mut rasterizer) = (built_in(), Scene::new(), Rasterizer::new(SIZE).unwrap());
    let (mut levels, mut gpu) = (vec![Simd::baseline()], Offscreen::new(&GPU, SIZE).unwrap());
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [Simd::new().as_sse4_2().map(Simd::Sse4_2), Simd::new().as_avx2().map(Simd::Avx2)].into_iter().flatten(),
    );
    for seed in 0..4 {
        busy(&mut scene, &shapes, seed);
        rasterizer.set_simd(Simd::new());
        let wanted = rasterizer.render(&scene).unwrap();
        for level in &levels {
            rasterizer.set_simd(*level);
            let worst = differences(&rasterizer.render(&scene).unwrap(), &wanted).fold(0.0, f32::max);
            assert!(worst <= 4.0, "seed {seed} with {level:?}: {worst}");
        }
        let got = gpu.render(&scene).unwrap();
        let mean = differences(&got, &wanted).sum::<f32>() / got.pixels.len() as f32;
        assert!(mean < 1.0 && unlike(&got, &wanted) < 150, "seed {seed}: {mean}, {}", unlike(&got, &wanted));
    }
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let (shapes, mut scene, mut rasterizer) = (untrimmed_shapes(), Scene::new(), Rasterizer::new(SIZE).unwrap());
    // Only this thread's allocations are counted, so it does all the work once.
    for threads in [1, 2] {
        rasterizer.set_threads(threads);
        let mut frames = || {
            for seed in 0..3 {
                busy(&mut scene, &shapes, seed);
                rasterizer.draw(&scene);
            }
        };
        // Which bands this thread gets, and when it first has to wait, vary; each allocates only once.
        let least = (0..8).map(|_| allocation_counter::measure(&mut frames).count_total).min();
        assert_eq!(least, Some(0), "on {threads} threads");
    }
}

#[test]
fn shapes_far_larger_than_the_picture_have_true_edges() {
    let wedge = through(&["path = 'M0 0L1 1L-1 1Z'\nfill = 'white'"]);
    for scale in [200.0, 1e4, 1e7] {
        let mut scene = Scene::new();
        scene.draw(&wedge).at([100.0, 10.0]).scale(scale);
        assert_near(area(&Rasterizer::new([200, 110]).unwrap().render(&scene).unwrap()), 10_000.0, 1.0);
    }
}

#[test]
fn the_widest_and_the_smallest_pictures_are_drawn() {
    for size @ [width, height] in [[1, 1], [16_384, 17], [3, 16_384]] {
        let mut scene = Scene::new();
        scene.rect(Rect::new(0.5, 0.0, width as f32, height as f32), Color::WHITE);
        let drawn = area(&Rasterizer::new(size).unwrap().render(&scene).unwrap());
        assert_near(drawn, (width as f32 - 0.5) * height as f32, 0.005 * height as f32);
    }
    assert!(Rasterizer::new([0, 4]).is_err());
}
