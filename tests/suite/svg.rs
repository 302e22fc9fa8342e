//! SVG files, against resvg's pictures of them.

use resvg::usvg;
use vecmorph::prelude::*;
use vecmorph::render::Image;
use vecmorph::source::Source;

use crate::support::*;

pub fn document(body: &str) -> String {
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' xmlns:xlink='http://www.w3.org/1999/xlink' viewBox='-10 -10 80 80'>\n{body}\n</svg>"
    )
}

pub fn read(text: &str) -> Result<Shape> {
    Shape::parse(&Source::new("art.svg", text))
}

/// resvg's picture, [`SIDE`] pixels wide.
pub fn resvg_picture(text: &str) -> Image {
    let tree = usvg::Tree::from_str(text, &Default::default(), &Default::default()).unwrap();
    let (mut pixmap, scale) = (tiny_skia::Pixmap::new(SIDE, SIDE).unwrap(), SIDE as f32 / tree.size().width());
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixmap.as_mut());
    from_pixmap(&pixmap)
}

pub fn our_picture(shape: Shape) -> Image {
    picture_at(&Morph::new(shape), 0.0)
}

pub fn picture_at(morph: &Morph, at: f32) -> Image {
    picture(|scene| _ = scene.draw(morph).morph(at).transform(morph.view(false).fit(Rect::new(0.0, 0.0, 160.0, 160.0))))
}

const STOPS: &str = "<stop stop-color='red'/><stop offset='.6' stop-color='gold' stop-opacity='.4'/><stop offset='1' stop-color='blue'/>";

pub fn mean_difference(a: &Image, b: &Image) -> f32 {
    differences(a, b).sum::<f32>() / (SIDE * SIDE) as f32
}

/// It draws as in resvg, with no warning, and converts to TOML that draws the same.
pub fn assert_drawn_truly(body: &str) -> Shape {
    let text = document(&body.replace("STOPS", STOPS));
    let (shape, wanted) = (read(&text).unwrap(), resvg_picture(&text));
    assert_eq!(shape.warnings, [], "{body}");
    let converted = our_picture(Shape::from_toml(&shape.to_toml(".".as_ref())).unwrap());
    let got = our_picture(shape.clone());
    let mean = mean_difference(&got, &wanted);
    assert!(
        area(&got) > 500.0 && unlike(&got, &wanted) < 30 && mean < 1.0,
        "{body}: {} wrong, mean {mean}",
        unlike(&got, &wanted)
    );
    assert!(differences(&got, &converted).sum::<f32>() < 500.0, "{body}");
    shape
}

#[test]
fn each_feature_draws_as_in_resvg_and_converts_to_toml_that_draws_the_same() {
    for body in [
        "<rect width='30' height='20' rx='6'/><circle cx='45' cy='10' r='9'/><ellipse cx='20' cy='40' rx='20' ry='8'/><polygon points='45,30 60,60 35,55'/>",
        "<line x2='60' y2='9' stroke='red' stroke-width='5' stroke-linecap='square'/><polyline points='0,30 20,60 40,25 60,50' fill='gold' stroke='teal' stroke-width='4' stroke-linejoin='bevel'/>",
        "<path d='M0 0H60V60H0Z M9 9H30V30H9Z' fill-rule='evenodd'/><path d='M35 35H55V55H35Z M40 40H50V50H40Z' fill='red'/>",
        "<style>.a { fill: teal } #b { stroke: red; stroke-width: 3 }</style><g class='a' transform='rotate(20) skewX(9)'><rect id='b' x='9' width='30' height='30' style='fill-opacity: .5'/></g>",
        "<symbol id='s' viewBox='0 0 2 2'><circle cx='1' cy='1' r='1.2'/></symbol><use href='#s' width='20' height='20'/><use xlink:href='#s' x='30' y='9' width='30' height='40' color='red' fill='currentColor'/>",
        "<path d='M0 30Q30 -30 60 30T30 60' fill='none' stroke='blue' stroke-width='4' stroke-dasharray='9 6 1' stroke-dashoffset='4' stroke-linecap='round'/>",
        "<circle r='9' transform='translate(30 30) scale(3 1.2)' fill='gold' stroke='red' stroke-width='4' stroke-dasharray='8 3'/>",
        "<rect x='9' y='9' width='40' height='40' fill='gold' stroke='red' stroke-width='14' paint-order='stroke'/>",
        "<linearGradient id='g' x2='.4' y2='.3' spreadMethod='reflect'>STOPS</linearGradient><rect width='60' height='30' transform='skewY(20)' fill='url(#g)'/>",
        "<radialGradient id='g' fx='.3' gradientTransform='rotate(9)'>STOPS</radialGradient><rect width='60' height='35' fill='url(#g)' stroke='url(#g)' stroke-width='6'/>",
        "<radialGradient id='g' fr='.2'>STOPS</radialGradient><rect width='60' height='60' fill='url(#g)'/>",
        "<clipPath id='c'><circle cx='30' cy='30' r='25'/><rect width='9' height='60'/></clipPath><g clip-path='url(#c)'><path d='M0 0L60 60H0Z' fill='teal' stroke='red' stroke-width='6'/><circle cx='35' cy='20' r='4'/></g>",
        "<clipPath id='a'><rect width='60' height='30'/></clipPath><clipPath id='c' clip-path='url(#a)' clipPathUnits='objectBoundingBox'><path d='M0 0H1V1H0ZM.2 .2H.8V.8H.2Z' clip-rule='evenodd'/></clipPath><circle cx='30' cy='30' r='30' clip-path='url(#c)'/>",
        "<g opacity='.4'><rect width='30' height='60' fill='red'/><g opacity='.5'><rect x='30' width='30' height='60'/></g></g><rect width='9' height='9' display='none'/><rect width='9' height='9' visibility='hidden'/>",
        "<marker id='m' overflow='visible' orient='auto'><path d='M0 -2L3 0L0 2Z'/></marker><path d='M0 0L50 40' stroke='red' stroke-width='3' marker-end='url(#m)'/>",
        // A hairline crack must not fade the fill around it, nor a line that doubles back grow a spike.
        "<path d='M0 0H60V60H0V30.01L40 30.2L9 29.98L38 30.1L0 29.9Z'/><path d='M5 9H50H20H50' stroke='red' stroke-width='6' stroke-linejoin='round'/>",
    ] {
        assert_drawn_truly(body);
    }
}

#[test]
fn what_cannot_be_drawn_is_named_with_its_line() {
    let square = "width='9' height='9'";
    for (body, named) in [
        (format!("<image {square} href='photo.png'/>"), "an image"),
        (format!("<image {square} href='data:image/png;base64,AAAA'/>"), "an image"),
        (format!("<rect {square} fill='url(#none)'/>"), "names nothing in this file"),
        (format!("<rect {square}><animate attributeName='x' to='9' dur='1s'/></rect>"), "animation"),
        (format!("<foreignObject {square}/>"), "<foreignObject>"),
        ("<use href='other.svg#a'/>".into(), "another file is never opened"),
        ("<text y='20'>Hi</text>".into(), "bundled font"),
        ("<path d='M0 0H9V9 oops'/>".into(), "`d` is not fully understood"),
    ] {
        let warnings: Vec<_> = read(&document(&body)).unwrap().warnings.iter().map(ToString::to_string).collect();
        assert!(
            matches!(&warnings[..], [only] if only.starts_with("art.svg:2: ") && only.contains(named)),
            "{body}: {warnings:?}"
        );
    }
}

#[test]
fn another_file_is_never_drawn() {
    let folder = Folder::new();
    let secret = folder.write("secret.svg", document("<rect id='a' width='60' height='60'/>"));
    let body = format!(
        "<image width='60' height='60' href='{0}'/><use href='{0}#a'/><image href='secret.svg'/>",
        secret.display()
    );
    let shape = Shape::load(folder.write("art.svg", document(&body))).unwrap();
    assert!(
        shape.points.values().all(|figure| figure.parts.is_empty())
            && shape.groups.is_empty()
            && shape.warnings.len() == 3
    );
}

#[test]
fn bad_and_oversized_files_are_refused_by_line_and_cause() {
    let doubling: String =
        (0..40).map(|n| format!("<g id='g{}'><use href='#g{n}'/><use href='#g{n}'/></g>", n + 1)).collect();
    for (text, message) in [
        (document("<path d='M0 0L nan 1'/>"), "art.svg:2: `d` must hold finite numbers"),
        (document("<circle r='inf'/>"), "art.svg:2: `r` must hold finite numbers"),
        (document("<path d='M0 0L1e999 1'/>"), "art.svg:2: `d`"),
        (document("<g>"), "art.svg:3: not valid SVG"),
        ("<html/>".into(), "art.svg:1: not SVG"),
        (document(&format!("<path id='g0' d='M0 0H1V1Z'/>{doubling}")), "past the limit"),
        (document(&("<g>".repeat(100_000) + &"</g>".repeat(100_000))), "past the limit"),
    ] {
        let said = read(&text).unwrap_err().to_string();
        assert!(said.contains(message), "{said}");
    }
}

#[test]
fn files_are_fitted_to_the_first_view_box() {
    let square = |side| {
        read(&format!("\n<?xml version='1.0'?><svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {side} {side}'><rect width='50%' height='100%'/></svg>")).unwrap()
    };
    let morph = Morph::new(Shape::join(vec![square(16), square(512)]).unwrap());
    assert_eq!([0.5, 1.0].map(|at| morph.figure(at).parts[0].bounds()), [Rect::new(0.0, 0.0, 8.0, 16.0); 2]);
}

#[test]
fn letters_that_no_font_has_are_named() {
    for (words, lacked) in [("a\u{378}b\u{379}", "\u{378}\u{379}"), ("\u{378}", "\u{378}")] {
        let shape = read(&document(&format!("<title>{words}</title>\n<text y='20'>{words}</text>"))).unwrap();
        let wanted = format!("art.svg:3: no font has {lacked:?}");
        assert!(shape.warnings.iter().any(|said| said.to_string().starts_with(&wanted)), "{:?}", shape.warnings);
    }
}

#[test]
fn letters_that_the_bundled_font_lacks_come_from_the_system() {
    let [without, with] = ["T", "T♥ก"].map(|words| read(&document(&format!("<text y='20'>{words}</text>"))).unwrap());
    assert_eq!(with.warnings, without.warnings);
    assert!(area(&our_picture(with)) > 2.0 * area(&our_picture(without)));
}

#[test]
fn a_short_file_that_would_expand_without_end_is_refused() {
    let chain = |count: usize, link: &str| -> String {
        (0..count).map(|n| link.replace("OWN", &(n + 1).to_string()).replace("NEXT", &n.to_string())).collect()
    };
    let marked = "<path d='M0 0 L1 1 L2 0 L3 1 L4 0 L5 1 L6 0 L7 1' style='marker: url(#mNEXT)'/>";
    let masked = "<rect width='9' height='9' mask='url(#mNEXT)'/>".repeat(2);
    let clipped = "<rect width='9' height='9' clip-path='url(#mNEXT)'/>";
    for text in [
        document(&chain(12, &format!("<marker id='mOWN'>{marked}</marker>"))),
        document(&chain(30, &format!("<mask id='mOWN'>{masked}</mask>"))),
        document(&chain(5000, &format!("<clipPath id='mOWN'>{clipped}</clipPath>"))),
        document(&format!("<text>{}</text>", "word ".repeat(100_000))),
        format!("<!DOCTYPE svg [<!ENTITY a '{}'>]>{}", "<g/>".repeat(10_000), document(&"&a;".repeat(10_000))),
    ] {
        let said = read(&text).unwrap_err().to_string();
        assert!(said.contains("past the limit"), "{said}");
    }
}

#[test]
fn tags_in_comments_are_not_nested_and_entities_are_read() {
    let body = "<!-- <g> -->".repeat(500) + "<rect width='9' height='9' fill='&ink;'/>";
    let shape = read(&format!("<!DOCTYPE svg [<!ENTITY ink 'red'>]>{}", document(&body))).unwrap();
    assert_eq!(shape.flattened().parts[0].style.fill, Some(Color::rgb(1.0, 0.0, 0.0).into()));
}
