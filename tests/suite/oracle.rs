//! Random morphs against tiny-skia's picture of the same blend.

use fastrand::Rng;
use tiny_skia as skia;
use vecmorph::geom::Contour;
use vecmorph::prelude::*;
use vecmorph::render::Image;
use vecmorph::shape::{Cap, Figure, FillRule, GradientKind, Join, Paint, Part, PartKind, Spread, Units};

use crate::support::*;

/// tiny-skia takes 16 samples a pixel; drawing larger and averaging gives finer edges.
const OVERSAMPLE: u32 = 3;

fn skia_transform(transform: Affine2) -> skia::Transform {
    let [a, b, c, d, e, f] = transform.to_cols_array();
    skia::Transform::from_row(a, b, c, d, e, f)
}

fn skia_path(part: &Part) -> Option<skia::Path> {
    let triangles = |mesh: &Contour| -> Vec<_> {
        let clockwise = |corners: &[vecmorph::geom::Vertex]| {
            let [a, b, c] = [0, 1, 2].map(|index| corners[index].at);
            Contour::through(if (b - a).perp_dot(c - a) > 0.0 { [a, b, c] } else { [a, c, b] }, true)
        };
        mesh.vertices.chunks_exact(3).map(clockwise).collect()
    };
    let mut path = skia::PathBuilder::new();
    for contour in if part.kind == PartKind::Triangles { triangles(&part.contours[0]) } else { part.contours.clone() } {
        path.move_to(contour.vertices[0].at.x, contour.vertices[0].at.y);
        for (from, to) in contour.edges() {
            let [first, second] = from.handles(to.at);
            match from.is_straight() {
                true => path.line_to(to.at.x, to.at.y),
                false => path.cubic_to(first.x, first.y, second.x, second.y, to.at.x, to.at.y),
            }
        }
        if contour.closed {
            path.close();
        }
    }
    path.finish()
}

fn skia_paint(paint: &Paint, opacity: f32, to_pixels: Affine2) -> skia::Paint<'static> {
    let color = |color: Color| {
        let [red, green, blue, alpha] = color.faded(opacity).to_array().map(|channel| channel.clamp(0.0, 1.0));
        skia::Color::from_rgba(red, green, blue, alpha).unwrap()
    };
    let shader = match paint {
        Paint::Solid(solid) => skia::Shader::SolidColor(color(*solid)),
        Paint::Gradient(gradient) => {
            let stops =
                gradient.stops.iter().map(|stop| skia::GradientStop::new(stop.offset, color(stop.color))).collect();
            let [start, end] = [gradient.start, gradient.end].map(|point| skia::Point::from_xy(point.x, point.y));
            let transform = skia_transform(to_pixels * gradient.transform);
            let spread = match gradient.spread {
                Spread::Pad => skia::SpreadMode::Pad,
                Spread::Reflect => skia::SpreadMode::Reflect,
                Spread::Repeat => skia::SpreadMode::Repeat,
            };
            match gradient.kind {
                GradientKind::Linear => skia::LinearGradient::new(start, end, stops, spread, transform).unwrap(),
                GradientKind::Radial => {
                    skia::RadialGradient::new(start, 0.0, end, gradient.radius, stops, spread, transform).unwrap()
                }
            }
        }
        Paint::PerVertex | Paint::Image(_) => panic!("this oracle draws only colours and gradients"),
    };
    skia::Paint { shader, ..Default::default() }
}

pub fn reference(figure: &Figure, transform: Affine2) -> Image {
    let scale = OVERSAMPLE as f32;
    let mut large = skia::Pixmap::new(SIDE * OVERSAMPLE, SIDE * OVERSAMPLE).unwrap();
    for (placement, fade) in figure.copies.placements() {
        let to_pixels = Affine2::from_scale(Vec2::splat(scale)) * transform * placement;
        for (part, path) in figure.parts.iter().filter_map(|part| Some((part, skia_path(part)?))) {
            let (style, stroke) = (&part.style, &part.style.stroke);
            let placed = path.clone().transform(skia_transform(to_pixels)).unwrap();
            if let Some(fill) = &style.fill {
                let rule = if style.fill_rule == FillRule::EvenOdd {
                    skia::FillRule::EvenOdd
                } else {
                    skia::FillRule::Winding
                };
                large.fill_path(
                    &placed,
                    &skia_paint(fill, style.opacity * fade, to_pixels),
                    rule,
                    Default::default(),
                    None,
                );
            }
            let Some(border) = &style.border else { continue };
            let (path, unit, then) =
                if stroke.units == Units::Px { (placed, scale, Affine2::IDENTITY) } else { (path, 1.0, to_pixels) };
            let resolution = then.matrix2.determinant().abs().sqrt();
            let dash = skia::StrokeDash::new(
                stroke.dash.iter().map(|length| length * unit).collect(),
                stroke.dash_offset * unit,
            );
            let pen = skia::Stroke {
                width: stroke.width * unit,
                miter_limit: stroke.miter_limit,
                line_cap: match stroke.cap {
                    Cap::Butt => skia::LineCap::Butt,
                    Cap::Round => skia::LineCap::Round,
                    Cap::Square => skia::LineCap::Square,
                },
                line_join: match stroke.join {
                    Join::Miter => skia::LineJoin::Miter,
                    Join::Round => skia::LineJoin::Round,
                    Join::Bevel => skia::LineJoin::Bevel,
                },
                dash: None,
            };
            let path = dash.map_or(Some(path.clone()), |dash| path.dash(&dash, resolution));
            if let Some(outline) = path.and_then(|path| path.stroke(&pen, resolution)?.transform(skia_transform(then)))
            {
                large.fill_path(
                    &outline,
                    &skia_paint(border, style.opacity * fade, to_pixels),
                    skia::FillRule::Winding,
                    Default::default(),
                    None,
                );
            }
        }
    }
    let mut small = skia::Pixmap::new(SIDE, SIDE).unwrap();
    for (index, channel) in (0..).zip(small.data_mut()) {
        let (x, y) = (index / 4 % SIDE * OVERSAMPLE, index / 4 / SIDE * OVERSAMPLE);
        let sample = |n: u32| {
            u32::from(
                large.data()[(((y + n / OVERSAMPLE) * large.width() + x + n % OVERSAMPLE) * 4 + index % 4) as usize],
            )
        };
        *channel =
            (((0..OVERSAMPLE.pow(2)).map(sample).sum::<u32>() + OVERSAMPLE.pow(2) / 2) / OVERSAMPLE.pow(2)) as u8;
    }
    from_pixmap(&small)
}

/// Holds 25 morphs made by `make`, each at 6 parameters and transforms, against the oracle. Errors
/// are measured against the length of the edges, where all of them should be: no picture may be off
/// by more than `most_error` of 255 along them, or have more than `most_wrong` of them plainly off.
fn hold(name: &str, [most_error, most_wrong]: [f32; 2], make: impl Fn(&mut Rng) -> [String; 2]) {
    let mut worst = [0f32; 2];
    for seed in 0..25 {
        let mut random = Rng::with_seed(seed);
        let points = make(&mut random);
        let morph = through(&[&points[0], &points[1]]);
        for _ in 0..6 {
            let at = random.f32();
            let scale = vec2(if random.bool() { -1.0 } else { 1.0 }, if random.u8(..4) == 0 { 0.6 } else { 1.0 })
                * (0.6 + 0.7 * random.f32());
            let transform = Affine2::from_scale_angle_translation(scale, 6.0 * random.f32(), Vec2::splat(80.0));
            let got = picture(|scene| _ = scene.draw(&morph).transform(transform).morph(at));
            let wanted = reference(&morph.figure(at), transform);
            let edge =
                wanted.pixels.windows(2).filter(|pair| pair[0][3].abs_diff(pair[1][3]) > 8).count() as f32 + 50.0;
            let (error, wrong) = (
                differences(&got, &wanted).filter(|gap| *gap > 3.0).sum::<f32>() / edge,
                unlike(&got, &wanted) as f32 / edge,
            );
            worst = [worst[0].max(error), worst[1].max(wrong)];
            if error > most_error || wrong > most_wrong {
                let stem = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
                got.save_png(format!("{stem}-got.png")).and(wanted.save_png(format!("{stem}-wanted.png"))).unwrap();
                panic!("seed {seed} at {at}: error {error}, wrong {wrong}; see {stem}-*.png\n{points:#?}");
            }
        }
    }
    println!("{name}: at worst {worst:?}");
}

/// Points at any place in the picture.
pub fn scattered(random: &mut Rng, count: usize) -> Vec<[f32; 2]> {
    (0..count).map(|_| [0; 2].map(|_| 100.0 * random.f32() - 50.0)).collect()
}

/// Points around the origin, which make a concave outline that does not cross itself.
pub fn jagged(random: &mut Rng, count: usize, radius: f32) -> Vec<[f32; 2]> {
    let turn = random.f32() * 2.0;
    let point = |index| {
        Vec2::from_angle(turn + std::f32::consts::TAU * index as f32 / count as f32)
            * radius
            * (0.4 + 0.6 * random.f32())
    };
    (0..count).map(point).map(Vec2::into).collect()
}

pub fn path_data(points: &[[f32; 2]], command: char) -> String {
    let numbers: Vec<_> = points.iter().map(|[x, y]| format!("{x} {y}")).collect();
    format!("M{} {command}{}", numbers[0], numbers[1..].join(" "))
}

pub fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

#[test]
fn concave_outlines_of_unequal_length() {
    hold("concave", [4.5, 0.008], |random| {
        [0; 2].map(|_| {
            let count = random.usize(5..30);
            format!("outline = {:?}\npairing = 'index'\nfill = '#40a0ffa0'", jagged(random, count, 55.0))
        })
    });
}

#[test]
fn outlines_that_cross_themselves() {
    hold("crossing", [6.5, 0.022], |random| {
        let (count, rule) = (random.usize(4..12), pick(random, &["nonzero", "evenodd"]));
        [0; 2].map(|_| format!("outline = {:?}\nfill = '#ff8000c0'\nfill_rule = '{rule}'", scattered(random, count)))
    });
}

#[test]
fn outlines_on_a_grid_whose_edges_overlap() {
    hold("grid", [6.5, 0.03], |random| {
        let rule = pick(random, &["nonzero", "evenodd"]);
        [0; 2].map(|_| {
            let rectangle = |_| {
                format!(
                    "M{} {}h{}v{}H0Z",
                    random.i8(-3..3) * 15,
                    random.i8(-3..2) * 15,
                    random.i8(1..3) * 15,
                    random.i8(1..3) * 15
                )
            };
            format!(
                "path = '{}'\npairing = 'index'\nfill = '#ffffffc0'\nfill_rule = '{rule}'",
                (0..3).map(rectangle).collect::<String>()
            )
        })
    });
}

#[test]
fn curves_with_holes_gradients_and_borders() {
    hold("curves", [11.5, 0.005], |random| {
        let (radial, spread) = (random.bool(), pick(random, &["pad", "reflect"]));
        [0; 2].map(|_| {
            let data = format!("{}Z {}Z", path_data(&jagged(random, 13, 60.0), 'C'), path_data(&jagged(random, 9, 25.0), 'Q'));
            let [x, y] = scattered(random, 1)[0];
            let geometry = if radial { format!("radial = [{x}, {y}, 60], focus = [{}, {y}]", x + 20.0) } else { format!("linear = [-60, -60, {x}, {y}]") };
            let fill = format!("{{ {geometry}, spread = '{spread}', stops = [[0, 'red'], [{}, '#00ff0080'], [1, 'blue']] }}", 0.2 + 0.6 * random.f32());
            format!("path = '{data}'\npairing = 'index'\nfill = {fill}\nfill_rule = 'evenodd'\nborder = 'white'\nborder_width = 1.5\njoin = 'round'")
        })
    });
}

#[test]
fn wide_borders_with_every_join_and_cap() {
    hold("borders", [21.0, 0.07], |random| {
        let (join, cap) = (pick(random, &["miter", "round", "bevel"]), pick(random, &["butt", "round", "square"]));
        let paint = pick(
            random,
            &[
                "border = 'gold'",
                "border = 'gold'\nborder_units = 'shape'",
                "border = '#ffd70090'\nborder_units = 'shape'",
            ],
        );
        let (closed, dash) = (random.bool(), pick(random, &["[]", "[]", "[19, 13]"]));
        [0; 2].map(|_| {
            let (outline, width) = (scattered(random, 5), 1.0 + 11.0 * random.f32());
            format!("outline = {outline:?}\nclosed = {closed}\n{paint}\nborder_width = {width}\njoin = '{join}'\ncap = '{cap}'\ndash = {dash}")
        })
    });
}

#[test]
fn triangles_and_fractional_copies() {
    hold("triangles", [4.0, 0.002], |random| {
        [0; 2].map(|_| {
            format!(
                "triangles = {:?}\nfill = '#80ff80c0'\ncopies = {}\ncopy_scale = 0.8",
                scattered(random, 3),
                3.0 * random.f32()
            )
        })
    });
}

#[test]
fn built_in_shapes() {
    for name in vecmorph::builtin::SHAPES.names() {
        let morph = Morph::new(vecmorph::builtin::shape(name).unwrap());
        let transform = morph.view(false).fit(Rect::new(5.0, 5.0, 150.0, 150.0));
        for at in [0.0, 0.37, 1.0] {
            let (figure, got) =
                (morph.figure(at), picture(|scene| _ = scene.draw(&morph).transform(transform).morph(at)));
            assert!(area(&got) > 1000.0, "{name} is all but empty at {at}");
            // A figure has no clips or layers. `svg_export` holds shapes with those against resvg.
            if !morph.shape().groups.iter().any(|group| group.clip.is_some() || group.may_be_layer())
                && figure
                    .parts
                    .iter()
                    .all(|part| ![&part.style.fill, &part.style.border].contains(&&Some(Paint::PerVertex)))
            {
                let wrong = unlike(&got, &reference(&figure, transform));
                assert!(wrong < 40, "{name} at {at} has {wrong} wrong pixels");
            }
        }
    }
}
