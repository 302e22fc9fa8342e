//! Clips, masks, opacity, blurs, shadows, blend modes and images, held against resvg.

use vecmorph::display::DisplayList;
use vecmorph::geom::Contour;
use vecmorph::prelude::*;
use vecmorph::render::{Image, Rasterizer};
use vecmorph::shape::{Bitmap, Group, ImagePaint, Paint, Part, Style};

use crate::support::*;

const DISC: &str = "M20 70 A50 50 0 1 0 120 70 A50 50 0 1 0 20 70Z";
const BAR: &str = "M5.5 50.25H150V90H5.5Z";
const WEDGE: &str = "M60 -20L190 150H40Z";

/// Each entry is a group's keys, with `;` for a new line.
fn groups(entries: &[&str]) -> Morph {
    let text: String = entries.iter().map(|keys| format!("[[group]]\n{}\n", keys.replace("; ", "\n"))).collect();
    morph(&with_paths(&text))
}

fn with_paths(text: &str) -> String {
    text.replace("DISC", DISC).replace("BAR", BAR).replace("WEDGE", WEDGE)
}

fn drawn(morph: &Morph) -> Image {
    picture(|scene| _ = scene.draw(morph))
}

#[track_caller]
fn assert_like_svg(morph: &Morph, body: &str) {
    let svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='800' height='800' color-interpolation-filters='sRGB'><g transform='translate(320 320)'>{}</g></svg>",
        with_paths(body)
    );
    let tree = resvg::usvg::Tree::from_str(&svg, &Default::default(), &Default::default()).unwrap();
    let mut whole = tiny_skia::Pixmap::new(800, 800).unwrap();
    resvg::render(&tree, Default::default(), &mut whole.as_mut());
    let wanted = from_pixmap(&whole.clone_rect(tiny_skia::IntRect::from_xywh(320, 320, SIDE, SIDE).unwrap()).unwrap());
    let got = drawn(morph);
    let (mean, far) = (differences(&got, &wanted).sum::<f32>() / (SIDE * SIDE) as f32, unlike(&got, &wanted));
    assert!(area(&wanted) > 500.0 && mean < 1.6 && far < 40, "a mean of {mean}, and {far} unlike: {body}");
}

fn listed(morph: &Morph) -> DisplayList {
    let (mut scene, mut list) = (Scene::new(), DisplayList::new([SIDE; 2]));
    scene.draw(morph);
    scene.resolve(&mut list);
    list
}

#[test]
fn clips_nest_and_invert() {
    let clip = |id: &str, path: &str| format!("<clipPath id='{id}'><path clip-rule='evenodd' d='{path}'/></clipPath>");
    let shape = |inverted: bool| {
        groups(&[
            "id = 'disc'; path = 'DISC'; hidden = true",
            "id = 'wedge'; path = 'WEDGE'; fill = '#00f4'; hidden = true",
            "id = 'outer'; clip = 'disc'; path = 'M0 0H160V160H0Z'; fill = 'gold'",
            &format!("parent = 'outer'; clip = 'wedge'; clip_inverted = {inverted}; path = 'BAR'; fill = 'navy'"),
        ])
    };
    let body = "<g clip-path='url(#a)'><path d='M0 0H160V160H0Z' fill='gold'/><path d='BAR' fill='navy' clip-path='url(#b)'/></g>";
    assert_like_svg(&shape(false), &[&clip("a", DISC), &clip("b", WEDGE), body].concat());
    assert_like_svg(&shape(true), &[&clip("a", DISC), &clip("b", "M-99 -99H300V300H-99Z WEDGE"), body].concat());
}

#[test]
fn a_child_is_clipped_by_its_parents_own_parts() {
    let eye = groups(&[
        "id = 'eye'; path = 'DISC'; fill = 'white'",
        "parent = 'eye'; clip = 'eye'; path = 'BAR'; fill = 'black'",
    ]);
    assert_like_svg(
        &eye,
        "<clipPath id='a'><path d='DISC'/></clipPath><path d='DISC' fill='white'/><path d='BAR' clip-path='url(#a)'/>",
    );
}

#[test]
fn masks_go_by_alpha_or_luminance() {
    for kind in ["alpha", "luminance"] {
        let shape = groups(&[
            "id = 'm'; hidden = true; path = 'WEDGE'; fill = { linear = [0, 0, 160, 0], stops = [[0, '#ff000020'], [1, '#40ff80']] }",
            &format!("id = 'all'; mask = 'm'; mask_type = '{kind}'; path = 'DISC'; fill = 'teal'"),
            "parent = 'all'; path = 'BAR'; fill = 'orange'",
        ]);
        let ramp = "<linearGradient id='g' gradientUnits='userSpaceOnUse' x2='160'><stop stop-color='#ff000020'/><stop offset='1' stop-color='#40ff80'/></linearGradient>";
        let content = "<g mask='url(#m)'><path d='DISC' fill='teal'/><path d='BAR' fill='orange'/></g>";
        assert_like_svg(
            &shape,
            &format!("{ramp}<mask id='m' mask-type='{kind}'><path d='WEDGE' fill='url(#g)'/></mask>{content}"),
        );
    }
}

#[test]
fn opacity_and_blend_modes_take_a_group_as_one_picture() {
    for mode in ["normal", "multiply", "screen"] {
        let shape = groups(&[
            "path = 'WEDGE'; fill = '#c08040c0'",
            &format!("id = 'all'; opacity = 0.7; blend = '{mode}'; path = 'DISC'; fill = 'teal'"),
            "parent = 'all'; path = 'BAR'; fill = 'orange'",
        ]);
        let group = format!(
            "<g opacity='0.7' style='mix-blend-mode:{mode}'><path d='DISC' fill='teal'/><path d='BAR' fill='orange'/></g>"
        );
        assert_like_svg(&shape, &format!("<path d='WEDGE' fill='#c08040c0'/>{group}"));
    }
}

#[test]
fn a_blend_mode_within_a_clip_sees_what_is_under_the_clip() {
    let shape = |isolated: bool| {
        groups(&[
            "id = 'disc'; path = 'DISC'; fill = '#804000'",
            &format!("id = 'all'; clip = 'disc'; isolated = {isolated}"),
            "parent = 'all'; blend = 'multiply'; path = 'BAR'; fill = '#808080'",
        ])
    };
    let (through, isolated) = (drawn(&shape(false)), drawn(&shape(true)));
    assert_eq!(
        [through.pixel(70, 70), through.pixel(70, 30), through.pixel(140, 70)],
        [[64, 32, 0, 255], [128, 64, 0, 255], [0; 4]]
    );
    assert_eq!(isolated.pixel(70, 70), [128, 128, 128, 255]);
}

#[test]
fn an_instance_takes_any_blend_mode() {
    let (under, over) =
        (groups(&["path = 'DISC'; fill = '#804000'"]), through(&[&with_paths("path = 'BAR'\nfill = '#808080'")]));
    for (blend, wanted) in [(Blend::Multiply, [64, 32, 0, 255]), (Blend::Screen, [192, 160, 128, 255])] {
        let image = picture(|scene| {
            scene.draw(&under);
            scene.draw(&over).blend(blend);
        });
        assert_eq!([image.pixel(70, 70), image.pixel(140, 70)], [wanted, [128, 128, 128, 255]]);
    }
}

#[test]
fn blurs_and_shadows_are_gaussian_and_reach_in_from_outside_the_picture() {
    const REGION: &str = "filterUnits='userSpaceOnUse' x='-200' y='-200' width='560' height='560'";
    for blur in [1.5, 3.0, 9.0, 25.0] {
        let shape = groups(&[&format!("blur = {blur}; path = 'WEDGE M-40 0H-2V160H-40Z'; fill = 'crimson'")]);
        let filter = format!("<filter id='f' {REGION}><feGaussianBlur stdDeviation='{blur}'/></filter>");
        assert_like_svg(
            &shape,
            &format!("{filter}<path d='WEDGE M-40 0H-2V160H-40Z' fill='crimson' filter='url(#f)'/>"),
        );
    }
    for blur in [0.0, 6.0] {
        let shape = groups(&[&format!(
            "shadow = [-22, 30, {blur}]; shadow_color = '#00000099'; path = 'WEDGE'; fill = '#ffd700c0'"
        )]);
        let filter = format!(
            "<filter id='f' {REGION}><feDropShadow dx='-22' dy='30' stdDeviation='{blur}' flood-opacity='0.6'/></filter>"
        );
        assert_like_svg(&shape, &format!("{filter}<path d='WEDGE' fill='#ffd700c0' filter='url(#f)'/>"));
    }
}

#[test]
fn an_image_is_placed_smoothed_and_tiled() {
    let bitmap = Bitmap::from_rgba([2, 1], vec![[255, 0, 0, 255], [0, 0, 255, 255]]).unwrap();
    for (repeats, beyond) in [(false, [0, 0, 255, 255]), (true, [255, 0, 0, 255])] {
        let transform = Affine2::from_scale(vec2(82.0, 10.0));
        let fill =
            Some(Paint::Image(Box::new(ImagePaint { bitmap: bitmap.clone(), transform, repeats, opacity: 1.0 })));
        let contours = vec![Contour::through(Rect::new(0.0, 0.0, 160.0, 160.0).corners(), true)];
        let part = Part { contours, style: Style { fill, ..Style::default() }, ..Part::default() };
        let image = drawn(&Morph::new(Shape { groups: vec![Group::of(vec![part])], ..Shape::default() }));
        assert_eq!([image.pixel(20, 99), image.pixel(102, 99)], [[255, 0, 0, 255], beyond]);
        assert!(image.pixel(40, 5)[0].abs_diff(131) <= 2 && image.pixel(40, 5)[2].abs_diff(124) <= 2);
    }
}

#[test]
fn a_layer_is_listed_only_where_it_makes_a_difference() {
    let frame = "id = 'frame'; hidden = true; path = 'M0 0H130V130H0Z'";
    assert_eq!(listed(&groups(&[frame, "clip = 'frame'; path = 'DISC'; fill = 'red'"])).layers.len(), 0);
    assert_eq!(listed(&groups(&[frame, "clip = 'frame'; path = 'BAR'; fill = 'red'"])).layers.len(), 1);
    assert_eq!(listed(&groups(&[frame, "clip = 'frame'; path = 'M140 0h9v9Z'; fill = 'red'"])).draws.len(), 0);
    let apart = listed(&groups(&[
        "id = 'a'; opacity = 0.5; path = 'DISC'; fill = 'red'",
        "parent = 'a'; path = 'M140 0h9v9Z'; fill = 'red'",
    ]));
    assert_eq!((apart.layers.len(), apart.draws[1].fill[3]), (0, 128));
}

#[test]
fn layers_do_not_depend_on_the_threads() {
    let shape = groups(&[
        "id = 'disc'; path = 'DISC'; fill = 'gold'; blur = 2; shadow = [9, 7, 5]",
        "id = 'all'; clip = 'disc'; opacity = 0.8; path = 'WEDGE'; fill = 'teal'",
        "parent = 'all'; blend = 'screen'; blur = 0.4; path = 'BAR'; fill = 'crimson'",
    ]);
    let mut scene = Scene::new();
    scene.draw(&shape).scale(3.3).at([-17.3, 8.6]).rotate(0.1);
    let [one, many] = [1, 7].map(|threads| {
        let mut rasterizer = Rasterizer::new([500, 450]).unwrap();
        rasterizer.set_threads(threads);
        rasterizer.render(&scene).unwrap()
    });
    assert!(one == many && area(&one) > 50_000.0);
}
