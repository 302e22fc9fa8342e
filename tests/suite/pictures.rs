//! What the renderer promises about instances, order, zoom and cost.

use vecmorph::builtin;
use vecmorph::prelude::*;
use vecmorph::render::{Effects, Offscreen};

use crate::support::*;

fn square(fill: &str) -> Morph {
    through(&[&format!("path = 'M0 0H40V40H0Z'\nfill = '{fill}'")])
}

#[test]
fn mixed_shapes_keep_their_order_tints_and_blend_modes() {
    let (red, white) = (square("red"), through(&["triangles = [[0, 0], [80, 0], [0, 80]]\nfill = 'white'"]));
    let image = picture(|scene| {
        scene.draw(&red);
        scene.draw(&white).at([10.0, 10.0]).tint(Color::rgb(0.0, 0.0, 1.0));
        scene.draw(&red).at([20.0, 20.0]).fade(0.5);
        scene.draw(&white).at([30.0, 30.0]).tint(Color::rgb(0.0, 1.0, 0.0)).additive();
    });
    assert_eq!(
        [5, 15, 25, 35].map(|at| image.pixel(at, at)),
        [[255, 0, 0, 255], [0, 0, 255, 255], [128, 0, 127, 255], [128, 255, 127, 255]]
    );
}

#[test]
fn a_translucent_border_is_blended_once_at_its_joins() {
    for (join, width) in ["miter", "round", "bevel"].into_iter().flat_map(|join| [2, 6, 16].map(|width| (join, width)))
    {
        let keys = |tip| {
            format!(
                "outline = [[0, 0], [100, 4], [{tip}, 40], [96, 98], [92, 100], [0, 90]]\nborder = [1, 1, 1, 0.5]\nborder_width = {width}\njoin = '{join}'"
            )
        };
        for at in [0.0, 0.6] {
            assert_eq!(
                most_alpha(&snapshot(&through(&[&keys(50), &keys(90)]), at)),
                128,
                "{join}, {width} wide, at {at}"
            );
        }
    }
}

#[test]
fn a_c_that_closes_over_itself_paints_once() {
    let c = |reach: i32| {
        format!(
            "outline = [[0, 0], [100, 0], [100, {reach}], [80, {reach}], [80, 20], [20, 20], [20, 70], [110, 70], [110, 90], [0, 90]]\nfill = [1, 1, 1, 0.5]"
        )
    };
    let morph = through(&[&c(30), &c(110)]);
    for step in 0..=20 {
        assert_eq!(most_alpha(&snapshot(&morph, step as f32 / 20.0)), 128, "at step {step}");
    }
}

#[test]
fn a_curve_is_smooth_at_a_hundred_times_the_zoom() {
    let arch = through(&["path = 'M-50 50Q0 -50 50 50Z'\nfill = 'white'"]);
    picture(|scene| _ = scene.draw(&arch).at([80.0, 80.0]));
    let image = picture(|scene| _ = scene.draw(&arch).at([-100.0, 20.0]).scale(100.0));
    for x in 0..SIDE {
        let above: f32 = (0..SIDE).map(|y| 1.0 - f32::from(image.pixel(x, y)[3]) / 255.0).sum();
        assert_near(above, 20.0 + (x as f32 + 100.5).powi(2) / 5000.0, 0.1);
    }
}

#[test]
fn colours_interpolate_between_vertices_and_between_anchors() {
    let mesh = |colors| format!("triangles = [[0, 0], [120, 0], [0, 120]]\nfill = {colors}");
    let image = snapshot(&through(&[&mesh("['red', 'lime', 'blue']"), &mesh("'black'")]), 0.5);
    image.pixel(70, 70)[..3].iter().for_each(|channel| assert_near(f32::from(*channel), 42.5, 2.0));
}

#[test]
fn the_shader_blends_a_nest_as_the_cpu_does() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut shape = |points: usize| {
        let point = |at| {
            let mut corners = |count| (0..count).map(|_| [0; 2].map(|_| random.u8(..100))).collect::<Vec<_>>();
            let (triangles, outline, filled) = (corners(6), corners(3), corners(4));
            let colors = [0; 6].map(|_| [0; 4].map(|_| random.f32()));
            format!(
                "[[point]]\nat = {at}\n[[point.part]]\ntriangles = {triangles:?}\nfill = {colors:?}\n\
                 [[point.part]]\noutline = {outline:?}\nborder = {:?}\nborder_width = 2\njoin = 'round'\n\
                 [[point.part]]\noutline = {filled:?}\nfill = '#ff000080'\n",
                &colors[..3]
            )
        };
        Shape::from_toml(&vecmorph::keyframes::even_steps(points).map(point).collect::<String>()).unwrap()
    };
    let nest = Morph::nest([shape(3), shape(2), shape(2)]).unwrap();
    for (far, explosion) in [(0.0, 0.0), (0.4, 0.0), (1.0, 0.3), (0.7, 0.6), (0.2, 1.0)] {
        for at in [0.0, 0.3] {
            let parameter = Parameter::at(at).toward(0.8, far).toward(0.4, explosion);
            let still = Morph::new(vecmorph::keyframes::Keyframes::still(nest.figure(parameter)).into());
            let nested = picture(|scene| _ = scene.draw(&nest).at([30.0, 30.0]).morph(parameter));
            assert!(area(&nested) > 100.0 && unlike(&nested, &snapshot(&still, 0.0)) < 8, "{parameter:?}");
        }
    }
}

#[test]
fn what_cannot_be_seen_is_not_sent() {
    let (square, mut scene) = (square("red"), Scene::new());
    for position in [[-60.0, 0.0], [0.0, 200.0], [f32::NAN, 0.0], [-30.0, -30.0]] {
        scene.draw(&square).at(position);
    }
    scene.draw(&square).scale(0.0);
    assert_eq!(Offscreen::new(&GPU, [64, 64]).unwrap().submit(&scene).unwrap().culled, 4);
}

#[test]
fn a_steady_frame_is_small_and_its_allocations_do_not_grow_with_the_scene() {
    let shapes = untrimmed_shapes();
    let (mut target, mut scene) = (Offscreen::new(&GPU, [64, 64]).unwrap(), Scene::new());
    let mut frame = |shapes: &[Morph], count: usize| {
        let building = allocation_counter::measure(|| {
            scene.clear();
            for index in 0..count {
                scene.draw(&shapes[index % shapes.len()]).at([32.0, 32.0]).morph(index as f32 / count as f32);
            }
        });
        let mut stats = None;
        let preparing = allocation_counter::measure(|| stats = target.renderer.prepare(&scene, [64, 64]).ok());
        GPU.queue.submit([]);
        GPU.finish().unwrap();
        (building.count_total, preparing.count_total, stats.unwrap())
    };
    // Other tests share the device, and may take a spare command encoder from any one frame.
    let mut steady = |shapes: &[Morph], count| {
        let frames = (0..40).map(|_| frame(shapes, count)).skip(30);
        frames.min_by_key(|(_, preparing, _)| *preparing).unwrap()
    };
    let ((building, few, _), (_, many, stats)) = (steady(&shapes, 300), steady(&shapes, 1500));
    // What remains is wgpu's own, for each pass and each upload, and one that wraps round a row takes up to three.
    assert!(building == 0 && many <= few + 30 && many < 100 * stats.passes as u64, "{building}, {few}, {many}");
    let (_, _, stats) = steady(&[Morph::new(builtin::shape("knot").unwrap())], 1000);
    assert!(stats.tessellated == 0 && stats.uploaded_bytes < 300 * 1000, "{stats:?}");
}

#[test]
fn text_is_aligned_wrapped_and_drawn_where_it_says() {
    let text = Text::new("Hi 42").at([80.0, 40.0]).size(30.0);
    let [left, center, right] = [Align::Left, Align::Center, Align::Right].map(|align| text.align(align).bounds());
    assert_eq!([left.min.x, center.center().x.round(), right.max.x.round()], [80.0; 3]);
    assert_near(text.wrap(50.0).bounds().size().y, 2.0 * left.size().y, 0.01);
    let image = picture(|scene| _ = scene.text(text.align(Align::Center)));
    let inked = (0..SIDE * SIDE)
        .filter(|index| image.pixels[*index as usize][3] > 0)
        .map(|index| vec2((index % SIDE) as f32, (index / SIDE) as f32));
    let inked = Rect::around(inked);
    assert!(center.union(inked) == center && inked.size().x > 0.85 * center.size().x, "{inked:?} in {center:?}");
    let wanted =
        crate::oracle::reference(&text.align(Align::Center).to_shape().points.points()[0].value, Affine2::IDENTITY);
    assert_eq!(unlike(&image, &wanted), 0);
}

#[test]
fn a_narrow_border_is_as_strong_at_the_tip_of_a_spike() {
    let image = snapshot(&morph("[[point]]\noutline = [[0, 0], [100, 0.5], [0, 3]]"), 0.0);
    assert!((28..34).map(|y| u32::from(image.pixel(125, y)[3])).sum::<u32>() > 220);
}

#[test]
fn lines_keep_their_width_in_pixels_and_their_place_in_the_order() {
    let image = picture(|scene| {
        scene.set_view(Affine2::from_scale(Vec2::splat(10.0)));
        scene
            .polyline([[2.0, 2.0], [12.0, 2.0], [12.0, 2.0], [12.0, 12.0], [2.0, 12.0]].map(Vec2::from))
            .closed()
            .width(4.0);
        scene.rect(Rect::new(5.0, 1.8, 1.0, 0.4), Color::BLACK);
        scene.line([1e6, 0.0], [1e6, 5.0]);
        scene.polyline([]);
    });
    assert_near(area(&image), 1600.0 - 4.0 * (4.0 - std::f32::consts::PI), 3.0);
    assert_eq!([image.pixel(55, 20), image.pixel(65, 20)], [[0, 0, 0, 255], [255; 4]]);
}

#[test]
fn a_line_shades_from_colour_to_colour_and_can_end_square() {
    let ends = [(vec2(20.0, 50.0), Color::hex(0xff0000)), (vec2(120.0, 50.0), Color::hex(0x0000ff))];
    let image = picture(|scene| _ = scene.shaded_line(ends).width(10.0).cap(vecmorph::shape::Cap::Butt));
    assert_near(area(&image), 1000.0, 2.0);
    assert!(image.pixel(45, 50).iter().zip([190, 0, 65, 255]).all(|(got, wanted)| got.abs_diff(wanted) < 4));
}

#[test]
fn a_moving_curve_keeps_its_area_though_it_has_few_vertices() {
    let disc = |radius| {
        format!(
            "path = 'M{radius} 0A{radius} {radius} 0 0 1 -{radius} 0A{radius} {radius} 0 0 1 {radius} 0Z'\nfill = 'red'"
        )
    };
    let growing = through(&[&disc(20), &disc(28)]);
    for scale in [0.25, 0.6, 1.0, 2.0] {
        let drawn = area(&picture(|scene| _ = scene.draw(&growing).at([80.0, 80.0]).scale(scale).morph(0.5)));
        // Within a twentieth of a pixel, all round.
        assert_near((drawn / std::f32::consts::PI).sqrt(), 24.0 * scale, 0.05);
    }
}

#[test]
fn each_of_a_crowd_has_its_own_blend_zoom_and_paint() {
    let spiky = |radius| {
        let outline = crate::oracle::jagged(&mut fastrand::Rng::with_seed(radius), 11, radius as f32);
        format!(
            "outline = {outline:?}\nfill = '#{:02x}80ffa0'\nborder = 'white'\nborder_width = {}",
            20 * radius,
            radius / 5
        )
    };
    let morph = through(&[&spiky(7), &spiky(12), &spiky(9)]);
    let members = (0..16u8).map(|index| {
        let (cell, share) = (vec2((index % 4).into(), (index / 4).into()), f32::from(index * 7 % 16) / 15.0);
        let scale = Vec2::splat(0.5 + 0.06 * f32::from(index));
        (Affine2::from_scale_angle_translation(scale, index.into(), 20.0 + 40.0 * cell), share)
    });
    let mut figure = vecmorph::shape::Figure::default();
    for (transform, at) in members.clone() {
        let mut part = morph.figure(at).parts.remove(0);
        part.transform(transform);
        figure.parts.push(part);
    }
    let wanted = crate::oracle::reference(&figure, Affine2::IDENTITY);
    // The second time, all meshes are already there.
    for _ in 0..2 {
        let got =
            picture(|scene| members.clone().for_each(|(place, at)| _ = scene.draw(&morph).transform(place).morph(at)));
        let mean = differences(&got, &wanted).sum::<f32>() / area(&wanted);
        assert!(unlike(&got, &wanted) <= 30 && mean < 16.0, "{}, {mean}", unlike(&got, &wanted));
    }
}

#[test]
fn a_pixel_scale_enlarges_borders_dashes_and_lines_as_well() {
    let keys = |unit: f32| {
        format!(
            "path = 'M0 0H40V30H0Z'\nfill = 'red'\nborder = 'white'\nborder_width = {}\ndash = [{}]",
            3.0 * unit,
            7.0 * unit
        )
    };
    let draw = |scene: &mut Scene, unit: f32| {
        scene.set_view(Affine2::from_scale(Vec2::splat(unit)));
        scene.draw(&through(&[&keys(unit)])).at([10.0, 10.0]);
        scene.line([10.0, 60.0], [70.0, 70.0]).width(2.0 * unit);
        scene.disc([-2.0, 50.0], 4.0, Color::WHITE);
    };
    for scale in [0.5, 1.75, 2.0] {
        let (mut scaled, mut scene) = (target([SIDE; 2]), Scene::new());
        scaled.set_pixel_scale(scale);
        draw(&mut scene, 1.0);
        let (got, wanted) = (scaled.render(&scene).unwrap(), picture(|scene| draw(scene, scale)));
        assert!(unlike(&got, &wanted) == 0 && area(&got) > 1400.0 * scale * scale, "at {scale}");
    }
}

#[test]
fn resizing_at_an_uneven_scale_and_still_dashes_tessellate_nothing() {
    let (dashed, mut scene) = (through(&["path = 'M0 0Q40 0 40 40'\ndash = [4, 2]"]), Scene::new());
    let mut renderer = Offscreen::new(&GPU, [64, 64]).unwrap().renderer;
    scene.draw(&dashed).rotate(0.3).scale(1.3);
    let frames: Vec<_> = (0..4).map(|_| renderer.prepare(&scene, [64, 64]).unwrap().tessellated).collect();
    assert_eq!(frames, [1, 0, 0, 0]);

    scene.clear();
    scene.draw(&Morph::new(builtin::shape("heart").unwrap())).at([9.0, 9.0]).morph(0.5);
    let [first, later, last] = [1.75, 1.7493, 1.7507].map(|scale| {
        renderer.set_pixel_scale(scale);
        renderer.prepare(&scene, [64, 64]).unwrap().uploaded_bytes
    });
    assert!(later == last && 2 * later < first, "{first}, {later}, {last}");
}

#[test]
fn a_hopeless_tangle_is_refused_and_never_ends_a_frame() {
    let spokes: Vec<_> = (0..3000).map(|index| [100.0, 179.03 * f64::from(index)]).collect();
    let tangle = through(&[&format!("polar = {spokes:?}\nfill = 'red'")]);
    assert!(tangle.check().unwrap_err().to_string().contains("cross itself"));
    let lines = through(&[&format!("polar = {spokes:?}")]);
    let chart: Vec<_> = (0..20_000).map(|x| [x, x * x % 97]).chain([[20_000, -1], [0, -1]]).collect();
    assert!(lines.check().is_ok() && through(&[&format!("outline = {chart:?}\nfill = 'red'")]).check().is_ok());

    let (mut target, mut scene) = (Offscreen::new(&GPU, [8, 8]).unwrap(), Scene::new());
    scene.draw(&tangle);
    scene.draw(&square("blue"));
    for _ in 0..2 {
        assert!(target.submit(&scene).unwrap().left_out.is_some());
        assert_eq!(GPU.read(target.texture()).unwrap().pixel(4, 4), [0, 0, 255, 255]);
    }
    assert!(target.render(&scene).is_err());
}

#[test]
fn a_chain_of_no_effects_passes_the_picture_on() {
    let (target, mut scene) = (Offscreen::new(&GPU, [8, 8]).unwrap(), Scene::new());
    let mut effects = Effects::new(&GPU.device, &GPU.queue, target.texture().format());
    let mut source = Offscreen::new(&GPU, [8, 8]).unwrap();
    scene.draw(&square("teal")).at([3.0, 3.0]);
    let wanted = source.render(&scene).unwrap();
    let (canvas, mut commands) = (effects.canvas([8, 8]), GPU.device.create_command_encoder(&Default::default()));
    let attachment = vecmorph::wgpu::RenderPassColorAttachment {
        view: &canvas,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let pass = vecmorph::wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    source.renderer.draw(&mut commands.begin_render_pass(&pass));
    effects.apply(&mut commands, &target.texture().create_view(&Default::default()), Default::default());
    GPU.queue.submit([commands.finish()]);
    assert!(effects.is_empty() && GPU.read(target.texture()).unwrap() == wanted);
}
