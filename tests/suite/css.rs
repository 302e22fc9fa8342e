//! CSS in SVG files. What each case should come to is what Chromium draws.

use vecmorph::keyframes::Keyframes;
use vecmorph::prelude::*;
use vecmorph::shape::{Paint, Part};

use crate::svg::{document, read};

/// A lone `@` stands for a width and a height.
fn drawing(body: &str) -> Shape {
    read(&document(&body.replace(" @ ", " width='20' height='10' "))).unwrap()
}

fn parts(shape: &Shape) -> &[Part] {
    &shape.points.values().next().unwrap().parts
}

/// The colour of each part that is filled with one.
fn fills(body: &str) -> Vec<[u8; 4]> {
    let fill = |part: &Part| match part.style.fill {
        Some(Paint::Solid(color)) => Some(color.to_bytes()),
        _ => None,
    };
    parts(&drawing(body)).iter().filter_map(fill).collect()
}

fn warnings(body: &str) -> Vec<String> {
    drawing(body).warnings.iter().map(ToString::to_string).collect()
}

const COLORS: &[(&str, [u8; 4])] = &[
    ("rgb(255 0 0 / 100%)", [255, 0, 0, 255]),
    ("RGBA(10 50% none / .5)", [10, 128, 0, 128]),
    ("rgba(0, 0, 255, 50%)", [0, 0, 255, 128]),
    ("rgb(calc(100 + 2 * 25) min(20%, 90%) /* blue */ 0)", [150, 51, 0, 255]),
    ("hsla(120, 100%, 25%, .5)", [0, 128, 0, 128]),
    ("hsl(120 100 25)", [0, 128, 0, 255]),
    ("HSL(0.5Turn 80% 40%)", [20, 184, 184, 255]),
    ("hwb(200 20% 30%)", [51, 136, 179, 255]),
    ("lab(50 40 -30)", [165, 91, 171, 255]),
    ("lch(70% 45 140deg)", [117, 187, 117, 255]),
    ("oklab(0.6 -0.1 0.1)", [89, 146, 51, 255]),
    ("oklch(0.628 0.2577 29.23)", [255, 0, 0, 255]),
    ("oklch(0.7 0.35 150)", [0, 209, 0, 255]),
    ("color(display-p3 1 0 0)", [255, 0, 0, 255]),
    ("color(srgb-linear 0.2 0.5 1)", [124, 188, 255, 255]),
    ("color-mix(in srgb, red 25%, blue)", [64, 0, 191, 255]),
    ("color-mix(in oklab, 30% gold, 30% navy)", [110, 127, 123, 153]),
    ("color-mix(in hsl longer hue, red, yellow)", [0, 128, 255, 255]),
    ("color-mix(in srgb, color-mix(in srgb, red, blue), transparent)", [128, 0, 128, 128]),
    ("light-dark(Teal, black)", [0, 128, 128, 255]),
    ("rgb(from teal b r calc(g / 2) / 50%)", [128, 0, 64, 128]),
    ("hsl(from light-dark(red, blue) calc(h + 120) s l)", [0, 255, 0, 255]),
    ("RebeccaPurple", [102, 51, 153, 255]),
    ("canvas", [255, 255, 255, 255]),
    ("GrayText", [128, 128, 128, 255]),
];

#[test]
fn colours_are_read_in_attributes_styles_sheets_and_variables() {
    for (color, wanted) in COLORS {
        let body = format!(
            "<style>.a {{ FILL: {color} }}</style><rect @ class='a'/><rect @ fill='{color}'/>\
             <rect @ style='--c: {color}; fill: var(--c)'/><g color='{color}'><rect @ fill='currentcolor'/></g>"
        );
        let (got, alone) = (fills(&body), fills(&format!("<rect @ fill='{color}'/>")));
        let is_right = |got: &[u8; 4]| got.iter().zip(wanted).all(|(got, wanted)| got.abs_diff(*wanted) <= 1);
        assert!(got.len() == 4 && got.iter().chain(&alone).all(is_right), "{color}: {got:?} {alone:?}");
        assert_eq!(warnings(&body), [""; 0]);
    }
}

/// A style sheet, and which of [`FAMILY`]'s shapes it turns red.
const SHEETS: &[(&str, &str)] = &[
    (":root { fill: red }", "#####"),
    ("svg > rect, g > circle { fill: red }", "..#.#"),
    (":root :not(.a, g) { fill: red }", ".#.##"),
    ("g > :nth-child(odd) { fill: red }", "#.#.."),
    ("g > :NTH-LAST-CHILD(-n + 2) { fill: red }", "..##."),
    ("rect:nth-of-type(3), circle:only-of-type { fill: red }", "..##."),
    (":nth-child(2 of .a) { fill: red }", "..#.."),
    ("g > :first-child, rect:last-child { fill: red }", "#..##"),
    (".a + rect { fill: red }", ".#.#."),
    ("#two ~ * { fill: red }", "..##."),
    ("[data-k] { fill: red }", "##..."),
    ("[data-k^=en][data-k$='GB'], [data-k*=x] { fill: red }", "##..."),
    ("[data-k|=EN i], [class~=b] { fill: red }", "#.#.."),
    ("g:has(> circle) rect:has(+ circle), svg:has(path) { fill: red }", ".#..."),
    (":is(#two, :unknown, circle):empty { fill: red }", ".##.."),
    ("rect:hover, rect::before, circle { fill: red }", "..#.."),
    ("circle, :unknown { fill: red }", "....."),
    ("#two { fill: red } rect { fill: black } :where(#two) { fill: black }", ".#..."),
    (":is(#none, .a) { fill: red } .a.a.a { fill: black }", "#.#.."),
    ("rect { fill: red !important } #two { fill: black }", "##.##"),
    ("* { fill: red } .a { fill: black ! IMPORTANT } .b { fill: red !important }", ".####"),
    ("circle { fill: red; fill: nonsense } circle.a { fill: ff0000; fill: rgb(1 2) }", "..#.."),
    ("g { fill: red } .a { fill: initial } circle.a { fill: unset }", ".###."),
    ("g { fill: red } rect { fill: black } #two { fill: inherit }", ".##.."),
    ("g { .a { fill: red } > #two { fill: red } &amp; circle.b { fill: black } }", "##..."),
    ("rect { fill: black; &amp;:first-child { fill: red } @media print { fill: red } }", "#...."),
    ("@layer low, high; @layer high { .a { fill: red } } @layer low { #two, .b { fill: black } }", "#.#.."),
    (
        "@layer { #two { fill: black } .b { fill: red !important } } rect { fill: red } * { fill: black !important }",
        "..#..",
    ),
    ("@media (prefers-color-scheme: dark) { * { fill: red } } @media print, screen { circle { fill: red } }", "..#.."),
    ("@media only screen and (min-width: 5em) and (not (orientation: landscape)) { #two { fill: red } }", ".#..."),
    (
        "@media (10px &lt; width &lt;= 80px) { #two { fill: red } } @media not all and (height) { .a { fill: red } }",
        ".#...",
    ),
    ("@supports (fill: oklch(0 0 0)) and (not (fill: 3px)) { #two { fill: red } }", ".#..."),
    ("@supports (nonsense: 1) or selector(:unknown) { * { fill: red } }", "....."),
    (":root { --c: red } .a { --c: black } rect { fill: VAR(--c) }", ".#.##"),
    ("g { --a: var(--b); --b: 255 0 0 } circle { --b: 0 0 0; fill: rgb(var(--a)) }", "..#.."),
    ("#two { fill: var(--none, var(--neither, red)) } circle { --C: red; fill: var(--c, black) }", ".#..."),
    ("g { --a: var(--b, black); --b: var(--a, black); fill: var(--a, red) }", "####."),
    ("g { fill: red } .a { fill: black; fill: var(--none) } #two { fill: black; --n: 3px; fill: var(--n) }", "####."),
    ("g { --c: black } .a { --c: initial } .b { --c: inherit } g > * { fill: var(--c, red) }", "#...."),
    (
        "@property --c { syntax: '*'; inherits: false; initial-value: red } g, .a { --c: black } rect { fill: var(--c) }",
        ".#.##",
    ),
    (
        "g { --c: black } @property --c { syntax: '*'; inherits: true; initial-value: red } rect { fill: var(--c) }",
        "....#",
    ),
    ("g { color-scheme: dark } rect { fill: light-dark(black, red) }", "##.#."),
    ("g { fill: color-mix(in srgb, currentColor, currentColor) } .a { color: red }", "#.#.."),
    ("<![CDATA[ /* } */ circle { fill: /* ; */ red } ]]><!-- rect { fill: red } --> #t\\77o { fill: red", ".##.."),
];
const FAMILY: &str = "<g><rect @ class='a' data-k='en-GB'/><rect @ y='12' id='two' data-k='axe'/>\
    <circle class='a b' cx='10' cy='29' r='5'/><rect @ y='36'/></g><rect @ y='48'/>";

#[test]
fn the_cascade_picks_the_same_declarations_as_a_browser() {
    for (sheet, wanted) in SHEETS {
        let fills = fills(&format!("<style>{sheet}</style>{FAMILY}"));
        let got: String = fills.iter().map(|fill| if *fill == [255, 0, 0, 255] { '#' } else { '.' }).collect();
        assert_eq!(got, *wanted, "{sheet}");
    }
}

/// A drawing with CSS, and the same without.
const TWINS: &[(&str, &str)] = &[
    (
        "<style>rect { fill: blue; stroke: red !important }</style><rect @ fill='red' style='fill: teal; stroke: gold'/>",
        "<rect @ fill='teal' stroke='red'/>",
    ),
    (
        "<style media='print'>* { fill: red }</style><style type='text/less'>* { fill: red }</style><rect @ />",
        "<rect @ />",
    ),
    (
        "<symbol id='s'><rect @ fill='var(--c)'/></symbol><g id='g'><use href='#s' style='--c: red'/><use xlink:href='#s' y='20'/></g><use href='#g' x='30' style='--c: teal'/>",
        "<rect @ fill='red'/><rect @ y='20'/><rect @ x='30' fill='red'/><rect @ x='30' y='20' fill='teal'/>",
    ),
    (
        "<style>defs rect { fill: red } #g > rect { stroke: teal }</style><defs><g id='g'><rect @ /></g></defs><use href='#g' fill='gold'/>",
        "<rect @ fill='gold' stroke='teal'/>",
    ),
    ("<g id='g' style='fill: red'><rect @ /><use href='#g' y='20'/></g>", "<rect @ fill='red'/>"),
    (
        "<linearGradient id='g' style='--c: lch(0 0 0); transform: rotate(.25turn)'><stop style='stop-color: var(--c)'/><stop offset='1' stop-color='hwb(0 0% 0%)' style='stop-opacity: calc(100% / 2)'/></linearGradient><rect @ style='fill: URL(\"#g\")'/>",
        "<linearGradient id='g' gradientTransform='rotate(90)'><stop/><stop offset='1' stop-color='red' stop-opacity='.5'/></linearGradient><rect @ fill='url(#g)'/>",
    ),
    (
        "<style>circle { r: 25%; cx: calc(50% - 1em); cy: 0.25in } rect { x: 40px; width: max(1rem, 5vw); rx: 3px; ry: auto }</style><circle r='1'/><rect @ ry='1'/>",
        "<circle r='20' cx='24' cy='24'/><rect x='40' width='16' height='10' rx='3'/>",
    ),
    (
        "<path d='M0 0H9V9Z' style='d: path(\"M0 0H30V20Z\")'/><path d='M0 40H9V49Z' style='d: none'/>",
        "<path d='M0 0H30V20Z'/>",
    ),
    (
        "<g font-size='5' style='--w: 2'><path d='M0 9H60' style='stroke: red; font-size: 200%; stroke-width: calc(var(--w) * .3em); stroke-linecap: ROUND; stroke-dasharray: calc(2px * 4), 1em; stroke-width: -1'/></g>",
        "<path d='M0 9H60' stroke='red' stroke-width='6' stroke-linecap='round' stroke-dasharray='8 10'/>",
    ),
    (
        "<rect @ transform='scale(2)' style='transform: translate(25%, 1em) rotate(0.1turn) skewX(10deg) scaleY(150%)'/>",
        "<rect @ transform='translate(20 16) rotate(36) skewX(10) scale(1 1.5)'/>",
    ),
    ("<rect @ transform='translate(9 9)' style='transform: rotate(45)'/>", "<rect @ x='9' y='9'/>"),
    (
        "<style>rect { width: 5 }</style><svg style='x: 9px'><rect @ transform='rotate(9deg)' style='height: 5'/></svg>",
        "<rect width='20' height='5'/>",
    ),
    ("<rect @ transform='translate(9 9)' style='transform: none'/>", "<rect @ />"),
    (
        "<rect @ transform='skewY(9)' style='scale: 2 50%; translate: 10px 20px; rotate: 30deg'/>",
        "<rect @ transform='translate(10 20) rotate(30) scale(2 .5) skewY(9)'/>",
    ),
    ("<rect @ style='transform: translate3d(30px, 0, 9px) rotateY(120deg)'/>", "<path d='M30 0H20V10H30Z'/>"),
    (
        "<rect @ y='30' style='rotate: 20deg; transform-origin: bottom center'/>",
        "<rect @ y='30' transform='rotate(20 40 80)'/>",
    ),
    ("<rect @ transform='rotate(20)' transform-origin='10 30'/>", "<rect @ transform='rotate(20 10 30)'/>"),
    (
        "<style>* * { transform-box: fill-box; transform-origin: center }</style><g style='rotate: 90deg'><rect @ x='10' y='20' style='scale: 2'/><rect @ y='40'/></g>",
        "<g transform='rotate(90 20 32.5)'><rect y='15' width='40' height='20'/><rect @ y='40'/></g>",
    ),
    (
        "<g stroke='red' stroke-width='4'><rect @ x='9' y='9' style='transform-box: stroke-box; translate: 100%'/></g>",
        "<rect @ x='33' y='9' stroke='red' stroke-width='4'/>",
    ),
    (
        "<defs><rect @ id='r'/></defs><use href='#r' x='20' y='20' style='transform-box: fill-box; transform-origin: right top; scale: 2'/>",
        "<rect x='20' y='40' width='40' height='20'/>",
    ),
    (
        "<svg width='40' height='40' viewBox='0 0 20 20'><rect style='width: calc(50% + 2px); height: 5px; translate: 0 50%'/></svg>",
        "<rect y='20' width='24' height='10'/>",
    ),
    (
        "<rect @ style='display: NONE'/><g opacity='.5'><rect @ y='20' style='opacity: inherit'/></g>",
        "<rect @ y='20' opacity='.25'/>",
    ),
    (
        "<text y='20' style='--s: 20px; font: var(--s) serif'>a &amp; <tspan style='fill: lab(0 0 0)'>b</tspan></text>",
        "<text y='20' font-size='20'>a &amp; <tspan>b</tspan></text>",
    ),
];

/// The words of a shape as TOML, with numbers apart.
fn words(shape: &Shape) -> Vec<Result<f32, String>> {
    let mut shape = shape.clone();
    shape.points.values_mut().flat_map(|figure| &mut figure.parts).for_each(|part| part.id = None);
    let toml = shape.to_toml(".".as_ref());
    let words = toml.split(|letter: char| !letter.is_alphanumeric() && !"#.-".contains(letter));
    let words = words.map(|word| word.trim_start_matches(['M', 'L', 'C', 'H', 'V'])).filter(|word| !word.is_empty());
    words.map(|word| word.parse().map_err(|_| word.to_owned())).collect()
}

#[test]
fn a_drawing_with_css_is_the_same_as_its_twin_without() {
    for (styled, plain) in TWINS {
        let [got, wanted] = [styled, plain].map(|body| words(&Keyframes::still(drawing(body).flattened()).into()));
        let is_same = |(got, wanted): (&Result<f32, _>, &Result<f32, _>)| match (got, wanted) {
            (Ok(got), Ok(wanted)) => (got - wanted).abs() < 0.01,
            _ => got == wanted,
        };
        assert!(!drawing(plain).flattened().parts.is_empty(), "{plain}");
        assert!(got.len() == wanted.len() && got.iter().zip(&wanted).all(is_same), "{styled}\n{got:?}\n{wanted:?}");
    }
}

#[test]
fn a_size_in_css_leaves_the_units_of_a_view_box_alone() {
    let view =
        |attributes| read(&format!("<svg {attributes} style='width: 2em; height: 1em'/>")).unwrap().view.unwrap();
    assert_eq!(view("viewBox='0 0 200 100'"), Rect::new(0.0, 0.0, 200.0, 100.0));
    assert_eq!(view(""), Rect::new(0.0, 0.0, 32.0, 16.0));
}

#[test]
fn what_is_ignored_is_named_on_its_own_line() {
    for (css, named) in [
        ("rect { fill: nonsense }", "`fill` is not understood"),
        ("rect { transform: perspective(9px) }", "`transform` is not understood"),
        ("rect { clip-path: circle(40%) }", "`clip-path` is not understood"),
        ("rect { fill: var(--none) }", "a variable is missing"),
        ("rect { animation: spin 1s } @keyframes spin { to { rotate: 1turn } }", "animation"),
        ("rect { vector-effect: non-rotation }", "`vector-effect`"),
        ("rect:unknown { fill: red }", "rect:unknown"),
        ("rect { fill red }", "fill red"),
        ("@container (width > 9px) { rect { fill: red } }", "@container"),
        ("@media (smell: roses) { rect { fill: red } }", "smell"),
        ("@import url(other.css);", "never opened"),
    ] {
        for line_end in ["\n", "\r\n"] {
            let body = format!("<style><!--\n--><![CDATA[\ncircle {{ fill: unused }}\n{css}\n]]></style>\n<rect @ />");
            let said = warnings(&body.replace('\n', line_end));
            assert!(
                matches!(&said[..], [only] if only.starts_with("art.svg:5: ") && only.contains(named)),
                "{css}: {said:?}"
            );
        }
    }
}

#[test]
fn other_messages_keep_their_lines_in_a_file_with_css() {
    let sheet = "<style>\n.a { stroke: url(#none) }\n.b { fill: url(other.svg#a); cursor: pointer }\n</style>";
    let body =
        format!("{sheet}\n<rect @ class='a'/>\n<rect @ class='b' id='b'/>\n<use href='#b'/><rect @ \nstroke='?'/>");
    let lines: Vec<_> = drawing(&body).warnings.iter().map(|warning| warning.line.unwrap()).collect();
    assert_eq!(lines, [6, 7, 9]);
    let said = read(&document(&format!("{sheet}\n<path style='d: path(\"M0 0H1e99\")'/>"))).unwrap_err().to_string();
    assert!(said.starts_with("art.svg:6: `d`"), "{said}");
}

#[test]
fn the_work_is_bounded() {
    let doubling: String = (0..60).map(|n| format!("--v{}: var(--v{n}) var(--v{n});", n + 1)).collect();
    assert_eq!(fills(&format!("<rect @ style='--v0: a; {doubling} fill: var(--v60, red)'/>")), [[255, 0, 0, 255]]);

    let chain: String = (0..5000).map(|n| format!("--v{n}: var(--v{});", n + 1)).collect();
    let brackets = format!("fill: {}", "calc(".repeat(5000));
    let nested = format!("{} fill: red", "rect:not(&amp;, &amp;), * {".repeat(5000));
    for css in [chain, brackets, nested] {
        let outcome = read(&document(&format!("<style>rect {{ {css} }}</style><rect width='9' height='9'/>")));
        assert!(outcome.is_ok_and(|shape| parts(&shape).len() == 1));
    }

    let deep = format!(
        "<style>a {} {{ fill: red }}</style>{}<rect @ />{}",
        "g ".repeat(20),
        "<g>".repeat(190),
        "</g>".repeat(190)
    );
    assert_eq!(fills(&deep), [[0, 0, 0, 255]]);

    let wide = format!("<style>* {{ --a: {} }}</style>{}", "a".repeat(100_000), "<g/>".repeat(10_000));
    let split = format!("<style>{}a {{ {} }}</style>", "a,".repeat(9000), "fill: red; a {}".repeat(9000));
    for body in [wide, split] {
        let said = read(&document(&body)).unwrap_err().to_string();
        assert!(said.starts_with("art.svg:") && said.contains("past the limit"), "{said}");
    }
}

#[test]
fn a_rule_for_each_of_thousands_of_elements_is_within_the_limit() {
    let rules: String = (0..9000).map(|n| format!(".c{n}:nth-child({}) {{ fill: red }}", n + 2)).collect();
    let groups: String = (0..8999).map(|n| format!("<g class='c{n}'/>")).collect();
    assert_eq!(fills(&format!("<style>{rules}</style>{groups}<rect @ class='c8999'/>")), [[255, 0, 0, 255]]);
}
