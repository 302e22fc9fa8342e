//! Setting text: order, line breaks and fallback fonts. Needs Debian's fonts-dejavu-core and fonts-noto-core.

use vecmorph::geom::Contour;
use vecmorph::prelude::*;

use crate::support::*;

const DEJAVU: &str = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";
/// Unicode will never assign it, so no font has it.
const NO_LETTER: char = '\u{fdd0}';

fn dejavu() -> Font {
    Font::load(DEJAVU).expect("fonts-dejavu-core is installed")
}

fn ink(contours: &[Contour]) -> Rect {
    contours.iter().map(Contour::bounds).fold(Rect::EMPTY, Rect::union)
}

/// Where `text` draws the glyph that `letter` has when it stands alone.
fn place_of(letter: char, text: Text, font: &Font) -> Vec2 {
    let alone = &Text::new(&letter.to_string()).font(font).contours()[0];
    let is_same = |contour: &Contour| {
        contour.vertices.len() == alone.vertices.len()
            && contour.bounds().size().abs_diff_eq(alone.bounds().size(), 1e-3)
    };
    let found = text.font(font).contours().into_iter().find(is_same);
    found.unwrap_or_else(|| panic!("no {letter}")).bounds().center()
}

fn lines(text: Text) -> usize {
    (text.bounds().size().y / (16.0 * 1.3)).round() as usize
}

#[test]
fn mixed_directions_are_put_in_reading_order() {
    let font = dejavu();
    for (words, left_to_right) in
        [("النقاط 123", "123ط"), ("שלום 2075 Level", "Lv2075םש"), ("Level שלום 17", "Lv17םש"), ("אב 1?\nx גד", "?1בא")]
    {
        let places: Vec<_> = left_to_right.chars().map(|letter| place_of(letter, Text::new(words), &font).x).collect();
        assert!(places.is_sorted(), "{words}: {places:?}");
    }
    let second_line = Text::new("אב\nx גד");
    assert!(place_of('x', second_line, &font).x < place_of('ג', second_line, &font).x, "each has its own direction");
}

#[test]
fn wrapped_lines_start_where_they_are_aligned_in_either_direction() {
    let font = dejavu();
    for words in ["mood mood", "שלום שלום"] {
        for align in [Align::Left, Align::Center, Align::Right] {
            let broken = words.replace(' ', "\n");
            let [wrapped, broken] = [words, &broken].map(|words| Text::new(words).font(&font).align(align).wrap(50.0));
            assert_eq!(lines(wrapped), 2);
            for (got, wanted) in
                [(wrapped.bounds(), broken.bounds()), (ink(&wrapped.contours()), ink(&broken.contours()))]
            {
                assert!(got.min.abs_diff_eq(wanted.min, 1e-3) && got.max.abs_diff_eq(wanted.max, 1e-3), "{words}");
            }
        }
    }
}

#[test]
fn lines_break_in_scripts_that_have_no_spaces() {
    for words in [
        "漢字仮名交じり文はどこでも折り返せます。",
        "ภาษาไทยเขียนติดกันโดยไม่มีช่องว่างระหว่างคำ",
        "well-known-but-very-long-word",
    ] {
        let text = Text::new(words).wrap(120.0);
        assert!(lines(text) > 1 && text.bounds().size().x <= 120.01, "{words}: {:?}", text.bounds());
    }
    assert_eq!(lines(Text::new("no\u{a0}break\u{a0}here").wrap(10.0)), 1);
}

#[test]
fn bounds_count_blank_lines_and_trailing_spaces_and_digits_are_of_one_width() {
    let width = |words| Text::new(words).bounds().size().x;
    assert_eq!(width("111"), width("808"));
    assert!(width("a ") > width("a") && Text::new("").bounds().is_empty());
    assert_eq!(["a\n", "a\n\nb", "a\r\n\r\nb", "\n"].map(|words| lines(Text::new(words))), [1, 3, 3, 1]);
    let words = Text::new("Fits its own width");
    assert_eq!(lines(words.wrap(words.bounds().size().x)), 1);
    let capital = ink(&Text::new("H").at([0.0, 50.0]).size(100.0).contours());
    assert_near(capital.center().y, 50.0, 0.1);
    for odd in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_eq!(words.wrap(odd).contours().len(), words.size(odd).wrap(9.0).contours().len());
    }
}

#[test]
fn letters_that_the_font_lacks_come_from_the_system() {
    let boxed = Text::new(&NO_LETTER.to_string()).contours();
    for letter in ['ế', '♥', 'ש', 'ก', 'क', '⌘', '⠿', '☕', '🂡'] {
        let words = letter.to_string();
        let text = Text::new(&words);
        assert!(!Font::builtin().has(letter) && text.missing().is_empty(), "{letter}");
        assert!(!text.contours().is_empty() && ink(&text.contours()).size() != ink(&boxed).size(), "{letter}");
    }
    assert_eq!(Text::new("T♥").contours()[0], Text::new("T").contours()[0], "the rest stays in its font");
    let thai = Font::load("/usr/share/fonts/truetype/noto/NotoSansThai-Regular.ttf").unwrap();
    let sizes = [&thai, Font::builtin()].map(|font| ink(&Text::new("Ж").font(font).contours()).size());
    assert!(sizes[0].abs_diff_eq(sizes[1], 1e-3), "the bundled font comes before the system's");
}

#[test]
fn a_letter_that_no_font_has_is_a_box_and_a_warning() {
    let words = format!("a{NO_LETTER}\t\u{200b}\u{2009}\u{fe0f}{NO_LETTER}");
    assert_eq!(Text::new(&words).missing(), [NO_LETTER]);
    assert!(
        area(&picture(|scene| _ = scene.text(Text::new(&NO_LETTER.to_string()).at([50.0, 50.0]).size(50.0)))) > 200.0
    );
    let shape = Shape::from_toml(&format!("[[point]]\nfill = 'red'\ntext = '{words}'")).unwrap();
    let warnings: Vec<_> = shape.warnings.iter().map(ToString::to_string).collect();
    assert!(warnings.len() == 1 && warnings[0].contains(":3: no font here has '\\u{fdd0}' (U+FDD0)"), "{warnings:?}");
}

#[test]
fn the_bundled_font_needs_no_other_and_with_no_others_there_are_boxes() {
    let folder = Folder::new();
    let config = folder.write("fonts.conf", "<fontconfig></fontconfig>");
    let inspect = |words: &str, has_fonts: bool| {
        folder.write("words.toml", format!("[[point]]\ntext = '{words}'"));
        let mut command = folder.command("inspect words.toml");
        let output =
            command.envs((!has_fonts).then_some(("FONTCONFIG_FILE", &config))).env("FC_DEBUG", "1024").output();
        let output = output.unwrap();
        assert!(output.status.success());
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    };
    // With `FC_DEBUG` set, fontconfig says so as soon as it starts.
    let covered = inspect("Żółć Ωμ Жук 12\t→", true);
    assert!(!covered.concat().contains("FC_DEBUG") && covered[1].is_empty(), "{}", covered[1]);
    assert_eq!(covered, inspect("Żółć Ωμ Жук 12\t→", false));
    let bare = inspect("I ♥ ♥", false);
    assert!(bare.concat().contains("FC_DEBUG") && bare[1].matches("words.toml:2: no font here has '♥'").count() == 1);
}

#[test]
fn a_shape_file_lists_its_font_among_its_includes() {
    let shape = Shape::from_toml(&format!("[[point]]\ntext = 'a'\nfont = '{DEJAVU}'")).unwrap();
    assert_eq!(shape.includes, [std::path::Path::new(DEJAVU)]);
}

#[test]
fn setting_the_same_text_again_allocates_nothing() {
    let (font, mut scene) = (dejavu(), Scene::new());
    let mut frame = |y: f32| {
        scene.clear();
        for words in ["Score 1200", "a hint that is wrapped\nover lines", "שלום ก"] {
            scene.text(Text::new(words).font(&font).at([0.0, y]).wrap(90.0));
        }
    };
    frame(0.0);
    assert_eq!(allocation_counter::measure(|| frame(1.0)).count_total, 0);
}
