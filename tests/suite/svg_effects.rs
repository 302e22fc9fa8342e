//! SVG that needs groups, layers or pictures, against resvg's pictures of it.

use vecmorph::prelude::*;
use vecmorph::shape::{Bitmap, Paint, Part, Property};

use crate::support::*;
use crate::svg::*;

const PAIR: &str =
    "<circle cx='22' cy='28' r='16' fill='teal'/><rect x='24' y='14' width='24' height='26' fill='gold'/>";
const REGION: &str =
    "x='-10' y='-10' width='80' height='80' filterUnits='userSpaceOnUse' color-interpolation-filters='sRGB'";
const HARD_ALPHA: &str =
    "<feColorMatrix in='SourceAlpha' values='0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 127 0' result='hard'/>";

/// Three pixels by two.
const GREY_JPEG: &str = "data:image/jpeg;base64,\
    /9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAAIBAQEBAQIBAQECAgICAgQDAgICAgUEBAMEBgUGBgYFBgYGBwkIBgcJBwYGCAsICQoKCgoKBggLDA\
    sKDAkKCgr/wAALCAACAAMBAREA/8QAFAABAAAAAAAAAAAAAAAAAAAABv/EABQQAQAAAAAAAAAAAAAAAAAAAAD/2gAIAQEAAD8APv/Z";

fn filtered(primitives: &str, content: &str) -> String {
    format!("<filter id='f' {REGION}>{primitives}</filter><g filter='url(#f)'>{content}</g>")
}

fn figma_shadow(content: &str) -> String {
    let chain = format!(
        "<feFlood flood-opacity='0' result='back'/>{HARD_ALPHA}<feOffset dx='4' dy='6'/><feGaussianBlur stdDeviation='3'/>\
        <feComposite in2='hard' operator='out'/><feColorMatrix values='0 0 0 0 .5 0 0 0 0 0 0 0 0 0 0 0 0 0 .6 0'/>\
        <feBlend in2='back' result='shadow'/><feBlend in='SourceGraphic' in2='shadow'/>"
    );
    filtered(&chain, content)
}

fn has_picture(shape: &Shape) -> bool {
    let mut fills = shape.figures().flat_map(|figure| &figure.parts).filter_map(|part| part.style.fill.as_ref());
    fills.any(|fill| fill.image().is_some_and(|image| image.bitmap.is_drawing()))
}

fn png(side: u32) -> String {
    let pixel = |index: u32| [(index % side * 255 / side) as u8, (index / side * 255 / side) as u8, 90, 200];
    Bitmap::from_rgba([side; 2], (0..side * side).map(pixel).collect()).unwrap().to_address().unwrap()
}

fn too_wide() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 9000, 1);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.write_header().unwrap().write_image_data(&[7; 9000]).unwrap();
    bytes
}

#[test]
fn what_groups_can_hold_needs_no_picture() {
    for body in [
        format!("<g opacity='.5'>{PAIR}</g>"),
        "<rect x='9' y='9' width='40' height='40' stroke='white' stroke-width='14' opacity='.5'/>".into(),
        format!("<mask id='m' style='mask-type:alpha' x='.2'><circle cx='30' cy='30' r='18' opacity='.7'/></mask><g mask='url(#m)'>{PAIR}</g>"),
        format!("<linearGradient id='g'>STOPS</linearGradient><mask id='n'><rect width='60' height='30' fill='#ccc'/></mask><mask id='m' mask='url(#n)'><rect width='60' height='60' fill='url(#g)'/></mask><rect width='60' height='60' mask='url(#m)'/>{PAIR}"),
        format!("{PAIR}<rect y='25' width='60' height='9' fill='#f6f' style='mix-blend-mode:multiply'/><rect x='30' width='5' height='60' fill='blue' style='mix-blend-mode:screen'/>"),
        format!("{PAIR}<g style='isolation:isolate'><rect y='25' width='60' height='9' fill='#f6f' style='mix-blend-mode:multiply'/></g>"),
        format!("<g transform='rotate(20) scale(.8)'>{}</g>", figma_shadow(PAIR)),
        filtered("<feFlood flood-opacity='0' result='back'/><feBlend in='SourceGraphic' in2='back'/><feGaussianBlur stdDeviation='3'/>", PAIR),
        filtered("<feGaussianBlur in='SourceAlpha' stdDeviation='2'/><feOffset dx='5' result='cast'/><feFlood flood-color='red'/><feComposite in2='cast' operator='in'/><feMerge><feMergeNode/><feMergeNode in='SourceGraphic'/></feMerge>", PAIR),
        format!("<g style='filter: drop-shadow(3px 4px 2px #00f8)'>{PAIR}</g>"),
        // The default region cuts this blur off.
        "<filter id='f'><feGaussianBlur stdDeviation='6'/></filter><rect x='10' y='10' width='40' height='40' fill='red' filter='url(#f)'/>".into(),
        format!("<image x='5' width='40' height='55' preserveAspectRatio='xMinYMid slice' transform='rotate(9)' href='{}'/>", png(64)),
    ] {
        assert!(!has_picture(&assert_drawn_truly(&body)), "{body}");
    }
}

#[test]
fn the_rest_is_drawn_by_resvg() {
    let inner = format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 60 60'>{PAIR}</svg>").replace('<', "%3C");
    for body in [
        filtered("<feColorMatrix type='hueRotate' values='90'/>", PAIR),
        filtered("<feGaussianBlur stdDeviation='4 1'/>", &format!("<g id='a&amp;b'>{PAIR}</g>")),
        figma_shadow(&format!("<g fill-opacity='.5'>{PAIR}</g>")),
        format!("<defs><g id='u' style='filter:invert(1)'>{PAIR}</g></defs><use href='#u' transform='scale(.5)'/><use href='#u' x='9' y='20'/>"),
        format!("<mask id='m'><g style='filter:invert(1)'>{PAIR}</g></mask><rect width='60' height='60' mask='url(#m)'/>"),
        format!("{PAIR}<g><rect y='25' width='60' height='9' fill='#f6f' style='mix-blend-mode:difference'/></g><circle r='8'/>"),
        "<pattern id='p' x='2' width='20' height='20' patternUnits='userSpaceOnUse'><rect width='10' height='20' fill='teal'/></pattern><circle cx='30' cy='30' r='22' fill='url(#p)'/><path d='M0 60H60' stroke='url(#p)' stroke-width='6'/>".into(),
        format!("<pattern id='p' width='1' height='1' patternContentUnits='objectBoundingBox'><image width='1' height='1' href='{}'/></pattern><circle cx='30' cy='30' r='25' fill='url(#p)'/>", png(64)),
        "<radialGradient id='g' fx='.3' fr='.1' spreadMethod='reflect'>STOPS</radialGradient><rect width='60' height='60' fill='url(#g)'/>".into(),
        format!("<image width='60' height='60' href=\"data:image/svg+xml,{inner}\"/>"),
        format!("<image width='64' height='64' style='image-rendering:pixelated' href='{}'/>", png(4)),
        format!("<defs><g id='p'>{PAIR}</g><use id='u' href='#p'/></defs>{}", filtered("<feImage href='#u'/>", PAIR)),
        filtered("<feOffset dx='2'/>", PAIR) + &"<circle cx='30' cy='9' r='5' filter='url(#f)'/>".repeat(20),
        format!("{}{PAIR}{}", "<g opacity='.99'><circle r='5'/>".repeat(40), "</g>".repeat(40)),
    ] {
        assert!(has_picture(&assert_drawn_truly(&body)), "{body}");
    }
}

#[test]
fn a_picture_is_sharp_at_any_zoom_and_its_outlines_collide() {
    let shape = read(&document("<circle cx='30' cy='30' r='20' style='filter:invert(1)'/>")).unwrap();
    let [outline] = &shape.flattened().parts[..] else { panic!("one circle") };
    assert_eq!((outline.bounds(), outline.style.opacity), (Rect::new(20.0, 20.0, 40.0, 40.0), 1.0));
    let morph = Morph::new(shape);
    let image = picture(|scene| _ = scene.draw(&morph).at([-150.0, -320.0]).scale(10.0));
    let soft = image.pixels.iter().filter(|pixel| (20..235).contains(&pixel[3])).count();
    assert!(area(&image) > 10_000.0 && soft < 2 * SIDE as usize, "{soft}");
    let body = Body::new(&morph);
    assert!(body.contains(vec2(40.0, 40.0)) && !body.contains(vec2(22.0, 22.0)));
}

#[test]
fn groups_keep_their_ids_and_plain_icons_have_none() {
    let shape = assert_drawn_truly(&format!(
        "<circle r='5'/><g id='head'><g><g id='eye' opacity='.5'>{PAIR}</g></g><circle cx='30' cy='30' r='5'/></g><g id='eye'><circle r='3'/></g>"
    ));
    let outline: Vec<_> = shape.groups.iter().map(|group| (group.id.as_deref(), group.parent)).collect();
    assert_eq!(outline, [(Some("head"), None), (Some("eye"), Some(0)), (None, Some(0)), (None, None)]);
    assert!(shape.groups[1].channel(Property::Opacity).is_some());

    let framed = format!(
        "<clipPath id='c'><rect x='-10' y='-10' width='80' height='80'/></clipPath><g clip-path='url(#c)'>{PAIR}<path d='M-7 0V60H60' fill='none' stroke='red' stroke-width='6' opacity='.5'/></g>"
    );
    assert_eq!(assert_drawn_truly(&framed).groups, []);
}

#[test]
fn what_overflows_the_view_box_is_cut_off() {
    let shape = read(&document("<circle cx='30' cy='30' r='300'/>")).unwrap();
    assert_eq!(shape.flattened().parts[0].vertex_count(), 4);
    assert_near(area(&snapshot(&Morph::new(shape), 0.0)), 6400.0, 1.0);
}

#[test]
fn a_non_scaling_stroke_keeps_its_pixels() {
    let line =
        "<defs><path id='l' d='M0 2H4' stroke='red' stroke-width='2' vector-effect='non-scaling-stroke'/></defs>";
    let shape = read(&document(&format!("{line}<use href='#l' transform='scale(10 20)'/>"))).unwrap();
    assert_eq!(shape.warnings, []);
    assert_near(area(&our_picture(shape)), 2.0 * 80.0, 2.0);
    let plain = "<path style='stroke: red' d='M0 9H40' stroke-width='2' shape-rendering='optimizeSpeed'/>";
    assert_near(area(&our_picture(read(&document(plain)).unwrap())), 4.0 * 80.0, 2.0);
}

#[test]
fn flattening_cuts_clips_and_masks_into_the_outlines() {
    let many: String = (0..400)
        .map(|step| Vec2::from_angle(step as f32 * 0.0157) * (22.0 + (step % 2) as f32) + 30.0)
        .map(|at| format!("{},{} ", at.x, at.y))
        .collect();
    let tiles: String =
        (0..36).map(|at| format!("<rect x='{}' y='{}' width='9' height='9'/>", at % 6 * 10, at / 6 * 10)).collect();
    for body in [
        format!("<clipPath id='c'><polygon points='{many}'/></clipPath><g clip-path='url(#c)'>{tiles}</g>"),
        format!(
            "<mask id='m'><rect width='60' height='34' fill='white'/><circle cx='25' cy='25' r='7'/></mask><g mask='url(#m)'>{PAIR}</g>"
        ),
    ] {
        let shape = read(&document(&body)).unwrap();
        let flat = Shape { view: shape.view, ..vecmorph::keyframes::Keyframes::still(shape.flattened()).into() };
        assert!(unlike(&our_picture(flat), &our_picture(shape)) < 5, "{body}");
    }
}

#[test]
fn current_color_is_set_wherever_the_file_leaves_it_open() {
    let body = "<linearGradient id='g'><stop stop-color='currentColor'/><stop offset='1' stop-color='currentColor' stop-opacity='0'/></linearGradient>\
        <rect width='20' height='20' fill='currentColor' fill-opacity='.5' stroke='currentColor' stroke-width='4'/><rect x='30' width='20' height='20' fill='url(#g)'/>\
        <rect y='30' width='15' height='20' fill='currentColor' color='blue'/><rect x='20' y='30' width='15' height='20'/>\
        <rect x='40' y='30' width='15' height='20' fill='currentColor' filter='hue-rotate(90deg)'/>";
    for body in [body.to_owned(), format!("<style>svg {{ color: currentcolor }}</style>{body}")] {
        let saved = read(&document(&body)).unwrap().to_toml(".".as_ref());
        assert!(saved.contains("fill = \"currentColor\"") && saved.contains("border = \"currentColor\""), "{saved}");
        let mut shape = Shape::from_toml(&saved).unwrap();
        shape.set_current_color(Color::hex(0xff0000));
        let wanted = resvg_picture(&document(&format!("<g color='red'>{body}</g>")));
        assert!(mean_difference(&our_picture(shape), &wanted) < 0.3);
    }
    let icons = ["M0 0H9", "M0 0V9"]
        .map(|data| read(&document(&format!("<path d='{data}' fill='none' stroke='currentColor'/>"))).unwrap());
    let figure = Morph::new(Shape::join(icons.into()).unwrap()).figure(0.5);
    let is_current =
        |part: &Part| part.style.border_is_current && part.style.border == Some(Paint::Solid(Color::BLACK));
    assert!(!figure.parts.is_empty() && figure.parts.iter().all(is_current));
}

#[test]
fn endless_work_and_huge_images_are_refused() {
    let level = |n: usize| {
        format!(
            "<pattern id='p{}' width='9' height='9' patternUnits='userSpaceOnUse'>{}</pattern>",
            n + 1,
            format!("<rect width='5' height='5' fill='url(#p{n})'/>").repeat(8)
        )
    };
    let patterns = format!("{}<rect width='9' height='9' fill='url(#p8)'/>", (0..8).map(level).collect::<String>());
    let tile = "<pattern id='p' width='1e7' height='1e7' patternUnits='userSpaceOnUse'><circle r='9'/></pattern>";
    let vast = format!("{tile}<rect width='9' height='9' fill='url(#p)' style='filter:invert(1)'/>");
    let wider: String = too_wide().iter().map(|byte| format!("%{byte:02x}")).collect();
    for body in [
        vast,
        patterns,
        format!("<image href='data:,{wider}'/>"),
        filtered("<feTurbulence numOctaves='999999999'/>", PAIR),
    ] {
        assert!(read(&document(&body)).unwrap_err().to_string().contains("past the limit"));
    }
}

#[test]
fn images_keep_their_bytes_and_bad_ones_are_named() {
    assert!(matches!(Bitmap::decode(too_wide()), Err(vecmorph::Error::Limit(_))));

    let grey = Bitmap::from_address(GREY_JPEG).unwrap();
    assert_eq!(grey.level(Vec2::splat(9.0)).rgba, [[120, 120, 120, 255]; 6]);
    assert_eq!(grey.to_address().unwrap(), GREY_JPEG);

    let address = png(5);
    let bitmap = Bitmap::from_address(&address).unwrap();
    assert_eq!((bitmap.size().x, bitmap.level(Vec2::splat(5.0)).rgba[1]), (5, [40, 0, 71, 200]));
    assert_eq!(bitmap.to_address(), Some(address.clone()));
    for (bad, said) in [(&address[..70], "damaged"), ("data:,words", "not a PNG"), ("photo.png", "`data:` address")] {
        assert!(Bitmap::from_address(bad).unwrap_err().to_string().contains(said), "{bad}");
    }
}

#[test]
fn a_photo_that_is_stored_on_its_side_is_shown_upright() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let mut bytes = BASE64_STANDARD.decode(GREY_JPEG.split_once(',').unwrap().1).unwrap();
    let exif = b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    bytes.splice(2..2, *exif);
    let photo = Bitmap::decode(bytes).unwrap();
    assert_eq!(photo.size().to_array(), [2, 3]);
    let shape = read(&document(&format!("<image href='{}'/>", photo.to_address().unwrap()))).unwrap();
    assert_eq!(shape.flattened().parts[0].bounds().size(), vec2(2.0, 3.0));
}
